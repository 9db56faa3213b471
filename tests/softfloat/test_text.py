"""Decimal and hexadecimal text, against MPFR and against Python's own printing of doubles."""

import decimal
import random
import struct

import gmpy2
import pytest
from softfloat.oracle import EVEN, ROUNDINGS, WIDE, check, decode, every_format, samples

from qedopt.softfloat import BINARY16, BINARY64, BINARY128, Rounding, Status
from qedopt.softfloat.text import parse, to_decimal, to_hex, to_shortest

DECIMAL_MODES = {
    Rounding.NEAREST_EVEN: decimal.ROUND_HALF_EVEN,
    Rounding.NEAREST_AWAY: decimal.ROUND_HALF_UP,
    Rounding.TOWARD_ZERO: decimal.ROUND_DOWN,
    Rounding.UPWARD: decimal.ROUND_CEILING,
    Rounding.DOWNWARD: decimal.ROUND_FLOOR,
}


def double(bits):
    return struct.unpack("<d", bits.to_bytes(8, "little"))[0]


@every_format
def test_parse_matches_mpfr(format):
    generator = random.Random(3)
    for _ in range(100):
        power = generator.choice([format.min_quantum, format.min_exponent, 0, format.max_exponent])
        digits = generator.getrandbits(generator.choice([4, 12, 150])) + 1
        sign = generator.choice("+-")
        decimal_text = f"{sign}0.{digits}e{power * 30103 // 100000 + generator.randint(-1, 2)}"
        hex_text = f"{sign}0x0.{digits:x}p{power + generator.randint(-2, 4)}"
        for text in (decimal_text, hex_text):
            # Far more bits than could decide the rounding of so short a text.
            value = gmpy2.mpfr(text, 2000)
            for rounding in ROUNDINGS:
                check(format, rounding, parse(format, text, rounding), lambda c, v=value: c.mul_2exp(v, 0), text)


@every_format
def test_text_reads_back(format):
    for (bits,) in samples(format, 1, 25):
        assert parse(format, to_decimal(format, bits), EVEN) == (bits, Status.OK)
        assert parse(format, to_hex(format, bits), EVEN) == (bits, Status.OK)
        assert parse(format, to_shortest(format, bits), EVEN)[0] == bits
        assert gmpy2.mpfr(to_hex(format, bits), WIDE.precision) == decode(format, bits)


def test_doubles_print_as_in_python():
    powers_of_two = [biased << 52 for biased in range(1, 2047, 9)]
    for bits in powers_of_two + [bits for (bits,) in samples(BINARY64, 1, 300)]:
        value = double(bits)
        assert to_decimal(BINARY64, bits, 7) == f"{value:.6e}"
        assert decimal.Decimal(to_decimal(BINARY64, bits)) == decimal.Decimal(value)
        assert decimal.Decimal(to_shortest(BINARY64, bits)) == decimal.Decimal(repr(value))


@pytest.mark.parametrize("rounding", ROUNDINGS)
def test_digits_round_in_every_mode(rounding):
    for bits in [*range(0x4000, 0x5800, 0x20), *range(0xC000, 0xD800, 0x20)]:
        exact = decimal.Decimal(to_decimal(BINARY16, bits))
        for digits in (1, 2):
            expected = decimal.Context(digits, DECIMAL_MODES[rounding]).plus(exact)
            assert decimal.Decimal(to_decimal(BINARY16, bits, digits, rounding)) == expected


def test_forms():
    patterns = (0x8000, 0x0001, 0xC200, 0xFC00, 0x7C01)
    assert [to_hex(BINARY16, bits) for bits in patterns] == ["-0x0p+0", "0x1p-24", "-0x1.8p+1", "-inf", "nan"]
    assert [to_shortest(BINARY16, bits) for bits in patterns] == ["-0e+00", "6e-08", "-3e+00", "-inf", "nan"]
    texts = ("1.", ".5", "-0E9", "0X1", "-Infinity", "NaN")
    assert [parse(BINARY16, text, EVEN)[0] for text in texts] == [0x3C00, 0x3800, 0x8000, 0x3C00, 0xFC00, 0x7E00]


def test_a_far_digit_breaks_a_tie():
    tie = "2049." + "0" * 100_000
    assert parse(BINARY16, tie, EVEN) == (0x6800, Status.INEXACT)
    assert parse(BINARY16, tie + "1", EVEN) == (0x6801, Status.INEXACT)


def test_exponents_of_any_size():
    huge = "9" * 5000
    assert parse(BINARY128, f"1e{huge}", EVEN) == (BINARY128.infinity, Status.OVERFLOW | Status.INEXACT)
    assert parse(BINARY128, f"0e{huge}", EVEN) == (0, Status.OK)
    assert parse(BINARY128, f"1e-{huge}", EVEN) == (0, Status.UNDERFLOW | Status.INEXACT)
    assert parse(BINARY128, f"0x1p-{huge}", Rounding.UPWARD) == (1, Status.UNDERFLOW | Status.INEXACT)


@pytest.mark.parametrize("text", ["", "-", ".", "1e", "e5", "1.2.3", "--1", "1e+-2", "0x", "1f", "1_0", " 1", "\u0661"])
def test_malformed_text_is_refused(text):
    with pytest.raises(ValueError, match="not a floating-point number"):
        parse(BINARY64, text, EVEN)
