"""Binary floating-point formats, the meaning of their bit patterns, rounding modes and status flags."""

from __future__ import annotations

from typing import Final, final


@final
class Rounding:
    """The rounding modes, numbered as C's FLT_ROUNDS and llvm.get.rounding number them."""

    TOWARD_ZERO: Final = 0
    NEAREST_EVEN: Final = 1
    UPWARD: Final = 2
    DOWNWARD: Final = 3
    NEAREST_AWAY: Final = 4


@final
class Status:
    """The exception flags. An operation returns the union of those that it raised."""

    OK: Final = 0
    INVALID: Final = 1
    DIV_BY_ZERO: Final = 2
    OVERFLOW: Final = 4
    UNDERFLOW: Final = 8
    INEXACT: Final = 16


@final
class Kind:
    """What `Format.unpack` found. FINITE leaves out zero."""

    FINITE: Final = 0
    ZERO: Final = 1
    INFINITE: Final = 2
    NAN: Final = 3


@final
class Format:
    """A sign bit, a biased exponent and a significand of `precision` bits, whose leading bit may be stored.

    A stored leading bit can contradict the exponent. Such patterns are read as the x87 reads them: a pseudo-denormal
    is the normal number of the same value, and an unnormal, pseudo-infinity or pseudo-NaN is a signalling NaN.
    """

    def __init__(self, exponent_bits: int, precision: int, explicit_integer_bit: bool = False) -> None:
        if exponent_bits < 2 or precision < 2:
            raise ValueError("a format needs at least 2 exponent bits and a precision of at least 2")
        shift = precision if explicit_integer_bit else precision - 1
        bias = (1 << (exponent_bits - 1)) - 1
        special = (1 << exponent_bits) - 1
        integer_bit = 1 << (precision - 1)
        stored_integer_bit = integer_bit if explicit_integer_bit else 0
        infinity = special << shift | stored_integer_bit

        self.exponent_bits: Final = exponent_bits
        self.precision: Final = precision
        self.explicit_integer_bit: Final = explicit_integer_bit
        self.width: Final = 1 + exponent_bits + shift
        # Where the exponent field starts, and its value in infinities and NaNs.
        self.exponent_shift: Final = shift
        self.special_exponent: Final = special
        # Normal numbers are 1.f * 2**e for min_exponent <= e <= max_exponent; the least subnormal is 2**min_quantum.
        self.max_exponent: Final = bias
        self.min_exponent: Final = 1 - bias
        self.min_quantum: Final = 2 - bias - precision

        # Masks.
        self.sign_bit: Final = 1 << (exponent_bits + shift)
        self.magnitude_mask: Final = (1 << (exponent_bits + shift)) - 1
        self.significand_mask: Final = (1 << shift) - 1
        self.integer_bit: Final = integer_bit
        self.quiet_bit: Final = integer_bit >> 1

        # Bit patterns, all positive.
        self.one: Final = bias << shift | stored_integer_bit
        self.smallest_normal: Final = 1 << shift | stored_integer_bit
        self.largest: Final = (special << shift) - 1
        self.infinity: Final = infinity
        self.quiet_nan: Final = infinity | integer_bit >> 1

    def __repr__(self) -> str:
        explicit = ", explicit_integer_bit=True" if self.explicit_integer_bit else ""
        return f"Format({self.exponent_bits}, {self.precision}{explicit})"

    def unpack(self, bits: int) -> tuple[int, bool, int, int]:
        """(kind, negative, significand, exponent). A finite magnitude is significand * 2**exponent."""
        head = bits >> self.exponent_shift
        biased = head & self.special_exponent
        negative = head != biased
        significand = bits & self.significand_mask
        if biased == 0:
            return Kind.FINITE if significand != 0 else Kind.ZERO, negative, significand, self.min_quantum
        if not self.explicit_integer_bit:
            significand += self.integer_bit
        elif significand < self.integer_bit:
            return Kind.NAN, negative, significand, 0
        if biased == self.special_exponent:
            return Kind.INFINITE if significand == self.integer_bit else Kind.NAN, negative, significand, 0
        return Kind.FINITE, negative, significand, biased - 1 + self.min_quantum

    def pack(self, negative: bool, significand: int, exponent: int) -> int:
        """Undo `unpack` for a finite value: the significand has `precision` bits, or the exponent is `min_quantum`."""
        head = exponent - self.min_quantum + 1 if significand >= self.integer_bit else 0
        if negative:
            head += self.special_exponent + 1
        return (head << self.exponent_shift) + (significand & self.significand_mask)

    def signed(self, negative: bool, magnitude: int) -> int:
        """The pattern `magnitude`, which is positive, with the given sign."""
        return magnitude | self.sign_bit if negative else magnitude

    def quieted(self, bits: int) -> int:
        """The quiet NaN for the NaN `bits`: same sign and payload, unless the pattern is malformed."""
        if bits & self.infinity != self.infinity:
            return self.quiet_nan
        return bits | self.quiet_bit

    def canonical(self, bits: int) -> int:
        """The usual pattern for the same value. Only a pseudo-denormal changes."""
        if self.explicit_integer_bit and bits & self.infinity == self.integer_bit:
            return bits | self.smallest_normal
        return bits

    def is_nan(self, bits: int) -> bool:
        return self.unpack(bits)[0] == Kind.NAN

    def is_signalling(self, bits: int) -> bool:
        return self.is_nan(bits) and bits & self.quiet_nan != self.quiet_nan

    def is_infinite(self, bits: int) -> bool:
        return bits & self.magnitude_mask == self.infinity

    def is_finite(self, bits: int) -> bool:
        return self.unpack(bits)[0] <= Kind.ZERO

    def is_zero(self, bits: int) -> bool:
        return bits & self.magnitude_mask == 0

    def is_subnormal(self, bits: int) -> bool:
        return 0 < bits & self.magnitude_mask < self.integer_bit

    def is_normal(self, bits: int) -> bool:
        return bits & self.magnitude_mask >= self.integer_bit and self.is_finite(bits)

    def is_negative(self, bits: int) -> bool:
        """Whether the sign bit is set, in zeros and NaNs too."""
        return bits >= self.sign_bit


BINARY16: Final = Format(5, 11)
BFLOAT16: Final = Format(8, 8)
BINARY32: Final = Format(8, 24)
BINARY64: Final = Format(11, 53)
BINARY128: Final = Format(15, 113)
X87: Final = Format(15, 64, explicit_integer_bit=True)
