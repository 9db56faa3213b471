"""Solves one compare that keeps a loop going, for the first iteration in which it fails."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final, final

from qedopt.analysis.loops import Loop
from qedopt.analysis.scev import expressions as ex
from qedopt.analysis.scev.casts import pointer_base, pointer_offset
from qedopt.analysis.scev.expressions import NSW, NUW, NW, Expression, wrap_flag
from qedopt.analysis.scev.polynomials import odd_inverse
from qedopt.analysis.scev.ranges import fits
from qedopt.domains import predicates
from qedopt.domains.bits import bit, is_power_of_two, mask, trailing_zeros
from qedopt.domains.ranges import Range, greatest, least
from qedopt.domains.regions import exact_region
from qedopt.ir import types

if TYPE_CHECKING:
    from qedopt.analysis.scev.evolution import ScalarEvolution

_MAX_TRIALS: Final = 600


@final
class ExitCount:
    """How often the backedge is taken before one exit is, if no other exit comes first."""

    def __init__(self) -> None:
        self.exact: Expression | None = None
        # Upper bounds: a number or -1, and an expression.
        self.maximum = -1
        self.symbolic: Expression | None = None
        self.is_never = False


def exactly(count: Expression, maximum: int) -> ExitCount:
    found = ExitCount()
    found.exact = count
    found.symbolic = count
    found.maximum = maximum
    return found


def never() -> ExitCount:
    found = ExitCount()
    found.is_never = True
    return found


@final
class ExitTest:
    """A test that runs in every iteration, on values that are not poison."""

    def __init__(self, evolution: ScalarEvolution, loop: Loop, is_alone: bool) -> None:
        self.evolution = evolution
        self.loop = loop
        behaviour = evolution.behaviour(loop)
        # Does the loop go on for as long as the test passes? And is it undefined for that to be for ever?
        self.is_decisive = is_alone and not behaviour.may_stop and not behaviour.may_linger
        self.must_fail = self.is_decisive and loop.must_progress()
        if behaviour.may_interact and not loop.header.function.has_attribute("willreturn"):
            self.must_fail = False
        # What the two sides are known not to have done, whenever the test runs.
        self.left_flags = 0
        self.right_flags = 0

    def _range(self, expression: Expression) -> Range:
        return self.evolution.entry_ranges(self.loop).of(expression)

    def _holds(self, predicate: int, left: Expression, right: Expression) -> bool:
        return self.evolution.is_known_on_entry(predicate, left, right, self.loop)

    def _exactly(self, count: Expression, maximum: int = -1) -> ExitCount:
        if count.is_too_large:
            return ExitCount()
        most = self._range(count).unsigned_max()
        return exactly(count, most if maximum < 0 or count.is_constant else min(most, maximum))

    def _number(self, like: Expression, count: int) -> ExitCount:
        type = types.integer(max(like.width, count.bit_length()))
        return exactly(self.evolution.constant(type, count), count)

    def at_most(self, limit: Expression, maximum: int) -> ExitCount:
        found = ExitCount()
        found.symbolic = limit
        found.maximum = maximum
        return found

    def solve(self, staying: int, left: Expression, right: Expression) -> ExitCount:
        evolution = self.evolution
        loop = self.loop
        if left.type.is_pointer:
            if predicates.is_equality(staying) and pointer_base(left) is pointer_base(right):
                self.left_flags &= NW
                self.right_flags &= NW
                return self.solve(staying, pointer_offset(evolution, left), pointer_offset(evolution, right))
            first = evolution.as_integer(left)
            second = evolution.as_integer(right)
            return ExitCount() if first is None or second is None else self.solve(staying, first, second)
        if right.last_loop is loop and left.last_loop is not loop:
            self.left_flags, self.right_flags = self.right_flags, self.left_flags
            return self.solve(predicates.swapped(staying), right, left)
        if left.is_invariant(loop) and right.is_invariant(loop):
            if self.must_fail or self._holds(predicates.inverse(staying), left, right):
                return self._number(left, 0)
            return never() if self._holds(staying, left, right) else ExitCount()
        if left.last_loop is not loop:
            return ExitCount()
        if (left.kind == ex.ZEXT or left.kind == ex.SEXT) and right.is_invariant(loop):
            return self._solve_narrow(staying, left, right)
        if left.loop is loop and right.is_constant:
            count = _first_outside(left, exact_region(staying, right.number, right.width))
            if count >= 0:
                return self._number(left, count)
        if predicates.is_equality(staying):
            return self._solve_equality(staying, left, right)
        if left.loop is not loop or not left.is_affine:
            return ExitCount()
        if right.loop is loop:
            return self._solve_approach(staying, left, right)
        return self._solve_ordering(staying, left, right)

    def _solve_narrow(self, staying: int, left: Expression, right: Expression) -> ExitCount:
        """An extension of a recurrence, against a bound that the narrow type can hold."""
        evolution = self.evolution
        inner = left.operands[0]
        is_signed = left.kind == ex.SEXT
        region = self._range(right)
        # A test that must fail is not against a bound beyond all the values.
        is_upper = predicates.outcomes(staying) & predicates.LESS != 0
        is_reached = self.must_fail and not is_signed and is_upper and not predicates.is_signed(staying)
        if not is_reached and not fits(region.minimum(is_signed), region.maximum(is_signed), inner.width, is_signed):
            return ExitCount()
        self.left_flags = 0
        narrow = evolution.resize(right, inner.type, False)
        return self.solve(staying if is_signed else predicates.to_unsigned(staying), inner, narrow)

    def _solve_equality(self, staying: int, left: Expression, right: Expression) -> ExitCount:
        evolution = self.evolution
        difference = evolution.subtract(left, right)
        if difference.is_invariant(self.loop):
            return self.solve(staying, difference, evolution.constant(left.type, 0))
        if difference.loop is not self.loop:
            return ExitCount()
        count = _first_outside(difference, exact_region(staying, 0, left.width))
        if count >= 0:
            return self._number(left, count)
        if not difference.is_affine:
            return ExitCount()
        start = difference.operands[0]
        step = difference.operands[1]
        if staying == predicates.EQ:
            if self._range(step).contains(0):
                return ExitCount()
            one = evolution.constant(left.type, 1)
            return self._exactly(evolution.subtract(one, evolution.extremum(ex.UMIN, [start, one])))
        flags = difference.flags | (left.flags | self.left_flags if right.is_invariant(self.loop) else 0)
        is_down = self._range(step).is_negative()
        if flags & NUW and is_down:
            flags = 0
        distance = start if is_down else evolution.negate(start)
        stride = evolution.negate(step) if is_down else step
        if stride.equals(1):
            return self._exactly(distance, self._greatest_gap(left, right, is_down))
        hits_in_one_round = (flags != 0 and self.is_decisive) or (self.must_fail and self._is_power_of_two(stride))
        if hits_in_one_round and (is_down or self._range(step).is_non_negative() or flags & NUW):
            if not self._range(stride).contains(0):
                return self._exactly(evolution.udiv(distance, stride))
            if self.must_fail:
                return self._exactly(evolution.udiv(distance, self._at_least_one(stride)))
        return self._solve_congruence(distance, stride.number) if stride.is_constant else ExitCount()

    def _greatest_gap(self, left: Expression, right: Expression, is_down: bool) -> int:
        """A bound on the distance from a recurrence's start to an end that it moves towards, or -1."""
        if left.loop is not self.loop or not right.is_invariant(self.loop) or left.operands[0].is_constant:
            return -1
        low = right if is_down else left.operands[0]
        high = left.operands[0] if is_down else right
        for is_signed in (False, True):
            gap = self._range(high).maximum(is_signed) - self._range(low).minimum(is_signed)
            if 0 <= gap < mask(left.width) and self._holds(predicates.SLE if is_signed else predicates.ULE, low, high):
                return gap
        return -1

    def _solve_congruence(self, distance: Expression, stride: int) -> ExitCount:
        evolution = self.evolution
        width = distance.width
        twos = trailing_zeros(stride, width)
        if twos and not self.must_fail and evolution.trailing_zeros(distance) < twos:
            rest = self._range(evolution.resize(distance, types.integer(twos), False))
            if not rest.is_constant() or rest.low != 0:
                return ExitCount() if rest.contains(0) else never()
        inverse = evolution.constant(distance.type, odd_inverse(stride >> twos, width - twos))
        scale = evolution.constant(distance.type, bit(twos))
        return self._exactly(evolution.udiv(evolution.multiply([distance, inverse]), scale))

    def _is_power_of_two(self, stride: Expression) -> bool:
        """Or zero."""
        if stride.kind == ex.MUL:
            return len(stride.operands) == 2 and all([self._is_power_of_two(part) for part in stride.operands])  # noqa: C419
        if stride.kind == ex.VSCALE:
            return self.evolution.function.has_attribute("vscale_range")
        return stride.is_constant and is_power_of_two(stride.number)

    def _at_least_one(self, stride: Expression) -> Expression:
        return self.evolution.extremum(ex.UMAX, [stride, self.evolution.constant(stride.type, 1)])

    def _solve_approach(self, staying: int, left: Expression, right: Expression) -> ExitCount:
        """Two recurrences that close in on each other."""
        if not predicates.is_signed(staying) or not predicates.is_strict(staying) or not right.is_affine:
            return ExitCount()
        if not (left.flags | self.left_flags) & (right.flags | self.right_flags) & NSW:
            return ExitCount()
        low = left if staying == predicates.SLT else right
        high = right if staying == predicates.SLT else left
        if not low.operands[1].is_constant or not high.operands[1].is_constant:
            return ExitCount()
        speed = low.operands[1].signed - high.operands[1].signed
        if speed <= 0:
            return ExitCount()
        evolution = self.evolution
        gap = evolution.subtract(evolution.extremum(ex.SMAX, [low.operands[0], high.operands[0]]), low.operands[0])
        return self._exactly(self._ceiling(gap, evolution.constant(left.type, speed), False))

    def _solve_ordering(self, staying: int, left: Expression, bound: Expression) -> ExitCount:
        evolution = self.evolution
        width = left.width
        is_signed = predicates.is_signed(staying)
        is_up = predicates.outcomes(staying) & predicates.LESS != 0
        direction = 1 if is_up else -1
        start = left.operands[0]
        step = left.operands[1]
        stride = step if is_up else evolution.negate(step)
        extreme = greatest(width, is_signed) if is_up else least(width, is_signed)
        is_fixed = bound.is_invariant(self.loop)
        is_flagged = (left.flags | self.left_flags) & wrap_flag(is_signed) != 0 and (is_signed or is_up)
        steps = self._range(step)
        advances = not steps.contains(0) if is_up and not is_signed else steps.signed_min() > 0
        if not is_up:
            advances = steps.is_negative()
        if is_fixed and stride.equals(-1) and width > 1 and not is_flagged and predicates.is_strict(staying):
            # It moves away from the bound, and gets there by wrapping.
            if self._holds(staying, start, bound):
                gap = evolution.plus(start, -extreme)
                return self._exactly(gap if is_up else evolution.negate(gap))
        must_arrive = is_fixed and is_flagged and (self.must_fail or (self.is_decisive and not steps.contains(0)))
        if not advances:
            if not must_arrive and not (is_fixed and self.must_fail and self._is_power_of_two(stride)):
                return ExitCount()
            stride = self._at_least_one(stride)
        if not predicates.is_strict(staying):
            if not (must_arrive or (is_fixed and self.must_fail) or not self._range(bound).contains(extreme)):
                return self._solve_wide(staying, left, bound) if is_flagged and is_fixed else ExitCount()
            bound = evolution.plus(bound, direction)
        # From here on the test is strict, and the distances are in its direction.
        strides = self._range(stride)
        bounds = self._range(bound)
        starts = self._range(start)
        farthest = bounds.maximum(is_signed) if is_up else bounds.minimum(is_signed)
        nearest = starts.minimum(is_signed) if is_up else starts.maximum(is_signed)
        room = direction * (extreme - farthest)
        has_room = strides.unsigned_max() - 1 <= room
        if not (is_flagged or has_room or self._lands_in_range(start, stride, nearest, extreme, room)):
            if not (is_fixed and self.must_fail and (not advances or self._is_power_of_two(stride))):
                return ExitCount()
        slowest = max(1, strides.unsigned_min())
        maximum = max(0, direction * (farthest - nearest) + slowest - 1) // slowest
        if self.is_decisive:
            maximum = min(maximum, direction * (extreme - nearest) // slowest)
        if not is_fixed:
            return self.at_most(evolution.constant(left.type, maximum), maximum)
        return self._exactly(self._steps_to(predicates.strict(staying), start, stride, bound, has_room), maximum)

    def _lands_in_range(self, start: Expression, stride: Expression, nearest: int, extreme: int, room: int) -> bool:
        """Is the last value that it can take before wrapping at or past every bound?"""
        if not stride.is_constant:
            return False
        is_aligned = is_power_of_two(stride.number) and bit(self.evolution.trailing_zeros(start)) >= stride.number
        if start.is_constant:
            return abs(extreme - nearest) % stride.number <= room
        return is_aligned and (extreme % stride.number if extreme > 0 else 0) <= room

    def _solve_wide(self, staying: int, left: Expression, bound: Expression) -> ExitCount:
        """A bound that may be the last value of its type, so that the count may not fit."""
        evolution = self.evolution
        is_signed = predicates.is_signed(staying)
        wide = types.integer(2 * left.width + (left.width == 1))
        operands = [evolution.resize(operand, wide, is_signed) for operand in left.operands]
        self.left_flags = wrap_flag(is_signed)
        return self.solve(staying, evolution.recurrence(operands, self.loop), evolution.resize(bound, wide, is_signed))

    def _steps_to(
        self, staying: int, start: Expression, stride: Expression, bound: Expression, has_room: bool
    ) -> Expression:
        evolution = self.evolution
        is_signed = predicates.is_signed(staying)
        is_up = predicates.outcomes(staying) & predicates.LESS != 0
        if not stride.equals(1):
            # A rotated loop tests the value before the start on entry, which gives a simpler form.
            before = evolution.subtract(start, stride) if is_up else evolution.add([start, stride])
            if self._holds(staying, before, bound) and self._holds(staying, before, start):
                gap = evolution.subtract(bound, before) if is_up else evolution.subtract(before, bound)
                return evolution.udiv(evolution.plus(gap, -1), stride)
        if not self._holds(predicates.non_strict(staying), start, bound):
            kind = (ex.SMAX if is_signed else ex.UMAX) if is_up else (ex.SMIN if is_signed else ex.UMIN)
            bound = evolution.extremum(kind, [start, bound])
        distance = evolution.subtract(bound, start) if is_up else evolution.subtract(start, bound)
        return self._ceiling(distance, stride, has_room)

    def _ceiling(self, distance: Expression, stride: Expression, has_room: bool) -> Expression:
        """The quotient, rounded up. `has_room` says that adding `stride - 1` to the distance cannot wrap."""
        evolution = self.evolution
        most = self._range(distance).unsigned_max() + self._range(stride).unsigned_max() - 1
        if has_room or most <= mask(distance.width):
            return evolution.udiv(evolution.plus(evolution.add([distance, stride]), -1), stride)
        first = evolution.extremum(ex.UMIN, [distance, evolution.constant(distance.type, 1)])
        return evolution.add([first, evolution.udiv(evolution.subtract(distance, first), stride)])


def _first_outside(recurrence: Expression, region: Range) -> int:
    """The first iteration in which a recurrence of constants is outside the region, or -1 if that is not found."""
    for operand in recurrence.operands:
        if not operand.is_constant:
            return -1
    if region.is_full:
        return -1
    values = [operand.signed for operand in recurrence.operands]
    if not region.contains(values[0]):
        return 0
    if recurrence.is_affine:
        position = (values[0] - region.low) & mask(region.width)
        ahead = region.size() - position if values[1] > 0 else position + 1
        count = -(-ahead // abs(values[1]))
        if not region.contains(values[0] + count * values[1]):
            return count
        if region.size() == mask(region.width):
            return -1
    for iteration in range(1, _MAX_TRIALS):
        for index in range(len(values) - 1):
            values[index] += values[index + 1]
        if not region.contains(values[0]):
            return iteration
    return -1
