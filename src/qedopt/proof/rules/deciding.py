"""Finds a model of a rule's formula, or shows that it has none. One `Decider` serves all the typings of a rule."""

from __future__ import annotations

import itertools
from collections import defaultdict
from collections.abc import Hashable
from typing import Final

from qedopt.proof.rules.encoding import NEW_POISON, Encoding
from qedopt.proof.rules.strategies import Strategies, conjuncts_of, is_hard
from qedopt.proof.smt import floats as f
from qedopt.proof.smt import terms as t
from qedopt.proof.smt.answers import UNSAT, Answer, Deadline
from qedopt.proof.smt.solver import solve, solve_boxed
from qedopt.proof.smt.table import Term
from qedopt.proof.smt.walk import substitute, subterms

_MOST_GUESSES: Final = 40


class Decider:
    def __init__(self) -> None:
        # Choices of the old code that were needed at earlier typings, by the names of their variables.
        self._choices: list[dict[Hashable, int]] = []
        self._solve = Strategies().solve
        self._by_fault: defaultdict[tuple[str, int], Strategies] = defaultdict(Strategies)

    def decide(self, encoding: Encoding, deadline: Deadline) -> Answer:
        """Is there a model in which the rule is wrong, whatever the old code chooses?"""
        formula = encoding.wrong
        present = set(subterms([formula])) if encoding.bound else set()
        bound = [variable for variable in encoding.bound if variable in present]
        if not bound:
            return self._decide_each_fault(encoding, deadline) if is_hard(formula) else self._solve(formula, deadline)
        if any(variable.width for variable in bound):
            return solve(formula, deadline, bound, _guesses(encoding, bound))
        return self._decide_by_instances(encoding, formula, bound, deadline)

    def _decide_each_fault(self, encoding: Encoding, deadline: Deadline) -> Answer:
        """Values and poison often yield to different strategies."""
        poison = t.not_(encoding.new[0].poison)
        causes = [t.not_(part) for part in conjuncts_of(poison)] if len(encoding.new) == 1 else [t.TRUE]
        for message, fault in encoding.faults.items():
            for index, cause in enumerate(causes if message == NEW_POISON else [t.TRUE]):
                answer = self._by_fault[message, index].solve(t.and_(encoding.premise, fault, cause), deadline)
                if not answer.is_unsat:
                    return answer
        return UNSAT

    def _decide_by_instances(self, encoding: Encoding, formula: Term, bound: list[Term], deadline: Deadline) -> Answer:
        """Most choices are of a sign, so each is taken relative to the sign that the new code gave."""
        is_floating = encoding.typing[encoding.rule.pattern.type].is_floating
        sign = f.sign(encoding.new[0].bits) if is_floating else t.FALSE
        if not set(bound).isdisjoint(subterms([sign])):
            sign = t.FALSE
        base = {variable: sign if variable in encoding.signs else t.FALSE for variable in bound}

        def instance(choice: dict[Hashable, int]) -> Term:
            return substitute(formula, {v: t.not_(base[v]) if choice.get(v.data) else base[v] for v in bound})

        instances = [instance(choice) for choice in [{}, *self._choices]]
        while True:
            candidate = self._solve(t.and_(*instances), deadline)
            if not candidate.is_sat:
                return candidate
            objection = solve_boxed(t.not_(candidate.model.restrict(formula, bound)), deadline)
            if not objection.is_sat:
                return candidate if objection.is_unsat else objection
            self._choices.append({v.data: objection.model.value(v) ^ candidate.model.value(base[v]) for v in bound})
            instances.append(instance(self._choices[-1]))


def _guesses(encoding: Encoding, bound: list[Term]) -> list[dict[Term, Term]]:
    """Values for undef and for a freeze: corner cases, the operands, the new result, and what turns one into it."""
    known = [lane.bits for lanes in encoding.values.values() for lane in lanes]
    known += [part for part in subterms([encoding.new[0].bits, encoding.old[0].bits]) if part.op == "variable"]
    known = [part for part in dict.fromkeys(known) if part not in encoding.bound]
    wanted = encoding.new[0].bits
    options: list[list[Term]] = []
    for variable in bound:
        width = variable.width
        if not width:
            options.append([t.FALSE, t.TRUE])
            continue
        alike = [part for part in known if part.width == width]
        top = 1 << (width - 1)
        found = [t.constant(0, width), t.constant(-1, width)]
        if wanted.width and set(bound).isdisjoint(subterms([wanted])):
            goal = t.resize(wanted, width)
            found += [goal, *[undo(goal, part) for part in alike for undo in (t.bit_xor, t.add, t.sub)]]
            found += [t.sub(part, goal) for part in alike]
        found += [*alike, t.constant(1, width), t.constant(top, width), t.constant(top - 1, width)]
        options.append(list(dict.fromkeys(found)))
    rows = itertools.islice(itertools.product(*options), _MOST_GUESSES)
    return [dict(zip(bound, row, strict=True)) for row in rows]
