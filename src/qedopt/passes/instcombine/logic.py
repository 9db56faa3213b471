"""Sends an instruction to the folds for bitwise logic, selects and the bit and overflow intrinsics."""

from __future__ import annotations

from qedopt.domains import predicates
from qedopt.ir import intrinsics
from qedopt.ir import opcodes as op
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value
from qedopt.passes.instcombine.bit_counts import annotate_count
from qedopt.passes.instcombine.bit_permutations import recognize_reversal
from qedopt.passes.instcombine.blends import recognize_blend
from qedopt.passes.instcombine.checked_arithmetic import combine_checked, recognize_overflow_test, recognize_saturation
from qedopt.passes.instcombine.clamps import clamp_before_operation
from qedopt.passes.instcombine.inversion import (
    invert_both_operands,
    invert_logic_and_users,
    prefer_strict_predicate,
    sink_not,
)
from qedopt.passes.instcombine.logic_trees import minimize_logic
from qedopt.passes.instcombine.selects import combine_select, decide_select_operand, sink_into_select
from qedopt.passes.worklist import Worklist
from qedopt.rewrite.operations import may_have_rules


def combine_logic_first(worklist: Worklist, instruction: Instruction) -> Value | None:
    """The folds that save more than a rule would, and whose input a rule would break up."""
    opcode = instruction.opcode
    if opcode == op.XOR:
        return minimize_logic(worklist, instruction) or sink_not(worklist, instruction)
    if opcode == op.AND or opcode == op.OR or (opcode == op.SELECT and instruction.type.is_boolean):
        return minimize_logic(worklist, instruction)
    if opcode == op.ICMP and _is_plain_inequality(instruction):
        # After the rules, this would have them all tried twice.
        return prefer_strict_predicate(worklist, instruction)
    return None


def _is_plain_inequality(compare: Instruction) -> bool:
    """An `ne` for a branch, of a value that no rule looks into. Others have rules that their `eq` has not."""
    if compare.predicate != predicates.NE:
        return False
    branch = compare.sole_user()
    left = compare.inputs[0]
    if branch is None or branch.opcode != op.BR or left.type.is_boolean:
        return False
    return not isinstance(left, Instruction) or not may_have_rules(left.operation)


def combine_logic(worklist: Worklist, instruction: Instruction) -> Value | None:
    if instruction.use_count == 0:
        return None
    return _combine_by_operation(worklist, instruction) or sink_into_select(worklist, instruction)


def _combine_by_operation(worklist: Worklist, instruction: Instruction) -> Value | None:
    operation = instruction.operation
    match operation:
        case op.AND:
            return invert_logic_and_users(worklist, instruction) or decide_select_operand(worklist, instruction)
        case op.OR:
            return (
                invert_logic_and_users(worklist, instruction)
                or decide_select_operand(worklist, instruction)
                or recognize_reversal(worklist, instruction)
                or recognize_blend(worklist, instruction)
            )
        case op.XOR | op.SUB:
            return invert_both_operands(worklist, instruction)
        case op.ICMP:
            return (
                recognize_overflow_test(worklist, instruction)
                or invert_both_operands(worklist, instruction)
                or prefer_strict_predicate(worklist, instruction)
            )
        case op.SELECT:
            return (
                combine_select(worklist, instruction)
                or invert_logic_and_users(worklist, instruction)
                or recognize_saturation(worklist, instruction)
                or clamp_before_operation(worklist, instruction)
            )
        case intrinsics.CTPOP | intrinsics.CTLZ | intrinsics.CTTZ:
            return annotate_count(worklist, instruction)
        case intrinsics.FSHL | intrinsics.BSWAP:
            return recognize_reversal(worklist, instruction)
    return combine_checked(worklist, instruction) if intrinsics.is_with_overflow(operation) else None
