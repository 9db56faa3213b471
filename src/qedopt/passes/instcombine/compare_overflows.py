"""Overflow checks that are spelled with compares, as the `with.overflow` intrinsics, which rules cannot name."""

from __future__ import annotations

from qedopt.analysis.definedness import never_poison
from qedopt.analysis.patterns import (
    as_integer,
    as_operation,
    checked_call,
    inverted_operand,
    is_integer,
    other_operand,
    overflowing_product,
    second_condition,
)
from qedopt.domains import predicates
from qedopt.domains.bits import mask
from qedopt.ir import constants, intrinsics, types
from qedopt.ir import opcodes as op
from qedopt.ir.builder import Builder
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value
from qedopt.passes.worklist import Worklist


def combine_overflow_check(worklist: Worklist, compare: Instruction) -> Value | None:
    for index in range(2):
        operand = compare.inputs[index]
        if not isinstance(operand, Instruction) or compare.use_count == 0:
            continue
        other = compare.inputs[1 - index]
        predicate = predicates.swapped(compare.predicate) if index else int(compare.predicate)
        result: Value | None = None
        if operand.opcode == op.UDIV or operand.opcode == op.SDIV:
            result = _by_division(worklist, compare, predicate, operand, other)
        elif operand.opcode == op.MUL:
            result = _by_widening(worklist, compare, predicate, operand, other)
        elif operand.opcode == op.EXTRACTVALUE:
            result = _by_wrapped_sum(worklist, compare, predicate, operand, other)
        if result is not None:
            return worklist.did("icmp_overflow_check", result)
    return None


def _checked(builder: Builder, intrinsic: int, left: Value, right: Value) -> Instruction:
    return builder.intrinsic(intrinsic, types.struct([left.type, left.type.with_scalar(types.I1)]), [left, right])


def _overflow_bit(builder: Builder, call: Instruction, truth: bool) -> Value:
    bit = builder.extract_value(call, [1])
    return bit if truth else builder.invert(bit)


def _by_division(
    worklist: Worklist, compare: Instruction, predicate: int, quotient: Instruction, other: Value
) -> Value | None:
    """`x * y / x != y`, and `-1 / x < y`."""
    dividend, divisor = quotient.inputs
    intrinsic = intrinsics.UMUL_WITH_OVERFLOW if quotient.opcode == op.UDIV else intrinsics.SMUL_WITH_OVERFLOW
    if quotient.use_count != 1:
        return None
    if quotient.opcode == op.UDIV and is_integer(dividend, -1) and predicate in (predicates.ULT, predicates.UGE):
        builder = worklist.builder(compare)
        return _overflow_bit(builder, _checked(builder, intrinsic, divisor, other), predicate == predicates.ULT)
    product = as_operation(dividend, op.MUL)
    if product is None or not predicates.is_equality(predicate) or other_operand(product, divisor) is not other:
        return None
    builder = worklist.builder(product)
    call = _checked(builder, intrinsic, divisor, other)
    result = _overflow_bit(builder, call, predicate == predicates.NE)
    if product.use_count > 1:
        worklist.replace(product, builder.extract_value(call, [0]))
    return result


def _by_widening(
    worklist: Worklist, compare: Instruction, predicate: int, product: Instruction, other: Value
) -> Value | None:
    """`zext x * zext y > MAX`, where the other users need only the narrow product."""
    left = as_operation(product.inputs[0], op.ZEXT)
    right = as_operation(product.inputs[1], op.ZEXT)
    bound = as_integer(other)
    if left is None or right is None or bound is None or product.type.is_vector:
        return None
    narrow = max(left.inputs[0].type.width, right.inputs[0].type.width)
    overflows = predicate == predicates.UGT
    if bound.value != mask(narrow) + (0 if overflows else 1) or not (overflows or predicate == predicates.ULT):
        return None
    if left.inputs[0].type.width + right.inputs[0].type.width > product.type.width:
        return None
    users = [user for user in product.users() if user is not compare]
    for user in users:
        kept = as_integer(user.inputs[1]) if user.opcode == op.AND else None
        if (user.opcode != op.TRUNC or user.type.width > narrow) and (kept is None or kept.value > mask(narrow)):
            return None
    builder = worklist.builder(product)
    type = types.integer(narrow)
    factors = [builder.resize(left.inputs[0], type), builder.resize(right.inputs[0], type)]
    call = _checked(builder, intrinsics.UMUL_WITH_OVERFLOW, factors[0], factors[1])
    low = builder.cast(op.ZEXT, builder.extract_value(call, [0]), product.type)
    for user in users:
        user.flags = 0
        worklist.set_operand(user, 0, low)
    return _overflow_bit(builder, call, overflows)


def _by_wrapped_sum(
    worklist: Worklist, compare: Instruction, predicate: int, total: Instruction, other: Value
) -> Value | None:
    """The sum of `uadd.with.overflow` is less than an operand just when it overflows."""
    call = checked_call(total)
    if call is None or call.operation != intrinsics.UADD_WITH_OVERFLOW:
        return None
    if predicate == predicates.ULT and other_operand(call, other) is not None:
        return _overflow_bit(worklist.builder(compare), call, True)
    if predicate == predicates.EQ and is_integer(other, 0) and is_integer(call.inputs[1], 1):
        return _overflow_bit(worklist.builder(compare), call, True)
    return None


def drop_zero_guard(worklist: Worklist, select: Instruction) -> Value | None:
    """`x != 0 && overflows(x * y)` and its opposite. The test of x only keeps out the poison of y."""
    guard = as_operation(select.inputs[0], op.ICMP) if select.opcode == op.SELECT else None
    if guard is None or not predicates.is_equality(guard.predicate) or not is_integer(guard.inputs[1], 0):
        return None
    is_and = guard.predicate == predicates.NE
    second = second_condition(select, is_and)
    flag = second if second is None or is_and else inverted_operand(second)
    call = None if flag is None else overflowing_product(flag)
    factor = None if call is None else other_operand(call, guard.inputs[0])
    # A vector's `not` may have poison lanes, which the guard would hide too.
    if second is None or call is None or factor is None or select.type.is_vector:
        return None
    if not never_poison(factor):
        frozen = worklist.builder(call).unary(op.FREEZE, factor)
        worklist.set_operand(call, call.index_of(factor), frozen)
    return worklist.did("overflow_zero_guard", second)


def combine_overflow_or_test(worklist: Worklist, junction: Instruction) -> Value | None:
    """The `or` of an overflow bit and a test of the wrapped result, as a test of the operands."""
    second = second_condition(junction, False)
    if second is None:
        return None
    first = junction.inputs[0]
    result = _or_test(worklist, junction, first, second) or _or_test(worklist, junction, second, first)
    return None if result is None else worklist.did("overflow_or_test", result)


def _or_test(worklist: Worklist, junction: Instruction, flag: Value, test: Value) -> Value | None:
    bit = as_operation(flag, op.EXTRACTVALUE)
    compare = as_operation(test, op.ICMP)
    wrapped = None if compare is None else as_operation(compare.inputs[0], op.EXTRACTVALUE)
    call = None if wrapped is None else checked_call(wrapped)
    if bit is None or compare is None or call is None or bit.inputs[0] is not call or bit.indices[0] != 1:
        return None
    bound = as_integer(compare.inputs[1])
    if bound is None or call.operation != intrinsics.UMUL_WITH_OVERFLOW or bit.use_count != 1:
        return None
    left = call.inputs[0]
    factor = as_integer(call.inputs[1])
    builder = worklist.builder(junction)
    if compare.predicate == predicates.NE and bound.value == 0:
        tests = [builder.compare(predicates.NE, operand, constants.zero(left.type)) for operand in call.inputs[:2]]
        return builder.binary(op.AND, tests[0], tests[1])
    if compare.predicate == predicates.UGT and factor is not None and factor.value != 0:
        return builder.compare(predicates.UGT, left, constants.integer(left.type, bound.value // factor.value))
    return None
