"""Linear inequalities over unbounded integers, and a bounded search for proofs by eliminating variables."""

from __future__ import annotations

import math
from typing import Final, final

_MAX_STEPS: Final = 6
_FUEL_PER_PROOF: Final = 60
_FUEL: Final = 600


@final
class Variable:
    def __init__(self, index: int, low: int, high: int) -> None:
        self.index = index
        self.low = low
        self.high = high
        # Forms that are at least zero, and so bound it from below or from above.
        self.floors: list[Form] = []
        self.ceilings: list[Form] = []
        # A maximum or minimum equals one of these.
        self.cases: list[Form] = []
        self.is_maximum = False


@final
class Form:
    """A constant plus multiples of variables, which are in the order of their indices. Immutable."""

    def __init__(self, constant: int, variables: list[Variable], factors: list[int], low: int, high: int) -> None:
        self.constant = constant
        self.variables = variables
        self.factors = factors
        # What the ranges of the variables alone say of it.
        self.low = low
        self.high = high
        # Is the search below a use of it?
        self.in_use = False

    def plus(self, amount: int) -> Form:
        if amount == 0:
            return self
        return Form(self.constant + amount, self.variables, self.factors, self.low + amount, self.high + amount)

    def taken_from(self, amount: int) -> Form:
        factors = [-factor for factor in self.factors]
        return Form(amount - self.constant, self.variables, factors, amount - self.high, amount - self.low)

    def times(self, scale: int) -> Form:
        return _form(self.constant * scale, self.variables, [factor * scale for factor in self.factors])

    def minus(self, other: Form) -> Form:
        return combine(self, 1, other, -1)

    def factor_of(self, variable: Variable) -> int:
        for index in range(len(self.variables)):
            if self.variables[index] is variable:
                return self.factors[index]
        return 0


def constant_form(constant: int) -> Form:
    return Form(constant, [], [], constant, constant)


def _form(constant: int, variables: list[Variable], factors: list[int]) -> Form:
    low = constant
    high = constant
    for index in range(len(variables)):
        factor = factors[index]
        variable = variables[index]
        if factor == 1:
            low += variable.low
            high += variable.high
        elif factor == -1:
            low -= variable.high
            high -= variable.low
        else:
            low += factor * (variable.low if factor > 0 else variable.high)
            high += factor * (variable.high if factor > 0 else variable.low)
    return Form(constant, variables, factors, low, high)


def combine(first: Form, first_scale: int, second: Form, second_scale: int) -> Form:
    if first_scale == 1 and not second.variables:
        return first.plus(second_scale * second.constant)
    if second_scale == 1 and not first.variables:
        return second.plus(first_scale * first.constant)
    variables: list[Variable] = []
    factors: list[int] = []
    left = 0
    right = 0
    while left < len(first.variables) or right < len(second.variables):
        order = 1 if left == len(first.variables) else -1
        if left < len(first.variables) and right < len(second.variables):
            order = first.variables[left].index - second.variables[right].index
        variable = first.variables[left] if order <= 0 else second.variables[right]
        factor = 0
        if order <= 0:
            factor += first_scale * first.factors[left]
            left += 1
        if order >= 0:
            factor += second_scale * second.factors[right]
            right += 1
        if factor:
            variables.append(variable)
            factors.append(factor)
    return _form(first_scale * first.constant + second_scale * second.constant, variables, factors)


def _tightened(form: Form) -> Form:
    """A form with the least factors that is at least zero at the same integers."""
    divisor = 0
    for factor in form.factors:
        if factor == 1 or factor == -1:
            return form
        divisor = math.gcd(divisor, factor)
    if divisor < 2:
        return form
    return _form(form.constant // divisor, form.variables, [factor // divisor for factor in form.factors])


@final
class System:
    """Variables and what is known of them. All its proofs share one budget."""

    def __init__(self) -> None:
        self._variables: list[Variable] = []
        self._fuel = _FUEL
        self._reserve = 0

    def variable(self, low: int, high: int) -> Form:
        made = Variable(len(self._variables), low, high)
        self._variables.append(made)
        return Form(0, [made], [1], low, high)

    def assume(self, form: Form) -> None:
        """That it is at least zero."""
        if form.low >= 0:
            return
        form = _tightened(Form(form.constant, form.variables, form.factors, form.low, form.high))
        for index, variable in enumerate(form.variables):
            (variable.floors if form.factors[index] > 0 else variable.ceilings).append(form)

    def proves(self, form: Form) -> bool:
        """That it is at least zero."""
        if form.low >= 0:
            return True
        if not self._has_bounds(form):
            return False
        self._reserve = max(0, self._fuel - _FUEL_PER_PROOF)
        return self._refutes(form.taken_from(-1), _MAX_STEPS)

    def _has_bounds(self, form: Form) -> bool:
        """Is anything known that keeps the form from its least value?"""
        for index, variable in enumerate(form.variables):
            if variable.cases or (variable.floors if form.factors[index] > 0 else variable.ceilings):
                return True
        return False

    def release(self) -> None:
        """Break the cycles, since the collector may be off."""
        for variable in self._variables:
            variable.floors.clear()
            variable.ceilings.clear()

    def _refutes(self, form: Form, steps: int) -> bool:
        """That it is at least zero. Its newest variable gives way to each of its bounds in turn."""
        form = _tightened(form)
        if form.high < 0:
            return True
        if form.low >= 0 or steps == 0 or self._fuel <= self._reserve:
            return False
        self._fuel -= 1
        variable = form.variables[-1]
        factor = form.factors[-1]
        bounds = [bound for bound in (variable.ceilings if factor > 0 else variable.floors) if not bound.in_use]
        results = [combine(form, abs(bound.factor_of(variable)), bound, abs(factor)) for bound in bounds]
        for result in results:
            if result.high < 0:
                return True
        rest = _form(form.constant, form.variables[:-1], form.factors[:-1])
        if variable.cases and variable.is_maximum == (factor > 0) and self._refutes_all(rest, variable, factor, steps):
            return True
        for index in range(len(bounds) - 1, -1, -1):
            bounds[index].in_use = True
            is_refuted = self._refutes(results[index], steps - 1)
            bounds[index].in_use = False
            if is_refuted:
                return True
        return self._refutes(rest.plus(factor * (variable.high if factor > 0 else variable.low)), steps)

    def _refutes_all(self, rest: Form, variable: Variable, factor: int, steps: int) -> bool:
        for case in variable.cases:
            if not self._refutes(combine(rest, 1, case, factor), steps - 1):
                return False
        return True
