"""Rewrites an exit test as `counter != limit`, where that frees what the old test needed."""

from __future__ import annotations

from typing import Final

from qedopt.analysis.definedness import never_undef, never_undef_or_poison
from qedopt.analysis.loops import Loop
from qedopt.analysis.patterns import as_operation
from qedopt.analysis.scev.expressions import Expression
from qedopt.analysis.scev.poison import fatal_users
from qedopt.analysis.scev.values import is_tracked
from qedopt.domains import predicates
from qedopt.ir import opcodes as op
from qedopt.ir.builder import Builder
from qedopt.ir.instruction import Instruction
from qedopt.passes.loops.indvars.editor import Editor
from qedopt.passes.loops.indvars.exits import is_plain_exit, leaves_if_true

_MAX_COUNTERS: Final = 8


def _increment_of(phi: Instruction, loop: Loop) -> Instruction | None:
    increment = phi.incoming_value(loop.latches[0])
    if isinstance(increment, Instruction) and increment.opcode in (op.ADD, op.SUB, op.GETELEMENTPTR):
        if increment.inputs[0] is phi and len(increment.inputs) == 2 and increment.inputs[1].is_constant:
            return increment
    return None


def _only_counts(phi: Instruction, increment: Instruction, condition: Instruction) -> bool:
    return phi.use_count + increment.use_count == 2 + condition.uses_of(phi) + condition.uses_of(increment)


def _is_defined_at(value: Instruction, branch: Instruction, editor: Editor) -> bool:
    """Is the behaviour undefined already, if the branch is reached with it poison?"""
    for user in fatal_users(value):
        # A divisor may be undef in part, but the new test may not.
        if op.is_division(user.opcode) and not never_undef(value):
            continue
        if user is branch or editor.evolution.nest.tree.is_available_at(user, branch):
            return True
    return never_undef_or_poison(value)


def replace_exit_tests(editor: Editor, loop: Loop) -> None:
    counts = editor.evolution.counts(loop)
    for index, exit in enumerate(counts.exits):
        branch = loop.exiting_blocks()[index].terminator
        count = exit.exact
        if count is None or count.equals(0) or not is_plain_exit(branch, loop):
            continue
        condition = branch.inputs[0]
        if not isinstance(condition, Instruction) or condition.use_count != 1 or not loop.defines(condition):
            continue
        counters: list[Instruction] = []
        is_minimal = False
        is_on_idle_counter = False
        for phi in loop.header.phis()[:_MAX_COUNTERS]:
            increment = _increment_of(phi, loop)
            if increment is None or not is_tracked(phi.type) or editor.evolution.of(phi).loop is not loop:
                continue
            is_idle = _only_counts(phi, increment, condition)
            if not is_idle:
                counters.append(phi)
            if _is_direct_test(condition, phi, loop) or _is_direct_test(condition, increment, loop):
                is_minimal = True
                is_on_idle_counter = is_idle
        if is_on_idle_counter or not is_minimal:
            for phi in counters:
                if _test_counter(editor, loop, branch, phi, count, exit.maximum):
                    break


def _is_direct_test(condition: Instruction, value: Instruction, loop: Loop) -> bool:
    if as_operation(condition, op.ICMP) is None or not condition.uses(value):
        return False
    return not loop.defines(condition.inputs[1 - condition.index_of(value)])


def _test_counter(
    editor: Editor, loop: Loop, branch: Instruction, phi: Instruction, count: Expression, most: int
) -> bool:
    evolution = editor.evolution
    recurrence = evolution.of(phi)
    increment = _increment_of(phi, loop)
    entry = loop.entries[0].terminator
    step = recurrence.operands[1]
    # The counter must not meet the limit early, by going all the way round.
    if increment is None or not step.is_constant or (most * abs(step.signed)).bit_length() > recurrence.width:
        return False
    if phi.type.is_integer and not evolution.layout.is_native_width(phi.type.width) and phi.type.width > count.width:
        return False
    uses_increment = evolution.nest.tree.is_available_at(increment, branch) and _is_defined_at(
        increment, branch, editor
    )
    tested = increment if uses_increment else phi
    limit = evolution.at_iteration(evolution.of(tested), count)
    if limit is None or phi in evolution.conditional or not editor.expander.is_cheap(limit, entry):
        return False
    if not uses_increment and not _is_defined_at(phi, branch, editor):
        if increment.opcode == op.GETELEMENTPTR and increment.flags:
            return False
        if not never_undef_or_poison(phi.incoming_value(entry.block)):
            return False
        increment.flags &= recurrence.flags if increment.opcode == op.ADD else 0
        evolution.forget_flags(phi)
        evolution.forget_flags(increment)
    predicate = predicates.EQ if leaves_if_true(branch, loop) else predicates.NE
    test = Builder(branch).compare(predicate, tested, editor.expander.expand(limit, entry), 0, "exitcond")
    editor.set_operand(branch, 0, test)
    editor.did("exit tests replaced")
    return True
