"""The NVVM intrinsics: against opt-22, and what must be left alone."""

import itertools
import random

import pytest
from evaluate import cases

from qedopt.evaluate.folding import fold

MODES = ["rn", "rz", "rm", "rp"]
FORMS = [("f", "float"), ("ftz.f", "float"), ("d", "double")]


def signatures():
    """The name, the result, the type of the operands and their number."""
    for mode, (target, result) in itertools.product(
        MODES, [("i", "i32"), ("ui", "i32"), ("ll", "i64"), ("ull", "i64")]
    ):
        yield f"f2{target}.{mode}", result, "float", 1
        yield f"f2{target}.{mode}.ftz", result, "float", 1
        yield f"d2{target}.{mode}", result, "double", 1
    for suffix, type in FORMS:
        for stem, count in [("add", 2), ("mul", 2), ("div", 2), ("fma", 3), ("rcp", 1), ("sqrt", 1)]:
            for mode in MODES:
                yield f"{stem}.{mode}.{suffix}", type, type, count
        for stem in ["floor", "ceil", "round", "saturate"]:
            yield f"{stem}.{suffix}", type, type, 1
    for stem in ["fmin", "fmax"]:
        yield f"{stem}.d", "double", "double", 2
        for modifiers in itertools.product(["", ".ftz"], ["", ".nan"], ["", ".xorsign.abs"]):
            yield f"{stem}{''.join(modifiers)}.f", "float", "float", 2
    yield from [("fabs.f32", "float", "float", 1), ("fabs.ftz.f32", "float", "float", 1)]
    yield "fabs.f64", "double", "double", 1


def function_text(index, result, call):
    return f"define {result} @f{index}() {{ %r = call {result} @llvm.nvvm.{call} ret {result} %r }}"


def test_against_opt(both):
    generator = random.Random(7)
    lines = []
    for name, result, type, count in signatures():
        for _ in range(20):
            operands = ", ".join(f"{type} {cases.constant(generator, type)}" for _ in range(count))
            lines.append(function_text(len(lines), result, f"{name}({operands})"))
    results = [row for row in both("\n".join(lines)) if row[2] is not None]
    for function, ours, theirs in results:
        assert ours is None or str(ours) == str(theirs), str(function)
    assert len([row for row in results if row[1] is not None]) > 0.99 * len(results) > 0.6 * len(lines)


@pytest.mark.parametrize(
    ("result", "call"),
    [
        ("float", "sqrt.approx.f(float 4.0)"),
        ("float", "sqrt.f(float 2.0)"),
        ("float", "div.full(float 1.0, float 3.0)"),
        ("float", "div.rn.f(float 0.0, float 0.0)"),
        ("double", "fmin.d(double 0x7FF8000000000000, double 0x7FF8000000000001)"),
        # Just under the smallest normal number, which it rounds up to.
        ("float", "mul.rp.ftz.f(float 0x3810000000000000, float 0x3FEFFFFFE0000000)"),
        ("float", "add.rn.f(float poison, float 1.0)"),
        ("float", "add.rn.f(float 1.0)"),
        ("float", "add.rn.d(float 1.0, float 1.0)"),
        ("i64", "f2i.rn(float 1.0)"),
        ("i32", "d2i.hi(double 1.0)"),
        ("i32", "barrier0()"),
    ],
)
def test_left_alone(result, call):
    (function,) = cases.functions_of(function_text(0, result, call))
    assert fold(function.entry.first) is None


def test_undef_is_taken_for_zero():
    (function,) = cases.functions_of(function_text(0, "i32", "f2i.rp(float undef)"))
    assert fold(function.entry.first).value == 0
