"""The operations that a rule may mention, and their types."""

from __future__ import annotations

from mypy_extensions import i32

from qedopt.ir import intrinsic_signatures, intrinsics
from qedopt.ir import opcodes as op
from qedopt.ir.types import Type


def lookup(name: str) -> int:
    """The opcode or intrinsic, if it is pure and works lane by lane, or else 0."""
    opcode = op.BY_NAME.get(name, 0)
    if op.FNEG <= opcode <= op.SITOFP or opcode in (op.BITCAST, op.ICMP, op.FCMP, op.SELECT, op.FREEZE):
        return opcode
    intrinsic = intrinsics.BY_STEM.get(name, 0)
    if intrinsics.is_with_overflow(intrinsic) or intrinsics.FREXP <= intrinsic <= intrinsics.SINCOSPI:
        return 0
    return intrinsic if intrinsics.ABS <= intrinsic <= intrinsics.IS_FPCLASS and intrinsic != intrinsics.POWI else 0


def may_have_rules(operation: i32) -> bool:
    """A quick test, which passes all that `lookup` does."""
    if operation <= op.FREEZE:
        return operation >= op.FNEG and not op.PTRTOINT <= operation <= op.INTTOPTR
    return intrinsics.ABS <= operation <= intrinsics.IS_FPCLASS


def name_of(operation: int) -> str:
    return op.NAMES[operation] if operation < intrinsics.FIRST else intrinsics.stem(operation)


def signature(operation: int) -> list[str]:
    """The type of the result and of each operand, in the letters of `vocabulary`, or the name of an immediate's."""
    if operation >= intrinsics.FIRST:
        letters = {"I": "T", "I2": "U", "mask:F": "B"}
        return [letters.get(type, type) for type in intrinsic_signatures.type_patterns(intrinsics.stem(operation))]
    if op.is_binary(operation):
        return list("TTT" if op.is_integer_binary(operation) else "FFF")
    match operation:
        case op.TRUNC | op.ZEXT | op.SEXT:
            letters_of = "TU"
        case op.FPTRUNC | op.FPEXT:
            letters_of = "FG"
        case op.FPTOUI | op.FPTOSI:
            letters_of = "TF"
        case op.UITOFP | op.SITOFP:
            letters_of = "FT"
        case op.BITCAST:
            letters_of = "NM"
        case op.ICMP:
            letters_of = "BXX"
        case op.FCMP:
            letters_of = "BFF"
        case op.SELECT:
            letters_of = "ABAA"
        case op.FNEG:
            letters_of = "FF"
        case _:
            letters_of = "AA"
    return list(letters_of)


def commutes(operation: i32) -> bool:
    """In its first two operands. A compare does, with its predicate swapped."""
    return op.is_commutative(operation) or intrinsics.is_commutative(operation) or operation in (op.ICMP, op.FCMP)


def may_choose(operation: int) -> bool:
    """Can it have more than one right result for the same operands? A select can, by the sign of a zero."""
    if operation == op.FREEZE or operation == op.SELECT or intrinsics.SMUL_FIX <= operation <= intrinsics.UDIV_FIX_SAT:
        return True
    return operation != op.FCMP and "F" in signature(operation)


def widths_agree(operation: int, result: Type, first_operand: Type) -> bool:
    """The part of being well typed that signatures leave out."""
    if operation == op.ZEXT or operation == op.SEXT or operation == op.FPEXT:
        return result.width > first_operand.width
    if operation == op.TRUNC or operation == op.FPTRUNC:
        return result.width < first_operand.width
    if operation == op.BITCAST:
        return result.width == first_operand.width
    if operation == intrinsics.BSWAP:
        return result.width % 16 == 0
    return result.width > 1 or (operation != intrinsics.SCMP and operation != intrinsics.UCMP)
