"""Floating-point constants as the textual format spells them.

Decimal and plain hexadecimal constants are doubles whatever their type, and must fit that type exactly.
"""

from __future__ import annotations

from typing import Final

from qedopt.ir import types
from qedopt.ir.types import Type
from qedopt.softfloat import text as decimal
from qedopt.softfloat.conversion import convert
from qedopt.softfloat.formats import BINARY32, BINARY64, Format, Rounding, Status

_LETTERS: Final = {"half": "H", "bfloat": "R", "x86_fp80": "K", "fp128": "L", "ppc_fp128": "M"}
_WORD: Final = (1 << 64) - 1


def _exactly(source: Format, target: Format, bits: int) -> int | None:
    if not source.is_nan(bits):
        converted, status = convert(source, target, bits, Rounding.NEAREST_EVEN)
        return None if status & Status.INEXACT else converted
    # A conversion would quiet a signalling NaN.
    payload = bits & (1 << source.precision - 1) - 1
    moved = payload << target.precision >> source.precision
    if moved << source.precision >> target.precision != payload:
        return None
    return target.signed(source.is_negative(bits), target.infinity | moved)


def parse_float(text: str, type: Type) -> int | None:
    """The bits of a constant of a scalar type, or None if the text is not one."""
    letter = _LETTERS.get(type.text, "")
    try:
        if letter and text.startswith("0x" + letter):
            return _parse_bits(text[3:], type)
        if text.startswith("0x"):
            double = int(text[2:], 16)
        else:
            double = decimal.parse(BINARY64, text, Rounding.NEAREST_EVEN)[0]
    except ValueError:
        return None
    if double > _WORD or type.format is None or type.width > 64:
        return None
    return double if type is types.DOUBLE else _exactly(BINARY64, type.format, double)


def _parse_bits(digits: str, type: Type) -> int | None:
    if 4 * len(digits) > max(type.width, 64):
        return None
    if type.width == 128:
        # The low word comes first.
        if len(digits) < 16:
            return int(digits, 16) << 64
        return int(digits[16:] or "0", 16) << 64 | int(digits[:16], 16)
    bits = int(digits[:4], 16) << 64 | int(digits[4:] or "0", 16) if type.width == 80 else int(digits, 16)
    return None if bits >> type.width else bits


def _hex(number: int, digits: int) -> str:
    return hex(number)[2:].upper().zfill(digits)


def _survives_cut(double: int, text: str) -> bool:
    """opt cuts the exact decimal expansion to about 20 bits before it rounds to six digits.

    Where that leaves only six digits, a value just under its text, as 0.7 is, comes out wrong and is written in hex.
    """
    biased = double >> 52 & 0x7FF
    significand = double & (1 << 52) - 1 | (1 << 52 if biased else 0)
    if not significand:
        return True
    zeros = (significand & -significand).bit_length() - 1
    exponent = max(biased, 1) - 1075 + zeros
    scale: int = 2**exponent if exponent >= 0 else 5**-exponent
    exact = (significand >> zeros) * scale
    cut: int = 10 ** (max(0, exact.bit_length() - 20) * 59 // 196)
    digits = str(exact // cut)
    return len(digits) > 6 or text.lstrip("-").replace(".", "").startswith(digits.ljust(6, "0"))


def float_text(bits: int, type: Type) -> str:
    if type.width == 128:
        return f"0x{_LETTERS[type.text]}{_hex(bits & _WORD, 16)}{_hex(bits >> 64, 16)}"
    if type.text in _LETTERS:
        return f"0x{_LETTERS[type.text]}{_hex(bits, type.width // 4)}"
    double = bits if type is types.DOUBLE else _exactly(BINARY32, BINARY64, bits) or 0
    if BINARY64.is_finite(double):
        text = decimal.to_decimal(BINARY64, double, 6).replace("e", "0e")
        if decimal.parse(BINARY64, text, Rounding.NEAREST_EVEN)[0] == double and _survives_cut(double, text):
            return text
    return "0x" + _hex(double, 0)
