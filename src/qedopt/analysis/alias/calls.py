"""What a call does through each of its arguments, by its attributes or because it is of the C library."""

from __future__ import annotations

from typing import Final

from qedopt.analysis.alias.locations import UNKNOWN_SIZE, WHOLE_OBJECT, Location, length_size
from qedopt.evaluate.library import library_name
from qedopt.ir import attributes, intrinsics
from qedopt.ir import opcodes as op
from qedopt.ir.attributes import READ, WRITE
from qedopt.ir.effects import memory_effects
from qedopt.ir.instruction import Instruction

# The parts of `captures`.
ADDRESS: Final = 3
PROVENANCE: Final = 12

# These touch only their arguments' memory. A letter for each argument: it is read, written, both, the number of
# bytes written, or something else. A capital is a pointer that the result may be made from.
_LIBRARY: Final = {
    "strlen": "r",
    "strnlen": "r-",
    "strcmp": "rr",
    "strncmp": "rr-",
    "memcmp": "rr-",
    "bcmp": "rr-",
    "strspn": "rr",
    "strcspn": "rr",
    "strchr": "R-",
    "strrchr": "R-",
    "strstr": "Rr",
    "memchr": "R--",
    "strcpy": "Wr",
    "stpcpy": "Wr",
    "strncpy": "Wrn",
    "strcat": "Br",
    "strncat": "Br-",
    "memcpy": "Wrn",
    "memmove": "Wrn",
    "memset": "W-n",
}
_HEAP: Final = ["malloc", "calloc", "aligned_alloc", "free", "_Znwm", "_Znam"]


def _letters(call: Instruction) -> str:
    callee = call.called_function
    if callee is None or callee.is_reserved or not callee.is_declaration or callee.name not in _LIBRARY:
        return ""
    return _LIBRARY[callee.name] if library_name(call) and not call.site.bundles else ""


def call_effects(call: Instruction) -> int:
    """Like `memory_effects`, but a volatile copy keeps to its arguments, and what only marks memory just reads it."""
    operation = call.operation
    if intrinsics.is_memory_transfer_or_set(operation):
        return attributes.ARGUMENT_MEMORY
    if operation == intrinsics.GUARD:
        return attributes.ANY_READ
    if operation == intrinsics.INVARIANT_START:
        return READ
    effects = memory_effects(call)
    callee = call.called_function
    if effects & attributes.OTHER_MEMORY == 0 or callee is None or not callee.is_declaration or call.site.bundles:
        return effects
    name = library_name(call)
    if name in _LIBRARY:
        return effects & attributes.ARGUMENT_MEMORY
    if name in _HEAP:
        return effects & (attributes.ARGUMENT_MEMORY | attributes.INACCESSIBLE_MEMORY | attributes.ERRNO_MEMORY)
    return effects


def is_plain_library_call(call: Instruction) -> bool:
    """Does it return, having done nothing but access its arguments' memory?"""
    return _letters(call) != ""


def argument_access(call: Instruction, index: int) -> int:
    """READ, WRITE, both or 0: the most that the parameter's own attributes allow."""
    callee = call.called_function
    ours = call.site.attributes.parameter(index)
    theirs = attributes.EMPTY if callee is None else callee.attributes.parameter(index)
    if ours.has("byval") or ours.has("readonly") or theirs.has("readonly") or theirs.has("byval"):
        return READ
    if ours.has("writeonly") or theirs.has("writeonly"):
        return WRITE
    if ours.has("readnone") or theirs.has("readnone"):
        return 0
    letter = _letters(call)[index : index + 1].lower()
    return READ if letter == "r" else WRITE if letter == "w" else READ | WRITE


def argument_location(call: Instruction, index: int) -> Location:
    """The bytes that the call may access through a pointer argument."""
    operation = call.operation
    size = WHOLE_OBJECT
    if intrinsics.is_memory_transfer_or_set(operation):
        size = length_size(call.inputs[2])
    elif operation == op.CALL:
        letters = _letters(call)
        if letters:
            # The size of a location is what is surely accessed, and a search may stop early.
            is_exact = letters.endswith("n") and letters[index] == "W"
            size = length_size(call.inputs[len(letters) - 1]) if is_exact else UNKNOWN_SIZE
    return Location(call.inputs[index], size, call.attachments)


def argument_captures(call: Instruction, index: int) -> int:
    """What of the pointer may outlive the call, in its result or elsewhere: ADDRESS, PROVENANCE, both or 0."""
    if index >= call.site.argument_count:
        return 0 if call.operation == intrinsics.ASSUME else ADDRESS | PROVENANCE
    declared = call.parameter_attribute(index, "captures")
    if declared is not None:
        return (declared.number | declared.number >> 4) & (ADDRESS | PROVENANCE)
    if call.parameter_attribute(index, "byval") is not None or _letters(call)[index : index + 1].islower():
        return 0
    return ADDRESS | PROVENANCE
