"""The expression of an instruction other than a phi, from those of its operands.

A value equals its expression unless it is poison.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from qedopt.analysis.bit_tracking import known_bits
from qedopt.analysis.patterns import as_operation, checked_call, checked_opcode
from qedopt.analysis.scev import expressions as ex
from qedopt.analysis.scev.expressions import NSW, NUW, Expression, wrap_flag
from qedopt.analysis.scev.poison import is_never_poison_in_scope
from qedopt.domains import predicates
from qedopt.domains.bits import bit, mask, sign_bit, trailing_zeros
from qedopt.ir import flags as fl
from qedopt.ir import intrinsics, types
from qedopt.ir import opcodes as op
from qedopt.ir.constants import ConstantInt
from qedopt.ir.instruction import Instruction
from qedopt.ir.types import Type
from qedopt.ir.values import Value

if TYPE_CHECKING:
    from qedopt.analysis.scev.evolution import ScalarEvolution

_MAX_EXTENSION_DEPTH: Final = 4
_EXTREMA: Final = {
    intrinsics.UMAX: ex.UMAX,
    intrinsics.SMAX: ex.SMAX,
    intrinsics.UMIN: ex.UMIN,
    intrinsics.SMIN: ex.SMIN,
}


def is_tracked(type: Type) -> bool:
    """Have values of this type expressions?"""
    return not type.is_vector and (type.is_integer or type.is_pointer)


def needs_operands(instruction: Instruction) -> bool:
    """Will `translate` probably ask for the expressions of its operands?"""
    operation = instruction.operation
    if operation >= op.ADD and operation <= op.SEXT:
        return True
    return operation in (op.GETELEMENTPTR, op.PTRTOINT, op.SELECT, op.BITCAST) or operation in _EXTREMA


def wrap_flags_of(instruction: Instruction) -> int:
    return NUW | NSW if instruction.flags & fl.DISJOINT else int(instruction.flags) & (NUW | NSW)


def translate(evolution: ScalarEvolution, instruction: Instruction) -> Expression | None:
    opcode = instruction.opcode
    operands = instruction.inputs
    if op.is_integer_binary(opcode):
        return _binary(evolution, instruction)
    if opcode == op.GETELEMENTPTR:
        return _address(evolution, instruction)
    if opcode == op.TRUNC:
        return evolution.resize(evolution.of(operands[0]), instruction.type, False)
    if opcode == op.ZEXT or opcode == op.SEXT:
        return _extension(evolution, instruction)
    if opcode == op.PTRTOINT and not evolution.layout.is_non_integral(operands[0].type):
        address = evolution.integer_of(operands[0])
        return None if address is None else evolution.resize(address, instruction.type, False)
    if opcode == op.BITCAST and operands[0].type is instruction.type:
        return evolution.of(operands[0])
    if opcode == op.SELECT:
        return choice(evolution, operands[0], evolution.of(operands[1]), evolution.of(operands[2]))
    if opcode == op.EXTRACTVALUE:
        call = checked_call(instruction)
        if call is not None:
            left = evolution.of(call.inputs[0])
            return arithmetic(evolution, checked_opcode(call.operation), left, evolution.of(call.inputs[1]), 0)
    return _call(evolution, instruction) if opcode == op.CALL else None


def arithmetic(evolution: ScalarEvolution, opcode: int, left: Expression, right: Expression, flags: int) -> Expression:
    """An add, a disjoint or, a sub or a mul."""
    if opcode == op.MUL:
        # A factor goes into each operand of a recurrence.
        if left.last_loop is not None and not right.is_constant:
            evolution.note_copied(right)
        if right.last_loop is not None and not left.is_constant:
            evolution.note_copied(left)
        return evolution.multiply([left, right], flags)
    if opcode != op.SUB:
        return evolution.add([left, right], flags)
    is_negatable = flags & NSW != 0 and not evolution.range(right).contains(sign_bit(right.width))
    return evolution.add([left, evolution.negate(right)], NSW if is_negatable else 0)


def _binary(evolution: ScalarEvolution, instruction: Instruction) -> Expression | None:
    opcode = instruction.opcode
    left = evolution.of(instruction.inputs[0])
    right = evolution.of(instruction.inputs[1])
    type = instruction.type
    flags = wrap_flags_of(instruction)
    if op.is_shift(opcode):
        if not right.is_constant or right.number >= type.width:
            return None
        if opcode == op.ASHR:
            return _arithmetic_shift(evolution, instruction.inputs[0], right.number)
        if right.number == type.width - 1:
            flags &= NUW
        right = evolution.constant(type, bit(right.number))
        opcode = op.MUL if opcode == op.SHL else op.UDIV
    if opcode <= op.MUL or instruction.flags & fl.DISJOINT:
        is_trusted = flags != 0 and is_never_poison_in_scope(instruction, [left, right])
        result = arithmetic(evolution, opcode, left, right, flags if is_trusted else 0)
        if flags and opcode != op.MUL and opcode != op.SUB:
            _note_flags_of_sum(evolution, instruction, result, flags)
        return result
    if opcode == op.SDIV or opcode == op.SREM:
        if not evolution.range(right).is_non_negative() or not evolution.range(left).is_non_negative():
            return None
    if opcode == op.UDIV or opcode == op.SDIV:
        return evolution.udiv(left, right)
    if opcode == op.UREM or opcode == op.SREM:
        evolution.note_copied(left)
        return evolution.urem(left, right)
    if type.width == 1:
        if opcode == op.XOR:
            return evolution.add([left, right])
        return evolution.extremum(ex.UMIN if opcode == op.AND else ex.UMAX, [left, right])
    if not right.is_constant:
        return None
    if opcode == op.AND:
        return _masked(evolution, instruction.inputs[0], right.number)
    return _flipped(evolution, left, right) if opcode == op.XOR else None


def _note_flags_of_sum(evolution: ScalarEvolution, sum: Instruction, result: Expression, flags: int) -> None:
    left = evolution.of(sum.inputs[0])
    right = evolution.of(sum.inputs[1])
    if result.kind == ex.ADD and len(result.operands) == 2 and left in result.operands and right in result.operands:
        evolution.note_flags(sum, flags)
    elif left.loop is not None and left.is_affine and right.is_invariant(left.loop):
        # The values run one way, so all of them fit if the first and the latest do.
        flags &= evolution.flags_unless_poison(sum.inputs[0])
        if flags & NSW and not evolution.ranges.sum_fits([left.operands[0], right], True):
            step = left.operands[1]
            if not (step.is_constant and right.is_constant and (step.signed < 0) == (right.signed < 0)):
                flags &= NUW
        evolution.note_flags(sum, flags)


def _masked(evolution: ScalarEvolution, value: Value, bits: int) -> Expression | None:
    """An `and` with one run of ones, or with gaps only where the value is zero anyway."""
    type = value.type
    if bits == 0:
        return evolution.constant(type, 0)
    low = trailing_zeros(bits, type.width)
    run = mask(bits.bit_length()) >> low << low
    if run != bits and run & ~bits & ~known_bits(value).zero:
        return None
    whole = evolution.of(value)
    scale = evolution.constant(type, bit(low))
    first = whole.operands[0] if whole.kind == ex.MUL else whole
    if low and first.is_constant and first is not whole and first.number & mask(low) == 0:
        shifted = evolution.multiply([evolution.constant(type, first.number >> low), *whole.operands[1:]])
    else:
        shifted = evolution.udiv(whole, scale)
    field = evolution.resize(shifted, types.integer(bits.bit_length() - low), False)
    return evolution.multiply([evolution.resize(field, type, False), scale])


def _flipped(evolution: ScalarEvolution, left: Expression, right: Expression) -> Expression | None:
    if right.equals(-1):
        return evolution.subtract(right, left)
    if right.number == sign_bit(right.width):
        return evolution.add([left, right])
    if left.kind == ex.ZEXT:
        inner = left.operands[0]
        narrow = (
            None
            if right.number >> inner.width
            else _flipped(evolution, inner, evolution.resize(right, inner.type, False))
        )
        return None if narrow is None else evolution.resize(narrow, left.type, False)
    return None


def _arithmetic_shift(evolution: ScalarEvolution, value: Value, amount: int) -> Expression | None:
    """Of a value whose low bits a `shl` has cleared: that is how a narrower value is sign-extended in place."""
    if amount == 0:
        return evolution.of(value)
    addend = 0
    sum = as_operation(value, op.ADD)
    if sum is not None:
        constant = sum.inputs[1]
        if isinstance(constant, ConstantInt):
            addend = constant.signed >> amount
            value = sum.inputs[0]
    shift = as_operation(value, op.SHL)
    left = None if shift is None else shift.inputs[1]
    if shift is None or not isinstance(left, ConstantInt) or left.value < amount or left.value >= value.type.width:
        return None
    narrow = types.integer(value.type.width - amount)
    low = evolution.resize(evolution.of(shift.inputs[0]), narrow, False)
    scaled = evolution.multiply([low, evolution.constant(narrow, bit(left.value - amount))])
    return evolution.resize(evolution.plus(scaled, addend), value.type, True)


def _extension(evolution: ScalarEvolution, cast: Instruction) -> Expression:
    source = cast.inputs[0]
    is_signed = cast.opcode == op.SEXT
    result = extended(evolution, source, cast.type, is_signed, 0)
    if cast.flags & fl.NNEG and result.traits & ex.HAS_UNFOLDED:
        other = extended(evolution, source, cast.type, True, 0)
        if other.is_affine:
            evolution.reliances += 1
            result = other
            is_signed = True
    if result.is_affine and evolution.of(source).is_affine and result.operands[0].size <= 2:
        if evolution.flags_unless_poison(source) & wrap_flag(is_signed):
            evolution.note_flags(cast, NSW)
    return result


def extended(evolution: ScalarEvolution, value: Value, type: Type, is_signed: bool, depth: int) -> Expression:
    """The extension of a value. Unlike that of its expression, it may rely on flags that only make it poison."""
    narrow = evolution.of(value)
    if not isinstance(value, Instruction) or depth >= _MAX_EXTENSION_DEPTH or type.width <= narrow.width:
        return evolution.resize(narrow, type, is_signed)
    flag = wrap_flag(is_signed)
    loop = narrow.loop
    opcode = value.opcode
    if opcode == op.PHI and loop is not None and value.block is loop.header and narrow.is_affine:
        if evolution.flags_unless_poison(value) & flag and len(loop.entries) == 1:
            start = extended(evolution, value.incoming_value(loop.entries[0]), type, is_signed, depth + 1)
            if start.is_invariant(loop):
                wide_step = evolution.resize(narrow.operands[1], type, is_signed)
                is_sure = narrow.flags & flag != 0 and start is evolution.resize(narrow.operands[0], type, is_signed)
                evolution.reliances += not is_sure
                return evolution.recurrence([start, wide_step], loop, NSW | flag if is_sure else 0)
    elif opcode >= op.ADD and opcode <= op.OR and (loop is not None or (opcode == op.SUB and is_signed)):
        flags = wrap_flags_of(value)
        if flags & flag or (flags & NSW and opcode == op.ADD and _has_non_negative_operands(evolution, value)):
            amount = value.inputs[1]
            left = extended(evolution, value.inputs[0], type, is_signed, depth + 1)
            wide: Expression | None = None
            if opcode != op.SHL:
                wide = arithmetic(evolution, opcode, left, extended(evolution, amount, type, is_signed, depth + 1), 0)
            elif isinstance(amount, ConstantInt) and amount.value < narrow.width:
                wide = evolution.multiply([left, evolution.constant(type, bit(amount.value))])
            if wide is not None and (loop is None or wide.loop is not None):
                evolution.reliances += 1
                return wide
    return evolution.resize(narrow, type, is_signed)


def _has_non_negative_operands(evolution: ScalarEvolution, sum: Instruction) -> bool:
    left = evolution.range(evolution.of(sum.inputs[0]))
    return left.is_non_negative() and evolution.range(evolution.of(sum.inputs[1])).is_non_negative()


def size_of(evolution: ScalarEvolution, type: Type, integer: Type) -> Expression:
    size = evolution.constant(integer, evolution.layout.size(type))
    return evolution.multiply([size, evolution.vscale(integer)]) if type.contains_scalable() else size


def _address(evolution: ScalarEvolution, instruction: Instruction) -> Expression | None:
    operands = instruction.inputs
    base = evolution.of(operands[0])
    integer = types.integer(base.width)
    element = instruction.element_type
    terms: list[Expression] = []
    for position in range(1, len(operands)):
        index = operands[position]
        if position > 1 and element.kind == types.STRUCT:
            if not isinstance(index, ConstantInt) or element.contains_scalable():
                return None
            terms.append(evolution.constant(integer, evolution.layout.member_offset(element, index.value)))
            element = element.member(index.value)
            continue
        if position > 1:
            if element.is_vector and evolution.layout.stride(element) != evolution.layout.size(element.element):
                return None
            element = element.element
        wide = extended(evolution, index, integer, True, 0)
        terms.append(evolution.multiply([size_of(evolution, element, integer), wide]))
    if not terms:
        return base
    offset = evolution.add(terms)
    is_unsigned = instruction.flags & NUW != 0
    if instruction.flags & fl.NUSW and offset.is_constant and offset.signed >= 0:
        is_unsigned = True
    return evolution.add(
        [base, offset], NUW if is_unsigned and is_never_poison_in_scope(instruction, [base, offset]) else 0
    )


def _call(evolution: ScalarEvolution, call: Instruction) -> Expression | None:
    operation = call.operation
    if operation == intrinsics.VSCALE:
        return evolution.vscale(call.type)
    if operation == op.CALL:
        for index in range(call.site.argument_count):
            if call.inputs[index].type is call.type and call.parameter_attribute(index, "returned") is not None:
                return evolution.of(call.inputs[index])
        return None
    if operation not in _EXTREMA and operation not in (intrinsics.ABS, intrinsics.USUB_SAT, intrinsics.UADD_SAT):
        return None
    left = evolution.of(call.inputs[0])
    if operation == intrinsics.ABS:
        evolution.note_copied(left)
        return evolution.extremum(ex.SMAX, [left, evolution.negate(left)])
    right = evolution.of(call.inputs[1])
    if operation == intrinsics.USUB_SAT:
        evolution.note_copied(left)
        return evolution.subtract(left, evolution.extremum(ex.UMIN, [left, right]))
    if operation == intrinsics.UADD_SAT:
        evolution.note_copied(right)
        room = evolution.plus(evolution.negate(right), -1)
        return evolution.add([evolution.extremum(ex.UMIN, [left, room]), right])
    return evolution.extremum(_EXTREMA[operation], [left, right])


def choice(
    evolution: ScalarEvolution, condition: Value, if_true: Expression, if_false: Expression
) -> Expression | None:
    """A select, where that is a minimum or a maximum."""
    if isinstance(condition, ConstantInt):
        return if_true if condition.value else if_false
    type = if_true.type
    if type.is_pointer:
        return None
    compare = as_operation(condition, op.ICMP)
    if compare is not None and compare.inputs[0].type.is_integer and compare.inputs[0].type.width <= type.width:
        found = _compared_choice(evolution, compare, if_true, if_false)
        if found is not None:
            return found
    if type.width != 1 or not (if_true.is_constant or if_false.is_constant):
        return None
    truth = evolution.of(condition)
    fixed = if_false if if_false.is_constant else if_true
    other = if_true if if_false.is_constant else if_false
    taken = truth if if_false.is_constant else evolution.plus(truth, 1)
    return evolution.add([fixed, evolution.extremum(ex.UMIN_SEQ, [taken, evolution.subtract(other, fixed)])])


def _compared_choice(
    evolution: ScalarEvolution, compare: Instruction, if_true: Expression, if_false: Expression
) -> Expression | None:
    predicate = compare.predicate
    is_signed = predicates.is_signed(predicate)
    left = evolution.resize(evolution.of(compare.inputs[0]), if_true.type, is_signed)
    right = evolution.resize(evolution.of(compare.inputs[1]), if_true.type, is_signed)
    if predicates.is_equality(predicate):
        if not right.equals(0):
            return None
        if_zero = if_true if predicate == predicates.EQ else if_false
        otherwise = if_false if predicate == predicates.EQ else if_true
        if if_zero.equals(0) and otherwise.kind in (ex.UMIN, ex.UMIN_SEQ) and left in otherwise.operands:
            return evolution.extremum(ex.UMIN_SEQ, [left, otherwise])
        shift = evolution.subtract(otherwise, left)
        floor = evolution.subtract(if_zero, shift)
        if floor.is_constant and floor.number <= 1:
            return evolution.add([evolution.extremum(ex.UMAX, [left, floor]), shift])
        return None
    if predicates.outcomes(predicate) & predicates.LESS:
        left, right = right, left
    shift = evolution.subtract(if_true, left)
    if shift is evolution.subtract(if_false, right):
        return evolution.add([evolution.extremum(ex.SMAX if is_signed else ex.UMAX, [left, right]), shift])
    shift = evolution.subtract(if_true, right)
    if shift is evolution.subtract(if_false, left):
        return evolution.add([evolution.extremum(ex.SMIN if is_signed else ex.UMIN, [left, right]), shift])
    return None
