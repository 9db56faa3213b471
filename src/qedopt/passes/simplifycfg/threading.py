"""Jump threading: the edges on which a small block's branch is decided get a copy of the block without it."""

from __future__ import annotations

from typing import Final

from qedopt.ir import intrinsics, types
from qedopt.ir import opcodes as op
from qedopt.ir.block import Block
from qedopt.ir.builder import Builder
from qedopt.ir.constants import ConstantInt
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value
from qedopt.passes.instsimplify import simplify
from qedopt.passes.simplifycfg.combining import copy_records
from qedopt.passes.simplifycfg.editor import Editor, is_plain_branch, stays_local

_MAX_COPIED: Final = 10
_MAX_PHIS: Final = 32


def thread_known_edges(editor: Editor, block: Block, branch: Instruction) -> bool:
    condition = branch.inputs[0]
    is_local = isinstance(condition, Instruction) and condition.block is block
    if block.use_count < 2 or (not is_local and condition.use_count < 2):
        return False
    if isinstance(condition, Instruction) and is_local and condition.opcode != op.PHI:
        return False
    # A way past the header would be a second way into the loop.
    if block in editor.headers:
        return False
    sides: list[list[Block]] = [[], []]
    for source in block.predecessors():
        truth = _truth_on_edge(editor, condition, source, block)
        if truth is not None and is_plain_branch(source.terminator):
            sides[0 if truth else 1].append(source)
    side = 0 if sides[0] else 1
    if not sides[side] or not _can_copy(editor, block):
        return False
    _thread(editor, block, sides[side], branch.block_operand(side + 1))
    return True


def _truth_on_edge(editor: Editor, condition: Value, source: Block, block: Block) -> bool | None:
    if isinstance(condition, Instruction) and condition.block is block:
        condition = editor.slots.value(condition, source)
    if isinstance(condition, ConstantInt):
        return condition.value != 0
    above = source.terminator
    if above.opcode == op.BR and above.inputs[0] is condition and above.inputs[1] is not above.inputs[2]:
        return above.inputs[1] is block
    return None


def _can_copy(editor: Editor, block: Block) -> bool:
    phis = 0
    others = 0
    instruction = block.first
    while instruction is not None and instruction.next is not None:
        if instruction.opcode == op.PHI:
            phis += 1
        else:
            others += 1
        if phis > _MAX_PHIS or others > _MAX_COPIED or instruction.type is types.TOKEN:
            return False
        if instruction.opcode == op.ALLOCA or instruction.operation == intrinsics.NOALIAS_SCOPE_DECL:
            return False
        if instruction.opcode == op.CALL:
            if instruction.has_function_attribute("convergent") or instruction.has_function_attribute("noduplicate"):
                return False
        if not stays_local(editor, instruction):
            return False
        instruction = instruction.next
    return True


def _thread(editor: Editor, block: Block, sources: list[Block], target: Block) -> None:
    """`sources` has one entry for each edge."""
    branch = block.terminator
    copy = editor.add_block(target.name and target.name + ".critedge", target)
    jump = Builder(copy).jump(target)
    jump.location = branch.location
    jump.set_metadata("llvm.loop", branch.metadata("llvm.loop"))
    twins: dict[Value, Value] = {}
    for instruction in block.instructions:
        if instruction.opcode == op.PHI:
            twins[instruction] = _copy_phi(editor, instruction, sources, jump)
            continue
        twin = jump
        if instruction is not branch:
            twin = instruction.clone()
            twin.name = instruction.name
            twin.set_operands([twins.get(operand, operand) for operand in twin.inputs])
            twin.insert_before(jump)
        copy_records(instruction, twin, twins)
        twins[instruction] = twin
    for phi in target.phis():
        value = editor.slots.value(phi, block)
        editor.slots.add(phi, twins.get(value, value), copy)
    for source in sources:
        editor.move_edge(source, block, copy)
    for twin in copy.instructions:
        simpler = simplify(twin) if op.is_pure(twin.opcode) else None
        if simpler is not None:
            editor.replace(twin, simpler)
    for twin in copy.instructions:
        editor.erase_if_dead(twin)


def _copy_phi(editor: Editor, phi: Instruction, sources: list[Block], jump: Instruction) -> Value:
    values = [editor.slots.value(phi, source) for source in sources]
    if values.count(values[0]) == len(values):
        return values[0]
    twin = Instruction(op.PHI, phi.type, values, phi.flags)
    twin.details = sources.copy()
    twin.name = phi.name
    twin.insert_before(jump)
    return twin
