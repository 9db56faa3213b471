"""What a function promises about itself by its attributes, where its own code may break that."""

from __future__ import annotations

from typing import Final

from qedopt.ir import attributes, intrinsics
from qedopt.ir import opcodes as op
from qedopt.ir.attributes import READ, WRITE, AttributeSet
from qedopt.ir.function import Function
from qedopt.ir.module import Module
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
CONVENTIONS: Final = "byval byref sret inalloca preallocated inreg nest signext zeroext swiftself swifterror".split()
# These are not checked, so the target may not add them.
_OF_PARAMETERS: Final = "noalias initializes dead_on_return dead_on_unwind writable nofree".split()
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


def have_same_layout(source: Module, target: Module) -> bool:
    """An optimizer fills in the layout of a module that has only a triple, and so does the reader."""
    return str(source.layout) == str(target.layout)


def unchecked_addition(source: Shape, target: Shape) -> str:
    """Something that the target adds and that a proof would not cover, or ""."""
    old, new = source.function, target.function
    pairs = [(old.attributes.result, new.attributes.result)]
    pairs += [(old.attributes.parameter(index), new.attributes.parameter(index)) for index in range(len(old.arguments))]
    for before, after in pairs:
        for name in (*CONVENTIONS, *_OF_PARAMETERS):
            texts = [found and found.text for found in (before.get(name), after.get(name))]
            if texts[0] != texts[1] and (texts[1] or name in CONVENTIONS):
                return f"the target changes the attribute `{name}`"
    if old.convention != new.convention:
        return "the target changes the calling convention"
    names = ["speculatable", "nocreateundeforpoison", *(_OF_LOOPS if target.loops else ())]
    if any(_calls_outside(shape) for shape in (source, target)):
        names += _OF_CALLERS
    for name in names:
        if new.has_attribute(name) and not old.has_attribute(name):
            return f"the target adds the attribute `{name}`"
    if target.loops and restricts_more(new, old):
        return "the target has a loop, and adds attributes about memory"
    added = set(loosening(new)) - set(loosening(old))
    return f"the target adds the attribute {min(added)}" if added else ""


def _calls_outside(shape: Shape) -> bool:
    operations = (
        instruction.operation
        for code in shape.code.values()
        for instruction in code
        if not instruction.is_simple or instruction.opcode in _CALLS
    )
    return any(operation < intrinsics.FIRST for operation in operations)
