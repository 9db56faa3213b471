"""Splits loads and stores of structs and arrays into one for each scalar."""

from __future__ import annotations

from typing import Final, final

from qedopt.ir import constants, metadata
from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir.constants import Constant
from qedopt.ir.instruction import Instruction
from qedopt.ir.layout import DataLayout, common_alignment
from qedopt.ir.types import Type
from qedopt.ir.values import Value
from qedopt.passes.sroa.emitter import WRITE_METADATA, Emitter
from qedopt.passes.sroa.survey import Access, Survey

_MAX_MEMBERS: Final = 2048
_MAX_SEARCHED_ACCESSES: Final = 256


@final
class _Member:
    def __init__(self, type: Type, offset: int, indices: list[int]) -> None:
        self.type = type
        self.offset = offset
        self.indices = indices


def _scalars(type: Type, layout: DataLayout) -> list[_Member] | None:
    """In order, or None if there are too many."""
    found: list[_Member] = []
    pending = [_Member(type, 0, [])]
    count = 0
    while pending:
        outer = pending.pop()
        if not outer.type.is_aggregate:
            found.append(outer)
            continue
        count += outer.type.length
        if count > _MAX_MEMBERS:
            return None
        for index in range(outer.type.length - 1, -1, -1):
            offset = outer.offset + layout.member_offset(outer.type, index)
            pending.append(_Member(outer.type.member(index), offset, [*outer.indices, index]))
    return found


def known_member(aggregate: Value, indices: list[int]) -> Value | None:
    """The member of a constant, or the one that an insertvalue put there."""
    for _turn in range(_MAX_MEMBERS):
        if not indices:
            return aggregate
        if isinstance(aggregate, Constant):
            member = constants.element(aggregate, indices[0])
            if member is None:
                break
            aggregate = member
            indices = indices[1:]
        elif not isinstance(aggregate, Instruction) or aggregate.opcode != op.INSERTVALUE:
            break
        elif aggregate.indices == indices[: len(aggregate.indices)]:
            indices = indices[len(aggregate.indices) :]
            aggregate = aggregate.inputs[1]
        elif aggregate.indices[: len(indices)] == indices:
            break
        else:
            aggregate = aggregate.inputs[0]
    return None


def _may_hold_poison(survey: Survey, store: Access, begin: int, end: int) -> bool:
    """May anything but a store like this one have written to these bytes of its padding?"""
    if len(survey.accesses) > _MAX_SEARCHED_ACCESSES:
        return True
    for other in survey.accesses:
        if other.begin < end and begin < other.end and not other.is_read:
            if other.type is not store.type or other.begin != store.begin:
                return True
    return False


def _clear_padding(emitter: Emitter, survey: Survey, store: Access, members: list[_Member]) -> None:
    """The store of the whole leaves undef between the members, which old poison cannot stand for."""
    instruction = store.instruction
    builder = emitter.builder
    begin = 0
    for index in range(len(members) + 1):
        end = members[index].offset if index < len(members) else store.end - store.begin
        if begin < end and _may_hold_poison(survey, store, store.begin + begin, store.begin + end):
            pointer = builder.offset_pointer(instruction.inputs[1], begin, fl.INBOUNDS | fl.NUSW)
            padding = constants.undef(emitter.integer_type(end - begin))
            builder.store(padding, pointer, common_alignment(instruction.align, begin))
        if index < len(members):
            begin = end + survey.layout.store_size(members[index].type)


def split_aggregate(typed: Access, survey: Survey, created: list[Instruction]) -> bool:
    access = typed.instruction
    is_load = access.opcode == op.LOAD
    whole = access if is_load else access.inputs[0]
    members = _scalars(whole.type, access.layout)
    if members is None:
        return False
    emitter = Emitter(access, created)
    builder = emitter.builder
    loaded: Value = constants.poison(whole.type)
    for member in members:
        if whole.name:
            emitter.prefix = f"{whole.name}.fca.{'.'.join([str(index) for index in member.indices])}."
        pointer = builder.offset_pointer(access.inputs[-1], member.offset, fl.INBOUNDS | fl.NUSW, emitter.name("gep"))
        align = common_alignment(access.align, member.offset)
        if is_load:
            made = builder.load(member.type, pointer, align, 0, emitter.name("load"))
            loaded = builder.insert_value(loaded, made, member.indices, emitter.name("insert"))
        else:
            value = known_member(whole, member.indices)
            if value is None:
                value = builder.extract_value(whole, member.indices, emitter.name("extract"))
            made = builder.store(value, pointer, align)
        made.attachments = metadata.only(access.attachments, WRITE_METADATA)
    if is_load:
        access.replace_all_uses_with(loaded)
    else:
        _clear_padding(emitter, survey, typed, members)
    access.erase()
    return True
