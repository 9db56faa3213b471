"""A function's blocks and edges as arrays of numbers.

A search that follows pointers waits for memory at each step. These arrays are filled without such waits, stay in the
processor's cache, and serve every search until an edge changes.
"""

from __future__ import annotations

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i32, i64

from qedopt.ir import opcodes as op
from qedopt.ir.block import Block
from qedopt.ir.function import Function

_UNSEEN: Final = -1
_FINISHED: Final = -2


@final
class FlowGraph:
    """Get it from `flow_graph`. A node is an index in `blocks`, and each block holds its own in `node`."""

    def __init__(self, function: Function) -> None:
        self.version = function.cfg_version
        blocks = self.blocks = function.blocks
        count: i32 = 0
        for block in blocks:
            block.node = count
            count += 1
        # The edges of a node are those from its entry in `starts` up to the next entry, in the order of the text.
        starts = vec[i32](capacity=len(blocks) + 1)
        targets = vec[i32](capacity=2 * len(blocks))
        for block in blocks:
            starts = append(starts, i32(len(targets)))
            last = block.last
            # A function that is being built may lack a terminator, or lead to a block that is not in it.
            if last is not None and op.is_terminator(last.opcode):
                for target in last.inputs:
                    if isinstance(target, Block) and target.is_attached and target.function is function:
                        targets = append(targets, target.node)
        self.starts = append(starts, i32(len(targets)))
        self.targets = targets
        self._walk: Walk | None = None

    def walk(self) -> Walk:
        """The one that takes each block's first edge first."""
        if self._walk is None:
            self._walk = Walk(self, False)
        return self._walk


@final
class Walk:
    """What a depth-first search from the entry finds."""

    def __init__(self, graph: FlowGraph, last_edge_first: bool) -> None:
        starts = graph.starts
        # The reachable blocks, each before its successors except along back edges.
        order: list[Block] = []
        # The targets of back edges, so every cycle has one. One may be there twice.
        self.headers: list[Block] = []
        # How many edges each open node has taken.
        taken = vec[i32]([_UNSEEN] * len(graph.blocks))
        path = taken[:]
        depth: i64 = 0
        path[0] = taken[0] = 0
        while depth >= 0:
            node = i64(path[depth])
            count = taken[node]
            if count == starts[node + 1] - starts[node]:
                taken[node] = _FINISHED
                order.append(graph.blocks[node])
                depth -= 1
                continue
            taken[node] = count + 1
            target = i64(graph.targets[i64(starts[node + 1] - 1 - count if last_edge_first else starts[node] + count)])
            if taken[target] == _UNSEEN:
                taken[target] = 0
                depth += 1
                path[depth] = i32(target)
            elif taken[target] != _FINISHED:
                self.headers.append(graph.blocks[target])
        order.reverse()
        self.order = order
        self.unreachable: list[Block] = []
        if len(order) < len(graph.blocks):
            self.unreachable = [block for block in graph.blocks if taken[i64(block.node)] == _UNSEEN]


def flow_graph(function: Function) -> FlowGraph:
    """Of a function with a body. It is made again only if blocks or edges have changed."""
    graph = function.flow_graph
    if graph is None or graph.version != function.cfg_version:
        graph = FlowGraph(function)
        function.flow_graph = graph
    return graph
