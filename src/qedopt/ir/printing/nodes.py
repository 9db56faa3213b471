"""Numbers metadata nodes as opt does. Nodes that are equal, and not `distinct`, share a number."""

from __future__ import annotations

from typing import Final, cast, final

from librt.vecs import append, vec
from mypy_extensions import i32, i64

from qedopt.ir.debug_schema import NUMBERED_FIRST
from qedopt.ir.metadata import MetadataLiteral, MetadataNode, MetadataString, ValueMetadata

_HASH_MASK: Final = (1 << 32) - 1
_INDEX_BITS: Final = 31
_INDEX_MASK: Final = (1 << _INDEX_BITS) - 1


def is_inline(node: MetadataNode) -> bool:
    return node.kind == "DIExpression" or node.kind == "DIArgList" or node.kind == "{}"


@final
class NodeNumbers:
    """What it knows of a node is kept in the node, which is much faster than a dictionary."""

    def __init__(self) -> None:
        # In the order of their numbers.
        self.nodes: list[MetadataNode] = []
        # The nodes that equal no earlier one, and a hash table of them. An entry is a hash, then an index plus 1.
        self._originals: list[MetadataNode] = []
        self._table = vec[i64]([0] * 8)
        # Stands for this printer in the nodes, and holds what another printer has pushed out of them.
        self._displaced: dict[MetadataNode, tuple[int, MetadataNode | None]] = {}

    def _own(self, node: MetadataNode) -> MetadataNode:
        if node.printer is not self._displaced:
            if node.printer is not None:
                node.printer[node] = (node.number, node.original)
            node.printer = self._displaced
            node.number = -1
            node.original = None
            if self._displaced and node in self._displaced:
                node.number, node.original = self._displaced.pop(node)
        return node

    def number(self, root: MetadataNode) -> int:
        """A new node is numbered before all that it refers to."""
        if self._own(root).number >= 0:
            return root.number
        pending = [root]
        while pending:
            node = self._own(pending.pop())
            if node.number >= 0:
                continue
            original = self._own(self._original(node))
            if original.number < 0:
                if not is_inline(node):
                    original.number = i32(len(self.nodes))
                    self.nodes.append(original)
                _push_operands(original, pending)
            node.number = original.number
        return root.number

    def _original(self, root: MetadataNode) -> MetadataNode:
        """The first node met that is equal to this one."""
        if root.distinct:
            return root
        found = self._own(root).original
        if found is None:
            self._find_originals(root)
        return root.original or root

    def _find_originals(self, root: MetadataNode) -> None:
        # Operands first. A node on the path stands for itself, which keeps the nodes of a cycle apart.
        root.original = root
        if self._next_unseen(root, 0) < 0:
            self._settle(root)
            return
        path = [root]
        cursors = vec[i64]([0])
        depth: i64 = 0
        while depth >= 0:
            node = path[depth]
            cursor = self._next_unseen(node, cursors[depth])
            if cursor < 0:
                self._settle(node)
                depth -= 1
                continue
            unseen = cast(MetadataNode, node.operands[cursor])
            unseen.original = unseen
            cursors[depth] = cursor + 1
            depth += 1
            if depth == len(path):
                path.append(unseen)
                cursors = append(cursors, 0)
            path[depth] = unseen
            cursors[depth] = 0

    def _next_unseen(self, node: MetadataNode, start: i64) -> i64:
        """The index of the next operand whose original is not known, or -1."""
        operands = cast("list[object]", node.operands)
        for index in range(start, i64(len(operands))):
            operand = operands[index]
            if isinstance(operand, MetadataNode) and not operand.distinct and self._own(operand).original is None:
                return index
        return -1

    def _settle(self, node: MetadataNode) -> None:
        code: i64 = 0
        for operand in cast("list[object]", node.operands):
            if isinstance(operand, MetadataLiteral):
                part = operand.hash
            elif isinstance(operand, MetadataString):
                part = hash(operand.text)
            else:
                part = id(self._identity(operand)) >> 4
            code = (code * 1000003 + (part & _HASH_MASK)) & _HASH_MASK
        table = self._table
        slot = _first_slot(table, code)
        while table[slot]:
            if table[slot] >> _INDEX_BITS == code:
                earlier = self._originals[(table[slot] & _INDEX_MASK) - 1]
                if self._are_equal(earlier, node):
                    node.original = earlier
                    return
            slot = slot + 1 & len(table) - 1
        self._originals.append(node)
        table[slot] = code << _INDEX_BITS | len(self._originals)
        if 2 * len(self._originals) > len(table):
            self._table = _enlarged(table)

    def _identity(self, operand: object) -> object:
        """Of a node, a value or null."""
        if isinstance(operand, MetadataNode):
            return self._original(operand)
        return operand.value if isinstance(operand, ValueMetadata) else None

    def _are_equal(self, first: MetadataNode, second: MetadataNode) -> bool:
        if first.kind != second.kind or first.fields != second.fields or len(first.operands) != len(second.operands):
            return False
        for index, ours in enumerate(first.operands):
            theirs = second.operands[index]
            if isinstance(ours, MetadataLiteral):
                is_equal = isinstance(theirs, MetadataLiteral) and ours.text == theirs.text
            elif isinstance(ours, MetadataString):
                is_equal = isinstance(theirs, MetadataString) and ours.text == theirs.text
            else:
                is_equal = type(ours) is type(theirs) and self._identity(ours) is self._identity(theirs)
            if not is_equal:
                return False
        return True


def _first_slot(table: vec[i64], code: i64) -> i64:
    """Nodes that differ in one number have neighbouring hashes, which must not fill a run of slots."""
    return code * 0x3779B97F >> 24 & len(table) - 1


def _enlarged(table: vec[i64]) -> vec[i64]:
    larger = vec[i64]([0] * (2 * len(table)))
    for entry in table:
        if entry:
            slot = _first_slot(larger, entry >> _INDEX_BITS)
            while larger[slot]:
                slot = slot + 1 & len(larger) - 1
            larger[slot] = entry
    return larger


def _push_operands(node: MetadataNode, pending: list[MetadataNode]) -> None:
    """The one to be numbered first ends up on top."""
    for operand in reversed(cast("list[object]", node.operands)):
        if isinstance(operand, MetadataNode):
            pending.append(operand)
    names = NUMBERED_FIRST.get(node.kind)
    if names is not None:
        for name in reversed(names):
            first = node.node_field(name)
            if first is not None:
                pending.append(first)
