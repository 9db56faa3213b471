"""Transfer functions against every value at small widths, and against random values at large ones."""

import random
from itertools import product

import pytest
from domains.operations import OPERATIONS, all_known_bits, all_ranges, best_known_bits, outcomes

from qedopt.domains import known_bits, ranges
from qedopt.domains.bits import mask

OPTIMAL = "and or xor add sub shl lshr ashr trunc zext sext icmp umin umax smin smax abs bitreverse".split()
ON_BITS = [pytest.param(operation, id=operation.name) for operation in OPERATIONS if operation.on_bits]
ON_RANGES = [pytest.param(operation, id=operation.name) for operation in OPERATIONS if operation.on_ranges]


def narrowest(operation):
    return 2 if operation.name.startswith("trunc") else 1


@pytest.mark.parametrize("operation", ON_BITS)
def test_known_bits_exhaustively(operation):
    optimal = operation.name.split()[0] in OPTIMAL
    widest = {1: 6, 2: 3 if operation.name.startswith("icmp") else 4, 3: 3}[operation.arity]
    for width in range(narrowest(operation), widest + 1):
        for operands, results in outcomes(operation, width, all_known_bits):
            known = operation.on_bits(*operands)
            assert known == known_bits.from_masks(operation.result_width(width), known.zero, known.one), operands
            assert not known.zero & known.one, operands
            if results:
                best = best_known_bits(known.width, results)
                assert (known if optimal else known.either(best)) == (best if optimal else known), operands


@pytest.mark.parametrize("operation", ON_RANGES)
def test_ranges_exhaustively(operation):
    for width in range(narrowest(operation), 6 - operation.arity):
        for operands, results in outcomes(operation, width, all_ranges):
            region = operation.on_ranges(*operands)
            assert region.width == operation.result_width(width)
            assert all(map(region.contains, results)), operands


@pytest.mark.parametrize("operation", ON_RANGES)
def test_an_empty_operand_gives_a_well_formed_range(operation):
    for other, _ in [(ranges.empty(3), []), *all_ranges(3)]:
        for operands in ([ranges.empty(3), other], [other, ranges.empty(3)]):
            region = operation.on_ranges(*operands[: operation.arity])
            assert region == ranges.interval(operation.result_width(3), region.low, region.high)


@pytest.mark.parametrize("operation", OPERATIONS, ids=lambda operation: operation.name)
def test_wide_values(operation):
    generator = random.Random(operation.name)

    def draw(width):
        magnitude = generator.getrandbits(generator.choice([0, 2, 5, width // 2, width]))
        return (generator.choice([0, 0, 1 << (width - 1)]) + generator.choice([1, 1, -1]) * magnitude) & mask(width)

    for width in [7, 32, 63, 64, 65, 300] * 30:
        values = [draw(width) for _ in range(operation.arity)]
        result = operation.concrete(width, *values)
        if result is None:
            continue
        if operation.on_bits:
            hidden = [(value, draw(width)) for value in values]
            operands = [known_bits.from_masks(width, ~value & ~free, value & ~free) for value, free in hidden]
            assert operation.on_bits(*operands).contains(int(result)), operands
        if operation.on_ranges:
            operands = [ranges.interval(width, value - draw(width), value + draw(width)) for value in values]
            assert operation.on_ranges(*operands).contains(int(result)), operands


@pytest.mark.parametrize("operation", [each for each in ON_BITS if each.id[:4] in ("add ", "sub ")])
def test_flagged_sums_stay_optimal_where_their_shortcuts_apply(operation):
    generator = random.Random(operation.name)
    for _ in range(1500):
        operands, members = zip(*generator.choices(all_known_bits(6), k=2), strict=True)
        results = {operation.concrete(6, *values) for values in product(*members)} - {None}
        if results:
            assert operation.on_bits(*operands) == best_known_bits(6, results), operands
