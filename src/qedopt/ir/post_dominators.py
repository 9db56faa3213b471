"""Post-dominator trees."""

from __future__ import annotations

from typing import final

from librt.vecs import vec
from mypy_extensions import i64

from qedopt.ir.block import Block
from qedopt.ir.dominators import SearchedGraph, subtree_sizes
from qedopt.ir.frontiers import Frontiers
from qedopt.ir.function import Function


@final
class PostDominatorTree:
    """Node 0 stands for leaving the function. A block from which no path leaves counts as an exit itself."""

    def __init__(self, function: Function) -> None:
        # Nodes are numbered in preorder of the tree.
        self.nodes: dict[Block, int] = {}
        self.blocks: list[Block | None] = []
        self.exits: list[Block] = []
        self._idoms: list[int] = []
        self._ends: list[int] = []
        blocks = function.blocks
        self.exits = [block for block in blocks if not block.successors()]
        self._build()
        if len(self.nodes) < len(blocks):
            self.exits += [block for block in blocks if block not in self.nodes]
            self._build()

    def _build(self) -> None:
        found: dict[Block, int] = {}
        graph = SearchedGraph()
        graph.add_node(0)
        pending = [(block, 0) for block in self.exits]
        while pending:
            block, source = pending.pop()
            if block in found:
                graph.add_edge(source, found[block])
                continue
            node = len(found) + 1
            found[block] = node
            for predecessor in block.predecessors():
                pending.append((predecessor, node))
            graph.add_node(source)
        self._lay_out(found, graph.immediate_dominators())

    def _lay_out(self, found: dict[Block, int], idoms: vec[i64]) -> None:
        count = len(idoms)
        sizes = subtree_sizes(idoms)
        nodes = [0] * count
        self.blocks = [None for _ in range(count)]
        self._idoms = [0] * count
        # An end is the next free number until the whole subtree is placed.
        self._ends = [1] * count
        for block, index in found.items():
            parent = nodes[idoms[index]]
            node = self._ends[parent]
            self._ends[parent] += sizes[index]
            self._ends[node] = node + 1
            self._idoms[node] = parent
            nodes[index] = node
            self.nodes[block] = node
            self.blocks[node] = block

    def parent(self, block: Block) -> Block | None:
        """The immediate post-dominator, if it is a block."""
        return self.blocks[self._idoms[self.nodes[block]]]

    def control_dependences(self) -> Frontiers:
        """The frontier of a node is the blocks whose terminators decide whether it runs."""
        frontiers = Frontiers(len(self.blocks))
        for node, block in enumerate(self.blocks):
            frontiers.add_node(self._ends[node])
            for source in [] if block is None else block.predecessors():
                frontiers.add_edge(self.nodes[source], self._idoms[self.nodes[source]])
        frontiers.finish()
        return frontiers
