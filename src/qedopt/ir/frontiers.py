"""Dominance frontiers, found on demand, since a table of all of them can be quadratic in the size of the graph."""

from __future__ import annotations

from typing import final

from librt.vecs import append, vec
from mypy_extensions import i64, mypyc_attr

from qedopt.ir.block import Block
from qedopt.ir.dominators import DominatorTree


@final
@mypyc_attr(acyclic=True)
class Frontiers:
    """For a graph whose nodes are numbered in preorder of its dominator tree.

    The edges are sorted by source, so those of a subtree lie together. An edge's key is the source of the previous
    edge to its target, or else the target's immediate dominator. The frontier of a node is then the targets of the
    edges of its subtree whose key is below the node, each once. A tree of least keys finds them.
    """

    def __init__(self, count: int) -> None:
        """Add the nodes in order, each followed by its edges, and then call `finish`."""
        self._ends = vec[i64](capacity=count)
        self._starts = vec[i64](capacity=count + 1)
        self._targets = vec[i64](capacity=count)
        self._keys = vec[i64](capacity=count)
        # The first `_taken_count` are the edges that `take` has used up.
        self._taken = vec[i64]()
        self._taken_count: i64 = 0
        self._least = vec[i64]()
        self._leaves: i64 = 1
        self._latest = vec[i64]([0] * count)

    def add_node(self, end: i64) -> None:
        """Its subtree stops short of the node `end`."""
        self._ends = append(self._ends, end)
        self._starts = append(self._starts, len(self._keys))

    def add_edge(self, target: i64, target_idom: i64) -> None:
        source: i64 = len(self._ends) - 1
        key = max(self._latest[target], target_idom)
        if key < source:
            self._targets = append(self._targets, target)
            self._keys = append(self._keys, key)
            self._latest[target] = source

    def finish(self) -> None:
        self._starts = append(self._starts, len(self._keys))
        while self._leaves <= len(self._keys):
            self._leaves *= 2
        least = vec[i64]([len(self._ends)] * (2 * self._leaves))
        for edge in range(len(self._keys)):
            least[self._leaves + edge] = self._keys[edge]
        for node in range(self._leaves - 1, 0, -1):
            least[node] = min(least[2 * node], least[2 * node + 1])
        self._least = least
        self._taken = self._keys[:]

    def take(self, node: i64, found: list[int]) -> None:
        """Append the node's frontier to `found`, perhaps without what was found before."""
        stop = self._starts[self._ends[node]]
        edge = self._starts[node]
        while edge < stop:
            edge = self._next_below(edge, node)
            if edge < stop:
                found.append(self._targets[edge])
                self._taken[self._taken_count] = edge
                self._taken_count += 1
                self._set_key(edge, len(self._ends))
                edge += 1

    def iterated(self, nodes: list[int]) -> list[int]:
        """The iterated frontier of the nodes, in ascending order."""
        found: list[int] = []
        for node in nodes:
            self.take(node, found)
        index = 0
        while index < len(found):
            self.take(found[index], found)
            index += 1
        while self._taken_count:
            self._taken_count -= 1
            edge = self._taken[self._taken_count]
            self._set_key(edge, self._keys[edge])
        if len(found) < 2:
            return found
        found.sort()
        distinct: list[int] = []
        for node in found:
            if not distinct or distinct[-1] != node:
                distinct.append(node)
        return distinct

    def _next_below(self, edge: i64, limit: i64) -> i64:
        """The first edge from this one on whose key is below the limit, or a number past the last edge."""
        least = self._least
        node = self._leaves + edge
        while least[node] >= limit:
            while node & 1:
                node >>= 1
            if node == 0:
                return self._leaves
            node += 1
        while node < self._leaves:
            node *= 2
            if least[node] >= limit:
                node += 1
        return node - self._leaves

    def _set_key(self, edge: i64, key: i64) -> None:
        least = self._least
        node = self._leaves + edge
        while least[node] != key:
            least[node] = key
            if node > 1:
                key = min(key, least[node ^ 1])
                node >>= 1


def dominance_frontiers(tree: DominatorTree) -> Frontiers:
    """The nodes are the `tree_enter` of the reachable blocks."""
    frontiers = Frontiers(len(tree.preorder))
    for block in tree.preorder:
        frontiers.add_node(block.tree_leave)
        for target in block.terminator.inputs:
            if isinstance(target, Block) and target.idom is not block and target.idom is not None:
                frontiers.add_edge(target.tree_enter, target.idom.tree_enter)
    frontiers.finish()
    return frontiers
