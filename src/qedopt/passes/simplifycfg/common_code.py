"""Code that every way through a branch has in common is hoisted above it, or sunk to where the ways meet."""

from __future__ import annotations

from typing import Final

from qedopt.analysis.declared import is_swift_error
from qedopt.ir import intrinsics, types
from qedopt.ir import opcodes as op
from qedopt.ir.block import Block
from qedopt.ir.builder import Builder
from qedopt.ir.effects import is_tied_to_return
from qedopt.ir.function import Function
from qedopt.ir.instruction import Instruction
from qedopt.ir.types import is_token_like
from qedopt.ir.values import InlineAssembly, Value
from qedopt.passes.simplifycfg.combining import can_combine, combine, needs_select
from qedopt.passes.simplifycfg.editor import Editor, edge_counts, has_phis, is_dead_end
from qedopt.passes.simplifycfg.speculation import choose

_MAX_SELECTS: Final = 3
_MAX_SINKING_BLOCKS: Final = 32
_PINNED_ATTRIBUTES: Final = ["immarg", "swifterror", "inalloca", "preallocated"]


def hoist_common(editor: Editor, block: Block, terminator: Instruction) -> bool:
    """Arms that are wholly alike are always hoisted; a common start only with `hoist-common-insts`."""
    first = terminator.block_operand(1).first
    second = terminator.block_operand(len(terminator.inputs) - 1).first
    if first is None or second is None or (first.opcode != second.opcode and first.opcode != op.UNREACHABLE):
        return False
    arms: list[Block] = []
    for arm, edges in edge_counts(terminator.successors()).items():
        if is_dead_end(arm):
            continue
        if arm.use_count != edges or arm is block or has_phis(arm):
            return False
        arms.append(arm)
    if len(arms) < 2:
        return False
    twins: dict[Value, Value] = {}
    rows = _common_rows(arms, twins)
    is_whole = len(rows) > 0 and rows[-1][0].next is None
    if is_whole and not _can_share_exit(editor, terminator, arms, twins):
        is_whole = False
        rows.pop()
    if not is_whole:
        rows = _before_pinned_call(rows)
        if not rows or not editor.options.hoist_common:
            return False
    for row in rows:
        for other in row[1:]:
            combine(row[0], other)
        if row[0].next is not None:
            _hoist_row(row, terminator)
    if is_whole:
        _hoist_exit(editor, terminator, rows[-1])
    return True


def _common_rows(arms: list[Block], twins: dict[Value, Value]) -> list[list[Instruction]]:
    """The instructions that the arms start with alike. `twins` gets the one of the first arm for each other one."""
    rows: list[list[Instruction]] = []
    row = [arm.first_non_phi() for arm in arms]
    while len(row) == len(arms):
        for other in row[1:]:
            if not can_combine(row[0], other) or not _same_operands(row[0], other, twins):
                return rows
            twins[other] = row[0]
        rows.append(row)
        row = [instruction.next for instruction in row if instruction.next is not None]
    return rows


def _same_operands(first: Instruction, second: Instruction, twins: dict[Value, Value]) -> bool:
    operands = [twins.get(operand, operand) for operand in second.inputs]
    if operands == list(first.inputs):
        return True
    if not op.is_commutative(first.opcode) and not intrinsics.is_commutative(first.operation):
        return False
    operands[0], operands[1] = operands[1], operands[0]
    return operands == list(first.inputs) and (first.opcode != op.CALL or not first.site.attributes.parameters)


def _before_pinned_call(rows: list[list[Instruction]]) -> list[list[Instruction]]:
    """A token may allow only one user of a kind, and each arm would keep its own."""
    for index in range(len(rows)):
        if is_tied_to_return(rows[index][0]) or rows[index][0].type is types.TOKEN:
            return rows[:index]
    return rows


def _can_share_exit(editor: Editor, terminator: Instruction, arms: list[Block], twins: dict[Value, Value]) -> bool:
    """Values that the arms give to phis must be the same, or fit for a select before the common terminator."""
    end = arms[0].terminator
    selects = 0
    for target in edge_counts(end.successors()):
        for phi in target.phis():
            ours = editor.slots.value(phi, arms[0])
            for arm in arms[1:]:
                theirs = editor.slots.value(phi, arm)
                if twins.get(theirs, theirs) is ours:
                    continue
                if terminator.opcode != op.BR or ours is end or theirs is arm.last or phi.type.kind == types.SPECIAL:
                    return False
                selects += needs_select(ours, theirs)
    # Empty arms are a matter for speculation, which knows when a branch is better.
    return selects == 0 or (selects <= _MAX_SELECTS and (end is not arms[0].first or end.opcode != op.JUMP))


def _hoist_row(row: list[Instruction], terminator: Instruction) -> None:
    kept = row[0]
    # The arms' debug records may differ, so they stay where they are.
    kept.move_before(terminator)
    for other in row[1:]:
        other.replace_and_erase(kept)


def _hoist_exit(editor: Editor, terminator: Instruction, ends: list[Instruction]) -> None:
    arm = ends[0].block
    end = ends[0].clone()
    end.name = ends[0].name
    location = end.location
    targets = list(edge_counts(end.successors()))
    for target in targets:
        for phi in target.phis():
            ours = editor.slots.value(phi, arm)
            theirs = editor.slots.value(phi, ends[1].block)
            if ours is not theirs and ours is not ends[0]:
                editor.set_entries(phi, arm, choose(terminator, ours, theirs, phi.flags))
    for old in ends:
        old.replace_all_uses_with(end)
    editor.set_terminator(terminator.block, end, dict.fromkeys(targets, arm))
    end.location = location


def sink_common(editor: Editor, join: Block) -> bool:
    """Sink the last instruction of each block that jumps here, if they differ in one operand at most."""
    if join.use_count < 2 or join.use_count > _MAX_SINKING_BLOCKS or join in editor.headers:
        return False
    row: list[Instruction] = []
    for jump in join.users():
        if jump.opcode != op.JUMP or jump.previous is None or (row and not can_combine(row[0], jump.previous)):
            return False
        row.append(jump.previous)
    kept = row[0]
    differing = differing_operands(row)
    if differing is None or len(differing) > 1 or kept.opcode == op.ALLOCA or kept.type is types.TOKEN:
        return False
    phi = kept.sole_user()
    for instruction in row:
        if instruction.use_count != (0 if phi is None else 1) or instruction.sole_user() is not phi:
            return False
        if phi is not None and (phi.opcode != op.PHI or phi.block is not join):
            return False
    for index in differing:
        if _needs_known_operand(row, index):
            return False
    gather_operands(row, differing, join)
    kept.move_before(join.first_non_phi())
    if phi is not None:
        phi.replace_and_erase(kept)
    for other in row[1:]:
        combine(kept, other)
        other.erase()
    return True


def _needs_known_operand(row: list[Instruction], index: int) -> bool:
    """A phi would be legal, but would hide a stack slot from sroa, or a constant divisor from the back end."""
    for instruction in row:
        operand = instruction.inputs[index]
        if isinstance(operand, Instruction) and operand.opcode == op.ALLOCA:
            return True
        if operand.is_constant and op.is_division(instruction.opcode):
            return True
    return False


def differing_operands(row: list[Instruction]) -> list[int] | None:
    """The positions, successors aside, in which like instructions differ. None if one of them cannot take a phi."""
    differing: list[int] = []
    for index in range(len(row[0].inputs)):
        operand = row[0].inputs[index]
        if isinstance(operand, Block) or all(other.inputs[index] is operand for other in row):
            continue
        for instruction in row:
            if not _takes_variable(instruction, index):
                return None
        differing.append(index)
    return differing


def _takes_variable(instruction: Instruction, index: int) -> bool:
    operand = instruction.inputs[index]
    if operand.type.kind == types.SPECIAL or isinstance(operand, InlineAssembly) or is_swift_error(operand):
        return False
    if is_token_like(operand.type):
        return False
    if not op.is_call(instruction.opcode):
        is_index = instruction.opcode == op.GETELEMENTPTR and index > 1
        return not operand.is_constant or not (is_index or (instruction.opcode == op.SHUFFLEVECTOR and index == 2))
    callee = instruction.callee
    if index == len(instruction.inputs) - 1:
        return not operand.is_constant
    if index >= instruction.site.argument_count:
        return not operand.is_constant
    if isinstance(callee, InlineAssembly) or instruction.operation in (
        intrinsics.LIFETIME_START,
        intrinsics.LIFETIME_END,
    ):
        return False
    if isinstance(callee, Function) and callee.is_reserved and not callee.intrinsic:
        return False
    for name in _PINNED_ATTRIBUTES:
        if instruction.parameter_attribute(index, name) is not None:
            return False
    return instruction.operation != intrinsics.THREADLOCAL_ADDRESS


def gather_operands(row: list[Instruction], differing: list[int], join: Block) -> None:
    """Make the first of the row use phis, in `join`, of the operands that differ."""
    for index in differing:
        phi = Builder(join).phi(row[0].inputs[index].type)
        for instruction in row:
            phi.add_incoming(instruction.inputs[index], instruction.block)
        row[0].set_operand(index, phi)
