"""What each entry of `rewrite.vocabulary` means to the prover. A new entry needs one line in `CONTRACTS`.

An entry's function is given the `Call`, and then an argument for each letter of its signature: a bit-vector term for
a number, a Boolean term for a truth value, a `Predicate` for `p`, a mask for `k`, and a `Lane` for a value.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Final, NamedTuple

from qedopt.domains import predicates
from qedopt.ir.types import Type
from qedopt.proof.semantics import floats, integers
from qedopt.proof.semantics.lanes import Lane
from qedopt.proof.smt import floats as f
from qedopt.proof.smt import terms as t
from qedopt.proof.smt.table import Term
from qedopt.rewrite import vocabulary as word
from qedopt.softfloat.formats import Format

# Each value that a predicate may have, and when it has it.
Predicate = dict[int, Term]


class Call(NamedTuple):
    # Of the result.
    width: int
    # The lane type of the first argument that has one.
    type: Type
    # The predicate of a compare such as `u<`.
    number: int

    @property
    def format(self) -> Format:
        return floats.format_of(self.type)


class Exact(NamedTuple):
    """Gives just this. Where `unsafe` holds of the arguments, the rule does not apply."""

    meaning: Callable[..., Term]
    unsafe: Callable[..., Term] | None = None


class Analysis(NamedTuple):
    """If it succeeds, `fact` holds however undef is chosen, or else one of the values is poison. It may always fail."""

    fact: Callable[..., Term]
    excused_by_poison: bool = True
    # Whether it also says that its value is the same at every use.
    rules_out_undef: bool = False


def is_among(predicate: Predicate, test: Callable[[int], object]) -> Term:
    chosen = [when for number, when in predicate.items() if test(number)]
    return t.TRUE if len(chosen) == len(predicate) else t.or_(*chosen)


def transformed(code: int, predicate: Predicate) -> Predicate:
    """Any of INVERSE to NON_STRICT."""
    result: Predicate = {}
    for number, when in predicate.items():
        changed = word.transform_predicate(code, number)
        result[changed] = t.or_(result.get(changed, t.FALSE), when)
    return result


def combined(code: int, first: Predicate, second: Predicate) -> Predicate:
    """MEET or JOIN."""
    result: Predicate = {}
    for left, when_left in first.items():
        for right, when_right in second.items():
            number = word.combine_predicates(code, left, right)
            result[number] = t.or_(result.get(number, t.FALSE), t.and_(when_left, when_right))
    return result


def _includes(whole: Predicate, part: Predicate) -> Term:
    return t.or_(*[t.and_(a, b) for more, a in whole.items() for less, b in part.items() if less & ~more == 0])


def compare(predicate: Predicate, type: Type, left: Term, right: Term) -> Term:
    def holds(number: int) -> Term:
        if type.format is None:
            return integers.holds(number, left, right)
        return floats.compare(number, type.format, left, right)

    def allows(outcome: int) -> Term:
        return is_among(predicate, lambda number: predicates.outcomes(number) & outcome)

    if len(predicate) == 1:
        return holds(next(iter(predicate)))
    if type.format is None:
        less = t.ite(is_among(predicate, predicates.is_signed), t.slt(left, right), t.ult(left, right))
        equal, unordered = t.eq(left, right), t.FALSE
    else:
        less, equal, unordered = map(holds, (predicates.FCMP_OLT, predicates.FCMP_OEQ, predicates.FCMP_UNO))
    unequal = t.ite(less, allows(predicates.LESS), allows(predicates.GREATER))
    return t.ite(unordered, allows(predicates.FCMP_UNO), t.ite(equal, allows(predicates.EQUAL), unequal))


def _plain(meaning: Callable[..., Term], unsafe: Callable[..., Term] | None = None) -> Exact:
    return Exact(lambda _, *arguments: meaning(*arguments), unsafe)


def _by_zero(dividend: Term, divisor: Term) -> Term:
    return t.is_zero(divisor)


def _by_zero_or_overflowing(dividend: Term, divisor: Term) -> Term:
    least = t.constant(1 << (dividend.width - 1), dividend.width)
    return t.or_(t.is_zero(divisor), t.and_(t.eq(dividend, least), t.is_zero(t.bit_not(divisor))))


def _overflows(name: str, is_signed: bool) -> Exact:
    return Exact(lambda _, left, right: t.overflows(name, is_signed, left, right))


def _fits(name: str, is_signed: bool) -> Analysis:
    return Analysis(lambda _, left, right: t.not_(t.overflows(name, is_signed, left.bits, right.bits)))


def _fits_signed(value: Term, bits: Term) -> Term:
    rest = t.ashr(value, t.plus(bits, -1))
    return t.and_(t.not_(t.is_zero(bits)), t.or_(t.is_zero(rest), t.is_zero(t.bit_not(rest))))


def _has_sign_bits(value: Term, count: Term) -> Term:
    width = t.constant(value.width, value.width)
    rest = t.ashr(value, t.sub(width, count))
    return t.and_(t.ule(count, width), t.or_(t.is_zero(rest), t.is_zero(t.bit_not(rest))))


def at_most_one_bit(value: Term) -> Term:
    return t.is_zero(t.bit_and(value, t.plus(value, -1)))


def is_power_of_two(value: Term) -> Term:
    return t.and_(t.not_(t.is_zero(value)), at_most_one_bit(value))


def is_mask(value: Term) -> Term:
    return t.and_(t.not_(t.is_zero(value)), t.is_zero(t.bit_and(value, t.plus(value, 1))))


def log2(value: Term) -> Term:
    result = t.constant(-1, value.width)
    for index in range(value.width):
        result = t.ite(t.truth(t.extract(value, index, 1)), t.constant(index, value.width), result)
    return result


def _implies(_: Call, premise: Lane, given: Term, conclusion: Lane, found: Term) -> Term:
    return t.implies(t.eq(t.truth(premise.bits), given), t.eq(t.truth(conclusion.bits), found))


_TELLS_NOTHING: Final = Analysis(lambda *_: t.TRUE)

# `&&`, `||` and `choose` skip what they do not need, so `expressions` reads them; `transformed` has the predicates.
CONTRACTS: Final[dict[int, Exact | Analysis]] = {
    word.ADD: _plain(t.add),
    word.SUBTRACT: _plain(t.sub),
    word.MULTIPLY: _plain(t.mul),
    word.UDIV: _plain(t.udiv, _by_zero),
    word.SDIV: _plain(t.sdiv, _by_zero_or_overflowing),
    word.UREM: _plain(t.urem, _by_zero),
    word.SREM: _plain(t.srem, _by_zero_or_overflowing),
    word.SHL: _plain(t.shl),
    word.LSHR: _plain(t.lshr),
    word.ASHR: _plain(t.ashr),
    word.AND: _plain(t.bit_and),
    word.OR: _plain(t.bit_or),
    word.XOR: _plain(t.bit_xor),
    word.UMIN: _plain(lambda a, b: t.ite(t.ult(a, b), a, b)),
    word.UMAX: _plain(lambda a, b: t.ite(t.ult(a, b), b, a)),
    word.SMIN: _plain(lambda a, b: t.ite(t.slt(a, b), a, b)),
    word.SMAX: _plain(lambda a, b: t.ite(t.slt(a, b), b, a)),
    word.COMPARE: Exact(lambda call, a, b: integers.holds(call.number, a, b)),
    word.HOLDS: Exact(lambda call, predicate, a, b: compare(predicate, call.type, a, b)),
    word.UADD_OVERFLOWS: _overflows("add", False),
    word.SADD_OVERFLOWS: _overflows("add", True),
    word.USUB_OVERFLOWS: _overflows("sub", False),
    word.SSUB_OVERFLOWS: _overflows("sub", True),
    word.UMUL_OVERFLOWS: _overflows("mul", False),
    word.SMUL_OVERFLOWS: _overflows("mul", True),
    word.FITS_UNSIGNED: _plain(lambda a, bits: t.is_zero(t.lshr(a, bits))),
    word.FITS_SIGNED: _plain(_fits_signed),
    word.NEGATE: _plain(t.neg),
    word.INVERT: _plain(t.bit_not),
    word.ABS: _plain(t.magnitude),
    word.LOG2: _plain(log2),
    word.CTPOP: _plain(integers.population),
    word.CTLZ: _plain(lambda a: integers.count_zeros(a, True)),
    word.CTTZ: _plain(lambda a: integers.count_zeros(a, False)),
    word.ZEXT: Exact(lambda call, a: t.resize(a, call.width)),
    word.SEXT: Exact(lambda call, a: t.resize(a, call.width, True)),
    word.TRUNC: Exact(lambda call, a: t.resize(a, call.width)),
    word.IS_POWER_OF_TWO: _plain(is_power_of_two),
    word.IS_MASK: _plain(is_mask),
    word.WIDTH: Exact(lambda call: t.constant(call.width, call.width)),
    word.WIDTH_OF: Exact(lambda call, x: t.constant(call.type.width, call.width)),
    word.INT_MIN: Exact(lambda call: t.constant(1 << (call.width - 1), call.width)),
    word.INT_MAX: Exact(lambda call: t.constant((1 << (call.width - 1)) - 1, call.width)),
    word.NOT: _plain(t.not_),
    word.IS_SIGNED: _plain(lambda predicate: is_among(predicate, predicates.is_signed)),
    word.IS_UNSIGNED: _plain(lambda predicate: is_among(predicate, predicates.is_unsigned)),
    word.IS_EQUALITY: _plain(lambda predicate: is_among(predicate, predicates.is_equality)),
    word.IS_CONSTANT: _TELLS_NOTHING,
    word.HAS_ONE_USE: _TELLS_NOTHING,
    word.IS_VECTOR: _TELLS_NOTHING,
    word.MAY_RETYPE: _TELLS_NOTHING,
    word.PRODUCT_IS_NORMAL: _TELLS_NOTHING,
    word.QUOTIENT_IS_NORMAL: _TELLS_NOTHING,
    word.HAS_EXACT_INVERSE: Analysis(lambda call, x: f.has_exact_inverse(call.format, x.bits)),
    word.IS_NEGATION: Analysis(lambda _, x, y: t.eq(x.bits, f.with_sign(y.bits, t.not_(f.sign(y.bits))))),
    word.IS_LARGEST: Analysis(
        lambda call, x: t.eq(f.with_sign(x.bits, t.FALSE), t.constant(call.format.largest, x.bits.width))
    ),
    word.INCLUDES: _plain(_includes),
    word.NON_NEGATIVE: Analysis(lambda _, x: t.not_(t.is_negative(x.bits))),
    word.NEGATIVE: Analysis(lambda _, x: t.is_negative(x.bits)),
    word.NON_ZERO: Analysis(lambda _, x: t.not_(t.is_zero(x.bits))),
    word.POWER_OF_TWO: Analysis(lambda _, x: is_power_of_two(x.bits)),
    word.POWER_OF_TWO_OR_ZERO: Analysis(lambda _, x: at_most_one_bit(x.bits)),
    word.LOW_MASK: Analysis(lambda _, x: t.or_(is_mask(x.bits), t.is_zero(x.bits))),
    word.MASKED_ZERO: Analysis(lambda _, x, mask: t.is_zero(t.bit_and(x.bits, mask))),
    word.MASKED_ONES: Analysis(lambda _, x, mask: t.eq(t.bit_and(x.bits, mask), mask)),
    word.HAS_SIGN_BITS: Analysis(lambda _, x, count: _has_sign_bits(x.bits, count)),
    word.NO_COMMON_BITS: Analysis(lambda _, x, y: t.is_zero(t.bit_and(x.bits, y.bits))),
    word.KNOWN: Analysis(lambda call, predicate, x, y: compare(predicate, call.type, x.bits, y.bits)),
    word.UADD_FITS: _fits("add", False),
    word.SADD_FITS: _fits("add", True),
    word.USUB_FITS: _fits("sub", False),
    word.SSUB_FITS: _fits("sub", True),
    word.UMUL_FITS: _fits("mul", False),
    word.SMUL_FITS: _fits("mul", True),
    word.IMPLIES: Analysis(_implies),
    word.NEVER: Analysis(lambda call, x, classes: t.not_(f.in_classes(call.format, x.bits, classes))),
    word.ONLY: Analysis(lambda call, x, classes: f.in_classes(call.format, x.bits, classes)),
    word.SIGNBIT_CLEAR: Analysis(lambda _, x: t.not_(f.sign(x.bits))),
    word.SIGNBIT_SET: Analysis(lambda _, x: f.sign(x.bits)),
    word.NOUNDEF: Analysis(lambda _, x: t.not_(x.poison), excused_by_poison=False, rules_out_undef=True),
    word.NOT_UNDEF: Analysis(lambda _, x: t.TRUE, excused_by_poison=False, rules_out_undef=True),
    word.NOT_POISON: Analysis(lambda _, x: t.not_(x.poison), excused_by_poison=False),
    word.IMPLIES_POISON: Analysis(lambda _, x, y: t.implies(x.poison, y.poison), excused_by_poison=False),
}


def promise(analysis: Analysis, call: Call, arguments: tuple[Any, ...]) -> Term:
    """What is known once the analysis has succeeded."""
    excuses = [argument.poison for argument in arguments if isinstance(argument, Lane) and analysis.excused_by_poison]
    return t.or_(analysis.fact(call, *arguments), *excuses)
