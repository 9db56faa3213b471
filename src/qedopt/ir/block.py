"""Basic blocks: a linked list of instructions, itself a link in its function's list."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Final, final

from mypy_extensions import i32, i64

from qedopt.ir import opcodes as op
from qedopt.ir import types
from qedopt.ir.constants import BlockAddress
from qedopt.ir.values import Value

if TYPE_CHECKING:
    from qedopt.ir.function import Function
    from qedopt.ir.instruction import Instruction

# Room between the order numbers of neighbours, so that few insertions force a renumbering.
_ORDER_STEP: Final = 1 << 20


@final
class Block(Value):
    """Its uses are the edges that lead to it. A phi's incoming blocks are not uses."""

    def __init__(self, function: Function, name: str = "") -> None:
        super().__init__(types.LABEL, name)
        # What every walk reads comes first, to share a cache line.
        self.is_attached = False
        self.is_ordered = True
        # Belongs to the flow graph.
        self.node: i32 = 0
        # These three belong to the dominator tree.
        self.tree_enter: i64 = -1
        self.tree_leave: i64 = -1
        self.idom: Block | None = None
        self.next: Block | None = None
        self.first: Instruction | None = None
        self.last: Instruction | None = None
        # Belongs to the running pass: its place in an order of the blocks, or -1 if it cannot run.
        self.rank: i64 = -1
        self.function = function
        self.previous: Block | None = None
        # Free for the running pass, which must not trust what it finds there. Analyses never touch it.
        self.scratch = 0
        # Where the last search for the end of the phis got to, so that asking for each phi is not quadratic.
        self.late_phi: Instruction | None = None
        self.address: BlockAddress | None = None
        self.position: i64 = -1
        # Belongs to simplifycfg: where it last stood in a phi.
        self.phi_index = 0

    @property
    def instructions(self) -> list[Instruction]:
        """A new list, so the block may change while it is walked."""
        found: list[Instruction] = []
        instruction = self.first
        while instruction is not None:
            found.append(instruction)
            instruction = instruction.next
        return found

    def __iter__(self) -> Iterator[Instruction]:
        return iter(self.instructions)

    @property
    def terminator(self) -> Instruction:
        last = self.last
        if last is None or not op.is_terminator(last.opcode):
            raise ValueError("the block has no terminator")
        return last

    def phis(self) -> list[Instruction]:
        found: list[Instruction] = []
        instruction = self.first
        while instruction is not None and instruction.opcode == op.PHI:
            found.append(instruction)
            instruction = instruction.next
        return found

    def first_non_phi(self) -> Instruction:
        instruction = self.first if self.late_phi is None else self.late_phi
        while instruction is not None and instruction.opcode == op.PHI:
            self.late_phi = instruction
            instruction = instruction.next
        return self.terminator if instruction is None else instruction

    def insertion_point(self) -> Instruction | None:
        """The first instruction that others may go before: past phis and pads. A catchswitch block has none."""
        instruction = self.first_non_phi()
        return instruction.next if op.is_exception_pad(instruction.opcode) else instruction

    def successors(self) -> list[Block]:
        """One entry for each edge."""
        return [] if self.last is None else self.last.successors()

    def predecessors(self) -> list[Block]:
        """One entry for each edge."""
        user = self.sole_user()
        if user is not None and user.block.last is user:
            return [user.block]
        found: list[Block] = []
        for index in range(self.use_count):
            user = self.user(index)
            if user.block.last is user:
                found.append(user.block)
        return found

    def single_predecessor(self) -> Block | None:
        """The predecessor, if exactly one edge leads here."""
        user = self.sole_user()
        return None if user is None else user.block

    def forget_address(self) -> None:
        """For a block that goes, or that no indirect branch can reach any more."""
        while self.address is not None:
            self.address.block = None
            self.address = self.address.twin

    def append(self, instruction: Instruction) -> None:
        """Link in, at the end, an instruction that is in no block."""
        self.function.forget_listing()
        last = self.last
        if last is None:
            self.first = instruction
            instruction.order = _ORDER_STEP
        else:
            last.next = instruction
            instruction.previous = last
            instruction.order = last.order + _ORDER_STEP
        self.last = instruction
        instruction.block = self
        if op.is_terminator(instruction.opcode):
            self.function.cfg_version += 1

    def insert(self, instruction: Instruction, before: Instruction | None) -> None:
        """Link in an instruction that is in no block, at the end if `before` is None."""
        if before is None:
            self.append(instruction)
            return
        self.function.forget_listing()
        previous = before.previous
        instruction.block = self
        instruction.previous = previous
        instruction.next = before
        before.previous = instruction
        if previous is None:
            self.first = instruction
            instruction.order = before.order - _ORDER_STEP
        else:
            previous.next = instruction
            gap = before.order - previous.order
            if gap > 1:
                instruction.order = previous.order + 1 + (gap >> 3)
            else:
                self.is_ordered = False
        if op.is_terminator(instruction.opcode):
            self.function.cfg_version += 1

    def renumber(self) -> None:
        order = 0
        instruction = self.first
        while instruction is not None:
            order += _ORDER_STEP
            instruction.order = order
            instruction = instruction.next
        self.is_ordered = True
