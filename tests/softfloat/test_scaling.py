"""scalb, frexp, and neighbouring values."""

import random

import gmpy2
from softfloat.oracle import EVEN, WIDE, check_value, corners, decode, every_format, samples

from qedopt.softfloat import BINARY16, Rounding, Status
from qedopt.softfloat.scaling import frexp, next_down, next_up, scalb


@every_format
def test_scalb_matches_mpfr(format):
    generator = random.Random(2)
    for (bits,) in samples(format, 1, 150):
        count = generator.choice([0, format.min_quantum, format.max_exponent]) + generator.randint(-4, 4)
        exact = WIDE.mul(decode(format, bits), WIDE.exp2(count))
        check_value(format, lambda mode, bits=bits, count=count: scalb(format, bits, count, mode), exact)


def test_scalb_takes_any_count():
    assert scalb(BINARY16, 1, 2**200, EVEN) == (0x7C00, Status.OVERFLOW | Status.INEXACT)
    assert scalb(BINARY16, 0x7BFF, -(2**200), Rounding.UPWARD) == (1, Status.UNDERFLOW | Status.INEXACT)
    assert scalb(BINARY16, 0x7BFF, -(2**31), EVEN) == (0, Status.UNDERFLOW | Status.INEXACT)


@every_format
def test_frexp_matches_mpfr(format):
    for (bits,) in samples(format, 1, 100):
        value = decode(format, bits)
        fraction, exponent, status = frexp(format, bits)
        if gmpy2.is_regular(value):
            assert exponent == WIDE.frexp(value)[0]
            # With two exponent bits the fraction is subnormal, and may not fit.
            if format.exponent_bits > 2:
                assert (decode(format, fraction), status) == (WIDE.frexp(value)[1], Status.OK)
        else:
            assert (fraction, exponent, status) == (bits, 0, Status.OK)


@every_format
def test_neighbours_are_a_tiny_step_rounded_outward(format):
    tiny = WIDE.exp2(format.min_quantum - 1)
    for bits in corners(format) + [bits for (bits,) in samples(format, 1, 100)]:
        if format.is_infinite(bits):
            continue
        for function, step, mode in [(next_up, tiny, gmpy2.RoundUp), (next_down, -tiny, gmpy2.RoundDown)]:
            limits = {"emin": format.min_quantum + 1, "emax": format.max_exponent + 1, "subnormalize": True}
            expected = gmpy2.context(precision=format.precision, round=mode, **limits).add(decode(format, bits), step)
            result, status = function(format, bits)
            assert (decode(format, result), status) == (expected, Status.OK)
            assert format.is_negative(result) == gmpy2.is_signed(expected)


def test_infinities_and_nans():
    assert [next_up(BINARY16, bits)[0] for bits in (0x7C00, 0xFC00)] == [0x7C00, 0xFBFF]
    assert [next_down(BINARY16, bits)[0] for bits in (0x7C00, 0xFC00)] == [0x7BFF, 0xFC00]
    assert next_up(BINARY16, 0x7C01) == scalb(BINARY16, 0x7C01, 3, EVEN) == (0x7E01, Status.INVALID)
    assert frexp(BINARY16, 0x7C01) == (0x7E01, 0, Status.INVALID)
