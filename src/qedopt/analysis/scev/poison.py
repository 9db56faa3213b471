"""When the flags of an instruction may be trusted: where its poison is sure to make the behaviour undefined."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from qedopt.analysis.definedness import is_undefined_for_poison, propagates_poison
from qedopt.analysis.loops import Loop
from qedopt.analysis.scev.expressions import Expression
from qedopt.ir import opcodes as op
from qedopt.ir.block import Block
from qedopt.ir.effects import always_continues
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value

if TYPE_CHECKING:
    from qedopt.analysis.scev.evolution import ScalarEvolution

_MAX_USERS: Final = 32
_MAX_STEPS: Final = 48
_MAX_JUMPS: Final = 3


def fatal_users(source: Instruction) -> list[Instruction]:
    """Some of the instructions that are undefined if the source is poison."""
    found: list[Instruction] = []
    poisoned = [source]
    budget = _MAX_USERS
    for value in poisoned:
        for index in range(budget):
            user = value.user_entry(index)
            if user is None:
                break
            budget -= 1
            if user.opcode == op.PHI or len(user.inputs) > _MAX_USERS or not user.uses(value):
                continue
            if is_undefined_for_poison(value, user):
                found.append(user)
            elif user not in poisoned and _passes_on(user, value):
                poisoned.append(user)
    return found


def _passes_on(user: Instruction, value: Instruction) -> bool:
    if user.type.is_vector:
        return False
    return user.opcode == op.EXTRACTVALUE or propagates_poison(user, user.index_of(value))


def is_poison_with(user: Instruction, value: Value) -> bool:
    """Is the value an operand whose poison reaches the result?"""
    if not user.uses(value):
        return False
    index = user.index_of(value)
    if user.operation == op.CALL:
        return index < user.site.argument_count and user.parameter_attribute(index, "returned") is not None
    return propagates_poison(user, index)


def _leads_to(start: Instruction | None, targets: list[Instruction]) -> bool:
    """Is one of the targets sure to run, once `start` is reached?"""
    for _turn in range(_MAX_STEPS):
        if start is None:
            break
        if start in targets:
            return True
        if not op.is_pure(start.opcode) and not always_continues(start):
            break
        start = start.block_operand(0).first if start.opcode == op.JUMP else start.next
    return False


def _jumps_to(block: Block, target: Block) -> bool:
    for _turn in range(_MAX_JUMPS):
        if block is target or block.terminator.opcode != op.JUMP:
            break
        block = block.terminator.block_operand(0)
    return block is target


def is_never_poison_in_scope(instruction: Instruction, operands: list[Expression]) -> bool:
    """Is it sure to run and not be poison, whenever those expressions have values?"""
    scope = instruction.function.entry
    for operand in operands:
        if operand.scope is not None and operand.scope.tree_enter > scope.tree_enter:
            scope = operand.scope
    if not _jumps_to(scope, instruction.block):
        return False
    targets = fatal_users(instruction)
    if not targets:
        return False
    last: Instruction | None = None
    for operand in operands:
        if operand.scope is scope:
            for part in operand.parts():
                value = part.value
                if isinstance(value, Instruction) and value.block is scope:
                    if last is None or last.comes_before(value):
                        last = value
    return _leads_to(scope.first if last is None else last.next, targets)


def runs_before_backedge(targets: list[Instruction], loop: Loop) -> bool:
    """Has one of them run in this iteration, whenever the backedge is taken?"""
    for target in targets:
        if loop.contains(target.block) and dominates_all(target.block, loop.latches):
            return True
    return False


def runs_in_every_iteration(evolution: ScalarEvolution, targets: list[Instruction], loop: Loop) -> bool:
    """Is one of them sure to run, in the last iteration too?"""
    if not targets:
        return False
    behaviour = evolution.behaviour(loop)
    if not behaviour.may_stop and not behaviour.may_linger:
        for target in targets:
            if runs_before_backedge([target], loop) and dominates_all(target.block, loop.exiting_blocks()):
                return True
    return _leads_to(loop.header.first, targets)


def dominates_all(block: Block, others: list[Block]) -> bool:
    for other in others:
        if other.tree_enter < block.tree_enter or other.tree_enter >= block.tree_leave:
            return False
    return True
