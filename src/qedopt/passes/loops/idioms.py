"""loop-idiom: replaces the stores of a counted loop by one memset, memcpy or memmove in front of it.

The stores, or calls of memset or memcpy, must run in every iteration and together fill their stride, upwards or
downwards. A fill takes any value that repeats one byte. Nothing else in the loop may touch the bytes, or stop it. The
emptied loop is left to loop-deletion. It makes no fills with longer patterns, no atomic copies, and no `strlen`.
"""

from __future__ import annotations

from typing import Final, final

from qedopt.analysis.alias.locations import WHOLE_OBJECT, Location
from qedopt.analysis.alias.queries import AliasAnalysis
from qedopt.analysis.definedness import never_poison
from qedopt.analysis.loops import Loop, loop_nest
from qedopt.analysis.scev.evolution import ScalarEvolution
from qedopt.analysis.scev.expressions import Expression
from qedopt.analysis.scev.poison import dominates_all
from qedopt.analysis.splats import bytewise_value
from qedopt.evaluate.library import can_call
from qedopt.ir import attributes, constants, intrinsics, types
from qedopt.ir import opcodes as op
from qedopt.ir.builder import Builder
from qedopt.ir.constants import Undef
from qedopt.ir.function import Function
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value
from qedopt.passes.context import PassContext
from qedopt.passes.dce import erase_dead
from qedopt.passes.loops.accesses import Accesses
from qedopt.passes.loops.expander import Expander
from qedopt.passes.loops.lcssa import prepare_loops

_MAX_CANDIDATES: Final = 64


@final
class _Write:
    """A store or a call that may be part of an idiom. It has a `byte` to fill with, or a `source` to copy."""

    def __init__(self, instruction: Instruction, byte: Value | None, reader: Instruction, source: Value | None) -> None:
        self.instruction = instruction
        self.pointer = instruction.inputs[1 if instruction.opcode == op.STORE else 0]
        self.byte = byte
        self.reader = reader
        self.source = source


def _as_write(instruction: Instruction, loop: Loop) -> _Write | None:
    operation = instruction.operation
    operands = instruction.inputs
    if operation == intrinsics.MEMSET or operation == intrinsics.MEMCPY:
        if not constants.is_zero(operands[3]) or not loop.defines(operands[0]) or instruction.site.bundles:
            return None
        if operation == intrinsics.MEMCPY:
            return _Write(instruction, None, instruction, operands[1])
        return None if loop.defines(operands[1]) else _Write(instruction, operands[1], instruction, None)
    if operation != op.STORE or not instruction.is_simple or not loop.defines(operands[1]):
        return None
    value = operands[0]
    layout = instruction.layout
    if value.type.contains_scalable() or layout.is_non_integral(value.type) or instruction.metadata("nontemporal"):
        return None
    if layout.bit_size(value.type) != layout.store_size(value.type) * layout.byte_width:
        return None
    if isinstance(value, Instruction) and value.opcode == op.LOAD and loop.defines(value):
        return _Write(instruction, None, value, value.inputs[0]) if value.is_simple else None
    byte = bytewise_value(value, layout)
    return None if byte is None or loop.defines(byte) else _Write(instruction, byte, instruction, None)


def _writes_of(loop: Loop) -> list[_Write]:
    """Those that run in every iteration, the last one too."""
    found: list[_Write] = []
    for block in [] if loop.is_irreducible else loop.own_blocks():
        instruction = block.first
        while instruction is not None and len(found) < _MAX_CANDIDATES:
            write = _as_write(instruction, loop) if instruction.type is types.VOID else None
            if write is not None:
                found.append(write)
            instruction = instruction.next
    return [write for write in found if dominates_all(write.instruction.block, loop.latches + loop.exiting_blocks())]


def _alignment(access: Instruction, index: int) -> int:
    if access.opcode != op.CALL:
        return access.align
    return max(1, access.site.attributes.parameter(index).number("align"))


@final
class _Recognizer:
    """For one loop with an exact count. It changes no edges, so one evolution serves the whole function."""

    def __init__(
        self, loop: Loop, count: Expression, accesses: Accesses, expander: Expander, aliases: AliasAnalysis
    ) -> None:
        self.loop = loop
        self.count = count
        self.accesses = accesses
        self.expander = expander
        self.evolution = expander.evolution
        self.aliases = aliases
        self.end = loop.entries[0].terminator
        self.unused: list[Instruction] = []

    def _walk(self, pointer: Value) -> Expression | None:
        """The pointer as a start and a stride."""
        found = self.evolution.of(pointer)
        return found if found.loop is self.loop and found.is_affine else None

    def _size(self, write: _Write, walk: Expression) -> Expression:
        instruction = write.instruction
        type = walk.operands[1].type
        if instruction.opcode == op.STORE:
            return self.evolution.constant(type, instruction.layout.store_size(instruction.inputs[0].type))
        return self.evolution.resize(self.evolution.of(instruction.inputs[2]), type)

    def _offset(self, walk: Expression, origin: Expression) -> int | None:
        """How far ahead of the origin it stays, if they go in step."""
        if walk.type is not origin.type or walk.operands[1] is not origin.operands[1]:
            return None
        distance = self.evolution.distance(walk.operands[0], origin.operands[0])
        return distance.signed if distance is not None and distance.is_constant else None

    def _direction(self, walk: Expression, size: Expression) -> int:
        """1 or -1 if pieces of that size lie end to end, upwards or downwards. Otherwise 0."""
        stride = walk.operands[1]
        if size.is_constant and size.signed <= 0:
            return 0
        for direction, step in ((1, stride), (-1, self.evolution.negate(stride))):
            if step is size:
                return direction
            if not step.is_constant and size.is_invariant(self.loop):
                if self.evolution.is_known_on_entry("eq", step, size, self.loop):
                    return direction
        return 0

    def _is_undisturbed(self, pointer: Value, members: list[Instruction], wanted: int) -> bool:
        """Does nothing else in the loop read, or write, what `members` reach through the pointer?"""
        accesses = self.accesses
        location = accesses.location(pointer, WHOLE_OBJECT, members[0])
        for member in members:
            if member.attachments is not members[0].attachments:
                location = Location(pointer, WHOLE_OBJECT)
        for other in accesses.writers + accesses.readers:
            if other.is_attached and other not in members and self.aliases.access(other, location, wanted):
                return False
        return True

    def _lowest(self, walk: Expression, direction: int) -> Expression:
        if direction > 0:
            return walk.operands[0]
        stride = walk.operands[1]
        moved = self.evolution.multiply([self.evolution.resize(self.count, stride.type), stride])
        return self.evolution.add([walk.operands[0], moved])

    def _total(self, size: Expression) -> Expression:
        return self.evolution.multiply([self.evolution.plus(self.evolution.resize(self.count, size.type), 1), size])

    def _expand(self, starts: list[Expression], size: Expression) -> list[Value] | None:
        """The addresses, and then the number of bytes."""
        wanted = [*starts, self._total(size)]
        for expression in wanted:
            if self.expander.cost(expression, self.end) < 0:
                return None
        values: list[Value] = []
        for start in starts:
            address = self.expander.expand_frozen(start, [], self.end)
            if address is None:
                return None
            values.append(address)
        return [*values, self.expander.expand(wanted[-1], self.end)]

    def _replace(self, old: list[Instruction], intrinsic: int, arguments: list[Value], aligns: list[int]) -> None:
        builder = Builder(self.end)
        builder.location = old[0].location
        call = builder.intrinsic(intrinsic, types.VOID, [*arguments, constants.boolean(types.I1, False)])
        for index, align in enumerate(aligns):
            given = attributes.EMPTY.with_attribute(attributes.numeric("align", align))
            call.set_attributes(call.site.attributes.with_parameter(index, given))
        for instruction in old:
            self.unused.extend([operand for operand in instruction.inputs if isinstance(operand, Instruction)])
            instruction.erase()

    def _neighbours(self, first: _Write, walk: Expression, writes: list[_Write]) -> list[_Write]:
        """The fills that follow on from the first one with no gap, as far as one stride."""
        run = [first]
        stride = walk.operands[1]
        size = self._size(first, walk)
        if not stride.is_constant or not size.is_constant or size.number >= abs(stride.signed):
            return run
        places: dict[int, _Write] = {}
        for write in writes:
            other = self._walk(write.pointer) if write.instruction.is_attached and write.byte is not None else None
            offset = None if other is None else self._offset(other, walk)
            if offset is not None and offset > 0 and self._size(write, walk).is_constant:
                places[offset] = write
        filled = size.number
        while filled < abs(stride.signed) and filled in places:
            run.append(places.pop(filled))
            filled += self._size(run[-1], walk).number
        return run

    def fill(self, first: _Write, writes: list[_Write]) -> bool:
        walk = self._walk(first.pointer)
        if walk is None:
            return False
        run = self._neighbours(first, walk, writes)
        defined = [write.byte for write in run if not isinstance(write.byte, Undef)]
        byte = defined[0] if defined else first.byte
        if byte is None or defined.count(byte) != len(defined):
            return False
        if 0 < len(defined) < len(run) and not never_poison(byte):
            return False
        size = self.evolution.add([self._size(write, walk) for write in run])
        direction = self._direction(walk, size)
        members = [write.instruction for write in run]
        if direction == 0 or not self._is_undisturbed(first.pointer, members, attributes.READ | attributes.WRITE):
            return False
        values = self._expand([self._lowest(walk, direction)], size)
        if values is not None:
            self._replace(members, intrinsics.MEMSET, [values[0], byte, values[1]], [_alignment(members[0], 0)])
        return values is not None

    def copy(self, write: _Write, source: Value, context: PassContext) -> bool:
        walk = self._walk(write.pointer)
        origin = self._walk(source)
        if walk is None or origin is None or walk.operands[1] is not origin.operands[1]:
            return False
        size = self._size(write, walk)
        direction = self._direction(walk, size)
        writer = write.instruction
        reader = write.reader
        if direction == 0 or not self._is_undisturbed(source, [reader, writer], attributes.WRITE):
            return False
        total = self._total(size)
        if total.is_constant and not context.may_copy(total.number * writer.layout.byte_width):
            return False
        target = self.accesses.location(write.pointer, WHOLE_OBJECT, writer)
        may_overlap = self.aliases.may_alias(target, Location(source, WHOLE_OBJECT))
        if may_overlap:
            # Only a loop that reads ahead of where it writes does what memmove does.
            ahead = self._offset(origin, walk)
            if ahead is None or ahead * direction < 0 or reader.use_count > 1:
                return False
        intrinsic = intrinsics.MEMMOVE if may_overlap else intrinsics.MEMCPY
        if not can_call(self.end.function, intrinsics.stem(intrinsic)):
            return False
        if not self._is_undisturbed(write.pointer, [writer, reader], attributes.READ | attributes.WRITE):
            return False
        values = self._expand([self._lowest(walk, direction), self._lowest(origin, direction)], size)
        if values is not None:
            self._replace([writer], intrinsic, values, [_alignment(writer, 0), _alignment(reader, 1)])
        return values is not None


def _recognize(recognizer: _Recognizer, writes: list[_Write], context: PassContext) -> bool:
    changed = False
    # The intrinsic may become a call of the library's function.
    may_fill = can_call(recognizer.end.function, "memset")
    for write in writes:
        source = write.source
        if not write.instruction.is_attached:
            continue
        if (may_fill and recognizer.fill(write, writes)) if source is None else recognizer.copy(write, source, context):
            context.count("fills made" if source is None else "copies made")
            changed = True
    return changed


def _ends(loop: Loop, evolution: ScalarEvolution, known: dict[Loop, bool]) -> bool:
    """With all the loops inside it. Otherwise it might never get to the bytes that the call would write."""
    pending = [loop]
    for outer in pending:
        pending.extend([child for child in outer.children if child not in known])
    for inner in reversed(pending):
        inside = [child for child in inner.children if not known[child]]
        known[inner] = not inside and evolution.counts(inner).maximum >= 0
    return known[loop]


def run(function: Function, context: PassContext) -> bool:
    if not [loop for loop in loop_nest(function).loops if _writes_of(loop)]:
        return False
    changed = prepare_loops(function)
    evolution = ScalarEvolution(function)
    expander = Expander(evolution)
    aliases = AliasAnalysis(function)
    known: dict[Loop, Accesses] = {}
    finite: dict[Loop, bool] = {}
    for loop in evolution.nest.inner_first():
        accesses = Accesses(loop, known)
        known[loop] = accesses
        if accesses.may_stop or not accesses.lists_all_writers or not accesses.lists_all_readers:
            continue
        writes = [] if loop.preheader is None else _writes_of(loop)
        count = evolution.counts(loop).exact if writes else None
        if count is not None and not count.equals(0) and _ends(loop, evolution, finite):
            recognizer = _Recognizer(loop, count, accesses, expander, aliases)
            changed = _recognize(recognizer, writes, context) or changed
            erase_dead(recognizer.unused)
    expander.finish()
    return changed
