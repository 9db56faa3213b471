"""Branches, switches and `unreachable`. Successors may change places, but no edge comes or goes."""

from __future__ import annotations

from typing import Final

from qedopt.analysis.patterns import inverted_operand, second_condition
from qedopt.domains import predicates
from qedopt.ir import constants, types
from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir.constants import ConstantInt
from qedopt.ir.dominators import dominators
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value
from qedopt.passes.instcombine.dead_edges import cut_edges, erase_leading_to, only_way_out
from qedopt.passes.instcombine.inversion import swap_sides
from qedopt.passes.instcombine.phis import make_phi
from qedopt.passes.worklist import Worklist

_MAX_USES: Final = 64


def combine_unreachable(worklist: Worklist, end: Instruction) -> Value | None:
    return worklist.did("code before unreachable", end) if erase_leading_to(worklist, end) else None


def _is_better_inverted(compare: Instruction) -> bool:
    predicate = compare.predicate
    if compare.opcode == op.FCMP:
        return predicate in (predicates.FCMP_ONE, predicates.FCMP_OLE, predicates.FCMP_OGE)
    return compare.opcode == op.ICMP and predicate != predicates.EQ and not predicates.is_strict(predicate)


def combine_branch(worklist: Worklist, branch: Instruction) -> Value | None:
    condition = branch.inputs[0]
    if condition.is_constant:
        return _cut_untaken(worklist, branch)
    if branch.inputs[1] is branch.inputs[2]:
        worklist.set_operand(branch, 0, constants.FALSE)
        return worklist.did("branch with one target", branch)
    if isinstance(condition, Instruction):
        opposite = inverted_operand(condition)
        if opposite is None and condition.use_count == 1:
            opposite = _free_opposite(worklist, condition)
        if opposite is not None:
            worklist.set_operand(branch, 0, opposite)
            swap_sides(branch)
            return worklist.did("invert branch", branch)
    return _spread_condition(worklist, branch) if 1 < condition.use_count <= _MAX_USES else None


def _free_opposite(worklist: Worklist, condition: Instruction) -> Value | None:
    if _is_better_inverted(condition):
        condition.predicate = predicates.inverse(condition.predicate)
        # Its debug records would now show the opposite.
        if condition.watchers is not None:
            for watcher in condition.watchers:
                watcher.point_at(constants.poison(condition.type))
            condition.watchers = None
        worklist.push(condition)
        return condition
    second = second_condition(condition, True) if condition.opcode == op.SELECT else None
    inverted = None if second is None or second.use_count != 1 else inverted_operand(second)
    if inverted is None:
        return None
    builder = worklist.builder(condition)
    return builder.select(builder.invert(condition.inputs[0]), constants.TRUE, inverted)


def _spread_condition(worklist: Worklist, branch: Instruction) -> Value | None:
    """Below each edge, the condition is known."""
    condition = branch.inputs[0]
    tree = dominators(branch.function)
    result: Value | None = None
    for user in condition.users():
        for index in range(len(user.inputs)):
            if user.inputs[index] is not condition:
                continue
            place = user.incoming[index] if user.opcode == op.PHI else user.block
            for side in range(1, 3):
                target = branch.block_operand(side)
                is_on_edge = user.opcode == op.PHI and place is branch.block and user.block is target
                if is_on_edge or (worklist.is_live(place) and tree.edge_dominates(branch.block, target, place)):
                    worklist.set_operand(user, index, constants.TRUE if side == 1 else constants.FALSE)
                    result = worklist.did("known branch condition", branch)
                    break
    return result


def _cut_untaken(worklist: Worklist, terminator: Instruction) -> Value | None:
    way_out = only_way_out(terminator)
    if way_out is not None:
        cut_edges(worklist, terminator.block, way_out)
    return None


def _case_before(operation: Instruction, case: ConstantInt) -> int | None:
    """The one value of an operation's variable operand that gives the case."""
    opcode = operation.opcode
    width = operation.inputs[0].type.width
    if opcode == op.ZEXT:
        return case.value if case.value >> width == 0 else None
    if opcode == op.SEXT:
        return case.signed if case.signed >> (width - 1) in (0, -1) else None
    left = operation.inputs[0]
    right = operation.inputs[1]
    if not isinstance(right, ConstantInt):
        return left.value - case.value if opcode == op.SUB and isinstance(left, ConstantInt) else None
    if opcode == op.ADD:
        return case.value - right.value
    if opcode == op.XOR:
        return case.value ^ right.value
    if opcode == op.SHL and operation.flags & (fl.NUW | fl.NSW) and right.value < width:
        if case.value % (1 << right.value) == 0:
            return (case.value if operation.flags & fl.NUW else case.signed) >> right.value
    return None


def _switch_on_flag(worklist: Worklist, switch: Instruction, phi: Instruction) -> Value | None:
    """Front ends leave a scope through a switch on 0 or 1. As an i1, the phi may turn out to be a branch condition."""
    if phi.use_count != 1 or phi.type is types.I1 or len(switch.inputs) > 6:
        return None
    for value in phi.inputs:
        if not _is_flag(value):
            return None
    for index in range(2, len(switch.inputs), 2):
        if not _is_flag(switch.inputs[index]):
            return None
    for index in range(2, len(switch.inputs), 2):
        switch.set_operand(index, _as_flag(switch.inputs[index]))
    worklist.set_operand(switch, 0, make_phi(worklist, phi, [_as_flag(value) for value in phi.inputs]))
    return worklist.did("switch on a flag", switch)


def _is_flag(value: Value) -> bool:
    return isinstance(value, ConstantInt) and value.value <= 1


def _as_flag(value: Value) -> Value:
    return constants.FALSE if constants.is_zero(value) else constants.TRUE


def combine_switch(worklist: Worklist, switch: Instruction) -> Value | None:
    """Undo a one-to-one operation on the condition by changing the cases."""
    condition = switch.inputs[0]
    if not isinstance(condition, Instruction):
        return _cut_untaken(worklist, switch)
    if condition.opcode == op.PHI:
        return _switch_on_flag(worklist, switch, condition)
    if condition.opcode not in (op.ADD, op.SUB, op.XOR, op.SHL, op.ZEXT, op.SEXT) or len(switch.inputs) == 2:
        return None
    source = condition.inputs[0 if isinstance(condition.inputs[-1], ConstantInt) else -1]
    cases: list[Value] = []
    for index in range(2, len(switch.inputs), 2):
        case = switch.inputs[index]
        before = _case_before(condition, case) if isinstance(case, ConstantInt) else None
        if before is None:
            return None
        cases.append(constants.integer(source.type, before))
    for index in range(len(cases)):
        switch.set_operand(2 + 2 * index, cases[index])
    worklist.set_operand(switch, 0, source)
    return worklist.did("switch on the operand", switch)
