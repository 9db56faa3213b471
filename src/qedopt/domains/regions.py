"""Integer compares as ranges: which values a compare lets through, and which compare tests a range."""

from __future__ import annotations

from qedopt.domains import predicates
from qedopt.domains.bits import mask, sign_bit, unsigned, wrap
from qedopt.domains.predicates import EQ, EQUAL, LESS, NE, SGT, SLT, UGE, UGT, ULT
from qedopt.domains.ranges import Range, full, greatest, interval, least, single


def allowed_region(predicate: int, right: Range) -> Range:
    """The values x for which `x predicate y` holds for some y in the range."""
    width = right.width
    if predicate == EQ or right.is_empty():
        return right
    if predicate == NE:
        return right.complement() if right.is_constant() else full(width)
    is_signed = predicates.is_signed(predicate)
    outcomes = predicates.outcomes(predicate)
    gap = 0 if outcomes & EQUAL else 1
    if right.is_full and gap == 0:
        return right
    if outcomes & LESS:
        return interval(width, least(width, is_signed), right.maximum(is_signed) - gap)
    return interval(width, right.minimum(is_signed) + gap, greatest(width, is_signed))


def satisfying_region(predicate: int, right: Range) -> Range:
    """The values x for which `x predicate y` holds for every y in the range."""
    return allowed_region(predicates.inverse(predicate), right).complement()


def exact_region(predicate: int, constant: int, width: int) -> Range:
    """The values x for which `x predicate constant` holds."""
    return allowed_region(predicate, single(width, constant))


def as_compare(region: Range) -> tuple[int, int, int]:
    """(predicate, constant, offset), all unsigned, such that `x + offset predicate constant` tests membership.

    The offset is zero wherever it can be, and the predicate is strict unless the range is full.
    """
    width = region.width
    if region.is_full:
        return UGE, 0, 0
    if region.is_empty():
        return ULT, 0, 0
    lower = region.lower
    upper = region.upper
    if region.is_constant():
        return EQ, lower, 0
    if region.size() == mask(width):
        return NE, upper, 0
    if lower == sign_bit(width):
        return SLT, upper, 0
    if upper == sign_bit(width):
        return SGT, (lower - 1) & mask(width), 0
    if lower == 0:
        return ULT, upper, 0
    if upper == 0:
        return UGT, lower - 1, 0
    return ULT, region.size(), unsigned(wrap(-lower, width), width)


def compare(predicate: int, left: Range, right: Range) -> bool | None:
    """The answer of an icmp if it is the same for all members, else None."""
    if predicates.is_equality(predicate):
        if not left.overlaps(right):
            return predicate == NE
        return predicate == EQ if left.is_constant() and right.is_constant() else None
    is_signed = predicates.is_signed(predicate)
    return compare_bounds(
        predicate, left.minimum(is_signed), left.maximum(is_signed), right.minimum(is_signed), right.maximum(is_signed)
    )


def compare_bounds(predicate: int, left_min: int, left_max: int, right_min: int, right_max: int) -> bool | None:
    """The answer of an ordering icmp, from the operands' bounds in its own signedness."""
    outcomes = predicates.outcomes(predicate)
    less = outcomes & LESS != 0
    # A tie goes with "less" for <= and >, and with "greater" for < and >=.
    if less == (outcomes & EQUAL != 0):
        if left_max <= right_min:
            return less
        return not less if left_min > right_max else None
    if left_max < right_min:
        return less
    return not less if left_min >= right_max else None
