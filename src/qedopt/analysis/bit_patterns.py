"""Whether a value is a power of two, and whether two values have no set bit in common."""

from __future__ import annotations

from qedopt.analysis.bit_tracking import bits_of, place_of
from qedopt.analysis.conditions import MAX_DEPTH, Fact, facts_about
from qedopt.analysis.declared import common_width, width_of
from qedopt.analysis.definedness import never_undef
from qedopt.analysis.non_zero import non_zero
from qedopt.analysis.patterns import (
    as_integer,
    as_operation,
    inverted_operand,
    is_integer,
    negated_operand,
    other_operand,
    split_offset,
)
from qedopt.analysis.sources import ALL_LANES, Source, constant_lanes, recurrence, source, source_count
from qedopt.domains import ranges
from qedopt.domains.regions import exact_region
from qedopt.ir import flags as fl
from qedopt.ir import intrinsics
from qedopt.ir import opcodes as op
from qedopt.ir.constants import ConstantAggregate, ConstantInt
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value


def is_power_of_two(value: Value, context: Instruction | None = None, or_zero: bool = False) -> bool:
    """Exactly one bit is set in each lane, or with `or_zero` at most one."""
    context = place_of(value, context)
    if not _has_one_bit_at_most(value, ALL_LANES, context, 0):
        return False
    return or_zero or non_zero(value, width_of(value, context), ALL_LANES, context, 0)


def _limits_population(facts: list[Fact] | None, width: int) -> bool:
    if facts is not None:
        for fact in facts:
            count = as_integer(fact.right)
            if count is not None and as_operation(fact.left, intrinsics.CTPOP) is not None:
                if ranges.interval(width, 0, 1).includes(exact_region(fact.predicate, count.value, width)):
                    return True
    return False


def _source_has_one_bit_at_most(origin: Source) -> bool:
    return _has_one_bit_at_most(origin.value, origin.lanes, origin.context, origin.depth)


def _has_one_bit_at_most(value: Value, lanes: int, context: Instruction | None, depth: int) -> bool:
    if isinstance(value, ConstantInt):
        return value.value & (value.value - 1) == 0
    if isinstance(value, ConstantAggregate):
        return all(_has_one_bit_at_most(lane, ALL_LANES, None, depth) for lane in constant_lanes(value, lanes))
    width = width_of(value, context)
    if width == 1:
        return True
    facts = facts_about(value, context, depth)
    if as_operation(value, intrinsics.CTPOP) is None and _limits_population(facts, width):
        return True
    if (
        isinstance(value, Instruction)
        and depth < MAX_DEPTH
        and _result_has_one_bit_at_most(value, lanes, context, depth)
    ):
        return True
    possible = bits_of(value, width, lanes, context, max(depth, MAX_DEPTH - 2) if depth else 0).unsigned_max()
    return possible & (possible - 1) == 0


def _keeps_one_bit(instruction: Instruction, other: Value, lanes: int, context: Instruction | None, depth: int) -> bool:
    """Given that one operand has at most one bit set, and is the first unless the operation commutes."""
    operation = instruction.operation
    if operation in (op.SHL, op.LSHR, op.AND) or (operation == op.UDIV and instruction.flags & fl.EXACT != 0):
        return True
    if operation == op.MUL or operation == op.UDIV or intrinsics.is_min_or_max(operation):
        return _has_one_bit_at_most(other, lanes, context, depth)
    return False


def _result_has_one_bit_at_most(instruction: Instruction, lanes: int, context: Instruction | None, depth: int) -> bool:
    cycle = recurrence(instruction, lanes, depth)
    if cycle is not None:
        start = cycle.start
        update = cycle.update
        if not _source_has_one_bit_at_most(start):
            return False
        if update.opcode == op.ASHR or update.opcode == op.SDIV:
            if not bits_of(start.value, instruction.type.width, lanes, start.context, start.depth).is_non_negative():
                return False
            step = as_integer(cycle.step)
            return update.opcode == op.ASHR or (step is not None and step.signed > 0 and step.value.bit_count() == 1)
        return _keeps_one_bit(update, cycle.step, lanes, update, start.depth)
    count = source_count(instruction)
    for index in range(count):
        origin = source(instruction, index, lanes, context, depth)
        if origin is not None and not _source_has_one_bit_at_most(origin):
            return False
    if count:
        return True
    operation = instruction.operation
    operands = instruction.inputs
    depth += 1
    if operation == intrinsics.VSCALE:
        return instruction.function.has_attribute("vscale_range")
    is_rotation = operation in (intrinsics.FSHL, intrinsics.FSHR) and operands[0] is operands[1]
    if is_rotation and not never_undef(operands[0], context):
        return False
    if is_rotation or operation in (op.ZEXT, op.TRUNC, intrinsics.BSWAP, intrinsics.BITREVERSE, intrinsics.ABS):
        return _has_one_bit_at_most(operands[0], lanes, context, depth)
    if operation == op.ADD and is_integer(operands[1], 1):
        return _is_run(operands[0], True, context, depth)
    if operation == op.AND:
        for index in range(2):
            if negated_operand(operands[index]) is operands[1 - index] and never_undef(operands[1 - index], context):
                return True
        if _has_one_bit_at_most(operands[1], lanes, context, depth):
            return True
    if not op.is_integer_binary(operation) and not intrinsics.is_min_or_max(operation):
        return False
    if not _keeps_one_bit(instruction, operands[1], lanes, context, depth):
        return False
    return _has_one_bit_at_most(operands[0], lanes, context, depth)


def is_low_mask(value: Value, context: Instruction | None = None) -> bool:
    """Each lane is zeros above ones, with any number of each."""
    return _is_run(value, True, place_of(value, context), 0)


def _is_run(value: Value, is_low: bool, context: Instruction | None, depth: int) -> bool:
    """Is it a low mask, or with False the inverse of one?"""
    if isinstance(value, ConstantInt):
        number = value.signed if is_low else ~value.signed
        return number & (number + 1) == 0
    if isinstance(value, ConstantAggregate):
        return all(_is_run(lane, is_low, None, depth) for lane in constant_lanes(value, ALL_LANES))
    if value.type.width == 1:
        return True
    if not isinstance(value, Instruction) or depth >= MAX_DEPTH or not len(value.inputs):
        return False
    depth += 1
    operation = value.operation
    first = value.inputs[0]
    if operation in (op.SEXT, op.ASHR, op.TRUNC) or operation == (op.LSHR if is_low else op.SHL):
        return _is_run(first, is_low, context, depth)
    if operation == op.ZEXT:
        return is_low and _is_run(first, True, context, depth)
    if operation == intrinsics.BITREVERSE or inverted_operand(value) is first:
        return _is_run(first, not is_low, context, depth)
    if operation == op.SELECT:
        return _is_run(value.inputs[1], is_low, context, depth) and _is_run(value.inputs[2], is_low, context, depth)
    if not op.is_integer_binary(operation) and not intrinsics.is_min_or_max(operation):
        return False
    second = value.inputs[1]
    if operation == op.ADD:
        return is_low and is_integer(second, -1) and _has_one_bit_at_most(first, ALL_LANES, context, depth)
    if operation == op.SUB:
        return not is_low and is_integer(first, 0) and _has_one_bit_at_most(second, ALL_LANES, context, depth)
    if operation == op.XOR:
        return _spreads_lowest_bit(first, second, is_low, context) or _spreads_lowest_bit(
            second, first, is_low, context
        )
    if operation == op.AND or operation == op.OR or intrinsics.is_min_or_max(operation):
        return _is_run(first, is_low, context, depth) and _is_run(second, is_low, context, depth)
    return False


def _spreads_lowest_bit(value: Value, other: Value, is_low: bool, context: Instruction | None) -> bool:
    """x ^ (x - 1) is a low mask, and x ^ -x the inverse of one."""
    base, offset = split_offset(other)
    matches = base is value and offset == -1 if is_low else negated_operand(other) is value
    return matches and never_undef(value, context)


def exclude_each_other(left: Value, right: Value, context: Instruction | None) -> bool:
    """`no_common_bits` by the way that the two are made, where their known bits do not show it."""
    return _excludes(left, right, context) or _excludes(right, left, context)


def no_common_bits(left: Value, right: Value, context: Instruction | None = None) -> bool:
    """`left & right` is zero in every lane in which neither is poison."""
    if exclude_each_other(left, right, context):
        return True
    width = common_width(left, right, context)
    free = ~bits_of(right, width, ALL_LANES, context, 0).off
    return free == 0 or free & ~bits_of(left, width, ALL_LANES, context, 0).off == 0


def _is_within(value: Value, bound: Value) -> bool:
    """Is it `bound`, or `bound` with some bits cleared?"""
    masked = as_operation(value, op.AND)
    return value is bound or (masked is not None and other_operand(masked, bound) is not None)


def _excludes(left: Value, right: Value, context: Instruction | None) -> bool:
    """Is `left` made so as to have none of the bits of `right`?"""
    if not isinstance(left, Instruction):
        return False
    if left.opcode == op.ZEXT or left.opcode == op.SEXT:
        if not isinstance(right, Instruction) or (right.opcode != op.ZEXT and right.opcode != op.SEXT):
            return False
        return inverted_operand(left.inputs[0]) is right.inputs[0] and never_undef(right.inputs[0], context)
    if left.opcode != op.AND and left.opcode != op.XOR:
        return False
    if _is_outside(left, right, context):
        return True
    for index in range(2):
        operand = left.inputs[index]
        other = left.inputs[1 - index]
        if left.opcode == op.AND:
            if _is_outside(operand, right, context):
                return True
        else:
            # (m & y) ^ y is y without the bits of m.
            masked = as_operation(other, op.AND)
            cleared = None if masked is None else other_operand(masked, operand)
            if cleared is not None and _is_within(right, cleared):
                return never_undef(cleared, context) and never_undef(operand, context)
    return False


def _is_outside(value: Value, right: Value, context: Instruction | None) -> bool:
    """Is the value `~m` or `~(m | y)`, for an m that has all the bits of `right`?"""
    inner = inverted_operand(value)
    if inner is None:
        return False
    if _is_within(right, inner):
        return never_undef(inner, context)
    union = as_operation(inner, op.OR)
    if union is not None:
        for operand in union.inputs:
            if _is_within(right, operand) and never_undef(operand, context):
                return True
    return False
