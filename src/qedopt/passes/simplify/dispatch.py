"""Sends an instruction to the simplifications for its opcode."""

from __future__ import annotations

from qedopt.ir import opcodes as op
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value
from qedopt.passes.simplify.conditions import simplify_compare, simplify_junction
from qedopt.passes.simplify.logic import simplify_logic
from qedopt.passes.simplify.phis import simplify_phi
from qedopt.passes.simplify.sums import simplify_sum


def simplify_in_code(instruction: Instruction) -> Value | None:
    match instruction.opcode:
        case op.ADD | op.SUB:
            return simplify_sum(instruction)
        case op.ICMP:
            return simplify_compare(instruction)
        case op.AND | op.OR | op.SELECT:
            return simplify_junction(instruction) or simplify_logic(instruction)
        case op.XOR | op.CALL:
            return simplify_logic(instruction)
        case op.PHI:
            return simplify_phi(instruction)
    return None
