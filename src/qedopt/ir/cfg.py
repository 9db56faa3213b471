"""Walks over the control-flow graph, and edits of it that keep phis and debug records right."""

from __future__ import annotations

from qedopt.ir import constants, types
from qedopt.ir import opcodes as op
from qedopt.ir.block import Block
from qedopt.ir.flow_graph import flow_graph
from qedopt.ir.function import Function
from qedopt.ir.instruction import Instruction


def reverse_post_order(function: Function) -> list[Block]:
    """The reachable blocks, each before its successors except along back edges."""
    return flow_graph(function).walk().order.copy()


def has_cycle(function: Function) -> bool:
    """Among the reachable blocks."""
    return len(flow_graph(function).walk().headers) > 0


def reachable_instructions(function: Function) -> list[Instruction]:
    """In reverse post-order. The list is shared until the function changes, and must not be edited.

    The processor fetches many items of a list at once, where it must wait for each `next` in turn.
    """
    listing = function.listing
    if listing is not None and function.listing_version == function.cfg_version:
        return listing
    found: list[Instruction] = []
    for block in flow_graph(function).walk().order:
        instruction = block.first
        while instruction is not None:
            found.append(instruction)
            instruction = instruction.next
    function.listing = found
    function.listing_version = function.cfg_version
    return found


def remove_edge_from_phis(source: Block, target: Block) -> None:
    """Drop one entry for `source` from each phi of `target`."""
    for phi in target.phis():
        phi.remove_incoming(phi.incoming.index(source))


def rename_incoming(target: Block, old: Block, new: Block) -> None:
    """Make the phis of `target` take from `new` all that they took from `old`."""
    for phi in target.phis():
        incoming = phi.incoming
        for index in range(len(incoming)):
            if incoming[index] is old:
                incoming[index] = new


def replace_terminator(block: Block, new: Instruction) -> None:
    """The new one inherits the debug location and records. Phis are the caller's business."""
    old = block.terminator
    new.location = old.location
    block.append(new)
    old.replace_all_uses_with(constants.poison(old.type))
    old.erase()


def replace_with_jump(block: Block, target: Block) -> Instruction:
    """End the block with a jump to one of its successors, and take the other edges out of their phis."""
    others = block.successors()
    others.remove(target)
    for successor in others:
        remove_edge_from_phis(block, successor)
    jump = Instruction(op.JUMP, types.VOID, [target])
    jump.set_metadata("llvm.loop", block.terminator.metadata("llvm.loop"))
    replace_terminator(block, jump)
    return jump


def make_unreachable(start: Instruction) -> Instruction:
    """Replace `start`, which is no phi or pad, and the rest of its block by `unreachable`."""
    block = start.block
    for successor in block.successors():
        remove_edge_from_phis(block, successor)
    end = Instruction(op.UNREACHABLE, types.VOID, [])
    end.location = start.location
    end.insert_before(start)
    end.take_records(start)
    while block.last is not None and block.last is not end:
        block.last.replace_and_erase(constants.poison(block.last.type))
    return end


def move_instructions(start: Instruction, target: Block) -> None:
    """Move `start` and the rest of its block, with their debug records, to the end of `target`."""
    instruction: Instruction | None = start
    while instruction is not None:
        following = instruction.next
        records = instruction.records
        instruction.records = None
        instruction.unlink()
        target.append(instruction)
        instruction.records = records
        instruction = following


def split_off(start: Instruction, after: Block, name: str = "") -> Block:
    """Move `start` and what follows it to a new block behind `after`, and leave the old one without a terminator."""
    block = start.block
    rest = block.function.add_block(name, after.next)
    move_instructions(start, rest)
    for successor in dict.fromkeys(rest.successors()):
        rename_incoming(successor, block, rest)
    return rest


def split_block(start: Instruction, name: str = "") -> Block:
    """Move `start` and what follows it to a new block, which the old one jumps to."""
    block = start.block
    rest = split_off(start, block, name)
    jump = Instruction(op.JUMP, types.VOID, [rest])
    jump.location = start.location
    block.append(jump)
    return rest


def delete_blocks(blocks: list[Block]) -> None:
    """Delete blocks that no other block leads to. What still uses their values gets poison."""
    dead = set(blocks)
    cleaned: set[Block] = set()
    for block in blocks:
        for successor in block.successors():
            if successor not in dead and successor not in cleaned:
                cleaned.add(successor)
                _drop_incoming(successor, dead)
    for block in blocks:
        while block.last is not None:
            block.last.replace_and_erase(constants.poison(block.last.type))
        block.forget_address()
        block.function.unlink_block(block)


def _drop_incoming(target: Block, sources: set[Block]) -> None:
    for phi in target.phis():
        kept = [index for index, source in enumerate(phi.incoming) if source not in sources]
        phi.details = [phi.incoming[index] for index in kept]
        phi.set_operands([phi.inputs[index] for index in kept])


def unreachable_blocks(function: Function) -> list[Block]:
    return flow_graph(function).walk().unreachable.copy()


def delete_unreachable_blocks(function: Function) -> bool:
    dead = unreachable_blocks(function)
    delete_blocks(dead)
    return len(dead) > 0
