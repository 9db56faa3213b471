"""What the vector folds share: reading masks, and making lanes and shuffles."""

from __future__ import annotations

from qedopt.ir import constants, types
from qedopt.ir import opcodes as op
from qedopt.ir.builder import Builder
from qedopt.ir.constants import Constant, Poison
from qedopt.ir.instruction import Instruction
from qedopt.ir.types import Type
from qedopt.ir.values import Value
from qedopt.passes.instcombine.trial import copy_with, is_arithmetic_call
from qedopt.passes.simplify.vectors import POISON_LANE, find_lane


def is_lane_wise(instruction: Instruction) -> bool:
    """Is each lane of the result computed from the same lane of its vector operands?"""
    opcode = instruction.opcode
    if not instruction.type.is_vector:
        return False
    if opcode == op.BITCAST:
        source = instruction.inputs[0].type
        return source.is_vector and source.count == instruction.type.count
    if opcode == op.CALL:
        # Its attributes would not hold of other lanes.
        attributes = instruction.site.attributes
        return is_arithmetic_call(instruction) and not any(parameter.items for parameter in attributes.parameters)
    return opcode >= op.FNEG and opcode <= op.GETELEMENTPTR and opcode != op.FREEZE


def inputs(instruction: Instruction) -> list[Value]:
    """The operands, without a callee."""
    return instruction.arguments if instruction.opcode == op.CALL else list(instruction.inputs)


def redo(builder: Builder, instruction: Instruction, operands: list[Value]) -> Instruction:
    """A lane-wise operation again, on `inputs` with another number of lanes, or on scalars."""
    type = instruction.type.scalar
    for operand in operands:
        if operand.type.is_vector:
            type = operand.type.with_scalar(instruction.type.scalar)
    if instruction.opcode == op.CALL:
        return builder.intrinsic(instruction.operation, type, operands, instruction.flags)
    return builder.insert(copy_with(instruction, operands, type))


def index_of(lane: int) -> Constant:
    return constants.integer(types.I64, lane)


def mask_of(indices: list[int]) -> Constant:
    lanes = [constants.poison(types.I32) if lane < 0 else constants.integer(types.I32, lane) for lane in indices]
    return constants.aggregate(types.vector(types.I32, len(lanes)), lanes)


def permute(builder: Builder, vector: Value, mask: Value) -> Instruction:
    operands = [vector, constants.poison(vector.type), mask]
    return builder.insert(Instruction(op.SHUFFLEVECTOR, mask.type.with_scalar(vector.type.element), operands))


def broadcast(builder: Builder, scalar: Value, type: Type) -> Instruction:
    first = builder.insert_element(constants.poison(type), scalar, index_of(0))
    return permute(builder, first, constants.zero(type.with_scalar(types.I32)))


def as_permutation(value: Value) -> Instruction | None:
    """The value, if it is a shuffle of one vector."""
    if isinstance(value, Instruction) and value.opcode == op.SHUFFLEVECTOR and isinstance(value.inputs[1], Poison):
        return value
    return None


def is_run_from(indices: list[int], start: int) -> bool:
    """Do the lanes that are not poison count up from `start`?"""
    for lane in range(len(indices)):
        if indices[lane] != POISON_LANE and indices[lane] != start + lane:
            return False
    return True


def is_blend(indices: list[int], count: int) -> bool:
    """Does each lane stay in its place, so that the shuffle only chooses between its operands?"""
    for lane in range(len(indices)):
        if indices[lane] != POISON_LANE and indices[lane] % count != lane:
            return False
    return len(indices) == count


def constant_lanes(value: Value) -> list[Constant] | None:
    """A new list of the lanes of a constant."""
    lanes = constants.lanes(value) if isinstance(value, Constant) else None
    return None if lanes is None else lanes.copy()


def is_poison_lane(vector: Value, lane: int) -> bool:
    return isinstance(find_lane(vector, lane), Poison)


def filler(opcode: int, type: Type, is_right: bool) -> Constant:
    """A constant for a lane whose result is not used. A divisor must not be poison, nor a dividend that may meet -1."""
    return constants.integer(type, 1 if is_right else 0) if op.is_division(opcode) else constants.poison(type)
