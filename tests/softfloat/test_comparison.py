"""Comparison, minimum and maximum."""

import itertools

import pytest
from softfloat.oracle import EVEN, check, corners, decode, every_format, samples

from qedopt.softfloat import BINARY16, Status, comparison
from qedopt.softfloat.comparison import Relation, compare

ONE = 0x3C00
QUIET = 0x7E01
SIGNALLING = 0x7C02
QUIETED = 0x7E02


def pairs(format):
    return [*samples(format, 2, 60), *itertools.product(corners(format), repeat=2)]


@every_format
def test_compare_matches_mpfr(format):
    for left, right in pairs(format):
        x, y = decode(format, left), decode(format, right)
        expected = Relation.LESS if x < y else Relation.GREATER if x > y else Relation.EQUAL
        assert compare(format, left, right) == compare(format, left, right, True) == (expected, Status.OK)


def test_compare_with_nan():
    assert compare(BINARY16, QUIET, QUIET) == (Relation.UNORDERED, Status.OK)
    assert compare(BINARY16, ONE, QUIET, True) == (Relation.UNORDERED, Status.INVALID)
    assert compare(BINARY16, ONE, SIGNALLING) == (Relation.UNORDERED, Status.INVALID)


@every_format
@pytest.mark.parametrize("stem", ["min", "max"])
def test_all_families_agree_with_mpfr_on_numbers(format, stem):
    for left, right in pairs(format):
        values = decode(format, left), decode(format, right)
        (actual,) = {getattr(comparison, stem + ending)(format, left, right) for ending in ("imum", "num", "imumnum")}
        check(format, EVEN, actual, lambda context, values=values: getattr(context, stem + "num")(*values), values)


@pytest.mark.parametrize("stem", ["min", "max"])
@pytest.mark.parametrize(
    ("ending", "with_quiet", "with_signalling"),
    [("imum", QUIET, QUIETED), ("num", ONE, QUIETED), ("imumnum", ONE, ONE)],
)
def test_families_differ_on_nan(stem, ending, with_quiet, with_signalling):
    function = getattr(comparison, stem + ending)
    for nan, expected in [(QUIET, (with_quiet, Status.OK)), (SIGNALLING, (with_signalling, Status.INVALID))]:
        assert function(BINARY16, ONE, nan) == function(BINARY16, nan, ONE) == expected
    assert function(BINARY16, SIGNALLING, QUIET) == (QUIETED, Status.INVALID)
