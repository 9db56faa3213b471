"""Promises whose meaning is not modelled: aliasing metadata, and the flags that permit rewrites.

Whether one is broken is an unknown function of what it is about. A proof holds for every such function, so it holds
only if the source makes each promise of the target too, in the same run and about the same bytes or the same number.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Sequence
from typing import Final

from qedopt.analysis.loops import loop_nest
from qedopt.ir import flags as fl
from qedopt.ir import intrinsics
from qedopt.ir import opcodes as op
from qedopt.ir.instruction import Instruction
from qedopt.ir.metadata import MetadataNode, MetadataValue, entries
from qedopt.ir.types import Type
from qedopt.proof.functions.contents import Place
from qedopt.proof.functions.shape import Cell, Shape
from qedopt.proof.functions.side import Side
from qedopt.proof.semantics.floats import format_of
from qedopt.proof.semantics.lanes import Lane
from qedopt.proof.smt import floats
from qedopt.proof.smt import terms as t
from qedopt.proof.smt.table import Term

METADATA: Final = (
    "tbaa tbaa.struct alias.scope noalias noalias.addrspace invariant.load invariant.group captures callees mmra "
    "llvm.access.group llvm.mem.parallel_loop_access"
).split()
_PERMISSIONS: Final = ("reassoc", "arcp", "contract", "afn")
# These round nothing, so a permission has nothing to loosen.
_EXACT: Final = (op.FNEG, op.SELECT, op.FPEXT, intrinsics.FABS, intrinsics.COPYSIGN)


def promise(side: Side, what: str, key: Hashable, *subject: Term) -> None:
    """Breaking it is undefined behaviour."""
    is_broken = t.apply(("broken", what, key), t.BOOLEAN, *subject)
    if side.is_source:
        side.undefined_if(is_broken, f"`{what}` does not hold")
    else:
        side.doubt(f"the target has `{what}`, which is not modelled, where the source may not", is_broken)


def tags(instruction: Instruction) -> list[tuple[str, MetadataNode]]:
    return [(entry.kind, entry.node) for entry in entries(instruction.attachments) if entry.kind in METADATA]


def access(side: Side, place: Place, length: Term, writes: bool) -> None:
    """The current instruction reads or writes so many bytes. What is promised of a write covers a read too."""
    assert side.instruction is not None
    for kind, node in tags(side.instruction):
        parts = _fields(node, place, length) if kind == "tbaa.struct" else [(node, place, length)]
        for tag, start, size in parts:
            for is_write in range(1 + writes):
                key = (side.names.of(tag), is_write)
                promise(side, "!" + kind.removesuffix(".struct"), key, *start, size)


def cell_access(side: Side, cell: Cell, writes: bool) -> None:
    """Nothing else reaches a cell, so its type tags matter only if they differ from each other."""
    assert side.instruction is not None
    given = tags(side.instruction)
    if not given:
        return
    kind, node = given[0]
    if len(given) > 1 or kind != "tbaa" or may_say_constant(node) or cell.has_several_tags:
        pointer = side.fixed[cell.alloca][0]
        length = t.constant(side.layout.store_size(cell.type), side.objects.width)
        access(side, Place(pointer.provenance, pointer.bits).after(cell.offset), length, writes)


def may_say_constant(type_tag: MetadataNode) -> bool:
    """A fourth operand may say that the memory never changes."""
    return len(type_tag.operands) > 3


def _fields(node: MetadataNode, place: Place, length: Term) -> list[tuple[MetadataNode, Place, Term]]:
    found = []
    for index in range(2, len(node.operands), 3):
        offset, size, tag = node.integer(index - 2), node.integer(index - 1), node.operands[index]
        if offset is not None and size is not None and isinstance(tag, MetadataNode):
            found.append((tag, place.after(offset.value), t.constant(size.value, length.width)))
    return found


def loosened(side: Side, operation: int, type: Type, flags: int, lanes: Sequence[Lane]) -> tuple[Lane, ...]:
    """A result that may be computed in another way. It is known by its magnitude, so that a negation may move."""
    if not type.is_floating or type.is_aggregate or operation in _EXACT:
        return tuple(lanes)
    keys: list[Hashable] = [name for name in _PERMISSIONS if flags & fl.BY_NAME[name]]
    accuracy = side.instruction and side.instruction.metadata("fpmath")
    if accuracy:
        keys.append(side.names.of(accuracy))
    if not keys:
        return tuple(lanes)
    side.approximate("a fast-math flag or `!fpmath` may excuse the difference")
    sizes = [floats.size(format_of(type), lane.bits) for lane in lanes]
    return tuple(
        lane.poisoned(t.or_(*(t.apply(("loose", key), t.BOOLEAN, size) for key in keys)))
        for lane, size in zip(lanes, sizes, strict=True)
    )


def widens_scope(source: Side, target: Side) -> bool:
    """A scope starts anew at its declaration. Without one, or with one outside its loop, it promises more."""
    used = [
        {target.names.of(scope) for node in _lists(target.shape, kind) for scope in node.operands}
        for kind in ("alias.scope", "noalias")
    ]
    if not used[0] or not used[1]:
        return False
    old, new = _declarations(source), _declarations(target)
    return any(scope in used[0] and scope in used[1] and new.get(scope, -1) < depth for scope, depth in old.items())


def parallel_groups(side: Side) -> Counter[Hashable]:
    """The groups of accesses that each loop says do not depend on other iterations, with the depth of the loop."""
    found: Counter[Hashable] = Counter()
    for header in side.shape.loops:
        loop = loop_nest(side.function).loop_of(header)
        listed = None if loop is None else loop.property_node("llvm.loop.parallel_accesses")
        if loop is not None and listed is not None:
            found.update((side.names.of(group), loop.depth) for group in listed.operands[1:])
    return found


def _lists(shape: Shape, kind: str) -> list[MetadataNode]:
    found = (instruction.metadata(kind) for code in shape.code.values() for instruction in code)
    return [node for node in found if node is not None]


def _declarations(side: Side) -> dict[Hashable, int]:
    """For each scope, the number of loops around its deepest declaration."""
    found: dict[Hashable, int] = {}
    for block, code in side.shape.code.items():
        for call in code:
            if call.operation == intrinsics.NOALIAS_SCOPE_DECL:
                given = call.operands[0]
                assert isinstance(given, MetadataValue) and isinstance(given.metadata, MetadataNode)
                depth = sum(block in blocks for blocks in side.shape.loops.values())
                for scope in map(side.names.of, given.metadata.operands):
                    found[scope] = max(depth, found.get(scope, 0))
    return found
