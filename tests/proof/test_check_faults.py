"""The validator against the interpreter: on every operation, and on faults planted in correct pairs."""

import random
import re
import sys

import pytest
from evaluate import cases
from passes.graphs.random_graphs import Generator

import qedopt
from qedopt.evaluate.interpreter.machine import interpret
from qedopt.evaluate.interpreter.memory import Memory
from qedopt.evaluate.interpreter.outcome import EXITED, OUT_OF_STEPS, RETURNED, UNDEFINED, UNWOUND, Stop
from qedopt.evaluate.representation import POISON, constant_of
from qedopt.ir import types
from qedopt.ir.printer import operand_text
from qedopt.proof.functions.check import Options, Pair, decide

NUMBERS = [0, 1, 2, 3, 4, 5, 6, 7, 8, 127, 128, 255]
FAULTS = [
    (r"= (add|sub|mul|shl) (?=i)", r"= \1 nuw nsw "),
    (r"= or (?=i)", "= or disjoint "),
    (r"(i8 [^,\n]*, )(\d+)$", lambda match: f"{match[1]}{int(match[2]) ^ 1}"),
    (r"phi i8 \[ (\d+), (%\S+) (?!.*\2 )", lambda match: f"phi i8 [ {int(match[1]) ^ 1}, {match[2]} "),
    (r"^  store .*\n", ""),
    (r"= call i8 @\w+\((i8 [^)]*)\).*", r"= freeze \1"),
    (r"icmp (eq|ult|slt)", "icmp ne"),
    (r"(br i1 \S+) (label \S+), (label [^\s,]+)", r"\1 \3, \2"),
]


@pytest.fixture(autouse=True)
def deep_stack():
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(20_000)
    yield
    sys.setrecursionlimit(limit)


def verdict_of(source, target, timeout=30.0):
    return decide(Pair("f", source, target), Options(timeout))


def spelled(value, type, layout):
    if type.is_aggregate and value is not POISON:
        return f"{type} {{ {', '.join(spelled(*pair, layout) for pair in zip(value, type.members, strict=True))} }}"
    return f"{type} {operand_text(constant_of(value, type, layout))}"


def test_every_operation_gives_what_the_interpreter_does():
    names = [name for name in cases.TEMPLATES if "constrained" not in name and "fptrunc.round" not in name]
    chosen = cases.generate(4, 2, names, floats=["half", "float", "double"], flags=True)
    proved = set()
    for case, function in zip(chosen, cases.functions_of(cases.module_text(chosen)), strict=True):
        outcome = interpret(function, [])
        if outcome.kind == UNDEFINED:
            ending = "unreachable"
        else:
            ending = f"ret {spelled(outcome.value, function.return_type, function.module.layout)}"
        (known,) = cases.functions_of(f"define {case.type} @f() {{\n  {ending}\n}}")
        # Where there is no choice, each refines the other.
        for pair in [(function, known), *([] if outcome.asked else [(known, function)])]:
            verdict = verdict_of(*pair)
            assert verdict.verdict != "refuted", (case.text, ending, str(verdict))
            if verdict.verdict == "proved":
                proved.add(case.name)
    approximate = {"llvm." + name for name in [*cases.ELEMENTARY, "pow", "atan2", "ldexp", "powi", "sincos"]}
    assert set(names) - proved <= approximate


def behaviour(function, arguments, phase):
    """The outcome, the names of the calls, and the values that the world sees."""
    memory = Memory(function.module.layout)
    cell = memory.globals[function.module.symbols["cell"]] = memory.allocate(1)
    memory.store(cell, 0, types.I8)
    calls, shown = [], []

    def external(event, state):
        calls.append(event.name)
        shown.extend([*event.arguments, memory.load(cell, types.I8)])
        if event.name != "quiet" and (len(calls) + phase) % 5 == 0:
            raise Stop(UNWOUND, "thrown", len(calls))
        if event.name == "fail":
            raise Stop(EXITED, "failed", 1)
        return len(calls)

    outcome = interpret(function, arguments, memory=memory, external=external, step_limit=5000)
    return outcome, calls, [*shown, outcome.value if outcome.kind == RETURNED else 0, memory.load(cell, types.I8)]


def can_tell_apart(source, target, chooser):
    for phase in range(30):
        arguments = [chooser.choice(NUMBERS) for _ in range(3)] + [chooser.randrange(2)]
        old, old_calls, old_shown = behaviour(source, arguments, phase)
        if old.kind in (UNDEFINED, OUT_OF_STEPS) or old.asked:
            continue
        new, new_calls, new_shown = behaviour(target, arguments, phase)
        if (old.kind, old_calls) != (new.kind, new_calls):
            return True
        if any(first is not POISON and first != second for first, second in zip(old_shown, new_shown, strict=True)):
            return True
    return False


def plant_faults(seed, timeout=0.25):
    """The verdict on a correct pair, and those on its faulty forms that the interpreter can tell apart."""
    chooser = random.Random(seed)
    module = qedopt.parse(Generator(seed).text())
    before, after = [("", "mem2reg"), ("mem2reg,dce", "simplifycfg"), ("mem2reg,dce", "instcombine")][seed % 3]
    qedopt.optimize(module, before)
    source = qedopt.parse(str(module)).function("f")
    qedopt.optimize(module, after)
    text = str(module)
    faulty = []
    for pattern, replacement in FAULTS:
        places = list(re.finditer(pattern, text, re.MULTILINE))
        if places:
            start = chooser.choice(places).start()
            changed = text[:start] + re.sub(pattern, replacement, text[start:], count=1, flags=re.MULTILINE)
            target = qedopt.parse(changed).function("f")
            if can_tell_apart(source, target, chooser):
                faulty.append(verdict_of(source, target, timeout).verdict)
    return verdict_of(source, module.function("f"), timeout).verdict, faulty


def test_planted_faults_are_never_proved():
    results = [plant_faults(seed) for seed in range(15)]
    assert "refuted" not in [correct for correct, _ in results]
    faulty = [verdict for _, verdicts in results for verdict in verdicts]
    assert len(faulty) >= 10
    assert "proved" not in faulty
