"""Scans text eight bytes at a time. The first byte of a chunk is its lowest, and a mark is the top bit of a byte."""

from __future__ import annotations

from typing import Final

from librt.strings import read_u64_le
from mypy_extensions import i64, u64

SIZE: Final = 8

# Sets of characters, each within the next.
KEYWORD: Final = 0
UNQUOTED_NAME: Final = 1
NAME: Final = 2
UNESCAPED_STRING: Final = 3

# The one bit in which `%` differs from `!`.
WITH_BANGS: Final = 0x0404040404040404

_ALL: Final = 0xFFFFFFFFFFFFFFFF
_ONES: Final = 0x0101010101010101
_LOW_BITS: Final = 0x7F7F7F7F7F7F7F7F
_MARKS: Final = 0x8080808080808080
_SPACES: Final = 0x2020202020202020
_GOLDEN_RATIO: Final = 0x9E3779B97F4A7C15


def chunk_at(text: bytes, position: i64) -> u64:
    """Past the end of the text, the bytes are zero."""
    if position + SIZE <= len(text):
        return read_u64_le(text, position)
    return _last_chunk(text, position)


def _last_chunk(text: bytes, position: i64) -> u64:
    """By recursion, which keeps the C compiler from inlining it: `chunk_at` would be too large to inline in turn."""
    if position >= len(text):
        return 0
    return _last_chunk(text, position + 1) << 8 | u64(text[position])


def _equal_to(chunk: u64, code: u64) -> u64:
    """The first mark is on the first byte with this code. Later marks mean nothing."""
    difference = chunk ^ code * _ONES
    return (difference - _ONES) & ~difference & _MARKS


def _between(chunk: u64, low: u64, high: u64) -> u64:
    seven_bits = chunk & _LOW_BITS
    return (seven_bits + (0x80 - low) * _ONES) & ~(seven_bits + (0x7F - high) * _ONES) & ~chunk & _MARKS


def through_first(marks: u64) -> u64:
    """A mask of the bytes up to and with the first marked one, or of all if there is no mark."""
    return marks ^ (marks - 1)


def first_index(marks: u64) -> i64:
    """The last index if there is no mark."""
    return i64((through_first(marks) & _ONES) * _ONES >> 56 & 0xFF) - 1


def mix(hash: u64, chunk: u64) -> u64:
    product = (hash ^ chunk) * _GOLDEN_RATIO & _ALL
    return product ^ product >> 32


def finish(hash: u64) -> u64:
    """Only a second round brings the last bytes down to the low bits, which pick a slot."""
    return mix(hash, 0)


def run_end(text: bytes, position: i64, characters: i64) -> i64:
    """Where the run of characters from one of the sets ends."""
    while True:
        chunk = chunk_at(text, position)
        if characters == UNESCAPED_STRING:
            inside = _between(chunk, ord(" "), ord("!")) | _between(chunk, ord("#"), ord("["))
            inside |= _between(chunk, ord("]"), ord("~"))
        else:
            inside = _between(chunk | _SPACES, ord("a"), ord("z")) | _between(chunk, ord("0"), ord("9"))
            inside |= _between(chunk, ord("_"), ord("_"))
            if characters >= UNQUOTED_NAME:
                inside |= _between(chunk, ord("-"), ord("."))
            if characters == NAME:
                inside |= _between(chunk, ord("$"), ord("$"))
        if inside != _MARKS:
            return position + first_index(inside ^ _MARKS)
        position += SIZE


def through_space(text: bytes, position: i64) -> u64:
    """The chunk up to and with its first space, or 0 if it has none."""
    chunk = chunk_at(text, position)
    marks = _equal_to(chunk, ord(" "))
    if marks:
        return chunk & through_first(marks)
    return 0


def slot_of(chunk: u64, bits: u64) -> i64:
    """In a table of 2 ** `bits`."""
    return i64((chunk * _GOLDEN_RATIO & _ALL) >> 64 - bits)


def skip_spaces(text: bytes, position: i64) -> i64:
    """It may leave a few."""
    while position + SIZE <= len(text) and read_u64_le(text, position) == _SPACES:
        position += SIZE
    return position


def digit_count(chunk: u64) -> i64:
    """At its start, and at most seven."""
    return first_index(_between(chunk, ord("0"), ord("9")) ^ _MARKS)


def number_of(chunk: u64, length: i64) -> i64:
    """The number that its first `length` bytes spell. They are digits, and one at least."""
    # Neighbouring digits are joined, then pairs, then fours.
    digits = chunk << u64(8 * (SIZE - length)) & 0x0F0F0F0F0F0F0F0F
    pairs = digits * 10 + (digits >> 8) & 0x00FF00FF00FF00FF
    fours = pairs * 100 + (pairs >> 16) & 0x0000FFFF0000FFFF
    return i64(fours * 10000 + (fours >> 32) & 0xFFFFFFFF)


def find_first(text: bytes, position: i64, first: u64, second: u64, third: u64) -> i64:
    """Where one of the three codes next stands, or the length of the text."""
    size: i64 = len(text)
    while position < size:
        chunk = chunk_at(text, position)
        marks = _equal_to(chunk, first) | _equal_to(chunk, second) | _equal_to(chunk, third)
        if marks:
            return position + first_index(marks)
        position += SIZE
    return size


def find_landmark(text: bytes, position: i64) -> i64:
    """Where the next brace, string or comment starts, or the length of the text."""
    size: i64 = len(text)
    while position < size:
        chunk = chunk_at(text, position)
        marks = _equal_to(chunk, ord("{")) | _equal_to(chunk, ord("}")) | _equal_to(chunk, ord('"'))
        marks |= _equal_to(chunk, ord(";")) | _equal_to(chunk, ord("/"))
        if marks:
            return position + first_index(marks)
        position += SIZE
    return size


def sigils(chunk: u64, with_bangs: u64) -> u64:
    """The first mark is on the first `%`, line feed or `!`. `with_bangs` is `WITH_BANGS`, or 0 to pass over `!`."""
    return _equal_to(chunk | with_bangs, ord("%")) | _equal_to(chunk, ord("\n"))


def hash_of(text: bytes, start: i64, end: i64) -> u64:
    """Two texts of one length, up to `SIZE`, have the same hash only if they are equal."""
    hash: u64 = 0
    while end - start >= SIZE:
        hash = mix(hash, read_u64_le(text, start))
        start += SIZE
    return finish(mix(hash, chunk_at(text, start) & (u64(1) << u64(8 * (end - start))) - 1))


def stands_at(part: bytes, text: bytes, start: i64) -> bool:
    """For a part of at least `SIZE` bytes, and a text with room for it."""
    last: i64 = len(part) - SIZE
    offset: i64 = 0
    while offset < last:
        if read_u64_le(part, offset) != read_u64_le(text, start + offset):
            return False
        offset += SIZE
    return read_u64_le(part, last) == read_u64_le(text, start + last)
