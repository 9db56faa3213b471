"""Lane-wise operations on shuffled vectors: the operation goes first, so that the shuffles meet and merge."""

from __future__ import annotations

from qedopt.analysis.definedness import never_poison
from qedopt.analysis.patterns import as_operation, inverted_operand
from qedopt.analysis.speculation import is_safe_to_speculate
from qedopt.domains.bits import mask
from qedopt.ir import constants, intrinsics, metadata
from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir.builder import shuffle_indices
from qedopt.ir.constants import Constant, ConstantAggregate, ConstantInt, Poison
from qedopt.ir.dominators import dominators
from qedopt.ir.instruction import POISON_GENERATING_METADATA, Instruction
from qedopt.ir.types import Type
from qedopt.ir.values import Value
from qedopt.passes.instcombine.vectors.building import (
    as_permutation,
    broadcast,
    filler,
    inputs,
    is_blend,
    is_lane_wise,
    permute,
    redo,
)
from qedopt.passes.instcombine.vectors.demanded_lanes import trim
from qedopt.passes.simplify.vectors import POISON_LANE, has_few_lanes, is_full_splat, splat_lane, splat_scalar
from qedopt.passes.worklist import Worklist


def combine_lane_wise(worklist: Worklist, instruction: Instruction) -> Value | None:
    if not is_lane_wise(instruction):
        return None
    found = _reverse_last(worklist, instruction)
    if found is not None:
        return found
    opcode = instruction.opcode
    if op.is_cast(opcode):
        return _cast_scalar(worklist, instruction)
    if opcode == op.SELECT:
        return _combine_select(worklist, instruction)
    if opcode == op.GETELEMENTPTR:
        return _scalar_operands(worklist, instruction)
    found = _shuffle_last(worklist, instruction)
    if found is None and op.is_binary(opcode):
        return (
            _join_last(worklist, instruction)
            or _gather_splats(worklist, instruction)
            or _cast_last(worklist, instruction)
        )
    return found


def _is_any_use_sole(instruction: Instruction, moved: list[Instruction]) -> bool:
    return any(value.use_count == instruction.uses_of(value) for value in moved)


def _reverse_last(worklist: Worklist, instruction: Instruction) -> Value | None:
    operands = inputs(instruction)
    reversals: list[Instruction] = []
    for index in range(len(operands)):
        reversal = as_operation(operands[index], intrinsics.VECTOR_REVERSE)
        if reversal is not None:
            reversals.append(reversal)
            operands[index] = reversal.inputs[0]
        elif operands[index].type.is_vector and not is_full_splat(operands[index]):
            return None
    if not _is_any_use_sole(instruction, reversals):
        return None
    builder = worklist.builder(instruction)
    result = builder.intrinsic(intrinsics.VECTOR_REVERSE, instruction.type, [redo(builder, instruction, operands)])
    return worklist.did("reverse last", result)


def _unshuffled(constant: Constant, shuffle: Instruction, gap: Constant) -> Constant | None:
    """A constant that the shuffle would turn into this one."""
    type: Type = shuffle.inputs[0].type.with_scalar(constant.type.element)
    if not isinstance(constant, ConstantAggregate):
        scalar = constants.element(constant, 0)
        return None if scalar is None else constants.splat(type, scalar)
    if not has_few_lanes(type):
        return None
    lanes: list[Constant | None] = [None] * type.count
    indices = shuffle_indices(shuffle.inputs[2])
    for lane in range(len(indices)):
        wanted = constant.elements[lane]
        origin = indices[lane]
        if 0 <= origin < type.count and not isinstance(wanted, Poison):
            if lanes[origin] is not None and lanes[origin] is not wanted:
                return None
            lanes[origin] = wanted
    return constants.aggregate(type, [gap if found is None else found for found in lanes])


def _shuffle_last(worklist: Worklist, instruction: Instruction) -> Value | None:
    operands = inputs(instruction)
    shuffles: list[Instruction] = []
    for operand in operands:
        shuffle = as_permutation(operand)
        if shuffle is not None:
            shuffles.append(shuffle)
        elif operand.type.is_vector and not operand.is_constant:
            return None
    if not _is_any_use_sole(instruction, shuffles) or instruction.operation in (op.FNEG, intrinsics.FABS):
        return None
    first = shuffles[0]
    source = first.inputs[0].type
    # The operation will also run on the lanes that the shuffle drops.
    if op.is_division(instruction.opcode) and not is_safe_to_speculate(instruction):
        return None
    if len(shuffles) == 1 and source.count > instruction.type.count:
        return None
    for index in range(len(operands)):
        operand = operands[index]
        if isinstance(operand, Instruction) and operand.type.is_vector:
            if operand.inputs[2] is not first.inputs[2] or operand.inputs[0].type.count != source.count:
                return None
            operands[index] = operand.inputs[0]
        elif isinstance(operand, Constant) and operand.type.is_vector:
            moved = _unshuffled(operand, first, filler(instruction.opcode, operand.type.element, index == 1))
            if moved is None:
                return None
            operands[index] = moved
    builder = worklist.builder(instruction)
    return worklist.did("shuffle last", permute(builder, redo(builder, instruction, operands), first.inputs[2]))


def _join_last(worklist: Worklist, instruction: Instruction) -> Value | None:
    left = as_operation(instruction.inputs[0], op.SHUFFLEVECTOR)
    right = as_operation(instruction.inputs[1], op.SHUFFLEVECTOR)
    if left is None or right is None or not has_few_lanes(left.type):
        return None
    indices = shuffle_indices(left.inputs[2])
    count = left.inputs[0].type.count
    if op.is_commutative(instruction.opcode) and is_blend(indices, count):
        # Two blends of the same vectors, which choose the opposite one in each lane.
        others = shuffle_indices(right.inputs[2])
        if is_blend(others, right.inputs[0].type.count) and POISON_LANE not in indices + others:
            sources = list(left.inputs[:2])
            for lane in range(count):
                if right.inputs[others[lane] // count] is not sources[1 - indices[lane] // count]:
                    return None
            return worklist.did(
                "operation on opposite blends", redo(worklist.builder(instruction), instruction, sources)
            )
    if left.inputs[2] is not right.inputs[2] or left.inputs[0].type is not right.inputs[0].type:
        return None
    if left.use_count > 1 or right.use_count > 1 or indices != list(range(2 * count)):
        return None
    builder = worklist.builder(instruction)
    low = redo(builder, instruction, [left.inputs[0], right.inputs[0]])
    high = redo(builder, instruction, [left.inputs[1], right.inputs[1]])
    return worklist.did("join last", builder.shuffle(low, high, indices))


def _gather_splats(worklist: Worklist, instruction: Instruction) -> Value | None:
    """splat x OP (splat y OP z) is splat (x OP y) OP z."""
    if not op.is_commutative(instruction.opcode) or not instruction.type.is_integer:
        return None
    for side in range(2):
        splat = as_permutation(instruction.inputs[side])
        inner = as_operation(instruction.inputs[1 - side], instruction.opcode)
        if splat is None or inner is None or inner.use_count != 1 or splat_lane(splat) < 0:
            continue
        for index in range(2):
            other = as_permutation(inner.inputs[index])
            if other is not None and splat_lane(other) == splat_lane(splat) and other.use_count == 1:
                if other.inputs[0].type is splat.inputs[0].type:
                    builder = worklist.builder(instruction)
                    joined = builder.binary(inner.opcode, splat.inputs[0], other.inputs[0])
                    spread = permute(builder, joined, splat.inputs[2])
                    return worklist.did("gather splats", builder.binary(inner.opcode, spread, inner.inputs[1 - index]))
    return None


def _cast_last(worklist: Worklist, logic: Instruction) -> Value | None:
    left = as_operation(logic.inputs[0], op.BITCAST)
    right = as_operation(logic.inputs[1], op.BITCAST)
    if (
        left is None
        or right is None
        or not op.AND <= logic.opcode <= op.XOR
        or min(left.use_count, right.use_count) > 1
    ):
        return None
    source = left.inputs[0].type
    if source is not right.inputs[0].type or not source.is_integer or not source.is_vector:
        return None
    builder = worklist.builder(logic)
    narrow = builder.binary(logic.opcode, left.inputs[0], right.inputs[0])
    return worklist.did("cast last", builder.cast(op.BITCAST, narrow, logic.type))


def _cast_scalar(worklist: Worklist, cast: Instruction) -> Value | None:
    """A cast of a vector with one lane set, or of a splat, is done before the lanes are filled."""
    source = cast.inputs[0]
    if not isinstance(source, Instruction) or source.use_count != 1:
        return None
    if source.opcode == op.INSERTELEMENT and cast.opcode in (op.TRUNC, op.FPTRUNC):
        if not constants.is_undef_or_poison(source.inputs[0]):
            return None
        builder = worklist.builder(cast)
        rest = builder.cast(cast.opcode, source.inputs[0], cast.type)
        lane = redo(builder, cast, [source.inputs[1]])
        return worklist.did("cast the scalar", builder.insert_element(rest, lane, source.inputs[2]))
    shuffle = as_permutation(source)
    if shuffle is None or shuffle.inputs[0].type.count > cast.type.count or cast.opcode == op.BITCAST:
        return None
    if cast.opcode != op.TRUNC or splat_lane(shuffle) < 0:
        if shuffle.inputs[0].type is not shuffle.type or cast.type.width != shuffle.type.width:
            return None
    builder = worklist.builder(cast)
    return worklist.did("shuffle last", permute(builder, redo(builder, cast, [shuffle.inputs[0]]), shuffle.inputs[2]))


def _scalar_operands(worklist: Worklist, gep: Instruction) -> Value | None:
    """A getelementptr spreads scalars by itself."""
    operands = list(gep.inputs)
    for index in range(len(operands)):
        if operands[index].type.is_vector:
            operands[index] = splat_scalar(operands[index]) or operands[index]
    if operands == list(gep.inputs):
        return None
    builder = worklist.builder(gep)
    result = redo(builder, gep, operands)
    return worklist.did("address of scalars", result if result.type.is_vector else broadcast(builder, result, gep.type))


def _combine_select(worklist: Worklist, select: Instruction) -> Value | None:
    condition = select.inputs[0]
    for index in range(1, 3):
        found = _select_masked_load(worklist, select, index)
        if found is not None:
            return found
    if not has_few_lanes(select.type):
        return None
    count = select.type.count
    if isinstance(condition, ConstantAggregate):
        indices: list[int] = []
        for lane in range(count):
            chosen = condition.elements[lane]
            if not isinstance(chosen, ConstantInt) and not constants.is_undef_or_poison(chosen):
                return None
            indices.append(lane + count if chosen is constants.FALSE else lane)
        blend = worklist.builder(select).shuffle(select.inputs[1], select.inputs[2], indices)
        return worklist.did("select as a shuffle", blend)
    if trim(worklist, select, mask(count)):
        return worklist.did("unused lanes", select)
    # Unlike the others, a select can hide a poison lane of its arms.
    shuffled = as_permutation(condition)
    return None if shuffled is None else _shuffle_last(worklist, select)


def _select_masked_load(worklist: Worklist, select: Instruction, index: int) -> Value | None:
    """The other arm is what the load should pass through."""
    load = select.inputs[index]
    if not isinstance(load, Instruction) or load.operation not in (intrinsics.MASKED_LOAD, intrinsics.MASKED_GATHER):
        return None
    other = select.inputs[3 - index]
    enabled = load.inputs[1]
    condition = select.inputs[0]
    if (enabled if index == 1 else inverted_operand(enabled)) is not condition or load.site.attributes.result.items:
        return None
    # What the load claims of its lanes would now be claimed of the other arm.
    if load.flags & fl.FAST or load.site.attributes.parameter(2).items:
        return None
    if metadata.only(load.attachments, POISON_GENERATING_METADATA) is not None:
        return None
    if load.inputs[2] is not other:
        if not (load.use_count == 1 or constants.is_undef_or_poison(load.inputs[2])) or load.attachments is not None:
            return None
        if not dominators(load.function).is_available_at(other, load) or not (
            load.use_count == 1 or never_poison(other)
        ):
            return None
        worklist.set_operand(load, 2, other)
    return worklist.did("select of masked load", load)
