"""The state of one function at one point, and how states merge where paths join."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field, replace

from qedopt.proof.functions.contents import FIRST_LOCAL, Contents, Replace, numbered
from qedopt.proof.functions.objects import TIME_WIDTH, Objects
from qedopt.proof.functions.values import Lanes, leaves, merged_lane
from qedopt.proof.semantics.lanes import Lane
from qedopt.proof.smt import terms as t
from qedopt.proof.smt.table import Term


@dataclass
class State:
    objects: Objects
    # All that code outside the function can reach.
    shared: Contents
    # By instruction, or by cell for a local variable that needs no address.
    values: dict[Hashable, Lanes] = field(default_factory=dict)
    # The contents of each local object that has changed and has not escaped.
    private: dict[int, Contents] = field(default_factory=dict)
    escaped: frozenset[int] = frozenset()
    # When a local object is outside its lifetime.
    dead: dict[int, Term] = field(default_factory=dict)
    # When an object in `escaped` has really escaped.
    has_escaped: dict[int, Term] = field(default_factory=dict)
    # The number of events so far, the least and most that it can be, and the last time that memory could be freed.
    clock: Term = field(default_factory=lambda: t.constant(0, TIME_WIDTH))
    span: tuple[int, int] = (0, 0)
    last_free: Term = field(default_factory=lambda: t.constant(0, TIME_WIDTH))

    def copy(self, values: dict[Hashable, Lanes] | None = None) -> State:
        kept = self.values.copy() if values is None else values
        return replace(
            self, values=kept, private=self.private.copy(), dead=self.dead.copy(), has_escaped=self.has_escaped.copy()
        )

    def tick(self, clock: Term) -> None:
        """An event has happened at that time."""
        self.clock = t.plus(clock, 1)
        self.span = (self.span[0] + 1, self.span[1] + 1)

    def take_memory_if(self, condition: Term, other: State) -> None:
        result = merge_states([(condition, other), (t.not_(condition), self)])
        assert result is self

    def is_private(self, provenance: Term) -> bool:
        return provenance.op == "const" and provenance.data >= FIRST_LOCAL and provenance.data not in self.escaped

    def pointees(self, lanes: Iterable[Lane]) -> frozenset[int]:
        """The private objects that the lanes may point to."""
        return frozenset(leaf.data for lane in lanes for leaf in leaves(lane.provenance) if self.is_private(leaf))

    def contents(self, number: int) -> Contents:
        """Of a private object."""
        found = self.private.get(number) or self.objects.known[number].contents
        assert found is not None
        return found

    def escape(self, numbers: Iterable[int], is_sure: bool = False) -> None:
        """Move private objects, and those that they may point to, into the shared memory."""
        pending = sorted(numbers)
        self.has_escaped.update(dict.fromkeys(pending if is_sure else [], t.TRUE))
        while pending:
            number = pending.pop()
            if number not in self.escaped:
                contents = self.contents(number)
                self.private.pop(number, None)
                self.escaped |= {number}
                self.shared = self.objects.histories.make(Replace, self.shared, numbered(number), contents)
                pending += sorted(contents.pointees)

    def set_contents(self, number: int, contents: Contents) -> None:
        if number in self.escaped:
            self.shared = self.objects.histories.make(Replace, self.shared, numbered(number), contents)
        else:
            self.private[number] = contents

    def is_freed(self, provenance: Term) -> Term:
        """A stack object never is: loading from a dead one only gives poison."""
        return self.objects.over_leaves(provenance, lambda leaf: self._is_gone(leaf, False), {})

    def is_dead(self, provenance: Term) -> Term:
        return self.objects.over_leaves(provenance, lambda leaf: self._is_gone(leaf, True), {})

    def _is_gone(self, leaf: Term, counts_stack: bool) -> Term:
        known = self.objects.of(leaf)
        if known is not None:
            return self.dead.get(known.number, t.FALSE) if counts_stack or known.is_heap else t.FALSE
        numbers = [number for number in sorted(self.escaped) if number in self.dead] if counts_stack else []
        ended = (t.and_(t.eq(leaf, numbered(number)), self.dead[number]) for number in numbers)
        return t.or_(t.ule(self.objects.death(leaf), self.last_free), *ended)


def merge_states(arrivals: Sequence[tuple[Term, State]]) -> State:
    """The conditions exclude each other, and one of them holds. The states are used up."""
    escaped = frozenset[int]().union(*(state.escaped for _, state in arrivals))
    while any(state.escaped != escaped for _, state in arrivals):
        for _, state in arrivals:
            state.escape(escaped)
            escaped |= state.escaped
    result = arrivals[-1][1]
    for condition, state in reversed(arrivals[:-1]):
        _merge_into(result, condition, state)
    return result


def _merge_into(result: State, condition: Term, state: State) -> None:
    histories = result.objects.histories
    for key, value in state.values.items():
        other = result.values.setdefault(key, value)
        if other != value:
            result.values[key] = tuple(merged_lane(condition, *arms) for arms in zip(value, other, strict=True))
    result.shared = histories.merge(condition, state.shared, result.shared)
    if state.private != result.private:
        for number in state.private | result.private:
            result.private[number] = histories.merge(condition, state.contents(number), result.contents(number))
    for ours, theirs in ((result.dead, state.dead), (result.has_escaped, state.has_escaped)):
        if ours != theirs:
            for number in theirs | ours:
                ours[number] = t.ite(condition, theirs.get(number, t.FALSE), ours.get(number, t.FALSE))
    for name in ("last_free", "clock"):
        if getattr(state, name) is not getattr(result, name):
            setattr(result, name, t.box(t.ite(condition, getattr(state, name), getattr(result, name))))
    result.span = (min(result.span[0], state.span[0]), max(result.span[1], state.span[1]))
