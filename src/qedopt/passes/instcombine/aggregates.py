"""extractvalue and insertvalue."""

from __future__ import annotations

from typing import Final

from qedopt.analysis.definedness import never_undef
from qedopt.analysis.patterns import as_operation
from qedopt.ir import opcodes as op
from qedopt.ir.block import Block
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value
from qedopt.passes.instcombine.loads import load_part
from qedopt.passes.instcombine.phis import make_phi
from qedopt.passes.instcombine.trial import simplify_with
from qedopt.passes.simplify.aggregates import last_writer, paths_meet
from qedopt.passes.worklist import Worklist

_MAX_MEMBERS: Final = 8
_MAX_INCOMING: Final = 64


def combine_extractvalue(worklist: Worklist, extract: Instruction) -> Value | None:
    indices = extract.indices
    source = last_writer(extract.inputs[0], indices)
    if source is not extract.inputs[0]:
        # Going on from where the search gave up would take each extract down the whole chain.
        if last_writer(source, indices) is not source:
            return None
        worklist.set_operand(extract, 0, source)
        return worklist.did("extract past insert", extract)
    if not isinstance(source, Instruction):
        return None
    if source.opcode == op.INSERTVALUE and paths_meet(source.indices, indices):
        builder = worklist.builder(extract)
        depth = len(source.indices)
        if depth < len(indices):
            return worklist.did("extract from inserted", builder.extract_value(source.inputs[1], indices[depth:]))
        part = builder.extract_value(source.inputs[0], indices)
        rest = source.indices[len(indices) :]
        return worklist.did("insert into extracted", builder.insert_value(part, source.inputs[1], rest))
    if source.use_count != 1:
        return None
    if source.opcode == op.LOAD and source.is_simple and not source.type.contains_scalable():
        offset = 0
        type = source.type
        for index in indices:
            offset += worklist.layout.member_offset(type, index)
            type = type.member(index)
        return worklist.did("load one member", load_part(worklist.builder(source), source, type, offset))
    return _extract_from_arms(worklist, extract, source) if source.opcode == op.SELECT else None


def _extract_from_arms(worklist: Worklist, extract: Instruction, select: Instruction) -> Value | None:
    if_true = simplify_with(extract, [select.inputs[1]], extract)
    if_false = simplify_with(extract, [select.inputs[2]], extract)
    if if_true is None and if_false is None:
        return None
    builder = worklist.builder(extract)
    first = if_true or builder.extract_value(select.inputs[1], extract.indices)
    second = if_false or builder.extract_value(select.inputs[2], extract.indices)
    return worklist.did("extract from select", builder.select(select.inputs[0], first, second))


def combine_insertvalue(worklist: Worklist, insert: Instruction) -> Value | None:
    later = insert.sole_user()
    current = insert
    for _turn in range(_MAX_MEMBERS):
        if later is None or later.opcode != op.INSERTVALUE or later.inputs[0] is not current:
            break
        if len(later.indices) <= len(insert.indices) and paths_meet(later.indices, insert.indices):
            return worklist.did("overwritten member", insert.inputs[0])
        current = later
        later = later.sole_user()
    return _reuse_aggregate(worklist, insert)


def _members(insert: Instruction) -> list[Value] | None:
    """Each member, if a chain of insertvalues sets them all."""
    if insert.type.length > _MAX_MEMBERS:
        return None
    members: list[Value] = []
    for index in range(insert.type.length):
        writer = last_writer(insert, [index])
        if not isinstance(writer, Instruction) or writer.opcode != op.INSERTVALUE or writer.indices != [index]:
            return None
        members.append(writer.inputs[1])
    return members


def _taken_apart(insert: Instruction, members: list[Value]) -> Value | None:
    """The aggregate that the members were extracted from, each from its own place."""
    whole: Value | None = None
    for index in range(len(members)):
        member = members[index]
        if not isinstance(member, Instruction) or member.opcode != op.EXTRACTVALUE or member.indices != [index]:
            return None
        if member.inputs[0].type is not insert.type or (whole is not None and member.inputs[0] is not whole):
            return None
        whole = member.inputs[0]
    return whole


def _reuse_aggregate(worklist: Worklist, insert: Instruction) -> Value | None:
    last = insert.inputs[1]
    if not isinstance(last, Instruction) or (last.opcode != op.EXTRACTVALUE and last.opcode != op.PHI):
        return None
    members = _members(insert)
    if members is None:
        return None
    if last.opcode == op.EXTRACTVALUE:
        whole = _taken_apart(insert, members)
        return None if whole is None else worklist.did("reuse aggregate", whole)
    if len(last.inputs) > _MAX_INCOMING:
        return None
    wholes: list[Value] = []
    for source in last.incoming:
        arrived = _arriving(members, source, last.block)
        whole = None if arrived is None else _taken_apart(insert, arrived)
        if whole is None:
            return None
        wholes.append(whole)
    return worklist.did("reuse aggregate", make_phi(worklist, last, wholes))


def _arriving(members: list[Value], source: Block, block: Block) -> list[Value] | None:
    values: list[Value] = []
    for member in members:
        if not isinstance(member, Instruction) or member.opcode != op.PHI or member.block is not block:
            return None
        values.append(member.incoming_value(source))
    return values


def select_exchanged(worklist: Worklist, select: Instruction) -> Value | None:
    """When a cmpxchg succeeds, what it read is what it expected, so a choice between the two is the second."""
    success = as_operation(select.inputs[0], op.EXTRACTVALUE)
    exchange = None if success is None else as_operation(success.inputs[0], op.CMPXCHG)
    if success is None or exchange is None or success.indices != [1] or not select.type.is_integer:
        return None
    for arm in range(1, 3):
        read = as_operation(select.inputs[arm], op.EXTRACTVALUE)
        if read is not None and read.inputs[0] is exchange and read.indices == [0]:
            if select.inputs[3 - arm] is exchange.inputs[1] and (arm == 2 or never_undef(exchange.inputs[1], select)):
                return worklist.did("select of exchanged value", select.inputs[2])
    return None
