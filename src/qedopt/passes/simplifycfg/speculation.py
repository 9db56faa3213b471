"""If-conversion: cheap arms of a branch run whichever way it goes, and selects take the place of phis."""

from __future__ import annotations

from typing import Final, final

from qedopt.analysis.speculation import is_safe_to_speculate
from qedopt.ir import constants, effects, intrinsics, types
from qedopt.ir import opcodes as op
from qedopt.ir.block import Block
from qedopt.ir.builder import Builder
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value
from qedopt.passes.instsimplify import simplify
from qedopt.passes.simplifycfg import weights
from qedopt.passes.simplifycfg.combining import gives_way, needs_select, run_early
from qedopt.passes.simplifycfg.editor import Editor, is_private
from qedopt.passes.simplifycfg.stores import overwritten_value
from qedopt.passes.simplifycfg.undefined import is_fatal

# What the arms may cost together, in simple instructions. A single instruction may cost anything.
_BUDGET: Final = 4
_EXPENSIVE: Final = 4
_MAX_SELECTS: Final = 3
# Both limits are lower where the phis have other entries, and so remain.
_SHARED_JOIN_BUDGET: Final = 2
_SHARED_JOIN_SELECTS: Final = 2
_MAX_ARM_LENGTH: Final = 12


def cost(instruction: Instruction) -> int:
    operation = instruction.operation
    if operation == op.BITCAST or operation == op.FREEZE or operation == op.EXTRACTVALUE:
        return 0
    if operation == intrinsics.EXPECT or operation == intrinsics.IS_CONSTANT or operation == intrinsics.OBJECTSIZE:
        return 0
    if operation == op.GETELEMENTPTR:
        for index in range(1, len(instruction.inputs)):
            if not instruction.inputs[index].is_constant:
                return 1
        return 0
    if operation == op.TRUNC or operation == op.PTRTOINT:
        return 0 if instruction.layout.is_native_width(instruction.type.width) else 1
    if operation == op.CALL:
        callee = instruction.called_function
        return 1 if callee is not None and callee.is_reserved else _EXPENSIVE
    if op.is_division(operation) or operation == op.FDIV or operation == op.FREM:
        return _EXPENSIVE
    return _EXPENSIVE if operation >= intrinsics.SIN and operation <= intrinsics.LOG10 else 1


def body_of(block: Block, limit: int) -> list[Instruction] | None:
    """All but the terminator, or None if that is more than `limit` instructions."""
    body: list[Instruction] = []
    instruction = block.first
    while instruction is not None and instruction.next is not None:
        if len(body) == limit:
            return None
        body.append(instruction)
        instruction = instruction.next
    return body


def choose(branch: Instruction, if_true: Value, if_false: Value, flags: int = 0, name: str = "") -> Value:
    """The value that goes with the way that the branch takes, computed before it."""
    if not needs_select(if_true, if_false):
        return if_false if gives_way(if_true, if_false) else if_true
    if if_true is constants.TRUE and if_false is constants.FALSE:
        return branch.inputs[0]
    select = Builder(branch).select(branch.inputs[0], if_true, if_false, flags, name)
    weights.copy_hints(branch, select)
    simpler = simplify(select)
    if simpler is None:
        return select
    select.erase()
    return simpler


def _arm_target(arm: Block, head: Block) -> Block | None:
    jump = arm.last
    if jump is None or jump.opcode != op.JUMP or not is_private(arm, head):
        return None
    return jump.block_operand(0)


@final
class Fork:
    """A branch whose two ways meet again after at most one block each.

    Each side is the block from which that way enters the join: an arm, or the branch's own block.
    """

    def __init__(self, branch: Instruction, true_side: Block, false_side: Block, join: Block) -> None:
        self.branch = branch
        self.true_side = true_side
        self.false_side = false_side
        self.join = join
        self.arms = [side for side in (true_side, false_side) if side is not branch.block]

    def models(self) -> dict[Block, Block]:
        """For a new edge from the branch's block to the join, once `join_values` has run."""
        return {self.join: self.arms[0]}


def find_fork(branch: Instruction) -> Fork | None:
    head = branch.block
    if_true = branch.block_operand(1)
    if_false = branch.block_operand(2)
    after_true = _arm_target(if_true, head)
    after_false = _arm_target(if_false, head)
    if after_true is if_false:
        return Fork(branch, if_true, head, if_false)
    if after_false is if_true:
        return Fork(branch, head, if_false, if_true)
    if after_true is None or after_true is not after_false:
        return None
    return Fork(branch, if_true, if_false, after_true)


def convert_to_selects(editor: Editor, fork: Fork) -> bool:
    branch = fork.branch
    arms = fork.arms
    body: list[Instruction] = []
    for arm in arms:
        part = body_of(arm, _MAX_ARM_LENGTH)
        if part is None or weights.is_predictable(branch, 1 if arm is fork.true_side else 0):
            return False
        body.extend(part)
    hints = _assumptions(body)
    work = [instruction for instruction in body if instruction not in hints] if hints else body
    if not _is_worthwhile(editor, fork, work):
        return False
    old: Value | None = None
    for instruction in work:
        if instruction.opcode == op.STORE and len(arms) == 1 and old is None:
            old = overwritten_value(instruction, branch)
            if old is None:
                return False
        elif not is_safe_to_speculate(instruction, branch):
            return False
    for hint in hints:
        hint.erase()
    for instruction in work:
        if instruction.opcode == op.STORE and old is not None:
            _store_always(instruction, old, branch, arms[0] is fork.true_side)
        else:
            run_early(instruction, branch)
    join_values(editor, fork)
    jump = Instruction(op.JUMP, types.VOID, [fork.join])
    jump.set_metadata("llvm.loop", arms[0].terminator.metadata("llvm.loop"))
    editor.set_terminator(branch.block, jump, fork.models())
    return True


def _is_worthwhile(editor: Editor, fork: Fork, work: list[Instruction]) -> bool:
    is_shared = fork.join.use_count > 2
    budget = _SHARED_JOIN_BUDGET if is_shared else _BUDGET
    if editor.options.speculate_unpredictable and fork.branch.metadata("unpredictable") is not None:
        budget *= 2
    selects = 0
    for instruction in work:
        budget -= cost(instruction)
        selects += instruction.opcode == op.STORE
    if budget < 0 and len(work) > 1:
        return False
    for phi in fork.join.phis():
        selects += needs_select(editor.slots.value(phi, fork.true_side), editor.slots.value(phi, fork.false_side))
        if phi.type is types.X86_AMX:
            return False
    if not editor.options.speculate:
        return not work and selects == 0
    return selects <= (_SHARED_JOIN_SELECTS if is_shared else _MAX_SELECTS)


def _assumptions(body: list[Instruction]) -> list[Instruction]:
    """The assumptions, and what serves only them, last first. They hold in one arm alone, so they go."""
    found: list[Instruction] = []
    for instruction in reversed(body):
        if instruction.operation == intrinsics.ASSUME:
            found.append(instruction)
        elif found and instruction.sole_user() in found and effects.is_removable(instruction):
            found.append(instruction)
    return found


def _store_always(store: Instruction, old: Value, branch: Instruction, on_true_side: bool) -> None:
    new = store.inputs[0]
    store.set_operand(0, choose(branch, new if on_true_side else old, old if on_true_side else new, 0, "spec.store"))
    run_early(store, branch)


def join_values(editor: Editor, fork: Fork) -> None:
    """Make both sides bring each phi the same value. One on which the join is undefined need not be chosen."""
    for phi in fork.join.phis():
        true_index = editor.slots.find(phi, fork.true_side)
        false_index = editor.slots.find(phi, fork.false_side)
        if_true = phi.inputs[true_index]
        if_false = phi.inputs[false_index]
        if is_fatal(phi, if_true):
            value = if_false
        elif is_fatal(phi, if_false):
            value = if_true
        else:
            name = phi.name if len(phi.inputs) == 2 else "spec.select"
            value = choose(fork.branch, if_true, if_false, phi.flags, name)
        phi.set_operand(true_index, value)
        phi.set_operand(false_index, value)
