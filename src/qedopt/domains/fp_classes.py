"""Sets of floating-point classes, as ints.

A set has six bits for the magnitudes with a clear sign bit, and above them the same six with the sign bit set.
NaNs have both halves too, so the sign bit needs no state of its own, and union and intersection are `|` and `&`.
"""

from __future__ import annotations

from typing import Final, final

from qedopt.domains import known_bits as kb
from qedopt.domains.known_bits import KnownBits
from qedopt.softfloat.formats import Format, Kind

POSITIVE_ZERO: Final = 1
POSITIVE_SUBNORMAL: Final = 2
POSITIVE_NORMAL: Final = 4
POSITIVE_INFINITY: Final = 8
POSITIVE_QUIET_NAN: Final = 16
POSITIVE_SIGNALLING_NAN: Final = 32
SIGN_SHIFT: Final = 6
NEGATIVE_ZERO: Final = POSITIVE_ZERO << SIGN_SHIFT
NEGATIVE_SUBNORMAL: Final = POSITIVE_SUBNORMAL << SIGN_SHIFT
NEGATIVE_NORMAL: Final = POSITIVE_NORMAL << SIGN_SHIFT
NEGATIVE_INFINITY: Final = POSITIVE_INFINITY << SIGN_SHIFT

ZERO: Final = POSITIVE_ZERO | NEGATIVE_ZERO
SUBNORMAL: Final = POSITIVE_SUBNORMAL | NEGATIVE_SUBNORMAL
NORMAL: Final = POSITIVE_NORMAL | NEGATIVE_NORMAL
INFINITY: Final = POSITIVE_INFINITY | NEGATIVE_INFINITY
QUIET_NAN: Final = POSITIVE_QUIET_NAN | POSITIVE_QUIET_NAN << SIGN_SHIFT
SIGNALLING_NAN: Final = POSITIVE_SIGNALLING_NAN | POSITIVE_SIGNALLING_NAN << SIGN_SHIFT
NAN: Final = QUIET_NAN | SIGNALLING_NAN
FINITE: Final = ZERO | SUBNORMAL | NORMAL
NUMBER: Final = FINITE | INFINITY
ALL: Final = NUMBER | NAN
CLASS_COUNT: Final = 2 * SIGN_SHIFT

SIGN_CLEAR: Final = (1 << SIGN_SHIFT) - 1
SIGN_SET: Final = SIGN_CLEAR << SIGN_SHIFT
# These two hold a zero each, and no NaN.
POSITIVE: Final = NUMBER & SIGN_CLEAR
NEGATIVE: Final = NUMBER & SIGN_SET
BELOW_ZERO: Final = NEGATIVE & ~ZERO

# A denormal mode is the set of what may happen to a subnormal.
KEEP: Final = 1
FLUSH_WITH_SIGN: Final = 2
FLUSH_TO_POSITIVE: Final = 4
DYNAMIC: Final = KEEP | FLUSH_WITH_SIGN | FLUSH_TO_POSITIVE

# In the order of the bits of an `llvm.is.fpclass` or `nofpclass` mask.
_BY_MASK_BIT: Final = [
    *[SIGNALLING_NAN, QUIET_NAN, NEGATIVE_INFINITY, NEGATIVE_NORMAL, NEGATIVE_SUBNORMAL, NEGATIVE_ZERO],
    *[POSITIVE_ZERO, POSITIVE_SUBNORMAL, POSITIVE_NORMAL, POSITIVE_INFINITY],
]
_NAMES: Final = "snan qnan ninf nnorm nsub nzero pzero psub pnorm pinf".split()


def from_mask(mask: int) -> int:
    """The classes that an `llvm.is.fpclass` mask selects."""
    classes = 0
    for index in range(len(_BY_MASK_BIT)):
        if mask >> index & 1:
            classes |= _BY_MASK_BIT[index]
    return classes


def to_mask(classes: int) -> int:
    """The least `llvm.is.fpclass` mask that selects them all. It cannot tell NaNs apart by sign."""
    mask = 0
    for index in range(len(_BY_MASK_BIT)):
        if classes & _BY_MASK_BIT[index]:
            mask |= 1 << index
    return mask


@final
class FloatClasses:
    """A set as the public calls return it. `members` is the int that the rest of this module works on."""

    def __init__(self, members: int) -> None:
        self.members = members

    @property
    def mask(self) -> int:
        """The classes that the value may be in, as an `llvm.is.fpclass` mask."""
        return to_mask(self.members)

    @property
    def sign_bit(self) -> bool | None:
        """The sign bit, that of a NaN included, if it is known."""
        if self.members & SIGN_SET == 0:
            return False
        return True if self.members & SIGN_CLEAR == 0 else None

    def never(self, classes: int) -> bool:
        return self.members & classes == 0

    def __reduce__(self) -> tuple[object, tuple[object, ...]]:
        return FloatClasses, (self.members,)

    def __repr__(self) -> str:
        return f"<FloatClasses {self}>"

    def __str__(self) -> str:
        """The names that `nofpclass` uses. A NaN whose sign is known has it in front."""
        names: list[str] = []
        for index in range(len(_NAMES)):
            found = self.members & _BY_MASK_BIT[index]
            if found == _BY_MASK_BIT[index]:
                names.append(_NAMES[index])
            elif found:
                names.append(("-" if found & SIGN_SET else "+") + _NAMES[index])
        return " ".join(names) or "none"


def negated(classes: int) -> int:
    return classes >> SIGN_SHIFT | (classes & SIGN_CLEAR) << SIGN_SHIFT


def magnitudes(classes: int) -> int:
    """What `fabs` gives."""
    return classes >> SIGN_SHIFT | classes & SIGN_CLEAR


def either_sign(classes: int) -> int:
    return classes | negated(classes)


def with_signs_of(classes: int, signs: int) -> int:
    """What `copysign` gives."""
    return either_sign(classes) & ((SIGN_CLEAR if signs & SIGN_CLEAR else 0) | (SIGN_SET if signs & SIGN_SET else 0))


def with_either_zero(classes: int) -> int:
    return classes | ZERO if classes & ZERO else classes


def flushed(classes: int, mode: int) -> int:
    """The classes after subnormals have met a denormal mode."""
    subnormals = classes & SUBNORMAL
    if subnormals == 0 or mode == KEEP:
        return classes
    if mode & KEEP == 0:
        classes &= ~SUBNORMAL
    if mode & FLUSH_WITH_SIGN:
        classes |= subnormals >> 1
    return classes | POSITIVE_ZERO if mode & FLUSH_TO_POSITIVE else classes


def at_most(classes: int) -> int:
    """The classes of numbers up to the highest of these, with -0 below +0."""
    if classes & POSITIVE:
        return NEGATIVE | (1 << (classes & POSITIVE).bit_length()) - 1
    negatives = classes & NEGATIVE
    return NEGATIVE & -(negatives & -negatives)


def at_least(classes: int) -> int:
    return negated(at_most(negated(classes)))


def of_bits(format: Format, bits: int) -> int:
    """The one class of a bit pattern."""
    kind, negative, significand, _ = format.unpack(bits)
    if kind == Kind.FINITE:
        found = POSITIVE_SUBNORMAL if significand < format.integer_bit else POSITIVE_NORMAL
    elif kind == Kind.NAN:
        found = POSITIVE_SIGNALLING_NAN if format.is_signalling(bits) else POSITIVE_QUIET_NAN
    else:
        found = POSITIVE_ZERO if kind == Kind.ZERO else POSITIVE_INFINITY
    return found << SIGN_SHIFT if negative else found


def between(format: Format, low: int, high: int) -> int:
    """The classes of the numbers from one bit pattern up to another."""
    return at_least(of_bits(format, low)) & at_most(of_bits(format, high))


def extremes(format: Format, magnitude: int) -> tuple[int, int]:
    """The least and the greatest pattern of POSITIVE_SUBNORMAL or of POSITIVE_NORMAL."""
    if magnitude == POSITIVE_SUBNORMAL:
        return 1, format.integer_bit - 1
    return format.smallest_normal, format.largest


def from_known_bits(format: Format, known: KnownBits) -> int:
    """The classes of the patterns that have those bits."""
    signs = (0 if known.is_negative() else SIGN_CLEAR) | (0 if known.is_non_negative() else SIGN_SET)
    if format.explicit_integer_bit:
        return signs
    ones = known.one & format.magnitude_mask
    possible = ~known.zero & format.magnitude_mask
    exponent = format.infinity
    fraction = format.significand_mask
    found = 0
    if ones & exponent == 0:
        found |= (0 if ones else ZERO) | (SUBNORMAL if possible & fraction else 0)
    if possible & exponent and ones & exponent != exponent:
        found |= NORMAL
    if possible & exponent == exponent:
        found |= (0 if ones & fraction else INFINITY) | (QUIET_NAN if possible & format.quiet_bit else 0)
        if ones & format.quiet_bit == 0 and possible & (format.quiet_bit - 1):
            found |= SIGNALLING_NAN
    return found & signs


def to_known_bits(format: Format, classes: int) -> KnownBits:
    """The bits that all the patterns in the classes share."""
    if classes == 0:
        return kb.unknown(format.width)
    zero = 0 if classes & SIGN_SET else format.sign_bit
    one = 0 if classes & SIGN_CLEAR else format.sign_bit
    if classes & ~(ZERO | SUBNORMAL) == 0:
        zero |= format.infinity
    if classes & ~(ZERO | INFINITY) == 0:
        zero |= format.integer_bit - 1
    # The x87's malformed patterns count as signalling NaNs, and have no bit in common.
    if not (format.explicit_integer_bit and classes & SIGNALLING_NAN):
        if classes & FINITE == 0:
            one |= format.quiet_nan if classes & ~QUIET_NAN == 0 else format.infinity
        if classes & (SUBNORMAL | NORMAL | QUIET_NAN) == 0:
            zero |= format.quiet_bit
    return kb.from_masks(format.width, zero, one)
