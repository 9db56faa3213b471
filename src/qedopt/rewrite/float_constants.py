"""The conditions about floating-point constants. Each must hold in every lane."""

from __future__ import annotations

from qedopt.evaluate.folding import fold_binary, fold_compare
from qedopt.ir.constants import Constant, ConstantAggregate, ConstantFloat, ConstantInt
from qedopt.ir.layout import DataLayout
from qedopt.ir.values import Value


def _normal_lanes(value: Value | None) -> list[int]:
    """The bits of each lane, or nothing unless all are normal numbers."""
    if value is None:
        return []
    format = value.type.format
    found: list[int] = []
    for lane in value.elements if isinstance(value, ConstantAggregate) else [value]:
        if format is None or not isinstance(lane, ConstantFloat) or not format.is_normal(lane.bits):
            return []
        found.append(lane.bits)
    return found


def has_exact_inverse(value: Value) -> bool:
    format = value.type.format
    lanes = _normal_lanes(value)
    for bits in lanes:
        assert format is not None
        is_top = bits & format.magnitude_mask | format.significand_mask == format.largest
        if is_top or bits & format.significand_mask != format.one & format.significand_mask:
            return False
    return len(lanes) > 0


def is_largest(value: Value) -> bool:
    format = value.type.format
    if format is None or not isinstance(value, ConstantFloat):
        return False
    return value.bits & format.magnitude_mask == format.largest


def is_negation(left: Value, right: Value) -> bool:
    format = left.type.format
    if format is None or not isinstance(left, ConstantFloat) or not isinstance(right, ConstantFloat):
        return False
    return left.bits ^ right.bits == format.sign_bit


def gives_normal(opcode: int, left: Value, right: Value, layout: DataLayout) -> bool:
    if not isinstance(left, Constant) or not isinstance(right, Constant):
        return False
    return len(_normal_lanes(fold_binary(opcode, left, right, layout))) > 0


def compare_holds(predicate: int, left: Constant, right: Constant, layout: DataLayout) -> bool:
    if not _is_numbers(left) or not _is_numbers(right):
        return False
    result = fold_compare(predicate, left, right, layout)
    return isinstance(result, ConstantInt) and result.value == 1


def _is_numbers(constant: Constant) -> bool:
    """The folder would choose a value for undef, and a condition must hold for any."""
    for lane in constant.elements if isinstance(constant, ConstantAggregate) else [constant]:
        if not isinstance(lane, ConstantFloat):
            return False
    return True
