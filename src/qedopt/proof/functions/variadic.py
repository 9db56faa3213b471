"""Variable arguments, where the module names no target: a list is then a pointer that walks over the arguments."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Final

from qedopt.ir import intrinsics, types
from qedopt.ir import opcodes as op
from qedopt.ir.instruction import Instruction
from qedopt.proof.functions import access
from qedopt.proof.functions.contents import Unknown, UnknownSets
from qedopt.proof.functions.side import Side
from qedopt.proof.functions.state import State
from qedopt.proof.functions.values import Lanes
from qedopt.proof.semantics.lanes import Lane
from qedopt.proof.smt import terms as t

OPERATIONS: Final = (op.VA_ARG, intrinsics.VA_START, intrinsics.VA_END, intrinsics.VA_COPY)
_KEY: Final = "the variable arguments"


def is_modelled(side: Side) -> bool:
    """A front end that knows its target reads the list itself, and never uses va_arg."""
    return not side.function.module.triple and (side.world.source.has_va_arg or side.world.target.has_va_arg)


def compute(side: Side, state: State, instruction: Instruction, operands: Sequence[Lanes]) -> Lanes:
    cursor_type = types.pointer()
    holders = [(lanes[0], operand.type) for lanes, operand in zip(operands, instruction.operands, strict=False)]
    result: Lanes = ()
    if instruction.operation == intrinsics.VA_START:
        cursor = _first(side)
    elif instruction.operation == intrinsics.VA_END:
        cursor = Lane(t.constant(0, side.objects.width), t.TRUE)
    else:
        (cursor,) = access.load(side, state, *holders[-1], cursor_type, 1)
    if instruction.opcode == op.VA_ARG:
        result = access.load(side, state, cursor, cursor_type, instruction.type, 1)
        cursor = cursor._replace(bits=t.plus(cursor.bits, side.layout.size(instruction.type)))
    access.store(side, state, *holders[0], cursor_type, (cursor,), 1)
    return result


def _first(side: Side) -> Lane:
    made = side.objects.get(_KEY)
    if made is None:
        width = side.objects.width
        made = side.objects.add(_KEY, "...", t.zero_extend(t.variable(_KEY, width // 2), width), 1, False)
        made.contents = (UnknownSets if side.world.options.undef_inputs else Unknown)(_KEY, frozenset())
    return made.pointer
