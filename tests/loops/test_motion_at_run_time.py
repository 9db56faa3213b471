"""The passes that move, copy and fold the code of loops leave random nests doing what they did."""

import random
from collections import Counter

import pytest
from loops.random_memory import random_memory_nest
from loops.random_nests import assert_refines, random_inputs, random_nest, run

import qedopt
from qedopt.driver.runner import Runner
from qedopt.passes.pipeline import parse_pipeline

# With the line of -stats that shows the pass at work.
PIPELINES = {
    "loop-rotate": "loops rotated",
    "licm": "cells promoted",
    "loop-rotate,licm<no-allowspeculation>,licm": "instructions hoisted",
    "licm,loop-rotate,loop-idiom": "fills made",
    "loop-idiom": "copies made",
    "loop-unroll-full": "loops unrolled",
    "sccp": "values made constant",
    "reassociate": "trees regrouped",
}


def check_nest(text, pipeline, seed, tally, runs=4):
    before = qedopt.parse(text).function("f")
    module = qedopt.parse(text)
    steps = parse_pipeline(pipeline + ",verify")
    Runner(steps).run_module(module)
    for step in steps:
        tally.update(step.context.statistics)
    cache = {}
    for arguments, patience in random_inputs(before, random.Random(seed), runs):
        expected = run(before, arguments, patience, cache)
        if expected is not None:
            found = run(module.function("f"), arguments, patience, cache, 10_000)
            assert_refines(found, expected, f"seed {seed}, {pipeline}, arguments {arguments}")
            tally["runs"] += 1


@pytest.mark.parametrize("pipeline", PIPELINES)
def test_behaviour_is_kept(pipeline):
    tally = Counter()
    for seed in range(60):
        check_nest(random_memory_nest(seed), pipeline, seed, tally)
    for seed in range(15):
        check_nest(random_nest(seed), pipeline, seed, tally)
    assert tally["runs"] > 150, tally
    assert tally[PIPELINES[pipeline]] >= 3, tally
