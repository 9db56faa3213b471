"""Library calls that copy or fill become the memory intrinsics, where the size is known."""

from __future__ import annotations

from qedopt.analysis.strings import characters_at
from qedopt.ir import constants, intrinsics
from qedopt.ir.values import Value
from qedopt.passes.instcombine.string_edits import Edit


def fold_copy(edit: Edit, name: str) -> Value | None:
    arguments = edit.arguments
    target = arguments[0]
    if name == "memcpy" or name == "memmove" or name == "mempcpy":
        edit.memory(intrinsics.MEMMOVE if name == "memmove" else intrinsics.MEMCPY, target, arguments[1], arguments[2])
        return edit.past_value(target, arguments[2]) if name == "mempcpy" else target
    if name == "bcopy":
        edit.memory(intrinsics.MEMMOVE, arguments[1], target, arguments[2])
        return target
    if name == "memset" or name == "bzero":
        filling = edit.narrowed(arguments[1]) if name == "memset" else constants.zero(edit.byte)
        edit.memory(intrinsics.MEMSET, target, filling, arguments[-1])
        return target
    if name == "strcpy" or name == "stpcpy":
        return _copy_string(edit, name == "stpcpy")
    if name == "strncpy" or name == "stpncpy":
        return _copy_padded(edit, name == "stpncpy")
    if name == "strlcpy":
        return _copy_truncated(edit)
    return _copy_until(edit) if name == "memccpy" else _append(edit)


def _copy_string(edit: Edit, gives_end: bool) -> Value | None:
    target = edit.arguments[0]
    source = edit.arguments[1]
    if gives_end and edit.call.use_count == 0:
        return edit.library("strcpy", edit.call.type, edit.arguments)
    if target is source and not gives_end:
        return target
    length = edit.length(1)
    if length < 0:
        return None
    edit.copy(target, source, length + 1)
    return edit.past(target, length) if gives_end else target


def _copy_padded(edit: Edit, gives_end: bool) -> Value | None:
    target = edit.arguments[0]
    source = edit.arguments[1]
    size = edit.number(2)
    length = edit.length(1)
    if size == 0:
        return target
    if length == 0:
        edit.memory(intrinsics.MEMSET, target, constants.zero(edit.byte), edit.arguments[2])
        return target
    if size == 1 and not gives_end:
        edit.build.store(edit.load(source, edit.byte), target, 1)
        return target
    if length < 0 or size < 0 or size > length + 1:
        return None
    edit.copy(target, source, size)
    return edit.past(target, min(size, length)) if gives_end else target


def write_truncated(edit: Edit, source: Value, length: int, size: int) -> None:
    """As much of a string as fits in that many bytes at the first argument, terminated."""
    target = edit.arguments[0]
    if length < size and length > 0:
        edit.copy(target, source, length + 1)
    elif size > 0:
        kept = min(length, size - 1)
        edit.copy(target, source, kept)
        edit.store(0, target, kept)


def _copy_truncated(edit: Edit) -> Value | None:
    source = edit.arguments[1]
    size = edit.number(2)
    length = edit.length(1)
    if size == 0 and length < 0:
        return edit.library("strlen", edit.size_type, [source])
    if size < 0 or length < 0:
        return None
    write_truncated(edit, source, length, size)
    return edit.result(length)


def _copy_until(edit: Edit) -> Value | None:
    target = edit.arguments[0]
    source = edit.arguments[1]
    stop = edit.character(2)
    size = edit.number(3)
    if size == 0:
        return edit.zero()
    if stop < 0 or size < 0:
        return None
    known = characters_at(source, edit.byte, edit.layout, stop, size).known
    has_stop = len(known) > 0 and known[-1] == stop
    if not has_stop and len(known) != size:
        return None
    edit.copy(target, source, len(known))
    return edit.past(target, len(known)) if has_stop else edit.zero()


def _append(edit: Edit) -> Value | None:
    """strcat and strncat."""
    target = edit.arguments[0]
    length = edit.length(1)
    limit = edit.number(2) if len(edit.arguments) == 3 else length
    if length == 0 or limit == 0:
        return target
    end = None if length < 0 or limit < length else edit.library("strlen", edit.size_type, [target])
    if end is None:
        return None
    tail = edit.past_value(target, end)
    if limit == length and len(edit.arguments) == 3:
        # strncat reads no further, so the source need have no terminator.
        edit.copy(tail, edit.arguments[1], length)
        edit.store(0, tail, length)
    else:
        edit.copy(tail, edit.arguments[1], length + 1)
    return target
