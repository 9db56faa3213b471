"""Division, minima and maxima in canonical form."""

from __future__ import annotations

from typing import TYPE_CHECKING

from qedopt.analysis.scev import expressions as ex
from qedopt.analysis.scev.expressions import NUW, Expression, sort_operands
from qedopt.domains.bits import is_power_of_two
from qedopt.ir import types

if TYPE_CHECKING:
    from qedopt.analysis.scev.evolution import ScalarEvolution


def udiv(evolution: ScalarEvolution, left: Expression, right: Expression) -> Expression:
    if left.equals(0) or (right.is_constant and right.number == 1):
        return left
    if right.is_constant and right.number != 0:
        folded = _divide_by_constant(evolution, left, right)
        if folded is not None:
            return folded
    return evolution.table.node(ex.UDIV, left.type, [left, right])


def _divide_by_constant(evolution: ScalarEvolution, left: Expression, right: Expression) -> Expression | None:
    divisor = right.number
    if left.is_constant:
        return evolution.constant(left.type, left.number // divisor)
    if left.kind == ex.UDIV and left.operands[1].is_constant and left.operands[1].number:
        both = left.operands[1].number * divisor
        if both.bit_length() > left.width:
            return evolution.constant(left.type, 0)
        return udiv(evolution, left.operands[0], evolution.constant(left.type, both))
    if left.loop is not None and left.is_affine and left.operands[1].is_constant:
        start = left.operands[0]
        step = left.operands[1].number
        if step % divisor == 0 and evolution.never_wraps(left, False):
            operands = [udiv(evolution, start, right), evolution.constant(left.type, step // divisor)]
            return evolution.recurrence(operands, left.loop, NUW)
        if divisor % step == 0 and start.is_constant and start.number % step and evolution.never_wraps(left, False):
            return udiv(evolution, evolution.plus(left, -(start.number % step)), right)
        return None
    return _exact_quotient(evolution, left, divisor)


def _exact_quotient(evolution: ScalarEvolution, left: Expression, divisor: int) -> Expression | None:
    if left.is_constant:
        return None if left.number % divisor else evolution.constant(left.type, left.number // divisor)
    if left.kind == ex.MUL:
        first = _exact_quotient(evolution, left.operands[0], divisor)
        if first is not None and evolution.never_wraps(left, False):
            return evolution.multiply([first, *left.operands[1:]])
    elif left.kind == ex.ADD:
        quotients: list[Expression] = []
        for term in left.operands:
            quotient = _exact_quotient(evolution, term, divisor)
            if quotient is None:
                return None
            quotients.append(quotient)
        if evolution.never_wraps(left, False):
            return evolution.add(quotients)
    return None


def urem(evolution: ScalarEvolution, left: Expression, right: Expression) -> Expression:
    if right.is_constant and is_power_of_two(right.number):
        if right.number == 1:
            return evolution.constant(left.type, 0)
        low = evolution.resize(left, types.integer(right.number.bit_length() - 1), False)
        return evolution.resize(low, left.type, False)
    return evolution.subtract(left, evolution.multiply([udiv(evolution, left, right), right], NUW))


def extremum(evolution: ScalarEvolution, kind: int, operands: list[Expression]) -> Expression:
    """UMAX, SMAX, UMIN or SMIN."""
    is_signed = kind == ex.SMAX or kind == ex.SMIN
    is_maximum = kind == ex.UMAX or kind == ex.SMAX
    parts: list[Expression] = []
    for operand in operands:
        parts.extend(operand.operands if operand.kind == kind else [operand])
    sort_operands(parts)
    kept: list[Expression] = []
    for part in parts:
        if kept:
            low = part if is_maximum else kept[-1]
            high = kept[-1] if is_maximum else part
            if _is_plainly_at_most(evolution, low, high, is_signed):
                continue
            if _is_plainly_at_most(evolution, high, low, is_signed):
                kept.pop()
        kept.append(part)
    return kept[0] if len(kept) == 1 else evolution.table.node(kind, kept[0].type, kept)


def _is_plainly_at_most(evolution: ScalarEvolution, low: Expression, high: Expression, is_signed: bool) -> bool:
    if low is high or evolution.range(low).maximum(is_signed) <= evolution.range(high).minimum(is_signed):
        return True
    if high.kind == (ex.SMAX if is_signed else ex.UMAX) and low in high.operands:
        return True
    return low.kind == (ex.SMIN if is_signed else ex.UMIN) and high in low.operands


def sequential_umin(evolution: ScalarEvolution, operands: list[Expression]) -> Expression:
    kept: list[Expression] = []
    for operand in operands:
        for part in operand.operands if operand.kind == ex.UMIN_SEQ else [operand]:
            if part in kept:
                continue
            if kept and _order_is_moot(evolution, kept[-1], part):
                part = extremum(evolution, ex.UMIN, [kept.pop(), part])
            kept.append(part)
    return kept[0] if len(kept) == 1 else evolution.table.node(ex.UMIN_SEQ, kept[0].type, kept)


def _order_is_moot(evolution: ScalarEvolution, first: Expression, second: Expression) -> bool:
    if first.equals(0) or not evolution.range(first).contains(0):
        return True
    sure = poison_sources(first)
    for part in second.parts():
        if part.kind == ex.UNKNOWN and part not in sure and evolution.may_be_poison(part):
            return False
    return True


def poison_sources(expression: Expression) -> set[Expression]:
    """The parts whose poison is sure to reach the whole. A recurrence needs no step in its first iteration."""
    found = {expression}
    pending = [expression]
    while pending:
        part = pending.pop()
        for operand in part.operands[:1] if part.kind in (ex.UMIN_SEQ, ex.RECURRENCE) else part.operands:
            if operand not in found:
                found.add(operand)
                pending.append(operand)
    return found
