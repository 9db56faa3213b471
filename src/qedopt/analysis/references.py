"""Which globals a function or a constant mentions. Globals keep no list of their uses, so it is found by a walk."""

from __future__ import annotations

from qedopt.ir.block import Block
from qedopt.ir.constants import BlockAddress, Constant, ConstantAggregate, ConstantExpression, ConstantInt
from qedopt.ir.function import Function
from qedopt.ir.globals import GlobalAlias, GlobalValue, GlobalVariable
from qedopt.ir.instruction import Instruction
from qedopt.ir.module import Module


def add_mentions(constant: Constant | None, found: list[GlobalValue]) -> None:
    if isinstance(constant, GlobalValue):
        found.append(constant)
    elif isinstance(constant, BlockAddress):
        found.append(constant.function)
    elif isinstance(constant, ConstantAggregate):
        for element in constant.elements:
            add_mentions(element, found)
    elif isinstance(constant, ConstantExpression):
        for operand in constant.operands:
            add_mentions(operand, found)


def mentions(owner: GlobalValue) -> list[GlobalValue]:
    """One entry for each use in its body, initializer or target. Metadata is no use."""
    found: list[GlobalValue] = []
    add_outer_mentions(owner, found)
    block = owner.first_block if isinstance(owner, Function) else None
    while block is not None:
        add_block_mentions(block, found)
        block = block.next
    return found


def add_outer_mentions(owner: GlobalValue, found: list[GlobalValue]) -> None:
    """Those that are in no block."""
    if isinstance(owner, GlobalVariable):
        add_mentions(owner.initializer, found)
    elif isinstance(owner, GlobalAlias):
        add_mentions(owner.target, found)
    elif isinstance(owner, Function):
        for constant in (owner.personality, owner.prefix, owner.prologue):
            add_mentions(constant, found)


def add_block_mentions(block: Block, found: list[GlobalValue]) -> None:
    instruction = block.first
    while instruction is not None:
        for operand in instruction.inputs:
            if not isinstance(operand, (Instruction, ConstantInt, Block)) and isinstance(operand, Constant):
                add_mentions(operand, found)
        instruction = instruction.next


def callees_first(module: Module) -> list[Function]:
    """The definitions, each after all the functions that it mentions, except along a cycle."""
    order: list[Function] = []
    unseen = {function for function in module.functions if not function.is_declaration}
    path: list[Function] = []
    pending: list[list[GlobalValue]] = [[function for function in reversed(module.functions)]]  # noqa: C416
    while pending:
        if not pending[-1]:
            pending.pop()
            if path:
                order.append(path.pop())
            continue
        function = pending[-1].pop()
        if isinstance(function, Function) and function in unseen:
            unseen.remove(function)
            path.append(function)
            pending.append(mentions(function) if unseen else [])
    return order
