"""Operations on two values that a dominating branch or an assumption has found equal."""

from __future__ import annotations

from qedopt.analysis.conditions import MAX_USERS, truth_at
from qedopt.analysis.patterns import other_operand
from qedopt.domains import predicates
from qedopt.ir import constants
from qedopt.ir import opcodes as op
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value


def simplify_equal_operands(instruction: Instruction) -> Value | None:
    """For a sub, a division, a remainder or bitwise logic."""
    left = instruction.inputs[0]
    right = instruction.inputs[1]
    # The compare is a second use of each.
    if left.use_count < 2 or right.use_count < 2 or instruction.type.is_vector:
        return None
    if not _were_found_equal(left, right, instruction):
        return None
    opcode = instruction.opcode
    if opcode == op.AND or opcode == op.OR:
        return right
    return constants.integer(instruction.type, 1 if opcode == op.UDIV or opcode == op.SDIV else 0)


def _were_found_equal(left: Value, right: Value, context: Instruction) -> bool:
    less_used = left if left.use_count < right.use_count else right
    for index in range(MAX_USERS):
        user = less_used.user_entry(index)
        if user is None:
            break
        if user.opcode == op.ICMP and len(user.inputs) and other_operand(user, left) is right:
            truth = truth_at(user, context) if predicates.is_equality(user.predicate) else None
            if truth is not None:
                return truth == (user.predicate == predicates.EQ)
    return False
