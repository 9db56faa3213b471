"""extractelement: read the lane where it comes from, or compute that lane alone."""

from __future__ import annotations

from typing import Final

from qedopt.analysis.definedness import never_undef
from qedopt.analysis.demanded import demanded_lanes
from qedopt.analysis.patterns import as_operation
from qedopt.ir import constants, intrinsics, types
from qedopt.ir import opcodes as op
from qedopt.ir.builder import Builder
from qedopt.ir.constants import ConstantInt
from qedopt.ir.instruction import Instruction
from qedopt.ir.types import Type
from qedopt.ir.values import Value
from qedopt.passes.instcombine.phis import make_phi
from qedopt.passes.instcombine.vectors.building import index_of, inputs, is_lane_wise, redo
from qedopt.passes.instcombine.vectors.demanded_lanes import trim, trim_operand
from qedopt.passes.simplify.vectors import find_lane, has_few_lanes, lane_index, lane_origin, splat_lane, splat_scalar
from qedopt.passes.worklist import Worklist

_MAX_DEPTH: Final = 4


def widen_index(worklist: Worklist, access: Instruction) -> Value | None:
    """A constant index is an i64, so that equal ones look alike."""
    index = access.inputs[-1]
    if not isinstance(index, ConstantInt) or index.type is types.I64 or index.value >> 64:
        return None
    access.set_operand(len(access.inputs) - 1, index_of(index.value))
    return worklist.did("lane index", access)


def combine_extractelement(worklist: Worklist, extract: Instruction) -> Value | None:
    vector = extract.inputs[0]
    if not isinstance(vector, Instruction):
        return widen_index(worklist, extract)
    lane = lane_index(extract)
    source, position = lane_origin(vector, lane) if lane >= 0 else (vector, lane)
    if source is vector and vector.opcode == op.SHUFFLEVECTOR and 0 <= splat_lane(vector) < vector.inputs[0].type.count:
        source, position = vector.inputs[0], splat_lane(vector)
    if source is not vector:
        return worklist.did("lane at its origin", worklist.builder(extract).extract_element(source, index_of(position)))
    found = widen_index(worklist, extract) or _scalarize(worklist, extract, vector)
    if found is not None or lane < 0:
        return found
    if vector.operation == intrinsics.STEPVECTOR and lane >> extract.type.width == 0:
        return worklist.did("lane of stepvector", constants.integer(extract.type, lane))
    if not has_few_lanes(vector.type):
        return None
    if vector.opcode == op.BITCAST:
        found = _extract_bits(worklist, extract, vector, lane)
    elif vector.opcode == op.PHI:
        found = _scalarize_recurrence(worklist, extract, vector)
    if found is not None:
        return found
    if vector.use_count == 1:
        is_trimmed = trim_operand(worklist, extract, 0, 1 << lane)
    else:
        is_trimmed = trim(worklist, vector, demanded_lanes(vector))
    return worklist.did("unused lanes", extract) if is_trimmed else None


def _is_cheap(vector: Value, lane: int, depth: int) -> bool:
    """Would an extractelement of it go away, or take the vector operation with it?"""
    if (find_lane(vector, lane) if lane >= 0 else splat_scalar(vector)) is not None:
        return True
    if not isinstance(vector, Instruction):
        return False
    if vector.opcode == op.SHUFFLEVECTOR and vector.use_count == 1 and vector.type.scalable:
        return True
    if lane >= 0 and (
        vector.operation == intrinsics.STEPVECTOR or (vector.opcode == op.INSERTELEMENT and lane_index(vector) >= 0)
    ):
        return True
    if vector.use_count != 1 or depth > _MAX_DEPTH:
        return False
    return vector.opcode == op.LOAD or (is_lane_wise(vector) and _is_worth_scalarizing(vector, lane, depth + 1))


def _is_worth_scalarizing(vector: Instruction, lane: int, depth: int) -> bool:
    # A lane that is not there would be a poison divisor.
    if op.is_division(vector.opcode) and lane < 0:
        return False
    costly = 0
    for operand in inputs(vector):
        costly += operand.type.is_vector and not _is_cheap(operand, lane, depth)
    return costly <= 1


def _scalarize(worklist: Worklist, extract: Instruction, vector: Instruction) -> Value | None:
    if vector.use_count != 1 or not is_lane_wise(vector) or not _is_worth_scalarizing(vector, lane_index(extract), 0):
        return None
    if vector.opcode == op.BITCAST and not _is_cheap(vector.inputs[0], lane_index(extract), _MAX_DEPTH + 1):
        return None
    index = extract.inputs[1]
    # Each read of an undef index may pick another lane, which only a splat does not show.
    varying = [part for part in inputs(vector) if part.type.is_vector and splat_scalar(part) is None]
    if len(varying) > 1 and not never_undef(index, extract):
        return None
    builder = worklist.builder(extract)
    lanes = [builder.extract_element(part, index) if part.type.is_vector else part for part in inputs(vector)]
    return worklist.did("compute one lane", redo(builder, vector, lanes))


def cast_bits(builder: Builder, value: Value, type: Type) -> Value:
    return value if value.type is type else builder.cast(op.BITCAST, value, type)


def _extract_bits(worklist: Worklist, extract: Instruction, cast: Instruction, lane: int) -> Value | None:
    """A lane of a bitcast from a scalar, or from a wider lane that is at hand, is a shift and a trunc."""
    source = cast.inputs[0]
    width = extract.type.width
    if extract.type.is_pointer or source.type.width % width or source.type.scalar.kind > types.FLOATING:
        return None
    parts = source.type.width // width
    wide = find_lane(source, lane // parts) if source.type.is_vector else source
    if wide is None:
        return None
    part = parts - 1 - lane % parts if worklist.layout.big_endian else lane % parts
    cost = (part > 0) + (parts > 1) * (1 + wide.type.is_floating + extract.type.is_floating)
    saved = 1 + (cast.use_count == 1) * (1 + (source.type.is_vector and source.use_count == 1))
    if cost > saved or (part > 0 and wide is source and not worklist.layout.is_native_width(wide.type.width)):
        return None
    builder = worklist.builder(extract)
    if parts > 1:
        wide = cast_bits(builder, wide, types.integer(wide.type.width))
        if part:
            wide = builder.binary(op.LSHR, wide, constants.integer(wide.type, part * width))
        wide = builder.cast(op.TRUNC, wide, types.integer(width))
    return worklist.did("lane of a bitcast", cast_bits(builder, wide, extract.type))


def _scalarize_recurrence(worklist: Worklist, extract: Instruction, phi: Instruction) -> Value | None:
    """A vector that goes round a loop, of which only one lane is ever read."""
    index = extract.inputs[1]
    readers: list[Instruction] = []
    update: Instruction | None = None
    for user in phi.users():
        if user.opcode == op.EXTRACTELEMENT and user.inputs[1] is index:
            readers.append(user)
        elif update is None and op.is_binary(user.opcode) and user.sole_user() is phi:
            update = user
        else:
            return None
    if update is None or not _is_worth_scalarizing(update, lane_index(extract), 0):
        return None
    for position in range(len(phi.inputs)):
        way_in = phi.incoming[position].terminator
        if way_in.opcode > op.SWITCH or phi.incoming.count(way_in.block) > 1:
            return None
    scalar = make_phi(worklist, phi, [constants.poison(extract.type) for _ in phi.inputs])
    for position in range(len(phi.inputs)):
        value = phi.inputs[position]
        if value is update:
            builder = worklist.builder(update)
            lanes: list[Value] = [
                scalar if part is phi else builder.extract_element(part, index) for part in update.inputs
            ]
            scalar.set_operand(position, redo(builder, update, lanes))
        else:
            scalar.set_operand(
                position, worklist.builder(phi.incoming[position].terminator).extract_element(value, index)
            )
    for reader in readers:
        worklist.replace(reader, scalar)
    worklist.push(phi)
    return worklist.did("one lane round a loop", scalar)


def extracted_lane(value: Value) -> Instruction | None:
    """The value, if it is an extractelement of a known lane."""
    extract = as_operation(value, op.EXTRACTELEMENT)
    return (
        extract if extract is not None and lane_index(extract) >= 0 and has_few_lanes(extract.inputs[0].type) else None
    )
