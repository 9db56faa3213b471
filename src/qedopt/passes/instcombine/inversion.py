"""Free inversion: a `not` sinks into its operand, or into its users, where that saves an instruction."""

from __future__ import annotations

from typing import Final

from qedopt.analysis.patterns import inverted_operand, is_integer, second_condition
from qedopt.domains import predicates
from qedopt.evaluate.folding import fold_binary
from qedopt.ir import constants, intrinsics
from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir.builder import Builder
from qedopt.ir.constants import Constant, ConstantAggregate, ConstantInt, Poison, Undef
from qedopt.ir.instruction import Instruction
from qedopt.ir.layout import DataLayout
from qedopt.ir.values import Value
from qedopt.passes.simplifycfg import weights
from qedopt.passes.worklist import Worklist

NOT_FREE: Final = -1
_MAX_DEPTH: Final = 6
_MAX_USERS: Final = 16
_OPPOSITE: Final = {
    op.AND: op.OR,
    op.OR: op.AND,
    intrinsics.SMAX: intrinsics.SMIN,
    intrinsics.SMIN: intrinsics.SMAX,
    intrinsics.UMAX: intrinsics.UMIN,
    intrinsics.UMIN: intrinsics.UMAX,
}


def _inverted_constant(value: Value, layout: DataLayout) -> Constant | None:
    if not isinstance(value, (ConstantInt, ConstantAggregate, Poison, Undef)):
        return None
    return fold_binary(op.XOR, value, constants.integer(value.type, -1), layout)


def _logical_operand(instruction: Instruction) -> Value | None:
    """The b of `a && b` or `a || b`."""
    return second_condition(instruction, True) or second_condition(instruction, False)


def inversion_gain(value: Value, layout: DataLayout, depth: int = 0) -> int:
    """How many `not`s go if the value's one user takes `invert(value)` instead. NOT_FREE if that takes a new one."""
    if not isinstance(value, Instruction):
        return 0 if isinstance(value, ConstantInt) or _inverted_constant(value, layout) is not None else NOT_FREE
    if inverted_operand(value) is not None:
        return 1 if value.use_count == 1 else 0
    if value.use_count != 1 or depth >= _MAX_DEPTH:
        return NOT_FREE
    operands = value.inputs
    match value.operation:
        case op.ICMP | op.FCMP:
            return 0
        case op.SUB | op.ASHR | op.SEXT | op.TRUNC | intrinsics.BSWAP | intrinsics.BITREVERSE:
            return inversion_gain(operands[0], layout, depth + 1)
        case op.ADD | op.XOR:
            return max(inversion_gain(operands[0], layout, depth + 1), inversion_gain(operands[1], layout, depth + 1))
        case op.SELECT:
            second = _logical_operand(value)
            if second is not None:
                return _gain_of_both(operands[0], second, layout, depth + 1)
            return _gain_of_both(operands[1], operands[2], layout, depth + 1)
        case op.PHI:
            return _gain_of_phi(value, layout)
    return _gain_of_both(operands[0], operands[1], layout, depth + 1) if value.operation in _OPPOSITE else NOT_FREE


def _gain_of_both(first: Value, second: Value, layout: DataLayout, depth: int) -> int:
    gain = inversion_gain(first, layout, depth)
    if gain == NOT_FREE:
        return NOT_FREE
    other_gain = inversion_gain(second, layout, depth)
    return NOT_FREE if other_gain == NOT_FREE else gain + other_gain


def _gain_of_phi(phi: Instruction, layout: DataLayout) -> int:
    total = 0
    for value in phi.inputs:
        is_compare = isinstance(value, Instruction) and (value.opcode == op.ICMP or value.opcode == op.FCMP)
        gain = inversion_gain(value, layout, 0 if is_compare else _MAX_DEPTH)
        if gain == NOT_FREE or inverted_operand(value) is phi:
            return NOT_FREE
        total += gain
    return total


def invert(worklist: Worklist, value: Value, depth: int = 0) -> Value:
    """The complement of a value that is free to invert. Each new instruction stands beside the one it replaces."""
    layout = worklist.layout
    found = inverted_operand(value) or _inverted_constant(value, layout)
    if found is not None or not isinstance(value, Instruction):
        return found or value
    builder = worklist.builder(value)
    operands = value.inputs
    operation = value.operation
    depth += 1
    match operation:
        case op.ICMP | op.FCMP:
            return builder.compare(predicates.inverse(value.predicate), operands[0], operands[1], value.flags)
        case op.SUB | op.ASHR:
            opcode = op.ADD if operation == op.SUB else op.ASHR
            return builder.binary(opcode, invert(worklist, operands[0], depth), operands[1])
        case op.SEXT | op.TRUNC:
            return builder.cast(operation, invert(worklist, operands[0], depth), value.type)
        case intrinsics.BSWAP | intrinsics.BITREVERSE:
            return builder.intrinsic(operation, value.type, [invert(worklist, operands[0], depth)])
        case op.ADD | op.XOR:
            side = 0 if inversion_gain(operands[0], layout, depth) > inversion_gain(operands[1], layout, depth) else 1
            opcode = op.SUB if operation == op.ADD else op.XOR
            return builder.binary(opcode, invert(worklist, operands[side], depth), operands[1 - side])
        case op.PHI:
            phi = builder.phi(value.type)
            phi.location = value.location
            for index, block in enumerate(value.incoming):
                phi.add_incoming(invert(worklist, operands[index], depth), block)
            return phi
        case op.SELECT:
            second = _logical_operand(value)
            if second is not None:
                return _dual(builder, value, invert(worklist, operands[0], depth), invert(worklist, second, depth))
            if_true = invert(worklist, operands[1], depth)
            select = builder.select(operands[0], if_true, invert(worklist, operands[2], depth))
            weights.copy_hints(value, select)
            return select
    return _dual(builder, value, invert(worklist, operands[0], depth), invert(worklist, operands[1], depth))


def _dual(builder: Builder, original: Instruction, first: Value, second: Value) -> Instruction:
    """Or for and, minimum for maximum, and the other way round."""
    if original.opcode == op.CALL:
        return builder.intrinsic(_OPPOSITE[original.operation], original.type, [first, second])
    if original.opcode != op.SELECT:
        return builder.binary(_OPPOSITE[original.opcode], first, second)
    was_and = second_condition(original, True) is not None
    decided = constants.boolean(original.type, was_and)
    select = builder.select(first, second, decided) if was_and else builder.select(first, decided, second)
    weights.copy_hints(original, select)
    swap_sides(select)
    return select


def swap_sides(choice: Instruction) -> None:
    """Exchange the arms of a select or the edges of a branch."""
    choice.swap_operands(1, 2)
    if choice.attachments is not None:
        weights.write(choice, weights.read(choice)[::-1])


def absorbs_not(user: Instruction, value: Value) -> bool:
    """A select that spells `&&` or `||` does not: it would lose that form."""
    if user.opcode == op.SELECT:
        if user.type.is_boolean and (is_integer(user.inputs[1], -1) or is_integer(user.inputs[2], 0)):
            return False
        return user.inputs[1] is not value and user.inputs[2] is not value
    return user.opcode == op.BR or inverted_operand(user) is value


def _users_absorb_not(value: Value, apart_from: Instruction | None) -> bool:
    if value.use_count > _MAX_USERS:
        return False
    for index in range(value.use_count):
        user = value.user(index)
        if user is not apart_from and not absorbs_not(user, value):
            return False
    return True


def _hand_users_complement(worklist: Worklist, value: Value, complement: Value, apart_from: Instruction | None) -> None:
    for user in value.users():
        if user is apart_from:
            continue
        if user.opcode == op.XOR:
            worklist.replace(user, complement)
        else:
            user.set_operand(0, complement)
            swap_sides(user)
            worklist.push(user)
    worklist.push(value)


def _is_shared_compare(value: Value, apart_from: Instruction | None) -> bool:
    """One whose other users can all take its complement."""
    is_compare = isinstance(value, Instruction) and (value.opcode == op.ICMP or value.opcode == op.FCMP)
    return is_compare and value.use_count > 1 and _users_absorb_not(value, apart_from)


def _invert_shared(worklist: Worklist, value: Value, apart_from: Instruction | None) -> Value:
    complement = invert(worklist, value)
    if inverted_operand(value) is None and not value.is_constant:
        _hand_users_complement(worklist, value, complement, apart_from)
    return complement


def sink_not(worklist: Worklist, xor: Instruction) -> Value | None:
    value = inverted_operand(xor)
    if value is None:
        return None
    if inversion_gain(value, worklist.layout) != NOT_FREE:
        return worklist.did("sink not", invert(worklist, value))
    if _is_shared_compare(value, xor):
        return worklist.did("sink not into shared compare", _invert_shared(worklist, value, xor))
    return None


def invert_logic_and_users(worklist: Worklist, logic: Instruction) -> Value | None:
    """De Morgan on a boolean `and` or `or` whose users all absorb a `not`, if one of those or an operand is a `not`."""
    second = _logical_operand(logic)
    first = logic.inputs[0]
    if second is None or first is second or logic.use_count == 0 or not _users_absorb_not(logic, None):
        return None
    if inverted_operand(first) is second or inverted_operand(second) is first:
        return None
    gain = 0
    for user in logic.users():
        gain += 1 if user.opcode == op.XOR else 0
    if gain == 0 and inverted_operand(first) is None and inverted_operand(second) is None:
        return None
    for operand in [first, second]:
        more = inversion_gain(operand, worklist.layout)
        if more == NOT_FREE and not _is_shared_compare(operand, logic):
            return None
        gain += max(more, 0)
    if gain == 0:
        return None
    left = invert(worklist, first)
    right = invert(worklist, second)
    dual = _dual(worklist.builder(logic), logic, left, right)
    if first.use_count > 1 and _is_shared_compare(first, logic):
        _hand_users_complement(worklist, first, left, logic)
    if second.use_count > 1 and _is_shared_compare(second, logic):
        _hand_users_complement(worklist, second, right, logic)
    _hand_users_complement(worklist, logic, dual, None)
    return worklist.did("invert logic and its users", logic)


def invert_both_operands(worklist: Worklist, instruction: Instruction) -> Value | None:
    """A difference, an xor or a compare of two complements is that of the values the other way round."""
    left = instruction.inputs[0]
    right = instruction.inputs[1]
    if not left.type.is_integer or _gain_of_both(left, right, worklist.layout, 0) <= 0:
        return None
    new_left = invert(worklist, right)
    new_right = invert(worklist, left)
    builder = worklist.builder(instruction)
    if instruction.opcode == op.ICMP:
        made = builder.compare(instruction.predicate, new_left, new_right, instruction.flags & fl.SAMESIGN)
    else:
        made = builder.binary(instruction.opcode, new_left, new_right)
    return worklist.did("invert both operands", made)


def prefer_strict_predicate(worklist: Worklist, compare: Instruction) -> Value | None:
    """Selects and branches choose on `eq`, `lt` and `gt`, so that there are fewer forms to recognize."""
    predicate = compare.predicate
    is_preferred = predicate != predicates.NE and (
        predicate == predicates.EQ or predicates.strict(predicate) == predicate
    )
    if is_preferred or compare.use_count == 0 or not _users_absorb_not(compare, None):
        return None
    branch = compare.sole_user()
    if branch is None or branch.opcode != op.BR or compare.watchers is not None:
        _invert_shared(worklist, compare, None)
        return worklist.did("invert compare and its users", compare)
    # In place, so that its operands lose no use and are not visited again.
    compare.predicate = predicates.inverse(predicate)
    if compare.name:
        compare.name += ".not"
    compare.attachments = None
    swap_sides(branch)
    return worklist.respelled("invert compare and its users", compare)
