"""What loads and stores share. An access that is defined says something about its address."""

from __future__ import annotations

from typing import Final

from qedopt.analysis.alias.locations import access_size
from qedopt.analysis.allocations import object_size
from qedopt.analysis.declared import null_is_valid
from qedopt.ir import constants, types
from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir.effects import is_empty_access
from qedopt.ir.instruction import Instruction
from qedopt.ir.types import Type
from qedopt.ir.values import Value
from qedopt.passes.simplify.pointers import stride_of
from qedopt.passes.worklist import Worklist

_MAX_STEPS: Final = 3


def sharpen_address(worklist: Worklist, access: Instruction, type: Type) -> Value | None:
    index = len(access.inputs) - 1
    pointer = access.inputs[index]
    if not isinstance(pointer, Instruction) or is_empty_access(access):
        return None
    if pointer.opcode == op.GETELEMENTPTR and not pointer.inputs[-1].is_constant and stride_of(pointer) > 0:
        if _is_filled_by(pointer.inputs[0], access_size(type, worklist.layout)):
            worklist.set_operand(access, index, pointer.inputs[0])
            return worklist.did("only place in the object", access)
    if _is_from_select(pointer) and not null_is_valid(pointer, access) and rule_out_null(worklist, access, index, True):
        return worklist.did("access the other arm", access)
    return None


def _is_from_select(pointer: Value) -> bool:
    for _turn in range(_MAX_STEPS):
        if not isinstance(pointer, Instruction) or pointer.opcode != op.GETELEMENTPTR:
            break
        pointer = pointer.inputs[0]
    return isinstance(pointer, Instruction) and pointer.opcode == op.SELECT


def rule_out_null(worklist: Worklist, user: Instruction, index: int, is_accessed: bool) -> bool:
    """The operand is no use if it is null, so a select behind it may as well never choose null."""
    for _turn in range(_MAX_STEPS):
        pointer = user.inputs[index]
        if not isinstance(pointer, Instruction):
            break
        if pointer.opcode == op.SELECT:
            for arm in range(1, 3):
                if constants.is_zero(pointer.inputs[arm]):
                    worklist.set_operand(user, index, pointer.inputs[3 - arm])
                    return True
        if pointer.opcode != op.GETELEMENTPTR or pointer.use_count != 1:
            break
        if not is_accessed and (not pointer.flags & fl.INBOUNDS or null_is_valid(pointer, user)):
            break
        user = pointer
        index = 0
    return False


def may_be_selected_null(value: Value) -> bool:
    """A quick test before `rule_out_null`."""
    return value.type.kind == types.POINTER and _is_from_select(value)


def _is_filled_by(base: Value, size: int) -> bool:
    """Is it the start of an object that has room for just one access of that size?"""
    if isinstance(base, Instruction):
        if base.opcode == op.SELECT:
            return object_size(base.inputs[1]) == size and object_size(base.inputs[2]) == size
        return base.opcode == op.ALLOCA and object_size(base) == size
    return base.is_constant and object_size(base) == size


def is_unordered(access: Instruction) -> bool:
    return access.flags & fl.VOLATILE == 0 and access.ordering <= fl.UNORDERED
