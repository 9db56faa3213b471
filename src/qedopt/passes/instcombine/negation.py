"""Free negation: a minus sign sinks into an expression that takes it with no more instructions."""

from __future__ import annotations

from typing import Final

from qedopt.analysis.patterns import as_integer, is_integer, negated_operand
from qedopt.domains.bits import is_power_of_two, sign_bit
from qedopt.evaluate.folding import fold_binary
from qedopt.ir import constants, intrinsics
from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir.constants import Constant, ConstantAggregate, ConstantInt
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value
from qedopt.passes.instcombine.rebuilding import is_plain_constant, rebuilt
from qedopt.passes.worklist import Worklist

_MAX_DEPTH: Final = 5


def sink_subtraction(worklist: Worklist, root: Instruction) -> Value | None:
    """`x - y` is `x + -y`. If x is zero the root goes, which pays for one more instruction."""
    left = root.inputs[0]
    right = root.inputs[1]
    is_negation = is_integer(left, 0)
    if not isinstance(right, Instruction) or not _is_negatable(right, is_negation, 0):
        return None
    negated = _negate(worklist, right, is_negation, 0)
    if not is_negation:
        return worklist.did("sink negation", worklist.builder(root).binary(op.ADD, negated, left))
    return worklist.did("sink negation", negated)


def sink_negative_factor(worklist: Worklist, root: Instruction) -> Value | None:
    """`x * -8` is `-x << 3`."""
    value = root.inputs[0]
    factor = as_integer(root.inputs[1])
    if factor is None or factor.signed >= 0 or not is_power_of_two(-factor.signed):
        return None
    if value.use_count != 1 or not _is_negatable(value, True, 0):
        return None
    amount = constants.integer(root.type, (-factor.signed).bit_length() - 1)
    negated = _negate(worklist, value, True, 0)
    return worklist.did("sink negation", worklist.builder(root).binary(op.SHL, negated, amount))


def _negates_by_itself(value: Instruction) -> bool:
    """Is its negation one instruction on the same operands?"""
    operands = value.inputs
    match value.operation:
        case op.SUB | intrinsics.SCMP | intrinsics.UCMP:
            return value.use_count == 1 or operands[0].is_constant
        case op.ADD:
            return is_integer(operands[1], 1)
        case op.XOR:
            return is_integer(operands[1], -1)
        case op.LSHR | op.ASHR:
            return is_integer(operands[1], value.type.width - 1)
        case op.ZEXT | op.SEXT:
            return operands[0].type.is_boolean
        case op.SELECT:
            return is_plain_constant(operands[1]) and is_plain_constant(operands[2])
        case op.SDIV:
            return value.use_count == 1 and _is_negatable_divisor(operands[1])
    return False


def _is_negatable_divisor(divisor: Value) -> bool:
    if isinstance(divisor, ConstantAggregate):
        return False not in [_is_negatable_divisor(lane) for lane in divisor.elements]
    return isinstance(divisor, ConstantInt) and divisor.value != 1 and divisor.value != sign_bit(divisor.type.width)


def _has_opposite_arms(select: Instruction) -> bool:
    operands = select.inputs
    for index in range(1, 3):
        if negated_operand(operands[index]) is operands[3 - index]:
            return operands[index].use_count == 1
    return False


def _carriers(value: Instruction) -> list[int]:
    """The operands that, all negated, negate the result."""
    match value.opcode:
        case op.TRUNC | op.SHL | op.EXTRACTELEMENT | op.FREEZE:
            return [0]
        case op.ADD | op.INSERTELEMENT | op.SHUFFLEVECTOR:
            return [0, 1]
        case op.OR:
            return [0, 1] if value.flags & fl.DISJOINT else []
        case op.SELECT:
            return [1, 2]
        case op.PHI:
            return list(range(len(value.inputs)))
    return []


def _are_negatable(value: Instruction, indices: list[int], has_spare: bool, depth: int) -> bool:
    for index in indices:
        if not _is_negatable(value.inputs[index], has_spare and len(indices) == 1, depth + 1):
            return False
    return len(indices) > 0


def _negatable_operand(value: Instruction, has_spare: bool, depth: int) -> int:
    """One of the two, or -1."""
    if _is_negatable(value.inputs[1], has_spare, depth + 1):
        return 1
    return 0 if _is_negatable(value.inputs[0], has_spare, depth + 1) else -1


def _is_negatable(value: Value, has_spare: bool, depth: int) -> bool:
    """`has_spare` allows one instruction more."""
    if not isinstance(value, Instruction):
        return is_plain_constant(value)
    if negated_operand(value) is not None:
        return True
    if value.use_count != 1:
        return has_spare and _negates_by_itself(value)
    if _negates_by_itself(value):
        return True
    if depth >= _MAX_DEPTH:
        return False
    if _are_negatable(value, _carriers(value), has_spare, depth):
        return True
    match value.opcode:
        case op.MUL:
            return _negatable_operand(value, has_spare, depth) >= 0
        case op.SELECT:
            return _has_opposite_arms(value)
        case op.ADD | op.OR:
            return has_spare and len(_carriers(value)) > 0 and _negatable_operand(value, has_spare, depth) >= 0
        case op.SHL | op.XOR:
            return has_spare and depth == 0 and is_plain_constant(value.inputs[1]) and _pays_for_itself(value)
    return False


def _pays_for_itself(value: Instruction) -> bool:
    """Under a multiplication, a negated shift or xor would only be turned back."""
    user = value.sole_user()
    return user is not None and user.opcode == op.SUB


def _negate(worklist: Worklist, value: Value, has_spare: bool, depth: int) -> Value:
    """Each new instruction stands before the one that it negates, and has none of its flags."""
    zero = constants.integer(value.type, 0)
    if isinstance(value, Constant):
        folded = fold_binary(op.SUB, zero, value, worklist.layout)
        assert folded is not None
        return folded
    assert isinstance(value, Instruction)
    original = negated_operand(value)
    if original is not None:
        return original
    if _negates_by_itself(value):
        return _negate_by_itself(worklist, value)
    operands = list(value.inputs)
    opcode = op.ADD if value.opcode == op.OR else int(value.opcode)
    carriers = _carriers(value)
    if _are_negatable(value, carriers, has_spare, depth):
        for index in carriers:
            operands[index] = _negate(worklist, operands[index], has_spare and len(carriers) == 1, depth + 1)
    elif opcode == op.SELECT:
        # The old negation may have flags or poison lanes, which did no harm only in the old arm.
        plain = 2 if negated_operand(operands[1]) is operands[2] else 1
        operands[3 - plain] = operands[plain]
        operands[plain] = worklist.builder(value).binary(op.SUB, zero, operands[plain])
    elif opcode == op.SHL:
        factor = worklist.builder(value).binary(op.SHL, constants.integer(value.type, -1), operands[1])
        return rebuilt(worklist, value, op.MUL, [operands[0], factor])
    elif opcode == op.XOR:
        inverted = rebuilt(worklist, value, op.XOR, [operands[0], worklist.builder(value).invert(operands[1])])
        return rebuilt(worklist, value, op.ADD, [inverted, constants.integer(value.type, 1)])
    else:
        chosen = _negatable_operand(value, has_spare, depth)
        operands[chosen] = _negate(worklist, operands[chosen], has_spare, depth + 1)
        if opcode == op.ADD:
            return rebuilt(worklist, value, op.SUB, [operands[chosen], operands[1 - chosen]])
    return rebuilt(worklist, value, opcode, operands)


def _negate_by_itself(worklist: Worklist, value: Instruction) -> Value:
    operands = list(value.inputs)
    opcode = value.opcode
    match opcode:
        case op.ADD:
            return worklist.builder(value).invert(operands[0])
        case op.XOR:
            return rebuilt(worklist, value, op.ADD, [operands[0], constants.integer(value.type, 1)])
        case op.SUB:
            return rebuilt(worklist, value, op.SUB, [operands[1], operands[0]])
        case op.CALL:
            return worklist.builder(value).intrinsic(value.operation, value.type, [operands[1], operands[0]])
        case op.ZEXT | op.SEXT:
            return rebuilt(worklist, value, op.ZEXT + op.SEXT - opcode, operands)
        case op.LSHR | op.ASHR:
            opcode = op.LSHR + op.ASHR - opcode
        case _:
            for index in range(1, len(operands)):
                operands[index] = _negate(worklist, operands[index], False, 0)
    return rebuilt(worklist, value, opcode, operands, value.flags & fl.EXACT)
