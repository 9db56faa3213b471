"""Finding the pattern of bits whose repetition gives a value in memory."""

from __future__ import annotations

from math import gcd
from typing import Final, final

from qedopt.analysis.conditions import MAX_DEPTH
from qedopt.analysis.definedness import never_poison
from qedopt.analysis.patterns import as_integer, as_operation
from qedopt.domains.bits import mask
from qedopt.evaluate.representation import address_of, lane_width
from qedopt.ir import constants, types
from qedopt.ir import opcodes as op
from qedopt.ir.builder import shuffle_indices
from qedopt.ir.constants import Constant, ConstantAggregate, ConstantString, Poison, Undef
from qedopt.ir.instruction import Instruction
from qedopt.ir.layout import DataLayout
from qedopt.ir.values import Value

# How many instructions, and lanes or members that are not constant, one question may look at.
_MAX_STEPS: Final = 128


def bytewise_value(value: Value, layout: DataLayout) -> Value | None:
    """The byte that a `memset` could write in place of a store of the value."""
    return splat_value(value, layout.byte_width, layout)


def splat_value(value: Value, bits: int, layout: DataLayout) -> Value | None:
    """The integer of that many bits whose repetition gives the value in memory, or None.

    It must fit a whole number of times. Undef, poison and padding match anything; if there is nothing else, the result
    is undef. The result is a constant or an existing value: nothing is built.
    """
    if bits < 1 or bits > types.MAX_INTEGER_WIDTH:
        raise ValueError(f"a pattern cannot have {bits} bits")
    type = value.type
    if type is types.integer(bits):
        return value
    if type.kind > types.STRUCT or not type.is_sized() or layout.is_non_integral(type):
        return None
    pattern = _Pattern(bits, layout)
    if not type.is_aggregate and layout.bit_size(type) % bits == 0:
        fits = pattern.add_bits(value, 0)
    else:
        fits = layout.store_size(type) * layout.byte_width % bits == 0 and pattern.add_stored(value)
    return pattern.result() if fits else None


def _repeated(number: int, width: int, total: int) -> int:
    """Copies of a number of `width` bits that fill `total` bits."""
    while width < total:
        number |= number << width
        width *= 2
    return number & mask(total)


def _spread_source(value: Value) -> Value | None:
    """The narrower x of which a scalar integer is made of copies: `zext x * 0x0101...`, or that done by shifts."""
    found = _as_multiple(value, 0)
    if found is None:
        return None
    origin, factor = found
    width = origin.type.width
    total = value.type.width
    return origin if total % width == 0 and factor == _repeated(1, width, total) else None


def _as_multiple(value: Value, depth: int) -> tuple[Value, int] | None:
    """x and C such that the value is `zext x * C`."""
    if not isinstance(value, Instruction) or depth > 2 * MAX_DEPTH:
        return None
    opcode = value.opcode
    if opcode == op.ZEXT:
        return value.inputs[0], 1
    if opcode == op.SEXT and value.inputs[0].type.is_boolean:
        return value.inputs[0], mask(value.type.width)
    if opcode not in (op.MUL, op.SHL, op.OR, op.ADD):
        return None
    first, second = value.inputs
    if opcode == op.MUL and first.is_constant:
        first, second = second, first
    width = value.type.width
    if opcode == op.MUL or opcode == op.SHL:
        constant = as_integer(second)
        left = None if constant is None else _as_multiple(first, depth + 1)
        if constant is None or left is None or (opcode == op.SHL and constant.value >= width):
            return None
        return left[0], (left[1] * constant.value if opcode == op.MUL else left[1] << constant.value) & mask(width)
    left = _as_multiple(first, depth + 2)
    right = None if left is None else _as_multiple(second, depth + 2)
    if left is None or right is None or left[0] is not right[0]:
        return None
    # An `or` adds only if the copies lie in separate slots.
    slots = _repeated(1, left[0].type.width, width)
    if opcode == op.OR and (left[1] & right[1] or (left[1] | right[1]) & ~slots):
        return None
    return left[0], (left[1] + right[1]) & mask(width)


@final
class _Pattern:
    """What the parts seen so far ask of the pattern. Offsets count bits from the start of the value in memory."""

    def __init__(self, bits: int, layout: DataLayout) -> None:
        self.bits = bits
        self.layout = layout
        self.steps = 0
        self.has_undef = False
        # Either the bits in the mask `fixed` are those of `number`, or the pattern is `variable`.
        self.number = 0
        self.fixed = 0
        self.variable: Value | None = None

    def result(self) -> Value | None:
        variable = self.variable
        if variable is not None:
            # Poison may not take the place of undef.
            return None if self.fixed or (self.has_undef and not never_poison(variable)) else variable
        type = types.integer(self.bits)
        return constants.integer(type, self.number) if self.fixed else constants.undef(type)

    def add_stored(self, whole: Value) -> bool:
        """Take in a value as a store lays it out. This and the other `add` methods say whether a pattern still fits."""
        pending = [(whole, 0)]
        # A small zeroinitializer can stand for a vast tree of equal parts.
        seen: set[tuple[Value, int]] = set()
        while pending:
            part = pending.pop()
            if part in seen:
                continue
            seen.add(part)
            value, offset = part
            if not value.type.is_aggregate or constants.is_undef_or_poison(value):
                if not self._add_leaf(value, offset):
                    return False
            elif not self._queue_members(value, offset, pending):
                return False
        return True

    def _queue_members(self, aggregate: Value, offset: int, pending: list[tuple[Value, int]]) -> bool:
        type = aggregate.type
        layout = self.layout
        count = type.length
        if not isinstance(aggregate, Constant):
            self.steps += count
            if self.steps > _MAX_STEPS:
                return False
        elif type.kind == types.ARRAY and not isinstance(aggregate, (ConstantAggregate, ConstantString)):
            count = self._period(count, layout.size(type.element) * layout.byte_width)
        for index in range(count):
            member = _member_of(aggregate, index)
            if member is None:
                return False
            start = layout.member_offset(type, index)
            end = layout.member_offset(type, index + 1) if index + 1 < type.length else layout.store_size(type)
            if start + layout.store_size(member.type) < end:
                self.has_undef = True
            pending.append((member, (offset + start * layout.byte_width) % self.bits))
        return True

    def _add_leaf(self, value: Value, offset: int) -> bool:
        type = value.type
        if constants.is_undef_or_poison(value):
            return self.add_bits(value, offset)
        if type.kind > types.VECTOR or self.layout.is_non_integral(type):
            return False
        size = self.layout.bit_size(type)
        if type.scalable and (size % self.bits or offset % self.bits):
            return False
        if size % self.layout.byte_width == 0:
            return self.add_bits(value, offset)
        # Where the bits lie in the last byte is up to the target, and a load may rely on the rest being zero.
        stored = self.layout.store_size(type) * self.layout.byte_width
        return constants.is_zero(value) and self._add_number(0, stored, offset)

    def _period(self, count: int, stride: int) -> int:
        """How many of some equal elements it takes to meet the pattern in every position that any of them does."""
        return min(count, self.bits // gcd(self.bits, stride))

    def add_bits(self, value: Value, offset: int) -> bool:
        """A scalar or a vector, which may start anywhere in a byte."""
        type = value.type
        if isinstance(value, Undef):
            self.has_undef = True
            return True
        if isinstance(value, Poison):
            return True
        if type.is_vector and isinstance(value, Constant):
            return self._add_constant_lanes(value, offset)
        if isinstance(value, Constant):
            number = address_of(value, self.layout)
            # The order of the two halves of a ppc_fp128 is not that of an integer.
            if number >= 0 and (type is not types.PPC_FP128 or number >> 64 == number & mask(64)):
                return self._add_number(number, lane_width(type, self.layout), offset)
        if type.kind == types.INTEGER and type.width == self.bits:
            if offset % self.bits or (self.variable is not None and self.variable is not value):
                return False
            self.variable = value
            return True
        self.steps += 1
        return isinstance(value, Instruction) and self.steps <= _MAX_STEPS and self._add_result(value, offset)

    def _add_constant_lanes(self, vector: Constant, offset: int) -> bool:
        type = vector.type
        width = lane_width(type, self.layout)
        for index in range(type.count if isinstance(vector, ConstantAggregate) else self._period(type.count, width)):
            lane = constants.element(vector, index)
            if lane is None or not self.add_bits(lane, offset + index * width):
                return False
        return True

    def _add_number(self, number: int, width: int, offset: int) -> bool:
        bits = self.bits
        # A big-endian pattern starts at its high bit, so there the number's low bit comes last.
        shift = (-offset - width if self.layout.big_endian else offset) % bits
        head = min(width, bits)
        if width > bits and number != _repeated(number & mask(bits), bits, width):
            return False
        number = (number & mask(head)) << shift
        number = (number | number >> bits) & mask(bits)
        covered = mask(head) << shift
        covered = (covered | covered >> bits) & mask(bits)
        if (number ^ self.number) & covered & self.fixed:
            return False
        self.number |= number
        self.fixed |= covered
        return True

    def _add_result(self, instruction: Instruction, offset: int) -> bool:
        type = instruction.type
        opcode = instruction.opcode
        if opcode == op.BITCAST:
            operand = instruction.inputs[0]
            if type is types.PPC_FP128 or operand.type is types.PPC_FP128 or operand.type is types.X86_AMX:
                return False
            return self.add_bits(operand, offset)
        if opcode == op.SHUFFLEVECTOR or opcode == op.INSERTELEMENT:
            return self._add_lanes(instruction, offset)
        origin = _spread_source(instruction) if type.kind == types.INTEGER else None
        return origin is not None and self._add_copies(origin, type.width // origin.type.width, offset)

    def _add_copies(self, value: Value, count: int, offset: int) -> bool:
        width = lane_width(value.type, self.layout)
        for index in range(self._period(count, width)):
            if not self.add_bits(value, offset + index * width):
                return False
        return True

    def _add_lanes(self, vector: Instruction, offset: int) -> bool:
        type = vector.type
        if vector.opcode == op.SHUFFLEVECTOR and constants.is_zero(vector.inputs[2]):
            lane = _lane_of(vector.inputs[0], 0)
            return lane is not None and self._add_copies(lane, type.count, offset)
        if type.scalable or type.count > _MAX_STEPS:
            return False
        for index in range(type.count):
            lane = _lane_of(vector, index)
            if lane is None or not self.add_bits(lane, offset + index * lane_width(type, self.layout)):
                return False
        return True


def _lane_of(vector: Value, index: int) -> Value | None:
    """The scalar in one lane of a vector that is put together by `insertelement` and `shufflevector`."""
    for _turn in range(_MAX_STEPS):
        if isinstance(vector, Constant):
            return constants.element(vector, index)
        if not isinstance(vector, Instruction):
            return None
        operands = vector.inputs
        if vector.opcode == op.INSERTELEMENT:
            position = as_integer(operands[2])
            if position is None:
                return None
            if position.value == index:
                return operands[1]
            vector = operands[0]
        elif vector.opcode == op.SHUFFLEVECTOR and not vector.type.scalable:
            index = shuffle_indices(operands[2])[index]
            if index < 0:
                return constants.poison(vector.type.element)
            vector = operands[index // operands[0].type.count]
            index %= operands[0].type.count
        else:
            return None
    return None


def _member_of(aggregate: Value, index: int) -> Value | None:
    """A member of a constant, or one that an `insertvalue` has put in whole."""
    for _turn in range(_MAX_STEPS + 1):
        if isinstance(aggregate, Constant):
            return constants.element(aggregate, index)
        insertion = as_operation(aggregate, op.INSERTVALUE)
        if insertion is None:
            return None
        if insertion.indices[0] == index:
            return insertion.inputs[1] if len(insertion.indices) == 1 else None
        aggregate = insertion.inputs[0]
    return None
