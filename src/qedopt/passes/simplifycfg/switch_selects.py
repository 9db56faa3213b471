"""A switch that only chooses among two or three values for a phi becomes compares and selects."""

from __future__ import annotations

from typing import Final, final

from qedopt.analysis.bit_tracking import known_bits
from qedopt.domains import bits, predicates, ranges, regions
from qedopt.domains.ranges import Range
from qedopt.ir import constants, types
from qedopt.ir import opcodes as op
from qedopt.ir.block import Block
from qedopt.ir.builder import Builder
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value
from qedopt.passes.simplifycfg import weights
from qedopt.passes.simplifycfg.cases import Cases
from qedopt.passes.simplifycfg.editor import Editor, forwarding_target, is_dead_end

_MAX_SELECTS: Final = 2


def contiguous_run(numbers: list[int], width: int) -> Range | None:
    """The range that holds just these numbers, if there is one."""
    members = set(numbers)
    starts = [number for number in numbers if (number - 1) & bits.mask(width) not in members]
    return ranges.interval(width, starts[0], starts[0] + len(numbers) - 1) if len(starts) == 1 else None


def in_run(builder: Builder, value: Value, run: Range) -> Value:
    predicate, bound, offset = regions.as_compare(run)
    if offset:
        value = builder.binary(op.ADD, value, constants.integer(value.type, offset), 0, "switch.offset")
    return builder.compare(predicate, value, constants.integer(value.type, bound), 0, "switch.selectcmp")


@final
class _Pattern:
    """The numbers that, less `offset`, have the bits of `wanted` wherever `mask` has a one."""

    def __init__(self, offset: int, mask: int, wanted: int) -> None:
        self.offset = offset
        self.mask = mask
        self.wanted = wanted


def _pattern(numbers: list[int], offset: int, width: int, fixed: int) -> _Pattern | None:
    """The bits of `fixed` are the same in every value, so they need no test."""
    shifted = [(number - offset) & bits.mask(width) for number in numbers]
    varying = 0
    for number in shifted:
        varying |= number ^ shifted[0]
    if bits.bit(varying.bit_count()) != len(numbers):
        return None
    mask = bits.mask(width) & ~varying & ~fixed
    return _Pattern(offset, mask, shifted[0] & mask)


def _membership(switch: Instruction, numbers: list[int]) -> Value | None:
    """A short test of whether the switch's value is one of the numbers, or None."""
    value = switch.inputs[0]
    type = value.type
    builder = Builder(switch)
    run = contiguous_run(numbers, type.width)
    if run is not None and (len(numbers) == 1 or regions.as_compare(run)[2] == 0):
        return in_run(builder, value, run)
    known = known_bits(value, switch)
    pattern = _pattern(numbers, 0, type.width, known.zero | known.one)
    if pattern is None and run is not None:
        return in_run(builder, value, run)
    least = min([bits.signed(number, type.width) for number in numbers])
    pattern = pattern or _pattern(numbers, least, type.width, 0)
    if pattern is not None:
        if pattern.offset:
            value = builder.binary(op.SUB, value, constants.integer(type, pattern.offset))
        value = builder.binary(op.AND, value, constants.integer(type, pattern.mask), 0, "switch.and")
        return builder.compare(predicates.EQ, value, constants.integer(type, pattern.wanted), 0, "switch.selectcmp")
    if len(numbers) != 2:
        return None
    tests = [builder.compare(predicates.EQ, value, constants.integer(type, number)) for number in numbers]
    return builder.binary(op.OR, tests[0], tests[1], 0, "switch.selectcmp")


def convert_switch(editor: Editor, switch: Instruction, cases: Cases) -> bool:
    block = switch.block
    if len(set(cases.targets.values())) > _MAX_SELECTS + 1:
        return False
    groups = cases.groups()
    ways = list(groups) if is_dead_end(cases.default) else [*groups, cases.default]
    if len(ways) > _MAX_SELECTS + 1 or not editor.options.speculate:
        return False
    join = _common_join(ways)
    if join is None:
        return False
    sources = [block if way is join else way for way in ways]
    phis = [phi for phi in join.phis() if len({editor.slots.value(phi, source) for source in sources}) > 1]
    if len(phis) != 1 or phis[0].type.kind == types.SPECIAL:
        return False
    values = {way: editor.slots.value(phis[0], source) for way, source in zip(ways, sources, strict=True)}
    if is_dead_end(cases.default):
        # The way with most cases needs no test.
        ways.sort(key=lambda way: len(groups[way]))
    tested = ways[:-1]
    if len(tested) > 1 and len(groups[tested[0]]) + len(groups[tested[1]]) > 2:
        return False
    result = values[ways[-1]]
    rest = cases.total_weight() - sum([cases.weight(number) for way in tested for number in groups[way]])
    for way in reversed(tested):
        test = _membership(switch, groups[way])
        if test is None:
            return False
        result = Builder(switch).select(test, values[way], result, 0, "switch.select")
        if cases.is_weighted:
            taken = sum([cases.weight(number) for number in groups[way]])
            weights.write(result, [taken, rest])
            rest += taken
    editor.set_terminator(block, Instruction(op.JUMP, types.VOID, [join]), {join: sources[0]})
    phis[0].set_operand(editor.slots.find(phis[0], block), result)
    return True


def _common_join(ways: list[Block]) -> Block | None:
    """The block that each way is, or only jumps to."""
    for join in (ways[0], forwarding_target(ways[0])):
        if join is not None and all(way is join or forwarding_target(way) is join for way in ways):
            return join
    return None
