"""What a pattern matched, with the analyses already made for the same root."""

from __future__ import annotations

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i32, i64, mypyc_attr

from qedopt.analysis.bit_tracking import known_bits
from qedopt.analysis.range_tracking import bounded, range_of
from qedopt.analysis.sources import ALL_LANES
from qedopt.domains.known_bits import KnownBits
from qedopt.domains.ranges import Range
from qedopt.ir import opcodes as op
from qedopt.ir import types
from qedopt.ir.instruction import Instruction
from qedopt.ir.types import Type
from qedopt.ir.values import Value
from qedopt.rewrite.syntax import Node

_NO_ROOT: Final = Instruction(op.UNREACHABLE, types.VOID, [])
_USUAL_SLOTS: Final = 8


@final
@mypyc_attr(acyclic=True)
class _Facts:
    def __init__(self, value: Value, known: KnownBits) -> None:
        self.value = value
        self.known = known
        self.region: Range | None = None


@final
class Bindings:
    def __init__(self) -> None:
        root = _NO_ROOT
        self.root = root
        self.values = vec[Value]([root] * _USUAL_SLOTS)
        # Of each compare, as the pattern sees it: swapped if its operands were.
        self.predicates = vec[i32]([0] * _USUAL_SLOTS)
        # A bit for each slot whose first two operands are taken the other way round.
        self.swaps = 0
        # How many lanes must be worked out one by one: 0 while every constant is a splat.
        self.lane_count = 0
        self.lane = 0
        self.filled_lanes = False
        self.same_undef = False
        # Set by arithmetic that has no result, such as a division by zero.
        self.failed = False
        # Only the first `_fact_count` are about this root. The others are kept to be filled in again.
        self._facts = vec[_Facts]()
        self._fact_count: i64 = 0
        self._keeps_facts = False
        # The last compare that was put to the analyses, and their answer.
        self.compared_predicate: i64 = -1
        self.compared: tuple[Value, Value] = (root, root)
        self.comparison: bool | None = None

    def start(self, root: Instruction) -> None:
        if root is not self.root or not self._keeps_facts:
            self._fact_count = 0
        self._keeps_facts = False
        self.root = root
        self.compared_predicate = -1

    def keep_facts(self) -> None:
        """For the next `start`, if it has the same root. That has changed, but every other value is as it was."""
        self._keeps_facts = self._find_facts(self.root) is None

    def assume_same_undef(self, same_undef: bool) -> None:
        if same_undef != self.same_undef:
            self.same_undef = same_undef
            self.compared_predicate = -1

    def make_room(self, slots: i64) -> None:
        while len(self.values) < slots:
            self.values = append(self.values, self.root)
            self.predicates = append(self.predicates, 0)

    def _find_facts(self, value: Value) -> _Facts | None:
        for index in range(self._fact_count):
            if self._facts[index].value is value:
                return self._facts[index]
        return None

    def _facts_of(self, value: Value) -> _Facts:
        found = self._find_facts(value)
        if found is not None:
            return found
        count = self._fact_count
        known = known_bits(value, self.root)
        if count == len(self._facts):
            self._facts = append(self._facts, _Facts(value, known))
        facts = self._facts[count]
        facts.value = value
        facts.known = known
        facts.region = None
        self._fact_count = count + 1
        return facts

    def known_bits(self, value: Value) -> KnownBits:
        return self._facts_of(value).known

    def bounds(self, value: Value, is_signed: bool) -> Range:
        facts = self._facts_of(value)
        region = facts.region
        if region is None:
            region = range_of(value, facts.known.width, ALL_LANES, self.root, 0)
            facts.region = region
        return bounded(region, facts.known, is_signed)

    def type_of(self, node: Node) -> Type:
        type = node.type
        if type.slot >= 0:
            return self.values[type.slot].type
        lane = type.fixed
        assert lane is not None
        return lane if type.is_scalar else self.root.type.with_scalar(lane)
