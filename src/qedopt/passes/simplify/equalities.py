"""Selects and boolean operations whose one side makes no difference, given the equality that guards it."""

from __future__ import annotations

from typing import Final, final

from qedopt.analysis.definedness import never_undef
from qedopt.analysis.fp_tracking import never_in
from qedopt.analysis.patterns import as_integer, as_operation, second_condition
from qedopt.domains import fp_classes, predicates
from qedopt.ir import constants, types
from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir.constants import ConstantFloat, ConstantZero
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value
from qedopt.passes.simplify.supposing import equal_replacing, has_gaps, is_lane_wise, refine_replacing

_MAX_PARTS: Final = 32


@final
class Equality:
    """`old` may be replaced by `new` where the condition is `truth`."""

    def __init__(self, old: Value, new: Value, truth: bool) -> None:
        self.old = old
        self.new = new
        self.truth = truth


def equalities_of(condition: Value) -> list[Equality]:
    """Only those about a value that is used somewhere else too."""
    found: list[Equality] = []
    _add_equalities(condition, True, found, 0)
    _add_equalities(condition, False, found, 0)
    return found


def _add_equalities(condition: Value, truth: bool, found: list[Equality], depth: int) -> None:
    if condition.use_count > 1 and not condition.is_constant:
        found.append(Equality(condition, constants.boolean(condition.type, truth), truth))
    if not isinstance(condition, Instruction):
        return
    if condition.opcode == op.ICMP:
        if condition.predicate == (predicates.EQ if truth else predicates.NE):
            _add_pair(condition.inputs[0], condition.inputs[1], truth, found)
            _add_pair(condition.inputs[1], condition.inputs[0], truth, found)
    elif condition.opcode == op.FCMP:
        # A normal number has one representation, and nothing else compares equal to it.
        predicate = condition.predicate if truth else predicates.inverse(condition.predicate)
        number = condition.inputs[1]
        if predicate == predicates.FCMP_OEQ or (predicate == predicates.FCMP_UEQ and condition.flags & fl.NNAN):
            if isinstance(number, ConstantFloat) and _is_normal(number):
                _add_pair(condition.inputs[0], number, truth, found)
    elif condition.opcode == op.TRUNC and condition.flags & fl.NUW:
        _add_pair(condition.inputs[0], constants.integer(condition.inputs[0].type, int(truth)), truth, found)
    elif depth == 0:
        second = second_condition(condition, truth)
        if second is not None:
            _add_equalities(condition.inputs[0], truth, found, 1)
            _add_equalities(second, truth, found, 1)


def _is_normal(number: ConstantFloat) -> bool:
    return number.type.width <= types.DOUBLE.width and never_in(number, fp_classes.ALL & ~fp_classes.NORMAL)


def _add_pair(old: Value, new: Value, truth: bool, found: list[Equality]) -> None:
    # Equal pointers need not be allowed to reach the same memory.
    if old.is_constant or (old.type.is_pointer and not isinstance(new, ConstantZero)):
        return
    if old.use_count > 1:
        filled = as_integer(new) if has_gaps(new) else None
        found.append(Equality(old, new if filled is None else constants.integer(old.type, filled.value), truth))


def equal_covering_arm(select: Instruction, flagged: list[Instruction], may_drop_flags: bool) -> Value | None:
    """An arm that is right on the other side of the condition too, once those in `flagged` lose their flags."""
    for equality in equalities_of(select.inputs[0]):
        guarded = select.inputs[1 if equality.truth else 2]
        other = select.inputs[2 if equality.truth else 1]
        if equality.old.type.count != select.inputs[0].type.count or has_gaps(equality.new):
            continue
        flagged.clear()
        exact = equal_replacing(other, equality.old, equality.new, flagged)
        if flagged and not may_drop_flags:
            continue
        if exact is guarded or exact is refine_replacing(guarded, equality.old, equality.new, select):
            return other
    return None


def simplify_guarded_logic(logic: Instruction) -> Value | None:
    """An `and` or `or` of an equality test with something that the equality decides."""
    if not logic.type.is_boolean or logic.opcode == op.XOR:
        return None
    is_and = logic.opcode == op.AND
    for index in range(2):
        compare = as_operation(logic.inputs[index], op.ICMP)
        other = logic.inputs[1 - index]
        if compare is None or compare.predicate > predicates.NE:
            continue
        for equality in equalities_of(compare):
            if equality.old is compare or has_gaps(equality.new):
                continue
            outcome = as_integer(refine_replacing(other, equality.old, equality.new, logic))
            if outcome is None:
                continue
            decides = (outcome.value == 0) == is_and
            if equality.truth == is_and:
                return constants.boolean(logic.type, not is_and) if decides else compare
            if decides and not _offers_a_choice(other, equality):
                return other
    return None


def _offers_a_choice(value: Value, equality: Equality) -> bool:
    """May it come to a constant for some readings of undef only? That takes a literal undef, or two uses of one."""
    pending = [value]
    leaves: list[Value] = []
    for _turn in range(_MAX_PARTS):
        if not pending:
            return False
        part = pending.pop()
        # If these two can be read as unequal, the guard lets every reading through.
        if part is equality.old or part is equality.new or never_undef(part):
            continue
        if isinstance(part, Instruction) and (op.is_pure(part.opcode) or is_lane_wise(part)):
            for operand in part.inputs:
                pending.append(operand)
            continue
        # The phis of one block may be made from the same value.
        leaf: Value = part.block if isinstance(part, Instruction) and part.opcode == op.PHI else part
        if leaf.is_constant or leaf in leaves:
            return True
        leaves.append(leaf)
    return True
