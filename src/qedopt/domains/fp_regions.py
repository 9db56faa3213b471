"""The classes in which a floating-point compare may hold. `mode` is the denormal mode of its inputs."""

from __future__ import annotations

from qedopt.domains import fp_classes as fc
from qedopt.domains.predicates import EQUAL, FCMP_UNO, GREATER, LESS
from qedopt.softfloat.formats import Format


def _below(classes: int) -> int:
    """The classes with a number less than some number of these."""
    found = fc.at_most(classes)
    if classes & fc.POSITIVE_INFINITY:
        return found & ~fc.POSITIVE_INFINITY
    if classes & (fc.POSITIVE_SUBNORMAL | fc.POSITIVE_NORMAL):
        return found
    return found & ~fc.ZERO if classes & fc.FINITE else 0


def _chosen(predicate: int, less: int, equal: int, greater: int, mode: int) -> int:
    found = fc.NAN if predicate & FCMP_UNO else 0
    if predicate & LESS:
        found |= less
    if predicate & EQUAL:
        found |= fc.with_either_zero(equal)
    if predicate & GREATER:
        found |= greater
    if mode & fc.KEEP == 0:
        found &= ~fc.SUBNORMAL
    return found | fc.SUBNORMAL if mode != fc.KEEP and found & fc.ZERO else found


def satisfying(predicate: int, others: int, mode: int) -> int:
    """The classes with an x such that `x PREDICATE y` for some y in `others`."""
    if others & fc.NAN and predicate & FCMP_UNO:
        return fc.ALL
    others = fc.flushed(others, mode) & fc.NUMBER
    if others == 0:
        return 0
    return _chosen(predicate, _below(others), others, fc.negated(_below(fc.negated(others))), mode)


def satisfying_constant(predicate: int, format: Format, bits: int, mode: int) -> int:
    """The classes with an x such that `x PREDICATE bits`. A constant at the end of its class splits no class."""
    own = fc.of_bits(format, bits)
    if own & (fc.NORMAL | fc.SUBNORMAL if mode == fc.KEEP else fc.NORMAL) == 0:
        return satisfying(predicate, own, mode)
    magnitude = format.canonical(bits) & format.magnitude_mask
    least, greatest = fc.extremes(format, fc.magnitudes(own))
    is_negative = own & fc.SIGN_SET != 0
    less = fc.at_most(own)
    if magnitude == (greatest if is_negative else least):
        less &= ~own
    greater = fc.at_least(own)
    if magnitude == (least if is_negative else greatest):
        greater &= ~own
    return _chosen(predicate, less, own, greater, mode)


def satisfying_itself(predicate: int) -> int:
    """The classes in which `x PREDICATE x`."""
    return (fc.NUMBER if predicate & EQUAL else 0) | (fc.NAN if predicate & FCMP_UNO else 0)
