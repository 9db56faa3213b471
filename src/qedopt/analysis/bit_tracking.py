"""Known bits of integers and pointers. Each fact holds, in every lane, unless that lane is poison."""

from __future__ import annotations

from typing import Final

from mypy_extensions import i32, i64

from qedopt.analysis.conditions import MAX_DEPTH, MAX_FACT_DEPTH, Fact, assumed_number, facts_about
from qedopt.analysis.declared import declared_ranges, has_range, layout_of, vscale_range, width_of
from qedopt.analysis.definedness import never_undef
from qedopt.analysis.intrinsic_ranges import counted_bits, fixed_point_range, is_signed_fixed_point, saturated_operation
from qedopt.analysis.narrowing import bits_given, compared_width
from qedopt.analysis.patterns import (
    as_integer,
    as_operation,
    checked_call,
    checked_opcode,
    negated_operand,
    other_operand,
    split_offset,
)
from qedopt.analysis.pointers import declared_alignment, split_pointer
from qedopt.analysis.sources import ALL_LANES, Recurrence, Source, constant_lanes, recurrence, source, source_count
from qedopt.domains import known_bits as kb
from qedopt.domains import known_transfer as transfer
from qedopt.domains import range_transfer, ranges
from qedopt.domains.bits import bit, mask
from qedopt.domains.known_bits import KnownBits, constant, from_range, unknown
from qedopt.domains.known_transfer import SHIFT_ARITHMETIC, SHIFT_LEFT, SHIFT_LOGICAL
from qedopt.ir import constants, intrinsics, types
from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir.constants import ConstantAggregate, ConstantExpression, ConstantInt, ConstantZero
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value

_MAX_PARTS: Final = 64


def place_of(value: Value, context: Instruction | None) -> Instruction | None:
    """The context, or else the value's own definition: what holds there holds at all of its uses."""
    return value if context is None and isinstance(value, Instruction) else context


def known_bits(value: Value, context: Instruction | None = None, lanes: int = ALL_LANES) -> KnownBits:
    """The bits that are the same whenever `context` is reached, in all the lanes or in a mask of them."""
    return bits_of(value, width_of(value, context), lanes, place_of(value, context), 0)


def known_alignment(pointer: Value, context: Instruction | None = None) -> int:
    """A power of two that divides the address, at most the 2**32 that IR can state."""
    return bit(min(known_bits(pointer, context).min_trailing_zeros(), 32))


def bits_of(value: Value, width: int, lanes: int, context: Instruction | None, depth: i64) -> KnownBits:
    if isinstance(value, ConstantInt):
        return value.as_bits()
    if isinstance(value, Instruction):
        opcode = value.opcode
        if opcode == op.LOAD and (value.attachments is None or (value.type.is_integer and not has_range(value))):
            known = unknown(width)
        elif opcode == op.LOAD or opcode == op.ALLOCA or depth >= MAX_DEPTH:
            known = _declared_bits(value, width)
        elif opcode >= op.ADD and opcode <= op.XOR:
            known = _arithmetic_bits(value, opcode, value.flags, width, lanes, context, depth + 1)
        else:
            known = _other_bits(value, width, lanes, context, depth)
    elif value.is_constant:
        return _constant_bits(value, width, lanes, context, depth)
    else:
        known = _declared_bits(value, width)
    if context is None or depth > MAX_FACT_DEPTH or (depth > 0 and value.use_count == 1):
        return known
    alignment = assumed_number(value, "align", context) if value.type.kind == types.POINTER else 0
    if alignment:
        known = known.with_trailing_zeros(alignment.bit_length() - 1)
    facts = facts_about(value, context)
    return known if facts is None else _narrowed(known, value, facts, context, depth)


def _narrowed(known: KnownBits, value: Value, facts: list[Fact], context: Instruction | None, depth: i64) -> KnownBits:
    for fact in facts:
        width = compared_width(fact, value, known.width)
        if width:
            other = bits_of(
                fact.right, width, ALL_LANES, context if depth == 0 else None, max(depth + 1, MAX_DEPTH - 1)
            )
            known = bits_given(known, value, fact, other)
    return known


def _declared_bits(value: Value, width: int) -> KnownBits:
    if value.type.is_pointer:
        return unknown(width).with_trailing_zeros(declared_alignment(value).bit_length() - 1)
    regions = declared_ranges(value)
    if regions is None:
        return unknown(width)
    known = from_range(regions[0])
    for region in regions:
        known = known.either(from_range(region))
    return known


def _constant_bits(value: Value, width: int, lanes: int, context: Instruction | None, depth: i64) -> KnownBits:
    if isinstance(value, ConstantZero):
        return constant(width, 0)
    if isinstance(value, ConstantAggregate):
        known: KnownBits | None = None
        for lane in constant_lanes(value, lanes):
            bits = bits_of(lane, width, ALL_LANES, context, depth + 1)
            known = bits if known is None else known.either(bits)
        return unknown(width) if known is None else known
    if not isinstance(value, ConstantExpression):
        return _declared_bits(value, width)
    layout = layout_of(value, context)
    if layout is None or depth >= MAX_DEPTH:
        return unknown(width)
    if value.opcode in (op.PTRTOINT, op.INTTOPTR, op.TRUNC):
        operand = value.operands[0]
        operand_width = operand.type.width or layout.pointer_width(operand.type.address_space)
        return transfer.resize(bits_of(operand, operand_width, lanes, context, depth + 1), width)
    if value.opcode != op.GETELEMENTPTR:
        return unknown(width)
    base, offset = split_pointer(value, layout)
    if base is value:
        return unknown(width)
    moved = constant(layout.index_width(value.type.address_space), offset)
    return _offset_address(bits_of(base, width, lanes, context, depth + 1), moved)


def _arithmetic_bits(
    instruction: Instruction, opcode: i32, flags: i32, width: int, lanes: int, context: Instruction | None, depth: i64
) -> KnownBits:
    right = bits_of(instruction.inputs[1], width, lanes, context, depth)
    if right.is_unknown() and opcode <= op.SUB and flags & fl.NUW == 0:
        return right
    left = bits_of(instruction.inputs[0], width, lanes, context, depth)
    return binary_bits(instruction, opcode, flags, left, right, context, depth)


def binary_bits(
    instruction: Instruction,
    opcode: i32,
    flags: i32,
    left: KnownBits,
    right: KnownBits,
    context: Instruction | None,
    depth: i64,
) -> KnownBits:
    """Of an integer operation, given those of its operands."""
    nuw = flags & fl.NUW != 0
    nsw = flags & fl.NSW != 0
    match opcode:
        case op.ADD:
            return transfer.add(left, right, nuw, nsw)
        case op.AND:
            return _with_idioms(kb.and_(left, right), instruction, left, right, context, depth)
        case op.OR:
            return _with_idioms(kb.or_(left, right), instruction, left, right, context, depth)
        case op.XOR:
            return _with_idioms(kb.xor(left, right), instruction, left, right, context, depth)
        case op.SUB:
            return transfer.sub(left, right, nuw, nsw)
        case op.SHL:
            return transfer.shift(SHIFT_LEFT, left, right, nuw, nsw)
        case op.LSHR:
            return transfer.shift(SHIFT_LOGICAL, left, right, flags & fl.EXACT != 0)
        case op.ASHR:
            return transfer.shift(SHIFT_ARITHMETIC, left, right, flags & fl.EXACT != 0)
        case op.MUL:
            if instruction.inputs[0] is instruction.inputs[1] and never_undef(instruction.inputs[0], context):
                return transfer.square(left, nuw, nsw)
            return transfer.mul(left, right, nuw, nsw)
        case op.UDIV:
            return transfer.udiv(left, right, flags & fl.EXACT != 0)
        case op.SDIV:
            return transfer.sdiv(left, right, flags & fl.EXACT != 0)
        case op.UREM:
            return transfer.urem(left, right)
    return transfer.srem(left, right)


def bits_if_uses_agree(instruction: Instruction, context: Instruction) -> KnownBits:
    """Those of a square, and, or or xor, for the choices of undef that give both uses of an operand one value."""
    left = known_bits(instruction.inputs[0], context)
    if instruction.opcode == op.MUL:
        return transfer.square(left)
    right = known_bits(instruction.inputs[1], context)
    return _with_idioms(known_bits(instruction, context), instruction, left, right, context, 1, True)


def _with_idioms(
    known: KnownBits,
    instruction: Instruction,
    left: KnownBits,
    right: KnownBits,
    context: Instruction | None,
    depth: i64,
    uses_agree: bool = False,
) -> KnownBits:
    """Bitwise operations on x and -x, or on x and x plus or minus an odd number."""
    first = instruction.inputs[0]
    second = instruction.inputs[1]
    if second.is_constant:
        return known
    known = _with_idiom(known, instruction.opcode, first, left, second, context, depth, uses_agree)
    return _with_idiom(known, instruction.opcode, second, right, first, context, depth, uses_agree)


def _with_idiom(
    known: KnownBits,
    opcode: i32,
    value: Value,
    bits: KnownBits,
    other: Value,
    context: Instruction | None,
    depth: i64,
    uses_agree: bool,
) -> KnownBits:
    if opcode == op.AND and negated_operand(other) is value and (uses_agree or never_undef(value, context)):
        return known.both(transfer.lowest_set_bit(bits))
    if not isinstance(other, Instruction) or (other.opcode != op.ADD and other.opcode != op.SUB) or known.width == 1:
        return known
    change = other_operand(other, value)
    if change is None or not bits_of(change, known.width, ALL_LANES, context, max(depth, MAX_DEPTH - 1)).on & 1:
        return known
    if not uses_agree and not never_undef(value, context):
        return known
    if opcode == op.XOR and split_offset(other)[1] == -1 and other.inputs[0] is value:
        return known.both(transfer.through_lowest_set_bit(bits))
    return known.with_bits(1, 0) if opcode == op.AND else known.with_bits(0, 1)


def _other_bits(instruction: Instruction, width: int, lanes: int, context: Instruction | None, depth: i64) -> KnownBits:
    opcode = instruction.opcode
    flags = instruction.flags
    if opcode in (op.ZEXT, op.SEXT, op.TRUNC, op.PTRTOINT, op.PTRTOADDR, op.INTTOPTR):
        operand = instruction.inputs[0]
        known = bits_of(operand, width_of(operand, instruction), lanes, context, depth + 1)
        if opcode == op.ZEXT:
            return transfer.zext(known, width, flags & fl.NNEG != 0)
        if opcode == op.TRUNC:
            return transfer.trunc(known, width, flags & fl.NUW != 0, flags & fl.NSW != 0)
        return transfer.resize(known, width, opcode == op.SEXT)
    if opcode == op.GETELEMENTPTR:
        return _address_bits(instruction, width, lanes, context, depth + 1)
    if opcode == op.BITCAST:
        return _bitcast_bits(instruction, width, lanes, context, depth + 1)
    if opcode == op.EXTRACTVALUE:
        call = checked_call(instruction)
        if call is not None:
            return _arithmetic_bits(call, checked_opcode(call.operation), 0, width, lanes, context, depth + 1)
        return unknown(width)
    if opcode == op.PHI:
        cycle = recurrence(instruction, lanes, depth)
        if cycle is not None:
            return _recurrence_bits(cycle, width, lanes)
    count = source_count(instruction)
    if count:
        known = _joined_bits(instruction, count, width, lanes, context, depth)
    elif instruction.operation >= intrinsics.FIRST:
        known = _intrinsic_bits(instruction, width, lanes, context, depth + 1)
    else:
        known = unknown(width)
    return known.both(_declared_bits(instruction, width)) if op.is_call(opcode) else known


def _source_bits(origin: Source, width: int) -> KnownBits:
    known = bits_of(origin.value, width, origin.lanes, origin.context, origin.depth)
    return known if origin.facts is None else _narrowed(known, origin.value, origin.facts, None, origin.depth)


def _joined_bits(
    instruction: Instruction, count: int, width: int, lanes: int, context: Instruction | None, depth: i64
) -> KnownBits:
    known: KnownBits | None = None
    for index in range(count):
        origin = source(instruction, index, lanes, context, depth)
        if origin is not None:
            bits = _source_bits(origin, width)
            known = bits if known is None else known.either(bits)
            if known.is_unknown():
                break
    return unknown(width) if known is None else known


def _recurrence_bits(cycle: Recurrence, width: int, lanes: int) -> KnownBits:
    start = _source_bits(cycle.start, width)
    if start.is_unknown():
        return start
    update = cycle.update
    if update.opcode == op.GETELEMENTPTR:
        stride = _offset_bits(update, lanes, update, cycle.start.depth)
        kept = mask(stride.min_trailing_zeros())
        return kb.from_masks(width, start.off & kept, start.on & kept)
    known = _invariant_bits(update, start, bits_of(cycle.step, width, lanes, update, cycle.start.depth))
    return known if cycle.facts is None else start.either(_narrowed(known, update, cycle.facts, None, MAX_DEPTH))


def _invariant_bits(update: Instruction, start: KnownBits, step: KnownBits) -> KnownBits:
    """The bits of the start that any number of updates keep."""
    width = start.width
    operation = update.operation
    nuw = update.flags & fl.NUW != 0
    nsw = update.flags & fl.NSW != 0
    high_zeros = -1 << (~start.off).bit_length() if start.off < 0 else 0
    high_ones = -1 << (~start.on).bit_length() if start.on < 0 else 0
    kept = 0
    if operation == op.ADD or operation == op.SUB:
        kept = mask(step.min_trailing_zeros())
        rises = step.is_non_negative() if operation == op.ADD else step.is_negative()
        falls = step.is_negative() if operation == op.ADD else step.is_non_negative()
        if nuw:
            kept |= high_ones if operation == op.ADD else high_zeros
        if nsw and ((rises and start.is_non_negative()) or (falls and start.is_negative())):
            kept |= ranges.least(width, True)
    elif operation == op.MUL or operation == op.SHL:
        is_odd = operation == op.MUL and step.on & 1 != 0
        kept = mask(start.min_trailing_zeros() + (1 if is_odd else 0))
        if nsw and (operation == op.SHL or (step.is_non_negative() and start.is_non_negative())):
            kept |= ranges.least(width, True)
    elif operation in (op.LSHR, op.UDIV, op.UREM, op.SREM):
        kept = high_zeros
    elif operation == op.ASHR:
        kept = high_zeros | high_ones
    elif operation == op.AND:
        kept = start.off | step.on
    elif operation == op.OR:
        kept = start.on | step.off
    elif operation == op.XOR:
        kept = step.off
    elif intrinsics.is_min_or_max(operation):
        kept = (start.off & step.off) | (start.on & step.on)
    return kb.from_masks(width, start.off & kept, start.on & kept)


def _offset_address(base: KnownBits, offset: KnownBits) -> KnownBits:
    """An offset changes only as many low bits of an address as it has itself."""
    if offset.width == base.width:
        return transfer.add(base, offset)
    low = transfer.add(transfer.trunc(base, offset.width), offset)
    high = -1 << offset.width
    return kb.make(base.width, (base.off & high) | low.zero, (base.on & high) | low.one)


def _offset_bits(address: Instruction, lanes: int, context: Instruction | None, depth: i64) -> KnownBits:
    """The bytes that a getelementptr adds."""
    layout = address.layout
    width = layout.index_width(address.type.address_space)
    type = address.element_type
    if not address.is_attached or type.contains_scalable():
        return unknown(width)
    total = constant(width, 0)
    for position in range(1, len(address.inputs)):
        index = address.inputs[position]
        if position > 1 and type.kind == types.STRUCT:
            field = as_integer(index)
            if field is None:
                return unknown(width)
            term = constant(width, layout.member_offset(type, field.value))
            type = type.members[field.value]
        else:
            step = layout.stride(type) if position > 1 else layout.size(type)
            if position > 1:
                type = type.element
            count = bits_of(index, index.type.width, lanes if index.type.is_vector else ALL_LANES, context, depth)
            term = transfer.mul(transfer.resize(count, width, True), constant(width, step))
        total = transfer.add(total, term)
    return total


def _address_bits(address: Instruction, width: int, lanes: int, context: Instruction | None, depth: i64) -> KnownBits:
    pointer = address.inputs[0]
    base = bits_of(pointer, width, lanes if pointer.type.is_vector else ALL_LANES, context, depth)
    if base.is_unknown() or not address.is_attached:
        return unknown(width)
    return _offset_address(base, _offset_bits(address, lanes, context, depth))


def _bitcast_bits(cast: Instruction, width: int, lanes: int, context: Instruction | None, depth: i64) -> KnownBits:
    operand = cast.inputs[0]
    type = operand.type
    if cast.type.is_floating or type is types.X86_AMX or type.scalar is types.PPC_FP128:
        return unknown(width)
    if type.is_floating:
        # Not at the top, since the two analyses call each other.
        from qedopt.analysis.fp_tracking import float_bits

        return float_bits(operand, lanes, context, depth) if type.width == width else unknown(width)
    if type.is_pointer or type.width == width:
        return bits_of(operand, width, lanes, context, depth)
    parts = max(width, type.width) // min(width, type.width)
    if (
        type.scalable
        or parts > _MAX_PARTS
        or parts * min(width, type.width) != max(width, type.width)
        or not cast.is_attached
    ):
        return unknown(width)
    off = -1 if width < type.width else 0
    on = off
    # Each part is a query of its own, so what lies below is cut short.
    depth = max(depth + 1, MAX_DEPTH - 2) if parts > 2 else depth
    for part in range(parts):
        shift = (parts - 1 - part if cast.layout.big_endian else part) * min(width, type.width)
        picked = 0
        if width > type.width:
            for lane in range(max(1, cast.type.count)):
                picked |= (lanes >> lane & 1) << (lane * parts + part)
            known = bits_of(operand, type.width, picked, context, depth)
            off |= known.zero << shift
            on |= known.one << shift
            continue
        for lane in range(max(1, type.count)):
            picked |= (lanes >> (lane * parts + part) & 1) << lane
        if picked:
            known = bits_of(operand, type.width, picked if type.is_vector else ALL_LANES, context, depth)
            off &= known.off >> shift
            on &= known.on >> shift
    return unknown(width) if off & on else kb.from_masks(width, off, on)


def _intrinsic_bits(call: Instruction, width: int, lanes: int, context: Instruction | None, depth: i64) -> KnownBits:
    intrinsic = call.operation
    operands = call.inputs
    if intrinsic == intrinsics.VSCALE:
        return from_range(vscale_range(call, width))
    if intrinsic >= intrinsics.REDUCE_ADD and intrinsic <= intrinsics.REDUCE_XOR:
        return _reduced_bits(call, bits_of(operands[0], width, ALL_LANES, context, depth))
    is_integer = intrinsic >= intrinsics.ABS and intrinsic <= intrinsics.UDIV_FIX_SAT
    if not is_integer and intrinsic != intrinsics.PTRMASK:
        return unknown(width)
    left = bits_of(operands[0], operands[0].type.width or width, lanes, context, depth)
    if intrinsic == intrinsics.ABS:
        return transfer.absolute(left, not constants.is_zero(operands[1]))
    if intrinsic == intrinsics.BITREVERSE:
        return transfer.reverse(left, 1)
    if intrinsic == intrinsics.BSWAP:
        return transfer.reverse(left, call.layout.byte_width) if call.is_attached else unknown(width)
    if intrinsic >= intrinsics.CTPOP and intrinsic <= intrinsics.CTTZ:
        return from_range(counted_bits(call, left))
    right = bits_of(operands[1], operands[1].type.width, lanes, context, depth)
    if intrinsics.is_min_or_max(intrinsic):
        return _extreme_bits(call, left, right)
    if intrinsic == intrinsics.FSHL or intrinsic == intrinsics.FSHR:
        amount = bits_of(operands[2], width, lanes, context, depth)
        return transfer.funnel_shift(left, right, amount, intrinsic == intrinsics.FSHL)
    if intrinsic == intrinsics.PTRMASK:
        return kb.and_(left, transfer.resize(right.inverted(), width).inverted())
    if intrinsic == intrinsics.CLMUL:
        return transfer.clmul(left, right)
    if intrinsic == intrinsics.SCMP or intrinsic == intrinsics.UCMP:
        is_signed = intrinsic == intrinsics.SCMP
        return from_range(
            range_transfer.three_way(left.to_range(is_signed), right.to_range(is_signed), width, is_signed)
        )
    if intrinsic >= intrinsics.SMUL_FIX:
        is_signed = is_signed_fixed_point(intrinsic)
        return from_range(fixed_point_range(call, left.to_range(is_signed), right.to_range(is_signed)))
    operation, is_signed = saturated_operation(intrinsic)
    return transfer.saturating(operation, left, right, is_signed)


def _extreme_bits(call: Instruction, left: KnownBits, right: KnownBits) -> KnownBits:
    intrinsic = call.operation
    is_signed = intrinsic == intrinsics.SMAX or intrinsic == intrinsics.SMIN
    is_max = intrinsic == intrinsics.SMAX or intrinsic == intrinsics.UMAX
    known = transfer.maximum(left, right, is_signed) if is_max else transfer.minimum(left, right, is_signed)
    # The inner bound of a signed clamp fixes no bit until the outer one has fixed the sign.
    inner = as_operation(call.inputs[0], intrinsics.SMIN if is_max else intrinsics.SMAX) if is_signed else None
    bound = None if inner is None else as_integer(inner.inputs[1])
    if bound is None:
        return known
    if is_max:
        return known.at_most(max(bound.signed, right.signed_max()), True)
    return known.at_least(min(bound.signed, right.signed_min()), True)


def _reduced_bits(call: Instruction, lane: KnownBits) -> KnownBits:
    intrinsic = call.operation
    type = call.inputs[0].type
    if intrinsic == intrinsics.REDUCE_AND or intrinsic == intrinsics.REDUCE_OR:
        return lane
    if type.scalable:
        return unknown(lane.width).with_trailing_zeros(lane.min_trailing_zeros())
    # Combine by doubling, in as many steps as the count has bits.
    known = lane
    for index in range(type.count.bit_length() - 2, -1, -1):
        known = _combined(intrinsic, known, known)
        if type.count >> index & 1:
            known = _combined(intrinsic, known, lane)
    return known


def _combined(reduction: int, left: KnownBits, right: KnownBits) -> KnownBits:
    if reduction == intrinsics.REDUCE_ADD:
        return transfer.add(left, right)
    return transfer.mul(left, right) if reduction == intrinsics.REDUCE_MUL else kb.xor(left, right)
