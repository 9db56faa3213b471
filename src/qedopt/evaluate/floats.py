"""The floating-point operations on one lane, as IEEE 754 defines them: bit patterns in, (result, status) out.

Fast-math flags, denormal modes and the choice of a NaN are added in `operations`.
"""

from __future__ import annotations

from typing import Final

from qedopt.domains import fp_classes
from qedopt.domains.bits import mask
from qedopt.evaluate.integers import POISON
from qedopt.ir import intrinsics
from qedopt.ir import opcodes as op
from qedopt.softfloat import arithmetic, comparison, conversion, elementary, scaling
from qedopt.softfloat.formats import Format, Rounding, Status
from qedopt.softfloat.results import propagated_nan

# Library functions that have no intrinsic continue the numbers of those that do.
_LIBRARY_ONLY: Final = (
    "remainder fdim logb ilogb nextafter asinh acosh atanh expm1 log1p cbrt erf erfc tgamma hypot"
).split()
REMAINDER: Final = intrinsics.LIMIT
FDIM: Final = REMAINDER + 1
LOGB: Final = REMAINDER + 2
ILOGB: Final = REMAINDER + 3
NEXTAFTER: Final = REMAINDER + 4
_FIRST_ELEMENTARY: Final = REMAINDER + 5
_RENAMED: Final = {"fmod": op.FREM, "fmin": intrinsics.MINNUM, "fmax": intrinsics.MAXNUM, "scalbn": intrinsics.LDEXP}

_DIRECTIONS: Final = {
    intrinsics.FLOOR: Rounding.DOWNWARD,
    intrinsics.CEIL: Rounding.UPWARD,
    intrinsics.TRUNC: Rounding.TOWARD_ZERO,
    intrinsics.ROUND: Rounding.NEAREST_AWAY,
    intrinsics.ROUNDEVEN: Rounding.NEAREST_EVEN,
}


def code_of(name: str) -> int:
    """The operation for a libm name with no suffix or the stem of a constrained intrinsic, or 0."""
    if name in _LIBRARY_ONLY:
        return REMAINDER + _LIBRARY_ONLY.index(name)
    return _RENAMED.get(name, 0) or intrinsics.BY_STEM.get(name, 0) or op.BY_NAME.get(name, 0)


def is_elementary(code: int) -> bool:
    """Is it a function that a library may get slightly wrong?"""
    if intrinsics.SIN <= code <= intrinsics.LOG10 or code >= _FIRST_ELEMENTARY:
        return True
    return code in (intrinsics.POW, intrinsics.ATAN2, intrinsics.POWI, intrinsics.SINCOS)


def is_bitwise(code: int) -> bool:
    """Does it keep NaNs and denormals as they are, and raise nothing?"""
    return code in (op.FNEG, intrinsics.FABS, intrinsics.COPYSIGN, intrinsics.ARITHMETIC_FENCE, intrinsics.IS_FPCLASS)


def class_of(format: Format, bits: int) -> int:
    """The one bit of an `llvm.is.fpclass` mask that the value belongs to."""
    return fp_classes.to_mask(fp_classes.of_bits(format, bits))


def bitwise(code: int, format: Format, operands: list[int]) -> int:
    bits = operands[0]
    match code:
        case op.FNEG:
            return bits ^ format.sign_bit
        case intrinsics.FABS:
            return bits & format.magnitude_mask
        case intrinsics.COPYSIGN:
            return bits & format.magnitude_mask | operands[1] & format.sign_bit
        case intrinsics.IS_FPCLASS:
            return 1 if class_of(format, bits) & operands[1] else 0
    return bits


def compute(code: int, format: Format, operands: list[int], rounding: int) -> tuple[int, int]:
    """An operation whose result has the format of its first operand. An integer operand is given with its sign."""
    first = operands[0]
    last = operands[-1]
    match code:
        case op.FADD:
            return arithmetic.add(format, first, last, rounding)
        case op.FSUB:
            return arithmetic.sub(format, first, last, rounding)
        case op.FMUL:
            return arithmetic.mul(format, first, last, rounding)
        case op.FDIV:
            return arithmetic.div(format, first, last, rounding)
        case op.FREM:
            return arithmetic.fmod(format, first, last)
        case intrinsics.FMA | intrinsics.FMULADD:
            return arithmetic.fma(format, first, operands[1], last, rounding)
        case intrinsics.SQRT:
            return arithmetic.sqrt(format, first, rounding)
        case intrinsics.RINT:
            return conversion.round_to_integral(format, first, rounding)
        case intrinsics.CANONICALIZE:
            return conversion.convert(format, format, first, rounding)
        case intrinsics.MINNUM:
            return comparison.minnum(format, first, last)
        case intrinsics.MAXNUM:
            return comparison.maxnum(format, first, last)
        case intrinsics.MINIMUM:
            return comparison.minimum(format, first, last)
        case intrinsics.MAXIMUM:
            return comparison.maximum(format, first, last)
        case intrinsics.MINIMUMNUM:
            return comparison.minimumnum(format, first, last)
        case intrinsics.MAXIMUMNUM:
            return comparison.maximumnum(format, first, last)
        case intrinsics.LDEXP:
            return scaling.scalb(format, first, last, rounding)
        case intrinsics.POWI:
            return elementary.pow_integer(format, first, last, rounding)
    if code == intrinsics.NEARBYINT or code in _DIRECTIONS:
        result, status = conversion.round_to_integral(format, first, _DIRECTIONS.get(code, rounding))
        return result, status & ~Status.INEXACT
    if code >= REMAINDER and code < _FIRST_ELEMENTARY:
        return _exact_library_function(code, format, first, last, rounding)
    name = _LIBRARY_ONLY[code - REMAINDER] if code >= REMAINDER else intrinsics.stem(code)
    return elementary.evaluate(name, format, operands, rounding)


def _exact_library_function(code: int, format: Format, first: int, last: int, rounding: int) -> tuple[int, int]:
    if code == REMAINDER:
        return arithmetic.remainder(format, first, last)
    relation = comparison.compare(format, first, last)[0]
    if relation == comparison.Relation.UNORDERED:
        return propagated_nan(format, first, last)
    if code == FDIM:
        if relation == comparison.Relation.GREATER:
            return arithmetic.sub(format, first, last, rounding)
        return 0, Status.OK
    if code == LOGB:
        if format.is_zero(first):
            return format.signed(True, format.infinity), Status.DIV_BY_ZERO
        if format.is_infinite(first):
            return format.infinity, Status.OK
        return conversion.from_integer(format, scaling.frexp(format, first)[1] - 1, rounding)
    if relation == comparison.Relation.EQUAL:
        return last, Status.OK
    upward = relation == comparison.Relation.LESS
    result = (scaling.next_up(format, first) if upward else scaling.next_down(format, first))[0]
    if format.is_normal(result):
        return result, Status.OK
    return result, Status.INEXACT | (Status.OVERFLOW if format.is_infinite(result) else Status.UNDERFLOW)


def field(code: int, index: int, format: Format, bits: int, rounding: int) -> tuple[int, int]:
    """A floating-point field of the struct that `frexp`, `modf` or `sincos` returns."""
    if code == intrinsics.SINCOS:
        return elementary.evaluate("cos" if index else "sin", format, [bits], rounding)
    if code == intrinsics.FREXP:
        fraction, _, status = scaling.frexp(format, bits)
        return fraction, status
    whole, status = compute(intrinsics.TRUNC, format, [bits], rounding)
    if index or format.is_nan(bits):
        return whole, status
    fraction = 0 if format.is_infinite(bits) else arithmetic.sub(format, bits, whole, rounding)[0]
    return bitwise(intrinsics.COPYSIGN, format, [fraction, bits]), status


def to_integer(code: int, format: Format, bits: int, width: int, rounding: int) -> tuple[int, int]:
    """Any conversion to an integer. The result is POISON where it does not fit and does not saturate."""
    if code == ILOGB:
        if format.is_zero(bits) or not format.is_finite(bits):
            return POISON, Status.INVALID
        return (scaling.frexp(format, bits)[1] - 1) & mask(width), Status.OK
    if code == intrinsics.LROUND or code == intrinsics.LLROUND:
        rounding = Rounding.NEAREST_AWAY
    elif code != intrinsics.LRINT and code != intrinsics.LLRINT:
        rounding = Rounding.TOWARD_ZERO
    is_signed = code != op.FPTOUI and code != intrinsics.FPTOUI_SAT
    value, status = conversion.to_integer(format, bits, width, is_signed, rounding)
    if status & Status.INVALID and code != intrinsics.FPTOSI_SAT and code != intrinsics.FPTOUI_SAT:
        return POISON, status
    return value & mask(width), status
