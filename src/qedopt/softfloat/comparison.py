"""Quiet and signalling comparison, and the three families of minimum and maximum, named as LLVM names them."""

from __future__ import annotations

from typing import Final, final

from qedopt.softfloat.formats import Format, Status
from qedopt.softfloat.results import propagated_nan


@final
class Relation:
    """How two values compare. An fcmp predicate's number is the union of the relations that make it true."""

    EQUAL: Final = 1
    GREATER: Final = 2
    LESS: Final = 4
    UNORDERED: Final = 8


def compare(format: Format, left: int, right: int, signalling: bool = False) -> tuple[int, int]:
    """(relation, status). A signalling comparison is invalid for any NaN, a quiet one for a signalling NaN."""
    if format.is_nan(left) or format.is_nan(right):
        return Relation.UNORDERED, Status.INVALID if signalling else propagated_nan(format, left, right)[1]
    left_rank = _rank(format, left)
    right_rank = _rank(format, right)
    if left_rank == right_rank or format.is_zero(left | right):
        return Relation.EQUAL, Status.OK
    return Relation.LESS if left_rank < right_rank else Relation.GREATER, Status.OK


def _rank(format: Format, bits: int) -> int:
    """An integer that orders the values other than NaNs, with -0 below +0."""
    magnitude = format.canonical(bits) & format.magnitude_mask
    return ~magnitude if format.is_negative(bits) else magnitude


def minimum(format: Format, left: int, right: int) -> tuple[int, int]:
    """IEEE 754-2019 minimum: any NaN operand gives a NaN."""
    return _extreme(format, left, right, False)


def maximum(format: Format, left: int, right: int) -> tuple[int, int]:
    return _extreme(format, left, right, True)


def minnum(format: Format, left: int, right: int) -> tuple[int, int]:
    """IEEE 754-2008 minNum: a number wins over a quiet NaN, and a signalling NaN gives a NaN."""
    return _extreme_number(format, left, right, False, False)


def maxnum(format: Format, left: int, right: int) -> tuple[int, int]:
    return _extreme_number(format, left, right, True, False)


def minimumnum(format: Format, left: int, right: int) -> tuple[int, int]:
    """IEEE 754-2019 minimumNumber: a number wins over any NaN."""
    return _extreme_number(format, left, right, False, True)


def maximumnum(format: Format, left: int, right: int) -> tuple[int, int]:
    return _extreme_number(format, left, right, True, True)


def _extreme(format: Format, left: int, right: int, greatest: bool) -> tuple[int, int]:
    if format.is_nan(left) or format.is_nan(right):
        return propagated_nan(format, left, right)
    left_wins = (_rank(format, left) > _rank(format, right)) == greatest
    return format.canonical(left if left_wins else right), Status.OK


def _extreme_number(format: Format, left: int, right: int, greatest: bool, beats_signalling: bool) -> tuple[int, int]:
    result, status = _extreme(format, left, right, greatest)
    if format.is_nan(left) != format.is_nan(right) and (beats_signalling or status == Status.OK):
        return format.canonical(right if format.is_nan(left) else left), status
    return result, status
