"""Decides exit branches by comparing their counts."""

from __future__ import annotations

from typing import Final

from qedopt.analysis.loops import Loop
from qedopt.analysis.scev.evolution import ScalarEvolution
from qedopt.analysis.scev.expressions import Expression
from qedopt.domains import predicates
from qedopt.ir import constants, types
from qedopt.ir import opcodes as op
from qedopt.ir.builder import Builder
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value
from qedopt.passes.loops.indvars.editor import Editor

_BUDGET: Final = 16


def _is_plain_exit(branch: Instruction, loop: Loop) -> bool:
    return branch.opcode == op.BR and loop.nest.loop_of(branch.block) is loop


def _leaves_if_true(branch: Instruction, loop: Loop) -> bool:
    return not loop.contains(branch.block_operand(1))


def _decide(editor: Editor, branch: Instruction, loop: Loop, leaves: bool) -> None:
    if not branch.operands[0].is_constant:
        editor.set_operand(branch, 0, constants.boolean(types.I1, leaves == _leaves_if_true(branch, loop)))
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
        if not _is_plain_exit(branch, loop) or branch.operands[0].is_constant:
            continue
        if exit.maximum == 0 or exit.is_never:
            _decide(editor, branch, loop, not exit.is_never)
        elif exit.exact is not None:
            # The exits that have counts run in the order of the list, so an earlier one wins a tie.
            for position, other in enumerate(counts.exits):
                predicate = predicates.ULE if position < index else predicates.ULT
                if other is not exit and other.symbolic is not None:
                    if _is_known(evolution, predicate, other.symbolic, exit.exact, loop):
                        _decide(editor, branch, loop, False)
                        break
    if counts.maximum == 0:
        for phi in loop.header.phis():
            if phi.use_count:
                editor.replace(phi, phi.incoming_value(loop.entries[0]), "variables of single iterations replaced")


def predicate_exits(editor: Editor, loops: list[Loop]) -> None:
    """A loop with no effect can take at once the exit that it would take in the end, if no value leaves that way."""
    evolution = editor.evolution
    expander = editor.expander
    branches: list[Instruction] = []
    conditions: list[Value] = []
    for loop in loops:
        counts = evolution.counts(loop)
        behaviour = evolution.behaviour(loop)
        entry = loop.entries[0].terminator
        total = counts.exact
        if (
            total is None
            or behaviour.has_side_effects
            or behaviour.may_linger
            or not expander.is_cheap(total, entry, _BUDGET)
        ):
            continue
        for index, block in enumerate(loop.exiting_blocks()):
            branch = block.terminator
            count = counts.exits[index].exact
            if counts.exits[index].is_never:
                continue
            if count is None or not _is_plain_exit(branch, loop) or expander.cost(count, entry) < 0:
                break
            if_true = _leaves_if_true(branch, loop)
            if any([phi.use_count > 0 for phi in branch.block_operand(1 if if_true else 2).phis()]):  # noqa: C419
                break
            if branch.operands[0].is_constant:
                continue
            branches.append(branch)
            sides = _in_one_type(evolution, count, total)
            if sides[0] is sides[1]:
                conditions.append(constants.boolean(types.I1, if_true))
            else:
                left = expander.expand(sides[0], entry)
                right = expander.expand(sides[1], entry)
                conditions.append(Builder(entry).compare(predicates.EQ if if_true else predicates.NE, left, right))
    for index, branch in enumerate(branches):
        editor.set_operand(branch, 0, conditions[index])
        editor.did("exits predicated")
