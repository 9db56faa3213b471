"""What a pattern matched, with the analyses already made for the same root."""

from __future__ import annotations

from typing import Final, final

from qedopt.analysis.bit_tracking import known_bits
from qedopt.domains.known_bits import KnownBits
from qedopt.ir import opcodes as op
from qedopt.ir import types
from qedopt.ir.instruction import Instruction
from qedopt.ir.types import Type
from qedopt.ir.values import Value
from qedopt.rewrite.syntax import Node

_NO_ROOT: Final = Instruction(op.UNREACHABLE, types.VOID, [])


@final
class Bindings:
    def __init__(self) -> None:
        root = _NO_ROOT
        self.root = root
        self.values: list[Value] = [root]
        # Of each compare, as the pattern sees it: swapped if its operands were.
        self.predicates = [0]
        # A bit for each slot whose first two operands are taken the other way round.
        self.swaps = 0
        # How many lanes must be worked out one by one: 0 while every constant is a splat.
        self.lane_count = 0
        self.lane = 0
        self.filled_lanes = False
        self.same_undef = False
        # Set by arithmetic that has no result, such as a division by zero.
        self.failed = False
        self._asked: list[Value] = []
        self._known: list[KnownBits] = []
        # The last compare that was put to the analyses, and their answer.
        self.compared: tuple[int, Value, Value] = (-1, root, root)
        self.comparison: bool | None = None

    def start(self, root: Instruction) -> None:
        self.root = root
        if self.compared[0] >= 0:
            self.compared = (-1, root, root)
        while self._asked:
            self._asked.pop()
            self._known.pop()

    def assume_same_undef(self, same_undef: bool) -> None:
        if same_undef != self.same_undef:
            self.same_undef = same_undef
            self.compared = (-1, self.root, self.root)

    def make_room(self, slots: int) -> None:
        while len(self.values) < slots:
            self.values.append(self.root)
            self.predicates.append(0)

    def known_bits(self, value: Value) -> KnownBits:
        for index in range(len(self._asked)):
            if self._asked[index] is value:
                return self._known[index]
        known = known_bits(value, self.root)
        self._asked.append(value)
        self._known.append(known)
        return known

    def type_of(self, node: Node) -> Type:
        type = node.type
        if type.slot >= 0:
            return self.values[type.slot].type
        lane = type.fixed
        assert lane is not None
        return lane if type.is_scalar else self.root.type.with_scalar(lane)
