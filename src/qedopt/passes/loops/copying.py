"""What loop-rotate and loop-unroll-full share: both copy the code of a loop."""

from __future__ import annotations

from qedopt.ir import intrinsics
from qedopt.ir import opcodes as op
from qedopt.ir.instruction import Instruction
from qedopt.ir.metadata import DebugRecord, MetadataValue, ValueMetadata
from qedopt.ir.types import is_token_like
from qedopt.ir.values import Value


def can_copy(instruction: Instruction) -> bool:
    opcode = instruction.opcode
    if is_token_like(instruction.type) or opcode in (op.INDIRECTBR, op.CALLBR, op.ALLOCA):
        return False
    if not op.is_call(opcode):
        return True
    for operand in instruction.inputs:
        if isinstance(operand, MetadataValue) and isinstance(operand.metadata, ValueMetadata):
            return False
    return not instruction.has_function_attribute("noduplicate") and not instruction.has_function_attribute(
        "convergent"
    )


def code_size(instruction: Instruction) -> int:
    """Roughly, in machine instructions."""
    operation = instruction.operation
    if operation in (op.PHI, op.JUMP, op.FREEZE, op.TRUNC, op.BITCAST, op.PTRTOINT, op.INTTOPTR, op.EXTRACTVALUE):
        return 0
    if operation in (intrinsics.LIFETIME_START, intrinsics.LIFETIME_END, intrinsics.ASSUME):
        return 0
    if operation == op.CALL or operation == op.INVOKE:
        return len(instruction.inputs)
    return len(instruction.inputs) // 2 if operation == op.SWITCH else 1


def copy_with(original: Instruction, values: dict[Value, Value]) -> Instruction:
    copy = original.clone_with([values.get(operand, operand) for operand in original.inputs])
    copy.name = original.name
    return copy


def copy_records(original: Instruction, values: dict[Value, Value], copies: list[DebugRecord]) -> None:
    if original.records is not None:
        for record in original.records:
            if not record.dropped:
                copy = record.clone()
                for watcher in copy.watchers():
                    if watcher.value in values:
                        watcher.point_at(values[watcher.value])
                copies.append(copy)
