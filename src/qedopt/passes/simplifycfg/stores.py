"""When a conditional store may run on the other path too, writing back what is there."""

from __future__ import annotations

from typing import Final

from qedopt.analysis.speculation import is_dereferenceable
from qedopt.ir import effects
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
                if is_store or _is_private_memory(store):
                    return value
        if effects.may_write_memory(earlier):
            break
        earlier = earlier.previous
    return None


def _is_private_memory(store: Instruction) -> bool:
    """Does it write to memory that is always writable, and that no other thread can see?"""
    pointer = store.operands[1]
    for _ in range(_MAX_DISTANCE):
        if isinstance(pointer, Instruction) and pointer.opcode == op.GETELEMENTPTR:
            pointer = pointer.operands[0]
    if isinstance(pointer, Argument):
        attributes = pointer.function.attributes.parameter(pointer.index)
        is_own = attributes.has("byval")
        if attributes.has("noalias") and attributes.has("writable"):
            is_own = is_dereferenceable(store.operands[1], store.layout.store_size(store.operands[0].type))
    elif isinstance(pointer, Instruction) and pointer.opcode == op.CALL:
        is_own = pointer.result_attribute("noalias") is not None and pointer.has_function_attribute("allockind")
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
            operation = user.opcode
            if operation == op.GETELEMENTPTR:
                pending.append(user)
            elif operation == op.STORE:
                if user.operands[0] is pointer:
                    return True
            elif operation != op.LOAD and (operation != op.CALL or _may_keep(user, pointer)):
                return True
    return False


def _may_keep(call: Instruction, pointer: Value) -> bool:
    for index in range(len(call.operands)):
        if call.operands[index] is pointer:
            captures = call.parameter_attribute(index, "captures")
            if captures is None or "provenance" in captures.text:
                return True
    return False
