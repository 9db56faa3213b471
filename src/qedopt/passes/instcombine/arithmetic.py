"""The order in which the general mechanisms are tried on integer arithmetic, shifts and casts."""

from __future__ import annotations

from qedopt.ir import opcodes as op
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value
from qedopt.passes.instcombine.demanded_bits import simplify_demanded
from qedopt.passes.instcombine.logarithms import shift_by_logarithm
from qedopt.passes.instcombine.negation import sink_negative_factor, sink_subtraction
from qedopt.passes.instcombine.shift_flags import infer_shift_flags
from qedopt.passes.instcombine.sums import collect_terms
from qedopt.passes.instcombine.widths import retype_operand
from qedopt.passes.worklist import Worklist


def combine_arithmetic(worklist: Worklist, root: Instruction) -> Value | None:
    """For any integer binary operation, trunc, zext or sext."""
    if root.use_count == 0:
        return None
    match root.opcode:
        case op.ADD:
            return collect_terms(worklist, root)
        case op.SUB:
            return collect_terms(worklist, root) or sink_subtraction(worklist, root)
        case op.MUL:
            found = collect_terms(worklist, root) or sink_negative_factor(worklist, root)
            return found or shift_by_logarithm(worklist, root) or simplify_demanded(worklist, root)
        case op.UDIV:
            return shift_by_logarithm(worklist, root) or simplify_demanded(worklist, root)
        case op.SHL | op.LSHR | op.ASHR:
            simpler = simplify_demanded(worklist, root) or collect_terms(worklist, root)
            return simpler or infer_shift_flags(worklist, root)
        case op.AND | op.OR | op.XOR:
            if root.type.is_boolean:
                return None
            return simplify_demanded(worklist, root) or collect_terms(worklist, root)
        case op.TRUNC:
            return retype_operand(worklist, root) or simplify_demanded(worklist, root)
        case op.ZEXT | op.SEXT:
            return retype_operand(worklist, root)
    return simplify_demanded(worklist, root)
