"""What sccp knows of a value: a constant, a range of several integers that holds unless it is poison, or None."""

from __future__ import annotations

from qedopt.analysis.conditions import MAX_DEPTH
from qedopt.analysis.definedness import never_poison
from qedopt.analysis.range_tracking import range_of
from qedopt.analysis.sources import ALL_LANES
from qedopt.domains.ranges import Range, full
from qedopt.ir import constants
from qedopt.ir.constants import Constant, Poison, Undef
from qedopt.ir.types import Type

Fact = Constant | Range | None


def as_range(fact: Fact, type: Type) -> Range:
    if isinstance(fact, Range):
        return fact
    return full(type.width) if fact is None else range_of(fact, type.width, ALL_LANES, None, MAX_DEPTH)


def from_range(region: Range, type: Type) -> Fact:
    if region.is_full:
        return None
    if region.is_empty():
        return constants.poison(type)
    return constants.integer(type, region.low) if region.is_constant() else region


def _for_undef(fact: Fact) -> Fact:
    """A constant may replace undef, unless a part of it may be poison. No range holds undef."""
    return fact if isinstance(fact, Constant) and never_poison(fact) else None


def join(first: Fact, second: Fact, type: Type) -> Fact:
    """`first` itself, if it covers both."""
    if first is second or isinstance(second, Poison):
        return first
    if first is None or second is None:
        return None
    if isinstance(first, Poison):
        return second
    if isinstance(second, Undef):
        return _for_undef(first)
    if isinstance(first, Undef):
        return _for_undef(second)
    if not type.is_integer:
        return None
    old = as_range(first, type)
    new = as_range(second, type)
    if isinstance(first, Range) and old.includes(new):
        return first
    return from_range(old.union(new), type)
