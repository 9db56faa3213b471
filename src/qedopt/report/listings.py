"""What a function looks like at one moment, in the form that the page compares and draws."""

from __future__ import annotations

from typing import NamedTuple

from qedopt.ir.function import Function
from qedopt.ir.printer import _Groups
from qedopt.ir.printing.globals import write_function
from qedopt.ir.printing.writer import Writer
from qedopt.ir.values import Value


class Listing(NamedTuple):
    text: str
    # For each block, who it is and then who each of its instructions is. These last while `%1`, `%2`, ... shift.
    identities: list[list[int]]
    # For each block, the positions of those that it branches to.
    successors: list[list[int]]

    @property
    def size(self) -> int:
        return sum(len(block) - 1 for block in self.identities)


NO_BODY = Listing("", [], [])


class Lister:
    """One serves a whole run, so that `!7` and `#2` mean the same in every listing."""

    def __init__(self) -> None:
        self._writer = Writer()
        self._groups = _Groups()

    def listing(self, function: Function, identities: dict[Value, int]) -> Listing:
        if function.is_declaration:
            return NO_BODY
        blocks = function.blocks
        members: list[list[Value]] = [[block, *block.instructions] for block in blocks]
        names = [(value, value.name) for values in members for value in values if value.name]
        write_function(self._writer, function)
        # Printing makes names unique. If that lasted, the output of the run would depend on the report.
        for value, name in names:
            value.name = name
        positions = {block: position for position, block in enumerate(blocks)}
        return Listing(
            self._groups.fill(self._writer.take()),
            [[identities.setdefault(value, len(identities)) for value in values] for values in members],
            [[positions[successor] for successor in block.successors()] for block in blocks],
        )

    def attribute_groups(self) -> list[str]:
        return [attributes.text for attributes in self._groups.sets]
