"""simplifycfg keeps the behaviour of random control-flow graphs, and makes very large ones small."""

import random

import pytest
from passes.graphs import large_graphs
from passes.graphs.random_graphs import Generator

import qedopt
from qedopt.evaluate.interpreter.machine import interpret
from qedopt.evaluate.interpreter.memory import Memory
from qedopt.evaluate.interpreter.outcome import EXITED, UNDEFINED, UNWOUND, Stop
from qedopt.evaluate.representation import POISON
from qedopt.ir import types

PIPELINES = [
    "simplifycfg",
    "simplifycfg<hoist-common-insts;sink-common-insts;switch-range-to-icmp;forward-switch-cond;no-keep-loops;"
    "bonus-inst-threshold=3>",
]
NUMBERS = [0, 1, 2, 3, 4, 5, 6, 7, 8, 127, 128, 255]


def behaviour(function, arguments, chooser, phase):
    """How the run ends, its calls, and the values that it shows; None if it is undefined."""
    memory = Memory(function.module.layout)
    cell = memory.globals[function.module.symbols["cell"]] = memory.allocate(1)
    memory.store(cell, 0, types.I8)
    calls = []
    shown = []

    def external(event, state):
        calls.append(event.name)
        shown.extend([*event.arguments, memory.load(cell, types.I8)])
        # Whether a call throws must not depend on an argument, which may be poison.
        if event.name != "quiet" and (len(calls) + phase) % 3 == 0:
            raise Stop(UNWOUND, "thrown", len(calls))
        if event.name == "fail":
            raise Stop(EXITED, "failed", 1)
        return len(calls)

    outcome = interpret(
        function, arguments, memory=memory, external=external, oracle=lambda _, count: chooser.randrange(count)
    )
    if outcome.kind == UNDEFINED:
        return None
    assert outcome.kind in ("returned", UNWOUND, EXITED), outcome.reason
    return (outcome.kind, calls), [*shown, outcome.value, memory.load(cell, types.I8)]


def check_seed(seed):
    """Returns how many inputs were defined, and so compared."""
    chooser = random.Random(seed)
    module = qedopt.parse(Generator(seed).text())
    qedopt.optimize(module, "mem2reg,dce")
    before = qedopt.parse(str(module)).function("f")
    qedopt.optimize(module, PIPELINES[seed % 2])
    compared = 0
    for phase in range(12):
        arguments = [chooser.choice(NUMBERS) for _ in range(3)] + [chooser.randrange(2)]
        arguments = [POISON if chooser.random() < 0.06 else argument for argument in arguments]
        old = behaviour(before, arguments, chooser, phase)
        if old is not None:
            new = behaviour(module.function("f"), arguments, chooser, phase)
            assert new is not None and new[0] == old[0], (seed, arguments, old, new)
            assert all(x is POISON or x == y for x, y in zip(old[1], new[1], strict=True)), (seed, arguments, old, new)
            compared += 1
    return compared


@pytest.mark.parametrize("start", range(0, 300, 100))
def test_random_graphs_behave_the_same(start):
    assert sum(check_seed(seed) for seed in range(start, start + 100)) > 600


@pytest.mark.parametrize(
    ("shape", "blocks"),
    [
        (large_graphs.chain_written_backwards, 1),
        (large_graphs.diamonds, 1),
        (large_graphs.ladder_of_returns, 202),
        (large_graphs.nested_joins, 402),
        (large_graphs.switch_to_empty_arms, 52),
        (large_graphs.switch_that_falls_through, 3),
        (large_graphs.switch_to_chains, 202),
        (large_graphs.switch_to_dead_ends, 1),
        (large_graphs.switch_to_triangles, 202),
        (large_graphs.switch_to_compares, 4),
        (large_graphs.guards, 3),
        (large_graphs.flags_to_thread, 204),
        (large_graphs.invokes, 202),
    ],
    ids=lambda item: getattr(item, "__name__", ""),
)
def test_wide_and_long_graphs(shape, blocks):
    """These are wide enough for phis and switches to be indexed."""
    module = qedopt.parse(shape(200))
    before = qedopt.parse(str(module))
    qedopt.optimize(module, "simplifycfg")
    assert len(module.function("f").blocks) <= blocks
    for x in [*range(0, 620, 31), 3, 6, 597]:
        assert observed(before, [x, x % 2]) in (None, observed(module, [x, x % 2]))


def observed(module, arguments):
    outcome = interpret(module.function("f"), arguments, external=lambda event, state: None)
    return None if outcome.kind == UNDEFINED else (outcome.value, [event.arguments for event in outcome.calls])


def test_unknown_parameter_is_a_located_error():
    with pytest.raises(qedopt.SourceError, match=r"<passes>:1:5: error: simplifycfg has no parameter 'no-loops'"):
        qedopt.optimize(qedopt.parse(""), "dce,simplifycfg<keep-loops;no-loops>")
