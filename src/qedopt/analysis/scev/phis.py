"""The expression of a phi: a recurrence in a loop's header, and elsewhere perhaps a minimum or a maximum."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final, final

from qedopt.analysis.loops import Loop
from qedopt.analysis.patterns import as_operation, checked_call, checked_opcode
from qedopt.analysis.scev import expressions as ex
from qedopt.analysis.scev.expressions import NSW, NUW, NW, Expression
from qedopt.analysis.scev.poison import fatal_users, runs_before_backedge, runs_in_every_iteration
from qedopt.analysis.scev.rewriting import LoopRewriter
from qedopt.analysis.scev.values import choice, wrap_flags_of
from qedopt.domains import predicates
from qedopt.domains.bits import sign_bit
from qedopt.ir import constants, intrinsics
from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir.block import Block
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value

if TYPE_CHECKING:
    from qedopt.analysis.scev.evolution import ScalarEvolution

MAX_MERGED: Final = 4
_MAX_GUARDS: Final = 16


def common_input(phi: Instruction, loop: Loop, from_inside: bool) -> Value | None:
    """What a header's phi takes on every backedge, or on every other edge."""
    found: Value | None = None
    for index, source in enumerate(phi.incoming):
        if loop.contains(source) == from_inside:
            if found is not None and found is not phi.inputs[index]:
                return None
            found = phi.inputs[index]
    return found


def translate_merge(evolution: ScalarEvolution, phi: Instruction) -> Expression | None:
    operands = phi.inputs
    if len(operands) == 1:
        return evolution.of(operands[0])
    if len(operands) > MAX_MERGED:
        return None
    block = phi.block
    inputs = [evolution.of(operand) for operand in operands]
    for expression in inputs:
        if not _is_defined_above(expression, block):
            return None
    if inputs.count(inputs[0]) == len(inputs):
        return inputs[0]
    above = block.idom
    if len(inputs) != 2 or above is None or above.terminator.opcode != op.BR:
        return None
    branch = above.terminator
    for first in range(2):
        if _comes_by(evolution, phi, first, branch, 1) and _comes_by(evolution, phi, 1 - first, branch, 2):
            return choice(evolution, branch.inputs[0], inputs[first], inputs[1 - first])
    return None


def _is_defined_above(expression: Expression, block: Block) -> bool:
    scope = expression.scope
    return scope is None or (scope.tree_enter < block.tree_enter and block.tree_enter < scope.tree_leave)


def _comes_by(evolution: ScalarEvolution, phi: Instruction, index: int, branch: Instruction, side: int) -> bool:
    target = branch.block_operand(side)
    source = phi.incoming[index]
    if source is branch.block:
        return target is phi.block and branch.inputs[1] is not branch.inputs[2]
    return evolution.nest.tree.edge_dominates(branch.block, target, source)


@final
class _PreviousIteration(LoopRewriter):
    def visit_own(self, recurrence: Expression) -> Expression:
        if not recurrence.is_affine:
            return self.fail(recurrence)
        return self.evolution.subtract(recurrence, recurrence.operands[1])


def solve_header_phi(
    evolution: ScalarEvolution, itself: Expression, start: Expression, update: Expression, loop: Loop
) -> Expression | None:
    """`update` is what comes over the backedge, in terms of the unknown `itself`."""
    if not start.is_invariant(loop):
        return None
    if update is itself or update is start:
        return start
    if update.kind == ex.ADD and itself in update.operands:
        step = evolution.add([term for term in update.operands if term is not itself])
        return evolution.recurrence([start, step], loop) if step.is_invariant(loop) or step.loop is loop else None
    if update.last_loop is not loop:
        return None
    # It may trail another variable by one iteration.
    earlier = _PreviousIteration(evolution, loop).rewrite(update)
    return earlier if earlier is not None and evolution.init(earlier, loop) is start else None


def note_wrap_flags(
    evolution: ScalarEvolution, phi: Instruction, update: Value, recurrence: Expression, loop: Loop
) -> None:
    """Take over the flags of the increment: for the two values, and where poison is fatal for their recurrences."""
    if not isinstance(update, Instruction) or not recurrence.is_affine or not loop.defines(update):
        return
    step = recurrence.operands[1]
    call = checked_call(update)
    flags = _increment_flags(evolution, phi, update if call is None else call, step)
    if not flags:
        return
    if (
        flags & NSW
        and step.is_constant
        and step.signed > 0
        and evolution.range(recurrence.operands[0]).is_non_negative()
    ):
        flags |= NUW
    if call is not None:
        if _is_checked(evolution, call, loop):
            evolution.flagged(recurrence, flags)
        return
    evolution.note_flags(phi, flags | NW)
    evolution.note_flags(update, flags | NW)
    fatal = fatal_users(update)
    if runs_before_backedge(fatal, loop) or runs_in_every_iteration(evolution, fatal_users(phi), loop):
        evolution.flagged(recurrence, flags)
    if runs_in_every_iteration(evolution, fatal, loop):
        evolution.flagged(evolution.add([recurrence, step]), flags)


def _increment_flags(evolution: ScalarEvolution, phi: Instruction, update: Instruction, step: Expression) -> int:
    operation = update.operation
    operands = update.inputs
    flags = wrap_flags_of(update)
    if operation >= intrinsics.SADD_WITH_OVERFLOW and operation <= intrinsics.USUB_WITH_OVERFLOW:
        flags = NSW if operation in (intrinsics.SADD_WITH_OVERFLOW, intrinsics.SSUB_WITH_OVERFLOW) else NUW
        operation = checked_opcode(operation)
    if operation == op.ADD or update.flags & fl.DISJOINT:
        return flags if operands[0] is phi or operands[1] is phi else 0
    if operation == op.SUB and operands[0] is phi and flags:
        is_negatable = not evolution.range(step).contains(sign_bit(step.width))
        return (flags & NSW if is_negatable else 0) | (NW if step.is_constant and step.signed < 0 else 0)
    if operation == op.GETELEMENTPTR and operands[0] is phi:
        if flags & NUW or (update.flags & fl.NUSW and evolution.range(step).is_non_negative()):
            return NUW
        return NW if update.flags & fl.NUSW else 0
    return 0


def _is_checked(evolution: ScalarEvolution, call: Instruction, loop: Loop) -> bool:
    """Is the backedge taken only if this `with.overflow` call did not overflow?"""
    guard = evolution.guards.on_backedge(loop)
    for _turn in range(_MAX_GUARDS):
        if guard is None:
            break
        extract = as_operation(guard.left, op.EXTRACTVALUE)
        if extract is not None and extract.inputs[0] is call and extract.indices[0] == 1:
            if guard.predicate == predicates.EQ and constants.is_zero(guard.right):
                return True
        guard = guard.rest
    return False
