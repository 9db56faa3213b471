"""Conversions between formats, with integers, and to integral values."""

import random

import gmpy2
import pytest
from softfloat.oracle import EVEN, ODD, ROUNDINGS, STANDARD, WIDE, check, check_value, decode, every_format, samples

from qedopt.softfloat import (
    BINARY16,
    BINARY32,
    X87,
    Rounding,
    Status,
    convert,
    from_integer,
    round_to_integral,
    to_integer,
)

INTEGRAL = {
    Rounding.NEAREST_EVEN: WIDE.rint,
    Rounding.NEAREST_AWAY: WIDE.rint_round,
    Rounding.TOWARD_ZERO: WIDE.rint_trunc,
    Rounding.UPWARD: WIDE.rint_ceil,
    Rounding.DOWNWARD: WIDE.rint_floor,
}


@every_format
def test_convert_matches_mpfr(format):
    for source in STANDARD + ODD:
        operands = [bits for (bits,) in samples(source, 1, 20)]
        # Values beside the target's own reach its thresholds, which random values of a wide source would miss.
        operands += [convert(format, source, bits, EVEN)[0] ^ 1 for (bits,) in samples(format, 1, 20)]
        for bits in operands:
            if not source.is_nan(bits):
                check_value(format, lambda mode, s=source, b=bits: convert(s, format, b, mode), decode(source, bits))


@pytest.mark.parametrize(
    ("source", "target", "bits", "expected"),
    [
        (BINARY16, BINARY32, 0xFE01, (0xFFC02000, Status.OK)),
        (BINARY16, X87, 0x7C01, (0x7FFFC020000000000000, Status.INVALID)),
        (X87, BINARY16, 0xFFFFC020000000000001, (0xFE01, Status.OK)),
        (BINARY32, BINARY16, 0x7F800001, (0x7E00, Status.INVALID)),
    ],
)
def test_converted_nan_keeps_its_sign_and_the_top_of_its_payload(source, target, bits, expected):
    assert convert(source, target, bits, EVEN) == expected


@every_format
def test_from_integer_matches_mpfr(format):
    generator = random.Random(1)
    for length in [*range(135), format.precision + 1, format.precision + 2]:
        value = generator.choice([1, -1]) * generator.getrandbits(length)
        check_value(format, lambda mode, value=value: from_integer(format, value, mode), gmpy2.mpfr(value, 256))


@every_format
def test_round_to_integral_matches_mpfr(format):
    for (bits,) in samples(format, 1, 150):
        value = decode(format, bits)
        for rounding in ROUNDINGS:
            whole = INTEGRAL[rounding](value)
            result, status = round_to_integral(format, bits, rounding)
            assert bool(status & Status.INEXACT) == (whole != value)
            # Only a format whose largest value has a fraction can overflow here.
            unrounded = status if status & Status.OVERFLOW else status & ~Status.INEXACT
            check(format, rounding, (result, unrounded), lambda context, w=whole: context.mul_2exp(w, 0), value)


@every_format
@pytest.mark.parametrize(("width", "signed"), [(1, True), (1, False), (4, True), (8, False), (64, True), (128, False)])
def test_to_integer_rounds_then_saturates(format, width, signed):
    low, high = (-(2 ** (width - 1)), 2 ** (width - 1) - 1) if signed else (0, 2**width - 1)
    edges = [from_integer(format, edge, EVEN)[0] for edge in (low - 1, low, high, high + 1)]
    for bits in edges + [bits for (bits,) in samples(format, 1, 80)]:
        value = decode(format, bits)
        for rounding in ROUNDINGS:
            whole = INTEGRAL[rounding](value)
            if low <= whole <= high:
                expected = (int(whole), Status.OK if whole == value else Status.INEXACT)
            else:
                expected = (low if whole < 0 else high, Status.INVALID)
            assert to_integer(format, bits, width, signed, rounding) == expected


def test_nan_has_no_integer():
    assert to_integer(BINARY16, 0xFE00, 32, True, EVEN) == (0, Status.INVALID)
    assert round_to_integral(BINARY16, 0x7C01, EVEN) == (0x7E01, Status.INVALID)
