"""Folding calls of intrinsics and of libm."""

from __future__ import annotations

from typing import Final

from qedopt.evaluate import fold_nvvm, operations
from qedopt.evaluate.fold_lanes import fold_operation
from qedopt.evaluate.fold_loads import fold_load
from qedopt.evaluate.fold_vectors import fold_select
from qedopt.evaluate.representation import MAX_ELEMENTS, number_of, short_lanes, splat_of
from qedopt.ir import attributes, constants, effects, intrinsics
from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir.constants import Constant, ConstantAggregate, ConstantInt, Poison, Undef
from qedopt.ir.instruction import Instruction
from qedopt.ir.types import Type
from qedopt.softfloat.formats import Status

_SETS_ERRNO: Final = Status.INVALID | Status.DIV_BY_ZERO | Status.OVERFLOW | Status.UNDERFLOW


def fold_call(call: Instruction, arguments: list[Constant]) -> Constant | None:
    """`arguments` leaves out the callee and any metadata."""
    if call.called_function is None or call.site.bundles or call.flags & fl.MUSTTAIL:
        return None
    operation = operations.operation_of(call)
    if operation is None:
        return _fold_intrinsic(call, arguments)
    result = fold_operation(operation, arguments, call.layout)
    if operation.is_library_call and operation.status & _SETS_ERRNO:
        # Each library has its own answer where no integer is right.
        if call.type.is_integer or effects.memory_effects(call) & attributes.ANY_WRITE:
            return None
    return result


def _fold_intrinsic(call: Instruction, arguments: list[Constant]) -> Constant | None:
    code = call.operation
    type = call.type
    if operations.is_reduction(code):
        return _fold_reduction(call, arguments)
    match code:
        case op.CALL:
            name = call.callee.name
            return fold_nvvm.fold_nvvm(name, type, arguments) if name.startswith(fold_nvvm.PREFIX) else None
        case intrinsics.EXPECT | intrinsics.EXPECT_WITH_PROBABILITY:
            return arguments[0]
        case intrinsics.IS_CONSTANT:
            return constants.TRUE if _is_manifest(arguments[0]) else None
        case intrinsics.LAUNDER_INVARIANT_GROUP | intrinsics.STRIP_INVARIANT_GROUP:
            has_null = type.address_space != 0 or call.function.has_attribute("null_pointer_is_valid")
            is_nowhere = constants.is_zero(arguments[0]) and not has_null
            return arguments[0] if is_nowhere or constants.is_undef_or_poison(arguments[0]) else None
        case intrinsics.PTRMASK:
            if isinstance(arguments[0], Poison) or isinstance(arguments[1], Poison):
                return constants.poison(type)
            return constants.zero(type) if isinstance(arguments[0], Undef) or number_of(arguments[0]) == 0 else None
        case intrinsics.VSCALE:
            bounds = call.function.attributes.function.get("vscale_range")
            if bounds is not None and bounds.numbers[0] == bounds.numbers[-1]:
                return constants.integer(type, bounds.numbers[0])
        case intrinsics.STEPVECTOR:
            if not type.scalable and type.count <= MAX_ELEMENTS:
                return constants.aggregate(type, [constants.integer(type.element, step) for step in range(type.count)])
        case intrinsics.GET_ACTIVE_LANE_MASK:
            return _fold_lane_mask(type, arguments[0], arguments[1])
        case intrinsics.VECTOR_REVERSE:
            vector = arguments[0]
            if isinstance(vector, ConstantAggregate):
                return constants.aggregate(type, vector.elements[::-1])
            return None if splat_of(vector) is None else vector
        case intrinsics.VECTOR_EXTRACT:
            return _fold_extract(type, arguments[0], number_of(arguments[1]))
        case intrinsics.VECTOR_INSERT:
            return _fold_insert(arguments[0], arguments[1], number_of(arguments[2]))
        case intrinsics.MASKED_LOAD:
            return _fold_masked_load(call, arguments[0], arguments[1], arguments[2])
    return None


def _is_manifest(constant: Constant) -> bool:
    return constant.anchor is None and not isinstance(constant, constants.BlockAddress)


def _fold_reduction(call: Instruction, arguments: list[Constant]) -> Constant | None:
    vector = arguments[-1]
    if isinstance(vector, Poison):
        return constants.poison(call.type)
    step = operations.reduction_step(call)
    if not step.is_understood() or (call.type.is_floating and call.function.has_attribute("strictfp")):
        return None
    lanes = short_lanes(vector)
    lane = splat_of(vector)
    if lanes is not None:
        lanes = arguments[:-1] + lanes
        total: Constant | None = lanes[0]
        for following in lanes[1:]:
            if total is not None:
                total = fold_operation(step, [total, following], call.layout)
        return total
    if lane is None:
        return None
    # However many lanes a splat has, the result is known if one more lane would change nothing.
    total = lane if len(arguments) == 1 else fold_operation(step, [arguments[0], lane], call.layout)
    return total if total is not None and fold_operation(step, [total, lane], call.layout) is total else None


def _fold_lane_mask(type: Type, base: Constant, limit: Constant) -> Constant | None:
    if isinstance(base, Poison) or isinstance(limit, Poison):
        return constants.poison(type)
    if isinstance(base, Undef) or isinstance(limit, Undef):
        return constants.zero(type)
    if not isinstance(base, ConstantInt) or not isinstance(limit, ConstantInt):
        return None
    active = limit.value - base.value
    if active <= 0:
        return constants.zero(type)
    if type.scalable or type.count > MAX_ELEMENTS:
        return None
    return constants.aggregate(type, [constants.boolean(type.element, lane < active) for lane in range(type.count)])


def _fold_extract(type: Type, vector: Constant, start: int) -> Constant | None:
    lane = splat_of(vector)
    if lane is not None:
        return constants.splat(type, lane)
    if not isinstance(vector, ConstantAggregate) or type.scalable or start + type.count > vector.type.count:
        return None
    return constants.aggregate(type, vector.elements[start : start + type.count])


def _fold_insert(vector: Constant, part: Constant, start: int) -> Constant | None:
    lanes = short_lanes(vector)
    inserted = short_lanes(part)
    if lanes is None or inserted is None or start + len(inserted) > len(lanes):
        return None
    return constants.aggregate(vector.type, lanes[:start] + inserted + lanes[start + len(inserted) :])


def _fold_masked_load(call: Instruction, pointer: Constant, enabled: Constant, others: Constant) -> Constant | None:
    if constants.is_zero(enabled):
        return others
    loaded = fold_load(call.type, pointer, call.layout)
    return None if loaded is None else fold_select(enabled, loaded, others)
