"""Bit casts between vectors, and between vectors and scalars."""

from __future__ import annotations

from typing import Final

from qedopt.analysis.patterns import as_operation
from qedopt.ir import constants, intrinsics, types
from qedopt.ir import opcodes as op
from qedopt.ir.builder import shuffle_indices
from qedopt.ir.constants import ConstantInt
from qedopt.ir.instruction import Instruction
from qedopt.ir.types import Type
from qedopt.ir.values import Value
from qedopt.passes.instcombine.vectors.building import as_permutation, index_of, is_run_from, mask_of, permute
from qedopt.passes.instcombine.vectors.extracts import cast_bits, extracted_lane
from qedopt.passes.simplify.vectors import POISON_LANE, has_few_lanes, lane_index
from qedopt.passes.worklist import Worklist

_MAX_DEPTH: Final = 12
# A wider integer is handled worse than the lanes are.
_MAX_WIDTH: Final = 64


def _cast_from(value: Value, type: Type) -> Value | None:
    """The x of a `bitcast x` from that type, with no other use."""
    cast = as_operation(value, op.BITCAST)
    return cast.inputs[0] if cast is not None and cast.use_count == 1 and cast.inputs[0].type is type else None


def combine_bitcast(worklist: Worklist, cast: Instruction) -> Value | None:
    source = cast.inputs[0]
    if not isinstance(source, Instruction) or cast.type.kind > types.VECTOR or source.type.kind > types.VECTOR:
        return None
    if source.opcode == op.BITCAST:
        worklist.set_operand(cast, 0, source.inputs[0])
        return worklist.did("cast once", cast)
    if source.opcode == op.INSERTELEMENT and has_few_lanes(source.type) and source.type.count == 1:
        return worklist.did("cast the only lane", cast_bits(worklist.builder(cast), source.inputs[1], cast.type))
    if source.use_count != 1 or cast.type.is_pointer:
        return None
    if source.opcode == op.SHUFFLEVECTOR:
        return _cast_shuffle(worklist, cast, source)
    if source.opcode == op.EXTRACTELEMENT and cast.type.is_vector and has_few_lanes(source.inputs[0].type):
        if source.inputs[0].type.count == 1:
            return worklist.did("cast the only lane", cast_bits(worklist.builder(cast), source.inputs[0], cast.type))
    if source.opcode == op.EXTRACTELEMENT and not cast.type.is_vector and as_operation(source.inputs[0], op.BITCAST):
        builder = worklist.builder(cast)
        recast = builder.cast(op.BITCAST, source.inputs[0], source.inputs[0].type.with_scalar(cast.type))
        return worklist.did("cast before extract", builder.extract_element(recast, source.inputs[1]))
    found = _cast_operands(worklist, cast, source)
    if found is None and source.type.kind == types.INTEGER and has_few_lanes(cast.type):
        return _resize_vector(worklist, cast, source) or _assemble(worklist, cast, source)
    return found


def _cast_operands(worklist: Worklist, cast: Instruction, source: Instruction) -> Value | None:
    """Logic or a select, of which one operand came from the type that the result goes to."""
    type = cast.type
    if source.opcode == op.SELECT:
        condition = source.inputs[0].type
        if type.is_vector != source.type.is_vector or (condition.is_vector and condition.count != type.count):
            return None
    elif not (op.AND <= source.opcode <= op.XOR and type.is_vector and type.is_integer and source.type.is_vector):
        return None
    first = 1 if source.opcode == op.SELECT else 0
    if _cast_from(source.inputs[first], type) is None and _cast_from(source.inputs[first + 1], type) is None:
        return None
    builder = worklist.builder(cast)
    left = builder.cast(op.BITCAST, source.inputs[first], type)
    right = builder.cast(op.BITCAST, source.inputs[first + 1], type)
    result = builder.select(source.inputs[0], left, right) if first else builder.binary(source.opcode, left, right)
    return worklist.did("cast the operands", result)


def _scaled(indices: list[int], count: int) -> list[int] | None:
    """The same moves of bits, as a mask with `count` lanes."""
    if count % len(indices) == 0:
        parts = count // len(indices)
        return [POISON_LANE if lane < 0 else lane * parts + part for lane in indices for part in range(parts)]
    if len(indices) % count:
        return None
    parts = len(indices) // count
    scaled: list[int] = []
    for start in range(0, len(indices), parts):
        group = indices[start : start + parts]
        wide = max(group) // parts
        if not is_run_from(group, wide * parts):
            return None
        scaled.append(wide)
    return scaled


def _cast_shuffle(worklist: Worklist, cast: Instruction, shuffle: Instruction) -> Value | None:
    type = cast.type
    first = shuffle.inputs[0]
    if not has_few_lanes(shuffle.type) or not has_few_lanes(first.type):
        return None
    indices = shuffle_indices(shuffle.inputs[2])
    if type.is_vector:
        inner = as_operation(first, op.BITCAST) or as_operation(shuffle.inputs[1], op.BITCAST)
        if inner is None or not has_few_lanes(type) or not inner.inputs[0].type.is_vector:
            return None
        original = inner.inputs[0].type
        scaled = _scaled(indices, type.count) if original.element is type.element else None
        if scaled is None:
            return None
        builder = worklist.builder(cast)
        left = builder.cast(op.BITCAST, first, original)
        right = builder.cast(op.BITCAST, shuffle.inputs[1], original)
        return worklist.did("shuffle before cast", builder.shuffle(left, right, scaled))
    count = len(indices)
    if as_permutation(shuffle) is None or type.width > _MAX_WIDTH:
        return None
    if count == first.type.count and type.is_integer and indices == list(range(count - 1, -1, -1)):
        layout = worklist.layout
        is_bytes = first.type.width == layout.byte_width and count % 2 == 0 and layout.is_native_width(type.width)
        if is_bytes or first.type.width == 1:
            builder = worklist.builder(cast)
            reversal = intrinsics.BSWAP if is_bytes else intrinsics.BITREVERSE
            return worklist.did(
                "reverse as a scalar", builder.intrinsic(reversal, type, [builder.cast(op.BITCAST, first, type)])
            )
    start = indices[0]
    if (
        start < 0
        or start % count
        or first.type.count % count
        or not is_run_from(indices, start)
        or POISON_LANE in indices
    ):
        return None
    builder = worklist.builder(cast)
    wide = builder.cast(op.BITCAST, first, types.vector(type, first.type.count // count))
    return worklist.did("lanes as one wider lane", builder.extract_element(wide, index_of(start // count)))


def shuffle_through_cast(worklist: Worklist, shuffle: Instruction, indices: list[int]) -> Value | None:
    """Two shuffles with a cast between them, which together leave the lanes in place or make a splat."""
    cast = as_operation(shuffle.inputs[0], op.BITCAST)
    inner = None if cast is None else as_permutation(cast.inputs[0])
    if cast is None or inner is None or as_permutation(shuffle) is None or cast.use_count != 1:
        return None
    if cast.type is not shuffle.type or inner.type is not inner.inputs[0].type or not has_few_lanes(inner.type):
        return None
    scaled = _scaled(indices, inner.type.count)
    if scaled is None:
        return None
    first = shuffle_indices(inner.inputs[2])
    merged = [POISON_LANE if lane < 0 else first[lane] for lane in scaled]
    if not is_run_from(merged, 0) and len(set(merged) - {POISON_LANE}) > 1:
        return None
    builder = worklist.builder(shuffle)
    moved = permute(builder, inner.inputs[0], mask_of(merged))
    return worklist.did("merge shuffles", builder.cast(op.BITCAST, moved, shuffle.type))


def _resize_vector(worklist: Worklist, cast: Instruction, resize: Instruction) -> Value | None:
    """A trunc or zext between two casts drops lanes, or adds zero ones."""
    inner = as_operation(resize.inputs[0], op.BITCAST) if resize.opcode in (op.TRUNC, op.ZEXT) else None
    if inner is None or not has_few_lanes(inner.inputs[0].type) or inner.inputs[0].type.width != cast.type.width:
        return None
    builder = worklist.builder(cast)
    vector = cast_bits(builder, inner.inputs[0], inner.inputs[0].type.with_scalar(cast.type.element))
    count = vector.type.count
    start = count - cast.type.count if worklist.layout.big_endian else 0
    indices = [start + lane if 0 <= start + lane < count else count for lane in range(cast.type.count)]
    return worklist.did("resize as a shuffle", builder.shuffle(vector, constants.zero(vector.type), indices))


def _collect_lanes(value: Value, shift: int, limit: int, width: int, lanes: list[Value | None], depth: int) -> bool:
    """Find the lanes that `value << shift` sets, of which only the bits below `limit` count."""
    if constants.is_zero(value) or shift >= limit:
        return True
    if isinstance(value, ConstantInt) and value.type.width > width:
        for part in range(0, value.type.width, width):
            piece = constants.integer(types.integer(width), value.value >> part)
            if not _collect_lanes(piece, shift + part, limit, width, lanes, depth):
                return False
        return True
    if value.type.width == width and not value.type.is_vector:
        is_free = lanes[shift // width] is None
        lanes[shift // width] = value
        return is_free
    if not isinstance(value, Instruction) or value.use_count != 1 or depth > _MAX_DEPTH or value.type.width % width:
        return False
    operands = value.inputs
    limit = min(limit, shift + value.type.width)
    if value.opcode == op.ZEXT:
        return operands[0].type.width % width == 0 and _collect_lanes(
            operands[0], shift, limit, width, lanes, depth + 1
        )
    if value.opcode == op.OR:
        return all(_collect_lanes(operand, shift, limit, width, lanes, depth + 1) for operand in operands)
    amount = operands[1] if value.opcode == op.SHL else None
    if isinstance(amount, ConstantInt) and amount.value % width == 0:
        return _collect_lanes(operands[0], shift + amount.value, limit, width, lanes, depth + 1)
    return False


def _assemble(worklist: Worklist, cast: Instruction, source: Instruction) -> Value | None:
    """An integer that is put together from lanes by shifts."""
    lanes: list[Value | None] = [None] * cast.type.count
    if len(lanes) == 1 or not _collect_lanes(source, 0, source.type.width, cast.type.width, lanes, 0):
        return None
    if worklist.layout.big_endian:
        lanes.reverse()
    builder = worklist.builder(cast)
    result: Value = constants.zero(cast.type)
    for index in range(len(lanes)):
        lane = lanes[index]
        if lane is not None:
            result = builder.insert_element(result, cast_bits(builder, lane, cast.type.element), index_of(index))
    return worklist.did("integer as lanes", result)


def trunc_as_lane(worklist: Worklist, trunc: Instruction) -> Value | None:
    """Aligned bits of a vector that was cast to an integer, or of one of its lanes, are a lane of their own."""
    source = trunc.inputs[0]
    if not isinstance(source, Instruction) or source.use_count != 1 or trunc.type.is_vector:
        return None
    shift = 0
    amount = source.inputs[1] if source.opcode == op.LSHR else None
    if isinstance(amount, ConstantInt):
        shift = amount.value
        source = source.inputs[0]
    if not isinstance(source, Instruction) or (source.opcode != op.BITCAST and extracted_lane(source) is None):
        return None
    vector = source.inputs[0]
    width = trunc.type.width
    if not has_few_lanes(vector.type) or source.type.width % width or shift % width or shift >= source.type.width:
        return None
    if source.opcode == op.EXTRACTELEMENT and source.use_count != 1:
        return None
    parts = source.type.width // width
    lane = parts - 1 - shift // width if worklist.layout.big_endian else shift // width
    if source.opcode == op.EXTRACTELEMENT:
        lane += lane_index(source) * parts
    builder = worklist.builder(trunc)
    narrow = cast_bits(builder, vector, types.vector(trunc.type, vector.type.count * vector.type.width // width))
    return worklist.did("trunc as a lane", builder.extract_element(narrow, index_of(lane)))
