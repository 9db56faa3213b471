"""What the interpreter takes for poison, undef, a choice or undefined behaviour, and its Python interface."""

import re
from pathlib import Path

import pytest

import qedopt
from qedopt.evaluate.interpreter.display import show
from qedopt.evaluate.interpreter.machine import interpret
from qedopt.evaluate.interpreter.memory import NULL, Memory
from qedopt.evaluate.interpreter.outcome import UNWOUND, Stop
from qedopt.evaluate.representation import POISON
from qedopt.ir import types

ROOT = Path(__file__).parents[2]
SEMANTICS = Path(__file__).parent / "semantics"


def _expectations():
    """`; => TEXT` stands before a function of no arguments. A `?` before the text says that it makes a choice."""
    for path in sorted(SEMANTICS.glob("*.ll")):
        for expected, name in re.findall(r"^; => (.*)\ndefine .*?@(\w+)\(", path.read_text(), re.MULTILINE):
            yield pytest.param(path, name, expected, id=f"{path.stem}-{name}")


def _throw(event, state):
    raise Stop(UNWOUND, "thrown", [NULL, event.arguments[0]])


@pytest.fixture(scope="module")
def modules():
    return {path: qedopt.load(path) for path in SEMANTICS.glob("*.ll")}


@pytest.mark.parametrize(("path", "name", "expected"), list(_expectations()))
def test_semantics(modules, path, name, expected):
    function = modules[path].function(name)
    outcome = interpret(function, [], external=_throw, step_limit=1000)
    if outcome.kind == "returned":
        assert "? " * outcome.asked + show(outcome.value, function.return_type, function.module.layout) == expected
    else:
        kind, _, reason = expected.partition(": ")
        assert (outcome.kind, reason in outcome.reason) == (kind, True), outcome.reason


def _function(text):
    return qedopt.parse(text).function("f")


def test_the_example_in_the_manual():
    exec(re.search(r"```python\n(.*?)```", (ROOT / "docs/interpreter.md").read_text(), re.DOTALL)[1], {})


def test_undefined_behaviour_names_the_instruction_and_its_callers():
    function = _function("""
        define i8 @g(i8 %x) { %q = udiv i8 1, %x  ret i8 %q }
        define i8 @f(i8 noundef %x) { %r = call i8 @g(i8 %x)  ret i8 %r }""")
    outcome = interpret(function, [0])
    assert (outcome.instruction.name, [call.name for call in outcome.callers]) == ("q", ["r"])
    outcome = interpret(function, [POISON])
    assert (outcome.kind, outcome.instruction) == ("undefined", None)


@pytest.mark.parametrize(
    ("type", "text", "kind", "results"),
    [
        ("i2", "freeze i2 poison", "freeze", {0, 1, 2, 3}),
        ("i2", "mul i2 undef, 2", "undef", {0, 2}),
        ("half", "fdiv half 0.0, 0.0", "nan", {0x7E00, 0xFE00}),
        ("half", "fadd half 0xH7C01, 1.0", "nan", {0x7E00, 0xFE00, 0x7E01, 0xFE01, 0x7C01, 0xFC01}),
        ("half", "fsub nsz half 1.0, 1.0", "nsz", {0, 0x8000}),
        ("half", "fdiv nsz half 1.0, 0.0", "nsz", {0x7C00, 0xFC00}),
        ("half", "call half @llvm.fmuladd(half 0xH3C01, half 0xH3C01, half 0xHBC02)", "rounding", {0, 16}),
        ("i4", "call i4 @llvm.smul.fix(i4 3, i4 -3, i32 1)", "rounding", {11, 12}),
    ],
)
def test_the_oracle_can_reach_every_result(type, text, kind, results):
    function = _function(f"define {type} @f() {{ %r = {text}  ret {type} %r }}")
    found = set()
    for answer in range(12):
        questions = []
        outcome = interpret(function, [], oracle=lambda kind, _, a=answer, q=questions: q.append(kind) or a)
        assert outcome.asked and set(questions) == {kind}
        found.add(outcome.value)
    assert found == results


def test_unknown_functions_and_the_callers_memory():
    function = _function("""
        declare i8 @g(ptr, i8)
        define i8 @f(ptr %p) {
          %a = load volatile i8, ptr %p
          %b = call i8 @g(ptr %p, i8 %a)
          %c = load i8, ptr %p
          %address = ptrtoint ptr %p to i8
          %r = add i8 %b, %c
          ret i8 %r
        }""")

    def external(event, state):
        state.memory.store(event.arguments[0], 30, types.I8)
        return event.arguments[1] + 1

    assert interpret(function, [Memory(function.module.layout).allocate(1)]).kind == "unsupported"
    cache = {}
    for start in (4, 9):
        memory = Memory(function.module.layout)
        pointer = memory.allocate(1, address=70)
        pointer.allocation.source = lambda offset, start=start: start + offset
        outcome = interpret(function, [pointer], memory=memory, external=external, record=True, cache=cache)
        assert [value for _, value in outcome.values] == [pointer, start, start + 1, 30, 70, start + 31]
        assert [(call.name, call.arguments, call.result) for call in outcome.calls] == [
            ("g", [pointer, start], start + 1)
        ]
        assert [access.result for access in outcome.volatile_accesses] == [start]
        assert (pointer.allocation.written, outcome.steps, outcome.asked) == ({0: 30}, 6, False)


def test_objects_keep_clear_of_those_that_the_caller_placed():
    memory = Memory(qedopt.parse("").layout)
    placed = memory.allocate(1000, address=1)
    assert memory.allocate(8).address > placed.address + 1000


def test_deep_recursion_needs_no_stack():
    function = _function("""
        define i32 @f(i32 %n) {
          %done = icmp eq i32 %n, 0
          br i1 %done, label %out, label %on
        on:
          %less = sub i32 %n, 1
          %r = call i32 @f(i32 %less)
          ret i32 %r
        out:
          ret i32 7
        }""")
    assert interpret(function, [5000]).value == 7
