"""Folding constants whose value depends on where globals lie: getelementptr, pointer casts and comparisons."""

from __future__ import annotations

from typing import Final, final

from librt.vecs import vec

from qedopt.domains import predicates
from qedopt.domains.bits import mask, sign_bit, wrap
from qedopt.evaluate.representation import address_of, lane_width
from qedopt.ir import constants, metadata, types
from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir.constants import BlockAddress, Constant, ConstantExpression, ConstantInt, Poison, Undef
from qedopt.ir.function import Function
from qedopt.ir.globals import GlobalAlias, GlobalVariable
from qedopt.ir.layout import DataLayout
from qedopt.ir.types import Type
from qedopt.ir.values import Value

# Aliases may form a cycle in a module that was not verified.
_MAX_STEPS: Final = 64


@final
class Address:
    """A constant as `base` plus a signed `offset` in bytes. `flags` hold for one getelementptr that adds it all."""

    def __init__(self, base: Constant, offset: int, flags: int) -> None:
        self.base = base
        self.offset = offset
        self.flags = flags


def decompose(pointer: Constant, layout: DataLayout, through_aliases: bool) -> Address:
    offset = 0
    flags = fl.INBOUNDS | fl.NUSW | fl.NUW
    steps = 0
    while steps < _MAX_STEPS:
        if isinstance(pointer, ConstantExpression) and pointer.opcode == op.GETELEMENTPTR:
            operands = vec[Value](pointer.operands)
            step = None if pointer.type.is_vector else layout.constant_offset(pointer.element_type, operands)
            if step is None:
                break
            offset += step
            flags &= pointer.flags
            if steps and not flags & fl.INBOUNDS:
                # The sum of two offsets may wrap though neither does.
                flags &= ~fl.NUSW
            pointer = pointer.operands[0]
        elif through_aliases and isinstance(pointer, GlobalAlias) and not (pointer.is_interposable or pointer.is_ifunc):
            pointer = pointer.target
        else:
            break
        steps += 1
    return Address(pointer, wrap(offset, layout.index_width(pointer.type.address_space)), flags)


def _size_of(base: Constant, layout: DataLayout) -> int:
    """How many bytes the object at `base` is sure to have, or -1 if it is not known to be one."""
    if isinstance(base, GlobalVariable) and base.linkage != "extern_weak" and base.value_type.is_sized():
        return layout.size(base.value_type)
    return -1


def fold_getelementptr(
    type: Type, element_type: Type, flags: int, operands: list[Constant], layout: DataLayout
) -> Constant:
    """One with constant indices becomes a count of bytes from the innermost base."""
    base = operands[0]
    stays = True
    for operand in operands:
        if isinstance(operand, Poison):
            return constants.poison(type)
    for index in operands[1:]:
        stays = stays and (constants.is_zero(index) or isinstance(index, Undef))
    if isinstance(base, Undef):
        return constants.undef(type)
    if stays and (base.type is type or not type.scalable or constants.is_zero(base)):
        return base if base.type is type else constants.splat(type, base)
    written = constants.expression(op.GETELEMENTPTR, type, operands, flags, element_type)
    address = decompose(written, layout, False)
    return written if address.base is written else _at(address, layout)


def _at(address: Address, layout: DataLayout) -> Constant:
    base = address.base
    offset = address.offset
    if offset == 0:
        return base
    type = base.type
    index_type = layout.index_type(type)
    known = address_of(base, layout)
    if known >= 0 and not layout.is_non_integral(type):
        low = mask(index_type.width)
        moved = constants.integer(types.integer(lane_width(type, layout)), known & ~low | (known + offset) & low)
        return constants.expression(op.INTTOPTR, type, [moved]) if moved.value else constants.zero(type)
    flags = address.flags
    if 0 <= offset <= _size_of(base, layout):
        flags |= fl.INBOUNDS | fl.NUSW
    if flags & fl.NUSW and offset >= 0:
        flags |= fl.NUW
    operands = [base, constants.integer(index_type, offset)]
    return constants.expression(op.GETELEMENTPTR, type, operands, flags, layout.byte_type)


def _as_address(value: Constant, layout: DataLayout) -> Address:
    """A pointer or an integer as an address, through casts that lose no bits. Provenance is not kept."""
    offset = 0
    flags = fl.INBOUNDS
    for _turn in range(_MAX_STEPS):
        if value.type.is_pointer:
            address = decompose(value, layout, True)
            if address.offset and layout.index_width(value.type.address_space) != lane_width(value.type, layout):
                if offset or _size_of(address.base, layout) < 0 or not address.flags & fl.INBOUNDS:
                    break
            offset += address.offset
            flags &= address.flags
            value = address.base
        if not isinstance(value, ConstantExpression):
            break
        inner = value.operands[0]
        last = value.operands[-1]
        if value.opcode == op.ADD and isinstance(last, ConstantInt):
            offset += last.signed
            flags = 0
        elif value.opcode not in (op.PTRTOINT, op.PTRTOADDR, op.INTTOPTR):
            break
        elif lane_width(value.type, layout) != lane_width(inner.type, layout):
            break
        elif layout.is_non_integral(value.type) or layout.is_non_integral(inner.type):
            break
        value = inner
    return Address(value, wrap(offset, lane_width(value.type, layout)), flags)


def difference(left: Constant, right: Constant, layout: DataLayout) -> Constant | None:
    """`left - right` for two integers that are addresses in the same object."""
    if isinstance(left, ConstantExpression) and isinstance(right, ConstantExpression):
        if left.opcode == right.opcode and left.opcode in (op.PTRTOINT, op.PTRTOADDR):
            pointer = left.operands[0].type
            if left.type.width <= layout.index_width(pointer.address_space):
                first = decompose(left.operands[0], layout, True)
                second = decompose(right.operands[0], layout, True)
                if first.base is second.base:
                    return constants.integer(left.type, first.offset - second.offset)
    first = _as_address(left, layout)
    second = _as_address(right, layout)
    return constants.integer(left.type, first.offset - second.offset) if first.base is second.base else None


def low_bits(value: Constant, layout: DataLayout) -> tuple[int, int]:
    """(alignment, remainder): what the alignment of a global says about an address as an integer."""
    if isinstance(value, ConstantExpression) and value.opcode in (op.PTRTOINT, op.PTRTOADDR):
        address = decompose(value.operands[0], layout, False)
    else:
        address = _as_address(value, layout)
    base = address.base
    alignment = 1
    if isinstance(base, GlobalVariable):
        alignment = base.align or (layout.align(base.value_type) if base.value_type.is_sized() else 1)
    return alignment, address.offset % alignment


def compare_addresses(predicate: int, left: Constant, right: Constant, layout: DataLayout) -> bool | None:
    """An icmp of two scalars that are not both numbers, if it holds or fails wherever the globals lie."""
    width = lane_width(left.type, layout)
    left_number = address_of(left, layout)
    right_number = address_of(right, layout)
    if left_number >= 0:
        if right_number >= 0:
            return predicates.holds(predicate, left_number, right_number, width)
        return compare_addresses(predicates.swapped(predicate), right, left, layout)
    possible = _possible_outcomes(_as_address(left, layout), _as_address(right, layout), right_number == 0, layout)
    is_signed = predicates.is_signed(predicate)
    if is_signed and possible != predicates.EQUAL:
        possible |= predicates.LESS | predicates.GREATER
    least = sign_bit(width) if is_signed else 0
    if right_number == least:
        possible &= ~predicates.LESS
    if right_number == least ^ mask(width):
        possible &= ~predicates.GREATER
    holding = predicates.outcomes(predicate) & possible
    if holding == possible:
        return True
    return None if holding else False


def _possible_outcomes(left: Address, right: Address, right_is_null: bool, layout: DataLayout) -> int:
    """The ways in which two addresses may compare as unsigned numbers."""
    unequal = predicates.LESS | predicates.GREATER
    if left.base is right.base:
        if left.offset == right.offset:
            return predicates.EQUAL
        if _is_in_bounds(left, layout) and _is_in_bounds(right, layout):
            return predicates.LESS if left.offset < right.offset else predicates.GREATER
        return unequal
    if right_is_null and _is_never_null(left.base) and _is_in_bounds(left, layout):
        return predicates.GREATER
    # Objects in two address spaces may have one number.
    if left.base.type is right.base.type and _is_exclusive(left, layout) and _is_exclusive(right, layout):
        first = left.base
        second = right.base
        # Two blocks of one function may be empty, and so share an address.
        if not (isinstance(first, BlockAddress) and isinstance(second, BlockAddress)):
            return unequal
        if first.function is not second.function:
            return unequal
    return unequal | predicates.EQUAL


def _is_in_bounds(address: Address, layout: DataLayout) -> bool:
    return address.flags & fl.INBOUNDS != 0 or 0 <= address.offset <= max(0, _size_of(address.base, layout))


def _is_never_null(base: Constant) -> bool:
    if base.type.address_space != 0:
        return False
    if isinstance(base, (Function, GlobalVariable)):
        return base.linkage != "extern_weak" and metadata.find(base.attachments, "absolute_symbol") is None
    return isinstance(base, BlockAddress)


def _is_exclusive(address: Address, layout: DataLayout) -> bool:
    """Is it inside an object that shares its place with no other?"""
    base = address.base
    if isinstance(base, BlockAddress):
        return address.offset == 0
    if not isinstance(base, (Function, GlobalVariable)) or base.is_interposable or base.unnamed_addr == "unnamed_addr":
        return False
    return 0 <= address.offset < (1 if isinstance(base, Function) else _size_of(base, layout))
