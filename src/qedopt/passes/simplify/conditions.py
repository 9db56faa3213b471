"""Compares that the analyses decide, and `and` or `or` of two conditions of which one decides the other.

These are code because they read an undef operand the same way at each use, which the conditions of a rule may not.
"""

from __future__ import annotations

from qedopt.analysis.compares import decide_icmp, implied_condition
from qedopt.analysis.patterns import second_condition
from qedopt.domains import predicates
from qedopt.ir import constants
from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir.constants import Constant
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value


def simplify_compare(compare: Instruction) -> Value | None:
    left = compare.operands[0]
    right = compare.operands[1]
    if isinstance(right, Constant) and constants.is_undef_or_poison(right):
        return None
    predicate = compare.predicate
    answer = decide_icmp(predicate, left, right, compare, True)
    if answer is None and compare.flags & fl.SAMESIGN and predicates.is_unsigned(predicate) and not right.is_constant:
        answer = decide_icmp(predicates.to_signed(predicate), left, right, compare, True)
    return None if answer is None else constants.boolean(compare.type, answer)


def simplify_junction(junction: Instruction) -> Value | None:
    """For `and`, `or` and `select`."""
    if not junction.type.is_boolean:
        return None
    is_and = second_condition(junction, True) is not None
    second = second_condition(junction, is_and)
    if second is None:
        return None
    first = junction.operands[0]
    implied = implied_condition(first, second, is_and, True)
    if implied is not None:
        return first if implied == is_and else constants.boolean(junction.type, implied)
    implied = implied_condition(second, first, is_and, True)
    if implied is None:
        return None
    if implied != is_and:
        return constants.boolean(junction.type, implied)
    # A select hides the poison of its second condition.
    return None if junction.opcode == op.SELECT else second
