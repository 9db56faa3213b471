"""The predicates of icmp and fcmp, numbered as in LLVM.

An fcmp predicate is a set of outcomes: 1 for equal, 2 for greater, 4 for less and 8 for unordered.
"""

from __future__ import annotations

from typing import Final

from mypy_extensions import i32

from qedopt.domains.bits import signed

FCMP_FALSE: Final = 0
FCMP_OEQ: Final = 1
FCMP_OGT: Final = 2
FCMP_OGE: Final = 3
FCMP_OLT: Final = 4
FCMP_OLE: Final = 5
FCMP_ONE: Final = 6
FCMP_ORD: Final = 7
FCMP_UNO: Final = 8
FCMP_UEQ: Final = 9
FCMP_UGT: Final = 10
FCMP_UGE: Final = 11
FCMP_ULT: Final = 12
FCMP_ULE: Final = 13
FCMP_UNE: Final = 14
FCMP_TRUE: Final = 15

EQ: Final = 32
NE: Final = 33
UGT: Final = 34
UGE: Final = 35
ULT: Final = 36
ULE: Final = 37
SGT: Final = 38
SGE: Final = 39
SLT: Final = 40
SLE: Final = 41

EQUAL: Final = 1
GREATER: Final = 2
LESS: Final = 4

_FCMP_NAMES: Final = [
    *["false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord"],
    *["uno", "ueq", "ugt", "uge", "ult", "ule", "une", "true"],
]
_ICMP_NAMES: Final = ["eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle"]
_SIGNED_OFFSET: Final = SGT - UGT

FCMP_BY_NAME: Final[dict[str, int]] = {text: index for index, text in enumerate(_FCMP_NAMES)}
ICMP_BY_NAME: Final[dict[str, int]] = {text: EQ + index for index, text in enumerate(_ICMP_NAMES)}


def name(predicate: int) -> str:
    if predicate < EQ:
        return _FCMP_NAMES[predicate]
    return _ICMP_NAMES[predicate - EQ]


def outcomes(predicate: i32) -> int:
    """The set of EQUAL, GREATER and LESS (and 8, unordered) on which the predicate holds."""
    if predicate < EQ:
        return predicate
    if predicate == EQ:
        return EQUAL
    if predicate == NE:
        return GREATER | LESS
    return GREATER + ((predicate - UGT) & 3)


def inverse(predicate: i32) -> int:
    """The predicate that holds exactly when this one does not."""
    if predicate < EQ:
        return predicate ^ FCMP_TRUE
    if predicate <= NE:
        return predicate ^ 1
    return UGT + ((predicate - UGT) ^ 3)


def swapped(predicate: i32) -> int:
    """The predicate that gives the same answer with the operands exchanged."""
    if predicate < EQ:
        return (predicate & ~(GREATER | LESS)) | ((predicate & GREATER) << 1) | ((predicate & LESS) >> 1)
    if predicate <= NE:
        return predicate
    return UGT + ((predicate - UGT) ^ 2)


def is_signed(predicate: int) -> bool:
    return predicate >= SGT


def is_unsigned(predicate: int) -> bool:
    return UGT <= predicate <= ULE


def is_equality(predicate: i32) -> bool:
    """True for eq and ne, and for oeq, one, ueq and une."""
    if predicate >= EQ:
        return predicate <= NE
    ordered = predicate & FCMP_ORD
    return ordered == FCMP_OEQ or ordered == FCMP_ONE


def _is_ordering(predicate: int) -> bool:
    direction = outcomes(predicate) & (GREATER | LESS)
    return direction == GREATER or direction == LESS


def is_strict(predicate: int) -> bool:
    """True for the less-than and greater-than predicates."""
    return _is_ordering(predicate) and predicate & 1 == 0


def strict(predicate: int) -> int:
    """`<` for `<=` and `>` for `>=`; any other predicate is unchanged."""
    return predicate & ~1 if _is_ordering(predicate) else predicate


def non_strict(predicate: int) -> int:
    """`<=` for `<` and `>=` for `>`; any other predicate is unchanged."""
    return predicate | 1 if _is_ordering(predicate) else predicate


def to_signed(predicate: int) -> int:
    return predicate + _SIGNED_OFFSET if is_unsigned(predicate) else predicate


def to_unsigned(predicate: int) -> int:
    return predicate - _SIGNED_OFFSET if is_signed(predicate) else predicate


def holds(predicate: int, left: int, right: int, width: int) -> bool:
    """An icmp of two values of `width` bits, each given as unsigned."""
    if left == right:
        return outcomes(predicate) & EQUAL != 0
    if is_signed(predicate):
        left = signed(left, width)
        right = signed(right, width)
    return outcomes(predicate) & (LESS if left < right else GREATER) != 0
