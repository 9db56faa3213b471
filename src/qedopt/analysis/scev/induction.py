"""Proofs about all the iterations of a loop: of compares, and that a recurrence does not wrap."""

from __future__ import annotations

from typing import TYPE_CHECKING

from qedopt.analysis.loops import Loop
from qedopt.analysis.scev.expressions import NSW, Expression, later_loop
from qedopt.analysis.scev.prover import Prover
from qedopt.analysis.scev.ranges import fits
from qedopt.domains import predicates
from qedopt.domains.ranges import greatest, least

if TYPE_CHECKING:
    from qedopt.analysis.scev.evolution import ScalarEvolution


def _backedge_prover(evolution: ScalarEvolution, loop: Loop, leaves: int) -> Prover:
    prover = Prover(evolution, evolution.guards.on_backedge(loop), leaves | _count_leaves(evolution, loop))
    prover.repeating = loop
    return prover


def _count_leaves(evolution: ScalarEvolution, loop: Loop | None) -> int:
    limit = None if loop is None else evolution.counts(loop).symbolic
    return 0 if limit is None else limit.leaves


def relevant_leaves(evolution: ScalarEvolution, left: Expression, right: Expression) -> int:
    """Guards on these may bear on a compare of the two."""
    return left.leaves | right.leaves | _count_leaves(evolution, later_loop(left.last_loop, right.last_loop))


def holds_by_induction(evolution: ScalarEvolution, predicate: int, left: Expression, right: Expression) -> bool:
    """Over the most deeply dominated loop of either side, in which the recurrences of the others are invariant."""
    loop = later_loop(left.last_loop, right.last_loop)
    if loop is None:
        return False
    first_left = evolution.init(left, loop)
    first_right = evolution.init(right, loop)
    if (
        first_left is None
        or first_right is None
        or not (first_left.is_invariant(loop) and first_right.is_invariant(loop))
    ):
        return False
    if not evolution.is_known_on_entry(predicate, first_left, first_right, loop):
        return False
    next_left = evolution.post_increment(left, loop)
    next_right = evolution.post_increment(right, loop)
    if next_left is None or next_right is None:
        return False
    prover = _backedge_prover(evolution, loop, left.leaves | right.leaves)
    for side, following in ((left, next_left), (right, next_right)):
        if side.loop is loop:
            prover.ranges.assume_flags(following, side.flags)
    prover.assume(predicate, left, right)
    holds = prover.proves(predicate, next_left, next_right)
    prover.release()
    return holds


def stays_in_range(
    evolution: ScalarEvolution, recurrence: Expression, loop: Loop, is_signed: bool, has_signed_step: bool
) -> bool:
    """Does no step of an affine recurrence cross the ends of the signed, or of the unsigned, values?"""
    width = recurrence.width
    step = recurrence.operands[1]
    outside = evolution.entry_ranges(loop)
    starts = outside.of(recurrence.operands[0])
    steps = outside.of(step)
    count = evolution.counts(loop).maximum
    down = min(0, steps.minimum(has_signed_step))
    up = max(0, steps.maximum(has_signed_step))
    if count >= 0 and fits(
        starts.minimum(is_signed) + down * count, starts.maximum(is_signed) + up * count, width, is_signed
    ):
        return True
    if recurrence.flags & NSW and evolution.range(recurrence).is_non_negative():
        if has_signed_step or steps.is_non_negative():
            return True
    prover = _backedge_prover(evolution, loop, recurrence.leaves)
    if has_signed_step == is_signed:
        holds = prover.result_fits(recurrence, 1, step, is_signed)
    else:
        holds = steps.is_negative() and prover.result_fits(recurrence, -1, evolution.negate(step), False)
    prover.release()
    if holds or not step.is_constant:
        return holds
    limit = greatest(width, is_signed) - up if up else least(width, is_signed) - down
    predicate = predicates.ULE if up else predicates.UGE
    predicate = predicates.to_signed(predicate) if is_signed else predicate
    return holds_by_induction(evolution, predicate, recurrence, evolution.constant(recurrence.type, limit))
