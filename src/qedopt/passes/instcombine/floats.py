"""Sends an instruction to the floating-point folds that are code."""

from __future__ import annotations

from qedopt.ir import intrinsics
from qedopt.ir import opcodes as op
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value
from qedopt.passes.instcombine import class_tests, float_integers, float_widths
from qedopt.passes.instcombine.demanded_classes import combine_returned_classes
from qedopt.passes.instcombine.float_signs import combine_magnitude_select
from qedopt.passes.instcombine.math_calls import combine_math_call
from qedopt.passes.worklist import Worklist


def combine_floats(worklist: Worklist, instruction: Instruction) -> Value | None:
    code = instruction.operation
    match code:
        case op.SELECT if instruction.type.is_floating:
            return combine_magnitude_select(worklist, instruction)
        case op.AND | op.OR | op.XOR | op.SELECT:
            return class_tests.combine_class_logic(worklist, instruction)
        case op.ICMP:
            return class_tests.combine_bits_compare(worklist, instruction)
        case op.TRUNC:
            return float_integers.combine_truncated_conversion(worklist, instruction)
        case op.RET:
            return combine_returned_classes(worklist, instruction)
        case op.FCMP:
            return (
                float_integers.combine_converted_compare(worklist, instruction)
                or float_widths.combine_extended_compare(worklist, instruction)
                or class_tests.combine_magnitude_compare(worklist, instruction)
            )
        case op.FADD | op.FSUB | op.FMUL:
            return float_integers.combine_converted_arithmetic(worklist, instruction)
        case op.FPTRUNC:
            found = float_integers.combine_reconversion(worklist, instruction)
            return found or float_widths.combine_fptrunc(worklist, instruction)
        case op.FPEXT:
            return float_integers.combine_reconversion(worklist, instruction)
        case op.FPTOSI | op.FPTOUI:
            return float_integers.combine_to_integer(worklist, instruction)
        case intrinsics.IS_FPCLASS:
            return class_tests.combine_class_test(worklist, instruction)
    if instruction.opcode != op.CALL or not instruction.type.is_floating:
        return None
    is_rounding = intrinsics.FLOOR <= code <= intrinsics.ROUNDEVEN
    if is_rounding or code == intrinsics.FABS or intrinsics.COPYSIGN <= code <= intrinsics.MAXIMUMNUM:
        return float_widths.combine_exact_call(worklist, instruction)
    return combine_math_call(worklist, instruction)
