"""Floating-point terms. A number is its bit pattern; arithmetic that gives a NaN gives `format.quiet_nan`."""

from __future__ import annotations

from typing import Final, NamedTuple

from qedopt.domains.bits import signed
from qedopt.proof.smt import terms as t
from qedopt.proof.smt.table import Term
from qedopt.softfloat import arithmetic as soft
from qedopt.softfloat import conversion
from qedopt.softfloat.formats import Format, Rounding

_ARITHMETIC: Final = ("add", "sub", "mul", "div", "fma", "sqrt")


class Operation(NamedTuple):
    """The `data` of a "float" term.

    `name` is add, sub, mul, div, fma, sqrt, fmod, round, convert, from_signed, from_unsigned, to_signed or
    to_unsigned. `source` is the format of the operands and `result` that of the result; None is an integer.
    """

    name: str
    source: Format | None
    result: Format | None
    rounding: int


def arithmetic(name: str, format: Format, *operands: Term, rounding: int = Rounding.NEAREST_EVEN) -> Term:
    """Any operation whose operands and result have one format. "round" is to an integral value."""
    return build(Operation(name, format, format, rounding), format.width, operands)


def convert(source: Format, result: Format, bits: Term, rounding: int = Rounding.NEAREST_EVEN) -> Term:
    return build(Operation("convert", source, result, rounding), result.width, (bits,))


def from_integer(format: Format, value: Term, is_signed: bool, rounding: int = Rounding.NEAREST_EVEN) -> Term:
    name = "from_signed" if is_signed else "from_unsigned"
    return build(Operation(name, None, format, rounding), format.width, (value,))


def to_integer(format: Format, bits: Term, width: int, is_signed: bool) -> tuple[Term, Term]:
    """The value rounded toward zero, and whether it fits. One that does not fit gives 0."""
    bits = numeric(bits, format)
    least = -(1 << (width - 1)) if is_signed else 0
    # Rounding outward makes each bound the first number that does not fit.
    below = conversion.from_integer(format, least - 1, Rounding.DOWNWARD)[0]
    above = conversion.from_integer(format, least + (1 << width), Rounding.UPWARD)[0]
    fits = t.and_(less(format, _bits(format, below), bits), less(format, bits, _bits(format, above)))
    operation = Operation("to_signed" if is_signed else "to_unsigned", format, None, Rounding.TOWARD_ZERO)
    return build(operation, width, (t.ite(fits, bits, _bits(format, 0)),)), fits


def build(operation: Operation, width: int, operands: tuple[Term, ...]) -> Term:
    if operation.source is not None:
        operands = tuple(numeric(operand, operation.source) for operand in operands)
    if all(operand.is_constant for operand in operands):
        return t.constant(_fold(operation, width, operands), width)
    if operation.name in ("add", "mul", "fma"):
        operands = (*sorted(operands[:2], key=t.by_number), *operands[2:])
    return t.make("float", width, operands, operation)


def _fold(operation: Operation, width: int, operands: tuple[Term, ...]) -> int:
    name, source, result, rounding = operation
    values: list[int] = [operand.data for operand in operands]
    if source is None:
        assert result is not None
        value = signed(values[0], operands[0].width) if name == "from_signed" else values[0]
        return conversion.from_integer(result, value, rounding)[0]
    if result is None:
        return conversion.to_integer(source, values[0], width, name == "to_signed", rounding)[0]
    if name in _ARITHMETIC:
        bits: int = getattr(soft, name)(source, *values, rounding)[0]
    elif name == "fmod":
        bits = soft.fmod(source, values[0], values[1])[0]
    elif name == "round":
        bits = conversion.round_to_integral(source, values[0], rounding)[0]
    else:
        bits = conversion.convert(source, result, values[0], rounding)[0]
    return result.quiet_nan if result.is_nan(bits) else result.canonical(bits)


def with_nan(format: Format, bits: Term, nan: Term) -> Term:
    """`bits`, or `nan` if that is a NaN. Later arithmetic does not depend on `nan`, which must be one."""
    condition = is_nan(format, bits)
    if condition.is_constant:
        return t.ite(condition, nan, bits)
    return t.make("with_nan", format.width, (condition, nan, bits), format)


def numeric(bits: Term, format: Format) -> Term:
    """The same number, for a user that treats all NaNs alike."""
    return bits.arguments[2] if bits.op == "with_nan" and bits.data is format else bits


def _bits(format: Format, pattern: int) -> Term:
    return t.constant(pattern, format.width)


def sign(bits: Term) -> Term:
    return t.truth(t.extract(bits, bits.width - 1, 1))


def with_sign(bits: Term, negative: Term) -> Term:
    return t.concat(t.bit(negative), t.truncate(bits, bits.width - 1))


def size(format: Format, bits: Term) -> Term:
    """The pattern without its sign, which orders magnitudes."""
    rest = t.truncate(numeric(bits, format), format.width - 1)
    if not format.explicit_integer_bit:
        return rest
    head = t.extract(rest, format.precision - 1, format.exponent_bits + 1)
    is_pseudo_denormal = t.eq(head, t.constant(1, head.width))
    return t.ite(is_pseudo_denormal, t.plus(rest, 1 << format.exponent_shift), rest)


def _below(format: Format, bits: Term, pattern: int) -> Term:
    return t.ult(size(format, bits), t.constant(pattern, format.width - 1))


def is_nan(format: Format, bits: Term) -> Term:
    bits = numeric(bits, format)
    found = t.not_(_below(format, bits, format.infinity + 1))
    if not format.explicit_integer_bit:
        return found
    has_exponent = t.not_(t.is_zero(t.extract(bits, format.exponent_shift, format.exponent_bits)))
    return t.or_(found, t.and_(has_exponent, t.is_zero(t.extract(bits, format.precision - 1, 1))))


def is_odd_encoding(format: Format, bits: Term) -> Term:
    """Does a stored integer bit disagree with the exponent?"""
    if not format.explicit_integer_bit:
        return t.FALSE
    is_small = t.is_zero(t.extract(bits, format.exponent_shift, format.exponent_bits))
    return t.ne(t.bit(is_small), t.bit(t.is_zero(t.extract(bits, format.precision - 1, 1))))


def is_signalling(format: Format, bits: Term) -> Term:
    quiet = _bits(format, format.quiet_nan)
    return t.and_(is_nan(format, bits), t.ne(t.bit_and(bits, quiet), quiet))


def is_infinite(format: Format, bits: Term) -> Term:
    return t.eq(size(format, bits), t.constant(format.infinity, format.width - 1))


def is_zero(format: Format, bits: Term) -> Term:
    return t.is_zero(size(format, bits))


def is_subnormal(format: Format, bits: Term) -> Term:
    return t.and_(t.not_(is_zero(format, bits)), _below(format, bits, format.integer_bit))


def has_exact_inverse(format: Format, bits: Term) -> Term:
    """A power of two that is normal, and whose inverse is."""
    exponent = t.extract(bits, format.exponent_shift, format.exponent_bits)
    below_top = t.ult(exponent, t.constant(format.special_exponent - 1, format.exponent_bits))
    of_one = t.constant(format.one & format.significand_mask, format.exponent_shift)
    return t.and_(t.not_(t.is_zero(exponent)), below_top, t.eq(t.truncate(bits, format.exponent_shift), of_one))


def well_encoded(format: Format, bits: Term) -> Term:
    """With a stored integer bit set to agree with the exponent."""
    if not format.explicit_integer_bit:
        return bits
    head = t.extract(bits, format.exponent_shift, format.exponent_bits + 1)
    integer_bit = t.bit(t.not_(t.is_zero(t.truncate(head, format.exponent_bits))))
    return t.concat(head, integer_bit, t.truncate(bits, format.precision - 1))


def in_classes(format: Format, bits: Term, classes: int | Term) -> Term:
    """llvm.is.fpclass, whose mask may be a term."""
    nan = is_nan(format, bits)
    signalling = is_signalling(format, bits)
    infinite = is_infinite(format, bits)
    subnormal = is_subnormal(format, bits)
    zero = is_zero(format, bits)
    kinds = [infinite, t.not_(t.or_(nan, infinite, subnormal, zero)), subnormal, zero]
    negative = sign(numeric(bits, format))
    cases = [signalling, t.and_(nan, t.not_(signalling))]
    cases += [t.and_(negative, kind) for kind in kinds] + [t.and_(t.not_(negative), kind) for kind in kinds[::-1]]
    if isinstance(classes, int):
        if classes & 3 == 3:
            cases[:2] = [nan, nan]
        classes = t.constant(classes, len(cases))
    return t.or_(*(t.and_(t.truth(t.extract(classes, index, 1)), case) for index, case in enumerate(cases)))


def unordered(format: Format, left: Term, right: Term) -> Term:
    return t.or_(is_nan(format, left), is_nan(format, right))


def precedes(format: Format, left: Term, right: Term) -> Term:
    """The order of numbers, in which -0 is below +0."""
    first, second = size(format, left), size(format, right)
    left_negative, right_negative = sign(numeric(left, format)), sign(numeric(right, format))
    return t.ite(
        left_negative,
        t.or_(t.not_(right_negative), t.ult(second, first)),
        t.and_(t.not_(right_negative), t.ult(first, second)),
    )


def less(format: Format, left: Term, right: Term) -> Term:
    zeros = t.and_(is_zero(format, left), is_zero(format, right))
    return t.and_(t.not_(unordered(format, left, right)), t.not_(zeros), precedes(format, left, right))


def equal(format: Format, left: Term, right: Term) -> Term:
    same_sign = t.eq(sign(numeric(left, format)), sign(numeric(right, format)))
    same_size = t.eq(size(format, left), size(format, right))
    zeros = t.and_(is_zero(format, left), is_zero(format, right))
    return t.and_(t.not_(unordered(format, left, right)), t.or_(zeros, t.and_(same_size, same_sign)))
