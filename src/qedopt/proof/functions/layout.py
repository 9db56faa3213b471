"""How the lanes of a value lie in memory, and in the bits that a bit cast sees."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Final

from qedopt.ir import types
from qedopt.ir.types import Type
from qedopt.proof.functions.side import Side
from qedopt.proof.functions.values import Lanes, lane_types, separate, width_of
from qedopt.proof.semantics.lanes import Lane
from qedopt.proof.smt import terms as t
from qedopt.proof.smt.table import Term
from qedopt.proof.smt.walk import substitute, subterms

_ODD_SIZE: Final = "memory holds a value that is not a whole number of bytes"


def regrouped(side: Side, lanes: Lanes, width: int) -> Lanes:
    """The same bits in lanes of another width."""
    old = lanes[0].bits.width
    if old == width:
        return lanes
    ordered = lanes[::-1] if side.layout.big_endian else lanes
    whole = t.concat(*(lane.bits for lane in reversed(ordered)))
    result = []
    for low in range(0, whole.width, width):
        parts = ordered[low // old : (low + width - 1) // old + 1]
        result.append(Lane(t.extract(whole, low, width), t.or_(*(part.poison for part in parts))))
    return tuple(result[::-1] if side.layout.big_endian else result)


def _units(side: Side, type: Type, offset: int = 0) -> Iterator[tuple[int, Type]]:
    """The parts that are read and written as one word: scalars, and vectors whose lanes are not whole bytes."""
    layout = side.layout
    if type.is_aggregate:
        for index in range(type.length):
            yield from _units(side, type.member(index), offset + layout.member_offset(type, index))
    elif type.is_vector and width_of(type.scalar, layout) % side.byte_width == 0:
        step = width_of(type.scalar, layout) // side.byte_width
        yield from ((offset + index * step, type.scalar) for index in range(type.count))
    else:
        yield offset, type


def _padding(bits: Term, width: int) -> Term:
    """A store leaves the rest of its last byte unspecified, and only a load of the same width may count on it."""
    return t.apply("padding", width - bits.width, bits)


def specified_bits(bits: Term) -> Term:
    """A mask of the bits of a word in memory that are no such padding."""
    parts = [term for term in subterms([bits], open_boxes=True) if term.op == "apply" and term.data[0] == "padding"]
    zeros, ones = (substitute(bits, {part: t.constant(fill, part.width) for part in parts}) for fill in (0, -1))
    return t.bit_not(t.bit_xor(zeros, ones))


def stored_words(side: Side, type: Type, lanes: Lanes) -> Iterator[tuple[int, int, Lane]]:
    """The offset, size and bytes of each word of a value. Padding between fields is not among them."""
    start = 0
    for offset, unit in _units(side, type):
        count = len(lane_types(unit))
        size = side.layout.store_size(unit)
        (lane,) = regrouped(side, lanes[start : start + count], side.layout.bit_size(unit))
        start += count
        if lane.bits.width < size * side.byte_width:
            lane = lane._replace(bits=t.concat(_padding(lane.bits, size * side.byte_width), lane.bits))
            side.has_odd_store = True
        yield offset, size, lane


def loaded_lanes(side: Side, type: Type, word_at: Callable[[int, int], Lane]) -> Lanes:
    lane_types(type)
    parts: list[Lanes] = []
    for offset, unit in _units(side, type):
        word = word_at(offset, side.layout.store_size(unit))
        width = side.layout.bit_size(unit)
        side.approximate(_ODD_SIZE, t.boolean(side.has_odd_store))
        if width < word.bits.width:
            bits = t.truncate(word.bits, width)
            padding = t.extract(word.bits, width, word.bits.width - width)
            is_foreign = t.ne(padding, _padding(bits, word.bits.width))
            side.approximate(_ODD_SIZE, is_foreign)
            word = Lane(bits, t.or_(word.poison, is_foreign))
        elif unit.kind != types.POINTER:
            word = Lane(word.bits, word.poison)
        parts.append(regrouped(side, (word,), width_of(unit.scalar, side.layout)))
    return tuple(lane for part in separate(parts) for lane in part)
