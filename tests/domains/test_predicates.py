"""Predicates against what their names say."""

import operator
from itertools import product

import pytest

from qedopt.domains import predicates
from qedopt.domains.bits import signed

PAIRS = list(product(range(8), repeat=2))


@pytest.mark.parametrize(("name", "predicate"), predicates.ICMP_BY_NAME.items())
def test_icmp(name, predicate):
    assert predicates.name(predicate) == name
    assert predicates.is_signed(predicate) == name.startswith("s")
    assert predicates.is_unsigned(predicate) == name.startswith("u")
    assert predicates.is_equality(predicate) == (len(name) == 2)
    read = (lambda value: signed(value, 3)) if name[0] == "s" else int
    for left, right in PAIRS:
        expected = getattr(operator, name[-2:])(read(left), read(right))
        assert predicates.holds(predicate, left, right, 3) == expected
        assert predicates.holds(predicates.inverse(predicate), left, right, 3) != expected
        assert predicates.holds(predicates.swapped(predicate), right, left, 3) == expected


@pytest.mark.parametrize("table", [predicates.ICMP_BY_NAME, predicates.FCMP_BY_NAME])
def test_strictness_and_swapping_follow_the_names(table):
    for name, predicate in table.items():
        ordering = name[-2:] in ("lt", "le", "gt", "ge")
        assert predicates.is_strict(predicate) == (name[-2:] in ("lt", "gt"))
        assert predicates.name(predicates.strict(predicate)) == (name[:-1] + "t" if ordering else name)
        assert predicates.name(predicates.non_strict(predicate)) == (name[:-1] + "e" if ordering else name)
        mirrored = name.translate(str.maketrans("lg", "gl"))
        assert predicates.name(predicates.swapped(predicate)) == (mirrored if ordering else name)


def test_signedness_changes():
    assert predicates.to_signed(predicates.ULE) == predicates.SLE
    assert predicates.to_unsigned(predicates.SGT) == predicates.UGT
    assert predicates.to_signed(predicates.NE) == predicates.NE
