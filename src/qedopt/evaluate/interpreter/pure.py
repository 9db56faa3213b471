"""The instructions that touch no memory, and the values of constants."""

from __future__ import annotations

from typing import Final, final

from qedopt.evaluate import representation
from qedopt.evaluate.initializers import is_uniform, pieces
from qedopt.evaluate.interpreter import arithmetic, pointers
from qedopt.evaluate.interpreter.code import Step
from qedopt.evaluate.interpreter.memory import GLOBAL, Pointer
from qedopt.evaluate.interpreter.outcome import unsupported
from qedopt.evaluate.interpreter.state import State, check_size, lanes_of
from qedopt.evaluate.operations import under_flags
from qedopt.evaluate.representation import POISON, Partial, elements
from qedopt.ir import constants
from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir.constants import BlockAddress, Constant, ConstantExpression, Poison, Undef
from qedopt.ir.globals import GlobalAlias, GlobalValue, GlobalVariable
from qedopt.ir.instruction import Instruction
from qedopt.ir.types import Type
from qedopt.ir.values import Value

_MAX_DEPTH: Final = 100
# LLVM gives this alignment to a larger variable that states none, and its passes rely on that.
_LARGE_ALIGN: Final = 16


def compute(step: Step, values: list[object], state: State) -> object:
    operation = step.operation
    if operation is not None:
        return arithmetic.apply(operation, values, state)
    first = values[0]
    instruction = step.instruction
    match step.opcode:
        case op.FREEZE:
            return state.freeze(first, step.type)
        case op.BITCAST:
            if step.type.is_pointer:
                lanes = lanes_of(first, 1)
                return lanes if step.type.is_vector else lanes[0]
            bits = representation.to_bits(first, instruction.inputs[0].type, state.layout)
            return representation.from_bits(bits, step.type, state.layout)
        case op.EXTRACTELEMENT:
            index = state.settle(values[1])
            return elements(first)[index] if isinstance(index, int) and index < len(elements(first)) else POISON
        case op.INSERTELEMENT:
            index = state.settle(values[2])
            if isinstance(index, int) and index < step.type.count:
                return _inserted(first, values[1], [index])
            return [POISON] * step.type.count
        case op.SHUFFLEVECTOR:
            both = elements(first) + elements(values[1])
            return [both[lane] if isinstance(lane, int) else POISON for lane in elements(values[2])]
        case op.EXTRACTVALUE:
            for position in instruction.indices:
                first = elements(first)[position]
            return first
        case op.INSERTVALUE:
            return _inserted(first, values[1], instruction.indices)
    count = step.type.count
    if not step.type.is_vector or (step.opcode == op.SELECT and not isinstance(first, list)):
        return _compute_lane(step, values, step.type, state)
    columns = [lanes_of(value, count) for value in values]
    return [
        _compute_lane(step, [column[lane] for column in columns], step.type.element, state) for lane in range(count)
    ]


def _compute_lane(step: Step, values: list[object], type: Type, state: State) -> object:
    if step.strides is not None:
        return pointers.advance(step.strides, values, state)
    if step.opcode == op.SELECT:
        condition = state.settle(values[0])
        if not isinstance(condition, int):
            return state.uniform(type, "poison")
        return with_fast_math(step.flags, values[1 if condition else 2], type, state)
    if step.opcode == op.ICMP:
        source = step.instruction.inputs[0].type
        return pointers.compare(step.instruction.predicate, step.flags, values[0], values[1], source, state)
    if step.opcode >= op.PTRTOINT and step.opcode <= op.ADDRSPACECAST:
        return pointers.cast(step.opcode, values[0], type, state)
    raise unsupported("ppc_fp128 arithmetic")


def with_fast_math(flags: int, value: object, type: Type, state: State) -> object:
    """What the flags of a select, a phi or a call make of its value."""
    if flags & (fl.NNAN | fl.NINF | fl.NSZ) == 0:
        return value
    if isinstance(value, list):
        return [with_fast_math(flags, part, type.member(index), state) for index, part in enumerate(elements(value))]
    bits = state.settle(value)
    if type.format is None or not isinstance(bits, int):
        return bits
    result = under_flags(flags, type.format, bits, state.choices)
    return POISON if result < 0 else result


def _inserted(aggregate: object, value: object, indices: list[int]) -> object:
    members = elements(aggregate).copy()
    members[indices[0]] = value if len(indices) == 1 else _inserted(members[indices[0]], value, indices[1:])
    return members


def constant_value(constant: Constant, state: State, depth: int = 0) -> object:
    type = constant.type
    if depth > _MAX_DEPTH:
        raise unsupported("a constant is nested too deeply")
    if isinstance(constant, Poison):
        return state.uniform(type, "poison")
    if isinstance(constant, Undef):
        return state.uniform(type, "undef")
    if isinstance(constant, GlobalAlias):
        if constant.is_ifunc:
            raise unsupported(f"the ifunc @{constant.name}")
        return constant_value(constant.target, state, depth + 1)
    if isinstance(constant, GlobalValue):
        return pointer_to(constant, state)
    if isinstance(constant, BlockAddress):
        return pointer_to(constant if constant.block is None else constant.block, state)
    if isinstance(constant, ConstantExpression):
        values = [constant_value(operand, state, depth + 1) for operand in constant.operands]
        if not op.is_pure(constant.opcode):
            return values[0]
        instruction = Instruction(constant.opcode, type, list(constant.operands), constant.flags)
        instruction.details = constant.element_type
        return compute(Step(instruction, 0, [], state.layout), values, state)
    if constants.is_zero(constant):
        return state.uniform(type, "zero")
    if not type.is_vector and not type.is_aggregate:
        return representation.number_of(constant)
    check_size(type)
    members = [constants.element(constant, index) for index in range(type.length)]
    return [constant_value(member, state, depth + 1) for member in members if member is not None]


def pointer_to(value: Value, state: State) -> Pointer:
    """The address of a global or a block. A variable with no initializer starts as zeros."""
    memory = state.memory
    found = memory.globals.get(value)
    if found is not None:
        return found
    size = 1
    align = value.align if isinstance(value, GlobalValue) else 1
    if isinstance(value, GlobalVariable) and value.value_type.is_sized():
        size = state.layout.size(value.value_type)
        is_large = size > _LARGE_ALIGN and value.initializer is not None and not value.is_interposable
        align = align or max(state.layout.preferred_align(value.value_type), _LARGE_ALIGN if is_large else 1)
    pointer = memory.allocate(size, align or 1, None, GLOBAL)
    memory.globals[value] = pointer
    allocation = pointer.allocation
    assert allocation is not None
    allocation.origin = value
    allocation.filling = 0
    allocation.is_read_only = not isinstance(value, GlobalVariable) or value.is_read_only
    if isinstance(value, GlobalVariable) and value.initializer is not None:
        allocation.source = _Initializer(value.initializer, state).byte
    return pointer


@final
class _Initializer:
    """Gives the bytes of a global as they are first read, so that a huge one costs nothing."""

    def __init__(self, constant: Constant, state: State) -> None:
        self.constant = constant
        self.state = state

    def byte(self, offset: int) -> object:
        memory = self.state.memory
        for start, piece in pieces(self.constant, offset, offset + 1, memory.layout):
            if not is_uniform(piece):
                return memory.encode(constant_value(piece, self.state), piece.type)[offset - start]
            if isinstance(piece, Poison):
                return Partial(0, 0, memory.undef_byte.undef)
            if not isinstance(piece, Undef):
                return 0
        return memory.undef_byte
