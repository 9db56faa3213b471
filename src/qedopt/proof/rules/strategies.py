"""Ways to decide the formulas of wide types, which a solver alone finds slow."""

from __future__ import annotations

from collections.abc import Callable
from typing import Final

from qedopt.proof.rules import contracts
from qedopt.proof.rules.lemmas import restated, with_congruences
from qedopt.proof.rules.polynomials import without_identities
from qedopt.proof.rules.positions import SHIFTS, by_positions, polarities
from qedopt.proof.rules.products import Products
from qedopt.proof.rules.rotations import without_shifts
from qedopt.proof.rules.serial import Serial
from qedopt.proof.smt import bitwuzla_backend
from qedopt.proof.smt import terms as t
from qedopt.proof.smt.answers import UNKNOWN, UNSAT, Answer, Deadline
from qedopt.proof.smt.solver import solve_boxed, solve_over_integers
from qedopt.proof.smt.table import Term
from qedopt.proof.smt.walk import Model, substitute, subterms

_WIDE: Final = 12
_PRODUCTS: Final = ("mul", "udiv", "urem", "sdiv", "srem")
_ARITHMETIC: Final = ("add", "sub", "overflows", *_PRODUCTS)
_MANY_PRODUCTS_WIDTH: Final = 6
_FEW_COMPARISONS: Final = 2
_MOST_BRANCHES: Final = 24
_CASES_AT_ONCE: Final = 16
# How long a strategy may take before the next gets a turn, in seconds. The last round has all the time left.
_TURNS: Final = (0.1, 0.4, 1.2, 3.0, 8.0, float("inf"))

# How much longer a strategy may take at one typing than at the one before.
_GROWTH: Final = 3
_LASTING: Final = 5

_Strategy = Callable[[Term, Deadline], Answer | None]


class Strategies:
    """One serves all the typings of a rule, since what worked at one width tends to work at the next."""

    def __init__(self) -> None:
        self._serial = Serial()
        products = Products().check
        # What these find out serves at the other widths too, so they get longer turns.
        self._lasting = (self._bit_by_bit, products)
        self._order: list[_Strategy] = [self._bit_by_bit, _by_conditions, products]
        self._order += [_by_congruences, _by_positions, _by_few_values, _as_bits, _over_integers, _by_amounts]
        # How long the first of them took when it last gave the answer.
        self._seconds = 0.0

    def _bit_by_bit(self, formula: Term, deadline: Deadline) -> Answer | None:
        return self._serial.check(without_shifts(restated(formula)), deadline)

    def solve(self, formula: Term, deadline: Deadline) -> Answer:
        if formula is t.FALSE:
            return UNSAT
        formula = without_identities(formula)
        formula = _with_flags_settled(formula) if is_hard(formula) else formula
        if not is_hard(formula):
            return solve_boxed(formula, deadline)
        left = list(self._order)
        for turn in _TURNS:
            for strategy in list(left):
                if deadline.has_passed:
                    return UNKNOWN
                before = deadline.left
                patience = max(turn, _GROWTH * self._seconds) if strategy is self._order[0] else turn
                patience = max(patience, _LASTING * turn) if strategy in self._lasting else patience
                answer = strategy(formula, deadline if len(left) == 1 else deadline.share(0.75, patience))
                if answer is None:
                    left.remove(strategy)
                elif not answer.is_unknown:
                    # As bits, a product that is a little wider is very much harder.
                    is_steep = strategy is _as_bits and any(term.op in _PRODUCTS for term in subterms([formula]))
                    self._seconds = 0.0 if is_steep else before - deadline.left
                    self._order.sort(key=lambda other: other is not strategy)
                    return answer
        return UNKNOWN


def conjuncts_of(formula: Term) -> tuple[Term, ...]:
    return formula.arguments if formula.op == "and" else (formula,)


def _with_flags_settled(formula: Term) -> Term:
    """Fixes each Boolean variable that must have one value, or loses nothing by it. Models carry over."""
    fixed: list[Term] = []
    while True:
        order = subterms([formula])
        needed = polarities(formula, order)
        required = conjuncts_of(formula)
        values = {}
        for term in order:
            if term.op == "variable" and term.width == t.BOOLEAN:
                if term in required or t.not_(term) in required:
                    values[term] = t.boolean(term in required)
                elif len(needed[term]) == 1:
                    values[term] = t.boolean(True in needed[term])
        if not values:
            return t.and_(formula, *fixed)
        fixed += [t.eq(variable, value) for variable, value in values.items()]
        formula = substitute(formula, values)


def is_hard(formula: Term) -> bool:
    """Floating point is left to `solve_boxed`."""
    order = subterms([formula])
    if any(term.op in ("float", "apply") for term in order):
        return False
    wide = [term.op for term in order if term.arguments and term.arguments[0].width > _WIDE]
    products = [term for term in order if term.op in _PRODUCTS and term.width >= _MANY_PRODUCTS_WIDTH]
    if len(products) > 1 or any(op in SHIFTS or op in _ARITHMETIC for op in wide):
        return True
    return wide.count("ult") + wide.count("slt") > _FEW_COMPARISONS or wide.count("extract") > _WIDE


def _as_bits(formula: Term, deadline: Deadline) -> Answer:
    return bitwuzla_backend.check(formula, deadline)


def _by_conditions(formula: Term, deadline: Deadline) -> Answer | None:
    """Once each select has picked its arm, the two sides are often the same term."""
    if sum(term.op == "ite" for term in subterms([formula])) > _MOST_BRANCHES * 2:
        return None
    waiting = [formula]
    for _ in range(_MOST_BRANCHES):
        if not waiting:
            return UNSAT
        case = waiting.pop()
        condition = next((term.arguments[0] for term in subterms([case]) if term.op == "ite"), None)
        if condition is None:
            return None
        arms = [without_identities(substitute(case, {condition: truth})) for truth in (t.TRUE, t.FALSE)]
        waiting += [arm for arm in arms if arm is not t.FALSE]
    return None


def _by_positions(formula: Term, deadline: Deadline) -> Answer | None:
    """Like the other strategies, it gives None where more time would not help."""
    return _unless_satisfied(by_positions(restated(formula)), deadline)


def _by_congruences(formula: Term, deadline: Deadline) -> Answer | None:
    weaker = with_congruences(restated(formula))
    return None if weaker is None else _unless_satisfied(by_positions(weaker), deadline)


def _unless_satisfied(weaker: Term | None, deadline: Deadline) -> Answer | None:
    answer = None if weaker is None else bitwuzla_backend.check(weaker, deadline)
    return None if answer is None or answer.is_sat else answer


def _over_integers(formula: Term, deadline: Deadline) -> Answer | None:
    if not any(term.op in _ARITHMETIC for term in subterms([formula])):
        return None
    answer = solve_over_integers(formula, deadline)
    return None if answer.is_unknown and not deadline.has_passed and deadline.left > _TURNS[0] / 2 else answer


def _by_few_values(formula: Term, deadline: Deadline) -> Answer | None:
    """Tries each value of a variable that must be a power of two, the negation of one, or a mask."""
    order = subterms([formula])
    present = set(order)
    for variable in order:
        if variable.op != "variable" or variable.width <= _WIDE:
            continue
        powers = [0, *(1 << place for place in range(variable.width))]
        negated = t.neg(variable)
        families = [
            (contracts.at_most_one_bit(variable), powers),
            (contracts.at_most_one_bit(negated), [-power for power in powers]),
            (t.is_zero(t.bit_and(variable, t.plus(variable, 1))), [power - 1 for power in powers]),
        ]
        for test, values in families:
            if test in present:
                return _by_cases(
                    formula, variable, values, t.and_(substitute(formula, {test: t.FALSE}), t.not_(test)), deadline
                )
    return None


def _by_amounts(formula: Term, deadline: Deadline) -> Answer | None:
    """Tries each distance of a shift."""
    shifts = [term for term in subterms([formula]) if term.op in SHIFTS]
    amounts = [term for term in subterms([shift.arguments[1] for shift in shifts]) if term.op == "variable"]
    amounts = [term for term in amounts if term.width > _WIDE]
    if len(amounts) != 1:
        return None
    count = max(shift.width for shift in shifts)
    rest = t.and_(formula, t.ule(t.constant(count, amounts[0].width), amounts[0]))
    return (
        _by_cases(formula, amounts[0], list(range(count)), rest, deadline) if count >> amounts[0].width == 0 else None
    )


def _by_cases(formula: Term, variable: Term, values: list[int], rest: Term, deadline: Deadline) -> Answer:
    """`rest` is the formula for all other values of the variable."""
    answer = solve_boxed(rest, deadline)
    if not answer.is_unsat:
        return answer
    for start in range(0, len(values), _CASES_AT_ONCE):
        constants = [t.constant(value, variable.width) for value in values[start : start + _CASES_AT_ONCE]]
        cases = {constant: substitute(formula, {variable: constant}) for constant in constants}
        answer = solve_boxed(t.or_(*cases.values()), deadline)
        if answer.is_sat:
            value = next(constant.data for constant, case in cases.items() if answer.model.holds(case))
            model = Model(answer.model.variables | {variable: value})
            model.functions = answer.model.functions
            return Answer("sat", lambda: model)  # noqa: B023 - returned at once
        if answer.is_unknown:
            return answer
    return UNSAT
