"""What the world outside sees of a function: its calls, its volatile and atomic accesses, and how it ends.

The clock counts these events. What the world does in answer is a function of the clock alone, so two functions get the
same answers. One refines the other if each of its events refines the other's event of the same time.
"""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Final, NamedTuple

from qedopt.ir import attributes
from qedopt.ir.instruction import Instruction
from qedopt.ir.types import Type
from qedopt.proof.functions.contents import Contents, Place, foreign, is_local, numbered
from qedopt.proof.functions.objects import Objects
from qedopt.proof.functions.values import Lanes
from qedopt.proof.semantics.lanes import PROVENANCE_WIDTH, Lane
from qedopt.proof.smt import terms as t
from qedopt.proof.smt.table import Term

RETURN: Final = "returns"
UNWIND: Final = "unwinds"
HANG: Final = "never ends"
LOOP: Final = "enters a loop"


class View(NamedTuple):
    """The memory that an observer can read."""

    contents: Contents
    # The local objects among it.
    escaped: frozenset[int]
    last_free: Term
    # The only objects that count, if not all do.
    only: tuple[Term, ...] | None = None
    # The local objects that are compared, though the observer is not allowed to read them.
    unreadable: frozenset[int] = frozenset()


class Effects(NamedTuple):
    """What a callee may do."""

    # As in the `memory` attribute.
    memory: int = attributes.ANY_MEMORY
    # For each lane of the arguments, READ and WRITE, and whether the pointer may be kept.
    accesses: tuple[int, ...] = ()
    captures: tuple[bool, ...] = ()
    frees: bool = True
    # The attributes that promise something more, which is not checked.
    promises: frozenset[str] = frozenset()

    def allows(self, other: Effects) -> bool:
        """Does it promise no more than the other?"""
        pairs = zip((other.memory, *other.accesses), (self.memory, *self.accesses), strict=True)
        return self.promises <= other.promises and not any(theirs & ~ours for theirs, ours in pairs)


@dataclass(eq=False)
class Event:
    # Only events with equal keys can match.
    key: Hashable
    # For people: "calls @f".
    action: str
    guard: Term
    clock: Term
    # The least and the most that the clock can be.
    span: tuple[int, int]
    instruction: Instruction | None
    lanes: Lanes = ()
    types: tuple[Type, ...] = ()
    view: View | None = None
    # The address that is called.
    callee: Lane | None = None
    effects: Effects = Effects()  # noqa: RUF009 - it is immutable

    @property
    def sees_all(self) -> bool:
        return self.view is not None and self.view.only is None

    def under(self, guard: Term) -> Event:
        return replace(self, guard=guard)

    def may_coincide(self, other: Event) -> bool:
        overlap = self.span[0] <= other.span[1] and other.span[0] <= self.span[1]
        return overlap and t.eq(self.clock, other.clock) is not t.FALSE


class Trace:
    """Records what a function does. A subclass may answer with something equivalent, to go on with instead."""

    def __init__(self) -> None:
        self.events: list[Event] = []
        # Calls that change nothing, and so take no time.
        self.quiet: list[Event] = []
        # Values that a rewrite tends to keep, by their guard and their role.
        self.anchors: dict[tuple[Term, Hashable], dict[Lanes, None]] = {}

    def event(self, event: Event) -> Event:
        self.events.append(event)
        return event

    def quiet_call(self, event: Event) -> Event:
        self.quiet.append(event)
        return event

    def anchor(self, guard: Term, role: Hashable, lanes: Lanes) -> Lanes:
        self.anchors.setdefault((guard, role), {})[lanes] = None
        return lanes


def any_place(objects: Objects, name: Hashable, source: View, target: View) -> tuple[Place, Term]:
    """An arbitrary place, and whether it counts in a comparison of the two views."""
    escaped = source.escaped & target.escaped
    address = t.variable(("place", name, "address"), objects.width)
    if source.only is not None and len(source.only) == 1:
        provenance = source.only[0]
    else:
        provenance = foreign(t.variable(("place", name, "object"), PROVENANCE_WIDTH), escaped)
    counts = [t.or_(t.not_(is_local(provenance)), *(t.eq(provenance, numbered(number)) for number in sorted(escaped)))]
    if source.only is not None:
        counts.append(t.or_(*(t.eq(provenance, allowed) for allowed in source.only)))
    if not provenance.is_constant:
        counts.append(t.ult(source.last_free, objects.death(provenance)))
    return Place(provenance, address), t.and_(*counts)
