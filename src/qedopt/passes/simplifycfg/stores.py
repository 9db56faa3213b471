"""When a conditional store may run on the other path too, writing back what is there."""

from __future__ import annotations

from typing import Final

from qedopt.analysis.definedness import never_poison
from qedopt.ir import effects, intrinsics, metadata
from qedopt.ir import opcodes as op
from qedopt.ir.block import Block
from qedopt.ir.instruction import POISON_GENERATING_METADATA, Instruction
from qedopt.ir.values import Value

_MAX_DISTANCE: Final = 10
_MAX_USES: Final = 32
_MAX_BLOCKS: Final = 64


def overwritten_value(store: Instruction, branch: Instruction) -> Value | None:
    """What memory holds where a store after the branch writes, if it is harmless to write that there again."""
    if not store.is_simple:
        return None
    pointer = store.inputs[1]
    earlier = branch.previous
    for _turn in range(_MAX_DISTANCE):
        if earlier is None:
            break
        is_store = earlier.opcode == op.STORE
        if (is_store or earlier.opcode == op.LOAD) and earlier.inputs[-1] is pointer:
            value = earlier.inputs[0] if is_store else earlier
            if earlier.is_simple and value.type is store.inputs[0].type and earlier.align >= store.align:
                if is_store or _can_write_back(earlier):
                    return value
        if effects.may_write_memory(earlier):
            break
        earlier = earlier.previous
    return None


def _can_write_back(load: Instruction) -> bool:
    """Is the memory writable and hidden from other threads, and would what was loaded leave it as it is?"""
    base = load.inputs[0]
    for _turn in range(_MAX_DISTANCE):
        if isinstance(base, Instruction) and base.opcode == op.GETELEMENTPTR:
            base = base.inputs[0]
    if not isinstance(base, Instruction) or base.opcode != op.ALLOCA:
        return False
    if load.metadata("noundef") is None and metadata.only(load.attachments, POISON_GENERATING_METADATA) is not None:
        return False
    pending = [base]
    seen = 0
    stores: list[Instruction] = []
    markers: list[Instruction] = []
    while pending:
        pointer = pending.pop()
        seen += pointer.use_count
        if seen > _MAX_USES:
            return False
        for user in pointer.users():
            if user.opcode == op.GETELEMENTPTR:
                pending.append(user)
            elif user.opcode == op.STORE and user.inputs[0] is not pointer:
                stores.append(user)
            elif user.operation == intrinsics.LIFETIME_START or user.operation == intrinsics.LIFETIME_END:
                markers.append(user)
            elif not _only_reads(user, pointer):
                return False
    return _loses_nothing(load, stores) and (not markers or _is_alive(load, markers))


def _loses_nothing(load: Instruction, stores: list[Instruction]) -> bool:
    """The load must not see part poison, a pointer, or data in its own padding, which writing back would spoil."""
    layout = load.layout
    size = layout.store_size(load.type)
    are_alike = not load.type.contains_scalable()
    for store in stores:
        are_alike = are_alike and store.inputs[0].type is load.type and min(store.align, load.align) >= size
    if are_alike:
        return True
    if load.type.is_aggregate or layout.bit_size(load.type) != size * layout.byte_width:
        return False
    for store in stores:
        value = store.inputs[0]
        if not value.type.is_integer or not never_poison(value):
            return False
    return True


def _is_alive(load: Instruction, markers: list[Instruction]) -> bool:
    """Is the last marker on every way to the load a start? A dead slot may be loaded, but not stored to."""
    pending = [load]
    seen: set[Block] = set()
    while pending:
        point = pending.pop()
        last: Instruction | None = None
        for marker in markers:
            if marker.block is point.block and marker.comes_before(point):
                last = marker if last is None or last.comes_before(marker) else last
        if last is not None:
            if last.operation == intrinsics.LIFETIME_END:
                return False
            continue
        if point.block.use_count == 0 or len(seen) + point.block.use_count > _MAX_BLOCKS:
            return False
        for source in point.block.predecessors():
            if source not in seen:
                seen.add(source)
                pending.append(source.terminator)
    return True


def _only_reads(user: Instruction, pointer: Value) -> bool:
    """And lets no one else use the pointer."""
    if user.opcode != op.CALL:
        return user.opcode == op.LOAD
    for index in range(len(user.inputs)):
        if user.inputs[index] is pointer:
            captures = user.parameter_attribute(index, "captures")
            if captures is None or "provenance" in captures.text or user.parameter_attribute(index, "readonly") is None:
                return False
    return True
