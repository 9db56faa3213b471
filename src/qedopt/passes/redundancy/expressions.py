"""A table of the instructions that dominate the current one, by what they compute."""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import i64

from qedopt.domains import predicates
from qedopt.ir import flags as fl
from qedopt.ir import intrinsics
from qedopt.ir import opcodes as op
from qedopt.ir.block import Block
from qedopt.ir.constants import ConstantInt
from qedopt.ir.instruction import Instruction
from qedopt.ir.metadata import MetadataString, MetadataValue
from qedopt.ir.values import Value
from qedopt.passes.redundancy.merging import can_share_attributes

# How two conditions are related.
SAME: Final = 1
OPPOSITE: Final = -1

_HASH_MASK: Final = (1 << 48) - 1


@final
class Entry:
    """`generation` names the state of memory just after the instruction."""

    def __init__(self, instruction: Instruction, generation: int, next: Entry | None) -> None:
        self.instruction = instruction
        self.generation = generation
        self.next = next


def in_scope(entry: Entry | None, block: Block) -> Entry | None:
    """The first entry of a chain that is still there and dominates the block."""
    while entry is not None:
        home = entry.instruction.block
        if home.tree_enter <= block.tree_enter and block.tree_enter < home.tree_leave:
            break
        entry = entry.next
    return entry


@final
class Expressions:
    """Blocks must come in a preorder of the dominator tree, so that what has left the scope never returns."""

    def __init__(self) -> None:
        self._chains: dict[int, Entry] = {}

    def find_or_add(self, instruction: Instruction, generation: int) -> Entry | None:
        key = int(_hash(instruction))
        first = in_scope(self._chains.get(key), instruction.block)
        entry = first
        while entry is not None:
            if entry.instruction.is_attached and _computes_the_same(entry.instruction, instruction):
                return entry
            entry = entry.next
        self._chains[key] = Entry(instruction, generation, first)
        return None

    def add(self, instruction: Instruction, generation: int) -> None:
        key = int(_hash(instruction))
        self._chains[key] = Entry(instruction, generation, in_scope(self._chains.get(key), instruction.block))


def _identity(value: object) -> i64:
    """Scrambled, since objects lie at even distances, and so sums of plain addresses would often be equal."""
    product = (i64(id(value)) >> 4 & 0xFFFFFFFF) * 0x7FEB352D
    return (product ^ product >> 29) & _HASH_MASK


def _hash(instruction: Instruction) -> i64:
    """The order of the operands is left out. Which entry matches does not depend on the number."""
    opcode = instruction.opcode
    operands = instruction.inputs
    total = i64(opcode) + (_identity(instruction.block if opcode == op.PHI else instruction.type) << 2)
    for index in range(len(operands)):
        operand = operands[index]
        if index == 0 and opcode == op.SELECT:
            operand = _negated(operand) or operand
            if isinstance(operand, Instruction) and _is_compare(operand):
                total += _identity(operand.inputs[0]) + _identity(operand.inputs[1])
                continue
        if opcode == op.CALL and isinstance(operand, MetadataValue) and isinstance(operand.metadata, MetadataString):
            total += i64(hash(operand.metadata.text) & _HASH_MASK)
        else:
            total += _identity(operand)
    if opcode == op.GETELEMENTPTR:
        total += _identity(instruction.element_type)
    elif opcode == op.EXTRACTVALUE or opcode == op.INSERTVALUE:
        for place in instruction.indices:
            total = (total & _HASH_MASK) * 8191 + i64(place & _HASH_MASK)
    return total & _HASH_MASK


def _is_compare(instruction: Instruction) -> bool:
    return instruction.opcode == op.ICMP or instruction.opcode == op.FCMP


def _negated(value: Value) -> Value | None:
    """x, for a boolean `xor x, true`."""
    if isinstance(value, Instruction) and value.opcode == op.XOR:
        other = value.inputs[1]
        if isinstance(other, ConstantInt) and other.value == 1:
            return value.inputs[0]
    return None


def _computes_the_same(first: Instruction, second: Instruction) -> bool:
    opcode = first.opcode
    if opcode != second.opcode or first.type is not second.type or len(first.inputs) != len(second.inputs):
        return False
    if _is_compare(first):
        return _relate_compares(first, second) == SAME
    if opcode == op.SELECT:
        return _selects_the_same(first, second)
    if opcode == op.PHI:
        return first.block is second.block and _merges_the_same(first, second)
    ours = first.inputs
    theirs = second.inputs
    start = 0
    if op.is_commutative(opcode) or (opcode == op.CALL and intrinsics.is_commutative(first.operation)):
        start = 2 if ours[0] is theirs[1] and ours[1] is theirs[0] else 0
    for index in range(start, len(ours)):
        if ours[index] is not theirs[index] and not _is_same_text(ours[index], theirs[index]):
            return False
    if opcode == op.CALL:
        return can_share_attributes(first.site, second.site)
    return first.details is second.details or first.details == second.details


def _is_same_text(first: Value, second: Value) -> bool:
    if not isinstance(first, MetadataValue) or not isinstance(second, MetadataValue):
        return False
    ours = first.metadata
    theirs = second.metadata
    return isinstance(ours, MetadataString) and isinstance(theirs, MetadataString) and ours.text == theirs.text


def _merges_the_same(first: Instruction, second: Instruction) -> bool:
    if first.incoming == second.incoming:
        return first.same_inputs(second)
    values = dict(zip(first.incoming, first.inputs, strict=True))
    for index, source in enumerate(second.incoming):
        if values[source] is not second.inputs[index]:
            return False
    return True


def _predicate_as_in(compare: Instruction, model: Instruction) -> int:
    """Its predicate when it has the model's operands in the model's order, or -1."""
    ours = compare.inputs
    theirs = model.inputs
    if ours[0] is theirs[0] and ours[1] is theirs[1]:
        return compare.predicate
    return predicates.swapped(compare.predicate) if ours[0] is theirs[1] and ours[1] is theirs[0] else -1


def _relate_compares(first: Instruction, second: Instruction) -> int:
    predicate = _predicate_as_in(second, first)
    if predicate == first.predicate:
        return SAME
    return OPPOSITE if predicate == predicates.inverse(first.predicate) else 0


def _selects_the_same(first: Instruction, second: Instruction) -> bool:
    ours = first.inputs
    theirs = second.inputs
    if ours[1] is theirs[1] and ours[2] is theirs[2]:
        wanted = SAME
    elif ours[1] is theirs[2] and ours[2] is theirs[1]:
        wanted = OPPOSITE
    else:
        return False
    kept = _negated(ours[0]) or ours[0]
    other = _negated(theirs[0]) or theirs[0]
    if (kept is ours[0]) != (other is theirs[0]):
        wanted = -wanted
    if kept is other:
        return wanted == SAME
    if not isinstance(kept, Instruction) or not isinstance(other, Instruction) or kept.opcode != other.opcode:
        return False
    if not _is_compare(kept) or kept.flags & fl.OPTIONAL:
        return False
    if _relate_compares(kept, other) == wanted:
        return True
    # Between the two integers that are compared, it does not matter which way a tie goes.
    predicate = _predicate_as_in(other, kept)
    if predicate < 0 or not first.type.is_integer or not kept.uses(ours[1]) or not kept.uses(ours[2]):
        return False
    predicate = predicate if wanted == SAME else predicates.inverse(predicate)
    return predicates.strict(predicate) == predicates.strict(kept.predicate)
