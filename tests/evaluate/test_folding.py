"""The folder against first principles: flags, undef operands, and constants too large to spell out."""

import itertools

import pytest
from evaluate import cases

import qedopt
from qedopt.domains import predicates
from qedopt.evaluate import integers, library
from qedopt.evaluate.folding import fold, fold_binary, fold_cast, fold_compare, fold_with
from qedopt.ir import constants, types
from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir.constants import Poison, Undef
from qedopt.ir.layout import DataLayout
from qedopt.ir.printer import operand_text

WIDTH = 4
SIGNED = range(-8, 8)
UNSIGNED = range(16)


def _signed(value):
    return value - 16 * (value >= 8)


@pytest.mark.parametrize(
    ("opcode", "flag", "holds"),
    [
        (op.ADD, fl.NUW, lambda a, b: a + b in UNSIGNED),
        (op.ADD, fl.NSW, lambda a, b: _signed(a) + _signed(b) in SIGNED),
        (op.SUB, fl.NUW, lambda a, b: a >= b),
        (op.SUB, fl.NSW, lambda a, b: _signed(a) - _signed(b) in SIGNED),
        (op.MUL, fl.NUW, lambda a, b: a * b in UNSIGNED),
        (op.MUL, fl.NSW, lambda a, b: _signed(a) * _signed(b) in SIGNED),
        (op.SHL, fl.NUW, lambda a, b: a * 2**b in UNSIGNED),
        (op.SHL, fl.NSW, lambda a, b: _signed(a) * 2**b in SIGNED),
        (op.LSHR, fl.EXACT, lambda a, b: a % 2**b == 0),
        (op.ASHR, fl.EXACT, lambda a, b: a % 2**b == 0),
        (op.UDIV, fl.EXACT, lambda a, b: a % b == 0),
        (op.SDIV, fl.EXACT, lambda a, b: _signed(a) % _signed(b) == 0),
        (op.OR, fl.DISJOINT, lambda a, b: a + b == a | b),
    ],
)
def test_a_flag_gives_poison_exactly_where_it_is_broken(opcode, flag, holds):
    for left, right in itertools.product(UNSIGNED, UNSIGNED):
        plain = integers.binary(opcode, 0, left, right, WIDTH)
        expected = plain if plain < 0 or holds(left, right) else integers.POISON
        assert integers.binary(opcode, flag, left, right, WIDTH) == expected


def _is_integer_only(name):
    result, text = cases.TEMPLATES[name]
    return "$I" in text and "F" not in result


def _fields(constant):
    return (
        [constants.element(constant, 0), constants.element(constant, 1)] if constant.type.is_aggregate else [constant]
    )


@pytest.mark.parametrize("flags", [False, True])
def test_what_undef_folds_to_is_a_result_that_some_choice_gives(flags):
    names = [name for name in cases.TEMPLATES if _is_integer_only(name)]
    generated = cases.generate(7, 12, names, ["i1", "i2", "i3"], vectors=0, holes=0.5, flags=flags)
    for case, function in zip(generated, cases.functions_of(cases.module_text(generated)), strict=True):
        instruction = function.entry.first
        options = [
            [constants.integer(operand.type, value) for value in range(1 << operand.type.width)]
            if isinstance(operand, Undef)
            else [operand]
            for operand in instruction.operands
        ]
        possible = [_fields(fold_with(instruction, list(choice))) for choice in itertools.product(*options)]
        folded = _fields(fold(instruction))
        if any(isinstance(result[0], Poison) for result in possible):
            continue
        if isinstance(folded[0], Undef):
            assert len({result[0].value for result in possible}) == 1 << instruction.type.width, case.text
        else:
            assert folded in possible, case.text


def _folded(text, type, preamble=""):
    module = qedopt.parse(f"{preamble}\ndefine {type} @f() {{ %r = {text} ret {type} %r }}")
    constant = fold(module.function("f").entry.first)
    return constant and operand_text(constant)


HUGE = "<1000000000 x i32>"
TABLE = "[100000000000 x i32]"


@pytest.mark.parametrize(
    ("text", "type", "expected"),
    [
        (f"add {HUGE} splat (i32 2), zeroinitializer", HUGE, "splat (i32 2)"),
        (f"sitofp {HUGE} splat (i32 2) to <1000000000 x half>", "<1000000000 x half>", "splat (half 0xH4000)"),
        (f"extractelement {HUGE} splat (i32 2), i32 5", "i32", "2"),
        (f"call i32 @llvm.vector.reduce.umax({HUGE} splat (i32 2))", "i32", "2"),
        (f"call i32 @llvm.vector.reduce.add({HUGE} splat (i32 2))", "i32", None),
        (f"freeze {TABLE} undef", TABLE, "zeroinitializer"),
        (f"insertvalue {TABLE} zeroinitializer, i32 1, 7", TABLE, None),
        ("load i64, ptr getelementptr (i8, ptr @g, i64 399999999996), align 1", "i64", "21474836480"),
    ],
)
def test_nothing_huge_is_expanded(text, type, expected):
    assert _folded(text, type, f"@g = constant {{{TABLE}, i32}} {{{TABLE} zeroinitializer, i32 5}}") == expected


def test_folding_without_an_instruction():
    layout = DataLayout("")
    three = constants.integer(types.I8, 3)
    real = fold_cast(op.SITOFP, three, types.FLOAT, layout)
    assert operand_text(fold_binary(op.FMUL, real, real, layout)) == "9.000000e+00"
    assert isinstance(fold_binary(op.SUB, constants.zero(types.I8), three, layout, fl.NUW), Poison)
    assert fold_compare(predicates.FCMP_OLT, real, real, layout) is constants.FALSE


@pytest.mark.parametrize(
    ("declaration", "caller", "site", "expected"),
    [
        ("declare i64 @strlen(ptr)", "", "", "strlen"),
        ("declare i64 @strlen(ptr)", "", "nobuiltin", ""),
        ("declare i64 @strlen(ptr) nobuiltin", "", "", ""),
        ("declare i64 @strlen(ptr) nobuiltin", "", "builtin", "strlen"),
        ("declare i64 @strlen(ptr)", '"no-builtins"', "", ""),
        ("declare i64 @strlen(ptr)", '"no-builtin-strlen"', "", ""),
        ("declare i64 @strlen(ptr)", '"no-builtin-strcpy"', "", "strlen"),
        ("declare i64 @strlen(ptr, ...)", "", "", ""),
        ("declare fastcc i64 @strlen(ptr)", "", "", ""),
        ('target datalayout = "p:32:32"\ndeclare i64 @strlen(ptr)', "", "", ""),
        ('target triple = "nvptx64"\ndeclare i64 @strlen(ptr)', "", "", ""),
        ("define internal i64 @strlen(ptr %s) { ret i64 0 }", "", "", ""),
    ],
)
def test_library_calls(declaration, caller, site, expected):
    body = f"%r = call i64 @strlen(ptr null) {site} ret void"
    function = qedopt.parse(f"{declaration}\ndefine void @f() {caller} {{ {body} }}").function("f")
    assert library.library_name(function.entry.first) == expected
    assert library.can_call(function, "memset") == ("no-builtins" not in caller and "nvptx" not in declaration)


@pytest.mark.parametrize(
    ("attributes", "is_flushed"),
    [
        ('"denormal-fp-math"="preserve-sign,"', True),
        ('"denormal-fp-math"=",preserve-sign"', True),
        ('"denormal-fp-math"="preserve-sign" "denormal-fp-math-f32"=""', False),
    ],
)
def test_empty_parts_of_a_denormal_mode(attributes, is_flushed):
    text = f"define i1 @f() {attributes} {{ %r = fcmp oeq float 0x36A0000000000000, 0.0  ret i1 %r }}"
    compare = qedopt.parse(text).function("f").blocks[0].instructions[0]
    assert fold(compare) is constants.boolean(types.I1, is_flushed)


def test_a_vast_carryless_product_is_left_alone():
    text = "define i20000 @f() { %r = call i20000 @llvm.clmul(i20000 -2, i20000 -3)  ret i20000 %r }"
    assert fold(qedopt.parse(text).function("f").blocks[0].instructions[0]) is None
