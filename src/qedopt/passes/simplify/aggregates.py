"""extractvalue and insertvalue that give a value which is already there."""

from __future__ import annotations

from typing import Final

from qedopt.analysis.definedness import never_poison
from qedopt.evaluate.fold_vectors import fold_extractvalue
from qedopt.ir import opcodes as op
from qedopt.ir.constants import Constant, Poison, Undef
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value

_MAX_CHAIN: Final = 256


def paths_meet(first: list[int], second: list[int]) -> bool:
    """Does one list of indices lead into the member that the other names?"""
    for position in range(min(len(first), len(second))):
        if first[position] != second[position]:
            return False
    return True


def last_writer(aggregate: Value, indices: list[int]) -> Value:
    """The aggregate without the insertvalues that leave that member alone."""
    for _turn in range(_MAX_CHAIN):
        if not isinstance(aggregate, Instruction) or aggregate.opcode != op.INSERTVALUE:
            break
        if paths_meet(aggregate.indices, indices):
            break
        aggregate = aggregate.inputs[0]
    return aggregate


def simplify_extractvalue(extract: Instruction) -> Value | None:
    source = last_writer(extract.inputs[0], extract.indices)
    if isinstance(source, Constant):
        return fold_extractvalue(source, extract.indices)
    if isinstance(source, Instruction) and source.opcode == op.INSERTVALUE and source.indices == extract.indices:
        return source.inputs[1]
    return None


def may_stand_for(value: Value, gap: Value) -> bool:
    """Is `gap` poison, or an undef that the value refines?"""
    return isinstance(gap, Poison) or (isinstance(gap, Undef) and never_poison(value))


def simplify_insertvalue(insert: Instruction) -> Value | None:
    aggregate = insert.inputs[0]
    member = insert.inputs[1]
    if may_stand_for(aggregate, member):
        return aggregate
    if isinstance(member, Instruction) and member.opcode == op.EXTRACTVALUE and member.indices == insert.indices:
        source = member.inputs[0]
        if source.type is insert.type:
            if source is last_writer(aggregate, insert.indices):
                return aggregate
            if may_stand_for(source, aggregate):
                return source
    return None
