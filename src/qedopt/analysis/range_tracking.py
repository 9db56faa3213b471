"""Ranges and sign bits of integers and pointers. Each fact holds, in every lane, unless that lane is poison.

The values with n sign bits are a range, so counting sign bits needs no walk of its own.
"""

from __future__ import annotations

from mypy_extensions import i32, i64

from qedopt.analysis.bit_tracking import bits_of, place_of
from qedopt.analysis.conditions import MAX_DEPTH, Fact, facts_about
from qedopt.analysis.declared import declared_ranges, has_range, vscale_range, width_of
from qedopt.analysis.intrinsic_ranges import counted_bits, fixed_point_range, saturated_operation
from qedopt.analysis.narrowing import compared_width, region_given
from qedopt.analysis.patterns import checked_call, checked_opcode
from qedopt.analysis.sources import ALL_LANES, Recurrence, Source, constant_lanes, recurrence, source, source_count
from qedopt.domains import predicates, ranges
from qedopt.domains import range_transfer as transfer
from qedopt.domains.known_bits import KnownBits
from qedopt.domains.ranges import Range, full, greatest, interval, least
from qedopt.domains.regions import exact_region
from qedopt.ir import constants, intrinsics
from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir.constants import ConstantAggregate, ConstantInt, ConstantZero
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value


def constant_range(value: Value, context: Instruction | None = None, lanes: int = ALL_LANES) -> Range:
    """A range that holds the value whenever `context` is reached. It is empty only for sure poison."""
    width = width_of(value, context)
    context = place_of(value, context)
    region = range_of(value, width, lanes, context, 0)
    known = bits_of(value, width, lanes, context, 0)
    if known.is_unknown() or known.is_non_negative() or known.is_negative():
        return bounded(region, known, True)
    return ranges.smaller(bounded(region, known, False), bounded(region, known, True)).intersection(region)


def bounds(value: Value, is_signed: bool, context: Instruction | None = None) -> Range:
    """Like `constant_range`, but with the best minimum and maximum of that signedness rather than the least size."""
    width = width_of(value, context)
    context = place_of(value, context)
    return bounded(
        range_of(value, width, ALL_LANES, context, 0), bits_of(value, width, ALL_LANES, context, 0), is_signed
    )


def sign_bits(value: Value, context: Instruction | None = None) -> int:
    """How many high bits are surely equal: at least 1."""
    return bounds(value, True, context).sign_bits()


def bounded(region: Range, known: KnownBits, is_signed: bool) -> Range:
    """A range and known bits of one value, as the range with the best bounds of that signedness."""
    if known.is_unknown() or region.is_constant():
        return region
    other = known.to_range(is_signed)
    both = region.exact_intersection(other)
    return other if both is None else both


def range_of(value: Value, width: int, lanes: int, context: Instruction | None, depth: i64) -> Range:
    """By the transfer functions of ranges alone, where there is one."""
    if isinstance(value, ConstantInt):
        return value.as_range()
    if isinstance(value, Instruction):
        opcode = value.opcode
        if opcode == op.LOAD and not has_range(value):
            region = full(width)
        elif opcode == op.LOAD or depth >= MAX_DEPTH:
            region = declared_range(value, width)
        elif opcode >= op.ADD and opcode <= op.XOR:
            region = _arithmetic_range(value, opcode, value.flags, width, lanes, context, depth + 1)
        else:
            region = _other_range(value, width, lanes, context, depth)
    elif isinstance(value, ConstantAggregate):
        region = ranges.empty(width)
        for lane in constant_lanes(value, lanes):
            region = region.union(range_of(lane, width, ALL_LANES, None, depth))
        return region
    elif value.is_constant:
        return ranges.single(width, 0) if isinstance(value, ConstantZero) else full(width)
    else:
        region = declared_range(value, width)
    facts = facts_about(value, context, depth)
    return region if facts is None else _narrowed(region, value, facts, context, depth)


def region_from(fact: Fact, value: Value, width: int, context: Instruction | None, depth: i64) -> Range:
    """Where one fact puts a value that was reached at that depth."""
    compared = compared_width(fact, value, width)
    if compared == 0:
        return full(width)
    other = range_of(fact.right, compared, ALL_LANES, context if depth <= 1 else None, max(depth + 1, MAX_DEPTH - 2))
    return region_given(value, width, fact, other)


def _narrowed(region: Range, value: Value, facts: list[Fact], context: Instruction | None, depth: i64) -> Range:
    for fact in facts:
        both = region.intersection(region_from(fact, value, region.width, context, depth))
        # A contradiction means dead code, or a source that is never chosen.
        if not both.is_empty():
            region = both
    return region


def declared_range(value: Value, width: int) -> Range:
    regions = declared_ranges(value)
    if regions is None:
        return full(width)
    region = regions[0]
    for other in regions:
        region = region.union(other)
    return region


def _arithmetic_range(
    instruction: Instruction, opcode: i32, flags: i32, width: int, lanes: int, context: Instruction | None, depth: i64
) -> Range:
    right = range_of(instruction.inputs[1], width, lanes, context, depth)
    if right.is_full and (opcode == op.XOR or (opcode <= op.SUB and flags == 0)):
        return right
    left = range_of(instruction.inputs[0], width, lanes, context, depth)
    if opcode == op.SUB and flags & fl.NSW and not right.is_constant():
        difference = binary_range(opcode, flags, left, right)
        return difference.intersection(_ordered_difference(instruction, width, context, depth))
    if left.is_full and right.is_full:
        return left
    return binary_range(opcode, flags, left, right)


def binary_range(opcode: i32, flags: i32, left: Range, right: Range) -> Range:
    nuw = flags & fl.NUW != 0
    nsw = flags & fl.NSW != 0
    match opcode:
        case op.ADD | op.SUB | op.MUL:
            return transfer.arithmetic(opcode - op.ADD, left, right, nuw, nsw)
        case op.AND:
            return transfer.and_(left, right)
        case op.OR:
            return transfer.or_(left, right, flags & fl.DISJOINT != 0)
        case op.XOR:
            return transfer.xor(left, right)
        case op.SHL:
            return transfer.arithmetic(transfer.SHL, left, right, nuw, nsw)
        case op.LSHR | op.ASHR:
            return transfer.shift_right(left, right, opcode == op.ASHR, flags & fl.EXACT != 0)
        case op.UDIV:
            return transfer.udiv(left, right, flags & fl.EXACT != 0)
        case op.SDIV:
            return transfer.sdiv(left, right, flags & fl.EXACT != 0)
        case op.UREM:
            return transfer.urem(left, right)
    return transfer.srem(left, right)


def _ordered_difference(difference: Instruction, width: int, context: Instruction | None, depth: i64) -> Range:
    """The sign of `sub nsw x, y`, by a compare of x and y that holds."""
    left = difference.inputs[0]
    right = difference.inputs[1]
    facts = facts_about(left, context, depth) if right.use_count > 1 else None
    if facts is not None:
        for fact in facts:
            if fact.left is left and fact.right is right and predicates.is_signed(fact.predicate):
                return exact_region(fact.predicate, 0, width)
    return full(width)


def cast_range(cast: Instruction, region: Range) -> Range:
    """Of a zext, sext or trunc whose operand is in the region."""
    width = cast.type.width
    if cast.opcode == op.ZEXT:
        return transfer.zext(region, width, cast.flags & fl.NNEG != 0)
    if cast.opcode == op.SEXT:
        return transfer.sext(region, width)
    return transfer.trunc(region, width, cast.flags & fl.NUW != 0, cast.flags & fl.NSW != 0)


def _other_range(instruction: Instruction, width: int, lanes: int, context: Instruction | None, depth: i64) -> Range:
    opcode = instruction.opcode
    if opcode in (op.ZEXT, op.SEXT, op.TRUNC):
        operand = instruction.inputs[0]
        return cast_range(instruction, range_of(operand, operand.type.width, lanes, context, depth + 1))
    if instruction.type.is_pointer:
        return full(width)
    if opcode == op.BITCAST:
        return _bitcast_range(instruction.inputs[0], width, context, depth + 1)
    if opcode == op.FPTOSI or opcode == op.FPTOUI:
        format = instruction.inputs[0].type.format
        if format is None or format.max_exponent >= width or format.max_exponent < format.precision:
            return full(width)
        largest = ((1 << format.precision) - 1) << (format.max_exponent + 1 - format.precision)
        return ranges.clipped(width, -largest if opcode == op.FPTOSI else 0, largest, opcode == op.FPTOSI)
    if opcode == op.EXTRACTVALUE:
        call = checked_call(instruction)
        if call is not None:
            return _arithmetic_range(call, checked_opcode(call.operation), 0, width, lanes, context, depth + 1)
        return full(width)
    if opcode == op.PHI:
        cycle = recurrence(instruction, lanes, depth)
        if cycle is not None:
            return _recurrence_range(cycle, width, lanes)
    count = source_count(instruction)
    if count:
        region = ranges.empty(width)
        for index in range(count):
            origin = source(instruction, index, lanes, context, depth)
            if origin is not None:
                region = region.union(_source_range(origin, width))
                if region.is_full:
                    break
    elif instruction.operation >= intrinsics.FIRST:
        region = _intrinsic_range(instruction, width, lanes, context, depth + 1)
    else:
        region = full(width)
    return region.intersection(declared_range(instruction, width)) if op.is_call(opcode) else region


def _bitcast_range(operand: Value, width: int, context: Instruction | None, depth: i64) -> Range:
    """Lanes of all zeros or all ones stay so when they are split."""
    wide = operand.type.width
    if operand.type.is_integer and wide % width == 0:
        region = range_of(operand, wide, ALL_LANES, context, depth)
        if wide == width:
            return region
        if region.sign_bits() == wide:
            return interval(width, region.low, region.high)
    return full(width)


def _source_range(origin: Source, width: int) -> Range:
    region = range_of(origin.value, width, origin.lanes, origin.context, origin.depth)
    if origin.facts is None:
        return region
    return _narrowed(region, origin.value, origin.facts, origin.context, origin.depth)


def _recurrence_range(cycle: Recurrence, width: int, lanes: int) -> Range:
    start = _source_range(cycle.start, width)
    if start.is_full or start.is_empty():
        return full(width)
    update = cycle.update
    region = _invariant_range(update, start, range_of(cycle.step, width, lanes, update, cycle.start.depth))
    return region if cycle.facts is None else start.union(_narrowed(region, update, cycle.facts, None, MAX_DEPTH))


def _invariant_range(update: Instruction, start: Range, step: Range) -> Range:
    """A range that holds the start, and that no update leaves."""
    width = start.width
    operation = update.operation
    region = full(width)
    if update.flags & fl.NSW and operation != op.SHL:
        if operation == op.MUL:
            rises = step.signed_min() > 0 and start.is_non_negative()
            falls = step.signed_min() > 0 and start.is_negative()
        else:
            rises = step.signed_min() >= 0 if operation == op.ADD else step.signed_max() <= 0
            falls = step.signed_max() <= 0 if operation == op.ADD else step.signed_min() >= 0
        if rises or falls:
            region = _onwards(start, rises, True)
    if operation in (op.LSHR, op.UDIV, op.UREM, op.AND, intrinsics.UMIN):
        return _onwards(start, False, False)
    if operation == op.OR or operation == intrinsics.UMAX:
        return _onwards(start, True, False)
    if operation == intrinsics.SMAX or operation == intrinsics.SMIN:
        return _onwards(start, operation == intrinsics.SMAX, True).intersection(start.union(step))
    if operation == op.ASHR or operation == op.SREM:
        nearest = -1 if operation == op.ASHR and start.is_negative() else 0
        return interval(width, min(start.signed_min(), 0), max(start.signed_max(), nearest))
    if update.flags & fl.NUW and (operation != op.MUL or not step.contains(0)):
        return region.intersection(_onwards(start, operation != op.SUB, False))
    return region


def _onwards(start: Range, rises: bool, is_signed: bool) -> Range:
    if rises:
        return interval(start.width, start.minimum(is_signed), greatest(start.width, is_signed))
    return interval(start.width, least(start.width, is_signed), start.maximum(is_signed))


def _intrinsic_range(call: Instruction, width: int, lanes: int, context: Instruction | None, depth: i64) -> Range:
    intrinsic = call.operation
    operands = call.inputs
    if intrinsic == intrinsics.VSCALE:
        return vscale_range(call, width)
    is_saturating = intrinsic >= intrinsics.SADD_SAT and intrinsic <= intrinsics.USHL_SAT
    is_count = intrinsic >= intrinsics.CTPOP and intrinsic <= intrinsics.CTTZ
    is_fixed_point = intrinsic >= intrinsics.SMUL_FIX and intrinsic <= intrinsics.UDIV_FIX_SAT
    if not (
        is_saturating or is_count or is_fixed_point or (intrinsic >= intrinsics.ABS and intrinsic <= intrinsics.UCMP)
    ):
        return bits_of(call, width, lanes, context, depth - 1).to_range()
    left = range_of(operands[0], operands[0].type.width, lanes, context, depth)
    if intrinsic == intrinsics.ABS:
        return transfer.absolute(left, not constants.is_zero(operands[1]))
    if is_count:
        region = counted_bits(call, bits_of(operands[0], width, lanes, context, depth))
        if intrinsic == intrinsics.CTPOP:
            return region.intersection(transfer.ctpop(left))
        if intrinsic == intrinsics.CTLZ:
            return region.intersection(transfer.ctlz(left, not constants.is_zero(operands[1])))
        return region.intersection(transfer.cttz(left, not constants.is_zero(operands[1])))
    right = range_of(operands[1], left.width, lanes, context, depth)
    if is_fixed_point:
        return fixed_point_range(call, left, right)
    return two_operand_intrinsic_range(call, left, right)


def two_operand_intrinsic_range(call: Instruction, left: Range, right: Range) -> Range:
    """Of a saturating operation, a minimum, a maximum or a three-way compare."""
    intrinsic = call.operation
    if intrinsic >= intrinsics.SADD_SAT:
        operation, is_signed = saturated_operation(intrinsic)
        return transfer.saturating(operation, left, right, is_signed)
    if intrinsic == intrinsics.SMAX or intrinsic == intrinsics.UMAX:
        return transfer.maximum(left, right, intrinsic == intrinsics.SMAX)
    if intrinsic == intrinsics.SMIN or intrinsic == intrinsics.UMIN:
        return transfer.minimum(left, right, intrinsic == intrinsics.SMIN)
    return transfer.three_way(left, right, call.type.width, intrinsic == intrinsics.SCMP)
