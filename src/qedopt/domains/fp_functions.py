"""Transfer functions of the mathematical functions over class sets, by their libm names.

Those that a library may get slightly wrong leave room for that: a result near the edge of a class may be in the
next one. They rely only on the signs and the special cases that C's Annex F fixes, and on plain bounds.
"""

from __future__ import annotations

from typing import Final

from qedopt.domains import fp_classes as fc
from qedopt.domains import fp_transfer as transfer
from qedopt.domains.fp_transfer import Table, table_row, with_nans

# The results for +0, +subnormal, +normal and +infinity, and then the same for negative operands, in the notation
# of `fp_transfer`. An odd function has only the first four.
_EXACT: Final = {
    "sqrt": "z n n i    Z ? ? ?",
    "floor": "z z zn i    Z N N I",
    "ceil": "z n n i    Z Z ZN I",
    "trunc": "z z zn i",
    "round": "z z zn i",
    "roundeven": "z z zn i",
    # These two follow the rounding mode.
    "rint": "z zn zn i",
    "nearbyint": "z zn zn i",
    "logb": "I N znN i    I N znN i",
    "frexp": "z n n i",
    "modf": "z s zn z",
}
_EXPONENTIAL: Final = "n n ni i    n n zsn z"
_LOGARITHM: Final = "I N znN i    I ? ? ?"
_APPROXIMATE: Final = {
    "sin": "z zsn zsnZSN ?",
    "cos": "n n zsnZSN ?    n n zsnZSN ?",
    "tan": "z zsn zsniZSNI ?",
    "asin": "z zsn sn? ?",
    "acos": "n n zsn? ?    n n n? ?",
    "atan": "z zsn sn n",
    "sinh": "z zsn sni i",
    "cosh": "n n ni i    n n ni i",
    "tanh": "z zsn sn n",
    "asinh": "z zsn sn i",
    "acosh": "? ? zsn? i    ? ? ? ?",
    "atanh": "z zsn sni? ?",
    "exp": _EXPONENTIAL,
    "exp2": _EXPONENTIAL,
    "exp10": _EXPONENTIAL,
    "expm1": "z zsn sni i    Z ZSN SN N",
    "log": _LOGARITHM,
    "log2": _LOGARITHM,
    "log10": _LOGARITHM,
    "log1p": "z zsn sn i    Z ZSN SNI? ?",
    "cbrt": "z n n i",
    "erf": "z zsn sn n",
    "erfc": "n n zsn z    n n n n",
    "tgamma": "i ni ni i    I NI zsniZSNI? ?",
}
UNARY_NAMES: Final = [*_EXACT, *_APPROXIMATE]
_ROWS: Final[dict[str, list[int]]] = {}

# For a second operand that is positive. With a negative one the angle is at least a right angle.
_ANGLE: Final = Table("z z z z    n sn zsn z    n n zsn z    n n n n")
_RIGHT_ANGLE: Final = Table("n n n n    n n n n    n n n n    n n n n")
_POWER: Final = Table("n z z z    n n zsn z    n n zsni zni    n i i i")
_INVERSE_POWER: Final = Table("n i i i    n n ni i    n n zsni zni    n z z z")


def _row(name: str) -> list[int]:
    row = _ROWS.get(name)
    if row is None:
        row = table_row(_EXACT[name] if name in _EXACT else _APPROXIMATE[name])
        if len(row) == 4:
            row += [fc.negated(classes) for classes in row]
        _ROWS[name] = row
    return row


def unary(name: str, classes: int) -> int:
    """A function in UNARY_NAMES, in any rounding mode if it is exact. `frexp` and `modf` give their fractions."""
    row = _row(name)
    result = 0
    for index in range(4):
        if classes >> index & 1:
            result |= row[index]
        if classes >> fc.SIGN_SHIFT + index & 1:
            result |= row[4 + index]
    return with_nans(result, classes)


def power(base: int, exponent: int, may_be_odd: bool, may_be_fraction: bool) -> int:
    """`pow` and `powi`. The two flags tell what a finite exponent other than zero may be."""
    inverse = fc.negated(exponent)
    sizes = fc.magnitudes(base)
    result = _POWER.image(sizes, exponent) | _INVERSE_POWER.image(sizes, inverse)
    if may_be_odd:
        negatives = fc.negated(base)
        odd = _POWER.image(negatives, exponent & fc.NORMAL) | _INVERSE_POWER.image(negatives, inverse & fc.NORMAL)
        result |= fc.negated(odd)
    if may_be_fraction and base & fc.BELOW_ZERO & fc.FINITE and exponent & (fc.SUBNORMAL | fc.NORMAL):
        result |= fc.QUIET_NAN
    # pow(NaN, 0) and pow(1, NaN) are 1.
    if exponent & fc.ZERO or (exponent & fc.NAN and base & fc.POSITIVE_NORMAL):
        result |= fc.POSITIVE_NORMAL
    return with_nans(result, base | exponent)


def atan2(left: int, right: int) -> int:
    result = transfer.by_sign_of_first(_ANGLE, left, right & ~fc.NEGATIVE)
    return result | transfer.by_sign_of_first(_RIGHT_ANGLE, left, right & fc.NEGATIVE)


def hypot(left: int, right: int) -> int:
    """It reaches the classes that a sum of magnitudes does, but an infinity wins over a quiet NaN."""
    result = transfer.add(fc.magnitudes(left), fc.magnitudes(right))
    return result | fc.magnitudes((left | right) & fc.INFINITY)


def fdim(left: int, right: int) -> int:
    return with_nans(transfer.sub(left, right) & fc.POSITIVE | fc.POSITIVE_ZERO, left | right)


def nextafter(left: int, right: int) -> int:
    """One step, which from a zero may cross to the other sign."""
    return with_nans(transfer.in_any_rounding(fc.with_either_zero(left) & fc.NUMBER, False), left | right)
