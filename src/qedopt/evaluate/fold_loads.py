"""Folding loads from constant globals, at any offset and of any type."""

from __future__ import annotations

from typing import Final

from qedopt.evaluate import representation
from qedopt.evaluate.fold_addresses import decompose
from qedopt.evaluate.initializers import is_uniform, member_at, pieces
from qedopt.evaluate.representation import MAX_ELEMENTS, has_addressable_members
from qedopt.ir import constants, types
from qedopt.ir import opcodes as op
from qedopt.ir.constants import Constant, ConstantExpression, Poison, Undef
from qedopt.ir.globals import GlobalVariable
from qedopt.ir.layout import DataLayout
from qedopt.ir.types import Type

_MAX_DEPTH: Final = 32


def fold_load(type: Type, pointer: Constant, layout: DataLayout) -> Constant | None:
    """What a load gives, if the memory is constant."""
    if isinstance(pointer, Poison):
        return constants.poison(type)
    address = decompose(pointer, layout, True)
    base = address.base
    is_exact = True
    while isinstance(base, ConstantExpression) and base.opcode in (op.GETELEMENTPTR, op.ADDRSPACECAST):
        is_exact = is_exact and base.opcode == op.ADDRSPACECAST
        inner = decompose(base.operands[0], layout, True)
        address.offset += inner.offset
        base = inner.base
    if not isinstance(base, GlobalVariable) or not base.is_read_only:
        return None
    initializer = base.definitive_initializer()
    if initializer is None:
        return None
    if is_exact:
        return load_from_constant(type, initializer, address.offset, layout)
    return load_from_uniform(type, initializer)


def load_from_uniform(type: Type, contents: Constant) -> Constant | None:
    """What a load gives at any offset of memory that is all zero, all undef or all poison."""
    if isinstance(contents, Poison):
        return constants.poison(type)
    if isinstance(contents, Undef):
        return constants.undef(type)
    return constants.zero(type) if constants.is_zero(contents) and type.kind <= types.STRUCT else None


def load_from_constant(type: Type, contents: Constant, offset: int, layout: DataLayout) -> Constant | None:
    """What a load gives `offset` bytes into an object that holds `contents` and nothing more."""
    if type is contents.type and offset == 0:
        return contents
    if type.contains_scalable() or contents.type.contains_scalable():
        return load_from_uniform(type, contents)
    size = layout.store_size(type)
    if size and (offset >= layout.size(contents.type) or offset + size <= 0):
        return constants.poison(type)
    return _load(type, contents, offset, layout, 0)


def _load(type: Type, contents: Constant, offset: int, layout: DataLayout, depth: int) -> Constant | None:
    size = layout.store_size(type)
    if size == 0:
        return constants.zero(type)
    # Go down to the smallest part that holds all of the bytes.
    while offset >= 0 and offset + size <= layout.store_size(contents.type):
        if contents.type is type:
            return contents
        if is_uniform(contents):
            return load_from_uniform(type, contents)
        if not has_addressable_members(contents.type, layout):
            break
        index = member_at(contents.type, offset, layout)
        member = constants.element(contents, index)
        inner = offset - layout.member_offset(contents.type, index)
        if member is None or inner + size > layout.store_size(member.type):
            break
        contents = member
        offset = inner
    if size > MAX_ELEMENTS or depth > _MAX_DEPTH or type.length > MAX_ELEMENTS:
        return None
    if not has_addressable_members(type, layout):
        return _load_bits(type, contents, offset, layout)
    members: list[Constant] = []
    for index in range(type.length):
        member = _load(type.member(index), contents, offset + layout.member_offset(type, index), layout, depth + 1)
        if member is None:
            return None
        members.append(member)
    return constants.aggregate(type, members)


def _load_bits(type: Type, contents: Constant, offset: int, layout: DataLayout) -> Constant | None:
    if type.kind > types.VECTOR or type.scalar is types.PPC_FP128:
        return None
    size = layout.store_size(type)
    # Padding is emitted as zeros.
    data: list[object] = [0] * size
    for start, piece in pieces(contents, offset, offset + size, layout):
        piece_size = layout.store_size(piece.type)
        overlap = range(max(start, offset), min(start + piece_size, offset + size))
        if is_uniform(piece):
            byte = load_from_uniform(layout.byte_type, piece)
            assert byte is not None
            for position in overlap:
                data[position - offset] = representation.value_of(byte, layout)
            continue
        value = None if piece.type is types.PPC_FP128 else representation.value_of(piece, layout)
        if value is None:
            return _reinterpret(piece, type, layout) if start == offset else None
        piece_data = representation.to_bytes(value, piece.type, layout)
        for position in overlap:
            data[position - offset] = piece_data[position - start]
    result = representation.constant_of(representation.from_bytes(data, type, layout), type, layout)
    return None if layout.is_non_integral(type) and not is_uniform(result) else result


def _reinterpret(value: Constant, type: Type, layout: DataLayout) -> Constant | None:
    """The same bits as another scalar type, for a value that is not known as a number."""
    source = value.type
    if layout.bit_size(source) != layout.bit_size(type) or source.is_vector or type.is_vector:
        return None
    if layout.is_non_integral(source) or layout.is_non_integral(type):
        return None
    if source.is_pointer and type.is_integer:
        return constants.expression(op.PTRTOINT, type, [value])
    if source.is_integer and type.is_pointer:
        return constants.expression(op.INTTOPTR, type, [value])
    return None
