"""Calls of arithmetic intrinsics that one operand decides."""

from __future__ import annotations

from qedopt.analysis.intrinsic_ranges import is_signed_fixed_point
from qedopt.analysis.patterns import as_integer, as_operation, is_integer
from qedopt.ir import constants, intrinsics
from qedopt.ir import flags as fl
from qedopt.ir.constants import Poison, Undef
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value


def simplify_arithmetic_call(call: Instruction) -> Value | None:
    operation = call.operation
    if operation < intrinsics.ABS or operation > intrinsics.ARITHMETIC_FENCE or call.flags & fl.MUSTTAIL:
        return None
    for operand in call.inputs:
        if isinstance(operand, Poison):
            return constants.poison(call.type)
    if operation >= intrinsics.SMUL_FIX and operation <= intrinsics.UDIV_FIX_SAT:
        found = _fixed_point(call, call.inputs[0], call.inputs[1])
        if found is None and operation <= intrinsics.UMUL_FIX_SAT:
            return _fixed_point(call, call.inputs[1], call.inputs[0])
        return found
    if operation == intrinsics.ARITHMETIC_FENCE:
        return as_operation(call.inputs[0], operation)
    return None


def _fixed_point(call: Instruction, left: Value, right: Value) -> Value | None:
    """Zero times or over anything, and anything times or over one."""
    if isinstance(left, Undef) or is_integer(left, 0):
        return constants.zero(call.type)
    factor = as_integer(right)
    scale = as_integer(call.inputs[2])
    if factor is None or scale is None:
        return None
    number = factor.signed if is_signed_fixed_point(call.operation) else factor.value
    return left if number == 1 << scale.value else None
