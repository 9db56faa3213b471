"""Reading any range of bytes of a constant, in time that depends on the range and not on the constant."""

from __future__ import annotations

from bisect import bisect_right

from qedopt.evaluate.representation import has_addressable_members
from qedopt.ir import constants, types
from qedopt.ir.constants import Constant
from qedopt.ir.layout import DataLayout
from qedopt.ir.types import Type


def is_uniform(constant: Constant) -> bool:
    """Is it zero, undef or poison throughout, padding included?"""
    return constants.is_zero(constant) or constants.is_undef_or_poison(constant)


def member_at(type: Type, offset: int, layout: DataLayout) -> int:
    """The index of the last member that starts at or before `offset`. The type must not be empty."""
    if type.kind == types.STRUCT:
        return max(0, bisect_right(layout.field_offsets(type), offset) - 1)
    return max(0, min(offset // layout.member_offset(type, 1), type.count - 1))


def pieces(constant: Constant, start: int, end: int, layout: DataLayout) -> list[tuple[int, Constant]]:
    """The parts that overlap a range, with their offsets. Each is uniform, or cannot be taken apart."""
    found: list[tuple[int, Constant]] = []
    pending = [(0, constant)]
    while pending:
        offset, part = pending.pop()
        type = part.type
        size = layout.store_size(type)
        if size == 0 or offset >= end or offset + size <= start:
            continue
        if is_uniform(part) or not has_addressable_members(type, layout) or constants.element(part, 0) is None:
            found.append((offset, part))
            continue
        for index in range(member_at(type, start - offset, layout), member_at(type, end - 1 - offset, layout) + 1):
            member = constants.element(part, index)
            assert member is not None
            pending.append((offset + layout.member_offset(type, index), member))
    return found
