"""Pointers as a base and an offset, and what is declared about the object at a base."""

from __future__ import annotations

from typing import Final

from librt.vecs import vec
from mypy_extensions import i64

from qedopt.analysis.conditions import MAX_USERS, assumed_number, runs_with
from qedopt.analysis.declared import attribute_of, declared_number, layout_of, null_is_valid
from qedopt.analysis.definedness import is_defined_parameter
from qedopt.domains.bits import wrap
from qedopt.ir import flags as fl
from qedopt.ir import intrinsics
from qedopt.ir import opcodes as op
from qedopt.ir.constants import BlockAddress, ConstantExpression, ConstantInt
from qedopt.ir.effects import is_empty_access
from qedopt.ir.globals import GlobalAlias, GlobalValue, GlobalVariable
from qedopt.ir.instruction import Instruction
from qedopt.ir.layout import DataLayout
from qedopt.ir.metadata import find
from qedopt.ir.types import Type
from qedopt.ir.values import Argument, Value

_MAX_STEPS: Final = 16
_OBJECT_ATTRIBUTES: Final = ["byval", "byref", "sret", "inalloca", "preallocated"]


def split_pointer(pointer: Value, layout: DataLayout) -> tuple[Value, int]:
    """A base, and the signed number of bytes that getelementptrs with constant indices add to it."""
    total = 0
    for _turn in range(_MAX_STEPS):
        if isinstance(pointer, Instruction) and pointer.opcode == op.GETELEMENTPTR:
            operands = pointer.inputs
            offset = layout.constant_offset(pointer.element_type, operands)
        elif isinstance(pointer, ConstantExpression) and pointer.opcode == op.GETELEMENTPTR:
            operands = vec[Value](pointer.operands)
            offset = layout.constant_offset(pointer.element_type, operands)
        else:
            break
        if offset is None or operands[0].type is not pointer.type:
            break
        total += offset
        pointer = operands[0]
    return pointer, wrap(total, layout.index_width(pointer.type.address_space)) if total else 0


def declared_alignment(pointer: Value) -> int:
    if isinstance(pointer, Instruction) and pointer.opcode == op.ALLOCA:
        return max(1, pointer.align)
    if isinstance(pointer, GlobalVariable):
        if pointer.align or not pointer.value_type.is_sized():
            return max(1, pointer.align)
        return pointer.module.layout.align(pointer.value_type)
    return max(1, declared_number(pointer, "align"))


def _object_type(argument: Argument) -> Type | None:
    for name in _OBJECT_ATTRIBUTES:
        attribute = attribute_of(argument, name)
        if attribute is not None:
            return attribute.type
    return None


def declared_bytes(pointer: Value) -> int:
    """How many bytes from the pointer on are dereferenceable, by its own definition or attributes."""
    count = 1
    type: Type | None = None
    if isinstance(pointer, Instruction) and pointer.opcode == op.ALLOCA:
        length = pointer.inputs[0]
        count = length.value if isinstance(length, ConstantInt) else 0
        type = pointer.element_type
    elif isinstance(pointer, GlobalVariable):
        type = None if pointer.linkage == "extern_weak" else pointer.value_type
    elif isinstance(pointer, Argument):
        type = _object_type(pointer)
    layout = layout_of(pointer, None)
    if type is None or layout is None or not type.is_sized():
        return declared_number(pointer, "dereferenceable")
    return layout.size(type) * count


def is_own_object(base: Value, offset: int) -> bool:
    """Is the base an alloca, a byval argument or a global variable, and the offset that of one of its bytes?"""
    if isinstance(base, Instruction):
        is_object = base.opcode == op.ALLOCA
    else:
        is_object = isinstance(base, GlobalVariable) or attribute_of(base, "byval") is not None
    return is_object and offset >= 0 and offset < declared_bytes(base)


def _may_give_up_its_place(base: Value) -> bool:
    """May a stack object end before its function does, so that another takes its bytes?"""
    if not isinstance(base, Instruction):
        return False
    if base.block is not base.function.first_block or base.use_count > MAX_USERS:
        return True
    previous = base.previous
    for _turn in range(4 * MAX_USERS):
        if previous is None:
            return any(user.operation in (intrinsics.LIFETIME_START, intrinsics.LIFETIME_END) for user in base.users())
        # An earlier call may be an llvm.stacksave.
        if previous.opcode == op.CALL:
            break
        previous = previous.previous
    return True


def cannot_share_an_address(first: Value, second: Value) -> bool:
    """For two different objects that pass `is_own_object`. Two globals are left to the constant folder."""
    if first.is_constant and second.is_constant:
        return False
    if isinstance(first, Instruction) and isinstance(second, Instruction):
        return not (_may_give_up_its_place(first) or _may_give_up_its_place(second))
    return True


def is_declared_non_null(pointer: Value, context: Instruction | None) -> bool:
    if isinstance(pointer, GlobalValue):
        if pointer.linkage == "extern_weak" or find(pointer.attachments, "absolute_symbol") is not None:
            return False
        return not isinstance(pointer, GlobalAlias) and pointer.type.address_space == 0
    if isinstance(pointer, BlockAddress):
        return pointer.type.address_space == 0
    if isinstance(pointer, Instruction):
        if pointer.opcode == op.ALLOCA:
            return not null_is_valid(pointer, context)
        if pointer.opcode != op.LOAD and not op.is_call(pointer.opcode):
            return False
    if declared_number(pointer, "nonnull"):
        return True
    return declared_bytes(pointer) > 0 and not null_is_valid(pointer, context)


def _rules_out_null(pointer: Value, user: Instruction) -> bool:
    """Is the user's behaviour undefined if the pointer is null?"""
    opcode = user.opcode
    operands = user.inputs
    if opcode in (op.LOAD, op.STORE, op.CMPXCHG, op.ATOMICRMW):
        address = operands[1 if opcode == op.STORE else 0]
        if address is not pointer or user.flags & fl.VOLATILE or is_empty_access(user):
            return False
        return not null_is_valid(pointer, user)
    if not op.is_call(opcode):
        return False
    for index in range(min(user.site.argument_count, _MAX_STEPS)):
        if operands[index] is pointer:
            if user.parameter_attribute(index, "nonnull") is not None and is_defined_parameter(user, index):
                return True
            if user.parameter_attribute(index, "dereferenceable") is not None and not null_is_valid(pointer, user):
                return True
    return False


def is_used_as_non_null(pointer: Value, context: Instruction) -> bool:
    """Is it accessed, passed or assumed in a way that would be undefined for null, whenever `context` runs?"""
    for index in range(i64(MAX_USERS)):
        user = pointer.user_entry(index)
        if user is None:
            break
        if len(user.inputs) and _rules_out_null(pointer, user) and runs_with(user, context):
            return True
    if assumed_number(pointer, "nonnull", context):
        return True
    return assumed_number(pointer, "dereferenceable", context) > 0 and not null_is_valid(pointer, context)
