"""Selects on the equality of two bitwise expressions, whose arms are bitwise expressions of the same values."""

from __future__ import annotations

from typing import Final, final

from qedopt.analysis.patterns import as_integer, as_operation
from qedopt.domains import predicates
from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value
from qedopt.passes.simplify.supposing import has_gaps

# The truth table of each leaf.
_COLUMNS: Final = [0xAAAA, 0xCCCC, 0xF0F0, 0xFF00]
_ALL_ROWS: Final = 0xFFFF
_MAX_DEPTH: Final = 3


@final
class _Reader:
    def __init__(self) -> None:
        self.leaves: list[Value] = []
        self.reads: list[Value] = []
        self.disjoint: list[Instruction] = []
        self.repeats = False

    def start_again(self) -> None:
        """With the same leaves."""
        self.reads.clear()
        self.disjoint.clear()
        self.repeats = False

    def table(self, value: Value, depth: int) -> int:
        if isinstance(value, Instruction) and value.opcode >= op.AND and value.opcode <= op.XOR and depth < _MAX_DEPTH:
            if value.flags & fl.DISJOINT:
                self.disjoint.append(value)
            left = self.table(value.inputs[0], depth + 1)
            right = self.table(value.inputs[1], depth + 1)
            return left & right if value.opcode == op.AND else left | right if value.opcode == op.OR else left ^ right
        constant = as_integer(value)
        if constant is not None and (constant.signed == 0 or constant.signed == -1) and not has_gaps(value):
            return constant.signed & _ALL_ROWS
        self.repeats |= value in self.reads
        self.reads.append(value)
        if value not in self.leaves:
            self.leaves.append(value)
        return _COLUMNS[min(self.leaves.index(value), len(_COLUMNS) - 1)]


def bitwise_covering_arm(select: Instruction, flagged: list[Instruction]) -> Value | None:
    """The arm for unequal values, if it is right for equal ones too once those in `flagged` lose their flags."""
    compare = as_operation(select.inputs[0], op.ICMP)
    if compare is None or compare.predicate > predicates.NE or compare.inputs[0].type is not select.type:
        return None
    if not select.type.is_integer:
        return None
    is_equal = compare.predicate == predicates.EQ
    other = select.inputs[2 if is_equal else 1]
    reader = _Reader()
    unequal = reader.table(compare.inputs[0], 0) ^ reader.table(compare.inputs[1], 0)
    guarded = reader.table(select.inputs[1 if is_equal else 2], 0)
    # The arm that is kept may not read a new leaf, which could be poison, or one twice, which could be undef.
    count = len(reader.leaves)
    reader.start_again()
    differs = (reader.table(other, 0) ^ guarded) & ~unequal
    if differs or reader.repeats or len(reader.leaves) != count or count > len(_COLUMNS):
        return None
    flagged.extend(reader.disjoint)
    return other
