"""The meaning of any pure operation on scalars, with no instruction needed."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from qedopt.evaluate.choices import FREEZE
from qedopt.ir import intrinsics
from qedopt.ir import opcodes as op
from qedopt.ir.types import Type
from qedopt.proof.semantics import floats, integers
from qedopt.proof.semantics.lanes import Choices, Flags, Lane, UnsupportedError, choose_lane
from qedopt.proof.smt import terms as t
from qedopt.proof.smt.table import Term
from qedopt.softfloat.formats import Rounding


class Meaning(NamedTuple):
    # One, unless the result is a struct.
    fields: list[Lane]
    # When the behaviour is undefined.
    undefined: Term = t.FALSE

    @property
    def lane(self) -> Lane:
        return self.fields[0]


def is_lanewise(operation: int) -> bool:
    """Does `meaning` take this opcode or intrinsic, given operands that are numbers?"""
    if operation >= intrinsics.FIRST:
        return intrinsics.ABS <= operation <= intrinsics.IS_FPCLASS or operation == intrinsics.ARITHMETIC_FENCE
    return op.FNEG <= operation <= op.SITOFP or op.ICMP <= operation <= op.FREEZE


def meaning(
    operation: int,
    result: Type,
    types: Sequence[Type],
    operands: Sequence[Lane],
    choices: Choices,
    flags: Flags = 0,
    predicate: int = 0,
    rounding: int = Rounding.NEAREST_EVEN,
) -> Meaning:
    """One lane of an operation. `types` are those of the operands; of a vector type only the lane type counts.

    An operand is one value. Where it may be undef, the caller gives each use its own `choices.pick(UNDEF, width)`.
    """
    first = operands[0]
    if operation == op.SELECT:
        chosen = choose_lane(t.truth(first.bits), operands[1], operands[2]).poisoned(first.poison)
        return Meaning([floats.under_flags(result, flags, chosen, choices)])
    if operation == op.FREEZE:
        return Meaning([_frozen(first, choices)])
    if operation == op.BITCAST:
        return Meaning([first])
    values = [operand.bits for operand in operands]
    undefined = t.FALSE
    if op.is_integer_binary(operation):
        fields = [integers.binary(operation, flags, values[0], values[1])]
        if op.is_division(operation):
            undefined = integers.division_is_undefined(operation, first, operands[1])
    elif operation == op.ICMP:
        fields = [integers.compare(predicate, flags, values[0], values[1])]
    elif op.TRUNC <= operation <= op.SEXT:
        fields = [integers.cast(operation, flags, values[0], result.width)]
    elif types[0].is_floating or operation in (op.SITOFP, op.UITOFP):
        fields = floats.compute(operation, result, types, values, flags, predicate, choices, rounding)
    elif intrinsics.ABS <= operation <= intrinsics.USHL_SAT:
        fields = integers.intrinsic(operation, values, result.width, choices.byte_width)
    elif intrinsics.SMUL_FIX <= operation <= intrinsics.UDIV_FIX_SAT:
        bits, undefined = integers.fixed_point(operation, values[0], values[1], values[2], choices)
        fields = [Lane(bits)]
        undefined = t.and_(undefined, t.not_(first.poison), t.not_(operands[1].poison))
        if operation >= intrinsics.SDIV_FIX:
            undefined = t.or_(undefined, integers.division_is_undefined(op.UDIV, first, operands[1]))
    else:
        raise UnsupportedError(f"operation {operation} is not modelled")
    poison = t.or_(*[operand.poison for operand in operands])
    return Meaning([field.poisoned(poison) for field in fields], undefined)


def _frozen(lane: Lane, choices: Choices) -> Lane:
    if lane.poison is t.FALSE:
        return lane
    arbitrary = Lane(choices.pick(FREEZE, lane.bits.width, lane.bits))
    return choose_lane(lane.poison, arbitrary, Lane(lane.bits, t.FALSE, lane.provenance))
