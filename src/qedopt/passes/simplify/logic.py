"""Sends an instruction to the simplifications for bitwise logic, selects and the overflow intrinsics."""

from __future__ import annotations

from qedopt.ir import intrinsics
from qedopt.ir import opcodes as op
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value
from qedopt.passes.simplify.checked_arithmetic import simplify_checked
from qedopt.passes.simplify.equalities import simplify_guarded_logic, simplify_select
from qedopt.passes.simplify.truth_tables import simplify_tree


def simplify_logic(instruction: Instruction) -> Value | None:
    operation = instruction.operation
    if operation >= op.AND and operation <= op.XOR:
        return simplify_tree(instruction) or simplify_guarded_logic(instruction)
    if operation == op.SELECT:
        return simplify_tree(instruction) or simplify_select(instruction)
    return simplify_checked(instruction) if intrinsics.is_with_overflow(operation) else None
