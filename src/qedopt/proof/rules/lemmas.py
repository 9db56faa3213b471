"""Restates bit counts, and arithmetic with powers of two, as shifts and masks, for which there are strategies.

Each model of a formula extends to one of its restatement, so "unsat" carries over.
"""

from __future__ import annotations

import itertools
from typing import Final

from qedopt.proof.rules import contracts
from qedopt.proof.rules.positions import SHIFTS
from qedopt.proof.semantics.integers import count_zeros, population
from qedopt.proof.smt import terms as t
from qedopt.proof.smt.table import Term
from qedopt.proof.smt.walk import substitute, subterms, transform

_PRODUCTS: Final = ("mul", "udiv", "urem", "sdiv", "srem")
_KEPT_BY_ZERO: Final = ("add", "sub", *SHIFTS)
_LEAST_WIDTH: Final = 4


def restated(formula: Term) -> Term:
    return without_counts(_with_exponents(_with_factors_cancelled(formula)))


def _number(value: int, like: Term) -> Term:
    return t.constant(value, like.width)


def _counted(order: list[Term]) -> list[Term]:
    """The terms that are taken apart bit by bit, as counts do."""
    taken: dict[Term, int] = {}
    for term in order:
        if term.op == "extract" and term.width == 1:
            taken[term.arguments[0]] = taken.get(term.arguments[0], 0) + 1
    return [term for term, count in taken.items() if count >= term.width - 1 and term.width >= _LEAST_WIDTH]


def _with_factors_cancelled(formula: Term) -> Term:
    """An odd factor cancels from an equation. Each zero at the end of a factor hides one high bit of the other."""
    order = subterms([formula])

    def cancelled(factor: Term, left: Term, right: Term) -> Term:
        seen = t.lshr(_number(-1, factor), count_zeros(factor, False))
        is_odd = t.truth(t.truncate(factor, 1))
        return t.ite(is_odd, t.eq(left, right), t.is_zero(t.bit_and(t.bit_xor(left, right), seen)))

    replacements = {}
    for atom in order:
        for product, other in itertools.permutations(atom.arguments) if atom.op == "eq" else ():
            for factor, rest in itertools.permutations(product.arguments) if product.op == "mul" else ():
                if other.op == "mul" and factor in other.arguments:
                    replacements[atom] = cancelled(factor, rest, other.arguments[other.arguments[0] is factor])
                elif (divides := t.is_zero(t.urem(other, factor))) in order:
                    replacements[atom] = t.ite(divides, cancelled(factor, rest, t.udiv(other, factor)), atom)
                elif other is _number(0, other):
                    is_odd = t.truth(t.truncate(factor, 1))
                    replacements[atom] = t.ite(is_odd, t.is_zero(rest), replacements.get(atom, atom))
    return substitute(formula, replacements) if replacements else formula


def _with_exponents(formula: Term) -> Term:
    """A variable that must be a power of two becomes `1 << n`, if it is counted, or is a factor or a divisor."""
    order = subterms([formula])
    required = formula.arguments if formula.op == "and" else ()
    counted = _counted(order)
    operands = [part for term in order if term.op in _PRODUCTS for part in term.arguments]
    replacements: dict[Term, Term] = {}
    exponents: dict[Term, Term] = {}
    facts = []
    for value in dict.fromkeys(counted + operands):
        if value.op != "variable" or value.width < _LEAST_WIDTH:
            continue
        conditions = [contracts.at_most_one_bit(value), t.not_(t.is_zero(value))]
        if all(condition in required for condition in conditions):
            exponent = t.variable(("exponent of", value.number), value.width)
            replacements |= dict.fromkeys(conditions, t.TRUE)
            replacements[value] = t.shl(_number(1, value), exponent)
            exponents[replacements[value]] = exponent
            facts.append(t.ult(exponent, _number(value.width, value)))
            if value in counted:
                replacements[contracts.log2(value)] = replacements[count_zeros(value, False)] = exponent
                replacements[count_zeros(value, True)] = t.sub(_number(value.width - 1, value), exponent)

    def simplified(term: Term) -> Term:
        if term.op not in (*_PRODUCTS, "ult"):
            return term
        left, right = term.arguments
        if term.op == "ult":
            return t.ult(exponents[left], exponents[right]) if left in exponents and right in exponents else term
        if term.op == "mul" and left in exponents:
            left, right = right, left
        if right not in exponents:
            return term
        if term.op in ("mul", "udiv"):
            return (t.shl if term.op == "mul" else t.lshr)(left, exponents[right])
        high = t.shl(_number(-1, left), exponents[right])
        rest = t.bit_and(left, t.bit_not(high))
        if term.op == "urem":
            return rest
        rounds_up = t.and_(t.is_negative(left), t.not_(t.is_zero(rest)))
        if term.op == "srem":
            return t.ite(rounds_up, t.bit_or(left, high), rest)
        floor = t.ashr(left, exponents[right])
        quotient = t.ite(rounds_up, t.plus(floor, 1), floor)
        return t.ite(t.is_negative(right), t.neg(quotient), quotient)

    return t.and_(transform(formula, simplified, replacements), *facts) if facts else formula


def without_counts(formula: Term) -> Term:
    """Each count becomes a variable, with what is known of it."""
    order = subterms([formula])
    present = set(order)
    # Of each variable that stands for a count of zeros: what it counts, and whether from the top.
    zeros: dict[Term, tuple[Term, bool]] = {}
    replacements: dict[Term, Term] = {}
    facts: dict[Term, Term] = {}
    for value in _counted(order):
        name = ("count", value.number)
        trailing, leading, logarithm = (t.variable((name, kind), value.width) for kind in ("cttz", "ctlz", "log2"))
        ones = population(value)
        ones = ones.arguments[1] if ones.op == "concat" else ones
        counts = {
            count_zeros(value, False): trailing,
            count_zeros(value, True): leading,
            contracts.log2(value): logarithm,
            ones: t.variable((name, "ctpop"), ones.width),
        }
        replacements |= {count: variable for count, variable in counts.items() if count in present}
        zeros |= {trailing: (value, False), leading: (value, True)}
        facts[trailing] = _is_count_of_zeros(trailing, value, False)
        facts[leading] = _is_count_of_zeros(leading, value, True)
        facts[logarithm] = _is_logarithm(logarithm, value)
        facts[counts[ones]] = _may_be_population(counts[ones], value)
    if not replacements:
        return formula

    def simplified(term: Term) -> Term:
        if term.op != "ult" or (term.arguments[0] in zeros) == (term.arguments[1] in zeros):
            return term
        count, bound = term.arguments
        if count in zeros:
            return t.not_(_has_zeros(*zeros[count], bound, 0))
        return _has_zeros(*zeros[bound], count, 1)

    formula = transform(formula, simplified, dict(replacements))
    # A count may be of something that has another in it, which comes earlier.
    for variable in reversed(replacements.values()):
        if variable in subterms([formula]):
            formula = t.and_(formula, substitute(facts[variable], replacements))
    return formula


def _has_zeros(value: Term, leading: bool, count: Term, more: int) -> Term:
    """At least `count + more` of them at that end."""
    shift = t.lshr if leading else t.shl
    rest = shift(shift(_number(-1, value), _number(more, value)), count)
    fits = t.ule(count, _number(value.width - more, value))
    return t.and_(fits, t.is_zero(t.bit_and(value, t.bit_not(rest))))


def _is_count_of_zeros(count: Term, value: Term, leading: bool) -> Term:
    first = t.lshr(_number(1 << value.width - 1, value), count) if leading else t.shl(_number(1, value), count)
    stops = t.or_(t.eq(count, _number(value.width, value)), t.not_(t.is_zero(t.bit_and(value, first))))
    return t.and_(_has_zeros(value, leading, count, 0), stops)


def _is_logarithm(place: Term, value: Term) -> Term:
    is_top = t.eq(t.bit_and(value, t.shl(_number(-1, value), place)), t.shl(_number(1, value), place))
    is_set = t.not_(t.is_zero(t.bit_and(value, t.shl(_number(1, value), place))))
    of_zero = t.and_(t.is_zero(value), t.eq(place, _number(-1, value)))
    return t.or_(of_zero, t.and_(t.ult(place, _number(value.width, value)), is_top, is_set))


def _may_be_population(count: Term, value: Term) -> Term:
    return t.and_(
        t.ule(count, _number(value.width, count)),
        t.eq(t.is_zero(count), t.is_zero(value)),
        t.eq(t.ule(count, _number(1, count)), contracts.at_most_one_bit(value)),
        t.eq(t.eq(count, _number(value.width, count)), t.eq(value, _number(-1, value))),
    )


def with_congruences(formula: Term) -> Term | None:
    """Two like operations that share an operand become variables, which agree if the other operands do.

    None if there are no such two.
    """
    operations = [term for term in subterms([formula]) if term.op in _KEPT_BY_ZERO]
    replacements: dict[Term, Term] = {}
    facts = []
    for first, second in itertools.combinations(operations, 2):
        shared = [part for part in first.arguments if part in second.arguments and not part.is_constant]
        if first.op != second.op or len(shared) != 1:
            continue
        if first.op != "add" and not (first.arguments[0] is second.arguments[0] is shared[0]):
            continue
        left, right = (term.arguments[term.arguments[0] is shared[0]] for term in (first, second))
        facts.append(t.implies(t.eq(left, right), t.eq(first, second)))
        for term, other in ((first, left), (second, right)):
            facts.append(t.implies(t.is_zero(other), t.eq(term, shared[0])))
            replacements[term] = t.variable(("result of", term.number), term.width)
    return substitute(t.and_(formula, *facts), replacements) if facts else None
