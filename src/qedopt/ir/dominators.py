"""Dominator trees, by the Semi-NCA algorithm."""

from __future__ import annotations

from typing import final

from librt.vecs import append, vec
from mypy_extensions import i64, mypyc_attr

from qedopt.ir import opcodes as op
from qedopt.ir.block import Block
from qedopt.ir.flow_graph import FlowGraph, flow_graph
from qedopt.ir.function import Function
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value


@final
@mypyc_attr(acyclic=True)
class SearchedGraph:
    """Any graph whose nodes are added in depth-first preorder, from node 0."""

    def __init__(self, expected_nodes: i64 = 0) -> None:
        self.parents = vec[i64](capacity=expected_nodes)
        # The edges into each node beside the one from its parent, as linked lists that end in -1.
        self._first_edges = vec[i64](capacity=expected_nodes)
        self._next_edges = vec[i64](capacity=expected_nodes >> 1)
        self._sources = vec[i64](capacity=expected_nodes >> 1)

    def add_node(self, parent: i64) -> None:
        self.parents = append(self.parents, parent)
        self._first_edges = append(self._first_edges, -1)

    def add_edge(self, source: i64, target: i64) -> None:
        self._next_edges = append(self._next_edges, self._first_edges[target])
        self._first_edges[target] = len(self._sources)
        self._sources = append(self._sources, source)

    def immediate_dominators(self) -> vec[i64]:
        parents = self.parents
        if len(self._sources) == 0:
            return parents
        count: i64 = len(parents)
        semi = parents[:]
        label = parents[:]
        ancestors = parents[:]
        path = parents[:]
        for node in range(count - 1, 0, -1):
            best = parents[node]
            edge = self._first_edges[node]
            while edge >= 0:
                source = self._sources[edge]
                top = source
                length: i64 = 0
                while top > node and ancestors[top] > node:
                    path[length] = top
                    length += 1
                    top = ancestors[top]
                while length:
                    length -= 1
                    below = path[length]
                    label[below] = min(label[below], label[top])
                    ancestors[below] = ancestors[top]
                    top = below
                best = min(best, label[source] if source > node else source)
                edge = self._next_edges[edge]
            semi[node] = best
            label[node] = best
        idoms = parents[:]
        for node in range(1, count):
            candidate = idoms[node]
            while candidate > semi[node]:
                candidate = idoms[candidate]
            idoms[node] = candidate
        return idoms


def subtree_sizes(idoms: vec[i64]) -> vec[i64]:
    count: i64 = len(idoms)
    sizes = vec[i64]([1] * count)
    for node in range(count - 1, 0, -1):
        sizes[idoms[node]] = sizes[idoms[node]] + sizes[node]
    return sizes


@final
class DominatorTree:
    """Get it from `dominators`. It lives in the blocks: `block.idom` is the immediate dominator.

    As in LLVM, everything dominates what is unreachable.
    """

    def __init__(self, function: Function) -> None:
        self.version = function.cfg_version
        # Belongs to `analysis.loops`, and goes stale with the tree.
        self.loop_nest: object = None
        # Belongs to value numbering, and likewise.
        self.visiting_order: list[Block] = []
        # The reachable blocks, each followed by all that it dominates. `block.tree_enter` is the index here.
        self.preorder: list[Block] = []
        flow = flow_graph(function)
        graph = SearchedGraph(len(flow.blocks))
        blocks = _search(flow, graph)
        if len(blocks) < len(flow.blocks):
            for block in flow.blocks:
                block.idom = None
                block.tree_enter = -1
                block.tree_leave = -1
        self._lay_out(blocks, graph.immediate_dominators())

    def _lay_out(self, blocks: list[Block], idoms: vec[i64]) -> None:
        sizes = subtree_sizes(idoms)
        # The next free index below each node.
        free = sizes[:]
        self.preorder = blocks.copy()
        entry = blocks[0]
        entry.idom = None
        entry.tree_enter = 0
        entry.tree_leave = len(blocks)
        free[0] = 1
        for node in range(1, i64(len(blocks))):
            parent = idoms[node]
            enter = free[parent]
            free[parent] = enter + sizes[node]
            free[node] = enter + 1
            block = blocks[node]
            block.idom = blocks[parent]
            block.tree_enter = enter
            block.tree_leave = enter + sizes[node]
            self.preorder[enter] = block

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
        for index in range(target.use_count):
            branch = target.user(index)
            if branch.block.last is not branch:
                continue
            if branch.block is source:
                edges += 1
            elif not self.dominates(target, branch.block):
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


def _search(flow: FlowGraph, graph: SearchedGraph) -> list[Block]:
    """Fill `graph`, and return the block of each of its nodes."""
    blocks = [flow.blocks[0]]
    graph.add_node(0)
    # What each node of the flow graph is in `graph`, and the reverse.
    numbers = vec[i64]([-1] * len(flow.blocks))
    nodes = numbers[:]
    numbers[0] = nodes[0] = 0
    next_edges = flow.starts[:]
    current: i64 = 0
    while True:
        node = nodes[current]
        edge = next_edges[node]
        if edge == flow.starts[node + 1]:
            if current == 0:
                return blocks
            current = graph.parents[current]
            continue
        next_edges[node] = edge + 1
        target = i64(flow.targets[i64(edge)])
        if numbers[target] >= 0:
            graph.add_edge(current, numbers[target])
            continue
        graph.add_node(current)
        current = numbers[target] = len(blocks)
        nodes[current] = target
        blocks.append(flow.blocks[target])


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
