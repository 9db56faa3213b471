"""Turns a multiplication or division by a computed power of two into a shift by its logarithm, where that is free."""

from __future__ import annotations

from typing import Final

from qedopt.domains.bits import is_power_of_two
from qedopt.ir import constants, intrinsics
from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir.constants import Constant, ConstantAggregate, ConstantInt
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value
from qedopt.passes.instcombine.rebuilding import rebuilt
from qedopt.passes.worklist import Worklist

_MAX_DEPTH: Final = 5


def shift_by_logarithm(worklist: Worklist, root: Instruction) -> Value | None:
    """For a mul or a udiv. A divisor may be taken not to be zero."""
    is_division = root.opcode == op.UDIV
    for index in range(1 if is_division else 0, 2):
        power = root.inputs[index]
        if isinstance(power, Instruction) and _has_logarithm(power, is_division, 0):
            amount = _logarithm(worklist, power, is_division, 0)
            opcode = op.LSHR if is_division else op.SHL
            shift = rebuilt(worklist, root, opcode, [root.inputs[1 - index], amount], root.flags & ~fl.NSW)
            return worklist.did("shift by logarithm", shift)
    return None


def _has_logarithm(value: Value, is_non_zero: bool, depth: int) -> bool:
    if isinstance(value, ConstantInt):
        return is_power_of_two(value.value)
    if isinstance(value, ConstantAggregate):
        return False not in [isinstance(lane, ConstantInt) and is_power_of_two(lane.value) for lane in value.elements]
    if not isinstance(value, Instruction) or depth >= _MAX_DEPTH:
        return False
    operands = value.inputs
    match value.operation:
        case op.ZEXT:
            return _has_logarithm(operands[0], is_non_zero, depth + 1)
        case op.SHL | op.LSHR | op.TRUNC:
            keeps_bit = value.flags & (fl.NUW | fl.EXACT if value.opcode == op.TRUNC else fl.NUW | fl.NSW | fl.EXACT)
            return (is_non_zero or keeps_bit != 0) and _has_logarithm(operands[0], is_non_zero, depth + 1)
        case op.AND:
            return is_non_zero and (
                _has_logarithm(operands[0], True, depth + 1) or _has_logarithm(operands[1], True, depth + 1)
            )
        case op.SELECT:
            return _has_logarithm(operands[1], is_non_zero, depth + 1) and _has_logarithm(
                operands[2], is_non_zero, depth + 1
            )
        case intrinsics.UMIN | intrinsics.UMAX:
            # A maximum that is not zero may have an operand that is.
            return (
                value.use_count == 1
                and _has_logarithm(operands[0], False, depth + 1)
                and _has_logarithm(operands[1], False, depth + 1)
            )
    return False


def _logarithm(worklist: Worklist, value: Value, is_non_zero: bool, depth: int) -> Value:
    if isinstance(value, Constant):
        return _constant_logarithm(value)
    assert isinstance(value, Instruction)
    operands = value.inputs
    opcode = value.opcode
    if opcode == op.AND:
        chosen = 0 if _has_logarithm(operands[0], True, depth + 1) else 1
        return _logarithm(worklist, operands[chosen], True, depth + 1)
    if opcode == op.SELECT:
        if_true = _logarithm(worklist, operands[1], is_non_zero, depth + 1)
        if_false = _logarithm(worklist, operands[2], is_non_zero, depth + 1)
        return rebuilt(worklist, value, opcode, [operands[0], if_true, if_false])
    if opcode == op.CALL:
        both = [_logarithm(worklist, operands[index], False, depth + 1) for index in range(2)]
        return worklist.builder(value).intrinsic(value.operation, value.type, both)
    inner = _logarithm(worklist, operands[0], is_non_zero, depth + 1)
    if op.is_cast(opcode):
        return rebuilt(worklist, value, opcode, [inner])
    return rebuilt(worklist, value, op.ADD if opcode == op.SHL else op.SUB, [inner, operands[1]])


def _constant_logarithm(power: Constant) -> Constant:
    if isinstance(power, ConstantAggregate):
        return constants.aggregate(power.type, [_constant_logarithm(lane) for lane in power.elements])
    assert isinstance(power, ConstantInt)
    return constants.integer(power.type, power.value.bit_length() - 1)
