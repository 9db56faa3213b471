"""The last step of every operation: round an exact value into a format, or choose the NaN to return."""

from __future__ import annotations

from qedopt.softfloat.formats import Format, Rounding, Status


def shift_rounded(negative: bool, magnitude: int, count: int, rounding: int) -> tuple[int, bool]:
    """Drop the low `count` bits (at least one) of a magnitude: the rounded rest, and whether anything was lost."""
    with_half = magnitude >> (count - 1)
    sticky = with_half << (count - 1) != magnitude
    half = with_half & 1 != 0
    kept = with_half >> 1
    if not half and not sticky:
        return kept, False
    return kept + 1 if rounds_away(negative, kept & 1 != 0, half, sticky, rounding) else kept, True


def rounds_away(negative: bool, odd: bool, half: bool, sticky: bool, rounding: int) -> bool:
    """Whether an inexact value goes to its neighbour further from zero.

    `odd`: the nearer-to-zero neighbour is odd. `half`: half a step or more is dropped. `sticky`: not exactly half.
    """
    if rounding == Rounding.NEAREST_EVEN:
        return half and (sticky or odd)
    if rounding == Rounding.NEAREST_AWAY:
        return half
    if rounding == Rounding.UPWARD:
        return not negative
    if rounding == Rounding.DOWNWARD:
        return negative
    if rounding != Rounding.TOWARD_ZERO:
        raise ValueError(f"{rounding} is not a rounding mode")
    return False


def rounded(format: Format, negative: bool, significand: int, exponent: int, rounding: int) -> tuple[int, int]:
    """Round significand * 2**exponent, with the given sign, to (bits, status).

    A value that is not known exactly must come with at least `precision + 2` bits, cut off, the last one set.
    """
    if significand == 0:
        return format.signed(negative, 0), Status.OK
    surplus = significand.bit_length() - format.precision
    quantum = max(exponent + surplus, format.min_quantum)
    status = Status.OK
    if quantum <= exponent:
        kept = significand << (exponent - quantum)
    else:
        kept, inexact = shift_rounded(negative, significand, quantum - exponent, rounding)
        if inexact:
            status = Status.INEXACT
            if _is_tiny(format, negative, significand, exponent, rounding):
                status |= Status.UNDERFLOW
            if kept.bit_length() > format.precision:
                kept >>= 1
                quantum += 1
    if quantum + format.precision - 1 > format.max_exponent:
        return _overflowed(format, negative, rounding), Status.OVERFLOW | Status.INEXACT
    return format.pack(negative, kept, quantum), status


def rounded_quotient(
    format: Format, negative: bool, numerator: int, denominator: int, exponent: int, rounding: int
) -> tuple[int, int]:
    """Round numerator / denominator * 2**exponent."""
    extra = max(0, format.precision + 2 + denominator.bit_length() - numerator.bit_length())
    quotient, rest = divmod(numerator << extra, denominator)
    return rounded(format, negative, quotient | 1 if rest != 0 else quotient, exponent - extra, rounding)


def _is_tiny(format: Format, negative: bool, significand: int, exponent: int, rounding: int) -> bool:
    """Tininess after rounding: would the value be below the least normal if exponents had no lower bound?"""
    length = significand.bit_length()
    if exponent + length == format.min_exponent and length > format.precision:
        kept, _ = shift_rounded(negative, significand, length - format.precision, rounding)
        return kept.bit_length() == format.precision
    return exponent + length <= format.min_exponent


def _overflowed(format: Format, negative: bool, rounding: int) -> int:
    to_infinity = rounds_away(negative, True, True, True, rounding)
    return format.signed(negative, format.infinity if to_infinity else format.largest)


def invalid(format: Format) -> tuple[int, int]:
    """The result of an operation that creates a NaN."""
    return format.quiet_nan, Status.INVALID


def propagated_nan(format: Format, first: int, second: int = 0, third: int = 0) -> tuple[int, int]:
    """The result of an operation with a NaN operand: the first one, quieted; invalid if any of them signals."""
    signals = format.is_signalling(first) or format.is_signalling(second) or format.is_signalling(third)
    if format.is_nan(first):
        nan = first
    else:
        nan = second if format.is_nan(second) else third
    return format.quieted(nan), Status.INVALID if signals else Status.OK
