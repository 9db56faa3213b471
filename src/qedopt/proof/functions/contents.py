"""What memory holds, as a history of writes. Equal histories are one object, so most comparisons are `is`.

A byte is a lane: it has bits, may be poison, and may carry a pointer's provenance. Its place is a provenance and an
address. A read that the history does not settle at once is a box, which is opened only if a query needs it.
"""

from __future__ import annotations

import copy
from collections.abc import Hashable, Sequence
from functools import cache
from typing import Any, Final, NamedTuple, TypeVar

from qedopt.ir.layout import DataLayout
from qedopt.proof.functions.values import leaves, merged_lane, separate, undefs_in
from qedopt.proof.semantics.lanes import NO_PROVENANCE, PROVENANCE_WIDTH, Lane, choose_lane
from qedopt.proof.smt import terms as t
from qedopt.proof.smt.table import Term

# The objects that the function itself allocates are numbered from here.
FIRST_LOCAL: Final = 1 << (PROVENANCE_WIDTH - 1)
Kind = TypeVar("Kind", bound="Contents")


class Place(NamedTuple):
    provenance: Term
    address: Term

    def after(self, offset: int) -> Place:
        return Place(self.provenance, t.plus(self.address, offset))


def numbered(number: int) -> Term:
    return t.constant(number, PROVENANCE_WIDTH)


def is_local(provenance: Term) -> Term:
    return t.truth(t.extract(provenance, PROVENANCE_WIDTH - 1, 1))


def foreign(raw: Term, escaped: frozenset[int]) -> Term:
    """Any provenance that code outside the function can have: of the local objects, only those that escaped."""
    outside = t.zero_extend(t.truncate(raw, PROVENANCE_WIDTH - 1), PROVENANCE_WIDTH)
    return t.ite(t.or_(*(t.eq(raw, numbered(number)) for number in sorted(escaped))), raw, outside)


class Histories:
    """Makes contents, and reads them."""

    def __init__(self, layout: DataLayout) -> None:
        self.byte_width = layout.byte_width
        self.big_endian = layout.big_endian
        self._made: dict[tuple[object, ...], Contents] = {}
        self._read: dict[tuple[Contents, Place, int], Lane] = {}
        self.unboxed: frozenset[Contents] = frozenset()

    def unfolding(self, parts: frozenset[Contents]) -> Histories:
        """Histories that read through these parts with no box."""
        made = copy.copy(self)
        made._read = {}
        made.unboxed = parts
        return made

    def make(self, kind: type[Kind], *parts: Any) -> Kind:
        key: tuple[object, ...] = (kind, parts)
        if key not in self._made:
            self._made[key] = kind(*parts)
        found = self._made[key]
        assert isinstance(found, kind)
        return found

    def store(self, previous: Contents, place: Place, size: int, lane: Lane, pointees: frozenset[int]) -> Contents:
        if isinstance(previous, Store) and previous.place == place and previous.size == size:
            previous = previous.previous
        return self.make(Store, previous, place, size, lane, pointees)

    def merge(self, condition: Term, then: Contents, otherwise: Contents) -> Contents:
        if then is otherwise or condition is t.TRUE:
            return then
        return otherwise if condition is t.FALSE else self.make(Merge, condition, then, otherwise)

    def word(self, contents: Contents, place: Place, size: int) -> Lane:
        """So many bytes as one lane, which is poison if any of them is."""
        while isinstance(contents, Write) and contents.touches(place, size) is t.FALSE:
            contents = contents.previous
        key = (contents, place, size)
        if key not in self._read:
            is_boxed = not (
                contents.has_undef or contents.pointees or contents in self.unboxed or contents.settles(place, size)
            )
            self._read[key] = self._boxed(*key) if is_boxed else contents.read(self, place, size)
        return self._read[key]

    def _boxed(self, contents: Contents, place: Place, size: int) -> Lane:
        key = (contents, place, size)
        lane = cache(lambda: contents.read(self, place, size))
        width = PROVENANCE_WIDTH - (not contents.has_locals)
        provenance = t.lazy_box((key, "provenance"), width, lambda: t.truncate(lane().provenance, width))
        return Lane(
            t.lazy_box((key, "bits"), size * self.byte_width, lambda: lane().bits),
            t.lazy_box((key, "poison"), t.BOOLEAN, lambda: lane().poison),
            t.zero_extend(provenance, PROVENANCE_WIDTH),
        )

    def joined(self, parts: Sequence[Lane]) -> Lane:
        """Neighbours in memory as one lane."""
        lanes = [lane for (lane,) in separate([(part,) for part in parts])]
        bits = t.concat(*(lane.bits for lane in (lanes if self.big_endian else reversed(lanes))))
        provenance = lanes[0].provenance
        agree = t.and_(*(t.eq(lane.provenance, provenance) for lane in lanes))
        return Lane(bits, t.or_(*(lane.poison for lane in lanes)), t.ite(agree, provenance, NO_PROVENANCE))

    def bytewise(self, contents: Contents, place: Place, size: int) -> Lane:
        return self.joined([self.word(contents, place.after(index), 1) for index in range(size)])

    def part(self, lane: Lane, offset: Term, size: int) -> Lane:
        """The bytes of a stored lane from an offset, which must leave room for them."""
        total = lane.bits.width
        width = size * self.byte_width
        low = t.mul(t.resize(offset, total), t.constant(self.byte_width, total))
        if self.big_endian:
            low = t.sub(t.constant(total - width, total), low)
        return lane if width == total else lane._replace(bits=t.truncate(t.lshr(lane.bits, low), width))


class Contents:
    has_undef = False
    # May it hold pointers to local objects at all? And to which that have not escaped?
    has_locals = False
    pointees: frozenset[int] = frozenset()

    parts: tuple[Contents, ...] = ()

    def _inherit(self, *parts: Contents) -> None:
        self.parts = parts
        for part in parts:
            self.has_undef |= part.has_undef
            self.has_locals |= part.has_locals
            self.pointees |= part.pointees

    def settles(self, place: Place, size: int) -> bool:
        """Is this read simple enough to need no box?"""
        return True

    def read(self, histories: Histories, place: Place, size: int) -> Lane:
        raise NotImplementedError


def differing_parts(first: Contents, second: Contents) -> frozenset[Contents]:
    """What is in the history of one of them only."""
    histories: list[set[Contents]] = []
    for contents in (first, second):
        histories.append(set())
        pending = [contents]
        while pending:
            part = pending.pop()
            if part not in histories[-1]:
                histories[-1].add(part)
                pending += part.parts
    return frozenset(histories[0] ^ histories[1])


class Unknown(Contents):
    """Anything that the world outside may leave, which is never undef."""

    def __init__(self, name: Hashable, escaped: frozenset[int], time: tuple[Term, ...] = ()) -> None:
        self.name = name
        self.time = time
        self.escaped = escaped
        self.has_locals = bool(escaped)

    def settles(self, place: Place, size: int) -> bool:
        return size == 1

    def read(self, histories: Histories, place: Place, size: int) -> Lane:
        if size > 1:
            return histories.bytewise(self, place, size)
        return arbitrary(self.name, histories.byte_width, self.escaped, *self.time, *place)


class UnknownSets(Unknown):
    """The same with undef too. Reads of different sizes are unrelated, so this serves only to prove."""

    has_undef = True

    def read(self, histories: Histories, place: Place, size: int) -> Lane:
        width = size * histories.byte_width
        return arbitrary((self.name, size), width, self.escaped, *self.time, *place, t.undef((self.name, place), width))


def arbitrary(name: Hashable, width: int, escaped: frozenset[int] | None, *arguments: Term) -> Lane:
    """Any lane, as a function of the arguments. It is a pointer unless `escaped` is None."""
    lane = Lane(t.apply((name, "bits"), width, *arguments), t.apply((name, "poison"), t.BOOLEAN, *arguments))
    if escaped is None:
        return lane
    return lane._replace(provenance=foreign(t.apply((name, "provenance"), PROVENANCE_WIDTH, *arguments), escaped))


class Uninitialized(Contents):
    has_undef = True

    def read(self, histories: Histories, place: Place, size: int) -> Lane:
        return Lane(t.undef((place.provenance, t.split_offset(place.address)[1]), size * histories.byte_width))


class Filled(Contents):
    """One byte everywhere."""

    def __init__(self, byte: Lane) -> None:
        self.byte = byte
        self.has_undef = bool(undefs_in([byte]))

    def read(self, histories: Histories, place: Place, size: int) -> Lane:
        return histories.joined([self.byte] * size)


class Merge(Contents):
    def __init__(self, condition: Term, then: Contents, otherwise: Contents) -> None:
        self.condition = condition
        self.then = then
        self.otherwise = otherwise
        self._inherit(then, otherwise)

    def settles(self, place: Place, size: int) -> bool:
        return is_local(place.provenance) is t.TRUE

    def read(self, histories: Histories, place: Place, size: int) -> Lane:
        arms = (histories.word(arm, place, size) for arm in (self.then, self.otherwise))
        return (choose_lane if self in histories.unboxed else merged_lane)(self.condition, *arms)


class Write(Contents):
    """Changes some places, and leaves the rest as they are in `previous`."""

    previous: Contents

    def touches(self, place: Place, size: int) -> Term:
        raise NotImplementedError

    def covers(self, place: Place, size: int) -> Term:
        return self.touches(place, size)

    def written(self, histories: Histories, place: Place, size: int) -> Lane:
        """What it puts in a range that it covers."""
        raise NotImplementedError

    def settles(self, place: Place, size: int) -> bool:
        return self.touches(place, size) is t.TRUE

    def read(self, histories: Histories, place: Place, size: int) -> Lane:
        touches = self.touches(place, size)
        covers = touches if size == 1 else self.covers(place, size)
        if covers is t.TRUE:
            return self.written(histories, place, size)
        lane = histories.bytewise(self, place, size) if covers is t.FALSE else self.written(histories, place, size)
        if covers is not t.FALSE and covers is not touches:
            lane = choose_lane(covers, lane, histories.bytewise(self, place, size))
        return lane if touches is t.TRUE else choose_lane(touches, lane, histories.word(self.previous, place, size))


class RangeWrite(Write):
    place: Place
    length: Term

    def touches(self, place: Place, size: int) -> Term:
        return overlap(self.place, self.length, place, size)

    def covers(self, place: Place, size: int) -> Term:
        offset = t.sub(place.address, self.place.address)
        fits = t.and_(t.ule(t.constant(size, offset.width), self.length), t.ule(offset, t.plus(self.length, -size)))
        return t.and_(t.eq(place.provenance, self.place.provenance), fits)


def overlap(first: Place, length: Term, second: Place, size: int) -> Term:
    same_object = t.eq(first.provenance, second.provenance)
    if same_object is t.FALSE:
        return t.FALSE
    offset = t.sub(second.address, first.address)
    starts_earlier = t.and_(t.ult(t.constant(-size, offset.width), offset), t.not_(t.is_zero(length)))
    return t.and_(same_object, t.or_(t.ult(offset, length), starts_earlier))


class Store(RangeWrite):
    def __init__(self, previous: Contents, place: Place, size: int, lane: Lane, pointees: frozenset[int]) -> None:
        self.previous = previous
        self.place = place
        self.size = size
        self.length = t.constant(size, place.address.width)
        self.lane = lane
        self.has_undef = bool(undefs_in([lane]))
        self.has_locals = any(is_local(leaf) is not t.FALSE for leaf in leaves(lane.provenance))
        self.pointees = pointees
        self._inherit(previous)

    def written(self, histories: Histories, place: Place, size: int) -> Lane:
        return histories.part(self.lane, t.sub(place.address, self.place.address), size)


class Copy(RangeWrite):
    def __init__(
        self, previous: Contents, place: Place, length: Term, source: Contents, start: Place, pointees: frozenset[int]
    ) -> None:
        self.previous = previous
        self.place = place
        self.length = length
        self.source = source
        self.start = start
        self._inherit(previous, source)
        self.pointees = previous.pointees | pointees

    def written(self, histories: Histories, place: Place, size: int) -> Lane:
        address = t.add(self.start.address, t.sub(place.address, self.place.address))
        return histories.word(self.source, Place(self.start.provenance, address), size)


class Replace(Write):
    """Gives one whole object other contents, in which every pointer has escaped."""

    def __init__(self, previous: Contents, provenance: Term, source: Contents) -> None:
        self.previous = previous
        self.provenance = provenance
        self.source = source
        self._inherit(previous, source)
        self.pointees = previous.pointees

    def touches(self, place: Place, size: int) -> Term:
        return t.eq(place.provenance, self.provenance)

    def written(self, histories: Histories, place: Place, size: int) -> Lane:
        return histories.word(self.source, place._replace(provenance=self.provenance), size)


class Clobber(Write):
    """A callee writes any bytes that it likes of these objects, or of all if that is None."""

    def __init__(self, previous: Contents, provenances: tuple[Term, ...] | None, source: Unknown) -> None:
        self.previous = previous
        self.provenances = provenances
        self.source = source
        self._inherit(previous, source)

    def _bytes(self, place: Place, size: int) -> list[Term]:
        return [
            t.apply((self.source.name, "written"), t.BOOLEAN, *self.source.time, *place.after(index))
            for index in range(size)
        ]

    def _reaches(self, place: Place) -> Term:
        if self.provenances is None:
            return t.TRUE
        return t.or_(*(t.eq(place.provenance, provenance) for provenance in self.provenances))

    def touches(self, place: Place, size: int) -> Term:
        return t.and_(self._reaches(place), t.or_(*self._bytes(place, size)))

    def covers(self, place: Place, size: int) -> Term:
        return t.FALSE

    def written(self, histories: Histories, place: Place, size: int) -> Lane:
        return histories.word(self.source, place, size)
