"""Which bytes of a write may be seen, found by following all paths from it within a budget."""

from __future__ import annotations

from typing import Final, final

from qedopt.analysis.alias.calls import argument_location, call_effects
from qedopt.analysis.alias.dependence import effects_of
from qedopt.analysis.alias.locations import WHOLE_OBJECT, Location, location_of, source_of
from qedopt.analysis.alias.objects import is_alloca, is_hidden_on_unwind, is_local_object
from qedopt.analysis.alias.queries import AliasAnalysis
from qedopt.analysis.allocations import freed_pointer, object_size
from qedopt.analysis.declared import attribute_of
from qedopt.domains.bits import mask
from qedopt.ir import attributes, intrinsics
from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir.block import Block
from qedopt.ir.effects import may_throw, will_return
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value

_MAX_STEPS: Final = 400
_QUESTION_STEPS: Final = 3
# A longer write, or one of unknown length, is followed as a whole.
_MAX_TRACKED_BYTES: Final = 1024
# Has a path gone round a cycle, and may the write's address then be a different one than its pointer has now?
_FIRST_ROUND: Final = 0
_LATER_ROUND: Final = 1
_MOVED: Final = 2


@final
class _Path:
    """`live` has a bit for each byte that has not been overwritten on the way to `start`."""

    def __init__(self, start: Instruction | None, live: int, location: Location, round: int) -> None:
        self.start = start
        self.live = live
        self.location = location
        self.round = round


@final
class Liveness:
    """`may_trim` asks for each byte's fate. Otherwise the search ends at the first that is needed."""

    def __init__(self, aliases: AliasAnalysis, writer: Instruction, location: Location, may_trim: bool) -> None:
        self._aliases = aliases
        self._writer = writer
        self._location = location
        self._is_tracked = location.size > 0 and location.size <= _MAX_TRACKED_BYTES
        self._may_trim = may_trim and self._is_tracked
        objects = aliases.address(location.pointer).objects
        self._objects = objects
        self._object = objects[0] if len(objects) == 1 else None
        self._all = mask(location.size) if self._is_tracked else 1
        self._needed = 0
        self._budget = _MAX_STEPS
        self._meets_an_end = False

    def needed_bytes(self) -> int:
        """A bit for each, or -1 for all of them."""
        pending = [_Path(self._writer.next, self._all, self._location, _FIRST_ROUND)]
        # For each block, the live bytes that it has been entered with: a run of bits for each kind of round.
        seen: dict[Block, int] = {}
        while pending:
            path = pending.pop()
            last = self._follow(path)
            if self._budget < 0 or self._needed == self._all or (self._needed and not self._may_trim):
                return -1
            if last is None:
                continue
            self._budget -= len(last.inputs)
            if self._budget < 0:
                return -1
            for target in last.inputs:
                if isinstance(target, Block):
                    onward = self._step(path, last.block, target)
                    bits = onward.live << onward.round * self._all.bit_length()
                    known = seen.get(target, 0)
                    if bits & ~known:
                        seen[target] = known | bits
                        pending.append(onward)
        # A write that is followed only by an endless loop or a trap stays.
        return self._needed if self._meets_an_end or self._ends_with_function() else -1

    def _step(self, path: _Path, source: Block, target: Block) -> _Path:
        if target.use_count > 1 and path.round != _MOVED:
            order = self._aliases.order()
            if order.place(target) <= order.place(source):
                location = self._aliases.across_iterations(path.location, target)
                return _Path(
                    target.first, path.live, location, _MOVED if location.size == WHOLE_OBJECT else _LATER_ROUND
                )
        return _Path(target.first, path.live, path.location, path.round)

    def _follow(self, path: _Path) -> Instruction | None:
        """The block's terminator, if some bytes are still live there."""
        current = path.start
        while current is not None and self._budget >= 0:
            self._budget -= 1
            opcode = current.opcode
            is_last = op.is_terminator(opcode)
            if opcode >= op.LOAD or is_last:
                self._visit(current, path)
                if path.live == 0 or (self._needed and not self._may_trim):
                    break
                if is_last:
                    return current
            current = current.next
        return None

    def _need(self, path: _Path, bits: int) -> None:
        self._needed |= path.live & bits
        path.live &= ~bits

    def _overwrite(self, path: _Path, bits: int) -> None:
        if path.live & bits:
            self._meets_an_end = True
            path.live &= ~bits

    def _visit(self, instruction: Instruction, path: _Path) -> None:
        opcode = instruction.opcode
        if opcode == op.RET:
            self._need(path, 0 if self._ends_with_function() else self._all)
            return
        if (opcode == op.LOAD or opcode == op.STORE) and instruction.ordering <= fl.UNORDERED:
            self._budget -= _QUESTION_STEPS
            if opcode == op.LOAD:
                self._read(location_of(instruction), path)
            else:
                self._overwrite(path, self._covered(location_of(instruction), path))
            return
        if op.is_call(opcode):
            self._budget -= _QUESTION_STEPS
            if self._visit_known_call(instruction, path):
                return
        if effects_of(instruction) and self._aliases.may_read(instruction, path.location):
            self._need(path, self._all)
        elif self._is_seen_on_leaving(instruction):
            self._need(path, self._all)

    def _visit_known_call(self, call: Instruction, path: _Path) -> bool:
        operation = call.operation
        if intrinsics.is_memory_transfer_or_set(operation):
            if operation <= intrinsics.MEMMOVE:
                self._read(source_of(call), path)
            self._overwrite(path, self._all if self._has_same_extent(call, path) else 0)
            self._overwrite(path, self._covered(location_of(call), path))
            return True
        if operation == intrinsics.LIFETIME_START or operation == intrinsics.LIFETIME_END:
            self._overwrite(path, self._all if self._is_whole_object(call.inputs[0], path) else 0)
            return True
        if operation != op.CALL:
            return False
        base = self._object
        for index in range(call.site.argument_count):
            argument = call.inputs[index]
            if argument.type is not self._location.pointer.type:
                continue
            if argument is base and freed_pointer(call) is base and self._is_whole_object(argument, path):
                self._overwrite(path, self._all)
            declared = call.parameter_attribute(index, "initializes")
            if declared is not None and self._is_only_way_in(call, index, path):
                self._overwrite(path, self._initialized(argument, declared.numbers, path))
        return path.live == 0

    def _is_whole_object(self, pointer: Value, path: _Path) -> bool:
        if pointer is not self._object:
            return False
        return path.round == _FIRST_ROUND or not isinstance(pointer, Instruction) or pointer.block.idom is None

    def _has_same_extent(self, call: Instruction, path: _Path) -> bool:
        writer = self._writer
        if path.round != _FIRST_ROUND or not intrinsics.is_memory_transfer_or_set(writer.operation):
            return False
        return writer.inputs[2] is call.inputs[2] and self._aliases.distance(writer.inputs[0], call.inputs[0]) == 0

    def _is_only_way_in(self, call: Instruction, index: int, path: _Path) -> bool:
        """Can the callee read the location only through this argument, and can no handler see it unwritten?"""
        aliases = self._aliases
        if call.parameter_attribute(index, "byval") is not None or call.site.bundles:
            return False
        if self._is_seen_on_leaving(call):
            return False
        if call_effects(call) & attributes.OTHER_MEMORY and not aliases.is_hidden(path.location.pointer, call):
            return False
        for other in range(call.site.argument_count):
            if other != index and call.inputs[other].type.is_pointer:
                if aliases.may_alias(argument_location(call, other), path.location):
                    return False
        return True

    def _initialized(self, argument: Value, bounds: list[int], path: _Path) -> int:
        start = None if path.round == _MOVED else self._aliases.distance(self._location.pointer, argument)
        bits = 0
        if start is not None:
            for index in range(0, len(bounds), 2):
                bits |= self._bytes(start + bounds[index], bounds[index + 1] - bounds[index])
        return bits

    def _read(self, read: Location, path: _Path) -> None:
        if not self._aliases.may_alias(read, path.location):
            return
        is_placed = self._is_tracked and path.round != _MOVED and read.size > 0
        start = self._aliases.distance(self._location.pointer, read.pointer) if is_placed else None
        self._need(path, self._all if start is None else self._bytes(start, read.size))

    def _covered(self, written: Location, path: _Path) -> int:
        if written.size <= 0:
            return 0
        if self._is_whole_object(written.pointer, path) and object_size(written.pointer) == written.size:
            return self._all
        start = None if path.round == _MOVED else self._aliases.distance(self._location.pointer, written.pointer)
        return 0 if start is None else self._bytes(start, written.size)

    def _bytes(self, start: int, size: int) -> int:
        """The bits that a run of bytes covers in full."""
        total = self._location.size
        if not self._is_tracked:
            return int(total > 0 and start <= 0 and start + size >= total)
        low = max(start, 0)
        high = min(start + size, total)
        return mask(high - low) << low if low < high else 0

    def _ends_with_function(self) -> bool:
        for base in self._objects:
            if is_alloca(base) or attribute_of(base, "byval") or attribute_of(base, "dead_on_return"):
                continue
            if not isinstance(base, Instruction) or not is_local_object(base):
                return False
            captures = self._aliases.captures(base)
            if not captures.is_private or captures.is_returned:
                return False
        return True

    def _is_seen_on_leaving(self, point: Instruction) -> bool:
        """May it unwind, or call longjmp, to where the object can still be read?"""
        if not op.is_call(point.opcode) or will_return(point) or not call_effects(point) & attributes.OTHER_MEMORY:
            return may_throw(point) and not self._is_lost_on_unwind(point)
        if not self._is_lost_on_unwind(point):
            return True
        # A stack slot that was changed after the setjmp holds nothing after the jump.
        for base in self._objects:
            if not is_alloca(base):
                return self._aliases.calls_setjmp()
        return False

    def _is_lost_on_unwind(self, point: Instruction) -> bool:
        for base in self._objects:
            if not is_hidden_on_unwind(base):
                if not isinstance(base, Instruction) or not self._aliases.is_hidden(base, point):
                    return False
        return True
