"""Whether memory is there to be read, and whether an instruction may run where it did not before."""

from __future__ import annotations

from typing import Final

from qedopt.analysis.bit_tracking import bits_of
from qedopt.analysis.conditions import MAX_DEPTH
from qedopt.analysis.declared import declared_number, layout_of, width_of
from qedopt.analysis.definedness import DEFINING_HINTS, is_defined_parameter, never_poison, never_undef_or_poison
from qedopt.analysis.non_zero import never_equal, non_zero
from qedopt.analysis.pointers import declared_alignment, declared_bytes, split_pointer
from qedopt.analysis.sources import ALL_LANES
from qedopt.domains.bits import sign_bit
from qedopt.ir import constants, intrinsics, types
from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir.block import Block
from qedopt.ir.constants import ConstantExpression, ConstantInt
from qedopt.ir.dominators import dominators_if_cheap
from qedopt.ir.effects import may_write_memory
from qedopt.ir.function import Function
from qedopt.ir.instruction import Instruction
from qedopt.ir.layout import DataLayout, common_alignment
from qedopt.ir.values import Value

_SANITIZERS: Final = ("sanitize_address", "sanitize_hwaddress", "sanitize_memtag", "sanitize_thread")
_MAX_STEPS_BACK: Final = 128


def is_dereferenceable(pointer: Value, size: int, align: int = 1, context: Instruction | None = None) -> bool:
    """Could that many bytes be loaded with that alignment, with no undefined behaviour?"""
    return _is_dereferenceable(pointer, 0, max(1, size), align, context, 0)


def _is_there(value: Value, context: Instruction | None) -> bool:
    """Will it stay where it is? What is moved along with its user loses its attributes and its guards."""
    if context is None or not isinstance(value, Instruction):
        return True
    tree = dominators_if_cheap(context.function)
    if tree is not None:
        return tree.is_available_at(value, context)
    if value.block is context.block:
        return value.comes_before(context)
    return value.block is context.function.first_block and value is not value.block.last


def _is_dereferenceable(
    pointer: Value, offset: int, size: int, align: int, context: Instruction | None, depth: int
) -> bool:
    layout = layout_of(pointer, context)
    if layout is None or depth > MAX_DEPTH or pointer.type.is_vector:
        return False
    base, moved = split_pointer(pointer, layout)
    offset += moved
    if offset < 0 or not _stays_inside(pointer, base, moved, layout):
        return False
    if isinstance(base, Instruction) and base.opcode == op.SELECT:
        if not _is_there(base.inputs[0], context) or not never_poison(base.inputs[0], context):
            return False
        if not _is_dereferenceable(base.inputs[1], offset, size, align, context, depth + 2):
            return False
        return _is_dereferenceable(base.inputs[2], offset, size, align, context, depth + 2)
    if not _is_there(base, context):
        return False
    width = width_of(base, context)
    if declared_bytes(base) < offset + size:
        if declared_number(base, "dereferenceable_or_null") < offset + size:
            return False
        if not non_zero(base, width, ALL_LANES, context, 0):
            return False
    if isinstance(base, Instruction) and context is not None and _may_be_gone(base, context):
        return False
    if common_alignment(declared_alignment(base), offset) >= align:
        return True
    return offset % align == 0 and 1 << bits_of(base, width, ALL_LANES, context, 0).min_trailing_zeros() >= align


def _may_be_gone(base: Instruction, context: Instruction) -> bool:
    """May its memory be released between its definition and `context`? A slot of the fixed frame never is."""
    is_slot = base.opcode == op.ALLOCA
    if base.block.previous is None if is_slot else base.function.has_attribute("nofree"):
        return False
    pending = [context]
    seen: set[Block] = set()
    steps = 0
    while pending:
        point = pending.pop()
        if point is not context or seen:
            if point is base:
                continue
            if point.operation == intrinsics.STACKRESTORE if is_slot else _may_free(point):
                return True
        steps += 1 if point.previous is not None else point.block.use_count
        if steps > _MAX_STEPS_BACK:
            return True
        if point.previous is not None:
            pending.append(point.previous)
            continue
        for source in point.block.predecessors():
            if source not in seen:
                seen.add(source)
                pending.append(source.terminator)
    return False


def _may_free(instruction: Instruction) -> bool:
    is_writing_call = op.is_call(instruction.opcode) and may_write_memory(instruction)
    return is_writing_call and not instruction.has_function_attribute("nofree")


def _stays_inside(pointer: Value, base: Value, total: int, layout: DataLayout) -> bool:
    """No step from the base goes back or wraps round, so none had left the object, which may have made it poison."""
    while pointer is not base:
        operands: list[Value]
        if isinstance(pointer, Instruction):
            type = pointer.element_type
            operands = list(pointer.inputs)
        elif isinstance(pointer, ConstantExpression) and not pointer.in_range:
            type = pointer.element_type
            operands = list(pointer.operands)
        else:
            return False
        # Each index is a step of its own.
        for position in range(1, len(operands)):
            index = operands[position]
            if not isinstance(index, ConstantInt):
                return False
            if position > 1 and type.kind == types.STRUCT:
                total -= layout.member_offset(type, index.value) if index.value else 0
                type = type.members[index.value]
            else:
                total -= index.value * (layout.stride(type) if position > 1 else layout.size(type))
                type = type.element if position > 1 else type
                if index.signed < 0:
                    return False
        pointer = operands[0]
    return total == 0


def is_partial(operation: int) -> bool:
    """Is this arithmetic undefined for some operands? Divisions are, and fixed-point products that do not saturate."""
    if operation == intrinsics.SMUL_FIX or operation == intrinsics.UMUL_FIX:
        return True
    return op.is_division(operation) or (operation >= intrinsics.SDIV_FIX and operation <= intrinsics.UDIV_FIX_SAT)


def is_safe_to_speculate(instruction: Instruction, context: Instruction | None = None) -> bool:
    """Could it run just before `context`, or anywhere if there is none, with no effect and no undefined behaviour?

    It may give poison there. The caller must call `drop_undefined_behaviour_hints` on what it moves.
    """
    opcode = instruction.opcode
    if op.is_division(opcode):
        return _is_safe_division(instruction, context)
    if op.is_pure(opcode):
        return True
    if opcode == op.LOAD:
        return _is_safe_load(instruction, context)
    if opcode != op.CALL or instruction.site.bundles:
        return False
    callee = instruction.called_function
    if callee is None or not callee.has_attribute("speculatable") or instruction.has_function_attribute("convergent"):
        return False
    if instruction.site.convention != callee.convention:
        return False
    # Fixed-point products are declared speculatable, but are undefined if they overflow.
    if is_partial(instruction.operation):
        return False
    # Hints on the callee's declaration cannot be dropped.
    for name in DEFINING_HINTS:
        if callee.attributes.result.has(name):
            return False
    for index in range(instruction.site.argument_count):
        if callee.attributes.parameter(index).items and is_defined_parameter(instruction, index):
            return False
    return True


def is_sanitized(function: Function) -> bool:
    """Would a sanitizer report an access that the source does not make?"""
    for sanitizer in _SANITIZERS:
        if function.has_attribute(sanitizer):
            return True
    return False


def _is_safe_load(load: Instruction, context: Instruction | None) -> bool:
    if load.flags & fl.VOLATILE or load.ordering > fl.UNORDERED or load.type.contains_scalable():
        return False
    if is_sanitized(load.function):
        return False
    pointer = load.inputs[0]
    if context is None:
        base = split_pointer(pointer, load.layout)[0]
        if isinstance(base, Instruction) and (base.opcode != op.ALLOCA or base.block.previous is not None):
            return False
    return is_dereferenceable(pointer, load.layout.store_size(load.type), load.align, context)


def _is_safe_division(division: Instruction, context: Instruction | None) -> bool:
    dividend = division.inputs[0]
    divisor = division.inputs[1]
    width = division.type.width
    if not divisor.is_constant and (context is None or not _is_there(divisor, context)):
        return False
    if not never_undef_or_poison(divisor, context) or not non_zero(divisor, width, ALL_LANES, context, 0):
        return False
    if division.opcode == op.UDIV or division.opcode == op.UREM:
        return True
    if never_equal(divisor, constants.integer(division.type, -1), context):
        return True
    if not dividend.is_constant and (context is None or not _is_there(dividend, context)):
        return False
    least = constants.integer(division.type, sign_bit(width))
    return never_undef_or_poison(dividend, context) and never_equal(dividend, least, context)
