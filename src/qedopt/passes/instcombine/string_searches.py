"""Library calls that only read strings or memory: lengths, compares and searches."""

from __future__ import annotations

from qedopt.analysis.bit_tracking import known_alignment
from qedopt.analysis.non_zero import is_non_zero
from qedopt.analysis.strings import characters_at, string_length
from qedopt.domains import predicates
from qedopt.evaluate.folding import fold_load
from qedopt.ir import constants, intrinsics, types
from qedopt.ir import opcodes as op
from qedopt.ir.constants import Constant, ConstantInt
from qedopt.ir.globals import GlobalVariable
from qedopt.ir.instruction import Instruction
from qedopt.ir.module import Module
from qedopt.ir.types import Type
from qedopt.ir.values import Value
from qedopt.passes.instcombine.string_edits import Edit


def fold_search(edit: Edit, name: str) -> Value | None:
    if name == "strlen" or name == "strnlen":
        return _length(edit, edit.byte)
    if name == "wcslen":
        wide = _wide_character(edit.call.function.module)
        return None if wide is None else _length(edit, wide)
    if name == "strcmp" or name == "strncmp":
        return _compare(edit, True)
    if name == "memcmp" or name == "bcmp":
        return _compare(edit, False) or _compare_words(edit) or (_as_bcmp(edit) if name == "memcmp" else None)
    if name == "strchr" or name == "strrchr":
        return _find_in_string(edit, name == "strrchr")
    if name == "memchr" or name == "memrchr":
        return _find_in_memory(edit, name == "memrchr")
    return _substring(edit) if name == "strstr" else _span(edit, name)


def _wide_character(module: Module) -> Type | None:
    size = module.flag("wchar_size")
    return types.integer(size * module.layout.byte_width) if 0 < size <= 8 else None


def _length(edit: Edit, character: Type) -> Value | None:
    pointer = edit.arguments[0]
    type = edit.call.type
    is_bounded = len(edit.arguments) == 2
    if is_bounded and edit.number(1) == 0:
        return edit.zero()
    found = _known_length(edit, pointer, character)
    if found is not None:
        return edit.build.intrinsic(intrinsics.UMIN, type, [found, edit.arguments[1]]) if is_bounded else found
    if is_bounded and not edit.is_non_zero(1):
        return None
    if (is_bounded and edit.number(1) == 1) or edit.is_only_compared_with(edit.zero()):
        build = edit.build
        return build.resize(
            build.compare(predicates.NE, build.load(character, pointer), constants.zero(character)), type
        )
    return None


def _known_length(edit: Edit, pointer: Value, character: Type) -> Value | None:
    layout = edit.layout
    length = string_length(pointer, layout, character)
    if length >= 0:
        return edit.result(length)
    if not isinstance(pointer, Instruction):
        return None
    operands = pointer.inputs
    if pointer.opcode == op.SELECT:
        first = string_length(operands[1], layout, character)
        second = string_length(operands[2], layout, character)
        return (
            None if first < 0 or second < 0 else edit.build.select(operands[0], edit.result(first), edit.result(second))
        )
    if pointer.opcode != op.GETELEMENTPTR or len(operands) != 2 or pointer.element_type is not character:
        return None
    # Any place in an object whose only terminator is its last character.
    base = operands[0]
    length = string_length(base, layout, character)
    if not isinstance(base, GlobalVariable) or length < 0 or operands[1].type is not edit.call.type:
        return None
    if layout.size(base.value_type) != (length + 1) * layout.size(character):
        return None
    return edit.build.binary(op.SUB, edit.result(length), operands[1])


def _compare(edit: Edit, is_string: bool) -> Value | None:
    left = edit.arguments[0]
    right = edit.arguments[1]
    type = edit.call.type
    is_bounded = len(edit.arguments) == 3
    limit = edit.number(2) if is_bounded else -1
    if left is right or limit == 0:
        return edit.zero()
    first = characters_at(left, edit.byte, edit.layout, 0 if is_string else -1, limit)
    second = characters_at(right, edit.byte, edit.layout, 0 if is_string else -1, limit)
    common = min(len(first.known), len(second.known))
    for index in range(common):
        if first.known[index] != second.known[index]:
            order = edit.result(-1 if first.known[index] < second.known[index] else 1)
            if limit > 0 or not is_bounded:
                return order
            return edit.choose(predicates.ULE, edit.arguments[2], edit.size(index), edit.zero(), order)
    if common == limit or (is_string and common > 0 and first.known[common - 1] == 0):
        return edit.zero()
    if (first.is_all and len(first.known) == common) or (second.is_all and len(second.known) == common):
        # A difference could only lie beyond the end of that object.
        return edit.zero()
    meets_end = is_string and (first.known == [0] or second.known == [0]) and (not is_bounded or edit.is_non_zero(2))
    if limit == 1 or meets_end:
        return edit.build.binary(op.SUB, edit.load(left, type), edit.load(right, type))
    return None


def _compare_words(edit: Edit) -> Value | None:
    """A test of one register's worth for equality. Only the back end knows whether a load that is not aligned pays."""
    width = edit.number(2) * edit.byte.width
    if not edit.layout.is_native_width(width) or not edit.is_only_compared_with(edit.zero()):
        return None
    type = types.integer(width)
    alignment = edit.layout.align(type)
    known: list[Value | None] = []
    for pointer in edit.arguments[:2]:
        contents = fold_load(type, pointer, edit.layout) if isinstance(pointer, Constant) else None
        if not isinstance(contents, ConstantInt) and known_alignment(pointer, edit.call) < alignment:
            return None
        known.append(contents if isinstance(contents, ConstantInt) else None)
    build = edit.build
    left = known[0] or build.load(type, edit.arguments[0], alignment)
    right = known[1] or build.load(type, edit.arguments[1], alignment)
    return build.resize(build.compare(predicates.NE, left, right), edit.call.type)


def _as_bcmp(edit: Edit) -> Value | None:
    """Only glibc and musl are sure to have it. Android's library does not."""
    triple = edit.call.function.module.triple
    if not ("linux-gnu" in triple or "linux-musl" in triple) or not edit.is_only_compared_with(edit.zero()):
        return None
    return edit.library("bcmp", edit.call.type, edit.arguments)


def _find_in_string(edit: Edit, from_end: bool) -> Value | None:
    pointer = edit.arguments[0]
    wanted = edit.character(1)
    text = edit.text(0)
    if text is not None and wanted >= 0:
        place = _place([*text, 0], wanted, from_end)
        return edit.zero() if place < 0 else edit.past(pointer, place)
    if wanted == 0:
        length = edit.library("strlen", edit.size_type, [pointer])
        return None if length is None else edit.past_value(pointer, length)
    if from_end:
        return None
    if edit.is_only_compared_with(pointer) and is_non_zero(pointer, edit.call):
        return _at_first(edit)
    size = edit.length(0)
    return (
        None if size < 0 else edit.library("memchr", edit.call.type, [pointer, edit.arguments[1], edit.size(size + 1)])
    )


def _place(characters: list[int], wanted: int, from_end: bool) -> int:
    found = -1
    for index in range(len(characters)):
        if characters[index] == wanted and (from_end or found < 0):
            found = index
    return found


def _at_first(edit: Edit) -> Value:
    """A search of one character."""
    pointer = edit.arguments[0]
    first = edit.load(pointer, edit.byte)
    return edit.choose(predicates.EQ, first, edit.narrowed(edit.arguments[1]), pointer, edit.zero())


def _find_in_memory(edit: Edit, from_end: bool) -> Value | None:
    pointer = edit.arguments[0]
    wanted = edit.character(1)
    limit = edit.number(2)
    characters = characters_at(pointer, edit.byte, edit.layout, -1 if from_end else wanted, limit)
    known = characters.known
    is_known = characters.is_all or len(known) == limit
    if is_known and not known:
        return edit.zero()
    place = -1 if wanted < 0 else _place(known, wanted, from_end)
    if wanted >= 0 and place < 0 and is_known:
        return edit.zero()
    if place >= 0 and (not from_end or (is_known and (limit > 0 or known.count(wanted) == 1))):
        found = edit.past(pointer, place)
        return (
            found if limit > 0 else edit.choose(predicates.ULE, edit.arguments[2], edit.size(place), edit.zero(), found)
        )
    return _at_first(edit) if limit == 1 else None


def _substring(edit: Edit) -> Value | None:
    pointer = edit.arguments[0]
    text = edit.text(0)
    part = edit.text(1)
    if pointer is edit.arguments[1] or (part is not None and not part):
        return pointer
    if part is None:
        return None
    if text is not None:
        for start in range(len(text) - len(part) + 1):
            if text[start] == part[0] and text[start : start + len(part)] == part:
                return edit.past(pointer, start)
        return edit.zero()
    return _as_strchr(edit, part)


def _as_strchr(edit: Edit, wanted: list[int]) -> Value | None:
    if len(wanted) != 1:
        return None
    return edit.library("strchr", edit.call.type, [edit.arguments[0], constants.integer(edit.int_type, wanted[0])])


def _span(edit: Edit, name: str) -> Value | None:
    """strspn, strcspn and strpbrk."""
    text = edit.text(0)
    members = edit.text(1)
    if text is not None and not text:
        return edit.zero()
    if members is None:
        return None
    if not members:
        return edit.library("strlen", edit.size_type, [edit.arguments[0]]) if name == "strcspn" else edit.zero()
    if text is None:
        return _as_strchr(edit, members) if name == "strpbrk" else None
    among = set(members)
    count = 0
    while count < len(text) and (text[count] in among) == (name == "strspn"):
        count += 1
    if name != "strpbrk":
        return edit.result(count)
    return edit.zero() if count == len(text) else edit.past(edit.arguments[0], count)
