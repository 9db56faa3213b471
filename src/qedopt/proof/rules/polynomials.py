"""Settles the equations that are identities of wrapping arithmetic, which a solver would prove bit by bit."""

from __future__ import annotations

from collections import Counter
from typing import Final

from qedopt.proof.smt import terms as t
from qedopt.proof.smt.table import Term
from qedopt.proof.smt.walk import substitute, subterms

# The coefficient of each product of terms, which stand by their numbers.
Polynomial = dict[tuple[int, ...], int]
_MOST_PRODUCTS: Final = 400


def without_identities(formula: Term) -> Term:
    """An equivalent formula."""
    known: dict[Term, Polynomial] = {}
    settled = {}
    for atom in subterms([formula]):
        if atom.op == "eq" and atom.arguments[0].width > 1:
            left, right = (_expand(side, known) for side in atom.arguments)
            difference = sum_of(left, right, -1)
            if not any(coefficient % (1 << atom.arguments[0].width) for coefficient in difference.values()):
                settled[atom] = t.TRUE
    return substitute(formula, settled) if settled else formula


def sum_of(left: Polynomial, right: Polynomial, factor: int = 1) -> Polynomial:
    return left | {product: left.get(product, 0) + factor * coefficient for product, coefficient in right.items()}


def product_of(left: Polynomial, right: Polynomial) -> Polynomial:
    result: Counter[tuple[int, ...]] = Counter()
    for first, coefficient in left.items():
        for second, other in right.items():
            result[tuple(sorted(first + second))] += coefficient * other
    return dict(result)


def _opaque(term: Term) -> Polynomial:
    return {(): term.data} if term.is_constant else {(term.number,): 1}


def _expand(term: Term, known: dict[Term, Polynomial]) -> Polynomial:
    if term not in known:
        found = _expanded(term, known)
        known[term] = found if len(found) <= _MOST_PRODUCTS else _opaque(term)
    return known[term]


def _expanded(term: Term, known: dict[Term, Polynomial]) -> Polynomial:
    """Right modulo two to the power of the term's width."""
    op = term.op
    parts = term.arguments
    if op == "extract" and term.data == 0:
        return _expand(parts[0], known)
    if op == "concat" and parts[1] is t.constant(0, parts[1].width):
        return sum_of({}, _expand(parts[0], known), 1 << parts[1].width)
    if op not in ("add", "sub", "mul", "shl", "urem", "srem", "bit_or", "bit_xor"):
        return _opaque(term)
    left, right = (_expand(part, known) for part in parts)
    if op in ("add", "sub"):
        return sum_of(left, right, 1 if op == "add" else -1)
    if op == "mul":
        return product_of(left, right)
    if op == "shl":
        return product_of(left, _opaque(t.shl(t.constant(1, term.width), parts[1])))
    if op in ("urem", "srem"):
        return sum_of(left, product_of(_opaque((t.udiv if op == "urem" else t.sdiv)(*parts)), right), -1)
    common = t.bit_and(*parts)
    shared = left if common is parts[0] else right if common is parts[1] else _opaque(common)
    return sum_of(sum_of(left, right), shared, -1 if op == "bit_or" else -2)
