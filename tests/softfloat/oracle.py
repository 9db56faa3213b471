"""Formats and operands to test on, and the right answers according to MPFR. Shares no logic with softfloat."""

import random

import gmpy2
import pytest

from qedopt.softfloat import BFLOAT16, BINARY16, BINARY32, BINARY64, BINARY128, X87, Format, Rounding, Status

STANDARD = [BINARY16, BFLOAT16, BINARY32, BINARY64, BINARY128, X87]
ODD = [Format(2, 2), Format(2, 7), Format(3, 3), Format(5, 3), Format(3, 4, explicit_integer_bit=True)]
every_format = pytest.mark.parametrize("format", STANDARD + ODD, ids=repr)

EVEN = Rounding.NEAREST_EVEN
MPFR_MODES = {
    EVEN: gmpy2.RoundToNearest,
    Rounding.TOWARD_ZERO: gmpy2.RoundToZero,
    Rounding.UPWARD: gmpy2.RoundUp,
    Rounding.DOWNWARD: gmpy2.RoundDown,
}
ROUNDINGS = [*MPFR_MODES, Rounding.NEAREST_AWAY]
WIDE = gmpy2.context(precision=256)


def bias(format):
    return 2 ** (format.exponent_bits - 1) - 1


def encode(format, sign, biased, fraction):
    head = sign << format.exponent_bits | biased
    if format.explicit_integer_bit:
        head = head << 1 | (biased != 0)
    return head << (format.precision - 1) | fraction


def decode(format, bits):
    """The exact value of a pattern, which must be in its usual form and no NaN."""
    fraction_bits = format.precision - 1
    fraction = bits % 2**fraction_bits
    sign, biased = divmod(bits >> (fraction_bits + format.explicit_integer_bit), 2**format.exponent_bits)
    assert sign in (0, 1)
    assert encode(format, sign, biased, fraction) == bits
    if biased == 2**format.exponent_bits - 1:
        assert fraction == 0
        value = gmpy2.inf()
    else:
        significand = gmpy2.mpfr(fraction + (2**fraction_bits if biased else 0), 256)
        value = WIDE.mul(significand, WIDE.exp2(max(biased, 1) - bias(format) - fraction_bits))
    return WIDE.minus(value) if sign else value


def corners(format):
    """Zeros, infinities, and the ends of the subnormals and of the binades that matter."""
    top = 2**format.exponent_bits - 1
    ones = 2 ** (format.precision - 1) - 1
    fields = [(0, 0), (0, 1), (0, ones), (1, 0), (bias(format), 0), (bias(format), 1), (bias(format) - 1, ones)]
    fields += [(top - 1, ones), (top, 0)]
    return [encode(format, sign, biased, fraction) for sign in (0, 1) for biased, fraction in fields]


def random_operand(generator, format):
    """No NaN. Exponents cluster and fractions have long runs, which brings about ties, carries and cancellation."""
    if generator.random() < 0.15:
        return generator.choice(corners(format))
    top = 2**format.exponent_bits - 2
    centre = generator.choice([0, bias(format), bias(format), top, bias(format) // 2, generator.randint(0, top)])
    spread = generator.choice([1, 3, format.precision + 3])
    biased = min(max(centre + generator.randint(-spread, spread), 0), top)
    size = format.precision - 1
    run = 2 ** generator.randint(0, size) - 2 ** generator.randint(0, size)
    noise = generator.getrandbits(size)
    fraction = generator.choice([noise, run, ~run, noise << generator.randint(0, size)]) % 2**size
    return encode(format, generator.getrandbits(1), biased, fraction)


def samples(format, arity, count):
    generator = random.Random(f"{format} {arity}")
    return [[random_operand(generator, format) for _ in range(arity)] for _ in range(count)]


def _compute(compute, rounding, precision, min_exponent=None, max_exponent=None):
    """(value, context with its flags). MPFR lacks ties-away: a tie is what one more bit makes exact."""
    if rounding == Rounding.NEAREST_AWAY:
        finer, finer_flags = _compute(compute, EVEN, precision + 1, min_exponent)
        if finer_flags.inexact or gmpy2.is_zero(finer) or not gmpy2.is_finite(finer):
            rounding = EVEN
        else:
            rounding = Rounding.UPWARD if finer > 0 else Rounding.DOWNWARD
    context = gmpy2.context(precision=precision, round=MPFR_MODES[rounding])
    if min_exponent is not None:
        context.emin = min_exponent - precision + 2
        context.subnormalize = True
    if max_exponent is not None:
        context.emax = max_exponent + 1
    value = compute(context)
    context.inexact = value.rc != 0
    return value, context


def check(format, rounding, actual, compute, label):
    """Assert that (bits, status) is what `compute(context)` gives in a context that imitates the format."""
    bits, status = actual
    message = f"{label} in mode {rounding} gave {bits:#x}"
    value, flags = _compute(compute, rounding, format.precision, 1 - bias(format), bias(format))
    if gmpy2.is_nan(value):
        assert actual == (format.quiet_nan, Status.INVALID), message
        return
    result = decode(format, bits)
    assert (result, gmpy2.is_signed(result)) == (value, gmpy2.is_signed(value)), message
    expected = Status.DIV_BY_ZERO if flags.divzero else Status.OK
    if flags.inexact:
        expected |= Status.INEXACT
        unbounded, unbounded_flags = _compute(compute, rounding, format.precision)
        if WIDE.abs(unbounded) < WIDE.exp2(1 - bias(format)):
            expected |= Status.UNDERFLOW
        if WIDE.abs(unbounded) >= WIDE.exp2(1 + bias(format)) or unbounded_flags.overflow:
            expected |= Status.OVERFLOW
    assert status == expected, message


def check_function(format, name, function, operands):
    """Compare `function(format, *operands, rounding)` with MPFR's function of that name, in every mode."""
    values = [decode(format, bits) for bits in operands]
    for rounding in ROUNDINGS:
        actual = function(format, *operands, rounding)
        check(format, rounding, actual, lambda context: getattr(context, name)(*values), (name, *map(hex, operands)))


def check_value(format, function, value):
    """Assert that `function(rounding)` is an exact MPFR value, rounded, in every mode."""
    for rounding in ROUNDINGS:
        check(format, rounding, function(rounding), lambda context: context.mul_2exp(value, 0), value)
