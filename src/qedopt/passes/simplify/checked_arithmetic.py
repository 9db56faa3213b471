"""The `with.overflow` calls whose two results are constants."""

from __future__ import annotations

from qedopt.analysis.patterns import checked_opcode, is_integer
from qedopt.ir import constants
from qedopt.ir import opcodes as op
from qedopt.ir.constants import Poison, Undef
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value


def simplify_checked(call: Instruction) -> Value | None:
    left = call.inputs[0]
    right = call.inputs[1]
    opcode = checked_opcode(call.operation)
    if isinstance(left, Poison) or isinstance(right, Poison):
        return constants.poison(call.type)
    if isinstance(left, Undef) or isinstance(right, Undef):
        # x + ~x, x - x and x * 0 never overflow.
        result = constants.integer(left.type, -1 if opcode == op.ADD else 0)
        return constants.aggregate(call.type, [result, constants.zero(call.type.member(1))])
    if opcode == op.MUL:
        return constants.zero(call.type) if is_integer(left, 0) or is_integer(right, 0) else None
    return constants.zero(call.type) if opcode == op.SUB and left is right else None
