"""Floating-point arithmetic with its signs and special cases spelled out, and the rounding left unknown.

Most rewrites rest on no more than this, and a solver then needs no multiplier. The true operation is one reading of
the unknown functions, so only "unsat" carries over.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import Final

from qedopt.proof.smt import floats as f
from qedopt.proof.smt import terms as t
from qedopt.proof.smt.table import Term
from qedopt.softfloat.formats import Format, Rounding

_OPERATIONS: Final = ("add", "sub", "mul", "div", "fma", "sqrt", "fmod")
_WIDEST_INTEGER: Final = 256


def outline(term: Term) -> Term | None:
    """For a "float" term, if its operation has laws here."""
    operation: f.Operation = term.data
    format = operation.source
    if operation.rounding != Rounding.NEAREST_EVEN:
        return None
    if format is None and term.arguments[0].width <= _WIDEST_INTEGER:
        name = ("from magnitude", operation.result)
        is_signed = operation.name == "from_signed"
        return from_integer(term.arguments[0], is_signed, lambda magnitude: t.apply(name, term.width, magnitude))
    if format is None or operation.name not in _OPERATIONS:
        return None
    laws = Laws(format, lambda name, *operands: t.apply((name, format), format.width, *operands))
    result: Term = getattr(laws, operation.name)(*term.arguments)
    return result


def from_integer(value: Term, is_signed: bool, unknown: Callable[[Term], Term]) -> Term:
    """The result depends on the number alone, not on its type, and has its sign."""
    wide = t.resize(value, _WIDEST_INTEGER + 1, is_signed)
    return f.with_sign(unknown(t.magnitude(wide)), t.is_negative(wide))


class Laws:
    """`unknown(name, *operands)` stands for the operation of that name, on finite numbers other than zero."""

    def __init__(self, format: Format, unknown: Callable[..., Term]) -> None:
        self.format = format
        self.unknown = unknown

    def _constant(self, bits: int) -> Term:
        return t.constant(bits, self.format.width)

    def _abs(self, bits: Term) -> Term:
        return t.zero_extend(f.size(self.format, bits), self.format.width)

    def _is(self, bits: Term, magnitude: int) -> Term:
        return t.eq(self._abs(bits), self._constant(magnitude))

    def _some(self, name: Hashable, least: int, greatest: int, *operands: Term) -> Term:
        """A magnitude between those two."""
        found = f.with_sign(self.unknown(name, *operands), t.FALSE)
        low, high = self._constant(least), self._constant(greatest)
        fits = t.and_(t.ule(low, found), t.ule(found, high), t.not_(f.is_nan(self.format, found)))
        return t.ite(fits, self._abs(found), high)

    def _result(self, invalid: Term, negative: Term, cases: list[tuple[Term, Term]], otherwise: Term) -> Term:
        for condition, magnitude in reversed(cases):
            otherwise = t.ite(condition, magnitude, otherwise)
        return t.ite(invalid, self._constant(self.format.quiet_nan), f.with_sign(otherwise, negative))

    def _sorted(self, left: Term, right: Term) -> tuple[Term, Term]:
        first, second = self._abs(left), self._abs(right)
        in_order = t.ule(first, second)
        return t.ite(in_order, first, second), t.ite(in_order, second, first)

    def mul(self, left: Term, right: Term) -> Term:
        format = self.format
        low, high = self._sorted(left, right)
        zero, infinite = self._is(low, 0), self._is(high, format.infinity)
        invalid = t.or_(f.unordered(format, left, right), t.and_(zero, infinite))
        cases = [(t.or_(zero, self._is(high, format.one)), low), (t.or_(infinite, self._is(low, format.one)), high)]
        return self._result(
            invalid, _signs_differ(left, right), cases, self._some("mul", 0, format.infinity, low, high)
        )

    def div(self, left: Term, right: Term) -> Term:
        format = self.format
        top, bottom = self._abs(left), self._abs(right)
        vanishes = t.or_(self._is(top, 0), self._is(bottom, format.infinity))
        grows = t.or_(self._is(bottom, 0), self._is(top, format.infinity))
        exponent = t.extract(bottom, format.exponent_shift, format.exponent_bits)
        inverse_exponent = t.sub(t.constant(2 * format.max_exponent, format.exponent_bits), exponent)
        inverse = t.concat(t.constant(0, 1), inverse_exponent, t.truncate(bottom, format.exponent_shift))
        cases = [
            (vanishes, self._constant(0)),
            (grows, self._constant(format.infinity)),
            (t.eq(top, bottom), self._constant(format.one)),
            (f.has_exact_inverse(format, bottom), self.mul(top, inverse)),
        ]
        invalid = t.or_(f.unordered(format, left, right), t.and_(vanishes, grows))
        quotient = self._some("div", 0, format.infinity, top, bottom)
        return self._result(invalid, _signs_differ(left, right), cases, quotient)

    def add(self, left: Term, right: Term) -> Term:
        format = self.format
        low, high = self._sorted(left, right)
        differ = _signs_differ(left, right)
        cancel = t.and_(differ, t.eq(low, high))
        invalid = t.or_(f.unordered(format, left, right), t.and_(cancel, self._is(low, format.infinity)))
        negative = t.and_(t.not_(cancel), t.ite(t.eq(self._abs(left), high), f.sign(left), f.sign(right)))
        cases = [
            (cancel, self._constant(0)),
            (t.or_(self._is(low, 0), self._is(high, format.infinity)), high),
            (differ, self._some("sub", 1, format.largest, high, low)),
            (t.eq(low, high), self.mul(high, self._constant(format.one + (1 << format.exponent_shift)))),
        ]
        return self._result(invalid, negative, cases, self._some("add", 1, format.infinity, high, low))

    def sub(self, left: Term, right: Term) -> Term:
        return self.add(left, f.with_sign(right, t.not_(f.sign(right))))

    def fma(self, left: Term, right: Term, addend: Term) -> Term:
        format = self.format
        low, high = self._sorted(left, right)
        product = self.mul(left, right)
        special = [self._is(factor, bits) for factor in (left, right) for bits in (0, format.one, format.infinity)]
        is_exact = t.or_(f.unordered(format, left, right), f.is_nan(format, addend), *special)
        negative = _signs_differ(left, right)
        fused = self.unknown("fma", f.with_sign(low, negative), high, f.with_sign(self._abs(addend), f.sign(addend)))
        rest = t.ite(self._is(addend, 0), product, t.ite(self._is(addend, format.infinity), addend, fused))
        return t.ite(is_exact, self.add(product, addend), rest)

    def sqrt(self, bits: Term) -> Term:
        format = self.format
        invalid = t.or_(f.is_nan(format, bits), f.less(format, bits, self._constant(0)))
        cases = [(t.or_(self._is(bits, 0), self._is(bits, format.infinity)), self._abs(bits))]
        return self._result(invalid, f.sign(bits), cases, self._some("sqrt", 1, format.largest, self._abs(bits)))

    def fmod(self, left: Term, right: Term) -> Term:
        format = self.format
        top, bottom = self._abs(left), self._abs(right)
        invalid = t.or_(f.unordered(format, left, right), self._is(top, format.infinity), self._is(bottom, 0))
        cases = [(t.ult(top, bottom), top), (t.eq(top, bottom), self._constant(0))]
        return self._result(invalid, f.sign(left), cases, self._some("fmod", 0, format.largest, top, bottom))


def _signs_differ(left: Term, right: Term) -> Term:
    return t.not_(t.eq(f.sign(left), f.sign(right)))
