"""Compares that the analyses decide, and `and` or `or` of two conditions of which one decides the other.

These are code because they read an undef operand the same way at each use, which the conditions of a rule may not.
"""

from __future__ import annotations

from qedopt.analysis.compares import decide_icmp, implied_condition, rereads_undef
from qedopt.analysis.patterns import second_condition
from qedopt.analysis.range_tracking import constant_range
from qedopt.domains import predicates, ranges, regions
from qedopt.ir import constants, types
from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir.constants import Constant, ConstantAggregate, ConstantInt
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value


def simplify_compare(compare: Instruction) -> Value | None:
    left = compare.inputs[0]
    right = compare.inputs[1]
    if isinstance(right, Constant) and constants.is_undef_or_poison(right):
        return None
    function = compare.function
    function.being_decided = compare
    try:
        answer = _decide(compare, left, right)
    finally:
        function.being_decided = None
    if answer is None:
        return _decide_lanes(compare, right) if isinstance(right, ConstantAggregate) else None
    return constants.boolean(compare.type, answer)


def _decide_lanes(compare: Instruction, bounds: ConstantAggregate) -> Value | None:
    """Against a constant that differs from lane to lane, so may the answer."""
    left = compare.inputs[0]
    if not left.type.is_integer:
        return None
    possible = constant_range(left, compare)
    if possible.is_full or possible.is_empty():
        return None
    lanes: list[Constant] = []
    for bound in bounds.elements:
        if not isinstance(bound, ConstantInt):
            return None
        answer = regions.compare(compare.predicate, possible, ranges.single(possible.width, bound.value))
        if answer is None:
            return None
        lanes.append(constants.boolean(types.I1, answer))
    return constants.aggregate(compare.type, lanes)


def _decide(compare: Instruction, left: Value, right: Value) -> bool | None:
    predicate = compare.predicate
    answer = decide_icmp(predicate, left, right, compare, True)
    if answer is not None or predicates.is_equality(predicate):
        return answer
    if left.type.is_boolean:
        # Where one implies the other, they are in order. True is the greater, unless it is signed.
        if implied_condition(left, right, True, True, False):
            return _at_most(predicate, not predicates.is_signed(predicate))
        if implied_condition(right, left, True, True, False):
            return _at_most(predicate, predicates.is_signed(predicate))
    elif compare.flags & fl.SAMESIGN and predicates.is_unsigned(predicate) and _may_differ_if_signed(right):
        return decide_icmp(predicates.to_signed(predicate), left, right, compare, True)
    return None


def _may_differ_if_signed(right: Value) -> bool:
    """A small constant is by far the commonest case, and mostly had its flag from the same analysis."""
    return not isinstance(right, ConstantInt) or right.signed < 0


def _at_most(predicate: int, is_left: bool) -> bool | None:
    """The answer, given that the left side is at most the right, or with False the other way round."""
    outcomes = predicates.outcomes(predicate if is_left else predicates.swapped(predicate))
    return False if outcomes == predicates.GREATER else True if outcomes == predicates.LESS | predicates.EQUAL else None


def simplify_junction(junction: Instruction) -> Value | None:
    """For `and`, `or` and `select`."""
    if not junction.type.is_boolean:
        return None
    is_and = second_condition(junction, True) is not None
    second = second_condition(junction, is_and)
    if second is None:
        return None
    first = junction.inputs[0]
    found = _decided_by(first, second, is_and)
    if found is not None:
        return found
    found = _decided_by(second, first, is_and)
    # A select hides the poison of its second condition.
    return None if found is second and junction.opcode == op.SELECT else found


def _decided_by(premise: Value, other: Value, is_and: bool) -> Value | None:
    implied = implied_condition(premise, other, is_and, True, False)
    if implied is None:
        return None
    if implied != is_and:
        return constants.boolean(premise.type, implied)
    return premise if not rereads_undef(premise) or implied_condition(premise, other, is_and) == is_and else None
