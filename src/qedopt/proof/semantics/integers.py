"""The integer operations. Each gives its bits and when it makes poison; operands' poison is added in `operations`."""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce
from typing import Final

from qedopt.domains import predicates
from qedopt.evaluate.choices import ROUNDING
from qedopt.ir import flags as fl
from qedopt.ir import intrinsics
from qedopt.ir import opcodes as op
from qedopt.proof.semantics.lanes import Choices, Flags, Lane, has
from qedopt.proof.smt import terms as t
from qedopt.proof.smt.table import Term

_BINARY: Final[dict[int, Callable[[Term, Term], Term]]] = {
    op.ADD: t.add,
    op.SUB: t.sub,
    op.MUL: t.mul,
    op.UDIV: t.udiv,
    op.SDIV: t.sdiv,
    op.UREM: t.urem,
    op.SREM: t.srem,
    op.SHL: t.shl,
    op.LSHR: t.lshr,
    op.ASHR: t.ashr,
    op.AND: t.bit_and,
    op.OR: t.bit_or,
    op.XOR: t.bit_xor,
}


def _broken(flags: Flags, bit: int, violation: Callable[[], Term]) -> Term:
    present = has(flags, bit)
    return present if present is t.FALSE else t.and_(present, violation())


def _least(width: int) -> Term:
    return t.constant(1 << (width - 1), width)


def _too_far(amount: Term) -> Term:
    return t.ule(t.constant(amount.width, amount.width), amount)


def binary(opcode: int, flags: Flags, left: Term, right: Term) -> Lane:
    bits = _BINARY[opcode](left, right)
    poison = t.FALSE
    if opcode <= op.MUL:
        name = op.NAMES[opcode]
        poison = t.or_(
            _broken(flags, fl.NUW, lambda: t.overflows(name, False, left, right)),
            _broken(flags, fl.NSW, lambda: t.overflows(name, True, left, right)),
        )
    elif opcode in (op.UDIV, op.SDIV):
        remainder = t.urem if opcode == op.UDIV else t.srem
        poison = _broken(flags, fl.EXACT, lambda: t.not_(t.is_zero(remainder(left, right))))
    elif opcode == op.SHL:
        poison = t.or_(
            _too_far(right),
            _broken(flags, fl.NUW, lambda: t.ne(t.lshr(bits, right), left)),
            _broken(flags, fl.NSW, lambda: t.ne(t.ashr(bits, right), left)),
        )
    elif op.is_shift(opcode):
        poison = t.or_(_too_far(right), _broken(flags, fl.EXACT, lambda: t.ne(t.shl(bits, right), left)))
    elif opcode == op.OR:
        poison = _broken(flags, fl.DISJOINT, lambda: t.not_(t.is_zero(t.bit_and(left, right))))
    return Lane(bits, poison)


def division_is_undefined(opcode: int, dividend: Lane, divisor: Lane) -> Term:
    width = divisor.bits.width
    undefined = t.or_(divisor.poison, t.is_zero(divisor.bits))
    if opcode in (op.UDIV, op.UREM):
        return undefined
    may_be_least = t.or_(dividend.poison, t.eq(dividend.bits, _least(width)))
    return t.or_(undefined, t.and_(may_be_least, t.eq(divisor.bits, t.constant(-1, width))))


def cast(opcode: int, flags: Flags, value: Term, width: int) -> Lane:
    bits = t.resize(value, width, opcode == op.SEXT)
    if opcode == op.ZEXT:
        return Lane(bits, _broken(flags, fl.NNEG, lambda: t.is_negative(value)))
    if opcode == op.SEXT:
        return Lane(bits)
    lost_unsigned = _broken(flags, fl.NUW, lambda: t.not_(t.is_zero(t.extract(value, width, value.width - width))))
    lost_signed = _broken(flags, fl.NSW, lambda: t.ne(t.sign_extend(bits, value.width), value))
    return Lane(bits, t.or_(lost_unsigned, lost_signed))


def holds(predicate: int, left: Term, right: Term) -> Term:
    """An icmp as a Boolean."""
    if predicates.is_equality(predicate):
        return t.eq(left, right) if predicate == predicates.EQ else t.ne(left, right)
    less = t.slt if predicates.is_signed(predicate) else t.ult
    if predicates.outcomes(predicate) & predicates.GREATER:
        left, right = right, left
    return less(left, right) if predicates.is_strict(predicate) else t.not_(less(right, left))


def compare(predicate: int, flags: Flags, left: Term, right: Term) -> Lane:
    poison = _broken(flags, fl.SAMESIGN, lambda: t.ne(t.is_negative(left), t.is_negative(right)))
    return Lane(t.bit(holds(predicate, left, right)), poison)


def _groups(value: Term, size: int) -> list[Term]:
    """The least significant first."""
    return [t.extract(value, low, size) for low in range(0, value.width, size)]


def population(value: Term) -> Term:
    counts = _groups(value, 1)
    while len(counts) > 1:
        wider = [t.zero_extend(count, counts[0].width + 1) for count in counts]
        counts = [reduce(t.add, wider[index : index + 2]) for index in range(0, len(wider), 2)]
    return t.resize(counts[0], value.width)


def count_zeros(value: Term, leading: bool) -> Term:
    width = value.width
    count = t.constant(width, width)
    bits = _groups(value, 1)
    for index, bit in enumerate(bits if leading else reversed(bits)):
        count = t.ite(t.truth(bit), t.constant(width - 1 - index, width), count)
    return count


def _funnel(high: Term, low: Term, amount: Term, leftward: bool) -> Term:
    width = t.constant(high.width, high.width)
    distance = t.urem(amount, width)
    rest = t.sub(width, distance)
    up, down = (distance, rest) if leftward else (rest, distance)
    return t.bit_or(t.shl(high, up), t.lshr(low, down))


def limit(width: int, is_signed: bool, downward: Term) -> Term:
    least = _least(width) if is_signed else t.constant(0, width)
    return t.ite(downward, least, t.bit_not(least))


def intrinsic(operation: int, operands: list[Term], result_width: int, byte_width: int) -> list[Lane]:
    """Any of `abs` to `ushl.sat`, field by field."""
    first = operands[0]
    width = first.width
    if operation in (intrinsics.BSWAP, intrinsics.BITREVERSE):
        return [Lane(t.concat(*_groups(first, byte_width if operation == intrinsics.BSWAP else 1)))]
    if operation == intrinsics.CTPOP:
        return [Lane(population(first))]
    second = operands[1]
    stem = intrinsics.stem(operation)
    is_signed = stem[0] == "s"
    less = t.slt if is_signed else t.ult
    if operation == intrinsics.ABS:
        return [Lane(t.magnitude(first), t.and_(t.truth(second), t.eq(first, _least(width))))]
    if intrinsics.is_min_or_max(operation):
        first, second = sorted((first, second), key=t.by_number)
        smaller, larger = (first, second) if stem[1:] == "min" else (second, first)
        return [Lane(t.ite(less(first, second), smaller, larger))]
    if operation in (intrinsics.SCMP, intrinsics.UCMP):
        at_least = t.zero_extend(t.bit(less(second, first)), result_width)
        return [Lane(t.ite(less(first, second), t.constant(-1, result_width), at_least))]
    if operation in (intrinsics.CTLZ, intrinsics.CTTZ):
        return [Lane(count_zeros(first, operation == intrinsics.CTLZ), t.and_(t.truth(second), t.is_zero(first)))]
    if operation in (intrinsics.FSHL, intrinsics.FSHR):
        return [Lane(_funnel(first, second, operands[2], operation == intrinsics.FSHL))]
    if operation == intrinsics.CLMUL:
        rows = [
            t.ite(t.truth(bit), t.shl(first, t.constant(index, width)), t.constant(0, width))
            for index, bit in enumerate(_groups(second, 1))
        ]
        return [Lane(reduce(t.bit_xor, rows))]
    name = stem[1:4]
    bits = _BINARY[op.BY_NAME[name]](first, second)
    if name == "shl":
        lost = t.ne((t.ashr if is_signed else t.lshr)(bits, second), first)
    else:
        lost = t.overflows(name, is_signed, first, second)
    if intrinsics.is_with_overflow(operation):
        return [Lane(bits), Lane(t.bit(lost))]
    downward = t.is_negative(first) if is_signed else t.boolean(name == "sub")
    return [Lane(t.ite(lost, limit(width, is_signed, downward), bits), _too_far(second) if name == "shl" else t.FALSE)]


def fixed_point(operation: int, left: Term, right: Term, scale: Term, choices: Choices) -> tuple[Term, Term]:
    """The result, rounded either way, and whether the behaviour is undefined."""
    stem = intrinsics.stem(operation)
    is_signed = stem[0] == "s"
    width = left.width
    room = 2 * width + 2
    first, second = t.resize(left, room, is_signed), t.resize(right, room, is_signed)
    unit = t.shl(t.constant(1, room), t.resize(scale, room))
    numerator, denominator = (t.mul(first, unit), second) if stem[1:4] == "div" else (t.mul(first, second), unit)
    inexact = t.not_(t.is_zero(t.srem(numerator, denominator)))
    away = t.and_(inexact, choices.pick(ROUNDING, t.BOOLEAN, (operation, numerator)))
    step = t.ite(t.eq(t.is_negative(numerator), t.is_negative(denominator)), t.constant(1, room), t.constant(-1, room))
    exact = t.add(t.sdiv(numerator, denominator), t.ite(away, step, t.constant(0, room)))
    bits = t.truncate(exact, width)
    lost = t.ne(t.resize(bits, room, is_signed), exact)
    undefined = t.or_(t.is_zero(denominator), t.ult(t.constant(width, scale.width), scale))
    if stem.endswith(".sat"):
        return t.ite(lost, limit(width, is_signed, t.is_negative(exact)), bits), undefined
    return bits, t.or_(undefined, lost)
