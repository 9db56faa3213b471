"""Compares by range: a compare with a constant tests a range, which is pulled back through the operation under it."""

from __future__ import annotations

from typing import Final, final

from qedopt.analysis.conditions import facts_about
from qedopt.analysis.patterns import as_integer
from qedopt.analysis.range_tracking import bounds
from qedopt.domains import predicates, ranges, regions
from qedopt.domains.bits import sign_bit
from qedopt.domains.ranges import Range
from qedopt.evaluate import integers
from qedopt.ir import flags as fl
from qedopt.ir import intrinsics
from qedopt.ir import opcodes as op
from qedopt.ir.constants import ConstantInt
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value
from qedopt.passes.instcombine.value_sets import build_range_test, needs_offset, simplest_region
from qedopt.passes.worklist import Worklist

# The searches below take a step for each bit.
_MAX_WIDTH: Final = 256


def combine_compare_by_range(worklist: Worklist, compare: Instruction) -> Value | None:
    constant = as_integer(compare.inputs[1])
    if constant is None or compare.use_count == 0 or constant.type.width > _MAX_WIDTH:
        return None
    operand = compare.inputs[0]
    is_equality = predicates.is_equality(compare.predicate)
    if isinstance(operand, Instruction) and _may_pull_back(operand):
        result = _pull_back(worklist, compare, operand, constant)
        if result is not None:
            return worklist.did("icmp_by_range", result)
    return None if is_equality else _sharpen(worklist, compare, constant)


def _may_pull_back(operation: Instruction) -> bool:
    if operation.opcode != op.CALL and not op.is_integer_binary(operation.opcode):
        return False
    return len(operation.inputs) >= 2 and (operation.inputs[0].is_constant or operation.inputs[1].is_constant)


def _sharpen(worklist: Worklist, compare: Instruction, constant: ConstantInt) -> Value | None:
    """To an equality, if just one of the possible values passes, or just one fails."""
    value = compare.inputs[0]
    user = compare.sole_user()
    if user is not None and user.opcode == op.SELECT and (user.inputs[1] is value or user.inputs[2] is value):
        return None
    is_signed = predicates.is_signed(compare.predicate)
    if facts_about(value, compare) is None:
        possible = worklist.bindings.known_bits(value).to_range(is_signed)
    else:
        possible = worklist.bindings.bounds(value, is_signed)
    if possible.is_full:
        return None
    region = regions.exact_region(compare.predicate, constant.value, constant.type.width)
    # A branch on the sign is cheaper than one on equality.
    if user is not None and user.opcode == op.BR and region.size() == sign_bit(region.width):
        return None
    simplest = simplest_region(region, possible)
    if simplest == region:
        return None
    return worklist.did("icmp_sharpen", build_range_test(worklist.builder(compare), value, simplest))


def _pull_back(worklist: Worklist, compare: Instruction, operation: Instruction, bound: ConstantInt) -> Value | None:
    constant_first = operation.inputs[0].is_constant
    constant = as_integer(operation.inputs[0 if constant_first else 1])
    value = operation.inputs[1 if constant_first else 0]
    if constant is None or value.type is not operation.type:
        return None
    region = regions.exact_region(compare.predicate, bound.value, bound.type.width)
    opcode = operation.opcode
    found: Range | None = None
    if opcode == (op.SUB if constant_first else op.ADD):
        if predicates.is_equality(compare.predicate):
            return None
        found = _before_sum(operation, constant, region, compare)
        if needs_offset(found) and not _has_better_offset(found, operation, compare):
            return None
    elif not constant_first:
        found = _before_monotonic(operation, constant, region)
    elif opcode == op.SHL or opcode == op.LSHR or opcode == op.ASHR:
        found = _shift_amounts(operation, constant, region)
    if found is None or (operation.use_count > 1 and needs_offset(found)):
        return None
    return build_range_test(worklist.builder(compare), value, found)


def _before_sum(operation: Instruction, constant: ConstantInt, region: Range, compare: Instruction) -> Range:
    """The x for which `x + C`, or `C - x`, is in the region."""
    width = region.width
    is_add = operation.opcode == op.ADD
    number = constant.signed
    found = region.offset(-number) if is_add else ranges.interval(width, number - region.high, number - region.low)
    for is_signed in [False, True]:
        if needs_offset(found) and operation.flags & (fl.NSW if is_signed else fl.NUW):
            number = constant.signed if is_signed else constant.value
            low = ranges.least(width, is_signed)
            high = ranges.greatest(width, is_signed)
            start = low - number if is_add else number - high
            found = simplest_region(found, ranges.clipped(width, start, start + high - low, is_signed))
    if needs_offset(found):
        found = simplest_region(found, bounds(operation.inputs[0 if is_add else 1], False, compare))
    return found


def _has_better_offset(region: Range, operation: Instruction, compare: Instruction) -> bool:
    """The canonical range test is a mask if it can be, and else `ult` of a sum."""
    if predicates.is_signed(compare.predicate):
        return False
    if operation.opcode == op.SUB or compare.predicate == predicates.UGT:
        return True
    for block in [region, region.complement()]:
        if block.size().bit_count() == 1 and block.low % block.size() == 0:
            return True
    return False


def _shift_amounts(shift: Instruction, constant: ConstantInt, region: Range) -> Range | None:
    """The amounts by which the constant is shifted into the region, if they are a range."""
    width = region.width
    # Each is the first amount of a run that all pass, or all fail.
    starts: list[int] = []
    first_passes = passes = False
    last = 0
    for amount in range(width):
        result = integers.binary(shift.opcode, shift.flags, constant.value, amount, width)
        if result < 0:
            break
        last = amount
        if amount == 0:
            first_passes = passes = region.contains(result)
        elif region.contains(result) != passes:
            passes = not passes
            starts.append(amount)
    if len(starts) > 2:
        return None
    others = ranges.empty(width)
    if starts:
        others = ranges.half_open(width, starts[0], starts[1] if len(starts) == 2 else 0)
    return simplest_region(others.complement() if first_passes else others, ranges.interval(width, 0, last))


@final
class _Monotonic:
    """An operation with a constant, on unbounded integers. It never falls as x rises, or with `falls`, never rises."""

    def __init__(self, operation: int, constant: ConstantInt, is_signed: bool) -> None:
        self.operation = operation
        self.width = constant.type.width
        self.number = constant.signed if is_signed else constant.value
        self.least = ranges.least(self.width, is_signed)
        self.greatest = ranges.greatest(self.width, is_signed)
        self.falls = self.number < 0 and (operation == op.MUL or operation == op.SDIV)

    def at(self, x: int) -> int:
        number = self.number
        match self.operation:
            case op.MUL:
                return x * number
            case op.SHL:
                return x << number
            case op.UDIV | op.SDIV:
                quotient = abs(x) // abs(number)
                return quotient if (x < 0) == (number < 0) else -quotient
            case intrinsics.UMIN | intrinsics.SMIN:
                return min(x, number)
            case intrinsics.UMAX | intrinsics.SMAX:
                return max(x, number)
            case intrinsics.UADD_SAT | intrinsics.SADD_SAT:
                return max(self.least, min(x + number, self.greatest))
        return max(self.least, min(x - number, self.greatest))

    def _first_reaching(self, target: int) -> int:
        low = self.least
        high = self.greatest + 1
        while low < high:
            middle = (low + high) >> 1
            if self.at(middle) <= target if self.falls else self.at(middle) >= target:
                high = middle
            else:
                low = middle + 1
        return low

    def giving(self, low: int, high: int) -> Range:
        """The x whose results are from `low` to `high`."""
        first = self._first_reaching(high if self.falls else low)
        return ranges.interval(self.width, first, self._first_reaching(low - 1 if self.falls else high + 1) - 1)


def _before_monotonic(operation: Instruction, constant: ConstantInt, region: Range) -> Range | None:
    code = operation.operation
    match code:
        case op.MUL | op.SHL:
            if operation.flags == 0 or (code == op.SHL and constant.value >= region.width - 1):
                return None
            is_signed = operation.flags & fl.NUW == 0
        case op.UDIV | op.SDIV:
            if constant.value == 0:
                return None
            is_signed = code == op.SDIV
        case intrinsics.UMIN | intrinsics.UMAX | intrinsics.UADD_SAT | intrinsics.USUB_SAT:
            is_signed = False
        case intrinsics.SMIN | intrinsics.SMAX | intrinsics.SADD_SAT | intrinsics.SSUB_SAT:
            is_signed = True
        case _:
            return None
    if region.is_full or region.is_empty():
        return None
    function = _Monotonic(code, constant, is_signed)
    wraps = region.wraps_signed() if is_signed else region.wraps_unsigned()
    run = region.complement() if wraps else region
    found = function.giving(run.minimum(is_signed), run.maximum(is_signed))
    return simplest_region(found.complement() if wraps else found, function.giving(function.least, function.greatest))
