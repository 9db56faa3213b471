"""Calls of the C library other than libm. Those on numbers and characters are folded here, and the rest sent on."""

from __future__ import annotations

from typing import Final

from qedopt.domains import predicates
from qedopt.domains.bits import mask
from qedopt.evaluate.library import library_name
from qedopt.ir import constants, intrinsics
from qedopt.ir import opcodes as op
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value
from qedopt.passes.instcombine.formatted_output import fold_output
from qedopt.passes.instcombine.library_calls import may_replace, replace_call
from qedopt.passes.instcombine.string_copies import fold_copy
from qedopt.passes.instcombine.string_edits import Edit
from qedopt.passes.instcombine.string_searches import fold_search
from qedopt.passes.worklist import Worklist

_SEARCH: Final = 1
_COPY: Final = 2
_OUTPUT: Final = 3
_INTEGER: Final = 4
_PARSE: Final = 5
_KINDS: Final = {
    name: kind
    for kind, names in [
        (_SEARCH, "strlen strnlen wcslen strcmp strncmp memcmp bcmp"),
        (_SEARCH, "strchr strrchr memchr memrchr strstr strspn strcspn strpbrk"),
        (_COPY, "memcpy memmove mempcpy bcopy memset bzero memccpy"),
        (_COPY, "strcpy stpcpy strncpy stpncpy strlcpy strcat strncat"),
        (_OUTPUT, "printf fprintf sprintf snprintf puts fputs fwrite"),
        (_INTEGER, "abs labs llabs ffs ffsl ffsll isdigit isascii toascii"),
        (_PARSE, "atoi atol atoll strtol strtoll strtoul strtoull"),
    ]
    for name in names.split()
}
_ASCII_WIDTH: Final = 7


def combine_library_call(worklist: Worklist, call: Instruction) -> Value | None:
    name = library_name(call) if call.opcode == op.CALL else ""
    if not name or not may_replace(call):
        return None
    edit = Edit(worklist, call)
    result = _checked(edit, name[2:-4]) if name.endswith("_chk") else _fold(edit, name)
    return replace_call(worklist, "library " + name, call, result)


def _fold(edit: Edit, name: str) -> Value | None:
    kind = _KINDS.get(name, 0)
    if kind == _SEARCH:
        return fold_search(edit, name) if edit.call.use_count else edit.zero()
    if kind == _COPY:
        return fold_copy(edit, name)
    if kind == _OUTPUT:
        return fold_output(edit, name)
    if kind == _INTEGER:
        return _of_integer(edit, name)
    return _parsed(edit, name.startswith("strtou")) if kind == _PARSE else None


def _checked(edit: Edit, name: str) -> Value | None:
    """A fortified call, whose last argument is the size of its target, is the plain one if that is enough."""
    room = edit.number(-1)
    is_enough = room == mask(edit.size_type.width)
    if name == "strcpy" or name == "stpcpy":
        is_enough = is_enough or 0 <= edit.length(1) < room
    elif name != "strcat" and name != "strncat":
        is_enough = is_enough or edit.arguments[-2] is edit.arguments[-1] or 0 <= edit.number(-2) <= room
    if not is_enough:
        return None
    edit.arguments = edit.arguments[:-1]
    return _fold(edit, name) or edit.library(name, edit.call.type, edit.arguments)


def _of_integer(edit: Edit, name: str) -> Value:
    value = edit.arguments[0]
    type = value.type
    build = edit.build
    if name.endswith("abs"):
        return build.intrinsic(intrinsics.ABS, type, [value, constants.TRUE])
    if name == "toascii":
        return build.binary(op.AND, value, edit.result(mask(_ASCII_WIDTH)))
    if name == "isascii":
        return build.resize(build.compare(predicates.ULE, value, edit.result(mask(_ASCII_WIDTH))), type)
    if name == "isdigit":
        digit = build.binary(op.SUB, value, edit.result(ord("0")))
        return build.resize(build.compare(predicates.ULT, digit, edit.result(10)), type)
    zeros = build.intrinsic(intrinsics.CTTZ, type, [value, constants.TRUE])
    place = build.resize(build.binary(op.ADD, zeros, constants.integer(type, 1)), edit.call.type)
    return edit.choose(predicates.EQ, value, constants.zero(type), edit.zero(), place)


def _digit(character: int) -> int:
    """Its value, which is too large for any base if it is no digit."""
    if ord("0") <= character <= ord("9"):
        return character - ord("0")
    letter = character | ord("a") - ord("A")
    return letter - ord("a") + 10 if ord("a") <= letter <= ord("z") else 36


def _number(text: list[int], base: int, width: int, is_unsigned: bool) -> int | None:
    """Only if all of the text is a number that fits: otherwise errno or the locale has a say."""
    place = 0
    while place < len(text) and (text[place] == ord(" ") or ord("\t") <= text[place] <= ord("\r")):
        place += 1
    is_negative = text[place : place + 1] == [ord("-")]
    if is_negative or text[place : place + 1] == [ord("+")]:
        place += 1
    has_zero = text[place : place + 1] == [ord("0")]
    if has_zero and base in (0, 16) and place + 1 < len(text) and text[place + 1] in (ord("x"), ord("X")):
        base = 16
        place += 2
    if base == 0:
        base = 0o10 if has_zero else 10
    if place == len(text) or not 2 <= base <= 36:
        return None
    greatest = mask(width) if is_unsigned else mask(width - 1) + (1 if is_negative else 0)
    value = 0
    for character in text[place:]:
        value = value * base + _digit(character)
        if _digit(character) >= base or value > greatest:
            return None
    return -value if is_negative else value


def _parsed(edit: Edit, is_unsigned: bool) -> Value | None:
    text = edit.text(0)
    has_end = len(edit.arguments) == 3
    value = (
        None if text is None else _number(text, edit.number(2) if has_end else 10, edit.call.type.width, is_unsigned)
    )
    if text is None or value is None:
        return None
    if has_end and not constants.is_zero(edit.arguments[1]):
        if not edit.is_non_zero(1):
            return None
        edit.build.store(edit.past(edit.arguments[0], len(text)), edit.arguments[1])
    return edit.result(value)
