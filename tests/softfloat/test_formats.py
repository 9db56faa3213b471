"""Layouts, classification, and the patterns that only a stored integer bit allows."""

import subprocess
import sys

import pytest
from softfloat.oracle import EVEN

from qedopt import softfloat
from qedopt.softfloat import BFLOAT16, BINARY16, BINARY32, BINARY64, BINARY128, X87, Format, Status
from qedopt.softfloat.comparison import Relation, compare, minimum
from qedopt.softfloat.scaling import next_down


@pytest.mark.parametrize(
    ("format", "width", "one", "largest", "infinity", "quiet_nan"),
    [
        (BINARY16, 16, 0x3C00, 0x7BFF, 0x7C00, 0x7E00),
        (BFLOAT16, 16, 0x3F80, 0x7F7F, 0x7F80, 0x7FC0),
        (BINARY32, 32, 0x3F800000, 0x7F7FFFFF, 0x7F800000, 0x7FC00000),
        (BINARY64, 64, 0x3FF << 52, 0x7FEFFFFFFFFFFFFF, 0x7FF << 52, 0x7FF8 << 48),
        (BINARY128, 128, 0x3FFF << 112, (0x7FFF << 112) - 1, 0x7FFF << 112, 0x7FFF8 << 108),
        (X87, 80, 0x3FFF8 << 60, 0x7FFEFFFFFFFFFFFFFFFF, 0x7FFF8 << 60, 0x7FFFC << 60),
    ],
)
def test_layout(format, width, one, largest, infinity, quiet_nan):
    assert (format.width, format.sign_bit) == (width, 1 << (width - 1))
    assert (format.one, format.largest, format.infinity, format.quiet_nan) == (one, largest, infinity, quiet_nan)


@pytest.mark.parametrize(
    ("format", "bits", "classes"),
    [
        (BINARY16, 0x0000, "zero finite"),
        (BINARY16, 0x03FF, "subnormal finite"),
        (BINARY16, 0x0400, "normal finite"),
        (BINARY16, 0x7C00, "infinite"),
        (BINARY16, 0x7DFF, "nan signalling"),
        (BINARY16, 0x7E00, "nan"),
        (X87, 0x00007FFFFFFFFFFFFFFF, "subnormal finite"),
        (X87, 0x00008000000000000000, "normal finite"),
        (X87, 0x3FFF4000000000000000, "nan signalling"),
        (X87, 0x7FFF8000000000000000, "infinite"),
        (X87, 0x7FFF8000000000000001, "nan signalling"),
        (X87, 0x7FFFC000000000000000, "nan"),
    ],
)
def test_classification(format, bits, classes):
    names = ["zero", "subnormal", "normal", "finite", "infinite", "nan", "signalling", "negative"]
    for pattern, expected in [(bits, classes), (bits | format.sign_bit, classes + " negative")]:
        assert {name for name in names if getattr(format, "is_" + name)(pattern)} == set(expected.split())


def test_pseudo_denormal_acts_as_the_normal_of_the_same_value():
    pseudo = 0x00008000000000000005
    usual = 0x00018000000000000005
    assert compare(X87, pseudo, usual) == (Relation.EQUAL, Status.OK)
    assert softfloat.add(X87, pseudo, 0, EVEN) == (usual, Status.OK)
    assert softfloat.fmod(X87, pseudo, X87.infinity) == (usual, Status.OK)
    assert minimum(X87, pseudo, X87.one) == (usual, Status.OK)
    assert next_down(X87, pseudo) == (usual - 1, Status.OK)


@pytest.mark.parametrize("bits", [0xBFFF4000000000000001, 0x3FFF << 64, 0x7FFF << 64, 0x7FFF4000000000000001])
def test_unnormals_and_pseudo_specials_are_invalid_operands(bits):
    assert softfloat.mul(X87, X87.one, bits, EVEN) == (X87.quiet_nan, Status.INVALID)
    assert softfloat.convert(X87, BINARY64, bits, EVEN) == (BINARY64.quiet_nan, Status.INVALID)
    assert compare(X87, bits, bits) == (Relation.UNORDERED, Status.INVALID)


@pytest.mark.parametrize("parameters", [(1, 8), (8, 1)])
def test_format_without_room_for_special_values_is_refused(parameters):
    with pytest.raises(ValueError, match="at least 2"):
        Format(*parameters)


def test_importing_does_not_load_gmpy2():
    program = "import sys, qedopt.softfloat.elementary; sys.exit('gmpy2' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0
