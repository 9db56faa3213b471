"""Concrete values, and how they lie in bits and bytes.

A scalar is an unsigned int (the bit pattern, for floating point), POISON, or a `Partial` if some bits are undef.
A vector, array or struct is a list. A byte is an int or a `Partial`. The interpreter adds pointers to both.
"""

from __future__ import annotations

from typing import Final, cast, final

from qedopt.domains.bits import mask
from qedopt.ir import constants, types
from qedopt.ir import opcodes as op
from qedopt.ir.constants import (
    Constant,
    ConstantExpression,
    ConstantFloat,
    ConstantInt,
    ConstantZero,
    Poison,
    Undef,
)
from qedopt.ir.layout import DataLayout
from qedopt.ir.types import Type

# No vector or aggregate of more elements is ever spelled out.
MAX_ELEMENTS: Final = 4096
# More than these are joined and split by halves, since each step copies the whole number.
_FEW_PARTS: Final = 64


@final
class PoisonValue:
    """The class of POISON."""

    def __repr__(self) -> str:
        return "poison"


POISON: Final = PoisonValue()


@final
class Partial:
    """Bits of which those in the mask `undef` are undef and those in `poison` poison. Both kinds are 0 in `bits`."""

    def __init__(self, bits: int, undef: int, poison: int = 0) -> None:
        self.bits = bits
        self.undef = undef
        self.poison = poison

    def part(self, shift: int, width: int) -> Partial:
        kept = mask(width)
        return Partial(self.bits >> shift & kept, self.undef >> shift & kept, self.poison >> shift & kept)

    def scalar(self) -> object:
        """As the value of one lane, which a single poison bit spoils."""
        if self.poison:
            return POISON
        return self if self.undef else self.bits

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Partial):
            return False
        return self.bits == other.bits and self.undef == other.undef and self.poison == other.poison

    def __repr__(self) -> str:
        return f"Partial({self.bits:#x}, undef={self.undef:#x}, poison={self.poison:#x})"


def elements(value: object) -> list[object]:
    return cast("list[object]", value)


def lane_width(type: Type, layout: DataLayout) -> int:
    return type.width or layout.bit_size(type.scalar)


def as_partial(scalar: object, width: int) -> Partial:
    if isinstance(scalar, int):
        return Partial(scalar, 0)
    return scalar if isinstance(scalar, Partial) else Partial(0, 0, mask(width))


def join(parts: list[object], width: int, layout: DataLayout) -> Partial:
    """Lanes or bytes of `width` bits, side by side in the layout's order."""
    if len(parts) > _FEW_PARTS:
        half = len(parts) // 2
        first = join(parts[:half], width, layout)
        second = join(parts[half:], width, layout)
        if layout.big_endian:
            return _joined(first, second, (len(parts) - half) * width)
        return _joined(second, first, half * width)
    whole = Partial(0, 0)
    for part in parts if layout.big_endian else parts[::-1]:
        whole = _joined(whole, as_partial(part, width), width)
    return whole


def _joined(high: Partial, low: Partial, low_width: int) -> Partial:
    """Changes `high`."""
    high.bits = high.bits << low_width | low.bits
    high.undef = high.undef << low_width | low.undef
    high.poison = high.poison << low_width | low.poison
    return high


def _split(whole: Partial, width: int, count: int, layout: DataLayout) -> list[Partial]:
    if count > _FEW_PARTS:
        half = count // 2
        low = _split(whole.part(0, half * width), width, half, layout)
        high = _split(whole.part(half * width, (count - half) * width), width, count - half, layout)
        return high + low if layout.big_endian else low + high
    parts = [whole.part(index * width, width) for index in range(count)]
    return parts[::-1] if layout.big_endian else parts


def to_bits(value: object, type: Type, layout: DataLayout) -> Partial:
    """A scalar or a vector as one string of bits."""
    width = lane_width(type, layout)
    return join(elements(value), width, layout) if type.is_vector else as_partial(value, width)


def from_bits(whole: Partial, type: Type, layout: DataLayout) -> object:
    width = lane_width(type, layout)
    if type.is_vector:
        return [part.scalar() for part in _split(whole, width, type.count, layout)]
    return whole.part(0, width).scalar()


def to_bytes(value: object, type: Type, layout: DataLayout) -> list[object]:
    """What a store of a scalar or vector writes. The bits that fill up the last byte are undef."""
    whole = to_bits(value, type, layout)
    size = layout.store_size(type)
    filling = mask(size * layout.byte_width) ^ mask(layout.bit_size(type))
    parts = _split(Partial(whole.bits, whole.undef | filling, whole.poison), layout.byte_width, size, layout)
    return [part if part.undef or part.poison else part.bits for part in parts]


def from_bytes(data: list[object], type: Type, layout: DataLayout) -> object:
    return from_bits(join(data, layout.byte_width, layout), type, layout)


def has_addressable_members(type: Type, layout: DataLayout) -> bool:
    """True for arrays and structs, and for vectors whose lanes are whole bytes."""
    return type.is_aggregate or (type.is_vector and lane_width(type, layout) % layout.byte_width == 0)


def number_of(constant: Constant) -> int:
    """The bits of a constant that is one number or one known address in every lane, or else -1."""
    if isinstance(constant, ConstantInt):
        return constant.value
    if isinstance(constant, ConstantFloat):
        return constant.bits
    return 0 if isinstance(constant, ConstantZero) else -1


def address_of(constant: Constant, layout: DataLayout) -> int:
    """`number_of`, which also sees through an `inttoptr`."""
    if isinstance(constant, ConstantExpression) and constant.opcode == op.INTTOPTR:
        number = number_of(constant.operands[0])
        if number >= 0 and not layout.is_non_integral(constant.type):
            return number & mask(lane_width(constant.type, layout))
    return number_of(constant)


def value_of(constant: Constant, layout: DataLayout) -> object:
    """The value of a scalar or a short vector, or None if it depends on where a global lies."""
    if constant.type.is_vector:
        lanes = short_lanes(constant)
        values = [] if lanes is None else [value_of(lane, layout) for lane in lanes]
        return None if lanes is None or None in values else values
    if isinstance(constant, Poison):
        return POISON
    if isinstance(constant, Undef):
        return Partial(0, mask(lane_width(constant.type, layout)))
    number = address_of(constant, layout)
    return None if number < 0 else number


def constant_of(value: object, type: Type, layout: DataLayout) -> Constant:
    """The constant for a scalar or vector. Where only some bits of a lane are undef, they become 0."""
    if type.is_vector:
        return constants.aggregate(type, [constant_of(lane, type.element, layout) for lane in elements(value)])
    width = lane_width(type, layout)
    partial = as_partial(value, width)
    if partial.poison:
        return constants.poison(type)
    if partial.undef == mask(width):
        return constants.undef(type)
    if type.is_pointer and partial.bits:
        return constants.expression(op.INTTOPTR, type, [constants.integer(types.integer(width), partial.bits)])
    return number(type, partial.bits) if partial.bits else constants.zero(type)


def number(type: Type, bits: int) -> Constant:
    """An integer or floating-point constant. A negative code from `integers` gives poison."""
    if bits < 0:
        return constants.poison(type)
    return constants.floating(type, bits) if type.is_floating else constants.integer(type, bits)


def short_lanes(vector: Constant) -> list[Constant] | None:
    """The lanes of a fixed vector, unless that would expand a huge splat."""
    if vector.type.count > MAX_ELEMENTS and not isinstance(vector, constants.ConstantAggregate):
        return None
    return constants.lanes(vector)


def splat_of(constant: Constant) -> Constant | None:
    """What every lane of a constant holds. A scalar is its own one lane."""
    if not constant.type.is_vector:
        return constant
    if isinstance(constant, constants.ConstantAggregate):
        first = constant.elements[0]
        return first if constant.elements.count(first) == len(constant.elements) else None
    if not isinstance(constant, ConstantExpression):
        return constants.element(constant, 0)
    if constant.opcode != op.SHUFFLEVECTOR or not constants.is_zero(constant.operands[2]):
        return None
    source = constant.operands[0]
    if isinstance(source, ConstantExpression) and source.opcode == op.INSERTELEMENT:
        return source.operands[1] if constants.is_zero(source.operands[2]) else None
    return None
