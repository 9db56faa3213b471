"""Ranges, known bits and compare regions as sets, against Python's sets."""

from itertools import product

import pytest
from domains.operations import all_known_bits, all_ranges, best_known_bits, best_range_size

from qedopt.domains import known_bits, known_transfer, predicates, ranges, regions
from qedopt.domains.bits import reverse_groups, sign_bits, signed

WIDTHS = pytest.mark.parametrize("width", [1, 2, 3])


def members(region):
    return {value for value in range(1 << region.width) if region.contains(value)}


def with_empty(width):
    return [(ranges.empty(width), []), *all_ranges(width)]


@WIDTHS
def test_bounds_and_sign_bits(width):
    for abstract, values in all_ranges(width) + all_known_bits(width):
        as_signed = [signed(value, width) for value in values]
        assert members(abstract) == set(values)
        assert (abstract.unsigned_min(), abstract.unsigned_max()) == (min(values), max(values))
        assert (abstract.signed_min(), abstract.signed_max()) == (min(as_signed), max(as_signed))
        assert abstract.is_non_negative() == (min(as_signed) >= 0)
        assert abstract.is_negative() == (max(as_signed) < 0)
        assert abstract.is_constant() == (len(values) == 1)
        assert abstract.sign_bits() == min(sign_bits(value, width) for value in values)


@WIDTHS
def test_set_operations_are_the_best_possible(width):
    for (left, first), (right, second) in product(with_empty(width), repeat=2):
        common, either = set(first) & set(second), set(first) | set(second)
        assert left.includes(right) == (set(second) <= set(first))
        assert left.overlaps(right) == bool(common)
        for expected, cover, exact in [
            (common, left.intersection(right), left.exact_intersection(right)),
            (either, left.union(right), left.exact_union(right)),
        ]:
            assert members(cover) >= expected
            assert cover.size() == (best_range_size(width, expected) if expected else 0)
            assert exact == (cover if cover.size() == len(expected) else None)


@WIDTHS
def test_conversions(width):
    for region, values in all_ranges(width):
        assert known_bits.from_range(region) == best_known_bits(width, values)
        assert ranges.half_open(width, region.lower, region.upper) == region
        assert sorted(value for piece in region.pieces() for value in members(piece)) == sorted(values)
        for known, others in all_known_bits(width):
            assert members(known.within(region)) >= set(values) & set(others)
    for (known, values), is_signed in product(all_known_bits(width), [False, True]):
        assert members(known.to_range(is_signed)) >= set(values)
        assert known_bits.from_range(known.to_range(is_signed)).either(known).sign_bits() == known.sign_bits()


@WIDTHS
def test_regions(width):
    everything = range(1 << width)
    for region, values in with_empty(width):
        predicate, constant, offset = regions.as_compare(region)
        tested = {x for x in everything if predicates.holds(predicate, (x + offset) % (1 << width), constant, width)}
        assert tested == set(values)
        for predicate in predicates.ICMP_BY_NAME.values():
            for function, quantifier in [(regions.allowed_region, any), (regions.satisfying_region, all)]:
                expected = {
                    x for x in everything if quantifier(predicates.holds(predicate, x, y, width) for y in values)
                }
                assert members(function(predicate, region)) == expected


def test_text():
    assert str(known_bits.from_masks(4, 0b1000, 0b0001)) == "0??1"
    assert str(regions.exact_region(predicates.SLT, 5, 8)) == "[-128,5)"
    assert (str(ranges.full(8)), str(ranges.empty(8))) == ("full-set", "empty-set")


def test_bytes_swap():
    assert known_transfer.reverse(known_bits.from_masks(16, 0xF000, 0x0001), 8) == known_bits.from_masks(
        16, 0xF0, 0x100
    )


@pytest.mark.parametrize(("width", "group"), [(129, 1), (1001, 1), (136, 8), (1000, 200), (1 << 23, 8)])
def test_reversing_wide_values(width, group):
    value = int.from_bytes(bytes(range(7, 256)) * (width // 1000 + 1), "big") & (1 << width) - 1
    digits = f"{value:0{width}b}"
    expected = "".join(digits[start : start + group] for start in range(width - group, -1, -group))
    assert f"{reverse_groups(value, width, group):0{width}b}" == expected


def test_the_text_of_a_range_too_wide_for_decimal():
    assert str(ranges.interval(20000, 0, (1 << 19000) - 1)) == f"[0,{1 << 19000:#x})"
