"""The closed vocabulary of constant expressions and conditions. `conditions` implements each entry.

In a signature, T and U are integer types, F floating point, X integer or pointer, N integer or floating point,
C either of these, B i1, A and Z anything. `v` marks a value, where a constant is not required. `b` is a truth
value, `p` a predicate and `k` a set of floating-point classes.
"""

from __future__ import annotations

from typing import Final

from qedopt.domains import predicates

# Wrapping arithmetic on constants. Shifts by the width or more give 0, or the sign; division by zero is unsafe.
ADD: Final = 1
SUBTRACT: Final = 2
MULTIPLY: Final = 3
UDIV: Final = 4
SDIV: Final = 5
UREM: Final = 6
SREM: Final = 7
SHL: Final = 8
LSHR: Final = 9
ASHR: Final = 10
AND: Final = 11
OR: Final = 12
XOR: Final = 13
UMIN: Final = 14
UMAX: Final = 15
SMIN: Final = 16
SMAX: Final = 17

# Tests of two constants. A compare has its predicate in `number`. `fits_signed(C, N)`: does C fit in N bits?
COMPARE: Final = 18
HOLDS: Final = 19
UADD_OVERFLOWS: Final = 20
SADD_OVERFLOWS: Final = 21
USUB_OVERFLOWS: Final = 22
SSUB_OVERFLOWS: Final = 23
UMUL_OVERFLOWS: Final = 24
SMUL_OVERFLOWS: Final = 25
FITS_UNSIGNED: Final = 26
FITS_SIGNED: Final = 27

# Of one constant. log2 rounds down, and is -1 for 0. A mask is a run of low ones. The casts go to any width.
NEGATE: Final = 28
INVERT: Final = 29
ABS: Final = 30
LOG2: Final = 31
CTPOP: Final = 32
CTLZ: Final = 33
CTTZ: Final = 34
ZEXT: Final = 35
SEXT: Final = 36
TRUNC: Final = 37
IS_POWER_OF_TWO: Final = 38
IS_MASK: Final = 39

# Of types. `width` alone is that of the expression it stands in, or of the root where nothing fixes that.
WIDTH: Final = 40
WIDTH_OF: Final = 41
INT_MIN: Final = 42
INT_MAX: Final = 43

# Logic.
BOTH: Final = 44
EITHER: Final = 45
NOT: Final = 46
CHOOSE: Final = 47

# Predicates. All but the first two are for icmp, and leave a predicate that they do not concern as it is.
INVERSE: Final = 48
SWAPPED: Final = 49
SIGNED: Final = 50
UNSIGNED: Final = 51
STRICT: Final = 52
NON_STRICT: Final = 53
IS_SIGNED: Final = 54
IS_UNSIGNED: Final = 55
IS_EQUALITY: Final = 56

# Whether a rewrite pays. These tell the prover nothing. `may_retype(x, y)`: is y's type as good to compute in as x's?
IS_CONSTANT: Final = 57
HAS_ONE_USE: Final = 58
IS_VECTOR: Final = 59
MAY_RETYPE: Final = 60

# Analyses. True means that the fact holds, or that a value it is about is poison. False means nothing.
NON_NEGATIVE: Final = 61
NEGATIVE: Final = 62
NON_ZERO: Final = 63
POWER_OF_TWO: Final = 64
POWER_OF_TWO_OR_ZERO: Final = 65
MASKED_ZERO: Final = 66
MASKED_ONES: Final = 67
HAS_SIGN_BITS: Final = 68
NO_COMMON_BITS: Final = 69
KNOWN: Final = 70
UADD_FITS: Final = 71
SADD_FITS: Final = 72
USUB_FITS: Final = 73
SSUB_FITS: Final = 74
UMUL_FITS: Final = 75
SMUL_FITS: Final = 76

# `implies(a, A, b, B)`: where a is A, b is B. `never(x, nan|inf)` and `only(x, pzero)` are about classes.
IMPLIES: Final = 77
NEVER: Final = 78
ONLY: Final = 79
SIGNBIT_CLEAR: Final = 80
SIGNBIT_SET: Final = 81

# These hold with no exception for poison. `noundef` rules out both undef and poison.
NOUNDEF: Final = 82
NOT_UNDEF: Final = 83
NOT_POISON: Final = 84
IMPLIES_POISON: Final = 85

# An fcmp predicate is a set of outcomes, so these are intersection, union and superset: `meet(P, ord)` is P, ordered.
MEET: Final = 200
JOIN: Final = 201
INCLUDES: Final = 202

# Of floating-point constants. The first holds for a power of two whose inverse is normal too; the others only steer.
HAS_EXACT_INVERSE: Final = 203
PRODUCT_IS_NORMAL: Final = 204
QUOTIENT_IS_NORMAL: Final = 205
# `is_negation(C1, C2)`: they differ in just the sign bit. `is_largest(C)`: the largest finite number, of either sign.
IS_NEGATION: Final = 206
IS_LARGEST: Final = 207

# An analysis: zeros above ones, with any number of each.
LOW_MASK: Final = 230

# The spelling and the signature.
ENTRIES: Final = {
    ADD: ("+", "T(T, T)"),
    SUBTRACT: ("-", "T(T, T)"),
    MULTIPLY: ("*", "T(T, T)"),
    UDIV: ("u/", "T(T, T)"),
    SDIV: ("s/", "T(T, T)"),
    UREM: ("u%", "T(T, T)"),
    SREM: ("s%", "T(T, T)"),
    SHL: ("<<", "T(T, T)"),
    LSHR: ("u>>", "T(T, T)"),
    ASHR: ("s>>", "T(T, T)"),
    AND: ("&", "T(T, T)"),
    OR: ("|", "T(T, T)"),
    XOR: ("^", "T(T, T)"),
    UMIN: ("umin", "T(T, T)"),
    UMAX: ("umax", "T(T, T)"),
    SMIN: ("smin", "T(T, T)"),
    SMAX: ("smax", "T(T, T)"),
    COMPARE: ("==", "b(T, T)"),
    HOLDS: ("holds", "b(p, T, T)"),
    UADD_OVERFLOWS: ("uadd_overflows", "b(T, T)"),
    SADD_OVERFLOWS: ("sadd_overflows", "b(T, T)"),
    USUB_OVERFLOWS: ("usub_overflows", "b(T, T)"),
    SSUB_OVERFLOWS: ("ssub_overflows", "b(T, T)"),
    UMUL_OVERFLOWS: ("umul_overflows", "b(T, T)"),
    SMUL_OVERFLOWS: ("smul_overflows", "b(T, T)"),
    FITS_UNSIGNED: ("fits_unsigned", "b(T, T)"),
    FITS_SIGNED: ("fits_signed", "b(T, T)"),
    NEGATE: ("negate", "T(T)"),
    INVERT: ("~", "T(T)"),
    ABS: ("abs", "T(T)"),
    LOG2: ("log2", "T(T)"),
    CTPOP: ("ctpop", "T(T)"),
    CTLZ: ("ctlz", "T(T)"),
    CTTZ: ("cttz", "T(T)"),
    ZEXT: ("zext", "T(U)"),
    SEXT: ("sext", "T(U)"),
    TRUNC: ("trunc", "T(U)"),
    IS_POWER_OF_TWO: ("is_power_of_two", "b(T)"),
    IS_MASK: ("is_mask", "b(T)"),
    WIDTH: ("width", "T()"),
    WIDTH_OF: ("width", "T(vN)"),
    INT_MIN: ("INT_MIN", "T()"),
    INT_MAX: ("INT_MAX", "T()"),
    BOTH: ("&&", "b(b, b)"),
    EITHER: ("||", "b(b, b)"),
    NOT: ("!", "b(b)"),
    CHOOSE: ("choose", "T(b, T, T)"),
    INVERSE: ("inverse", "p(p)"),
    SWAPPED: ("swapped", "p(p)"),
    SIGNED: ("signed", "p(p)"),
    UNSIGNED: ("unsigned", "p(p)"),
    STRICT: ("strict", "p(p)"),
    NON_STRICT: ("non_strict", "p(p)"),
    IS_SIGNED: ("is_signed", "b(p)"),
    IS_UNSIGNED: ("is_unsigned", "b(p)"),
    IS_EQUALITY: ("is_equality", "b(p)"),
    IS_CONSTANT: ("is_constant", "b(vA)"),
    HAS_ONE_USE: ("has_one_use", "b(vA)"),
    IS_VECTOR: ("is_vector", "b(vA)"),
    MAY_RETYPE: ("may_retype", "b(vT, vU)"),
    NON_NEGATIVE: ("non_negative", "b(vT)"),
    NEGATIVE: ("negative", "b(vT)"),
    NON_ZERO: ("non_zero", "b(vX)"),
    POWER_OF_TWO: ("power_of_two", "b(vT)"),
    POWER_OF_TWO_OR_ZERO: ("power_of_two_or_zero", "b(vT)"),
    LOW_MASK: ("low_mask", "b(vT)"),
    MASKED_ZERO: ("masked_zero", "b(vT, T)"),
    MASKED_ONES: ("masked_ones", "b(vT, T)"),
    HAS_SIGN_BITS: ("has_sign_bits", "b(vT, T)"),
    NO_COMMON_BITS: ("no_common_bits", "b(vT, vT)"),
    KNOWN: ("known", "b(p, vC, vC)"),
    UADD_FITS: ("uadd_fits", "b(vT, vT)"),
    SADD_FITS: ("sadd_fits", "b(vT, vT)"),
    USUB_FITS: ("usub_fits", "b(vT, vT)"),
    SSUB_FITS: ("ssub_fits", "b(vT, vT)"),
    UMUL_FITS: ("umul_fits", "b(vT, vT)"),
    SMUL_FITS: ("smul_fits", "b(vT, vT)"),
    IMPLIES: ("implies", "b(vB, b, vB, b)"),
    NEVER: ("never", "b(vF, k)"),
    ONLY: ("only", "b(vF, k)"),
    SIGNBIT_CLEAR: ("signbit_clear", "b(vF)"),
    SIGNBIT_SET: ("signbit_set", "b(vF)"),
    NOUNDEF: ("noundef", "b(vA)"),
    NOT_UNDEF: ("not_undef", "b(vA)"),
    NOT_POISON: ("not_poison", "b(vA)"),
    IMPLIES_POISON: ("implies_poison", "b(vA, vZ)"),
    MEET: ("meet", "p(p, p)"),
    JOIN: ("join", "p(p, p)"),
    INCLUDES: ("includes", "b(p, p)"),
    HAS_EXACT_INVERSE: ("has_exact_inverse", "b(vF)"),
    IS_NEGATION: ("is_negation", "b(vF, vF)"),
    IS_LARGEST: ("is_largest", "b(vF)"),
    PRODUCT_IS_NORMAL: ("product_is_normal", "b(vF, vF)"),
    QUOTIENT_IS_NORMAL: ("quotient_is_normal", "b(vF, vF)"),
}
BY_NAME: Final = {entry[0]: code for code, entry in ENTRIES.items()}

# From the loosest to the tightest.
_LEVELS: Final = ["||", "&&", "== != u< u<= u> u>= s< s<= s> s>=", "|", "^", "&", "<< u>> s>>", "+ -", "* u/ s/ u% s%"]
PRECEDENCE: Final = {mark: level for level, marks in enumerate(_LEVELS) for mark in marks.split()}
COMPARES: Final = {
    "==": "eq",
    "!=": "ne",
    "u<": "ult",
    "u<=": "ule",
    "u>": "ugt",
    "u>=": "uge",
    "s<": "slt",
    "s<=": "sle",
    "s>": "sgt",
    "s>=": "sge",
}


def parameters(code: int) -> list[str]:
    return ENTRIES[code][1][2:-1].replace(",", "").split()


def is_symmetric(code: int) -> bool:
    return code in (BOTH, EITHER, NO_COMMON_BITS, UADD_FITS, SADD_FITS, UMUL_FITS, SMUL_FITS)


def gives_predicate(code: int) -> bool:
    return INVERSE <= code <= NON_STRICT or code == MEET or code == JOIN


def combine_predicates(code: int, first: int, second: int) -> int:
    """MEET or JOIN."""
    return first & second if code == MEET else first | second


def transform_predicate(code: int, predicate: int) -> int:
    """Any of INVERSE to NON_STRICT."""
    if code == INVERSE:
        return predicates.inverse(predicate)
    if code == SWAPPED:
        return predicates.swapped(predicate)
    if predicate <= predicates.NE:
        return predicate
    if code == SIGNED or code == UNSIGNED:
        return predicates.to_signed(predicate) if code == SIGNED else predicates.to_unsigned(predicate)
    return predicates.strict(predicate) if code == STRICT else predicates.non_strict(predicate)
