"""Calls that allocate and free memory, known by their attributes or by their names, and the sizes of objects."""

from __future__ import annotations

from typing import Final

from qedopt.analysis.overflow import cannot_overflow
from qedopt.evaluate.library import is_library_function
from qedopt.ir import opcodes as op
from qedopt.ir.constants import ConstantInt
from qedopt.ir.globals import GlobalVariable
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Argument, Value

_NEW_ENDINGS: Final = ["", "RKSt9nothrow_t", "St11align_val_t", "St11align_val_tRKSt9nothrow_t"]


def _operator_families(prefixes: list[str], sizes: list[str]) -> dict[str, str]:
    """The mangled names of C++'s operators, for objects and for arrays, with the `alloc-family` of each."""
    families: dict[str, str] = {}
    for prefix, family in zip(prefixes, ["_Znwm", "_Znam"], strict=True):
        for size in sizes:
            for ending in _NEW_ENDINGS:
                families[prefix + size + ending] = family + ("St11align_val_t" if "align" in ending else "")
    return families


_ALLOCATORS: Final = _operator_families(["_Znw", "_Zna"], ["m", "j"]) | {"malloc": "malloc", "calloc": "malloc"}
_DEALLOCATORS: Final = _operator_families(["_ZdlPv", "_ZdaPv"], ["", "m", "j"]) | {"free": "malloc"}


def _kinds(call: Instruction) -> list[str]:
    callee = call.called_function
    found = call.site.attributes.function.get("allockind")
    if found is None and callee is not None:
        found = callee.attributes.function.get("allockind")
    return [] if found is None else found.string.split(",")


def _library_name(call: Instruction, names: dict[str, str]) -> str:
    """The callee's name, if it is one of those and means what the standard says."""
    callee = call.called_function
    if callee is None or callee.name not in names or callee.is_local or call.site.argument_count == 0:
        return ""
    if not callee.is_declaration and callee.linkage != "available_externally":
        return ""
    if call.has_function_attribute("nobuiltin") and not call.site.attributes.function.has("builtin"):
        return ""
    # The name of a C++ operator spells its signature, and that of a C function does not.
    if not callee.name.startswith("_Z") and not is_library_function(callee):
        return ""
    caller = call.function
    if caller.has_attribute('"no-builtins') or caller.has_attribute('"no-builtin-' + callee.name):
        return ""
    return callee.name


def allocates(call: Instruction) -> bool:
    """Does it give new memory, and do nothing else that the program may rely on?"""
    if not call.type.is_pointer:
        return False
    if call.has_function_attribute("allockind"):
        return "alloc" in _kinds(call)
    return _library_name(call, _ALLOCATORS) != "" and call.inputs[0].type.is_integer


def _marked_argument(call: Instruction, attribute: str) -> Value | None:
    for index in range(call.site.argument_count):
        if call.parameter_attribute(index, attribute) is not None:
            return call.inputs[index]
    return None


def freed_pointer(call: Instruction) -> Value | None:
    marked = _marked_argument(call, "allocptr") if call.has_function_attribute("allockind") else None
    if marked is not None:
        return marked if "free" in _kinds(call) else None
    return call.inputs[0] if _library_name(call, _DEALLOCATORS) and call.inputs[0].type.is_pointer else None


def reallocated_pointer(call: Instruction) -> Value | None:
    return _marked_argument(call, "allocptr") if "realloc" in _kinds(call) else None


def family(call: Instruction) -> str:
    """Memory must be freed by the family that allocated it."""
    callee = call.called_function
    if callee is None:
        return ""
    declared = call.site.attributes.function.string("alloc-family") or callee.attributes.function.string("alloc-family")
    return declared or _ALLOCATORS.get(callee.name) or _DEALLOCATORS.get(callee.name, "")


def is_zeroed(call: Instruction) -> bool:
    return "zeroed" in _kinds(call) or _library_name(call, _ALLOCATORS) == "calloc"


def is_uninitialized(allocation: Instruction) -> bool:
    if allocation.opcode == op.ALLOCA or "uninitialized" in _kinds(allocation):
        return True
    return _library_name(allocation, _ALLOCATORS) == "malloc"


def may_always_succeed(call: Instruction) -> bool:
    """False if it may have been asked for a product or an alignment that it must refuse."""
    indices = _size_indices(call) or ([0, 1] if _library_name(call, _ALLOCATORS) == "calloc" else [])
    if len(indices) == 2:
        count, each = call.inputs[indices[0]], call.inputs[indices[1]]
        if count.type is not each.type or not cannot_overflow(op.MUL, count, each, False, call):
            return False
    alignment = _marked_argument(call, "allocalign")
    if alignment is None:
        return True
    if not isinstance(alignment, ConstantInt) or alignment.value.bit_count() != 1:
        return False
    size = requested_size(call)
    return size is not None and size % alignment.value == 0


def object_size(base: Value) -> int | None:
    """The exact number of bytes in the object that starts at `base`."""
    if isinstance(base, GlobalVariable):
        may_grow = base.initializer is None or base.is_interposable or base.linkage == "appending"
        return None if may_grow else base.module.layout.size(base.value_type)
    if isinstance(base, Argument):
        copied = base.function.attributes.parameter(base.index).get("byval")
        return None if copied is None or copied.type is None else base.function.module.layout.size(copied.type)
    if not isinstance(base, Instruction):
        return None
    if base.opcode == op.ALLOCA:
        count = base.inputs[0]
        if isinstance(count, ConstantInt) and not base.element_type.contains_scalable():
            return count.value * base.layout.size(base.element_type)
        return None
    # `allocsize` alone promises only so many bytes at least, as from a pool that is one larger object.
    size = requested_size(base) if op.is_call(base.opcode) else None
    return size if size is not None and (base.result_attribute("noalias") is not None or allocates(base)) else None


def _size_indices(call: Instruction) -> list[int]:
    """Of the arguments whose product is declared to be the size."""
    callee = call.called_function
    factors = call.site.attributes.function.get("allocsize")
    if factors is None and callee is not None:
        factors = callee.attributes.function.get("allocsize")
    return [] if factors is None else factors.numbers


def requested_size(call: Instruction) -> int | None:
    indices = _size_indices(call)
    if not indices:
        return None
    size = 1
    for index in indices:
        factor = call.inputs[index]
        if not isinstance(factor, ConstantInt):
            return None
        size *= factor.value
    return None if size >> call.layout.index_width(call.type.address_space) else size
