"""Transfer functions of floating-point arithmetic over class sets, with rounding to nearest and IEEE denormals.

A NaN result has either sign, and may be signalling only if an operand may be. The tables hold for any format whose
least normal number is at most 2**-precision, as in all of LLVM's.
"""

from __future__ import annotations

from typing import Final, final

from qedopt.domains import fp_classes as fc
from qedopt.softfloat import conversion, scaling
from qedopt.softfloat.formats import Format, Rounding

# A word of a table is a set: z zero, s subnormal, n normal, i infinity, in capitals if negative, and ? for NaN.
_LETTERS: Final = "zsni?_ZSNI"


def table_row(text: str) -> list[int]:
    """The sets that the words of a table stand for."""
    row: list[int] = []
    for word in text.split():
        classes = 0
        for letter in word:
            classes |= 1 << _LETTERS.index(letter)
        row.append(classes)
    return row


@final
class Table:
    """The results for two magnitudes: a row for each of zero, subnormal, normal and infinity, and a column too."""

    def __init__(self, text: str) -> None:
        self._text = text
        # By pair of sets, filled on first use.
        self._images: list[int] = []

    def image(self, rows: int, columns: int) -> int:
        """The results for the positive numbers of two sets."""
        if not self._images:
            self._fill()
        return self._images[(rows & fc.POSITIVE) << 4 | columns & fc.POSITIVE]

    def _fill(self) -> None:
        cells = table_row(self._text)
        images = [0] * 256
        for pair in range(256):
            for cell in range(16):
                if pair >> 4 + cell // 4 & 1 and pair >> cell % 4 & 1:
                    images[pair] |= cells[cell]
        self._images = images


_SUM: Final = Table("z s n i    s sn n i    n n ni i    i i i i")
_DIFFERENCE: Final = Table("z S N I    s zsS SN I    n sn zsnSN I    i i i ?")
_PRODUCT: Final = Table("z z z ?    z z zsn i    z zsn zsni i    ? i i i")
_QUOTIENT: Final = Table("? z z z    i n zsn z    i ni zsni z    i i i ?")
_MODULUS: Final = Table("? z z z    ? zs s s    ? zs zsn n    ? ? ? ?")
_REMAINDER: Final = Table("? z z z    ? zsS sS s    ? zsS zsnSN n    ? ? ? ?")


def with_nans(result: int, operands: int) -> int:
    """The result with the NaNs that it and the union of its operands lead to."""
    if operands & fc.SIGNALLING_NAN:
        return result | fc.NAN
    return result | fc.QUIET_NAN if (result | operands) & fc.QUIET_NAN else result


def add(left: int, right: int) -> int:
    minus_left = fc.negated(left)
    minus_right = fc.negated(right)
    alike = _SUM.image(left, right) | fc.negated(_SUM.image(minus_left, minus_right))
    return with_nans(alike | _DIFFERENCE.image(left, minus_right) | _DIFFERENCE.image(right, minus_left), left | right)


def sub(left: int, right: int) -> int:
    return add(left, fc.negated(right))


def add_constant(classes: int, format: Format, bits: int) -> int:
    """The sum with a constant. One that is small beside the largest number cannot make it overflow."""
    result = add(classes, fc.of_bits(format, bits))
    if format.is_finite(bits) and scaling.frexp(format, bits)[1] <= format.max_exponent - format.precision:
        return result & (classes | ~fc.INFINITY)
    return result


def _by_sign_rule(table: Table, left: int, right: int) -> int:
    minus_left = fc.negated(left)
    minus_right = fc.negated(right)
    alike = table.image(left, right) | table.image(minus_left, minus_right)
    unlike = table.image(left, minus_right) | table.image(minus_left, right)
    return with_nans(alike | fc.negated(unlike), left | right)


def mul(left: int, right: int) -> int:
    return _by_sign_rule(_PRODUCT, left, right)


def div(left: int, right: int) -> int:
    return _by_sign_rule(_QUOTIENT, left, right)


def by_sign_of_first(table: Table, left: int, right: int) -> int:
    """For a function that is odd in its first operand and even in its second."""
    sizes = fc.magnitudes(right)
    return with_nans(table.image(left, sizes) | fc.negated(table.image(fc.negated(left), sizes)), left | right)


def fmod(left: int, right: int) -> int:
    return by_sign_of_first(_MODULUS, left, right)


def remainder(left: int, right: int) -> int:
    return by_sign_of_first(_REMAINDER, left, right)


def add_to_product(product: int, addend: int) -> int:
    """`fma` and `fmuladd`, from the classes of the rounded product. A fused sum can underflow to -0."""
    result = add(product, addend)
    may_be_below = product & fc.NEGATIVE & fc.FINITE or addend & (fc.NEGATIVE_SUBNORMAL | fc.NEGATIVE_NORMAL)
    return fc.with_either_zero(result) if may_be_below and result & fc.POSITIVE_ZERO else result


def _resized(classes: int, subnormal: int, normal: int) -> int:
    """For an operation that keeps signs, zeros and infinities, and sends the two other magnitudes to those sets."""
    result = classes & (fc.ZERO | fc.INFINITY)
    result |= fc.with_signs_of(subnormal, classes & fc.SUBNORMAL) | fc.with_signs_of(normal, classes & fc.NORMAL)
    return with_nans(result, classes)


def _scaled_magnitude(format: Format, magnitude: int, low: int, high: int) -> int:
    least, greatest = fc.extremes(format, magnitude)
    least = scaling.scalb(format, least, low, Rounding.NEAREST_EVEN)[0]
    return fc.between(format, least, scaling.scalb(format, greatest, high, Rounding.NEAREST_EVEN)[0])


def scale(classes: int, format: Format, low: int, high: int) -> int:
    """The product with a factor from 2**low to 2**high: `ldexp`, for one."""
    subnormal = _scaled_magnitude(format, fc.POSITIVE_SUBNORMAL, low, high)
    return _resized(classes, subnormal, _scaled_magnitude(format, fc.POSITIVE_NORMAL, low, high))


def scale_by_constant(classes: int, format: Format, bits: int, divides: bool) -> int:
    """The product with a normal constant, or the quotient by it."""
    _, negative, significand, exponent = format.unpack(bits)
    low = exponent + format.precision - 1
    high = low if significand == format.integer_bit else low + 1
    result = scale(classes, format, -high, -low) if divides else scale(classes, format, low, high)
    return fc.negated(result) if negative else result


def _converted_magnitude(source: Format, target: Format, magnitude: int) -> int:
    least, greatest = fc.extremes(source, magnitude)
    least = conversion.convert(source, target, least, Rounding.NEAREST_EVEN)[0]
    return fc.between(target, least, conversion.convert(source, target, greatest, Rounding.NEAREST_EVEN)[0])


def convert(classes: int, source: Format, target: Format) -> int:
    subnormal = _converted_magnitude(source, target, fc.POSITIVE_SUBNORMAL)
    return _resized(classes, subnormal, _converted_magnitude(source, target, fc.POSITIVE_NORMAL))


def from_integers(format: Format, low: int, high: int, is_nearest: bool) -> int:
    """The integers from `low` to `high`, rounded to nearest or else in any mode."""
    least = conversion.from_integer(format, low, Rounding.NEAREST_EVEN if is_nearest else Rounding.DOWNWARD)[0]
    greatest = conversion.from_integer(format, high, Rounding.NEAREST_EVEN if is_nearest else Rounding.UPWARD)[0]
    return fc.between(format, least, greatest) & ~(fc.SUBNORMAL | fc.NEGATIVE_ZERO)


def minimum(left: int, right: int) -> int:
    return with_nans(left & fc.at_most(right) | right & fc.at_most(left), left | right)


def minimumnum(left: int, right: int) -> int:
    result = minimum(left & fc.NUMBER, right & fc.NUMBER)
    result |= (left if right & fc.NAN else 0) | (right if left & fc.NAN else 0)
    result &= fc.NUMBER
    return with_nans(result, left | right) if left & fc.NAN and right & fc.NAN else result


def minnum(left: int, right: int) -> int:
    """A signalling NaN may or may not win, and of two zeros either may: C's `fmin` promises no more."""
    result = minimumnum(left, right)
    if left & fc.ZERO and right & fc.ZERO:
        result |= (left | right) & fc.ZERO
    return with_nans(result, (left | right) & fc.SIGNALLING_NAN)


def canonicalize(classes: int) -> int:
    return classes & fc.NUMBER | (fc.QUIET_NAN if classes & fc.NAN else 0)


def in_any_rounding(classes: int, is_sum: bool) -> int:
    """From the results when rounding to nearest, those in any mode: one step away, or -0 where a sum cancels."""
    numbers = classes & fc.NUMBER
    if is_sum and classes & fc.POSITIVE_ZERO:
        classes |= fc.NEGATIVE_ZERO
    return classes | (numbers << 1 | numbers >> 1) & fc.NUMBER
