"""Instructions that only pass values on: phis, selects, moves of lanes. And simple recurrences.

A fact holds of such an instruction if it holds of each of its sources. A set of lanes is a bit mask.
"""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import i64, mypyc_attr

from qedopt.analysis.conditions import MAX_DEPTH, Fact, facts_if, facts_on_edge
from qedopt.analysis.definedness import never_poison, never_undef
from qedopt.domains.bits import bit, mask, reverse_groups
from qedopt.ir import constants, intrinsics
from qedopt.ir import opcodes as op
from qedopt.ir.builder import shuffle_indices
from qedopt.ir.constants import ConstantAggregate, ConstantInt, Poison
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value

# Also stands for the one lane of a scalar, and for those of a scalable vector.
ALL_LANES: Final = -1
_MAX_INCOMING: Final = 32


@final
@mypyc_attr(acyclic=True, free_list_len=1)
class Source:
    """Some lanes of a value, the place and depth at which to ask about it, and what holds when it is chosen."""

    def __init__(self, value: Value, lanes: int, context: Instruction | None, depth: i64) -> None:
        self.value = value
        self.lanes = lanes
        self.context = context
        self.depth = depth
        self.facts: list[Fact] | None = None


def constant_lanes(vector: ConstantAggregate, lanes: int) -> list[Value]:
    """The chosen lanes that are not poison."""
    return [lane for index, lane in enumerate(vector.elements) if lanes >> index & 1 and not isinstance(lane, Poison)]


def _returned_index(call: Instruction) -> int:
    index = call.site.attributes.returned
    callee = call.called_function
    if index < 0 and callee is not None:
        index = callee.attributes.returned
    return index if index >= 0 and call.inputs[index].type is call.type else -1


def source_count(instruction: Instruction) -> int:
    """Zero if it does more than pass values on."""
    operation = instruction.operation
    if operation == op.PHI:
        return len(instruction.inputs) if len(instruction.inputs) <= _MAX_INCOMING else 0
    if operation in (op.SELECT, op.INSERTELEMENT, op.SHUFFLEVECTOR):
        return 2
    if operation == op.FREEZE:
        # Its other users see the same choice of undef, so the instruction that is being decided may not make it.
        operand = instruction.inputs[0]
        may_choose = instruction.function.being_decided is None
        return 1 if never_poison(operand, instruction) and (may_choose or never_undef(operand)) else 0
    if operation == op.EXTRACTELEMENT:
        return 1
    if operation == op.CALL or operation == op.INVOKE:
        return 1 if _returned_index(instruction) >= 0 else 0
    if operation < intrinsics.FIRST:
        return 0
    if operation >= intrinsics.REDUCE_SMAX and operation <= intrinsics.REDUCE_UMIN:
        return 1
    if operation in (intrinsics.LAUNDER_INVARIANT_GROUP, intrinsics.STRIP_INVARIANT_GROUP, intrinsics.VECTOR_REVERSE):
        return 1
    return 1 if operation == intrinsics.EXPECT or operation == intrinsics.EXPECT_WITH_PROBABILITY else 0


def moved_lanes(instruction: Instruction, index: int, lanes: int) -> int:
    """The lanes of an operand that an instruction with sources passes on to the given lanes of its result."""
    operation = instruction.operation
    operands = instruction.inputs
    type = operands[0].type
    if operation >= intrinsics.REDUCE_SMAX and operation <= intrinsics.REDUCE_UMIN:
        return ALL_LANES
    if operation == op.SHUFFLEVECTOR and type.scalable:
        return ALL_LANES if index == 0 else 0
    if type.scalable:
        return ALL_LANES
    if operation == op.EXTRACTELEMENT or operation == op.INSERTELEMENT:
        position = operands[-1]
        if not isinstance(position, ConstantInt) or position.value >= type.count:
            return lanes if operation == op.INSERTELEMENT and index == 0 else ALL_LANES
        if operation == op.EXTRACTELEMENT:
            return bit(position.value)
        if index == 0:
            return lanes & mask(type.count) & ~bit(position.value)
        return ALL_LANES if lanes >> position.value & 1 else 0
    if operation == op.SHUFFLEVECTOR:
        picked = 0
        for lane, origin in enumerate(shuffle_indices(operands[2])):
            if origin >= 0 and origin // type.count == index and lanes >> lane & 1:
                picked |= bit(origin % type.count)
        return picked
    if operation == intrinsics.VECTOR_REVERSE and lanes != ALL_LANES:
        return reverse_groups(lanes, type.count, 1)
    return lanes


def selected_lanes(condition: Value, truth: bool, lanes: int) -> int:
    """Those of the lanes in which a select's condition may have that value."""
    if isinstance(condition, ConstantInt):
        return lanes if (condition.value != 0) == truth else 0
    if isinstance(condition, ConstantAggregate):
        lanes &= mask(len(condition.elements))
        for index, lane in enumerate(condition.elements):
            if lane is (constants.FALSE if truth else constants.TRUE):
                lanes &= ~bit(index)
    return lanes


def source(instruction: Instruction, index: int, lanes: int, context: Instruction | None, depth: i64) -> Source | None:
    """One of the `source_count` sources, for an instruction at `depth`. None if it adds only poison, or nothing."""
    opcode = instruction.opcode
    if opcode == op.PHI:
        value = instruction.inputs[index]
        if value is instruction or isinstance(value, Poison):
            return None
        # What holds at the context may be about a later round of a loop, so ask at the edge.
        terminator = instruction.incoming[index].last
        made = Source(value, lanes, terminator, max(depth + 2, MAX_DEPTH - 2))
        if terminator is not None and not value.is_constant:
            made.facts = facts_on_edge(value, terminator, instruction.block)
        return made
    if opcode == op.SELECT:
        lanes = selected_lanes(instruction.inputs[0], index == 0, lanes)
        value = instruction.inputs[index + 1]
    elif op.is_call(instruction.operation):
        value = instruction.inputs[_returned_index(instruction)]
    else:
        lanes = moved_lanes(instruction, index, lanes)
        value = instruction.inputs[index]
    if lanes == 0 or isinstance(value, Poison):
        return None
    made = Source(value, lanes, context, depth + 1)
    if opcode == op.SELECT and not value.is_constant:
        facts = facts_if(None, value, instruction.inputs[0], index == 0)
        if facts is not None and never_undef(value, context):
            made.facts = facts
    return made


def update_index(phi: Instruction) -> int:
    """For `phi [start, phi OP step]`, the index of the second of those operands, and for anything else -1.

    OP is integer arithmetic, a min or max, or a getelementptr with one index.
    """
    if phi.opcode != op.PHI or len(phi.inputs) != 2:
        return -1
    for index in range(2):
        update = phi.inputs[index]
        if not isinstance(update, Instruction):
            continue
        operation = update.operation
        if op.is_commutative(operation) or intrinsics.is_min_or_max(operation):
            if update.inputs[0] is phi or update.inputs[1] is phi:
                return index
        elif op.is_integer_binary(operation) or (operation == op.GETELEMENTPTR and len(update.inputs) == 2):
            if update.inputs[0] is phi:
                return index
    return -1


@final
@mypyc_attr(acyclic=True)
class Recurrence:
    """A phi that begins as `start`, and then takes `update`, which combines it with `step`. The step may vary."""

    def __init__(self, start: Source, update: Instruction, step: Value, facts: list[Fact] | None) -> None:
        self.start = start
        self.update = update
        self.step = step
        # What holds of `update` whenever the phi takes it.
        self.facts = facts


def recurrence(phi: Instruction, lanes: int, depth: i64) -> Recurrence | None:
    index = update_index(phi)
    if index < 0:
        return None
    start = source(phi, 1 - index, lanes, None, depth)
    update = phi.inputs[index]
    terminator = phi.incoming[index].last
    if start is None or terminator is None or not isinstance(update, Instruction):
        return None
    step = update.inputs[1 if update.inputs[0] is phi else 0]
    return Recurrence(start, update, step, facts_on_edge(update, terminator, phi.block))
