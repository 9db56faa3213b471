"""loop-rotate: turns `while (c) body` into `if (c) do body while (c)`, by copying the header in front of the loop.

The body is then sure to run once the loop is entered, which licm and loop-idiom need. It leaves a loop alone if its
latch is an exit already, if its header is large, cannot be copied or ends in no two-way exit, or if it is irreducible.
"""

from __future__ import annotations

from typing import Final, final

from qedopt.analysis.loops import Loop, LoopNest, loop_nest
from qedopt.ir import constants, intrinsics
from qedopt.ir import opcodes as op
from qedopt.ir.block import Block
from qedopt.ir.builder import Builder
from qedopt.ir.cfg import replace_terminator, replace_with_jump
from qedopt.ir.constants import ConstantInt
from qedopt.ir.effects import is_removable
from qedopt.ir.function import Function
from qedopt.ir.instruction import Instruction
from qedopt.ir.metadata import DebugRecord
from qedopt.ir.values import Value
from qedopt.passes.context import PassContext
from qedopt.passes.instsimplify import simplify
from qedopt.passes.joining import merge_into_predecessors
from qedopt.passes.loops.copying import can_copy, code_size, copy_records, copy_with
from qedopt.passes.loops.lcssa import prepare_loops
from qedopt.passes.loops.parameters import check_switches

_MAX_HEADER_SIZE: Final = 16


def check_parameters(parameters: list[str]) -> None:
    check_switches("loop-rotate", parameters, ["header-duplication", "prepare-for-lto", "check-exit-count"])


def _is_top_tested(loop: Loop) -> bool:
    branch = loop.header.terminator
    if branch.opcode != op.BR or loop.is_irreducible:
        return False
    if loop.contains(branch.block_operand(1)) == loop.contains(branch.block_operand(2)):
        return False
    latch = loop.latch
    if latch is not None:
        for successor in latch.successors():
            if not loop.contains(successor):
                return False
    size = 0
    for instruction in loop.header.instructions:
        size += code_size(instruction)
        if (
            size > _MAX_HEADER_SIZE
            or not can_copy(instruction)
            or instruction.operation == intrinsics.NOALIAS_SCOPE_DECL
        ):
            return False
    return True


def _body_side(loop: Loop) -> int:
    return 1 if loop.contains(loop.header.terminator.block_operand(1)) else 2


def _has_shape(loop: Loop) -> bool:
    body = loop.header.terminator.block_operand(_body_side(loop))
    if loop.preheader is None or loop.header.use_count != 2 or loop.header.address is not None:
        return False
    # Two loops that share a latch share its `!llvm.loop` too.
    return body.use_count == 1 and loop.nest.loop_of(loop.latches[0]) is loop


@final
class _Rotator:
    """It adds no block, and takes outer and earlier loops first, so the nest and LCSSA form hold for those to come."""

    def __init__(self, nest: LoopNest) -> None:
        self.nest = nest
        self._places: dict[DebugRecord, Block] = {}
        for block in nest.order:
            instruction = block.first
            while instruction is not None:
                if instruction.records is not None:
                    self._place(instruction.records, block)
                instruction = instruction.next

    def _place(self, records: list[DebugRecord], block: Block) -> None:
        for record in records:
            self._places[record] = block

    def rotate(self, loop: Loop) -> None:
        header = loop.header
        preheader = loop.entries[0]
        branch = header.terminator
        side = _body_side(loop)
        body = branch.block_operand(side)
        exit = branch.block_operand(3 - side)
        for phi in body.phis():
            phi.replace_and_erase(phi.inputs[0])
        first = self._copy_header(header, preheader)
        for phi in exit.phis():
            value = phi.incoming_value(header)
            phi.add_incoming(first.get(value, value), preheader)
        for instruction in reversed(header.instructions):
            if instruction in first:
                self._carry(instruction, first[instruction], loop, body)
        guard = copy_with(branch, first)
        replace_terminator(preheader, guard)
        guard.location = branch.location
        for phi in header.phis():
            phi.replace_and_erase(phi.incoming_value(loop.latches[0]))
        condition = guard.inputs[0]
        if isinstance(condition, ConstantInt) and guard.successor_for(condition) is body:
            replace_with_jump(preheader, body)
        backedge = loop.latches[0].terminator
        branch.set_metadata("llvm.loop", backedge.metadata("llvm.loop"))
        backedge.set_metadata("llvm.loop", None)

    def _copy_header(self, header: Block, preheader: Block) -> dict[Value, Value]:
        """Returns the values of its first run. What is the same in every run leaves the header."""
        first: dict[Value, Value] = {}
        end = preheader.terminator
        records = end.records or []
        end.records = None
        for instruction in header.instructions:
            copy_records(instruction, first, records)
            if instruction.opcode == op.PHI:
                first[instruction] = instruction.incoming_value(preheader)
            elif instruction.next is not None:
                copy = copy_with(instruction, first)
                copy.insert_before(end)
                found = simplify(copy) if is_removable(copy) else None
                if found is not None:
                    copy.erase()
                elif records:
                    self._place(records, preheader)
                    copy.records = records
                    records = []
                first[instruction] = found or copy
        self._place(records, preheader)
        end.records = records or None
        for instruction in header.instructions:
            if op.is_pure(instruction.opcode) and not _uses_values_of(instruction, header):
                instruction.replace_and_erase(first[instruction])
        return first

    def _carry(self, value: Instruction, first: Value, loop: Loop, body: Block) -> None:
        """The rest of the loop now sees a value of the header through a phi in the body."""
        header = loop.header
        phi: Instruction | None = None
        for user in value.users():
            for index in range(len(user.inputs)):
                if user.inputs[index] is not value:
                    continue
                if (user.incoming[index] if user.opcode == op.PHI else user.block) is header:
                    continue
                if phi is None:
                    phi = Builder(body).phi(value.type, value.name)
                    phi.add_incoming(first, loop.entries[0])
                    phi.add_incoming(value, header)
                user.set_operand(index, phi)
        for watcher in value.watchers or []:
            place = None if watcher.record is None else self._places.get(watcher.record)
            if watcher.value is value and place is not header:
                is_carried = place is not None and loop.contains(place)
                watcher.point_at(phi if phi is not None and is_carried else constants.poison(value.type))


def _uses_values_of(instruction: Instruction, block: Block) -> bool:
    for operand in instruction.inputs:
        if isinstance(operand, Instruction) and operand.block is block:
            return True
    return False


def run(function: Function, context: PassContext) -> bool:
    if "no-header-duplication" in context.parameters or function.has_attribute("minsize"):
        return False
    if not [loop for loop in loop_nest(function).loops if _is_top_tested(loop)]:
        return False
    changed = prepare_loops(function)
    nest = loop_nest(function)
    loops = [loop for loop in nest.loops if _is_top_tested(loop) and _has_shape(loop)]
    rotator = _Rotator(nest)
    function.is_being_reshaped = True
    for loop in loops:
        rotator.rotate(loop)
        context.count("loops rotated")
    function.is_being_reshaped = False
    merge_into_predecessors([loop.header for loop in loops])
    return changed or len(loops) > 0
