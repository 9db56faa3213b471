"""Whether an add, sub or mul can overflow, signed or unsigned."""

from __future__ import annotations

from qedopt.analysis.compares import decide_icmp
from qedopt.analysis.range_tracking import bounds
from qedopt.domains import predicates, range_transfer
from qedopt.ir import opcodes as op
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value


def overflows(
    opcode: int, left: Value, right: Value, is_signed: bool, context: Instruction | None = None
) -> bool | None:
    """Whether ADD, SUB, MUL or SHL overflows in every lane or in none, poison aside. None if that is not known."""
    if opcode == op.SUB and not is_signed:
        return decide_icmp(predicates.ULT, left, right, context)
    operation = range_transfer.SHL if opcode == op.SHL else opcode - op.ADD
    second = bounds(right, is_signed and opcode != op.SHL, context)
    if second.is_full and opcode <= op.SUB and not left.is_constant:
        return None
    return range_transfer.overflows(operation, bounds(left, is_signed, context), second, is_signed)


def cannot_overflow(
    opcode: int, left: Value, right: Value, is_signed: bool, context: Instruction | None = None
) -> bool:
    """Would `nsw`, or `nuw`, add no poison to that operation?"""
    return overflows(opcode, left, right, is_signed, context) is False
