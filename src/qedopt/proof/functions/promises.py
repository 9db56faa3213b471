"""What a function promises about itself by its attributes, where its own code may break that."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Final

from qedopt.ir import attributes, intrinsics
from qedopt.ir import opcodes as op
from qedopt.ir.attributes import READ, WRITE, AttributeSet
from qedopt.ir.effects import memory_effects
from qedopt.ir.function import Function
from qedopt.ir.module import Module
from qedopt.ir.printer import numbered_operand_text
from qedopt.proof.functions.contents import is_local
from qedopt.proof.functions.shape import Shape
from qedopt.proof.functions.side import Side, loosening
from qedopt.proof.functions.values import leaves
from qedopt.proof.semantics.lanes import NO_PROVENANCE, Lane
from qedopt.proof.smt import terms as t
from qedopt.proof.smt.table import Term

_CALLS: Final = (op.CALL, op.INVOKE)
ANY_CAPTURE: Final = 0xFF
PROVENANCE_CAPTURE: Final = 0xCC
WRITE_CAPTURE: Final = 0x88
_OTHER_MEMORY_SHIFT: Final = 6
# Both sides must agree on these, which change how values are passed.
_CONVENTIONS: Final = (
    "byval byref sret inalloca preallocated inreg nest signext zeroext swiftself swifterror swiftasync alignstack "
    "elementtype"
).split()
OF_ALLOCATORS: Final = ("allocsize", "allockind", '"alloc-family')
# These are not checked, so the target may not add them.
_OF_PARAMETERS: Final = "noalias initializes dead_on_return dead_on_unwind writable nofree allocalign allocptr".split()
_OF_CALLERS: Final = "nofree nosync norecurse nocallback".split()
_OF_LOOPS: Final = ("willreturn", "mustprogress")


def parameter_access(*sets: AttributeSet) -> int:
    access = READ | WRITE
    for attribute_set in sets:
        for name, left in (("readnone", 0), ("readonly", READ), ("writeonly", WRITE)):
            if attribute_set.has(name):
                access &= left
    return access


def parameter_captures(*sets: AttributeSet) -> int:
    captures = ANY_CAPTURE
    for attribute_set in sets:
        if attribute_set.has("captures"):
            captures &= attribute_set.number("captures")
    return captures


def passing(*sets: AttributeSet) -> list[str]:
    """The attributes that say how a value is passed. The alignment of a copy is one of them."""
    names = [*_CONVENTIONS, "align"] if any(given.has("byval") for given in sets) else _CONVENTIONS
    return sorted({item.text for given in sets for item in given.items if item.name in names})


def other_access(effects: int) -> int:
    return effects >> _OTHER_MEMORY_SHIFT & (READ | WRITE)


def _accesses(function: Function) -> list[int]:
    """What it may do to memory that is not an argument's, and then to that of each argument."""
    effects = function.attributes.function.memory
    parameters = (function.attributes.parameter(index) for index in range(len(function.arguments)))
    return [other_access(effects), *(effects & parameter_access(parameter) for parameter in parameters)]


def restricts_memory(function: Function) -> bool:
    return function.attributes.function.memory != attributes.ANY_MEMORY or min(_accesses(function)) != READ | WRITE


def restricts_more(target: Function, source: Function) -> bool:
    """In what it may access or capture."""
    pairs = list(zip(_accesses(source), _accesses(target), strict=True))
    pairs.append((source.attributes.function.memory, target.attributes.function.memory))
    for index in range(len(source.arguments)):
        pairs.append(
            (
                parameter_captures(source.attributes.parameter(index)),
                parameter_captures(target.attributes.parameter(index)),
            )
        )
    return any(old & ~new for old, new in pairs)


def may_break(side: Side, reason: str, condition: Term = t.TRUE) -> None:
    """What the source promised as well is not held against the target."""
    if side.is_source or restricts_more(side.function, side.other):
        side.doubt(reason, condition)


def access(side: Side, provenance: Term, kind: int, happens: Term) -> None:
    """Check a READ or a WRITE against `memory(...)`, `readonly` and the like."""
    other, *by_argument = _accesses(side.function)
    pointers = [by_argument[index] for index in side.argument_of.values()]
    if all(allowed & kind for allowed in (other, *pointers)):
        return
    for leaf in leaves(provenance):
        known = side.objects.of(leaf)
        if leaf in side.argument_of:
            candidates = [by_argument[side.argument_of[leaf]]]
        elif known is None and leaf is not NO_PROVENANCE:
            candidates = [other, *pointers]
        elif known is not None and known.contents is None:
            candidates = [other]
        else:
            continue
        here = t.and_(happens, side.objects.over_leaves(provenance, lambda part: t.boolean(part is leaf), {}))  # noqa: B023
        if known is None:
            here = t.and_(here, t.not_(is_local(leaf)))
        # What may only be written may also be read back.
        if not any(allowed & (kind | WRITE) for allowed in candidates):
            side.undefined_if(here, "the function's attributes forbid this access")
        elif not all(allowed & kind for allowed in candidates):
            may_break(side, "an access may be one that the function's attributes forbid", here)


def capture(side: Side, pointer: Lane, only_address: bool = False) -> None:
    """The pointer, or its address, becomes known outside the function."""
    for leaf in leaves(pointer.provenance):
        index = side.argument_of.get(leaf)
        if index is None or leaf.is_constant:
            continue
        allowed = parameter_captures(side.function.attributes.parameter(index))
        reason = "a `captures` attribute may be broken"
        if side.is_source:
            if not only_address:
                side.world.captured.add(index)
                side.approximate(reason, t.boolean(allowed != ANY_CAPTURE))
        elif parameter_captures(side.other.attributes.parameter(index)) & ~allowed:
            side.doubt(reason)
        elif allowed != ANY_CAPTURE and not only_address and index not in side.world.captured:
            side.doubt(reason)


def lend(side: Side, pointer: Lane, captures: int) -> None:
    """A callee gets the pointer, and may learn something of its address even if it does not keep it."""
    # The result is one more way out, which is not followed.
    learnt = ((captures | captures >> 4) & 0xF) * 0x11
    for index in map(side.argument_of.get, leaves(pointer.provenance)):
        if index is not None and learnt & ~parameter_captures(side.function.attributes.parameter(index)):
            capture(side, pointer, only_address=True)


def have_same_layout(source: Module, target: Module) -> bool:
    """An optimizer fills in the layout of a module that has only a triple, and so does the reader."""
    return str(source.layout) == str(target.layout)


def unchecked_addition(source: Shape, target: Shape) -> str:
    """Something that the target adds and that a proof would not cover, or ""."""
    old, new = source.function, target.function
    pairs = [(old.attributes.result, new.attributes.result)]
    pairs += [(old.attributes.parameter(index), new.attributes.parameter(index)) for index in range(len(old.arguments))]
    for before, after in pairs:
        for text in sorted(set(passing(before)) ^ set(passing(after))) or _added(before, after, _OF_PARAMETERS):
            return f"the target changes the attribute `{text}`"
    for text in _added(old.attributes.function, new.attributes.function, (*OF_ALLOCATORS, "vscale_range", "naked")):
        return f"the target adds the attribute `{text}`"
    if old.convention != new.convention:
        return "the target changes the calling convention"
    if target.exception_type is not None and _personality(old) != _personality(new):
        return "the target changes the personality"
    if _count(source, op.PTRTOINT) and _count(target, op.PTRTOADDR) > _count(source, op.PTRTOADDR):
        return "the target may take only the address of a pointer that the source exposes"
    names = ["speculatable", "nocreateundeforpoison", *(_OF_LOOPS if target.loops else ())]
    if any(_calls_outside(shape) for shape in (source, target)):
        names += _OF_CALLERS
        # Under `willreturn`, a callee that never ends has been ruled out.
        names += [] if new.has_attribute("willreturn") else ["mustprogress"]
    for name in names:
        if new.has_attribute(name) and not old.has_attribute(name):
            return f"the target adds the attribute `{name}`"
    if target.loops and restricts_more(new, old):
        return "the target has a loop, and adds attributes about memory"
    added = set(loosening(new)) - set(loosening(old))
    return f"the target adds the attribute {min(added)}" if added else ""


def _added(before: AttributeSet, after: AttributeSet, names: Sequence[str]) -> list[str]:
    old = {item.text for item in before.items}
    return [item.text for item in after.items if item.name in names and item.text not in old]


def _count(shape: Shape, opcode: int) -> int:
    return sum(instruction.opcode == opcode for code in shape.code.values() for instruction in code)


def _personality(function: Function) -> str:
    return "" if function.personality is None else numbered_operand_text(function.personality)


def _calls_outside(shape: Shape) -> bool:
    return any(
        instruction.operation < intrinsics.FIRST or memory_effects(instruction) == attributes.ANY_MEMORY
        for code in shape.code.values()
        for instruction in code
        if not instruction.is_simple or instruction.opcode in _CALLS
    )
