"""Builds the instructions that reinterpret a value, take bytes out of it, or put it together."""

from __future__ import annotations

from typing import Final, final

from qedopt.domains.bits import mask
from qedopt.ir import constants, types
from qedopt.ir import opcodes as op
from qedopt.ir.builder import Builder
from qedopt.ir.instruction import Instruction
from qedopt.ir.layout import DataLayout
from qedopt.ir.types import Type
from qedopt.ir.values import Value

# What stays true of an access that is moved, or of a part of it.
SCOPE_METADATA: Final = ["alias.scope", "noalias", "llvm.access.group", "llvm.mem.parallel_loop_access"]
ALIASING_METADATA: Final = [*SCOPE_METADATA, "tbaa"]
WRITE_METADATA: Final = [*SCOPE_METADATA, "DIAssignID"]


def suffixed(value: Value, suffix: str) -> str:
    """A name for what derives from a value, or none if that has none."""
    return value.name + suffix if value.name else ""


def is_convertible(type: Type, layout: DataLayout) -> bool:
    """Can a value go to an integer and back?"""
    return type.kind <= types.VECTOR and not layout.is_non_integral(type)


def fills_its_bytes(type: Type, layout: DataLayout) -> bool:
    return layout.bit_size(type) == layout.store_size(type) * layout.byte_width


def has_addressable_lanes(type: Type, layout: DataLayout) -> bool:
    return type.is_vector and fills_its_bytes(type.element, layout)


@final
class Emitter:
    """Inserts before an instruction, and appends what it makes to `created`. Offsets and sizes count bytes."""

    def __init__(self, place: Instruction, created: list[Instruction]) -> None:
        self.builder = Builder(place)
        self.builder.created = created
        self.layout = place.layout
        # The start of each new name. Without one, values get no names.
        self.prefix = ""

    def name(self, suffix: str) -> str:
        return self.prefix + suffix if self.prefix else ""

    def integer_type(self, size: int) -> Type:
        return types.integer(size * self.layout.byte_width)

    def convert(self, value: Value, type: Type) -> Value:
        """What a load of `type` gives after a store of `value`, if the two take the same bytes."""
        if value.type is type:
            return value
        if value.type.is_pointer:
            value = self.builder.cast(op.PTRTOINT, value, self._without_pointers(value.type))
        plain = self._without_pointers(type)
        width = self.layout.bit_size(plain)
        if self.layout.bit_size(value.type) != width:
            value = self._bitcast(value, types.integer(self.layout.bit_size(value.type)))
            value = self.builder.resize(value, types.integer(width))
        value = self._bitcast(value, plain)
        return value if plain is type else self.builder.cast(op.INTTOPTR, value, type)

    def _without_pointers(self, type: Type) -> Type:
        return type.with_scalar(types.integer(self.layout.bit_size(type.scalar))) if type.is_pointer else type

    def _bitcast(self, value: Value, type: Type) -> Value:
        return value if value.type is type else self.builder.cast(op.BITCAST, value, type)

    def _distance(self, type: Type, offset: int, size: int) -> int:
        """In bits, between the low end of an integer and these bytes of it."""
        below = self.layout.store_size(type) - offset - size if self.layout.big_endian else offset
        return below * self.layout.byte_width

    def _shift(self, opcode: int, value: Value, offset: int, size: int, name: str) -> Value:
        distance = self._distance(value.type, offset, size)
        if distance == 0:
            return value
        return self.builder.binary(opcode, value, constants.integer(value.type, distance), 0, self.name(name))

    def extract(self, value: Value, offset: int, size: int) -> Value:
        """Some bytes of a value: lanes if it is a vector, which they must then line up with, or else an integer."""
        whole = self.layout.store_size(value.type)
        if size == whole:
            return value
        if not has_addressable_lanes(value.type, self.layout):
            shifted = self._shift(op.LSHR, self.convert(value, self.integer_type(whole)), offset, size, "extract.shift")
            return self.builder.resize(shifted, self.integer_type(size), False, self.name("extract.trunc"))
        lane_size = whole // value.type.count
        first = offset // lane_size
        if size == lane_size:
            return self.builder.extract_element(value, constants.integer(types.I32, first), self.name("vec.extract"))
        lanes = list(range(first, first + size // lane_size))
        return self.builder.shuffle(value, constants.poison(value.type), lanes, self.name("vec.extract"))

    def part_type(self, type: Type, size: int) -> Type:
        """The type that `extract` gives."""
        if size == self.layout.store_size(type):
            return type
        if not has_addressable_lanes(type, self.layout):
            return self.integer_type(size)
        count = size // self.layout.store_size(type.element)
        return type.element if count == 1 else types.vector(type.element, count)

    def insert(self, whole: Value, part: Value, offset: int) -> Value:
        """The reverse of `extract`."""
        if whole.type.is_vector:
            return self._insert_lanes(whole, part, offset)
        distance = self._distance(whole.type, offset, self.layout.store_size(part.type))
        others = constants.integer(whole.type, ~(mask(part.type.width) << distance))
        return self.join(
            self.builder.binary(op.AND, whole, others, 0, self.name("insert.mask")), part, offset, whole.type
        )

    def _insert_lanes(self, vector: Value, part: Value, offset: int) -> Value:
        first = offset // self.layout.store_size(vector.type.element)
        if not part.type.is_vector:
            index = constants.integer(types.I32, first)
            return self.builder.insert_element(vector, part, index, self.name("vec.insert"))
        count = vector.type.count
        spread = [lane - first if first <= lane < first + part.type.count else -1 for lane in range(count)]
        widened = self.builder.shuffle(part, constants.poison(part.type), spread, self.name("vec.expand"))
        blend = [lane if spread[lane] < 0 else count + lane for lane in range(count)]
        return self.builder.shuffle(vector, widened, blend, self.name("vec.blend"))

    def join(self, others: Value | None, part: Value, offset: int, whole: Type) -> Value:
        """Add some bytes to an integer that is zero there."""
        size = self.layout.store_size(part.type)
        widened = self.builder.resize(
            self.convert(part, self.integer_type(size)), whole, False, self.name("insert.ext")
        )
        placed = self._shift(op.SHL, widened, offset, size, "insert.shift")
        return placed if others is None else self.builder.binary(op.OR, others, placed, 0, self.name("insert.insert"))

    def repeat(self, byte: Value, type: Type) -> Value:
        """The value that has this in each of its bytes."""
        if constants.is_zero(byte):
            return constants.zero(type)
        if has_addressable_lanes(type, self.layout):
            empty = constants.poison(type)
            first = self._insert_lanes(empty, self.repeat(byte, type.element), 0)
            return self.builder.shuffle(first, empty, [0] * type.count, self.name("vsplat.splat"))
        whole = self.integer_type(self.layout.store_size(type))
        if whole is not byte.type:
            ones = constants.integer(whole, mask(whole.width) // mask(self.layout.byte_width))
            widened = self.builder.resize(byte, whole, False, self.name("zext"))
            byte = self.builder.binary(op.MUL, widened, ones, 0, self.name("isplat"))
        return self.convert(byte, type)
