"""A compare of an entry of a constant table is a test of the index, if the matching entries form a simple pattern."""

from __future__ import annotations

from typing import Final, cast

from qedopt.analysis.patterns import as_operation
from qedopt.analysis.pointers import split_pointer
from qedopt.domains import predicates
from qedopt.domains.bits import mask, trailing_zeros
from qedopt.evaluate.fold_loads import load_from_constant
from qedopt.evaluate.folding import fold_with
from qedopt.ir import constants, types
from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir.builder import Builder
from qedopt.ir.constants import Constant
from qedopt.ir.globals import GlobalVariable
from qedopt.ir.instruction import Instruction
from qedopt.ir.layout import DataLayout
from qedopt.ir.types import Type
from qedopt.ir.values import Value
from qedopt.passes.simplify.pointers import stride_of
from qedopt.passes.worklist import Worklist

_MAX_ENTRIES: Final = 1024
_MAX_BITS: Final = 64
# Two separate entries make this many changes between false and true.
_MAX_CHANGES: Final = 4


def combine_table_compare(worklist: Worklist, compare: Instruction) -> Value | None:
    load = compare.inputs[0]
    if not isinstance(load, Instruction) or not compare.inputs[1].is_constant:
        return None
    tested = load
    if load.opcode == op.AND and load.use_count == 1 and load.inputs[1].is_constant:
        load = load.inputs[0]
    if not isinstance(load, Instruction) or load.opcode != op.LOAD or not load.is_simple or load.type.is_vector:
        return None
    layout = worklist.layout
    row, column = split_pointer(load.inputs[0], layout)
    gep = as_operation(row, op.GETELEMENTPTR)
    if gep is None or not gep.inputs[0].is_constant:
        return None
    table, start = split_pointer(gep.inputs[0], layout)
    contents = table.definitive_initializer() if isinstance(table, GlobalVariable) and table.is_read_only else None
    stride = stride_of(gep)
    index = gep.inputs[1]
    start += column
    if contents is None or not 0 <= start < stride or index.type is not layout.index_type(gep.type):
        return None
    steps = [compare] if tested is load else [tested, compare]
    may_wrap = gep.flags & (fl.NUSW | fl.NUW) == 0
    count = (layout.size(contents.type) - layout.store_size(load.type) - start) // stride + 1
    if not 0 < count <= _MAX_ENTRIES or count >> index.type.width - 1 or (may_wrap and stride.bit_count() != 1):
        return None
    matches = _matching_entries(contents, range(start, start + count * stride, stride), load.type, steps, worklist)
    if matches < 0:
        return None
    builder = worklist.builder(compare)
    if may_wrap and stride > 1:
        kept = mask(index.type.width - trailing_zeros(stride, index.type.width))
        index = builder.binary(op.AND, index, constants.integer(index.type, kept))
    test = _test_index(builder, index, matches, count, load.use_count == 1)
    return None if test is None else worklist.did("compare a table entry", test)


def _matching_entries(table: Constant, offsets: range, type: Type, steps: list[Instruction], worklist: Worklist) -> int:
    """A bit for each entry that passes the test, or -1. Programs put the same question to a table again and again."""
    if steps[-1].opcode == op.FCMP:
        return _try_entries(table, offsets, type, steps, worklist.layout)
    if worklist.context.state is None:
        worklist.context.state = {}
    known = cast("dict[object, int]", worklist.context.state)
    key = (table, offsets, worklist.layout, *[(step.predicate, step.flags, step.inputs[1]) for step in steps])
    if key not in known:
        known[key] = _try_entries(table, offsets, type, steps, worklist.layout)
    return known[key]


def _try_entries(table: Constant, offsets: range, type: Type, steps: list[Instruction], layout: DataLayout) -> int:
    matches = 0
    for entry, offset in enumerate(offsets):
        value = load_from_constant(type, table, offset, layout)
        for step in steps:
            right = step.inputs[1]
            value = fold_with(step, [value, right]) if value is not None and isinstance(right, Constant) else None
        if value is None or (value is not constants.TRUE and value is not constants.FALSE):
            return -1
        if value is constants.TRUE:
            matches |= 1 << entry
        if len(offsets) > _MAX_BITS and (matches ^ matches << 1).bit_count() > _MAX_CHANGES + 2:
            return -1
    return matches


def _test_index(builder: Builder, index: Value, matches: int, count: int, may_grow: bool) -> Value | None:
    """Is the index, which is below `count`, that of a bit in `matches`?"""
    type = index.type
    for truth in [True, False]:
        chosen = matches if truth else matches ^ mask(count)
        if chosen == 0:
            return constants.boolean(types.I1, not truth)
        if chosen.bit_count() == 1:
            only = constants.integer(type, chosen.bit_length() - 1)
            return builder.compare(predicates.EQ if truth else predicates.NE, index, only)
    if not may_grow:
        return None
    for truth in [True, False]:
        chosen = matches if truth else matches ^ mask(count)
        first = trailing_zeros(chosen, count)
        if chosen >> first == mask(chosen.bit_count()):
            moved = builder.binary(op.ADD, index, constants.integer(type, -first))
            length = constants.integer(type, chosen.bit_count())
            return builder.compare(predicates.ULT if truth else predicates.UGE, moved, length)
        if chosen.bit_count() == 2:
            predicate = predicates.EQ if truth else predicates.NE
            low = builder.compare(predicate, index, constants.integer(type, first))
            high = builder.compare(predicate, index, constants.integer(type, chosen.bit_length() - 1))
            return builder.binary(op.OR if truth else op.AND, low, high)
    if count > min(type.width, _MAX_BITS):
        return None
    return builder.cast(op.TRUNC, builder.binary(op.LSHR, constants.integer(type, matches), index), types.I1)
