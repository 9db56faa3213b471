"""shufflevector. A back end may do an arbitrary mask badly, so two shuffles merge only into one that is no harder."""

from __future__ import annotations

from typing import Final

from qedopt.analysis.patterns import as_operation
from qedopt.analysis.sign_choices import chooses_a_sign, is_shared_choice
from qedopt.domains.bits import mask
from qedopt.evaluate.fold_vectors import fold_shufflevector
from qedopt.ir import constants, intrinsics
from qedopt.ir import opcodes as op
from qedopt.ir.builder import Builder, shuffle_indices
from qedopt.ir.constants import Constant, ConstantExpression, Poison
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value
from qedopt.passes.instcombine.vectors.bit_casts import shuffle_through_cast
from qedopt.passes.instcombine.vectors.blends import blend_operations
from qedopt.passes.instcombine.vectors.building import (
    as_permutation,
    index_of,
    inputs,
    is_blend,
    is_lane_wise,
    is_run_from,
    mask_of,
    permute,
    redo,
)
from qedopt.passes.instcombine.vectors.demanded_lanes import trim
from qedopt.passes.simplify.vectors import POISON_LANE, has_few_lanes, lane_index, splat_lane, step_back
from qedopt.passes.worklist import Worklist

_MAX_DEPTH: Final = 5


def combine_shuffle(worklist: Worklist, shuffle: Instruction) -> Value | None:
    if not has_few_lanes(shuffle.type) or not has_few_lanes(shuffle.inputs[0].type):
        return _splat_operation(worklist, shuffle)
    indices = shuffle_indices(shuffle.inputs[2])
    found = _order_operands(worklist, shuffle, indices)
    if found is not None:
        return found
    if trim(worklist, shuffle, mask(len(indices))):
        return worklist.did("unused lanes", shuffle)
    return (
        _splat_first_lane(worklist, shuffle, indices)
        or _as_insert(worklist, shuffle, indices)
        or _merge(worklist, shuffle, indices)
        or shuffle_through_cast(worklist, shuffle, indices)
        or blend_operations(worklist, shuffle, indices)
        or _shuffle_before_operation(worklist, shuffle, indices)
        or _as_trunc(worklist, shuffle, indices)
        or _narrow_select(worklist, shuffle, indices)
        or _reorder_sources(worklist, shuffle, indices)
    )


def _order_operands(worklist: Worklist, shuffle: Instruction, indices: list[int]) -> Value | None:
    first = shuffle.inputs[0]
    second = shuffle.inputs[1]
    count = first.type.count
    if first is second and not isinstance(first, Poison):
        shuffle.set_operand(2, mask_of([lane if lane < 0 else lane % count for lane in indices]))
        worklist.set_operand(shuffle, 1, constants.poison(first.type))
        return worklist.did("shuffle one vector", shuffle)
    if constants.is_undef_or_poison(second):
        return None
    if constants.is_undef_or_poison(first) or (indices[0] >= count and is_blend(indices, count)):
        shuffle.swap_operands()
        shuffle.set_operand(2, mask_of([lane if lane < 0 else (lane + count) % (2 * count) for lane in indices]))
        return worklist.did("swap shuffled vectors", shuffle)
    return None


def _splat_first_lane(worklist: Worklist, shuffle: Instruction, indices: list[int]) -> Value | None:
    insert = as_operation(shuffle.inputs[0], op.INSERTELEMENT)
    if insert is None or insert.use_count != 1 or lane_index(insert) <= 0 or splat_lane(shuffle) != lane_index(insert):
        return None
    builder = worklist.builder(shuffle)
    first = builder.insert_element(constants.poison(shuffle.type), insert.inputs[1], index_of(0))
    return worklist.did("splat the first lane", permute(builder, first, mask_of([min(lane, 0) for lane in indices])))


def _as_insert(worklist: Worklist, shuffle: Instruction, indices: list[int]) -> Value | None:
    """One operand stays as it is, but for one lane, which gets the scalar that was inserted into the other."""
    count = len(indices)
    for side in range(2):
        insert = as_operation(shuffle.inputs[side], op.INSERTELEMENT)
        if insert is None or insert.type is not shuffle.type or lane_index(insert) < 0:
            continue
        picked = side * count + lane_index(insert)
        if indices.count(picked) == 1:
            rest = [POISON_LANE if lane == picked else lane for lane in indices]
            if is_run_from(rest, (1 - side) * count):
                place = index_of(indices.index(picked))
                moved = worklist.builder(shuffle).insert_element(shuffle.inputs[1 - side], insert.inputs[1], place)
                return worklist.did("shuffle as an insert", moved)
    return None


def _merge(worklist: Worklist, shuffle: Instruction, indices: list[int]) -> Value | None:
    first = as_operation(shuffle.inputs[0], op.SHUFFLEVECTOR)
    second = as_operation(shuffle.inputs[1], op.SHUFFLEVECTOR)
    found: Value | None = None
    if first is not None and second is not None:
        found = _merge_with(worklist, shuffle, indices, [first, second])
    if found is None and first is not None:
        found = _merge_with(worklist, shuffle, indices, [first])
    if found is None and second is not None:
        found = _merge_with(worklist, shuffle, indices, [second])
    return found


def _merge_with(worklist: Worklist, shuffle: Instruction, indices: list[int], inner: list[Instruction]) -> Value | None:
    sources: list[Value] = []
    merged: list[int] = []
    for lane in range(len(indices)):
        source, position = step_back(shuffle, lane)
        if source in inner:
            source, position = step_back(source, position)
        if isinstance(source, Poison):
            merged.append(POISON_LANE)
            continue
        if source not in sources:
            if len(sources) == 2 or (sources and source.type is not sources[0].type) or not has_few_lanes(source.type):
                return None
            sources.append(source)
        merged.append(sources.index(source) * source.type.count + position)
    if not sources or not _is_no_harder(merged, sources[0].type.count, shuffle, inner):
        return None
    other = sources[1] if len(sources) == 2 else constants.poison(sources[0].type)
    return worklist.did("merge shuffles", worklist.builder(shuffle).shuffle(sources[0], other, merged))


def _is_no_harder(merged: list[int], count: int, outer: Instruction, inner: list[Instruction]) -> bool:
    used = [lane for lane in merged if lane >= 0]
    if (
        used.count(used[0]) == len(used)
        or is_blend(merged, count)
        or is_run_from(merged, used[0] - merged.index(used[0]))
    ):
        return True
    outer_indices = shuffle_indices(outer.inputs[2])
    only_resize = True
    for shuffle in inner:
        indices = shuffle_indices(shuffle.inputs[2])
        if indices == merged or (shuffle.use_count == 1 and is_run_from(outer_indices, 0)):
            return True
        only_resize = only_resize and as_permutation(shuffle) is not None and is_run_from(indices, 0)
    return only_resize or merged == outer_indices


def _repeats_a_lane(indices: list[int]) -> bool:
    """Computed apart, the copies could choose different NaNs or zeros."""
    used = [lane for lane in indices if lane >= 0]
    return len(set(used)) < len(used)


def _shuffle_before_operation(worklist: Worklist, shuffle: Instruction, indices: list[int]) -> Value | None:
    """Both operands are the same cast, negation or absolute value."""
    first = shuffle.inputs[0]
    second = shuffle.inputs[1]
    if not isinstance(first, Instruction) or not isinstance(second, Instruction) or not is_lane_wise(first):
        return None
    if first.operation != second.operation or (first.use_count > 1 and second.use_count > 1):
        return None
    if is_shared_choice(first) or is_shared_choice(second):
        return None
    if not op.is_cast(first.opcode) and first.operation != op.FNEG and first.operation != intrinsics.FABS:
        return None
    source = first.inputs[0].type
    if source is not second.inputs[0].type or source.width > first.type.width:
        return None
    if op.is_cast(first.opcode) and len(indices) > source.count:
        return None
    if _repeats_a_lane(indices) and (chooses_a_sign(first) or chooses_a_sign(second)):
        return None
    builder = worklist.builder(shuffle)
    result = redo(builder, first, [builder.shuffle(first.inputs[0], second.inputs[0], indices)])
    result.flags &= second.flags
    return worklist.did("shuffle before operation", result)


def _splat_operation(worklist: Worklist, shuffle: Instruction) -> Value | None:
    """The splat of an operation reads only the first lane of its operands, which need not be splats themselves."""
    operation = shuffle.inputs[0]
    if splat_lane(shuffle) != 0 or not isinstance(operation, Instruction) or operation.use_count != 1:
        return None
    if not op.is_binary(operation.opcode) or op.is_division(operation.opcode):
        return None
    for index in range(2):
        inner = as_permutation(operation.inputs[index])
        if inner is not None and splat_lane(inner) == 0 and inner.inputs[0].type is inner.type:
            worklist.set_operand(operation, index, inner.inputs[0])
            return worklist.did("unused lanes", shuffle)
    return None


def _as_trunc(worklist: Worklist, shuffle: Instruction, indices: list[int]) -> Value | None:
    """It picks the low part of each wider lane."""
    cast = as_operation(shuffle.inputs[0], op.BITCAST)
    if cast is None or not shuffle.type.is_integer:
        return None
    wide = cast.inputs[0].type
    if not wide.is_vector or not wide.is_integer or wide.count != len(indices) or wide.width % shuffle.type.width:
        return None
    parts = wide.width // shuffle.type.width
    for lane in range(len(indices)):
        if indices[lane] >= 0 and indices[lane] != lane * parts + (parts - 1 if worklist.layout.big_endian else 0):
            return None
    return worklist.did("shuffle as a trunc", worklist.builder(shuffle).resize(cast.inputs[0], shuffle.type))


def _narrow_select(worklist: Worklist, shuffle: Instruction, indices: list[int]) -> Value | None:
    """The condition was widened only for the result to be narrowed again."""
    select = as_operation(shuffle.inputs[0], op.SELECT)
    if select is None or select.use_count != 1 or not is_run_from(indices, 0) or len(indices) >= select.type.count:
        return None
    widened = as_permutation(select.inputs[0])
    if widened is None or widened.use_count != 1 or widened.inputs[0].type.count != len(indices):
        return None
    if not is_run_from(shuffle_indices(widened.inputs[2]), 0):
        return None
    builder = worklist.builder(shuffle)
    if_true = permute(builder, select.inputs[1], shuffle.inputs[2])
    if_false = permute(builder, select.inputs[2], shuffle.inputs[2])
    return worklist.did("narrow select", builder.select(widened.inputs[0], if_true, if_false, select.flags))


def _can_reorder(value: Value, indices: list[int], depth: int) -> bool:
    if not value.type.is_vector or not isinstance(value, Instruction):
        return not value.type.is_vector or (value.is_constant and not isinstance(value, ConstantExpression))
    if value.use_count != 1 or depth > _MAX_DEPTH:
        return False
    if value.opcode == op.INSERTELEMENT:
        lane = lane_index(value)
        return lane >= 0 and indices.count(lane) <= 1 and _can_reorder(value.inputs[0], indices, depth + 1)
    if not is_lane_wise(value) or len(indices) > value.type.count:
        return False
    if op.is_division(value.opcode) and POISON_LANE in indices:
        return False
    if value.opcode == op.GETELEMENTPTR and len(value.inputs) > 2 and POISON_LANE in indices:
        return False
    if _repeats_a_lane(indices) and (value.opcode == op.CALL or chooses_a_sign(value)):
        return False
    return all(_can_reorder(operand, indices, depth + 1) for operand in inputs(value))


def _reordered(builder: Builder, value: Value, indices: list[int]) -> Value:
    if not value.type.is_vector:
        return value
    if not isinstance(value, Instruction):
        assert isinstance(value, Constant)
        selection = mask_of(indices)
        type = selection.type.with_scalar(value.type.element)
        return fold_shufflevector(type, value, constants.poison(value.type), selection) or permute(
            builder, value, selection
        )
    if value.opcode != op.INSERTELEMENT:
        return redo(builder, value, [_reordered(builder, operand, indices) for operand in inputs(value)])
    below = _reordered(builder, value.inputs[0], indices)
    if lane_index(value) not in indices:
        return below
    return builder.insert_element(below, value.inputs[1], index_of(indices.index(lane_index(value))))


def _reorder_sources(worklist: Worklist, shuffle: Instruction, indices: list[int]) -> Value | None:
    """A vector that is computed from inserted scalars and constants can be built in the new order at once."""
    source = shuffle.inputs[0]
    if as_permutation(shuffle) is None or source.is_constant or not _can_reorder(source, indices, 0):
        return None
    return worklist.did("build in the new order", _reordered(worklist.builder(shuffle), source, indices))
