"""Turns shifts by unknown amounts into masks, so that `serial` can read the formula.

What is shifted left by `n`, or has been shifted right by it, is held rotated left by `n`. Its bits then stand where
they do on the other side of the shift, which only clears some. A rotated variable is a new variable, and so is
whatever cannot be rotated. The true values are among those that they may take, so only "unsat" carries over.
"""

from __future__ import annotations

from functools import cached_property
from typing import Final

from qedopt.proof.rules.positions import SHIFTS
from qedopt.proof.rules.serial import BITWISE, overflow_by_comparing
from qedopt.proof.smt import terms as t
from qedopt.proof.smt.table import Term
from qedopt.proof.smt.walk import rebuilt, subterms, transform

_COMPARISONS: Final = ("eq", "ult", "slt")
_ALIGNED: Final = ("add", "sub", "ite", *BITWISE, *_COMPARISONS)
# A constant can be rotated if all its bits are alike but these few low ones and the sign.
_LOW_BITS: Final = 2


def without_shifts(formula: Term) -> Term:
    if not any(term.op in SHIFTS for term in subterms([formula])):
        return formula
    formula = transform(
        formula, lambda term: overflow_by_comparing(term) if term.op == "overflows" and term.data[0] != "mul" else term
    )
    translation = _Translation(formula)
    result = translation.of(formula, None)
    return t.and_(result, *[fact for rotation in translation.rotations.values() for fact in rotation.facts])


def _rotated_once(value: Term) -> Term:
    return t.bit_or(t.add(value, value), t.zero_extend(t.bit(t.is_negative(value)), value.width))


class _Rotation:
    """By an amount, or by nothing if that is the width or more."""

    def __init__(self, amount: Term, required: tuple[Term, ...]) -> None:
        self.amount = amount
        self.width = width = amount.width
        # The bits from the amount up.
        self.high = t.variable(("bits from", amount.number), width)
        self.low = t.bit_not(self.high)
        self.facts = [t.eq(t.bit_or(self.high, t.neg(self.high)), self.high)]
        self.is_inside = t.is_negative(self.high)
        if t.ult(amount, t.constant(width, width)) in required:
            self.facts.append(self.is_inside)
            self.is_inside = t.TRUE

    @cached_property
    def one(self) -> Term:
        return t.ite(self.is_inside, t.bit_and(self.high, t.neg(self.high)), t.constant(1, self.width))

    @cached_property
    def sign(self) -> Term:
        sign = t.variable(("rotated sign", self.amount.number), self.width)
        self.facts.append(t.eq(_rotated_once(sign), self.one))
        return sign

    def is_at_most(self, number: int) -> Term:
        """For a number less than the width."""
        if number == self.width - 1:
            return self.is_inside
        return t.FALSE if number < 0 else t.truth(t.extract(self.high, number, 1))

    def constant(self, value: Term) -> Term | None:
        top = self.width - 1
        if top <= _LOW_BITS:
            return None
        result = t.constant(-(value.data >> _LOW_BITS & 1), self.width)
        odd = value.data ^ result.data
        if (odd & ~(1 << top)) >> _LOW_BITS:
            return None
        if odd & 1:
            result = t.bit_xor(result, self.one)
        if odd & 2:
            result = t.bit_xor(result, _rotated_once(self.one))
        return t.bit_xor(result, self.sign) if odd >> top else result

    def sum(self, op: str, left: Term, right: Term) -> Term:
        """The carry runs from the amount to the top, and on from the bottom."""
        combine = t.add if op == "add" else t.sub
        first, second = t.bit_and(left, self.high), t.bit_and(right, self.high)
        carry = t.ult(t.bit_not(first) if op == "add" else first, second)
        rest = combine(combine(left, right), t.zero_extend(t.bit(carry), self.width))
        return t.bit_or(combine(first, second), t.bit_and(rest, self.low))

    def less(self, is_signed: bool, left: Term, right: Term) -> Term:
        if is_signed and right is t.constant(0, self.width):
            return t.not_(t.is_zero(t.bit_and(left, self.sign)))
        if is_signed:
            left, right = t.bit_xor(left, self.sign), t.bit_xor(right, self.sign)
        first, second = t.bit_and(left, self.low), t.bit_and(right, self.low)
        return t.ite(t.eq(first, second), t.ult(left, right), t.ult(first, second))


class _Translation:
    def __init__(self, formula: Term) -> None:
        order = subterms([formula])
        required = formula.arguments if formula.op == "and" else ()
        shifts = [term for term in order if term.op in SHIFTS]
        self.rotations = {shift.arguments[1]: _Rotation(shift.arguments[1], required) for shift in shifts}
        self._done: dict[tuple[Term, _Rotation | None], Term] = {}
        # Terms that meet in an operation are best held alike. Any choice here is sound.
        neighbours: dict[Term, list[Term]] = {}
        for term in order:
            for part in term.arguments if term.op in _ALIGNED else ():
                if part.width and not part.is_constant:
                    neighbours.setdefault(term, []).append(part)
                    neighbours.setdefault(part, []).append(term)
        self._held: dict[Term, _Rotation] = {}
        for shift in sorted(shifts, key=lambda shift: shift.arguments[0].is_constant):
            waiting = [shift.arguments[0] if shift.op == "shl" else shift]
            while waiting:
                term = waiting.pop()
                if term not in self._held:
                    self._held[term] = self.rotations[shift.arguments[1]]
                    waiting += neighbours.get(term, [])

    def of(self, term: Term, rotation: _Rotation | None) -> Term:
        key = (term, rotation if term.width else None)
        if key not in self._done:
            found = self._word(term, rotation) if term.width else self._truth(term)
            name = ("rotated", term.number, None if key[1] is None else key[1].amount.number)
            self._done[key] = t.variable(name, term.width) if found is None else found
        return self._done[key]

    def _rebuilt(self, term: Term, rotation: _Rotation | None) -> Term:
        return rebuilt(term, tuple(self.of(part, rotation) for part in term.arguments))

    def _truth(self, term: Term) -> Term:
        if term.op not in _COMPARISONS:
            return self._rebuilt(term, None)
        about_amounts = self._about_amounts(term)
        if about_amounts is not None:
            return about_amounts
        rotation = self._held.get(term)
        if rotation is None or term.op == "eq":
            return self._rebuilt(term, rotation)
        return rotation.less(term.op == "slt", *[self.of(part, rotation) for part in term.arguments])

    def _about_amounts(self, atom: Term) -> Term | None:
        left, right = map(self.rotations.get, atom.arguments)
        if left is None or atom.op == "slt":
            return None
        beyond = t.variable(("beyond the width", atom.number), t.BOOLEAN)
        if right is not None:
            if atom.op == "eq":
                return t.and_(t.eq(left.high, right.high), t.or_(left.is_inside, beyond))
            both_beyond = t.and_(t.not_(left.is_inside), t.not_(right.is_inside), beyond)
            return t.or_(t.not_(t.is_zero(t.bit_and(left.high, right.low))), both_beyond)
        if not atom.arguments[1].is_constant:
            return None
        most = atom.arguments[1].data - (atom.op == "ult")
        if most >= left.width:
            return t.ite(left.is_inside, t.boolean(atom.op == "ult"), atom)
        return t.and_(left.is_at_most(most), t.TRUE if atom.op == "ult" else t.not_(left.is_at_most(most - 1)))

    def _word(self, term: Term, rotation: _Rotation | None) -> Term | None:
        op = term.op
        parts = term.arguments
        if op in SHIFTS:
            own = self.rotations[parts[1]]
            if rotation is not (None if op == "shl" else own):
                return None
            value = self.of(parts[0], own if op == "shl" else None)
            kept = t.bit_and(value, own.high)
            return t.ite(t.is_negative(value), t.bit_or(value, own.low), kept) if op == "ashr" else kept
        if rotation is None or op in BITWISE or op == "ite":
            return self._rebuilt(term, rotation)
        if op in ("add", "sub"):
            return rotation.sum(op, self.of(parts[0], rotation), self.of(parts[1], rotation))
        return rotation.constant(term) if op == "const" else None
