"""Pointers as numbers: casts, masks, differences and compares."""

from __future__ import annotations

from typing import Final

from qedopt.analysis.bit_tracking import known_alignment, known_bits
from qedopt.analysis.declared import null_is_valid
from qedopt.analysis.patterns import as_operation
from qedopt.analysis.pointers import split_pointer
from qedopt.domains import predicates
from qedopt.domains.bits import mask
from qedopt.evaluate.folding import fold_cast
from qedopt.ir import constants, intrinsics, types
from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir.builder import Builder
from qedopt.ir.constants import Constant, ConstantExpression, ConstantInt
from qedopt.ir.instruction import Instruction
from qedopt.ir.layout import DataLayout
from qedopt.ir.types import Type
from qedopt.ir.values import Value
from qedopt.passes.instcombine.addresses import is_only_an_address
from qedopt.passes.instcombine.table_compares import combine_table_compare
from qedopt.passes.instcombine.vectors.building import broadcast
from qedopt.passes.simplify.pointers import address_source, is_group_barrier, is_plain_address, stride_of
from qedopt.passes.worklist import Worklist

_MAX_CHAIN: Final = 6
_ALL_FLAGS: Final = fl.INBOUNDS | fl.NUSW | fl.NUW


def _steps_to(pointer: Value, layout: DataLayout) -> list[Instruction]:
    """The getelementptrs in canonical form that lead to the pointer, the last first."""
    steps: list[Instruction] = []
    while len(steps) < _MAX_CHAIN and isinstance(pointer, Instruction) and pointer.opcode == op.GETELEMENTPTR:
        if stride_of(pointer) < 0 or pointer.inputs[0].type is not pointer.type:
            break
        if pointer.inputs[1].type.scalar is not layout.index_type(pointer.type.scalar):
            break
        steps.append(pointer)
        pointer = pointer.inputs[0]
    return steps


def _start_of(pointer: Value, steps: list[Instruction]) -> Value:
    return steps[-1].inputs[0] if steps else pointer


def _cut_at_common_base(
    left: Value, left_steps: list[Instruction], right: Value, right_steps: list[Instruction]
) -> bool:
    """Shorten the lists to the steps after the two ways part. False if they never meet."""
    if _start_of(left, left_steps) is not _start_of(right, right_steps):
        return False
    while left_steps and right_steps and left_steps[-1] is right_steps[-1]:
        left_steps.pop()
        right_steps.pop()
    return True


def _common_flags(steps: list[Instruction]) -> int:
    flags = _ALL_FLAGS
    for step in steps:
        flags &= step.flags
    return flags if flags & fl.INBOUNDS or len(steps) < 2 else flags & ~fl.NUSW


def _arithmetic_flags(flags: int) -> int:
    return flags & fl.NUW | (fl.NSW if flags & fl.NUSW else 0)


def _repeated_work(steps: list[Instruction]) -> int:
    """How many variable steps would be done both as addresses and as numbers."""
    count = 0
    is_kept = False
    for step in steps:
        is_kept = is_kept or step.use_count > 1
        count += is_kept and not step.inputs[1].is_constant
    return count


def _offset(builder: Builder, steps: list[Instruction], type: Type) -> Value:
    total: Value | None = None
    flags = _arithmetic_flags(_common_flags(steps))
    for step in reversed(steps):
        part = step.inputs[1]
        stride = stride_of(step)
        if part.type is not type:
            part = broadcast(builder, part, type)
        if stride != 1:
            part = builder.binary(op.MUL, part, constants.integer(type, stride), _arithmetic_flags(step.flags))
        total = part if total is None else builder.binary(op.ADD, total, part, flags)
    return constants.zero(type) if total is None else total


def combine_as_pointers(worklist: Worklist, instruction: Instruction) -> Value | None:
    """A sub or an icmp."""
    if instruction.opcode == op.SUB:
        return _combine_difference(worklist, instruction)
    return _combine_compare(worklist, instruction) or combine_table_compare(worklist, instruction)


def _resized_address(value: Value) -> Value | None:
    if isinstance(value, Instruction) and (value.opcode == op.TRUNC or value.opcode == op.ZEXT):
        number = value.inputs[0]
        pointer = address_source(number)
        return pointer if pointer is not None and is_plain_address(pointer.type, number.type, value.layout) else None
    return address_source(value)


def _combine_difference(worklist: Worklist, sub: Instruction) -> Value | None:
    """The difference of two addresses with one base is that of their offsets."""
    left = _resized_address(sub.inputs[0])
    right = None if left is None else _resized_address(sub.inputs[1])
    if left is None or right is None or left.type is not right.type:
        return None
    layout = worklist.layout
    type = layout.index_type(left.type)
    left_steps = _steps_to(left, layout)
    right_steps = _steps_to(right, layout)
    if not _cut_at_common_base(left, left_steps, right, right_steps):
        return None
    flags = _common_flags(left_steps)
    if sub.type.width > type.width and (right_steps or not flags or not is_plain_address(left.type, type, layout)):
        return None
    if _repeated_work(left_steps) + _repeated_work(right_steps) > 2:
        return None
    builder = worklist.builder(sub)
    # If the addresses are in order, an offset that does not wrap is not negative.
    if sub.flags & fl.NUW and flags & fl.NUSW and sub.type is type and not right_steps and len(left_steps) == 1:
        result = _offset(builder, left_steps, type)
        for made in builder.created:
            made.flags |= fl.NUW if made.opcode == op.MUL else 0
        return worklist.did("pointer difference", result)
    result = _offset(builder, left_steps, type)
    if right_steps:
        in_bounds = flags & _common_flags(right_steps) & fl.INBOUNDS
        result = builder.binary(op.SUB, result, _offset(builder, right_steps, type), fl.NSW if in_bounds else 0)
    return worklist.did("pointer difference", builder.resize(result, sub.type, not flags & fl.NUW))


def _integer_behind(pointer: Value, layout: DataLayout) -> Value | None:
    """The x of an `inttoptr x` that keeps the width."""
    source: Value | None = None
    if isinstance(pointer, Instruction) and pointer.opcode == op.INTTOPTR:
        source = pointer.inputs[0]
    elif isinstance(pointer, ConstantExpression) and pointer.opcode == op.INTTOPTR:
        source = pointer.operands[0]
    elif constants.is_zero(pointer):
        source = constants.zero(layout.index_type(pointer.type))
    return source if source is not None and is_plain_address(pointer.type, source.type, layout) else None


def _combine_compare(worklist: Worklist, compare: Instruction) -> Value | None:
    left = compare.inputs[0]
    right = compare.inputs[1]
    layout = worklist.layout
    if not left.type.is_pointer:
        pointer = address_source(left)
        if pointer is None or not is_plain_address(pointer.type, left.type, layout):
            return None
        other = address_source(right)
        if other is None and isinstance(right, Constant):
            other = fold_cast(op.INTTOPTR, right, pointer.type, layout)
        if other is None or other.type is not pointer.type:
            return None
        return worklist.did("compare pointers", worklist.builder(compare).compare(compare.predicate, pointer, other))
    left_number = _integer_behind(left, layout)
    right_number = None if left_number is None else _integer_behind(right, layout)
    if left_number is not None and right_number is not None:
        numbers = worklist.builder(compare).compare(compare.predicate, left_number, right_number)
        return worklist.did("compare addresses", numbers)
    if isinstance(left, Instruction) and constants.is_zero(right) and predicates.is_equality(compare.predicate):
        if (left.flags & fl.INBOUNDS or is_group_barrier(left)) and not null_is_valid(left, compare):
            if left.inputs[0].type is left.type:
                tested = worklist.builder(compare).compare(compare.predicate, left.inputs[0], right)
                return worklist.did("test the base for null", tested)
    return _compare_offsets(worklist, compare)


def _is_address(pointer: Value) -> bool:
    return as_operation(pointer, op.GETELEMENTPTR) is not None


def _compare_offsets(worklist: Worklist, compare: Instruction) -> Value | None:
    predicate = compare.predicate
    left = compare.inputs[0]
    right = compare.inputs[1]
    if predicates.is_signed(predicate) or not (_is_address(left) or _is_address(right)):
        return None
    left_steps = _steps_to(left, worklist.layout)
    right_steps = _steps_to(right, worklist.layout)
    if not left_steps and not right_steps:
        return None
    is_equality = predicates.is_equality(predicate)
    if not _cut_at_common_base(left, left_steps, right, right_steps):
        if not left_steps or not right_steps:
            return _compare_with_global(worklist, compare, left_steps) if is_equality and right.is_constant else None
        first = left_steps[0]
        second = right_steps[0]
        if first.inputs[1] is not second.inputs[1] or stride_of(first) != stride_of(second):
            return None
        if first.inputs[0].type is not second.inputs[0].type or first.inputs[1].type is not second.inputs[1].type:
            return None
        if not is_equality and not first.flags & second.flags & (fl.NUSW | fl.NUW):
            return None
        bases = worklist.builder(compare).compare(predicate, first.inputs[0], second.inputs[0])
        return worklist.did("compare bases", bases)
    flags = _common_flags(left_steps) & _common_flags(right_steps)
    if not is_equality and not flags & fl.NUW:
        if not flags & fl.NUSW:
            return None
        predicate = predicates.to_signed(predicate)
    if (
        len(left_steps) == 1
        and len(right_steps) == 1
        and flags
        and stride_of(left_steps[0]) == stride_of(right_steps[0])
        and not left.type.is_vector
    ):
        indices = worklist.builder(compare).compare(predicate, left_steps[0].inputs[1], right_steps[0].inputs[1])
        return worklist.did("compare indices", indices) if stride_of(left_steps[0]) else None
    if _repeated_work(left_steps) + _repeated_work(right_steps) > 1:
        return None
    builder = worklist.builder(compare)
    type = worklist.layout.index_type(left.type)
    offsets = builder.compare(predicate, _offset(builder, left_steps, type), _offset(builder, right_steps, type))
    return worklist.did("compare offsets", offsets)


def _compare_with_global(worklist: Worklist, compare: Instruction, steps: list[Instruction]) -> Value | None:
    """An equality with a constant address in the same global."""
    layout = worklist.layout
    base, offset = split_pointer(compare.inputs[1], layout)
    own_base, own_offset = split_pointer(_start_of(compare.inputs[0], steps), layout)
    if base is not own_base or _repeated_work(steps) > 1:
        return None
    builder = worklist.builder(compare)
    type = layout.index_type(base.type)
    distance = constants.integer(type, offset - own_offset)
    return worklist.did("compare offsets", builder.compare(compare.predicate, _offset(builder, steps, type), distance))


def _address_type(pointer: Type, layout: DataLayout) -> Type:
    return pointer.with_scalar(types.integer(layout.pointer_width(pointer.scalar.address_space)))


def combine_ptrtoint(worklist: Worklist, cast: Instruction) -> Value | None:
    """And ptrtoaddr."""
    pointer = cast.inputs[0]
    layout = worklist.layout
    whole = _address_type(pointer.type, layout)
    if cast.type is not whole and cast.opcode == op.PTRTOINT:
        builder = worklist.builder(cast)
        return worklist.did("whole address", builder.resize(builder.cast(op.PTRTOINT, pointer, whole), cast.type))
    if not isinstance(pointer, Instruction) or not is_plain_address(pointer.type, cast.type, layout):
        return None
    if pointer.operation == intrinsics.PTRMASK and pointer.use_count == 1:
        builder = worklist.builder(cast)
        address = builder.cast(cast.opcode, pointer.inputs[0], cast.type)
        return worklist.did("address of ptrmask", builder.binary(op.AND, address, pointer.inputs[1]))
    steps = _steps_to(pointer, layout)
    start = _integer_behind(_start_of(pointer, steps), layout) if steps and pointer.use_count == 1 else None
    if start is None or _repeated_work(steps):
        return None
    builder = worklist.builder(cast)
    sum = builder.binary(op.ADD, start, _offset(builder, steps, cast.type), _common_flags(steps) & fl.NUW)
    return worklist.did("address by arithmetic", sum)


def combine_inttoptr(worklist: Worklist, cast: Instruction) -> Value | None:
    number = cast.inputs[0]
    whole = _address_type(cast.type, worklist.layout)
    if number.type is not whole:
        worklist.set_operand(cast, 0, worklist.builder(cast).resize(number, whole))
        return worklist.did("whole address", cast)
    sum = as_operation(number, op.ADD)
    if sum is None or sum.use_count != 1 or not is_plain_address(cast.type, whole, worklist.layout):
        return None
    for index in range(2):
        base = address_source(sum.inputs[index])
        if base is not None and base.type is cast.type and is_only_an_address(cast):
            moved = worklist.builder(cast).getelementptr(worklist.layout.byte_type, base, [sum.inputs[1 - index]])
            return worklist.did("address of a sum", moved)
    return None


def combine_addrspacecast(worklist: Worklist, cast: Instruction) -> Value | None:
    inner = as_operation(cast.inputs[0], op.ADDRSPACECAST)
    if inner is None:
        return None
    worklist.set_operand(cast, 0, inner.inputs[0])
    return worklist.did("cast once", cast)


def combine_ptrmask(worklist: Worklist, call: Instruction) -> Value | None:
    pointer = call.inputs[0]
    bits = call.inputs[1]
    if not isinstance(pointer, Instruction):
        return None
    narrowed = as_operation(bits, op.AND)
    if narrowed is not None:
        if known_bits(narrowed.inputs[1], call).one | known_bits(pointer, call).zero == mask(bits.type.width):
            worklist.set_operand(call, 1, narrowed.inputs[0])
            return worklist.did("mask of clear bits", call)
    if pointer.operation == intrinsics.PTRMASK and pointer.use_count == 1:
        builder = worklist.builder(call)
        arguments = [pointer.inputs[0], builder.binary(op.AND, pointer.inputs[1], bits)]
        return worklist.did("mask once", builder.intrinsic(intrinsics.PTRMASK, call.type, arguments))
    if pointer.opcode == op.GETELEMENTPTR and stride_of(pointer) == 1 and isinstance(bits, ConstantInt):
        # An offset's bits below the base's alignment go straight into the address, where the mask clears them.
        step = pointer.inputs[1]
        if isinstance(step, ConstantInt) and pointer.inputs[0].type is pointer.type:
            cleared = step.signed & ~bits.signed & known_alignment(pointer.inputs[0], call) - 1
            if cleared:
                builder = worklist.builder(call)
                worklist.set_operand(call, 0, builder.offset_pointer(pointer.inputs[0], step.signed - cleared))
                return worklist.did("masked offset", call)
    return None
