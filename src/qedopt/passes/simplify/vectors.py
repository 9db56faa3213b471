"""Lanes and shuffles that come to a value which is already there."""

from __future__ import annotations

from typing import Final

from qedopt.analysis.patterns import as_operation
from qedopt.evaluate.fold_vectors import is_out_of_range
from qedopt.ir import constants, intrinsics
from qedopt.ir import opcodes as op
from qedopt.ir.builder import shuffle_indices
from qedopt.ir.constants import Constant, ConstantAggregate, ConstantInt, Poison
from qedopt.ir.instruction import Instruction
from qedopt.ir.types import Type
from qedopt.ir.values import Value
from qedopt.passes.simplify.aggregates import may_stand_for

# Longer vectors are not looked at lane by lane.
MAX_LANES: Final = 256
_MAX_STEPS: Final = 64
# For a search that follows every lane.
_MAX_SEARCH_STEPS: Final = 6
POISON_LANE: Final = -1


def has_few_lanes(type: Type) -> bool:
    return type.is_vector and not type.scalable and type.count <= MAX_LANES


def lane_index(access: Instruction) -> int:
    """The lane of an extractelement or insertelement, if it is constant and sure to be there, or else -1."""
    index = access.inputs[-1]
    return index.value if isinstance(index, ConstantInt) and index.value < access.inputs[0].type.count else -1


def picked_lane(shuffle: Instruction, lane: int) -> int:
    mask = shuffle.inputs[2]
    picked = constants.element(mask, lane) if isinstance(mask, Constant) else None
    return picked.value if isinstance(picked, ConstantInt) else POISON_LANE


def step_back(vector: Value, lane: int) -> tuple[Value, int]:
    """Where a shuffle, or an insert into another lane, takes the lane from. Anything else gives the vector itself."""
    if isinstance(vector, Instruction):
        if vector.opcode == op.INSERTELEMENT:
            if lane_index(vector) >= 0 and lane_index(vector) != lane:
                return vector.inputs[0], lane
        elif vector.opcode == op.SHUFFLEVECTOR:
            picked = picked_lane(vector, lane)
            if picked == POISON_LANE:
                return constants.poison(vector.type), lane
            count = vector.inputs[0].type.count
            return vector.inputs[picked // count], picked % count
    return vector, lane


def lane_origin(vector: Value, lane: int) -> tuple[Value, int]:
    for _turn in range(_MAX_STEPS):
        earlier, lane = step_back(vector, lane)
        if earlier is vector:
            break
        vector = earlier
    return vector, lane


def find_lane(vector: Value, lane: int) -> Value | None:
    """The scalar in a lane, if it exists as a value."""
    source, position = lane_origin(vector, lane)
    if isinstance(source, Constant):
        return constants.element(source, position)
    if not isinstance(source, Instruction):
        return None
    return source.inputs[1] if source.opcode == op.INSERTELEMENT and lane_index(source) == position else None


def splat_lane(shuffle: Instruction) -> int:
    """The one lane that a shuffle puts wherever it does not put poison, or -1."""
    mask = shuffle.inputs[2]
    if isinstance(mask, ConstantInt):
        return mask.value
    picked = [lane for lane in shuffle_indices(mask) if lane >= 0] if isinstance(mask, ConstantAggregate) else []
    return picked[0] if picked and picked.count(picked[0]) == len(picked) else -1


def splat_scalar(vector: Value) -> Value | None:
    """The scalar in every lane that is not poison."""
    if isinstance(vector, Constant):
        return None if isinstance(vector, ConstantAggregate) else constants.element(vector, 0)
    if isinstance(vector, Instruction) and vector.opcode == op.SHUFFLEVECTOR:
        lane = splat_lane(vector)
        return find_lane(vector.inputs[0], lane) if 0 <= lane < vector.inputs[0].type.count else None
    return None


def is_full_splat(vector: Value) -> bool:
    """Are all lanes the same, so that it does not matter which one is read?"""
    if isinstance(vector, Instruction):
        return vector.opcode == op.SHUFFLEVECTOR and isinstance(vector.inputs[2], ConstantInt)
    return splat_scalar(vector) is not None


def simplify_extractelement(extract: Instruction) -> Value | None:
    vector = extract.inputs[0]
    if is_out_of_range(vector.type, extract.inputs[1]):
        return constants.poison(extract.type)
    if lane_index(extract) >= 0:
        return find_lane(vector, lane_index(extract))
    insert = as_operation(vector, op.INSERTELEMENT)
    if insert is not None and insert.inputs[2] is extract.inputs[1]:
        return insert.inputs[1]
    return splat_scalar(vector)


def simplify_insertelement(insert: Instruction) -> Value | None:
    vector = insert.inputs[0]
    scalar = insert.inputs[1]
    if is_out_of_range(vector.type, insert.inputs[2]):
        return constants.poison(insert.type)
    if may_stand_for(vector, scalar) or (is_full_splat(vector) and splat_scalar(vector) is scalar):
        return vector
    if lane_index(insert) >= 0 and find_lane(vector, lane_index(insert)) is scalar:
        return vector
    extract = as_operation(scalar, op.EXTRACTELEMENT)
    if extract is not None and extract.inputs[0] is vector and extract.inputs[1] is insert.inputs[2]:
        return vector
    return None


def _holds_in_place(source: Value, vector: Value, lane: int) -> bool:
    """Does the lane of `vector` come from the same lane of `source`, or is it poison?"""
    position = lane
    for _turn in range(_MAX_SEARCH_STEPS + 1):
        if vector is source and position == lane:
            return True
        earlier, position = step_back(vector, position)
        if earlier is vector:
            break
        vector = earlier
    return isinstance(vector, Constant) and isinstance(constants.element(vector, position), Poison)


def same_in_lanes(vector: Value, lanes: int) -> Value | None:
    """An earlier vector that can stand for this one in those lanes, of which there is at least one."""
    wanted = [lane for lane in range(vector.type.count) if lanes >> lane & 1]
    for first in wanted:
        if isinstance(find_lane(vector, first), Poison):
            continue
        source = vector
        position = first
        for _turn in range(_MAX_SEARCH_STEPS):
            earlier, position = step_back(source, position)
            if earlier is source:
                break
            source = earlier
            if position == first and source.type is vector.type:
                if all(_holds_in_place(source, vector, lane) for lane in wanted):
                    return source
        break
    return None


def simplify_shuffle(shuffle: Instruction) -> Value | None:
    type = shuffle.type
    if constants.is_undef_or_poison(shuffle.inputs[2]):
        return constants.poison(type)
    scalar = splat_scalar(shuffle)
    if isinstance(scalar, Constant) and isinstance(shuffle.inputs[2], ConstantInt):
        return constants.splat(type, scalar)
    picked = shuffle_indices(shuffle.inputs[2]) if has_few_lanes(type) else [0]
    for side in range(2):
        source = shuffle.inputs[side]
        if source.type is type and is_full_splat(source) and (type.scalable or has_few_lanes(type)):
            if all(lane < 0 or lane // type.count == side for lane in picked):
                return source
    if not has_few_lanes(type):
        return None
    known: list[Constant] = []
    for lane in range(type.count):
        found = find_lane(shuffle, lane)
        if not isinstance(found, Constant):
            return same_in_lanes(shuffle, (1 << type.count) - 1)
        known.append(found)
    return constants.aggregate(type, known)


def simplify_vector_call(call: Instruction) -> Value | None:
    operation = call.operation
    operands = call.inputs
    if operation == intrinsics.VECTOR_REVERSE:
        inner = as_operation(operands[0], operation)
        if inner is not None:
            return inner.inputs[0]
        return operands[0] if is_full_splat(operands[0]) else None
    if operation == intrinsics.VECTOR_EXTRACT:
        inner = as_operation(operands[0], intrinsics.VECTOR_INSERT)
        if inner is not None and inner.inputs[2] is operands[1] and inner.inputs[1].type is call.type:
            return inner.inputs[1]
        return operands[0] if operands[0].type is call.type else None
    if operation == intrinsics.VECTOR_INSERT:
        inner = as_operation(operands[1], intrinsics.VECTOR_EXTRACT)
        if inner is not None and inner.inputs[1] is operands[2] and inner.inputs[0].type is call.type:
            whole = inner.inputs[0]
            return whole if whole is operands[0] or may_stand_for(whole, operands[0]) else None
        return operands[1] if operands[1].type is call.type else None
    if operation == intrinsics.MASKED_LOAD or operation == intrinsics.MASKED_GATHER:
        return operands[2] if constants.is_zero(operands[1]) or constants.is_undef_or_poison(operands[1]) else None
    return None
