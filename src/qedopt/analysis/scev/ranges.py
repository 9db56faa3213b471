"""The ranges of expressions: everywhere, or where some compares are known to hold."""

from __future__ import annotations

from typing import TYPE_CHECKING, final

from qedopt.analysis.bit_tracking import known_bits
from qedopt.analysis.loops import Loop
from qedopt.analysis.range_tracking import constant_range
from qedopt.analysis.scev import expressions as ex
from qedopt.analysis.scev.expressions import NSW, NUW, Expression
from qedopt.domains import predicates
from qedopt.domains import range_transfer as transfer
from qedopt.domains.bits import mask, trailing_zeros
from qedopt.domains.ranges import Range, clipped, full, greatest, interval, least, single
from qedopt.domains.regions import allowed_region

if TYPE_CHECKING:
    from qedopt.analysis.scev.evolution import ScalarEvolution


@final
class Ranges:
    """An answer holds unless the expression is poison, and is never empty."""

    def __init__(self, evolution: ScalarEvolution, general: Ranges | None) -> None:
        self.evolution = evolution
        # What holds everywhere, unless this is that.
        self.general = general
        # What was learnt: the ranges of expressions without their constant terms, and flags that hold here.
        self._learnt: dict[Expression, Range] = {}
        self._flags: dict[Expression, int] = {}
        self._leaves = 0
        self._cache: dict[Expression, Range] = {}
        self._recurrence_cache: dict[Expression, Range] = {}

    def forget(self, expression: Expression | None) -> None:
        """More is known of this expression, or for None of some loop."""
        if expression is None or expression.traits & ex.HAS_RECURRENCE:
            self._recurrence_cache.clear()
        elif expression in self._cache:
            del self._cache[expression]

    def flags_of(self, expression: Expression) -> int:
        return expression.flags | self._flags.get(expression, 0) if self._flags else expression.flags

    def assume_flags(self, expression: Expression, flags: int) -> None:
        """For a recurrence: that it has not wrapped so far."""
        if flags & ~expression.flags:
            self._flags[expression] = self.flags_of(expression) | flags
            self._changed(expression)

    def assume(self, predicate: int, left: Expression, right: Expression) -> None:
        if predicate == predicates.NE and not right.is_constant and not left.is_constant:
            return
        self._learn(left, allowed_region(predicate, self.of(right)))
        if not right.is_constant:
            self._learn(right, allowed_region(predicates.swapped(predicate), self.of(left)))

    def _changed(self, expression: Expression) -> None:
        self._leaves |= expression.leaves
        self._cache.clear()
        self._recurrence_cache.clear()

    def _learn(self, expression: Expression, region: Range) -> None:
        if region.is_full or expression.is_constant:
            return
        old = self.of(expression)
        region = old.intersection(region)
        if region.is_empty() or region.size() == old.size():
            return
        self._learnt[self.evolution.base_of(expression)] = region.offset(-expression.offset)
        self._changed(expression)
        if expression.kind == ex.ADD and len(expression.operands) == 2 and expression.operands[0].is_constant:
            region = region.offset(-expression.offset)
            expression = expression.operands[1]
        kind = expression.kind
        width = expression.width
        if kind == ex.ZEXT or kind == ex.SEXT:
            inner = expression.operands[0]
            self._learn(
                inner,
                clipped(inner.width, region.minimum(kind == ex.SEXT), region.maximum(kind == ex.SEXT), kind == ex.SEXT),
            )
        elif kind >= ex.UMAX and kind <= ex.SMIN:
            is_signed = kind == ex.SMAX or kind == ex.SMIN
            low = least(width, is_signed) if kind <= ex.SMAX else region.minimum(is_signed)
            high = region.maximum(is_signed) if kind <= ex.SMAX else greatest(width, is_signed)
            for operand in expression.operands:
                self._learn(operand, interval(width, low, high))
        elif kind == ex.UDIV and expression.operands[1].is_constant:
            divisor = expression.operands[1].number
            low = region.unsigned_min() * divisor
            self._learn(expression.operands[0], clipped(width, low, (region.unsigned_max() + 1) * divisor - 1, False))
        elif kind == ex.MUL and not region.contains(0):
            for operand in expression.operands:
                self._learn(operand, interval(width, 1, mask(width)))

    def of(self, expression: Expression) -> Range:
        if expression.kind == ex.CONSTANT:
            return single(expression.width, expression.number)
        general = self.general
        if general is not None and expression.leaves & self._leaves == 0:
            return general.of(expression)
        cache = self._recurrence_cache if expression.traits & ex.HAS_RECURRENCE else self._cache
        found = cache.get(expression)
        if found is None:
            if general is None:
                found = self._compute(expression)
            else:
                found = general.of(expression)
                if expression.operands:
                    found = found.intersection(self._compute(expression))
                learnt = self._learnt.get(self.evolution.base_of(expression))
                if learnt is not None:
                    found = self._aligned(expression, found.intersection(learnt.offset(expression.offset)))
            if found.is_empty():
                found = full(expression.width)
            cache[expression] = found
        return found

    def _compute(self, expression: Expression) -> Range:
        kind = expression.kind
        width = expression.width
        if kind == ex.UNKNOWN or kind == ex.VSCALE:
            return self._of_leaf(expression)
        if expression.loop is not None:
            return self._aligned(expression, self._of_recurrence(expression, expression.loop))
        operands = expression.operands
        result = self.of(operands[0])
        if kind == ex.TRUNC:
            return transfer.trunc(result, width)
        if kind == ex.ZEXT:
            return transfer.zext(result, width)
        if kind == ex.SEXT:
            return transfer.sext(result, width)
        flags = self.flags_of(expression) if len(operands) == 2 else 0
        for index in range(1, len(operands)):
            other = self.of(operands[index])
            if kind == ex.ADD or kind == ex.MUL:
                operation = transfer.ADD if kind == ex.ADD else transfer.MUL
                result = transfer.arithmetic(operation, result, other, flags & NUW != 0, flags & NSW != 0)
            elif kind == ex.UDIV:
                result = transfer.udiv(result, other)
            elif kind <= ex.SMAX:
                result = transfer.maximum(result, other, kind == ex.SMAX)
            else:
                result = transfer.minimum(result, other, kind == ex.SMIN)
        return self._aligned(expression, result) if kind == ex.ADD or kind == ex.MUL else result

    def _of_leaf(self, leaf: Expression) -> Range:
        value = leaf.value
        if value is None:
            bounds = self.evolution.function.attributes.function.get("vscale_range")
            if bounds is None:
                return interval(leaf.width, 1, mask(leaf.width))
            return clipped(leaf.width, bounds.numbers[0], bounds.numbers[1] or mask(leaf.width), False)
        if value.type.is_pointer and value.is_constant:
            return full(leaf.width)
        found = constant_range(value)
        return found if found.width == leaf.width else full(leaf.width)

    def _aligned(self, expression: Expression, region: Range) -> Range:
        """Without the ends that its low zero bits rule out."""
        if (expression.operands[-1] if expression.kind == ex.ADD else expression).kind == ex.UNKNOWN:
            return region
        zeros = self.evolution.trailing_zeros(expression)
        if zeros == 0 or region.is_empty():
            return region
        low = 0 if region.is_full else region.low
        high = mask(region.width) if region.is_full else region.high
        return interval(region.width, -(-low >> zeros << zeros), high >> zeros << zeros)

    def _of_recurrence(self, recurrence: Expression, loop: Loop) -> Range:
        width = recurrence.width
        if not recurrence.is_affine:
            return full(width)
        count = self.evolution.counts(loop).maximum
        outside = self.evolution.entry_ranges(loop) if self.general is None else self
        start = outside.of(recurrence.operands[0])
        step = outside.of(recurrence.operands[1])
        result = full(width)
        if count >= 0:
            down = min(0, step.signed_min() * count)
            up = max(0, step.signed_max() * count)
            result = interval(width, start.low + down, start.high + up)
        flags = self.flags_of(recurrence)
        if flags & NSW:
            low = least(width, True) if step.signed_min() < 0 else start.signed_min()
            high = greatest(width, True) if step.signed_max() > 0 else start.signed_max()
            result = result.intersection(interval(width, low, high))
        if flags & NUW:
            result = result.intersection(interval(width, start.unsigned_min(), mask(width)))
        return result

    def sum_fits(self, terms: list[Expression], is_signed: bool) -> bool:
        low = 0
        high = 0
        for term in terms:
            region = self.of(term)
            low += region.minimum(is_signed)
            high += region.maximum(is_signed)
        return fits(low, high, terms[0].width, is_signed)

    def product_fits(self, factors: list[Expression], is_signed: bool) -> bool:
        product = self.of(factors[0])
        for factor in factors[1:]:
            if transfer.overflows(transfer.MUL, product, self.of(factor), is_signed) is not False:
                return False
            product = transfer.arithmetic(transfer.MUL, product, self.of(factor))
        return True


def fits(low: int, high: int, width: int, is_signed: bool) -> bool:
    return low >= least(width, is_signed) and high <= greatest(width, is_signed)


def count_trailing_zeros(evolution: ScalarEvolution, expression: Expression) -> int:
    kind = expression.kind
    width = expression.width
    if kind == ex.CONSTANT:
        return trailing_zeros(expression.number, width)
    if expression.value is not None:
        return min(width, known_bits(expression.value).min_trailing_zeros())
    if kind == ex.UDIV or kind == ex.VSCALE:
        return 0
    zeros = 0 if kind == ex.MUL else width
    for operand in expression.operands:
        own = evolution.trailing_zeros(operand)
        zeros = zeros + own if kind == ex.MUL else min(zeros, own)
        if zeros == 0 and kind != ex.MUL:
            break
    return min(zeros, width)
