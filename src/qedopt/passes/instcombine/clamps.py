"""`x < C ? f(x) : f(C)` is `f(min(x, C))`, for a chain f of casts and operations with constants."""

from __future__ import annotations

from typing import Final

from qedopt.analysis.patterns import as_operation
from qedopt.domains import predicates
from qedopt.ir import constants, intrinsics
from qedopt.ir import opcodes as op
from qedopt.ir.constants import ConstantInt
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value
from qedopt.passes.simplify.supposing import fold_exactly
from qedopt.passes.worklist import Worklist

_MAX_STEPS: Final = 2
_KEEPS: Final = {
    predicates.SGT: intrinsics.SMAX,
    predicates.SLT: intrinsics.SMIN,
    predicates.UGT: intrinsics.UMAX,
    predicates.ULT: intrinsics.UMIN,
}


def _is_step(instruction: Instruction) -> bool:
    operation = instruction.operation
    if operation in (op.TRUNC, op.ZEXT, op.SEXT, op.UITOFP, op.SITOFP):
        return True
    is_binary = (op.is_integer_binary(operation) and not op.is_division(operation)) or intrinsics.is_min_or_max(
        operation
    )
    return is_binary and isinstance(instruction.inputs[1], ConstantInt)


def _steps_from(source: Value, value: Value) -> list[Instruction]:
    """The chain that leads from one to the other and has no other users, or nothing."""
    steps: list[Instruction] = []
    while value is not source:
        if (
            not isinstance(value, Instruction)
            or value.use_count != 1
            or len(steps) == _MAX_STEPS
            or not _is_step(value)
        ):
            return []
        steps.insert(0, value)
        value = value.inputs[0]
    return steps


def _apply(steps: list[Instruction], start: Value, flagged: list[Instruction]) -> Value | None:
    value = start
    for step in steps:
        operands = list(step.inputs)
        operands[0] = value
        folded = fold_exactly(step, operands, flagged)
        if folded is None:
            return None
        value = folded
    return value


def clamp_before_operation(worklist: Worklist, select: Instruction) -> Value | None:
    compare = as_operation(select.inputs[0], op.ICMP)
    if compare is None or compare.predicate not in _KEEPS or select.type.is_boolean:
        return None
    source = compare.inputs[0]
    bound = compare.inputs[1]
    side = 1 if select.inputs[2].is_constant else 2
    steps = _steps_from(source, select.inputs[side])
    if not steps or not isinstance(bound, ConstantInt):
        return None
    predicate = compare.predicate
    # The value next to the bound, on the side where the compare holds, serves as well.
    neighbour = constants.integer(
        bound.type, bound.value + (1 if predicate in (predicates.SGT, predicates.UGT) else -1)
    )
    if not predicates.holds(predicate, neighbour.value, bound.value, bound.type.width):
        return None
    for limit in [bound, neighbour]:
        flagged: list[Instruction] = []
        if _apply(steps, limit, flagged) is select.inputs[3 - side]:
            intrinsic = _KEEPS[predicate if side == 1 else predicates.swapped(predicate)]
            builder = worklist.builder(select)
            result = builder.intrinsic(intrinsic, source.type, [source, limit])
            for step in steps:
                copy = step.clone()
                copy.set_operand(0, result)
                if step in flagged:
                    copy.drop_poison_generating()
                copy.drop_undefined_behaviour_hints()
                result = builder.insert(copy)
            return worklist.did("clamp before operation", result)
    return None
