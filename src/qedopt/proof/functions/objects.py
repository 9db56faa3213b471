"""Allocated objects: their bounds, lifetimes and addresses. Both functions share them."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Final

from qedopt.ir.layout import DataLayout
from qedopt.proof.functions.contents import FIRST_LOCAL, Contents, Histories, is_local, numbered
from qedopt.proof.semantics.lanes import NO_PROVENANCE, Lane, UnsupportedError
from qedopt.proof.smt import terms as t
from qedopt.proof.smt.table import Term

# The object that starts at address 0, where that is allowed.
AT_NULL: Final = 1
TIME_WIDTH: Final = 24
_FOREVER: Final = -1


@dataclass
class Object:
    number: int
    label: str
    base: Term
    size: Term
    # What a local object holds at first, and a constant always. Others are in the shared memory.
    contents: Contents | None = None
    is_heap: bool = False
    # The signature, if it is a function.
    signature: str = ""

    @property
    def pointer(self) -> Lane:
        return Lane(self.base, t.FALSE, numbered(self.number))


class Objects:
    def __init__(self, layout: DataLayout, null_may_be_valid: bool) -> None:
        self.width = layout.pointer_width(0)
        self.histories = Histories(layout)
        self.known: dict[int, Object] = {}
        self._by_key: dict[Hashable, Object] = {}
        self._counts = {False: AT_NULL + 1, True: FIRST_LOCAL}
        self._null_may_be_valid = null_may_be_valid
        self._bounds: dict[Term, tuple[Term, Term]] = {}
        self._laws: dict[Term, Term] = {}

    def get(self, key: Hashable) -> Object | None:
        return self._by_key.get(key)

    def add(self, key: Hashable, label: str, size: Term, align: int, is_local: bool) -> Object:
        number = self._counts[is_local]
        self._counts[is_local] += 1
        if (number + 1) % FIRST_LOCAL == 0:
            raise UnsupportedError("too many objects")
        zeros = min(align.bit_length(), self.width) - 1
        unknown = t.variable(("address", number), self.width - zeros)
        base = t.concat(unknown, t.constant(0, zeros)) if zeros else unknown
        made = self.known[number] = self._by_key[key] = Object(number, label, base, size)
        provenance = numbered(number)
        start, end = self._any_bounds(provenance)
        # An allocation that is too large to exist must not make the axioms false.
        size = t.ite(t.is_negative(size), t.constant(0, self.width), size)
        unknown.axiom = t.and_(t.eq(start, base), t.eq(end, t.add(base, size)), self.is_immortal(provenance))
        return made

    def of(self, provenance: Term) -> Object | None:
        return self.known.get(provenance.data) if provenance.is_constant else None

    def _any_bounds(self, provenance: Term) -> tuple[Term, Term]:
        start, end = t.apply("start", self.width, provenance), t.apply("end", self.width, provenance)
        start.axiom = end.axiom = self._law_of_bounds
        return start, end

    def _law_of_bounds(self, provenance: Term) -> Term:
        if provenance not in self._laws:
            start, end = self._any_bounds(provenance)
            at_null = t.eq(provenance, numbered(AT_NULL)) if self._null_may_be_valid else t.FALSE
            nothing = t.is_zero(provenance)
            self._laws[provenance] = t.and_(
                t.eq(t.is_zero(start), t.or_(nothing, at_null)),
                t.implies(nothing, t.is_zero(end)),
                t.ule(start, end),
                t.not_(t.is_negative(t.sub(end, start))),
            )
        return self._laws[provenance]

    def bounds(self, provenance: Term) -> tuple[Term, Term]:
        """The first address of an object, and the one after its last."""
        if provenance not in self._bounds:
            known = self.of(provenance)
            if known is not None:
                found = known.base, t.add(known.base, known.size)
            elif provenance is NO_PROVENANCE:
                found = t.constant(0, self.width), t.constant(0, self.width)
            elif provenance.op == "ite" and any(self.of(arm) for arm in provenance.arguments[1:]):
                condition, then, otherwise = provenance.arguments
                first, second = self.bounds(then), self.bounds(otherwise)
                found = t.ite(condition, first[0], second[0]), t.ite(condition, first[1], second[1])
            else:
                found = self._any_bounds(provenance)
            self._bounds[provenance] = found
        return self._bounds[provenance]

    def within(self, provenance: Term, address: Term, length: Term | None = None) -> Term:
        """Are so many bytes from the address inside the object? With no length, is the address in bounds?"""
        known = self.of(provenance)
        if known is not None:
            offset = t.sub(address, known.base)
            if length is None:
                return t.ule(offset, known.size)
            return t.and_(t.ule(length, known.size), t.ule(offset, t.sub(known.size, length)))
        start, end = self.bounds(provenance)
        if length is None:
            return t.and_(t.ule(start, address), t.ule(address, end))
        wraps = t.overflows("add", False, address, length)
        return t.and_(t.ule(start, address), t.not_(wraps), t.ule(t.add(address, length), end))

    def is_null(self, pointer: Lane) -> Term:
        if self.of(pointer.provenance) and self.within(pointer.provenance, pointer.bits) is t.TRUE:
            return t.FALSE
        return t.is_zero(pointer.bits)

    def death(self, provenance: Term) -> Term:
        """The time at which code outside the function frees the object."""
        return t.apply("death", TIME_WIDTH, provenance)

    def is_immortal(self, provenance: Term) -> Term:
        return t.eq(self.death(provenance), t.constant(_FOREVER, TIME_WIDTH))

    def is_writable(self, provenance: Term) -> Term:
        known = self.of(provenance)
        if known is not None:
            return t.boolean(known.number >= FIRST_LOCAL or known.contents is None)
        return t.or_(is_local(provenance), t.apply("writable", t.BOOLEAN, provenance))

    def over_leaves(self, provenance: Term, answer: Callable[[Term], Term], memo: dict[Term, Term]) -> Term:
        """An answer about a provenance, from those about the known objects that it may be."""
        if provenance not in memo:
            if provenance.op == "ite":
                condition, then, otherwise = provenance.arguments
                arms = self.over_leaves(then, answer, memo), self.over_leaves(otherwise, answer, memo)
                memo[provenance] = t.ite(condition, *arms)
            else:
                memo[provenance] = answer(provenance)
        return memo[provenance]

    def apart(self, first: Term, second: Term) -> Term:
        """What holds of any two objects that are alive together."""
        (first_start, first_end), (second_start, second_end) = self.bounds(first), self.bounds(second)
        return t.or_(t.eq(first, second), t.ule(first_end, second_start), t.ule(second_end, first_start))


def is_aligned(address: Term, align: int) -> Term:
    return t.is_zero(_low_bits(address, min(align.bit_length() - 1, address.width))) if align > 1 else t.TRUE


def _low_bits(term: Term, width: int, depth: int = 6) -> Term:
    if term.op == "add" and depth:
        return t.add(*(_low_bits(part, width, depth - 1) for part in term.arguments))
    return t.truncate(term, width)
