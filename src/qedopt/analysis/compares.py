"""Deciding an icmp, and whether one condition implies another.

`same_undef` is explained at `never_equal`: pass it only to replace the condition itself by the answer.
"""

from __future__ import annotations

from typing import Final

from mypy_extensions import i32, i64

from qedopt.analysis.bit_tracking import bits_of
from qedopt.analysis.conditions import MAX_DEPTH, Fact, facts_about, truth_at, with_fact
from qedopt.analysis.declared import common_width
from qedopt.analysis.definedness import never_undef, propagates_poison
from qedopt.analysis.narrowing import bits_given, compared_width
from qedopt.analysis.non_zero import differ_by_shape, is_non_zero, non_zero_by_shape, reads_alike
from qedopt.analysis.patterns import (
    as_integer,
    as_operation,
    extreme_of_select,
    inverted_operand,
    negated_operand,
    other_operand,
    overflowing_product,
    second_condition,
    split_offset,
)
from qedopt.analysis.range_tracking import bounded, range_of, region_from
from qedopt.analysis.sources import ALL_LANES, update_index
from qedopt.domains import known_bits, known_transfer, predicates, range_transfer, ranges, regions
from qedopt.domains.predicates import EQ, EQUAL, GREATER, LESS
from qedopt.ir import constants, intrinsics
from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value

_ANY_OUTCOME: Final = LESS | EQUAL | GREATER
_MAX_ORDER_DEPTH: Final = 2
_MAX_NESTING: Final = 4
_INNER_DEPTH: Final = 3
_MAX_REREAD_DEPTH: Final = _MAX_NESTING + _MAX_ORDER_DEPTH + 2


def decide_icmp(
    predicate: int, left: Value, right: Value, context: Instruction | None = None, same_undef: bool = False
) -> bool | None:
    """The answer in every lane in which neither operand is poison, or None if it is not known."""
    return _decide(predicate, left, right, context, 0, same_undef)


def decide_icmp_by_shape(predicate: int, left: Value, right: Value, context: Instruction | None) -> bool | None:
    """The rest of `decide_icmp`, for a caller that has compared the bounds of the operands in vain."""
    return _decide(predicate, left, right, context, 0, False, False)


def _decide(
    predicate: int,
    left: Value,
    right: Value,
    context: Instruction | None,
    depth: i64,
    same_undef: bool,
    by_bounds: bool = True,
) -> bool | None:
    if left is right and reads_alike(left, context, same_undef):
        return predicates.outcomes(predicate) & EQUAL != 0
    if left.is_constant and not right.is_constant:
        return _decide(predicates.swapped(predicate), right, left, context, depth, same_undef, by_bounds)
    answer = _decide_directly(predicate, left, right, context, depth, same_undef, by_bounds)
    if answer is not None or depth > 0 or not isinstance(left, Instruction):
        return answer
    if left.opcode == op.SELECT:
        answer = _decide_for_arm(predicate, left, True, right, context, same_undef)
        if answer is None:
            return None
        other = _decide_for_arm(predicate, left, False, right, context, same_undef)
        return answer if other is not None and other == answer else None
    if (left.opcode == op.ZEXT or left.opcode == op.SEXT) and isinstance(right, Instruction):
        if right.opcode == left.opcode and left.inputs[0].type is right.inputs[0].type:
            narrow = predicates.to_unsigned(predicate) if left.opcode == op.ZEXT else predicate
            return _decide(narrow, left.inputs[0], right.inputs[0], context, _INNER_DEPTH, same_undef)
    return None


def _decide_for_arm(
    predicate: int, select: Instruction, truth: bool, right: Value, context: Instruction | None, same_undef: bool
) -> bool | None:
    arm = select.inputs[1 if truth else 2]
    condition = select.inputs[0]
    if isinstance(condition, Instruction) and condition.opcode == op.ICMP and not arm.is_constant:
        for reading in _readings(condition, truth):
            known = Fact(reading, condition.inputs[0], condition.inputs[1])
            answer = _implied_by_compare(known, predicate, arm, right, same_undef)
            if answer is not None:
                return answer
    return _decide(predicate, arm, right, context, _INNER_DEPTH, same_undef)


def _decide_directly(
    predicate: int,
    left: Value,
    right: Value,
    context: Instruction | None,
    depth: i64,
    same_undef: bool,
    by_bounds: bool,
) -> bool | None:
    width = common_width(left, right, context)
    is_signed = predicates.is_signed(predicate)
    is_equality = predicates.is_equality(predicate)
    is_zero = constants.is_zero(right)
    if is_zero and is_equality:
        equal = _equals_zero(left, right, width, context, depth)
        return None if equal is None else equal == (predicate == EQ)
    possible = _ANY_OUTCOME
    if by_bounds:
        possible = _numeric_outcomes(left, right, width, is_signed, is_equality, context, depth)
    answer = _answer(predicate, possible)
    if answer is not None:
        return answer
    if not right.is_constant:
        answer = _implied_by_branches(predicate, left, right, context)
        if answer is not None:
            return answer
        if not is_equality and _at_most(left, right, is_signed, context, 0, same_undef):
            possible &= ~GREATER
        elif not is_equality and _at_most(right, left, is_signed, context, 0, same_undef):
            possible &= ~LESS
    if _answer(predicate, possible) is None and _answer(predicate, possible & ~EQUAL) is not None:
        if is_zero:
            differ = non_zero_by_shape(left, width, ALL_LANES, context, depth)
        else:
            differ = differ_by_shape(left, right, width, context, depth, same_undef)
        if differ:
            possible &= ~EQUAL
    return _answer(predicate, possible)


def _equals_zero(value: Value, zero: Value, width: int, context: Instruction | None, depth: i64) -> bool | None:
    """The commonest compare by far, so it takes no walk that seldom helps."""
    if non_zero_by_shape(value, width, ALL_LANES, context, depth):
        return False
    operation = int(value.operation) if isinstance(value, Instruction) else op.LOAD
    if value.type.is_pointer or (operation in (op.LOAD, op.CALL) and not value.is_constant):
        return _implied_by_facts(facts_about(value, context, depth), EQ, value, zero)
    known = bits_of(value, width, ALL_LANES, context, depth)
    if known.is_non_zero() or known.is_constant():
        return not known.is_non_zero()
    if operation in (op.AND, op.OR, op.ZEXT, op.SEXT):
        return None
    if isinstance(value, Instruction) and operation == op.PHI and update_index(value) < 0:
        return None
    return regions.compare(EQ, range_of(value, width, ALL_LANES, context, depth), ranges.single(width, 0))


def _answer(predicate: i32, possible: i32) -> bool | None:
    wanted: i32 = predicates.outcomes(predicate)
    if possible & ~wanted == 0:
        return True
    return False if possible & wanted == 0 else None


def _numeric_outcomes(
    left: Value, right: Value, width: int, is_signed: bool, is_equality: bool, context: Instruction | None, depth: i64
) -> int:
    """The outcomes that known bits and ranges leave possible."""
    right_bits = bits_of(right, width, ALL_LANES, context, depth)
    right_range = range_of(right, width, ALL_LANES, context, depth)
    # An order with an unknown value is decided only by the least or the greatest one, which an address seldom is.
    if right_range.is_full and right_bits.is_unknown() and (is_equality or _is_address(left)):
        return _ANY_OUTCOME
    left_bits = bits_of(left, width, ALL_LANES, context, depth)
    first = bounded(range_of(left, width, ALL_LANES, context, depth), left_bits, is_signed)
    second = bounded(right_range, right_bits, is_signed)
    if first.is_full and (is_equality or second.is_full):
        return _ANY_OUTCOME & ~EQUAL if left_bits.conflicts(right_bits) else _ANY_OUTCOME
    possible = 0
    if first.overlaps(second) and not left_bits.conflicts(right_bits):
        possible = EQUAL
    if is_equality:
        return EQUAL if possible and first.is_constant() and second.is_constant() else possible | LESS | GREATER
    if first.minimum(is_signed) < second.maximum(is_signed):
        possible |= LESS
    if first.maximum(is_signed) > second.minimum(is_signed):
        possible |= GREATER
    return possible


def _is_address(value: Value) -> bool:
    return isinstance(value, Instruction) and (value.type.is_pointer or value.opcode == op.PTRTOINT)


def _is_non_negative_constant(value: Value) -> bool:
    constant = as_integer(value)
    return constant is not None and constant.signed >= 0


def _bounding_operands(instruction: Instruction, is_signed: bool, from_above: bool, same_undef: bool) -> int:
    """A mask of the first three operands: those that are at least the result, or with False at most the result."""
    operation = instruction.operation
    flags = instruction.flags
    if operation == op.SELECT:
        # Its compare reads the arms a second time.
        kept = extreme_of_select(instruction) if same_undef else 0
        if kept == 0 or predicates.is_signed(kept) != is_signed:
            return 0
        return 6 if (predicates.outcomes(kept) & LESS != 0) == from_above else 0
    if is_signed:
        if operation == (intrinsics.SMIN if from_above else intrinsics.SMAX):
            return 3
        if (operation == op.ADD or operation == op.SUB) and flags & fl.NSW:
            constant = as_integer(instruction.inputs[1])
            return 1 if constant is not None and ((constant.signed < 0) == (operation == op.ADD)) == from_above else 0
        return 1 if operation == op.OR and not from_above and _is_non_negative_constant(instruction.inputs[1]) else 0
    if from_above:
        if operation in (op.AND, op.UREM, intrinsics.UMIN):
            return 3
        return (
            1 if operation in (op.LSHR, op.UDIV, intrinsics.USUB_SAT) or (operation == op.SUB and flags & fl.NUW) else 0
        )
    if operation in (op.OR, intrinsics.UMAX, intrinsics.UADD_SAT) or (operation == op.ADD and flags & fl.NUW):
        return 3
    if operation == op.MUL and flags & fl.NUW:
        first, second = instruction.inputs[0], instruction.inputs[1]
        return (1 if is_non_zero(second, instruction) else 0) | (2 if is_non_zero(first, instruction) else 0)
    return 1 if operation == intrinsics.USHL_SAT or (operation == op.SHL and flags & fl.NUW) else 0


def _rise_together(left: Instruction, right: Instruction, is_signed: bool) -> bool:
    """Are both one operation, which does not fall when an operand rises?"""
    operation = left.operation
    if operation != right.operation:
        return False
    if operation == op.OR:
        return left.flags & right.flags & fl.DISJOINT != 0
    if is_signed:
        return operation == op.ADD and left.flags & right.flags & fl.NSW != 0
    return operation in (op.ADD, op.MUL, op.SHL) and left.flags & right.flags & fl.NUW != 0


def _has_fewer_bits(left: Instruction, right: Instruction, is_signed: bool) -> bool:
    """Are they x & C1 and x & C2, or x | C1 and x | C2, where C2 has all the bits of C1?"""
    opcode = left.opcode
    if opcode != right.opcode or (opcode != op.AND and opcode != op.OR) or left.inputs[0] is not right.inputs[0]:
        return False
    fewer = as_integer(left.inputs[1])
    more = as_integer(right.inputs[1])
    if fewer is None or more is None or fewer.value & ~more.value:
        return False
    return not is_signed or (fewer.signed < 0) == (more.signed < 0)


def _at_most(
    left: Value, right: Value, is_signed: bool, context: Instruction | None, depth: i64, same_undef: bool
) -> bool:
    """Is left <= right by the way that they are made?"""
    if left is right:
        return reads_alike(left, context, same_undef)
    if left.is_constant and right.is_constant:
        first = as_integer(left)
        second = as_integer(right)
        if first is None or second is None:
            return False
        return first.signed <= second.signed if is_signed else first.value <= second.value
    if depth >= _MAX_ORDER_DEPTH:
        return False
    depth += 1
    if isinstance(left, Instruction):
        if isinstance(right, Instruction) and _rise_together(left, right, is_signed):
            if _at_most(left.inputs[0], right.inputs[0], is_signed, context, depth, same_undef):
                if _at_most(left.inputs[1], right.inputs[1], is_signed, context, depth, same_undef):
                    return True
        if isinstance(right, Instruction) and _has_fewer_bits(left, right, is_signed):
            return reads_alike(left.inputs[0], context, same_undef)
        above = _bounding_operands(left, is_signed, True, same_undef)
        for index in range(3):
            if above >> index & 1 and _at_most(left.inputs[index], right, is_signed, context, depth, same_undef):
                return True
    if isinstance(right, Instruction):
        below = _bounding_operands(right, is_signed, False, same_undef)
        for index in range(3):
            if below >> index & 1 and _at_most(left, right.inputs[index], is_signed, context, depth, same_undef):
                return True
    return False


def _implied_by_compare(known: Fact, predicate: int, left: Value, right: Value, same_undef: bool) -> bool | None:
    if (known.predicate < EQ) != (predicate < EQ):
        return None
    if known.left is right or known.right is left:
        known = Fact(predicates.swapped(known.predicate), known.right, known.left)
    if known.left is left and known.right is right:
        if not reads_alike(left, None, same_undef) or not reads_alike(right, None, same_undef):
            return None
        if _share_an_order(known.predicate, predicate):
            return _answer(predicate, predicates.outcomes(known.predicate))
    if predicate < EQ:
        return None
    answer = _implied_by_arithmetic(known, predicate, left, right) if same_undef else None
    if answer is not None:
        return answer
    answer = _implied_by_numbers(known, predicate, left, right, same_undef)
    if answer is None and not right.is_constant:
        answer = _implied_by_numbers(known, predicates.swapped(predicate), right, left, same_undef)
    if answer is not None or known.left.type is not left.type or predicates.is_equality(known.predicate):
        return answer
    if _implied_by_order(known, predicate, left, right, same_undef):
        return True
    return False if _implied_by_order(known, predicates.inverse(predicate), left, right, same_undef) else None


def _implied_by_arithmetic(known: Fact, predicate: int, left: Value, right: Value) -> bool | None:
    """x - y is zero just if x is y, and x + y is below x just if it is below y."""
    difference = _tested_difference(predicate, left, right)
    if difference is not None and other_operand(difference, known.left) is known.right:
        return _answer(predicate, predicates.outcomes(known.predicate))
    difference = _tested_difference(known.predicate, known.left, known.right)
    if difference is not None and other_operand(difference, left) is right:
        return _answer(predicate, predicates.outcomes(known.predicate))
    if known.right is right:
        known = Fact(predicates.swapped(known.predicate), known.right, known.left)
        predicate, left, right = predicates.swapped(predicate), right, left
    total = as_operation(left, op.ADD) if known.left is left else None
    if total is None or other_operand(total, known.right) is not right:
        return None
    if known.predicate in (predicates.ULT, predicates.UGE) and predicate in (predicates.ULT, predicates.UGE):
        return predicate == known.predicate
    return None


def _tested_difference(predicate: int, left: Value, right: Value) -> Instruction | None:
    """The `sub` or `xor` that an equality compares with zero."""
    if not isinstance(left, Instruction) or (left.opcode != op.SUB and left.opcode != op.XOR):
        return None
    return left if predicates.is_equality(predicate) and constants.is_zero(right) else None


def _share_an_order(first: int, second: int) -> bool:
    if first < EQ or predicates.is_equality(first) or predicates.is_equality(second):
        return True
    return predicates.is_signed(first) == predicates.is_signed(second)


def _implied_by_numbers(known: Fact, predicate: int, left: Value, right: Value, same_undef: bool) -> bool | None:
    """By the range or the bits that the known compare leaves to `left`, or to what it adds a constant to."""
    is_direct = known.left is left or known.right is left
    base, offset = (left, 0) if is_direct else split_offset(left)
    mirrored = None if is_direct else inverted_operand(left) or negated_operand(left)
    base = base if mirrored is None else mirrored
    facts = None if base.is_constant else with_fact(None, base, known.predicate, known.left, known.right)
    if facts is None or not reads_alike(base, None, same_undef):
        return None
    fact = facts[0]
    width = common_width(left, right, None)
    region = region_from(fact, base, width, None, 0).offset(offset)
    if mirrored is not None and isinstance(left, Instruction):
        start = ranges.single(width, 0 if left.opcode == op.SUB else -1)
        region = range_transfer.arithmetic(op.SUB - op.ADD, start, region, False, left.flags & fl.NSW != 0)
        if region.is_empty():
            return None
    answer = regions.compare(predicate, region, range_of(right, width, ALL_LANES, None, MAX_DEPTH - 1))
    if answer is not None or base is not left or fact.left is base or compared_width(fact, base, width) == 0:
        return answer
    other = bits_of(fact.right, fact.left.type.width, ALL_LANES, None, MAX_DEPTH)
    bits = bits_given(known_bits.unknown(width), base, fact, other)
    return known_transfer.compare(predicate, bits, bits_of(right, width, ALL_LANES, None, MAX_DEPTH))


def _implied_by_order(known: Fact, predicate: int, left: Value, right: Value, same_undef: bool) -> bool:
    """From a < b, and c <= a and b <= d, follows c < d."""
    if predicate == EQ or not _share_an_order(known.predicate, predicate):
        return False
    if not predicates.is_strict(known.predicate) and not predicates.outcomes(predicate) & EQUAL:
        return False
    is_signed = predicates.is_signed(known.predicate)
    rises = predicates.outcomes(known.predicate) & LESS != 0
    low = known.left if rises else known.right
    high = known.right if rises else known.left
    wanted = predicates.outcomes(predicate)
    if wanted & LESS and _at_most(left, low, is_signed, None, 0, same_undef):
        if _at_most(high, right, is_signed, None, 0, same_undef):
            return True
    if wanted & GREATER and _at_most(right, low, is_signed, None, 0, same_undef):
        return _at_most(high, left, is_signed, None, 0, same_undef)
    return False


def _implied_by_facts(facts: list[Fact] | None, predicate: int, left: Value, right: Value) -> bool | None:
    if facts is not None:
        for fact in facts:
            answer = _implied_by_compare(fact, predicate, left, right, True)
            if answer is not None:
                return answer
    return None


def _implied_by_branches(predicate: int, left: Value, right: Value, context: Instruction | None) -> bool | None:
    answer = _implied_by_facts(facts_about(left, context), predicate, left, right)
    if answer is None:
        answer = _implied_by_facts(facts_about(right, context), predicate, left, right)
    base, offset = split_offset(left)
    if answer is None and offset != 0:
        answer = _implied_by_facts(facts_about(base, context, 1), predicate, left, right)
    return answer


def _is_compare(value: Instruction) -> bool:
    return value.opcode == op.ICMP or value.opcode == op.FCMP


def _readings(compare: Instruction, truth: bool) -> list[int]:
    """The predicates that hold when the compare has that value. With samesign, both signednesses agree."""
    predicate = compare.predicate if truth else predicates.inverse(compare.predicate)
    if compare.flags & fl.SAMESIGN and not predicates.is_equality(predicate):
        return [predicates.to_unsigned(predicate), predicates.to_signed(predicate)]
    return [predicate]


def rereads_undef(value: Value, depth: i64 = 0) -> bool:
    """May `same_undef` make two uses within this one value agree? A fold that keeps the value cannot choose that."""
    if not isinstance(value, Instruction) or depth > _MAX_REREAD_DEPTH or not propagates_poison(value, 0):
        return False
    if value.opcode == op.SELECT and extreme_of_select(value) != 0 and not never_undef(value.inputs[0]):
        return True
    if value.opcode == op.ICMP:
        for index in range(2):
            total = as_operation(value.inputs[index], op.ADD)
            addend = value.inputs[1 - index]
            if total is not None and total.uses(addend) and not never_undef(addend):
                return True
    depth = depth + 1 if value.type.is_boolean else max(depth, _MAX_REREAD_DEPTH - _MAX_ORDER_DEPTH) + 1
    for operand in value.inputs:
        if rereads_undef(operand, depth):
            return True
    return False


def implied_condition(
    premise: Value, conclusion: Value, truth: bool = True, same_undef: bool = False, keeps_premise: bool = True
) -> bool | None:
    """The value of `conclusion`, unless it is poison, in each lane in which `premise` is `truth`.

    `same_undef` reaches further without `keeps_premise`, which is for a fold of both conditions to a constant.
    """
    if premise.type is not conclusion.type:
        return None
    answer = _implied(premise, truth, conclusion, None, 0, same_undef)
    if answer is not None and same_undef and keeps_premise and rereads_undef(premise):
        return _implied(premise, truth, conclusion, None, 0, False)
    return answer


def implied_by_branches(condition: Value, context: Instruction) -> bool | None:
    """The value of an i1, unless it is poison, by the branches that dominate `context` and by assumptions."""
    return _implied(None, True, condition, context, 0, True)


def _implied(
    premise: Value | None, truth: bool, conclusion: Value, context: Instruction | None, nesting: int, same_undef: bool
) -> bool | None:
    """The premise is a condition, or else what holds at the context."""
    if premise is conclusion:
        return truth if reads_alike(conclusion, None, same_undef) else None
    answer = None if context is None else truth_at(conclusion, context)
    if answer is not None or nesting > _MAX_NESTING:
        return answer
    nesting += 1
    if isinstance(conclusion, Instruction):
        inner = inverted_operand(conclusion)
        if inner is not None:
            answer = _implied(premise, truth, inner, context, nesting, same_undef)
            return None if answer is None else not answer
        if _is_compare(conclusion):
            answer = _implied_compare(premise, truth, conclusion, context, same_undef)
        elif isinstance(premise, Instruction) and premise.opcode == op.ICMP and overflowing_product(conclusion):
            # It is false if it would contradict the premise.
            reverse = _implied_compare(conclusion, True, premise, None, same_undef)
            answer = False if reverse is not None and reverse != truth else None
        else:
            answer = _implied_junction(premise, truth, conclusion, context, nesting, same_undef)
    if answer is not None or not isinstance(premise, Instruction):
        return answer
    inner = inverted_operand(premise)
    if inner is not None:
        return _implied(inner, not truth, conclusion, None, nesting, same_undef)
    second = second_condition(premise, truth)
    if second is None:
        return None
    answer = _implied(premise.inputs[0], truth, conclusion, None, nesting, same_undef)
    return _implied(second, truth, conclusion, None, nesting, same_undef) if answer is None else answer


def _implied_junction(
    premise: Value | None,
    truth: bool,
    junction: Instruction,
    context: Instruction | None,
    nesting: int,
    same_undef: bool,
) -> bool | None:
    is_and = second_condition(junction, True) is not None
    second = second_condition(junction, is_and)
    if second is None:
        return None
    first_answer = _implied(premise, truth, junction.inputs[0], context, nesting, same_undef)
    if first_answer is not None and first_answer != is_and:
        return first_answer
    second_answer = _implied(premise, truth, second, context, nesting, same_undef)
    return second_answer if first_answer is not None or second_answer != is_and else None


def _implied_compare(
    premise: Value | None, truth: bool, compare: Instruction, context: Instruction | None, same_undef: bool
) -> bool | None:
    product = overflowing_product(premise) if premise is not None and truth else None
    left = compare.inputs[0]
    right = compare.inputs[1]
    facts: list[Fact] = []
    if isinstance(premise, Instruction) and _is_compare(premise):
        facts = [Fact(reading, premise.inputs[0], premise.inputs[1]) for reading in _readings(premise, truth)]
    elif product is not None:
        facts = [Fact(predicates.NE, factor, constants.zero(factor.type)) for factor in product.inputs[:2]]
    elif premise is not None:
        facts = [Fact(EQ, premise, constants.boolean(premise.type, truth))]
    for predicate in _readings(compare, True):
        answer = _implied_by_branches(predicate, left, right, context)
        for fact in facts:
            if answer is None:
                answer = _implied_by_compare(fact, predicate, left, right, same_undef)
        if answer is not None:
            return answer
    return None
