"""Lane-wise operations on values that may be poison or undef.

Undef bits stay undef through the operations where that is exact. Anywhere else the oracle chooses them.
"""

from __future__ import annotations

from qedopt.domains import predicates
from qedopt.domains.bits import mask, sign_bit
from qedopt.evaluate import integers
from qedopt.evaluate.interpreter.outcome import Stop, undefined
from qedopt.evaluate.interpreter.state import State, lanes_of
from qedopt.evaluate.operations import Operation
from qedopt.evaluate.representation import POISON, Partial, as_partial
from qedopt.ir import opcodes as op
from qedopt.ir import types


def apply(operation: Operation, values: list[object], state: State) -> object:
    if operation.result.kind == types.STRUCT:
        return [_apply_field(operation, values, 0, state), _apply_field(operation, values, 1, state)]
    return _apply_field(operation, values, 0, state)


def _apply_field(operation: Operation, values: list[object], field: int, state: State) -> object:
    count = operation.sources[0].count
    if count == 0:
        return _apply_lane(operation, values, field, state)
    columns = [lanes_of(value, count) for value in values]
    return [_apply_lane(operation, [column[index] for column in columns], field, state) for index in range(count)]


def _apply_lane(operation: Operation, values: list[object], field: int, state: State) -> object:
    numbers = [value for value in values if isinstance(value, int)]
    if len(numbers) < len(values):
        width = operation.sources[0].width
        if op.is_division(operation.code):
            _check_division(operation.code, values[0], values[1], width)
        for value in values:
            if value is POISON:
                return POISON
        if operation.flags == 0 and operation.sources[0].is_integer:
            tracked = _track_undef(operation, as_partial(values[0], width), as_partial(values[-1], width), width)
            if tracked is not None:
                return tracked.scalar()
        settled = [state.settle(value) for value in values]
        numbers = [value for value in settled if isinstance(value, int)]
    result = operation.apply(numbers, field, state.choices)
    if result == integers.UNDEFINED_BEHAVIOUR:
        raise failure(operation.code, numbers[1])
    return POISON if result < 0 else result


def failure(code: int, divisor: int) -> Stop:
    """Why an integer operation is undefined."""
    if divisor == 0:
        return undefined("division by zero")
    return undefined("the signed division overflows" if op.is_division(code) else "the fixed-point result overflows")


def _check_division(opcode: int, dividend: object, divisor: object, width: int) -> None:
    """It is undefined if any choice of the undef bits would make it so."""
    if divisor is POISON:
        raise undefined("the divisor is poison")
    right = as_partial(divisor, width)
    if right.bits == 0:
        raise undefined("the divisor is undef, and may be zero") if right.undef else failure(opcode, 0)
    if (opcode == op.SDIV or opcode == op.SREM) and right.bits | right.undef == mask(width):
        left = as_partial(dividend, width)
        if (left.bits ^ sign_bit(width)) & ~(left.undef | left.poison) == 0:
            raise undefined("the signed division may overflow, as an operand is undef or poison")


def _track_undef(operation: Operation, left: Partial, right: Partial, width: int) -> Partial | None:
    code = operation.code
    either = left.undef | right.undef
    if code == op.AND:
        return Partial(left.bits & right.bits, either & (left.bits | left.undef) & (right.bits | right.undef))
    if code == op.OR:
        return Partial(left.bits | right.bits, either & ~(left.bits | right.bits))
    if code == op.XOR:
        return Partial((left.bits ^ right.bits) & ~either, either)
    if code == op.ADD or code == op.SUB:
        return Partial(0, either) if left.undef == mask(width) or right.undef == mask(width) else None
    if code == op.TRUNC or code == op.ZEXT:
        return left.part(0, operation.result.width)
    if (code == op.SHL or code == op.LSHR) and right.undef == 0 and right.bits < width:
        bits = integers.binary(code, 0, left.bits, right.bits, width)
        return Partial(bits, integers.binary(code, 0, left.undef, right.bits, width))
    return compare_undef(operation.predicate, left, right, width) if code == op.ICMP else None


def compare_undef(predicate: int, left: Partial, right: Partial, width: int) -> Partial:
    """An icmp with undef bits: undef if it could go either way."""
    if predicates.is_equality(predicate):
        if (left.bits ^ right.bits) & ~(left.undef | right.undef):
            return Partial(1 if predicate == predicates.NE else 0, 0)
        return Partial(0, 1)
    sign = sign_bit(width) if predicates.is_signed(predicate) else 0
    least_left = left.bits | left.undef & sign
    least_right = right.bits | right.undef & sign
    one_end = integers.compare(predicate, 0, least_left, least_right ^ right.undef, width)
    other_end = integers.compare(predicate, 0, least_left ^ left.undef, least_right, width)
    return Partial(one_end & other_end, one_end ^ other_end)
