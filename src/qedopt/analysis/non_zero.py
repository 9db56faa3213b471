"""Whether a value is never zero or null, and whether two values never agree. Each question leads to the other."""

from __future__ import annotations

from typing import Final

from mypy_extensions import i64

from qedopt.analysis.bit_tracking import bits_of, place_of
from qedopt.analysis.conditions import MAX_DEPTH, Fact, facts_about
from qedopt.analysis.declared import common_width, declared_ranges, layout_of, null_is_valid, width_of
from qedopt.analysis.definedness import never_undef
from qedopt.analysis.patterns import as_integer, as_operation, checked_call, checked_opcode, other_operand
from qedopt.analysis.pointers import (
    cannot_share_an_address,
    is_declared_non_null,
    is_own_object,
    is_used_as_non_null,
    split_pointer,
)
from qedopt.analysis.range_tracking import range_of, region_from
from qedopt.analysis.sources import ALL_LANES, Recurrence, Source, constant_lanes, recurrence, source, source_count
from qedopt.domains import predicates
from qedopt.ir import constants, intrinsics
from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir.constants import ConstantAggregate, ConstantExpression, ConstantInt, Poison
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value

_NO_WRAP: Final = fl.NUW | fl.NSW
_MAX_INCOMING: Final = 8


def is_non_zero(value: Value, context: Instruction | None = None) -> bool:
    """No lane of an integer is zero, and no lane of a pointer is null."""
    return non_zero(value, width_of(value, context), ALL_LANES, place_of(value, context), 0)


def is_non_null(pointer: Value, context: Instruction | None = None) -> bool:
    return is_non_zero(pointer, context)


def never_equal(left: Value, right: Value, context: Instruction | None = None, same_undef: bool = False) -> bool:
    """They differ in every lane in which neither is poison.

    With `same_undef`, a value that both are made from may be taken to read the same in both. That is enough
    to replace a compare of the two by its answer, and for nothing else.
    """
    return _differ(left, right, common_width(left, right, context), context, 0, same_undef)


def reads_alike(value: Value, context: Instruction | None, same_undef: bool) -> bool:
    """May two uses of the value be taken to see the same bits?"""
    return same_undef or never_undef(value, context)


def non_zero(value: Value, width: int, lanes: int, context: Instruction | None, depth: i64) -> bool:
    if non_zero_by_shape(value, width, lanes, context, depth):
        return True
    if not isinstance(value, Instruction) or depth >= MAX_DEPTH or value.type.is_pointer:
        return False
    if value.opcode in (op.LOAD, op.ZEXT, op.SEXT, op.SELECT) or op.is_call(value.operation):
        return False
    if depth:
        depth = max(depth, MAX_DEPTH - 3)
    if bits_of(value, width, lanes, context, depth).is_non_zero():
        return True
    return not range_of(value, width, lanes, context, depth).contains(0)


def non_zero_by_shape(value: Value, width: int, lanes: int, context: Instruction | None, depth: i64) -> bool:
    """What the value's own known bits and range would not show."""
    if value.is_constant:
        return _constant_is_non_zero(value, width, lanes, context, depth)
    if value.type.is_pointer:
        if is_declared_non_null(value, context):
            return True
        if context is not None and (depth == 0 or value.use_count > 1) and is_used_as_non_null(value, context):
            return True
    else:
        regions = declared_ranges(value)
        if regions is not None and not any(region.contains(0) for region in regions):
            return True
    if _excludes_zero(facts_about(value, context, depth), value, width, context, depth):
        return True
    if not isinstance(value, Instruction) or depth >= MAX_DEPTH or value.opcode == op.LOAD:
        return False
    cycle = recurrence(value, lanes, depth)
    if cycle is not None:
        return _source_is_non_zero(cycle.start, width) and _stays_non_zero(cycle, width, lanes)
    count = source_count(value)
    if count == 0:
        return _result_is_non_zero(value, width, lanes, context, depth + 1)
    for index in range(count):
        origin = source(value, index, lanes, context, depth)
        if origin is not None and not _source_is_non_zero(origin, width):
            return False
    return True


def _constant_is_non_zero(value: Value, width: int, lanes: int, context: Instruction | None, depth: i64) -> bool:
    if isinstance(value, ConstantInt):
        return value.signed != 0
    if isinstance(value, ConstantAggregate):
        return all(
            _constant_is_non_zero(lane, width, ALL_LANES, context, depth) for lane in constant_lanes(value, lanes)
        )
    if not isinstance(value, ConstantExpression):
        return isinstance(value, Poison) or (value.type.is_pointer and is_declared_non_null(value, context))
    if depth >= MAX_DEPTH:
        return False
    operand = value.operands[0]
    if value.opcode == op.GETELEMENTPTR and _cannot_reach_null(value.flags, value, context):
        return _constant_is_non_zero(operand, width, ALL_LANES, context, depth + 1)
    if value.opcode == op.PTRTOINT and layout_of(operand, context) is not None and width_of(operand, context) <= width:
        return _constant_is_non_zero(operand, width_of(operand, context), lanes, context, depth + 1)
    return bits_of(value, width, lanes, context, depth).is_non_zero()


def _cannot_reach_null(flags: int, address: Value, context: Instruction | None) -> bool:
    """Is a getelementptr with these flags null only if its base is null and its offset zero?"""
    return flags & fl.NUW != 0 or (flags & fl.INBOUNDS != 0 and not null_is_valid(address, context))


def _excludes_zero(facts: list[Fact] | None, value: Value, width: int, context: Instruction | None, depth: i64) -> bool:
    if facts is not None:
        for fact in facts:
            if fact.predicate == predicates.NE and fact.left is value and constants.is_zero(fact.right):
                return True
            if not region_from(fact, value, width, context, depth).contains(0):
                return True
    return False


def _source_is_non_zero(origin: Source, width: int) -> bool:
    if _excludes_zero(origin.facts, origin.value, width, origin.context, min(origin.depth, MAX_DEPTH)):
        return True
    return non_zero(origin.value, width, origin.lanes, origin.context, origin.depth)


def _stays_non_zero(cycle: Recurrence, width: int, lanes: int) -> bool:
    update = cycle.update
    operation = update.operation
    flags = update.flags
    if _excludes_zero(cycle.facts, update, width, None, MAX_DEPTH):
        return True
    if operation == op.GETELEMENTPTR:
        return _cannot_reach_null(flags, update, None)
    if (operation == op.MUL and flags & _NO_WRAP) or intrinsics.is_min_or_max(operation):
        return non_zero(cycle.step, width, lanes, update, cycle.start.depth)
    if operation == op.SHL:
        return flags & _NO_WRAP != 0
    return operation == op.OR or flags & fl.EXACT != 0 or (operation == op.ADD and flags & fl.NUW != 0)


def _result_is_non_zero(
    instruction: Instruction, width: int, lanes: int, context: Instruction | None, depth: i64
) -> bool:
    operation = instruction.operation
    operands = instruction.inputs
    flags = instruction.flags
    if operation == op.GETELEMENTPTR:
        return _address_is_non_null(instruction, width, lanes, context, depth)
    if op.is_cast(operation):
        return _cast_is_non_zero(instruction, width, lanes, context, depth)
    if operation in (intrinsics.ABS, intrinsics.BSWAP, intrinsics.BITREVERSE, intrinsics.CTPOP) or flags & fl.EXACT:
        return non_zero(operands[0], width, lanes, context, depth)
    if operation == intrinsics.SSHL_SAT or operation == intrinsics.USHL_SAT or (operation == op.SHL and flags):
        return non_zero(operands[0], width, lanes, context, depth)
    if operation == intrinsics.REDUCE_OR:
        return non_zero(operands[0], width, ALL_LANES, context, depth)
    if operation == intrinsics.FSHL or operation == intrinsics.FSHR:
        is_rotation = operands[0] is operands[1] and never_undef(operands[0], context)
        return is_rotation and non_zero(operands[0], width, lanes, context, depth)
    if operation in (op.SUB, op.XOR, intrinsics.SSUB_SAT, intrinsics.SCMP, intrinsics.UCMP):
        # The greatest signed i1 is zero, and 0 - -1 saturates to it.
        if operation == intrinsics.SSUB_SAT and width == 1:
            return False
        if constants.is_zero(operands[0]):
            return non_zero(operands[1], operands[1].type.width, lanes, context, depth)
        if _flags_zero(operands[0], operands[1]) or _flags_zero(operands[1], operands[0]):
            return never_undef(operands[0], context) and never_undef(operands[1], context)
        return _differ(operands[0], operands[1], operands[0].type.width, context, depth, False)
    if operation == op.EXTRACTVALUE:
        call = checked_call(instruction)
        if call is None:
            return False
        if checked_opcode(call.operation) == op.SUB:
            return _differ(call.inputs[0], call.inputs[1], width, context, depth, False)
        return _combination_is_non_zero(call, checked_opcode(call.operation), width, lanes, context, depth)
    if op.is_shift(operation):
        return _loses_no_bit(instruction, width, lanes, context, depth) and non_zero(
            operands[0], width, lanes, context, depth
        )
    if operation in (op.ADD, op.OR, op.MUL, intrinsics.SADD_SAT, intrinsics.UADD_SAT) or intrinsics.is_min_or_max(
        operation
    ):
        return _combination_is_non_zero(instruction, operation, width, lanes, context, depth)
    return False


def _loses_no_bit(shift: Instruction, width: int, lanes: int, context: Instruction | None, depth: i64) -> bool:
    """Does it leave a set bit set?"""
    known = bits_of(shift.inputs[0], width, lanes, context, depth)
    if shift.opcode == op.SHL:
        room = max(known.min_leading_zeros(), width - 1 - known.max_trailing_zeros())
    else:
        room = max(known.min_trailing_zeros(), known.one.bit_length() - 1)
    if room == 0 or room == width - 1:
        return room == width - 1
    return range_of(shift.inputs[1], width, lanes, context, depth).unsigned_max() <= room


def _combination_is_non_zero(
    instruction: Instruction, operation: int, width: int, lanes: int, context: Instruction | None, depth: i64
) -> bool:
    first = instruction.inputs[0]
    second = instruction.inputs[1]
    if operation in (op.ADD, op.OR, intrinsics.UADD_SAT, intrinsics.UMAX) and (
        _flags_zero(first, second) or _flags_zero(second, first)
    ):
        return never_undef(first, context) and never_undef(second, context)
    right_is_non_zero = non_zero(second, width, lanes, context, depth)
    if operation == op.MUL or operation in (intrinsics.UMIN, intrinsics.SMIN, intrinsics.SMAX):
        if not right_is_non_zero or not non_zero(first, width, lanes, context, depth):
            return False
        if operation != op.MUL or instruction.flags & _NO_WRAP:
            return True
        zeros = min(width - 1, bits_of(first, width, lanes, context, depth).max_trailing_zeros())
        return zeros + min(width - 1, bits_of(second, width, lanes, context, depth).max_trailing_zeros()) < width
    if (operation == op.ADD and instruction.flags & fl.NUW == 0) or operation == intrinsics.SADD_SAT:
        if not bits_of(second, width, lanes, context, depth).is_non_negative():
            return False
        if not bits_of(first, width, lanes, context, depth).is_non_negative():
            return False
    return right_is_non_zero or non_zero(first, width, lanes, context, depth)


def _flags_zero(value: Value, flag: Value) -> bool:
    """Is `flag` an extension of `value == 0`?"""
    if not isinstance(flag, Instruction) or (flag.opcode != op.ZEXT and flag.opcode != op.SEXT):
        return False
    test = as_operation(flag.inputs[0], op.ICMP)
    if test is None or test.predicate != predicates.EQ:
        return False
    return test.inputs[0] is value and constants.is_zero(test.inputs[1])


def _cast_is_non_zero(cast: Instruction, width: int, lanes: int, context: Instruction | None, depth: i64) -> bool:
    operand = cast.inputs[0]
    if not (operand.type.is_integer or operand.type.is_pointer) or cast.opcode == op.ADDRSPACECAST:
        return False
    operand_width = width_of(operand, cast)
    if cast.opcode == op.BITCAST:
        return width % operand_width == 0 and non_zero(operand, operand_width, ALL_LANES, context, depth)
    keeps_all = operand_width <= width or cast.flags & _NO_WRAP != 0
    return keeps_all and non_zero(operand, operand_width, lanes, context, depth)


def _address_is_non_null(address: Instruction, width: int, lanes: int, context: Instruction | None, depth: i64) -> bool:
    if not _cannot_reach_null(address.flags, address, context) or not address.is_attached:
        return False
    layout = address.layout
    base = address.inputs[0]
    offset = layout.constant_offset(address.element_type, address.inputs)
    if offset is not None and offset != 0:
        return True
    if non_zero(base, width, lanes if base.type.is_vector else ALL_LANES, context, depth):
        return True
    if len(address.inputs) != 2 or layout.size(address.element_type) == 0:
        return False
    index = address.inputs[1]
    return non_zero(index, index.type.width, ALL_LANES, context, depth)


def _differ(left: Value, right: Value, width: int, context: Instruction | None, depth: i64, same_undef: bool) -> bool:
    if left is right:
        return False
    if constants.is_zero(right) or constants.is_zero(left):
        return non_zero(left if constants.is_zero(right) else right, width, ALL_LANES, context, depth)
    if differ_by_shape(left, right, width, context, depth, same_undef):
        return True
    if depth:
        depth = max(depth, MAX_DEPTH - 2)
    known = bits_of(right, width, ALL_LANES, context, depth)
    if not known.is_unknown() and known.conflicts(bits_of(left, width, ALL_LANES, context, depth)):
        return True
    region = range_of(right, width, ALL_LANES, context, depth)
    return not region.is_full and not region.overlaps(range_of(left, width, ALL_LANES, context, depth))


def differ_by_shape(
    left: Value, right: Value, width: int, context: Instruction | None, depth: i64, same_undef: bool
) -> bool:
    """What the two values' own known bits and ranges would not show."""
    if depth >= MAX_DEPTH:
        return False
    facts = facts_about(left, context, depth)
    if facts is not None:
        for fact in facts:
            if fact.left is left and fact.right is right and not predicates.outcomes(fact.predicate) & predicates.EQUAL:
                return True
    if left.type.is_pointer and _offsets_differ(left, right, context, same_undef):
        return True
    if isinstance(left, Instruction) and isinstance(right, Instruction) and left.operation == right.operation:
        if left.opcode == op.PHI:
            return _phis_differ(left, right, width, depth, same_undef)
        if left.opcode == op.SELECT and left.inputs[0] is right.inputs[0]:
            if reads_alike(left.inputs[0], context, same_undef):
                if _differ(left.inputs[1], right.inputs[1], width, context, depth + 2, same_undef):
                    return _differ(left.inputs[2], right.inputs[2], width, context, depth + 2, same_undef)
        inputs = _injective_inputs(left, right, context, same_undef)
        if inputs is not None:
            return _differ(
                inputs[0], inputs[1], common_width(inputs[0], inputs[1], left), context, depth + 1, same_undef
            )
    if _departs_from(left, right, width, context, depth, same_undef):
        return True
    return _departs_from(right, left, width, context, depth, same_undef)


def _offsets_differ(left: Value, right: Value, context: Instruction | None, same_undef: bool) -> bool:
    layout = layout_of(left, context)
    if layout is None:
        return False
    left_base, left_offset = split_pointer(left, layout)
    right_base, right_offset = split_pointer(right, layout)
    if left_base is right_base:
        return left_offset != right_offset and reads_alike(left_base, context, same_undef)
    if not (is_own_object(left_base, left_offset) and is_own_object(right_base, right_offset)):
        return False
    return cannot_share_an_address(left_base, right_base)


def _injective_inputs(
    left: Instruction, right: Instruction, context: Instruction | None, same_undef: bool
) -> list[Value] | None:
    """Two values that differ only if the results do, since both results are one injective function of them."""
    operation = left.operation
    flags = left.flags & right.flags
    if operation in (op.ZEXT, op.SEXT, op.PTRTOINT, intrinsics.BSWAP, intrinsics.BITREVERSE):
        first = left.inputs[0]
        second = right.inputs[0]
        return [first, second] if first.type is second.type and width_of(first, left) <= left.type.width else None
    if not op.is_integer_binary(operation):
        return None
    factor = as_integer(left.inputs[1])
    either_side = operation in (op.ADD, op.SUB, op.XOR) or flags & fl.DISJOINT != 0
    if operation == op.MUL:
        if factor is None or factor.value == 0 or not (flags & _NO_WRAP or factor.value & 1):
            return None
    elif not either_side and not flags:
        return None
    for left_index in range(0 if either_side else 1, 2):
        shared = left.inputs[left_index]
        for right_index in range(2):
            if right.inputs[right_index] is shared and (left_index == right_index or op.is_commutative(operation)):
                if reads_alike(shared, context, same_undef):
                    return [left.inputs[1 - left_index], right.inputs[1 - right_index]]
    return None


def _phis_differ(left: Instruction, right: Instruction, width: int, depth: i64, same_undef: bool) -> bool:
    if left.block is not right.block or len(left.inputs) > _MAX_INCOMING or len(left.inputs) != len(right.inputs):
        return False
    for index, block in enumerate(left.incoming):
        first = left.inputs[index]
        second = right.incoming_value(block)
        # By induction: what differed on the last round still does after one injective function.
        if isinstance(first, Instruction) and isinstance(second, Instruction) and first.operation == second.operation:
            inputs = _injective_inputs(first, second, None, same_undef)
            if inputs is not None and inputs[0] is left and inputs[1] is right:
                continue
        if not _differ(first, second, width, block.last, max(depth + 2, MAX_DEPTH - 2), same_undef):
            return False
    return True


def _departs_from(
    value: Value, base: Value, width: int, context: Instruction | None, depth: i64, same_undef: bool
) -> bool:
    """Is the value the base changed in a way that cannot leave it the same, or a choice of others than the base?"""
    if not isinstance(value, Instruction):
        return False
    opcode = value.opcode
    operands = value.inputs
    if opcode == op.SELECT:
        if not _differ(operands[1], base, width, context, depth + 2, same_undef):
            return False
        return _differ(operands[2], base, width, context, depth + 2, same_undef)
    if not op.is_integer_binary(opcode):
        return False
    if opcode == op.UREM and operands[1] is base:
        return reads_alike(base, context, same_undef)
    change = other_operand(value, base) if op.is_commutative(opcode) or operands[0] is base else None
    if change is None or not reads_alike(base, context, same_undef):
        return False
    if opcode in (op.ADD, op.SUB, op.XOR) or value.flags & fl.DISJOINT:
        return non_zero(change, width, ALL_LANES, context, depth + 1)
    if opcode == op.MUL:
        moves = value.flags & _NO_WRAP != 0 and not range_of(change, width, ALL_LANES, context, depth + 1).contains(1)
    elif opcode == op.UDIV:
        moves = not range_of(change, width, ALL_LANES, context, depth + 1).contains(1)
    else:
        moves = (opcode == op.SHL or opcode == op.LSHR) and non_zero(change, width, ALL_LANES, context, depth + 1)
    return moves and non_zero(base, width, ALL_LANES, context, depth + 1)
