"""Dominance frontiers, found on demand, since a table of all of them can be quadratic in the size of the graph."""

from __future__ import annotations

from typing import final

from qedopt.ir.dominators import DominatorTree


@final
class Frontiers:
    """For a graph whose nodes are numbered in preorder of its dominator tree; a subtree stops short of `ends[node]`.

    The edges are sorted by source, so those of a subtree lie together. An edge's key is the source of the previous
    edge to its target, or else the target's immediate dominator. The frontier of a node is then the targets of the
    edges of its subtree whose key is below the node, each once. A tree of least keys finds them.
    """

    def __init__(self, idoms: list[int], ends: list[int], successors: list[list[int]]) -> None:
        self._ends = ends
        self._starts: list[int] = []
        self._targets: list[int] = []
        self._keys: list[int] = []
        self._taken: list[int] = []
        self._least: list[int] = []
        self._leaves = 1
        latest = idoms.copy()
        for source in range(len(idoms)):
            self._starts.append(len(self._keys))
            for target in successors[source]:
                if latest[target] < source:
                    self._targets.append(target)
                    self._keys.append(latest[target])
                    latest[target] = source
        self._starts.append(len(self._keys))
        while self._leaves <= len(self._keys):
            self._leaves *= 2
        least = [len(idoms)] * self._leaves + self._keys + [len(idoms)] * (self._leaves - len(self._keys))
        for node in range(self._leaves - 1, 0, -1):
            least[node] = min(least[2 * node], least[2 * node + 1])
        self._least = least

    def take(self, node: int, found: list[int]) -> None:
        """Append the node's frontier to `found`, perhaps without what was found before."""
        stop = self._starts[self._ends[node]]
        edge = self._starts[node]
        while edge < stop:
            edge = self._next_below(edge, node)
            if edge < stop:
                found.append(self._targets[edge])
                self._taken.append(edge)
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
        while self._taken:
            edge = self._taken.pop()
            self._set_key(edge, self._keys[edge])
        found.sort()
        distinct: list[int] = []
        for node in found:
            if not distinct or distinct[-1] != node:
                distinct.append(node)
        return distinct

    def _next_below(self, edge: int, limit: int) -> int:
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

    def _set_key(self, edge: int, key: int) -> None:
        least = self._least
        node = self._leaves + edge
        while least[node] != key:
            least[node] = key
            if node > 1:
                key = min(key, least[node ^ 1])
                node >>= 1


def dominance_frontiers(tree: DominatorTree) -> Frontiers:
    """The nodes are the `tree_enter` of the reachable blocks."""
    idoms: list[int] = []
    ends: list[int] = []
    successors: list[list[int]] = []
    for block in tree.preorder:
        idoms.append(0 if block.idom is None else block.idom.tree_enter)
        ends.append(block.tree_leave)
        successors.append([successor.tree_enter for successor in block.successors()])
    return Frontiers(idoms, ends, successors)
