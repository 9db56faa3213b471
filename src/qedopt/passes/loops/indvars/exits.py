"""Decides exit branches by comparing their counts."""

from __future__ import annotations

from typing import Final

from qedopt.analysis.loops import Loop
from qedopt.analysis.scev.counts import least_count
from qedopt.analysis.scev.evolution import ScalarEvolution
from qedopt.analysis.scev.expressions import Expression
from qedopt.domains import predicates
from qedopt.ir import constants, types
from qedopt.ir import opcodes as op
from qedopt.ir.builder import Builder
from qedopt.ir.constants import ConstantInt
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value
from qedopt.passes.loops.indvars.editor import Editor

_BUDGET: Final = 16
_MAX_RIVALS: Final = 8


def is_plain_exit(branch: Instruction, loop: Loop) -> bool:
    return branch.opcode == op.BR and loop.nest.loop_of(branch.block) is loop


def leaves_if_true(branch: Instruction, loop: Loop) -> bool:
    return not loop.contains(branch.block_operand(1))


def _is_never_taken(branch: Instruction, loop: Loop) -> bool:
    if branch.opcode != op.BR or not isinstance(branch.inputs[0], ConstantInt):
        return False
    return loop.contains(branch.block_operand(2 if constants.is_zero(branch.inputs[0]) else 1))


def _decide(editor: Editor, branch: Instruction, loop: Loop, leaves: bool) -> None:
    if not branch.inputs[0].is_constant:
        editor.set_operand(branch, 0, constants.boolean(types.I1, leaves == leaves_if_true(branch, loop)))
        editor.did("exits decided")


def _in_one_type(evolution: ScalarEvolution, first: Expression, second: Expression) -> list[Expression]:
    type = types.integer(max(first.width, second.width))
    return [evolution.resize(first, type), evolution.resize(second, type)]


def _is_known(evolution: ScalarEvolution, predicate: int, first: Expression, second: Expression, loop: Loop) -> bool:
    sides = _in_one_type(evolution, first, second)
    return evolution.is_known_on_entry(predicate, sides[0], sides[1], loop)


def fold_exits(editor: Editor, loop: Loop) -> None:
    evolution = editor.evolution
    counts = evolution.counts(loop)
    exiting = loop.exiting_blocks()
    for index, exit in enumerate(counts.exits):
        branch = exiting[index].terminator
        if not is_plain_exit(branch, loop) or branch.inputs[0].is_constant:
            continue
        if exit.maximum == 0 or exit.is_never:
            _decide(editor, branch, loop, not exit.is_never)
        elif exit.exact is not None:
            # The exits that have counts run in the order of the list, so an earlier one wins a tie.
            for position, other in enumerate(counts.exits[:_MAX_RIVALS]):
                predicate = predicates.ULE if position < index else predicates.ULT
                if other is not exit and other.symbolic is not None:
                    if _is_known(evolution, predicate, other.symbolic, exit.exact, loop):
                        _decide(editor, branch, loop, False)
                        break
    if counts.maximum == 0:
        for phi in loop.header.phis():
            if phi.use_count:
                editor.replace_variable(phi, phi.incoming_value(loop.entries[0]))


def _remaining_count(evolution: ScalarEvolution, loop: Loop) -> Expression | None:
    """The exact count, without the exits that were found never to be taken."""
    total: Expression | None = None
    for index, exit in enumerate(evolution.counts(loop).exits):
        branch = loop.exiting_blocks()[index].terminator
        if _is_never_taken(branch, loop):
            continue
        if exit.exact is None:
            return None
        total = exit.exact if total is None else least_count(evolution, total, exit.exact, True)
        if total is None:
            break
    return total


def _carries_values(branch: Instruction, loop: Loop) -> bool:
    for phi in branch.block_operand(1 if leaves_if_true(branch, loop) else 2).phis():
        if phi.use_count:
            return True
    return False


def _final_conditions(editor: Editor, loop: Loop) -> dict[Instruction, Value]:
    """For the first few exit branches, invariant conditions that say whether the loop ends there."""
    evolution = editor.evolution
    expander = editor.expander
    conditions: dict[Instruction, Value] = {}
    behaviour = evolution.behaviour(loop)
    entry = loop.entries[0].terminator
    total = None if behaviour.has_side_effects or behaviour.may_linger else _remaining_count(evolution, loop)
    if total is None or not expander.is_cheap(total, entry, _BUDGET):
        return conditions
    for index, block in enumerate(loop.exiting_blocks()):
        branch = block.terminator
        count = evolution.counts(loop).exits[index].exact
        if _is_never_taken(branch, loop):
            continue
        if count is None or not is_plain_exit(branch, loop) or branch.inputs[0].is_constant:
            break
        if _carries_values(branch, loop) or expander.cost(count, entry) < 0:
            break
        if_true = leaves_if_true(branch, loop)
        sides = _in_one_type(evolution, count, total)
        if sides[0] is sides[1]:
            conditions[branch] = constants.boolean(types.I1, if_true)
        else:
            left = expander.expand(sides[0], entry)
            right = expander.expand(sides[1], entry)
            compare = Builder(entry).compare(predicates.EQ if if_true else predicates.NE, left, right)
            editor.unused.append(compare)
            conditions[branch] = compare
    return conditions


def predicate_exits(editor: Editor, loops: list[Loop]) -> None:
    """A loop with no effect can take at once the exit that it would take in the end, if no value leaves that way."""
    plans = [_final_conditions(editor, loop) for loop in loops]
    # New code may use values of other loops, which shows in their exit blocks only now.
    editor.close_uses()
    for index, loop in enumerate(loops):
        for branch, condition in plans[index].items():
            if _carries_values(branch, loop):
                break
            editor.set_operand(branch, 0, condition)
            editor.did("exits predicated")
