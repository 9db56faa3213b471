"""Decimal and hexadecimal text: correctly rounded on the way in, and exact, rounded or shortest on the way out."""

from __future__ import annotations

from typing import Final

from qedopt.softfloat.formats import Format, Kind, Rounding, Status
from qedopt.softfloat.results import rounded, rounded_quotient, rounds_away

_DECIMAL_DIGITS: Final = "0123456789"
_HEX_DIGITS: Final = "0123456789abcdef"
# Python refuses to convert long decimal numbers, at a limit that can be set as low as 640 digits.
_CHUNK_DIGITS: Final = 600
_CHUNK_BASE: Final[int] = 10**_CHUNK_DIGITS
# An exponent with more digits than this is out of every format's range, and is cut short.
_EXPONENT_DIGITS: Final = 100


def parse(format: Format, text: str, rounding: int) -> tuple[int, int]:
    """(bits, status) for `-1.5e3`, `0x1.8p-2`, `inf`, `infinity` or `nan`, in either case. Otherwise ValueError."""
    negative, body = _split_sign(text.lower())
    if body == "inf" or body == "infinity":
        return format.signed(negative, format.infinity), Status.OK
    if body == "nan":
        return format.signed(negative, format.quiet_nan), Status.OK
    is_hex = body.startswith("0x")
    mantissa, marker, exponent_text = body[2:].partition("p") if is_hex else body.partition("e")
    whole, _, fraction = mantissa.partition(".")
    digits = whole + fraction
    exponent_negative, exponent_digits = _split_sign(exponent_text if marker else "0")
    alphabet = _HEX_DIGITS if is_hex else _DECIMAL_DIGITS
    if not (_consists_of(digits, alphabet) and _consists_of(exponent_digits, _DECIMAL_DIGITS)):
        raise ValueError(f"{text!r} is not a floating-point number")
    exponent = int(exponent_digits.lstrip("0")[:_EXPONENT_DIGITS] or "0")
    if exponent_negative:
        exponent = -exponent
    if is_hex:
        return rounded(format, negative, int(digits, 16), exponent - 4 * len(fraction), rounding)
    return _from_decimal(format, negative, digits, exponent - len(fraction), rounding)


def _split_sign(text: str) -> tuple[bool, str]:
    negative = text.startswith("-")
    return negative, text[1:] if negative or text.startswith("+") else text


def _consists_of(text: str, alphabet: str) -> bool:
    return text != "" and text.strip(alphabet) == ""


def _from_decimal(format: Format, negative: bool, digits: str, exponent: int, rounding: int) -> tuple[int, int]:
    """Round digits * 10**exponent, in a time that the format bounds."""
    trimmed = digits.rstrip("0")
    exponent += len(digits) - len(trimmed)
    digits = trimmed.lstrip("0")
    # No point where rounding changes has this many digits, so a single 1 can stand for the rest.
    enough = format.precision + 4 - format.min_quantum
    if len(digits) > enough:
        exponent += len(digits) - enough - 1
        digits = digits[:enough] + "1"
    exponent = max(min(exponent, format.max_exponent + 1), format.min_quantum - 2 - len(digits))
    value = 0
    for start in range(0, len(digits), _CHUNK_DIGITS):
        chunk = digits[start : start + _CHUNK_DIGITS]
        value = value * _power(10, len(chunk)) + int(chunk)
    if exponent >= 0:
        return rounded(format, negative, value * _power(5, exponent), exponent, rounding)
    return rounded_quotient(format, negative, value, _power(5, -exponent), exponent, rounding)


def to_hex(format: Format, bits: int) -> str:
    """The exact value in the form `-0x1.8p+1`. Subnormals are normalized too."""
    kind, negative, significand, exponent = format.unpack(bits)
    if kind >= Kind.INFINITE:
        return _special(kind, negative)
    if kind == Kind.ZERO:
        return _sign(negative) + "0x0p+0"
    fraction_bits = significand.bit_length() - 1
    digits = hex(significand << (-fraction_bits % 4))[2:].rstrip("0")
    return f"{_sign(negative)}0x{_with_point(digits)}p{exponent + fraction_bits:+d}"


def to_decimal(format: Format, bits: int, significant: int = 0, rounding: int = Rounding.NEAREST_EVEN) -> str:
    """The value in the form of C's `%e`, rounded to so many significant digits; with 0, all of them, exactly."""
    kind, negative, significand, exponent = format.unpack(bits)
    if kind >= Kind.INFINITE:
        return _special(kind, negative)
    digits, leading = _exact_digits(significand, exponent)
    if significant > 0:
        digits, leading = _round_digits(negative, digits, leading, significant, rounding)
    return _scientific(negative, digits, leading)


def to_shortest(format: Format, bits: int) -> str:
    """The fewest digits that parse back to the same value, the nearest such, in the form of `to_decimal`."""
    kind, negative, significand, exponent = format.unpack(bits)
    if kind >= Kind.INFINITE:
        return _special(kind, negative)
    exact, exact_leading = _exact_digits(significand, exponent)
    for significant in range(1, len(exact)):
        # At a power of two the gap below is narrower, so the nearest candidate can fail where the other one works.
        for rounding in (Rounding.NEAREST_EVEN, Rounding.DOWNWARD if negative else Rounding.UPWARD):
            digits, leading = _round_digits(negative, exact, exact_leading, significant, rounding)
            parsed, _ = _from_decimal(format, negative, digits, leading + 1 - significant, Rounding.NEAREST_EVEN)
            if parsed == format.canonical(bits):
                return _scientific(negative, digits, leading)
    return _scientific(negative, exact, exact_leading)


def _exact_digits(significand: int, exponent: int) -> tuple[str, int]:
    """The digits of significand * 2**exponent without trailing zeros, and the power of ten of the first."""
    if significand == 0:
        return "0", 0
    digits = _digits_of(significand << exponent if exponent >= 0 else significand * _power(5, -exponent))
    return digits.rstrip("0"), len(digits) - 1 + min(exponent, 0)


def _round_digits(negative: bool, digits: str, leading: int, significant: int, rounding: int) -> tuple[str, int]:
    """Round what `_exact_digits` gave to exactly so many digits."""
    if len(digits) <= significant:
        return digits + "0" * (significant - len(digits)), leading
    kept = digits[:significant]
    dropped = digits[significant:]
    # Without trailing zeros, the strings compare as the fractions do.
    if not rounds_away(negative, kept[-1] in "13579", dropped >= "5", dropped != "5", rounding):
        return kept, leading
    stem = kept.rstrip("9")
    if stem == "":
        return "1" + "0" * (significant - 1), leading + 1
    return stem[:-1] + str(int(stem[-1]) + 1) + "0" * (significant - len(stem)), leading


def _digits_of(value: int) -> str:
    chunks: list[str] = []
    while value >= _CHUNK_BASE:
        value, chunk = divmod(value, _CHUNK_BASE)
        chunks.append(str(chunk).zfill(_CHUNK_DIGITS))
    chunks.append(str(value))
    return "".join(reversed(chunks))


def _power(base: int, exponent: int) -> int:
    result: int = base**exponent
    return result


def _scientific(negative: bool, digits: str, leading: int) -> str:
    return f"{_sign(negative)}{_with_point(digits)}e{leading:+03d}"


def _with_point(digits: str) -> str:
    return digits if len(digits) == 1 else f"{digits[0]}.{digits[1:]}"


def _special(kind: int, negative: bool) -> str:
    return _sign(negative) + ("nan" if kind == Kind.NAN else "inf")


def _sign(negative: bool) -> str:
    return "-" if negative else ""
