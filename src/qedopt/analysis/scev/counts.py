"""How often a loop takes its backedge."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final, final

from qedopt.analysis.loops import Loop
from qedopt.analysis.patterns import as_operation, checked_opcode, inverted_operand, second_condition
from qedopt.analysis.scev import expressions as ex
from qedopt.analysis.scev.exit_tests import ExitCount, ExitTest, exactly, never
from qedopt.analysis.scev.expressions import Expression
from qedopt.analysis.scev.poison import dominates_all
from qedopt.analysis.scev.simulation import simulated_count
from qedopt.domains import predicates
from qedopt.domains.ranges import clipped, greatest, least
from qedopt.domains.regions import as_compare
from qedopt.ir import intrinsics, types
from qedopt.ir import opcodes as op
from qedopt.ir.block import Block
from qedopt.ir.constants import ConstantInt
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value

if TYPE_CHECKING:
    from qedopt.analysis.scev.evolution import ScalarEvolution

_MAX_CONDITION_PARTS: Final = 32
_MAX_EXITS: Final = 64


@final
class Counts:
    """The backedge-taken counts of a loop. They are unsigned and invariant, and their types may differ."""

    def __init__(self) -> None:
        # In step with `Loop.exiting_blocks`, or empty if nothing is known.
        self.exits: list[ExitCount] = []
        # The count whenever the loop is left by an edge.
        self.exact: Expression | None = None
        # Upper bounds: a number or -1, and an expression.
        self.maximum = -1
        self.symbolic: Expression | None = None


def compute_counts(evolution: ScalarEvolution, loop: Loop) -> Counts:
    counts = Counts()
    exiting = loop.exiting_blocks()
    if len(exiting) > _MAX_EXITS:
        return counts
    total = never()
    for block in exiting:
        found = _count_of_block(evolution, loop, block, len(exiting) == 1)
        counts.exits.append(found)
        total = _earlier(evolution, total, found, True)
    counts.exact = total.exact
    counts.maximum = total.maximum
    counts.symbolic = total.symbolic
    return counts


def least_count(
    evolution: ScalarEvolution, first: Expression, second: Expression, in_sequence: bool
) -> Expression | None:
    type = types.integer(max(first.width, second.width))
    operands = [evolution.resize(first, type, False), evolution.resize(second, type, False)]
    found = evolution.extremum(ex.UMIN_SEQ if in_sequence else ex.UMIN, operands)
    return None if found.is_too_large else found


def _earlier(evolution: ScalarEvolution, first: ExitCount, second: ExitCount, in_sequence: bool) -> ExitCount:
    if first.is_never or second.is_never:
        return second if first.is_never else first
    both = ExitCount()
    if first.exact is not None and second.exact is not None:
        both.exact = least_count(evolution, first.exact, second.exact, in_sequence)
    both.maximum = min(first.maximum, second.maximum)
    if both.maximum < 0:
        both.maximum = max(first.maximum, second.maximum)
    both.symbolic = first.symbolic or second.symbolic
    if first.symbolic is not None and second.symbolic is not None:
        both.symbolic = least_count(evolution, first.symbolic, second.symbolic, in_sequence) or first.symbolic
    if both.maximum == 0 and both.symbolic is not None:
        return exactly(evolution.constant(both.symbolic.type, 0), 0)
    return both


def _count_of_block(evolution: ScalarEvolution, loop: Loop, block: Block, is_alone: bool) -> ExitCount:
    terminator = block.terminator
    operands = terminator.inputs
    if terminator.opcode != op.BR and terminator.opcode != op.SWITCH:
        return ExitCount()
    leaving = [
        index for index, target in enumerate(operands) if isinstance(target, Block) and not loop.contains(target)
    ]
    if len(leaving) != 1:
        return ExitCount()
    condition = operands[0]
    if (
        terminator.opcode == op.BR
        and isinstance(condition, ConstantInt)
        and (condition.value == 1) != (leaving[0] == 1)
    ):
        return never()
    if not dominates_all(block, loop.latches):
        return ExitCount()
    reader = _ConditionReader(evolution, loop, block)
    if terminator.opcode == op.BR:
        return reader.count(condition, leaving[0] == 1, is_alone)
    if leaving[0] == 1:
        return ExitCount()
    return reader.compared(predicates.NE, condition, operands[leaving[0] - 1], is_alone)


@final
class _ConditionReader:
    def __init__(self, evolution: ScalarEvolution, loop: Loop, block: Block) -> None:
        self.evolution = evolution
        self.loop = loop
        self.place = evolution.nest.loop_of(block)
        self.budget = _MAX_CONDITION_PARTS

    def count(self, condition: Value, exits_if: bool, is_alone: bool) -> ExitCount:
        """`is_alone` says that no other test ends the loop."""
        evolution = self.evolution
        if isinstance(condition, ConstantInt):
            return exactly(evolution.constant(condition.type, 0), 0) if (condition.value == 1) == exits_if else never()
        if not isinstance(condition, Instruction) or self.budget == 0:
            return ExitCount()
        self.budget -= 1
        found = self._count_by_form(condition, exits_if, is_alone)
        if found.exact is None and not found.is_never:
            simulated = simulated_count(condition, exits_if, self.loop)
            if simulated >= 0:
                return exactly(evolution.constant(types.I32, simulated), simulated)
        return found

    def _count_by_form(self, condition: Instruction, exits_if: bool, is_alone: bool) -> ExitCount:
        operands = condition.inputs
        if condition.opcode == op.ICMP:
            staying = predicates.inverse(condition.predicate) if exits_if else condition.predicate
            return self.compared(staying, operands[0], operands[1], is_alone)
        if condition.opcode == op.EXTRACTVALUE:
            return self._count_by_overflow(condition, exits_if, is_alone)
        inverted = inverted_operand(condition)
        if inverted is not None:
            return self.count(inverted, not exits_if, is_alone)
        for either_exits in (True, False):
            second = second_condition(condition, either_exits != exits_if)
            if second is None:
                continue
            if second is operands[0]:
                return self.count(second, exits_if, is_alone)
            for fixed, other in ((second, operands[0]), (operands[0], second)):
                if isinstance(fixed, ConstantInt):
                    decides = ((fixed.value == 1) == exits_if) == either_exits
                    return self.count(fixed if decides else other, exits_if, is_alone)
            first_count = self.count(operands[0], exits_if, False)
            second_count = self.count(second, exits_if, False)
            if either_exits:
                return _earlier(self.evolution, first_count, second_count, condition.opcode == op.SELECT)
            if first_count.exact is not None and first_count.exact is second_count.exact:
                return first_count
        return ExitCount()

    def compared(self, staying: int, left: Value, right: Value, is_alone: bool) -> ExitCount:
        evolution = self.evolution
        first = evolution.after_loops(evolution.of(left), self.place, False)
        second = evolution.after_loops(evolution.of(right), self.place, False)
        test = ExitTest(evolution, self.loop, is_alone)
        test.left_flags = evolution.flags_unless_poison(left) if first.loop is evolution.of(left).loop else 0
        test.right_flags = evolution.flags_unless_poison(right) if second.loop is evolution.of(right).loop else 0
        found = test.solve(staying, first, second)
        if found.maximum < 0 and isinstance(right, ConstantInt) and self._shifts_out(staying, left, right):
            found = test.at_most(evolution.constant(types.I32, right.type.width), right.type.width)
        return found

    def _shifts_out(self, staying: int, value: Value, bound: ConstantInt) -> bool:
        """Does each iteration shift the value, until it settles on one that ends the loop?"""
        latch = self.loop.latch
        if not isinstance(value, Instruction) or latch is None:
            return False
        phi = as_operation(value.inputs[0], op.PHI) if op.is_shift(value.opcode) else as_operation(value, op.PHI)
        if phi is None or phi.block is not self.loop.header:
            return False
        shift = phi.incoming_value(latch)
        if not isinstance(shift, Instruction) or not op.is_shift(shift.opcode) or shift.inputs[0] is not phi:
            return False
        amount = shift.inputs[1]
        if not isinstance(amount, ConstantInt) or amount.value == 0 or value.opcode not in (op.PHI, shift.opcode):
            return False
        width = phi.type.width
        region = self.evolution.range(self.evolution.of(phi))
        if shift.opcode == op.ASHR and not region.is_non_negative():
            if predicates.holds(staying, greatest(width, False), bound.value, width):
                return False
            if region.is_negative():
                return True
        return not predicates.holds(staying, 0, bound.value, width)

    def _count_by_overflow(self, flag: Instruction, exits_if: bool, is_alone: bool) -> ExitCount:
        call = flag.inputs[0]
        if not isinstance(call, Instruction) or flag.indices[0] != 1:
            return ExitCount()
        operation = call.operation
        if operation < intrinsics.SADD_WITH_OVERFLOW or operation > intrinsics.UMUL_WITH_OVERFLOW:
            return ExitCount()
        constant = call.inputs[1]
        if not isinstance(constant, ConstantInt):
            return ExitCount()
        is_signed = (operation - intrinsics.SADD_WITH_OVERFLOW) % 2 == 0
        width = constant.type.width
        amount = constant.signed if is_signed else constant.value
        low = least(width, is_signed)
        high = greatest(width, is_signed)
        if checked_opcode(operation) != op.MUL:
            amount = -amount if checked_opcode(operation) == op.SUB else amount
            safe = clipped(width, low - amount, high - amount, is_signed)
        elif amount > 0:
            safe = clipped(width, -(-low // amount), high // amount, is_signed)
        else:
            return ExitCount()
        predicate, bound, offset = as_compare(safe if exits_if else safe.complement())
        evolution = self.evolution
        shifted = evolution.plus(evolution.of(call.inputs[0]), offset)
        return ExitTest(evolution, self.loop, is_alone).solve(
            predicate, shifted, evolution.constant(shifted.type, bound)
        )
