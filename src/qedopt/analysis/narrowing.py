"""What one compare that holds says about the known bits and the range of a value."""

from __future__ import annotations

from qedopt.analysis.conditions import Fact
from qedopt.analysis.patterns import as_integer, inverted_operand
from qedopt.domains import known_bits, known_transfer, predicates, range_transfer, ranges
from qedopt.domains.bits import is_power_of_two, mask, sign_bit, unsigned
from qedopt.domains.known_bits import KnownBits
from qedopt.domains.ranges import Range
from qedopt.domains.regions import allowed_region
from qedopt.ir import flags as fl
from qedopt.ir import intrinsics
from qedopt.ir import opcodes as op
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value


def compared_width(fact: Fact, value: Value, width: int) -> int:
    """The width at which a fact about a value of that width compares, or 0 if it is no use to integers."""
    if fact.predicate < predicates.EQ:
        return 0
    return width if fact.left is value else fact.left.type.width


def _compared_bits(predicate: int, known: KnownBits, other: KnownBits) -> KnownBits:
    if predicate == predicates.EQ:
        return known.both(other)
    if known.is_unknown() and known.width > 1 and (predicate == predicates.NE or other.is_unknown()):
        return known
    if predicate != predicates.NE:
        return known.within(allowed_region(predicate, other.to_range(predicates.is_signed(predicate))))
    if not other.is_constant() or known.conflicts(other):
        return known
    free = unsigned(~(known.off | known.on), known.width)
    return known_bits.constant(known.width, other.one ^ free) if is_power_of_two(free) else known


def bits_given(known: KnownBits, value: Value, fact: Fact, other: KnownBits) -> KnownBits:
    """Sharpen the known bits of a value, given those of the fact's right side."""
    subject = fact.left
    if subject is value or not isinstance(subject, Instruction):
        return _compared_bits(fact.predicate, known, other)
    width = known.width
    opcode = subject.opcode
    constant = as_integer(subject.inputs[-1])
    result = known_bits.unknown(other.width)
    if opcode == op.AND and constant is not None:
        result = known_bits.make(width, ~constant.signed, 0)
    result = _compared_bits(fact.predicate, result, other)
    if opcode == op.AND:
        return known.with_bits(0 if constant is None else result.off & constant.signed, result.on)
    if opcode == op.OR:
        return known.with_bits(result.off, 0 if constant is None else result.on & ~constant.signed)
    if opcode in (op.TRUNC, op.ZEXT, op.SEXT, op.PTRTOINT):
        if subject.flags & (fl.NUW | fl.NSW) and opcode == op.TRUNC:
            return known.both(known_transfer.resize(result, width, subject.flags & fl.NUW == 0))
        return known.both(known_bits.from_masks(width, result.zero, result.one))
    if constant is None or subject.inputs[0] is not value:
        return known
    if opcode == op.XOR:
        return known.both(known_bits.xor(result, known_bits.constant(width, constant.signed)))
    if opcode == op.ADD or opcode == op.SUB:
        region = allowed_region(fact.predicate, other.to_range(predicates.is_signed(fact.predicate)))
        return known.within(region.offset(-constant.signed if opcode == op.ADD else constant.signed))
    if opcode == op.UREM and is_power_of_two(constant.value):
        return known.both(known_bits.from_masks(width, result.zero & (constant.value - 1), result.one))
    if not op.is_shift(opcode) or constant.value >= width:
        return known
    if opcode == op.SHL:
        return known.both(known_bits.from_masks(width, result.zero >> constant.value, result.one >> constant.value))
    return known.both(known_bits.from_masks(width, result.off << constant.value, result.on << constant.value))


def region_given(value: Value, width: int, fact: Fact, other: Range) -> Range:
    """Where a value must lie, given the range of the fact's right side."""
    region = allowed_region(fact.predicate, other)
    subject = fact.left
    if subject is value or not isinstance(subject, Instruction):
        return region
    operation = subject.operation
    if operation == op.ADD or operation == op.SUB:
        constant = as_integer(subject.inputs[1])
        if constant is not None:
            offset = constant.signed if operation == op.ADD else -constant.signed
            region = region.offset(-offset)
            if subject.flags & fl.NSW:
                fitting = ranges.clipped(width, -sign_bit(width) - offset, mask(width - 1) - offset, True)
                region = _narrower(region, fitting)
            if subject.flags & fl.NUW and operation == op.ADD:
                region = _narrower(region, ranges.interval(width, 0, mask(width) - constant.value))
            return region
    elif inverted_operand(subject) is value:
        return ranges.interval(width, ~region.high, ~region.low)
    elif operation == op.AND:
        return ranges.interval(width, region.unsigned_min(), mask(width))
    elif operation == op.OR:
        return ranges.interval(width, 0, region.unsigned_max())
    elif operation == op.ZEXT or operation == op.SEXT:
        return range_transfer.trunc(region, width, operation == op.ZEXT, operation == op.SEXT)
    elif operation == op.TRUNC and subject.flags & (fl.NUW | fl.NSW):
        return range_transfer.zext(region, width) if subject.flags & fl.NUW else range_transfer.sext(region, width)
    elif _keeps_zero(operation) and not region.contains(0):
        return ranges.interval(width, 1, mask(width))
    return ranges.full(width)


def _narrower(region: Range, other: Range) -> Range:
    both = region.exact_intersection(other)
    return region if both is None else both


def _keeps_zero(operation: int) -> bool:
    """Does a first operand of zero give zero?"""
    return (operation >= op.MUL and operation <= op.ASHR) or operation in (op.TRUNC, op.PTRTOINT, intrinsics.CTPOP)
