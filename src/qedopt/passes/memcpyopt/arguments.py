"""An argument that is a copy, and that the callee only reads, is replaced by the original."""

from __future__ import annotations

from qedopt.analysis.alias.calls import argument_access, argument_captures, call_effects
from qedopt.analysis.alias.locations import Location, length_size
from qedopt.analysis.alias.tags import drop_aliasing_metadata
from qedopt.analysis.allocations import object_size
from qedopt.ir import attributes
from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir.instruction import Instruction
from qedopt.passes.memcpyopt.editor import Editor, alignment_of, is_plain_copy


def pass_original(editor: Editor, call: Instruction, index: int) -> None:
    """For an argument that is an alloca."""
    slot = call.inputs[index]
    copied = call.parameter_attribute(index, "byval")
    if not isinstance(slot, Instruction) or slot.flags & fl.INALLOCA or call.flags & (fl.TAIL | fl.MUSTTAIL):
        return
    if copied is not None and copied.type is not None:
        size = editor.layout.size(copied.type)
        declared = call.parameter_attribute(index, "align")
        align = 0 if declared is None else declared.number
    elif _is_only_read(call, index):
        size = object_size(slot) or 0
        align = slot.align
    else:
        return
    copy = editor.clobber(Location(slot, size), call).writer if size and align else None
    if copy is None or not copy.is_attached or not is_plain_copy(copy) or copy.inputs[0] is not slot:
        return
    original = Location(copy.inputs[1], size)
    if length_size(copy.inputs[2]) < size or original.pointer.type is not slot.type:
        return
    if not editor.can_align(original.pointer, alignment_of(copy, 1), align):
        return
    if not editor.is_unchanged(original, copy, call):
        return
    if copied is None and (
        editor.aliases.may_write(call, original) or editor.aliases.may_write(call, Location(slot, size))
    ):
        return
    editor.align(original.pointer, alignment_of(copy, 1), align)
    call.set_operand(index, original.pointer)
    drop_aliasing_metadata(call)
    editor.aliases.forget_captures(original.pointer)
    editor.did("originals passed")


def _is_only_read(call: Instruction, index: int) -> bool:
    if argument_captures(call, index) or call.parameter_attribute(index, "writable") is not None:
        return False
    if call.parameter_attribute(index, "dead_on_return") is not None or call.operation != op.CALL:
        return False
    return argument_access(call, index) & call_effects(call) & attributes.WRITE == 0
