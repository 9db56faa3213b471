"""What an instruction would simplify to, supposing that it had other operands."""

from __future__ import annotations

from typing import Final

from librt.vecs import vec

from qedopt.analysis.compares import implied_condition
from qedopt.analysis.definedness import (
    can_create_poison,
    has_poisoning_hint,
    implies_poison,
    never_poison,
    propagates_poison,
)
from qedopt.analysis.patterns import is_integer
from qedopt.analysis.sign_choices import chooses_a_sign
from qedopt.domains import predicates
from qedopt.evaluate.folding import fold_with
from qedopt.ir import constants, intrinsics
from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir.constants import Constant, ConstantAggregate, ConstantFloat, ConstantInt, ConstantZero, Poison, Undef
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value
from qedopt.passes.simplify.conditions import simplify_compare
from qedopt.rewrite import syntax
from qedopt.rewrite.bindings import Bindings
from qedopt.rewrite.conditions import value_of
from qedopt.rewrite.rule_set import builtin_rule_set

_MAX_DEPTH: Final = 3


def is_lane_wise(instruction: Instruction) -> bool:
    """Does each lane of the result follow from the same lane of the operands, and from nothing else?"""
    operation = instruction.operation
    if operation == op.BITCAST:
        return instruction.type.count == instruction.inputs[0].type.count
    if operation >= op.FNEG and operation <= op.GETELEMENTPTR:
        return operation != op.FREEZE
    if operation < intrinsics.ABS or operation > intrinsics.IS_FPCLASS or instruction.type.is_aggregate:
        return False
    return not instruction.site.bundles and instruction.flags & fl.MUSTTAIL == 0


def _fold_constants(instruction: Instruction, operands: list[Value]) -> Constant | None:
    for operand in operands:
        if not operand.is_constant:
            return None
    return fold_with(instruction, [operand for operand in operands if isinstance(operand, Constant)])


def simplify_with(
    instruction: Instruction, operands: list[Value], context: Instruction, premise: Value | None, truth: bool
) -> Value | None:
    """A value that refines the instruction with these operands at `context`, where `premise` is `truth`."""
    found: Value | None = _fold_constants(instruction, operands)
    if found is not None:
        return found
    trial = instruction.clone()
    trial.set_operands(operands.copy())
    trial.insert_before(context)
    bindings = Bindings()
    bindings.start(trial)
    rule = builtin_rule_set().find(trial, False, bindings)
    if rule is not None and rule.result.kind != syntax.OPERATION:
        found = value_of(rule.result, bindings)
    elif trial.opcode == op.ICMP:
        found = simplify_compare(trial)
    if found is None and premise is not None and trial.opcode == op.ICMP:
        implied = implied_condition(premise, trial, truth, True)
        found = None if implied is None else constants.boolean(trial.type, implied)
    trial.erase()
    return None if found is trial else found


def refine_replacing(
    value: Value, old: Value, new: Value, context: Instruction, depth: int = 0, is_shared: bool = False
) -> Value:
    """A value that refines `value` where `old` equals `new`. It is `value` if nothing simpler is found."""
    if value is old:
        return new
    if depth >= _MAX_DEPTH or not isinstance(value, Instruction) or not is_lane_wise(value):
        return value
    is_shared = is_shared or value.use_count > 1
    if is_shared and value.type.is_floating and chooses_a_sign(value):
        return value
    operands = [refine_replacing(operand, old, new, context, depth + 1, is_shared) for operand in value.inputs]
    if _are_same(operands, value.inputs):
        return value
    found = simplify_with(value, operands, context, None, True)
    return value if found is None else found


def equal_replacing(value: Value, old: Value, new: Value, flagged: list[Instruction], depth: int = 0) -> Value:
    """A value that `value` equals exactly, where `old` equals `new` and neither is poison.

    That holds only once the instructions that this adds to `flagged` have lost their poison-generating flags.
    """
    if value is old:
        return new
    if depth >= _MAX_DEPTH or not isinstance(value, Instruction) or not is_lane_wise(value):
        return value
    operands = [equal_replacing(operand, old, new, flagged, depth + 1) for operand in value.inputs]
    if _are_same(operands, value.inputs):
        return value
    is_hinted = has_poisoning_hint(value) or value.flags & fl.POISON_GENERATING != 0
    if value.flags & fl.FAST or (value.type.is_floating and value.opcode != op.SELECT):
        return value
    found = _without_neutral_operand(value, operands)
    if found is not None:
        if is_hinted and value.opcode == op.CALL:
            flagged.append(value)
        return found
    found = fold_exactly(value, operands, flagged)
    if found is not None:
        return found
    found = _collapse(value, operands, old, new)
    if found is not None and is_hinted and value.opcode != op.SUB:
        flagged.append(value)
    return value if found is None else found


def _are_same(first: list[Value], second: vec[Value]) -> bool:
    for index in range(len(first)):
        if first[index] is not second[index]:
            return False
    return True


def has_gaps(value: Value) -> bool:
    """Is it undef or poison, or a vector with such a lane?"""
    if isinstance(value, ConstantAggregate):
        for lane in value.elements:
            if has_gaps(lane):
                return True
    return isinstance(value, (Undef, Poison))


def _is_number(value: Value) -> bool:
    if isinstance(value, ConstantAggregate):
        return all(_is_number(lane) for lane in value.elements)
    return isinstance(value, (ConstantInt, ConstantFloat, ConstantZero))


def fold_exactly(instruction: Instruction, operands: list[Value], flagged: list[Instruction]) -> Value | None:
    """A constant with no poison in it. The instruction joins `flagged` if that takes dropping its flags."""
    has_address = False
    for operand in operands:
        if not operand.is_constant or has_gaps(operand):
            return None
        if not _is_number(operand) and (instruction.opcode != op.CALL or operand is not instruction.callee):
            # The folder may give a number for what is poison at some addresses.
            if not never_poison(operand) or can_create_poison(instruction, False):
                return None
            has_address = True
    flags = instruction.flags
    found = _fold_constants(instruction, operands)
    if found is not None and not has_gaps(found):
        # The folder does not look at a call's attributes, nor at all the flags of an address.
        if has_poisoning_hint(instruction) or (flags and (has_address or instruction.opcode == op.GETELEMENTPTR)):
            flagged.append(instruction)
        return found
    instruction.flags &= ~fl.POISON_GENERATING
    found = _fold_constants(instruction, operands)
    instruction.flags = flags
    if found is None or has_gaps(found):
        return None
    flagged.append(instruction)
    return found


def _is_exactly(value: Value, number: int) -> bool:
    return is_integer(value, number) and not has_gaps(value)


def _without_neutral_operand(instruction: Instruction, operands: list[Value]) -> Value | None:
    operation = instruction.operation
    if operation == op.SELECT:
        return operands[1] if _is_exactly(operands[0], -1) else operands[2] if _is_exactly(operands[0], 0) else None
    if operation == op.GETELEMENTPTR:
        is_still = len(operands) == 2 and _is_exactly(operands[1], 0) and operands[0].type is instruction.type
        return operands[0] if is_still else None
    if operation == intrinsics.FSHL or operation == intrinsics.FSHR:
        return operands[0] if operands[0] is operands[1] and _is_exactly(operands[2], 0) else None
    if not op.is_integer_binary(operation) or operation == op.UREM or operation == op.SREM:
        return None
    neutral = -1 if operation == op.AND else 1 if operation >= op.MUL and operation <= op.SDIV else 0
    if _is_exactly(operands[1], neutral):
        return operands[0]
    return operands[1] if op.is_commutative(operation) and _is_exactly(operands[0], neutral) else None


def _collapse(instruction: Instruction, operands: list[Value], old: Value, new: Value) -> Value | None:
    """An operation on two equal operands, or with one that decides the result and another that is not poison."""
    operation = instruction.operation
    if len(operands) < 2:
        return None
    if operands[0] is new and operands[1] is new:
        if operation == op.SUB or operation == op.XOR:
            return constants.zero(instruction.type)
        if operation == op.ICMP:
            return constants.boolean(instruction.type, predicates.holds(instruction.predicate, 0, 0, 1))
        return new if operation in (op.AND, op.OR) or intrinsics.is_min_or_max(operation) else None
    if operation == op.AND or operation == op.OR or operation == op.MUL:
        for index in range(2):
            if _is_exactly(operands[index], -1 if operation == op.OR else 0):
                return operands[index] if _is_no_poison(operands[1 - index], old, new, 0) else None
    return None


def _is_no_poison(value: Value, old: Value, new: Value, depth: int) -> bool:
    if never_poison(value) or implies_poison(value, old) or implies_poison(value, new):
        return True
    if depth >= 2 or not isinstance(value, Instruction) or not propagates_poison(value, 0) or can_create_poison(value):
        return False
    for operand in value.inputs:
        if not _is_no_poison(operand, old, new, depth + 1):
            return False
    return is_lane_wise(value)
