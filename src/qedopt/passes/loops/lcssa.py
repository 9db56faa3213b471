"""lcssa: makes every value that is used outside its loop pass through a phi in an exit block."""

from __future__ import annotations

from bisect import bisect_right
from typing import final

from qedopt.analysis.alias.objects import is_lifetime_marker
from qedopt.analysis.declared import is_swift_error
from qedopt.analysis.loops import Loop, LoopNest, loop_nest
from qedopt.ir import constants
from qedopt.ir import opcodes as op
from qedopt.ir.block import Block
from qedopt.ir.builder import Builder
from qedopt.ir.function import Function
from qedopt.ir.instruction import Instruction
from qedopt.ir.types import is_token_like
from qedopt.ir.values import Value
from qedopt.passes.context import PassContext
from qedopt.passes.loops.simplify import simplify_loops


@final
class _Exits:
    """What all the values of one loop have in common."""

    def __init__(self, loop: Loop) -> None:
        self.loop = loop
        self.tree = loop.nest.tree
        # In this order, those that one block dominates stand together.
        self.blocks = sorted(loop.exit_blocks(), key=lambda block: block.tree_enter)
        self.positions = [block.tree_enter for block in self.blocks]
        self.homes = {block: block for block in self.blocks}

    def two_reached_by(self, value: Instruction) -> list[Block]:
        """Exits where the value is available, or fewer if there are not two."""
        found: list[Block] = []
        for index in range(bisect_right(self.positions, value.block.tree_enter), len(self.blocks)):
            if len(found) == 2 or not self.tree.dominates(value.block, self.blocks[index]):
                break
            if self.tree.is_available_in(value, self.blocks[index]):
                found.append(self.blocks[index])
        return found

    def home_of(self, block: Block) -> Block:
        """Where the phi for a use in this block goes."""
        path: list[Block] = []
        # Paths from different exits can first meet only in a block whose dominator is in the loop.
        while block not in self.homes:
            above = block.idom
            if above is None or self.loop.contains(above):
                break
            path.append(block)
            block = above
        home = self.homes.get(block, block)
        for passed in path:
            self.homes[passed] = home
        return home


@final
class _Closer:
    """Finds the name that one value of a loop has in blocks outside it, making phis as it needs them."""

    def __init__(self, value: Instruction, exits: _Exits) -> None:
        self.value = value
        self.exits = exits
        self.reached = exits.two_reached_by(value)
        self.names: dict[Block, Value] = {}
        self.phis: list[Instruction] = []

    def name_in(self, block: Block) -> Value:
        if self.exits.loop.contains(block):
            return self.value
        if block.tree_enter < 0 or not self.reached:
            return constants.poison(self.value.type)
        block = self.reached[0] if len(self.reached) == 1 else self.exits.home_of(block)
        found = self.names.get(block)
        if found is None:
            found = Builder(block).phi(self.value.type, self.value.name + ".lcssa" if self.value.name else "")
            found.location = self.value.location
            self.phis.append(found)
            self.names[block] = found
        return found

    def close(self, users: list[Instruction]) -> None:
        for user in users:
            for index in range(len(user.inputs)):
                if user.inputs[index] is self.value:
                    place = user.incoming[index] if user.opcode == op.PHI else user.block
                    user.set_operand(index, self.name_in(place))
        # The list grows while it is walked.
        for phi in self.phis:
            for source in phi.block.predecessors():
                phi.add_incoming(self.name_in(source), source)


def _is_used_outside(value: Instruction, user: Instruction, loop: Loop) -> bool:
    if user.opcode != op.PHI:
        # A lifetime marker must name its alloca, and not a phi.
        return user.block is not value.block and not loop.contains(user.block) and not is_lifetime_marker(user)
    for index in range(len(user.inputs)):
        if user.inputs[index] is value and not loop.contains(user.incoming[index]):
            return True
    return False


def can_close(value: Instruction) -> bool:
    """If not, its uses outside its loop stay as they are, and the loop must be neither copied nor deleted."""
    return not is_token_like(value.type) and not is_swift_error(value)


def close_values(pending: list[Instruction], nest: LoopNest) -> bool:
    """Restore the form for these instructions. Empties the list."""
    changed = False
    exits: dict[Loop, _Exits] = {}
    while pending:
        value = pending.pop()
        loop = nest.loop_of(value.block)
        if loop is None or value.use_count == 0:
            continue
        users = [user for user in value.users() if _is_used_outside(value, user, loop)]
        if users and can_close(value):
            if loop not in exits:
                exits[loop] = _Exits(loop)
            closer = _Closer(value, exits[loop])
            closer.close(users)
            pending.extend(closer.phis)
            changed = True
    return changed


def form_lcssa(function: Function) -> bool:
    nest = loop_nest(function)
    pending: list[Instruction] = []
    for loop in nest.outermost:
        for block in loop.blocks:
            pending.extend(block.instructions)
    return close_values(pending, nest)


def prepare_loops(function: Function) -> bool:
    """What every loop pass does first: loop-simplify, then lcssa. True if that changed the function."""
    simplified = simplify_loops(function)
    return form_lcssa(function) or simplified


def run(function: Function, context: PassContext) -> bool:
    return form_lcssa(function)
