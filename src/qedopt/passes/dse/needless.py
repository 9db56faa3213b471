"""Writes of what memory holds already."""

from __future__ import annotations

from qedopt.analysis.alias.dependence import MemoryGraph
from qedopt.analysis.alias.locations import Location, location_of
from qedopt.analysis.alias.queries import AliasAnalysis
from qedopt.analysis.splats import bytewise_value
from qedopt.domains import predicates
from qedopt.ir import constants, intrinsics
from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value
from qedopt.passes.redundancy.forwarding import fresh_contents
from qedopt.passes.redundancy.merging import stand_for_write


def changes_nothing(graph: MemoryGraph, writer: Instruction) -> bool:
    """For a store, memset or copy that may be removed. If so, it must be: an earlier one now stands for it."""
    aliases = graph.aliases
    # Its own tags say nothing of what was written before it.
    location = location_of(writer)
    location.tags = None
    is_store = writer.opcode == op.STORE
    if is_store:
        load = _load_equal_to(writer)
        if load is not None and load.type is writer.inputs[0].type and _is_as_atomic(load, writer):
            if aliases.distance(load.inputs[0], location.pointer) == 0:
                # Its own earlier rounds wrote that value too.
                graph.ignored = writer if aliases.address(location.pointer).is_fixed_at(load.block) else None
                is_unchanged = graph.is_unchanged(graph.after(load), graph.before(writer), location)
                graph.ignored = None
                if is_unchanged and stand_for_write(load, writer):
                    return True
    elif writer.operation <= intrinsics.MEMMOVE:
        return aliases.distance(writer.inputs[0], writer.inputs[1]) == 0
    state = graph.clobber(graph.before(writer), location)
    earlier = state.writer
    if earlier is not None and earlier.is_attached and _is_as_atomic(earlier, writer):
        if _wrote_the_same(aliases, earlier, writer, location):
            return stand_for_write(earlier, writer)
    if not constants.is_zero(writer.inputs[0 if is_store else 1]):
        return False
    fresh = fresh_contents(aliases, state, location, aliases.layout.byte_type)
    return fresh is not None and constants.is_zero(fresh)


def _is_as_atomic(earlier: Instruction, writer: Instruction) -> bool:
    return earlier.flags & fl.ATOMIC != 0 or writer.flags & fl.ATOMIC == 0


def _as_load(value: Value) -> Instruction | None:
    return value if isinstance(value, Instruction) and value.opcode == op.LOAD else None


def _load_equal_to(store: Instruction) -> Instruction | None:
    """The stored value, or what the branch into the block has found equal to it."""
    value = store.inputs[0]
    edge = store.block.sole_user()
    if _as_load(value) is not None or edge is None or edge.opcode != op.BR or not value.type.is_integer:
        return _as_load(value)
    compare = edge.inputs[0]
    if not isinstance(compare, Instruction) or compare.opcode != op.ICMP or compare.inputs[1] is not value:
        return None
    wanted = predicates.EQ if edge.inputs[1] is store.block else predicates.NE
    return _as_load(compare.inputs[0]) if compare.predicate == wanted else None


def _wrote_the_same(aliases: AliasAnalysis, earlier: Instruction, writer: Instruction, location: Location) -> bool:
    is_store = writer.opcode == op.STORE
    if earlier.opcode == op.STORE:
        if not is_store or earlier.inputs[0] is not writer.inputs[0]:
            return False
        return aliases.distance(earlier.inputs[1], location.pointer) == 0
    if earlier.operation != intrinsics.MEMSET:
        return False
    byte = bytewise_value(writer.inputs[0], aliases.layout) if is_store else writer.inputs[1]
    if byte is not earlier.inputs[1] or (is_store and not byte.is_constant):
        return False
    if not is_store and earlier.inputs[2] is writer.inputs[2]:
        return aliases.distance(earlier.inputs[0], location.pointer) == 0
    return aliases.offset_within(location, location_of(earlier)) >= 0
