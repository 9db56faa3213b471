"""Sends an instruction to the simplifications for bitwise logic, selects and the overflow intrinsics."""

from __future__ import annotations

from qedopt.analysis.bit_tracking import known_bits
from qedopt.analysis.compares import decide_icmp, rereads_undef
from qedopt.analysis.definedness import never_undef
from qedopt.analysis.patterns import as_operation
from qedopt.domains import predicates
from qedopt.ir import constants, intrinsics
from qedopt.ir import opcodes as op
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value
from qedopt.passes.simplify.checked_arithmetic import simplify_checked
from qedopt.passes.simplify.equalities import simplify_guarded_logic
from qedopt.passes.simplify.guards import TAKES_FIRST
from qedopt.passes.simplify.selects import simplify_select
from qedopt.passes.simplify.truth_tables import simplify_tree


def simplify_logic(instruction: Instruction) -> Value | None:
    operation = instruction.operation
    if operation >= op.AND and operation <= op.XOR:
        return simplify_tree(instruction) or simplify_guarded_logic(instruction)
    if operation == op.SELECT:
        return simplify_tree(instruction) or simplify_select(instruction)
    if intrinsics.is_min_or_max(operation):
        return _decide_min_max(instruction)
    if operation >= intrinsics.CTPOP and operation <= intrinsics.CTTZ:
        known = known_bits(instruction, instruction)
        return constants.integer(instruction.type, known.one) if known.is_constant() else None
    return simplify_checked(instruction) if intrinsics.is_with_overflow(operation) else None


def _decide_min_max(call: Instruction) -> Value | None:
    """This is code because it reads an undef operand the same way at each use, which a rule's condition may not."""
    left = call.inputs[0]
    right = call.inputs[1]
    if constants.is_undef_or_poison(left) or constants.is_undef_or_poison(right):
        return None
    kept = _kept_operand(call, left, right, True)
    if kept is None:
        return None
    # The arms of a select need not read undef as its compare does.
    select = as_operation(kept, op.SELECT)
    guard = None if select is None else as_operation(select.inputs[0], op.ICMP)
    if (guard is not None and not never_undef(guard)) or rereads_undef(kept):
        return _kept_operand(call, left, right, False)
    return kept


def _kept_operand(call: Instruction, left: Value, right: Value, same_undef: bool) -> Value | None:
    predicate = TAKES_FIRST[call.operation]
    takes_first = decide_icmp(predicate, left, right, call, same_undef)
    if takes_first is not None:
        return left if takes_first else right
    return right if decide_icmp(predicates.swapped(predicate), left, right, call, same_undef) else None
