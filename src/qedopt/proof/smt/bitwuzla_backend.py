"""Terms in Bitwuzla."""

from __future__ import annotations

import time
from collections.abc import Callable, Collection, Hashable
from typing import Any, Final

import bitwuzla
from bitwuzla import Kind, Option, RoundingMode

from qedopt.proof.smt.answers import UNKNOWN, UNSAT, Answer, Deadline, Effort
from qedopt.proof.smt.table import Term
from qedopt.proof.smt.walk import Model, subterms
from qedopt.softfloat.formats import BINARY16, BINARY32, BINARY64, BINARY128, Format

_FORMATS: Final = (None, BINARY16, BINARY32, BINARY64, BINARY128)
_KINDS: Final = {
    "not": Kind.NOT,
    "and": Kind.AND,
    "ite": Kind.ITE,
    "with_nan": Kind.ITE,
    "eq": Kind.EQUAL,
    "lshr": Kind.BV_SHR,
    **{f"bit_{name}": Kind[f"BV_{name.upper()}"] for name in ("and", "or", "xor")},
    **{name: Kind[f"BV_{name.upper()}"] for name in "ult slt add sub mul udiv urem sdiv srem shl ashr concat".split()},
}
_FLOAT_KINDS: Final = {
    "round": Kind.FP_RTI,
    "convert": Kind.FP_TO_FP_FROM_FP,
    "from_signed": Kind.FP_TO_FP_FROM_SBV,
    "from_unsigned": Kind.FP_TO_FP_FROM_UBV,
    "to_signed": Kind.FP_TO_SBV,
    "to_unsigned": Kind.FP_TO_UBV,
    **{name: Kind[f"FP_{name.upper()}"] for name in ("add", "sub", "mul", "div", "fma", "sqrt")},
}
# In the order of `Rounding`.
_ROUNDINGS: Final = (RoundingMode.RTZ, RoundingMode.RNE, RoundingMode.RTP, RoundingMode.RTN, RoundingMode.RNA)


def check(formula: Term, deadline: Deadline, forall: Collection[Term] = ()) -> Answer:
    """Boxes count as variables. The answer is "unknown" at once for what Bitwuzla cannot express."""
    order = subterms([formula])
    bound = set(forall)
    for term in order:
        if bound and not bound.isdisjoint(term.arguments):
            bound.add(term)
        if term.op == "float" and (term in bound or not {term.data.source, term.data.result} <= set(_FORMATS)):
            return UNKNOWN
    translation = _Translation(set(forall))
    for term in order:
        translation.add(term)
    manager = translation.manager
    body = translation.done[formula]
    variables = [translation.done[variable] for variable in forall if variable in translation.done]
    options = bitwuzla.Options()
    options.set(Option.PRODUCE_MODELS, True)
    options.set(Option.TIME_LIMIT_PER, deadline.milliseconds)
    solver = bitwuzla.Bitwuzla(manager, options)
    if isinstance(deadline, Effort):
        solver.configure_terminator(_terminator(deadline))
    solver.assert_formula(manager.mk_term(Kind.FORALL, [*variables, body]) if variables else body)
    for definition in translation.definitions:
        solver.assert_formula(definition)
    result = solver.check_sat()
    if result != bitwuzla.Result.SAT:
        return UNSAT if result == bitwuzla.Result.UNSAT else UNKNOWN

    def value_of(term: Term) -> int:
        value = solver.get_value(translation.done[term])
        return int(value.value(16), 16) if term.width else int(value.value())

    return Answer("sat", lambda: Model.read([term for term in order if term not in bound], value_of))


def _terminator(effort: Effort) -> Callable[[], bool]:
    """It is asked very often, and reading the CPU clock is slow. That clock runs no faster than the wall's."""
    earliest = time.monotonic() + effort.left

    def is_spent() -> bool:
        nonlocal earliest
        if time.monotonic() < earliest:
            return False
        earliest = time.monotonic() + effort.left
        return effort.has_passed

    return is_spent


class _Translation:
    def __init__(self, bound: set[Term]) -> None:
        self.manager = bitwuzla.TermManager()
        self.done: dict[Term, Any] = {}
        # Bitwuzla cannot turn a float into its bits, so each result is a variable with a constraint.
        self.definitions: list[Any] = []
        self._bound = bound
        self._floats: dict[tuple[Term, Format], Any] = {}
        self._functions: dict[Hashable, Any] = {}
        self._sorts = {0: self.manager.mk_bool_sort()}

    def add(self, term: Term) -> None:
        self.done[term] = self._translate(term, [self.done[argument] for argument in term.arguments])

    def _sort(self, width: int) -> Any:
        if width not in self._sorts:
            self._sorts[width] = self.manager.mk_bv_sort(width)
        return self._sorts[width]

    def _number(self, value: int, width: int) -> Any:
        return self.manager.mk_bv_value(self._sort(width), f"{value:x}", 16)

    def _translate(self, term: Term, arguments: list[Any]) -> Any:
        manager = self.manager
        op = term.op
        if op in _KINDS:
            return manager.mk_term(_KINDS[op], arguments)
        if op == "const":
            if term.width:
                return self._number(term.data, term.width)
            return manager.mk_true() if term.data else manager.mk_false()
        if op == "extract":
            return manager.mk_term(Kind.BV_EXTRACT, arguments, [term.data + term.width - 1, term.data])
        if op == "sext":
            return manager.mk_term(Kind.BV_SIGN_EXTEND, arguments, [term.width - term.arguments[0].width])
        if op == "overflows":
            name, is_signed = term.data
            return manager.mk_term(Kind[f"BV_{'S' if is_signed else 'U'}{name.upper()}_OVERFLOW"], arguments)
        if op == "apply":
            if term.data not in self._functions:
                domain = [self._sort(argument.width) for argument in term.arguments]
                self._functions[term.data] = manager.mk_const(manager.mk_fun_sort(domain, self._sort(term.width)))
            return manager.mk_term(Kind.APPLY, [self._functions[term.data], *arguments])
        if op == "float":
            return self._float(term, arguments)
        return (manager.mk_var if term in self._bound else manager.mk_const)(self._sort(term.width))

    def _from_bits(self, bits: Any, format: Format) -> Any:
        return self.manager.mk_term(Kind.FP_TO_FP_FROM_BV, [bits], [format.exponent_bits, format.precision])

    def _float(self, term: Term, arguments: list[Any]) -> Any:
        make = self.manager.mk_term
        name, source, result, rounding = term.data
        if source is not None:
            known = [self._floats.get((argument, source)) for argument in term.arguments]
            pairs = zip(known, arguments, strict=True)
            arguments = [self._from_bits(bits, source) if number is None else number for number, bits in pairs]
        mode = self.manager.mk_rm_value(_ROUNDINGS[rounding])
        if result is None:
            return make(_FLOAT_KINDS[name], [mode, *arguments], [term.width])
        if name == "fmod":
            number = self._fmod(mode, *arguments)
        else:
            indices = [] if source is result and name != "convert" else [result.exponent_bits, result.precision]
            number = make(_FLOAT_KINDS[name], [mode, *arguments], indices)
        self._floats[term, result] = number
        bits = self.manager.mk_const(self._sort(term.width))
        is_usual_nan = make(Kind.EQUAL, [bits, self._number(result.quiet_nan, term.width)])
        is_same = make(Kind.EQUAL, [self._from_bits(bits, result), number])
        self.definitions.append(make(Kind.ITE, [make(Kind.FP_IS_NAN, [number]), is_usual_nan, is_same]))
        return bits

    def _fmod(self, mode: Any, left: Any, right: Any) -> Any:
        """From the IEEE remainder of the magnitudes, which is one divisor too low when it is negative."""
        make = self.manager.mk_term
        divisor = make(Kind.FP_ABS, [right])
        nearest = make(Kind.FP_REM, [make(Kind.FP_ABS, [left]), divisor])
        size = make(Kind.ITE, [make(Kind.FP_IS_NEG, [nearest]), make(Kind.FP_ADD, [mode, nearest, divisor]), nearest])
        return make(Kind.ITE, [make(Kind.FP_IS_NEG, [left]), make(Kind.FP_NEG, [size]), size])
