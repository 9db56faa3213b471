"""The loop passes leave random loop nests doing what they did."""

import random
from collections import Counter

from loops.random_nests import assert_refines, random_inputs, random_nest, run

import qedopt

PIPELINES = ["indvars", "indvars", "indvars,indvars,loop-deletion", "loop-deletion", "adce,simplifycfg,indvars"]


def check_nest(seed, tally, runs=8):
    rng = random.Random(seed)
    text = random_nest(seed, has_pointers=seed % 3 == 0)
    before = qedopt.parse(text).function("f")
    module = qedopt.parse(text)
    pipeline = PIPELINES[seed % len(PIPELINES)]
    qedopt.optimize(module, pipeline)
    cache = {}
    for arguments, patience in random_inputs(before, rng, runs):
        expected = run(before, arguments, patience, cache)
        if expected is not None:
            found = run(module.function("f"), arguments, patience, cache, 10_000)
            assert_refines(found, expected, f"seed {seed}, {pipeline}, arguments {arguments}")
            tally["runs"] += 1
            tally["shorter"] += found.steps < expected.steps


def test_behaviour_is_kept():
    tally = Counter()
    for seed in range(1000, 1200):
        check_nest(seed, tally)
    assert tally["shorter"] > 300, tally
