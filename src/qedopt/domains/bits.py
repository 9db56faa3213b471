"""Fixed-width integers, held as unsigned Python ints."""

from __future__ import annotations

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

# Compiled code keeps narrower numbers unboxed.
_NATIVE_WIDTH: Final = 62
_TABLE_WIDTH: Final = 128
_DECIMAL_WIDTH: Final = 4096


@final
class _Power:
    """Compiled code reads an attribute as it is, but has to find out the size of a number from a list."""

    def __init__(self, exponent: int) -> None:
        self.bit = 1 << exponent
        self.mask = self.bit - 1


_POWERS: Final = vec[_Power]([_Power(exponent) for exponent in range(_TABLE_WIDTH + 1)])


def mask(width: int) -> int:
    """The value with the low `width` bits set."""
    if 0 <= width < _NATIVE_WIDTH:
        return int((i64(1) << i64(width)) - 1)
    if width <= _TABLE_WIDTH:
        return _POWERS[width].mask
    return (1 << width) - 1


def bit(index: int) -> int:
    """The value with only that bit set."""
    if 0 <= index < _NATIVE_WIDTH:
        return int(i64(1) << i64(index))
    if index <= _TABLE_WIDTH:
        return _POWERS[index].bit
    return 1 << index


def sign_bit(width: int) -> int:
    """The sign bit alone, which is also the least signed value."""
    return bit(width - 1)


def high_mask(count: int, width: int) -> int:
    """The value with the high `count` bits set."""
    return mask(width) ^ mask(width - count)


def signed(value: int, width: int) -> int:
    """An unsigned value read as two's complement."""
    if value.bit_length() == width:
        return value - bit(width)
    return value


def unsigned(value: int, width: int) -> int:
    """A signed value that fits the width, read as unsigned."""
    if value < 0:
        return value + bit(width)
    return value


def wrap(value: int, width: int) -> int:
    """The low `width` bits of any integer, read as two's complement."""
    if value.bit_length() < width:
        return value
    return signed(value & mask(width), width)


def leading_zeros(value: int, width: int) -> int:
    return width - value.bit_length()


def leading_ones(value: int, width: int) -> int:
    return width - (value ^ mask(width)).bit_length()


def trailing_zeros(value: int, width: int) -> int:
    if value == 0:
        return width
    return (value & -value).bit_length() - 1


def trailing_ones(value: int) -> int:
    return (value ^ (value + 1)).bit_length() - 1


def sign_bits(value: int, width: int) -> int:
    """How many of the high bits equal the sign bit, itself included."""
    if value.bit_length() == width:
        return leading_ones(value, width)
    return leading_zeros(value, width)


def is_power_of_two(value: int) -> bool:
    return value > 0 and value & (value - 1) == 0


def reverse_groups(value: int, width: int, group: int) -> int:
    """The value with its groups of `group` bits in the opposite order."""
    count = width // group
    if width > _TABLE_WIDTH and count > 1:
        # By halves, since the loop below takes quadratic time.
        low = count // 2 * group
        high = count * group - low
        return reverse_groups(value & mask(low), low, group) << high | reverse_groups(value >> low, high, group)
    result = 0
    for _turn in range(count):
        result = (result << group) | (value & mask(group))
        value >>= group
    return result


def number_text(value: int) -> str:
    """Decimal, or hexadecimal if it is so long that Python may refuse."""
    return str(value) if value.bit_length() <= _DECIMAL_WIDTH else hex(value)
