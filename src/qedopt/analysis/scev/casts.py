"""Casts in canonical form: moved towards the leaves wherever that is sure to keep the value."""

from __future__ import annotations

from typing import TYPE_CHECKING

from qedopt.analysis.loops import Loop
from qedopt.analysis.scev import expressions as ex
from qedopt.analysis.scev.expressions import NSW, NUW, NW, Expression
from qedopt.domains.bits import mask
from qedopt.domains.ranges import greatest, least
from qedopt.ir import constants, types
from qedopt.ir.types import Type

if TYPE_CHECKING:
    from qedopt.analysis.scev.evolution import ScalarEvolution


def resize(evolution: ScalarEvolution, operand: Expression, type: Type, is_signed: bool) -> Expression:
    if operand.type is type:
        return operand
    if operand.is_constant:
        return evolution.constant(type, operand.signed if is_signed else operand.number)
    if type.width < operand.width:
        return _truncate(evolution, operand, type)
    return _extend(evolution, operand, type, is_signed)


def _resize_all(evolution: ScalarEvolution, whole: Expression, type: Type, is_signed: bool) -> list[Expression]:
    return [resize(evolution, operand, type, is_signed) for operand in whole.operands]


def _is_cast(expression: Expression) -> bool:
    return expression.kind >= ex.TRUNC and expression.kind <= ex.SEXT


def _truncate(evolution: ScalarEvolution, operand: Expression, type: Type) -> Expression:
    kind = operand.kind
    if _is_cast(operand):
        return resize(evolution, operand.operands[0], type, kind == ex.SEXT)
    if operand.loop is not None:
        return evolution.recurrence(_resize_all(evolution, operand, type, False), operand.loop)
    if kind == ex.ADD or kind == ex.MUL:
        parts = _resize_all(evolution, operand, type, False)
        added = 0
        for index, part in enumerate(parts):
            if part.kind == ex.TRUNC and not _is_cast(operand.operands[index]):
                added += 1
        if added < 2:
            return evolution.add(parts) if kind == ex.ADD else evolution.multiply(parts)
    if evolution.trailing_zeros(operand) >= type.width:
        return evolution.constant(type, 0)
    return evolution.table.node(ex.TRUNC, type, [operand])


def _extend(evolution: ScalarEvolution, operand: Expression, type: Type, is_signed: bool) -> Expression:
    kind = operand.kind
    flags = NSW if is_signed else NUW | NSW
    if kind == ex.ZEXT or (kind == ex.SEXT and is_signed):
        return resize(evolution, operand.operands[0], type, kind == ex.SEXT)
    if kind == ex.TRUNC:
        region = evolution.range(operand.operands[0])
        if region.minimum(is_signed) >= least(operand.width, is_signed):
            if region.maximum(is_signed) <= greatest(operand.width, is_signed):
                return resize(evolution, operand.operands[0], type, is_signed)
    elif operand.loop is not None and operand.is_affine:
        widened = _extend_recurrence(evolution, operand, operand.loop, type, is_signed)
        if widened is not None:
            return widened
    elif kind == ex.ADD and evolution.never_wraps(operand, is_signed):
        return evolution.add(_resize_all(evolution, operand, type, is_signed), flags)
    elif kind == ex.MUL and not is_signed and evolution.never_wraps(operand, False):
        return evolution.multiply(_resize_all(evolution, operand, type, False), flags)
    elif kind == ex.UDIV and not is_signed:
        parts = _resize_all(evolution, operand, type, False)
        return evolution.udiv(parts[0], parts[1])
    elif (kind in (ex.SMAX, ex.SMIN)) if is_signed else (kind in (ex.UMAX, ex.UMIN, ex.UMIN_SEQ)):
        if not is_signed or not evolution.range(operand).is_non_negative():
            return evolution.extremum(kind, _resize_all(evolution, operand, type, is_signed))
    low = _carry_free_offset(evolution, operand)
    if low:
        rest = resize(evolution, evolution.plus(operand, -low), type, is_signed)
        return evolution.add([evolution.constant(type, low), rest], NSW)
    if is_signed and evolution.range(operand).is_non_negative():
        return _extend(evolution, operand, type, False)
    return evolution.table.node(ex.SEXT if is_signed else ex.ZEXT, type, [operand])


def _carry_free_offset(evolution: ScalarEvolution, operand: Expression) -> int:
    """The part of its constant term that falls in bits which are zero in all the rest."""
    if (operand.kind != ex.ADD and operand.kind != ex.RECURRENCE) or not operand.operands[0].is_constant:
        return 0
    zeros = operand.width - 1
    for other in operand.operands[1:]:
        zeros = min(zeros, evolution.trailing_zeros(other))
    return operand.operands[0].number & mask(zeros)


def _extend_recurrence(
    evolution: ScalarEvolution, recurrence: Expression, loop: Loop, type: Type, is_signed: bool
) -> Expression | None:
    start = recurrence.operands[0]
    step = recurrence.operands[1]
    if evolution.never_wraps(recurrence, is_signed):
        wide_step = resize(evolution, step, type, is_signed)
        flags = NSW if is_signed else NUW | NSW
    elif not is_signed and evolution.never_crosses_zero(recurrence):
        wide_step = resize(evolution, step, type, True)
        flags = NSW
    else:
        return None
    wide_start = resize(evolution, start, type, is_signed)
    if start.kind == ex.ADD and step in start.operands and wide_start.kind != ex.ADD:
        # Keep the value after an increment one step from the value before it.
        before = resize(evolution, evolution.subtract(start, step), type, is_signed)
        if evolution.is_known_on_entry("eq", wide_start, evolution.add([before, wide_step]), loop):
            wide_start = evolution.add([before, wide_step])
    return evolution.recurrence([wide_start, wide_step], loop, flags | NW)


def as_integer(evolution: ScalarEvolution, operand: Expression) -> Expression | None:
    """A pointer's address, or None if its offsets are narrower than it is."""
    if not operand.type.is_pointer:
        return operand
    if evolution.layout.pointer_width(operand.type.address_space) != operand.width:
        return None
    return _address(evolution, operand)


def _address(evolution: ScalarEvolution, operand: Expression) -> Expression:
    if not operand.type.is_pointer:
        return operand
    type = types.integer(operand.width)
    if operand.value is not None:
        if constants.is_zero(operand.value):
            return evolution.constant(type, 0)
        return evolution.table.node(ex.PTRTOINT, type, [operand])
    parts = [_address(evolution, part) for part in operand.operands]
    if operand.loop is not None:
        return evolution.recurrence(parts, operand.loop, operand.flags)
    return evolution.add(parts, operand.flags) if operand.kind == ex.ADD else evolution.extremum(operand.kind, parts)


def pointer_base(pointer: Expression) -> Expression:
    """What is left of a pointer without its offsets."""
    while pointer.kind == ex.ADD or pointer.kind == ex.RECURRENCE:
        for operand in pointer.operands:
            if operand.type.is_pointer:
                pointer = operand
    return pointer


def pointer_offset(evolution: ScalarEvolution, pointer: Expression) -> Expression:
    """How far a pointer is from its `pointer_base`."""
    if not pointer.type.is_pointer:
        return pointer
    if pointer.kind != ex.ADD and pointer.kind != ex.RECURRENCE:
        return evolution.constant(types.integer(pointer.width), 0)
    parts = [pointer_offset(evolution, part) for part in pointer.operands]
    return evolution.add(parts) if pointer.loop is None else evolution.recurrence(parts, pointer.loop)
