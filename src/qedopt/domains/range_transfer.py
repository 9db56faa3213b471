"""Transfer functions on wrapped ranges. A result covers every outcome that is neither poison nor undefined."""

from __future__ import annotations

from collections.abc import Callable
from typing import Final

from qedopt.domains import known_bits
from qedopt.domains.bits import bit, mask, trailing_zeros
from qedopt.domains.known_bits import from_range
from qedopt.domains.predicates import EQ, SGT, SLT, UGT, ULT
from qedopt.domains.ranges import Range, clipped, empty, full, greatest, interval, least, single
from qedopt.domains.regions import compare

ADD: Final = 0
SUB: Final = 1
MUL: Final = 2
SHL: Final = 3


def _corners(left_min: int, left_max: int, right_min: int, right_max: int) -> tuple[int, int]:
    if left_min >= 0 and right_min >= 0:
        return left_min * right_min, left_max * right_max
    first = left_min * right_min
    second = left_min * right_max
    third = left_max * right_min
    fourth = left_max * right_max
    return min(min(first, second), min(third, fourth)), max(max(first, second), max(third, fourth))


def exact_bounds(operation: int, left: Range, right: Range, is_signed: bool) -> tuple[int, int]:
    """The least and greatest result of ADD, SUB, MUL or SHL in unbounded integers."""
    low = left.minimum(is_signed)
    high = left.maximum(is_signed)
    if operation == ADD:
        return low + right.minimum(is_signed), high + right.maximum(is_signed)
    if operation == SUB:
        return low - right.maximum(is_signed), high - right.minimum(is_signed)
    if operation == MUL:
        return _corners(low, high, right.minimum(is_signed), right.maximum(is_signed))
    fewest, most = _shift_amounts(right)
    return _corners(low, high, bit(fewest), bit(most))


def _shift_amounts(amount: Range) -> tuple[int, int]:
    """Bounds on the amounts that give no poison."""
    last = amount.width - 1
    if not amount.is_non_negative():
        amount = amount.intersection(interval(amount.width, 0, last))
    if amount.is_empty():
        return last, last
    return min(amount.unsigned_min(), last), min(amount.unsigned_max(), last)


def overflows(operation: int, left: Range, right: Range, is_signed: bool) -> bool | None:
    """Whether ADD, SUB, MUL or SHL always overflows or never does; None if it depends."""
    if operation <= SUB and left.is_full and right.low != 0 and not right.is_empty():
        return None
    low, high = exact_bounds(operation, left, right, is_signed)
    floor = least(left.width, is_signed)
    ceiling = greatest(left.width, is_signed)
    if low >= floor and high <= ceiling:
        return False
    return True if low > ceiling or high < floor else None


def _wrapping(operation: int, left: Range, right: Range) -> Range:
    width = left.width
    if operation == ADD or operation == SUB:
        if left.is_full or right.is_full:
            return full(width)
        if operation == ADD:
            return interval(width, left.low + right.low, left.high + right.high)
        return interval(width, left.low - right.high, left.high - right.low)
    if operation == MUL:
        low, high = _corners(left.low, left.high, right.low, right.high)
        result = interval(width, low, high)
    else:
        fewest, most = _shift_amounts(right)
        low, high = _corners(left.low, left.high, bit(fewest), bit(most))
        result = interval(width, low, high)
        if result.is_full:
            result = interval(width, 0, bit(width) - bit(fewest))
    if left.is_non_negative() and right.is_non_negative():
        return result
    low, high = exact_bounds(operation, left, right, False)
    return result.intersection(interval(width, low, high))


def arithmetic(operation: int, left: Range, right: Range, nuw: bool = False, nsw: bool = False) -> Range:
    """ADD, SUB, MUL or SHL."""
    if left.is_empty() or right.is_empty():
        return empty(left.width)
    if left.is_full and right.is_full:
        return left
    result = _wrapping(operation, left, right)
    if operation <= SUB and result.is_non_negative() and left.is_non_negative() and right.is_non_negative():
        return result
    if nsw:
        low, high = exact_bounds(operation, left, right, True)
        result = result.intersection(clipped(left.width, low, high, True))
    if nuw:
        low, high = exact_bounds(operation, left, right, False)
        result = result.intersection(clipped(left.width, low, high, False))
    return result


def saturating(operation: int, left: Range, right: Range, is_signed: bool) -> Range:
    """The `.sat` intrinsic of ADD, SUB or SHL."""
    low, high = exact_bounds(operation, left, right, is_signed)
    return _clamped(left.width, low, high, is_signed)


def _clamped(width: int, low: int, high: int, is_signed: bool) -> Range:
    floor = least(width, is_signed)
    ceiling = greatest(width, is_signed)
    return interval(width, min(max(low, floor), ceiling), min(max(high, floor), ceiling))


def fixed_product(left: Range, right: Range, scale: int, is_signed: bool) -> Range:
    """`mul.fix`, saturating or not. It may round either way."""
    low, high = exact_bounds(MUL, left, right, is_signed)
    return _clamped(left.width, low >> scale, -(-high >> scale), is_signed)


def fixed_quotient(left: Range, right: Range, scale: int, is_signed: bool) -> Range:
    """`div.fix`, saturating or not. It may round either way."""
    fewest = right.minimum(is_signed)
    most = right.maximum(is_signed)
    divisors = [divisor for divisor in [fewest, -1, 1, most] if divisor != 0 and fewest <= divisor <= most]
    if not divisors:
        return empty(left.width)
    dividends = [left.minimum(is_signed) << scale, left.maximum(is_signed) << scale]
    low = min([dividend // divisor for dividend in dividends for divisor in divisors])
    high = max([-(-dividend // divisor) for dividend in dividends for divisor in divisors])
    return _clamped(left.width, low, high, is_signed)


def _piecewise(transfer: Callable[[Range, Range], Range], left: Range, right: Range) -> Range:
    """Apply a function that needs the sign of each operand to be fixed."""
    if left.is_non_negative() and right.is_non_negative() and not (left.is_empty() or right.is_empty()):
        return transfer(left, right)
    result = empty(left.width)
    right_pieces = right.pieces()
    for left_piece in left.pieces():
        for right_piece in right_pieces:
            result = result.union(transfer(left_piece, right_piece))
    return result


def shift_right(value: Range, amount: Range, is_signed: bool, exact: bool = False) -> Range:
    """ashr or lshr."""
    fewest, most = _shift_amounts(amount)
    if fewest == 0 and most == 0:
        return value
    low = value.minimum(is_signed)
    high = value.maximum(is_signed)
    shift = fewest if low < 0 else most
    return interval(value.width, -(-low >> shift) if exact else low >> shift, high >> (most if high < 0 else fewest))


def _without_zero(divisor: Range) -> Range:
    if divisor.is_non_negative() and divisor.low > 0:
        return divisor
    return divisor.intersection(interval(divisor.width, 1, mask(divisor.width)))


def udiv(left: Range, right: Range, exact: bool = False) -> Range:
    right = _without_zero(right)
    if right.is_empty():
        return right
    low = -(-left.unsigned_min() // right.unsigned_max()) if exact else left.unsigned_min() // right.unsigned_max()
    return interval(left.width, low, left.unsigned_max() // max(right.unsigned_min(), 1))


def urem(left: Range, right: Range) -> Range:
    right = _without_zero(right)
    if right.is_empty():
        return right
    low = left.unsigned_min()
    high = left.unsigned_max()
    quotient = low // right.unsigned_max()
    if quotient == high // max(right.unsigned_min(), 1):
        return interval(left.width, low - quotient * right.unsigned_max(), high - quotient * right.unsigned_min())
    return interval(left.width, 0, min(high, right.unsigned_max() - 1))


def negate(value: Range) -> Range:
    return interval(value.width, -value.high, -value.low)


def _magnitude(piece: Range) -> Range:
    return negate(piece) if piece.low < 0 else piece


def _signed_quotient(left: Range, right: Range, exact: bool) -> Range:
    quotient = udiv(_magnitude(left), _magnitude(right), exact)
    if (left.low < 0) != (right.low < 0):
        return negate(quotient)
    # Only the least value divided by -1 does not fit, and that is undefined.
    return quotient.intersection(interval(left.width, 0, mask(left.width - 1)))


def _sdiv_pieces(left: Range, right: Range) -> Range:
    return _signed_quotient(left, right, False)


def _exact_sdiv_pieces(left: Range, right: Range) -> Range:
    return _signed_quotient(left, right, True)


def sdiv(left: Range, right: Range, exact: bool = False) -> Range:
    return _piecewise(_exact_sdiv_pieces if exact else _sdiv_pieces, left, right)


def _srem_pieces(left: Range, right: Range) -> Range:
    remainder = urem(_magnitude(left), _magnitude(right))
    return negate(remainder) if left.low < 0 else remainder


def srem(left: Range, right: Range) -> Range:
    return _piecewise(_srem_pieces, left, right)


def _and_pieces(left: Range, right: Range) -> Range:
    known = known_bits.and_(from_range(left), from_range(right))
    high = min(left.unsigned_max(), right.unsigned_max(), known.unsigned_max())
    return interval(left.width, known.unsigned_min(), high)


def and_(left: Range, right: Range) -> Range:
    if left.is_full or right.is_full:
        return interval(left.width, 0, (right if left.is_full else left).unsigned_max())
    if right.is_non_negative() and left.low <= 0 and left.high >= right.high:
        return interval(left.width, 0, right.high)
    return _piecewise(_and_pieces, left, right)


def invert(value: Range) -> Range:
    return value if value.is_full else interval(value.width, ~value.high, ~value.low)


def or_(left: Range, right: Range, disjoint: bool = False) -> Range:
    result = invert(and_(invert(left), invert(right)))
    return result.intersection(arithmetic(ADD, left, right, True, True)) if disjoint else result


def _xor_pieces(left: Range, right: Range) -> Range:
    if right.low == -1:
        return invert(left)
    if left.low == -1:
        return invert(right)
    known = known_bits.xor(from_range(left), from_range(right))
    # An xor is no more than the sum, and no less than the difference.
    low = max(left.unsigned_min() - right.unsigned_max(), right.unsigned_min() - left.unsigned_max())
    high = left.unsigned_max() + right.unsigned_max()
    return interval(left.width, max(low, known.unsigned_min()), min(high, known.unsigned_max()))


def xor(left: Range, right: Range) -> Range:
    if left.is_full or right.is_full:
        return full(left.width)
    return _piecewise(_xor_pieces, left, right)


def minimum(left: Range, right: Range, is_signed: bool) -> Range:
    """smin or umin."""
    low = min(left.minimum(is_signed), right.minimum(is_signed))
    high = min(left.maximum(is_signed), right.maximum(is_signed))
    return interval(left.width, low, high).intersection(left.union(right))


def maximum(left: Range, right: Range, is_signed: bool) -> Range:
    """smax or umax."""
    return invert(minimum(invert(left), invert(right), is_signed))


def absolute(value: Range, least_is_poison: bool = False) -> Range:
    result = empty(value.width)
    for piece in value.pieces():
        skipped = 1 if least_is_poison and piece.low == least(value.width, True) else 0
        result = result.union(_magnitude(interval(value.width, piece.low + skipped, piece.high)))
    return result


def trunc(value: Range, width: int, nuw: bool = False, nsw: bool = False) -> Range:
    if nuw or nsw:
        value = value.intersection(interval(value.width, least(width, not nuw), greatest(width, nsw)))
    return full(width) if value.is_full else interval(width, value.low, value.high)


def zext(value: Range, width: int, nneg: bool = False) -> Range:
    if value.is_full:
        return Range(width, 0, mask(value.width - 1 if nneg else value.width), False)
    if nneg:
        value = value.intersection(interval(value.width, 0, mask(value.width - 1)))
    if value.is_empty():
        return empty(width)
    return interval(width, value.unsigned_min(), value.unsigned_max())


def sext(value: Range, width: int) -> Range:
    return interval(width, value.signed_min(), value.signed_max())


def ctlz(value: Range, zero_is_poison: bool = False) -> Range:
    if zero_is_poison:
        value = _without_zero(value)
    width = value.width
    return interval(width, width - value.unsigned_max().bit_length(), width - value.unsigned_min().bit_length())


def cttz(value: Range, zero_is_poison: bool = False) -> Range:
    if zero_is_poison:
        value = _without_zero(value)
    width = value.width
    low = value.unsigned_min()
    high = value.unsigned_max()
    if low == high:
        return single(width, trailing_zeros(low, width))
    # The roundest member is the first, or the one at which the highest differing bit turns on.
    return interval(width, 0, max(trailing_zeros(low, width), (low ^ high).bit_length() - 1))


def ctpop(value: Range) -> Range:
    low = value.unsigned_min()
    high = value.unsigned_max()
    free = (low ^ high).bit_length()
    shared = (low >> free).bit_count()
    fewest = shared if low & mask(free) == 0 else shared + 1
    most = shared + free if high & mask(free) == mask(free) else shared + free - 1
    return interval(value.width, fewest, most)


def three_way(left: Range, right: Range, width: int, is_signed: bool) -> Range:
    """scmp or ucmp."""
    tie = 1 if compare(EQ, left, right) is False else 0
    low = tie if compare(SLT if is_signed else ULT, left, right) is False else -1
    high = -tie if compare(SGT if is_signed else UGT, left, right) is False else 1
    return interval(width, low, high)
