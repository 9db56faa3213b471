"""Moves an instruction down to the one block that uses it, so that other paths do not pay for it."""

from __future__ import annotations

from typing import Final

from qedopt.ir import opcodes as op
from qedopt.ir import types
from qedopt.ir.block import Block
from qedopt.ir.effects import has_side_effects, may_read_memory, may_write_memory
from qedopt.ir.instruction import Instruction
from qedopt.ir.salvage import salvage_debug_uses
from qedopt.ir.values import Value
from qedopt.passes.worklist import Worklist

_MAX_USES: Final = 8
_MAX_SCAN: Final = 32


def _user_block(instruction: Instruction) -> Block | None:
    """The one block, other than its own, in which it is used. A phi uses a value at the end of a predecessor."""
    first = instruction.user_entry(0)
    if first is None or first.block is instruction.block or instruction.use_count > _MAX_USES:
        return None
    found: Block | None = None
    for index in range(instruction.use_count):
        user = instruction.user(index)
        block = user.block
        if user.opcode == op.PHI:
            if len(user.inputs) > _MAX_SCAN or user.uses_of(instruction) > 1:
                return None
            block = user.incoming[user.index_of(instruction)]
        if block is instruction.block or (found is not None and block is not found):
            return None
        found = block
    return found


def _memory_stays(instruction: Instruction) -> bool:
    later = instruction.next
    for _turn in range(_MAX_SCAN):
        if later is None:
            return True
        if may_write_memory(later):
            break
        later = later.next
    return False


def sink(worklist: Worklist, instruction: Instruction) -> Value | None:
    target = _user_block(instruction)
    opcode = instruction.opcode
    if target is None or not (op.is_pure(opcode) or opcode == op.LOAD or opcode == op.CALL):
        return None
    # Either way the target runs no more often than the instruction did.
    is_next = target.single_predecessor() is instruction.block
    if not worklist.is_live(target) or not (is_next or target.terminator.opcode in (op.RET, op.UNREACHABLE, op.RESUME)):
        return None
    if not op.is_pure(opcode):
        if has_side_effects(instruction) or instruction.type is types.TOKEN:
            return None
        if opcode == op.CALL and (instruction.has_function_attribute("convergent") or instruction.site.bundles):
            return None
        # A coroutine may go on in another thread, where even a call that reads nothing gives another result.
        if opcode == op.CALL and instruction.function.has_attribute("presplitcoroutine"):
            return None
        if may_read_memory(instruction) and not (is_next and _memory_stays(instruction)):
            return None
    place = target.insertion_point()
    first = target.first_non_phi()
    if place is None or (op.is_exception_pad(first.opcode) and (opcode == op.CALL or first.uses(instruction))):
        return None
    if instruction.watchers is not None:
        salvage_debug_uses(instruction)
    instruction.move_before(place)
    for operand in instruction.inputs:
        worklist.push(operand)
    return worklist.did("sink", instruction)
