"""Faults that only a pass can cause. Those that text can have are in tests/reader/errors.txt."""

import pytest

import qedopt
from qedopt.ir import cfg, constants, flags, types
from qedopt.ir import opcodes as op
from qedopt.ir.builder import Builder
from qedopt.ir.errors import InvalidIRError
from qedopt.ir.instruction import Instruction
from qedopt.ir.verifier.functions import verify_function

TEXT = """
define i32 @f(i32 %x, i1 %c) !dbg !0 {
entry:
  %unused = add i32 %x, 2
  %sum = add i32 %x, 1, !dbg !DILocation(scope: !0)
    #dbg_value(i32 %sum, !DILocalVariable(scope: !0), !DIExpression(), !DILocation(scope: !0))
  br i1 %c, label %side, label %join
side:
  br label %join
join:
  %phi = phi i32 [ %sum, %entry ], [ 0, %side ]
  ret i32 %phi
}
define i32 @other(i32 %y) !dbg !1 {
  %foreign = add i32 %y, 1, !dbg !DILocation(scope: !1)
  ret i32 %foreign
}
!0 = distinct !DISubprogram(name: "f")
!1 = distinct !DISubprogram(name: "other")
"""


def use_erased(f, other):
    erased = f.value("unused")
    erased.erase()
    f.value("sum").set_operand(0, erased)


def drop_edge_but_not_phi_entry(f, other):
    cfg.replace_terminator(f.block("side"), Instruction(op.UNREACHABLE, types.VOID, []))


def record_foreign_value(f, other):
    f.entry.terminator.records[0].operands[0].point_at(other.value("foreign"))


BUGS = [
    ("erased", use_erased),
    ("in another function", lambda f, other: f.value("sum").set_operand(0, other.value("foreign"))),
    ("in another function", lambda f, other: f.value("phi").set_operand(1, other.value("foreign"))),
    ("in another function", record_foreign_value),
    ("argument of another", lambda f, other: f.value("sum").set_operand(0, other.value("y"))),
    ("not in the function", lambda f, other: f.unlink_block(f.block("side"))),
    ("must have its type", lambda f, other: f.value("sum").set_operand(1, constants.TRUE)),
    ("cannot have the flags exact", lambda f, other: setattr(f.value("sum"), "flags", flags.EXACT)),
    ("end with a terminator", lambda f, other: f.block("side").terminator.erase()),
    ("last instruction", lambda f, other: Builder(f.value("sum")).unreachable()),
    ("each edge", drop_edge_but_not_phi_entry),
    ("does not dominate", lambda f, other: f.value("sum").move_before(f.block("side").terminator)),
    ("in a new zext %wide", lambda f, other: Builder(f.value("sum")).cast(op.ZEXT, f.value("x"), types.I8, 0, "wide")),
    ("subprogram of another", lambda f, other: setattr(f.value("sum"), "location", other.value("foreign").location)),
    ("before a phi", lambda f, other: f.value("phi").take_records(f.entry.terminator)),
]


@pytest.mark.parametrize(("message", "bug"), BUGS, ids=[message for message, _ in BUGS])
def test_a_bug_in_a_pass_is_caught(message, bug):
    module = qedopt.parse(TEXT)
    bug(module.function("f"), module.function("other"))
    with pytest.raises(InvalidIRError, match=message):
        verify_function(module.function("f"))


@pytest.mark.parametrize(("last", "message"), [("[ 0, %e ]", None), ("[ 1, %e ]", "different"), ("[ 0, %l ]", "each")])
def test_a_wide_phi(last, message):
    cases = " ".join(f"i32 {number}, label %l" for number in range(500))
    text = f"define void @f() {{ e: switch i32 0, label %l [{cases}] l: phi i8 {'[ 0, %e ], ' * 500}{last} ret void }}"
    if message is None:
        assert len(qedopt.parse(text).function("f").block("l").first.operands) == 501
    else:
        with pytest.raises(qedopt.SourceError, match=message):
            qedopt.parse(text)


def test_what_was_accepted_once_is_checked_again_on_another_type():
    shared = "define void @f(ptr %p) { load i8, ptr %p, !range !0 load i16, ptr %p, !range !0 ret void }"
    with pytest.raises(qedopt.SourceError, match="type of the value"):
        qedopt.parse(shared + " !0 = !{i8 0, i8 2}")
    with pytest.raises(qedopt.SourceError, match="does not apply to i8"):
        qedopt.parse(
            "define void @f(ptr %p) { call void (...) %p(ptr nonnull %p) call void (...) %p(i8 nonnull 0) ret void }"
        )
