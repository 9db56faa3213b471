"""Moves to the preheader what gives the same result in every iteration."""

from __future__ import annotations

from typing import Final, final

from qedopt.analysis.alias.locations import access_size
from qedopt.analysis.alias.objects import is_constant_memory
from qedopt.analysis.alias.queries import AliasAnalysis
from qedopt.analysis.loops import Loop
from qedopt.analysis.speculation import is_safe_to_speculate
from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir import types
from qedopt.ir.block import Block
from qedopt.ir.effects import always_continues, has_side_effects, may_read_memory
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value
from qedopt.passes.loops.accesses import Accesses
from qedopt.passes.loops.copying import can_copy

# How many loops one instruction may leave, so that a deep nest takes linear time.
_MAX_MOVES: Final = 16


@final
class Hoister:
    def __init__(self, aliases: AliasAnalysis, may_speculate: bool, slots: dict[Value, Instruction]) -> None:
        self.aliases = aliases
        self.may_speculate = may_speculate
        self.slots = slots
        # The loads and stores of the last loop that are sure to run once it is entered.
        self.sure_accesses: set[Instruction] = set()
        self._moves: dict[Instruction, int] = {}

    def hoist(self, loop: Loop, accesses: Accesses) -> int:
        """Inner loops have been done, so only its own blocks are looked at. Returns how many instructions moved."""
        self.sure_accesses.clear()
        end = loop.entries[0].terminator
        moved = 0
        # Is there no way to leave, or to stay for ever, in the blocks so far?
        goes_on = True
        for block in loop.own_blocks():
            is_on_every_path = goes_on and loop.nest.tree.dominates(block, loop.latches[0])
            following = block.first
            while following is not None:
                instruction = following
                following = instruction.next
                is_sure = goes_on and is_on_every_path
                if self._can_move(instruction, loop, accesses, is_sure):
                    instruction.move_before(end)
                    if _may_capture(instruction):
                        # What is known of the first escape of an object may no longer hold.
                        self.aliases.forget()
                    if not is_sure:
                        instruction.drop_undefined_behaviour_hints()
                    # Its line would make a debugger jump about, but a call needs one to be inlined.
                    if instruction.opcode != op.CALL:
                        instruction.location = None
                    self._moves[instruction] = self._moves.get(instruction, 0) + 1
                    moved += 1
                elif goes_on and not op.is_pure(instruction.opcode):
                    if is_sure and instruction.opcode in (op.LOAD, op.STORE):
                        self.sure_accesses.add(instruction)
                    goes_on = always_continues(instruction)
            goes_on = goes_on and _stays_at_level(block, loop)
        return moved

    def _can_move(self, instruction: Instruction, loop: Loop, accesses: Accesses, is_sure: bool) -> bool:
        opcode = instruction.opcode
        if not (op.is_pure(opcode) or opcode == op.LOAD or opcode == op.CALL) or not (is_sure or self.may_speculate):
            return False
        for operand in instruction.inputs:
            if isinstance(operand, Instruction) and (operand.block is instruction.block or loop.defines(operand)):
                return False
        if instruction.use_count == 0 or self._moves.get(instruction, 0) >= _MAX_MOVES:
            return False
        if opcode == op.CALL and not _is_invariant_call(instruction, accesses):
            return False
        if not is_sure and not is_safe_to_speculate(instruction, loop.entries[0].terminator):
            return False
        return opcode != op.LOAD or self._is_invariant_load(instruction, accesses)

    def _is_invariant_load(self, load: Instruction, accesses: Accesses) -> bool:
        pointer = load.inputs[0]
        if load.flags & fl.VOLATILE or load.ordering > fl.UNORDERED or pointer in self.slots:
            return False
        if is_constant_memory(pointer) or load.metadata("invariant.load") is not None:
            return True
        if not accesses.lists_all_writers:
            return False
        location = accesses.location(pointer, access_size(load.type, load.layout), load)
        writers = accesses.writers
        for index, writer in enumerate(writers):
            if self.aliases.may_write(writer, location):
                # It is likely to stop the next load too.
                writers[index] = writers[0]
                writers[0] = writer
                return False
        return True


def _may_capture(instruction: Instruction) -> bool:
    opcode = instruction.opcode
    if opcode in (op.LOAD, op.GETELEMENTPTR, op.ICMP, op.SELECT):
        return False
    for operand in instruction.inputs:
        if operand.type.is_pointer and not operand.is_constant:
            return True
    return False


def _is_invariant_call(call: Instruction, accesses: Accesses) -> bool:
    if has_side_effects(call) or call.site.bundles or call.type is types.VOID or not can_copy(call):
        return False
    # A coroutine may go on in another thread, where even a call that reads nothing gives another result.
    if call.function.has_attribute("presplitcoroutine") or call.has_function_attribute("strictfp"):
        return False
    return not may_read_memory(call) or (accesses.lists_all_writers and not accesses.writers)


def _stays_at_level(block: Block, loop: Loop) -> bool:
    for successor in block.terminator.inputs:
        if isinstance(successor, Block) and loop.nest.loop_of(successor) is not loop:
            return False
    return True
