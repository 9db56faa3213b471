"""Keeps a cell of memory in a register while a loop runs.

The accesses go to a new alloca, and mem2reg makes the phis for all such slots at the end.
"""

from __future__ import annotations

from typing import Final, final

from qedopt.analysis.alias.locations import Location, access_size, accessed_type
from qedopt.analysis.alias.objects import is_alloca, underlying_object
from qedopt.analysis.alias.queries import AliasAnalysis
from qedopt.analysis.declared import is_swift_error
from qedopt.analysis.loops import Loop
from qedopt.analysis.scev.poison import dominates_all
from qedopt.analysis.speculation import is_safe_to_speculate
from qedopt.ir import metadata, types
from qedopt.ir import opcodes as op
from qedopt.ir.builder import Builder
from qedopt.ir.instruction import Instruction
from qedopt.ir.metadata import Attachment
from qedopt.ir.values import Value
from qedopt.passes.context import PassContext
from qedopt.passes.loops.accesses import Accesses
from qedopt.passes.mem2reg import Promoter

_MAX_EXITS: Final = 16


def _pointer_of(access: Instruction) -> Value | None:
    return access.inputs[-1] if access.opcode == op.LOAD or access.opcode == op.STORE else None


def _is_plain(access: Instruction, pointer: Value, type: types.Type) -> bool:
    return _pointer_of(access) is pointer and access.is_simple and accessed_type(access) is type


@final
class _Cell:
    def __init__(self, store: Instruction) -> None:
        self.pointer = store.inputs[1]
        self.type = store.inputs[0].type
        self.loads: list[Instruction] = []
        self.stores: list[Instruction] = []
        self.tags: Attachment | None = metadata.only(store.attachments, ["tbaa"])
        # May the loop read it in another way? Then its stores must stay.
        self.is_observed = False


@final
class CellPromoter:
    def __init__(self, aliases: AliasAnalysis, may_speculate: bool) -> None:
        self.aliases = aliases
        self.may_speculate = may_speculate
        # Each maps to itself: a set that keeps its order.
        self.slots: dict[Value, Instruction] = {}

    def forget_slots(self, accesses: Accesses) -> None:
        """They are no memory that anything else could reach."""
        if self.slots:
            accesses.writers = [each for each in accesses.writers if _pointer_of(each) not in self.slots]
            accesses.readers = [each for each in accesses.readers if _pointer_of(each) not in self.slots]

    def promote(self, loop: Loop, accesses: Accesses, sure: set[Instruction]) -> int:
        """Returns how many cells it promoted."""
        promoted = 0
        seen: set[Value] = set()
        for store in accesses.writers.copy() if accesses.lists_all_writers else []:
            if store.opcode != op.STORE or loop.defines(store.inputs[1]):
                continue
            pointer = store.inputs[1]
            if pointer not in seen and pointer not in self.slots and not is_swift_error(pointer):
                seen.add(pointer)
                cell = self._survey(store, loop, accesses)
                if cell is not None and self._promote(cell, loop, accesses, sure):
                    self.forget_slots(accesses)
                    promoted += 1
        return promoted

    def _survey(self, store: Instruction, loop: Loop, accesses: Accesses) -> _Cell | None:
        """None if something else may write the cell."""
        cell = _Cell(store)
        if cell.type.is_aggregate or cell.type.kind >= types.FUNCTION or cell.type is types.X86_AMX:
            return None
        readers = [reader for reader in accesses.readers if loop.contains(reader.block)]
        for access in accesses.writers + readers:
            if _is_plain(access, cell.pointer, cell.type):
                (cell.loads if access.opcode == op.LOAD else cell.stores).append(access)
                cell.tags = metadata.common(cell.tags, access.attachments)
        location = Location(cell.pointer, access_size(cell.type, store.layout), cell.tags)
        cell.is_observed = not accesses.lists_all_readers
        for access in accesses.writers + readers:
            if not _is_plain(access, cell.pointer, cell.type) and self.aliases.may_touch(access, location):
                if self.aliases.may_write(access, location):
                    return None
                cell.is_observed = True
        return cell

    def _last_store(self, cell: _Cell, loop: Loop, accesses: Accesses) -> Instruction | None:
        """A store that has run whichever way the loop is left, if the exits can stand in for all the stores."""
        if cell.is_observed or (accesses.may_stop and not is_alloca(underlying_object(cell.pointer))):
            return None
        # A coroutine leaves the loop when it suspends, and its frame may be gone by then.
        if accesses.may_stop and loop.header.function.has_attribute("presplitcoroutine"):
            return None
        exiting = loop.exiting_blocks()
        if not 0 < len(exiting) <= _MAX_EXITS or not loop.is_simplified():
            return None
        for exit in loop.exit_blocks():
            if exit.insertion_point() is None:
                return None
        for store in cell.stores:
            if dominates_all(store.block, exiting):
                return store
        return None

    def _first_access(self, cell: _Cell, end: Instruction, sure: set[Instruction]) -> Instruction | None:
        """An access that shows the cell to be there before the loop."""
        for access in cell.loads + cell.stores:
            if access in sure:
                return access
        for load in cell.loads if self.may_speculate else []:
            if is_safe_to_speculate(load, end):
                return load
        return None

    def _promote(self, cell: _Cell, loop: Loop, accesses: Accesses, sure: set[Instruction]) -> bool:
        end = loop.entries[0].terminator
        first = self._first_access(cell, end, sure) if cell.loads else None
        if cell.loads and first is None:
            return False
        last = self._last_store(cell, loop, accesses)
        if first is None and last is None:
            return False
        slot = _builder(end.function.entry.first_non_phi()).alloca(cell.type)
        self.slots[slot] = slot
        if first is not None:
            name = cell.pointer.name and cell.pointer.name + ".promoted"
            initial = _builder(end).load(cell.type, cell.pointer, first.align, 0, name)
            initial.attachments = cell.tags if first in sure else None
            _builder(end).store(initial, slot)
        for load in cell.loads:
            load.set_operand(0, slot)
            load.attachments = None
        for store in cell.stores:
            if last is None:
                Builder(store).store(store.inputs[0], slot)
            else:
                store.set_operand(1, slot)
        if last is not None:
            for exit in loop.exit_blocks():
                builder = Builder(exit.insertion_point() or exit.terminator)
                builder.location = last.location if len(cell.stores) == 1 else None
                builder.store(builder.load(cell.type, slot), cell.pointer, last.align).attachments = cell.tags
        return True

    def finish(self) -> None:
        if self.slots:
            Promoter(self.aliases.function, PassContext([])).promote(list(self.slots.values()), False)


def _builder(before: Instruction) -> Builder:
    builder = Builder(before)
    builder.location = None
    return builder
