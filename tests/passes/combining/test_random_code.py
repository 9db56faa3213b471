"""instcombine must not change what random functions do, as the interpreter sees it."""

import random
import warnings

import pytest
from passes.combining.random_code import BUFFER_BYTES, LaneCode, MemoryCode

import qedopt
from qedopt.evaluate.interpreter.machine import interpret
from qedopt.evaluate.interpreter.memory import Memory, Pointer
from qedopt.evaluate.representation import POISON
from qedopt.ir import types

LAYOUTS = ['target datalayout = "e-n8:16:32:64"\n', 'target datalayout = "E-n8:16:32:64"\n']
RUNS = 4


def refines(new, old):
    if isinstance(old, list):
        return all(refines(*pair) for pair in zip(new, old, strict=True))
    return old is POISON or new == old


def both_versions(text):
    module = qedopt.parse(text)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        qedopt.optimize(module, "instcombine")
    return qedopt.parse(text), qedopt.parse(str(module))


def compare(text, run):
    """The number of runs that had one right answer, and gave it."""
    old, new = both_versions(text)
    compared = 0
    for seed in range(RUNS):
        before, old_state = run(old, random.Random(seed))
        if before.kind == "returned" and not before.asked:
            after, new_state = run(new, random.Random(seed))
            assert after.kind == "returned", f"{after.reason}\n{text}\n{new}"
            assert refines(new_state, old_state), f"{old_state} became {new_state}\n{text}\n{new}"
            compared += 1
    return compared


def run_lanes(module, generator):
    def lane(width):
        return (
            POISON if generator.random() < 0.04 else generator.choice([1, 2, generator.getrandbits(32)]) % (1 << width)
        )

    function = module.function("f")
    shapes = [argument.type for argument in function.arguments]
    outcome = interpret(
        function, [[lane(t.width) for _ in range(t.count)] if t.is_vector else lane(t.width) for t in shapes]
    )
    return outcome, outcome.value


def run_memory(module, generator):
    memory = Memory(module.layout)
    start = memory.allocate(2 * BUFFER_BYTES, align=16)
    cells = [Pointer(start.address + offset, start.allocation) for offset in range(2 * BUFFER_BYTES)]
    for cell in cells:
        memory.store(cell, generator.choice([0, 1, 200]), types.I8)
    arguments = [
        cells[0],
        cells[generator.choice([0, 1, 2, BUFFER_BYTES])],
        generator.randrange(4),
        generator.randrange(4),
    ]
    outcome = interpret(module.function("f"), arguments, memory=memory)
    return outcome, [outcome.value, *[memory.load(cell, types.I8) for cell in cells]]


@pytest.mark.parametrize(("code", "run", "count"), [(LaneCode, run_lanes, 500), (MemoryCode, run_memory, 200)])
def test_behaviour_is_kept(code, run, count):
    compared = sum(compare(LAYOUTS[seed % 2] + code(seed).function(), run) for seed in range(count))
    assert compared > count * RUNS // 3
