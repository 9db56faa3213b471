"""Bit vectors as bounded integers in Z3, where products and quotients are much easier.

An operation with no integer form becomes a variable, so a model must be checked before it is believed.
"""

from __future__ import annotations

import operator
from typing import Any, Final

import z3

from qedopt.domains.bits import signed
from qedopt.proof.smt import terms as t
from qedopt.proof.smt.answers import UNKNOWN, Answer, Deadline
from qedopt.proof.smt.table import Term
from qedopt.proof.smt.walk import subterms
from qedopt.proof.smt.z3_backend import LOGIC, decide


def _times(left: Any, right: Any, depth: int = 4) -> Any:
    """Multiplied out, case by case, so that equal products look equal to the linear solver."""
    for first, second in ((left, right), (right, left)):
        if depth and z3.is_app_of(first, z3.Z3_OP_ITE) and not z3.is_int_value(second):
            condition, then, otherwise = first.children()
            return z3.If(condition, _times(then, second, depth - 1), _times(otherwise, second, depth - 1))
    return z3.simplify(left * right, som=True)


_RING: Final = {"add": operator.add, "sub": operator.sub, "mul": _times}


def check(formula: Term, deadline: Deadline) -> Answer:
    order = subterms([formula])
    signed_uses = sum(term.op in ("sdiv", "srem") or (term.op == "overflows" and term.data[1]) for term in order)
    unsigned_uses = sum(term.op in ("udiv", "urem") or (term.op == "overflows" and not term.data[1]) for term in order)
    translation = _Translation(signed_uses > unsigned_uses)
    for term in order:
        translation.add(term)
    # Z3's default would first turn bounded integers back into bits.
    solver = z3.Then("simplify", "propagate-values", "smt").solver()
    assertions = [translation.done[formula], *translation.constraints]
    answer = decide(assertions, deadline, order, translation.unsigned, solver)
    return UNKNOWN if answer.is_sat and not answer.model.holds(formula) else answer


class _Translation:
    """Every value is held in one reading, signed or unsigned, and converted where the other is needed."""

    def __init__(self, is_signed: bool) -> None:
        self.done: dict[Term, Any] = {}
        self.constraints: list[Any] = []
        self._is_signed = is_signed
        self._divisions: dict[tuple[bool, tuple[Term, ...]], tuple[Any, Any]] = {}

    def add(self, term: Term) -> None:
        self.done[term] = self._translate(term, [self.done[argument] for argument in term.arguments])

    def unsigned(self, term: Term) -> Any:
        return self._read(term, False) if term.width else self.done[term]

    def _read(self, term: Term, is_signed: bool) -> Any:
        return _convert(self.done[term], term.width, self._is_signed, is_signed)

    def _held(self, value: Any, width: int, is_signed: bool) -> Any:
        return _convert(value, width, is_signed, self._is_signed)

    def _any(self, width: int) -> Any:
        if not width:
            return z3.FreshBool()
        value = z3.FreshInt()
        self.constraints.append(_fits(value, width, self._is_signed))
        return value

    def _wrapped(self, exact: Any, width: int) -> Any:
        value = self._any(width)
        self.constraints.append(value == exact + z3.FreshInt() * (1 << width))
        return z3.If(_fits(exact, width, self._is_signed), exact, value)

    def _translate(self, term: Term, arguments: list[Any]) -> Any:
        op = term.op
        width = term.width
        parts = term.arguments
        if op in LOGIC:
            return LOGIC[op](*arguments)
        if op == "const":
            if not width:
                return z3.BoolVal(bool(term.data))
            return z3.IntVal(signed(term.data, width) if self._is_signed else term.data)
        if op in ("add", "sub"):
            exact = _RING[op](*arguments)
            least = -(1 << (width - 1)) if self._is_signed else 0
            size = 1 << width
            return z3.If(exact < least, exact + size, z3.If(exact >= least + size, exact - size, exact))
        if op in _RING:
            return self._wrapped(_RING[op](*arguments), width)
        if op in ("ult", "slt"):
            return self._read(parts[0], op == "slt") < self._read(parts[1], op == "slt")
        if op == "overflows":
            name, is_signed = term.data
            exact = _RING[name](*(self._read(part, is_signed) for part in parts))
            return z3.Not(_fits(exact, parts[0].width, is_signed))
        if op in ("udiv", "urem", "sdiv", "srem"):
            return self._held(self._divide(op[0] == "s", parts)[op.endswith("rem")], width, op[0] == "s")
        if op == "extract":
            return self._wrapped(arguments[0] / (1 << term.data) if term.data else arguments[0], width)
        if op == "concat":
            return arguments[0] * (1 << parts[1].width) + self._read(parts[1], False)
        if op == "sext":
            return self._held(self._read(parts[0], True), width, True)
        if op in ("shl", "lshr", "ashr"):
            return self._shift(term)
        if op == "bit_xor" and parts[1] is t.constant(-1, width):
            return self._held(-1 - self._read(parts[0], True), width, True)
        return self._any(width)

    def _shift(self, term: Term) -> Any:
        value, amount = term.arguments
        distance = self._read(amount, False)
        power = z3.IntVal(1 << term.width)
        for exponent in range(term.width):
            power = z3.If(distance == exponent, 1 << exponent, power)
        if term.op == "shl":
            return self._wrapped(self.done[value] * power, term.width)
        is_signed = term.op == "ashr"
        return self._held(self._read(value, is_signed) / power, term.width, is_signed)

    def _divide(self, is_signed: bool, operands: tuple[Term, ...]) -> tuple[Any, Any]:
        key = (is_signed, operands)
        if key not in self._divisions:
            width = operands[0].width
            dividend, divisor = (self._read(operand, is_signed) for operand in operands)
            quotient, remainder = z3.FreshInt(), z3.FreshInt()
            size = z3.If(divisor < 0, -divisor, divisor) if is_signed else divisor
            in_range = z3.If(
                dividend >= 0, z3.And(remainder >= 0, remainder < size), z3.And(remainder <= 0, -remainder < size)
            )
            self.constraints.append(
                z3.Or(divisor == 0, z3.And(dividend == _times(quotient, divisor) + remainder, in_range))
            )
            by_zero = z3.If(dividend < 0, 1, -1) if is_signed else z3.IntVal((1 << width) - 1)
            quotient = z3.If(divisor == 0, by_zero, quotient)
            if is_signed:
                quotient = z3.If(quotient == 1 << (width - 1), -quotient, quotient)
            self._divisions[key] = quotient, z3.If(divisor == 0, dividend, remainder)
        return self._divisions[key]


def _fits(value: Any, width: int, is_signed: bool) -> Any:
    least = -(1 << (width - 1)) if is_signed else 0
    return z3.And(value >= least, value < least + (1 << width))


def _convert(value: Any, width: int, is_signed: bool, wanted_signed: bool) -> Any:
    if is_signed == wanted_signed:
        return value
    if is_signed:
        return z3.If(value < 0, value + (1 << width), value)
    return z3.If(value >= 1 << (width - 1), value - (1 << width), value)
