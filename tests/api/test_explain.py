"""`qedopt explain`."""

import re
from pathlib import Path

import pytest

import qedopt

TEXT = """
define void @f(i32 %x, i32 %y, float %real, i1 %c, ptr align 8 %p) {
entry:
  %first = icmp slt i32 %x, %y
  %second = icmp eq i32 %x, 9
  %sel = select i1 %c, i1 %first, i1 %second
  %not = xor i1 %sel, true
  %difference = sub i32 %x, %y
  %cancels = add i32 %y, %difference
  %up = shl i32 %x, 3
  %down = ashr i32 %up, 3
  %quotient = sdiv i32 %x, 8
  %size = call float @llvm.fabs.f32(float %real)
  %byte = trunc i32 %x to i8
  %wide = zext i8 %byte to i16
  %bytes = mul i16 %wide, 257
  call void (...) @keep(i1 %sel, i1 %not, i32 %cancels, i32 %down, i32 %quotient, float %size, i16 %bytes)
  br label %body
body:
  %0 = phi i8 [ 0, %entry ], [ %next, %body ]
  %next = add i8 %0, 4
  %more = icmp ne i8 %next, 100
  br i1 %more, label %body, label %exit
exit:
  ret void
}
define float @strict(float %real) strictfp {
  %same = fmul float %real, 1.0
  ret float %same
}
declare void @keep(...)
"""


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("not", "does not rewrite it.\nIt would, but `%sel` has a second use:"),
        ("cancels", r"Rules that apply:\n  \w+ \(add_sub.rules:\d+\).*instcombine rewrites it:.*= %x"),
        ("down", "signed -268435456 to 268435455.*but `%up` lacks nsw"),
        ("quotient", "but `%x` may be negative"),
        ("up", r"known bits  \?\?\?\? .* \?000\n"),
        ("size", r"pzero psub pnorm pinf \(sign bit clear\).*but `%real` may have its sign bit set"),
        ("bytes", "each byte is i8 %byte"),
        ("0", r"\{0,\+,4\}\S*<%body>, in the range 0 to 96.*backedge 24 times"),
        ("p", "align 8, may be null"),
    ],
)
def test_explanations(name, expected):
    module = qedopt.parse(TEXT)
    before = str(module)
    assert re.search(expected, qedopt.explain(module.function("f").value(name)), re.DOTALL)
    assert str(module) == before


def test_floating_point_modes():
    text = qedopt.explain(qedopt.parse(TEXT).function("strict").value("same"))
    assert "No rule applies" in text and "but the function is strictfp" in text


def test_own_rules_and_conditions_on_constants(shell, tmp_path):
    (tmp_path / "in.ll").write_text(TEXT)
    (tmp_path / "my.rules").write_text(
        "mine: ashr (shl x, C1), C1 + 1 => x if C1 u> 4 && (negative(x) || non_zero(x))\n"
        "lone: ashr (oneuse shl x, y), y => x if !is_constant(y)\n"
        "other: ashr (shl x, 2), y => x"
    )
    lines = shell("qedopt explain --rules my.rules in.ll f down", cwd=tmp_path).stdout.splitlines()
    assert "    but 3 is not C1 + 1, where C1 is 3" in lines
    assert "    but it needs C1 u> 4, where C1 is 3" in lines
    assert "    but `%x` is not known to be negative and `%x` may be zero" in lines
    assert "    but it needs !is_constant(y), where y is 3" in lines
    assert "Your rules whose operations, literals or types differ: other." in lines
    missing = shell("qedopt explain - @f %dawn < in.ll", cwd=tmp_path)
    assert missing.returncode == 2
    assert missing.stderr.startswith("<stdin>: error: @f has no value %dawn; the closest are %down")


def test_the_example_in_the_manual():
    page = (Path(__file__).parents[2] / "docs/explain.md").read_text()
    source, shown = re.search(r"```llvm\n(.*?)```.*?%sum\n(.*?)\n```", page, re.DOTALL).groups()
    pattern = ".*".join(map(re.escape, re.split(r"(?<=rules:)\d+|\.\.\.", shown)))
    assert re.fullmatch(pattern, qedopt.explain(qedopt.parse(source).function("f").value("sum")), re.DOTALL)


def test_optnone_is_named_as_what_stops_a_fold():
    module = qedopt.parse("define i8 @f(i8 %x) noinline optnone {\n%same = add i8 %x, 0\nret i8 %same\n}")
    assert "The function is optnone" in qedopt.explain(module.function("f").value("same"))
