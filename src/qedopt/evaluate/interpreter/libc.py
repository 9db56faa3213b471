"""The C library's heap, memory and string functions."""

from __future__ import annotations

from typing import Final

from qedopt.domains.bits import is_power_of_two, mask, sign_bit, signed
from qedopt.evaluate import choices as kinds
from qedopt.evaluate.interpreter import accesses
from qedopt.evaluate.interpreter.memory import CALLERS, HEAP, NULL, Allocation, Pointer
from qedopt.evaluate.interpreter.outcome import EXITED, Stop, undefined
from qedopt.evaluate.interpreter.state import State, defined_number, defined_pointer
from qedopt.evaluate.representation import Partial
from qedopt.ir import types
from qedopt.ir.attributes import WRITE
from qedopt.ir.instruction import Instruction

_NEW: Final = ["_Znwm", "_Znam", "_Znwj", "_Znaj"]
_DELETE: Final = ["free", "_ZdlPv", "_ZdaPv", "_ZdlPvm", "_ZdaPvm", "_ZdlPvj", "_ZdaPvj"]
_HEAP: Final = ["malloc", "calloc", "realloc", "aligned_alloc", "strdup", "strndup", *_NEW, *_DELETE]
_BLOCKS: Final = ["memcpy", "mempcpy", "memmove", "memset", "bzero", "bcopy"]
_COMPARISONS: Final = ["memcmp", "bcmp", "strcmp", "strncmp"]
_COPIES: Final = ["strcpy", "stpcpy", "strncpy", "strcat", "strncat"]
_SEARCHES: Final = ["strlen", "strnlen", "memchr", "strchr", "strrchr", "strstr", "strspn", "strcspn", "strpbrk"]
_OTHERS: Final = ["abs", "labs", "llabs", "exit", "abort"]
NAMES: Final = {*_HEAP, *_BLOCKS, *_COMPARISONS, *_COPIES, *_SEARCHES, *_OTHERS}
NO_LIMIT: Final = -1


def run(name: str, call: Instruction, values: list[object], state: State) -> object:
    """One of NAMES."""
    if name in _HEAP:
        return _on_heap(name, call, values, state)
    if name in _BLOCKS:
        return _on_block(name, values, state)
    if name in _COMPARISONS:
        return _compare(name, values, call.type.width, state)
    if name in _COPIES:
        return _copy_string(name, values, state)
    if name in _SEARCHES:
        return _search(name, values, state)
    if name == "abort":
        raise Stop(EXITED, "the program aborted")
    number = defined_number(values[0], "the argument")
    if name == "exit":
        raise Stop(EXITED, "the program exited", number)
    if number == sign_bit(call.type.width):
        raise undefined(f"the result of {name} overflows")
    return abs(signed(number, call.type.width))


def _character(pointer: Pointer, index: int, state: State) -> int:
    state.pay(1)
    byte = state.memory.plain_byte(state.memory.read(pointer.moved(index), 1)[0])
    return defined_number(state.settle(byte.scalar()) if isinstance(byte, Partial) else byte, "a byte that is read")


def read_string(value: object, limit: int, state: State, end: int = 0) -> list[int]:
    """The characters before the first `end`, and no more than `limit` of them."""
    found: list[int] = []
    while len(found) != limit:
        character = _character(defined_pointer(value, "the string"), len(found), state)
        if character == end:
            break
        found.append(character)
    return found


def write_string(pointer: object, characters: list[int], state: State) -> None:
    data: list[object] = list(characters)
    if data:
        state.memory.write(pointer, data)


def _limit(values: list[object], index: int) -> int:
    return defined_number(values[index], "the length") if index < len(values) else NO_LIMIT


def _allocate(size: int, align: int, call: Instruction, state: State) -> Pointer:
    """It fails only for what could never fit."""
    if size >= sign_bit(state.layout.index_width()):
        return NULL
    pointer = state.memory.allocate(size, max(align, 2 * state.layout.size(types.PTR)), None, HEAP)
    assert pointer.allocation is not None
    pointer.allocation.origin = call
    return pointer


def _heap_object(pointer: Pointer, state: State) -> Allocation:
    allocation = state.memory.object_of(pointer, 0)
    if allocation is not None and allocation.is_freed and allocation.kind in (HEAP, CALLERS):
        raise undefined(f"{allocation.describe()} is freed twice")
    if allocation is None or allocation.kind not in (HEAP, CALLERS) or allocation.address != pointer.address:
        raise undefined("what is freed is not the start of a heap object")
    return state.memory.access(pointer, 0, 1, WRITE)[0]


def _on_heap(name: str, call: Instruction, values: list[object], state: State) -> object:
    if name == "strdup" or name == "strndup":
        characters = [*read_string(values[0], _limit(values, 1), state), 0]
        duplicate = _allocate(len(characters), 1, call, state)
        write_string(duplicate, characters, state)
        return duplicate
    if name in _DELETE:
        pointer = defined_pointer(values[0], "the pointer that is freed")
        if pointer.address:
            _heap_object(pointer, state).is_freed = True
        return None
    size = defined_number(values[-1], "the size")
    if name == "realloc":
        pointer = defined_pointer(values[0], "the pointer that is freed")
        old = _heap_object(pointer, state) if pointer.address else None
        moved = _allocate(size, 1, call, state)
        if old is not None and moved is not NULL:
            accesses.copy(moved, pointer, min(size, old.size), False, state)
            old.is_freed = True
        return moved
    first = defined_number(values[0], "the size")
    if name == "aligned_alloc":
        return _allocate(size, first, call, state) if is_power_of_two(first) else NULL
    made = _allocate(first * size if name == "calloc" else size, 1, call, state)
    if made is NULL and name in _NEW:
        raise Stop(EXITED, "operator new ran out of memory")
    if name == "calloc" and made is not NULL and made.allocation is not None:
        made.allocation.filling = 0
    return made


def _on_block(name: str, values: list[object], state: State) -> object:
    size = defined_number(values[-1], "the length")
    if name == "memset" or name == "bzero":
        byte = 0 if name == "bzero" else defined_number(values[1], "the byte") & mask(state.layout.byte_width)
        accesses.fill(values[0], byte, size, state)
    elif name == "bcopy":
        accesses.copy(values[1], values[0], size, True, state)
    else:
        accesses.copy(values[0], values[1], size, name == "memmove", state)
    return defined_pointer(values[0], "the destination").moved(size) if name == "mempcpy" else values[0]


def _compare(name: str, values: list[object], width: int, state: State) -> int:
    limit = _limit(values, 2)
    is_string = name.startswith("str")
    if limit > 0 and not is_string:
        state.memory.reach(values[0], limit, 1, "a read")
        state.memory.reach(values[1], limit, 1, "a read")
    index = 0
    while index != limit:
        left = _character(defined_pointer(values[0], "the first pointer"), index, state)
        right = _character(defined_pointer(values[1], "the second pointer"), index, state)
        if left != right:
            # Only the sign is specified.
            size = 1 + (abs(left - right) - 1 + state.choices.choose(kinds.UNSPECIFIED, 2)) % mask(width - 1)
            return size if left > right else -size & mask(width)
        if left == 0 and is_string:
            break
        index += 1
    return 0


def _copy_string(name: str, values: list[object], state: State) -> object:
    limit = _limit(values, 2)
    characters = read_string(values[1], limit, state)
    target = defined_pointer(values[0], "the destination")
    start = target.moved(len(read_string(target, NO_LIMIT, state))) if name.endswith("cat") else target
    write_string(start, characters, state)
    end = start.moved(len(characters))
    accesses.fill(end, 0, limit - len(characters) if name == "strncpy" else 1, state)
    return end if name == "stpcpy" else target


def _search(name: str, values: list[object], state: State) -> object:
    if name == "strlen" or name == "strnlen":
        return len(read_string(values[0], _limit(values, 1), state))
    if name.endswith("chr"):
        wanted = defined_number(values[1], "the character") & mask(state.layout.byte_width)
        if name == "memchr":
            limit = _limit(values, 2)
            length = len(read_string(values[0], limit, state, wanted))
            places = [length] if length < limit else []
        else:
            text = [*read_string(values[0], NO_LIMIT, state), 0]
            places = [index for index in range(len(text)) if text[index] == wanted]
    else:
        text = read_string(values[0], NO_LIMIT, state)
        other = read_string(values[1], NO_LIMIT, state)
        if name == "strstr":
            places = [index for index in range(len(text) + 1) if text[index : index + len(other)] == other]
        else:
            places = [index for index in range(len(text)) if (text[index] in other) != (name == "strspn")]
        if name.endswith("spn"):
            return places[0] if places else len(text)
    if not places:
        return NULL
    return defined_pointer(values[0], "the string").moved(places[-1 if name == "strrchr" else 0])
