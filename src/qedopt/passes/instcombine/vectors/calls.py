"""The vector intrinsics: reductions, parts of vectors, and masked memory accesses."""

from __future__ import annotations

from qedopt.analysis.patterns import as_operation
from qedopt.analysis.speculation import is_dereferenceable, is_sanitized
from qedopt.domains import predicates
from qedopt.ir import constants, intrinsics, metadata, types
from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir.builder import Builder, shuffle_indices
from qedopt.ir.constants import ConstantAggregate, ConstantInt
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value
from qedopt.passes.instcombine.loads import ANY_TYPE_METADATA
from qedopt.passes.instcombine.vectors.building import as_permutation, broadcast, index_of, mask_of, permute
from qedopt.passes.instcombine.vectors.demanded_lanes import possible_lanes, trim_argument
from qedopt.passes.simplify.vectors import POISON_LANE, has_few_lanes, is_full_splat, splat_scalar
from qedopt.passes.worklist import Worklist


def combine_vector_call(worklist: Worklist, call: Instruction) -> Value | None:
    if call.site.bundles:
        return None
    operation = call.operation
    if operation <= intrinsics.REDUCE_FMUL:
        return _reduce_in_any_order(worklist, call) or _reduce_splat(worklist, call) or _reduce_booleans(worklist, call)
    if operation == intrinsics.MASKED_LOAD or operation == intrinsics.MASKED_GATHER:
        return _combine_masked_load(worklist, call)
    if operation == intrinsics.MASKED_STORE or operation == intrinsics.MASKED_SCATTER:
        return _combine_masked_store(worklist, call)
    return _as_shuffle(worklist, call) if has_few_lanes(call.type) else None


def _reduce_in_any_order(worklist: Worklist, call: Instruction) -> Value | None:
    index = call.site.argument_count - 1
    vector = call.inputs[index]
    if not isinstance(vector, Instruction) or (index == 1 and not call.flags & fl.REASSOC):
        return None
    if vector.operation != intrinsics.VECTOR_REVERSE:
        if as_permutation(vector) is None or not has_few_lanes(vector.type) or vector.inputs[0].type is not vector.type:
            return None
        if sorted(shuffle_indices(vector.inputs[2])) != list(range(vector.type.count)):
            return None
    worklist.set_operand(call, index, vector.inputs[0])
    return worklist.did("reduce in any order", call)


def _reduce_splat(worklist: Worklist, call: Instruction) -> Value | None:
    vector = call.inputs[0]
    operation = call.operation
    scalar = splat_scalar(vector) if operation <= intrinsics.REDUCE_UMIN else None
    if scalar is None or operation == intrinsics.REDUCE_MUL:
        return None
    if operation != intrinsics.REDUCE_ADD and operation != intrinsics.REDUCE_XOR:
        return worklist.did("reduce a splat", scalar)
    if vector.type.scalable:
        return None
    times = constants.integer(
        call.type, vector.type.count if operation == intrinsics.REDUCE_ADD else vector.type.count % 2
    )
    return worklist.did("reduce a splat", worklist.builder(call).binary(op.MUL, scalar, times))


def _reduce_booleans(worklist: Worklist, call: Instruction) -> Value | None:
    """Booleans, extended or not, are the bits of one integer."""
    operation = call.operation
    vector = call.inputs[0]
    if operation > intrinsics.REDUCE_UMIN or not has_few_lanes(vector.type):
        return None
    extension = as_operation(vector, op.ZEXT) or as_operation(vector, op.SEXT)
    # An i1 that is true reads as -1.
    is_signed = extension is None or extension.opcode == op.SEXT
    if extension is not None:
        vector = extension.inputs[0]
    if not vector.type.is_boolean:
        return None
    builder = worklist.builder(call)
    bits = builder.cast(op.BITCAST, vector, types.integer(vector.type.count))
    if operation == intrinsics.REDUCE_ADD or operation == intrinsics.REDUCE_XOR:
        count = builder.intrinsic(intrinsics.CTPOP, bits.type, [bits])
        if operation == intrinsics.REDUCE_XOR:
            return worklist.did(
                "reduce booleans", builder.resize(builder.resize(count, types.I1), call.type, is_signed)
            )
        total = builder.resize(count, call.type)
        if is_signed and extension is not None:
            total = builder.binary(op.SUB, constants.zero(call.type), total)
        return worklist.did("reduce booleans", total)
    if operation in (
        intrinsics.REDUCE_OR,
        intrinsics.REDUCE_UMAX,
        intrinsics.REDUCE_SMIN if is_signed else intrinsics.REDUCE_SMAX,
    ):
        answer = builder.compare(predicates.NE, bits, constants.zero(bits.type))
    else:
        answer = builder.compare(predicates.EQ, bits, constants.integer(bits.type, -1))
    if operation == intrinsics.REDUCE_MUL and vector.type.count % 2 == 0:
        is_signed = False
    return worklist.did("reduce booleans", builder.resize(answer, call.type, is_signed))


def _as_shuffle(worklist: Worklist, call: Instruction) -> Value | None:
    operation = call.operation
    vector = call.inputs[0]
    count = call.type.count
    if operation > intrinsics.VECTOR_INSERT or not has_few_lanes(vector.type):
        return None
    builder = worklist.builder(call)
    if operation == intrinsics.VECTOR_REVERSE:
        return worklist.did("reverse as a shuffle", permute(builder, vector, mask_of(list(range(count - 1, -1, -1)))))
    start = call.inputs[-2]
    if not isinstance(start, ConstantInt):
        return None
    if operation == intrinsics.VECTOR_EXTRACT:
        part = permute(builder, vector, mask_of(list(range(start.value, start.value + count))))
        return worklist.did("part as a shuffle", part)
    length = call.inputs[1].type.count
    widened = permute(builder, call.inputs[1], mask_of(list(range(length)) + [POISON_LANE] * (count - length)))
    indices = [count + lane - start.value if 0 <= lane - start.value < length else lane for lane in range(count)]
    return worklist.did("part as a shuffle", builder.shuffle(vector, widened, indices))


def _alignment(call: Instruction, index: int) -> int:
    return max(1, call.site.attributes.parameter(index).number("align"))


def _is_all_true(condition: Value) -> bool:
    return isinstance(condition, ConstantInt) and condition.value == 1


def _combine_masked_load(worklist: Worklist, call: Instruction) -> Value | None:
    pointer = call.inputs[0]
    enabled = call.inputs[1]
    align = _alignment(call, 0)
    builder = worklist.builder(call)
    if call.operation == intrinsics.MASKED_GATHER:
        address = splat_scalar(pointer)
        if address is not None and _is_all_true(enabled):
            return worklist.did(
                "gather one address", broadcast(builder, builder.load(call.type.element, address, align), call.type)
            )
    elif _is_all_true(enabled):
        load = builder.load(call.type, pointer, align)
        load.attachments = metadata.only(call.attachments, ANY_TYPE_METADATA)
        return worklist.did("load all lanes", load)
    elif has_few_lanes(call.type) and not is_sanitized(call.function):
        if is_dereferenceable(pointer, worklist.layout.store_size(call.type), align, call):
            return worklist.did(
                "load all lanes", builder.select(enabled, builder.load(call.type, pointer, align), call.inputs[2])
            )
    if not has_few_lanes(call.type):
        return None
    changed = trim_argument(worklist, call, 0, possible_lanes(enabled, True))
    changed |= trim_argument(worklist, call, 2, possible_lanes(enabled, False))
    return worklist.did("unused lanes", call) if changed else None


def _combine_masked_store(worklist: Worklist, call: Instruction) -> Value | None:
    value = call.inputs[0]
    pointer = call.inputs[1]
    enabled = call.inputs[2]
    if constants.is_zero(enabled):
        return worklist.remove("store no lanes", call)
    builder = worklist.builder(call)
    if call.operation == intrinsics.MASKED_STORE and _is_all_true(enabled):
        builder.store(value, pointer, _alignment(call, 1)).attachments = metadata.only(
            call.attachments, ANY_TYPE_METADATA
        )
        return worklist.remove("store all lanes", call)
    address = splat_scalar(pointer) if call.operation == intrinsics.MASKED_SCATTER else None
    last = None if address is None else _last_stored(builder, value, enabled)
    if address is not None and last is not None:
        builder.store(last, address, _alignment(call, 1))
        return worklist.remove("scatter to one address", call)
    if not has_few_lanes(value.type):
        return None
    changed = trim_argument(worklist, call, 0, possible_lanes(enabled, True))
    changed |= trim_argument(worklist, call, 1, possible_lanes(enabled, True))
    return worklist.did("unused lanes", call) if changed else None


def _last_stored(builder: Builder, value: Value, enabled: Value) -> Value | None:
    if not isinstance(enabled, ConstantAggregate):
        if not _is_all_true(enabled) or (value.type.scalable and not is_full_splat(value)):
            return None
        return builder.extract_element(value, index_of(value.type.count - 1))
    for lane in range(value.type.count - 1, -1, -1):
        if enabled.elements[lane] is not constants.FALSE:
            return builder.extract_element(value, index_of(lane)) if enabled.elements[lane] is constants.TRUE else None
    return None
