"""Numbers metadata nodes as opt does. Nodes that are equal, and not `distinct`, share a number."""

from __future__ import annotations

from typing import final

from qedopt.ir.debug_schema import NUMBERED_FIRST
from qedopt.ir.metadata import MetadataLiteral, MetadataNode, MetadataString, ValueMetadata


def is_inline(node: MetadataNode) -> bool:
    return node.kind == "DIExpression" or node.kind == "DIArgList" or node.kind == "{}"


@final
class NodeNumbers:
    def __init__(self) -> None:
        # In the order of their numbers.
        self.nodes: list[MetadataNode] = []
        self._numbers: dict[MetadataNode, int] = {}
        # The first node met that is equal to each.
        self._originals: dict[MetadataNode, MetadataNode] = {}
        self._by_hash: dict[int, MetadataNode] = {}

    def number(self, root: MetadataNode) -> int:
        """A new node is numbered before all that it refers to."""
        numbers = self._numbers
        number = numbers.get(root, -1)
        if number >= 0:
            return number
        pending = [root]
        while pending:
            node = pending.pop()
            if node in numbers:
                continue
            original = self._original(node)
            number = numbers.get(original, -1)
            if number < 0 and not is_inline(node):
                number = len(self.nodes)
                numbers[original] = number
                self.nodes.append(original)
                _push_operands(original, pending)
            elif number < 0:
                _push_operands(original, pending)
                continue
            if node is not original:
                numbers[node] = number
        return numbers.get(root, -1)

    def _original(self, root: MetadataNode) -> MetadataNode:
        if root.distinct:
            return root
        originals = self._originals
        found = originals.get(root)
        if found is not None:
            return found
        # Operands first. A node on the path stands for itself, which keeps the nodes of a cycle apart.
        originals[root] = root
        path = [root]
        cursors = [0]
        while path:
            node = path[-1]
            cursor = cursors.pop()
            unseen: MetadataNode | None = None
            while unseen is None and cursor < len(node.operands):
                operand = node.operands[cursor]
                cursor += 1
                if isinstance(operand, MetadataNode) and not operand.distinct and operand not in originals:
                    unseen = operand
            if unseen is None:
                self._settle(path.pop())
            else:
                originals[unseen] = unseen
                path.append(unseen)
                cursors.append(cursor)
                cursors.append(0)
        return originals[root]

    def _settle(self, node: MetadataNode) -> None:
        contents = self._contents(node)
        code = hash(contents)
        # Only hashes are kept, to save memory, so a clash moves on to the next one.
        while True:
            earlier = self._by_hash.setdefault(code, node)
            if earlier is node:
                return
            if earlier.fields == node.fields and self._contents(earlier) == contents:
                self._originals[node] = earlier
                return
            code += 1

    def _contents(self, node: MetadataNode) -> tuple[object, ...]:
        parts: list[object] = [node.kind]
        for operand in node.operands:
            if isinstance(operand, MetadataLiteral):
                parts.append(operand.text)
            elif isinstance(operand, MetadataNode):
                parts.append(operand if operand.distinct else self._originals[operand])
            elif isinstance(operand, MetadataString):
                parts.append(True)
                parts.append(operand.text)
            else:
                parts.append(operand.value if isinstance(operand, ValueMetadata) else None)
        return tuple(parts)


def _push_operands(node: MetadataNode, pending: list[MetadataNode]) -> None:
    """The one to be numbered first ends up on top."""
    for operand in reversed(node.operands):
        if isinstance(operand, MetadataNode):
            pending.append(operand)
    names = NUMBERED_FIRST.get(node.kind)
    if names is not None:
        for name in reversed(names):
            first = node.node_field(name)
            if first is not None:
                pending.append(first)
