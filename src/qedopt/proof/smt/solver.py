"""Deciding formulas, with the cheapest means first.

    answer = solve(formula, Deadline(2.0))                  # is there a model?
    answer = solve(formula, Deadline(2.0), forall=choices)  # one in which it holds for all values of these?

A solver may overrun its deadline or crash: `pool` guards against both.
"""

from __future__ import annotations

import random
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Final

from qedopt.proof.smt import bitwuzla_backend, float_laws
from qedopt.proof.smt import terms as t
from qedopt.proof.smt.answers import UNKNOWN, UNSAT, Answer, Deadline
from qedopt.proof.smt.table import Term
from qedopt.proof.smt.walk import Model, substitute, subterms, transform, with_axioms

_PRODUCTS: Final = ("mul", "udiv", "urem", "sdiv", "srem")
# Narrower products are easy enough as bits.
_WIDE: Final = 9
_SAMPLES: Final = 48
_INSTANCES: Final = 12


def solve(
    formula: Term, deadline: Deadline, forall: Collection[Term] = (), guesses: Sequence[Mapping[Term, Term]] = ()
) -> Answer:
    """Each of the `guesses` gives terms for some of the variables in `forall` that may make the formula false."""
    formula = substitute(formula, {})
    present = set(subterms([formula])) if forall else set()
    bound = [variable for variable in forall if variable in present]
    return _solve_for_all(formula, deadline, bound, guesses) if bound else solve_boxed(formula, deadline)


def solve_boxed(formula: Term, deadline: Deadline) -> Answer:
    """`solve` with boxes left shut. If there are any, only "unsat" carries over to their contents."""
    if formula is t.FALSE:
        return UNSAT
    if deadline.has_passed:
        return UNKNOWN
    formula = with_axioms(formula)
    order = subterms([formula])
    costly = [term for term in order if _is_costly(term)]
    if not costly:
        return bitwuzla_backend.check(formula, deadline)
    if any(term.op == "box" for term in order):
        formula = substitute(formula, {term: t.variable(term, term.width) for term in order if term.op == "box"})
        order = subterms([formula])
    if bitwuzla_backend.check(transform(formula, _uninterpreted), deadline.share(0.2)).is_unsat:
        return UNSAT
    model = _sample(formula, order, deadline.share(0.1, 0.1))
    if model is not None:
        return Answer("sat", lambda: model)
    has_floats = any(term.op == "float" for term in costly)
    attempts: list[Callable[[], Answer]] = []
    if not has_floats:
        attempts.append(lambda: bitwuzla_backend.check(formula, deadline.share(0.15, 0.5)))
        attempts.append(lambda: solve_over_integers(formula, deadline.share(0.3)))
    attempts.append(lambda: bitwuzla_backend.check(formula, deadline))
    attempts.append(lambda: _z3(formula, deadline, ()))
    return _first_known(attempts, deadline)


def solve_over_integers(formula: Term, deadline: Deadline) -> Answer:
    """One of the means of `solve`, for a caller who knows that wide products or quotients are the difficulty."""
    from qedopt.proof.smt import integer_backend

    return integer_backend.check(formula, deadline)


def _z3(formula: Term, deadline: Deadline, forall: Collection[Term]) -> Answer:
    from qedopt.proof.smt import z3_backend

    return z3_backend.check(formula, deadline, forall)


def _first_known(attempts: list[Callable[[], Answer]], deadline: Deadline) -> Answer:
    for attempt in attempts:
        if deadline.has_passed:
            break
        answer = attempt()
        if not answer.is_unknown:
            return answer
    return UNKNOWN


def _is_costly(term: Term) -> bool:
    if term.op in _PRODUCTS or (term.op == "overflows" and term.data[0] == "mul"):
        return term.arguments[0].width >= _WIDE and not (term.op == "mul" and term.arguments[1].is_constant)
    return term.op == "float"


def _uninterpreted(term: Term) -> Term:
    if not _is_costly(term):
        return term
    outline = float_laws.outline(term) if term.op == "float" else None
    return t.apply((term.op, term.data), term.width, *term.arguments) if outline is None else outline


def _sample(formula: Term, order: list[Term], deadline: Deadline) -> Model | None:
    """A model among corner cases and random values."""
    generator = random.Random(0)
    variables = [term for term in order if term.op == "variable"]
    for _ in range(_SAMPLES):
        if deadline.has_passed:
            break
        model = Model({variable: _interesting(generator, variable.width) for variable in variables})
        if model.holds(formula):
            return model
    return None


def _interesting(generator: random.Random, width: int) -> int:
    if width == t.BOOLEAN:
        return int(generator.random() < 0.25)
    top = 1 << (width - 1)
    corners = (0, 1, 2, 3, -1, -2, top, top - 1, 1 << generator.randrange(width), generator.getrandbits(width))
    return generator.choice(corners) % (2 * top)


def _solve_for_all(
    formula: Term, deadline: Deadline, bound: list[Term], guesses: Sequence[Mapping[Term, Term]]
) -> Answer:
    """By instances: find a model of those so far, then values for `bound` that defeat it, and add that instance."""
    # The variables that a guess leaves open stay free, which is one instance among others.
    instances = [substitute(formula, guess) for guess in guesses or [{}]]
    rounds = _INSTANCES if sum(max(variable.width, 1) for variable in bound) > 8 else 256
    early = deadline.share(0.7)
    for _ in range(rounds):
        candidate = solve_boxed(t.and_(*instances), early)
        if candidate.is_unsat:
            return UNSAT
        if candidate.is_unknown:
            break
        objection = solve_boxed(t.not_(candidate.model.restrict(formula, bound)), early)
        if objection.is_unsat:
            return candidate
        if objection.is_unknown:
            break
        values = {variable: t.constant(objection.model.value(variable), variable.width) for variable in bound}
        instances.append(substitute(formula, values))
        general = _generalized(values, formula, candidate.model)
        if general != values:
            instances.append(substitute(formula, general))
    whole = with_axioms(formula)
    answer = _first_known(
        [lambda: bitwuzla_backend.check(whole, deadline.share(0.5), bound), lambda: _z3(whole, deadline, bound)],
        deadline,
    )
    # A function applied to a bound variable is missing from the model.
    if answer.is_sat and not solve_boxed(t.not_(answer.model.restrict(formula, bound)), deadline).is_unsat:
        return UNKNOWN
    return answer


def _generalized(values: dict[Term, Term], formula: Term, model: Model) -> dict[Term, Term]:
    """Where a free part of the formula has the value that was needed, that part may serve for other models too."""
    dependent = set(values)
    widths = {variable.width for variable in values} - {t.BOOLEAN}
    by_value: dict[Term, Term] = {}
    for term in subterms([formula]):
        if not dependent.isdisjoint(term.arguments):
            dependent.add(term)
        elif term.width in widths and term not in dependent and not term.is_constant:
            by_value[t.constant(model.value(term), term.width)] = term
    return {variable: by_value.get(value, value) for variable, value in values.items()}
