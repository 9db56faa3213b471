"""The `with.overflow` intrinsics: plain arithmetic where the flag is known or unused, and saturation."""

from __future__ import annotations

from qedopt.analysis.overflow import overflows
from qedopt.analysis.patterns import as_integer, as_operation, checked_call, checked_opcode, is_integer
from qedopt.domains import predicates
from qedopt.evaluate import integers
from qedopt.ir import constants, intrinsics, types
from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir.builder import Builder
from qedopt.ir.constants import ConstantInt
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value
from qedopt.passes.worklist import Worklist


def _is_signed(call: Instruction) -> bool:
    return (call.operation - intrinsics.SADD_WITH_OVERFLOW) % 2 == 0


def combine_checked(worklist: Worklist, call: Instruction) -> Value | None:
    if call.use_count == 0 or call.flags & fl.MUSTTAIL:
        return None
    left = call.inputs[0]
    right = call.inputs[1]
    opcode = checked_opcode(call.operation)
    is_signed = _is_signed(call)
    is_neutral = is_integer(right, 1 if opcode == op.MUL else 0)
    outcome = False if is_neutral else overflows(opcode, left, right, is_signed, call)
    if outcome is None:
        return _merge_constants(worklist, call) or _keep_used_half(worklist, call) or _split_product(worklist, call)
    builder = worklist.builder(call)
    result = builder.binary(opcode, left, right, 0 if outcome else fl.NSW if is_signed else fl.NUW)
    flag = constants.boolean(call.type.member(1), outcome)
    for user in call.users():
        if user.opcode == op.EXTRACTVALUE:
            worklist.push_users(user)
            user.replace_all_uses_with(flag if user.indices[0] else result)
            worklist.push(user)
    pair = constants.aggregate(call.type, [constants.poison(left.type), flag])
    return worklist.did("overflow is known", builder.insert_value(pair, result, [0]))


def _merge_constants(worklist: Worklist, call: Instruction) -> Value | None:
    left = call.inputs[0]
    constant = as_integer(call.inputs[1])
    if constant is None:
        return None
    width = left.type.width
    if call.operation == intrinsics.SSUB_WITH_OVERFLOW and constant.value != 1 << (width - 1):
        arguments = [left, constants.integer(left.type, -constant.value)]
        made = worklist.builder(call).intrinsic(intrinsics.SADD_WITH_OVERFLOW, call.type, arguments)
        return worklist.did("checked subtraction of constant", made)
    inner = as_operation(left, op.ADD) or as_operation(left, op.OR)
    no_wrap = fl.NSW if _is_signed(call) else fl.NUW
    if checked_opcode(call.operation) != op.ADD or inner is None or inner.flags & (no_wrap | fl.DISJOINT) == 0:
        return None
    addend = as_integer(inner.inputs[1])
    total = -1 if addend is None else integers.binary(op.ADD, no_wrap, addend.value, constant.value, width)
    if total < 0:
        return None
    arguments = [inner.inputs[0], constants.integer(left.type, total)]
    return worklist.did(
        "checked sum of constants", worklist.builder(call).intrinsic(call.operation, call.type, arguments)
    )


def _keep_used_half(worklist: Worklist, call: Instruction) -> Value | None:
    users = call.users()
    for user in users:
        if user.opcode != op.EXTRACTVALUE or user.indices[0] != users[0].indices[0]:
            return None
    left = call.inputs[0]
    right = call.inputs[1]
    opcode = checked_opcode(call.operation)
    constant = as_integer(right)
    if users[0].indices[0] == 0:
        half: Value = worklist.builder(call).binary(opcode, left, right)
    elif call.operation == intrinsics.USUB_WITH_OVERFLOW:
        half = worklist.builder(call).compare(predicates.ULT, left, right)
    elif call.operation == intrinsics.SMUL_WITH_OVERFLOW and left.type.is_boolean:
        half = worklist.builder(call).binary(op.AND, left, right)
    elif call.operation == intrinsics.UMUL_WITH_OVERFLOW and left is right and left.type.width % 2 == 0:
        largest_root = constants.integer(left.type, (1 << left.type.width // 2) - 1)
        half = worklist.builder(call).compare(predicates.UGT, left, largest_root)
    elif constant is not None and constant.value != 0:
        half = _leaves_safe_range(worklist.builder(call), left, opcode, constant, _is_signed(call))
    else:
        return None
    for user in users:
        worklist.replace(user, half)
    return worklist.did("half of checked arithmetic", call)


def _split_product(worklist: Worklist, call: Instruction) -> Value | None:
    """A shift or a negation, beside a compare, is cheaper than a checked multiplication."""
    value = call.inputs[0]
    factor = as_integer(call.inputs[1])
    if factor is None or checked_opcode(call.operation) != op.MUL:
        return None
    users = call.users()
    if (factor.signed != -1 and factor.value.bit_count() != 1) or len(users) != 2:
        return None
    if users[0].opcode != op.EXTRACTVALUE or users[1].opcode != op.EXTRACTVALUE:
        return None
    builder = worklist.builder(call)
    product = builder.binary(op.MUL, value, call.inputs[1])
    flag = _leaves_safe_range(builder, value, op.MUL, factor, _is_signed(call))
    for user in users:
        worklist.replace(user, flag if user.indices[0] else product)
    return worklist.did("split checked product", call)


def recognize_overflow_test(worklist: Worklist, compare: Instruction) -> Value | None:
    return _wrapped_sum_test(worklist, compare) or _wide_result_test(worklist, compare)


def _wrapped_sum_test(worklist: Worklist, compare: Instruction) -> Value | None:
    """A checked unsigned sum is less than an addend just if it overflowed."""
    for index in range(2):
        extract = as_operation(compare.inputs[index], op.EXTRACTVALUE)
        call = None if extract is None else checked_call(extract)
        if call is None or call.operation != intrinsics.UADD_WITH_OVERFLOW:
            continue
        other = compare.inputs[1 - index]
        predicate = predicates.swapped(compare.predicate) if index else compare.predicate
        is_below = predicate == predicates.ULT and other in call.arguments
        is_zero = predicate == predicates.EQ and is_integer(other, 0) and is_integer(call.inputs[1], 1)
        is_not_full = predicate == predicates.NE and is_integer(other, -1) and is_integer(call.inputs[1], -1)
        if is_below or is_zero or is_not_full:
            return worklist.did("test of wrapped sum", worklist.builder(compare).extract_value(call, [1]))
    return None


def _wide_result_test(worklist: Worklist, compare: Instruction) -> Value | None:
    """An unsigned product or a signed sum, made in a wider type to test whether it fits the narrow one."""
    bound = compare.inputs[1]
    tested = compare.inputs[0]
    if not isinstance(bound, ConstantInt) or not isinstance(tested, Instruction) or bound.type.is_vector:
        return None
    if (tested.opcode != op.MUL and tested.opcode != op.ADD) or compare.predicate not in (
        predicates.ULT,
        predicates.UGT,
    ):
        return None
    is_signed = tested.opcode == op.ADD
    wide = as_operation(tested.inputs[0], op.ADD) if is_signed else tested
    offset = as_integer(tested.inputs[1])
    if wide is None or (is_signed and (offset is None or tested.use_count != 1)):
        return None
    left = as_operation(wide.inputs[0], op.SEXT if is_signed else op.ZEXT)
    right = as_operation(wide.inputs[1], op.SEXT if is_signed else op.ZEXT)
    if left is None or right is None:
        return None
    narrow = types.integer(max(left.inputs[0].type.width, right.inputs[0].type.width))
    if not is_signed and left.inputs[0].type.width + right.inputs[0].type.width > bound.type.width:
        return None
    # The compare holds for `count` values of the wide result, from `first` on.
    modulus = 1 << bound.type.width
    is_below = compare.predicate == predicates.ULT
    count = bound.value if is_below else modulus - 1 - bound.value
    first = (0 if is_below else bound.value + 1) - (offset.value if is_signed and offset is not None else 0)
    size = 1 << narrow.width
    least = -size // 2 if is_signed else 0
    means_fits = count == size and (first - least) % modulus == 0
    if not means_fits and (count != modulus - size or (first - least - size) % modulus):
        return None
    others = [user for user in wide.users() if user is not (tested if is_signed else compare)]
    for user in others:
        if not _reads_low_bits(user, narrow.width):
            return None
    builder = worklist.builder(wide)
    arguments = [
        builder.resize(left.inputs[0], narrow, is_signed),
        builder.resize(right.inputs[0], narrow, is_signed),
    ]
    intrinsic = intrinsics.SADD_WITH_OVERFLOW if is_signed else intrinsics.UMUL_WITH_OVERFLOW
    call = builder.intrinsic(intrinsic, types.struct([narrow, types.I1]), arguments)
    result = builder.resize(builder.extract_value(call, [0]), wide.type)
    for user in others:
        user.drop_poison_generating()
        worklist.set_operand(user, 0, result)
    flag = builder.extract_value(call, [1])
    return worklist.did("test of wide result", builder.invert(flag) if means_fits else flag)


def _reads_low_bits(user: Instruction, count: int) -> bool:
    kept = as_integer(user.inputs[1]) if user.opcode == op.AND else None
    return (user.opcode == op.TRUNC and user.type.width <= count) or (kept is not None and kept.value >> count == 0)


def _leaves_safe_range(builder: Builder, value: Value, opcode: int, constant: ConstantInt, is_signed: bool) -> Value:
    width = value.type.width
    least = -(1 << (width - 1)) if is_signed else 0
    most = least + (1 << width) - 1
    number = constant.signed if is_signed else constant.value
    if opcode != op.MUL:
        offset = number if opcode == op.ADD else -number
        low = least - offset
        high = most - offset
    else:
        low = -(-(least if number > 0 else most) // number)
        high = (most if number > 0 else least) // number
    low = max(low, least)
    high = min(high, most)
    above = predicates.SGT if is_signed else predicates.UGT
    if low == least:
        return builder.compare(above, value, constants.integer(value.type, high))
    if high == most:
        return builder.compare(predicates.swapped(above), value, constants.integer(value.type, low))
    moved = builder.binary(op.ADD, value, constants.integer(value.type, -low))
    return builder.compare(predicates.UGT, moved, constants.integer(value.type, high - low))


def recognize_saturation(worklist: Worklist, select: Instruction) -> Value | None:
    """`overflowed ? limit : result`."""
    flag = as_operation(select.inputs[0], op.EXTRACTVALUE)
    result = as_operation(select.inputs[2], op.EXTRACTVALUE)
    call = None if result is None else checked_call(result)
    if call is None or flag is None or flag.inputs[0] is not call or flag.indices[0] != 1:
        return None
    opcode = checked_opcode(call.operation)
    limit = select.inputs[1]
    if opcode == op.MUL:
        return None
    if not (_is_signed_limit(limit, call) if _is_signed(call) else is_integer(limit, -1 if opcode == op.ADD else 0)):
        return None
    intrinsic = intrinsics.SADD_SAT + call.operation - intrinsics.SADD_WITH_OVERFLOW
    return worklist.did(
        "overflow to saturation", worklist.builder(select).intrinsic(intrinsic, select.type, call.arguments)
    )


def _is_signed_limit(limit: Value, call: Instruction) -> bool:
    """Does it choose the least or the greatest value, by a sign that tells which way the call overflowed?"""
    choice = as_operation(limit, op.SELECT)
    test = None if choice is None else as_operation(choice.inputs[0], op.ICMP)
    bound = None if test is None else as_integer(test.inputs[1])
    if choice is None or test is None or bound is None or test.predicate not in (predicates.SLT, predicates.SGT):
        return False
    tested = test.inputs[0]
    is_sum = call.operation == intrinsics.SADD_WITH_OVERFLOW
    # The values of `tested` nearest to zero with which the call can overflow.
    if tested is call.inputs[0]:
        negative_means_least = True
        first_positive = 1 if is_sum else 0
        first_negative = -1 if is_sum else -2
    elif tested is call.inputs[1]:
        negative_means_least = is_sum
        first_positive = 1
        first_negative = -1
    else:
        wrapped = as_operation(tested, op.EXTRACTVALUE)
        if wrapped is None or checked_call(wrapped) is not call:
            return False
        negative_means_least = False
        first_positive = 0
        first_negative = -1
    is_less = test.predicate == predicates.SLT
    threshold = bound.signed if is_less else bound.signed + 1
    least = -(1 << (limit.type.width - 1))
    side = 1 if is_less == negative_means_least else 2
    is_sign_test = first_negative < threshold <= first_positive
    return is_sign_test and is_integer(choice.inputs[side], least) and is_integer(choice.inputs[3 - side], ~least)
