"""What a function looks like at one moment, in the form that the page compares and draws.

One deleted instruction renumbers all that follow it. So here each value has an identity that lasts, an unnamed one is
written as that, and the page puts the numbers back. The listings of a function then share most of their lines.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Final, NamedTuple

from qedopt.ir import types
from qedopt.ir.function import Function
from qedopt.ir.printer import _Groups
from qedopt.ir.printing.globals import write_block, write_function
from qedopt.ir.printing.writer import Writer
from qedopt.ir.values import Value

# Beyond the number of any argument or type.
_FIRST_IDENTITY: Final = 100_000_000
_PREDECESSORS: Final = re.compile(r": +; (?:preds = .*|No predecessors!)$", re.MULTILINE)


@dataclass
class Tables:
    """What the listings of one function share."""

    identities: dict[Value, int] = field(default_factory=dict)
    lines: dict[str, int] = field(default_factory=dict)


class Listing(NamedTuple):
    # As numbered in the tables.
    lines: list[int]
    # Of each block, and then of its instructions. They are odd for those that are printed as a number.
    identities: list[int]
    # For each block, its number of instructions, and then how many blocks further on each successor is.
    blocks: list[list[int]]
    unnamed_arguments: int = 0

    @property
    def size(self) -> int:
        return len(self.identities) - len(self.blocks)

    def to_json(self) -> list[object]:
        return [_steps(self.lines), _steps(self.identities), self.blocks, self.unnamed_arguments]


NO_BODY: Final = Listing([], [], [])


def _steps(numbers: list[int]) -> list[int]:
    """The differences, which repeat and so compress well."""
    return [number - previous for previous, number in pairwise([0, *numbers])]


class Lister:
    """One serves a whole run, so that `!7` and `#2` mean the same in every listing."""

    def __init__(self) -> None:
        self._writer = Writer()
        self._groups = _Groups()

    def listing(self, function: Function, tables: Tables) -> Listing:
        if function.is_declaration:
            return NO_BODY
        positions = {block: position for position, block in enumerate(function.blocks)}
        values: list[Value] = []
        blocks = []
        for block, position in positions.items():
            instructions = block.instructions
            values += [block, *instructions]
            blocks.append([len(instructions), *[positions[successor] - position for successor in block.successors()]])
        names = [(value, value.name) for value in values if value.name]
        write_function(self._writer, function)
        header = self._take().partition(" {\n")[0]
        known, identities = tables.identities, []
        for value in values:
            is_numbered = not value.name and value.type is not types.VOID
            value.number = known.setdefault(value, _FIRST_IDENTITY + 2 * len(known)) + is_numbered
            identities.append(value.number)
        for block in positions:
            write_block(self._writer, block)
        body = _PREDECESSORS.sub(":", self._take())
        function.number_values()
        # Numbering makes names unique. If that lasted, the output of the run would depend on the report.
        for value, name in names:
            value.name = name
        table = tables.lines
        lines = [table.setdefault(line, len(table)) for line in f"{header} {{\n{body}}}".split("\n") if line]
        return Listing(lines, identities, blocks, sum(not argument.name for argument in function.arguments))

    def _take(self) -> str:
        return self._groups.fill(self._writer.take(), self._writer)

    def attribute_groups(self) -> list[str]:
        return [attributes.text for attributes in self._groups.sets]
