"""A copy from memory whose contents are known: a fill, another copy, or nothing yet."""

from __future__ import annotations

from typing import Final

from qedopt.analysis.alias.locations import Location, location_of, source_of
from qedopt.analysis.alias.objects import is_alloca, is_constant_memory, is_lifetime_marker, underlying_object
from qedopt.analysis.splats import bytewise_value
from qedopt.evaluate.library import can_call
from qedopt.ir import constants, intrinsics
from qedopt.ir import opcodes as op
from qedopt.ir.builder import Builder
from qedopt.ir.globals import GlobalVariable
from qedopt.ir.instruction import Instruction
from qedopt.ir.layout import common_alignment
from qedopt.ir.values import Value
from qedopt.passes.memcpyopt.editor import Editor, alignment_of, is_plain_copy, is_plain_fill, make_call
from qedopt.passes.memcpyopt.slots import Transfer, share_slot, write_in_place
from qedopt.passes.redundancy.merging import stand_for_write

_MAX_MARKERS: Final = 8


def simplify_copy(editor: Editor, copy: Instruction) -> Instruction | None:
    """For a memcpy or memmove that is not volatile. Returns a call that took its place, and may go further."""
    target = location_of(copy)
    # Its own tags say nothing of what was written before it.
    target.tags = None
    source = source_of(copy)
    if target.size == 0 or editor.aliases.distance(target.pointer, source.pointer) == 0:
        return _erase(editor, copy, "copies of nothing")
    base = underlying_object(source.pointer)
    if isinstance(base, GlobalVariable) and base.is_read_only:
        contents = base.definitive_initializer()
        byte = None if contents is None else bytewise_value(contents, editor.layout)
        if byte is not None:
            return _to_fill(editor, copy, byte, copy.inputs[2])
    writer = editor.clobber(source, copy).writer
    if writer is not None and writer.is_attached:
        if is_plain_fill(writer) and _fill_covers(editor, writer, copy):
            if _offset_in(editor, writer, target, copy) >= 0 and editor.is_unchanged(target, writer, copy):
                if stand_for_write(writer, copy):
                    return _erase(editor, copy, "copies within a fill")
            return _to_fill(editor, copy, writer.inputs[1], copy.inputs[2])
        if is_plain_copy(writer) and _can_bypass(editor, writer, copy):
            return _bypass(editor, writer, copy)
    if copy.operation == intrinsics.MEMMOVE:
        if editor.aliases.may_alias(target, source):
            if not is_constant_memory(source.pointer):
                return None
        aligns = [alignment_of(copy, 0), alignment_of(copy, 1)]
        made = make_call(intrinsics.MEMCPY, list(copy.inputs[:3]), aligns, copy)
        made.attachments = copy.attachments
        return _substitute(editor, copy, made, "moves made copies")
    if editor.is_uninitialized(source, copy):
        # What the target holds may be poison, which is worse than undef.
        if editor.is_uninitialized(target, copy):
            return _erase(editor, copy, "copies of undefined bytes")
        return _to_fill(editor, copy, constants.undef(editor.layout.byte_type), copy.inputs[2])
    transfer = Transfer(copy, copy, source, target, alignment_of(copy, 0))
    if not write_in_place(editor, transfer) and not share_slot(editor, transfer):
        _drop_fill_beneath(editor, copy)
    return None


def _erase(editor: Editor, copy: Instruction, what: str) -> Instruction | None:
    copy.erase()
    editor.did(what)
    return None


def _substitute(editor: Editor, copy: Instruction, made: Instruction, what: str) -> Instruction:
    source = copy.inputs[1]
    editor.substitute(copy, made)
    _drop_unread_slot(editor, source)
    editor.did(what)
    return made


def _drop_unread_slot(editor: Editor, slot: Value) -> None:
    """Once the last copy out of a slot has gone, so can the fill or copy into it."""
    if not is_alloca(slot) or slot.use_count > _MAX_MARKERS:
        return
    users = slot.users()
    for user in users:
        is_write = (is_plain_fill(user) or is_plain_copy(user)) and user.inputs[1] is not slot
        if not is_write and not is_lifetime_marker(user):
            return
    for user in users:
        _erase(editor, user, "writes of unread slots")


def _to_fill(editor: Editor, copy: Instruction, byte: Value, length: Value) -> Instruction | None:
    intrinsic = intrinsics.MEMSET_INLINE if copy.operation == intrinsics.MEMCPY_INLINE else intrinsics.MEMSET
    if editor.function.name != "memset":
        made = make_call(intrinsic, [copy.inputs[0], byte, length], [alignment_of(copy, 0)], copy)
        _substitute(editor, copy, made, "copies made fills")
    return None


def _offset_in(editor: Editor, writer: Instruction, side: Location, copy: Instruction) -> int:
    """Where one side of the copy lies within what an earlier call wrote, or -1."""
    if writer.inputs[2] is copy.inputs[2]:
        return 0 if editor.aliases.distance(writer.inputs[0], side.pointer) == 0 else -1
    return editor.aliases.offset_within(side, location_of(writer))


def _fill_covers(editor: Editor, fill: Instruction, copy: Instruction) -> bool:
    """Is each byte of the source either filled or undefined?"""
    source = source_of(copy)
    if _offset_in(editor, fill, source, copy) >= 0:
        return True
    if not isinstance(fill.inputs[1], constants.ConstantInt):
        return False
    return editor.aliases.distance(fill.inputs[0], source.pointer) is not None and editor.is_uninitialized(source, fill)


def _can_bypass(editor: Editor, earlier: Instruction, copy: Instruction) -> bool:
    if _offset_in(editor, earlier, source_of(copy), copy) < 0 or earlier.inputs[0] is earlier.inputs[1]:
        return False
    origin = _origin(earlier)
    if not editor.is_unchanged(origin, earlier, copy):
        return False
    if _returns_home(editor, earlier, copy) or not editor.aliases.may_write(copy, origin):
        return True
    return copy.operation != intrinsics.MEMCPY_INLINE and can_call(editor.function, "memmove")


def _origin(copy: Instruction) -> Location:
    """Its source without its tags, which hold only for the copy itself."""
    return Location(copy.inputs[1], source_of(copy).size)


def _returns_home(editor: Editor, earlier: Instruction, copy: Instruction) -> bool:
    offset = _offset_in(editor, earlier, source_of(copy), copy)
    return editor.aliases.distance(earlier.inputs[1], copy.inputs[0]) == offset


def _bypass(editor: Editor, earlier: Instruction, copy: Instruction) -> Instruction | None:
    """Copy from where the earlier copy did, which may then be dead."""
    if _returns_home(editor, earlier, copy):
        return _erase(editor, copy, "copies back")
    offset = _offset_in(editor, earlier, source_of(copy), copy)
    intrinsic = intrinsics.MEMCPY if copy.operation == intrinsics.MEMMOVE else int(copy.operation)
    if editor.aliases.may_write(copy, _origin(earlier)):
        intrinsic = intrinsics.MEMMOVE
    origin = Builder(copy).offset_pointer(earlier.inputs[1], offset)
    aligns = [alignment_of(copy, 0), common_alignment(alignment_of(earlier, 1), offset)]
    made = make_call(intrinsic, [copy.inputs[0], origin, copy.inputs[2]], aligns, copy)
    editor.aliases.forget_captures(origin)
    return _substitute(editor, copy, made, "copies of copies")


def _drop_fill_beneath(editor: Editor, copy: Instruction) -> None:
    """A fill that the copy overwrites at once."""
    fill = copy.previous
    while fill is not None and op.is_pure(fill.opcode):
        fill = fill.previous
    if fill is not None and is_plain_fill(fill) and _offset_in(editor, copy, location_of(fill), fill) >= 0:
        if not editor.aliases.may_write(fill, source_of(copy)):
            _erase(editor, fill, "fills overwritten")
