"""The steps for integer intrinsics that the walks of known bits and of ranges share."""

from __future__ import annotations

from qedopt.domains import known_transfer, range_transfer, ranges
from qedopt.domains.known_bits import KnownBits
from qedopt.domains.ranges import Range
from qedopt.ir import constants, intrinsics
from qedopt.ir.constants import ConstantInt
from qedopt.ir.instruction import Instruction


def saturated_operation(intrinsic: int) -> tuple[int, bool]:
    """The operation of a `.sat` intrinsic in the terms of `range_transfer`, and whether it is signed."""
    offset = intrinsic - intrinsics.SADD_SAT
    return range_transfer.SHL if offset >= 4 else offset // 2, offset % 2 == 0


def counted_bits(call: Instruction, known: KnownBits) -> Range:
    """The range of a ctpop, ctlz or cttz, from the known bits of its operand."""
    if call.operation == intrinsics.CTPOP:
        return known_transfer.ctpop(known)
    zero_is_poison = not constants.is_zero(call.inputs[1])
    if call.operation == intrinsics.CTLZ:
        return known_transfer.ctlz(known, zero_is_poison)
    return known_transfer.cttz(known, zero_is_poison)


def is_signed_fixed_point(intrinsic: int) -> bool:
    return (intrinsic - intrinsics.SMUL_FIX) % 2 == 0


def fixed_point_range(call: Instruction, left: Range, right: Range) -> Range:
    scale = call.inputs[2]
    if not isinstance(scale, ConstantInt) or scale.value > left.width:
        return ranges.full(left.width)
    is_signed = is_signed_fixed_point(call.operation)
    if call.operation >= intrinsics.SDIV_FIX:
        return range_transfer.fixed_quotient(left, right, scale.value, is_signed)
    return range_transfer.fixed_product(left, right, scale.value, is_signed)
