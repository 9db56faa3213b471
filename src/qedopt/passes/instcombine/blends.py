"""`(m & x) | (~m & y)` is a select if each lane of the mask is all zeros or all ones, also across a bit cast."""

from __future__ import annotations

from typing import Final

from qedopt.analysis.patterns import as_operation, inverted_operand
from qedopt.analysis.range_tracking import sign_bits
from qedopt.domains import predicates
from qedopt.ir import constants
from qedopt.ir import opcodes as op
from qedopt.ir.builder import Builder
from qedopt.ir.instruction import Instruction
from qedopt.ir.types import Type
from qedopt.ir.values import Value
from qedopt.passes.simplify.truth_tables import are_opposite
from qedopt.passes.worklist import Worklist

_MAX_CASTS: Final = 2


def _are_complements(first: Value, second: Value, depth: int = 0) -> bool:
    if inverted_operand(second) is first or are_opposite(first, second):
        return True
    if not isinstance(first, Instruction) or not isinstance(second, Instruction) or depth == _MAX_CASTS:
        return False
    if first.opcode != second.opcode or (first.opcode != op.BITCAST and first.opcode != op.SEXT):
        return False
    left = first.inputs[0]
    return left.type is second.inputs[0].type and _are_complements(left, second.inputs[0], depth + 1)


def _as(builder: Builder, value: Value, type: Type) -> Value:
    return value if value.type is type else builder.cast(op.BITCAST, value, type)


def recognize_blend(worklist: Worklist, blend: Instruction) -> Value | None:
    for side in range(2):
        kept = as_operation(blend.inputs[side], op.AND)
        others = as_operation(blend.inputs[1 - side], op.AND)
        if kept is None or others is None or (kept.use_count > 1 and others.use_count > 1):
            return None
        for choice in range(4):
            mask = kept.inputs[choice & 1]
            if not mask.is_constant and _are_complements(mask, others.inputs[choice >> 1]):
                found = _select_by(
                    worklist, blend, mask, kept.inputs[1 - (choice & 1)], others.inputs[1 - (choice >> 1)]
                )
                if found is not None:
                    return worklist.did("blend to select", found)
    return None


def _select_by(worklist: Worklist, blend: Instruction, mask: Value, if_set: Value, if_clear: Value) -> Value | None:
    cast = as_operation(mask, op.BITCAST)
    lanes = mask if cast is None else cast.inputs[0]
    type = lanes.type
    # In wider lanes, poison would spread.
    if not type.is_integer or blend.type.width % type.width or sign_bits(lanes, blend) != type.width:
        return None
    builder = worklist.builder(blend)
    condition = lanes if type.is_boolean else builder.compare(predicates.SLT, lanes, constants.zero(type))
    return _as(builder, builder.select(condition, _as(builder, if_set, type), _as(builder, if_clear, type)), blend.type)
