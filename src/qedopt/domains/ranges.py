"""Wrapped ranges: sets of consecutive integers modulo a power of two."""

from __future__ import annotations

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import mypyc_attr

from qedopt.domains.bits import bit, mask, number_text, sign_bit, unsigned, wrap


@final
@mypyc_attr(free_list_len=1)
class Range:
    """The integers from `low` to `high` inclusive, modulo 2**width. Immutable: make one with the functions below.

    `low` is a signed value, and `high` may pass the greatest one. So arithmetic needs no cases for wrapping,
    and ranges near zero hold small Python ints at every width.
    """

    def __init__(self, width: int, low: int, high: int, is_full: bool) -> None:
        self.width = width
        self.low = low
        self.high = high
        self.is_full = is_full

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Range):
            return False
        return self.width == other.width and self.low == other.low and self.high == other.high

    def __hash__(self) -> int:
        return hash((self.width, self.low, self.high))

    def __reduce__(self) -> tuple[object, tuple[object, ...]]:
        return Range, (self.width, self.low, self.high, self.is_full)

    def __repr__(self) -> str:
        return f"<Range i{self.width} {self}>"

    def __str__(self) -> str:
        if self.is_full:
            return "full-set"
        if self.is_empty():
            return "empty-set"
        return f"[{number_text(self.low)},{number_text(wrap(self.high + 1, self.width))})"

    @property
    def lower(self) -> int:
        """The first member, unsigned."""
        return unsigned(self.low, self.width)

    @property
    def upper(self) -> int:
        """One past the last member, unsigned. It equals `lower` in a full or empty range."""
        return (self.high + 1) & mask(self.width)

    def is_empty(self) -> bool:
        return self.high < self.low

    def is_constant(self) -> bool:
        return self.low == self.high

    def size(self) -> int:
        return self.high - self.low + 1

    def wraps_signed(self) -> bool:
        """Whether it runs on from the greatest signed value to the least."""
        return self.high.bit_length() >= self.width and self.high > 0

    def wraps_unsigned(self) -> bool:
        """Whether it runs on from the greatest unsigned value to zero."""
        if self.low < 0:
            return self.high >= 0
        return self.high.bit_length() > self.width

    def is_non_negative(self) -> bool:
        return not self.is_full and self.low >= 0 and not self.wraps_signed()

    def is_negative(self) -> bool:
        return not self.is_full and self.high < 0

    def signed_min(self) -> int:
        return -sign_bit(self.width) if self.wraps_signed() else self.low

    def signed_max(self) -> int:
        return mask(self.width - 1) if self.wraps_signed() else self.high

    def unsigned_min(self) -> int:
        return 0 if self.is_full or self.wraps_unsigned() else unsigned(self.low, self.width)

    def unsigned_max(self) -> int:
        return mask(self.width) if self.is_full or self.wraps_unsigned() else unsigned(self.high, self.width)

    def minimum(self, is_signed: bool) -> int:
        return self.signed_min() if is_signed else self.unsigned_min()

    def maximum(self, is_signed: bool) -> int:
        return self.signed_max() if is_signed else self.unsigned_max()

    def sign_bits(self) -> int:
        """How many high bits are equal in every member."""
        if self.is_full or self.wraps_signed():
            return 1
        return self.width - max(self.high, ~self.low).bit_length()

    def contains(self, value: int) -> bool:
        """The value may be signed or unsigned."""
        return self.is_full or self._from_low(wrap(value, self.width)) <= self.high

    def includes(self, other: Range) -> bool:
        if self.is_full or other.is_empty():
            return True
        return self._from_low(other.low) + (other.high - other.low) <= self.high

    def overlaps(self, other: Range) -> bool:
        if self.is_empty() or other.is_empty():
            return False
        return self.contains(other.low) or other.contains(self.low)

    def _from_low(self, value: int) -> int:
        """The least integer from `low` on that is congruent to a signed value."""
        return value if value >= self.low else value + bit(self.width)

    def offset(self, amount: int) -> Range:
        """Every member plus a constant."""
        if self.is_full or amount == 0:
            return self
        return interval(self.width, self.low + amount, self.high + amount)

    def complement(self) -> Range:
        return interval(self.width, self.high + 1, self.low - 1 + bit(self.width))

    def union(self, other: Range) -> Range:
        """The smallest range that includes both."""
        if self.is_full or other.is_empty():
            return self
        if other.is_full or self.is_empty():
            return other
        first = self if self.low <= other.low else other
        second = other if first is self else self
        if second.high <= first.high:
            return first
        direct = interval(self.width, first.low, second.high)
        if (direct.high - direct.low).bit_length() < self.width:
            return direct
        return smaller(direct, interval(self.width, second.low, max(second.high, first.high + bit(self.width))))

    def exact_intersection(self, other: Range) -> Range | None:
        """The common members, or None if they are two separate runs."""
        if self.is_full or other.is_empty():
            return other
        if other.is_full or self.is_empty():
            return self
        first = self if self.low <= other.low else other
        second = other if first is self else self
        if second.high <= first.high:
            return second
        direct = first if first.low == second.low else interval(self.width, second.low, first.high)
        if (second.high - first.low).bit_length() <= self.width:
            return direct
        if direct.is_empty():
            return interval(self.width, first.low, min(first.high, second.high - bit(self.width)))
        return None

    def intersection(self, other: Range) -> Range:
        """The smallest range that includes the common members."""
        exact = self.exact_intersection(other)
        return smaller(self, other) if exact is None else exact

    def exact_union(self, other: Range) -> Range | None:
        """The members of either, or None if they are two separate runs."""
        outside = self.complement().exact_intersection(other.complement())
        return None if outside is None else outside.complement()

    def pieces(self) -> list[Range]:
        """The same members as up to three ranges, each all negative or all non-negative."""
        result: list[Range] = []
        low = self.low
        while low <= self.high:
            end = min(self.high, low | mask(self.width - 1))
            result.append(interval(self.width, low, end))
            low = end + 1
        return result


def _make_full(width: int) -> Range:
    return Range(width, -sign_bit(width), mask(width - 1), True)


_SHARED_WIDTH: Final = 64
_FULL: Final = vec[Range]([_make_full(width + 1) for width in range(_SHARED_WIDTH)])


def full(width: int) -> Range:
    return _FULL[width - 1] if width <= _SHARED_WIDTH else _make_full(width)


def empty(width: int) -> Range:
    return Range(width, 0, -1, False)


def single(width: int, value: int) -> Range:
    """One value, signed or unsigned."""
    value = wrap(value, width)
    return Range(width, value, value, False)


def interval(width: int, low: int, high: int) -> Range:
    """Any integers from `low` to `high` inclusive, wrapped to the width."""
    if high < low:
        return empty(width)
    # Deciding by lengths spares a subtraction that allocates, from 62 bits on.
    if low.bit_length() < width and high.bit_length() < (width + 1 if low > 0 else width):
        return Range(width, low, high, False)
    if (high - low + 1).bit_length() > width:
        return full(width)
    if low.bit_length() < width:
        return Range(width, low, high, False)
    start = wrap(low, width)
    return Range(width, start, start + (high - low), False)


def half_open(width: int, lower: int, upper: int) -> Range:
    """LLVM's `[lower, upper)`, with signed or unsigned ends. Equal ends give the full range."""
    low = wrap(lower, width)
    end = wrap(upper, width)
    return interval(width, low, end - 1 if end > low else end - 1 + bit(width))


def clipped(width: int, low: int, high: int, is_signed: bool) -> Range:
    """Those integers from `low` to `high` that fit the width without wrapping."""
    return interval(width, max(low, least(width, is_signed)), min(high, greatest(width, is_signed)))


def least(width: int, is_signed: bool) -> int:
    return full(width).low if is_signed else 0


def greatest(width: int, is_signed: bool) -> int:
    return mask(width - 1) if is_signed else mask(width)


def with_sign_bits(width: int, count: int) -> Range:
    """The values whose high `count` bits are equal."""
    return interval(width, -bit(width - count), mask(width - count))


def smaller(first: Range, second: Range) -> Range:
    return first if first.high - first.low <= second.high - second.low else second
