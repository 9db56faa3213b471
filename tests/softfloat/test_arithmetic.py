"""Arithmetic against MPFR, in value and flags, and the choices made for NaNs."""

import itertools

import pytest
from softfloat.oracle import EVEN, check, check_function, corners, decode, every_format, samples

from qedopt import softfloat
from qedopt.softfloat import BINARY16, BINARY64, Format, Rounding, Status, add, div, fma, fmod, mul, remainder, sub


@every_format
@pytest.mark.parametrize(("name", "arity"), [("add", 2), ("sub", 2), ("mul", 2), ("div", 2), ("fma", 3), ("sqrt", 1)])
def test_operation_matches_mpfr(format, name, arity):
    for operands in samples(format, arity, 200):
        check_function(format, name, getattr(softfloat, name), operands)


@pytest.mark.parametrize("name", ["add", "sub", "mul", "div"])
def test_every_pair_of_a_small_format(name):
    format = Format(3, 3)
    numbers = [bits for bits in range(2**format.width) if not format.is_nan(bits)]
    for operands in itertools.product(numbers, repeat=2):
        check_function(format, name, getattr(softfloat, name), operands)


def test_fma_on_every_triple_of_the_smallest_format():
    format = Format(2, 2)
    numbers = [bits for bits in range(2**format.width) if not format.is_nan(bits)]
    for operands in itertools.product(numbers, repeat=3):
        check_function(format, "fma", fma, operands)


@every_format
def test_fma_recovers_the_error_of_a_product(format):
    for left, right in samples(format, 2, 100):
        product, _ = mul(format, left, right, EVEN)
        if not format.is_nan(product):
            check_function(format, "fma", fma, [left, right, product ^ format.sign_bit])


@every_format
@pytest.mark.parametrize("name", ["fmod", "remainder"])
def test_remainders_match_mpfr(format, name):
    for left, right in [*samples(format, 2, 200), *itertools.product(corners(format), repeat=2)]:
        values = decode(format, left), decode(format, right)
        actual = getattr(softfloat, name)(format, left, right)
        check(format, EVEN, actual, lambda context, values=values: getattr(context, name)(*values), values)


def test_tininess_is_detected_after_rounding():
    # Both products round to the least normal. The first would do so with unbounded exponents too.
    assert mul(BINARY16, 0x03FF, 0x3C01, EVEN) == (0x0400, Status.INEXACT)
    assert mul(BINARY16, 0x0400, 0x3BFF, EVEN) == (0x0400, Status.INEXACT | Status.UNDERFLOW)


@pytest.mark.parametrize(
    "operation",
    [
        *(lambda *operands, function=function: function(*operands, EVEN) for function in (add, sub, mul, div)),
        lambda format, left, right: fma(format, left, right, format.one, EVEN),
        lambda format, left, right: fma(format, format.one, left, right, EVEN),
        fmod,
        remainder,
    ],
)
def test_first_nan_is_returned_quieted(operation):
    assert operation(BINARY16, 0x3C00, 0xFE05) == (0xFE05, Status.OK)
    assert operation(BINARY16, 0xFC05, 0x3C00) == (0xFE05, Status.INVALID)
    assert operation(BINARY16, 0x7E01, 0xFC05) == (0x7E01, Status.INVALID)
    assert operation(BINARY16, 0x7E01, 0x7E02) == (0x7E01, Status.OK)


def test_root_of_a_negative_nan_is_that_nan():
    assert softfloat.sqrt(BINARY16, 0xFE05, EVEN) == (0xFE05, Status.OK)


@pytest.mark.parametrize("addend", [0, 0xFFF8000000000005, 0x7FF0000000000005])
def test_zero_times_infinity_is_invalid_whatever_is_added(addend):
    assert fma(BINARY64, 0, BINARY64.infinity, addend, EVEN) == (0x7FF8000000000000, Status.INVALID)


def test_a_wide_exponent_range_costs_nothing():
    format = Format(60, 10)
    assert add(format, format.largest, 1, Rounding.TOWARD_ZERO) == (format.largest, Status.INEXACT)
    assert fmod(format, format.largest, 1) == (0, Status.OK)


def test_unknown_rounding_mode_is_refused():
    with pytest.raises(ValueError, match="not a rounding mode"):
        div(BINARY16, 0x3C00, 0x4200, 9)
