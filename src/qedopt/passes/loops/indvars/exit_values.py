"""Replaces what a loop hands to its exits by closed forms, computed before the loop."""

from __future__ import annotations

from typing import Final, final

from qedopt.analysis.loops import Loop
from qedopt.analysis.scev.expressions import Expression
from qedopt.analysis.scev.values import is_tracked
from qedopt.ir import opcodes as op
from qedopt.ir.block import Block
from qedopt.ir.effects import has_side_effects
from qedopt.ir.instruction import Instruction
from qedopt.passes.loops.expander import CHEAP
from qedopt.passes.loops.indvars.editor import Editor

_MAX_USERS: Final = 32
# What the closed forms may cost if they make the whole loop needless.
_WORTH_A_LOOP: Final = 40


@final
class _Candidate:
    def __init__(
        self, phi: Instruction, index: int, value: Instruction, closed: Expression, unsafe: list[Expression], cost: int
    ) -> None:
        self.phi = phi
        self.index = index
        self.value = value
        self.closed = closed
        # The unknowns to freeze.
        self.unsafe = unsafe
        self.cost = cost


def _is_needed_anyway(value: Instruction, loop: Loop) -> bool:
    """Does something with an effect in the loop depend on it?"""
    users = [value]
    for user in users:
        if has_side_effects(user) or len(users) + user.use_count > _MAX_USERS:
            return True
        users.extend([each for each in user.users() if each not in users and loop.contains(each.block)])
    return False


def _closed_form(
    editor: Editor, loop: Loop, value: Instruction, source: Block, unsafe: list[Expression]
) -> Expression | None:
    evolution = editor.evolution
    expression = evolution.of(value)
    counts = evolution.counts(loop)
    if expression.is_invariant(loop):
        return expression
    count = counts.exits[loop.exiting_blocks().index(source)].exact if counts.exits else None
    return None if count is None else evolution.on_leaving(expression, loop, count, unsafe)


def rewrite_exit_values(editor: Editor, loop: Loop) -> bool:
    evolution = editor.evolution
    expander = editor.expander
    entry = loop.entries[0].terminator
    exits = loop.exit_blocks()
    candidates: list[_Candidate] = []
    frees_loop = len(exits) == 1 and not evolution.behaviour(loop).has_side_effects
    for block in exits:
        for phi in block.phis():
            if phi.use_count == 0:
                editor.unused.append(phi)
                continue
            for index, value in enumerate(phi.inputs):
                source = phi.incoming[index]
                if not isinstance(value, Instruction) or not loop.contains(value.block):
                    continue
                unsafe: list[Expression] = []
                closed = _closed_form(editor, loop, value, source, unsafe) if is_tracked(phi.type) else None
                cost = -1 if closed is None else expander.cost(closed, entry)
                if closed is not None and cost >= 0:
                    candidates.append(_Candidate(phi, index, value, closed, unsafe, cost))
                elif not _take_first_value(editor, loop, phi, index, value):
                    frees_loop = False
    frees_loop = frees_loop and len(loop.exiting_blocks()) == 1
    has_rewritten = False
    for each in candidates:
        if each.cost > (_WORTH_A_LOOP if frees_loop else CHEAP) or (each.cost and _is_needed_anyway(each.value, loop)):
            continue
        result = expander.expand_frozen(each.closed, each.unsafe, entry)
        if result is None:
            continue
        editor.set_operand(each.phi, each.index, result)
        editor.did("exit values computed")
        if len(each.phi.inputs) == 1:
            editor.replace(each.phi, result, "exit phis removed")
        has_rewritten = True
    return has_rewritten


def _take_first_value(editor: Editor, loop: Loop, phi: Instruction, index: int, value: Instruction) -> bool:
    """An exit on an invariant condition is taken in the first iteration or never."""
    source = phi.incoming[index]
    terminator = source.terminator
    if value.opcode != op.PHI or value.block is not loop.header or terminator.opcode not in (op.BR, op.SWITCH):
        return False
    if loop.defines(terminator.inputs[0]) or not loop.nest.tree.dominates(source, loop.latches[0]):
        return False
    editor.set_operand(phi, index, value.incoming_value(loop.entries[0]))
    editor.did("exit values computed")
    return True
