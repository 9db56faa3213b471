"""Pointer arithmetic, comparison and casts on one lane."""

from __future__ import annotations

from typing import final

from qedopt.domains import predicates
from qedopt.domains.bits import mask, signed
from qedopt.evaluate import integers
from qedopt.evaluate.integers import fits_signed, fits_unsigned
from qedopt.evaluate.interpreter.arithmetic import compare_undef
from qedopt.evaluate.interpreter.memory import NO_OBJECT, Allocation, Pointer
from qedopt.evaluate.interpreter.state import State
from qedopt.evaluate.representation import POISON, Partial, as_partial, lane_width, splat_of
from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir import types
from qedopt.ir.constants import Constant, ConstantInt
from qedopt.ir.globals import GlobalValue
from qedopt.ir.instruction import Instruction
from qedopt.ir.layout import DataLayout
from qedopt.ir.types import Type


@final
class Strides:
    """A getelementptr, measured. Each index adds its value times its scale; a field adds its offset."""

    def __init__(self, instruction: Instruction, layout: DataLayout) -> None:
        self.type = instruction.type.scalar
        self.flags = instruction.flags
        self.index_width = layout.index_width(instruction.type.address_space)
        self.scales: list[int] = []
        # 0 marks a field, whose scale is its offset.
        self.widths: list[int] = []
        type = instruction.element_type
        for position, index in enumerate(instruction.inputs[1:]):
            field = splat_of(index) if isinstance(index, Constant) else None
            if position and type.kind == types.STRUCT and isinstance(field, ConstantInt):
                self.scales.append(layout.member_offset(type, field.value))
                self.widths.append(0)
                type = type.members[field.value]
            else:
                self.scales.append(layout.stride(type) if position else layout.size(type))
                type = type.element if position else type
                self.widths.append(index.type.width)


def advance(strides: Strides, values: list[object], state: State) -> object:
    """The getelementptr of a base and its indices."""
    base = state.settle_pointer(values[0], strides.type)
    if base is None:
        return POISON
    flags = strides.flags
    width = strides.index_width
    low = base.address & mask(width)
    bounds = state.memory.object_of(base, 0) if flags & fl.INBOUNDS else None
    total = 0
    unsigned_total = 0
    for position in range(len(strides.scales)):
        index = state.settle(values[position + 1])
        if not isinstance(index, int):
            return POISON
        if index == 0:
            continue
        index_width = strides.widths[position]
        scale = strides.scales[position]
        number = signed(index, index_width) if index_width else 1
        total += number * scale
        if flags & fl.NUSW:
            if not (fits_signed(number, width) and fits_signed(number * scale, width) and fits_signed(total, width)):
                return POISON
            if not fits_unsigned(low + total, width):
                return POISON
        if flags & fl.NUW:
            unsigned_total += (number & mask(width)) * scale
            if not fits_unsigned(index, width) or not fits_unsigned(low + unsigned_total, width):
                return POISON
        if bounds is not None and not _is_within(base.address + total, bounds, 0):
            return POISON
        if bounds is not None and not _is_within(base.address, bounds, 0):
            return POISON
    if flags and base.allocation is not None and not _is_within(base.address + total, base.allocation, 0):
        # It might have wrapped if the object lay elsewhere.
        state.memory.expose(base.allocation)
    return Pointer(base.address - low + ((low + total) & mask(width)), base.allocation, base.loan)


def _is_within(address: int, allocation: Allocation, size: int) -> bool:
    return 0 <= address - allocation.address <= allocation.size - size


def compare(predicate: int, flags: int, left: object, right: object, type: Type, state: State) -> object:
    width = lane_width(type, state.layout)
    if left is POISON or right is POISON:
        return POISON
    if not isinstance(left, Pointer) or not isinstance(right, Pointer):
        first = as_partial(left.address if isinstance(left, Pointer) else left, width)
        second = as_partial(right.address if isinstance(right, Pointer) else right, width)
        return compare_undef(predicate, first, second, width).scalar()
    if flags or not _holds_anywhere(predicate, left, right):
        state.memory.address_of(left)
        state.memory.address_of(right)
    result = integers.compare(predicate, flags, left.address, right.address, width)
    return POISON if result < 0 else result


def _holds_anywhere(predicate: int, left: Pointer, right: Pointer) -> bool:
    """Is the answer the same wherever the objects lie?"""
    first = left.allocation
    second = right.allocation
    if first is None or second is None or predicates.is_signed(predicate):
        return False
    is_equality = predicates.is_equality(predicate)
    if first is second and is_equality:
        return True
    if first is second or first is NO_OBJECT or second is NO_OBJECT:
        return _is_within(left.address, first, 0) and _is_within(right.address, second, 0)
    return is_equality and _has_own_place(left.address, first) and _has_own_place(right.address, second)


def _has_own_place(address: int, allocation: Allocation) -> bool:
    origin = allocation.origin
    if isinstance(origin, GlobalValue) and (origin.unnamed_addr == "unnamed_addr" or origin.is_interposable):
        return False
    return not allocation.is_freed and not allocation.is_dormant and _is_within(address, allocation, 1)


def cast(opcode: int, value: object, target: Type, state: State) -> object:
    """`ptrtoint`, `ptrtoaddr`, `inttoptr` or `addrspacecast`, which keeps the address and the object."""
    width = lane_width(target, state.layout)
    if isinstance(value, Partial):
        value = value.part(0, width).scalar()
    if isinstance(value, Pointer):
        if opcode != op.ADDRSPACECAST:
            return state.memory.address_of(value) & mask(width)
        # What the address becomes is the target's secret.
        state.memory.placement_was_seen = True
        return Pointer(value.address & mask(width), value.allocation, value.loan)
    if isinstance(value, int) and target.is_pointer:
        return state.memory.pointer_at(value & mask(width), target)
    return value


def masked(value: object, bits: object, type: Type, state: State) -> object:
    """`llvm.ptrmask`."""
    pointer = state.settle_pointer(value, type)
    kept = state.settle(bits)
    if pointer is None or not isinstance(kept, int):
        return POISON
    cleared = ~kept & mask(state.layout.index_width(type.address_space))
    if pointer.allocation is not None and cleared >= pointer.allocation.align:
        state.memory.expose(pointer.allocation)
    return Pointer(pointer.address & ~cleared, pointer.allocation, pointer.loan)
