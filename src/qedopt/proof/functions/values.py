"""Values of any type as flat tuples of lanes, and how undef lives in them.

A term with undef variables stands for the set of all the values that they can give it. Two uses of such a set are
independent, so operands are made `separate` before they are combined.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Final

from qedopt.ir import types
from qedopt.ir.layout import DataLayout
from qedopt.ir.types import Type
from qedopt.proof.semantics.lanes import Lane, UnsupportedError, choose_lane
from qedopt.proof.smt import terms as t
from qedopt.proof.smt.table import Term
from qedopt.proof.smt.walk import rename_undefs

Lanes = tuple[Lane, ...]

_MOST_LANES: Final = 2048
_MOST_UNDEFS: Final = 512
_WIDEST: Final = 1 << 16


def lane_types(type: Type) -> list[Type]:
    """The scalars in a type, in order. A scalable vector is taken at vscale 1."""
    if type.kind <= types.POINTER:
        if type.width > _WIDEST:
            raise UnsupportedError(f"{type} is too wide")
        return [type]
    if type is types.VOID:
        return []
    if type.kind == types.STRUCT:
        return [scalar for member in type.members for scalar in lane_types(member)]
    if type.kind not in (types.VECTOR, types.ARRAY):
        raise UnsupportedError(f"the type {type} is not modelled")
    element = lane_types(type.element)
    if len(element) * type.count > _MOST_LANES:
        raise UnsupportedError(f"a value of type {type} is too large")
    return element * type.count


def member_span(type: Type, indices: Iterable[int]) -> slice:
    """The lanes of the member that extractvalue would name."""
    start = 0
    for index in indices:
        if type.kind == types.STRUCT:
            start += sum(len(lane_types(member)) for member in type.members[:index])
        else:
            start += index * len(lane_types(type.element))
        type = type.member(index)
    return slice(start, start + len(lane_types(type)))


def width_of(scalar: Type, layout: DataLayout) -> int:
    if scalar.kind != types.POINTER:
        return scalar.width
    width = layout.pointer_width(scalar.address_space)
    if width != layout.pointer_width(0) or width != layout.index_width(scalar.address_space):
        raise UnsupportedError("pointers of several widths, or wider than their index, are not modelled")
    return width


def undefs_in(lanes: Iterable[Lane]) -> list[Term]:
    found: set[Term] = set()
    for bits, poison, provenance in lanes:
        if bits.undefs or poison.undefs or provenance.undefs:
            found.update(bits.undefs, poison.undefs, provenance.undefs)
    return sorted(found, key=t.by_number) if found else []


def renamed(lanes: Lanes, replacement: Callable[[Term], Term]) -> Lanes:
    """With each undef variable replaced."""
    done = {variable: replacement(variable) for variable in undefs_in(lanes)}
    return tuple(Lane(*(rename_undefs(term, done) for term in lane)) for lane in lanes) if done else lanes


def separate(values: Sequence[Lanes]) -> list[Lanes]:
    """The same values, renamed so that no two share an undef variable."""
    taken: set[Term] = set()
    result = []
    for value in values:
        own = undefs_in(value)
        if own:
            names = {variable: variable for variable in own}
            clashes = [variable for variable in own if variable in taken]
            taken.update(own)
            for variable in clashes:
                while names[variable] in taken:
                    names[variable] = t.undef(names[variable], variable.width)
                taken.add(names[variable])
            if len(taken) > _MOST_UNDEFS:
                raise UnsupportedError("too many uses of undef")
            value = renamed(value, names.__getitem__) if clashes else value
        result.append(value)
    return result


def merged_lane(condition: Term, then: Lane, otherwise: Lane) -> Lane:
    """A choice at a join. It is boxed, so that a query about later code need not look into earlier code."""
    if then == otherwise:
        return then
    bits, poison, provenance = (t.ite(condition, *arms) for arms in zip(then, otherwise, strict=True))
    return Lane(
        bits if then.bits is otherwise.bits else t.box(bits),
        poison if then.poison is otherwise.poison else t.box(poison),
        provenance,
    )


def choose_lanes(condition: Term, then: Lanes, otherwise: Lanes) -> Lanes:
    return tuple(choose_lane(condition, *arms) for arms in zip(then, otherwise, strict=True))


def refinement(source: Lane, target: Lane) -> Term:
    """May `target` stand in for a `source` that is not poison? A pointer whose address is null is the null pointer."""
    reaches = t.or_(t.eq(source.provenance, target.provenance), t.is_zero(source.provenance), t.is_zero(source.bits))
    return t.and_(t.not_(target.poison), t.eq(source.bits, target.bits), reaches)


def leaves(provenance: Term) -> list[Term]:
    """The provenances that a choice among them may give."""
    if provenance.op != "ite":
        return [provenance]
    found: dict[Term, None] = {}
    pending = [provenance]
    while pending:
        term = pending.pop()
        if term not in found:
            found[term] = None
            if term.op == "ite":
                pending += term.arguments[1:]
    return [term for term in found if term.op != "ite"]
