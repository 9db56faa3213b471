"""Addresses, pointer casts, differences and compares that come to a value which is already there."""

from __future__ import annotations

from typing import Final

from qedopt.analysis.alias.objects import underlying_object
from qedopt.analysis.allocations import allocates, object_size, requested_size
from qedopt.analysis.bit_tracking import known_bits
from qedopt.analysis.declared import null_is_valid
from qedopt.analysis.patterns import as_integer, as_operation
from qedopt.analysis.pointers import cannot_share_an_address, is_own_object, split_pointer
from qedopt.domains import predicates
from qedopt.domains.bits import mask
from qedopt.evaluate.fold_loads import load_from_uniform
from qedopt.evaluate.folding import fold_load
from qedopt.ir import constants, intrinsics
from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir.constants import Constant, ConstantExpression, ConstantInt, Poison, Undef
from qedopt.ir.globals import GlobalVariable
from qedopt.ir.instruction import Instruction
from qedopt.ir.layout import DataLayout
from qedopt.ir.types import Type
from qedopt.ir.values import Value

_MAX_SELECTS: Final = 2


def address_source(value: Value) -> Value | None:
    """The p of `ptrtoint p` or `ptrtoaddr p`."""
    if isinstance(value, Instruction):
        return value.inputs[0] if value.opcode == op.PTRTOINT or value.opcode == op.PTRTOADDR else None
    if isinstance(value, ConstantExpression) and (value.opcode == op.PTRTOINT or value.opcode == op.PTRTOADDR):
        return value.operands[0]
    return None


def is_plain_address(pointer: Type, integer: Type, layout: DataLayout) -> bool:
    """Is the pointer no more than an address, which the integer type holds exactly?"""
    space = pointer.scalar.address_space
    if integer.width != layout.pointer_width(space) or integer.width != layout.index_width(space):
        return False
    return not layout.is_non_integral(pointer)


def stride_of(gep: Instruction) -> int:
    """The bytes in a step of a getelementptr with one index, or -1."""
    if len(gep.inputs) != 2 or gep.element_type.contains_scalable():
        return -1
    return gep.layout.size(gep.element_type)


def byte_count(gep: Instruction) -> Value | None:
    """The value that is already the offset of a getelementptr in bytes: its index, or what that divides exactly."""
    index = gep.inputs[-1]
    stride = stride_of(gep)
    if stride == 1:
        return index
    if stride < 1 or not isinstance(index, Instruction) or not index.flags & fl.EXACT:
        return None
    amount = index.inputs[1]
    if not isinstance(amount, ConstantInt) or index.type is not gep.layout.index_type(gep.type):
        return None
    if op.is_shift(index.opcode):
        return index.inputs[0] if stride.bit_count() == 1 and amount.value == stride.bit_length() - 1 else None
    return index.inputs[0] if amount.signed == stride else None


def address_reached(gep: Instruction) -> Value | None:
    """The q of `p + (q - p)`. It has the same address, but may belong to another object."""
    count = byte_count(gep)
    if not isinstance(count, Instruction) or count.opcode != op.SUB:
        return None
    target = address_source(count.inputs[0])
    if target is None or target.type is not gep.type or address_source(count.inputs[1]) is not gep.inputs[0]:
        return None
    return target if is_plain_address(gep.type, count.type, gep.layout) else None


def simplify_getelementptr(gep: Instruction) -> Value | None:
    operands = gep.inputs
    base = operands[0]
    stays = base.type is gep.type
    for position in range(1, len(operands)):
        index = operands[position]
        if isinstance(index, Poison):
            return constants.poison(gep.type)
        stays = stays and index.is_constant and (constants.is_zero(index) or isinstance(index, Undef))
    if stays:
        return base
    if isinstance(base, Poison):
        return constants.poison(gep.type)
    if isinstance(base, Undef):
        return constants.undef(gep.type)
    if gep.element_type.is_aggregate and stride_of(gep) == 0 and base.type is gep.type:
        return base
    if operands[-1].is_constant:
        return None
    target = address_reached(gep)
    if target is not None and underlying_object(target) is underlying_object(base):
        return target
    return None


def simplify_pointer_cast(cast: Instruction) -> Value | None:
    inner = cast.inputs[0]
    if inner.type is cast.type:
        return inner
    if not isinstance(inner, Instruction):
        return None
    if inner.opcode == op.GETELEMENTPTR and (cast.opcode == op.PTRTOINT or cast.opcode == op.PTRTOADDR):
        # The address of p + (x - p) is x.
        count = byte_count(inner)
        if isinstance(count, Instruction) and count.opcode == op.SUB and count.type is cast.type:
            is_whole = is_plain_address(inner.type, cast.type, cast.layout)
            return count.inputs[0] if is_whole and address_source(count.inputs[1]) is inner.inputs[0] else None
        return None
    if not op.is_cast(inner.opcode) or inner.inputs[0].type is not cast.type:
        return None
    source = inner.inputs[0]
    layout = cast.layout
    if cast.opcode == op.BITCAST or cast.opcode == op.ADDRSPACECAST:
        return source if inner.opcode == cast.opcode else None
    if layout.is_non_integral(cast.type) or layout.is_non_integral(inner.type):
        return None
    if cast.opcode == op.INTTOPTR:
        keeps_all = inner.type.width >= layout.pointer_width(cast.type.scalar.address_space)
        return source if inner.opcode == op.PTRTOINT and keeps_all else None
    fits = cast.type.width <= layout.pointer_width(inner.type.scalar.address_space)
    return source if inner.opcode == op.INTTOPTR and fits else None


def simplify_difference(sub: Instruction) -> Value | None:
    left = address_source(sub.inputs[0]) if sub.opcode == op.SUB else None
    right = None if left is None else address_source(sub.inputs[1])
    if left is None or right is None or sub.type.width > sub.layout.index_width(left.type.scalar.address_space):
        return None
    left_base, left_offset = split_pointer(left, sub.layout)
    right_base, right_offset = split_pointer(right, sub.layout)
    return constants.integer(sub.type, left_offset - right_offset) if left_base is right_base else None


def _is_reached_in_bounds(pointer: Value, base: Value) -> bool:
    while pointer is not base:
        if not isinstance(pointer, Instruction) or not pointer.flags & fl.INBOUNDS:
            return False
        pointer = pointer.inputs[0]
    return True


def _is_on_heap(base: Value, compare: Instruction, depth: int = 0) -> bool:
    """Or null, where no other object is."""
    if isinstance(base, Instruction) and base.opcode == op.SELECT and depth < _MAX_SELECTS:
        return _is_on_heap(base.inputs[1], compare, depth + 1) and _is_on_heap(base.inputs[2], compare, depth + 1)
    if not isinstance(base, Instruction) or not op.is_call(base.opcode) or null_is_valid(base, compare):
        return False
    return base.result_attribute("noalias") is not None and allocates(base)


def _are_apart(first: Value, second: Value, distance: int, compare: Instruction) -> bool:
    """Is it sure that `second` does not lie that many bytes after `first`, because the two objects would overlap?"""
    if is_own_object(first, max(distance, 0)) and is_own_object(second, max(-distance, 0)):
        return cannot_share_an_address(first, second)
    if distance != 0:
        return False
    if _is_on_heap(first, compare):
        return _is_off_heap(second)
    return _is_on_heap(second, compare) and _is_off_heap(first)


def _is_off_heap(base: Value, depth: int = 0) -> bool:
    if isinstance(base, Instruction):
        if base.opcode == op.SELECT and depth < _MAX_SELECTS:
            return _is_off_heap(base.inputs[1], depth + 1) and _is_off_heap(base.inputs[2], depth + 1)
        # A dynamic alloca may be served from the heap.
        return is_own_object(base, 0) and base.block is base.function.first_block
    # So may a thread's variables, and those that the loader finds in a library.
    if not isinstance(base, GlobalVariable) or base.thread_local or base.linkage == "extern_weak":
        return False
    is_bound_early = base.is_local or base.visibility in ("hidden", "protected")
    return is_own_object(base, 0) and (is_bound_early or base.unnamed_addr == "unnamed_addr")


def simplify_pointer_compare(compare: Instruction) -> Value | None:
    """Two constant offsets from one base."""
    left = compare.inputs[0]
    right = compare.inputs[1]
    if not left.type.is_pointer:
        # Of integers, only that they are the same address can be told.
        left_pointer = address_source(left)
        right_pointer = None if left_pointer is None else address_source(right)
        if left_pointer is None or right_pointer is None:
            return None
        if split_pointer(left_pointer, compare.layout) != split_pointer(right_pointer, compare.layout):
            return None
        return constants.boolean(compare.type, predicates.outcomes(compare.predicate) & predicates.EQUAL != 0)
    if predicates.is_signed(compare.predicate):
        return None
    left_base, left_offset = split_pointer(left, compare.layout)
    right_base, right_offset = split_pointer(right, compare.layout)
    if left_base is not right_base:
        if predicates.is_equality(compare.predicate) and _are_apart(
            left_base, right_base, left_offset - right_offset, compare
        ):
            return constants.boolean(compare.type, compare.predicate == predicates.NE)
        return None
    outcome = predicates.EQUAL
    if left_offset != right_offset:
        if not predicates.is_equality(compare.predicate):
            if not _is_reached_in_bounds(left, left_base) or not _is_reached_in_bounds(right, left_base):
                return None
        outcome = predicates.LESS if left_offset < right_offset else predicates.GREATER
    return constants.boolean(compare.type, predicates.outcomes(compare.predicate) & outcome != 0)


def simplify_ptrmask(call: Instruction) -> Value | None:
    pointer = call.inputs[0]
    bits = call.inputs[1]
    if isinstance(pointer, Poison) or isinstance(bits, Poison):
        return constants.poison(call.type)
    if isinstance(pointer, Undef) or constants.is_zero(pointer):
        return constants.zero(call.type)
    inner = as_operation(pointer, intrinsics.PTRMASK)
    if isinstance(bits, Undef) or address_source(bits) is pointer or (inner is not None and inner.inputs[1] is bits):
        return pointer
    kept = known_bits(bits, call).one | known_bits(pointer, call).zero
    return pointer if ~kept & mask(bits.type.width) == 0 else None


def simplify_load(load: Instruction) -> Value | None:
    """From a constant global that is the same all over, or through a barrier that does not change the address."""
    pointer = load.inputs[0]
    if not isinstance(pointer, Instruction) or load.flags & fl.VOLATILE:
        return None
    base = underlying_object(pointer)
    if isinstance(base, GlobalVariable) and base.is_read_only:
        contents = base.definitive_initializer()
        return None if contents is None else load_from_uniform(load.type, contents)
    if isinstance(base, Instruction) and is_group_barrier(base):
        barrier, offset = split_pointer(pointer, load.layout)
        inner = base.inputs[0]
        if barrier is base and isinstance(inner, Constant):
            layout = load.layout
            moved = [inner, constants.integer(layout.index_type(inner.type), offset)]
            address = constants.expression(op.GETELEMENTPTR, inner.type, moved, 0, layout.byte_type)
            return fold_load(load.type, address, layout)
    return None


def is_group_barrier(instruction: Instruction) -> bool:
    return instruction.operation in (intrinsics.LAUNDER_INVARIANT_GROUP, intrinsics.STRIP_INVARIANT_GROUP)


def _bytes_left(pointer: Value, wants_least: bool, layout: DataLayout, depth: int) -> int | None:
    base, offset = split_pointer(pointer, layout)
    size = requested_size(base) if isinstance(base, Instruction) and op.is_call(base.opcode) else object_size(base)
    if size is not None:
        return size - offset if 0 <= offset <= size else 0
    if not isinstance(base, Instruction) or base.opcode != op.SELECT or offset < 0 or depth > 2:
        return None
    first = _bytes_left(base.inputs[1], wants_least, layout, depth + 1)
    second = _bytes_left(base.inputs[2], wants_least, layout, depth + 1)
    if not first or not second:
        return None
    return max(0, (min(first, second) if wants_least else max(first, second)) - offset)


def known_object_size(call: Instruction) -> Constant | None:
    """The answer of `llvm.objectsize`, if later passes could not give a better one."""
    pointer = call.inputs[0]
    if constants.is_zero(pointer) and pointer.type.address_space == 0 and constants.is_zero(call.inputs[2]):
        return constants.zero(call.type)
    size = _bytes_left(pointer, as_integer(call.inputs[1]) is constants.TRUE, call.layout, 0)
    return None if size is None or size >> call.type.width else constants.integer(call.type, size)
