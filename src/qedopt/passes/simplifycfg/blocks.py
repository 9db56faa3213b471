"""Blocks that need not exist: those with one way in, empty ones, and all the returns but one. Also idle phis."""

from __future__ import annotations

from typing import Final

from qedopt.ir import cfg, types
from qedopt.ir import opcodes as op
from qedopt.ir.block import Block
from qedopt.ir.builder import Builder
from qedopt.ir.effects import is_tied_to_return
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value
from qedopt.passes.joining import heart_follows
from qedopt.passes.simplifycfg.addresses import hand_over
from qedopt.passes.simplifycfg.combining import (
    copy_records,
    gives_way,
    merged_location,
    needs_select,
)
from qedopt.passes.simplifycfg.editor import Editor, discard, edge_counts, stays_local

# Removing a block may add this many entries to the phis after it.
_MAX_NEW_ENTRIES: Final = 1000
# More edges than this move down a chain of empty blocks only to join a greater number, or chains would be quadratic.
_MANY_EDGES: Final = 32


def simplify_phis(editor: Editor, block: Block) -> bool:
    """Erase those that are unused, have one value, or repeat another."""
    changed = False
    kept: list[Instruction] = []
    for phi in block.phis():
        value = _only_value(phi)
        if phi.use_count == 0:
            discard(phi)
        elif value is not None:
            editor.replace(phi, value)
        else:
            kept.append(phi)
            continue
        changed = True
    return (len(kept) > 1 and _merge_duplicates(editor, kept)) or changed


def _only_value(phi: Instruction) -> Value | None:
    only: Value | None = None
    for value in phi.inputs:
        if value is not phi and value is not only:
            if only is not None:
                return None
            only = value
    return only


def _merge_duplicates(editor: Editor, phis: list[Instruction]) -> bool:
    changed = False
    sources = phis[0].incoming.copy()
    seen: dict[object, Instruction] = {}
    for phi in phis:
        values = list(phi.inputs)
        if phi.incoming != sources:
            values = [editor.slots.value(phi, source) for source in sources]
        twin = seen.setdefault(tuple(values), phi)
        if twin is not phi:
            twin.flags &= phi.flags
            phi.replace_and_erase(twin)
            changed = True
    return changed


def absorb_successor(editor: Editor, block: Block, target: Block) -> bool:
    """Join a block that ends in a jump with its target, if nothing else leads there."""
    if target.use_count != 1 or target is block or target.address is not None or heart_follows(target.first_non_phi()):
        return False
    editor.fold_single_entry_phis(target)
    editor.append_block(block, target)
    return True


def bypass_empty(editor: Editor, block: Block, target: Block) -> bool:
    """Send the predecessors of a block that holds only phis and a jump straight to its target."""
    if block.use_count == 0 or target is block:
        return False
    if editor.options.keep_loops and block.use_count > 1 and (block in editor.headers or target in editor.headers):
        return False
    if block.use_count > max(_MANY_EDGES, target.use_count) and target.first_non_phi().opcode == op.JUMP:
        return False
    return bypass(editor, block, target)


def bypass(editor: Editor, block: Block, target: Block) -> bool:
    """Move the edges of a block that does nothing to its one successor, as far as the phis there allow."""
    own_phis = block.phis()
    phis = target.phis()
    if (block.use_count - 1) * (len(phis) - len(own_phis)) > _MAX_NEW_ENTRIES:
        return False
    for phi in own_phis:
        if not stays_local(editor, phi):
            return False
    loop = block.terminator.metadata("llvm.loop")
    if loop is not None and not editor.goes_back(block, target):
        loop = None
    sources = edge_counts(block.predecessors())
    movable: list[Block] = []
    for source in sources:
        terminator = source.terminator
        other_loop = terminator.metadata("llvm.loop")
        # What is promised of one loop, such as that it ends, must not pass to the loop around it.
        if other_loop is not None and other_loop is not loop and editor.goes_back(block, target):
            return False
        if _can_bypass(editor, source, block, phis):
            movable.append(source)
    # With one edge left, the block at least loses its phis.
    if len(movable) < len(sources):
        if not own_phis or not movable or len(movable) < len(sources) - 1 or block.address is not None:
            return False
    hand_over(block, target)
    for source in movable:
        if loop is not None:
            source.terminator.set_metadata("llvm.loop", loop)
        if block.terminator.records is not None and source.terminator.opcode == op.JUMP and len(movable) <= _MANY_EDGES:
            arriving: dict[Value, Value] = {phi: editor.slots.value(phi, source) for phi in own_phis}
            copy_records(block.terminator, source.terminator, arriving)
        for _turn in range(sources[source]):
            for phi in phis:
                _add_entry(editor, phi, editor.value_through(phi, block, source), source)
            editor.move_edge(source, block, target)
    if block in editor.headers:
        editor.headers.add(target)
    return True


def _can_bypass(editor: Editor, source: Block, block: Block, phis: list[Instruction]) -> bool:
    """Two edges from one block must bring a phi the same value."""
    for phi in phis:
        index = editor.slots.find(phi, source)
        if index < 0:
            return True
        direct = phi.inputs[index]
        indirect = editor.value_through(phi, block, source)
        if needs_select(direct, indirect):
            return False
        # The result of a terminator exists on only one of its edges.
        if direct is source.last or indirect is source.last:
            return False
    return True


def _add_entry(editor: Editor, phi: Instruction, value: Value, source: Block) -> None:
    index = editor.slots.find(phi, source)
    if index >= 0 and phi.inputs[index] is not value:
        if gives_way(value, phi.inputs[index]):
            value = phi.inputs[index]
        else:
            editor.set_entries(phi, source, value)
    editor.slots.add(phi, value, source)


def merge_exits(editor: Editor, exits: list[Instruction]) -> bool:
    """Make all the returns, or all the resumes, jump to one. The choice between them can then become a select."""
    exits = [end for end in exits if end.is_attached and not _is_pinned(end)]
    if len(exits) < 2:
        return False
    name = "common." + op.NAMES[exits[0].opcode]
    common = editor.add_block(name, exits[0].block.next)
    merged = exits[0].clone()
    merged.attachments = None
    common.append(merged)
    if len(merged.inputs):
        phi = Builder(common).phi(merged.inputs[0].type, name + ".op")
        merged.set_operand(0, phi)
        for end in exits:
            phi.add_incoming(end.inputs[0], end.block)
    for end in exits:
        merged.location = merged_location(merged, end)
        cfg.replace_terminator(end.block, Instruction(op.JUMP, types.VOID, [common]))
    return True


def _is_pinned(end: Instruction) -> bool:
    """No phi holds a token, and some calls must stay next to their return."""
    if len(end.inputs) and end.inputs[0].type.kind == types.SPECIAL:
        return True
    call = end.previous
    if call is not None and call.opcode == op.BITCAST:
        call = call.previous
    return call is not None and is_tied_to_return(call)
