"""Finds a block in a phi or a switch in constant time, however wide it is."""

from __future__ import annotations

from typing import Final, final

from qedopt.ir import opcodes as op
from qedopt.ir.block import Block
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value

# Up to this many operands, a search is quicker than a table.
_NARROW: Final = 24


@final
class Slots:
    """While it is in use, every edit of a phi's blocks goes through it, or is followed by `forget`.

    A table lists the indices at which each block has stood. Those that it has left are shed when they are next met.
    Most blocks lead to one wide phi, and need no table: `block.phi_index` is tried first.
    """

    def __init__(self) -> None:
        self._tables: dict[Instruction, dict[Value, list[int]]] = {}
        self._indexed: set[Instruction] = set()

    def forget(self) -> None:
        self._tables.clear()
        self._indexed.clear()

    def _tabulate(self, user: Instruction) -> dict[Value, list[int]]:
        table: dict[Value, list[int]] = {}
        for index in range(len(user.inputs)):
            table.setdefault(_block_at(user, index), []).append(index)
        self._tables[user] = table
        return table

    def _look_up(self, user: Instruction, block: Block) -> int:
        indices = (self._tables.get(user) or self._tabulate(user)).get(block)
        while indices:
            index = indices[-1]
            if index < len(user.inputs) and _block_at(user, index) is block:
                return index
            indices.pop()
        return -1

    def _note(self, user: Instruction, block: Block, index: int) -> None:
        table = self._tables.get(user)
        if table is not None:
            table.setdefault(block, []).append(index)

    def find(self, phi: Instruction, source: Block) -> int:
        """The index of an entry for `source`, or -1."""
        incoming = phi.incoming
        if len(incoming) > _NARROW:
            if not _stands_at_its_index(source, incoming) and phi not in self._indexed:
                self._indexed.add(phi)
                for index in range(len(incoming)):
                    incoming[index].phi_index = index
            return source.phi_index if _stands_at_its_index(source, incoming) else self._look_up(phi, source)
        for index in range(len(incoming)):
            if incoming[index] is source:
                return index
        return -1

    def value(self, phi: Instruction, source: Block) -> Value:
        return phi.inputs[self.find(phi, source)]

    def add(self, phi: Instruction, value: Value, source: Block) -> None:
        source.phi_index = len(phi.inputs)
        self._note(phi, source, len(phi.inputs))
        phi.add_incoming(value, source)

    def rename(self, phi: Instruction, index: int, source: Block) -> None:
        phi.incoming[index] = source
        source.phi_index = index
        self._note(phi, source, index)

    def remove(self, phi: Instruction, source: Block) -> None:
        """Drop one entry for `source`. In a wide phi, the last entry takes its place."""
        index = self.find(phi, source)
        last = len(phi.inputs) - 1
        if last < _NARROW:
            self._tables.pop(phi, None)
            phi.remove_incoming(index)
            return
        phi.swap_operands(index, last)
        self.rename(phi, index, phi.incoming[last])
        phi.remove_incoming(last)

    def retarget(self, terminator: Instruction, old: Block, new: Block) -> None:
        """Make one of the edges to `old` lead to `new`. Phis are the caller's business."""
        index = self._look_up(terminator, old) if len(terminator.inputs) > _NARROW else -1
        if index < 0:
            self._tables.pop(terminator, None)
            index = terminator.index_of(old)
        terminator.set_operand(index, new)
        self._note(terminator, new, index)


def _block_at(user: Instruction, index: int) -> Value:
    return user.incoming[index] if user.opcode == op.PHI else user.inputs[index]


def _stands_at_its_index(source: Block, incoming: list[Block]) -> bool:
    return source.phi_index < len(incoming) and incoming[source.phi_index] is source
