"""The arithmetic operations. Each computes an exact value in integers, rounds once, and returns (bits, status)."""

from __future__ import annotations

from math import isqrt

from qedopt.softfloat.formats import Format, Kind, Rounding, Status
from qedopt.softfloat.results import invalid, propagated_nan, rounded, rounded_quotient


def add(format: Format, left: int, right: int, rounding: int) -> tuple[int, int]:
    return _add(format, left, right, False, rounding)


def sub(format: Format, left: int, right: int, rounding: int) -> tuple[int, int]:
    return _add(format, left, right, True, rounding)


def _add(format: Format, left: int, right: int, subtract: bool, rounding: int) -> tuple[int, int]:
    left_term = format.unpack(left)
    kind, negative, significand, exponent = format.unpack(right)
    if left_term[0] == Kind.NAN or kind == Kind.NAN:
        return propagated_nan(format, left, right)
    return _sum(format, left_term, (kind, negative != subtract, significand, exponent), rounding)


def mul(format: Format, left: int, right: int, rounding: int) -> tuple[int, int]:
    left_factor = format.unpack(left)
    right_factor = format.unpack(right)
    if left_factor[0] == Kind.NAN or right_factor[0] == Kind.NAN:
        return propagated_nan(format, left, right)
    kind, negative, significand, exponent = _product(left_factor, right_factor)
    if kind == Kind.NAN:
        return invalid(format)
    if kind == Kind.INFINITE:
        return format.signed(negative, format.infinity), Status.OK
    return rounded(format, negative, significand, exponent, rounding)


def fma(format: Format, left: int, right: int, addend: int, rounding: int) -> tuple[int, int]:
    """left * right + addend. Zero times infinity is invalid and gives the default NaN, even if the addend is a NaN."""
    left_factor = format.unpack(left)
    right_factor = format.unpack(right)
    if left_factor[0] == Kind.NAN or right_factor[0] == Kind.NAN:
        return propagated_nan(format, left, right, addend)
    product = _product(left_factor, right_factor)
    if product[0] == Kind.NAN:
        return invalid(format)
    term = format.unpack(addend)
    if term[0] == Kind.NAN:
        return propagated_nan(format, addend)
    return _sum(format, product, term, rounding)


def _product(left: tuple[int, bool, int, int], right: tuple[int, bool, int, int]) -> tuple[int, bool, int, int]:
    """The exact product of two unpacked values that are not NaNs."""
    left_kind, left_negative, left_significand, left_exponent = left
    right_kind, right_negative, right_significand, right_exponent = right
    # The kinds are numbered so that this holds, down to ZERO | INFINITE == NAN.
    kind = left_kind | right_kind
    return kind, left_negative != right_negative, left_significand * right_significand, left_exponent + right_exponent


def _sum(
    format: Format, left: tuple[int, bool, int, int], right: tuple[int, bool, int, int], rounding: int
) -> tuple[int, int]:
    """The rounded sum of two unpacked values that are not NaNs. Their significands may have any length."""
    if left[3] < right[3]:
        left, right = right, left
    high_kind, high_negative, high, high_exponent = left
    low_kind, low_negative, low, low_exponent = right
    if high_kind == Kind.INFINITE or low_kind == Kind.INFINITE:
        if high_kind == low_kind and high_negative != low_negative:
            return invalid(format)
        return format.signed(high_negative if high_kind == Kind.INFINITE else low_negative, format.infinity), Status.OK
    gap = high_exponent - low_exponent
    guard_bits = format.precision + 3
    if high_kind != Kind.ZERO and gap > guard_bits + low.bit_length():
        # So far below the rounding position, all that matters is whether anything is there.
        gap = guard_bits
        low = min(low, 1)
    high <<= gap
    negative = high_negative
    if high_negative == low_negative:
        total = high + low
    elif high > low:
        total = high - low
    else:
        total = low - high
        negative = low_negative if total != 0 else rounding == Rounding.DOWNWARD
    return rounded(format, negative, total, high_exponent - gap, rounding)


def div(format: Format, left: int, right: int, rounding: int) -> tuple[int, int]:
    left_kind, left_negative, numerator, left_exponent = format.unpack(left)
    right_kind, right_negative, denominator, right_exponent = format.unpack(right)
    if left_kind == Kind.NAN or right_kind == Kind.NAN:
        return propagated_nan(format, left, right)
    if left_kind == right_kind and left_kind != Kind.FINITE:
        return invalid(format)
    negative = left_negative != right_negative
    if left_kind == Kind.INFINITE or right_kind == Kind.ZERO:
        return format.signed(negative, format.infinity), Status.DIV_BY_ZERO if left_kind == Kind.FINITE else Status.OK
    if right_kind == Kind.INFINITE:
        return format.signed(negative, 0), Status.OK
    return rounded_quotient(format, negative, numerator, denominator, left_exponent - right_exponent, rounding)


def sqrt(format: Format, bits: int, rounding: int) -> tuple[int, int]:
    kind, negative, significand, exponent = format.unpack(bits)
    if kind == Kind.NAN:
        return propagated_nan(format, bits)
    if negative and kind != Kind.ZERO:
        return invalid(format)
    if kind != Kind.FINITE:
        return bits, Status.OK
    # The root needs precision + 2 bits, and the exponent must be even.
    extra = 2 * (format.precision + 2) - significand.bit_length()
    extra += (exponent - extra) & 1
    square = significand << extra
    root = isqrt(square)
    return rounded(format, False, root if root * root == square else root | 1, (exponent - extra) >> 1, rounding)


def fmod(format: Format, left: int, right: int) -> tuple[int, int]:
    """What is left of a division whose quotient is rounded toward zero: C's fmod and LLVM's frem. Always exact."""
    return _remainder(format, left, right, False)


def remainder(format: Format, left: int, right: int) -> tuple[int, int]:
    """What is left of a division whose quotient is rounded to nearest, ties to even. Always exact."""
    return _remainder(format, left, right, True)


def _remainder(format: Format, left: int, right: int, nearest: bool) -> tuple[int, int]:
    left_kind, negative, dividend, left_exponent = format.unpack(left)
    right_kind, _, divisor, right_exponent = format.unpack(right)
    if left_kind == Kind.NAN or right_kind == Kind.NAN:
        return propagated_nan(format, left, right)
    if left_kind == Kind.INFINITE or right_kind == Kind.ZERO:
        return invalid(format)
    gap = left_exponent - right_exponent
    if right_kind == Kind.INFINITE or gap < -1 - format.precision:
        return format.canonical(left), Status.OK
    # Working modulo twice the divisor keeps the last bit of the quotient, which breaks ties.
    if gap < 0:
        divisor <<= -gap
    else:
        dividend *= pow(2, gap, 2 * divisor)
    quotient, rest = divmod(dividend, divisor)
    if nearest and 2 * rest + (quotient & 1) > divisor:
        rest = divisor - rest
        negative = not negative
    return rounded(format, negative, rest, min(left_exponent, right_exponent), Rounding.NEAREST_EVEN)
