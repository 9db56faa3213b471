"""The printf family with a format that needs no formatting, and the stdio calls that they become."""

from __future__ import annotations

from typing import Final

from qedopt.ir import constants, types
from qedopt.ir.constants import Constant
from qedopt.ir.globals import GlobalVariable
from qedopt.ir.types import Type
from qedopt.ir.values import Value
from qedopt.passes.instcombine.library_calls import declare
from qedopt.passes.instcombine.string_copies import write_truncated
from qedopt.passes.instcombine.string_edits import Edit

_PERCENT: Final = ord("%")
_NEWLINE: Final = ord("\n")
_STRING: Final = [_PERCENT, ord("s")]
_CHARACTER: Final = [_PERCENT, ord("c")]


def fold_output(edit: Edit, name: str) -> Value | None:
    if name == "sprintf" or name == "snprintf":
        return _to_buffer(edit, 1 if name == "sprintf" else 2)
    if name == "fwrite" and (edit.number(1) == 0 or edit.number(2) == 0):
        return edit.zero()
    if name == "printf" and edit.length(0) == 0:
        return edit.zero()
    # The functions below report success and failure in different ways.
    if edit.call.use_count:
        return None
    arguments = edit.arguments
    if name == "printf":
        return _to_standard_output(edit)
    if name == "fprintf":
        return _to_stream(edit)
    if name == "puts":
        return _put_character(edit, _NEWLINE) if edit.length(0) == 0 else None
    if name == "fputs":
        return None if edit.call.function.has_attribute("optsize") else _write(edit, 0, arguments[1])
    if edit.number(1) != 1 or edit.number(2) != 1 or not _has(edit, "fputc", [edit.int_type, arguments[3].type]):
        return None
    return edit.library("fputc", edit.int_type, [edit.load(arguments[0], edit.int_type), arguments[3]])


def _has(edit: Edit, name: str, parameters: list[Type]) -> bool:
    return declare(edit.call.function, name, edit.int_type, parameters) is not None


def _plain_source(edit: Edit, place: int) -> int:
    """The argument whose string is printed as it is, given the place of the format, or -1."""
    format = edit.text(place)
    if format is None:
        return -1
    if _PERCENT not in format:
        return place
    return place + 1 if format == _STRING and _is_followed_by(edit, place, True) else -1


def _is_followed_by(edit: Edit, place: int, pointer: bool) -> bool:
    """Is the next argument a pointer, or else an int?"""
    if len(edit.arguments) <= place + 1:
        return False
    type = edit.arguments[place + 1].type
    return type is edit.arguments[place].type if pointer else type.kind == types.INTEGER


def _prints_character(edit: Edit, place: int) -> bool:
    return edit.text(place) == _CHARACTER and _is_followed_by(edit, place, False)


def _to_buffer(edit: Edit, place: int) -> Value | None:
    target = edit.arguments[0]
    most = (1 << (edit.int_type.width - 1)) - 1
    size = most if place == 1 else edit.number(1)
    if size < 0 or size > most:
        return None
    if _prints_character(edit, place):
        if size > 1:
            edit.build.store(edit.narrowed(edit.arguments[place + 1]), target, 1)
        if size > 0:
            edit.store(0, target, min(size - 1, 1))
        return edit.result(1)
    source = _plain_source(edit, place)
    if source < 0:
        return None
    length = edit.length(source)
    if length >= 0:
        write_truncated(edit, edit.arguments[source], length, size)
        return edit.result(length)
    if place == 2 or edit.call.use_count:
        return None
    return edit.library("strcpy", target.type, [target, edit.arguments[source]])


def _put_character(edit: Edit, character: int) -> Value | None:
    return edit.library("putchar", edit.int_type, [constants.integer(edit.int_type, character)])


def _to_standard_output(edit: Edit) -> Value | None:
    arguments = edit.arguments
    if _prints_character(edit, 0) and arguments[1].type is edit.int_type:
        return edit.library("putchar", edit.int_type, [arguments[1]])
    if edit.text(0) == [*_STRING, _NEWLINE] and _is_followed_by(edit, 0, True):
        return edit.library("puts", edit.int_type, [arguments[1]])
    if edit.text(0) == [_PERCENT, _PERCENT]:
        return _put_character(edit, _PERCENT)
    source = _plain_source(edit, 0)
    text = None if source < 0 else edit.text(source)
    if text is None:
        return None
    if len(text) <= 1:
        return _put_character(edit, text[0]) if text else edit.zero()
    if text[-1] != _NEWLINE or not _has(edit, "puts", [types.PTR]):
        return None
    return edit.library("puts", edit.int_type, [_new_string(edit, text[:-1])])


def _new_string(edit: Edit, text: list[int]) -> Value:
    module = edit.call.function.module
    characters: list[Constant] = [constants.integer(edit.byte, character) for character in [*text, 0]]
    type = types.array(edit.byte, len(characters))
    made = GlobalVariable(module, "str", type)
    made.initializer = constants.aggregate(type, characters)
    made.is_read_only = True
    made.linkage = "private"
    made.unnamed_addr = "unnamed_addr"
    made.align = 1
    module.add(made)
    return made


def _write(edit: Edit, source: int, stream: Value) -> Value | None:
    length = edit.length(source)
    if length < 0:
        return None
    return edit.library("fwrite", edit.size_type, [edit.arguments[source], edit.size(length), edit.size(1), stream])


def _to_stream(edit: Edit) -> Value | None:
    arguments = edit.arguments
    if _prints_character(edit, 1) and arguments[2].type is edit.int_type:
        return edit.library("fputc", edit.int_type, [arguments[2], arguments[0]])
    source = _plain_source(edit, 1)
    if source == 2:
        return edit.library("fputs", edit.int_type, [arguments[2], arguments[0]])
    return None if source < 0 else _write(edit, 1, arguments[0])
