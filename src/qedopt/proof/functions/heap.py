"""Allocations that the function keeps to itself. Where a rewrite has removed one, they are local objects."""

from __future__ import annotations

from collections.abc import Sequence

from qedopt.evaluate.choices import UNSPECIFIED
from qedopt.evaluate.library import library_name
from qedopt.ir.attributes import INACCESSIBLE_MEMORY
from qedopt.ir.instruction import Instruction
from qedopt.proof.functions.contents import Filled, Uninitialized
from qedopt.proof.functions.shape import underlying
from qedopt.proof.functions.side import Side
from qedopt.proof.functions.state import State
from qedopt.proof.functions.values import Lanes
from qedopt.proof.semantics.lanes import Lane, choose_lane
from qedopt.proof.smt import terms as t


def compute(side: Side, state: State, call: Instruction, arguments: Sequence[Lanes]) -> Lanes | None:
    """The result of a call that makes or frees such an allocation, or None for any other call."""
    world = side.world
    if len(world.source.private_allocations) == len(world.target.private_allocations):
        return None
    if call in side.shape.private_allocations:
        return (_allocate(side, state, call, [side.single(lane, "the size") for (lane,) in arguments]),)
    if library_name(call) != "free" or underlying(call.operands[0]) not in side.shape.private_allocations:
        return None
    made = side.objects.get((side.is_source, underlying(call.operands[0])))
    assert made is not None
    pointer = side.single(arguments[0][0], "the pointer")
    is_real = t.not_(t.is_zero(pointer.bits))
    was_freed = state.dead.get(made.number, t.FALSE)
    is_whole = t.and_(t.eq(pointer.provenance, made.pointer.provenance), t.eq(pointer.bits, made.base))
    side.undefined_if(t.and_(is_real, t.or_(was_freed, t.not_(is_whole))), "what is freed is not a live allocation")
    state.dead[made.number] = t.or_(was_freed, is_real)
    return ()


def _allocate(side: Side, state: State, call: Instruction, sizes: list[Lane]) -> Lane:
    if ~side.function.attributes.function.memory & INACCESSIBLE_MEMORY:
        side.doubt("an allocator may do what the function's attributes forbid")
    size = t.resize(sizes[0].bits, side.objects.width)
    # A proof must also hold where none fails, or a result that is not tested would excuse anything.
    may_fail = t.variable("allocations may fail", t.BOOLEAN)
    side.approximate("an allocation may be taken to fail", t.not_(may_fail))
    fails = t.and_(may_fail, side.pick(UNSPECIFIED, t.BOOLEAN, ("allocation", *sizes)))
    contents = (
        side.histories.make(Uninitialized)
        if len(sizes) == 1
        else side.histories.make(Filled, Lane(t.constant(0, side.byte_width)))
    )
    fits = t.TRUE
    if len(sizes) > 1:
        factor = t.resize(sizes[1].bits, size.width)
        fits = t.not_(t.overflows("mul", False, size, factor))
        size = t.mul(size, factor)
    # The terms of a size that is not constant may change from one run to the next.
    key = (side.is_source, call)
    made = side.objects.get(key)
    if made is None or made.size is not size:
        made = side.objects.add(key, f"%{call.name or call.number}", size, 1, True)
        made.contents, made.is_heap = contents, True
    side.alignments[made.number] = 1
    if side.is_source:
        side.approximate("an allocation that is removed may succeed at any size", t.and_(fits, t.is_negative(size)))
    return choose_lane(t.or_(fails, t.not_(fits), t.is_negative(size)), side.null(0), made.pointer)
