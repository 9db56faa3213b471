"""The table that makes each expression once. It folds nothing."""

from __future__ import annotations

from typing import Final, final

from qedopt.analysis.loops import Loop
from qedopt.analysis.scev import expressions as ex
from qedopt.analysis.scev.expressions import Expression
from qedopt.domains.bits import mask
from qedopt.ir import constants
from qedopt.ir.instruction import Instruction
from qedopt.ir.layout import DataLayout
from qedopt.ir.types import Type
from qedopt.ir.values import Argument, Value

_HASH_MASK: Final = (1 << 40) - 1
_LEAF_BITS: Final = 59
_RANK_SHIFT: Final = 28
_LAST_PLACE: Final = (1 << 24) - 1


@final
class Table:
    def __init__(self, layout: DataLayout) -> None:
        self.layout = layout
        self.count = 0
        self._leaves = 0
        self._by_value: dict[Value, Expression] = {}
        self._by_hash: dict[int, Expression] = {}
        self._loop_bits: dict[Loop, int] = {}

    def _new(self, kind: int, type: Type, operands: list[Expression]) -> Expression:
        self.count += 1
        width = self.layout.index_width(type.address_space) if type.is_pointer else type.width
        return Expression(kind, type, width, operands, self.count)

    def _leaf_bit(self) -> int:
        self._leaves += 1
        return 1 << self._leaves % _LEAF_BITS

    def constant(self, type: Type, number: int) -> Expression:
        key = constants.integer(type, number if 0 <= number < 2 else number & mask(type.width))
        found = self._by_value.get(key)
        if found is None:
            found = self._new(ex.CONSTANT, type, [])
            found.number = key.value
            self._by_value[key] = found
        return found

    def unknown(self, value: Value) -> Expression:
        found = self._by_value.get(value)
        if found is None:
            found = self._new(ex.UNKNOWN, value.type, [])
            found.value = value
            found.leaves = self._leaf_bit()
            place = value.index if isinstance(value, Argument) else _LAST_PLACE
            found.rank |= (place + (_LAST_PLACE + 1 if value.type.is_pointer else 0)) << _RANK_SHIFT
            if isinstance(value, Instruction):
                found.scope = value.block
            elif constants.is_undef_or_poison(value):
                found.traits = ex.HAS_UNDEF
            self._by_value[value] = found
        return found

    def is_unknown_in(self, value: Value, parts: set[Expression]) -> bool:
        found = self._by_value.get(value)
        return found is not None and found in parts

    def node(self, kind: int, type: Type, operands: list[Expression], loop: Loop | None = None) -> Expression:
        """The node keeps the list."""
        key = kind + (type.width << 4) + (0 if loop is None else loop.start << 12)
        for operand in operands:
            key = (key * 8191 + operand.serial) & _HASH_MASK
        first = self._by_hash.get(key)
        found = first
        while found is not None:
            if found.kind == kind and found.type is type and found.loop is loop and _same(found.operands, operands):
                return found
            found = found.next_alike
        made = self._new(kind, type, operands)
        made.next_alike = first
        self._by_hash[key] = made
        if loop is not None:
            if loop not in self._loop_bits:
                self._loop_bits[loop] = self._leaf_bit()
            made.loop = loop
            made.last_loop = loop
            made.scope = loop.header
            made.traits |= ex.HAS_RECURRENCE
            made.leaves |= self._loop_bits[loop]
            made.rank |= max(0, _LAST_PLACE - int(loop.header.tree_enter)) << _RANK_SHIFT
        elif kind == ex.VSCALE:
            made.leaves = 1
        return made


def _same(first: list[Expression], second: list[Expression]) -> bool:
    if len(first) != len(second):
        return False
    for index in range(len(first)):
        if first[index] is not second[index]:
            return False
    return True
