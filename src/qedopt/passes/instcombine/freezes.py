"""freeze moves up to where the poison comes from, and then stands for that value everywhere."""

from __future__ import annotations

from typing import Final

from qedopt.analysis.definedness import can_create_poison, never_undef_or_poison
from qedopt.analysis.patterns import as_operation
from qedopt.analysis.sources import update_index
from qedopt.ir import opcodes as op
from qedopt.ir import types
from qedopt.ir.dominators import dominators
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Argument, Value
from qedopt.passes.instcombine.trial import is_arithmetic_call
from qedopt.passes.worklist import Worklist

_MAX_USES: Final = 256


def combine_freeze(worklist: Worklist, freeze: Instruction) -> Value | None:
    value = freeze.inputs[0]
    counter = _freeze_start(worklist, freeze)
    if counter is not None:
        return counter
    if value.use_count > 1:
        return _freeze_other_uses(worklist, freeze)
    if not isinstance(value, Instruction):
        return None
    if not (op.is_pure(value.opcode) or is_arithmetic_call(value)) or can_create_poison(value, False):
        return None
    doubtful: Value | None = None
    for operand in value.arguments if value.opcode == op.CALL else value.inputs:
        if operand is not doubtful and operand.type is not types.METADATA and not never_undef_or_poison(operand):
            if doubtful is not None:
                return None
            doubtful = operand
    value.drop_poison_generating()
    if value.opcode == op.CALL and can_create_poison(value):
        return None
    if doubtful is not None:
        _freeze_operand(worklist, value, doubtful)
    worklist.push(value)
    return worklist.did("freeze the operand", value)


def _freeze_operand(worklist: Worklist, user: Instruction, operand: Value) -> None:
    """Under a mask, which may be what keeps a shift amount or a lane index in range. Frozen, it would not."""
    masked = as_operation(operand, op.AND)
    if masked is not None and masked.inputs[1].is_constant and never_undef_or_poison(masked.inputs[1]):
        worklist.set_operand(masked, 0, worklist.builder(masked).unary(op.FREEZE, masked.inputs[0]))
        worklist.push_users(masked)
    else:
        user.replace_operand(operand, worklist.builder(user).unary(op.FREEZE, operand))


def _freeze_start(worklist: Worklist, freeze: Instruction) -> Value | None:
    """A frozen counter only needs its start frozen."""
    phi = freeze.inputs[0]
    index = update_index(phi) if isinstance(phi, Instruction) and phi.opcode == op.PHI else -1
    if index < 0 or not isinstance(phi, Instruction):
        return None
    update = phi.inputs[index]
    start = phi.inputs[1 - index]
    entry = phi.incoming[1 - index].terminator
    if not isinstance(update, Instruction) or update.opcode == op.CALL or can_create_poison(update, False):
        return None
    for operand in update.inputs:
        if operand is not phi and not never_undef_or_poison(operand):
            return None
    if start is entry or phi.incoming[0] is phi.incoming[1] or entry.opcode == op.CATCHSWITCH:
        return None
    update.drop_poison_generating()
    worklist.set_operand(phi, 1 - index, worklist.builder(entry).unary(op.FREEZE, start))
    return worklist.did("freeze the start", phi)


def _first_place_after(value: Value) -> Instruction | None:
    if isinstance(value, Argument):
        place = value.function.entry.first
        while place is not None and place.opcode == op.ALLOCA and place.inputs[0].is_constant:
            place = place.next
        return place
    if not isinstance(value, Instruction):
        return None
    return value.block.insertion_point() if value.opcode == op.PHI else value.next


def _freeze_other_uses(worklist: Worklist, freeze: Instruction) -> Value | None:
    value = freeze.inputs[0]
    place = _first_place_after(value)
    if place is None or value.use_count > _MAX_USES:
        return None
    if place is not freeze:
        if freeze.block is not place.block:
            freeze.location = None
        freeze.move_before(place)
    tree = dominators(freeze.function)
    for user in value.users():
        if user is not freeze and (user.opcode == op.PHI or tree.is_available_at(freeze, user)):
            user.replace_operand(value, freeze)
            worklist.push(user)
    worklist.changed = True
    return worklist.did("freeze all uses", freeze) if value.use_count == 1 else None
