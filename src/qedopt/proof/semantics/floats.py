"""The floating-point operations, with their NaNs, fast-math flags and denormal modes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Final

from qedopt.domains import predicates
from qedopt.evaluate.choices import DENORMAL, NAN, ROUNDING, UNSPECIFIED, ZERO_SIGN
from qedopt.ir import flags as fl
from qedopt.ir import intrinsics
from qedopt.ir import opcodes as op
from qedopt.ir.types import Type
from qedopt.proof.semantics import integers
from qedopt.proof.semantics.lanes import Choices, Flags, Lane, UnsupportedError, has
from qedopt.proof.smt import floats as f
from qedopt.proof.smt import terms as t
from qedopt.proof.smt.table import Term
from qedopt.softfloat.formats import Format, Rounding

_ARITHMETIC: Final = {
    op.FADD: "add",
    op.FSUB: "sub",
    op.FMUL: "mul",
    op.FDIV: "div",
    op.FREM: "fmod",
    intrinsics.FMA: "fma",
    intrinsics.SQRT: "sqrt",
    intrinsics.RINT: "round",
    intrinsics.NEARBYINT: "round",
}
_DIRECTIONS: Final = {
    intrinsics.FLOOR: Rounding.DOWNWARD,
    intrinsics.CEIL: Rounding.UPWARD,
    intrinsics.TRUNC: Rounding.TOWARD_ZERO,
    intrinsics.ROUND: Rounding.NEAREST_AWAY,
    intrinsics.ROUNDEVEN: Rounding.NEAREST_EVEN,
}
_BITWISE: Final = (op.FNEG, intrinsics.FABS, intrinsics.COPYSIGN, intrinsics.ARITHMETIC_FENCE, intrinsics.IS_FPCLASS)
_TO_INTEGER: Final = (op.FPTOSI, op.FPTOUI, *range(intrinsics.LROUND, intrinsics.FPTOUI_SAT + 1))
# Elsewhere the sign of a zero operand shows only in the sign of a zero result.
_SEE_ZERO_SIGNS: Final = (op.FDIV, intrinsics.COPYSIGN, intrinsics.POW, intrinsics.POWI, intrinsics.ATAN2)
_PERMISSIONS: Final = (fl.REASSOC, fl.ARCP, fl.CONTRACT, fl.AFN)


def format_of(type: Type) -> Format:
    if type.format is None:
        raise UnsupportedError(f"arithmetic on {type.scalar} is not modelled")
    return type.format


def _forbidden(type: Type, flags: Flags, bits: Term) -> Term:
    """Does nnan or ninf make poison of this operand or result?"""
    no_nan, no_infinity = has(flags, fl.NNAN), has(flags, fl.NINF)
    if not type.is_floating or no_nan is no_infinity is t.FALSE:
        return t.FALSE
    format = format_of(type)
    return t.or_(t.and_(no_nan, f.is_nan(format, bits)), t.and_(no_infinity, f.is_infinite(format, bits)))


def _either_zero(type: Type, flags: Flags, bits: Term, choices: Choices) -> Term:
    if not type.is_floating or has(flags, fl.NSZ) is t.FALSE:
        return bits
    format = format_of(type)
    is_open = t.and_(has(flags, fl.NSZ), f.is_zero(format, bits))
    if is_open is t.FALSE:
        return bits
    number = f.numeric(bits, format)
    # Only the sign is open, so the magnitude stays the same term.
    chosen = f.with_sign(number, t.ite(is_open, choices.pick(ZERO_SIGN, t.BOOLEAN, number), f.sign(number)))
    return chosen if number is bits else f.with_nan(format, chosen, bits.arguments[1])


def under_flags(type: Type, flags: Flags, lane: Lane, choices: Choices) -> Lane:
    """A result as the fast-math flags leave it. This is all that they do to a select, a phi or a call."""
    bits = _either_zero(type, flags, lane.bits, choices)
    return Lane(bits, t.or_(lane.poison, _forbidden(type, flags, lane.bits)), lane.provenance)


def _flushed(type: Type, bits: Term, is_operand: bool, choices: Choices, optional: bool) -> Term:
    mode = choices.denormal_modes(type.scalar.text)[is_operand] if type.is_floating else "ieee"
    if mode == "ieee":
        return bits
    flushes = f.is_subnormal(format_of(type), bits)
    keeps_sign = t.boolean(mode == "preserve-sign")
    if mode == "dynamic":
        flushes = t.and_(flushes, t.variable(("flushes denormals", is_operand), t.BOOLEAN))
        keeps_sign = t.variable(("flushing keeps the sign", is_operand), t.BOOLEAN)
    if optional:
        flushes = t.and_(flushes, choices.pick(DENORMAL, t.BOOLEAN, bits))
    return t.ite(flushes, f.with_sign(t.constant(0, bits.width), t.and_(keeps_sign, f.sign(bits))), bits)


def _payload(source: Format, result: Format, bits: Term) -> Term:
    """The quiet bit and the payload, at the top of the fraction of another format."""
    fraction = t.truncate(bits, source.precision - 1)
    extra = result.precision - source.precision
    if extra > 0:
        return t.concat(fraction, t.constant(0, extra))
    return t.extract(fraction, -extra, result.precision - 1)


def _any_nan(result: Format, bits: Term, operands: list[tuple[Format, Term]], choices: Choices, quiets: bool) -> Term:
    """`bits`, but for a NaN any that the operation may give: either sign, and no payload or an operand's."""
    if f.is_nan(result, bits) is t.FALSE:
        return bits
    place = f.numeric(bits, result)
    quiet = t.constant(result.quiet_bit, result.precision - 1)
    fraction = quiet
    for format, operand in sorted(operands, key=lambda pair: f.numeric(pair[1], pair[0]).number):
        if f.is_nan(format, operand) is not t.FALSE:
            copied = t.and_(f.is_nan(format, operand), choices.pick(NAN, t.BOOLEAN, place))
            fraction = t.ite(copied, _payload(format, result, operand), fraction)
    if fraction is not quiet:
        quieted = t.TRUE if quiets else t.or_(t.is_zero(fraction), choices.pick(NAN, t.BOOLEAN, place))
        fraction = t.ite(quieted, t.bit_or(fraction, quiet), fraction)
    middle = t.constant(result.infinity >> fraction.width, result.width - 1 - fraction.width)
    return f.with_nan(result, place, t.concat(t.bit(choices.pick(NAN, t.BOOLEAN, place)), middle, fraction))


def compute(
    operation: int,
    result: Type,
    types: Sequence[Type],
    operands: Sequence[Term],
    flags: Flags,
    predicate: int,
    choices: Choices,
    rounding: int = Rounding.NEAREST_EVEN,
) -> list[Lane]:
    """Any operation with a floating-point operand or result, field by field."""
    typed = list(zip(types, operands, strict=True))
    poison = t.or_(*(_forbidden(type, flags, bits) for type, bits in typed))
    choices.approximate("a fast-math flag may excuse the difference", t.or_(*(has(flags, bit) for bit in _PERMISSIONS)))
    if operation in _SEE_ZERO_SIGNS:
        typed = [(type, _either_zero(type, flags, bits, choices)) for type, bits in typed]
    if operation not in _BITWISE:
        typed = [(type, _flushed(type, bits, True, choices, False)) for type, bits in typed]
    values = [bits for _, bits in typed]
    if operation == op.FCMP:
        return [Lane(t.bit(compare(predicate, format_of(types[0]), values[0], values[1])), poison)]
    if operation in _TO_INTEGER:
        return [_to_integer(operation, format_of(types[0]), values[0], result.width, choices).poisoned(poison)]
    if operation in _BITWISE:
        return [under_flags(result, flags, Lane(_bitwise(operation, format_of(types[0]), values), poison), choices)]
    if operation == op.UITOFP:
        poison = t.and_(has(flags, fl.NNEG), t.is_negative(values[0]))
    sources = [(format_of(type), bits) for type, bits in typed if type.is_floating]
    if operation != intrinsics.CANONICALIZE:
        is_odd = t.or_(*(f.is_odd_encoding(format, bits) for format, bits in sources))
        choices.approximate("arithmetic may pass on an odd encoding of x86_fp80 unchanged", is_odd)
    fields = result.members if result.is_aggregate else [result]
    lanes = []
    for type, bits in zip(fields, _fields(operation, fields, types[0], values, rounding, choices), strict=True):
        if type.is_floating and sources:
            is_canonical = operation == intrinsics.CANONICALIZE
            bits = _flushed(type, bits, False, choices, not is_canonical)
            bits = _any_nan(format_of(type), bits, sources, choices, is_canonical)
        lanes.append(under_flags(type, flags, Lane(bits, poison), choices))
    return lanes


def compare(predicate: int, format: Format, left: Term, right: Term) -> Term:
    """An fcmp as a Boolean."""
    if predicate > predicates.FCMP_ORD:
        return t.not_(compare(predicates.inverse(predicate), format, left, right))
    if predicate == predicates.FCMP_ORD:
        return t.not_(f.unordered(format, left, right))
    return t.or_(
        f.equal(format, left, right) if predicate & predicates.EQUAL else t.FALSE,
        f.less(format, right, left) if predicate & predicates.GREATER else t.FALSE,
        f.less(format, left, right) if predicate & predicates.LESS else t.FALSE,
    )


def _bitwise(operation: int, format: Format, values: list[Term]) -> Term:
    bits = values[0]
    if operation == intrinsics.IS_FPCLASS:
        return t.bit(f.in_classes(format, bits, values[1].data if values[1].is_constant else values[1]))
    if operation == intrinsics.ARITHMETIC_FENCE:
        return bits
    if operation == intrinsics.COPYSIGN:
        return f.with_sign(bits, f.sign(values[1]))
    return f.with_sign(bits, t.not_(f.sign(bits)) if operation == op.FNEG else t.FALSE)


def _to_integer(operation: int, format: Format, bits: Term, width: int, choices: Choices) -> Lane:
    is_signed = operation not in (op.FPTOUI, intrinsics.FPTOUI_SAT)
    rounds = intrinsics.LROUND <= operation <= intrinsics.LLRINT
    if rounds:
        direction = Rounding.NEAREST_AWAY if operation <= intrinsics.LLROUND else Rounding.NEAREST_EVEN
        bits = f.arithmetic("round", format, bits, rounding=direction)
    value, fits = f.to_integer(format, bits, width, is_signed)
    if rounds:
        return Lane(t.ite(fits, value, choices.pick(UNSPECIFIED, width, value)))
    if operation in (op.FPTOSI, op.FPTOUI):
        return Lane(value, t.not_(fits))
    limit = integers.limit(width, is_signed, f.sign(f.numeric(bits, format)))
    return Lane(t.ite(t.or_(fits, f.is_nan(format, bits)), value, limit))


def _fields(
    operation: int, fields: list[Type], source: Type, values: list[Term], rounding: int, choices: Choices
) -> list[Term]:
    format = format_of(fields[0])
    first = values[0]
    if operation in _ARITHMETIC:
        return [f.arithmetic(_ARITHMETIC[operation], format, *values, rounding=rounding)]
    if operation in _DIRECTIONS:
        return [f.arithmetic("round", format, first, rounding=_DIRECTIONS[operation])]
    if operation in (op.SITOFP, op.UITOFP):
        return [f.from_integer(format, first, operation == op.SITOFP, rounding)]
    if operation in (op.FPEXT, op.FPTRUNC):
        return [f.convert(format_of(source), format, first, rounding)]
    if operation == intrinsics.CANONICALIZE:
        return [f.convert(format, format, first) if format.explicit_integer_bit else first]
    if operation == intrinsics.FMULADD:
        product = f.arithmetic("mul", format, first, values[1], rounding=rounding)
        fused = f.arithmetic("fma", format, *values, rounding=rounding)
        unfused = f.arithmetic("add", format, product, values[2], rounding=rounding)
        return [t.ite(choices.pick(ROUNDING, t.BOOLEAN, fused), unfused, fused)]
    if intrinsics.MINNUM <= operation <= intrinsics.MAXIMUMNUM:
        return [_extreme(operation, format, first, values[1], choices)]
    if operation == intrinsics.FREXP and not format.explicit_integer_bit:
        return _fraction_and_exponent(format, first, fields[1].width, choices)
    if operation == intrinsics.MODF:
        whole = f.arithmetic("round", format, first, rounding=Rounding.TOWARD_ZERO)
        rest = t.ite(
            f.is_infinite(format, first), t.constant(0, first.width), f.arithmetic("sub", format, first, whole)
        )
        return [f.with_sign(rest, f.sign(f.numeric(first, format))), whole]
    choices.approximate("the exact results of math functions are not modelled")
    arguments = [f.numeric(value, format) for value in values]
    codes = [intrinsics.SIN, intrinsics.COS] if operation == intrinsics.SINCOS else [operation] * len(fields)
    return [
        t.apply(("math", code, type.scalar.text, rounding, code == operation and index), type.width, *arguments)
        for index, (code, type) in enumerate(zip(codes, fields, strict=True))
    ]


def _extreme(operation: int, format: Format, left: Term, right: Term, choices: Choices) -> Term:
    left, right = sorted((left, right), key=lambda bits: f.numeric(bits, format).number)
    first, second = f.numeric(left, format), f.numeric(right, format)
    wants_least = intrinsics.stem(operation).startswith("min")
    takes_first = f.precedes(format, first, second) if wants_least else f.precedes(format, second, first)
    number = t.ite(t.or_(f.is_nan(format, second), t.and_(t.not_(f.is_nan(format, first)), takes_first)), first, second)
    gives_nan = t.FALSE
    if operation in (intrinsics.MINIMUM, intrinsics.MAXIMUM):
        gives_nan = f.unordered(format, first, second)
    elif operation in (intrinsics.MINNUM, intrinsics.MAXNUM):
        # Any operation may treat a signalling NaN as a quiet one.
        signals = t.or_(f.is_signalling(format, left), f.is_signalling(format, right))
        gives_nan = signals if signals is t.FALSE else t.and_(signals, choices.pick(NAN, t.BOOLEAN, number))
    return t.ite(gives_nan, t.constant(format.quiet_nan, format.width), number)


def _fraction_and_exponent(format: Format, bits: Term, width: int, choices: Choices) -> list[Term]:
    bits = f.numeric(bits, format)
    stored = t.truncate(bits, format.precision - 1)
    room = format.exponent_bits + format.precision
    subnormal = f.is_subnormal(format, bits)
    shift = t.ite(subnormal, t.plus(integers.count_zeros(stored, True), 1), t.constant(0, stored.width))
    biased = t.zero_extend(t.extract(bits, format.exponent_shift, format.exponent_bits), room)
    biased = t.ite(subnormal, t.sub(t.constant(1, room), t.zero_extend(shift, room)), biased)
    half = t.constant(format.max_exponent - 1, format.exponent_bits)
    fraction = t.concat(t.bit(f.sign(bits)), half, t.shl(stored, shift))
    exponent = t.resize(t.plus(biased, 1 - format.max_exponent), width, True)
    special = t.or_(f.is_nan(format, bits), f.is_infinite(format, bits))
    zero = f.is_zero(format, bits)
    exponent = t.ite(special, choices.pick(UNSPECIFIED, width, bits), t.ite(zero, t.constant(0, width), exponent))
    return [t.ite(t.or_(special, zero), bits, fraction), exponent]
