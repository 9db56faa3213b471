"""The types at which a rule is proved. A typing gives a lane type to each of the rule's type classes."""

from __future__ import annotations

import itertools
import math
import random
from collections.abc import Iterable
from functools import cache
from typing import Final

from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir import types
from qedopt.ir.types import Type
from qedopt.rewrite import operations, syntax, vocabulary
from qedopt.rewrite.conditions import float_literal
from qedopt.rewrite.syntax import Node, Rule, TypeClass

Typing = dict[TypeClass, Type]
# An operation, and the places in `Rule.types` of its result and its first operand.
_Link = tuple[int, int, int]
_Row = tuple[Type, ...]

_SMALL_WIDTH: Final = 8
_WIDTHS: Final = (*range(1, _SMALL_WIDTH + 1), 13, 16, 32, 64, 128, 256)
_FORMATS: Final = (types.HALF, types.FLOAT, types.DOUBLE, types.BFLOAT, types.X86_FP80, types.FP128)
# A literal up to this may be a width in disguise. A shift amount may be one whatever its size.
_MOST_PLAIN_LITERAL: Final = 300
# How many typings a rule gets where widths mix: small ones, and others.
_MOST_SMALL: Final = 36
_MOST_LARGE: Final = 16
_MOST_ROWS: Final = 4000
_WIDTH_WORDS: Final = (vocabulary.WIDTH, vocabulary.WIDTH_OF)


def nodes_of(rule: Rule) -> list[Node]:
    return rule.pattern.walk() + rule.result.walk() + ([] if rule.condition is None else rule.condition.walk())


def typings_of(rule: Rule) -> list[Typing]:
    """Those that the matcher accepts, the small ones first."""
    nodes = nodes_of(rule)
    place = {type: index for index, type in enumerate(rule.types)}
    links = {
        (node.operation, place[node.type], place[node.children[0].type])
        for node in nodes
        if node.kind == syntax.OPERATION
    }
    mixes = any(_mixes_widths(node) for node in nodes)
    widths = sorted({*_WIDTHS, *_special_widths(nodes)})
    columns = tuple(tuple(_candidates(type, widths, nodes)) for type in rule.types)
    return [dict(zip(rule.types, row, strict=True)) for row in _rows(columns, tuple(sorted(links)), mixes)]


def is_small(rule: Rule, typing: Typing) -> bool:
    return all(_is_small(typing[type]) for type in rule.types if type.fixed is None)


def label(rule: Rule, typing: Typing) -> str:
    """`i8`, or `i32/i8` for a rule with two types to choose, in the order that the pattern first has them."""
    free = [typing[type].text for type in rule.types if type.fixed is None]
    return "/".join(free or [typing[rule.pattern.type].text])


def summary(labels: Iterable[str]) -> str:
    """`i1-i8, i13, half`, with the count of combinations where types mix."""
    distinct = set(labels)
    names = {name for text in distinct for name in text.split("/")}
    widths = sorted(int(name[1:]) for name in names if name[0] == "i")
    runs = [[width for _, width in run] for _, run in itertools.groupby(enumerate(widths), lambda p: p[1] - p[0])]
    parts = [f"i{run[0]}-i{run[-1]}" if len(run) > 1 else f"i{run[0]}" for run in runs]
    parts += [type.text for type in (*_FORMATS, types.PTR) if type.text in names]
    mixed = any("/" in text for text in distinct)
    return ", ".join(parts) + (f" in {len(distinct)} combinations" if mixed else "")


def may_be_fast(node: Node, type: Type) -> bool:
    """Can this operation, with this result, have fast-math flags?"""
    return node.operation == op.FCMP or type.is_floating


def _is_small(type: Type) -> bool:
    return type is types.HALF or (not type.is_floating and type.width <= _SMALL_WIDTH)


def _mixes_widths(node: Node) -> bool:
    if node.kind == syntax.OPERATION:
        return node.children[0].type is not node.type and node.type.fixed is None
    if node.kind != syntax.FUNCTION:
        return False
    return node.operation in (vocabulary.ZEXT, vocabulary.SEXT, vocabulary.TRUNC, vocabulary.WIDTH_OF)


def _special_widths(nodes: list[Node]) -> set[int]:
    """The widths on either side of each literal, taken as a width and as a bit pattern."""
    found: set[int] = set()
    for node in nodes:
        is_operation = node.kind == syntax.OPERATION
        if is_operation and node.operation == op.BITCAST:
            found.add(types.X86_FP80.width)
        beside_width = any(part.kind == syntax.FUNCTION and part.operation in _WIDTH_WORDS for part in node.children)
        is_shift = op.is_shift(node.operation) if is_operation else vocabulary.SHL <= node.operation <= vocabulary.ASHR
        for child in node.children:
            if child.kind == syntax.INTEGER and (child.type.fixed is None or beside_width):
                size = abs(child.number)
                found |= {size.bit_length(), size.bit_length() + 1}
                if size <= _MOST_PLAIN_LITERAL or beside_width or (is_shift and child is node.children[-1]):
                    found |= {size - 1, size, size + 1} if beside_width else {size, size + 1}
    return {width for width in found if 0 < width <= types.MAX_INTEGER_WIDTH}


def _candidates(wanted: TypeClass, widths: list[int], nodes: list[Node]) -> list[Type]:
    found = [types.integer(width) for width in widths if width >= wanted.min_width and wanted.kinds & syntax.INTEGERS]
    found += _FORMATS if wanted.kinds & syntax.FLOATS else []
    found += [types.PTR] if wanted.kinds & syntax.POINTERS else []
    own = [node for node in nodes if node.type is wanted]
    return [type for type in ([wanted.fixed] if wanted.fixed else found) if all(_suits(node, type) for node in own)]


def _suits(node: Node, type: Type) -> bool:
    if node.kind == syntax.FLOAT and node.binds:
        return float_literal(node, type) >= 0
    return node.required_flags & fl.FAST == 0 or may_be_fast(node, type)


def _cost(row: _Row) -> tuple[bool, int, int]:
    """A first counterexample at i4 is easier to read than one at i1."""
    sizes = [100 * _FORMATS.index(type) + 5 if type.is_floating else type.width for type in row]
    return 4 not in sizes or max(sizes) > _SMALL_WIDTH, max(sizes), sum(sizes)


@cache
def _rows(columns: tuple[_Row, ...], links: tuple[_Link, ...], mixes: bool) -> list[_Row]:
    small = tuple(column if len(column) == 1 else tuple(filter(_is_small, column)) for column in columns)
    first = _cover(_well_typed(small, links), _MOST_SMALL if mixes else 0, set())
    larger = [row for row in _well_typed(columns, links) if not all(map(tuple.__contains__, small, row))]
    second = _cover(larger, _MOST_LARGE if mixes else 0, {feature for row in first for feature in _features(row)})
    return sorted(first, key=_cost) + sorted(second, key=_cost)


def _well_typed(columns: tuple[_Row, ...], links: tuple[_Link, ...]) -> list[_Row]:
    """In a fixed, random order."""
    generator = random.Random(0)
    if math.prod(map(len, columns)) <= _MOST_ROWS:
        rows = list(itertools.product(*columns))
        generator.shuffle(rows)
    else:
        rows = [_random_row(columns, generator) for _ in range(_MOST_ROWS)]
    return [
        row
        for row in dict.fromkeys(rows)
        if all(operations.widths_agree(operation, row[result], row[operand]) for operation, result, operand in links)
    ]


def _random_row(columns: tuple[_Row, ...], generator: random.Random) -> _Row:
    """Equal widths are made likely, since bit casts need them."""
    row: list[Type] = []
    for column in columns:
        alike = [type for type in column if any(type.width == earlier.width for earlier in row)]
        row.append(generator.choice(alike if alike and generator.random() < 0.3 else column))
    return tuple(row)


def _features(row: _Row) -> set[object]:
    """What a set of typings should show: each type in each place, and each two places near and far, either way."""
    found: set[object] = set(enumerate(row))
    for (first, left), (second, right) in itertools.permutations(enumerate(row), 2):
        if left.is_floating and right.is_floating:
            found.add((first, second, left, right))
        elif left.width >= right.width > 0:
            # Far enough apart that the narrower type cannot hold the width of the wider.
            is_far = left.width >> min(right.width, 32) > 0
            found.add((first, second, min(left.width // right.width, 3), left is right, is_far, right.width > 1))
    return found


def _cover(rows: list[_Row], wanted: int, seen: set[object]) -> list[_Row]:
    """Rows that show every feature not yet seen, and then others until there are as many as wanted."""
    chosen: dict[_Row, None] = {}
    pending = {row: _features(row) - seen for row in rows}
    while pending:
        best = max(pending, key=lambda row: len(pending[row]))
        shown = pending[best]
        if shown:
            chosen[best] = None
        pending = {row: rest for row, features in pending.items() if (rest := features - shown)}
    for row in rows:
        if len(chosen) < wanted:
            chosen[row] = None
    return list(chosen)
