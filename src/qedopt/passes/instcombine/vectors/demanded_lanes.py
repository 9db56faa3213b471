"""Takes away the work on lanes that nothing reads."""

from __future__ import annotations

from typing import Final

from qedopt.analysis.definedness import is_defined_parameter
from qedopt.analysis.demanded import demanded_operand_lanes
from qedopt.analysis.patterns import as_operation
from qedopt.analysis.sources import selected_lanes
from qedopt.domains.bits import mask
from qedopt.ir import constants, intrinsics
from qedopt.ir import opcodes as op
from qedopt.ir.builder import shuffle_indices
from qedopt.ir.constants import ConstantAggregate, Poison
from qedopt.ir.dominators import dominators
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value
from qedopt.passes.instcombine.vectors.building import is_lane_wise, is_poison_lane, mask_of
from qedopt.passes.simplify.vectors import POISON_LANE, has_few_lanes, lane_index, same_in_lanes
from qedopt.passes.worklist import Worklist

# A chain of inserts does not branch, so it is followed further than other operations are.
_MAX_DEPTH: Final = 64
_BRANCH_DEPTH: Final = 8
_MAX_USES: Final = 10


def trim_operand(worklist: Worklist, user: Instruction, index: int, lanes: int, depth: int = 0) -> bool:
    """The user only depends on those lanes of the operand. True if anything changed."""
    value = user.inputs[index]
    if not has_few_lanes(value.type) or isinstance(value, Poison):
        return False
    found = _stand_in(value, lanes) or (_twin_on_splat(value, user) if lanes == 1 else None)
    if found is not None:
        worklist.set_operand(user, index, found)
        return True
    if isinstance(value, Instruction) and value.use_count == 1 and depth < _MAX_DEPTH:
        return trim(worklist, value, lanes, depth + (1 if value.opcode == op.INSERTELEMENT else _BRANCH_DEPTH))
    return False


def trim_argument(worklist: Worklist, call: Instruction, index: int, lanes: int, depth: int = 0) -> bool:
    """The same for an argument of a masked access."""
    return not is_defined_parameter(call, index) and trim_operand(worklist, call, index, lanes, depth)


def _stand_in(value: Value, lanes: int) -> Value | None:
    if lanes == 0:
        return constants.poison(value.type)
    if lanes == mask(value.type.count):
        return None
    if isinstance(value, ConstantAggregate):
        gap = constants.poison(value.type.element)
        kept = [value.elements[lane] if lanes >> lane & 1 else gap for lane in range(value.type.count)]
        return None if kept == value.elements else constants.aggregate(value.type, kept)
    if not isinstance(value, Instruction):
        return None
    if value.opcode == op.INSERTELEMENT:
        return value.inputs[0] if lane_index(value) >= 0 and not lanes >> lane_index(value) & 1 else None
    if value.opcode == op.SELECT:
        for index in range(1, 3):
            if demanded_operand_lanes(value, index, lanes) == 0:
                return value.inputs[3 - index]
    return same_in_lanes(value, lanes)


def _twin_on_splat(value: Value, user: Instruction) -> Value | None:
    """The same operation with one operand replaced by the splat of its first lane, which agrees in that lane."""
    if not isinstance(value, Instruction) or not op.is_binary(value.opcode) or value.use_count != 1:
        return None
    for side in range(2):
        shared = value.inputs[1 - side]
        for twin in shared.users() if shared.use_count <= _MAX_USES else []:
            if (
                twin.opcode != value.opcode
                or twin.flags & ~value.flags
                or twin is value
                or twin.attachments is not None
            ):
                continue
            for place in range(2):
                splat = as_operation(twin.inputs[place], op.SHUFFLEVECTOR)
                if splat is None or twin.inputs[1 - place] is not shared or splat.inputs[0] is not value.inputs[side]:
                    continue
                if constants.is_zero(splat.inputs[2]) and (place == side or op.is_commutative(value.opcode)):
                    if (
                        twin is not user
                        and user.opcode != op.PHI
                        and dominators(user.function).is_available_at(twin, user)
                    ):
                        return twin
    return None


def _cast_lanes(cast: Instruction, lanes: int) -> int:
    """The lanes of a bitcast's operand that overlap those of its result."""
    count = cast.inputs[0].type.count
    overlapped = 0
    for lane in range(cast.type.count):
        if lanes >> lane & 1:
            first = lane * count // cast.type.count
            last = ((lane + 1) * count - 1) // cast.type.count
            overlapped |= mask(last - first + 1) << first
    return overlapped


def trim(worklist: Worklist, instruction: Instruction, lanes: int, depth: int = 0) -> bool:
    """Nothing depends on its other lanes, which may turn to poison."""
    opcode = instruction.opcode
    operands = instruction.inputs
    changed = False
    if opcode == op.SHUFFLEVECTOR:
        if not has_few_lanes(operands[0].type):
            return False
        changed = _trim_mask(instruction, lanes)
    elif opcode == op.BITCAST:
        return has_few_lanes(operands[0].type) and trim_operand(
            worklist, instruction, 0, _cast_lanes(instruction, lanes), depth
        )
    elif instruction.operation == intrinsics.MASKED_LOAD or instruction.operation == intrinsics.MASKED_GATHER:
        if instruction.result_attribute("noundef") is not None or instruction.metadata("noundef") is not None:
            return False
        return trim_argument(worklist, instruction, 2, lanes & possible_lanes(operands[1], False), depth)
    elif opcode != op.INSERTELEMENT and not is_lane_wise(instruction):
        return False
    for index in range(2 if opcode == op.SHUFFLEVECTOR else len(operands)):
        if operands[index].type.is_vector:
            changed |= trim_operand(
                worklist, instruction, index, demanded_operand_lanes(instruction, index, lanes), depth
            )
    if changed:
        worklist.push(instruction)
    return changed


def _trim_mask(shuffle: Instruction, lanes: int) -> bool:
    old = shuffle_indices(shuffle.inputs[2])
    # A splat is worth more than the lanes that it could lose.
    if old.count(0) == len(old):
        return False
    new = [
        old[lane] if lanes >> lane & 1 and not is_poison_lane(shuffle, lane) else POISON_LANE
        for lane in range(len(old))
    ]
    if new == old:
        return False
    shuffle.set_operand(2, mask_of(new))
    return True


def possible_lanes(condition: Value, truth: bool) -> int:
    return selected_lanes(condition, truth, mask(condition.type.count))
