"""Keep a variable visible in the debugger when the instruction that computed it is erased."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from qedopt.ir import constants
from qedopt.ir import opcodes as op
from qedopt.ir.constants import ConstantInt
from qedopt.ir.metadata import DebugRecord, Metadata, MetadataLiteral, MetadataNode

if TYPE_CHECKING:
    from qedopt.ir.instruction import Instruction

_MAX_EXPRESSION_LENGTH: Final = 128
_FRAGMENT: Final = "DW_OP_LLVM_fragment"
_STACK_VALUE: Final = "DW_OP_stack_value"
_DWARF_OPERATIONS: Final = {
    op.MUL: "DW_OP_mul",
    op.AND: "DW_OP_and",
    op.OR: "DW_OP_or",
    op.XOR: "DW_OP_xor",
    op.SHL: "DW_OP_shl",
    op.LSHR: "DW_OP_shr",
    op.ASHR: "DW_OP_shra",
}


def expression_words(expression: Metadata) -> list[str]:
    operands = expression.operands if isinstance(expression, MetadataNode) else []
    return [operand.text for operand in operands if isinstance(operand, MetadataLiteral)]


def expression_of(words: list[str]) -> MetadataNode:
    operands: list[Metadata | None] = [MetadataLiteral(word) for word in words]
    return MetadataNode("DIExpression", operands, [])


def salvage_debug_uses(instruction: Instruction) -> None:
    """Restate each record of the value in terms of its first operand, or else make it poison."""
    watchers = instruction.watchers or []
    instruction.watchers = None
    steps = _steps_from_operand(instruction)
    for watcher in watchers:
        if watcher.value is not instruction:
            continue
        record = watcher.record
        if steps is not None and record is not None and record.operands[0] is watcher and _prepend(record, steps):
            watcher.point_at(instruction.inputs[0])
        else:
            watcher.point_at(constants.poison(instruction.type))


def _offset_steps(offset: int) -> list[str]:
    if offset < 0:
        return ["DW_OP_constu", str(-offset), "DW_OP_minus"]
    return ["DW_OP_plus_uconst", str(offset)] if offset else []


def _steps_from_operand(instruction: Instruction) -> list[str] | None:
    opcode = instruction.opcode
    operands = instruction.inputs
    if instruction.type.is_vector or instruction.type.width > 64 or len(operands) == 0:
        return None
    if opcode == op.BITCAST:
        return []
    if opcode in (op.ZEXT, op.SEXT, op.TRUNC):
        encoding = "DW_ATE_signed" if opcode == op.SEXT else "DW_ATE_unsigned"
        source = ["DW_OP_LLVM_convert", str(operands[0].type.width), encoding]
        return [*source, "DW_OP_LLVM_convert", str(instruction.type.width), encoding]
    if opcode == op.GETELEMENTPTR and instruction.is_attached:
        offset = instruction.layout.constant_offset(instruction.element_type, operands)
        return None if offset is None or offset.bit_length() > 64 else _offset_steps(offset)
    right = operands[-1]
    if not isinstance(right, ConstantInt):
        return None
    if opcode == op.ADD or opcode == op.SUB:
        return _offset_steps(right.signed if opcode == op.ADD else -right.signed)
    return ["DW_OP_constu", str(right.value), _DWARF_OPERATIONS[opcode]] if opcode in _DWARF_OPERATIONS else None


def _prepend(record: DebugRecord, steps: list[str]) -> bool:
    if not steps:
        return True
    words = expression_words(record.operands[2])
    if len(words) > _MAX_EXPRESSION_LENGTH or "DW_OP_LLVM_arg" in words or "DW_OP_LLVM_entry_value" in words:
        return False
    if record.kind != "declare" and _STACK_VALUE not in words:
        words.insert(words.index(_FRAGMENT) if _FRAGMENT in words else len(words), _STACK_VALUE)
    record.operands[2] = expression_of(steps + words)
    return True
