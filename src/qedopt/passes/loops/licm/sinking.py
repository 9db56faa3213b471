"""Moves to the exits of a loop the operations whose results are used only after it."""

from __future__ import annotations

from typing import Final

from qedopt.analysis.loops import Loop
from qedopt.analysis.scev.poison import dominates_all
from qedopt.ir import opcodes as op
from qedopt.ir.block import Block
from qedopt.ir.instruction import Instruction

_MAX_EXITS: Final = 8
_MAX_USES: Final = 8


def _exit_before(user: Instruction, value: Instruction, loop: Loop, exits: list[Block]) -> Block | None:
    """An exit block that lies on every path from the value to this user's uses of it."""
    tree = loop.nest.tree
    places = [user.block]
    if user.opcode == op.PHI and not _only_passes_on(user, value, exits):
        places = [user.incoming[index] for index in range(len(user.inputs)) if user.inputs[index] is value]
    for exit in exits:
        if tree.dominates(value.block, exit) and dominates_all(exit, places):
            pad = exit.first_non_phi()
            # The copy would follow the pad, which may use the value or the phi that passes it on.
            is_blocked = op.is_exception_pad(pad.opcode) and (pad.next is None or pad is user or pad.uses(user))
            return None if is_blocked else exit
    return None


def _only_passes_on(user: Instruction, value: Instruction, exits: list[Block]) -> bool:
    return user.opcode == op.PHI and user.block in exits and user.uses_of(value) == len(user.inputs)


def _is_used_only_outside(value: Instruction, loop: Loop) -> bool:
    if value.use_count == 0 or value.use_count > _MAX_USES or not op.is_pure(value.opcode):
        return False
    sole = value.sole_user()
    if sole is not None:
        return sole.block is not value.block and not loop.contains(sole.block)
    for user in value.users():
        if loop.contains(user.block):
            return False
    return True


def _sink(value: Instruction, loop: Loop, exits: list[Block]) -> bool:
    """Its operands dominate it and it dominates the exit, so they still have there the values that it last saw."""
    places: dict[Instruction, Block] = {}
    for user in value.users():
        exit = _exit_before(user, value, loop, exits)
        if exit is None:
            return False
        places[user] = exit
    copies: dict[Block, Instruction] = {}
    for user, place in places.items():
        if place not in copies:
            copy = value.clone()
            copy.name = value.name
            place.insert(copy, place.insertion_point())
            copies[place] = copy
        if _only_passes_on(user, value, exits):
            user.replace_and_erase(copies[place])
        else:
            user.replace_operand(value, copies[place])
    value.erase()
    return True


def sink(loop: Loop) -> int:
    """Returns how many instructions left."""
    sunk = 0
    exits: list[Block] | None = None
    for block in reversed(loop.own_blocks()):
        previous = block.last
        while previous is not None:
            value = previous
            previous = value.previous
            if not _is_used_only_outside(value, loop):
                continue
            if exits is None:
                exits = loop.exit_blocks()
                if len(exits) > _MAX_EXITS or not loop.is_simplified():
                    return 0
            sunk += _sink(value, loop, exits)
    return sunk
