"""The objects that pointers lead into."""

from __future__ import annotations

from typing import Final

from qedopt.analysis.declared import attribute_of
from qedopt.ir import flags as fl
from qedopt.ir import intrinsics, types
from qedopt.ir import opcodes as op
from qedopt.ir.constants import ConstantExpression, is_zero
from qedopt.ir.effects import may_write_memory
from qedopt.ir.function import Function
from qedopt.ir.globals import GlobalVariable
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Argument, Value

_MAX_STEPS: Final = 12
_MAX_MERGED: Final = 12


def underlying_object(pointer: Value) -> Value:
    """What is left under the getelementptrs and casts, as far as a few steps go."""
    for _turn in range(_MAX_STEPS):
        if isinstance(pointer, Instruction) and _keeps_object(pointer.opcode):
            pointer = pointer.inputs[0]
        elif isinstance(pointer, ConstantExpression) and _keeps_object(pointer.opcode):
            pointer = pointer.operands[0]
        else:
            break
    return pointer


def _keeps_object(opcode: int) -> bool:
    return opcode == op.GETELEMENTPTR or opcode == op.ADDRSPACECAST or opcode == op.BITCAST


def passed_through(call: Instruction) -> Value | None:
    """The argument whose object the result of a call points into."""
    operation = call.operation
    if operation >= intrinsics.LAUNDER_INVARIANT_GROUP and operation <= intrinsics.THREADLOCAL_ADDRESS:
        return call.inputs[0]
    index = call.site.attributes.returned
    callee = call.called_function
    if index < 0 and callee is not None:
        index = callee.attributes.returned
    return call.inputs[index] if index >= 0 and index < call.site.argument_count else None


def possible_objects(pointer: Value) -> list[Value]:
    """Like `underlying_object`, but through a few phis and selects too."""
    first = underlying_object(pointer)
    if not isinstance(first, Instruction) or first.opcode == op.ALLOCA or first.opcode == op.LOAD:
        return [first]
    seen: list[Value] = [first]
    found: list[Value] = []
    index = 0
    while index < len(seen):
        value = seen[index]
        index += 1
        sources = _sources(value)
        if not sources:
            found.append(value)
        if len(seen) + len(sources) > _MAX_MERGED:
            return [first]
        for source in sources:
            _add_once(seen, underlying_object(source))
    return found or [first]


def _add_once(values: list[Value], value: Value) -> None:
    for other in values:
        if other is value:
            return
    values.append(value)


def _sources(value: Value) -> list[Value]:
    if isinstance(value, Instruction):
        if value.opcode == op.PHI:
            return list(value.inputs)
        if value.opcode == op.SELECT:
            return list(value.inputs[1:])
        argument = passed_through(value) if op.is_call(value.opcode) else None
        if argument is not None:
            return [argument]
    return []


def is_same_address(first: Value, second: Value) -> bool:
    """Equal, unless one is poison."""
    if first is second:
        return True
    if not isinstance(first, Instruction) or not isinstance(second, Instruction) or first.opcode != second.opcode:
        return False
    if first.opcode != op.GETELEMENTPTR and not op.is_cast(first.opcode):
        return False
    if first.inputs[0] is not second.inputs[0] or first.details is not second.details:
        return False
    return first.type is second.type and first.same_inputs(second)


def is_constant_memory(pointer: Value) -> bool:
    """Is it never written while the function runs?"""
    base = underlying_object(pointer)
    if isinstance(base, Argument):
        return attribute_of(base, "noalias") is not None and attribute_of(base, "readonly") is not None
    return isinstance(base, GlobalVariable) and base.is_read_only


def is_alloca(value: Value) -> bool:
    return isinstance(value, Instruction) and value.opcode == op.ALLOCA


def is_local_object(base: Value) -> bool:
    """Is it reached only through this pointer, until the function itself gives the pointer away?"""
    if isinstance(base, Instruction):
        return base.opcode == op.ALLOCA or (op.is_call(base.opcode) and base.result_attribute("noalias") is not None)
    if not isinstance(base, Argument):
        return False
    declared = base.function.attributes.parameter(base.index)
    return declared.has("noalias") or declared.has("byval")


def is_lifetime_marker(instruction: Instruction) -> bool:
    operation = instruction.operation
    return operation == intrinsics.LIFETIME_START or operation == intrinsics.LIFETIME_END


def is_hidden_on_unwind(base: Value) -> bool:
    """Is the object gone, or of no interest, once an exception leaves the function?"""
    return (
        is_alloca(base) or attribute_of(base, "byval") is not None or attribute_of(base, "dead_on_unwind") is not None
    )


def is_global_object(base: Value) -> bool:
    return isinstance(base, (GlobalVariable, Function))


def comes_from_outside(base: Instruction) -> bool:
    """Can it point into a local object only if that was captured before?"""
    opcode = base.opcode
    if opcode == op.EXTRACTVALUE or opcode == op.LOAD or opcode == op.INTTOPTR:
        return True
    return op.is_call(opcode) and base.type.kind == types.POINTER and passed_through(base) is None


def may_pass_a_capture(base: Instruction) -> bool:
    """Of one that comes from outside: may it have been moved above a ptrtoint that it takes its object from?"""
    if base.opcode == op.EXTRACTVALUE:
        whole = base.inputs[0]
        return isinstance(whole, Instruction) and op.is_call(whole.opcode) and not may_write_memory(whole)
    return base.opcode == op.INTTOPTR or (op.is_call(base.opcode) and not may_write_memory(base))


def hides_address(user: Instruction, pointer: Value) -> bool:
    """Does it only access or mark the memory there?"""
    operation = user.operation
    if operation == op.LOAD or operation == op.STORE:
        return not user.flags & fl.VOLATILE and (operation == op.LOAD or user.inputs[0] is not pointer)
    if intrinsics.is_memory_transfer_or_set(operation):
        return is_zero(user.inputs[3])
    return is_lifetime_marker(user)
