"""memcpyopt. Stores are merged first, since that adds writers; the copies then share one graph of memory."""

from __future__ import annotations

from typing import Final

from qedopt.analysis.alias.locations import Location, location_of
from qedopt.analysis.alias.objects import is_alloca, is_constant_memory
from qedopt.evaluate.library import can_call
from qedopt.ir import cfg, constants, intrinsics
from qedopt.ir import opcodes as op
from qedopt.ir.dominators import dominators
from qedopt.ir.effects import always_continues
from qedopt.ir.function import Function
from qedopt.ir.instruction import Instruction
from qedopt.passes.context import PassContext
from qedopt.passes.memcpyopt.arguments import pass_original
from qedopt.passes.memcpyopt.copies import simplify_copy
from qedopt.passes.memcpyopt.editor import Editor, make_call
from qedopt.passes.memcpyopt.fills import merge_run
from qedopt.passes.memcpyopt.slots import Transfer, share_slot, write_in_place

_MAX_DISTANCE: Final = 32
_MAX_ROUNDS: Final = 4


def run(function: Function, context: PassContext) -> bool:
    if not any(_is_writer(instruction) for instruction in cfg.reachable_instructions(function)):
        return False
    editor = Editor(function, context)
    candidates: list[Instruction] = []
    has_copy = False
    for block in cfg.reverse_post_order(function):
        current = block.first
        while current is not None:
            if current.opcode == op.STORE and _loaded(current) is not None:
                following = current.next
                candidates.append(_to_copy(editor, current))
                current = following
            elif current.opcode == op.STORE or current.operation == intrinsics.MEMSET:
                current = merge_run(editor, current)
            else:
                if current.opcode == op.CALL:
                    has_copy = has_copy or _is_copy(current)
                    if has_copy:
                        candidates.append(current)
                current = current.next
    for candidate in candidates:
        if candidate.is_attached:
            _visit(editor, candidate)
    return editor.changed


def _is_writer(instruction: Instruction) -> bool:
    return instruction.opcode == op.STORE or intrinsics.is_memory_transfer_or_set(instruction.operation)


def _is_copy(call: Instruction) -> bool:
    operation = call.operation
    return operation >= intrinsics.MEMCPY and operation <= intrinsics.MEMMOVE and constants.is_zero(call.inputs[3])


def _loaded(store: Instruction) -> Instruction | None:
    """The load, if the two do nothing but copy."""
    load = store.inputs[0]
    if not isinstance(load, Instruction) or load.opcode != op.LOAD or load.use_count != 1:
        return None
    is_large = load.type.is_aggregate or is_alloca(load.inputs[0])
    return load if is_large and load.block is store.block and load.is_simple and store.is_simple else None


def _to_copy(editor: Editor, store: Instruction) -> Instruction:
    """A load and a store of an aggregate become one call, in the place of either. Returns that, or the store."""
    load = _loaded(store)
    if load is None or not load.type.is_aggregate or not can_call(editor.function, "memmove"):
        return store
    source = location_of(load)
    target = location_of(store)
    is_worth_a_call = source.size > 0 and editor.context.may_copy(source.size * editor.layout.byte_width)
    place = _meeting_place(editor, load, store) if is_worth_a_call else None
    if place is None or not can_call(editor.function, "memcpy"):
        return store
    may_overlap = editor.aliases.may_alias(Location(source.pointer, source.size), target)
    intrinsic = intrinsics.MEMMOVE if may_overlap and not is_constant_memory(source.pointer) else intrinsics.MEMCPY
    operands = [target.pointer, source.pointer, editor.length(target.pointer, source.size)]
    copy = make_call(intrinsic, operands, [store.align, load.align], place)
    store.erase()
    load.erase()
    editor.did("copies formed")
    return copy


def _meeting_place(editor: Editor, load: Instruction, store: Instruction) -> Instruction | None:
    source = location_of(load)
    target = location_of(store)
    can_sink = True
    can_hoist = dominators(editor.function).is_available_at(target.pointer, load)
    current = load.next
    for _turn in range(_MAX_DISTANCE):
        if current is None or current is store:
            return store if can_sink else load if can_hoist else None
        can_sink = can_sink and not editor.aliases.may_write(current, source)
        can_hoist = can_hoist and always_continues(current) and not editor.aliases.may_touch(current, target)
        current = current.next
    return None


def _visit(editor: Editor, instruction: Instruction) -> None:
    if instruction.opcode == op.STORE:
        load = _loaded(instruction)
        if load is not None:
            transfer = Transfer(load, instruction, location_of(load), location_of(instruction), instruction.align)
            if not write_in_place(editor, transfer):
                share_slot(editor, transfer)
    elif _is_copy(instruction):
        copy: Instruction | None = instruction
        for _turn in range(_MAX_ROUNDS):
            if copy is not None:
                copy = simplify_copy(editor, copy)
    else:
        for index in range(instruction.site.argument_count):
            if is_alloca(instruction.inputs[index]):
                pass_original(editor, instruction, index)
