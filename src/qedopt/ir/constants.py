"""Constants. Make them with the functions here, which give each value one form.

Scalars, vectors and expressions are uniqued, so `is` compares them. Arrays and structs are not.
A vector whose lanes are all one number is a `ConstantInt` or a `ConstantFloat` of vector type.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Final, final

from qedopt.domains import known_bits, ranges
from qedopt.domains.bits import mask, signed
from qedopt.domains.known_bits import KnownBits
from qedopt.domains.ranges import Range
from qedopt.ir import opcodes as op
from qedopt.ir import types
from qedopt.ir.types import Type
from qedopt.ir.values import Value

if TYPE_CHECKING:
    from qedopt.ir.block import Block
    from qedopt.ir.function import Function
    from qedopt.ir.globals import GlobalValue

# Where the text may spell out a splat lane by lane, it does so only up to here.
MAX_SPELLED_LANES: Final = 1 << 16


class Constant(Value):
    def __init__(self, type: Type) -> None:
        super().__init__(type, "")
        self.is_constant = True
        # A global that this constant is or mentions. Constants built from it are uniqued there, and die with it.
        self.anchor: GlobalValue | None = None
        self.is_verified = False


@final
class ConstantInt(Constant):
    def __init__(self, type: Type, value: int) -> None:
        super().__init__(type)
        self.value = value
        self.signed = signed(value, type.width)
        self._bits: KnownBits | None = None
        self._range: Range | None = None

    def as_bits(self) -> KnownBits:
        bits = self._bits
        if bits is None:
            bits = known_bits.constant(self.type.width, self.signed)
            self._bits = bits
        return bits

    def as_range(self) -> Range:
        region = self._range
        if region is None:
            region = ranges.single(self.type.width, self.signed)
            self._range = region
        return region

    def __int__(self) -> int:
        return self.value


@final
class ConstantFloat(Constant):
    def __init__(self, type: Type, bits: int) -> None:
        super().__init__(type)
        self.bits = bits


@final
class ConstantZero(Constant):
    """`null`, `none` or `zeroinitializer`, of a type that is not made of numbers alone lane by lane."""


@final
class Undef(Constant):
    """`undef`. Poison is a class of its own, not a kind of this one."""


@final
class Poison(Constant):
    """`poison`."""


@final
class ConstantAggregate(Constant):
    """A struct, array or vector, element by element."""

    def __init__(self, type: Type, elements: list[Constant]) -> None:
        super().__init__(type)
        self.elements = elements


@final
class ConstantString(Constant):
    """An array of i8."""

    def __init__(self, type: Type, data: bytes) -> None:
        super().__init__(type)
        self.data = data


@final
class ConstantExpression(Constant):
    def __init__(
        self, opcode: int, type: Type, operands: list[Constant], flags: int, element_type: Type, in_range: str
    ) -> None:
        super().__init__(type)
        self.opcode = opcode
        self.operands = operands
        self.flags = flags
        # A getelementptr's source element type, and the text inside its `inrange(...)`.
        self.element_type = element_type
        self.in_range = in_range


@final
class BlockAddress(Constant):
    """A pass that deletes the block sets `block` to None; the address then prints as a non-null pointer."""

    def __init__(self, function: Function, block: Block | None) -> None:
        super().__init__(function.type)
        self.function = function
        self.block = block
        # The block's next address. It has several once others have been merged into it.
        self.twin: BlockAddress | None = None


_SMALL_INTEGERS: Final = 1024


def integer(type: Type, value: int) -> ConstantInt:
    """`value` wrapped to the type's width, in every lane."""
    small = type.small_integers
    if 0 <= value < len(small):
        known = small[value]
        if known is not None:
            return known
    if value < 0 or value >> min(type.width, 60):
        value &= mask(type.width)
    found = type.constants.get(value)
    if isinstance(found, ConstantInt):
        return found
    made = ConstantInt(type, value)
    type.constants[value] = made
    if value < _SMALL_INTEGERS:
        while len(small) <= value:
            small.append(None)
        small[value] = made
    return made


def boolean(type: Type, truth: bool) -> ConstantInt:
    return integer(type, 1 if truth else 0)


def floating(type: Type, bits: int) -> ConstantFloat:
    found = type.constants.get(bits)
    if isinstance(found, ConstantFloat):
        return found
    made = ConstantFloat(type, bits)
    type.constants[bits] = made
    return made


def zero(type: Type) -> Constant:
    """The value of any type whose bits are all zero."""
    if type.is_integer:
        return integer(type, 0)
    if type.is_floating:
        return floating(type, 0)
    return type.constants.get("zero") or type.constants.setdefault("zero", ConstantZero(type))


def undef(type: Type) -> Constant:
    return type.constants.get("undef") or type.constants.setdefault("undef", Undef(type))


def poison(type: Type) -> Constant:
    return type.constants.get("poison") or type.constants.setdefault("poison", Poison(type))


def is_zero(value: Value) -> bool:
    """Is it a constant whose bits are all zero?"""
    if isinstance(value, ConstantInt):
        return value.value == 0
    return isinstance(value, ConstantZero) or (isinstance(value, ConstantFloat) and value.bits == 0)


def is_undef_or_poison(value: Value) -> bool:
    return isinstance(value, Undef) or isinstance(value, Poison)  # noqa: SIM101 - two pointer compares when compiled


def _uniform(type: Type, like: Constant) -> Constant | None:
    """The constant of another type that is everywhere what `like` is everywhere. A number must suit its lanes."""
    if isinstance(like, Poison):
        return poison(type)
    if isinstance(like, Undef):
        return undef(type)
    if is_zero(like):
        return zero(type)
    if type.is_aggregate:
        return None
    if isinstance(like, ConstantInt):
        return integer(type, like.value)
    return floating(type, like.bits) if isinstance(like, ConstantFloat) else None


def _are_blank_alike(first: Constant, second: Constant) -> bool:
    """Are both poison, both undef or both zero, whatever their types?"""
    if isinstance(first, Poison):
        return isinstance(second, Poison)
    return isinstance(second, Undef) if isinstance(first, Undef) else is_zero(first) and is_zero(second)


def _anchor(parts: list[Constant]) -> GlobalValue | None:
    for part in parts:
        if part.anchor is not None:
            return part.anchor
    return None


def _unique(made: Constant, key: object) -> Constant:
    anchor = made.anchor
    return (made.type.constants if anchor is None else anchor.derived).setdefault(key, made)


def string(data: bytes) -> Constant:
    type = types.array(types.I8, len(data))
    return ConstantString(type, data) if data.strip(b"\0") else zero(type)


def aggregate(type: Type, elements: list[Constant]) -> Constant:
    """A struct, array or fixed vector."""
    if not elements:
        return zero(type)
    first = elements[0]
    alike = True
    for element in elements:
        if element is not first and (type.kind != types.STRUCT or not _are_blank_alike(first, element)):
            alike = False
            break
    uniform = _uniform(type, first) if alike else None
    if uniform is not None:
        return uniform
    if type.kind == types.ARRAY and type.element is types.I8:
        numbers = [element.value for element in elements if isinstance(element, ConstantInt)]
        if len(numbers) == len(elements):
            return ConstantString(type, bytes(numbers))
    made = ConstantAggregate(type, elements)
    made.anchor = _anchor(elements)
    return _unique(made, tuple(elements)) if type.is_vector else made


def splat(type: Type, scalar: Constant) -> Constant:
    """`scalar` in every lane of `type`, which may be the scalar's own type."""
    if not type.is_vector:
        return scalar
    uniform = _uniform(type, scalar)
    if uniform is not None:
        return uniform
    if not type.scalable:
        return aggregate(type, [scalar] * type.count)
    first_lane = expression(op.INSERTELEMENT, type, [poison(type), scalar, integer(types.I64, 0)])
    return expression(op.SHUFFLEVECTOR, type, [first_lane, poison(type), zero(type.with_scalar(types.I32))])


def element(constant: Constant, index: int) -> Constant | None:
    """A lane, element or field, or None where the constant is an expression. `index` must be in range."""
    if isinstance(constant, ConstantAggregate):
        return constant.elements[index]
    if isinstance(constant, ConstantString):
        return integer(types.I8, constant.data[index])
    return _uniform(constant.type.member(index), constant)


def lanes(constant: Constant) -> list[Constant] | None:
    """The lanes of a fixed vector. This expands a splat, so handle those first."""
    type = constant.type
    if not type.is_vector or type.scalable:
        return None
    if isinstance(constant, ConstantAggregate):
        return constant.elements
    lane = element(constant, 0)
    return None if lane is None else [lane] * type.count


def expression(
    opcode: int,
    type: Type,
    operands: list[Constant],
    flags: int = 0,
    element_type: Type = types.VOID,
    in_range: str = "",
) -> Constant:
    """A constant expression as written, with no folding."""
    made = ConstantExpression(opcode, type, operands, flags, element_type, in_range)
    made.anchor = _anchor(operands)
    return _unique(made, (opcode, type, tuple(operands), flags, element_type, in_range))


TRUE: Final = integer(types.I1, 1)
FALSE: Final = integer(types.I1, 0)
