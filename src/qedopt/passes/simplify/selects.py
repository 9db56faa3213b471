"""Selects that need not choose, and operations that give the same for both arms of a select."""

from __future__ import annotations

from qedopt.analysis.compares import implied_by_branches
from qedopt.analysis.definedness import never_poison
from qedopt.analysis.patterns import inverted_operand, is_integer
from qedopt.ir import constants, types
from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir.constants import Constant, ConstantAggregate, Poison, Undef
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value
from qedopt.passes.simplify.bit_equalities import bitwise_covering_arm
from qedopt.passes.simplify.equalities import equal_covering_arm
from qedopt.passes.simplify.guards import value_under
from qedopt.passes.simplify.supposing import simplify_with


def simplify_select(select: Instruction) -> Value | None:
    condition = select.inputs[0]
    is_local = isinstance(condition, Instruction) and condition.use_count == 1 and condition.block is select.block
    if condition.type is types.I1 and not is_local and not condition.is_constant:
        truth = implied_by_branches(condition, select)
        if truth is not None:
            return select.inputs[1 if truth else 2]
    return _merge_lanes(select.inputs[1], select.inputs[2]) or covering_arm(select, [], False)


def covering_arm(select: Instruction, flagged: list[Instruction], may_drop_flags: bool) -> Value | None:
    """An arm that is right on the other side of the condition too, once those in `flagged` lose their flags."""
    found = equal_covering_arm(select, flagged, may_drop_flags)
    if found is not None:
        return found
    flagged.clear()
    found = bitwise_covering_arm(select, flagged)
    if found is not None and (may_drop_flags or not flagged):
        return found
    condition = select.inputs[0]
    if not isinstance(condition, Instruction) or not select.type.is_integer:
        return None
    for index in range(1, 3):
        flagged.clear()
        other = select.inputs[3 - index]
        exact = value_under(other, condition, index == 1, flagged)
        if (may_drop_flags or not flagged) and exact is value_under(select.inputs[index], condition, index == 1, []):
            return other
    return None


def _merge_lanes(first: Value, second: Value) -> Constant | None:
    """Two constant vectors that differ only where one is undef or poison."""
    if not isinstance(first, ConstantAggregate) or not isinstance(second, ConstantAggregate):
        return None
    if not first.type.is_vector:
        return None
    lanes: list[Constant] = []
    for index, lane in enumerate(first.elements):
        other = second.elements[index]
        if lane is other or _is_refined_by(other, lane):
            lanes.append(lane)
        elif _is_refined_by(lane, other):
            lanes.append(other)
        else:
            return None
    return constants.aggregate(first.type, lanes)


def _is_refined_by(lane: Constant, other: Constant) -> bool:
    return isinstance(lane, Poison) or (isinstance(lane, Undef) and never_poison(other))


def value_where(value: Value, condition: Value, truth: bool) -> Value:
    """What the value is where the condition is `truth`, if it is made from the condition itself."""
    if value is condition:
        return constants.boolean(value.type, truth)
    if not isinstance(value, Instruction) or not len(value.inputs):
        return value
    if value.opcode == op.SELECT and value.inputs[0] is condition and value.flags & fl.NSZ == 0:
        return value.inputs[1 if truth else 2]
    if value.opcode == op.ZEXT or value.opcode == op.SEXT:
        is_inverted = inverted_operand(value.inputs[0]) is condition
        if is_inverted or value.inputs[0] is condition:
            return constants.integer(value.type, 0 if truth == is_inverted else 1 if value.opcode == op.ZEXT else -1)
    return value


def operands_where(instruction: Instruction, condition: Value, truth: bool) -> list[Value]:
    return [value_where(operand, condition, truth) for operand in instruction.inputs]


def thread_over_select(instruction: Instruction) -> Value | None:
    """For a binary operation or a compare."""
    for select in instruction.inputs:
        if not isinstance(select, Instruction) or select.opcode != op.SELECT or select.flags & fl.NSZ:
            continue
        condition = select.inputs[0]
        if_true = simplify_with(instruction, operands_where(instruction, condition, True), instruction, condition, True)
        if if_true is None:
            continue
        operands = operands_where(instruction, condition, False)
        if_false = simplify_with(instruction, operands, instruction, condition, False)
        if if_false is None:
            continue
        if if_true is if_false or isinstance(if_false, Poison):
            return if_true
        if isinstance(if_true, Poison):
            return if_false
        if condition.type is instruction.type and is_integer(if_true, -1) and is_integer(if_false, 0):
            return condition
        if if_true is select.inputs[1] and if_false is select.inputs[2]:
            return select
    return None
