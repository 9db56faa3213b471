"""Guards: the conditions under which code runs. They form a tree, in which each implies its parent."""

from __future__ import annotations

from collections.abc import Iterable

from qedopt.proof.smt import terms as t
from qedopt.proof.smt.table import Term


class Paths:
    def __init__(self) -> None:
        # For each guard but TRUE, its parent and what it adds to that.
        self.links: dict[Term, tuple[Term, Term]] = {}
        self._depths = {t.TRUE: 0}

    def step(self, guard: Term, condition: Term) -> Term:
        if condition is t.TRUE or guard is t.FALSE:
            return guard
        both = t.and_(guard, condition)
        return both if both is t.FALSE else self._add(t.box(both), guard, condition)

    def _add(self, guard: Term, parent: Term, condition: Term) -> Term:
        if guard not in self._depths:
            self.links[guard] = (parent, condition)
            self._depths[guard] = self._depths[parent] + 1
        return guard

    def join(self, guards: Iterable[Term]) -> Term:
        """The guard that holds if any of these does."""
        pending = list(guards)
        kept: dict[tuple[Term, Term], Term] = {}
        while pending:
            guard = pending.pop()
            if guard is t.TRUE:
                return guard
            parent, condition = self.links[guard]
            if kept.pop((parent, t.not_(condition)), None) is None:
                kept[parent, condition] = guard
            else:
                pending.append(parent)
        common, *others = kept.values()
        for other in others:
            while common is not other:
                if self._depths[common] < self._depths[other]:
                    common, other = other, common
                common = self.links[common][0]
        either = t.or_(*kept.values())
        return self._add(t.box(either), common, either) if others else common

    def implied_by(self, guard: Term) -> list[Term]:
        """Itself first, and TRUE last."""
        found = [guard]
        while guard in self.links:
            guard = self.links[guard][0]
            found.append(guard)
        return found
