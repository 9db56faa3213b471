"""Decides a formula about products and quotients in linear arithmetic over the integers, at every width at once.

Each product of unknowns is an unknown of its own, tied to the others only by the laws of signs and order. A shift
multiplies or divides by an unknown power, and half the range of the type is an unknown too. So only "unsat" carries
over. The formula goes to Z3 as text, which is much faster than its objects.
"""

from __future__ import annotations

import itertools
import operator
from collections import Counter
from collections.abc import Iterator
from functools import partial, reduce
from typing import Final

from qedopt.domains.bits import signed
from qedopt.proof.rules.lemmas import without_counts
from qedopt.proof.rules.polynomials import Polynomial, product_of, sum_of
from qedopt.proof.smt import terms as t
from qedopt.proof.smt.answers import UNKNOWN, UNSAT, Answer, Deadline
from qedopt.proof.smt.table import Term
from qedopt.proof.smt.walk import subterms

_DIVISIONS: Final = ("udiv", "urem", "sdiv", "srem")
_LOGIC: Final = {"not": "not", "and": "and", "ite": "ite", "eq": "="}
_NEAR: Final = 16
_MOST_LAWS: Final = 160
# What holds of `a`, `b` and their product `p`.
_LAW: Final = """(define-fun law ((a Int) (b Int) (p Int)) Bool (and
  (=> (or (= a 0) (= b 0)) (= p 0))
  (=> (= a 1) (= p b)) (=> (= b 1) (= p a)) (=> (= a (- 1)) (= p (- b))) (=> (= b (- 1)) (= p (- a)))
  (=> (and (> a 0) (> b 0)) (>= p (+ a b (- 1)))) (=> (and (< a 0) (< b 0)) (>= p (- (- 1) a b)))
  (=> (and (> a 0) (< b 0)) (<= p (+ (- b a) 1))) (=> (and (< a 0) (> b 0)) (<= p (+ (- a b) 1)))))"""

_Monomial = tuple[int, ...]


class Products:
    """It remembers its answers, since a rule gives the same text at most widths."""

    def __init__(self) -> None:
        self._known: dict[str, bool] = {}

    def check(self, formula: Term, deadline: Deadline) -> Answer | None:
        """None where more time would not help."""
        order = subterms([formula])
        if not any(term.op == "mul" or term.op in _DIVISIONS or _is_product_test(term) for term in order):
            return None
        for text in _Translation(without_counts(formula)).texts():
            if text not in self._known:
                status = _status(text, deadline)
                if status == "unknown":
                    return UNKNOWN
                self._known[text] = status == "unsat"
            if self._known[text]:
                return UNSAT
        return None


def _status(text: str, deadline: Deadline) -> str:
    import z3

    from qedopt.proof.smt.z3_backend import check_within

    solver = z3.SimpleSolver()
    # The older solver for arithmetic is the faster on these.
    solver.set("arith.solver", 2)
    solver.from_string(text)
    return str(check_within(solver, deadline))


def _is_product_test(term: Term) -> bool:
    return term.op == "overflows" and term.data[0] == "mul"


def _number(value: int) -> Polynomial:
    return {(): value}


def _without(monomial: _Monomial, factor: _Monomial) -> _Monomial | None:
    rest = tuple((Counter(monomial) - Counter(factor)).elements())
    return rest if len(rest) + len(factor) == len(monomial) else None


def _reduced(dividend: Polynomial, divisor: Polynomial) -> tuple[_Monomial, Polynomial, Polynomial]:
    """The factor that all their products have, and each without it."""
    common = reduce(operator.and_, map(Counter, [*dividend, *divisor] or [()]))
    factor = tuple(common.elements())
    top, bottom = (
        {_without(monomial, factor) or (): n for monomial, n in each.items()} for each in (dividend, divisor)
    )
    return factor, top, bottom


def _masked_by(atom: Term, shift: str) -> tuple[Term, Term] | None:
    """For the test that a value has no bits outside -1 so shifted: the value and the amount."""
    if atom.op != "eq" or atom.arguments[0].op != "bit_and" or atom is not t.is_zero(atom.arguments[0]):
        return None
    for value, outside in itertools.permutations(atom.arguments[0].arguments):
        mask = t.bit_not(outside)
        if mask.op == shift and mask.arguments[0] is t.constant(-1, mask.width):
            return value, mask.arguments[1]
    return None


class _Translation:
    def __init__(self, formula: Term) -> None:
        order = subterms([formula])
        self._required = formula.arguments if formula.op == "and" else (formula,)
        votes = [term.op[0] == "s" for term in order if term.op in _DIVISIONS]
        votes = votes or [term.data[1] for term in order if _is_product_test(term)]
        # How variables are read. The other reading is another unknown.
        self._is_signed = 2 * sum(votes) > len(votes)
        self._unknowns = 0
        self._monomials: dict[_Monomial, str] = {}
        self._declarations: list[str] = []
        self._facts: list[str] = []
        self._values: dict[tuple[Term, bool], Polynomial] = {}
        self._truths: dict[Term, str] = {}
        self._powers: dict[Term, Polynomial] = {}
        self._divisions: dict[tuple[str, str], tuple[Polynomial, Polynomial]] = {}
        self._halves: dict[int, Polynomial] = {}
        if not any(term.op in ("concat", "extract", "sext") for term in order):
            width = max(term.width for term in order)
            half = self._halves[width] = self._unknown()
            self._facts.append(f"(>= {self._text(half)} {min(1 << width - 1, 2 * _NEAR)})")
        # The variables that must be multiples, and how to read their divisors.
        self._multiples = {
            term.arguments[0]: partial(self._read, term.arguments[1], self._is_signed)
            for term in order
            if term.op == ("srem" if self._is_signed else "urem") and t.is_zero(term) in self._required
        }
        for test in filter(None, [_masked_by(part, "shl") for part in self._required]):
            self._multiples.setdefault(test[0], partial(self._power, test[1]))
        self._facts.append(self._truth(formula))

    def texts(self) -> Iterator[str]:
        """With more laws each time."""
        laws: dict[str, None] = {}
        for most_parts in (2, 3):
            found = [
                f"(law {self._text(a)} {self._text(b)} {self._text(product_of(a, b))})"
                for a, b in itertools.islice(self._factorings(most_parts), _MOST_LAWS)
            ]
            laws |= dict.fromkeys(found)
            yield "\n".join([_LAW, *self._declarations, *[f"(assert {fact})" for fact in [*self._facts, *laws]]])

    def _factorings(self, most_parts: int) -> Iterator[tuple[Polynomial, Polynomial]]:
        """Sums and differences of products that have a factor in common, as that factor and the rest."""
        monomials = list(self._monomials)
        factors = dict.fromkeys(
            factor
            for monomial in monomials
            for size in range(1, len(monomial))
            for factor in itertools.combinations(monomial, size)
        )
        for parts in range(1, most_parts + 1):
            for factor in factors:
                rests = [rest for monomial in monomials if (rest := _without(monomial, factor)) is not None]
                for chosen in itertools.combinations(rests if parts > 1 else filter(None, rests), parts):
                    for signs in itertools.product((1, -1), repeat=parts - 1):
                        if parts == 1 or -1 in signs or (self._is_signed and parts == 2):
                            yield dict(zip(chosen, (1, *signs), strict=True)), {factor: 1}

    def _text(self, polynomial: Polynomial) -> str:
        parts = []
        for monomial, coefficient in polynomial.items():
            number = str(coefficient) if coefficient >= 0 else f"(- {-coefficient})"
            if monomial and coefficient and monomial not in self._monomials:
                self._monomials[monomial] = self._declared("Int")
            if coefficient:
                parts.append(f"(* {number} {self._monomials[monomial]})" if monomial else number)
        return f"(+ 0 {' '.join(parts)})" if parts else "0"

    def _declared(self, sort: str) -> str:
        name = f"v{len(self._declarations)}"
        self._declarations.append(f"(declare-const {name} {sort})")
        return name

    def _unknown(self, definition: str = "") -> Polynomial:
        self._unknowns += 1
        made: Polynomial = {(self._unknowns,): 1}
        if definition:
            self._facts.append(f"(= {self._text(made)} {definition})")
        return made

    def _half(self, width: int) -> Polynomial:
        return self._halves.get(width) or _number(1 << width - 1)

    def _bounds(self, width: int, is_signed: bool) -> tuple[str, str]:
        """The least value, and the first that is too great."""
        half = self._half(width)
        return self._text(sum_of({}, half, -is_signed)), self._text(sum_of({}, half, 2 - is_signed))

    def _fits(self, value: Polynomial, width: int, is_signed: bool) -> str:
        least, beyond = self._bounds(width, is_signed)
        return f"(and (<= {least} {self._text(value)}) (< {self._text(value)} {beyond}))"

    def _any(self, width: int, is_signed: bool) -> Polynomial:
        value = self._unknown()
        self._facts.append(self._fits(value, width, is_signed))
        return value

    def _wrapped_once(self, exact: Polynomial, width: int, is_signed: bool) -> Polynomial:
        least, beyond = self._bounds(width, is_signed)
        text, size = self._text(exact), self._bounds(width, False)[1]
        return self._unknown(
            f"(ite (< {text} {least}) (+ {text} {size}) (ite (< {text} {beyond}) {text} (- {text} {size})))"
        )

    def _truth(self, term: Term) -> str:
        if term not in self._truths:
            meaning = self._meaning(term)
            self._truths[term] = self._declared("Bool")
            self._facts += [f"(= {self._truths[term]} {meaning})"] if meaning else []
        return self._truths[term]

    def _meaning(self, term: Term) -> str:
        op = term.op
        parts = term.arguments
        if op == "const":
            return "true" if term.data else "false"
        if op in _LOGIC and not parts[-1].width:
            return f"({_LOGIC[op]} {' '.join(map(self._truth, parts))})"
        if low := _masked_by(term, "shl"):
            return f"(= {self._text(self._floored(self._read(low[0], self._is_signed), self._power(low[1]))[1])} 0)"
        if high := _masked_by(term, "lshr"):
            return self._fits(self._exact("shl", high, False), high[0].width, False)
        if op in ("eq", "ult", "slt"):
            left, right = (
                self._text(self._read(part, self._is_signed if op == "eq" else op == "slt")) for part in parts
            )
            return f"({'=' if op == 'eq' else '<'} {left} {right})"
        if op == "overflows":
            name, is_signed = term.data
            return f"(not {self._fits(self._exact(name, parts, is_signed), parts[0].width, is_signed)})"
        return ""

    def _exact(self, op: str, parts: tuple[Term, ...], is_signed: bool) -> Polynomial:
        left = self._read(parts[0], is_signed)
        if op == "shl":
            return product_of(left, self._power(parts[1]))
        right = self._read(parts[1], is_signed)
        return product_of(left, right) if op == "mul" else sum_of(left, right, 1 if op == "add" else -1)

    def _cannot_wrap(self, term: Term, is_signed: bool) -> bool:
        left, right = term.arguments
        if term.op == "shl":
            return t.eq((t.ashr if is_signed else t.lshr)(term, right), left) in self._required
        return t.not_(t.overflows(term.op, is_signed, left, right)) in self._required

    def _read(self, term: Term, is_signed: bool) -> Polynomial:
        if (term, is_signed) not in self._values:
            if term.is_constant:
                value = self._constant(term, is_signed)
            elif is_signed == self._own_reading(term):
                value = self._value(term, is_signed)
            else:
                value = self._wrapped_once(self._read(term, not is_signed), term.width, is_signed)
            self._values[term, is_signed] = value
        return self._values[term, is_signed]

    def _own_reading(self, term: Term) -> bool:
        if term.op in (*_DIVISIONS, "lshr", "ashr", "sext"):
            return term.op in ("sdiv", "srem", "ashr", "sext")
        return self._is_signed and term.op not in ("concat", "extract")

    def _constant(self, term: Term, is_signed: bool) -> Polynomial:
        value = signed(term.data, term.width) if is_signed else term.data
        half = 1 << term.width - 1
        halves = (value + half // 2) // half
        rest = value - halves * half
        return sum_of(_number(rest), self._half(term.width), halves) if abs(rest) <= _NEAR else _number(value)

    def _value(self, term: Term, is_signed: bool) -> Polynomial:
        op = term.op
        parts = term.arguments
        width = term.width
        if op in ("add", "sub", "mul", "shl"):
            return self._arithmetic(term, is_signed)
        if op in _DIVISIONS:
            return self._divided(term, is_signed)
        if op in ("lshr", "ashr"):
            return self._floored(self._read(parts[0], is_signed), self._power(parts[1]))[0]
        if op == "extract":
            above = self._floored(self._read(parts[0], False), _number(1 << term.data))[0]
            return self._floored(above, _number(1 << width))[1]
        if op == "concat":
            return sum_of(self._read(parts[1], False), self._read(parts[0], False), 1 << parts[1].width)
        if op == "sext":
            return self._read(parts[0], True)
        if op == "ite":
            arms = [self._text(self._read(part, is_signed)) for part in parts[1:]]
            return self._unknown(f"(ite {self._truth(parts[0])} {' '.join(arms)})")
        if op == "bit_xor" and parts[1] is t.constant(-1, width):
            return sum_of(self._read(parts[1], is_signed), self._read(parts[0], is_signed), -1)
        if op == "bit_or" and t.is_zero(t.bit_and(*parts)) in self._required:
            return self._exact("add", parts, is_signed)
        if op == "variable" and term in self._multiples:
            multiple = product_of(self._multiples.pop(term)(), self._unknown())
            self._facts.append(self._fits(multiple, width, is_signed))
            if (term, is_signed) in self._values:
                self._facts.append(f"(= {self._text(multiple)} {self._text(self._values[term, is_signed])})")
            return multiple
        return self._any(width, is_signed)

    def _arithmetic(self, term: Term, is_signed: bool) -> Polynomial:
        exact = self._exact(term.op, term.arguments, is_signed)
        if self._cannot_wrap(term, is_signed):
            self._facts.append(self._fits(exact, term.width, is_signed))
            return exact
        if term.op in ("add", "sub"):
            return self._wrapped_once(exact, term.width, is_signed)
        value = self._any(term.width, is_signed)
        self._facts.append(
            f"(=> {self._fits(exact, term.width, is_signed)} (= {self._text(value)} {self._text(exact)}))"
        )
        if self._cannot_wrap(term, not is_signed):
            other = self._text(self._wrapped_once(value, term.width, not is_signed))
            self._facts.append(f"(= {other} {self._text(self._exact(term.op, term.arguments, not is_signed))})")
        return value

    def _power(self, amount: Term) -> Polynomial:
        """Two to that power, or to the width if that is less."""
        if amount not in self._powers:
            self._powers[amount] = self._unknown()
            power, half = self._text(self._powers[amount]), self._text(self._half(amount.width))
            is_inside = self._truth(t.ult(amount, t.constant(amount.width, amount.width)))
            self._facts.append(f"(= (= {power} 1) {self._truth(t.is_zero(amount))})")
            self._facts.append(
                f"(ite {is_inside} (or (= {power} {half}) (<= 2 (* 2 {power}) {half})) (= {power} (* 2 {half})))"
            )
        return self._powers[amount]

    def _floored(self, dividend: Polynomial, divisor: Polynomial) -> tuple[Polynomial, Polynomial]:
        """The quotient and the remainder, for a positive divisor."""
        key = (self._text(dividend), self._text(divisor))
        _, multiple, one = _reduced(dividend, divisor)
        if one == _number(1):
            return multiple, {}
        if key not in self._divisions:
            quotient = self._unknown()
            rest = sum_of(dividend, product_of(quotient, divisor), -1)
            self._facts.append(f"(and (<= 0 {self._text(rest)}) (< {self._text(rest)} {key[1]}))")
            self._divisions[key] = quotient, rest
        return self._divisions[key]

    def _divided(self, term: Term, is_signed: bool) -> Polynomial:
        """Nothing is said of a division by zero, or of a quotient that is too large."""
        quotient, remainder = self._any(term.width, is_signed), self._any(term.width, is_signed)
        divide, leave = (t.sdiv, t.srem) if is_signed else (t.udiv, t.urem)
        dividend, divisor = (self._read(part, is_signed) for part in term.arguments)
        quotient = self._values.setdefault((divide(*term.arguments), is_signed), quotient)
        remainder = self._values.setdefault((leave(*term.arguments), is_signed), remainder)
        wraps = f"(and (= {self._text(dividend)} {self._bounds(term.width, True)[0]}) (= {self._text(divisor)} (- 1)))"
        by_zero = f"(= {self._text(divisor)} 0)"
        common, dividend, divisor = _reduced(dividend, divisor)
        part = self._unknown() if common else remainder
        top, bottom, rest = map(self._text, (dividend, divisor, part))
        whole = self._text(sum_of(product_of(quotient, divisor), part))
        is_short = f"(ite (< {top} 0) (< (- (abs {bottom})) {rest} 1) (< (- 1) {rest} (abs {bottom})))"
        scaled = f"(= {self._text(remainder)} {self._text(product_of(part, {common: 1}))})"
        self._facts.append(f"(or {by_zero} (and {is_short} {scaled} (or {wraps} (= {top} {whole}))))")
        return quotient if term.op.endswith("div") else remainder
