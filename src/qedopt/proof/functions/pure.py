"""Operations that touch no memory, on whole values: vectors, aggregates and pointers as well as scalars."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from typing import Final

from qedopt.evaluate.choices import FREEZE
from qedopt.ir import flags as fl
from qedopt.ir import intrinsics
from qedopt.ir import opcodes as op
from qedopt.ir.constants import ConstantExpression, ConstantInt
from qedopt.ir.instruction import Instruction
from qedopt.ir.types import Type
from qedopt.proof.functions import pointers, unmodelled
from qedopt.proof.functions.layout import regrouped
from qedopt.proof.functions.side import Side
from qedopt.proof.functions.state import State
from qedopt.proof.functions.values import Lanes, lane_types, member_span, renamed, separate
from qedopt.proof.semantics import floats, operations
from qedopt.proof.semantics.lanes import Lane, UnsupportedError, choose_lane
from qedopt.proof.smt import terms as t
from qedopt.proof.smt.floats import is_signalling
from qedopt.softfloat.formats import Rounding

# The step of each reduction, in the order of their numbers.
_REDUCTIONS: Final = (
    *(op.ADD, op.MUL, op.AND, op.OR, op.XOR, intrinsics.SMAX, intrinsics.SMIN, intrinsics.UMAX, intrinsics.UMIN),
    *(intrinsics.MAXNUM, intrinsics.MINNUM, intrinsics.MAXIMUM, intrinsics.MINIMUM, op.FADD, op.FMUL),
)
_IDENTITIES: Final = (intrinsics.EXPECT, intrinsics.EXPECT_WITH_PROBABILITY, intrinsics.THREADLOCAL_ADDRESS)


def is_pure_intrinsic(operation: int) -> bool:
    if operations.is_lanewise(operation) or operation in (*_IDENTITIES, intrinsics.PTRMASK):
        return True
    return intrinsics.REDUCE_ADD <= operation <= intrinsics.VSCALE


def compute(side: Side, state: State, user: Instruction | ConstantExpression, operands: Sequence[Lanes]) -> Lanes:
    """`operands` are the values of the first of the user's operands: of a call, its arguments."""
    operation = user.operation if isinstance(user, Instruction) else user.opcode
    result = user.type
    kinds = [operand.type for operand in user.operands[: len(operands)]]
    operands = separate(operands)
    if operation == op.GETELEMENTPTR:
        count = len(lane_types(result))
        return tuple(pointers.offset_pointer(side, user, _at(operands, index)) for index in range(count))
    if operation == op.FREEZE:
        chosen = renamed(operands[0], lambda variable: side.pick(FREEZE, variable.width, variable))
        return tuple(operations.meaning(operation, result, kinds, [lane], side).lane for lane in chosen)
    if operation == op.SELECT and result.is_aggregate:
        return tuple(
            operations.meaning(operation, scalar, kinds, _at(operands, index), side, user.flags).lane
            for index, scalar in enumerate(lane_types(result))
        )
    if operation == op.BITCAST:
        lanes = side.with_real_signs(operands[0]) if kinds[0].is_floating else operands[0]
        return lanes if result.is_pointer else regrouped(side, lanes, result.width)
    if operation in _IDENTITIES:
        return operands[0]
    if op.PTRTOINT <= operation <= op.ADDRSPACECAST or operation == intrinsics.PTRMASK:
        count = len(operands[0])
        return tuple(pointers.convert(side, state, operation, result, _at(operands, index)) for index in range(count))
    predicate = user.predicate if isinstance(user, Instruction) else 0
    if operation == op.ICMP and kinds[0].is_pointer:
        pairs = zip(operands[0], operands[1], strict=True)
        return tuple(pointers.compare(side, state, predicate, user.flags, *pair) for pair in pairs)
    if operation == op.SDIV and user.flags & fl.EXACT and all(_is_positive_power(lane) for lane in operands[1]):
        # Pointer differences are full of these, and a shift is far easier for a solver.
        amounts = tuple(Lane(t.constant(lane.bits.data.bit_length() - 1, result.width)) for lane in operands[1])
        return lanewise(side, op.ASHR, result, kinds, [operands[0], amounts], fl.EXACT)
    if operations.is_lanewise(operation):
        return lanewise(side, operation, result, kinds, operands, user.flags, predicate)
    if isinstance(user, Instruction) and operation in (op.EXTRACTVALUE, op.INSERTVALUE):
        span = member_span(kinds[0], user.indices)
        whole = operands[0]
        return whole[span] if operation == op.EXTRACTVALUE else whole[: span.start] + operands[1] + whole[span.stop :]
    if intrinsics.REDUCE_ADD <= operation <= intrinsics.REDUCE_FMUL:
        step = _REDUCTIONS[operation - intrinsics.REDUCE_ADD]
        parts: list[Lanes] = [(lane,) for operand in operands for lane in operand]
        if operation in (intrinsics.REDUCE_FMAX, intrinsics.REDUCE_FMIN):
            signals = (is_signalling(floats.format_of(result), lane.bits) for lane in operands[0])
            side.approximate("a signalling NaN shows the order of a reduction, which is open", t.or_(*signals))
        total = reduce(lambda left, right: lanewise(side, step, result, [result] * 2, [left, right], user.flags), parts)
        return (floats.under_flags(result, user.flags, total[0], side),)
    return _on_vectors(operation, user, operands)


def _is_positive_power(lane: Lane) -> bool:
    bits = lane.bits
    return bits.is_constant and lane.poison is t.FALSE and bits.data.bit_count() == 1 and t.is_negative(bits) is t.FALSE


def _at(operands: Sequence[Lanes], index: int) -> list[Lane]:
    """One lane of each. A scalar serves every lane."""
    return [operand[index] if len(operand) > 1 else operand[0] for operand in operands]


def lanewise(
    side: Side,
    operation: int,
    result: Type,
    kinds: Sequence[Type],
    operands: Sequence[Lanes],
    flags: int,
    predicate: int = 0,
    rounding: int = Rounding.NEAREST_EVEN,
) -> Lanes:
    rows = []
    for index in range(max(map(len, operands))):
        fields, undefined = operations.meaning(
            operation, result, kinds, _at(operands, index), side, flags, predicate, rounding
        )
        side.undefined_if(undefined, "the divisor is zero or poison, or the result overflows")
        rows.append(fields)
    lanes = [lane for column in zip(*rows, strict=True) for lane in column]
    return unmodelled.loosened(side, operation, result, flags, lanes)


def _element(lanes: Lanes, index: Lane) -> Lane:
    found = lanes[0]._replace(poison=t.TRUE)
    for position, lane in enumerate(lanes[: 1 << min(index.bits.width, 32)]):
        found = choose_lane(t.eq(index.bits, t.constant(position, index.bits.width)), lane, found)
    return found.poisoned(index.poison)


def _on_vectors(operation: int, user: Instruction | ConstantExpression, operands: Sequence[Lanes]) -> Lanes:
    result = user.type
    if operation == op.EXTRACTELEMENT:
        return (_element(operands[0], operands[1][0]),)
    if operation == op.INSERTELEMENT:
        vector, (element,), (index,) = operands
        wide = t.zero_extend(index.bits, index.bits.width + 32)
        poison = t.or_(index.poison, t.ule(t.constant(len(vector), wide.width), wide))
        return tuple(
            choose_lane(t.eq(wide, t.constant(position, wide.width)), element, lane).poisoned(poison)
            for position, lane in enumerate(vector)
        )
    if operation == op.SHUFFLEVECTOR:
        both = operands[0] + operands[1]
        nothing = Lane(t.constant(0, both[0].bits.width), t.TRUE)
        picks = [lane.bits.data if lane.bits.is_constant and lane.poison is t.FALSE else None for lane in operands[2]]
        lanes = separate([(nothing if pick is None else both[pick],) for pick in picks])
        return tuple(lane for (lane,) in lanes)
    if operation == intrinsics.VECTOR_REVERSE:
        return operands[0][::-1]
    if operation == intrinsics.VSCALE:
        return (Lane(t.constant(1, result.width)),) * (result.count if result.is_vector else 1)
    if operation == intrinsics.STEPVECTOR:
        return tuple(Lane(t.constant(index, result.width)) for index in range(result.count))
    if operation == intrinsics.GET_ACTIVE_LANE_MASK:
        (base,), (limit,) = operands
        wide, bound = (t.zero_extend(lane.bits, lane.bits.width + 32) for lane in (base, limit))
        poison = t.or_(base.poison, limit.poison)
        return tuple(Lane(t.bit(t.ult(t.plus(wide, index), bound)), poison) for index in range(result.count))
    last = user.operands[len(operands) - 1]
    if operation in (intrinsics.VECTOR_EXTRACT, intrinsics.VECTOR_INSERT) and isinstance(last, ConstantInt):
        whole = operands[0]
        end = last.value + (result.count if operation == intrinsics.VECTOR_EXTRACT else len(operands[1]))
        if end <= len(whole) and operation == intrinsics.VECTOR_EXTRACT:
            return whole[last.value : end]
        if end <= len(whole):
            return whole[: last.value] + operands[1] + whole[end:]
    raise UnsupportedError(f"{op.NAMES[user.opcode]} of this kind is not modelled")
