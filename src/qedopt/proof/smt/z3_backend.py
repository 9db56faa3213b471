"""Terms in Z3, which has every floating-point format, and quantifiers over them."""

from __future__ import annotations

import operator
import threading
from collections.abc import Callable, Collection, Hashable
from typing import Any, Final

import z3

from qedopt.proof.smt import floats
from qedopt.proof.smt.answers import UNKNOWN, UNSAT, Answer, Deadline, Effort
from qedopt.proof.smt.table import Term
from qedopt.proof.smt.walk import Model, subterms
from qedopt.softfloat.formats import Format

LOGIC: Final[dict[str, Callable[..., Any]]] = {
    "not": z3.Not,
    "and": z3.And,
    "ite": z3.If,
    "with_nan": z3.If,
    "eq": operator.eq,
}
_OPERATIONS: Final[dict[str, Callable[..., Any]]] = LOGIC | {
    "ult": z3.ULT,
    "slt": operator.lt,
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "udiv": z3.UDiv,
    "urem": z3.URem,
    "sdiv": operator.truediv,
    "srem": z3.SRem,
    "bit_and": operator.and_,
    "bit_or": operator.or_,
    "bit_xor": operator.xor,
    "shl": operator.lshift,
    "lshr": z3.LShR,
    "ashr": operator.rshift,
    "concat": z3.Concat,
}
_FLOAT_OPERATIONS: Final = {
    "add": z3.fpAdd,
    "sub": z3.fpSub,
    "mul": z3.fpMul,
    "div": z3.fpDiv,
    "fma": z3.fpFMA,
    "sqrt": z3.fpSqrt,
    "round": z3.fpRoundToIntegral,
    "convert": z3.fpFPToFP,
    "from_signed": z3.fpSignedToFP,
    "from_unsigned": z3.fpUnsignedToFP,
    "to_signed": z3.fpToSBV,
    "to_unsigned": z3.fpToUBV,
}
# In the order of `Rounding`.
_ROUNDINGS: Final = (z3.RTZ, z3.RNE, z3.RTP, z3.RTN, z3.RNA)


def check(formula: Term, deadline: Deadline, forall: Collection[Term] = ()) -> Answer:
    """Boxes count as variables."""
    translation = _Translation()
    body = translation.of(formula)
    variables = [translation.of(variable) for variable in forall]
    bound = set(forall)
    order = subterms([formula])
    for term in order:
        if bound and not bound.isdisjoint(term.arguments):
            bound.add(term)
    free = [term for term in order if term not in bound]
    return decide([z3.ForAll(variables, body) if variables else body], deadline, free, translation.of)


def decide(
    assertions: list[Any], deadline: Deadline, terms: list[Term], translate: Callable[[Term], Any], solver: Any = None
) -> Answer:
    solver = z3.Solver() if solver is None else solver
    solver.add(*assertions)
    result = check_within(solver, deadline)
    if result != z3.sat:
        return UNSAT if result == z3.unsat else UNKNOWN
    model = solver.model()

    def value_of(term: Term) -> int:
        value = model.eval(translate(term), model_completion=True)
        return int(value.as_long() if term.width else z3.is_true(value))

    return Answer("sat", lambda: Model.read(terms, value_of))


def check_within(solver: Any, deadline: Deadline) -> Any:
    solver.set("timeout", deadline.milliseconds)
    if not isinstance(deadline, Effort):
        return solver.check()
    finished = threading.Event()

    def watch() -> None:
        while not finished.wait(max(deadline.left, 0.005)):
            if deadline.has_passed:
                solver.interrupt()

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        return solver.check()
    finally:
        finished.set()
        watcher.join()


def _sort(width: int) -> Any:
    return z3.BitVecSort(width) if width else z3.BoolSort()


def _float_sort(format: Format) -> Any:
    return z3.FPSort(format.exponent_bits, format.precision)


class _Translation:
    def __init__(self) -> None:
        self._done: dict[Term, Any] = {}
        self._functions: dict[Hashable, Any] = {}

    def of(self, root: Term) -> Any:
        if root not in self._done:
            for term in subterms([root]):
                if term not in self._done:
                    self._done[term] = self._translate(term, [self._done[argument] for argument in term.arguments])
        return self._done[root]

    def _translate(self, term: Term, arguments: list[Any]) -> Any:
        op = term.op
        if op in _OPERATIONS:
            return _OPERATIONS[op](*arguments)
        if op == "const":
            return z3.BitVecVal(term.data, term.width) if term.width else z3.BoolVal(bool(term.data))
        if op == "extract":
            return z3.Extract(term.data + term.width - 1, term.data, arguments[0])
        if op == "sext":
            return z3.SignExt(term.width - term.arguments[0].width, arguments[0])
        if op == "overflows":
            name, is_signed = term.data
            extend = z3.SignExt if is_signed else z3.ZeroExt
            extra = term.arguments[0].width if name == "mul" else 1
            exact = _OPERATIONS[name](*(extend(extra, argument) for argument in arguments))
            return exact != extend(extra, _OPERATIONS[name](*arguments))
        if op == "apply":
            if term.data not in self._functions:
                widths = [argument.width for argument in term.arguments] + [term.width]
                self._functions[term.data] = z3.FreshFunction(*map(_sort, widths))
            return self._functions[term.data](*arguments)
        if op == "float":
            return self._float(term, arguments)
        return z3.FreshConst(_sort(term.width))

    def _float(self, term: Term, arguments: list[Any]) -> Any:
        name, source, result, rounding = term.data
        if source is not None:
            arguments = [self._from_bits(argument, source) for argument in term.arguments]
        mode = _ROUNDINGS[rounding]()
        if result is None:
            return _FLOAT_OPERATIONS[name](mode, *arguments, _sort(term.width))
        if name == "fmod":
            # The IEEE remainder of the magnitudes is one divisor too low when it is negative.
            dividend, divisor = map(z3.fpAbs, arguments)
            nearest = z3.fpRem(dividend, divisor)
            size = z3.If(z3.fpIsNegative(nearest), z3.fpAdd(mode, nearest, divisor), nearest)
            number = z3.If(z3.fpIsNegative(arguments[0]), z3.fpNeg(size), size)
        elif source is result and name != "convert":
            number = _FLOAT_OPERATIONS[name](mode, *arguments)
        else:
            number = _FLOAT_OPERATIONS[name](mode, *arguments, _float_sort(result))
        bits = z3.fpToIEEEBV(number)
        if result.explicit_integer_bit:
            fraction = result.precision - 1
            has_exponent = z3.Extract(result.width - 3, fraction, bits) != 0
            leading = z3.If(has_exponent, z3.BitVecVal(1, 1), z3.BitVecVal(0, 1))
            bits = z3.Concat(z3.Extract(result.width - 2, fraction, bits), leading, z3.Extract(fraction - 1, 0, bits))
        return z3.If(z3.fpIsNaN(number), z3.BitVecVal(result.quiet_nan, result.width), bits)

    def _from_bits(self, term: Term, format: Format) -> Any:
        sort = _float_sort(format)
        bits = self.of(term)
        if not format.explicit_integer_bit:
            return z3.fpBVToFP(bits, sort)
        size = self.of(floats.size(format, term))
        packed = z3.Concat(
            z3.Extract(format.width - 1, format.width - 1, bits),
            z3.Extract(format.width - 2, format.exponent_shift, size),
            z3.Extract(format.precision - 2, 0, size),
        )
        return z3.If(self.of(floats.is_nan(format, term)), z3.fpNaN(sort), z3.fpBVToFP(packed, sort))
