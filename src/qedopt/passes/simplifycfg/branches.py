"""Terminators whose way is known, or that choose between fewer blocks than they list."""

from __future__ import annotations

from typing import Final

from qedopt.analysis.compares import implied_condition
from qedopt.evaluate.folding import fold
from qedopt.ir import constants, types
from qedopt.ir import opcodes as op
from qedopt.ir.block import Block
from qedopt.ir.constants import BlockAddress, ConstantInt
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value
from qedopt.passes.simplifycfg import weights
from qedopt.passes.simplifycfg.editor import Editor, edge_counts

# How many branches above one are asked whether they decide it.
_MAX_DOMINATING_BRANCHES: Final = 3


def make_branch(condition: Value, if_true: Block, if_false: Block) -> Instruction:
    """In no block yet."""
    if if_true is if_false:
        return Instruction(op.JUMP, types.VOID, [if_true])
    return Instruction(op.BR, types.VOID, [condition, if_true, if_false])


def _folded(value: Value) -> Value:
    """The constant that an instruction gives, if its operands have become constants."""
    if not isinstance(value, Instruction) or not op.is_pure(value.opcode) or not value.inputs[0].is_constant:
        return value
    # Of undef, it may give any constant, but must give its other users the same.
    if value.opcode == op.FREEZE and value.use_count > 1 and not isinstance(value.inputs[0], ConstantInt):
        return value
    return fold(value) or value


def _target_of(terminator: Instruction, value: Value) -> Block | None:
    """Where a branch, switch or indirectbr goes if its operand has this value."""
    operands = terminator.inputs
    if isinstance(value, BlockAddress):
        target = value.block
        return target if terminator.opcode == op.INDIRECTBR and target is not None and terminator.uses(target) else None
    if not isinstance(value, ConstantInt):
        return None
    if terminator.opcode == op.BR:
        return terminator.block_operand(1 if value.value else 2)
    for index in range(2, len(operands), 2):
        if operands[index] is value:
            return terminator.block_operand(index + 1)
    return terminator.block_operand(1)


def fold_constant(editor: Editor, block: Block, terminator: Instruction) -> bool:
    """For a branch, switch or indirectbr."""
    operands = terminator.inputs
    if terminator.opcode == op.BR and operands[1] is operands[2]:
        editor.end_with_jump(block, terminator.block_operand(1))
        return True
    value = _folded(operands[0])
    if not value.is_constant:
        return False
    target = _target_of(terminator, value)
    if target is not None:
        editor.end_with_jump(block, target)
    elif constants.is_undef_or_poison(value) or isinstance(value, BlockAddress):
        editor.end_with_unreachable(block)
    else:
        return False
    return True


def fold_implied(editor: Editor, block: Block, branch: Instruction) -> bool:
    """A branch is decided by one that must have been taken to get here."""
    below = block
    for _turn in range(_MAX_DOMINATING_BRANCHES):
        above = below.sole_user()
        if above is None or above is branch:
            return False
        if above.opcode == op.BR and _may_be_related(above.inputs[0], branch.inputs[0]):
            truth = implied_condition(above.inputs[0], branch.inputs[0], above.inputs[1] is below, True)
            if truth is not None:
                editor.end_with_jump(block, branch.block_operand(1 if truth else 2))
                return True
        below = above.block
    return False


def _may_be_related(first: Value, second: Value) -> bool:
    """A quick way out for most pairs of compares, which are about different things."""
    if not isinstance(first, Instruction) or not isinstance(second, Instruction):
        return True
    if first.opcode != op.ICMP or second.opcode != op.ICMP:
        return True
    for ours in first.inputs:
        for theirs in second.inputs:
            if not ours.is_constant and (_stems_from(ours, theirs) or _stems_from(theirs, ours)):
                return True
    return False


def _stems_from(value: Value, other: Value) -> bool:
    """Is it the other value, or one step of arithmetic from it or from its first operand?"""
    if value is other:
        return True
    if not isinstance(value, Instruction) or not op.is_pure(value.opcode):
        return False
    base = other.inputs[0] if isinstance(other, Instruction) and op.is_pure(other.opcode) else other
    for operand in value.inputs:
        if not operand.is_constant and (operand is other or operand is base):
            return True
    return False


def branch_on_select(editor: Editor, block: Block, terminator: Instruction) -> bool:
    """A switch or indirectbr on a select of two constants is a branch on the select's condition."""
    select = terminator.inputs[0]
    if not isinstance(select, Instruction) or select.opcode != op.SELECT:
        return False
    if_true = _target_of(terminator, select.inputs[1])
    if_false = _target_of(terminator, select.inputs[2])
    if if_true is None or if_false is None:
        if not isinstance(select.inputs[1], BlockAddress) or not isinstance(select.inputs[2], BlockAddress):
            return False
        # A jump to a block that is not listed is undefined.
        listed = if_true or if_false
        if listed is None:
            editor.end_with_unreachable(block)
        else:
            editor.end_with_jump(block, listed)
        return True
    branch = make_branch(select.inputs[0], if_true, if_false)
    if branch.opcode == op.BR:
        weights.copy_hints(select, branch)
    editor.set_terminator(block, branch)
    return True


def prune_indirect(editor: Editor, block: Block, terminator: Instruction) -> bool:
    """An indirectbr needs each block once, and only those whose address is taken."""
    targets: list[Value] = [target for target in edge_counts(terminator.successors()) if target.address is not None]
    if not targets:
        editor.end_with_unreachable(block)
    elif len(targets) == 1:
        editor.set_terminator(block, Instruction(op.JUMP, types.VOID, targets))
    elif len(targets) < len(terminator.inputs) - 1:
        editor.set_terminator(block, Instruction(op.INDIRECTBR, types.VOID, [terminator.inputs[0], *targets]))
    else:
        return False
    return True
