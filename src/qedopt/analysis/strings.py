"""The characters that a pointer into constant memory leads to."""

from __future__ import annotations

from typing import Final, final

from qedopt.analysis.pointers import split_pointer
from qedopt.evaluate.fold_loads import load_from_constant
from qedopt.ir import opcodes as op
from qedopt.ir.constants import ConstantInt, ConstantString
from qedopt.ir.globals import GlobalVariable
from qedopt.ir.instruction import Instruction
from qedopt.ir.layout import DataLayout
from qedopt.ir.types import Type
from qedopt.ir.values import Value

# So that many calls on one huge constant take linear time.
_MOST_CHARACTERS: Final = 4096
_MAX_DEPTH: Final = 3


@final
class Characters:
    """The first few. If `is_all`, the object ends after them, so to read on is undefined."""

    def __init__(self, known: list[int], is_all: bool) -> None:
        self.known = known
        self.is_all = is_all


def characters_at(pointer: Value, type: Type, layout: DataLayout, stop: int = -1, most: int = -1) -> Characters:
    """Up to and with the first that equals `stop`, and no more than `most` unless that is negative."""
    known: list[int] = []
    base, offset = split_pointer(pointer, layout)
    if not isinstance(base, GlobalVariable) or not base.is_read_only:
        return Characters(known, False)
    contents = base.definitive_initializer()
    if contents is None or contents.type.contains_scalable():
        return Characters(known, False)
    size = layout.size(contents.type)
    step = layout.size(type)
    if offset < 0 or offset > size:
        return Characters(known, False)
    while offset + step <= size and len(known) != most and len(known) < _MOST_CHARACTERS:
        if isinstance(contents, ConstantString) and contents.type.element is type:
            character = contents.data[offset]
        else:
            loaded = load_from_constant(type, contents, offset, layout)
            if not isinstance(loaded, ConstantInt):
                break
            character = loaded.value
        known.append(character)
        offset += step
        if character == stop:
            break
    return Characters(known, offset + step > size)


def string_at(pointer: Value, layout: DataLayout, type: Type | None = None) -> list[int] | None:
    """A C string without its terminator. One that lacks it ends with its object."""
    characters = characters_at(pointer, type or layout.byte_type, layout, 0)
    known = characters.known
    if known and known[-1] == 0:
        return known[:-1]
    return known if characters.is_all else None


def string_length(pointer: Value, layout: DataLayout, type: Type | None = None, depth: int = 0) -> int:
    """Also of a select or phi of strings that are equally long. -1 if it is not known."""
    if isinstance(pointer, Instruction) and (pointer.opcode == op.SELECT or pointer.opcode == op.PHI):
        choices = pointer.inputs[1:] if pointer.opcode == op.SELECT else pointer.inputs
        if depth >= _MAX_DEPTH or not 0 < len(choices) <= 4:
            return -1
        lengths = [string_length(choice, layout, type, depth + 1) for choice in choices]
        return lengths[0] if lengths.count(lengths[0]) == len(lengths) else -1
    text = string_at(pointer, layout, type)
    return -1 if text is None else len(text)
