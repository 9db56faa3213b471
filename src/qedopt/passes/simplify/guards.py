"""What an arm of a select comes to, given the bits and the order that its condition makes known."""

from __future__ import annotations

from typing import Final

from qedopt.analysis.compares import implied_condition, rereads_undef
from qedopt.analysis.conditions import facts_if
from qedopt.analysis.definedness import has_poisoning_hint, implies_poison
from qedopt.analysis.narrowing import bits_given, compared_width
from qedopt.analysis.patterns import as_integer
from qedopt.domains import known_bits, predicates
from qedopt.domains.bits import mask
from qedopt.domains.known_bits import KnownBits
from qedopt.ir import constants, intrinsics
from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir.constants import ConstantInt
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value
from qedopt.passes.simplify.supposing import fold_exactly, has_gaps

_MAX_DEPTH: Final = 2
# The compare under which each gives its first operand.
TAKES_FIRST: Final = {
    intrinsics.SMAX: predicates.SGE,
    intrinsics.SMIN: predicates.SLE,
    intrinsics.UMAX: predicates.UGE,
    intrinsics.UMIN: predicates.ULE,
}


def value_under(value: Value, condition: Value, truth: bool, flagged: list[Instruction], depth: int = 0) -> Value:
    """A value that `value` equals where the condition is `truth`, once those in `flagged` lose their flags."""
    if not isinstance(value, Instruction) or not value.type.is_integer or value.type.count != condition.type.count:
        return value
    found: Value | None = None
    if intrinsics.is_min_or_max(value.operation):
        found = _chosen_operand(value, condition, truth)
    elif value.opcode >= op.ADD and value.opcode <= op.XOR:
        constant = value.inputs[1]
        if not isinstance(constant, ConstantInt):
            return value
        if depth < _MAX_DEPTH:
            inner = value_under(value.inputs[0], condition, truth, flagged, depth + 1)
            if inner is not value.inputs[0] and inner.is_constant:
                return fold_exactly(value, [inner, constant], flagged) or value
        if value.opcode >= op.SHL and value.inputs[0].use_count > 1:
            found = _by_known_bits(value, constant.value, _bits_under(value.inputs[0], condition, truth))
    if found is None:
        return value
    if value.flags & fl.POISON_GENERATING or has_poisoning_hint(value):
        flagged.append(value)
    return found


def _chosen_operand(call: Instruction, condition: Value, truth: bool) -> Value | None:
    for index in range(2):
        kept = call.inputs[index]
        dropped = call.inputs[1 - index]
        if kept.use_count == 1 and not kept.is_constant:
            return None
        question = Instruction(op.ICMP, condition.type, [kept, dropped])
        question.predicate = TAKES_FIRST[call.operation]
        answer = implied_condition(condition, question, truth, True)
        if answer and (rereads_undef(kept) or rereads_undef(dropped)):
            answer = implied_condition(condition, question, truth)
        question.erase()
        if answer and not has_gaps(dropped) and not has_gaps(kept) and implies_poison(dropped, condition):
            return kept
    return None


def _bits_under(value: Value, condition: Value, truth: bool) -> KnownBits:
    width = value.type.width
    known = known_bits.unknown(width)
    for fact in facts_if(None, value, condition, truth) or []:
        bound = as_integer(fact.right)
        compared = compared_width(fact, value, width)
        if bound is not None and compared:
            known = bits_given(known, value, fact, known_bits.constant(compared, bound.value))
    return known


def _by_known_bits(instruction: Instruction, number: int, known: KnownBits) -> Value | None:
    if known.is_unknown():
        return None
    type = instruction.type
    every = mask(type.width)
    unknown = every & ~(known.zero | known.one)
    match instruction.opcode:
        case op.AND if number & unknown == 0:
            return constants.integer(type, number & known.one)
        case op.AND if number | known.zero == every:
            return instruction.inputs[0]
        case op.OR if unknown & ~number == 0:
            return constants.integer(type, number | known.one)
        case op.OR if number & ~known.one == 0:
            return instruction.inputs[0]
        case op.SHL if number < type.width and unknown << number & every == 0:
            return constants.integer(type, known.one << number)
        case op.LSHR if number < type.width and unknown >> number == 0:
            return constants.integer(type, known.one >> number)
    return None
