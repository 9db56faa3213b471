"""Sums, products and recurrences in canonical form.

Flags that are passed in must hold wherever the result has a value. They are kept only if no operand is regrouped.
"""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Final, final

from qedopt.analysis.loops import Loop
from qedopt.analysis.scev import expressions as ex
from qedopt.analysis.scev.expressions import NSW, NUW, NW, Expression, sort_operands
from qedopt.domains.bits import bit, mask, trailing_zeros
from qedopt.ir import types

if TYPE_CHECKING:
    from qedopt.analysis.scev.evolution import ScalarEvolution

_MAX_DEGREE: Final = 8


@final
class _Terms:
    """A constant plus multiples of distinct terms."""

    def __init__(self, evolution: ScalarEvolution, opens_products: bool) -> None:
        self.evolution = evolution
        self.opens_products = opens_products
        self.constant = 0
        self.constants = 0
        self.terms: list[Expression] = []
        self.factors: list[int] = []
        self.has_merged = False
        self.has_closed_product = False

    def collect(self, operands: list[Expression], scale: int) -> None:
        for operand in operands:
            if operand.kind == ex.CONSTANT:
                self.constant += scale * operand.signed
                self.constants += 1
            elif operand.kind == ex.ADD:
                self.collect(operand.operands, scale)
            elif operand.kind == ex.MUL and operand.operands[0].kind == ex.CONSTANT:
                rest = operand.operands[1]
                if len(operand.operands) > 2:
                    rest = self.evolution.table.node(ex.MUL, operand.type, operand.operands[1:])
                if rest.kind == ex.ADD and self.opens_products:
                    self.collect(rest.operands, scale * operand.operands[0].signed)
                else:
                    self.has_closed_product = self.has_closed_product or rest.kind == ex.ADD
                    self._add(rest, scale * operand.operands[0].signed)
            else:
                self._add(operand, scale)

    def _add(self, term: Expression, factor: int) -> None:
        for index in range(len(self.terms)):
            if self.terms[index] is term:
                self.factors[index] += factor
                self.has_merged = True
                return
        self.terms.append(term)
        self.factors.append(factor)


def add(evolution: ScalarEvolution, operands: list[Expression], flags: int) -> Expression:
    """At most one operand is a pointer."""
    if len(operands) == 1:
        return operands[0]
    if len(operands) == 2:
        if operands[0].kind == ex.CONSTANT and operands[0].number == 0:
            return operands[1]
        if operands[1].kind == ex.CONSTANT and operands[1].number == 0:
            return operands[0]
    type = operands[0].type
    integer = types.integer(operands[0].width) if type.is_pointer else type
    for operand in operands:
        if operand.type.is_pointer:
            type = operand.type
        if operand.kind == ex.ADD:
            flags &= operand.flags
    terms = _Terms(evolution, False)
    terms.collect(operands, 1)
    if terms.has_closed_product:
        opened = _Terms(evolution, True)
        opened.collect(operands, 1)
        if opened.has_merged:
            terms = opened
    constant = evolution.constant(integer, terms.constant)
    if terms.has_merged:
        flags = 0
    elif terms.constants > 1 and constant.signed != terms.constant:
        flags &= NUW
    parts = [constant] if constant.number else []
    is_flat = True
    for index in range(len(terms.terms)):
        part = terms.terms[index]
        if terms.factors[index] != 1:
            part = multiply(evolution, [evolution.constant(integer, terms.factors[index]), part], 0)
            is_flat = is_flat and part.kind != ex.ADD and part.kind != ex.CONSTANT
        if not part.equals(0):
            parts.append(part)
    if len(parts) < 2:
        return parts[0] if parts else constant
    if not is_flat:
        return add(evolution, parts, 0)
    sort_operands(parts)
    for part in parts:
        if part.loop is not None:
            folded = _add_to_recurrence(evolution, parts, part, part.loop, flags)
            if folded is not None:
                return folded
    return evolution.flagged(evolution.table.node(ex.ADD, type, parts), flags)


def _add_to_recurrence(
    evolution: ScalarEvolution, parts: list[Expression], recurrence: Expression, loop: Loop, flags: int
) -> Expression | None:
    columns = [[operand] for operand in recurrence.operands]
    rest: list[Expression] = []
    kept = recurrence.flags & (flags | NW)
    for part in parts:
        if part is recurrence:
            continue
        if part.loop is loop:
            kept = 0
            for index, operand in enumerate(part.operands):
                if index == len(columns):
                    columns.append([])
                columns[index].append(operand)
        elif part.is_invariant(loop):
            columns[0].append(part)
        else:
            rest.append(part)
    if len(rest) == len(parts) - 1:
        return None
    if rest or len(columns) > 2:
        kept = 0
    rest.append(make_recurrence(evolution, [add(evolution, column, 0) for column in columns], loop, kept))
    return add(evolution, rest, 0)


def _has_constant_term(expression: Expression) -> bool:
    if expression.kind == ex.ADD or expression.kind == ex.MUL:
        for operand in expression.operands:
            if operand.kind == ex.CONSTANT or _has_constant_term(operand):
                return True
    return False


def _distributes(factor: Expression, total: Expression) -> bool:
    if len(total.operands) == 2 and _has_constant_term(total):
        return True
    for term in total.operands:
        if term.kind == ex.CONSTANT:
            return True
        if factor.equals(-1) and (term.kind == ex.RECURRENCE or (term.kind == ex.MUL and term.operands[0].equals(-1))):
            return True
    return False


def multiply(evolution: ScalarEvolution, operands: list[Expression], flags: int) -> Expression:
    if len(operands) == 1:
        return operands[0]
    type = operands[0].type
    product = 1
    parts: list[Expression] = []
    for operand in operands:
        if operand.kind == ex.MUL:
            flags = 0
        for factor in operand.operands if operand.kind == ex.MUL else [operand]:
            if factor.kind == ex.CONSTANT:
                product *= factor.signed
            else:
                parts.append(factor)
    constant = evolution.constant(type, product)
    if not parts or constant.number == 0:
        return constant
    if len(operands) > 2:
        flags = 0
    if constant.number != 1:
        if len(parts) == 1 and parts[0].kind == ex.ADD and _distributes(constant, parts[0]):
            return add(evolution, [multiply(evolution, [constant, term], 0) for term in parts[0].operands], 0)
        parts.append(constant)
    if len(parts) == 1:
        return parts[0]
    sort_operands(parts)
    for index, part in enumerate(parts):
        if part.loop is not None:
            folded = _multiply_recurrence(evolution, parts, index, part.loop, flags)
            if folded is not None:
                return folded
    return evolution.flagged(evolution.table.node(ex.MUL, type, parts), flags)


def _multiply_recurrence(
    evolution: ScalarEvolution, parts: list[Expression], position: int, loop: Loop, flags: int
) -> Expression | None:
    recurrence = parts[position]
    operands = recurrence.operands
    rest: list[Expression] = []
    for index, part in enumerate(parts):
        if index == position:
            continue
        if part.is_invariant(loop):
            operands = [multiply(evolution, [part, operand], 0) for operand in operands]
        elif part.loop is loop and _may_convolve(operands, part):
            operands = _convolve(evolution, operands, part.operands)
            flags = 0
        else:
            rest.append(part)
    if len(rest) == len(parts) - 1:
        return None
    # Two products that fit, from values that are neighbours, may still be further apart than a signed step can say.
    kept = recurrence.flags & flags if recurrence.is_affine else 0
    if kept & NSW and not recurrence.operands[0].equals(0):
        other = parts[1 - position]
        if not evolution.ranges.product_fits([other, recurrence.operands[1]], True):
            kept &= ~NSW
    rest.append(make_recurrence(evolution, operands, loop, kept))
    return multiply(evolution, rest, 0)


def _may_convolve(operands: list[Expression], other: Expression) -> bool:
    size = 0
    for operand in operands:
        size += operand.size
    return len(operands) + len(other.operands) - 1 <= _MAX_DEGREE and size * other.size <= ex.MAX_SIZE * 4


def _convolve(evolution: ScalarEvolution, first: list[Expression], second: list[Expression]) -> list[Expression]:
    """The operands of a product of recurrences: C(i,j) C(i,k) is the sum over m of C(m,j) C(j,m-k) C(i,m)."""
    columns: list[list[Expression]] = [[] for _ in range(len(first) + len(second) - 1)]
    for j, left in enumerate(first):
        for k, right in enumerate(second):
            for m in range(max(j, k), j + k + 1):
                weight = evolution.constant(left.type, math.comb(m, j) * math.comb(j, m - k))
                columns[m].append(multiply(evolution, [weight, left, right], 0))
    return [add(evolution, column, 0) for column in columns]


def make_recurrence(evolution: ScalarEvolution, operands: list[Expression], loop: Loop, flags: int) -> Expression:
    """The operands are invariant, except that the last may be a recurrence of the same loop."""
    if operands[-1].loop is loop:
        operands = operands[:-1] + operands[-1].operands
    while len(operands) > 1 and operands[-1].equals(0):
        operands = operands[:-1]
    if len(operands) == 1:
        return operands[0]
    made = evolution.table.node(ex.RECURRENCE, operands[0].type, operands, loop)
    return evolution.flagged(made, flags if len(operands) == 2 else 0)


def at_iteration(evolution: ScalarEvolution, recurrence: Expression, iteration: Expression) -> Expression | None:
    """The iteration is unsigned, of any width, and counts from zero."""
    operands = recurrence.operands
    if len(operands) > _MAX_DEGREE and not iteration.is_constant:
        return None
    terms = [operands[0]]
    for degree in range(1, len(operands)):
        weight = _binomial(evolution, iteration, degree, recurrence.width)
        terms.append(multiply(evolution, [operands[degree], weight], 0))
    return add(evolution, terms, 0)


def _binomial(evolution: ScalarEvolution, top: Expression, degree: int, width: int) -> Expression:
    type = types.integer(width)
    if top.is_constant:
        return evolution.constant(type, math.comb(top.number, degree))
    if degree == 1:
        return evolution.resize(top, type, False)
    # The twos of the factorial are divided out in a wider type. Its odd part has an inverse.
    factorial = math.factorial(degree)
    twos = trailing_zeros(factorial, factorial.bit_length())
    wide = types.integer(width + twos)
    factors = [evolution.resize(evolution.plus(top, -below), wide, False) for below in range(degree)]
    quotient = evolution.udiv(multiply(evolution, factors, 0), evolution.constant(wide, bit(twos)))
    inverse = evolution.constant(type, odd_inverse(factorial >> twos, width))
    return multiply(evolution, [inverse, evolution.resize(quotient, type, False)], 0)


def odd_inverse(number: int, width: int) -> int:
    inverse: int = pow(number & mask(width), -1, bit(width))
    return inverse
