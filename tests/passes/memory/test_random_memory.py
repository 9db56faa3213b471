"""The memory passes must not change what random programs do, as the interpreter sees it, at any width of a byte."""

import random

import pytest
from passes.combining.test_random_code import refines
from passes.memory.random_memory import Program

import qedopt
from qedopt.evaluate.interpreter.machine import interpret

PIPELINES = ["early-cse<memssa>", "memcpyopt", "gvn", "dse", "sroa,instcombine,memcpyopt,gvn,dse,instcombine"]


def compare(seed, width, pipelines):
    """The pipelines that changed the program, if it had one right answer to compare with."""
    generator = random.Random(seed)
    text = Program(generator, width).text(generator.choice("eE"))
    old = qedopt.parse(text)
    inputs = [[generator.randrange(2), generator.randrange(2), count] for count in (generator.randrange(2), 2)]
    outcomes = [(arguments, interpret(old.function("main"), arguments)) for arguments in inputs]
    outcomes = [
        (arguments, outcome) for arguments, outcome in outcomes if outcome.kind == "returned" and not outcome.asked
    ]
    changed = []
    for pipeline in pipelines if outcomes else []:
        new = qedopt.parse(text)
        qedopt.optimize(new, pipeline + ",verify")
        if str(new.function("f")) == str(old.function("f")):
            continue
        changed.append(pipeline)
        for arguments, before in outcomes:
            after = interpret(new.function("main"), arguments)
            report = f"{pipeline}, seed {seed}, {arguments}: {after.reason}\n{old.function('f')}\n{new.function('f')}"
            assert after.kind == "returned", report
            assert refines(after.value, before.value), report
    return changed


@pytest.mark.parametrize(("width", "count"), [(8, 25), (16, 25), (24, 8), (32, 8)])
def test_programs_do_the_same(width, count):
    changed = [pipeline for seed in range(count) for pipeline in compare(100 * width + seed, width, PIPELINES)]
    assert set(changed) == set(PIPELINES)
