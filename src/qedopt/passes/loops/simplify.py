"""loop-simplify: gives each loop a preheader, one backedge, and exit blocks that only the loop leads to.

Edges of an indirectbr or callbr cannot be split, nor can those to a pad of token type: such loops stay as they are.
"""

from __future__ import annotations

from qedopt.analysis.loops import Loop, LoopNest, loop_nest
from qedopt.ir import opcodes as op
from qedopt.ir import types
from qedopt.ir.block import Block
from qedopt.ir.builder import Builder
from qedopt.ir.cfg import make_unreachable
from qedopt.ir.function import Function
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value
from qedopt.passes.context import PassContext


def can_split(sources: list[Block]) -> bool:
    for source in sources:
        if source.terminator.opcode in (op.INDIRECTBR, op.CALLBR):
            return False
    return True


def split_predecessors(target: Block, sources: list[Block], suffix: str, before: Block | None) -> Block:
    """Lead all edges from `sources` to `target` through a new block. Values that leave a loop there may lack a phi."""
    made = target.function.add_block(target.name + suffix if target.name else "", before)
    builder = Builder(made)
    builder.location = target.first_non_phi().location
    jump = builder.jump(target)
    moved = set(sources)
    for phi in target.phis():
        kept_values: list[Value] = []
        kept_blocks: list[Block] = []
        values: list[Value] = []
        blocks: list[Block] = []
        is_uniform = True
        for index, source in enumerate(phi.incoming):
            if source in moved:
                values.append(phi.inputs[index])
                blocks.append(source)
                is_uniform = is_uniform and values[0] is values[-1]
            else:
                kept_values.append(phi.inputs[index])
                kept_blocks.append(source)
        merged = values[0]
        if not is_uniform:
            merged = Instruction(op.PHI, phi.type, values)
            merged.details = blocks
            merged.name = phi.name + (".be" if suffix == ".backedge" else ".ph") if phi.name else ""
            merged.insert_before(jump)
        kept_values.append(merged)
        kept_blocks.append(made)
        phi.details = kept_blocks
        phi.set_operands(kept_values)
    for source in sources:
        source.terminator.replace_operand(target, made)
    return made


def _shape_header(loop: Loop) -> None:
    header = loop.header
    if op.is_exception_pad(header.first_non_phi().opcode):
        return
    if loop.preheader is None and can_split(loop.entries):
        split_predecessors(header, loop.entries, ".preheader", header)
    edges = header.predecessors()
    if len(edges) > 2 and can_split(edges):
        properties = loop.latches[0].terminator.metadata("llvm.loop")
        for latch in loop.latches:
            if latch.terminator.metadata("llvm.loop") is not properties:
                properties = None
        backedge = split_predecessors(header, loop.latches, ".backedge", loop.latches[0].next)
        backedge.terminator.set_metadata("llvm.loop", properties)
        for latch in loop.latches:
            if loop.nest.loop_of(latch) is loop:
                latch.terminator.set_metadata("llvm.loop", None)


def _dedicate(target: Block, nest: LoopNest) -> None:
    """Give each loop that leaves for `target` a block of its own on the way, unless it is alone."""
    groups: dict[Loop, list[Block]] = {}
    others: list[Block] = []
    sources = list(dict.fromkeys(target.predecessors()))
    for source in sources:
        loop = nest.loop_of(source)
        if loop is None or loop.contains(target):
            others.append(source)
        else:
            groups.setdefault(loop, []).append(source)
    pad = target.first_non_phi()
    is_landing = pad.opcode == op.LANDINGPAD
    # No phi could join the copies of a pad that gives a token, as all do that start a funclet.
    if (len(groups) == 1 and not others) or (op.is_exception_pad(pad.opcode) and pad.type is types.TOKEN):
        return
    made: list[Block] = []
    for group in groups.values():
        if can_split(group):
            made.append(split_predecessors(target, group, ".loopexit", target))
    if is_landing:
        if others:
            made.append(split_predecessors(target, others, ".split-lp", target))
        merged = Builder(pad).phi(pad.type, pad.name)
        for block in made:
            copy = pad.clone()
            copy.insert_before(block.terminator)
            merged.add_incoming(copy, block)
        pad.replace_and_erase(merged)


def _cut_unreachable_entries(function: Function, nest: LoopNest) -> None:
    if len(nest.order) == len(function.blocks):
        return
    for block in function.blocks:
        if block.tree_enter < 0 and not op.is_exception_pad(block.terminator.opcode):
            if any(nest.loop_of(successor) is not None for successor in block.successors()):
                make_unreachable(block.terminator)


def simplify_loops(function: Function) -> bool:
    nest = loop_nest(function)
    if not nest.loops:
        return False
    version = function.cfg_version
    _cut_unreachable_entries(function, nest)
    for loop in loop_nest(function).loops:
        _shape_header(loop)
    nest = loop_nest(function)
    targets: dict[Block, bool] = {}
    for block in nest.order:
        around = nest.loop_of(block)
        if around is not None:
            for successor in block.terminator.inputs:
                if isinstance(successor, Block) and successor.use_count > 1 and not around.contains(successor):
                    targets[successor] = True
    for target in targets:
        _dedicate(target, nest)
    return function.cfg_version != version


def run(function: Function, context: PassContext) -> bool:
    return simplify_loops(function)
