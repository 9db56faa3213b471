"""Joins a block with the one whose jump alone leads to it."""

from __future__ import annotations

from typing import Final

from qedopt.ir import opcodes as op
from qedopt.ir.block import Block
from qedopt.ir.cfg import move_instructions
from qedopt.ir.instruction import Instruction

_HEART: Final = "llvm.experimental.convergence.loop"


def is_heart(instruction: Instruction) -> bool:
    """That call must stay in the header of its loop, and be the first convergent one of its block even with no loop."""
    return instruction.opcode == op.CALL and instruction.callee.name == _HEART


def heart_follows(start: Instruction) -> bool:
    """Is it, or a later instruction of its block, such a call?"""
    current = start if _HEART in start.function.module.symbols else None
    while current is not None and not is_heart(current):
        current = current.next
    return current is not None


def merge_into_predecessors(blocks: list[Block]) -> bool:
    """Each that a jump is the only way to. Give a chain in order, so that no instruction moves twice."""
    homes: dict[Block, Block] = {}
    for block in blocks:
        jump = block.sole_user()
        if jump is None or jump.opcode != op.JUMP or jump.block is block or block.address is not None:
            continue
        if heart_follows(block.first_non_phi()):
            continue
        for phi in block.phis():
            phi.replace_and_erase(phi.inputs[0])
        above = jump.block
        first = block.first_non_phi()
        first.take_records(jump)
        jump.erase()
        move_instructions(first, above)
        block.function.unlink_block(block)
        homes[block] = above
    _rename_sources(homes)
    return len(homes) > 0


def _rename_sources(homes: dict[Block, Block]) -> None:
    """All at once, since many of the blocks may lead to one wide phi."""
    targets: set[Block] = set()
    # A home that was itself merged comes later in the order.
    for block in reversed(list(homes)):
        homes[block] = homes.get(homes[block], homes[block])
    for home in set(homes.values()):
        targets.update(home.successors())
    for target in targets:
        for phi in target.phis():
            incoming = phi.incoming
            for index in range(len(incoming)):
                incoming[index] = homes.get(incoming[index], incoming[index])
