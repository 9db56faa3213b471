"""Loads, stores, copies and lifetimes."""

from __future__ import annotations

from collections.abc import Callable
from typing import Final

from qedopt.ir.attributes import READ, WRITE
from qedopt.ir.instruction import Instruction
from qedopt.ir.types import Type
from qedopt.proof.functions import promises, unmodelled
from qedopt.proof.functions.contents import FIRST_LOCAL, Contents, Copy, Filled, Place, Uninitialized, numbered, overlap
from qedopt.proof.functions.layout import loaded_lanes, stored_words
from qedopt.proof.functions.objects import AT_NULL, is_aligned
from qedopt.proof.functions.shape import Cell
from qedopt.proof.functions.side import Side
from qedopt.proof.functions.state import State
from qedopt.proof.functions.values import Lanes, leaves, width_of
from qedopt.proof.semantics.lanes import NO_PROVENANCE, Lane, UnsupportedError, choose_lane
from qedopt.proof.smt import terms as t
from qedopt.proof.smt.table import Term

_MOST_TAGGED: Final = 100
_ALIASING: Final = "the difference may rest on aliasing that `noalias` or metadata rules out"


def poisons_padding() -> Term:
    """A store leaves padding undef, but some take it for poison. A counterexample must hold on that reading too."""
    return t.variable("padding is poison", t.BOOLEAN)


def place_of(side: Side, pointer: Lane, address_space: int = 0) -> Place:
    if side.allows_null(address_space):
        is_null, at_null = side.objects.is_null(pointer), numbered(AT_NULL)
        # What is derived from such a pointer keeps its provenance, and so misses the object at null.
        side.approximate("a null pointer is based on an object", t.and_(is_null, t.ne(pointer.provenance, at_null)))
        return Place(t.ite(is_null, at_null, pointer.provenance), pointer.bits)
    return Place(pointer.provenance, pointer.bits)


def is_dereferenceable(side: Side, state: State, pointer: Lane, length: Term, address_space: int = 0) -> Term:
    """For a length that is not zero."""
    place = place_of(side, pointer, address_space)
    is_null = t.FALSE if side.allows_null(address_space) else side.objects.is_null(pointer)
    return t.and_(side.objects.within(*place, length), t.not_(is_null), t.not_(state.is_freed(place.provenance)))


def check(side: Side, state: State, pointer: Lane, type: Type, length: Term, align: int, kind: int) -> Place:
    """Note when a READ or a WRITE through a pointer of this type is undefined. An empty one never is."""
    happens = t.not_(t.is_zero(length))
    guard = side.guard
    side.narrow(happens)
    pointer = side.single(pointer, "the address")
    place = place_of(side, pointer, type.address_space)
    inside = is_dereferenceable(side, state, pointer, length, type.address_space)
    side.undefined_if(t.not_(inside), "the access is outside any live object")
    side.undefined_if(t.not_(is_aligned(place.address, align)), "the address is not aligned")
    if kind == WRITE:
        writable = side.objects.over_leaves(place.provenance, side.objects.is_writable, {})
        side.undefined_if(t.not_(writable), "the memory is read-only")
        side.undefined_if(state.is_dead(place.provenance), "the object is dead")
        index = side.argument_of.get(place.provenance)
        if (
            index is not None
            and side.world.is_exact
            and side.function.attributes.parameter(index).has("dead_on_return")
        ):
            side.dead_writes.append((side.guard, place, length))
    if side.restricts_memory:
        promises.access(side, place.provenance, kind, t.TRUE)
    unmodelled.access(side, place, length, kind == WRITE)
    if side.world.is_exact and side.instruction is not None:
        _note_unmodelled(side, side.instruction, place, length, kind == WRITE)
    side.guard = guard
    return place


def _note_unmodelled(side: Side, instruction: Instruction, place: Place, length: Term, writes: bool) -> None:
    for guard, provenance in side.volatile_objects:
        side.approximate(
            "an object has both volatile and plain accesses", t.and_(guard, t.eq(provenance, place.provenance))
        )
    for leaf in leaves(place.provenance):
        if not leaf.is_constant:
            side.world.unknown_accesses.append((side.guard, leaf))
        elif side.alignments.get(leaf.data, instruction.align) < instruction.align:
            side.approximate("an access counts on more alignment than its alloca has")
        for provenance, index in side.argument_of.items():
            attributes = side.function.attributes.parameter(index)
            if leaf is not provenance and not provenance.is_constant and attributes.has("noalias"):
                side.approximate(_ALIASING, t.eq(leaf, provenance))
            if attributes.has("initializes"):
                side.approximate("`initializes` is not modelled", t.eq(leaf, provenance))
    tags = unmodelled.tags(instruction)
    if not side.is_source or not tags:
        return
    type_tag = instruction.metadata("tbaa")
    if (
        len(side.tagged) > _MOST_TAGGED
        or (type_tag is not None and unmodelled.may_say_constant(type_tag))
        or instruction.metadata("invariant.load")
        or instruction.metadata("invariant.group")
    ):
        side.approximate(_ALIASING)
        return
    for other_tags, other, other_length, other_writes in side.tagged:
        if (other_tags != tags or any(kind != "tbaa" for kind, _ in tags)) and (writes or other_writes):
            side.approximate(_ALIASING, t.or_(overlap(other, other_length, place, 1), overlap(place, length, other, 1)))
    side.tagged.append((tags, place, length, writes))


def homes(side: Side, state: State, place: Place) -> list[tuple[Term, Place, Contents]]:
    """Where the bytes at a place may be kept, and when. The last one is for every other case."""
    found = []
    is_shared = False
    for leaf in leaves(place.provenance):
        known = side.objects.of(leaf)
        if state.is_private(leaf):
            found.append((t.eq(place.provenance, leaf), Place(leaf, place.address), state.contents(leaf.data)))
        elif known is not None and known.number < FIRST_LOCAL and known.contents is not None:
            found.append((t.eq(place.provenance, leaf), Place(leaf, place.address), known.contents))
        elif leaf is not NO_PROVENANCE:
            is_shared = True
    if is_shared or not found:
        found.append((t.not_(t.or_(*(condition for condition, _, _ in found))), place, state.shared))
    return found


def read(side: Side, state: State, place: Place, size: int) -> Lane:
    *others, (_, last, contents) = homes(side, state, place)
    lane = side.histories.word(contents, last, size)
    for condition, where, contents in others:
        lane = choose_lane(condition, side.histories.word(contents, where, size), lane)
    return lane


def _write(
    side: Side,
    state: State,
    place: Place,
    pointees: frozenset[int],
    change: Callable[[Contents, Place, frozenset[int]], Contents],
) -> None:
    """`pointees` are the private objects that the new bytes may point to."""
    if pointees and not all(state.is_private(leaf) for leaf in leaves(place.provenance)):
        state.escape(
            pointees,
            is_sure=len(pointees) == 1 and not state.pointees([Lane(place.address, t.FALSE, place.provenance)]),
        )
        pointees = frozenset()
    targets = homes(side, state, place)
    for condition, where, contents in targets:
        condition = condition if len(targets) > 1 else t.TRUE
        changed = side.histories.merge(condition, change(contents, where, pointees), contents)
        if state.is_private(where.provenance):
            state.private[where.provenance.data] = changed
        elif contents is state.shared:
            state.shared = changed


def load(side: Side, state: State, pointer: Lane, pointer_type: Type, type: Type, align: int) -> Lanes:
    length = t.constant(side.layout.store_size(type), side.objects.width)
    place = check(side, state, pointer, pointer_type, length, align, READ)
    words: list[Lane] = []

    def word_at(offset: int, size: int) -> Lane:
        words.append(read(side, state, place.after(offset), size))
        return words[-1]

    lanes = loaded_lanes(side, type, word_at)
    # Reading a pointer as a number is a cast.
    state.escape(state.pointees(words) - state.pointees(lanes))
    return lanes


def store(side: Side, state: State, pointer: Lane, pointer_type: Type, type: Type, lanes: Lanes, align: int) -> None:
    total = side.layout.store_size(type)
    place = check(side, state, pointer, pointer_type, t.constant(total, side.objects.width), align, WRITE)
    words = list(stored_words(side, type, side.with_real_signs(lanes) if type.is_floating else lanes))
    if sum(size for _, size, _ in words) < total:
        is_poison = poisons_padding() if side.is_source and side.world.is_exact else t.FALSE
        padding = side.histories.make(Filled, Lane(t.undef("padding", side.byte_width), is_poison))
        fill(side, state, place, t.constant(total, side.objects.width), padding)
    for offset, size, lane in words:
        _store_word(side, state, place.after(offset), size, lane)


def _store_word(side: Side, state: State, place: Place, size: int, lane: Lane) -> None:
    pointees: frozenset[int] = frozenset()
    if lane.provenance is not NO_PROVENANCE:
        pointees = state.pointees([lane])
        promises.capture(side, lane, only_address=state.is_private(place.provenance))
    _write(side, state, place, pointees, lambda old, where, held: side.histories.store(old, where, size, lane, held))


def fill(side: Side, state: State, place: Place, length: Term, pattern: Contents) -> None:
    make = side.histories.make
    _write(
        side, state, place, frozenset(), lambda old, where, held: make(Copy, old, where, length, pattern, where, held)
    )


def copy(side: Side, state: State, destination: Place, start: Place, length: Term) -> None:
    make = side.histories.make
    *others, (_, _, source) = homes(side, state, start)
    for condition, _, contents in others:
        source = side.histories.merge(condition, contents, source)
    pointees = source.pointees - state.escaped
    _write(
        side, state, destination, pointees, lambda old, where, held: make(Copy, old, where, length, source, start, held)
    )


def poisoned_memory(side: Side) -> Contents:
    return side.histories.make(Filled, Lane(t.constant(0, side.byte_width), t.TRUE))


def reset_cells(side: Side, state: State, cells: list[Cell], number: int, is_dead: bool) -> None:
    for cell in cells:
        width = width_of(cell.type, side.layout)
        bits = t.constant(0, width) if is_dead else t.undef((numbered(number), cell.offset), width)
        state.values[cell] = (Lane(bits, t.boolean(is_dead)),)


def mark_lifetime(side: Side, state: State, marker: Instruction, pointer: Lane, ends: bool) -> None:
    if pointer.poison is t.TRUE:
        return
    known = side.objects.of(pointer.provenance)
    if known is None or known.number < FIRST_LOCAL or pointer.bits is not known.base:
        raise UnsupportedError("a lifetime marker is on something other than an alloca")
    state.dead[known.number] = t.boolean(ends)
    if marker.operands[0] in side.shape.cells:
        reset_cells(side, state, side.shape.cells[marker.operands[0]], known.number, ends)
    else:
        state.set_contents(known.number, poisoned_memory(side) if ends else side.histories.make(Uninitialized))


def restore_stack(side: Side, state: State) -> None:
    """Which allocas end here is an unknown function of when they were made, and of the time now."""
    for number, made_at in side.dynamic_allocas:
        ends = t.apply("restored", t.BOOLEAN, made_at, state.clock)
        state.dead[number] = t.or_(state.dead.get(number, t.FALSE), ends)
        if number not in state.escaped:
            state.private[number] = side.histories.merge(ends, poisoned_memory(side), state.contents(number))
