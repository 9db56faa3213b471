"""Pointer arithmetic, comparisons and casts."""

from __future__ import annotations

from typing import Final

from qedopt.domains import predicates
from qedopt.ir import flags as fl
from qedopt.ir import intrinsics, types
from qedopt.ir import opcodes as op
from qedopt.ir.constants import ConstantExpression
from qedopt.ir.instruction import Instruction
from qedopt.ir.types import Type
from qedopt.proof.functions import promises, unmodelled
from qedopt.proof.functions.contents import arbitrary, is_local
from qedopt.proof.functions.side import Side
from qedopt.proof.functions.state import State
from qedopt.proof.functions.values import width_of
from qedopt.proof.semantics import integers
from qedopt.proof.semantics.lanes import NO_PROVENANCE, Lane, choose_lane
from qedopt.proof.smt import terms as t
from qedopt.proof.smt.table import Term

_MOST_OBSERVED: Final = 8
_PLACED_FREELY: Final = "the difference may depend on where a local object is placed"


def offset_pointer(side: Side, user: Instruction | ConstantExpression, operands: list[Lane]) -> Lane:
    """One lane of a getelementptr."""
    objects = side.objects
    pointer = operands[0]
    flags = user.flags
    width = width_of(user.type.scalar, side.layout)
    no_signed_wrap, no_unsigned_wrap = flags & fl.NUSW, flags & fl.NUW
    wrap_flags = (fl.NSW if no_signed_wrap else 0) | (fl.NUW if no_unsigned_wrap and not flags & fl.INBOUNDS else 0)
    poison = [operand.poison for operand in operands]
    addresses = [pointer.bits]
    moves = []
    total = t.constant(0, width)
    for index, size in _steps(side, user.element_type, operands[1:], width):
        if index.width > width:
            narrowed = integers.cast(op.TRUNC, wrap_flags | no_unsigned_wrap, index, width)
            poison.append(narrowed.poison)
        moves.append(t.not_(t.is_zero(index)))
        step = integers.binary(op.MUL, wrap_flags, t.resize(index, width, True), t.constant(size, width))
        poison.append(step.poison)
        address = t.add(addresses[-1], step.bits)
        if flags & fl.INBOUNDS:
            # Two addresses in one object are too close for a wrap, so only the direction is left to check.
            poison.append(t.is_negative(step.bits) if no_unsigned_wrap else t.FALSE)
        elif wrap_flags:
            summed = integers.binary(op.ADD, wrap_flags, total, step.bits)
            total = summed.bits
            wraps = t.ult(address, addresses[-1])
            poison.append(summed.poison)
            poison.append(t.ne(wraps, t.is_negative(step.bits)) if no_signed_wrap else t.FALSE)
            poison.append(wraps if no_unsigned_wrap else t.FALSE)
        addresses.append(address)
    moved = t.or_(*moves)
    if flags & fl.INBOUNDS and moved is not t.FALSE:
        inside = t.and_(*(objects.within(pointer.provenance, address) for address in dict.fromkeys(addresses)))
        poison.append(t.and_(moved, t.not_(inside)))
        if not side.allows_null(user.type.address_space) and inside is not t.TRUE and moved is t.TRUE:
            # This follows from the bounds. Stating it spares a query for each `nonnull` that rests on it.
            stays = t.eq(addresses[0], addresses[-1])
            poison += [t.and_(t.not_(stays), t.is_zero(address)) for address in (addresses[0], addresses[-1])]
    return Lane(addresses[-1], t.or_(*poison), pointer.provenance)


def _steps(side: Side, type: Type, indices: list[Lane], width: int) -> list[tuple[Term, int]]:
    """Each index with the size that it counts. A field is so many bytes."""
    steps = [(indices[0].bits, side.layout.size(type))] if indices else []
    for index in indices[1:]:
        if type.kind == types.STRUCT:
            steps.append((t.constant(side.layout.member_offset(type, index.bits.data), width), 1))
            type = type.member(index.bits.data)
        else:
            steps.append((index.bits, side.layout.stride(type)))
            type = type.element
    return steps


def _keep_apart(side: Side, state: State, first: Term, second: Term) -> None:
    if first is not second and NO_PROVENANCE not in (first, second) and not (first.undefs or second.undefs):
        apart = t.or_(state.is_dead(first), state.is_dead(second), side.objects.apart(first, second))
        if is_local(first) is t.TRUE and is_local(second) is t.TRUE:
            # What the source knows of two live objects need not hold where the target has let one die.
            with side.under(t.or_(state.is_dead(first), state.is_dead(second))):
                unmodelled.promise(side, "llvm.lifetime.end", frozenset((first, second)))
        # A `noalias` argument counts as an object of its own, which may lie where another does. So no proof lets
        # another pointer of the same address stand in for it.
        exclusive = [
            t.eq(given, provenance)
            for given, index in side.argument_of.items()
            if side.world.target.function.attributes.parameter(index).has("noalias")
            for provenance in (first, second)
        ]
        may_overlap = t.and_(t.or_(*exclusive), t.not_(is_local(first)), t.not_(is_local(second)))
        side.approximate("the difference may rest on what `noalias` allows", t.and_(may_overlap, t.not_(apart)))
        side.assume(t.or_(apart, may_overlap))


def compare(side: Side, state: State, predicate: int, flags: int, left: Lane, right: Lane) -> Lane:
    """Only addresses count."""
    _keep_apart(side, state, left.provenance, right.provenance)
    for pointer in (left, right):
        promises.capture(side, pointer, only_address=True)
    result = integers.compare(predicate, flags, left.bits, right.bits)
    if predicates.is_equality(predicate) and t.is_zero(right.bits) is t.TRUE:
        is_null = side.objects.is_null(left)
        if side.is_source:
            # Only an offset that leaves the object gets there.
            side.approximate(_PLACED_FREELY, t.and_(is_local(left.provenance), is_null))
        result = result._replace(bits=t.bit(is_null if predicate == predicates.EQ else t.not_(is_null)))
    elif side.is_source and not result.bits.is_constant:
        is_placed = t.or_(is_local(left.provenance), is_local(right.provenance))
        side.approximate(_PLACED_FREELY, t.and_(is_placed, t.ne(left.provenance, right.provenance)))
    return result.poisoned(t.or_(left.poison, right.poison))


def convert(side: Side, state: State, operation: int, result: Type, operands: list[Lane]) -> Lane:
    """A cast from or to a pointer, or ptrmask."""
    first = operands[0]
    width = width_of(result.scalar, side.layout)
    if operation == intrinsics.PTRMASK:
        return first._replace(bits=t.bit_and(first.bits, operands[1].bits)).poisoned(operands[1].poison)
    if operation == op.INTTOPTR:
        address = t.resize(first.bits, width)
        side.approximate("the provenance of an integer cast to a pointer is not modelled")
        exposed = Lane(address, t.FALSE, arbitrary("exposed", width, state.escaped, address).provenance)
        return choose_lane(t.is_zero(address), side.null(result.address_space), exposed).poisoned(first.poison)
    if operation != op.PTRTOADDR:
        state.escape(state.pointees([first]))
    promises.capture(side, first)
    if operation == op.ADDRSPACECAST:
        side.approximate("addrspacecast is not modelled")
        cast = arbitrary(("cast", result.address_space), width, state.escaped, first.bits, first.provenance)
        return cast._replace(poison=first.poison)
    observed = side.world.observed
    for other in observed[-_MOST_OBSERVED:]:
        _keep_apart(side, state, first.provenance, other)
    if first.provenance not in observed:
        observed.append(first.provenance)
    if len(observed) > _MOST_OBSERVED:
        side.approximate("too many pointers are cast to integers")
    if side.is_source:
        side.approximate(_PLACED_FREELY, is_local(first.provenance))
    return Lane(t.resize(first.bits, width), first.poison)
