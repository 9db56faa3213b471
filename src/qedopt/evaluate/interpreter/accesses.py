"""Atomic updates, block copies, masked accesses and variable arguments. There is one thread, so no races."""

from __future__ import annotations

from typing import Final

from qedopt.domains import predicates
from qedopt.domains.bits import mask
from qedopt.evaluate import choices as kinds
from qedopt.evaluate.interpreter import arithmetic, pointers
from qedopt.evaluate.interpreter.memory import STACK, Pointer
from qedopt.evaluate.interpreter.outcome import undefined, unsupported
from qedopt.evaluate.interpreter.state import State, defined_number, defined_pointer
from qedopt.evaluate.operations import Operation
from qedopt.evaluate.representation import POISON, elements, has_addressable_members
from qedopt.ir import flags as fl
from qedopt.ir import intrinsics, types
from qedopt.ir import opcodes as op
from qedopt.ir.attributes import WRITE
from qedopt.ir.instruction import Instruction
from qedopt.ir.layout import align_up
from qedopt.ir.types import Type

_UPDATES: Final = {
    "max": intrinsics.SMAX,
    "min": intrinsics.SMIN,
    "umax": intrinsics.UMAX,
    "umin": intrinsics.UMIN,
    "fmax": intrinsics.MAXNUM,
    "fmin": intrinsics.MINNUM,
    "fmaximum": intrinsics.MAXIMUM,
    "fminimum": intrinsics.MINIMUM,
    "usub_sat": intrinsics.USUB_SAT,
}
# Offsets into the register save area of x86-64 that say "all used up", whichever kind of register is meant.
_NO_REGISTERS_LEFT: Final = 1 << 10


def atomic_update(instruction: Instruction, pointer: object, operand: object, state: State) -> object:
    type = instruction.type
    old = state.memory.load(pointer, type, instruction.align)
    name = op.ATOMIC_OPERATIONS[instruction.predicate]
    code = _UPDATES.get(name, 0) or op.BY_NAME.get(name, 0)
    if name == "xchg":
        new = operand
    elif code:
        operation = Operation(code, 0, [type, type], type, instruction.function)
        if not operation.is_understood():
            raise unsupported("ppc_fp128 arithmetic")
        new = arithmetic.apply(operation, [old, operand], state)
    else:
        left = state.settle(old)
        right = state.settle(operand)
        new = (
            _updated(name, left, right) & mask(type.width)
            if isinstance(left, int) and isinstance(right, int)
            else POISON
        )
    state.memory.store(pointer, new, type, instruction.align)
    return old


def _updated(name: str, old: int, operand: int) -> int:
    if name == "nand":
        return ~(old & operand)
    if name == "uinc_wrap":
        return 0 if old >= operand else old + 1
    if name == "udec_wrap":
        return operand if old == 0 or old > operand else old - 1
    return old - operand if old >= operand else old


def compare_exchange(instruction: Instruction, values: list[object], state: State) -> object:
    type = instruction.type.members[0]
    memory = state.memory
    memory.access(values[0], state.layout.store_size(type), instruction.align, WRITE)
    old = memory.load(values[0], type)
    if type.is_pointer:
        equal = pointers.compare(predicates.EQ, 0, old, values[1], type, state)
    else:
        operation = Operation(op.ICMP, 0, [type, type], types.I1, None)
        operation.predicate = predicates.EQ
        equal = arithmetic.apply(operation, [old, values[1]], state)
    succeeds = defined_number(state.settle(equal), "the comparison of a cmpxchg")
    if succeeds and instruction.flags & fl.WEAK:
        succeeds = state.choices.either(kinds.UNSPECIFIED, 1, 0)
    if succeeds:
        memory.store(values[0], values[2], type)
    return [old, succeeds]


def copy(target: object, source: object, size: int, may_overlap: bool, state: State) -> None:
    if size == 0:
        return
    state.memory.reach(target, size, 1, "a write")
    state.memory.reach(source, size, 1, "a read")
    assert isinstance(target, Pointer) and isinstance(source, Pointer)
    if not may_overlap and 0 < abs(target.address - source.address) < size:
        raise undefined("the source and the destination of a copy overlap")
    state.pay_for_bytes(size)
    state.memory.write(target, state.memory.read(source, size))


def fill(target: object, byte: object, size: int, state: State) -> None:
    if size:
        state.memory.reach(target, size, 1, "a write")
        state.pay_for_bytes(size)
        state.memory.write(target, state.memory.encode(byte, state.layout.byte_type) * size)


def masked_access(call: Instruction, values: list[object], state: State) -> object:
    """A masked load, store, gather or scatter."""
    is_load = call.type is not types.VOID
    pointer_index = 0 if is_load else 1
    type = call.type if is_load else call.inputs[0].type
    if not has_addressable_members(type, state.layout):
        raise unsupported("a masked access to lanes that are not whole bytes")
    base = values[pointer_index]
    lanes = elements(values[2 if is_load else 0]).copy()
    for index, enabled in enumerate(elements(values[pointer_index + 1])):
        if defined_number(state.settle(enabled), "a lane of the mask"):
            if isinstance(base, list):
                pointer = elements(base)[index]
            else:
                pointer = defined_pointer(base, "the pointer").moved(state.layout.member_offset(type, index))
            if is_load:
                lanes[index] = state.memory.load(pointer, type.element)
            else:
                state.memory.store(pointer, lanes[index], type.element)
    return lanes if is_load else None


def pack_variable_arguments(call: Instruction, start: int, values: list[object], state: State) -> Pointer:
    """The arguments from `start` on, laid out in memory as if no register were left for them."""
    data: list[object] = []
    word = state.layout.size(types.PTR)
    area_align = 2 * word
    for index in range(start, len(values)):
        type = call.inputs[index].type
        position = _slot(len(data), type, state)
        by_value = call.parameter_attribute(index, "byval")
        if by_value is not None and by_value.type is not None:
            type = by_value.type
            stated = call.parameter_attribute(index, "align")
            align = state.layout.align(type) if stated is None else stated.number
            area_align = max(area_align, align)
            position = align_up(len(data), align)
            state.pay_for_bytes(position - len(data) + state.layout.size(type))
            added = state.memory.read(values[index], state.layout.size(type))
        else:
            added = state.memory.encode(values[index], type)
        data += [state.memory.undef_byte] * (position - len(data))
        data += added
        # A callee may copy the whole slot.
        data += [state.memory.undef_byte] * (-len(data) % word)
    area = state.memory.allocate(len(data), area_align, None, STACK)
    state.memory.write(area, data)
    return area


def _slot(position: int, type: Type, state: State) -> int:
    word = state.layout.size(types.PTR)
    return align_up(position, max(word, min(2 * word, state.layout.align(type))))


def _list_format(call: Instruction, state: State) -> tuple[int, int]:
    """(size of a `va_list`, offset of its pointer to the arguments in memory)."""
    triple = call.function.module.triple
    word = state.layout.size(types.PTR)
    if "windows" not in triple and triple.startswith("x86_64"):
        return 3 * word, word
    if "linux" in triple and triple.startswith("aarch64"):
        return 4 * word, 0
    return word, 0


def start_list(call: Instruction, list_pointer: object, area: Pointer, state: State) -> None:
    size, position = _list_format(call, state)
    pointer = defined_pointer(list_pointer, "the va_list")
    fill(pointer, 0, size, state)
    for offset in range(0, position, state.layout.size(types.I32)):
        state.memory.store(pointer.moved(offset), _NO_REGISTERS_LEFT, types.I32)
    state.memory.store(pointer.moved(position), area, types.PTR)


def copy_list(call: Instruction, target: object, source: object, state: State) -> None:
    copy(target, source, _list_format(call, state)[0], True, state)


def next_argument(instruction: Instruction, list_pointer: object, state: State) -> object:
    """`va_arg`."""
    cursor = defined_pointer(list_pointer, "the va_list").moved(_list_format(instruction, state)[1])
    pointer = defined_pointer(state.memory.load(cursor, types.PTR), "the va_list")
    pointer = pointer.moved(_slot(pointer.address, instruction.type, state) - pointer.address)
    state.memory.store(cursor, pointer.moved(state.layout.store_size(instruction.type)), types.PTR)
    return state.memory.load(pointer, instruction.type)
