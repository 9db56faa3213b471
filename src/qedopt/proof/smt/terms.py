"""Hash-consed terms that simplify as they are built, so `is` compares them.

A term is a Boolean (width 0) or a bit vector. Division by zero and oversized shifts give what SMT-LIB says.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Final

from qedopt.domains.bits import mask, signed
from qedopt.proof.smt.table import *  # noqa: F403 - callers build every kind of term through this module
from qedopt.proof.smt.table import BOOLEAN, FALSE, TRUE, Term, boolean, by_number, constant, make

# Longer conjunctions stay nested, which keeps a long chain of them linear.
_MOST_CONJUNCTS: Final = 24

# Booleans


def not_(term: Term) -> Term:
    if term.op == "not":
        return term.arguments[0]
    if term.op == "const":
        return FALSE if term is TRUE else TRUE
    return make("not", BOOLEAN, (term,))


def and_(*terms: Term) -> Term:
    parts: dict[Term, None] = {}
    for term in terms:
        if term is FALSE:
            return FALSE
        if term.op == "and" and len(term.arguments) <= _MOST_CONJUNCTS:
            parts.update(dict.fromkeys(term.arguments))
        elif term is not TRUE:
            parts[term] = None
    if len(parts) <= 1:
        return next(iter(parts), TRUE)
    for part in parts:
        if part.op == "not":
            denied = part.arguments[0]
            if denied in parts or (denied.op == "and" and all(inner in parts for inner in denied.arguments)):
                return FALSE
    return make("and", BOOLEAN, tuple(sorted(parts, key=by_number)))


def or_(*terms: Term) -> Term:
    parts = [term for term in terms if term is not FALSE]
    if len(parts) <= 1:
        return parts[0] if parts else FALSE
    return not_(and_(*map(not_, parts)))


def implies(premise: Term, conclusion: Term) -> Term:
    return not_(and_(premise, not_(conclusion)))


def ite(condition: Term, then: Term, otherwise: Term) -> Term:
    if condition is TRUE or then is otherwise:
        return then
    if condition is FALSE:
        return otherwise
    if condition.op == "not":
        return ite(condition.arguments[0], otherwise, then)
    if then.op == "ite" and then.arguments[0] is condition:
        return ite(condition, then.arguments[1], otherwise)
    if otherwise.op == "ite" and otherwise.arguments[0] is condition:
        return ite(condition, then, otherwise.arguments[2])
    if then.width == BOOLEAN:
        if then.op == "const":
            return or_(condition, otherwise) if then is TRUE else and_(not_(condition), otherwise)
        if otherwise.op == "const":
            return implies(condition, then) if otherwise is TRUE else and_(condition, then)
    elif then.width == 1 and (then.op == "const" or otherwise.op == "const"):
        return bit(ite(condition, truth(then), truth(otherwise)))
    assert then.width == otherwise.width
    return make("ite", then.width, (condition, then, otherwise))


def bit(condition: Term) -> Term:
    """A Boolean as one bit."""
    if condition.op == "const":
        return constant(condition.data, 1)
    if condition.op == "eq" and condition.arguments[1] is _ONE:
        return condition.arguments[0]
    return make("ite", 1, (condition, _ONE, _ZERO))


def truth(term: Term) -> Term:
    """One bit as a Boolean."""
    return eq(term, _ONE)


_ZERO: Final = constant(0, 1)
_ONE: Final = constant(1, 1)


def _ordered(left: Term, right: Term) -> tuple[Term, Term]:
    """The operands of a commutative operation, a constant last."""
    assert left.width == right.width
    if left.op == "const" or (right.op != "const" and left.number > right.number):
        return right, left
    return left, right


def _picks_constant(term: Term) -> bool:
    return term.op == "ite" and term.arguments[1].op == "const" and term.arguments[2].op == "const"


def _is_zero_extended(term: Term) -> bool:
    return term.op == "concat" and term.arguments[0].op == "const" and term.arguments[0].data == 0


def split_offset(term: Term) -> tuple[Term | None, int]:
    """A sum's variable part, if it has one, and its constant."""
    if term.op == "const":
        return None, term.data
    if term.op == "add" and term.arguments[1].op == "const":
        return term.arguments[0], term.arguments[1].data
    return term, 0


# Comparisons


def eq(left: Term, right: Term) -> Term:
    if left is right:
        return TRUE
    left, right = _ordered(left, right)
    if right.op == "const":
        return _equals_constant(left, right)
    if left.op == "add" or right.op == "add":
        if split_offset(left)[0] is split_offset(right)[0]:
            return FALSE
    elif left.op == right.op and (left.op == "sext" or (_is_zero_extended(left) and _is_zero_extended(right))):
        if left.arguments[-1].width == right.arguments[-1].width:
            return eq(left.arguments[-1], right.arguments[-1])
    return make("eq", BOOLEAN, (left, right))


def _equals_constant(term: Term, value: Term) -> Term:
    parts = term.arguments
    if term.op == "const":
        return boolean(term.data == value.data)
    if term.width == BOOLEAN:
        return term if value is TRUE else not_(term)
    if _picks_constant(term):
        return ite(parts[0], eq(parts[1], value), eq(parts[2], value))
    if value is _ZERO:
        return not_(truth(term))
    if term.op == "add" and parts[1].op == "const":
        return eq(parts[0], sub(value, parts[1]))
    if term.op == "concat":
        low = parts[1].width
        return and_(eq(parts[0], extract(value, low, parts[0].width)), eq(parts[1], truncate(value, low)))
    if term.op == "sext":
        narrow = truncate(value, parts[0].width)
        return eq(parts[0], narrow) if sign_extend(narrow, term.width) is value else FALSE
    return make("eq", BOOLEAN, (term, value))


def ne(left: Term, right: Term) -> Term:
    return not_(eq(left, right))


def is_zero(term: Term) -> Term:
    return eq(term, constant(0, term.width))


def is_negative(term: Term) -> Term:
    return slt(term, constant(0, term.width))


def ult(left: Term, right: Term) -> Term:
    width = left.width
    assert width == right.width
    if left is right:
        return FALSE
    if left.op == "const":
        if right.op == "const":
            return boolean(left.data < right.data)
        return FALSE if left.data == mask(width) else not_(ult(right, constant(left.data + 1, width)))
    if right.op == "const":
        if right.data <= 1:
            return is_zero(left) if right.data else FALSE
        if _is_zero_extended(left):
            inner = left.arguments[1]
            return TRUE if right.data >> inner.width else ult(inner, constant(right.data, inner.width))
    return make("ult", BOOLEAN, (left, right))


def slt(left: Term, right: Term) -> Term:
    width = left.width
    assert width == right.width
    if left is right:
        return FALSE
    if right.op == "const":
        bound = signed(right.data, width)
        if left.op == "const":
            return boolean(signed(left.data, width) < bound)
        if _is_zero_extended(left):
            return ult(left, right) if bound > 0 else FALSE
        if right.data == 1 << (width - 1):
            return FALSE
    elif left.op == "const":
        return FALSE if left.data == mask(width - 1) else not_(slt(right, constant(left.data + 1, width)))
    return make("slt", BOOLEAN, (left, right))


def ule(left: Term, right: Term) -> Term:
    return not_(ult(right, left))


def sle(left: Term, right: Term) -> Term:
    return not_(slt(right, left))


def overflows(op: str, is_signed: bool, left: Term, right: Term) -> Term:
    """Does "add", "sub" or "mul" wrap?"""
    width = left.width
    if op == "sub" and not is_signed:
        return ult(left, right)
    if op != "sub":
        left, right = _ordered(left, right)
    if right.op == "const":
        second = signed(right.data, width) if is_signed else right.data
        if left.op == "const":
            exact = _EXACT[op](signed(left.data, width) if is_signed else left.data, second)
            return boolean((exact + (is_signed << (width - 1))) >> width)
        if second == 0 or (op == "mul" and second == 1):
            return FALSE
        return not_(_stays_in_range(op, is_signed, left, second))
    return make("overflows", BOOLEAN, (left, right), (op, is_signed))


def _stays_in_range(op: str, is_signed: bool, term: Term, number: int) -> Term:
    """Arithmetic with a constant fits for one interval of the other operand."""
    width = term.width
    least = -(1 << (width - 1)) if is_signed else 0
    most = least + mask(width)
    if op == "mul":
        first, last = (least, most) if number > 0 else (most, least)
        low, high = -(-first // number), last // number
    else:
        step = number if op == "add" else -number
        low, high = least - step, most - step
    compare = sle if is_signed else ule
    return and_(compare(constant(max(low, least), width), term), compare(term, constant(min(high, most), width)))


_EXACT: Final[dict[str, Callable[[int, int], int]]] = {"add": int.__add__, "sub": int.__sub__, "mul": int.__mul__}


# Arithmetic


def add(left: Term, right: Term) -> Term:
    assert left.width == right.width
    first, first_offset = split_offset(left)
    second, second_offset = split_offset(right)
    offset = constant(first_offset + second_offset, left.width)
    if first is not None and second is not None:
        first = make("add", left.width, _ordered(first, second))
    elif first is None:
        first = second
    if first is None:
        return offset
    return make("add", left.width, (first, offset)) if offset.data else first


def plus(term: Term, number: int) -> Term:
    return add(term, constant(number, term.width)) if number else term


def _without(total: Term, part: Term, depth: int) -> Term | None:
    """A sum less one of its parts, if that is near the top."""
    if total is part:
        return constant(0, total.width)
    if total.op == "add" and depth:
        for index in (0, 1):
            rest = _without(total.arguments[index], part, depth - 1)
            if rest is not None:
                return add(rest, total.arguments[1 - index])
    return None


def sub(left: Term, right: Term) -> Term:
    assert left.width == right.width
    first, first_offset = split_offset(left)
    second, second_offset = split_offset(right)
    if second is None:
        return plus(left, -second_offset)
    if first is None:
        first = constant(0, left.width)
    rest = _without(first, second, 4)
    return plus(make("sub", left.width, (first, second)) if rest is None else rest, first_offset - second_offset)


def neg(term: Term) -> Term:
    return sub(constant(0, term.width), term)


def mul(left: Term, right: Term) -> Term:
    left, right = _ordered(left, right)
    width = left.width
    if right.op == "const":
        factor = right.data
        if left.op == "const" or factor == 0:
            return constant(left.data * factor if factor else 0, width)
        if factor & (factor - 1) == 0:
            return shl(left, constant(factor.bit_length() - 1, width))
        if factor == mask(width):
            return neg(left)
    return make("mul", width, (left, right))


def udiv(left: Term, right: Term) -> Term:
    if right.op == "const" and right.data:
        if left.op == "const":
            return constant(left.data // right.data, left.width)
        if right.data & (right.data - 1) == 0:
            return lshr(left, constant(right.data.bit_length() - 1, left.width))
    elif right.op == "const":
        return constant(-1, left.width)
    return make("udiv", left.width, (left, right))


def urem(left: Term, right: Term) -> Term:
    if right.op == "const":
        if right.data & (right.data - 1) == 0:
            return bit_and(left, plus(right, -1))
        if left.op == "const":
            return constant(left.data % right.data, left.width)
    return make("urem", left.width, (left, right))


def magnitude(term: Term) -> Term:
    return ite(is_negative(term), neg(term), term)


def sdiv(left: Term, right: Term) -> Term:
    if left.op == "const" and right.op == "const":
        quotient = udiv(magnitude(left), magnitude(right))
        return quotient if is_negative(left) is is_negative(right) else neg(quotient)
    return make("sdiv", left.width, (left, right))


def srem(left: Term, right: Term) -> Term:
    if left.op == "const" and right.op == "const":
        remainder = urem(magnitude(left), magnitude(right))
        return neg(remainder) if is_negative(left) is TRUE else remainder
    return make("srem", left.width, (left, right))


# Bits


def _bitwise(op: str, left: Term, right: Term) -> Term:
    left, right = _ordered(left, right)
    width = left.width
    if left is right:
        return constant(0, width) if op == "bit_xor" else left
    if right.op == "const":
        if left.op == "const":
            return constant(_BITWISE[op](left.data, right.data), width)
        if right.data == 0:
            return right if op == "bit_and" else left
        if right.data == mask(width) and op != "bit_xor":
            return left if op == "bit_and" else right
        if left.op == op and left.arguments[1].op == "const":
            return _bitwise(op, left.arguments[0], _bitwise(op, left.arguments[1], right))
        if op == "bit_and" and right.data & (right.data + 1) == 0:
            return zero_extend(truncate(left, right.data.bit_length()), width)
    if width == 1:
        first, second = truth(left), truth(right)
        return bit(ne(first, second) if op == "bit_xor" else (and_ if op == "bit_and" else or_)(first, second))
    return make(op, width, (left, right))


_BITWISE: Final[dict[str, Callable[[int, int], int]]] = {
    "bit_and": int.__and__,
    "bit_or": int.__or__,
    "bit_xor": int.__xor__,
}


def bit_and(left: Term, right: Term) -> Term:
    return _bitwise("bit_and", left, right)


def bit_or(left: Term, right: Term) -> Term:
    return _bitwise("bit_or", left, right)


def bit_xor(left: Term, right: Term) -> Term:
    return _bitwise("bit_xor", left, right)


def bit_not(term: Term) -> Term:
    return bit_xor(term, constant(-1, term.width))


def shl(term: Term, amount: Term) -> Term:
    width = term.width
    if amount.op != "const":
        return make("shl", width, (term, amount))
    if amount.data >= width:
        return constant(0, width)
    return concat(truncate(term, width - amount.data), constant(0, amount.data)) if amount.data else term


def lshr(term: Term, amount: Term) -> Term:
    width = term.width
    if amount.op != "const":
        return make("lshr", width, (term, amount))
    if amount.data >= width:
        return constant(0, width)
    return zero_extend(extract(term, amount.data, width - amount.data), width)


def ashr(term: Term, amount: Term) -> Term:
    width = term.width
    if amount.op != "const":
        return make("ashr", width, (term, amount))
    low = min(amount.data, width - 1)
    return sign_extend(extract(term, low, width - low), width)


def extract(term: Term, low: int, width: int) -> Term:
    """`width` bits, from bit `low` upward."""
    if width == term.width:
        return term
    assert 0 < width <= term.width - low
    op = term.op
    parts = term.arguments
    if op == "const":
        return constant(term.data >> low, width)
    if op == "extract":
        return extract(parts[0], low + term.data, width)
    if op == "concat":
        seam = parts[1].width
        if low >= seam:
            return extract(parts[0], low - seam, width)
        if low + width <= seam:
            return extract(parts[1], low, width)
        return concat(truncate(parts[0], low + width - seam), extract(parts[1], low, seam - low))
    if op == "sext" and low < parts[0].width:
        return sign_extend(extract(parts[0], low, min(width, parts[0].width - low)), width)
    if _picks_constant(term):
        return ite(parts[0], extract(parts[1], low, width), extract(parts[2], low, width))
    return make("extract", width, (term,), low)


def truncate(term: Term, width: int) -> Term:
    return extract(term, 0, width)


def concat(high: Term, *rest: Term) -> Term:
    """The most significant part comes first."""
    for low in rest:
        width = high.width + low.width
        if high.op == "const" and low.op == "const":
            high = constant(high.data << low.width | low.data, width)
        elif high.op == "const" and low.op == "concat" and low.arguments[0].op == "const":
            high = concat(high, *low.arguments)
        elif high.op == low.op == "extract" and high.arguments == low.arguments and high.data == low.data + low.width:
            high = extract(low.arguments[0], low.data, width)
        else:
            high = make("concat", width, (high, low))
    return high


def zero_extend(term: Term, width: int) -> Term:
    return term if width == term.width else concat(constant(0, width - term.width), term)


def sign_extend(term: Term, width: int) -> Term:
    if width == term.width:
        return term
    if term.op == "const":
        return constant(signed(term.data, term.width), width)
    if term.op == "sext":
        return sign_extend(term.arguments[0], width)
    return zero_extend(term, width) if _is_zero_extended(term) else make("sext", width, (term,))


def resize(term: Term, width: int, is_signed: bool = False) -> Term:
    if width < term.width:
        return truncate(term, width)
    return sign_extend(term, width) if is_signed else zero_extend(term, width)
