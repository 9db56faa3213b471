"""Whether a value can be poison or undef."""

from __future__ import annotations

from typing import Final

from qedopt.analysis.conditions import MAX_DEPTH, MAX_USERS, assumed_number, runs_with
from qedopt.analysis.declared import attribute_of, declared_number
from qedopt.analysis.patterns import as_integer
from qedopt.ir import constants, intrinsics
from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir.constants import Constant, ConstantAggregate, ConstantExpression, ConstantInt, Poison, Undef
from qedopt.ir.effects import is_empty_access
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Argument, Value

_POISON: Final = 1
_UNDEF: Final = 2
_MAX_OPERANDS: Final = 16
_MAX_INDIRECT_USERS: Final = 4
_POISONING_HINTS: Final = ["range", "nonnull", "align", "nofpclass"]
DEFINING_HINTS: Final = ["noundef", "dereferenceable", "dereferenceable_or_null"]
_TOTAL_EXPRESSIONS: Final = [op.ADD, op.SUB, op.XOR, op.TRUNC, op.PTRTOINT, op.INTTOPTR, op.BITCAST, op.GETELEMENTPTR]


def never_poison(value: Value, context: Instruction | None = None) -> bool:
    """No lane or field is poison."""
    return _is_defined(value, _POISON, context, 0)


def never_undef(value: Value, context: Instruction | None = None) -> bool:
    """Every use sees the same value, which may be poison."""
    is_being_decided = context is not None and context is context.function.being_decided
    return is_being_decided or _is_defined(value, _UNDEF, context, 0)


def never_undef_or_poison(value: Value, context: Instruction | None = None) -> bool:
    return _is_defined(value, _POISON | _UNDEF, context, 0)


def _is_below(value: Value, limit: int) -> bool:
    """Is each lane plainly less than the limit, by being a constant or masked with one?"""
    if isinstance(value, Instruction) and value.opcode == op.AND:
        value = value.inputs[1]
    if isinstance(value, ConstantAggregate):
        return all(isinstance(lane, ConstantInt) and lane.value < limit for lane in value.elements)
    return isinstance(value, ConstantInt) and value.value < limit


def can_create_poison(instruction: Instruction, with_hints: bool = True) -> bool:
    """May it give poison from operands that are not? Without hints: once `drop_poison_generating` has run."""
    if with_hints and (instruction.flags & fl.POISON_GENERATING or has_poisoning_hint(instruction)):
        return True
    operation = instruction.operation
    operands = instruction.inputs
    if op.is_shift(operation) or operation == intrinsics.SSHL_SAT or operation == intrinsics.USHL_SAT:
        return not _is_below(operands[1], instruction.type.width)
    if operation == op.EXTRACTELEMENT or operation == op.INSERTELEMENT:
        return not _is_below(operands[-1], operands[0].type.count)
    if operation == op.SHUFFLEVECTOR:
        return not _is_defined(operands[2], _POISON | _UNDEF, None, 0)
    if operation in (op.FPTOUI, op.FPTOSI, op.ADDRSPACECAST):
        return True
    if op.is_pure(operation) or operation == op.PHI or operation == op.ALLOCA:
        return False
    if operation in (intrinsics.ABS, intrinsics.CTLZ, intrinsics.CTTZ):
        return not constants.is_zero(operands[1])
    if operation >= intrinsics.REDUCE_ADD and operation <= intrinsics.VECTOR_REVERSE:
        return False
    if operation == intrinsics.PTRMASK or operation == intrinsics.EXPECT:
        return False
    return not (op.is_call(instruction.opcode) and instruction.has_function_attribute("nocreateundeforpoison"))


def has_poisoning_hint(instruction: Instruction) -> bool:
    if not op.is_call(instruction.opcode):
        return False
    for name in _POISONING_HINTS:
        if instruction.metadata(name) is not None or attribute_of(instruction, name) is not None:
            return True
        for index in range(instruction.site.argument_count):
            if instruction.parameter_attribute(index, name) is not None:
                return True
    return False


def propagates_poison(instruction: Instruction, index: int) -> bool:
    """Does poison in that operand make the result poison, lane by lane?"""
    operation = instruction.operation
    if operation == op.SELECT:
        return index == 0
    if operation >= op.FNEG and operation <= op.GETELEMENTPTR:
        return operation != op.FREEZE
    return operation >= intrinsics.ABS and operation <= intrinsics.USHL_SAT and index < instruction.site.argument_count


def implies_poison(first: Value, second: Value, depth: int = 0) -> bool:
    """Is `second` poison in every lane in which `first` is?"""
    if _flows_into(first, second, 0) or never_poison(first):
        return True
    if depth >= 2 or not isinstance(first, Instruction) or not _is_lane_wise(first) or can_create_poison(first):
        return False
    for operand in first.inputs:
        if not implies_poison(operand, second, depth + 1):
            return False
    return True


def _is_lane_wise(instruction: Instruction) -> bool:
    if instruction.opcode == op.BITCAST:
        return instruction.type.count == instruction.inputs[0].type.count
    return propagates_poison(instruction, 0) and len(instruction.inputs) <= _MAX_OPERANDS


def _flows_into(first: Value, second: Value, depth: int) -> bool:
    if first is second:
        return True
    if depth >= 3 or not isinstance(second, Instruction) or not _is_lane_wise(second):
        return False
    for index in range(len(second.inputs)):
        if propagates_poison(second, index) and _flows_into(first, second.inputs[index], depth + 1):
            return True
    return False


def _is_defined_constant(constant: Constant, kinds: int) -> bool:
    pending = [constant]
    while pending:
        part = pending.pop()
        if (kinds & _POISON and isinstance(part, Poison)) or (kinds & _UNDEF and isinstance(part, Undef)):
            return False
        if isinstance(part, ConstantAggregate):
            pending.extend(part.elements)
        elif isinstance(part, ConstantExpression):
            if kinds & _POISON and (part.flags != 0 or part.in_range or part.opcode not in _TOTAL_EXPRESSIONS):
                return False
            pending.extend(part.operands)
    return True


def _is_defined(value: Value, kinds: int, context: Instruction | None, depth: int) -> bool:
    if isinstance(value, Constant):
        return isinstance(value, ConstantInt) or _is_defined_constant(value, kinds)
    if isinstance(value, Instruction):
        opcode = value.opcode
        if opcode == op.FREEZE or opcode == op.ALLOCA:
            return True
        if (opcode == op.LOAD or op.is_call(opcode)) and _is_declared_defined(value):
            return True
        if depth < MAX_DEPTH and _has_defined_operands(value, kinds, context, depth + 1):
            return True
    elif not isinstance(value, Argument):
        return False
    elif _is_declared_defined(value):
        return True
    if context is None or depth > 2:
        return False
    return _is_used_as_defined(value, kinds, context, 0) or assumed_number(value, "noundef", context) > 0


def _is_declared_defined(value: Value) -> bool:
    for name in DEFINING_HINTS:
        if declared_number(value, name):
            return True
    return False


def _has_defined_operands(instruction: Instruction, kinds: int, context: Instruction | None, depth: int) -> bool:
    operands = instruction.inputs
    if len(operands) > _MAX_OPERANDS:
        return False
    if kinds & _POISON or not (op.is_pure(instruction.opcode) or propagates_poison(instruction, 0)):
        if can_create_poison(instruction, kinds & _POISON != 0):
            return False
    is_phi = instruction.opcode == op.PHI
    if is_phi or len(operands) > 3:
        depth = max(depth + 1, MAX_DEPTH - 2)
    for index in range(len(operands)):
        operand = operands[index]
        if is_phi:
            context = instruction.incoming[index].last
            if operand is instruction or _is_defined_step(instruction, operand, kinds):
                continue
        if not _is_defined(operand, kinds, context, depth):
            return False
    return True


def _is_defined_step(phi: Instruction, update: Value, kinds: int) -> bool:
    """Is it the phi combined with a constant, and so defined if the phi was on the last round?"""
    if not isinstance(update, Instruction) or not op.is_integer_binary(update.opcode) or update.inputs[0] is not phi:
        return False
    step = update.inputs[1]
    return as_integer(step) is step and not (kinds & _POISON and can_create_poison(update))


def _must_be_defined(value: Value, user: Instruction, kinds: int) -> bool:
    """Is the user's behaviour undefined unless the value is defined?"""
    opcode = user.opcode
    operands = user.inputs
    if opcode in (op.BR, op.SWITCH, op.LOAD, op.CMPXCHG, op.ATOMICRMW):
        return operands[0] is value and not is_empty_access(user)
    if opcode == op.STORE or (op.is_division(opcode) and kinds == _POISON):
        return operands[1] is value and not is_empty_access(user)
    if opcode == op.RET:
        return operands[0] is value and user.function.attributes.result.has("noundef")
    if op.is_call(opcode):
        for index in range(min(user.site.argument_count, _MAX_OPERANDS)):
            if operands[index] is value and is_defined_parameter(user, index):
                return True
        return user.callee is value
    return False


def is_defined_parameter(call: Instruction, index: int) -> bool:
    """Is it undefined to pass poison or undef there?"""
    for name in DEFINING_HINTS:
        if call.parameter_attribute(index, name) is not None:
            return True
    return False


def _is_used_as_defined(value: Value, kinds: int, context: Instruction, nesting: int) -> bool:
    for index in range(MAX_USERS if nesting == 0 else _MAX_INDIRECT_USERS):
        user = value.user_entry(index)
        if user is None:
            break
        if not len(user.inputs) or user is context:
            continue
        if _must_be_defined(value, user, kinds):
            if runs_with(user, context):
                return True
        elif kinds == _POISON and nesting < 2 and not value.type.is_vector and _is_lane_wise(user):
            if user.uses(value) and propagates_poison(user, user.index_of(value)):
                if _is_used_as_defined(user, kinds, context, nesting + 1):
                    return True
    return False


def is_undefined_for_poison(value: Value, user: Instruction) -> bool:
    """Is the user's behaviour undefined if this operand is poison?"""
    return _must_be_defined(value, user, _POISON)
