"""Folding the operations that move lanes, fields and bits about without computing anything."""

from __future__ import annotations

from typing import Final

from qedopt.evaluate import representation
from qedopt.evaluate.fold_lanes import gather, rows_of
from qedopt.evaluate.initializers import is_uniform
from qedopt.evaluate.representation import MAX_ELEMENTS, lane_width, short_lanes, splat_of
from qedopt.ir import constants, types
from qedopt.ir import opcodes as op
from qedopt.ir.constants import Constant, ConstantAggregate, ConstantExpression, ConstantInt, Poison, Undef
from qedopt.ir.layout import DataLayout
from qedopt.ir.types import Type
from qedopt.ir.values import Value

_MAX_DEPTH: Final = 64


def is_out_of_range(type: Type, index: Value) -> bool:
    """Does an access to that lane of a vector give poison? An undef index may be taken to miss, if it can."""
    if isinstance(index, ConstantInt):
        return not type.scalable and index.value >= type.count
    if isinstance(index, Undef):
        # No vector has 2^32 lanes.
        return index.type.width >= 32 if type.scalable else type.count >> index.type.width == 0
    return isinstance(index, Poison)


def fold_extractelement(vector: Constant, index: Constant) -> Constant | None:
    type = vector.type
    if is_out_of_range(type, index):
        return constants.poison(type.element)
    if isinstance(index, Undef):
        index = constants.zero(index.type)
    while isinstance(vector, ConstantExpression) and vector.opcode == op.INSERTELEMENT:
        place = vector.operands[2]
        if not isinstance(place, ConstantInt) or not isinstance(index, ConstantInt):
            return None
        if place.value == index.value:
            return vector.operands[1]
        vector = vector.operands[0]
    if isinstance(index, ConstantInt) and isinstance(vector, ConstantAggregate):
        return vector.elements[index.value]
    return splat_of(vector)


def fold_insertelement(vector: Constant, lane: Constant, index: Constant) -> Constant | None:
    type = vector.type
    if is_out_of_range(type, index):
        return constants.poison(type)
    if isinstance(index, Undef):
        index = constants.zero(index.type)
    if splat_of(vector) is lane:
        return vector
    lanes = short_lanes(vector)
    if lanes is None or not isinstance(index, ConstantInt):
        return constants.expression(op.INSERTELEMENT, type, [vector, lane, index])
    return constants.aggregate(type, [*lanes[: index.value], lane, *lanes[index.value + 1 :]])


def fold_shufflevector(type: Type, first: Constant, second: Constant, selection: Constant) -> Constant | None:
    if constants.is_undef_or_poison(selection):
        return constants.poison(type)
    if constants.is_zero(selection):
        lane = splat_of(constants.expression(op.SHUFFLEVECTOR, type, [first, second, selection]))
        if lane is None:
            lane = fold_extractelement(first, constants.zero(types.I64))
        if lane is None or (type.count > MAX_ELEMENTS and lane.type.is_pointer):
            return None
        return constants.splat(type, lane)
    indices = short_lanes(selection)
    if indices is None:
        return None
    count = first.type.count
    lanes: list[Constant] = []
    for index in indices:
        if isinstance(index, ConstantInt):
            lane = constants.element(first if index.value < count else second, index.value % count)
        else:
            lane = constants.poison(type.element)
        if lane is None:
            return None
        lanes.append(lane)
    return constants.aggregate(type, lanes)


def fold_extractvalue(aggregate: Constant, indices: list[int]) -> Constant | None:
    for index in indices:
        member = constants.element(aggregate, index)
        if member is None:
            return None
        aggregate = member
    return aggregate


def _members(aggregate: Constant) -> list[Constant] | None:
    """A new list of the fields, elements or lanes."""
    if aggregate.type.length > MAX_ELEMENTS or aggregate.type.scalable:
        return None
    found = [constants.element(aggregate, index) for index in range(aggregate.type.length)]
    members = [member for member in found if member is not None]
    return members if len(members) == len(found) else None


def fold_insertvalue(aggregate: Constant, value: Constant, indices: list[int]) -> Constant | None:
    if fold_extractvalue(aggregate, indices) is value:
        return aggregate
    path: list[tuple[Type, list[Constant]]] = []
    for index in indices:
        members = _members(aggregate)
        if members is None:
            return None
        path.append((aggregate.type, members))
        aggregate = members[index]
    for index in reversed(indices):
        type, members = path.pop()
        members[index] = value
        value = constants.aggregate(type, members)
    return value


def fold_select(condition: Constant, if_true: Constant, if_false: Constant) -> Constant | None:
    if isinstance(condition, ConstantInt):
        return if_true if condition.value else if_false
    if isinstance(condition, Poison):
        return constants.poison(if_true.type)
    if isinstance(condition, Undef):
        return if_true if constants.is_undef_or_poison(if_true) else if_false
    if if_true is if_false or isinstance(if_false, Poison):
        return if_true
    if isinstance(if_true, Poison):
        return if_false
    if isinstance(if_true, Undef) and fold_freeze(if_false) is if_false:
        return if_false
    if isinstance(if_false, Undef) and fold_freeze(if_true) is if_true:
        return if_true
    rows = rows_of([condition, if_true, if_false]) if condition.type.is_vector else None
    if rows is None:
        return None
    folded = [fold_select(row[0], row[1], row[2]) for row in rows]
    lanes = [lane for lane in folded if lane is not None]
    return gather(if_true.type, lanes) if len(lanes) == len(folded) else None


def fold_freeze(value: Constant, depth: int = 0) -> Constant | None:
    """Undef and poison become zero. An expression stays as it is if it cannot be poison."""
    if constants.is_undef_or_poison(value):
        return constants.zero(value.type) if value.type.kind <= types.STRUCT else None
    if depth > _MAX_DEPTH:
        return None
    if isinstance(value, ConstantExpression):
        if value.flags or value.in_range or value.opcode in (op.EXTRACTELEMENT, op.INSERTELEMENT, op.SHUFFLEVECTOR):
            return None
        for operand in value.operands:
            if fold_freeze(operand, depth + _MAX_DEPTH // 8) is not operand:
                return None
    if not isinstance(value, ConstantAggregate):
        return value
    frozen = [fold_freeze(member, depth + 1) for member in value.elements]
    members = [member for member in frozen if member is not None]
    if len(members) != len(frozen):
        return None
    return value if members == value.elements else constants.aggregate(value.type, members)


def fold_bitcast(value: Constant, type: Type, layout: DataLayout) -> Constant | None:
    while isinstance(value, ConstantExpression) and value.opcode == op.BITCAST:
        # Going through wider lanes may spread poison, so leaving them out only makes the value more defined.
        value = value.operands[0]
    source = value.type
    if source is type:
        return value
    if source.kind > types.VECTOR or type.kind > types.VECTOR:
        return None
    if isinstance(value, Poison):
        return constants.poison(type)
    if is_uniform(value):
        return constants.undef(type) if isinstance(value, Undef) else constants.zero(type)
    if source.scalar is types.PPC_FP128 or type.scalar is types.PPC_FP128:
        return None
    rows = rows_of([value]) if source.is_vector or type.is_vector else None
    if rows is not None and lane_width(source, layout) == lane_width(type, layout):
        folded = [fold_bitcast(row[0], type.scalar, layout) for row in rows]
        return gather(type, [lane for lane in folded if lane is not None])
    concrete = representation.value_of(value, layout)
    if concrete is not None and type.count <= MAX_ELEMENTS:
        bits = representation.to_bits(concrete, source, layout)
        return representation.constant_of(representation.from_bits(bits, type, layout), type, layout)
    if isinstance(value, ConstantInt) and type.is_integer and value.signed == -1:
        return constants.integer(type, -1)
    return constants.expression(op.BITCAST, type, [value])
