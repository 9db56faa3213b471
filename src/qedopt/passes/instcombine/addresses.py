"""getelementptr. In canonical form it has one index, of the index type, and a constant offset is in bytes."""

from __future__ import annotations

from typing import Final

from qedopt.analysis.allocations import object_size
from qedopt.analysis.bit_tracking import known_bits
from qedopt.analysis.patterns import as_operation
from qedopt.domains.bits import wrap
from qedopt.ir import constants, types
from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir.builder import Builder
from qedopt.ir.constants import ConstantInt
from qedopt.ir.instruction import Instruction
from qedopt.ir.layout import DataLayout
from qedopt.ir.values import Value
from qedopt.passes.instcombine.trial import simplify_with
from qedopt.passes.simplify.pointers import address_reached, byte_count, stride_of
from qedopt.passes.worklist import Worklist

_IN_BOUNDS: Final = fl.INBOUNDS | fl.NUSW
_MAX_CHAIN: Final = 4
_MAX_USES: Final = 8


def combine_getelementptr(worklist: Worklist, gep: Instruction) -> Value | None:
    operands = gep.inputs
    layout = worklist.layout
    base = operands[0]
    index = operands[-1]
    if isinstance(index, ConstantInt) and base.type is gep.type:
        if _is_final(gep, index, layout):
            return None
        offset = layout.constant_offset(gep.element_type, operands)
        if offset is not None:
            return _combine_constant(worklist, gep, offset)
    if len(operands) > 2:
        return _split(worklist, gep)
    index_type = index.type.with_scalar(layout.index_type(base.type.scalar))
    if index.type is not index_type:
        worklist.set_operand(gep, 1, worklist.builder(gep).resize(index, index_type, True))
        return worklist.did("widen index", gep)
    if isinstance(index, Instruction):
        found = _combine_index(worklist, gep, index)
        if found is not None:
            return found
    if gep.flags & (fl.NUSW | fl.NUW) == fl.NUSW and known_bits(index, gep).is_non_negative():
        gep.flags |= fl.NUW
        return worklist.respelled("address flags", gep)
    return _merge_indices(worklist, gep)


def _is_final(gep: Instruction, index: ConstantInt, layout: DataLayout) -> bool:
    """The usual address of a field, once it has been rewritten."""
    base = gep.inputs[0]
    if gep.flags != _IN_BOUNDS | fl.NUW or gep.details is not layout.byte_type:
        return False
    if isinstance(base, Instruction) and (base.opcode == op.GETELEMENTPTR or base.opcode == op.SELECT):
        return False
    return index.type.width == layout.index_width(base.type.address_space) and not index.type.is_vector


def _sum_flags(first: Instruction, second: Instruction) -> int:
    """Those of one step that does the work of two. Two offsets may add up to a wrap, unless they are in bounds."""
    flags = first.flags & second.flags
    return flags if flags & fl.INBOUNDS else flags & ~fl.NUSW


def _constant_step(value: Value, worklist: Worklist) -> int | None:
    if isinstance(value, Instruction) and value.opcode == op.GETELEMENTPTR and value.type is value.inputs[0].type:
        return worklist.layout.constant_offset(value.element_type, value.inputs)
    return None


def _combine_constant(worklist: Worklist, gep: Instruction, offset: int) -> Value | None:
    """In place, since this is the most common rewrite of all."""
    layout = worklist.layout
    base = gep.inputs[0]
    has_new_base = False
    if isinstance(base, Instruction):
        if base.opcode == op.GETELEMENTPTR:
            step = _constant_step(base, worklist)
            if step is None:
                found = _gather_constants(worklist, gep, base, offset)
                if found is not None:
                    return found
            else:
                gep.flags = _sum_flags(gep, base)
                offset += step
                worklist.set_operand(gep, 0, base.inputs[0])
                base = base.inputs[0]
                has_new_base = True
        elif base.opcode == op.SELECT and base.inputs[1].is_constant and base.inputs[2].is_constant:
            if_true = simplify_with(gep, [base.inputs[1], *gep.inputs[1:]], gep)
            if_false = simplify_with(gep, [base.inputs[2], *gep.inputs[1:]], gep)
            if if_true is not None and if_false is not None:
                chosen = worklist.builder(gep).select(base.inputs[0], if_true, if_false)
                return worklist.did("address of select", chosen)
    index = constants.integer(layout.index_type(gep.type.scalar), offset)
    if index.value == 0:
        return worklist.did("zero offset", base)
    flags = gep.flags
    if not flags & fl.INBOUNDS and not (isinstance(base, Instruction) and op.is_call(base.opcode)):
        size = object_size(base)
        if size is not None and 0 <= index.signed <= size:
            flags |= _IN_BOUNDS
    if flags & fl.NUSW and index.signed >= 0:
        flags |= fl.NUW
    is_in_bytes = len(gep.inputs) == 2 and gep.element_type is layout.byte_type and gep.inputs[1].type is index.type
    if is_in_bytes and not has_new_base and flags == gep.flags:
        return None
    gep.flags = flags
    gep.details = layout.byte_type
    while len(gep.inputs) > 2:
        gep.remove_operand(-1)
    gep.set_operand(1, index)
    return worklist.did("offset in bytes", gep) if has_new_base else worklist.respelled("offset in bytes", gep)


def _gather_constants(worklist: Worklist, gep: Instruction, middle: Instruction, offset: int) -> Value | None:
    """p + C1 + x + C2 is p + (C1 + C2) + x."""
    chain: list[Instruction] = []
    flags = gep.flags
    current: Value = middle
    while len(chain) < _MAX_CHAIN and isinstance(current, Instruction) and current.opcode == op.GETELEMENTPTR:
        flags &= current.flags
        step = _constant_step(current, worklist)
        if step is not None and (current.use_count == 1 or step + offset == 0):
            # Without `nuw` the new order may leave the object on the way.
            flags = flags if flags & fl.NUW and flags & fl.INBOUNDS else flags & fl.NUW
            builder = worklist.builder(gep)
            result = builder.offset_pointer(current.inputs[0], offset + step, flags)
            for link in reversed(chain):
                result = builder.getelementptr(link.element_type, result, list(link.inputs[1:]), flags)
            return worklist.did("gather constant offsets", result)
        if current.use_count != 1 or current.type.is_vector:
            break
        chain.append(current)
        current = current.inputs[0]
    return None


def _split(worklist: Worklist, gep: Instruction) -> Value | None:
    """One step for each variable index, and for each run of constant ones."""
    layout = worklist.layout
    if gep.element_type.contains_scalable():
        return None
    type = gep.element_type
    for position in range(2, len(gep.inputs)):
        # The lanes of a vector are not laid out as an array's elements are.
        if type.is_vector and layout.bit_size(type.element) != layout.size(type.element) * layout.byte_width:
            return None
        field = gep.inputs[position]
        type = type.member(field.value if isinstance(field, ConstantInt) else 0)
    if gep.type.is_vector and not gep.inputs[0].type.is_vector:
        return None
    builder = worklist.builder(gep)
    result = gep.inputs[0]
    offset = 0
    type = gep.element_type
    for position in range(1, len(gep.inputs)):
        index = gep.inputs[position]
        if position > 1 and type.kind == types.STRUCT and isinstance(index, ConstantInt):
            offset += layout.member_offset(type, index.value)
            type = type.member(index.value)
            continue
        if position > 1:
            type = type.element
        if isinstance(index, ConstantInt):
            offset += index.signed * layout.size(type)
        else:
            result = builder.getelementptr(type, _after_run(builder, gep, result, offset), [index], gep.flags)
            offset = 0
    return worklist.did("split address", _after_run(builder, gep, result, offset))


def _after_run(builder: Builder, gep: Instruction, pointer: Value, offset: int) -> Value:
    """The constants of one run may add up to a wrap, which a variable index before them made up for."""
    fits = wrap(offset, gep.layout.index_width(gep.type.address_space)) == offset
    return builder.offset_pointer(pointer, offset, int(gep.flags) if fits else 0)


def is_only_an_address(pointer: Instruction) -> bool:
    """Is it only compared or turned into an integer, so that its provenance does not matter?"""
    if pointer.use_count > _MAX_USES:
        return False
    for user in pointer.users():
        if user.opcode not in (op.ICMP, op.PTRTOINT, op.PTRTOADDR):
            return False
    return True


def _combine_index(worklist: Worklist, gep: Instruction, index: Instruction) -> Value | None:
    layout = worklist.layout
    base = gep.inputs[0]
    if index.opcode == op.SUB or index.flags & fl.EXACT:
        target = address_reached(gep)
        if target is not None and is_only_an_address(gep):
            return worklist.did("address of the difference", target)
        count = byte_count(gep)
        if count is not None and count is not index:
            in_bytes = worklist.builder(gep).getelementptr(layout.byte_type, base, [count], gep.flags & _IN_BOUNDS)
            if index.opcode == op.LSHR or index.opcode == op.UDIV:
                in_bytes.flags = 0
            return worklist.did("index in bytes", in_bytes)
    if gep.type.is_vector:
        return None
    if (index.opcode == op.ADD or index.flags & fl.DISJOINT) and isinstance(index.inputs[1], ConstantInt):
        # Worth it, however the sum is used, if the constant undoes the step before.
        if _constant_step(base, worklist) == -index.inputs[1].signed * stride_of(gep) and stride_of(gep) > 0:
            return _two_steps(worklist, gep, index, index.inputs[0], index.inputs[1])
    if index.use_count != 1:
        return None
    if index.opcode == op.ADD:
        return _two_steps(worklist, gep, index, index.inputs[0], index.inputs[1])
    sum = as_operation(index.inputs[0], op.ADD) if index.opcode == op.SEXT else None
    if sum is not None and sum.flags & fl.NSW and sum.use_count == 1 and isinstance(sum.inputs[1], ConstantInt):
        return _two_steps(worklist, gep, sum, sum.inputs[0], sum.inputs[1])
    if index.opcode == op.MUL or index.opcode == op.SHL:
        factor = index.inputs[1]
        stride = stride_of(gep)
        if (
            isinstance(factor, ConstantInt)
            and stride > 1
            and (index.opcode == op.MUL or factor.value < index.type.width)
        ):
            scale = stride * (factor.signed if index.opcode == op.MUL else 1 << factor.value)
            cannot_wrap = gep.flags & fl.NUSW != 0 and wrap(scale, index.type.width) == scale
            flags = int(index.flags) & fl.NSW if cannot_wrap else 0
            builder = worklist.builder(gep)
            scaled = builder.binary(op.MUL, index.inputs[0], constants.integer(index.type, scale), flags)
            return worklist.did("scale index", builder.getelementptr(layout.byte_type, base, [scaled], gep.flags))
    return None


def _two_steps(worklist: Worklist, gep: Instruction, sum: Instruction, first: Value, second: Value) -> Value:
    flags = 0
    if sum.type is gep.inputs[1].type and sum.flags & fl.NUW and gep.flags & fl.NUW:
        flags = gep.flags
    elif sum.flags & fl.NSW and gep.flags & fl.NUSW:
        if known_bits(second, gep).is_non_negative() and known_bits(first, gep).is_non_negative():
            flags = gep.flags
    builder = worklist.builder(gep)
    halfway = builder.getelementptr(gep.element_type, gep.inputs[0], [first], flags)
    return worklist.did("index of a sum", builder.getelementptr(gep.element_type, halfway, [second], flags))


def _merge_indices(worklist: Worklist, gep: Instruction) -> Value | None:
    """Two steps of one size, whose indices add up to a value that is already there."""
    inner = gep.inputs[0]
    if not isinstance(inner, Instruction) or inner.opcode != op.GETELEMENTPTR or inner.details is not gep.details:
        return None
    first = inner.inputs[-1]
    second = gep.inputs[1]
    if len(inner.inputs) != 2 or first.type is not second.type or inner.inputs[0].type is not gep.type:
        return None
    if first.is_constant:
        return None
    sum = simplify_with(Instruction(op.ADD, first.type, []), [first, second], gep)
    if sum is None:
        return None
    merged = worklist.builder(gep).getelementptr(gep.element_type, inner.inputs[0], [sum], _sum_flags(gep, inner))
    return worklist.did("merge indices", merged)


def select_addresses(worklist: Worklist, select: Instruction) -> Value | None:
    """A choice between two addresses that differ in the base or in the index is one between those."""
    condition = select.inputs[0]
    first = as_operation(select.inputs[1], op.GETELEMENTPTR)
    second = as_operation(select.inputs[2], op.GETELEMENTPTR)
    if first is None or second is None or first.use_count != 1 or second.use_count != 1 or select.type.is_vector:
        return None
    if len(first.inputs) != 2 or not first.same_operation(second):
        return None
    varying = 1 if first.inputs[0] is second.inputs[0] else 0
    if first.inputs[1 - varying] is not second.inputs[1 - varying]:
        return None
    builder = worklist.builder(select)
    operands = list(first.inputs)
    chosen = builder.select(condition, first.inputs[varying], second.inputs[varying])
    chosen.set_metadata("prof", select.metadata("prof"))
    operands[varying] = chosen
    address = builder.getelementptr(first.element_type, operands[0], operands[1:], first.flags & second.flags)
    return worklist.did("select before address", address)
