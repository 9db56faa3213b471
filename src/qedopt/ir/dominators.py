"""Dominator trees, by the Semi-NCA algorithm."""

from __future__ import annotations

from typing import final

from qedopt.ir import opcodes as op
from qedopt.ir.block import Block
from qedopt.ir.function import Function
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value


def immediate_dominators(parents: list[int], predecessors: list[list[int]]) -> list[int]:
    """For any graph whose nodes are numbered in depth-first preorder, given each one's parent in that search."""
    count = len(parents)
    semi = [node for node in range(count)]  # noqa: C416 - `list(range())` compiles to slower code
    label = semi.copy()
    ancestors = parents.copy()
    path: list[int] = []
    for node in range(count - 1, 0, -1):
        best = parents[node]
        for source in predecessors[node]:
            top = source
            while top > node and ancestors[top] > node:
                path.append(top)
                top = ancestors[top]
            while path:
                below = path.pop()
                label[below] = min(label[below], label[top])
                ancestors[below] = ancestors[top]
                top = below
            best = min(best, label[source])
        semi[node] = best
        label[node] = best
    idoms = parents.copy()
    for node in range(1, count):
        candidate = idoms[node]
        while candidate > semi[node]:
            candidate = idoms[candidate]
        idoms[node] = candidate
    return idoms


@final
class DominatorTree:
    """Get it from `dominators`. It lives in the blocks: `block.idom` is the immediate dominator.

    As in LLVM, everything dominates what is unreachable.
    """

    def __init__(self, function: Function) -> None:
        self.version = function.cfg_version
        # Belongs to `analysis.loops`, and goes stale with the tree.
        self.loop_nest: object = None
        # The reachable blocks, each followed by all that it dominates. `block.tree_enter` is the index here.
        self.preorder: list[Block] = []
        for block in function.blocks:
            block.idom = None
            block.tree_enter = -1
            block.tree_leave = -1
        blocks: list[Block] = []
        parents: list[int] = []
        predecessors: list[list[int]] = []
        pending = [function.entry]
        sources = [0]
        while pending:
            block = pending.pop()
            source = sources.pop()
            if block.tree_enter >= 0:
                predecessors[block.tree_enter].append(source)
                continue
            block.tree_enter = len(blocks)
            blocks.append(block)
            parents.append(source)
            predecessors.append([source])
            if block.last is not None and op.is_terminator(block.last.opcode):
                for operand in reversed(block.last.operands):
                    if isinstance(operand, Block):
                        pending.append(operand)
                        sources.append(block.tree_enter)
        self._lay_out(blocks, immediate_dominators(parents, predecessors))

    def _lay_out(self, blocks: list[Block], idoms: list[int]) -> None:
        sizes = [1] * len(blocks)
        for node in range(len(blocks) - 1, 0, -1):
            sizes[idoms[node]] += sizes[node]
        self.preorder = blocks.copy()
        blocks[0].tree_leave = 1
        for node in range(1, len(blocks)):
            block = blocks[node]
            parent = blocks[idoms[node]]
            # A parent's `tree_leave` is its next free index, and so ends up one past its last descendant.
            block.idom = parent
            block.tree_enter = parent.tree_leave
            block.tree_leave = block.tree_enter + 1
            parent.tree_leave += sizes[node]
            self.preorder[block.tree_enter] = block

    def is_reachable(self, block: Block) -> bool:
        return block.tree_enter >= 0

    def dominates(self, first: Block, second: Block) -> bool:
        """A block dominates itself."""
        enter = second.tree_enter
        return enter < 0 or (first.tree_enter <= enter and enter < first.tree_leave)

    def children(self, block: Block) -> list[Block]:
        found: list[Block] = []
        index = block.tree_enter + 1
        while index < block.tree_leave:
            found.append(self.preorder[index])
            index = self.preorder[index].tree_leave
        return found

    def common_dominator(self, first: Block, second: Block) -> Block:
        """The nearest one, of two reachable blocks."""
        while not self.dominates(first, second) and first.idom is not None:
            first = first.idom
        return first

    def edge_dominates(self, source: Block, target: Block, block: Block) -> bool:
        """Does every path to `block` take the edge? Never, if there are two edges from `source` to `target`."""
        if not self.dominates(target, block):
            return False
        if target.use_count == 1:
            return True
        edges = 0
        for predecessor in target.predecessors():
            if predecessor is source:
                edges += 1
            elif not self.dominates(target, predecessor):
                return False
        return edges == 1

    def is_available_in(self, definition: Instruction, block: Block) -> bool:
        """Is the result there on entry to `block`? That of an invoke exists only on its normal edge."""
        if definition.opcode == op.INVOKE:
            return self.edge_dominates(definition.block, definition.successors()[0], block)
        return block.tree_enter < 0 or (definition.block is not block and self.dominates(definition.block, block))

    def is_available_at(self, value: Value, point: Instruction) -> bool:
        """May an instruction just before `point` use the value?"""
        if not isinstance(value, Instruction):
            return True
        if value.block is point.block and point.block.tree_enter >= 0:
            return value.comes_before(point)
        return self.is_available_in(value, point.block)

    def is_available_on_edge(self, value: Value, source: Block, target: Block) -> bool:
        """May a phi in `target` take the value from `source`?"""
        if not isinstance(value, Instruction):
            return True
        if value.block is not source:
            return self.is_available_in(value, source)
        return value.opcode != op.INVOKE or value.successors()[0] is target


def dominators(function: Function) -> DominatorTree:
    """The function's tree, built again only if its blocks or edges have changed."""
    tree = function.dominator_tree
    if tree is None or tree.version != function.cfg_version:
        tree = DominatorTree(function)
        function.dominator_tree = tree
    return tree


def dominators_if_cheap(function: Function) -> DominatorTree | None:
    """For queries that can do without: None while a pass is reshaping the function."""
    if function.first_block is None:
        return None
    tree = function.dominator_tree
    if function.is_being_reshaped and (tree is None or tree.version != function.cfg_version):
        return None
    return dominators(function)
