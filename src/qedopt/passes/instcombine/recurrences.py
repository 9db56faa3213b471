"""Phis that go round a loop: one that never changes, one that follows another, and two that can be one."""

from __future__ import annotations

from qedopt.analysis.patterns import other_operand
from qedopt.evaluate.folding import fold_binary
from qedopt.ir import constants
from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir.constants import Constant, ConstantInt
from qedopt.ir.dominators import dominators
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value
from qedopt.passes.instcombine.phis import make_phi, place_to_replace
from qedopt.passes.instcombine.trial import copy_with, simplify_with
from qedopt.passes.worklist import Worklist


def combine_recurrence(worklist: Worklist, phi: Instruction) -> Value | None:
    if len(phi.inputs) != 2:
        return None
    for index in range(2):
        step = phi.inputs[1 - index]
        if isinstance(step, Instruction) and len(step.inputs) == 2:
            found = _stays_at_start(worklist, phi, phi.inputs[index], step) or _follow(worklist, phi, index, step)
            if found is not None:
                return found
    return None


def _stays_at_start(worklist: Worklist, phi: Instruction, start: Value, step: Instruction) -> Value | None:
    """It starts with a constant which the step does not change, as in a product with zero."""
    if not start.is_constant or constants.is_undef_or_poison(start) or not op.MUL <= step.opcode <= op.FREM:
        return None
    if step.uses_of(phi) != 1:
        return None
    operands = [start if operand is phi else operand for operand in step.inputs]
    return worklist.did("loop that changes nothing", start) if simplify_with(step, operands, step) is start else None


def _counter_of(update: Value) -> Instruction | None:
    """The phi that an operation both reads and feeds."""
    phi = update.inputs[0] if isinstance(update, Instruction) and op.is_binary(update.opcode) else None
    if isinstance(phi, Instruction) and phi.opcode == op.PHI and len(phi.inputs) == 2 and phi.uses(update):
        return phi
    return None


def _follow(worklist: Worklist, phi: Instruction, index: int, step: Instruction) -> Value | None:
    """It is always `start OP counter`, for a counter that starts where OP changes nothing."""
    start = phi.inputs[index]
    is_address = step.opcode == op.GETELEMENTPTR and step.inputs[0] is start
    if not is_address and not (op.is_commutative(step.opcode) and step.type.is_integer):
        return None
    update = other_operand(step, start)
    counter = None if update is None else _counter_of(update)
    place = place_to_replace(phi)
    if counter is None or counter is phi or counter.block is not phi.block or place is None:
        return None
    neutral = constants.integer(counter.type, -1 if step.opcode == op.AND else 1 if step.opcode == op.MUL else 0)
    if counter.incoming_value(phi.incoming[index]) is not neutral:
        return None
    if counter.incoming_value(phi.incoming[1 - index]) is not update:
        return None
    if isinstance(start, Instruction):
        if start.block is phi.block or not dominators(phi.function).is_available_in(start, phi.block):
            return None
    operands: list[Value] = [start, counter] if is_address else [counter, start]
    follower = copy_with(step, operands, step.type)
    if step.opcode == op.MUL and step.type.is_boolean:
        # It now runs on the first round too, and in one bit the neutral 1 is -1, whose square overflows.
        follower.flags &= ~fl.NSW
    return worklist.did("follow the counter", worklist.builder(place).insert(follower))


def _is_private_count(update: Instruction, opcode: int) -> bool:
    """A counter with a constant start and step, which has just one use outside itself."""
    phi = _counter_of(update)
    if phi is None or update.opcode != opcode or update.use_count != 2 or phi.use_count != 1:
        return False
    return _is_number(update.inputs[1]) and _is_number(phi.inputs[1 - phi.index_of(update)])


def _is_number(value: Value) -> bool:
    return isinstance(value, ConstantInt)


def join_recurrences(worklist: Worklist, join: Instruction) -> Value | None:
    """The sum of two counters is a counter, and likewise for other operations that may be reordered."""
    left = join.inputs[0]
    right = join.inputs[1]
    if not isinstance(left, Instruction) or not isinstance(right, Instruction) or left is right:
        return None
    if left.block is not right.block or not _is_private_count(left, join.opcode):
        return None
    first = left.inputs[0]
    second = right.inputs[0]
    if not _is_private_count(right, join.opcode) or not isinstance(first, Instruction):
        return None
    if not isinstance(second, Instruction) or first.block is not second.block:
        return None
    entry = 1 - first.index_of(left)
    start = _folded(join, first.inputs[entry], second.incoming_value(first.incoming[entry]))
    step = _folded(join, left.inputs[1], right.inputs[1])
    if start is None or step is None:
        return None
    phi = make_phi(worklist, first, [start, start])
    update = worklist.builder(left).binary(join.opcode, phi, step)
    phi.set_operand(1 - entry, update)
    worklist.push(first)
    worklist.push(second)
    return worklist.did("join counters", update)


def _folded(join: Instruction, left: Value, right: Value) -> Constant | None:
    if isinstance(left, Constant) and isinstance(right, Constant):
        return fold_binary(join.opcode, left, right, join.layout)
    return None
