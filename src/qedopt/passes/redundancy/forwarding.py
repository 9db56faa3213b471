"""What a load gives, from the instruction that last wrote or read all of its bytes."""

from __future__ import annotations

from typing import Final, final

from qedopt.analysis import allocations
from qedopt.analysis.alias.dependence import State
from qedopt.analysis.alias.locations import Location, accessed_type, location_of
from qedopt.analysis.alias.objects import is_alloca
from qedopt.analysis.alias.queries import AliasAnalysis
from qedopt.analysis.pointers import split_pointer
from qedopt.evaluate.fold_loads import load_from_constant, load_from_uniform
from qedopt.ir import constants, intrinsics, types
from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir.builder import Builder
from qedopt.ir.constants import Constant
from qedopt.ir.dominators import dominators
from qedopt.ir.globals import GlobalVariable
from qedopt.ir.instruction import Instruction
from qedopt.ir.layout import DataLayout
from qedopt.ir.types import Type
from qedopt.ir.values import Value
from qedopt.passes.instcombine.loads import repeated_constant

_MAX_BITS: Final = 1024


@final
class Source:
    """The wanted bytes lie `offset` bytes into `value`. `load` is the value, if it comes from reading them."""

    def __init__(self, value: Value, offset: int = 0, load: Instruction | None = None) -> None:
        self.value = value
        self.offset = offset
        self.load = load

    def convert(self, type: Type, builder: Builder, layout: DataLayout) -> Value:
        value = self.value
        if value.type is type:
            return value
        if value.type.is_vector and _lane_bytes(value.type, type, self.offset, layout):
            lane = self.offset // layout.store_size(value.type.element)
            value = builder.extract_element(value, constants.integer(types.I64, lane))
        bits = layout.bit_size(value.type)
        wanted = layout.bit_size(type)
        if value.type.is_pointer and value.type is not type:
            value = builder.cast(op.PTRTOINT, value, types.integer(bits))
        if bits != wanted:
            value = _reinterpret(value, types.integer(bits), builder)
            skipped = self.offset * layout.byte_width
            shift = bits - wanted - skipped if layout.big_endian else skipped
            if shift:
                value = builder.binary(op.LSHR, value, constants.integer(value.type, shift))
            value = builder.resize(value, types.integer(wanted))
        return _reinterpret(value, type, builder)


def _reinterpret(value: Value, type: Type, builder: Builder) -> Value:
    return value if value.type is type else builder.cast(op.BITCAST, value, type)


def _fills_its_bytes(type: Type, layout: DataLayout) -> bool:
    return type.kind <= types.VECTOR and layout.bit_size(type) == layout.store_size(type) * layout.byte_width


def _lane_bytes(vector: Type, wanted: Type, offset: int, layout: DataLayout) -> bool:
    """Are the wanted bytes just those of one lane?"""
    lane = vector.element
    if vector.scalable or wanted.scalable or not _fills_its_bytes(lane, layout):
        return False
    return layout.bit_size(lane) == layout.bit_size(wanted) and offset % layout.store_size(lane) == 0


def _can_convert(type: Type, wanted: Type, offset: int, layout: DataLayout) -> bool:
    if not _fills_its_bytes(type, layout) or not _fills_its_bytes(wanted, layout) or type.scalable != wanted.scalable:
        return False
    if type.is_vector and _lane_bytes(type, wanted, offset, layout):
        type = type.element
    if type is wanted:
        return True
    # An integer does not give a pointer its provenance back.
    if wanted.is_pointer or (type.is_pointer and (type.is_vector or layout.is_non_integral(type))):
        return False
    # A part of a vector is not taken through an integer, in which one poison lane would spoil the others.
    is_whole = layout.bit_size(type) == layout.bit_size(wanted)
    return is_whole or (not type.is_vector and layout.bit_size(type) <= _MAX_BITS)


def from_access(aliases: AliasAnalysis, access: Instruction, load: Instruction, location: Location) -> Source | None:
    """From a load or store, if it covers the location."""
    layout = aliases.layout
    type = accessed_type(access)
    if load.flags & fl.ATOMIC and not access.flags & fl.ATOMIC:
        return None
    if type.scalable or type is load.type:
        offset = 0 if aliases.distance(access.inputs[-1], location.pointer) == 0 else -1
    else:
        offset = aliases.offset_within(location, location_of(access))
    if offset < 0:
        return None
    if access.opcode == op.LOAD:
        if type is not load.type and not (_can_convert(type, load.type, offset, layout) and _is_no_worse(access, load)):
            return None
        return Source(access, offset, access)
    value = access.inputs[0]
    if type is load.type:
        return Source(value)
    if isinstance(value, Constant) and _fills_its_bytes(type, layout) and not type.scalable:
        known = _known(load_from_constant(load.type, value, offset, layout))
        if known is not None:
            return known
    return Source(value, offset) if _can_convert(type, load.type, offset, layout) else None


def _is_no_worse(earlier: Instruction, load: Instruction) -> bool:
    """One poison byte spoils all of a scalar that is loaded, and so do the bytes of a pointer that is not whole."""
    if earlier.metadata("noundef") is not None:
        return True
    layout = load.layout
    if earlier.type.is_pointer or load.type.is_vector:
        return False
    return earlier.type.is_vector or layout.bit_size(earlier.type) == layout.bit_size(load.type)


def _known(constant: Constant | None) -> Source | None:
    return None if constant is None else Source(constant)


def from_state(aliases: AliasAnalysis, state: State, load: Instruction, location: Location) -> Source | None:
    """From the state at which the search for a clobber ended."""
    writer = state.writer
    fresh = fresh_contents(aliases, state, location, load.type)
    if fresh is not None or writer is None or not writer.is_attached:
        return _known(fresh)
    if writer.opcode == op.STORE:
        return from_access(aliases, writer, load, location)
    operation = writer.operation
    if not intrinsics.is_memory_transfer_or_set(operation) or load.flags & fl.ATOMIC:
        return None
    offset = aliases.offset_within(location, location_of(writer))
    filler = writer.inputs[1]
    if offset < 0 or not isinstance(filler, Constant):
        return None
    if operation >= intrinsics.MEMSET:
        return _known(load_from_uniform(load.type, filler) or repeated_constant(filler, load))
    base, start = split_pointer(filler, aliases.layout)
    contents = base.definitive_initializer() if isinstance(base, GlobalVariable) and base.is_read_only else None
    return None if contents is None else _known(load_from_constant(load.type, contents, start + offset, aliases.layout))


def fresh_contents(aliases: AliasAnalysis, state: State, location: Location, type: Type) -> Constant | None:
    """Undef or zero, if the location's object has not been written since it was made, given its clobber."""
    objects = aliases.address(location.pointer).objects
    base = objects[0]
    if (
        len(objects) != 1
        or not isinstance(base, Instruction)
        or (base.opcode != op.ALLOCA and not op.is_call(base.opcode))
    ):
        return None
    writer = state.writer
    if writer is not None and writer.is_attached and writer.operation == intrinsics.LIFETIME_START:
        if writer.inputs[0] is base:
            return constants.undef(type)
    if writer is not base and not _comes_before(state, base):
        return None
    if is_alloca(base) or (allocations.allocates(base) and allocations.is_uninitialized(base)):
        return constants.undef(type)
    is_zeroed = allocations.allocates(base) and allocations.is_zeroed(base)
    return load_from_uniform(type, constants.zero(aliases.layout.byte_type)) if is_zeroed else None


def _comes_before(state: State, instruction: Instruction) -> bool:
    writer = state.writer
    if state.block is instruction.block:
        return writer is None or (writer.is_attached and writer.comes_before(instruction))
    return dominators(instruction.function).dominates(state.block, instruction.block)
