"""Stores: those that change nothing or are overwritten, their types, and two that meet in a successor."""

from __future__ import annotations

from typing import Final

from qedopt.analysis.alias.objects import is_constant_memory, is_same_address
from qedopt.ir import constants, metadata
from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir.block import Block
from qedopt.ir.constants import Poison
from qedopt.ir.effects import always_continues, is_empty_access, memory_effects
from qedopt.ir.instruction import Instruction
from qedopt.ir.layout import common_alignment
from qedopt.ir.types import is_token_like
from qedopt.ir.values import Value
from qedopt.passes.instcombine.accesses import is_unordered, sharpen_address
from qedopt.passes.instcombine.dead_edges import combine_dead_end, is_dead_end
from qedopt.passes.instcombine.loads import (
    ANY_PART_METADATA,
    is_null_access,
    may_retype,
    members_to_split,
)
from qedopt.passes.redundancy.merging import has_own_padding, stand_for_write
from qedopt.passes.simplifycfg.combining import combine
from qedopt.passes.worklist import Worklist

_MAX_SCAN: Final = 8


def combine_store(worklist: Worklist, store: Instruction) -> Value | None:
    if not is_unordered(store):
        return None
    if is_empty_access(store):
        return worklist.remove("needless store", store)
    if is_dead_end(store):
        return combine_dead_end(worklist, store)
    value = store.inputs[0]
    pointer = store.inputs[1]
    if is_null_access(pointer, store):
        if isinstance(value, Poison):
            return None
        worklist.set_operand(store, 0, constants.poison(value.type))
        return worklist.did("store to null", store)
    # A store of undef stays: what it overwrites may be poison.
    if isinstance(value, Poison) or is_constant_memory(pointer):
        return worklist.remove("needless store", store)
    if isinstance(value, Instruction) and value.opcode == op.BITCAST:
        if may_retype(store, pointer, value.inputs[0].type):
            worklist.set_operand(store, 0, value.inputs[0])
            return worklist.did("retype store", store)
    found = sharpen_address(worklist, store, value.type)
    if found is not None:
        return found
    return _split(worklist, store) if value.type.is_aggregate else _meet_previous(worklist, store)


def _is_transparent(instruction: Instruction) -> bool:
    return instruction.opcode <= op.ALLOCA or (memory_effects(instruction) == 0 and always_continues(instruction))


def _previous_access(start: Instruction) -> Instruction | None:
    """The nearest instruction above that touches memory or may not continue. `start` itself if the block has none."""
    earlier = start.previous
    for _turn in range(_MAX_SCAN):
        if earlier is None:
            return start
        if not _is_transparent(earlier):
            return earlier
        earlier = earlier.previous
    return None


def _writes_same_bytes(first: Instruction, second: Instruction) -> bool:
    if first.opcode != op.STORE or not is_unordered(first) or first.inputs[0].type is not second.inputs[0].type:
        return False
    return is_same_address(first.inputs[1], second.inputs[1])


def _meet_previous(worklist: Worklist, store: Instruction) -> Value | None:
    earlier = _previous_access(store)
    if earlier is None or earlier is store:
        return None
    if _writes_same_bytes(earlier, store):
        worklist.erase(earlier)
        return worklist.did("overwritten store", store)
    if earlier is store.inputs[0] and earlier.opcode == op.LOAD:
        if is_same_address(earlier.inputs[0], store.inputs[1]) and stand_for_write(earlier, store):
            return worklist.remove("store of what is there", store)
    return None


def _split(worklist: Worklist, store: Instruction) -> Value | None:
    value = store.inputs[0]
    count = members_to_split(value.type, worklist.layout)
    if count == 0 or not store.is_simple or has_own_padding(value.type, worklist.layout):
        return _meet_previous(worklist, store)
    builder = worklist.builder(store)
    for index in range(count):
        offset = worklist.layout.member_offset(value.type, index)
        address = builder.offset_pointer(store.inputs[1], offset, fl.INBOUNDS | fl.NUSW | fl.NUW)
        part = builder.store(builder.extract_value(value, [index]), address, common_alignment(store.align, offset))
        part.attachments = metadata.only(store.attachments, ANY_PART_METADATA)
    return worklist.remove("split store", store)


def _last_store(block: Block) -> Instruction | None:
    found = _previous_access(block.terminator)
    return found if found is not None and found.opcode == op.STORE and is_unordered(found) else None


def merge_stores(worklist: Worklist, jump: Instruction) -> Value | None:
    """Both ways into a block end with a store to one address: store a phi there instead."""
    join = jump.block_operand(0)
    block = jump.block
    store = _last_store(block) if join.use_count == 2 and join is not block else None
    if store is None:
        return None
    sources = join.predecessors()
    other_block = sources[1] if sources[0] is block else sources[0]
    other = _last_store(other_block) if other_block is not join and worklist.is_live(other_block) else None
    pointer = store.inputs[1]
    if other is None or other.inputs[1] is not pointer or not _writes_same_bytes(other, store):
        return None
    if other.flags != store.flags or other.sync_scope != store.sync_scope or is_token_like(store.inputs[0].type):
        return None
    if constants.is_undef_or_poison(pointer) or (isinstance(pointer, Instruction) and pointer.block is join):
        return None
    way_out = other_block.terminator
    if way_out.opcode != op.JUMP:
        # A triangle: nothing on the long way may see the first store.
        if way_out.opcode != op.BR or not way_out.uses(block) or _previous_access(store) is not store:
            return None
    builder = worklist.builder(join.first_non_phi())
    value = store.inputs[0]
    if value is not other.inputs[0] or (isinstance(value, Instruction) and value.block is join):
        phi = builder.phi(value.type, "storemerge")
        phi.add_incoming(value, block)
        phi.add_incoming(other.inputs[0], other_block)
        value = phi
    merged = builder.insert(store.clone())
    merged.set_operand(0, value)
    merged.location = store.location
    combine(merged, other)
    worklist.erase(store)
    worklist.erase(other)
    worklist.push(way_out)
    worklist.push(join.terminator)
    return worklist.did("merge stores", jump)
