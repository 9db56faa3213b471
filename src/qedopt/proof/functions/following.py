"""Runs the target in step with the source.

Wherever a value of the target is shown to refine one of the source, the target goes on with the source's term. That is
safe, since a program can only do more with a less defined value. The two sides then build the same terms again, so
each rewrite costs one small query, and unchanged code costs none.
"""

from __future__ import annotations

from collections.abc import Hashable
from typing import Final

from qedopt.proof.functions.contents import differing_parts
from qedopt.proof.functions.events import LOOP, Event, Trace, View, any_place
from qedopt.proof.functions.facts import Facts
from qedopt.proof.functions.side import Side
from qedopt.proof.functions.values import Lanes, leaves, refinement, renamed, undefs_in
from qedopt.proof.semantics.lanes import Lane
from qedopt.proof.smt import terms as t
from qedopt.proof.smt.table import Term

_MOST_GUESSES: Final = 3


class NoProofError(Exception):
    """The two sides could not be kept in step. That does not make the target wrong."""


class Follower(Trace):
    def __init__(self, source: Side, facts: Facts, keeps_own_values: bool) -> None:
        super().__init__()
        self.facts = facts
        self._source = source.trace
        self._objects = source.objects
        self._arguments = source.argument_of
        self._keeps_own_values = keeps_own_values
        self._used: set[tuple[Term, Hashable, Lanes]] = set()
        self._matched: set[Event] = set()
        self._by_key: dict[Hashable, list[Event]] = {}
        for event in source.trace.events:
            self._by_key.setdefault(event.key, []).append(event)
        # The side that is being followed, once it exists.
        self.target: Side | None = None

    def _prove(self, guard: Term, claim: Term, given: Term = t.TRUE, is_guess: bool = False) -> bool:
        if self.target is not None:
            while self.target.assumptions:
                self.facts.add(*self.target.assumptions.pop())
        return self.facts.prove(guard, claim, given, is_guess)

    def refines(self, guard: Term, source: Lanes, target: Lanes, given: Term = t.TRUE, is_guess: bool = False) -> bool:
        claims: dict[Term, list[Term]] = {}
        for old, new in zip(_imitating(source, target), target, strict=True):
            if old != new:
                claims.setdefault(old.poison, []).append(refinement(old, new))
        return all(
            self._prove(guard, t.and_(*parts), t.and_(given, t.not_(poison)), is_guess)
            for poison, parts in claims.items()
        )

    def memory_refines(
        self, guard: Term, source: View | None, target: View | None, given: Term = t.TRUE, is_guess: bool = False
    ) -> bool:
        if source is None or target is None:
            return source is None
        if source.contents is target.contents:
            return True
        place, counts = any_place(self._objects, "any", source, target)
        histories = self._objects.histories.unfolding(differing_parts(source.contents, target.contents))
        old, new = (histories.word(view.contents, place, 1) for view in (source, target))
        return self.refines(guard, (old,), (new,), t.and_(given, counts), is_guess)

    def anchor(self, guard: Term, role: Hashable, lanes: Lanes) -> Lanes:
        options = self._source.anchors.get((guard, role), {})
        if lanes not in options:
            widths = [lane.bits.width for lane in lanes]
            alike = [option for option in options if [lane.bits.width for lane in option] == widths]
            if self._keeps_own_values:
                alike = [
                    option for option in alike if all(a.poison is b.poison for a, b in zip(option, lanes, strict=True))
                ]
            guesses = [option for option in alike if all(a.bits is b.bits for a, b in zip(option, lanes, strict=True))]
            if not guesses:
                guesses = [
                    option for option in alike if (guard, role, option) not in self._used and _may_equal(option, lanes)
                ]
                guesses.sort(key=lambda option: option[0].provenance is not lanes[0].provenance)
            for option in guesses[:_MOST_GUESSES]:
                if not self._hides_argument(option, lanes) and self.refines(guard, option, lanes, is_guess=True):
                    lanes = option
                    break
        self._used.add((guard, role, lanes))
        return lanes

    def _hides_argument(self, source: Lanes, target: Lanes) -> bool:
        """Attributes forbid some uses of a pointer that they allow of poison, so there poison is not the worse."""
        pairs = [
            (leaves(old.provenance), new.provenance)
            for old, new in zip(source, target, strict=True)
            if new.provenance is not old.provenance
        ]
        return any(
            leaf in self._arguments and leaf not in kept for kept, provenance in pairs for leaf in leaves(provenance)
        )

    def quiet_call(self, event: Event) -> Event:
        alike = [other for other in self._source.quiet if other.key == event.key and other.callee == event.callee]
        if any((other.lanes, other.view, other.clock) == (event.lanes, event.view, event.clock) for other in alike):
            return event
        for other in [other for other in alike if other.guard is event.guard][:_MOST_GUESSES]:
            if other.clock is event.clock and self._agrees(other, event, t.TRUE, is_guess=True):
                return other
        return event

    def event(self, event: Event) -> Event:
        alike = [
            other
            for other in self._by_key.get(event.key, [])
            if other.may_coincide(event) and _may_call_same(other, event)
        ]
        for other in alike:
            if other.guard is event.guard and other.clock is event.clock:
                return self._matching(other, event)
        alike.sort(
            key=lambda other: (other in self._matched, other.guard is not event.guard, other.clock is not event.clock)
        )
        for other in alike[:_MOST_GUESSES]:
            if self._prove(event.guard, _coincide(other, event), is_guess=len(alike) > 1):
                return self._matching(other, event)
        for other in alike if event.key == LOOP else []:
            if self._prove(event.guard, _coincide(other, event)):
                return self._matching(other, event)
        # Several events of the source have become one.
        if len(alike) < 2 or not self._prove(event.guard, t.or_(*(_coincide(other, event) for other in alike))):
            raise NoProofError(f"the target {event.action} where the source may not")
        for other in alike:
            if other.effects != event.effects or not self._agrees(other, event, _coincide(other, event)):
                if not self._prove(event.guard, t.not_(_coincide(other, event))):
                    raise NoProofError(f"the target {event.action} with other values or memory")
        return event

    def _matching(self, other: Event, event: Event) -> Event:
        if not self._agrees(other, event, t.TRUE):
            raise NoProofError(f"the target {event.action} with other values, memory or attributes")
        self._matched.add(other)
        if other.guard is event.guard or self._prove(other.guard, event.guard, is_guess=True):
            return other
        return other.under(event.guard)

    def _agrees(self, other: Event, event: Event, given: Term, is_guess: bool = False) -> bool:
        if not event.effects.allows(other.effects):
            return False
        if other.callee is not None and event.callee is not None:
            if not self._prove(event.guard, t.eq(other.callee.bits, event.callee.bits), given, is_guess):
                return False
        if not self.refines(event.guard, other.lanes, event.lanes, given, is_guess):
            return False
        return self.memory_refines(event.guard, other.view, event.view, given, is_guess)


def _imitating(source: Lanes, target: Lanes) -> Lanes:
    """The source with a guess for each undef that the target lacks. Any guess is one of the values that it may have."""
    if source == target or not undefs_in(source):
        return source
    theirs = undefs_in(target)
    spare = [variable for variable in theirs if variable not in undefs_in(source)]
    guesses = {variable: variable for variable in theirs}
    for old, new in zip(source, target, strict=True):
        for variable in undefs_in([old]):
            if variable not in guesses and variable.width == new.bits.width:
                guesses[variable] = new.bits
            elif variable not in guesses:
                guesses[variable] = next((other for other in spare if other.width == variable.width), variable)
    return renamed(source, guesses.__getitem__)


def _coincide(other: Event, event: Event) -> Term:
    return t.and_(other.guard, t.eq(other.clock, event.clock))


def _may_call_same(other: Event, event: Event) -> bool:
    if other.callee is None or event.callee is None:
        return True
    first, second = other.callee.provenance, event.callee.provenance
    return first is second or not (first.is_constant and second.is_constant)


def _may_equal(first: Lanes, second: Lanes) -> bool:
    def may_equal(old: Lane, new: Lane) -> bool:
        return t.eq(old.bits, new.bits) is not t.FALSE and t.eq(old.provenance, new.provenance) is not t.FALSE

    return all(map(may_equal, first, second))
