"""Runs the transforms from a worklist of blocks."""

from __future__ import annotations

from typing import Final

from qedopt.ir import cfg
from qedopt.ir import opcodes as op
from qedopt.ir.block import Block
from qedopt.ir.flow_graph import Walk, flow_graph
from qedopt.ir.function import Function
from qedopt.ir.instruction import Instruction
from qedopt.passes.context import PassContext
from qedopt.passes.simplifycfg import addresses, blocks, branches, common_code, comparisons, exceptions, undefined
from qedopt.passes.simplifycfg.common_destination import merge_with_next
from qedopt.passes.simplifycfg.compare_chains import convert_chain
from qedopt.passes.simplifycfg.editor import Editor, has_phis, is_dead_end
from qedopt.passes.simplifycfg.options import Options
from qedopt.passes.simplifycfg.speculation import convert_to_selects, find_fork
from qedopt.passes.simplifycfg.store_merging import merge_stores
from qedopt.passes.simplifycfg.switches import simplify_switch
from qedopt.passes.simplifycfg.threading import thread_known_edges

# The worklist does nearly everything in the first sweep. These two limits make sure of an end on any input.
_MAX_SWEEPS: Final = 10
_MAX_REWRITES_PER_BLOCK: Final = 32


def check_parameters(parameters: list[str]) -> None:
    Options(parameters)


def run(function: Function, context: PassContext) -> bool:
    options = context.state if isinstance(context.state, Options) else Options(context.parameters)
    context.state = options
    editor = Editor(function, options)
    function.is_being_reshaped = True
    total = 0
    for sweep in range(_MAX_SWEEPS):
        rewrites = _survey(editor)
        if sweep == 0 and editor.exit_count > 1:
            rewrites += _merge_exits(editor)
        rewrites += _drain(editor)
        total += rewrites
        if rewrites == 0 or not _has_more_to_find(editor):
            break
    function.is_being_reshaped = False
    if total:
        context.count("rewrites", total)
    return total > 0


def _has_more_to_find(editor: Editor) -> bool:
    """Delete the cycles that were cut off, which the worklist cannot see. Is another sweep worth its time?"""
    is_worthwhile = cfg.delete_unreachable_blocks(editor.function) or editor.needs_survey
    editor.slots.forget()
    if editor.has_dropped_indirect_branch:
        addresses.forget_unused(editor.function)
        is_worthwhile = True
    editor.needs_survey = False
    editor.has_dropped_indirect_branch = False
    return is_worthwhile


def _survey(editor: Editor) -> int:
    """Cut off what cannot run. Mark the loop headers, and queue every block left."""
    function = editor.function
    editor.exit_count = 0
    rewrites = 0
    for block in flow_graph(function).blocks:
        block.scratch = 1
        rewrites += _cut_short(editor, block)
        opcode = block.terminator.opcode
        if opcode == op.RET or opcode == op.RESUME:
            editor.exit_count += 1
    # Last edge first, so that the order is much like that of the source.
    walk = Walk(flow_graph(function), True)
    if walk.unreachable:
        cfg.delete_blocks(walk.unreachable)
        editor.slots.forget()
        rewrites += 1
    editor.headers = set(walk.headers)
    editor.queue = walk.order
    editor.places.clear()
    editor.settle()
    return rewrites


def _cut_short(editor: Editor, block: Block) -> bool:
    if undefined.cut_after_last_step(editor, block):
        return True
    terminator = block.terminator
    is_choice = terminator.opcode == op.BR or terminator.opcode == op.SWITCH
    return is_choice and branches.fold_constant(editor, block, terminator)


def _merge_exits(editor: Editor) -> int:
    returns: list[Instruction] = []
    resumes: list[Instruction] = []
    for block in editor.function.blocks:
        terminator = block.terminator
        if terminator.opcode == op.RET:
            returns.append(terminator)
        elif terminator.opcode == op.RESUME:
            resumes.append(terminator)
    return blocks.merge_exits(editor, returns) + blocks.merge_exits(editor, resumes)


def _drain(editor: Editor) -> int:
    queue = editor.queue
    limit = (len(queue) + _MAX_REWRITES_PER_BLOCK) * _MAX_REWRITES_PER_BLOCK
    rewrites = 0
    position = 0
    while position < len(queue):
        block = queue[position]
        position += 1
        before = rewrites
        while block.is_attached and rewrites < limit and _simplify(editor, block):
            editor.settle()
            rewrites += 1
        block.scratch = 0
        if rewrites > before and block.is_attached:
            editor.wake_neighbours(block)
    return rewrites


def _simplify(editor: Editor, block: Block) -> bool:
    """Make one rewrite at this block, if any applies."""
    if has_phis(block) and (blocks.simplify_phis(editor, block) or undefined.cut_fatal_edges(editor, block)):
        return True
    if editor.options.sink_common and common_code.sink_common(editor, block):
        return True
    if block.use_count > 1 and block.first_non_phi().opcode == op.LANDINGPAD:
        if exceptions.merge_invokes(editor, block):
            return True
    terminator = block.terminator
    match terminator.opcode:
        case op.JUMP:
            return _simplify_jump(editor, block, terminator)
        case op.BR:
            return _simplify_branch(editor, block, terminator)
        case op.SWITCH:
            return (
                branches.fold_constant(editor, block, terminator)
                or branches.branch_on_select(editor, block, terminator)
                or comparisons.merge_tests(editor, block, terminator)
                or simplify_switch(editor, block, terminator)
                or common_code.hoist_common(editor, block, terminator)
            )
        case op.INDIRECTBR:
            return (
                branches.fold_constant(editor, block, terminator)
                or branches.prune_indirect(editor, block, terminator)
                or branches.branch_on_select(editor, block, terminator)
            )
        case op.INVOKE:
            return exceptions.simplify_invoke(editor, block, terminator)
        case op.RESUME:
            return exceptions.drop_rethrowing_pads(editor, block, terminator)
        case op.CLEANUPRET:
            return exceptions.simplify_cleanup(editor, block, terminator)
        case op.UNREACHABLE:
            return undefined.trim_dead_end(editor, block) or exceptions.drop_unreachable_pad(editor, block)
    return False


def _simplify_jump(editor: Editor, block: Block, jump: Instruction) -> bool:
    target = jump.block_operand(0)
    if blocks.absorb_successor(editor, block, target):
        return True
    if is_dead_end(target):
        editor.end_with_unreachable(block)
        return True
    last = jump.previous
    if last is None or last.opcode == op.PHI:
        return blocks.bypass_empty(editor, block, target)
    is_lone_pad = last.opcode == op.LANDINGPAD and last is block.first
    return is_lone_pad and exceptions.merge_landing_pads(editor, block, last, target)


def _simplify_branch(editor: Editor, block: Block, branch: Instruction) -> bool:
    if branches.fold_constant(editor, block, branch) or undefined.avoid_dead_end(editor, block, branch):
        return True
    return not editor.keeps_branches and (
        comparisons.merge_tests(editor, block, branch)
        or convert_chain(editor, block, branch)
        or branches.fold_implied(editor, block, branch)
        or merge_with_next(editor, block, branch)
        or common_code.hoist_common(editor, block, branch)
        or _simplify_fork(editor, branch)
        or thread_known_edges(editor, block, branch)
    )


def _simplify_fork(editor: Editor, branch: Instruction) -> bool:
    fork = find_fork(branch)
    return fork is not None and (convert_to_selects(editor, fork) or merge_stores(editor, fork))
