"""What becomes of an `undef` operand: the result is undef too, or a number stands in for the operand.

Any number would be right. Those here give the simplest results, which are mostly the ones that LLVM gives.
"""

from __future__ import annotations

from qedopt.domains import predicates
from qedopt.domains.bits import mask, sign_bit
from qedopt.evaluate.operations import Operation, denormal_mode
from qedopt.ir import intrinsics
from qedopt.ir import opcodes as op


def gives_undef(operation: Operation, operands: list[int]) -> bool:
    """Can the result be any value at all? Undef operands are negative, and there is at least one."""
    code = operation.code
    known = max(operands[0], operands[-1])
    match code:
        case op.ADD | op.SUB | op.TRUNC | op.FNEG | intrinsics.BSWAP | intrinsics.BITREVERSE:
            return True
        case op.XOR:
            return known >= 0
        case op.MUL:
            return known & 1 != 0
        case op.AND:
            return known < 0 or known == mask(operation.result.width)
        case op.OR:
            return known <= 0
        case op.UDIV | op.SDIV:
            return operands[1] == 1
        case op.SHL | op.LSHR | op.ASHR:
            return operands[1] == 0
        case op.ICMP:
            return known < 0 or predicates.is_equality(operation.predicate)
        case op.FPTOSI | op.FPTOUI:
            return not operation.is_strict
        case op.FADD | op.FSUB | op.FMUL | op.FDIV | op.FPTRUNC:
            return known < 0 and _has_default_environment(operation)
        case intrinsics.FSHL | intrinsics.FSHR:
            if max(operands[2], 0) % operation.result.width == 0:
                return operands[0 if code == intrinsics.FSHL else 1] < 0
            return operands[0] < 0 and operands[1] < 0
    if intrinsics.MINNUM <= code <= intrinsics.MAXIMUMNUM:
        return known < 0 and _has_default_environment(operation)
    return known < 0 and (intrinsics.is_min_or_max(code) or intrinsics.SADD_SAT <= code <= intrinsics.USUB_SAT)


def _has_default_environment(operation: Operation) -> bool:
    function = operation.function
    format = operation.result.format
    if operation.is_strict or operation.has_dynamic_rounding or format is None:
        return False
    return function is None or denormal_mode(function, format, True) == denormal_mode(function, format, False) == "ieee"


def stand_in(operation: Operation, operands: list[int], index: int) -> int:
    """The number to put in the place of an undef operand."""
    code = operation.code
    type = operation.sources[index]
    other = operands[-1 if index == 0 else 0]
    format = type.format
    if format is not None:
        if intrinsics.MINNUM <= code <= intrinsics.MAXIMUMNUM and other >= 0:
            return other
        is_arithmetic = op.is_binary(code) or code in (op.FCMP, intrinsics.FMA, intrinsics.FMULADD)
        return format.quiet_nan if is_arithmetic else 0
    ones = mask(type.width)
    other = max(other, 0)
    match code:
        case op.SHL | op.LSHR | op.ASHR:
            return ones if index else 0
        case op.OR | intrinsics.SADD_SAT | intrinsics.UADD_SAT:
            return ones ^ other
        case intrinsics.SADD_WITH_OVERFLOW | intrinsics.UADD_WITH_OVERFLOW:
            return ones ^ other
        case op.ICMP | intrinsics.SCMP | intrinsics.UCMP | intrinsics.SSUB_SAT | intrinsics.USUB_SAT:
            return other
        case intrinsics.SSUB_WITH_OVERFLOW | intrinsics.USUB_WITH_OVERFLOW:
            return other
        case intrinsics.UMAX:
            return ones
        case intrinsics.SMAX:
            return ones >> 1
        case intrinsics.SMIN:
            return sign_bit(type.width)
        case intrinsics.ABS:
            return sign_bit(type.width) if other else 0
        case intrinsics.CTLZ | intrinsics.CTTZ:
            return 0 if other else ones
    return 0
