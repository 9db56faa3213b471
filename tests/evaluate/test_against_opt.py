"""The folder against opt-22. Each difference that is allowed here is listed in docs/folding.md."""

import random

import pytest
from evaluate import cases

from qedopt.evaluate import floats
from qedopt.evaluate.folding import fold_constant
from qedopt.evaluate.interpreter.machine import interpret
from qedopt.ir import constants
from qedopt.ir.constants import ConstantFloat, Poison, Undef
from qedopt.ir.printer import operand_text


def leaves(constant):
    type = constant.type
    if not type.is_vector and not type.is_aggregate:
        return [constant]
    return [leaf for index in range(type.length) for leaf in leaves(constants.element(constant, index))]


def agree(ours, theirs, is_elementary=False):
    if isinstance(ours, ConstantFloat) and isinstance(theirs, ConstantFloat):
        format = ours.type.format
        if format.is_nan(ours.bits) and format.is_nan(theirs.bits):
            return True
        return abs(ours.bits - theirs.bits) <= (2 if is_elementary else 0)
    return str(ours) == str(theirs) or (isinstance(ours, Poison) and isinstance(theirs, Undef))


def test_defined_operands(both):
    generated = cases.generate(1, 14)
    compared = 0
    for case, (function, ours, theirs) in zip(generated, both(cases.module_text(generated)), strict=True):
        if ours is None:
            assert theirs is None and "fpexcept.strict" in case.text, case.text
        elif theirs is not None and interpret(function, []).kind != "undefined":
            inexact = floats.is_elementary(function.entry.first.operation)
            for left, right in zip(leaves(ours), leaves(theirs), strict=True):
                assert agree(left, right, inexact), f"{case.text} gives {ours}, and opt {theirs}"
            compared += 1
    assert compared > 0.6 * len(generated)


def test_undef_and_poison_operands(both):
    generated = [case for case in cases.generate(2, 5, holes=0.4) if "fpexcept.strict" not in case.text]
    same = folded = 0
    for case, (_, ours, theirs) in zip(generated, both(cases.module_text(generated)), strict=True):
        assert ours is not None, case.text
        if theirs is not None:
            folded += 1
            same += all(agree(left, right, True) for left, right in zip(leaves(ours), leaves(theirs), strict=True))
    assert same > 0.85 * folded


def test_big_endian_bit_casts(both):
    generated = cases.generate(3, 10, [name for name in cases.TEMPLATES if name.startswith("bitcast")])
    for function, ours, theirs in both(cases.module_text(generated, "E")):
        assert str(ours) == str(theirs), str(function)


def test_libm(both):
    generator = random.Random(4)
    arities = dict.fromkeys([*cases.ELEMENTARY, "sqrt", "floor", "rint", "fabs", "logb", "log1p", "erf"], 1)
    arities |= dict.fromkeys(["pow", "atan2", "fmod", "remainder"], 2)
    lines = ['target triple = "x86_64-unknown-linux-gnu"']
    for stem, arity in arities.items():
        for type, name in [("double", stem), ("float", stem + "f")]:
            lines.append(f"declare {type} @{name}({', '.join([type] * arity)})")
            for index in range(10):
                operands = ", ".join(f"{type} {cases.constant(generator, type)}" for _ in range(arity))
                lines.append(
                    f"define {type} @{name}.{index}() {{ %r = call {type} @{name}({operands}) ret {type} %r }}"
                )
    results = [row for row in both("\n".join(lines)) if None not in row]
    assert len(results) > 200
    for function, ours, theirs in results:
        assert agree(ours, theirs, True), str(function)


def _initializer(generator, depth):
    if depth == 0 or generator.random() < 0.3:
        type = generator.choice(["i8", "i16", "i32", "i64", "float", "double", "<2 x i16>"])
        return type, cases.constant(generator, type)
    members = [_initializer(generator, depth - 1) for _ in range(generator.randint(1, 3))]
    is_array = generator.random() < 0.3
    members = [members[0]] * 3 if is_array else members
    body = ", ".join(f"{type} {value}" for type, value in members)
    if is_array:
        return f"[3 x {members[0][0]}]", f"[{body}]"
    return "{" + ", ".join(type for type, _ in members) + "}", "{" + body + "}"


@pytest.mark.parametrize("layout", ["e", "E"])
def test_loads(both, layout):
    generator = random.Random(5)
    lines = [f'target datalayout = "{layout}"']
    for index in range(250):
        type, value = _initializer(generator, 3)
        loaded = generator.choice(["i8", "i16", "i32", "i64", "float", "ptr", "<2 x i8>", "i128"])
        pointer = f"getelementptr (i8, ptr @g{index}, i64 {generator.randrange(24)})"
        lines.append(f"@g{index} = constant {{{type}, [16 x i8]}} {{{type} {value}, [16 x i8] zeroinitializer}}")
        lines.append(f"define {loaded} @f{index}() {{ %r = load {loaded}, ptr {pointer}, align 1 ret {loaded} %r }}")
    for function, ours, theirs in both("\n".join(lines)):
        assert str(ours) == str(theirs), str(function)


def test_addresses(both):
    generator = random.Random(6)
    lines = ["@a = global [4 x i32] zeroinitializer", "@b = global {i8, i64} zeroinitializer"]
    lines += ["@weak = extern_weak global i32", "@merged = unnamed_addr constant i32 0"]

    def pointer():
        base = generator.choice(["@a", "@a", "@b", "@weak", "@merged", "null", "inttoptr (i64 64 to ptr)"])
        flags = generator.choice(["", "inbounds", "nuw"] if base[0] == "@" else [""])
        return generator.choice([base, f"getelementptr {flags} (i16, ptr {base}, i64 {generator.choice([1, 2, 8])})"])

    for index in range(300):
        type, text = generator.choice([
            ("i1", f"icmp {generator.choice(['eq', 'ne', 'ult', 'uge', 'sgt'])} ptr {pointer()}, {pointer()}"),
            ("i64", f"sub i64 ptrtoint (ptr {pointer()} to i64), ptrtoint (ptr {pointer()} to i64)"),
            ("ptr", f"getelementptr {{i8, i64}}, ptr {pointer()}, i64 {generator.randint(-1, 1)}, i32 1"),
        ])  # fmt: skip
        lines.append(f"define {type} @f{index}() {{ %r = {text} ret {type} %r }}")
    for function, ours, theirs in both("\n".join(lines)):
        if theirs is not None:
            assert ours is not None, str(function)
            expected = fold_constant(theirs, function.module.layout)
            assert operand_text(ours) == operand_text(expected), str(function)
