"""Brings the uses of an alloca into the forms that can be split."""

from __future__ import annotations

from qedopt.ir import constants, intrinsics, types
from qedopt.ir import opcodes as op
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value
from qedopt.passes.sroa.aggregates import split_aggregate
from qedopt.passes.sroa.cells import fits_a_register
from qedopt.passes.sroa.emitter import Emitter, has_addressable_lanes
from qedopt.passes.sroa.merges import address_in, sink, unfold
from qedopt.passes.sroa.rewriter import argument_alignment
from qedopt.passes.sroa.survey import LOAD, MERGE, Access, Survey


def prepare(survey: Survey, may_branch: bool, created: list[Instruction]) -> bool:
    """Take the next step, if one is left. The survey is then out of date."""
    if survey.dead or survey.dead_operands:
        _remove_dead_uses(survey, created)
        return True
    if survey.forks:
        for fork in survey.forks:
            survey.reach(fork.pointer).drop_invariant_groups()
            unfold(fork, survey.alloca)
        return True
    has_changed = False
    for access in survey.accesses:
        if access.type.scalable:
            _fix_length(access, created)
            has_changed = True
        elif access.type.is_aggregate and not access.is_pinned:
            has_changed = split_aggregate(access, survey, created) or has_changed
    return has_changed or _resolve_inner_copies(survey, created) or _sink_merges(survey, may_branch)


def _remove_dead_uses(survey: Survey, created: list[Instruction]) -> None:
    for merge, index in survey.dead_operands:
        merge.set_operand(index, constants.poison(merge.type))
        created.append(merge)
    for instruction in survey.dead:
        if instruction.is_attached:
            instruction.replace_and_erase(constants.poison(instruction.type))


def _fix_length(access: Access, created: list[Instruction]) -> None:
    """Where vscale is known, access a scalable vector as a fixed one."""
    instruction = access.instruction
    builder = Emitter(instruction, created).builder
    layout = instruction.layout
    scalable = access.type
    if not has_addressable_lanes(scalable, layout):
        scalable = types.vector(layout.byte_type, layout.store_size(scalable), True)
    fixed = types.vector(scalable.element, (access.end - access.begin) // layout.store_size(scalable.element))
    start = constants.integer(types.I64, 0)
    if access.kind == LOAD:
        loaded = builder.load(fixed, instruction.inputs[0], instruction.align)
        value: Value = builder.intrinsic(
            intrinsics.VECTOR_INSERT, scalable, [constants.poison(scalable), loaded, start]
        )
        instruction.replace_and_erase(
            value if scalable is access.type else builder.cast(op.BITCAST, value, access.type)
        )
    else:
        value = instruction.inputs[0]
        value = value if scalable is access.type else builder.cast(op.BITCAST, value, scalable)
        instruction.set_operand(0, builder.intrinsic(intrinsics.VECTOR_EXTRACT, fixed, [value, start]))


def _resolve_inner_copies(survey: Survey, created: list[Instruction]) -> bool:
    """A small copy within the alloca becomes a load and a store. A larger one is pinned."""
    has_changed = False
    seen: dict[Instruction, Access] = {}
    for access in survey.accesses:
        if not access.is_copy or access.is_pinned:
            continue
        call = access.instruction
        other = seen.setdefault(call, access)
        size = access.end - access.begin
        if other is access:
            continue
        if other.begin != access.begin:
            if not fits_a_register(size, survey.layout):
                access.is_pinned = True
                other.is_pinned = True
                continue
            emitter = Emitter(call, created)
            value = emitter.builder.load(emitter.integer_type(size), call.inputs[1], argument_alignment(call, 1))
            emitter.builder.store(value, call.inputs[0], argument_alignment(call, 0))
        call.erase()
        has_changed = True
    return has_changed


def _bypass_merges(survey: Survey, merges: list[Access]) -> bool:
    """Replace each phi or select whose operands are all the same address."""
    counts: dict[tuple[Instruction, int], int] = {}
    has_changed = False
    for access in merges:
        merge = access.instruction
        count = counts.get((merge, access.begin), 0) + 1
        counts[merge, access.begin] = count
        if count == (len(merge.inputs) if merge.opcode == op.PHI else 2) and merge.type is survey.alloca.type:
            survey.reach(merge).drop_invariant_groups()
            merge.replace_and_erase(address_in(survey.alloca, access.begin))
            has_changed = True
    return has_changed


def _sink_merges(survey: Survey, may_branch: bool) -> bool:
    merges = [access for access in survey.accesses if access.kind == MERGE]
    if not merges:
        return False
    if _bypass_merges(survey, merges):
        return True
    # Nothing is gained where the memory has to stay anyway.
    pinned = {
        (access.begin, access.end)
        for access in survey.accesses
        if access.is_pinned and (access.kind != MERGE or not survey.reach(access.instruction).is_plain)
    }
    tried: set[Instruction] = set()
    for access in merges:
        merge = access.instruction
        if merge.is_attached and merge not in tried:
            tried.add(merge)
            if not any(begin < access.end and access.begin < end for begin, end in pinned):
                sink(merge, may_branch)
    for access in merges:
        if not all(merge.is_attached for merge in survey.reach(access.instruction).merges):
            return True
    return False
