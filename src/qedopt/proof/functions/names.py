"""Names for metadata, under which a node of one module meets its like in another."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable

from qedopt.ir.metadata import Metadata, MetadataNode, MetadataString, ValueMetadata
from qedopt.ir.printer import operand_text


class Names:
    """For one module. Distinct nodes that look alike are told apart by the order in which they are met."""

    def __init__(self, numbers: dict[Hashable, int]) -> None:
        # Shared with the other module.
        self._numbers = numbers
        self._named: dict[Metadata, Hashable] = {}
        self._alike: Counter[Hashable] = Counter()

    def of(self, item: Metadata | None) -> Hashable:
        if isinstance(item, MetadataString):
            return item.text
        if isinstance(item, ValueMetadata):
            return (item.value.type.text, operand_text(item.value))
        if not isinstance(item, MetadataNode):
            return item
        if item not in self._named:
            # In a longer cycle the node stands for itself, and so meets no other.
            self._named[item] = item
            look: Hashable = (item.kind, *(... if part is item else self.of(part) for part in item.operands))
            if item.distinct or item in item.operands:
                self._alike[look] += 1
                look = (look, self._alike[look])
            self._named[item] = self._numbers.setdefault(look, len(self._numbers))
        return self._named[item]
