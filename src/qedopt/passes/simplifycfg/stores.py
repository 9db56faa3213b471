"""When a conditional store may run on the other path too, writing back what is there."""

from __future__ import annotations

from typing import Final

from qedopt.analysis.definedness import never_poison
from qedopt.ir import effects, intrinsics, metadata
from qedopt.ir import opcodes as op
from qedopt.ir.instruction import POISON_GENERATING_METADATA, Instruction
from qedopt.ir.values import Value

_MAX_DISTANCE: Final = 10
_MAX_USES: Final = 32


def overwritten_value(store: Instruction, branch: Instruction) -> Value | None:
    """What memory holds where a store after the branch writes, if it is harmless to write that there again."""
    if not store.is_simple:
        return None
    pointer = store.inputs[1]
    earlier = branch.previous
    for _ in range(_MAX_DISTANCE):
        if earlier is None:
            break
        is_store = earlier.opcode == op.STORE
        if (is_store or earlier.opcode == op.LOAD) and earlier.inputs[-1] is pointer:
            value = earlier.inputs[0] if is_store else earlier
            if earlier.is_simple and value.type is store.inputs[0].type and earlier.align >= store.align:
                if is_store or _can_write_back(earlier):
                    return value
        if effects.may_write_memory(earlier):
            break
        earlier = earlier.previous
    return None


def _can_write_back(load: Instruction) -> bool:
    """Is the memory writable and hidden from other threads, and would what was loaded leave it as it is?"""
    base = load.inputs[0]
    for _ in range(_MAX_DISTANCE):
        if isinstance(base, Instruction) and base.opcode == op.GETELEMENTPTR:
            base = base.inputs[0]
    if not isinstance(base, Instruction) or base.opcode != op.ALLOCA:
        return False
    if load.metadata("noundef") is None and metadata.only(load.attachments, POISON_GENERATING_METADATA) is not None:
        return False
    pending = [base]
    seen = 0
    while pending:
        pointer = pending.pop()
        seen += pointer.use_count
        if seen > _MAX_USES:
            return False
        for user in pointer.users():
            if user.opcode == op.GETELEMENTPTR:
                pending.append(user)
            elif not _is_harmless_use(user, pointer, load):
                return False
    return True


def _is_harmless_use(user: Instruction, pointer: Value, load: Instruction) -> bool:
    """The pointer must not escape. Nor may the load see part poison or a pointer, which writing back would spoil."""
    if user.opcode == op.STORE:
        value = user.inputs[0]
        if value.type is load.type and min(user.align, load.align) >= load.layout.store_size(load.type):
            return value is not pointer
        return value.type.is_integer and never_poison(value)
    if user.opcode != op.CALL:
        return user.opcode == op.LOAD
    if user.operation == intrinsics.LIFETIME_START or user.operation == intrinsics.LIFETIME_END:
        return True
    for index in range(len(user.inputs)):
        if user.inputs[index] is pointer:
            captures = user.parameter_attribute(index, "captures")
            if captures is None or "provenance" in captures.text or user.parameter_attribute(index, "readonly") is None:
                return False
    return True
