"""Blocks whose address is taken. Constants keep no list of their uses, so finding an unused one takes a search."""

from __future__ import annotations

from qedopt.ir.block import Block
from qedopt.ir.constants import BlockAddress, Constant, ConstantAggregate, ConstantExpression
from qedopt.ir.function import Function


def hand_over(block: Block, heir: Block) -> None:
    """Make the addresses of a block that does nothing refer to the block that it leads to."""
    address = block.address
    block.address = None
    while address is not None:
        following = address.twin
        address.block = heir
        address.twin = heir.address
        heir.address = address
        address = following


def forget_unused(function: Function) -> None:
    """Make ordinary blocks of those whose address nothing in the module mentions."""
    unused = {block: True for block in function.blocks if block.address is not None}
    module = function.module
    _strike(unused, [variable.initializer for variable in module.variables])
    _strike(unused, [alias.target for alias in module.aliases])
    for user in [function, *module.functions]:
        if not unused:
            return
        mentioned = [user.prefix, user.prologue]
        for instruction in user.instructions:
            mentioned.extend([operand for operand in instruction.inputs if isinstance(operand, Constant)])
        _strike(unused, mentioned)
    for block in unused:
        block.forget_address()


def _strike(unused: dict[Block, bool], pending: list[Constant | None]) -> None:
    seen: set[Constant] = set()
    while pending:
        constant = pending.pop()
        if isinstance(constant, BlockAddress) and constant.block is not None:
            unused.pop(constant.block, None)
        elif isinstance(constant, (ConstantAggregate, ConstantExpression)) and constant not in seen:
            seen.add(constant)
            pending.extend(constant.elements if isinstance(constant, ConstantAggregate) else constant.operands)
