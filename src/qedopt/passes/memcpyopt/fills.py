"""Neighbouring stores of one byte, and stores of aggregates that repeat one, become a memset."""

from __future__ import annotations

from typing import Final, final

from qedopt.analysis.alias.locations import location_of
from qedopt.analysis.definedness import never_undef
from qedopt.analysis.splats import bytewise_value
from qedopt.evaluate.library import can_call
from qedopt.ir import constants, intrinsics
from qedopt.ir import opcodes as op
from qedopt.ir.effects import always_continues, memory_effects
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value
from qedopt.passes.memcpyopt.editor import Editor, alignment_of, is_plain_fill, make_call

_ENOUGH_STORES: Final = 4
_ENOUGH_BITS: Final = 128


@final
class _Piece:
    def __init__(self, writer: Instruction, start: int, size: int) -> None:
        self.writer = writer
        self.start = start
        self.end = start + size


def _start(piece: _Piece) -> int:
    return piece.start


def _byte_of(editor: Editor, writer: Instruction) -> Value | None:
    """The byte that a plain store or memset writes all over."""
    if writer.opcode != op.STORE:
        return writer.inputs[1] if is_plain_fill(writer) and location_of(writer).size > 0 else None
    value = writer.inputs[0]
    if not writer.is_simple or (not value.is_constant and value.type.is_pointer):
        return None
    byte = bytewise_value(value, editor.layout)
    if byte is None or location_of(writer).size <= 0 or writer.metadata("nontemporal") is not None:
        return None
    # The copies that arithmetic makes of an undef byte are equal, and those of a memset need not be.
    return byte if byte is value or byte.is_constant or never_undef(byte) else None


def _next_access(instruction: Instruction) -> Instruction | None:
    """The next instruction that a store may not be moved past."""
    current = instruction.next
    while current is not None and not op.is_terminator(current.opcode):
        if current.opcode >= op.LOAD and (memory_effects(current) or not always_continues(current)):
            break
        current = current.next
    return current


def _is_writer(instruction: Instruction) -> bool:
    return instruction.opcode == op.STORE or instruction.operation == intrinsics.MEMSET


def merge_run(editor: Editor, first: Instruction) -> Instruction | None:
    """Merge the run of stores and memsets that starts here. Returns the instruction to go on with."""
    following = _next_access(first)
    is_alone = following is None or not _is_writer(following)
    byte = None if is_alone and not first.inputs[0].type.is_aggregate else _byte_of(editor, first)
    if byte is None:
        return first.next
    origin = location_of(first)
    pieces = [_Piece(first, 0, origin.size)]
    while following is not None and _is_writer(following):
        other = _byte_of(editor, following)
        if other is None:
            break
        if other is not byte and not _gives_way(other, byte):
            if not _gives_way(byte, other):
                break
            byte = other
        location = location_of(following)
        start = editor.aliases.distance(origin.pointer, location.pointer)
        if start is None:
            break
        pieces.append(_Piece(following, start, location.size))
        following = _next_access(following)
    place = pieces[-1].writer.next
    if place is not None and (len(pieces) > 1 or first.inputs[0].type.is_aggregate):
        _merge_pieces(editor, pieces, byte, place)
    return place


def _gives_way(byte: Value, other: Value) -> bool:
    return constants.is_undef_or_poison(byte) and isinstance(other, constants.ConstantInt)


def _merge_pieces(editor: Editor, pieces: list[_Piece], byte: Value, place: Instruction) -> None:
    pieces.sort(key=_start)
    first = 0
    while first < len(pieces):
        end = pieces[first].end
        stop = first + 1
        while stop < len(pieces) and pieces[stop].start <= end:
            end = max(end, pieces[stop].end)
            stop += 1
        size = end - pieces[first].start
        group = pieces[first:stop]
        if _is_worth_a_call(editor, group, size) and can_call(editor.function, "memset"):
            _fill(editor, group, byte, size, place)
        first = stop


def _is_worth_a_call(editor: Editor, group: list[_Piece], size: int) -> bool:
    for piece in group:
        if piece.writer.inputs[0].type.is_aggregate or (piece.writer.opcode == op.CALL and len(group) > 1):
            return True
    layout = editor.layout
    if len(group) >= _ENOUGH_STORES or (len(group) > 1 and size * layout.byte_width >= _ENOUGH_BITS):
        return True
    # A code generator pairs two stores by itself. Three pay if it would need fewer for the memset.
    word = max([layout.byte_width, *layout.native_widths]) // layout.byte_width
    return len(group) > 2 and len(group) > size // word + size % word


def _fill(editor: Editor, group: list[_Piece], byte: Value, size: int, place: Instruction) -> None:
    lowest = group[0].writer
    pointer = location_of(lowest).pointer
    align = lowest.align if lowest.opcode == op.STORE else alignment_of(lowest, 0)
    fill = make_call(intrinsics.MEMSET, [pointer, byte, editor.length(pointer, size)], [align], place)
    fill.location = lowest.location
    for piece in group:
        piece.writer.erase()
    editor.did("memsets formed")
