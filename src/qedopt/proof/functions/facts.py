"""Proves small claims from what is known on a path. It starts with little context, and adds more only if it must."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Final

from qedopt.proof.functions.paths import Paths
from qedopt.proof.functions.side import OutOfTimeError
from qedopt.proof.smt import terms as t
from qedopt.proof.smt.answers import Deadline
from qedopt.proof.smt.solver import solve_boxed
from qedopt.proof.smt.table import Term
from qedopt.proof.smt.walk import subterms

# For each attempt: how many layers of boxes are opened, and how many facts are taken for each symbol.
_ATTEMPTS: Final = ((0, 0), (0, 8), (2, 8), (5, 16))
_SECONDS_FOR_A_GUESS: Final = 0.5


def conjuncts(term: Term) -> Iterator[Term]:
    pending = [term]
    while pending:
        part = pending.pop()
        if part.op == "and":
            pending += part.arguments
        elif part is not t.TRUE:
            yield part


class Facts:
    def __init__(self, paths: Paths, deadline: Deadline) -> None:
        self._paths = paths
        self._deadline = deadline
        # The guards under which each fact holds.
        self._guards: dict[Term, list[Term]] = {}
        self._unindexed: list[Term] = []
        self._by_symbol: dict[Term, list[Term]] = {}
        self._symbols: dict[Term, tuple[Term, ...]] = {}
        self._linked = 0
        self._path: dict[Term, int] = {}
        self._answers: dict[Term, bool] = {}

    def add(self, guard: Term, fact: Term) -> None:
        for part in conjuncts(fact):
            if part not in self._guards:
                self._unindexed.append(part)
            self._guards.setdefault(part, []).append(guard)

    def _enter(self, guard: Term) -> None:
        links = self._paths.links
        if self._linked < len(links):
            for child, (_, condition) in list(links.items())[self._linked :]:
                self.add(child, condition)
                self.add(child, child)
            self._linked = len(links)
        if guard not in self._path or self._path[guard]:
            self._path = {implied: distance for distance, implied in enumerate(self._paths.implied_by(guard))}

    def _distance(self, fact: Term) -> int | None:
        """How far back on the path the fact came to hold, if it did."""
        return min((self._path[guard] for guard in self._guards.get(fact, ()) if guard in self._path), default=None)

    def prove(self, guard: Term, claim: Term, given: Term = t.TRUE, is_guess: bool = False) -> bool:
        """Does the claim hold under the guard? A guess gets little effort."""
        if claim is t.TRUE or given is t.FALSE or guard is t.FALSE:
            return True
        self._enter(guard)
        premises = set(conjuncts(given))
        goals = [part for part in conjuncts(claim) if part not in premises and self._distance(part) is None]
        if not goals or self._distance(t.FALSE) is not None:
            return True
        goal = t.and_(*goals)
        if is_guess and goal is t.FALSE:
            return False
        if not self._search(guard, t.and_(given, t.not_(goal)), is_guess):
            return False
        if given is t.TRUE:
            self.add(guard, goal)
        return True

    def _search(self, guard: Term, doubt: Term, is_guess: bool) -> bool:
        for layers, facts in _ATTEMPTS[: 3 if is_guess else None]:
            limit = self._deadline.share(0.15, _SECONDS_FOR_A_GUESS) if is_guess else self._deadline.share(0.3)
            if self._is_impossible(self._with_context(doubt, layers, facts), limit):
                return True
        if is_guess:
            return False
        everything = [t.implies(place, fact) for fact, places in self._guards.items() for place in places]
        whole = t.and_(guard, doubt, *everything)
        boxes = [term for term in subterms([whole], open_boxes=True) if term.op == "box"]
        return self._is_impossible(t.and_(whole, *(t.eq(box, t.opened(box)) for box in boxes)), self._deadline)

    def _is_impossible(self, formula: Term, limit: Deadline) -> bool:
        if self._deadline.has_passed:
            raise OutOfTimeError
        if formula not in self._answers:
            answer = solve_boxed(formula, limit)
            if answer.is_unknown:
                return False
            self._answers[formula] = answer.is_unsat
        return self._answers[formula]

    def _with_context(self, doubt: Term, layers: int, most_facts: int) -> Term:
        parts = [doubt]
        symbols = dict.fromkeys(self._symbols_of(doubt))
        newest: Iterable[Term] = list(symbols)
        for _ in range(layers):
            definitions = [t.eq(box, t.opened(box)) for box in newest if box.op == "box"]
            parts += definitions
            newest = {
                symbol: None for part in definitions for symbol in self._symbols_of(part) if symbol not in symbols
            }
            symbols.update(dict.fromkeys(newest))
        if most_facts:
            self._index()
            for symbol in symbols:
                parts += self._facts_about(symbol, symbols, most_facts, layers > 0)
        return t.and_(*parts)

    def _facts_about(self, symbol: Term, symbols: dict[Term, None], most: int, looks_aside: bool) -> list[Term]:
        """Those that bring in the fewest other symbols, and among them the nearest."""
        found = []
        for fact in self._by_symbol.get(symbol, ()):
            strangers = sum(other not in symbols for other in self._symbols_of(fact))
            distance = self._distance(fact)
            if distance is not None:
                found.append((strangers, distance, fact.number, fact))
            elif looks_aside:
                aside = [t.implies(guard, fact) for guard in self._guards[fact] if guard in symbols]
                found += [(strangers, 0, implied.number, implied) for implied in aside if implied is not t.TRUE]
        return [entry[3] for entry in sorted(found, key=lambda entry: entry[:3])[:most]]

    def _index(self) -> None:
        for fact in self._unindexed:
            for symbol in self._symbols_of(fact):
                self._by_symbol.setdefault(symbol, []).append(fact)
        self._unindexed.clear()

    def _symbols_of(self, term: Term) -> tuple[Term, ...]:
        found = self._symbols.get(term)
        if found is None:
            found = (term,) if term.op in ("variable", "box", "apply") else ()
            if term.arguments:
                found = tuple(dict.fromkeys([*found, *(s for part in term.arguments for s in self._symbols_of(part))]))
            self._symbols[term] = found
        return found
