"""Scalar values, flags and choices: what the meaning of an operation is given, and gives."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from typing import Final, NamedTuple

from qedopt.proof.smt import terms as t
from qedopt.proof.smt.table import Term

PROVENANCE_WIDTH: Final = 16
NO_PROVENANCE: Final = t.constant(0, PROVENANCE_WIDTH)

# The bits of `ir.flags`, or for each bit the Boolean term that says whether it is set.
Flags = int | Mapping[int, Term]


class UnsupportedError(Exception):
    """Something has no meaning here. The message is the reason for an `unknown`."""


class Lane(NamedTuple):
    """A scalar. An i1 is one bit wide, and a float is its bit pattern. A pointer's bits are its address."""

    bits: Term
    poison: Term = t.FALSE
    # The number of the object that a pointer may reach.
    provenance: Term = NO_PROVENANCE

    def poisoned(self, condition: Term) -> Lane:
        return self if condition is t.FALSE else Lane(self.bits, t.or_(self.poison, condition), self.provenance)


def choose_lane(condition: Term, then: Lane, otherwise: Lane) -> Lane:
    return Lane(*(t.ite(condition, first, second) for first, second in zip(then, otherwise, strict=True)))


def refines(source: Lane, target: Lane) -> Term:
    """May `target` stand in for `source`?"""
    if source == target:
        return t.TRUE
    reaches = t.or_(t.is_zero(source.provenance), t.eq(source.provenance, target.provenance))
    return t.or_(source.poison, t.and_(t.not_(target.poison), t.eq(source.bits, target.bits), reaches))


def has(flags: Flags, bit: int) -> Term:
    return t.boolean(flags & bit) if isinstance(flags, int) else flags.get(bit, t.FALSE)


class Choices:
    """Makes a variable for each choice that the semantics leaves open. Use one for each side of a rewrite.

    The kinds are those of `evaluate.choices`. Choices at the same place in two sides have the same key.
    """

    def __init__(self, side: Hashable) -> None:
        self.side = side
        # Each variable by its key, whose first member is its kind.
        self.made: dict[tuple[Hashable, ...], Term] = {}
        # When the meaning is only approximate, and why. A counterexample must avoid all of these.
        self.approximations: list[tuple[Term, str]] = []
        self.byte_width = 8
        self._counts: dict[Hashable, int] = {}

    def pick(self, kind: str, width: int, place: Hashable = None) -> Term:
        stem = (kind, width, place)
        self._counts[stem] = self._counts.get(stem, 0) + 1
        key = (*stem, self._counts[stem])
        self.made[key] = t.variable((self.side, key), width)
        return self.made[key]

    def approximate(self, reason: str, condition: Term = t.TRUE) -> None:
        if condition is not t.FALSE:
            self.approximations.append((condition, reason))

    def denormal_modes(self, type_name: str) -> tuple[str, str]:
        """For results and for operands, as "denormal-fp-math" spells them."""
        return "ieee", "ieee"

    def imitating(self, other: Choices) -> dict[Term, Term]:
        """A guess for `solve`: choose as the other side did at the same place, or else at any like it."""
        alike = {key[:2]: variable for key, variable in other.made.items()}
        pairs = ((variable, other.made.get(key, alike.get(key[:2]))) for key, variable in self.made.items())
        return {ours: theirs for ours, theirs in pairs if theirs is not None}
