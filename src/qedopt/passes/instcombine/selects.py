"""Selects: what the condition says about each arm, and operations that sink into the arms."""

from __future__ import annotations

from qedopt.analysis.compares import implied_condition
from qedopt.analysis.definedness import never_undef
from qedopt.analysis.patterns import as_operation, inverted_operand, is_integer
from qedopt.analysis.sign_choices import is_shared_zero_choice
from qedopt.analysis.speculation import is_partial, is_safe_to_speculate
from qedopt.domains import predicates
from qedopt.ir import constants, intrinsics
from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir.attributes import NO_ATTRIBUTES
from qedopt.ir.constants import ConstantExpression
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value
from qedopt.passes.instcombine.inversion import absorbs_not, swap_sides
from qedopt.passes.simplify.equalities import Equality, equalities_of
from qedopt.passes.simplify.guards import value_under
from qedopt.passes.simplify.selects import covering_arm, operands_where, value_where
from qedopt.passes.simplify.supposing import has_gaps, is_lane_wise, refine_replacing, simplify_with
from qedopt.passes.simplify.truth_tables import are_opposite
from qedopt.passes.simplifycfg import weights
from qedopt.passes.worklist import Worklist


def combine_select(worklist: Worklist, select: Instruction) -> Value | None:
    condition = select.inputs[0]
    plain = inverted_operand(condition)
    if plain is not None and absorbs_not(select, condition):
        worklist.set_operand(select, 0, plain)
        swap_sides(select)
        return worklist.did("select on not", select)
    if select.type is condition.type and are_opposite(select.inputs[1], select.inputs[2]):
        return worklist.did("select of opposites", worklist.builder(select).binary(op.XOR, condition, select.inputs[2]))
    return _skip_decided_select(worklist, select) or _use_equalities(worklist, select) or _test_sign(worklist, select)


def _test_sign(worklist: Worklist, select: Instruction) -> Value | None:
    """Choose on `x < 0`, not on `x > -1`."""
    compare = as_operation(select.inputs[0], op.ICMP)
    if compare is None or compare.predicate != predicates.SGT or compare.use_count != 1:
        return None
    if not is_integer(compare.inputs[1], -1) or not absorbs_not(select, compare):
        return None
    if select.inputs[1].is_constant and select.inputs[2].is_constant:
        return None
    tested = compare.inputs[0]
    worklist.set_operand(
        select, 0, worklist.builder(compare).compare(predicates.SLT, tested, constants.zero(tested.type))
    )
    swap_sides(select)
    return worklist.did("select on sign", select)


def decide_select_operand(worklist: Worklist, logic: Instruction) -> Value | None:
    """`a & (select c, x, y)` is `a && x` if a implies c, and likewise for `or`."""
    is_and = logic.opcode == op.AND
    for index in range(2 if logic.type.is_boolean else 0):
        select = as_operation(logic.inputs[index], op.SELECT)
        guard = logic.inputs[1 - index]
        implied = None if select is None else implied_condition(guard, select.inputs[0], is_and, True)
        if select is not None and implied is not None:
            arm = select.inputs[1 if implied else 2]
            decided = constants.boolean(logic.type, not is_and)
            made = worklist.builder(logic).select(guard, arm if is_and else decided, decided if is_and else arm)
            return worklist.did("operand decides select", made)
    return None


def _commute_selects(worklist: Worklist, instruction: Instruction) -> Value | None:
    """An operation that commutes needs no selects to put its operands in order."""
    first = as_operation(instruction.inputs[0], op.SELECT)
    second = as_operation(instruction.inputs[1], op.SELECT)
    if first is None or second is None or (first.flags | second.flags) & fl.NSZ:
        return None
    condition, if_true, if_false = first.inputs
    if second.inputs[0] is not condition or second.inputs[1] is not if_false or second.inputs[2] is not if_true:
        return None
    if instruction.opcode == op.CALL:
        instruction.set_attributes(NO_ATTRIBUTES)
    worklist.set_operand(instruction, 0, if_true)
    worklist.set_operand(instruction, 1, if_false)
    return worklist.did("commute selects", instruction)


def _skip_decided_select(worklist: Worklist, select: Instruction) -> Value | None:
    condition = select.inputs[0]
    for index in range(1, 3):
        inner = as_operation(select.inputs[index], op.SELECT)
        if inner is None or inner.inputs[0].type is not condition.type:
            continue
        implied = implied_condition(condition, inner.inputs[0], index == 1, True)
        if implied is not None and not is_shared_zero_choice(inner):
            worklist.set_operand(select, index, inner.inputs[1 if implied else 2])
            return worklist.did("select decides inner select", select)
    return None


def _use_equalities(worklist: Worklist, select: Instruction) -> Value | None:
    flagged: list[Instruction] = []
    covering = covering_arm(select, flagged, True)
    if covering is not None:
        for instruction in flagged:
            instruction.drop_poison_generating()
            worklist.push(instruction)
        return worklist.did("select arm covers both cases", covering)
    condition = select.inputs[0]
    for side in range(1, 3):
        old_arm = select.inputs[side]
        new_arm = value_under(old_arm, condition, side == 1, flagged)
        if new_arm is not old_arm and never_undef(new_arm, select):
            worklist.set_operand(select, side, new_arm)
            return worklist.did("simplify select arm", select)
    for equality in equalities_of(condition):
        if equality.old.type.count != select.inputs[0].type.count or has_gaps(equality.new):
            continue
        index = 1 if equality.truth else 2
        arm = select.inputs[index]
        simpler = refine_replacing(arm, equality.old, equality.new, select)
        # Going only towards constants keeps two equal values from replacing each other for ever.
        if simpler is not arm and (simpler.is_constant or equality.new.is_constant):
            worklist.set_operand(select, index, simpler)
            return worklist.did("simplify select arm", select)
        if equality.new.is_constant and _substitute(worklist, arm, equality, 0):
            return worklist.did("use constant in select arm", select)
    return None


def _substitute(worklist: Worklist, value: Value, equality: Equality, depth: int) -> bool:
    """Put the constant into instructions that only the arm uses."""
    if depth >= 2 or not isinstance(value, Instruction) or value.use_count != 1 or not is_lane_wise(value):
        return False
    if is_partial(value.operation) or equality.old.type.is_pointer or isinstance(equality.new, ConstantExpression):
        return False
    changed = False
    for index, operand in enumerate(value.inputs):
        if operand is equality.old:
            worklist.set_operand(value, index, equality.new)
            changed = True
        elif _substitute(worklist, operand, equality, depth + 1):
            changed = True
    if changed:
        value.drop_undefined_behaviour_hints()
    return changed


def sink_into_select(worklist: Worklist, instruction: Instruction) -> Value | None:
    """`op (select c, a, b), k` becomes `select c, (op a, k), (op b, k)` if those simplify."""
    for operand in instruction.inputs:
        if isinstance(operand, Instruction) and operand.opcode == op.SELECT and operand.flags & fl.NSZ == 0:
            if op.is_commutative(instruction.opcode) or intrinsics.is_commutative(instruction.operation):
                commuted = _commute_selects(worklist, instruction)
                if commuted is not None:
                    return commuted
            if instruction.opcode == op.SELECT or not is_lane_wise(instruction):
                return None
            found = _sink_into(worklist, instruction, operand)
            if found is not None:
                return worklist.did("sink into select", found)
    return None


def _sink_into(worklist: Worklist, instruction: Instruction, select: Instruction) -> Value | None:
    condition = select.inputs[0]
    if condition.type.is_vector and not instruction.type.is_vector:
        return None
    if select.type.is_boolean and (select.inputs[1].is_constant or select.inputs[2].is_constant):
        return None
    selects = 0
    unknowns = 0
    all_die = True
    for operand in instruction.inputs:
        if value_where(operand, condition, True) is not operand:
            selects += 1
            all_die = all_die and operand.use_count == instruction.uses_of(operand)
        elif not operand.is_constant:
            unknowns += 1
    is_compare = instruction.opcode == op.ICMP
    has_constant_arms = select.inputs[1].is_constant and select.inputs[2].is_constant
    if not all_die and selects == 1 and not is_compare and not (has_constant_arms and unknowns == 0):
        return None
    true_operands = operands_where(instruction, condition, True)
    false_operands = operands_where(instruction, condition, False)
    if_true = simplify_with(instruction, true_operands, instruction, condition, True)
    if_false = simplify_with(instruction, false_operands, instruction, condition, False)
    builder = worklist.builder(instruction) if if_true is not None or if_false is not None else None
    if builder is None:
        return None
    if if_true is None or if_false is None:
        simplified = if_true or if_false
        gives_constant = simplified is not None and simplified.is_constant
        if not all_die or _is_better_whole(instruction, select) or (unknowns and not (is_compare and gives_constant)):
            return None
        copy = instruction.clone()
        copy.set_operands(true_operands if if_true is None else false_operands)
        copy.insert_before(instruction)
        is_safe = is_safe_to_speculate(copy)
        if not is_safe:
            copy.erase()
            return None
        copy.unlink()
        copy.drop_undefined_behaviour_hints()
        builder.insert(copy)
        made = builder.select(condition, if_true or copy, if_false or copy)
    else:
        made = builder.select(condition, if_true, if_false)
    weights.copy_hints(select, made)
    return made


def _is_better_whole(instruction: Instruction, select: Instruction) -> bool:
    """Keep a floating-point minimum or maximum, and keep a select as wide as its compare."""
    compare = select.inputs[0]
    if instruction.opcode == op.GETELEMENTPTR:
        return True
    if not isinstance(compare, Instruction) or (compare.opcode != op.ICMP and compare.opcode != op.FCMP):
        return False
    if op.is_cast(instruction.opcode):
        return instruction.opcode != op.TRUNC and compare.inputs[0].type is select.type
    return compare.opcode == op.FCMP and compare.uses(select.inputs[1]) and compare.uses(select.inputs[2])
