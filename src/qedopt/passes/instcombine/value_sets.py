"""A condition as the set of values that pass it: a range, or a pattern of bits. And the way back to instructions."""

from __future__ import annotations

from typing import final

from qedopt.analysis.patterns import as_integer, as_operation, checked_call, checked_opcode, inverted_operand
from qedopt.domains import predicates, ranges, regions
from qedopt.domains.bits import is_power_of_two, mask, sign_bit
from qedopt.domains.ranges import Range
from qedopt.ir import constants, intrinsics, types
from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir.builder import Builder
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value


@final
class RangeTest:
    def __init__(self, value: Value, region: Range) -> None:
        self.value = value
        self.region = region

    def without_offset(self) -> RangeTest:
        """The same test of x, if the value is x plus a constant, or x under a mask of its high bits."""
        value = self.value
        call = checked_call(value) if isinstance(value, Instruction) and value.opcode == op.EXTRACTVALUE else None
        step = None if call is None else _checked_step(call)
        if call is not None and step is not None:
            return RangeTest(call.inputs[0], self.region.offset(-step))
        if isinstance(value, Instruction) and (value.opcode == op.ADD or value.opcode == op.AND):
            constant = as_integer(value.inputs[1])
            if constant is not None and value.opcode == op.ADD:
                return RangeTest(value.inputs[0], self.region.offset(-constant.signed))
            if constant is not None and is_power_of_two(-constant.signed):
                return RangeTest(value.inputs[0], _rounded_up(self.region, -constant.signed))
        return self


def _is_signed(call: Instruction) -> bool:
    return call.operation == intrinsics.SADD_WITH_OVERFLOW or call.operation == intrinsics.SSUB_WITH_OVERFLOW


def _checked_step(call: Instruction) -> int | None:
    """The constant that a `with.overflow` call adds, in its own signedness."""
    if not intrinsics.is_with_overflow(call.operation) or checked_opcode(call.operation) == op.MUL:
        return None
    constant = as_integer(call.inputs[1])
    if constant is None:
        return None
    number = constant.signed if _is_signed(call) else constant.value
    return number if checked_opcode(call.operation) == op.ADD else -number


def _overflow_test(flag: Instruction, truth: bool) -> RangeTest | None:
    call = flag.inputs[0]
    step = _checked_step(call) if isinstance(call, Instruction) and flag.indices[0] == 1 else None
    if step is None or not isinstance(call, Instruction):
        return None
    width = call.inputs[0].type.width
    is_signed = _is_signed(call)
    low = ranges.least(width, is_signed) - step
    fitting = ranges.clipped(width, low, low + mask(width), is_signed)
    return RangeTest(call.inputs[0], fitting.complement() if truth else fitting)


def _rounded_up(region: Range, step: int) -> Range:
    """The values that are in the region once rounded down to a multiple of the step."""
    return ranges.interval(region.width, (region.low + step - 1) & -step, region.high | (step - 1))


@final
class BitTest:
    """`value & selected == expected`, or with `is_equal` false, its opposite."""

    def __init__(self, value: Value, selected: int, expected: int, is_equal: bool) -> None:
        self.value = value
        self.selected = selected
        self.expected = expected
        self.is_equal = is_equal
        if not is_equal and is_power_of_two(selected):
            self.expected = expected ^ selected
            self.is_equal = True

    def opposite(self) -> BitTest:
        return BitTest(self.value, self.selected, self.expected, not self.is_equal)

    def widened(self) -> BitTest:
        """The same test of x, if the value is a field of x."""
        whole, start = as_field(self.value)
        if (self.selected << start).bit_length() > whole.type.width:
            return self
        return BitTest(whole, self.selected << start, self.expected << start, self.is_equal)

    def as_range(self) -> Range | None:
        width = self.value.type.width
        size = -self.selected & mask(width)
        if not is_power_of_two(size):
            return None
        block = ranges.interval(width, self.expected, self.expected + size - 1)
        return block if self.is_equal else block.complement()


def as_field(value: Value) -> tuple[Value, int]:
    """x and C, where the value is `trunc (lshr x, C)`, with or without either operation."""
    cast = as_operation(value, op.TRUNC)
    value = value if cast is None else cast.inputs[0]
    shift = as_operation(value, op.LSHR)
    amount = None if shift is None else as_integer(shift.inputs[1])
    if shift is None or amount is None or amount.value >= value.type.width:
        return value, 0
    return shift.inputs[0], amount.value


def as_range_test(condition: Value, truth: bool) -> RangeTest | None:
    """What it says that the condition has that value. Flags only add poison, so they are left out."""
    inner = inverted_operand(condition)
    if inner is not None:
        condition = inner
        truth = not truth
    if not isinstance(condition, Instruction):
        return None
    if condition.opcode == op.EXTRACTVALUE:
        return _overflow_test(condition, truth)
    if condition.opcode == op.TRUNC and condition.flags & (fl.NUW | fl.NSW):
        wide = condition.inputs[0]
        return RangeTest(wide, regions.exact_region(predicates.NE if truth else predicates.EQ, 0, wide.type.width))
    constant = as_integer(condition.inputs[1]) if condition.opcode == op.ICMP else None
    if constant is None:
        return None
    predicate = condition.predicate if truth else predicates.inverse(condition.predicate)
    return RangeTest(condition.inputs[0], regions.exact_region(predicate, constant.value, constant.type.width))


def _is_aligned_block(region: Range) -> bool:
    size = region.size()
    return not region.is_full and is_power_of_two(size) and region.low & (size - 1) == 0


def as_bit_test(condition: Value, truth: bool) -> BitTest | None:
    inner = inverted_operand(condition)
    cast = as_operation(condition if inner is None else inner, op.TRUNC)
    if cast is not None:
        return BitTest(cast.inputs[0], 1, 1, truth == (inner is None))
    test = as_range_test(condition, truth)
    if test is None:
        return None
    is_equal = _is_aligned_block(test.region)
    block = test.region if is_equal else test.region.complement()
    if not _is_aligned_block(block):
        return None
    value = test.value
    selected = -block.size() & mask(block.width)
    masking = as_operation(value, op.AND)
    constant = None if masking is None else as_integer(masking.inputs[1])
    if masking is not None and constant is not None:
        value = masking.inputs[0]
        selected &= constant.value
    return None if block.lower & ~selected else BitTest(value, selected, block.lower, is_equal)


def needs_offset(region: Range) -> bool:
    return regions.as_compare(region)[2] != 0


def simplest_region(region: Range, possible: Range) -> Range:
    """A region that agrees with the given one on the possible values, and that one compare tests if there is such."""
    passing = region.intersection(possible)
    failing = region.complement().intersection(possible)
    if passing.is_empty() or passing.is_constant():
        return passing
    if failing.is_empty() or failing.is_constant():
        return failing.complement()
    if needs_offset(region):
        width = region.width
        for end in [0, sign_bit(width)]:
            for candidate in [ranges.half_open(width, end, passing.upper), ranges.half_open(width, passing.lower, end)]:
                if candidate.includes(passing) and not candidate.overlaps(failing):
                    return candidate
    return region


def _with_constant(builder: Builder, opcode: int, value: Value, number: int) -> Value:
    """The operation, or an earlier one of the block that is the same and has no flags."""
    constant = constants.integer(value.type, number)
    place = builder.before
    for index in range(0 if value.is_constant else 8):
        user = value.user_entry(index)
        if user is None or place is None:
            break
        if user.opcode == opcode and user.flags == 0 and user.is_attached and user.block is place.block:
            if user.inputs[0] is value and user.inputs[1] is constant and user.comes_before(place):
                return user
    return builder.binary(opcode, value, constant)


def build_bit_test(builder: Builder, test: BitTest) -> Value:
    value = test.value
    if test.selected != mask(value.type.width):
        value = _with_constant(builder, op.AND, value, test.selected)
    predicate = predicates.EQ if test.is_equal else predicates.NE
    return builder.compare(predicate, value, constants.integer(value.type, test.expected))


def build_range_test(builder: Builder, value: Value, region: Range) -> Value:
    if region.is_full or region.is_empty():
        return constants.boolean(value.type.with_scalar(types.I1), region.is_full)
    predicate, bound, offset = regions.as_compare(region)
    if offset != 0:
        is_equal = _is_aligned_block(region)
        block = region if is_equal else region.complement()
        if _is_aligned_block(block):
            return build_bit_test(builder, BitTest(value, -block.size() & mask(block.width), block.lower, is_equal))
        value = _with_constant(builder, op.ADD, value, offset)
    return builder.compare(predicate, value, constants.integer(value.type, bound))
