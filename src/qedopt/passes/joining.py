"""Joins a block with the one whose jump alone leads to it."""

from __future__ import annotations

from typing import Final

from qedopt.ir import opcodes as op
from qedopt.ir.block import Block
from qedopt.ir.cfg import move_instructions

_HEART: Final = "llvm.experimental.convergence.loop"


def has_heart(block: Block) -> bool:
    """That call must be the first convergent one of its block, even once its loop has gone."""
    if _HEART in block.function.module.symbols:
        for instruction in block.instructions:
            if instruction.opcode == op.CALL and instruction.callee.name == _HEART:
                return True
    return False


def merge_into_predecessors(blocks: list[Block]) -> bool:
    """Each that a jump is the only way to. Give a chain in order, so that no instruction moves twice."""
    homes: dict[Block, Block] = {}
    for block in blocks:
        jump = block.sole_user()
        if jump is None or jump.opcode != op.JUMP or jump.block is block or block.address is not None:
            continue
        if has_heart(block):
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
