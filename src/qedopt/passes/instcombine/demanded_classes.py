"""Demanded floating-point classes: where `nofpclass` makes poison of some, what gives only those can go."""

from __future__ import annotations

from typing import Final

from qedopt.analysis.fp_operations import excluded_by
from qedopt.analysis.fp_tracking import possible_classes
from qedopt.domains import fp_classes as fc
from qedopt.ir import constants, intrinsics
from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir.effects import is_tied_to_return
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value
from qedopt.passes.worklist import Worklist

_MAX_DEPTH: Final = 6


def combine_returned_classes(worklist: Worklist, ret: Instruction) -> Value | None:
    if not len(ret.inputs) or not ret.inputs[0].type.is_floating:
        return None
    excluded = ret.function.attributes.result.number("nofpclass")
    if excluded == 0 or not _narrow_operand(worklist, ret, 0, fc.ALL & ~fc.from_mask(excluded), 0):
        return None
    return worklist.did("demanded classes", ret)


def _narrow_operand(worklist: Worklist, user: Instruction, index: int, demanded: int, depth: int) -> bool:
    """Outside `demanded`, the operand may become anything."""
    value = user.inputs[index]
    simpler = _simpler(worklist, value, user, demanded, depth)
    if simpler is not None and simpler is not value:
        worklist.set_operand(user, index, simpler)
    return simpler is not None


def _only_member(like: Value, classes: int) -> Value | None:
    format = like.type.format
    if classes == 0:
        return constants.poison(like.type)
    if format is None or classes & (classes - 1) or not classes & (fc.ZERO | fc.INFINITY):
        return None
    magnitude = 0 if classes & fc.ZERO else format.infinity
    return constants.floating(like.type, format.signed(classes & fc.SIGN_SET != 0, magnitude))


def _simpler(worklist: Worklist, value: Value, user: Instruction, demanded: int, depth: int) -> Value | None:
    """A replacement for this use, or the value itself if it was changed in place."""
    if isinstance(value, Instruction) and is_tied_to_return(value):
        return None
    only = _only_member(value, possible_classes(value, user) & demanded)
    if only is not None:
        return None if only is value else only
    if not isinstance(value, Instruction) or value.use_count != 1 or depth >= _MAX_DEPTH:
        return None
    # With noundef, a wrong class would be undefined behaviour and not just poison.
    if value.opcode == op.CALL and (value.result_attribute("noundef") or value.parameter_attribute(0, "noundef")):
        return None
    demanded &= ~excluded_by(value.flags)
    if value.flags & fl.NSZ:
        demanded = fc.with_either_zero(demanded)
    operands = value.inputs
    match value.operation:
        case op.SELECT:
            for index in (1, 2):
                if possible_classes(operands[index], value) & demanded == 0:
                    return operands[3 - index]
            if _narrow_operand(worklist, value, 2, demanded, depth + 1):
                return value
            return value if _narrow_operand(worklist, value, 1, demanded, depth + 1) else None
        case op.FNEG:
            demanded = fc.negated(demanded)
        case intrinsics.FABS:
            demanded = fc.either_sign(demanded & fc.SIGN_CLEAR)
        case intrinsics.COPYSIGN:
            if demanded & fc.SIGN_SET == 0 or demanded & fc.SIGN_CLEAR == 0:
                builder = worklist.builder(value)
                magnitude = builder.intrinsic(intrinsics.FABS, value.type, [operands[0]], value.flags & fl.FAST)
                return builder.unary(op.FNEG, magnitude, value.flags & fl.FAST) if demanded & fc.SIGN_SET else magnitude
            demanded = fc.either_sign(demanded)
        case intrinsics.ARITHMETIC_FENCE:
            pass
        case _:
            return None
    return value if _narrow_operand(worklist, value, 0, demanded, depth + 1) else None
