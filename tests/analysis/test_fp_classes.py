"""What the examples in `tracking/floats.ll` cannot show: the loose reading of nsz, long chains, and misuse."""

import pytest

import qedopt
from qedopt import analysis

NSZ = """
define void @f(float %x) {
entry:
  %root = call nnan nsz float @llvm.sqrt.f32(float %x)
  %bits = bitcast float %root to i32
  %back = bitcast i32 %bits to float
  %negative = icmp slt i32 %bits, 0
  br i1 %negative, label %minus_zero, label %end
minus_zero:
  ret void
end:
  ret void
}
"""


@pytest.mark.parametrize("is_loose", [False, True])
def test_an_assumed_sign_is_for_floating_point_users_only(is_loose):
    module = qedopt.parse(NSZ)
    module.loose_nsz = is_loose
    function = module.function("f")
    root = function.value("root")
    assert analysis.sign_bit_must_be_zero(root) == is_loose
    assert analysis.known_bits(function.value("bits")).is_unknown()
    assert not analysis.sign_bit_must_be_zero(function.value("back"))
    # The block can be reached, so the value is not poison there.
    there = analysis.fp_classes(root, function.block("minus_zero").terminator)
    assert str(there) == ("pzero" if is_loose else "nzero")


@pytest.mark.parametrize(
    "line",
    [
        "{this} = fsub float {last}, {last}",
        "{this} = call float @llvm.fma.f32(float {last}, float {last}, float {last})",
        "{this}.bits = bitcast float {last} to i32\n{this} = bitcast i32 {this}.bits to float",
    ],
)
def test_a_query_at_the_end_of_a_long_chain_sees_only_its_last_links(line):
    """The chain starts at a number, so only a walk of all of it could rule out a signalling NaN."""
    body = "\n".join(line.format(this=f"%v{index + 1}", last=f"%v{index}") for index in range(2000))
    function = qedopt.parse(f"define void @f(float nofpclass(nan inf norm) %v0) {{\n{body}\nret void\n}}").function("f")
    assert "snan" not in str(analysis.fp_classes(function.value("v2")))
    assert "snan" in str(analysis.fp_classes(function.value("v2000")))


def test_only_floating_point_values_have_classes():
    function = qedopt.parse("define void @f(i32 %x) {\nret void\n}").function("f")
    with pytest.raises(TypeError, match="not floating point"):
        analysis.never_nan(function.value("x"))
