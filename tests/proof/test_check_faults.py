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


def memory_program(chooser):
    """Stores, fills and copies at random offsets in two arguments, which may overlap, and in two allocas."""
    lines = [
        "%a = alloca [8 x i8]",
        "%b = alloca [8 x i8]",
        "store i64 %x, ptr %a, align 1",
        "store i64 7, ptr %b, align 1",
    ]
    for step in range(7):
        size = chooser.choice([1, 2, 4])
        for name in "uv":
            base, offset = chooser.choice("aabpq"), chooser.randint(0, 4)
            lines.append(f"%{name}{step} = getelementptr inbounds i8, ptr %{base}, i64 {offset}")
        type, to, start = f"i{8 * size}", f"%u{step}", f"%v{step}"
        load = f"%l{step} = load {type}, ptr {start}, align 1"
        lines += chooser.choice([
            [f"store {type} {chooser.randrange(100)}, ptr {to}, align 1"],
            [load, f"store {type} %l{step}, ptr {to}, align 1"],
            [load, f"call void (...) @show({type} %l{step})"],
            [f"call void @llvm.memset.p0.i64(ptr {to}, i8 {step}, i64 {size}, i1 false)"],
            [f"call void @llvm.memmove.p0.p0.i64(ptr {to}, ptr {start}, i64 {size}, i1 false)"],
            [f"call void @bump(ptr {to})"],
        ])  # fmt: skip
    body = "\n  ".join([*lines, "%r = load i64, ptr %a, align 1"])
    return (
        "declare void @show(...)\ndeclare void @bump(ptr)\n"
        f"define i64 @f(ptr %p, ptr %q, i64 %x, i8 %n) {{\nentry:\n  {body}\n  ret i64 %r\n}}"
    )


def in_a_loop(text):
    text = text.replace("  %u0 =", "  br label %loop\nloop:\n  %i = phi i8 [ 0, %entry ], [ %j, %loop ]\n  %u0 =")
    latch = "  %j = add i8 %i, 1\n  %more = icmp ult i8 %j, %n\n  br i1 %more, label %loop, label %done\ndone:\n"
    return text.replace("  %r =", latch + "  %r =")


def memory_behaviour(function, overlap):
    memory = Memory(function.module.layout)
    pointers = [memory.allocate(8), memory.allocate(8)]
    for pointer, contents in zip(pointers, [0x1122334455667718, 0x21AABBCCDDEEFF29], strict=True):
        memory.store(pointer, contents, types.I64)
    shown = []

    def external(event, state):
        if event.name == "bump":
            memory.store(event.arguments[0], len(shown) % 256, types.I8)
        shown.extend([event.name == "show" and event.arguments, *(memory.load(p, types.I64) for p in pointers)])

    outcome = interpret(
        function, [pointers[0], pointers[not overlap], 0x3141592653589793, 3], memory=memory, external=external
    )
    return outcome.kind, outcome.value, shown, [memory.load(pointer, types.I64) for pointer in pointers]


def plant_memory_faults(seed, timeout=0.25):
    chooser = random.Random(seed)
    text = memory_program(chooser)
    text = in_a_loop(text) if seed % 2 else text
    source = qedopt.parse(text).function("f")
    lines = text.split("\n")
    effects = [index for index, line in enumerate(lines) if line.startswith(("  store", "  call"))]
    verdicts = []
    for dropped in chooser.sample(effects, 3):
        changed = lines.copy()
        line = changed.pop(dropped)
        later = [index for index in effects if index > dropped]
        if later and chooser.random() < 0.5:
            changed.insert(later[0], line)
        target = qedopt.parse("\n".join(changed)).function("f")
        if any(memory_behaviour(source, overlap) != memory_behaviour(target, overlap) for overlap in (False, True)):
            verdicts.append(verdict_of(source, target, timeout).verdict)
    return verdict_of(source, qedopt.parse(text).function("f")).verdict, verdicts


def test_writes_that_are_dropped_or_delayed_are_never_proved():
    results = [plant_memory_faults(seed) for seed in range(8)]
    assert {correct for correct, _ in results} == {"proved"}
    faulty = [verdict for _, verdicts in results for verdict in verdicts]
    assert len(faulty) >= 8
    assert "proved" not in faulty


@pytest.mark.parametrize("layout", ["p7:128:128:128:32-A7", "p7:32:32-A7"])
def test_a_stack_slot_with_another_pointer_width_is_not_modelled(layout):
    text = f"""
        target datalayout = "{layout}"
        define void @f(ptr %out) {{
          %slot = alloca i8, addrspace(7)
          store ptr addrspace(7) %slot, ptr %out
          ret void
        }}"""
    source = qedopt.parse(text).function("f")
    target = qedopt.parse(text.replace("alloca i8", "alloca i16")).function("f")
    verdict = qedopt.check(source, target)
    assert verdict.verdict == "unknown"
    assert "several widths" in verdict.reason
