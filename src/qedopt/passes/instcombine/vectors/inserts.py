"""insertelement: chains of them become shuffles and splats."""

from __future__ import annotations

from typing import Final

from qedopt.analysis.patterns import as_operation, is_integer
from qedopt.analysis.sign_choices import is_shared_choice
from qedopt.domains.bits import mask
from qedopt.ir import constants, types
from qedopt.ir import opcodes as op
from qedopt.ir.builder import shuffle_indices
from qedopt.ir.constants import Constant, Poison
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value
from qedopt.passes.instcombine.vectors.building import (
    as_permutation,
    constant_lanes,
    index_of,
    is_blend,
    is_run_from,
    mask_of,
    permute,
)
from qedopt.passes.instcombine.vectors.demanded_lanes import trim
from qedopt.passes.instcombine.vectors.extracts import extracted_lane, widen_index
from qedopt.passes.simplify.vectors import POISON_LANE, has_few_lanes, lane_index, splat_lane, splat_scalar
from qedopt.passes.worklist import Worklist

# Each constant moves down a chain one link at a time.
_MAX_SORTED_LANES: Final = 32


def combine_insertelement(worklist: Worklist, insert: Instruction) -> Value | None:
    found = widen_index(worklist, insert) or _insert_before_cast(worklist, insert)
    if found is not None:
        return found
    earlier = as_operation(insert.inputs[0], op.INSERTELEMENT)
    if earlier is not None and earlier.inputs[2] is insert.inputs[2]:
        worklist.set_operand(insert, 0, earlier.inputs[0])
        return worklist.did("overwritten lane", insert)
    if not has_few_lanes(insert.type) or lane_index(insert) < 0:
        return None
    user = insert.sole_user()
    if user is None or user.opcode != op.INSERTELEMENT or lane_index(user) < 0:
        if trim(worklist, insert, mask(insert.type.count)):
            return worklist.did("unused lanes", insert)
        found = _as_splat(worklist, insert)
    if found is None and (user is None or user.opcode != op.INSERTELEMENT or extracted_lane(user.inputs[1]) is None):
        found = _as_shuffle(worklist, insert)
    return (
        found or _into_shuffle(worklist, insert) or _insert_constant(worklist, insert) or _join_halves(worklist, insert)
    )


def _insert_before_cast(worklist: Worklist, insert: Instruction) -> Value | None:
    vector = insert.inputs[0]
    scalar = insert.inputs[1]
    if not isinstance(scalar, Instruction) or scalar.opcode not in (op.BITCAST, op.ZEXT, op.SEXT, op.FPEXT):
        return None
    narrow = scalar.inputs[0]
    if narrow.type.kind > types.FLOATING or is_shared_choice(scalar):
        return None
    type = insert.type.with_scalar(narrow.type)
    cast = as_operation(vector, scalar.opcode)
    if cast is not None and cast.inputs[0].type is type and cast.use_count == 1:
        source = cast.inputs[0]
    elif scalar.opcode == op.BITCAST and scalar.use_count == 1 and constants.is_undef_or_poison(vector):
        source = constants.poison(type) if isinstance(vector, Poison) else constants.undef(type)
    else:
        return None
    builder = worklist.builder(insert)
    inserted = builder.insert_element(source, narrow, insert.inputs[2])
    return worklist.did("insert before cast", builder.cast(scalar.opcode, inserted, insert.type))


def _as_splat(worklist: Worklist, insert: Instruction) -> Value | None:
    scalar = insert.inputs[1]
    indices = [POISON_LANE] * insert.type.count
    links = 0
    base: Value = insert
    while isinstance(base, Instruction) and base.opcode == op.INSERTELEMENT and base.inputs[1] is scalar:
        if lane_index(base) < 0 or links > len(indices):
            return None
        if base is not insert and base.use_count > 1 and lane_index(base) > 0:
            return None
        indices[lane_index(base)] = 0
        links += 1
        first = base
        base = base.inputs[0]
    if links < 2 or (POISON_LANE in indices and not isinstance(base, Poison)):
        return None
    builder = worklist.builder(insert)
    if lane_index(first) != 0:
        first = builder.insert_element(constants.poison(insert.type), scalar, index_of(0))
    return worklist.did("inserts of one value", permute(builder, first, mask_of(indices)))


def _as_shuffle(worklist: Worklist, insert: Instruction) -> Value | None:
    """A chain that inserts lanes of at most two vectors, counting the one that it starts from."""
    count = insert.type.count
    indices = [POISON_LANE] * count
    sources: list[Value] = []
    base: Value = insert
    links = 0
    while isinstance(base, Instruction) and base.opcode == op.INSERTELEMENT and lane_index(base) >= 0 and links < count:
        extract = extracted_lane(base.inputs[1])
        if extract is None:
            break
        source = extract.inputs[0]
        if source not in sources:
            if sources and (len(sources) == 2 or source.type is not sources[0].type):
                break
            sources.append(source)
        if indices[lane_index(base)] == POISON_LANE:
            indices[lane_index(base)] = sources.index(source) * source.type.count + lane_index(extract)
        links += 1
        base = base.inputs[0]
    if not sources:
        return None
    if POISON_LANE in indices and not isinstance(base, Poison):
        if base not in sources:
            return _blend_with(worklist, insert, base, sources, indices)
        start = sources.index(base) * count
        indices = [start + lane if indices[lane] == POISON_LANE else indices[lane] for lane in range(count)]
    second = sources[1] if len(sources) == 2 else constants.poison(sources[0].type)
    return worklist.did("inserts as a shuffle", worklist.builder(insert).shuffle(sources[0], second, indices))


def _blend_with(
    worklist: Worklist, insert: Instruction, base: Value, sources: list[Value], indices: list[int]
) -> Value | None:
    """The lanes that the chain does not set come from `base`."""
    count = len(indices)
    source = sources[0]
    builder = worklist.builder(insert)
    if len(sources) == 2 or source.type is not insert.type:
        # One more shuffle gathers the lanes first.
        if count - indices.count(POISON_LANE) < 2 and (len(sources) == 2 or source.type.count > count):
            return None
        source = builder.shuffle(source, sources[1] if len(sources) == 2 else constants.poison(source.type), indices)
        indices = [POISON_LANE if indices[lane] == POISON_LANE else lane for lane in range(count)]
    blend = [lane if indices[lane] == POISON_LANE else count + indices[lane] for lane in range(count)]
    return worklist.did("inserts as a shuffle", builder.shuffle(base, source, blend))


def _into_shuffle(worklist: Worklist, insert: Instruction) -> Value | None:
    """The shuffle below already has the scalar among its lanes."""
    shuffle = as_permutation(insert.inputs[0])
    if shuffle is None:
        return None
    indices = shuffle_indices(shuffle.inputs[2])
    extract = extracted_lane(insert.inputs[1])
    if splat_scalar(shuffle) is insert.inputs[1]:
        indices[lane_index(insert)] = splat_lane(shuffle)
    elif extract is not None and extract.inputs[0] is shuffle.inputs[0]:
        if lane_index(extract) != lane_index(insert) or not is_run_from(indices, 0):
            return None
        indices[lane_index(insert)] = lane_index(extract)
    else:
        return None
    return worklist.did("insert into shuffle", permute(worklist.builder(insert), shuffle.inputs[0], mask_of(indices)))


def _insert_constant(worklist: Worklist, insert: Instruction) -> Value | None:
    """Constants gather at the start of a chain, or in the constant operand of a blend."""
    scalar = insert.inputs[1]
    below = insert.inputs[0]
    if not isinstance(scalar, Constant) or not isinstance(below, Instruction) or below.use_count != 1:
        return None
    count = insert.type.count
    lane = lane_index(insert)
    lanes: list[Constant] | None = None
    indices = list(range(count))
    if below.opcode == op.INSERTELEMENT and lane_index(below) not in (-1, lane):
        other = below.inputs[1]
        if not isinstance(other, Constant):
            if count > _MAX_SORTED_LANES:
                return None
            builder = worklist.builder(insert)
            first = builder.insert_element(below.inputs[0], scalar, insert.inputs[2])
            return worklist.did("insert constants first", builder.insert_element(first, other, below.inputs[2]))
        lanes = [constants.poison(scalar.type)] * count
        lanes[lane_index(below)] = other
        indices[lane_index(below)] += count
    elif below.opcode == op.SHUFFLEVECTOR:
        indices = shuffle_indices(below.inputs[2])
        lanes = constant_lanes(below.inputs[1]) if is_blend(indices, below.inputs[0].type.count) else None
    if lanes is None:
        return None
    lanes[lane] = scalar
    indices[lane] = count + lane
    blend = worklist.builder(insert).shuffle(below.inputs[0], constants.aggregate(insert.type, lanes), indices)
    return worklist.did("constants as a shuffle", blend)


def _join_halves(worklist: Worklist, insert: Instruction) -> Value | None:
    """The two halves of an integer, put side by side into an empty vector, are one wider lane."""
    below = as_operation(insert.inputs[0], op.INSERTELEMENT)
    lane = lane_index(insert)
    if below is None or lane % 2 == 0 or lane_index(below) != lane - 1 or insert.type.count % 2:
        return None
    is_big = worklist.layout.big_endian
    low = as_operation((insert if is_big else below).inputs[1], op.TRUNC)
    high = as_operation((below if is_big else insert).inputs[1], op.TRUNC)
    shift = None if high is None else as_operation(high.inputs[0], op.LSHR)
    if low is None or shift is None or not constants.is_undef_or_poison(below.inputs[0]):
        return None
    whole = low.inputs[0]
    width = low.type.width
    if shift.inputs[0] is not whole or whole.type.width != 2 * width or not is_integer(shift.inputs[1], width):
        return None
    builder = worklist.builder(insert)
    wide = builder.cast(op.BITCAST, below.inputs[0], types.vector(whole.type, insert.type.count // 2))
    joined = builder.insert_element(wide, whole, index_of(lane // 2))
    return worklist.did("insert both halves", builder.cast(op.BITCAST, joined, insert.type))
