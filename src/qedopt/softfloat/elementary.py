"""Correctly rounded elementary functions on bit patterns, by their libm names.

MPFR computes two bits more than the format holds, cut off, and says whether anything was lost. That is enough for
`rounded` to get every mode, subnormals, overflow and the flags right, as it does for arithmetic.
"""

from __future__ import annotations

from typing import Any, Final

from qedopt.softfloat.formats import Format, Kind, Status
from qedopt.softfloat.results import invalid, propagated_nan, rounded

UNARY: Final = (
    "sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh", "asinh", "acosh", "atanh",
    "exp", "exp2", "exp10", "expm1", "log", "log2", "log10", "log1p", "cbrt", "erf", "erfc", "tgamma",
)  # fmt: skip
BINARY: Final = ("atan2", "hypot", "pow")

# MPFR's own exponents end near 2**30, and must reach well beyond the format's.
_MAX_EXPONENT_BITS: Final = 29


def evaluate(name: str, format: Format, operands: list[int], rounding: int) -> tuple[int, int]:
    """(bits, status) of a function in UNARY or BINARY. The name has no `f` or `l` suffix."""
    if not (len(operands) == 1 and name in UNARY) and not (len(operands) == 2 and name in BINARY):
        raise ValueError(f"there is no elementary function {name} of {len(operands)} operands")
    return _apply("gamma" if name == "tgamma" else name, format, operands, [], rounding)


def pow_integer(format: Format, bits: int, exponent: int, rounding: int) -> tuple[int, int]:
    """The value raised to an integer of any size, rounded once: IEEE 754's pown."""
    return _apply("pow", format, [bits], [exponent], rounding)


def _apply(function: str, format: Format, operands: list[int], integers: list[int], rounding: int) -> tuple[int, int]:
    import gmpy2

    if format.exponent_bits > _MAX_EXPONENT_BITS:
        raise ValueError(f"elementary functions need a format of at most {_MAX_EXPONENT_BITS} exponent bits")
    # A quiet NaN goes on to MPFR, which knows the exceptions such as pow(1, NaN) = 1.
    if any(format.is_signalling(bits) for bits in operands):
        return propagated_nan(format, operands[0], operands[-1])
    with gmpy2.context(precision=format.precision + 2, round=gmpy2.RoundToZero) as context:
        arguments = [_to_mpfr(gmpy2, format, bits) for bits in operands]
        arguments += [gmpy2.mpfr(value, value.bit_length() + 2) for value in integers]
        result = getattr(context, function)(*arguments)
        return _from_mpfr(gmpy2, format, result, operands, rounding)


def _to_mpfr(gmpy2: Any, format: Format, bits: int) -> Any:
    kind, negative, significand, exponent = format.unpack(bits)
    if kind == Kind.NAN:
        return gmpy2.nan()
    magnitude = gmpy2.inf() if kind == Kind.INFINITE else gmpy2.mpfr(f"{significand:#x}p{exponent}", 0, 16)
    return -magnitude if negative else magnitude


def _from_mpfr(gmpy2: Any, format: Format, result: Any, operands: list[int], rounding: int) -> tuple[int, int]:
    if gmpy2.is_nan(result):
        if any(format.is_nan(bits) for bits in operands):
            return propagated_nan(format, operands[0], operands[-1])
        return invalid(format)
    negative: bool = gmpy2.is_signed(result)
    if gmpy2.is_infinite(result):
        # Rounding toward zero never overflows to infinity, so from finite operands this is a pole.
        is_pole = all(format.is_finite(bits) for bits in operands)
        return format.signed(negative, format.infinity), Status.DIV_BY_ZERO if is_pole else Status.OK
    sticky = 1 if result.rc != 0 else 0
    if gmpy2.is_zero(result):
        # An inexact zero is too small even for MPFR, and rounds like any value far below the subnormals.
        return rounded(format, negative, sticky, format.min_quantum - 2, rounding)
    significand, exponent = result.as_mantissa_exp()
    return rounded(format, negative, abs(int(significand)) | sticky, int(exponent), rounding)
