"""Keeps source variables visible in the debugger when the allocas that held them are split or promoted."""

from __future__ import annotations

from typing import Final, final

from qedopt.ir import constants
from qedopt.ir.instruction import Instruction
from qedopt.ir.metadata import DebugRecord, Metadata, MetadataNode, ValueMetadata
from qedopt.ir.salvage import expression_of, expression_words
from qedopt.ir.values import Value

_FRAGMENT: Final = "DW_OP_LLVM_fragment"
_DEREFERENCE: Final = "DW_OP_deref"
_MAX_TYPE_DEPTH: Final = 100


def _variable_bits(variable: Metadata) -> int:
    """The size of a variable's type, or 0 if it gives none."""
    node = variable.node_field("type") if isinstance(variable, MetadataNode) else None
    for _turn in range(_MAX_TYPE_DEPTH):
        if node is None:
            break
        size = node.literal_field("size")
        if size.isdigit() and int(size):
            return int(size)
        node = node.node_field("baseType") if node.kind == "DIDerivedType" else None
    return 0


def _attach(record: DebugRecord, before: Instruction) -> None:
    if before.records is None:
        before.records = [record]
    else:
        before.records.append(record)


@final
class Home:
    """What a `#dbg_declare` says: that some bits of a variable live at an offset in an alloca."""

    def __init__(self, record: DebugRecord, alloca: Instruction) -> None:
        layout = alloca.layout
        words = expression_words(record.operands[2])
        self.variable = record.operands[1]
        self.location = record.operands[-1]
        self.layout = layout
        self.offset = 0
        self.first_bit = 0
        self.bits = _variable_bits(self.variable)
        self.fragment: list[str] = []
        # What else leads from the alloca to the variable: mostly nothing, or a dereference.
        self.steps: list[str] = []
        if len(words) >= 3 and words[-3] == _FRAGMENT:
            self.first_bit = int(words[-2])
            self.bits = int(words[-1])
            self.fragment = words[-3:]
            words = words[:-3]
        while len(words) >= 2 and words[0] == "DW_OP_plus_uconst":
            self.offset += int(words[1])
            words = words[2:]
        self.steps = words
        if not self.bits:
            self.bits = (layout.size(alloca.element_type) - self.offset) * layout.byte_width

    def _record(self, kind: str, value: Value, words: list[str]) -> DebugRecord:
        return DebugRecord(kind, [ValueMetadata(value), self.variable, expression_of(words), self.location])

    def describe(self, value: Value, before: Instruction) -> None:
        """Record that the alloca would hold `value` from here on."""
        words = self.fragment
        is_known = self.offset == 0
        if not self.steps:
            if self.layout.size(value.type) * self.layout.byte_width < self.bits:
                covered = self.layout.store_size(value.type) * self.layout.byte_width
                words = [_FRAGMENT, str(self.first_bit), str(covered)]
        elif is_known and self.steps[0] == _DEREFERENCE:
            words = [*self.steps[1:], _DEREFERENCE, *self.fragment]
        else:
            is_known = False
        _attach(self._record("value", value if is_known else constants.poison(value.type), words), before)

    def declare_part(self, part: Instruction, begin: int, end: int, before: Instruction) -> None:
        """Declare what is in `part`, which takes over the bytes from `begin` to `end`."""
        words = ["DW_OP_plus_uconst", str(self.offset - begin)] if self.offset > begin else []
        if self.steps:
            if self.steps[0] != _DEREFERENCE or not begin <= self.offset < end:
                return
            words += self.steps + self.fragment
        else:
            low = max(0, (begin - self.offset) * self.layout.byte_width)
            high = min(self.bits, (end - self.offset) * self.layout.byte_width)
            if low >= high:
                return
            is_whole = high - low == self.bits
            words += self.fragment if is_whole else [_FRAGMENT, str(self.first_bit + low), str(high - low)]
        _attach(self._record("declare", part, words), before)


def _records_of(pointer: Value, kind: str, position: int) -> list[DebugRecord]:
    found: list[DebugRecord] = []
    for watcher in pointer.watchers or []:
        record = watcher.record
        if watcher.value is pointer and record is not None and record.kind == kind and not record.dropped:
            if record.operands[position] is watcher:
                found.append(record)
    return found


def take_homes(alloca: Instruction) -> list[Home]:
    """Delete the declarations of an alloca, and return what they said."""
    homes: list[Home] = []
    for record in _records_of(alloca, "declare", 0):
        record.dropped = True
        homes.append(Home(record, alloca))
    return homes


def end_assignment_tracking(alloca: Instruction, pointers: list[Instruction], accesses: list[Instruction]) -> None:
    """Turn the `#dbg_assign` records of an alloca, and of pointers into it, into declarations and values.

    The record of the alloca itself becomes a declaration, which stands for those of the accesses too.
    """
    identity = alloca.metadata("DIAssignID")
    is_declared = False
    for record in _records_of(alloca, "assign", 4):
        if record.operands[3] is identity:
            words = expression_words(record.operands[5]) + expression_words(record.operands[2])
            record.kind = "declare"
            record.operands = [record.operands[4], record.operands[1], expression_of(words), record.operands[6]]
            is_declared = True
    covered = {access.metadata("DIAssignID") for access in accesses} if is_declared else set()
    for pointer in pointers:
        for record in _records_of(pointer, "assign", 4):
            record.dropped = record.operands[3] in covered
            record.kind = "value"
            record.operands = [*record.operands[:3], record.operands[6]]
