"""Folding the NVVM intrinsics whose result the PTX ISA defines to the bit.

A name spells the instruction: `llvm.nvvm.add.rz.ftz.f` is a stem, modifiers, and a letter for the type.
"""

from __future__ import annotations

from typing import Final

from qedopt.evaluate import floats
from qedopt.ir import constants, intrinsics, types
from qedopt.ir import opcodes as op
from qedopt.ir.constants import Constant, ConstantFloat, Undef
from qedopt.ir.types import Type
from qedopt.softfloat import conversion
from qedopt.softfloat.formats import BINARY32, BINARY64, Format, Rounding, Status

PREFIX: Final = "llvm.nvvm."

_ROUNDINGS: Final = {
    "rn": Rounding.NEAREST_EVEN,
    "rz": Rounding.TOWARD_ZERO,
    "rm": Rounding.DOWNWARD,
    "rp": Rounding.UPWARD,
}
_TYPES: Final = {"f": types.FLOAT, "d": types.DOUBLE, "f32": types.FLOAT, "f64": types.DOUBLE}
# What follows `f2` or `d2`: the result, and whether it is signed.
_CONVERSIONS: Final = {
    "i": (types.I32, True),
    "ui": (types.I32, False),
    "ll": (types.I64, True),
    "ull": (types.I64, False),
}
# The operation, the number of operands, and whether the name must give a rounding mode.
_ARITHMETIC: Final = {
    "add": (op.FADD, 2, True),
    "mul": (op.FMUL, 2, True),
    "div": (op.FDIV, 2, True),
    "rcp": (op.FDIV, 1, True),
    "fma": (intrinsics.FMA, 3, True),
    "sqrt": (intrinsics.SQRT, 1, True),
    "floor": (intrinsics.FLOOR, 1, False),
    "ceil": (intrinsics.CEIL, 1, False),
    "trunc": (intrinsics.TRUNC, 1, False),
    "round": (intrinsics.ROUNDEVEN, 1, False),
}
_EXTREMES: Final = {"fmin": intrinsics.MINIMUMNUM, "fmax": intrinsics.MAXIMUMNUM}


def fold_nvvm(name: str, type: Type, arguments: list[Constant]) -> Constant | None:
    """The verifier does not know these signatures, so a call whose types do not suit the name is left alone."""
    words = name[len(PREFIX) :].split(".")
    stem = words.pop(0)
    converts = stem.startswith(("f2", "d2"))
    source = _TYPES.get(stem[0] if converts else words.pop() if words else "")
    format = None if source is None else source.format
    if format is None:
        return None
    rounding = _ROUNDINGS[words.pop(0)] if words and words[0] in _ROUNDINGS else -1
    flushes = _take(words, "ftz")
    operands: list[int] = []
    for argument in arguments:
        if not isinstance(argument, (ConstantFloat, Undef)) or argument.type is not source:
            return None
        # Undef may be taken for zero.
        bits = argument.bits if isinstance(argument, ConstantFloat) else 0
        operands.append(_flushed(format, bits) if flushes else bits)
    if converts:
        is_well_formed = not words and rounding >= 0 and len(operands) == 1
        return _to_integer(stem[2:], type, format, operands[0], rounding) if is_well_formed else None
    if type is not source:
        return None
    if stem in _EXTREMES:
        result = _extreme(_EXTREMES[stem], words, format, operands) if rounding < 0 else None
    else:
        result = None if words else _arithmetic(stem, format, operands, rounding, flushes)
    return None if result is None else constants.floating(type, result)


def _take(words: list[str], word: str) -> bool:
    """Removes a modifier, if it comes next."""
    is_next = words[:1] == [word]
    if is_next:
        words.pop(0)
    return is_next


def _flushed(format: Format, bits: int) -> int:
    return bits & format.sign_bit if format.is_subnormal(bits) else bits


def _to_integer(target: str, type: Type, format: Format, bits: int, rounding: int) -> Constant | None:
    """What does not fit saturates."""
    if target not in _CONVERSIONS or _CONVERSIONS[target][0] is not type:
        return None
    if format.is_nan(bits):
        return constants.integer(type, 0 if format is BINARY32 and type is types.I32 else 1 << type.width - 1)
    value = conversion.to_integer(format, bits, type.width, _CONVERSIONS[target][1], rounding)[0]
    return constants.integer(type, value)


def _extreme(code: int, words: list[str], format: Format, operands: list[int]) -> int | None:
    keeps_nan = _take(words, "nan")
    multiplies_signs = words == ["xorsign", "abs"]
    if len(operands) != 2 or (words and not multiplies_signs):
        return None
    nans = len([bits for bits in operands if format.is_nan(bits)])
    if nans == 2 or (nans == 1 and keeps_nan):
        # Only single precision has one canonical NaN.
        return None if format is BINARY64 else format.magnitude_mask
    if not multiplies_signs:
        return floats.compute(code, format, operands, Rounding.NEAREST_EVEN)[0]
    magnitudes = [bits & format.magnitude_mask for bits in operands]
    sign = (operands[0] ^ operands[1]) & format.sign_bit
    return floats.compute(code, format, magnitudes, Rounding.NEAREST_EVEN)[0] | sign


def _arithmetic(stem: str, format: Format, operands: list[int], rounding: int, flushes: bool) -> int | None:
    """None for a NaN, whose bits the ISA leaves open."""
    if len(operands) == 1 and rounding < 0:
        bits = operands[0]
        if stem == "fabs":
            return None if format.is_nan(bits) else bits & format.magnitude_mask
        if stem == "saturate":
            return 0 if format.is_nan(bits) or format.is_negative(bits) else min(bits, format.one)
    code, count, needs_rounding = _ARITHMETIC.get(stem, (0, -1, False))
    if len(operands) != count or needs_rounding != (rounding >= 0):
        return None
    if stem == "rcp":
        operands = [format.one, operands[0]]
    result, status = floats.compute(code, format, operands, rounding if needs_rounding else Rounding.NEAREST_EVEN)
    if format.is_nan(result):
        return None
    if not flushes:
        return result
    # The ISA does not say whether flushing comes before rounding, which matters if that leads up to a normal number.
    is_borderline = result & format.magnitude_mask == format.smallest_normal and status & Status.INEXACT != 0
    return None if is_borderline else _flushed(format, result)
