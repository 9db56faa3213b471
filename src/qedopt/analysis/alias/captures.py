"""Where a function gives away a pointer to one of its local objects."""

from __future__ import annotations

from typing import final

from qedopt.analysis.alias.calls import ADDRESS, PROVENANCE, argument_captures
from qedopt.analysis.alias.objects import hides_address, passed_through
from qedopt.ir import cfg, intrinsics
from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir.block import Block
from qedopt.ir.function import Function
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value


@final
class Captures:
    """Found by following at most `budget` uses."""

    def __init__(self, base: Value, budget: int) -> None:
        # Those after which other pointers may reach the object.
        self.escapes: list[Instruction] = []
        # All that use the pointer or one made from it, except to make another.
        self.users: list[Instruction] = []
        self.is_complete = True
        self.is_returned = False
        self.shows_address = False
        # Belongs to `AliasAnalysis`: the escape that comes first.
        self.earliest: Instruction | None = None
        merges: set[Instruction] | None = None
        pending = [base]
        while pending:
            pointer = pending.pop()
            budget -= int(pointer.use_count)
            if budget < 0:
                self.is_complete = False
                return
            for user in pointer.users():
                opcode = user.opcode
                if opcode == op.GETELEMENTPTR or opcode == op.BITCAST or opcode == op.ADDRSPACECAST:
                    pending.append(user)
                elif opcode == op.PHI or opcode == op.SELECT or self._note(user, pointer):
                    if merges is None:
                        merges = set()
                    if user not in merges:
                        merges.add(user)
                        pending.append(user)

    @property
    def is_private(self) -> bool:
        """Can no other pointer reach the object while the function runs?"""
        return self.is_complete and not self.escapes

    def _note(self, user: Instruction, pointer: Value) -> bool:
        """True if the user's result points into the object as well."""
        self.users.append(user)
        if hides_address(user, pointer):
            return False
        captured = _captured_by(user, pointer)
        self.is_returned = self.is_returned or user.opcode == op.RET
        self.shows_address = self.shows_address or captured != 0
        if captured & PROVENANCE:
            self.escapes.append(user)
        return op.is_call(user.opcode) and passed_through(user) is pointer


def _captured_by(user: Instruction, pointer: Value) -> int:
    opcode = user.opcode
    operands = user.inputs
    if opcode == op.ICMP or opcode == op.RET or opcode == op.PTRTOADDR:
        return ADDRESS
    if (opcode == op.ATOMICRMW or opcode == op.CMPXCHG) and not user.flags & fl.VOLATILE:
        if operands[1] is not pointer and operands[-1] is not pointer:
            return 0
    if not op.is_call(opcode) or intrinsics.is_memory_transfer_or_set(user.operation):
        return ADDRESS | PROVENANCE
    captured = 0
    for index in range(len(operands)):
        if operands[index] is pointer:
            captured |= argument_captures(user, index)
    return captured


@final
class BlockOrder:
    """A quick and cautious test of whether one instruction may run before another."""

    def __init__(self, function: Function) -> None:
        self.version = function.cfg_version
        blocks = cfg.reverse_post_order(function)
        self._places: dict[Block, int] = {}
        for block in blocks:
            self._places[block] = len(self._places)
        # For each place, the last one that a cycle through it may include, or -1 if it is on no cycle.
        self._cycle_ends = [-1] * len(blocks)
        for place in range(len(blocks)):
            for target in blocks[place].terminator.inputs:
                if isinstance(target, Block) and self._places[target] <= place:
                    self._cycle_ends[self._places[target]] = place
        start = 0
        while start < len(blocks):
            end = self._cycle_ends[start]
            place = start + 1
            while place <= end:
                end = max(end, self._cycle_ends[place])
                place += 1
            for inside in range(start, place):
                self._cycle_ends[inside] = end
            start = place

    def place(self, block: Block) -> int:
        """In reverse post-order. One that cannot be reached, or is gone, has -1."""
        return self._places.get(block, -1)

    def is_dead(self, instruction: Instruction) -> bool:
        """Is it in a block that cannot be reached?"""
        return instruction.is_attached and instruction.block not in self._places

    def is_on_cycle(self, block: Block) -> bool:
        return self._cycle_ends[self.place(block)] >= 0

    def is_listed_before(self, first: Instruction, second: Instruction) -> bool:
        if first.block is second.block:
            return first.comes_before(second)
        return self.place(first.block) < self.place(second.block)

    def may_precede(self, first: Instruction, second: Instruction) -> bool:
        place = self.place(second.block)
        if place < 0 or self.is_listed_before(first, second):
            return True
        return self.place(first.block) <= self._cycle_ends[place]
