"""The integer operations on one lane. Operands and results are unsigned ints; a negative result is no value."""

from __future__ import annotations

from typing import Final

from qedopt.domains import predicates
from qedopt.domains.bits import leading_zeros, mask, reverse_groups, sign_bit, signed, trailing_zeros
from qedopt.ir import flags as fl
from qedopt.ir import intrinsics
from qedopt.ir import opcodes as op

POISON: Final = -1
UNDEFINED_BEHAVIOUR: Final = -2


def fits_signed(number: int, width: int) -> bool:
    return (number if number >= 0 else ~number).bit_length() < width


def fits_unsigned(number: int, width: int) -> bool:
    return number >= 0 and number.bit_length() <= width


def _exact(opcode: int, left: int, right: int) -> int:
    if opcode == op.ADD:
        return left + right
    return left - right if opcode == op.SUB else left * right


def binary(opcode: int, flags: int, left: int, right: int, width: int) -> int:
    """Any of `add` to `xor`."""
    if opcode <= op.MUL:
        result = _exact(opcode, left, right)
        if flags & fl.NUW and not fits_unsigned(result, width):
            return POISON
        if flags & fl.NSW and not fits_signed(_exact(opcode, signed(left, width), signed(right, width)), width):
            return POISON
        return result & mask(width)
    if opcode == op.AND:
        return left & right
    if opcode == op.OR:
        return POISON if flags & fl.DISJOINT and left & right else left | right
    if opcode == op.XOR:
        return left ^ right
    if opcode >= op.SHL:
        return _shift(opcode, flags, left, right, width)
    return _divide(opcode, flags, left, right, width)


def _shift(opcode: int, flags: int, value: int, amount: int, width: int) -> int:
    if amount >= width:
        return POISON
    if opcode == op.SHL:
        if flags & fl.NUW and not fits_unsigned(value << amount, width):
            return POISON
        if flags & fl.NSW and not fits_signed(signed(value, width) << amount, width):
            return POISON
        return value << amount & mask(width)
    if flags & fl.EXACT and value & mask(amount):
        return POISON
    return value >> amount if opcode == op.LSHR else signed(value, width) >> amount & mask(width)


def _divide(opcode: int, flags: int, left: int, right: int, width: int) -> int:
    if right == 0:
        return UNDEFINED_BEHAVIOUR
    if opcode == op.SDIV or opcode == op.SREM:
        if right == mask(width) and left == sign_bit(width):
            return UNDEFINED_BEHAVIOUR
        left = signed(left, width)
        right = signed(right, width)
    quotient = abs(left) // abs(right)
    if (left < 0) != (right < 0):
        quotient = -quotient
    rest = left - quotient * right
    if opcode >= op.UREM:
        return rest & mask(width)
    return POISON if flags & fl.EXACT and rest else quotient & mask(width)


def cast(opcode: int, flags: int, value: int, width: int, result_width: int) -> int:
    """`trunc`, `zext` or `sext`."""
    if opcode == op.SEXT:
        return signed(value, width) & mask(result_width)
    if opcode == op.ZEXT:
        return POISON if flags & fl.NNEG and value >= sign_bit(width) else value
    if flags & fl.NUW and not fits_unsigned(value, result_width):
        return POISON
    if flags & fl.NSW and not fits_signed(signed(value, width), result_width):
        return POISON
    return value & mask(result_width)


def compare(predicate: int, flags: int, left: int, right: int, width: int) -> int:
    if flags & fl.SAMESIGN and left ^ right >= sign_bit(width):
        return POISON
    return 1 if predicates.holds(predicate, left, right, width) else 0


def intrinsic(operation: int, operands: list[int], width: int, result_width: int, byte_width: int) -> int:
    """Any of `abs` to `udiv.fix.sat`. For one `with.overflow`, the first field. Fixed point rounds down."""
    first = operands[0]
    if operation == intrinsics.BSWAP:
        return reverse_groups(first, width, byte_width)
    if operation == intrinsics.BITREVERSE:
        return reverse_groups(first, width, 1)
    if operation == intrinsics.CTPOP:
        return first.bit_count()
    second = operands[1]
    match operation:
        case intrinsics.ABS:
            return POISON if second and first == sign_bit(width) else abs(signed(first, width))
        case intrinsics.SMAX:
            return first if signed(first, width) > signed(second, width) else second
        case intrinsics.SMIN:
            return first if signed(first, width) < signed(second, width) else second
        case intrinsics.UMAX:
            return max(first, second)
        case intrinsics.UMIN:
            return min(first, second)
        case intrinsics.SCMP:
            return _three_way(signed(first, width), signed(second, width), result_width)
        case intrinsics.UCMP:
            return _three_way(first, second, result_width)
        case intrinsics.CTLZ:
            return POISON if second and first == 0 else leading_zeros(first, width)
        case intrinsics.CTTZ:
            return POISON if second and first == 0 else trailing_zeros(first, width)
        case intrinsics.FSHL:
            return (first << width | second) >> (width - operands[2] % width) & mask(width)
        case intrinsics.FSHR:
            return (first << width | second) >> (operands[2] % width) & mask(width)
        case intrinsics.CLMUL:
            return _carryless_product(first, second) & mask(width)
    if operation >= intrinsics.SMUL_FIX:
        return fixed_point(operation, first, second, operands[2], width, False)
    if operation >= intrinsics.SSHL_SAT and second >= width:
        return POISON
    exact = _unbounded(operation, first, second, width)
    if intrinsics.is_with_overflow(operation):
        return exact & mask(width)
    return _saturate(exact, width, _is_signed(operation))


def overflows(operation: int, left: int, right: int, width: int) -> bool:
    """The second field of a `with.overflow` intrinsic."""
    return not _fits(_unbounded(operation, left, right, width), width, _is_signed(operation))


def fixed_point(operation: int, left: int, right: int, scale: int, width: int, upward: bool) -> int:
    """A fixed-point product or quotient. The semantics leaves the direction of rounding open."""
    is_signed = _is_signed(operation)
    if is_signed:
        left = signed(left, width)
        right = signed(right, width)
    divides = operation >= intrinsics.SDIV_FIX
    if scale > width or (divides and right == 0):
        return UNDEFINED_BEHAVIOUR
    numerator = left << scale if divides else left * right
    denominator = right if divides else 1 << scale
    result = -(-numerator // denominator) if upward else numerator // denominator
    if operation >= (intrinsics.SDIV_FIX_SAT if divides else intrinsics.SMUL_FIX_SAT):
        return _saturate(result, width, is_signed)
    return result & mask(width) if _fits(result, width, is_signed) else UNDEFINED_BEHAVIOUR


def _is_signed(operation: int) -> bool:
    """From `sadd.with.overflow` on, signed and unsigned intrinsics alternate."""
    return (operation - intrinsics.SADD_WITH_OVERFLOW) & 1 == 0


def _unbounded(operation: int, left: int, right: int, width: int) -> int:
    """What an overflow-checking or saturating intrinsic would give with bits to spare."""
    if _is_signed(operation):
        left = signed(left, width)
    if operation >= intrinsics.SSHL_SAT:
        return left << right
    if _is_signed(operation):
        right = signed(right, width)
    # Both families come in pairs, in the order of the opcodes add, sub and mul.
    first = intrinsics.SADD_SAT if operation >= intrinsics.SADD_SAT else intrinsics.SADD_WITH_OVERFLOW
    return _exact(op.ADD + (operation - first) // 2, left, right)


def _fits(number: int, width: int, is_signed: bool) -> bool:
    return fits_signed(number, width) if is_signed else fits_unsigned(number, width)


def _saturate(number: int, width: int, is_signed: bool) -> int:
    if is_signed:
        return max(-sign_bit(width), min(number, mask(width - 1))) & mask(width)
    return max(0, min(number, mask(width)))


def _three_way(left: int, right: int, width: int) -> int:
    if left < right:
        return mask(width)
    return 1 if left > right else 0


def _carryless_product(left: int, right: int) -> int:
    product = 0
    while right:
        lowest = right & -right
        product ^= left * lowest
        right ^= lowest
    return product
