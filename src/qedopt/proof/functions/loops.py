"""Induction over loops: one run from an arbitrary state at the header stands for every iteration.

What a loop changes is found by guessing that it changes nothing, running it, and trying again with the guesses that
failed given up. In the target, a variable that refines one of the source on entry is guessed to do so always.
"""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Final

from qedopt.analysis.bit_tracking import known_bits
from qedopt.analysis.loops import loop_nest
from qedopt.ir import opcodes as op
from qedopt.ir import types
from qedopt.ir.block import Block
from qedopt.ir.instruction import Instruction
from qedopt.proof.functions import calls
from qedopt.proof.functions.contents import Contents, Unknown, UnknownSets, arbitrary, numbered
from qedopt.proof.functions.events import LOOP, Event, View
from qedopt.proof.functions.execution import Arrival, merged
from qedopt.proof.functions.facts import Facts
from qedopt.proof.functions.following import Follower, NoProofError
from qedopt.proof.functions.shape import Cell
from qedopt.proof.functions.side import Side
from qedopt.proof.functions.state import State
from qedopt.proof.functions.values import Lanes, lane_types, undefs_in
from qedopt.proof.semantics.lanes import Lane
from qedopt.proof.smt import terms as t
from qedopt.proof.smt.table import Term

Variable = Instruction | Cell
# A guess that was given up is its kind and its subject: a variable, the number of a local object, or _SHARED.
Lessons = dict[Block, set[tuple[str, Hashable]]]
_SHARED: Final = "shared"
_WRITTEN: Final = "written"
_UNDEF: Final = "undef"
_ESCAPES: Final = "escapes"
_LIFETIME: Final = "lifetime"
_MOVES: Final = "moves to another object"
_FREES: Final = "frees"
_MOST_PARTNERS: Final = 4


@dataclass
class Loop:
    header: Block
    entry: Arrival
    # At the start of an arbitrary iteration.
    head: State
    variables: list[Variable]
    # The choices that were made before it.
    chosen: frozenset[Term]
    back_edges: list[Arrival] = field(default_factory=list)
    # What is guessed of the source's variables: that they are not poison, and which bits they have.
    invariants: list[tuple[str, Variable, int, int]] = field(default_factory=list)
    # For a loop of the target: the source's loop, and the variables and memory that are taken from it.
    partner: Loop | None = None
    links: dict[Variable, Variable] = field(default_factory=dict)
    shares: set[tuple[str, Hashable]] = field(default_factory=set)


class Loops:
    """The loops of one side."""

    def __init__(self, side: Side, lessons: Lessons, is_thorough: bool = False) -> None:
        self._side = side
        self._lessons = lessons
        self._is_thorough = is_thorough
        self.loops: dict[Block, Loop] = {}

    def repeat(self, header: Block, arrival: Arrival) -> None:
        if header not in self.loops:
            raise NoProofError("a loop has several entries")
        self.loops[header].back_edges.append(arrival)

    def back_edge(self, loop: Loop) -> Arrival | None:
        if len(loop.back_edges) > 1:
            loop.back_edges = [merged(self._side, loop.back_edges)]
        return loop.back_edges[0] if loop.back_edges else None

    def enter(self, header: Block, state: State) -> None:
        side = self._side
        shape = side.shape
        if shape.blocks[0] in shape.loops[header]:
            raise NoProofError("a loop has several entries")
        event = side.trace.event(calls.new_event(side, state, LOOP, LOOP, (), ()))
        side.guard = event.guard
        assigned = (
            cell for block in shape.loops[header] for step in shape.code[block] for cell in shape.assigned_cells(step)
        )
        changed: list[Variable] = [*header.phis(), *side.early.get(header, ()), *assigned]
        variables = [variable for variable in dict.fromkeys(changed) if variable in state.values]
        lessons = self._lessons.setdefault(header, set())
        partner = self._partner(event, state, lessons)
        if partner is not None and _must_progress(header) and not _must_progress(partner.header):
            raise NoProofError("a loop of the target must progress, and that of the source need not")
        self._escape_early(state, variables, lessons)
        chosen = frozenset(side.made.values())
        loop = self.loops[header] = Loop(header, (side.guard, state.copy()), state, variables, chosen, partner=partner)
        if partner is not None and partner.chosen:
            side.chosen_before.append((frozenset(shape.loops[header]), partner.chosen))
        state.tick(event.clock)
        self._forget(loop, state, lessons)
        self._link(loop, state, lessons)
        loop.head = state.copy()
        # The run may stop here, so that nothing in an arbitrary iteration excuses what came before.
        side.narrow(t.apply("iterates", t.BOOLEAN, event.clock))
        if side.is_source:
            self._guess_invariants(loop, lessons)

    def _partner(self, event: Event, state: State, lessons: set[tuple[str, Hashable]]) -> Loop | None:
        return None

    def _link(self, loop: Loop, state: State, lessons: set[tuple[str, Hashable]]) -> None:
        pass

    def _escape_early(self, state: State, variables: list[Variable], lessons: set[tuple[str, Hashable]]) -> None:
        """Arbitrary values and memory cannot point to a private object."""
        state.escape(number for kind, number in lessons if kind == _ESCAPES and isinstance(number, int))
        for variable in variables:
            if (_MOVES, variable) in lessons:
                state.escape(state.pointees(state.values[variable]))
        for kind, number in sorted(lessons, key=str):
            if kind == _WRITTEN and isinstance(number, int) and number not in state.escaped:
                state.escape(state.contents(number).pointees)

    def _forget(self, loop: Loop, state: State, lessons: set[tuple[str, Hashable]]) -> None:
        side = self._side
        for variable in loop.variables:
            old = state.values[variable]
            is_set = (_UNDEF, variable) in lessons or bool(undefs_in(old))
            stays = (_MOVES, variable) not in lessons and bool(state.pointees(old))
            lanes = []
            for index, (scalar, lane) in enumerate(zip(lane_types(variable.type), old, strict=True)):
                name = (loop.header, variable, index)
                loose = [t.undef(name, lane.bits.width)] if is_set else []
                new = arbitrary(name, lane.bits.width, state.escaped if scalar.is_pointer else None, *loose)
                lanes.append(new._replace(provenance=lane.provenance) if stays else new)
            state.values[variable] = tuple(lanes)

        def anything(subject: Hashable, old: Contents) -> Contents:
            kind = UnknownSets if old.has_undef or (_UNDEF, subject) in lessons else Unknown
            return side.histories.make(kind, (loop.header, subject), state.escaped)

        if (_WRITTEN, _SHARED) in lessons:
            state.shared = anything(_SHARED, state.shared)
        if (_FREES, _SHARED) in lessons:
            state.last_free = state.clock
        for kind, number in lessons:
            if kind == _WRITTEN and isinstance(number, int) and number not in state.escaped:
                state.private[number] = anything(number, state.contents(number))
            elif kind == _LIFETIME and isinstance(number, int):
                state.dead[number] = t.variable((loop.header, "dead", number), t.BOOLEAN)

    def learn(self) -> bool:
        """Give up the guesses that the run has shown to be wrong. Were there any?"""
        has_learnt = False
        for header, loop in self.loops.items():
            back = self.back_edge(loop)
            if back is not None:
                lessons = set(self._changes(loop, back[1])) - self._lessons[header]
                self._lessons[header] |= lessons
                has_learnt |= bool(lessons)
        return has_learnt

    def _changes(self, loop: Loop, back: State) -> list[tuple[str, Hashable]]:
        head = loop.head
        found: list[tuple[str, Hashable]] = [(_ESCAPES, number) for number in back.escaped - head.escaped]
        for variable in loop.variables:
            old, new = head.values[variable], back.values[variable]
            if variable in loop.links:
                continue
            if undefs_in(new) and not undefs_in(old):
                found.append((_UNDEF, variable))
            if not head.pointees(old):
                found += [(_ESCAPES, number) for number in back.pointees(new)]
            elif [lane.provenance for lane in old] != [lane.provenance for lane in new]:
                found.append((_MOVES, variable))
        memories: list[tuple[Hashable, Contents, Contents]] = [(_SHARED, head.shared, back.shared)]
        memories += [(number, head.contents(number), contents) for number, contents in back.private.items()]
        for subject, before, after in memories:
            if before is not after and (_WRITTEN, subject) not in loop.shares:
                found.append((_WRITTEN, subject))
                found += [(_UNDEF, subject)] if after.has_undef and not before.has_undef else []
                found += [(_ESCAPES, number) for number in after.pointees - back.escaped]
        found += [
            (_LIFETIME, number) for number, dead in back.dead.items() if dead is not head.dead.get(number, t.FALSE)
        ]
        return found + ([(_FREES, _SHARED)] if back.last_free is not head.last_free else [])

    def _guess_invariants(self, loop: Loop, lessons: set[tuple[str, Hashable]]) -> None:
        for variable in loop.variables:
            if variable.type.kind > types.POINTER or not (self._is_thorough or isinstance(variable, Instruction)):
                continue
            (entry,) = loop.entry[1].values[variable]
            guesses = [("defined", 0, 0)] if self._is_thorough and entry.poison is t.FALSE else []
            if isinstance(variable, Instruction) and not variable.type.is_floating:
                known = known_bits(variable)
                guesses += [("known bits", known.zero | known.one, known.one)] if known.zero | known.one else []
            if variable.type.is_integer and entry.bits.is_constant and t.is_negative(entry.bits) is t.FALSE:
                guesses.append(("not negative", 1 << (entry.bits.width - 1), 0))
            for kind, mask, bits in guesses:
                if (kind, variable) not in lessons:
                    loop.invariants.append((kind, variable, mask, bits))
                    self._side.assume(_invariant(loop.head.values[variable][0], mask, bits))

    def check_invariants(self, facts: Facts) -> bool:
        """Do they all hold? Those that may not are given up."""
        all_hold = True
        for header, loop in self.loops.items():
            arrivals = [arrival for arrival in (loop.entry, self.back_edge(loop)) if arrival is not None]
            for kind, variable, mask, bits in loop.invariants:
                claims = ((guard, _invariant(state.values[variable][0], mask, bits)) for guard, state in arrivals)
                if not all(facts.prove(guard, claim, is_guess=True) for guard, claim in claims):
                    self._lessons[header].add((kind, variable))
                    all_hold = False
        return all_hold


def _must_progress(header: Block) -> bool:
    loop = loop_nest(header.function).loop_of(header)
    return loop is not None and loop.must_progress()


def _invariant(lane: Lane, mask: int, bits: int) -> Term:
    if not mask:
        return t.not_(lane.poison)
    width = lane.bits.width
    return t.or_(lane.poison, t.eq(t.bit_and(lane.bits, t.constant(mask, width)), t.constant(bits, width)))


class FollowingLoops(Loops):
    """The loops of the target, each of which iterates exactly when one of the source's does."""

    def __init__(self, side: Side, lessons: Lessons, source: Loops, follower: Follower) -> None:
        super().__init__(side, lessons)
        self._source = source
        self._follower = follower

    def _partner(self, event: Event, state: State, lessons: set[tuple[str, Hashable]]) -> Loop:
        partner = self._source.loops.get(event.instruction.block) if event.instruction else None
        if partner is None:
            raise NoProofError("a loop of the target stands for several of the source")
        own = {lanes[0].provenance.data for value, lanes in self._side.fixed.items() if _is_object(value, lanes)}
        for kind, subject in self._source._lessons[partner.header]:
            if kind in (_WRITTEN, _FREES, _LIFETIME) and (subject == _SHARED or subject in own):
                lessons.add((kind, subject))
        state.escape(partner.head.escaped & own)
        return partner

    def _link(self, loop: Loop, state: State, lessons: set[tuple[str, Hashable]]) -> None:
        partner = loop.partner
        assert partner is not None
        guard, entry = loop.entry
        theirs = partner.entry[1]
        if not state.escaped <= theirs.escaped:
            raise NoProofError("more escapes from the target's loop")
        for variable in loop.variables:
            lanes = entry.values[variable]
            options = [other for other in partner.variables if _fits(theirs.values[other], lanes)]
            options = [other for other in options if ("differs", (variable, other)) not in lessons]
            options.sort(
                key=lambda other: (
                    -self._likeness(variable, other),
                    other in loop.links.values(),
                    theirs.values[other] != lanes,
                )
            )
            for other in options[:_MOST_PARTNERS]:
                if self._follower.refines(guard, theirs.values[other], lanes, is_guess=True):
                    loop.links[variable] = other
                    state.values[variable] = partner.head.values[other]
                    # What the source's variable points to must be where the source keeps it.
                    if any(number in state.escaped for number in partner.head.pointees(state.values[variable])):
                        raise NoProofError("more escapes from the target's loop")
                    break
        for kind, subject in sorted(self._source._lessons[partner.header] & lessons, key=str):
            if kind not in (_WRITTEN, _LIFETIME) or ("differs", (kind, subject)) in lessons:
                continue
            if kind == _WRITTEN and subject in theirs.escaped:
                continue
            if self._keeps(guard, kind, subject, theirs, entry):
                loop.shares.add((kind, subject))
                if not isinstance(subject, int):
                    state.shared = partner.head.shared
                elif kind == _WRITTEN:
                    state.private[subject] = partner.head.contents(subject)
                else:
                    state.dead[subject] = partner.head.dead[subject]

    def _likeness(self, variable: Variable, other: Variable) -> int:
        if isinstance(variable, Cell) and isinstance(other, Cell):
            return 2 * (
                self._side.world.partners.get(other.alloca) is variable.alloca and other.offset == variable.offset
            )
        ours, theirs = (part.alloca.name if isinstance(part, Cell) else part.name for part in (variable, other))
        return (ours == theirs != "") + (ours.split(".")[0] == theirs.split(".")[0] != "")

    def _keeps(self, guard: Term, kind: str, subject: Hashable, source: State, target: State) -> bool:
        """Does this part of the target's memory refine the source's?"""
        if not isinstance(subject, int):
            views = [View(state.shared, state.escaped, state.last_free) for state in (source, target)]
        elif kind == _LIFETIME:
            old, new = (state.dead.get(subject, t.FALSE) for state in (source, target))
            return self._follower.facts.prove(guard, t.eq(old, new), is_guess=True)
        elif subject in source.escaped or subject in target.escaped:
            return False
        else:
            only = (numbered(subject),)
            views = [
                View(state.contents(subject), frozenset([subject]), state.last_free, only) for state in (source, target)
            ]
        return self._follower.memory_refines(guard, views[0], views[1], is_guess=isinstance(subject, int))

    def check_links(self) -> bool:
        """Do they all survive an iteration? Those that may not are given up."""
        all_hold = True
        for header, loop in self.loops.items():
            back = self.back_edge(loop)
            if back is None:
                continue
            assert loop.partner is not None
            guard, state = back
            their_guard, theirs = self._source.back_edge(loop.partner) or (t.FALSE, state)
            if not self._follower.facts.prove(guard, t.and_(their_guard, t.eq(theirs.clock, state.clock))):
                if loop.links and not all(self._likeness(*link) for link in loop.links.items()):
                    self._lessons[header].add(
                        ("differs", next(link for link in loop.links.items() if not self._likeness(*link)))
                    )
                    return False
                raise NoProofError("the target may iterate where the source does not")
            if their_guard is t.FALSE:
                continue
            failed: list[Hashable] = [
                (variable, other)
                for variable, other in loop.links.items()
                if not self._follower.refines(
                    guard,
                    theirs.values[other],
                    state.values[variable],
                    is_guess=len(loop.links) > 1 and not self._likeness(variable, other),
                )
            ]
            failed += [
                share
                for share in sorted(loop.shares, key=str)
                if not failed and not self._keeps(guard, *share, theirs, state)
            ]
            self._lessons[header].update(("differs", link) for link in failed)
            all_hold &= not failed
        return all_hold


def _fits(first: Lanes, second: Lanes) -> bool:
    return [lane.bits.width for lane in first] == [lane.bits.width for lane in second]


def _is_object(value: object, lanes: Lanes) -> bool:
    return (
        bool(lanes)
        and lanes[0].provenance.is_constant
        and (not isinstance(value, Instruction) or value.opcode == op.ALLOCA)
    )
