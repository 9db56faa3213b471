"""Operations on the representation: scaling by powers of two, taking the exponent apart, and neighbouring values."""

from __future__ import annotations

from qedopt.softfloat.formats import Format, Kind, Rounding, Status
from qedopt.softfloat.results import propagated_nan, rounded


def scalb(format: Format, bits: int, count: int, rounding: int) -> tuple[int, int]:
    """The value times 2**count, for a count of any size: C's ldexp and scalbn."""
    kind, negative, significand, exponent = format.unpack(bits)
    if kind == Kind.NAN:
        return propagated_nan(format, bits)
    if kind != Kind.FINITE:
        return bits, Status.OK
    return rounded(format, negative, significand, exponent + count, rounding)


def frexp(format: Format, bits: int) -> tuple[int, int, int]:
    """(fraction, exponent, status), where 0.5 <= |fraction| < 1. Zeros, infinities and NaNs have the exponent 0."""
    kind, _, significand, exponent = format.unpack(bits)
    count = exponent + significand.bit_length() if kind == Kind.FINITE else 0
    fraction, status = scalb(format, bits, -count, Rounding.NEAREST_EVEN)
    return fraction, count, status


def next_up(format: Format, bits: int) -> tuple[int, int]:
    """The least value above this one. Only a signalling NaN raises a flag."""
    return _neighbour(format, bits, True)


def next_down(format: Format, bits: int) -> tuple[int, int]:
    """The greatest value below this one."""
    return _neighbour(format, bits, False)


def _neighbour(format: Format, bits: int, upward: bool) -> tuple[int, int]:
    kind, negative, significand, exponent = format.unpack(bits)
    if kind == Kind.NAN:
        return propagated_nan(format, bits)
    if kind == Kind.ZERO:
        return format.signed(not upward, 1), Status.OK
    outward = negative != upward
    if kind == Kind.INFINITE:
        return bits if outward else format.signed(negative, format.largest), Status.OK
    # Move a quarter of a step, and let directed rounding go the rest of the way.
    nudged = 4 * significand + (1 if outward else -1)
    result, _ = rounded(format, negative, nudged, exponent - 2, Rounding.UPWARD if upward else Rounding.DOWNWARD)
    return result, Status.OK
