"""Weakens a formula about shifts by unknown amounts to one about a few bit positions, which is as easy at any width.

Two vectors that differ do so at some position, which gets a variable. Two that are equal are so at every position,
and that is said only of the positions that others ask about. So "unsat" carries over, and a model means nothing.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Final

from qedopt.proof.smt import terms as t
from qedopt.proof.smt.table import Term
from qedopt.proof.smt.walk import substitute, subterms

SHIFTS: Final = ("shl", "lshr", "ashr")
_WIRING: Final = ("bit_and", "bit_or", "bit_xor", "concat", "extract", "sext", *SHIFTS)
_MOST_INSTANCES: Final = 60
# A position is a sum: its terms with their factors, and a number. Equal sums are then one position.
_Sum = tuple[frozenset[tuple[Term, int]], int]


def _number(value: int) -> _Sum:
    return frozenset(), value


def _plus(left: _Sum, right: _Sum, sign: int = 1) -> _Sum:
    factors = dict(left[0])
    for term, factor in right[0]:
        factors[term] = factors.get(term, 0) + sign * factor
    return frozenset(pair for pair in factors.items() if pair[1]), left[1] + sign * right[1]


def _power_offset(term: Term) -> tuple[Term, bool] | None:
    """For `(1 << n) - 1` and `-(1 << n)`: n, and whether the ones are below it."""
    if term.op not in ("add", "sub"):
        return None
    is_mask = term.op == "add"
    power, other = term.arguments if is_mask else reversed(term.arguments)
    if power.op != "shl" or power.arguments[0] is not t.constant(1, term.width):
        return None
    return (power.arguments[1], is_mask) if other is t.constant(-is_mask, term.width) else None


def _wires(term: Term) -> Iterator[Term]:
    """The term, and those whose bits it only moves and combines."""
    yield term
    if term.op == "ite" or term.op in _WIRING:
        for part in term.arguments[:1] if term.op in SHIFTS else term.arguments[term.op == "ite" :]:
            yield from _wires(part)


def polarities(formula: Term, order: list[Term]) -> dict[Term, set[bool]]:
    """The truth values that the formula may need of each of its parts."""
    needed = {formula: {True}}
    for term in reversed(order):
        own = needed[term]
        passed = own if term.op == "and" else {not truth for truth in own} if term.op == "not" else {True, False}
        for part in term.arguments:
            needed.setdefault(part, set()).update(passed)
    return needed


def by_positions(formula: Term) -> Term | None:
    """None if no equation in it is about such a shift."""
    order = subterms([formula])
    wires = {
        atom: {wire for side in atom.arguments for wire in _wires(side)}
        for atom in order
        if atom.op == "eq" and atom.arguments[0].width > 1
    }
    shifted = [atom for atom in wires if any(wire.op in SHIFTS or _power_offset(wire) for wire in wires[atom])]
    if not shifted:
        return None
    shared = {wire for atom in shifted for wire in wires[atom] if not wire.is_constant}
    truths = {atom: t.variable(("equal", atom.number), t.BOOLEAN) for atom in shifted}
    truths |= {atom: atom for atom in wires if atom not in truths and not shared.isdisjoint(wires[atom])}
    needed = polarities(formula, order)
    bits = _Bits(max(term.width for term in order).bit_length() + 1)
    facts = [formula]
    for atom in order:
        if atom.op == "slt" and atom.arguments[1] is t.constant(0, atom.arguments[1].width):
            facts.append(t.eq(atom, bits.at(atom.arguments[0], _number(atom.arguments[0].width - 1))))
    for atom, truth in truths.items():
        if False in needed[atom]:
            facts.append(t.or_(truth, bits.differ(atom, bits.unknown(atom))))
    equations = [atom for atom in truths if True in needed[atom]]
    powers = [
        (atom, bits.sum(wire.arguments[1]))
        for atom in equations
        for wire in order
        if wire in wires[atom] and wire.op == "shl" and wire.arguments[0] is t.constant(1, wire.width)
    ]
    for atom, place in powers:
        facts.append(t.not_(t.and_(truths[atom], bits.differ(atom, place))))
    for atom, place in bits.instances(equations):
        facts.append(t.not_(t.and_(truths[atom], bits.differ(atom, place))))
    return substitute(t.and_(*facts), {atom: truths[atom] for atom in shifted})


class _Bits:
    """Positions wrap at `size` bits, which is room for the sum of any two."""

    def __init__(self, size: int) -> None:
        self._size = size
        # Where each term that is not wiring has been read.
        self._reads: dict[Term, dict[_Sum, None]] = {}

    def unknown(self, atom: Term) -> _Sum:
        return frozenset([(t.variable(("position in", atom.number), self._size), 1)]), 0

    def differ(self, atom: Term, place: _Sum) -> Term:
        left, right = atom.arguments
        return t.and_(self._below(place, left.width), t.ne(self.at(left, place), self.at(right, place)))

    def instances(self, equations: list[Term]) -> list[tuple[Term, _Sum]]:
        """The positions at which each equation speaks of a bit that has been read."""
        patterns = {}
        asked = self._reads
        for atom in equations:
            self._reads = {}
            self.differ(atom, self.unknown(atom))
            patterns[atom] = self._reads
        self._reads = asked
        found: dict[tuple[Term, _Sum], None] = {}
        for atom, reads in patterns.items():
            anywhere = self.unknown(atom)
            for leaf, places in reads.items():
                for place in places:
                    if anywhere[0] <= place[0]:
                        offset = _plus(place, anywhere, -1)
                        found.update({(atom, _plus(wanted, offset, -1)): None for wanted in asked.get(leaf, ())})
        return list(found)[:_MOST_INSTANCES]

    def at(self, term: Term, place: _Sum) -> Term:
        """The bit, for a place inside the term."""
        op = term.op
        parts = term.arguments
        if op in ("bit_and", "bit_or", "bit_xor"):
            combine = t.and_ if op == "bit_and" else t.or_ if op == "bit_or" else t.ne
            return combine(self.at(parts[0], place), self.at(parts[1], place))
        if op == "ite":
            return t.ite(parts[0], self.at(parts[1], place), self.at(parts[2], place))
        if op == "extract":
            return self.at(parts[0], _plus(place, _number(term.data)))
        if op == "concat":
            seam = parts[1].width
            high = self.at(parts[0], _plus(place, _number(-seam)))
            return t.ite(self._below(place, seam), self.at(parts[1], place), high)
        if op == "sext":
            top = self.at(parts[0], _number(parts[0].width - 1))
            return t.ite(self._below(place, parts[0].width), self.at(parts[0], place), top)
        if op in SHIFTS:
            return self._shifted(term, place)
        if op == "const":
            edges = term.data ^ term.data << 1
            result = t.FALSE
            for edge in range(term.width):
                if edges >> edge & 1:
                    result = t.ne(result, t.not_(self._below(place, edge)))
            return result
        power = _power_offset(term)
        if power is not None:
            reached = self._shifted(t.shl(t.constant(-1, term.width), power[0]), place)
            return t.not_(reached) if power[1] else reached
        self._reads.setdefault(term, {})[place] = None
        return t.truth(t.apply(("bit", term.number), 1, self._term(place)))

    def _shifted(self, term: Term, place: _Sum) -> Term:
        value, amount = term.arguments
        source = _plus(place, self.sum(amount), -1 if term.op == "shl" else 1)
        is_inside = t.and_(t.ult(amount, t.constant(term.width, term.width)), self._below(source, term.width))
        fill = self.at(value, _number(term.width - 1)) if term.op == "ashr" else t.FALSE
        return t.ite(is_inside, self.at(value, source), fill)

    def sum(self, amount: Term) -> _Sum:
        if amount.is_constant:
            return _number(amount.data)
        if amount.op in ("add", "sub") and amount.width >= self._size:
            left, right = map(self.sum, amount.arguments)
            return _plus(left, right, 1 if amount.op == "add" else -1)
        return frozenset([(t.resize(amount, self._size), 1)]), 0

    def _term(self, place: _Sum) -> Term:
        total = t.constant(place[1], self._size)
        for term, factor in sorted(place[0], key=lambda pair: pair[0].number):
            total = t.add(total, t.mul(term, t.constant(factor, self._size)))
        return total

    def _below(self, place: _Sum, limit: int) -> Term:
        return t.ult(self._term(place), t.constant(limit, self._size))
