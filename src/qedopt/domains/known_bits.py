"""Known bits: which bits of an integer are surely zero and which surely one."""

from __future__ import annotations

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import mypyc_attr

from qedopt.domains import ranges
from qedopt.domains.bits import mask, sign_bit, trailing_ones, trailing_zeros, unsigned, wrap
from qedopt.domains.ranges import Range


@final
@mypyc_attr(free_list_len=1)
class KnownBits:
    """Immutable, and no bit is both zero and one. `zero` and `one` are the masks.

    `off` and `on` are the same masks, sign-extended. That keeps "the high bits are zero" a small Python int
    at 64 bits and beyond, where the unsigned mask would be allocated at every step.
    """

    def __init__(self, width: int, off: int, on: int) -> None:
        self.width = width
        self.off = off
        self.on = on

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, KnownBits):
            return False
        return self.width == other.width and self.off == other.off and self.on == other.on

    def __hash__(self) -> int:
        return hash((self.width, self.off, self.on))

    def __reduce__(self) -> tuple[object, tuple[object, ...]]:
        return KnownBits, (self.width, self.off, self.on)

    def __repr__(self) -> str:
        return f"<KnownBits {self}>"

    def __str__(self) -> str:
        """One character a bit, the highest first: 0, 1 or ?."""
        digits = ["?01"[(self.off >> index & 1) + 2 * (self.on >> index & 1)] for index in range(self.width)]
        return "".join(reversed(digits))

    @property
    def zero(self) -> int:
        return unsigned(self.off, self.width)

    @property
    def one(self) -> int:
        return unsigned(self.on, self.width)

    def is_unknown(self) -> bool:
        return self.off == 0 and self.on == 0

    def is_constant(self) -> bool:
        """If so, `one` is the value."""
        return self.off | self.on == -1

    def is_non_negative(self) -> bool:
        return self.off < 0

    def is_negative(self) -> bool:
        return self.on < 0

    def is_non_zero(self) -> bool:
        return self.on != 0

    def contains(self, value: int) -> bool:
        """The value may be signed or unsigned."""
        value = wrap(value, self.width)
        return value & self.off == 0 and value & self.on == self.on

    def conflicts(self, other: KnownBits) -> bool:
        """Whether no value fits both."""
        return (self.off & other.on) | (self.on & other.off) != 0

    def unsigned_min(self) -> int:
        return unsigned(self.on, self.width)

    def unsigned_max(self) -> int:
        return mask(self.width) if self.off == 0 else unsigned(~self.off, self.width)

    def signed_min(self) -> int:
        return self.on if self.off < 0 or self.on < 0 else self.on - sign_bit(self.width)

    def signed_max(self) -> int:
        return ~self.off if self.off < 0 or self.on < 0 else ~self.off + sign_bit(self.width)

    def minimum(self, is_signed: bool) -> int:
        return self.signed_min() if is_signed else self.unsigned_min()

    def maximum(self, is_signed: bool) -> int:
        return self.signed_max() if is_signed else self.unsigned_max()

    def min_trailing_zeros(self) -> int:
        return self.width if self.off == -1 else trailing_ones(self.off)

    def max_trailing_zeros(self) -> int:
        return trailing_zeros(self.on, self.width)

    def min_leading_zeros(self) -> int:
        return self.width - (~self.off).bit_length() if self.off < 0 else 0

    def min_leading_ones(self) -> int:
        return self.width - (~self.on).bit_length() if self.on < 0 else 0

    def sign_bits(self) -> int:
        """How many high bits are surely equal."""
        return max(1, self.min_leading_zeros() + self.min_leading_ones())

    def to_range(self, is_signed: bool = False) -> Range:
        """The values between the least and the greatest, in that order."""
        if self.is_unknown():
            return ranges.full(self.width)
        if self.off < 0 or self.on < 0:
            return Range(self.width, self.on, ~self.off, False)
        return ranges.interval(self.width, self.minimum(is_signed), self.maximum(is_signed))

    def either(self, other: KnownBits) -> KnownBits:
        """What is known of a value that is this one or the other."""
        off = self.off & other.off
        on = self.on & other.on
        return self if off == self.off and on == self.on else make(self.width, off, on)

    def both(self, other: KnownBits) -> KnownBits:
        """What is known of a value that both describe."""
        if self.is_unknown():
            return other
        return self.with_bits(other.off, other.on)

    def with_bits(self, off: int, on: int) -> KnownBits:
        """With more bits known, given as sign-extended masks.

        A contradiction means poison or dead code, where any answer is right, so it changes nothing.
        """
        off |= self.off
        on |= self.on
        if (off == self.off and on == self.on) or off & on != 0:
            return self
        return KnownBits(self.width, off, on)

    def with_sign(self, negative: bool) -> KnownBits:
        sign = ranges.least(self.width, True)
        return self.with_bits(0, sign) if negative else self.with_bits(sign, 0)

    def with_trailing_zeros(self, count: int) -> KnownBits:
        return self.with_bits(-1 if count >= self.width else mask(count), 0)

    def inverted(self) -> KnownBits:
        return make(self.width, self.on, self.off)

    def at_most(self, bound: int, is_signed: bool) -> KnownBits:
        """What is known of the members that do not exceed the bound."""
        slack = bound - self.minimum(is_signed)
        if slack < 0 or slack.bit_length() >= self.width:
            return self
        # A bit that weighs more than the slack must stay as it is in the least member.
        forced = ~(self.off | self.on) & (-1 << slack.bit_length())
        if is_signed and forced < 0:
            return self.with_bits(forced & mask(self.width - 1), ranges.least(self.width, True))
        return self.with_bits(forced, 0)

    def at_least(self, bound: int, is_signed: bool) -> KnownBits:
        """What is known of the members that reach the bound."""
        slack = self.maximum(is_signed) - bound
        if slack < 0 or slack.bit_length() >= self.width:
            return self
        forced = ~(self.off | self.on) & (-1 << slack.bit_length())
        if is_signed and forced < 0:
            return self.with_bits(ranges.least(self.width, True), forced & mask(self.width - 1))
        return self.with_bits(0, forced)

    def within(self, region: Range) -> KnownBits:
        """What is known of the members that lie in the range."""
        if self.is_unknown():
            return from_range(region)
        if region.is_full or region.is_empty():
            return self
        is_signed = region.wraps_unsigned()
        result = self.both(from_range(region)).at_most(region.maximum(is_signed), is_signed)
        return result.at_least(region.minimum(is_signed), is_signed)


_SHARED_WIDTH: Final = 64
_UNKNOWN: Final = vec[KnownBits]([KnownBits(width, 0, 0) for width in range(_SHARED_WIDTH + 1)])


def unknown(width: int) -> KnownBits:
    return _UNKNOWN[width] if width <= _SHARED_WIDTH else KnownBits(width, 0, 0)


def make(width: int, off: int, on: int) -> KnownBits:
    """From sign-extended masks."""
    if off == 0 and on == 0:
        return unknown(width)
    return KnownBits(width, off, on)


def from_masks(width: int, zero: int, one: int) -> KnownBits:
    """From the low `width` bits of any two masks."""
    return make(width, wrap(zero, width), wrap(one, width))


def constant(width: int, value: int) -> KnownBits:
    """The value may be signed or unsigned."""
    value = wrap(value, width)
    return KnownBits(width, ~value, value)


def from_range(region: Range) -> KnownBits:
    """The high bits that all members share."""
    if region.is_full:
        return unknown(region.width)
    if region.is_empty():
        return constant(region.width, 0)
    differing = region.low ^ region.high
    if differing < 0 or region.wraps_signed():
        return unknown(region.width)
    common = -1 << differing.bit_length()
    return KnownBits(region.width, ~region.low & common, region.low & common)


def and_(left: KnownBits, right: KnownBits) -> KnownBits:
    return make(left.width, left.off | right.off, left.on & right.on)


def or_(left: KnownBits, right: KnownBits) -> KnownBits:
    return make(left.width, left.off & right.off, left.on | right.on)


def xor(left: KnownBits, right: KnownBits) -> KnownBits:
    return make(
        left.width, (left.off & right.off) | (left.on & right.on), (left.off & right.on) | (left.on & right.off)
    )
