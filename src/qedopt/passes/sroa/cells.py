"""Decides how to cut an alloca into cells, each of which becomes an alloca of its own.

A cell bound for a register is cut wherever a write begins or ends, and a wider load is put together from its
cells. Where that costs too much, narrow stores are masked into one wide integer instead, and all that goes into it is
frozen, or poison would spread to the bytes beside it. A vector cell needs neither: its lanes are poison one by one.
"""

from __future__ import annotations

from bisect import bisect_right
from math import gcd
from typing import Final, final

from qedopt.domains.bits import is_power_of_two
from qedopt.ir import constants, types
from qedopt.ir.layout import DataLayout
from qedopt.ir.types import Type, is_token_like
from qedopt.passes.sroa.emitter import fills_its_bytes, has_addressable_lanes, is_convertible
from qedopt.passes.sroa.survey import COPY_IN, FILL, LOAD, Access, Survey

# Bytes that are taken apart or put together in registers.
_MAX_CUT_SIZE: Final = 1024
_MAX_WIDENED_SIZE: Final = 32
# Splitting stops where the pieces would outnumber the accesses by this much.
_SPARE_PIECES: Final = 16384
_PIECES_FOR_EACH_ACCESS: Final = 8


@final
class Cell:
    def __init__(self, begin: int, end: int) -> None:
        self.begin = begin
        self.end = end
        self.type = types.VOID
        self.stays_in_memory = False
        # An integer that is written in part.
        self.is_widened = False
        # All that touch it.
        self.accesses: list[Access] = []

    @property
    def size(self) -> int:
        return self.end - self.begin

    def is_exactly(self, access: Access) -> bool:
        return access.begin == self.begin and access.end == self.end


def overlapping(cells: list[Cell], access: Access) -> list[Cell]:
    low = 0
    high = len(cells)
    while low < high:
        middle = (low + high) >> 1
        if cells[middle].end <= access.begin:
            low = middle + 1
        else:
            high = middle
    while high < len(cells) and cells[high].begin < access.end:
        high += 1
    return cells[low:high]


def _begin(access: Access) -> int:
    return access.begin


def _unions(accesses: list[Access]) -> list[Cell]:
    """One for each run of accesses that overlap."""
    found: list[Cell] = []
    accesses.sort(key=_begin)
    for access in accesses:
        if found and access.begin < found[-1].end:
            found[-1].end = max(found[-1].end, access.end)
        else:
            found.append(Cell(access.begin, access.end))
    return found


def _with_gaps(solid: list[Cell], copied: list[Cell]) -> list[Cell]:
    """The solid ranges, and between them what is left of the copied ones."""
    found: list[Cell] = []
    index = 0
    for copy in copied:
        position = max(copy.begin, found[-1].end) if found else copy.begin
        while index < len(solid) and solid[index].begin < copy.end:
            if position < solid[index].begin:
                found.append(Cell(position, solid[index].begin))
            found.append(solid[index])
            position = max(position, solid[index].end)
            index += 1
        if position < copy.end:
            found.append(Cell(position, copy.end))
    return found + solid[index:]


def _distribute(accesses: list[Access], cells: list[Cell]) -> bool:
    """Tell each cell its accesses, unless that makes too many pieces."""
    budget = _SPARE_PIECES + _PIECES_FOR_EACH_ACCESS * len(accesses)
    for access in accesses:
        for cell in overlapping(cells, access):
            cell.accesses.append(access)
            budget -= 1
        if budget < 0:
            return False
    return True


def spans(survey: Survey) -> list[Cell] | None:
    """The ranges that no load, store or pinned access crosses, without those that are only filled or copied to."""
    solid = _unions([access for access in survey.accesses if access.is_typed or access.is_pinned])
    found = _with_gaps(solid, _unions([access for access in survey.accesses if access.is_read and access.is_copy]))
    return found if _distribute(survey.accesses, found) else None


def partition(survey: Survey) -> list[Cell] | None:
    """The cells in order, or None if the alloca is best left as it is."""
    found = spans(survey)
    if found is None:
        return None
    cells: list[Cell] = []
    for span in found:
        declared = _declared_type(survey, span)
        parts = _register_cells(span, declared, survey.layout)
        if not parts:
            span.stays_in_memory = True
            span.type = _memory_type(span, declared, survey.layout)
            parts = [span]
        cells += parts
    if len(cells) == 1 and cells[0].size == survey.size:
        # A handle is still here only if it would need a phi, and a new alloca would fare no better.
        is_handle = is_token_like(cells[0].type) and survey.alloca.element_type is cells[0].type
        if cells[0].stays_in_memory or (is_handle and len(survey.pointers) == 1):
            return None
    return cells if len(cells) * len(survey.markers) <= _SPARE_PIECES * _PIECES_FOR_EACH_ACCESS else None


def _declared_type(survey: Survey, cell: Cell) -> Type | None:
    """The innermost member of the allocated type, or run of elements, that has just these bytes."""
    layout = survey.layout
    type = survey.alloca.element_type
    offset = cell.begin
    found: Type | None = None
    while True:
        if offset == 0 and layout.store_size(type) == cell.size:
            found = type
        if not type.is_aggregate or offset + cell.size > layout.size(type):
            return found
        if type.kind == types.ARRAY:
            type = type.element
            step = layout.size(type)
            offset %= step
            if offset == 0 and cell.size > step and cell.size % step == 0:
                return types.array(type, cell.size // step)
        else:
            offsets = layout.field_offsets(type)
            index = bisect_right(offsets, offset) - 1
            offset -= offsets[index]
            type = type.members[index]


def _memory_type(cell: Cell, declared: Type | None, layout: DataLayout) -> Type:
    for type in [access.type for access in cell.accesses if access.is_typed and cell.is_exactly(access)] + [declared]:
        if type is not None and layout.size(type) == cell.size:
            return type
    return types.array(layout.byte_type, cell.size)


def is_uniform(cell: Cell, type: Type, with_copies: bool) -> bool:
    """Is it only ever accessed as a whole, at this type or, if allowed, by copying and zeroing?"""
    for access in cell.accesses:
        if access.is_pinned or access.begin > cell.begin or access.end < cell.end:
            return False
        if access.is_typed:
            if access.type is not type:
                return False
        elif not with_copies or (access.kind == FILL and not constants.is_zero(access.instruction.inputs[1])):
            return False
    return True


def _register_cells(span: Cell, declared: Type | None, layout: DataLayout) -> list[Cell]:
    """None at all, if the span must stay in memory."""
    candidates: list[Type] = []
    for access in span.accesses:
        if access.is_pinned or access.type.is_aggregate:
            return []
        if access.is_typed and access.type not in candidates:
            candidates.append(access.type)
    if not candidates:
        if declared is not None and declared.kind <= types.VECTOR and fills_its_bytes(declared, layout):
            candidates.append(declared)
        elif fits_a_register(span.size, layout):
            candidates.append(types.integer(span.size * layout.byte_width))
        else:
            return []
    span.type = candidates[0]
    if is_uniform(span, span.type, span.type.kind <= types.VECTOR and fills_its_bytes(span.type, layout)):
        return [span]
    if span.size > _MAX_CUT_SIZE or not all(is_convertible(type, layout) for type in candidates):
        return []
    if any(has_addressable_lanes(type, layout) for type in candidates):
        span.type = _vector_type(span, candidates, layout)
        return [span]
    cells = _cut(span)
    if not _distribute(span.accesses, cells):
        return []
    if len(cells) > 1 and _is_better_widened(span, cells):
        span.type = types.integer(span.size * layout.byte_width)
        span.is_widened = True
        return [span]
    for cell in cells:
        exact = [access.type for access in cell.accesses if access.is_typed and cell.is_exactly(access)]
        cell.type = _best_type(exact or candidates, cell.size, layout)
    return cells


def _is_better_widened(span: Cell, cells: list[Cell]) -> bool:
    """By a rough count of instructions. Bytes that are copied in could not be frozen one by one."""
    if span.size > _MAX_WIDENED_SIZE:
        return False
    saving = 0
    for access in span.accesses:
        if access.kind == COPY_IN:
            return False
        is_whole = access.begin <= span.begin and access.end >= span.end
        cuts = len(overlapping(cells, access)) - 1
        if access.is_read:
            saving += 3 * cuts - (0 if is_whole else 2)
        else:
            saving += 2 * cuts - (1 if is_whole else 5)
    return saving > 0


def fits_a_register(size: int, layout: DataLayout) -> bool:
    """Should bytes that are only copied be copied as one integer?"""
    return is_power_of_two(size) and size * layout.byte_width <= max([64, *layout.native_widths])


def _best_type(candidates: list[Type], size: int, layout: DataLayout) -> Type:
    """A pointer if there is one, since an integer would lose its provenance, or else the commonest."""
    best = types.integer(size * layout.byte_width)
    counts = {best: 0}
    for type in candidates:
        if layout.bit_size(type) == size * layout.byte_width:
            if type.is_pointer:
                return type
            counts[type] = counts.get(type, 0) + 1
            if counts[type] > counts[best]:
                best = type
    return best


def _vector_type(span: Cell, candidates: list[Type], layout: DataLayout) -> Type:
    """With the widest lanes that divide every access, and every lane that is read and so may be poison alone."""
    size = span.size
    for access in span.accesses:
        size = gcd(size, max(access.begin - span.begin, 0), max(span.end - access.end, 0))
    lanes = [type.element for type in candidates if has_addressable_lanes(type, layout)]
    reads = [access for access in span.accesses if access.is_read]
    if reads and all(has_addressable_lanes(access.type, layout) and access.type.count > 1 for access in reads):
        lanes = [access.type.element for access in reads]
    for lane in lanes:
        size = gcd(size, layout.store_size(lane))
    scalars = [type for type in candidates if not type.is_vector]
    return types.vector(_best_type(lanes + scalars, size, layout), span.size // size)


def _cut(span: Cell) -> list[Cell]:
    """At the ends of writes, and at those of reads unless a load would then have to be put together.

    Bytes that are copied in may be poison one by one, so then every read gets just its own.
    """
    is_copied_in = any(access.kind == COPY_IN for access in span.accesses)
    loads_across = [0] * (span.size + 1)
    for access in span.accesses:
        if access.kind == LOAD and not is_copied_in:
            loads_across[access.begin - span.begin + 1] += 1
            loads_across[access.end - span.begin] -= 1
    for index in range(span.size):
        loads_across[index + 1] += loads_across[index]
    points = {span.begin, span.end}
    for access in span.accesses:
        for point in (access.begin, access.end):
            if span.begin < point < span.end and not (access.is_read and loads_across[point - span.begin]):
                points.add(point)
    ordered = sorted(points)
    return [Cell(ordered[index], ordered[index + 1]) for index in range(len(ordered) - 1)]
