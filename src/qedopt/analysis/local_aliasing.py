"""A quick test of whether two accesses may meet: distinct objects, and offsets from one base. It caches nothing."""

from __future__ import annotations

from typing import Final

from qedopt.analysis.declared import attribute_of
from qedopt.analysis.pointers import split_pointer
from qedopt.ir import attributes, intrinsics
from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir.constants import ConstantExpression, ConstantInt, is_zero
from qedopt.ir.effects import memory_effects
from qedopt.ir.function import Function
from qedopt.ir.globals import GlobalVariable
from qedopt.ir.instruction import Instruction
from qedopt.ir.layout import DataLayout
from qedopt.ir.types import Type
from qedopt.ir.values import Argument, Value

UNKNOWN_SIZE: Final = -1
_MAX_STEPS: Final = 8
_MAX_USES: Final = 24


def underlying_object(pointer: Value) -> Value:
    """What is left under the getelementptrs and address space casts, as far as a few steps go."""
    for _ in range(_MAX_STEPS):
        if isinstance(pointer, Instruction) and pointer.opcode in (op.GETELEMENTPTR, op.ADDRSPACECAST):
            pointer = pointer.operands[0]
        elif isinstance(pointer, ConstantExpression) and pointer.opcode in (op.GETELEMENTPTR, op.ADDRSPACECAST):
            pointer = pointer.operands[0]
        else:
            break
    return pointer


def is_same_address(first: Value, second: Value) -> bool:
    """Equal, unless one is poison."""
    if first is second:
        return True
    if not isinstance(first, Instruction) or not isinstance(second, Instruction) or first.opcode != second.opcode:
        return False
    if first.opcode != op.GETELEMENTPTR and not op.is_cast(first.opcode):
        return False
    if first.operands[0] is not second.operands[0] or first.details is not second.details:
        return False
    return first.type is second.type and first.operands == second.operands


def is_constant_memory(pointer: Value) -> bool:
    """Is it never written while the function runs?"""
    base = underlying_object(pointer)
    if isinstance(base, Argument):
        return attribute_of(base, "noalias") is not None and attribute_of(base, "readonly") is not None
    return isinstance(base, GlobalVariable) and base.is_read_only


def access_size(type: Type, layout: DataLayout) -> int:
    return UNKNOWN_SIZE if type.contains_scalable() else layout.store_size(type)


def _is_local_object(base: Value) -> bool:
    if isinstance(base, Instruction) and base.opcode == op.ALLOCA:
        return True
    return attribute_of(base, "noalias") is not None or attribute_of(base, "byval") is not None


def _is_other_object(local: Value, other: Value) -> bool:
    if isinstance(other, (Argument, GlobalVariable, Function)) or _is_local_object(other):
        return True
    is_from_outside = isinstance(other, Instruction) and other.opcode == op.LOAD
    return is_from_outside and is_private(local)


def are_distinct_objects(first: Value, second: Value) -> bool:
    """For two results of `underlying_object`."""
    if first is second:
        return False
    if isinstance(first, GlobalVariable) and isinstance(second, GlobalVariable):
        return True
    if _is_local_object(first) and _is_other_object(first, second):
        return True
    return _is_local_object(second) and _is_other_object(second, first)


def is_private(base: Value) -> bool:
    """Is it an alloca whose address is only used to reach its bytes?"""
    if not isinstance(base, Instruction) or base.opcode != op.ALLOCA:
        return False
    pending = [base]
    uses = 0
    while pending:
        pointer = pending.pop()
        uses += pointer.use_count
        if uses > _MAX_USES:
            return False
        for user in pointer.users():
            if user.opcode == op.GETELEMENTPTR:
                pending.append(user)
            elif not hides_address(user, pointer):
                return False
    return True


def hides_address(user: Instruction, pointer: Value) -> bool:
    """Does it only access or mark the memory there?"""
    operation = user.operation
    if operation == op.LOAD or operation == op.STORE:
        return not user.flags & fl.VOLATILE and (operation == op.LOAD or user.operands[0] is not pointer)
    if intrinsics.is_memory_transfer_or_set(operation):
        return is_zero(user.operands[3])
    return operation == intrinsics.LIFETIME_START or operation == intrinsics.LIFETIME_END


def may_overlap(first: Value, first_size: int, second: Value, second_size: int, layout: DataLayout) -> bool:
    first_base, first_offset = split_pointer(first, layout)
    second_base, second_offset = split_pointer(second, layout)
    if not is_same_address(first_base, second_base):
        return not are_distinct_objects(underlying_object(first_base), underlying_object(second_base))
    if first_size == UNKNOWN_SIZE or second_size == UNKNOWN_SIZE:
        return True
    # Addresses wrap round at the width of an index.
    space = 1 << layout.index_width(first.type.address_space)
    distance = (second_offset - first_offset) % space
    return distance < first_size or space - distance < second_size


def may_modify(instruction: Instruction, pointer: Value, size: int) -> bool:
    """May it change those bytes, or order them with another thread's writes?"""
    effects = memory_effects(instruction) & attributes.ANY_WRITE & ~attributes.INACCESSIBLE_MEMORY
    if effects == 0:
        return False
    layout = instruction.layout
    operands = instruction.operands
    operation = instruction.operation
    if operation == op.STORE and instruction.ordering <= fl.UNORDERED:
        return may_overlap(operands[1], access_size(operands[0].type, layout), pointer, size, layout)
    if operation == op.LOAD:
        return instruction.ordering > fl.UNORDERED
    if intrinsics.is_memory_transfer_or_set(operation):
        length = operands[2]
        written = length.value if isinstance(length, ConstantInt) else UNKNOWN_SIZE
        return may_overlap(operands[0], written, pointer, size, layout)
    if instruction.opcode != op.CALL or operation == intrinsics.STACKRESTORE:
        return True
    base = underlying_object(pointer)
    if operation == intrinsics.LIFETIME_START or operation == intrinsics.LIFETIME_END:
        return not are_distinct_objects(operands[0], base)
    if effects & ~attributes.ARGUMENT_MEMORY == 0:
        for argument in instruction.arguments:
            if argument.type.is_pointer and not are_distinct_objects(underlying_object(argument), base):
                return not is_private(base)
        return False
    return not is_private(base)
