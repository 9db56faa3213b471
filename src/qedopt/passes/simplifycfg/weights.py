"""Branch weights: the `!prof` metadata of terminators and selects."""

from __future__ import annotations

from typing import Final

from qedopt.ir import constants, types
from qedopt.ir import opcodes as op
from qedopt.ir.instruction import Instruction
from qedopt.ir.metadata import Metadata, MetadataNode, MetadataString, ValueMetadata

_TAG: Final = "branch_weights"
_PREDICTABLE_PERCENT: Final = 99


def read(instruction: Instruction) -> list[int]:
    """One weight for each edge, or for each arm of a select. Empty if there are none."""
    node = instruction.metadata("prof")
    if node is None or node.string(0) != _TAG:
        return []
    found: list[int] = []
    for index in range(1, len(node.operands)):
        weight = node.integer(index)
        if weight is not None:
            found.append(weight.value)
    expected = 2 if instruction.opcode == op.SELECT else len(instruction.successors())
    return found if len(found) == expected else []


def write(instruction: Instruction, weights: list[int]) -> None:
    """Weights too large for 32 bits are scaled together. Weights that are all zero say nothing, and are dropped."""
    largest = max(weights) if weights else 0
    if largest == 0:
        instruction.set_metadata("prof", None)
        return
    shift = max(0, largest.bit_length() - types.I32.width)
    operands: list[Metadata | None] = [MetadataString(_TAG)]
    for weight in weights:
        operands.append(ValueMetadata(constants.integer(types.I32, weight >> shift)))
    instruction.set_metadata("prof", MetadataNode("", operands, []))


def is_predictable(branch: Instruction, side: int) -> bool:
    """Does a two-way branch nearly always take its true edge (side 0), or its false one (side 1)?"""
    if branch.attachments is None or branch.metadata("unpredictable") is not None:
        return False
    weights = read(branch)
    return len(weights) == 2 and weights[side] * 100 > (weights[0] + weights[1]) * _PREDICTABLE_PERCENT


def copy_hints(source: Instruction, target: Instruction) -> None:
    """For two instructions that choose on the same condition."""
    if source.attachments is not None:
        write(target, read(source))
        target.set_metadata("unpredictable", source.metadata("unpredictable"))
