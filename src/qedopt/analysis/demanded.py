"""Demanded bits and lanes: the parts of a value on which anything depends. Both are unsigned masks."""

from __future__ import annotations

from qedopt.analysis.bit_tracking import bits_of
from qedopt.analysis.conditions import MAX_DEPTH
from qedopt.analysis.definedness import propagates_poison
from qedopt.analysis.patterns import as_integer
from qedopt.analysis.sources import ALL_LANES, moved_lanes, selected_lanes
from qedopt.domains import predicates
from qedopt.domains.bits import high_mask, mask, reverse_groups, sign_bit, trailing_ones, trailing_zeros
from qedopt.ir import flags as fl
from qedopt.ir import intrinsics
from qedopt.ir import opcodes as op
from qedopt.ir.constants import ConstantInt
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value


def _may_follow(value: Value, depth: int) -> bool:
    """The more users a value has, the sooner the walk through them ends."""
    return depth + value.use_count <= MAX_DEPTH + 1


def demanded_bits(value: Value, depth: int = 0) -> int:
    """The bits of an integer that its users depend on. The others may change, with the users left as they are."""
    everything = mask(value.type.width)
    if value.is_constant or not _may_follow(value, depth):
        return everything
    demanded = 0
    for user in value.users():
        wanted = demanded_bits(user, depth + value.use_count) if user.type.is_integer else 0
        for index in range(len(user.inputs)):
            if user.inputs[index] is value:
                demanded |= demanded_operand_bits(user, index, wanted, user.flags)
        if demanded == everything:
            break
    return demanded


def demanded_operand_bits(instruction: Instruction, index: int, demanded: int, flags: int) -> int:
    """The bits of an integer operand that decide the demanded bits of the result, and whether it is poison.

    `flags` are those that the instruction will keep. Only constants among the other operands are relied on,
    so all operands may change at once.
    """
    operands = instruction.inputs
    width = operands[index].type.width
    everything = mask(width)
    operation = instruction.operation
    if operation >= intrinsics.FIRST and (instruction.attachments is not None or _has_attributes(instruction)):
        return everything
    if op.is_shift(operation):
        return _shifted_bits(instruction, demanded, flags) if index == 0 else everything
    if operation == op.ZEXT:
        return demanded & everything | (sign_bit(width) if flags & fl.NNEG else 0)
    if flags & fl.POISON_GENERATING:
        return everything
    constant = as_integer(operands[1]) if index == 0 and len(operands) > 1 else None
    match operation:
        case op.ADD | op.SUB:
            return mask(demanded.bit_length())
        case op.MUL:
            return mask(demanded.bit_length()) >> (0 if constant is None else trailing_zeros(constant.value, width))
        case op.AND | op.OR:
            other = operands[1 - index]
            if not other.is_constant:
                return demanded
            known = bits_of(other, width, ALL_LANES, None, 0)
            return demanded & ~(known.zero if operation == op.AND else known.one)
        case op.XOR | op.TRUNC | op.PHI | op.FREEZE:
            return demanded
        case op.SEXT:
            return demanded & everything | (sign_bit(width) if demanded > everything else 0)
        case op.SELECT:
            return everything if index == 0 else demanded
        case op.EXTRACTELEMENT | op.INSERTELEMENT | op.SHUFFLEVECTOR:
            return everything if index == len(operands) - 1 else demanded
        case op.ICMP:
            return everything if constant is None else _compared_bits(instruction.predicate, constant)
        case intrinsics.BITREVERSE:
            return reverse_groups(demanded, width, 1)
        case intrinsics.BSWAP:
            return reverse_groups(demanded, width, instruction.layout.byte_width)
        case intrinsics.FSHL | intrinsics.FSHR:
            return _funnelled_bits(instruction, index, demanded)
        case intrinsics.SMAX | intrinsics.SMIN | intrinsics.UMAX | intrinsics.UMIN:
            # Low bits decide only between operands whose higher bits agree.
            return high_mask(width - trailing_zeros(demanded, width), width)
    return everything


def _has_attributes(call: Instruction) -> bool:
    """On the result or an argument, where they may turn a changed value into poison."""
    callee = call.called_function
    for attributes in [call.site.attributes, call.site.attributes if callee is None else callee.attributes]:
        if attributes.result.items or any(parameter.text not in ("", "immarg") for parameter in attributes.parameters):
            return True
    return False


def _shifted_bits(shift: Instruction, demanded: int, flags: int) -> int:
    width = shift.type.width
    amount = as_integer(shift.inputs[1])
    if amount is None or amount.value >= width:
        if flags & fl.POISON_GENERATING:
            return mask(width)
        if shift.opcode == op.SHL:
            return mask(demanded.bit_length())
        return high_mask(width - trailing_zeros(demanded, width), width)
    count = amount.value
    if shift.opcode == op.SHL:
        checked = count + 1 if flags & fl.NSW else count if flags & fl.NUW else 0
        return demanded >> count | high_mask(checked, width)
    moved = demanded << count
    if shift.opcode == op.ASHR and moved > mask(width):
        moved |= sign_bit(width)
    return moved & mask(width) | (mask(count) if flags & fl.EXACT else 0)


def _compared_bits(predicate: int, bound: ConstantInt) -> int:
    """`x < C` ignores as many low bits of x as C has trailing zeros, and `x > C` as many as it has trailing ones."""
    width = bound.type.width
    if predicates.is_equality(predicate):
        return mask(width)
    outcomes = predicates.outcomes(predicate)
    if outcomes == predicates.LESS or outcomes == predicates.GREATER | predicates.EQUAL:
        ignored = trailing_zeros(bound.value, width)
    else:
        ignored = trailing_ones(bound.value)
    return high_mask(max(1, width - ignored), width)


def _funnelled_bits(call: Instruction, index: int, demanded: int) -> int:
    width = call.type.width
    amount = as_integer(call.inputs[2])
    if index == 2:
        return width - 1 if width.bit_count() == 1 else mask(width)
    if amount is None:
        return mask(width)
    count = amount.value % width
    joined = demanded << (width - count if call.operation == intrinsics.FSHL else count)
    return joined >> width if index == 0 else joined & mask(width)


def demanded_lanes(vector: Value, depth: int = 0) -> int:
    """The lanes of a fixed vector that its users depend on. The others may become poison."""
    everything = mask(vector.type.count)
    if vector.is_constant or vector.type.scalable or not _may_follow(vector, depth):
        return everything
    demanded = 0
    for user in vector.users():
        wanted = demanded_lanes(user, depth + vector.use_count) if user.type.is_vector else ALL_LANES
        for index in range(len(user.inputs)):
            if user.inputs[index] is vector:
                demanded |= demanded_operand_lanes(user, index, wanted)
    return demanded


def demanded_operand_lanes(instruction: Instruction, index: int, demanded: int) -> int:
    """The lanes of a fixed-vector operand that decide the demanded lanes of the result, or its behaviour."""
    operands = instruction.inputs
    count = operands[index].type.count
    everything = mask(count)
    operation = instruction.operation
    if operation >= intrinsics.FIRST and _has_attributes(instruction):
        return everything
    if operation in (op.EXTRACTELEMENT, op.INSERTELEMENT, op.SHUFFLEVECTOR, intrinsics.VECTOR_REVERSE):
        return everything if index == 2 else moved_lanes(instruction, index, demanded) & everything
    if not instruction.type.is_vector or instruction.type.count != count:
        return everything
    if op.is_division(operation):
        # A poison lane of a divisor is undefined, and so is one of a dividend that meets -1.
        is_signed = operation == op.SDIV or operation == op.SREM
        return everything if index == 1 or is_signed else demanded & everything
    if operation == op.SELECT and index > 0:
        return selected_lanes(operands[0], index == 1, demanded) & everything
    if operation == op.PHI or operation == op.FREEZE or propagates_poison(instruction, index):
        return demanded & everything
    return everything
