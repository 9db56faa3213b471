"""Transfer functions on known bits. A result holds for every outcome that is neither poison nor undefined.

The bitwise operations are in `known_bits`, since ranges need them too.
"""

from __future__ import annotations

from typing import Final

from qedopt.domains import predicates, range_transfer
from qedopt.domains.bits import bit, is_power_of_two, mask, reverse_groups, sign_bit, trailing_ones, wrap
from qedopt.domains.known_bits import KnownBits, and_, constant, from_masks, from_range, make, unknown
from qedopt.domains.range_transfer import ADD, MUL, SUB
from qedopt.domains.ranges import Range, clipped, greatest, interval, least
from qedopt.domains.regions import compare_bounds

SHIFT_LEFT: Final = 0
SHIFT_LOGICAL: Final = 1
SHIFT_ARITHMETIC: Final = 2

# Shifts try each possible amount, up to this many.
_MOST_AMOUNTS: Final = 256


def _sum(width: int, left: KnownBits, right_off: int, right_on: int, carry: int) -> KnownBits:
    # Carries grow with the operands, so a carry is known where the least and the greatest sum agree on it.
    low = left.on + right_on + carry
    high = ~left.off + ~right_off + carry
    known = (left.off | left.on) & (right_off | right_on) & ~(low ^ high)
    return from_masks(width, ~low & known, low & known)


def _unwrapped(result: KnownBits, operation: int, left: KnownBits, right: KnownBits, is_signed: bool) -> KnownBits:
    """Sharpen a sum or difference that is known not to overflow."""
    if operation == ADD:
        low = left.minimum(is_signed) + right.minimum(is_signed)
        high = left.maximum(is_signed) + right.maximum(is_signed)
    else:
        low = left.minimum(is_signed) - right.maximum(is_signed)
        high = left.maximum(is_signed) - right.minimum(is_signed)
    return result.within(clipped(result.width, low, high, is_signed))


def _sign_is_known(value: KnownBits) -> bool:
    return value.off < 0 or value.on < 0


def _is_near_the_top(value: KnownBits) -> bool:
    """Whether what is known changes among the highest bits. If not, only the signs tell about overflow."""
    return max(value.off.bit_length(), value.on.bit_length()) >= value.width - 3


def _with_flags(
    result: KnownBits, operation: int, left: KnownBits, right: KnownBits, nuw: bool, nsw: bool
) -> KnownBits:
    if not (nuw or nsw):
        return result
    near = _is_near_the_top(left) or _is_near_the_top(right)
    if nsw and (near or (_sign_is_known(left) and _sign_is_known(right))):
        result = _unwrapped(result, operation, left, right, True)
    if nuw and (near or right.is_negative() or (left.is_negative() if operation == ADD else left.is_non_negative())):
        result = _unwrapped(result, operation, left, right, False)
    if nuw and nsw and near and result.width > 1:
        # With both flags, nothing carries into the sign bit.
        width = result.width - 1
        low = _unwrapped(trunc(result, width), operation, trunc(left, width), trunc(right, width), False)
        result = result.with_bits(low.zero, low.one)
    return result


def add(left: KnownBits, right: KnownBits, nuw: bool = False, nsw: bool = False) -> KnownBits:
    if left.is_unknown() or right.is_unknown():
        result = unknown(left.width)
    else:
        result = _sum(left.width, left, right.off, right.on, 0)
    return _with_flags(result, ADD, left, right, nuw, nsw)


def sub(left: KnownBits, right: KnownBits, nuw: bool = False, nsw: bool = False) -> KnownBits:
    if left.is_unknown() or right.is_unknown():
        result = unknown(left.width)
    else:
        result = _sum(left.width, left, right.on, right.off, 1)
    return _with_flags(result, SUB, left, right, nuw, nsw)


def _known_low_bits(value: KnownBits) -> int:
    return value.width if value.is_constant() else trailing_ones(value.off | value.on)


def _low_bits_of(width: int, value: int, count: int) -> KnownBits:
    low = -1 if count >= width else mask(count)
    return from_masks(width, ~value & low, value & low)


def mul(left: KnownBits, right: KnownBits, nuw: bool = False, nsw: bool = False) -> KnownBits:
    width = left.width
    if left.is_constant() and not right.is_constant():
        return mul(right, left, nuw, nsw)
    if right.is_constant() and is_power_of_two(right.on):
        return shift(SHIFT_LEFT, left, constant(width, right.on.bit_length() - 1), nuw, nsw)
    count = min(_known_low_bits(left) + right.min_trailing_zeros(), _known_low_bits(right) + left.min_trailing_zeros())
    result = _low_bits_of(width, left.on * right.on, count)
    if (_sign_is_known(left) and _sign_is_known(right)) or (nuw and left.on | right.on != 0):
        return result.within(range_transfer.arithmetic(MUL, left.to_range(), right.to_range(), nuw, nsw))
    return result


def square(value: KnownBits, nuw: bool = False, nsw: bool = False) -> KnownBits:
    """A value times itself. Both uses must see the same value, which undef does not promise."""
    result = mul(value, value, nuw, nsw)
    zeros = value.min_trailing_zeros()
    # A square is 0 or 1 modulo 4, and an odd one is 1 modulo 8.
    pattern = 6 if zeros == value.max_trailing_zeros() else 2
    result = result.with_bits(wrap(pattern << 2 * zeros, value.width), 0)
    return result.with_sign(False) if nsw else result


def clmul(left: KnownBits, right: KnownBits) -> KnownBits:
    """A product without carries has the trailing zeros of both factors, and is no longer than both together."""
    length = left.unsigned_max().bit_length() + right.unsigned_max().bit_length()
    result = from_masks(left.width, -1 << max(0, length - 1), left.on & right.on & 1)
    return result.with_trailing_zeros(left.min_trailing_zeros() + right.min_trailing_zeros())


def _exact_quotient(result: KnownBits, left: KnownBits, right: KnownBits) -> KnownBits:
    """The low bits of a quotient that leaves no remainder."""
    width = left.width
    zeros = right.max_trailing_zeros()
    result = result.with_trailing_zeros(max(0, left.min_trailing_zeros() - zeros))
    if left.on & 1:
        result = result.with_bits(0, wrap(1, width))
    count = min(_known_low_bits(left), _known_low_bits(right)) - zeros
    if count > 0 and zeros == right.min_trailing_zeros():
        inverse = pow(right.on >> zeros, -1, bit(count))
        result = result.both(_low_bits_of(width, (left.on >> zeros) * inverse, count))
    return result


def udiv(left: KnownBits, right: KnownBits, exact: bool = False) -> KnownBits:
    if right.is_constant() and is_power_of_two(right.one):
        return shift(SHIFT_LOGICAL, left, constant(left.width, right.one.bit_length() - 1), exact)
    result = from_range(range_transfer.udiv(left.to_range(), right.to_range(), exact))
    return _exact_quotient(result, left, right) if exact else result


def sdiv(left: KnownBits, right: KnownBits, exact: bool = False) -> KnownBits:
    if left.is_non_negative() and right.is_non_negative():
        return udiv(left, right, exact)
    result = unknown(left.width)
    if _sign_is_known(left):
        result = from_range(range_transfer.sdiv(left.to_range(True), right.to_range(True), exact))
    return _exact_quotient(result, left, right) if exact else result


def _remainder_low_bits(left: KnownBits, right: KnownBits) -> KnownBits:
    low = mask(right.min_trailing_zeros())
    return from_masks(left.width, left.off & low, left.on & low)


def urem(left: KnownBits, right: KnownBits) -> KnownBits:
    if left.unsigned_max() < right.unsigned_min():
        return left
    return _remainder_low_bits(left, right).within(range_transfer.urem(left.to_range(), right.to_range()))


def srem(left: KnownBits, right: KnownBits) -> KnownBits:
    result = _remainder_low_bits(left, right)
    if not _sign_is_known(left) and not right.is_constant():
        return result
    return result.within(range_transfer.srem(left.to_range(True), right.to_range(True)))


def _shift_by(kind: int, value: KnownBits, amount: int, lossless: bool, nsw: bool) -> KnownBits | None:
    """A shift by one amount. None if the flags make it poison, as they then do for all greater amounts."""
    width = value.width
    off = value.off
    on = value.on
    if amount == 0:
        return value
    if kind != SHIFT_LEFT:
        if lossless and on & mask(amount) != 0:
            return None
        if kind == SHIFT_ARITHMETIC or off < 0:
            return make(width, off >> amount, on >> amount)
        vacated = -1 << (width - amount)
        return KnownBits(width, (off >> amount) | vacated, (on >> amount) & ~vacated)
    if lossless and on >> (width - amount) != 0:
        return None
    if nsw:
        kept = width - amount - 1
        if lossless or off >> kept != 0:
            off |= -1 << kept
        if on >> kept != 0:
            on |= -1 << kept
        if off & on != 0:
            return None
    return from_masks(width, (off << amount) | mask(amount), on << amount)


def _shift_by_any(kind: int, value: KnownBits) -> KnownBits:
    """By any amount below the width. Each bit is then known only if all that can reach it agree."""
    width = value.width
    if kind == SHIFT_LEFT:
        return from_masks(width, mask(value.min_trailing_zeros()), sign_bit(width) if value.on == -1 else 0)
    zeros = -1 << (~value.off).bit_length() if value.off < 0 else 0
    if kind == SHIFT_LOGICAL:
        return from_masks(width, zeros, 1 if value.on == -1 else 0)
    return make(width, zeros, -1 << (~value.on).bit_length() if value.on < 0 else 0)


def shift(kind: int, value: KnownBits, amount: KnownBits, lossless: bool = False, nsw: bool = False) -> KnownBits:
    """shl, lshr or ashr. `lossless` is shl's nuw, and the others' exact."""
    width = value.width
    current = amount.unsigned_min()
    if current >= width:
        return constant(width, 0)
    result = _shift_by(kind, value, current, lossless, nsw)
    if result is None:
        return constant(width, 0)
    if amount.is_constant() or value.is_unknown():
        return result
    free = ~(amount.off | amount.on) & mask((width - 1).bit_length())
    most = current | free
    if not nsw and most < width and _shift_by(kind, value, most, lossless, False) is not None:
        if free == width - 1 and is_power_of_two(width):
            return _shift_by_any(kind, value)
        # No amount is ruled out, so each unknown bit of it is a stage that shifts or does not.
        while free:
            result = result.either(_shift_by(kind, result, free & -free, False, False) or result)
            free &= free - 1
        return result
    for _turn in range(_MOST_AMOUNTS):
        # Count upwards in the unknown bits only.
        chosen = ((current | ~free) + 1) & free
        current = amount.on | chosen
        if chosen == 0 or current >= width or result.is_unknown():
            return result
        shifted = _shift_by(kind, value, current, lossless, nsw)
        if shifted is None:
            return result
        result = result.either(shifted)
    return unknown(width)


def funnel_shift(high: KnownBits, low: KnownBits, amount: KnownBits, is_left: bool) -> KnownBits:
    """fshl or fshr."""
    width = high.width
    if is_power_of_two(width):
        amount = and_(amount, constant(width, width - 1))
    elif amount.is_constant():
        amount = constant(width, amount.one % width)
    elif amount.unsigned_max() >= width:
        amount = from_range(interval(width, 0, width - 1))
    if high.is_unknown() and low.is_unknown():
        return high
    double = 2 * width
    joined = make(double, (high.off << width) | low.zero, (high.on << width) | low.one)
    shifted = shift(SHIFT_LEFT if is_left else SHIFT_LOGICAL, joined, zext(amount, double))
    if is_left:
        return make(width, shifted.off >> width, shifted.on >> width)
    return trunc(shifted, width)


def trunc(value: KnownBits, width: int, nuw: bool = False, nsw: bool = False) -> KnownBits:
    result = from_masks(width, value.off, value.on)
    if nsw and (nuw or value.off >> width != 0):
        return result.with_sign(False)
    if nsw and value.on >> width != 0:
        return result.with_sign(True)
    return result


def zext(value: KnownBits, width: int, nneg: bool = False) -> KnownBits:
    kept = value.width - 1 if nneg else value.width
    added = -1 << kept
    return KnownBits(width, value.off | added, value.on & ~added)


def sext(value: KnownBits, width: int) -> KnownBits:
    return make(width, value.off, value.on)


def resize(value: KnownBits, width: int, is_signed: bool = False) -> KnownBits:
    """Truncate or extend, whichever the width calls for."""
    if width == value.width:
        return value
    if width < value.width:
        return trunc(value, width)
    return sext(value, width) if is_signed else zext(value, width)


def compare(predicate: int, left: KnownBits, right: KnownBits, samesign: bool = False) -> bool | None:
    """The answer of an icmp if it is the same for all members, else None."""
    if samesign:
        if _sign_is_known(left) or _sign_is_known(right):
            negative = left.is_negative() or right.is_negative()
        else:
            negative = False
        left = left.with_sign(negative)
        right = right.with_sign(negative)
    if predicates.is_equality(predicate):
        if left.conflicts(right):
            return predicate == predicates.NE
        return predicate == predicates.EQ if left.is_constant() and right.is_constant() else None
    is_signed = predicates.is_signed(predicate)
    return compare_bounds(
        predicate, left.minimum(is_signed), left.maximum(is_signed), right.minimum(is_signed), right.maximum(is_signed)
    )


def minimum(left: KnownBits, right: KnownBits, is_signed: bool) -> KnownBits:
    """smin or umin."""
    if left.maximum(is_signed) <= right.minimum(is_signed):
        return left
    if right.maximum(is_signed) <= left.minimum(is_signed):
        return right
    return left.at_most(right.maximum(is_signed), is_signed).either(right.at_most(left.maximum(is_signed), is_signed))


def maximum(left: KnownBits, right: KnownBits, is_signed: bool) -> KnownBits:
    """smax or umax."""
    return minimum(left.inverted(), right.inverted(), is_signed).inverted()


def absolute(value: KnownBits, least_is_poison: bool = False) -> KnownBits:
    width = value.width
    if value.is_non_negative():
        return value
    negative = value.with_sign(True)
    if least_is_poison:
        if negative.signed_max() == least(width, True):
            return constant(width, 0)
        # Some bit below the sign is set, so the result is no less than the lowest that can be allows.
        lowest = bit(negative.min_trailing_zeros())
        if negative.signed_max() == least(width, True) + lowest:
            negative = negative.with_bits(0, lowest)
    negated = sub(constant(width, 0), negative, False, least_is_poison)
    return negated if value.is_negative() else negated.either(value.with_sign(False))


def saturating(operation: int, left: KnownBits, right: KnownBits, is_signed: bool) -> KnownBits:
    """The `.sat` intrinsic of ADD, SUB or SHL."""
    width = left.width
    left_range = left.to_range(is_signed)
    right_range = right.to_range(is_signed and (operation == ADD or operation == SUB))
    bounds = range_transfer.saturating(operation, left_range, right_range, is_signed)
    if operation == ADD:
        result = add(left, right, not is_signed, is_signed)
    elif operation == SUB:
        result = sub(left, right, not is_signed, is_signed)
    else:
        result = shift(SHIFT_LEFT, left, right, not is_signed, is_signed)
    low, high = range_transfer.exact_bounds(operation, left_range, right_range, is_signed)
    if low < least(width, is_signed):
        result = result.either(constant(width, least(width, is_signed)))
    if high > greatest(width, is_signed):
        result = result.either(constant(width, greatest(width, is_signed)))
    return result.within(bounds)


def ctpop(value: KnownBits) -> Range:
    """Counts are given as ranges, which say more than their known bits."""
    return interval(value.width, value.one.bit_count(), value.width - value.zero.bit_count())


def ctlz(value: KnownBits, zero_is_poison: bool = False) -> Range:
    most = value.width - value.one.bit_length()
    if zero_is_poison and value.on == 0:
        most -= value.min_trailing_zeros() + 1
    return interval(value.width, value.min_leading_zeros(), most)


def cttz(value: KnownBits, zero_is_poison: bool = False) -> Range:
    most = value.max_trailing_zeros()
    if zero_is_poison and value.on == 0:
        most -= value.min_leading_zeros() + 1
    return interval(value.width, value.min_trailing_zeros(), most)


def reverse(value: KnownBits, group: int) -> KnownBits:
    """bitreverse for groups of one bit, and bswap for groups of a byte."""
    if value.is_unknown():
        return value
    width = value.width
    return from_masks(width, reverse_groups(value.zero, width, group), reverse_groups(value.one, width, group))


def lowest_set_bit(value: KnownBits) -> KnownBits:
    """x & -x"""
    first = value.max_trailing_zeros()
    above = -1 << (first + 1)
    return from_masks(value.width, value.off | above, bit(first) if first == value.min_trailing_zeros() else 0)


def through_lowest_set_bit(value: KnownBits) -> KnownBits:
    """x ^ (x - 1)"""
    return from_masks(value.width, -1 << (value.max_trailing_zeros() + 1), mask(value.min_trailing_zeros() + 1))
