"""Loads: values that are still at hand, the type that the user wants, aggregates, and selected addresses."""

from __future__ import annotations

from typing import Final

from qedopt.analysis.alias.locations import access_size, location_of
from qedopt.analysis.alias.objects import is_same_address, underlying_object
from qedopt.analysis.alias.queries import AliasAnalysis
from qedopt.analysis.allocations import object_size
from qedopt.analysis.declared import is_swift_error, null_is_valid
from qedopt.analysis.pointers import declared_alignment, split_pointer
from qedopt.analysis.speculation import is_dereferenceable, is_sanitized
from qedopt.analysis.splats import splat_value
from qedopt.evaluate.fold_loads import load_from_constant
from qedopt.ir import constants, intrinsics, metadata, types
from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir.builder import Builder
from qedopt.ir.constants import Constant, ConstantInt
from qedopt.ir.effects import is_empty_access, may_write_memory
from qedopt.ir.instruction import POISON_GENERATING_METADATA, Instruction
from qedopt.ir.layout import DataLayout, common_alignment
from qedopt.ir.types import Type
from qedopt.ir.values import Value
from qedopt.passes.instcombine.accesses import is_unordered, sharpen_address
from qedopt.passes.instcombine.dead_edges import make_dead_end
from qedopt.passes.worklist import Worklist

# What stays true of an access when its type changes, and of each part when it is split.
ANY_PART_METADATA: Final = ["alias.scope", "noalias", "nontemporal", "invariant.load", "llvm.access.group"]
ANY_TYPE_METADATA: Final = [*ANY_PART_METADATA, "tbaa", "noundef", "llvm.mem.parallel_loop_access", "DIAssignID"]
_MAX_SCAN: Final = 12
_MAX_MEMBERS: Final = 32
_MAX_PARTS: Final = 512
_MAX_FILLED_BYTES: Final = 256


def is_null_access(pointer: Value, access: Instruction) -> bool:
    """Is the address null, or an offset from it, where no object can be?"""
    if isinstance(pointer, Instruction) and pointer.opcode == op.GETELEMENTPTR:
        pointer = pointer.inputs[0]
    return pointer.is_constant and constants.is_zero(pointer) and not null_is_valid(pointer, access)


def may_retype(access: Instruction, pointer: Value, type: Type) -> bool:
    if type is types.X86_AMX or (access.flags & fl.ATOMIC and type.is_vector):
        return False
    return not is_swift_error(pointer)


def _has_few_parts(aggregate: Type) -> bool:
    """Members at all depths together, since each member is split in its turn."""
    left = _MAX_PARTS
    pending = [aggregate]
    while pending:
        type = pending.pop()
        if type.is_aggregate:
            left -= type.length
            if left < 0:
                return False
            for index in range(type.length):
                pending.append(type.member(index))
    return True


def members_to_split(type: Type, layout: DataLayout) -> int:
    """How many accesses should replace one of an aggregate. Zero if that would forget that there is padding."""
    if not type.is_aggregate or type.length > _MAX_MEMBERS or type.contains_scalable() or not _has_few_parts(type):
        return 0
    filled = 0
    for index in range(type.length):
        filled += layout.size(type.member(index))
    return type.length if type.length == 1 or filled == layout.size(type) else 0


def combine_load(worklist: Worklist, load: Instruction) -> Value | None:
    if not is_unordered(load) or is_empty_access(load):
        return None
    pointer = load.inputs[0]
    if is_null_access(pointer, load) or constants.is_undef_or_poison(pointer):
        return make_dead_end(worklist, load, "load from nowhere")
    found = _forward(worklist, load)
    if found is not None:
        return worklist.did("forward to load", found)
    found = sharpen_address(worklist, load, load.type)
    if found is not None:
        return found
    if load.type.is_aggregate:
        return _split(worklist, load)
    if isinstance(pointer, Instruction) and pointer.opcode == op.SELECT:
        return _load_selected(worklist, load, pointer)
    return None


def load_as(worklist: Worklist, cast: Instruction) -> Value | None:
    """A bitcast of a load that nothing else uses is a load of the other type."""
    load = cast.inputs[0]
    if not isinstance(load, Instruction) or load.opcode != op.LOAD or load.use_count != 1 or not is_unordered(load):
        return None
    if not may_retype(load, load.inputs[0], cast.type):
        return None
    retyped = worklist.builder(load).load(cast.type, load.inputs[0], load.align, load.flags)
    retyped.details = load.details
    retyped.attachments = metadata.only(load.attachments, ANY_TYPE_METADATA)
    return worklist.did("retype load", retyped)


def _forward(worklist: Worklist, load: Instruction) -> Value | None:
    """Looks for the value first, and only then at what lies between, since most loads have none."""
    pointer = load.inputs[0]
    earlier = load.previous
    for _turn in range(_MAX_SCAN):
        if earlier is None:
            return None
        opcode = earlier.opcode
        if opcode == op.LOAD or opcode == op.STORE:
            if earlier.flags & fl.ATOMIC or not load.flags & fl.ATOMIC:
                value = earlier if opcode == op.LOAD else earlier.inputs[0]
                if is_same_address(earlier.inputs[-1], pointer) and _can_convert(value.type, load):
                    if value is earlier and _may_spread_poison(earlier, load.type):
                        return None
                    return _reuse(worklist, load, value, earlier) if _is_unchanged_since(earlier, load) else None
        if (opcode == op.STORE and earlier.inputs[0].is_constant) or opcode == op.CALL:
            known = None if load.flags & fl.ATOMIC else _constant_written(earlier, load)
            if known is not None:
                return known if _is_unchanged_since(earlier, load) else None
        elif earlier is pointer and opcode == op.ALLOCA:
            return constants.undef(load.type) if _is_unchanged_since(earlier, load) else None
        earlier = earlier.previous
    return None


def _is_unchanged_since(earlier: Instruction, load: Instruction) -> bool:
    aliases = AliasAnalysis(load.function, True)
    location = location_of(load)
    between = earlier.next
    while between is not None and between is not load:
        if between.opcode > op.ALLOCA and aliases.may_write(between, location):
            return False
        between = between.next
    return True


def _can_convert(type: Type, load: Instruction) -> bool:
    wanted = load.type
    if type is wanted:
        return True
    if type.kind > types.VECTOR or wanted.kind > types.VECTOR or type.scalable != wanted.scalable:
        return False
    layout = load.layout
    if layout.bit_size(type) != layout.bit_size(wanted) or layout.is_non_integral(type):
        return False
    # An integer does not give a pointer its provenance back.
    return not wanted.is_pointer and (not type.is_pointer or (wanted.kind == types.INTEGER and not type.is_vector))


def _may_spread_poison(earlier: Instruction, wanted: Type) -> bool:
    """One poison byte spoils all of a lane that is loaded, which may be more than a lane of the wanted type."""
    if earlier.type is wanted or not wanted.is_vector or earlier.metadata("noundef") is not None:
        return False
    return wanted.width % earlier.type.width != 0


def _reuse(worklist: Worklist, load: Instruction, value: Value, access: Instruction) -> Value:
    if value is access and access.attachments is not None and access.metadata("noundef") is None:
        # The later load's users must not meet poison that only the earlier one's promises make.
        for kind in [*POISON_GENERATING_METADATA, "nofpclass"]:
            if access.type is not load.type or access.metadata(kind) is not load.metadata(kind):
                access.set_metadata(kind, None)
    if value.type is load.type:
        return value
    return worklist.builder(load).cast(op.PTRTOINT if value.type.is_pointer else op.BITCAST, value, load.type)


def _constant_written(writer: Instruction, load: Instruction) -> Constant | None:
    """What a store of a constant, or a memset, leaves in all the bytes that the load reads."""
    layout = load.layout
    is_store = writer.opcode == op.STORE
    if not is_store and writer.operation != intrinsics.MEMSET:
        return None
    value = writer.inputs[0 if is_store else 1]
    target = writer.inputs[1 if is_store else 0]
    whole = underlying_object(target)
    if not isinstance(value, Constant) or whole is not underlying_object(load.inputs[0]):
        return None
    length = writer.inputs[1 if is_store else 2]
    if is_store:
        written = access_size(value.type, layout)
    else:
        written = length.value if isinstance(length, ConstantInt) else 0
    size = access_size(load.type, layout)
    if size <= 0 or written < size or not (is_store or isinstance(value, ConstantInt)):
        return None
    if is_store and (value.type.is_aggregate or layout.bit_size(value.type) != written * layout.byte_width):
        return None
    base, start = split_pointer(target, layout)
    load_base, offset = split_pointer(load.inputs[0], layout)
    if base is load_base:
        if offset < start or offset + size > start + written:
            return None
        return (
            load_from_constant(load.type, value, offset - start, layout) if is_store else repeated_constant(value, load)
        )
    # The offset is not known, but the whole object holds one pattern.
    if target is not whole or object_size(whole) != written:
        return None
    unit = size if size <= min(load.align, declared_alignment(whole)) and size.bit_count() == 1 else 1
    pattern = splat_value(value, unit * layout.byte_width, layout) if is_store else value
    return repeated_constant(pattern, load) if isinstance(pattern, Constant) else None


def repeated_constant(pattern: Constant, load: Instruction) -> Constant | None:
    layout = load.layout
    count = layout.store_size(load.type) // layout.store_size(pattern.type)
    if count > _MAX_FILLED_BYTES:
        return None
    contents = constants.aggregate(types.array(pattern.type, count), [pattern] * count)
    return load_from_constant(load.type, contents, 0, layout)


def load_part(builder: Builder, load: Instruction, type: Type, offset: int) -> Instruction:
    address = builder.offset_pointer(load.inputs[0], offset, fl.INBOUNDS | fl.NUSW | fl.NUW)
    part = builder.load(type, address, common_alignment(load.align, offset))
    part.attachments = metadata.only(load.attachments, ANY_PART_METADATA)
    return part


def _split(worklist: Worklist, load: Instruction) -> Value | None:
    count = members_to_split(load.type, worklist.layout)
    if count == 0 or not load.is_simple:
        return None
    builder = worklist.builder(load)
    result: Value = constants.poison(load.type)
    for index in range(count):
        part = load_part(builder, load, load.type.member(index), worklist.layout.member_offset(load.type, index))
        result = builder.insert_value(result, part, [index])
    return worklist.did("split load", result)


def _load_selected(worklist: Worklist, load: Instruction, select: Instruction) -> Value | None:
    size = access_size(load.type, worklist.layout)
    if select.use_count != 1 or size <= 0 or not load.is_simple or is_sanitized(load.function):
        return None
    for arm in select.inputs[1:]:
        if not _was_accessed(arm, size, load) and not is_dereferenceable(arm, size, load.align, load):
            return None
    builder = worklist.builder(load)
    if_true = builder.load(load.type, select.inputs[1], load.align)
    if_false = builder.load(load.type, select.inputs[2], load.align)
    return worklist.did("load both arms", builder.select(select.inputs[0], if_true, if_false))


def _was_accessed(pointer: Value, size: int, load: Instruction) -> bool:
    """Just before the load, as widely and with as much alignment, and with nothing since that could free it."""
    earlier = load.previous
    for _turn in range(_MAX_SCAN):
        if earlier is None or (earlier.opcode > op.STORE and may_write_memory(earlier)):
            break
        if earlier.opcode == op.LOAD or earlier.opcode == op.STORE:
            if not is_unordered(earlier):
                break
            type = earlier.type if earlier.opcode == op.LOAD else earlier.inputs[0].type
            if earlier.inputs[-1] is pointer and earlier.align >= load.align and access_size(type, load.layout) >= size:
                return True
        earlier = earlier.previous
    return False
