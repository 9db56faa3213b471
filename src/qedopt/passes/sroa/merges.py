"""Turns an access through a phi or select of pointers into accesses through each of them."""

from __future__ import annotations

from typing import Final

from qedopt.analysis.definedness import never_undef
from qedopt.analysis.patterns import as_operation
from qedopt.analysis.speculation import is_safe_to_speculate
from qedopt.evaluate.folding import fold
from qedopt.ir import cfg, intrinsics, metadata
from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir.block import Block
from qedopt.ir.builder import Builder
from qedopt.ir.effects import always_continues, is_empty_access, may_write_memory, must_stay_in_entry
from qedopt.ir.instruction import Instruction
from qedopt.ir.types import Type, is_token_like
from qedopt.ir.values import Value
from qedopt.passes.dce import erase_dead
from qedopt.passes.joining import heart_follows
from qedopt.passes.sroa.emitter import ALIASING_METADATA, suffixed
from qedopt.passes.sroa.reach import Reach, accessed_type
from qedopt.passes.sroa.survey import Fork

_MAX_CHOICES: Final = 32
_MAX_LOOK_BACK: Final = 32


def address_in(alloca: Instruction, offset: int) -> Value:
    """A pointer that can be used wherever the alloca can."""
    assert alloca.next is not None
    return Builder(alloca.next).offset_pointer(alloca, offset)


def unfold(fork: Fork, alloca: Instruction) -> None:
    """Make the choice between indices a choice between pointers."""
    pointers = [address_in(alloca, offset) for offset in fork.offsets]
    if fork.choice.opcode == op.PHI:
        merge = Builder(fork.choice).phi(alloca.type, suffixed(fork.pointer, ".sroa.phi"))
        by_source: dict[Block, Value] = {}
        for source, pointer in zip(fork.choice.incoming, pointers, strict=True):
            merge.add_incoming(by_source.setdefault(source, pointer), source)
    else:
        name = suffixed(fork.pointer, ".sroa.sel")
        merge = Builder(fork.pointer).select(fork.choice.inputs[0], pointers[0], pointers[1], 0, name)
    fork.pointer.replace_all_uses_with(merge)
    erase_dead([fork.pointer])


def sink(merge: Instruction, may_branch: bool) -> None:
    """Get rid of the merge, and of those that it feeds. It may get only as far as some of the latter."""
    whole = Reach(merge)
    if whole.blocker is not None or not whole.is_plain:
        return
    for current in reversed(whole.merges):
        reach = Reach(current)
        if reach.blocker is not None or len(reach.merges) > 1:
            return
        if not (_sink_phi(current, reach) if current.opcode == op.PHI else _sink_select(current, reach, may_branch)):
            return
        for dead in reversed(reach.pointers):
            dead.erase()


def _moved(builder: Builder, pointer: Value, offset: int) -> Value:
    moved = builder.offset_pointer(pointer, offset)
    if offset and isinstance(moved, Instruction):
        folded = fold(moved)
        if folded is not None:
            builder.created.pop().erase()
            return folded
    return moved


def _load_like(load: Instruction, builder: Builder, pointer: Value, offset: int, name: str) -> Instruction:
    """The address gets no flags and the load no promises: they may now run when the old ones did not."""
    made = builder.load(load.type, _moved(builder, pointer, offset), load.align, 0, name)
    made.attachments = metadata.only(load.attachments, ALIASING_METADATA)
    return made


def _was_just_accessed(load: Instruction) -> bool:
    """Has as much been loaded or stored there, with no call since that might have freed it?"""
    pointer = load.inputs[0]
    earlier = load.previous
    for _turn in range(_MAX_LOOK_BACK):
        if earlier is None:
            break
        if earlier.opcode == op.CALL and earlier.operation != intrinsics.LIFETIME_START and may_write_memory(earlier):
            break
        type = accessed_type(earlier, pointer)
        if type is not None and earlier.inputs[-1] is pointer and earlier.is_simple and earlier.align >= load.align:
            if load.layout.store_size(type) >= load.layout.store_size(load.type):
                return True
        earlier = earlier.previous
    return False


def _can_load_early(load: Instruction, pointer: Value, offset: int, point: Instruction) -> bool:
    builder = Builder(point)
    trial = _load_like(load, builder, pointer, offset, "")
    is_safe = is_safe_to_speculate(trial) or _was_just_accessed(trial)
    for made in reversed(builder.created):
        made.erase()
    return is_safe


def _can_speculate(load: Instruction, pointer: Value, offset: int) -> bool:
    """Can every pointer that this one is selected from be loaded, just before the load?"""
    pending = [pointer]
    for _turn in range(_MAX_CHOICES):
        choice = pending.pop()
        select = as_operation(choice, op.SELECT)
        if select is not None:
            pending += select.inputs[1:]
        elif not _can_load_early(load, choice, offset, load):
            return False
        if not pending:
            return True
    return False


def _speculate(load: Instruction, builder: Builder, pointer: Value, offset: int, suffix: str) -> Value:
    """The recursion goes no deeper than `_can_speculate` went."""
    select = as_operation(pointer, op.SELECT)
    if select is None:
        return _load_like(load, builder, pointer, offset, suffixed(load, suffix))
    if_true = _speculate(load, builder, select.inputs[1], offset, ".sroa.speculate.load.true")
    if_false = _speculate(load, builder, select.inputs[2], offset, ".sroa.speculate.load.false")
    chosen = builder.select(select.inputs[0], if_true, if_false, 0, suffixed(load, ".sroa.speculated"))
    chosen.set_metadata("prof", select.metadata("prof"))
    return chosen


def _sink_select(select: Instruction, reach: Reach, may_branch: bool) -> bool:
    safe_sides: list[list[bool]] = []
    for access, offset in zip(reach.accesses, reach.offsets, strict=True):
        is_load = access.opcode == op.LOAD
        safe_sides.append([is_load and _can_speculate(access, side, offset) for side in select.inputs[1:]])
        if not all(safe_sides[-1]) and (not may_branch or heart_follows(access) or is_token_like(access.type)):
            return False
    for access, offset, safe in zip(reach.accesses, reach.offsets, safe_sides, strict=True):
        if all(safe):
            access.replace_and_erase(_speculate(access, Builder(access), select, offset, ""))
        else:
            _branch_around(select, access, offset, safe)
    return True


def _belongs_in_entry(instruction: Instruction) -> bool:
    """Elsewhere an alloca would not be part of the fixed frame. One for `inalloca` never is, and keeps its order."""
    if instruction.opcode == op.ALLOCA:
        return instruction.inputs[0].is_constant and instruction.flags & fl.INALLOCA == 0
    return must_stay_in_entry(instruction)


def _branch_around(select: Instruction, access: Instruction, offset: int, safe: list[bool]) -> None:
    """Give each side of the select that cannot be accessed regardless a block of its own."""
    head = access.block
    tail = cfg.split_block(access, suffixed(head, ".cont"))
    if head is head.function.first_block:
        for instruction in tail.instructions:
            if _belongs_in_entry(instruction):
                instruction.move_before(head.terminator)
    phi = Builder(access).phi(access.type, access.name) if access.opcode == op.LOAD else None
    targets: list[Value] = []
    for side, suffix in enumerate((".then", ".else")):
        block = head if safe[side] else head.function.add_block(suffixed(head, suffix), tail)
        targets.append(tail if safe[side] else block)
        builder = Builder(head.terminator if safe[side] else Builder(block).jump(tail))
        builder.location = access.location
        pointer = select.inputs[side + 1]
        if phi is not None:
            if safe[side]:
                value = _speculate(access, builder, pointer, offset, suffix + ".val")
            else:
                value = _load_like(access, builder, pointer, offset, suffixed(access, suffix + ".val"))
            phi.add_incoming(value, block)
        else:
            moved = _moved(builder, pointer, offset)
            store = builder.insert(access.clone())
            store.set_operand(1, moved)
            # The old address may have been laundered.
            store.set_metadata("invariant.group", None)
    condition = select.inputs[0]
    if not never_undef(condition) or is_empty_access(access):
        # A select may choose on undef, but a branch may not. Nor on poison, which an access of no bytes allows.
        condition = Builder(head.terminator).unary(op.FREEZE, condition)
    branch = Instruction(op.BR, head.terminator.type, [condition, *targets])
    branch.set_metadata("prof", select.metadata("prof"))
    cfg.replace_terminator(head, branch)
    if phi is not None:
        access.replace_all_uses_with(phi)
    access.erase()


def _sink_phi(phi: Instruction, reach: Reach) -> bool:
    if any(is_token_like(load.type) for load in reach.accesses) or not _can_load_in_predecessors(phi, reach):
        return False
    made: dict[tuple[Type, int], Instruction] = {}
    for load, offset in zip(reach.accesses, reach.offsets, strict=True):
        if (load.type, offset) not in made:
            merged = Builder(phi).phi(load.type, suffixed(phi, ".sroa.speculated"))
            made[load.type, offset] = merged
            loaded: dict[Block, Instruction] = {}
            for pointer, source in zip(phi.inputs, phi.incoming, strict=True):
                if source not in loaded:
                    name = suffixed(phi, ".sroa.speculate.load." + source.name)
                    loaded[source] = _load_like(load, Builder(source.terminator), pointer, offset, name)
                merged.add_incoming(loaded[source], source)
        load.replace_and_erase(made[load.type, offset])
    return True


def _can_load_in_predecessors(phi: Instruction, reach: Reach) -> bool:
    """Only loads that surely run after the phi, with nothing written in between, can move."""
    waiting = set(reach.accesses)
    instruction = phi.next
    while waiting:
        if instruction is None or may_write_memory(instruction) or not always_continues(instruction):
            return False
        waiting.discard(instruction)
        instruction = instruction.next
    for pointer, source in zip(phi.inputs, phi.incoming, strict=True):
        end = source.terminator
        if end.opcode not in (op.JUMP, op.BR, op.SWITCH, op.INDIRECTBR):
            return False
        if end.opcode != op.JUMP:
            for load, offset in zip(reach.accesses, reach.offsets, strict=True):
                if not _can_load_early(load, pointer, offset, end):
                    return False
    return True
