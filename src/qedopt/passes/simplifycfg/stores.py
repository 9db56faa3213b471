"""Conditional stores: making one unconditional, and making two into one."""

from __future__ import annotations

from typing import Final

from qedopt.ir import effects, intrinsics
from qedopt.ir import opcodes as op
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Argument, Value

_MAX_DISTANCE: Final = 10
_MAX_USES: Final = 32


def overwritten_value(store: Instruction, branch: Instruction) -> Value | None:
    """What memory holds where a store after the branch writes, if it is harmless to write that there again."""
    if not store.is_simple:
        return None
    pointer = store.operands[1]
    earlier = branch.previous
    for _ in range(_MAX_DISTANCE):
        if earlier is None:
            break
        is_store = earlier.opcode == op.STORE
        if (is_store or earlier.opcode == op.LOAD) and earlier.operands[-1] is pointer:
            value = earlier.operands[0] if is_store else earlier
            if earlier.is_simple and value.type is store.operands[0].type and earlier.align >= store.align:
                if is_store or _is_private_memory(pointer):
                    return value
        if effects.may_write_memory(earlier) or not effects.always_continues(earlier):
            break
        earlier = earlier.previous
    return None


def _is_private_memory(pointer: Value) -> bool:
    """Does it point into writable memory that no other thread can see?"""
    for _ in range(_MAX_DISTANCE):
        if isinstance(pointer, Instruction) and pointer.opcode == op.GETELEMENTPTR:
            pointer = pointer.operands[0]
    if isinstance(pointer, Argument):
        is_own = pointer.function.attributes.parameter(pointer.index).has("byval")
    else:
        is_own = isinstance(pointer, Instruction) and pointer.opcode == op.ALLOCA
    return is_own and not _may_escape(pointer)


def _may_escape(base: Value) -> bool:
    pending = [base]
    seen = 0
    while pending:
        pointer = pending.pop()
        seen += pointer.use_count
        if seen > _MAX_USES:
            return True
        for user in pointer.users():
            operation = user.operation
            if operation == op.GETELEMENTPTR:
                pending.append(user)
            elif operation == op.STORE:
                if user.operands[0] is pointer:
                    return True
            elif operation not in (op.LOAD, intrinsics.LIFETIME_START, intrinsics.LIFETIME_END):
                return True
    return False
