"""indvars: for each loop, merges equal variables, simplifies their users, widens them, and settles the exits.

It changes no edges beyond loop-simplify: a decided exit keeps its branch, on a constant.
"""

from __future__ import annotations

from typing import Final

from qedopt.analysis.loops import Loop, LoopNest, loop_nest
from qedopt.analysis.scev.evolution import ScalarEvolution
from qedopt.ir.function import Function
from qedopt.passes.context import PassContext
from qedopt.passes.loops.indvars.editor import Editor
from qedopt.passes.loops.indvars.exit_tests import replace_exit_tests
from qedopt.passes.loops.indvars.exit_values import rewrite_exit_values
from qedopt.passes.loops.indvars.exits import fold_exits, predicate_exits
from qedopt.passes.loops.indvars.floats import convert_float_counters
from qedopt.passes.loops.indvars.merging import merge_variables
from qedopt.passes.loops.indvars.users import simplify_users
from qedopt.passes.loops.indvars.widening import widen_variables
from qedopt.passes.loops.lcssa import prepare_loops

# An outer loop may become countable once the results of inner ones are in closed form, which takes a new evolution.
_MAX_ROUNDS: Final = 4


def _by_height(nest: LoopNest) -> list[list[Loop]]:
    """The loops in simplified form: those with none inside, then those around them, and so on."""
    heights: dict[Loop, int] = {}
    rounds: list[list[Loop]] = []
    for loop in nest.inner_first():
        height = 0
        for child in loop.children:
            height = max(height, min(heights[child] + 1, _MAX_ROUNDS - 1))
        heights[loop] = height
        if height == len(rounds):
            rounds.append([])
        if loop.preheader is not None and loop.header.use_count == 2:
            rounds[height].append(loop)
    return rounds


def _new_editor(function: Function, context: PassContext) -> Editor:
    evolution = ScalarEvolution(function)
    for loop in evolution.nest.loops:
        evolution.counts(loop)
    return Editor(evolution, context)


def run(function: Function, context: PassContext) -> bool:
    if not loop_nest(function).loops:
        return False
    changed = prepare_loops(function)
    rounds = _by_height(loop_nest(function))
    everything = [loop for loops in rounds for loop in loops]
    for loop in everything:
        changed = convert_float_counters(loop) or changed
    editor = _new_editor(function, context)
    is_outdated = False
    for loops in rounds:
        if is_outdated:
            editor.finish()
            changed = changed or editor.changed
            editor = _new_editor(function, context)
            is_outdated = False
        for loop in loops:
            if editor.evolution.counts(loop).maximum != 0:
                merge_variables(editor, loop)
            simplify_users(editor, loop)
            if rewrite_exit_values(editor, loop) and loop.parent is not None:
                is_outdated = True
            fold_exits(editor, loop)
            if editor.evolution.counts(loop).maximum != 0 and widen_variables(editor, loop):
                merge_variables(editor, loop)
            # New code may use values of loops that are yet to be rewritten, which must see that in their exit blocks.
            editor.close_uses()
    for loop in everything:
        replace_exit_tests(editor, loop)
    # This changes how often loops run, so no question may follow it.
    predicate_exits(editor, everything)
    editor.finish()
    return changed or editor.changed
