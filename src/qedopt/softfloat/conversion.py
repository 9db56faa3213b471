"""Conversions between formats, to and from integers, and to integral values."""

from __future__ import annotations

from qedopt.softfloat.formats import Format, Kind, Status
from qedopt.softfloat.results import propagated_nan, rounded, shift_rounded


def convert(source: Format, target: Format, bits: int, rounding: int) -> tuple[int, int]:
    """The same value in another format. A NaN is quieted, and keeps its sign and the top of its payload."""
    kind, negative, significand, exponent = source.unpack(bits)
    if kind == Kind.INFINITE:
        return target.signed(negative, target.infinity), Status.OK
    if kind == Kind.NAN:
        nan, status = propagated_nan(source, bits)
        payload = (nan & (source.integer_bit - 1)) << target.precision >> source.precision
        return target.signed(source.is_negative(nan), target.quiet_nan | payload), status
    return rounded(target, negative, significand, exponent, rounding)


def from_integer(format: Format, value: int, rounding: int) -> tuple[int, int]:
    """An integer of any size and sign as a floating-point value. Zero becomes +0."""
    return rounded(format, value < 0, abs(value), 0, rounding)


def to_integer(format: Format, bits: int, width: int, signed: bool, rounding: int) -> tuple[int, int]:
    """(value, status) for an integer type; the value is negative where the number is, not a bit pattern.

    What does not fit after rounding is invalid and saturates. A NaN is invalid and gives 0.
    """
    kind, negative, significand, exponent = format.unpack(bits)
    if kind == Kind.NAN:
        return 0, Status.INVALID
    if signed:
        limit = 1 << (width - 1) if negative else (1 << (width - 1)) - 1
    else:
        limit = 0 if negative else (1 << width) - 1
    if kind != Kind.INFINITE and exponent <= width:
        if exponent >= 0:
            magnitude, inexact = significand << exponent, False
        else:
            magnitude, inexact = shift_rounded(negative, significand, -exponent, rounding)
        if magnitude <= limit:
            return -magnitude if negative else magnitude, Status.INEXACT if inexact else Status.OK
    return -limit if negative else limit, Status.INVALID


def round_to_integral(format: Format, bits: int, rounding: int) -> tuple[int, int]:
    """The nearby whole number, in the same format. Inexact as for rint: floor, ceil and the like drop that flag."""
    kind, negative, significand, exponent = format.unpack(bits)
    if kind == Kind.NAN:
        return propagated_nan(format, bits)
    if kind != Kind.FINITE or exponent >= 0:
        return bits, Status.OK
    magnitude, inexact = shift_rounded(negative, significand, -exponent, rounding)
    result, status = rounded(format, negative, magnitude, 0, rounding)
    return result, status | Status.INEXACT if inexact else status
