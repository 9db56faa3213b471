"""Simplifies the instructions that splitting made, once promotion has shown what their operands are."""

from __future__ import annotations

from qedopt.analysis.definedness import never_poison
from qedopt.analysis.patterns import as_operation, is_integer
from qedopt.domains.bits import mask
from qedopt.evaluate.folding import fold
from qedopt.ir import constants
from qedopt.ir import opcodes as op
from qedopt.ir.builder import Builder
from qedopt.ir.constants import ConstantInt
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value
from qedopt.passes.dce import erase_dead
from qedopt.passes.sroa.aggregates import known_member
from qedopt.passes.sroa.emitter import Emitter


def tidy(created: list[Instruction]) -> None:
    """Empties the list."""
    ours = set(created)
    pending = created[::-1]
    while pending:
        instruction = pending.pop()
        if not instruction.is_attached or not op.is_pure(instruction.opcode):
            continue
        count = len(created)
        simpler = _simplify(instruction, ours, created)
        ours.update(created[count:])
        pending += created[count:]
        if simpler is not None and simpler is not instruction:
            pending += [user for user in instruction.users() if user in ours or user.opcode == op.EXTRACTVALUE]
            instruction.replace_all_uses_with(simpler)
            created.append(instruction)
        elif instruction.opcode == op.INSERTVALUE:
            pending += [user for user in instruction.users() if user.opcode == op.EXTRACTVALUE]
    erase_dead(created)


def _simplify(instruction: Instruction, ours: set[Instruction], created: list[Instruction]) -> Value | None:
    folded = fold(instruction) if instruction.use_count else None
    if folded is not None or not instruction.use_count:
        return folded
    opcode = instruction.opcode
    first = instruction.inputs[0]
    if opcode == op.EXTRACTVALUE:
        return known_member(first, instruction.indices)
    if opcode == op.SELECT and isinstance(first, ConstantInt):
        return instruction.inputs[2 - first.value]
    if opcode == op.FREEZE:
        return first if never_poison(first) else None
    if opcode == op.OR:
        return _simplify_join(instruction, created)
    if not isinstance(first, Instruction):
        return None
    if opcode == op.EXTRACTELEMENT and first.opcode == op.INSERTELEMENT:
        return first.inputs[1] if first.inputs[2] is instruction.inputs[1] else None
    if op.is_cast(opcode) and len(first.inputs) and first.inputs[0].type is instruction.type:
        # A pointer that only we turned into an integer was copied, provenance and all.
        is_copied_pointer = opcode == op.INTTOPTR and first.opcode == op.PTRTOINT and first in ours
        is_copied_address = opcode == op.PTRTOINT and first.opcode == op.INTTOPTR and first in ours
        is_undone = (opcode, first.opcode) in ((op.BITCAST, op.BITCAST), (op.TRUNC, op.ZEXT))
        return first.inputs[0] if is_copied_pointer or is_copied_address or is_undone else None
    return None


def _simplify_join(join: Instruction, created: list[Instruction]) -> Value | None:
    """Parts that were cut from one integer and put back in their places need only a mask."""
    left, right = join.inputs[0], join.inputs[1]
    if is_integer(left, 0) or is_integer(right, 0):
        return right if is_integer(left, 0) else left
    source, bits = _as_masked(right)
    builder = Emitter(join, created).builder
    left_source, left_bits = _as_masked(left)
    if left_source is source:
        return _masked(builder, source, bits | left_bits)
    inner = as_operation(left, op.OR)
    if inner is not None and inner.use_count == 1:
        for index in range(2):
            inner_source, inner_bits = _as_masked(inner.inputs[index])
            if inner_source is source:
                kept = _masked(builder, source, bits | inner_bits)
                return builder.binary(op.OR, inner.inputs[1 - index], kept, 0, join.name)
    if left_source is not left and left.use_count == 1 and as_operation(left, op.AND) is None:
        join.set_operand(0, _masked(builder, left_source, left_bits))
    if source is not right and right.use_count == 1 and as_operation(right, op.AND) is None:
        join.set_operand(1, _masked(builder, source, bits))
    return None


def _masked(builder: Builder, value: Value, bits: int) -> Value:
    if bits == mask(value.type.width):
        return value
    return builder.binary(op.AND, value, constants.integer(value.type, bits))


def _as_masked(value: Value) -> tuple[Value, int]:
    """x and C such that the value is `x & C`."""
    whole = mask(value.type.width)
    masking = as_operation(value, op.AND)
    if masking is not None and isinstance(masking.inputs[1], ConstantInt):
        return masking.inputs[0], masking.inputs[1].value
    widened, amount = _as_shifted(value, op.SHL)
    extension = as_operation(widened, op.ZEXT)
    truncation = None if extension is None else as_operation(extension.inputs[0], op.TRUNC)
    if truncation is None or truncation.inputs[0].type is not value.type:
        return value, whole
    source, cut_at = _as_shifted(truncation.inputs[0], op.LSHR) if amount else (truncation.inputs[0], 0)
    return (source, (mask(truncation.type.width) << amount) & whole) if cut_at == amount else (value, whole)


def _as_shifted(value: Value, opcode: int) -> tuple[Value, int]:
    shift = as_operation(value, opcode)
    if shift is not None:
        amount = shift.inputs[1]
        if isinstance(amount, ConstantInt) and amount.value < value.type.width:
            return shift.inputs[0], amount.value
    return value, 0
