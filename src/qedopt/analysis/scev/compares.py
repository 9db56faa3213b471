"""Questions about two values at one instruction. They may use the flags that hold unless a value is poison."""

from __future__ import annotations

from typing import TYPE_CHECKING

from qedopt.analysis.scev.expressions import NSW, NUW, Expression, later_loop
from qedopt.analysis.scev.induction import holds_by_induction, relevant_leaves
from qedopt.analysis.scev.prover import Prover
from qedopt.domains import predicates
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value

if TYPE_CHECKING:
    from qedopt.analysis.scev.evolution import ScalarEvolution


def prover_at(evolution: ScalarEvolution, point: Instruction, values: list[Value], leaves: int) -> Prover:
    """For what holds just before `point`, if none of the values is poison."""
    prover = Prover(evolution, evolution.guards.before(point), leaves)
    for value in values:
        expression = evolution.integer_of(value)
        if expression is not None:
            prover.ranges.assume_flags(expression, evolution.flags_unless_poison(value))
    return prover


def sum_fits_at(evolution: ScalarEvolution, sum: Instruction, is_difference: bool, is_signed: bool) -> bool:
    """Does the sum, or the difference, of its first two operands never wrap?"""
    first = evolution.of(sum.inputs[0])
    second = evolution.of(sum.inputs[1])
    prover = prover_at(evolution, sum, list(sum.inputs[:2]), relevant_leaves(evolution, first, second))
    holds = prover.result_fits(first, -1 if is_difference else 1, second, is_signed)
    prover.release()
    return holds


def decide_compare(
    evolution: ScalarEvolution, predicate: int, left: Value, right: Value, point: Instruction
) -> bool | None:
    first = evolution.integer_of(left)
    second = evolution.integer_of(right)
    if first is None or second is None:
        return None
    place = evolution.loop_of(point.block)
    seen_first = evolution.after_loops(first, place)
    seen_second = evolution.after_loops(second, place)
    leaves = relevant_leaves(evolution, first, second) | seen_first.leaves | seen_second.leaves
    prover = prover_at(evolution, point, [left, right], leaves)
    answer = prover.decide(predicate, first, second)
    if answer is None and (seen_first is not first or seen_second is not second):
        answer = prover.decide(predicate, seen_first, seen_second)
    prover.release()
    if answer is not None or not _may_need_induction(evolution, first, second):
        return answer
    if holds_by_induction(evolution, predicate, first, second):
        return True
    return False if holds_by_induction(evolution, predicates.inverse(predicate), first, second) else None


def _may_need_induction(evolution: ScalarEvolution, left: Expression, right: Expression) -> bool:
    """The inequalities already say all about variables that move evenly up to a known count."""
    loop = later_loop(left.last_loop, right.last_loop)
    if loop is None:
        return False
    for side in (left, right):
        is_even = side.is_affine and side.operands[1].is_constant and side.flags & (NUW | NSW) != 0
        if not is_even and not side.is_invariant(loop):
            return True
    return evolution.counts(loop).exact is None
