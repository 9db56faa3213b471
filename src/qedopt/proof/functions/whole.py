"""The second way: both functions whole, with loops unrolled. Only this finds counterexamples."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Final

from qedopt.evaluate.choices import FREEZE, UNDEF
from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir.attributes import READ
from qedopt.ir.effects import may_write_memory
from qedopt.ir.instruction import Instruction
from qedopt.proof.functions.access import place_of, poisons_padding
from qedopt.proof.functions.contents import FIRST_LOCAL, Place, is_local, numbered, overlap
from qedopt.proof.functions.events import HANG, Event, any_place
from qedopt.proof.functions.execution import Execution
from qedopt.proof.functions.layout import specified_bits
from qedopt.proof.functions.side import OutOfTimeError, Side, World
from qedopt.proof.functions.values import refinement, undefs_in
from qedopt.proof.semantics.lanes import NO_PROVENANCE, Lane
from qedopt.proof.smt import terms as t
from qedopt.proof.smt.answers import Answer, Deadline
from qedopt.proof.smt.solver import solve
from qedopt.proof.smt.table import Term
from qedopt.proof.smt.walk import substitute, subterms

_OTHER_OBJECT: Final = "the two sides may only have put the same data in different objects"
_OTHER_CHOICE: Final = "an operation on undef may choose again for each use"
# Each guess is another copy of the formula.
_MAX_FILLINGS: Final = 2


@dataclass
class Fault:
    """One way for the target to be wrong."""

    condition: Term
    what: str
    instruction: Instruction | None
    # When it is real, whatever the model leaves out, and why it may not be otherwise.
    certain: Term
    doubt: str = ""
    # The two events, and the two values in them.
    events: tuple[Event, Event] | None = None
    lane: int | None = None
    lanes: tuple[Lane, Lane] | None = None
    place: Place | None = None


class Comparison:
    def __init__(self, world: World, bound: int) -> None:
        self.world = world
        self.source, self.target = Side(world, True), Side(world, False)
        runs = [Execution(side, bound=bound) for side in (self.source, self.target)]
        for run in runs:
            run.run()
        self._approximations = self.source.approximations + self.target.approximations
        self._compares_sets = False
        self._places: list[Term] = []
        self._ordered_stores = [
            (event, event.instruction)
            for event in self.target.trace.events
            if event.instruction is not None and event.instruction.opcode == op.STORE
        ]
        self.faults = list(self._faults(t.or_(*runs[1].cycles)))
        assumptions = (t.implies(*pair) for side in (self.source, self.target) for pair in side.assumptions)
        undefined = (t.and_(hazard.guard, hazard.condition) for hazard in self.source.hazards)
        self._defined = t.and_(*assumptions, *map(t.not_, undefined))
        self._source_cut, self._target_cut = (t.or_(*run.cuts) for run in runs)
        self._choices = self.source.favourable() + self.target.favourable()
        self._note_known_objects()

    def _faults(self, cycles: Term) -> Iterator[Fault]:
        for hazard in self.target.hazards:
            happens = t.and_(hazard.guard, hazard.condition)
            what = f"the target is undefined: {hazard.what}"
            yield Fault(happens, what, hazard.instruction, t.FALSE if hazard.is_doubtful else happens, hazard.what)
        ends = t.or_(*(event.guard for event in self.source.trace.events if event.action != HANG and _is_last(event)))
        hangs = t.and_(cycles, ends)
        yield Fault(hangs, "the target never ends, and the source does", None, hangs)
        for index, event in enumerate(self.target.trace.events):
            if self.world.deadline.has_passed:
                raise OutOfTimeError
            others = [other for other in self.source.trace.events if other.may_coincide(event)]
            meetings = [t.and_(event.guard, other.guard, t.eq(other.clock, event.clock)) for other in others]
            for other, meets in zip(others, meetings, strict=True):
                yield from self._differences(other, event, meets, index)
            # The source has stopped in an earlier call, so the target has too, or there is an earlier fault.
            alone = t.and_(event.guard, *map(t.not_, meetings))
            yield Fault(alone, f"the target {event.action}, and the source does not", event.instruction, alone)

    def _differences(self, old: Event, new: Event, meets: Term, index: int) -> Iterator[Fault]:
        def fault(condition: Term, what: str, certain: Term | None = None, doubt: str = "") -> Fault:
            condition = t.and_(meets, condition)
            return Fault(
                condition,
                what,
                new.instruction,
                t.and_(condition, t.TRUE if certain is None else certain),
                doubt,
                (old, new),
            )

        instead = f"the source {old.action}, but the target {new.action}"
        if old.key != new.key:
            same = old.action == new.action
            yield fault(
                t.TRUE,
                f"the target {new.action} in another way" if same else instead,
                t.boolean(not same),
                "two forms of one call or access may be equivalent",
            )
            return
        if old.callee is not None and new.callee is not None and old.callee.bits is not new.callee.bits:
            yield fault(t.ne(old.callee.bits, new.callee.bits), instead)
        goes_on = t.or_(*(t.apply(("call", role), t.BOOLEAN, old.clock) for role in ("returns", "unwinds")))
        if old.instruction is not None and not op.is_call(old.instruction.opcode) and not _is_last(old):
            # An ordered access ignores that answer.
            goes_on = t.TRUE
        if old.effects != new.effects:
            reason = "the target changes the attributes of a call"
            self._approximations.append((t.and_(meets, goes_on), reason))
            if not new.effects.allows(old.effects) or old.effects.captures != new.effects.captures:
                yield fault(
                    t.TRUE,
                    "the target promises more of a callee than the source does",
                    self._may_read(old, new),
                    reason,
                )
            if new.sees_all and not old.sees_all and not self.world.has_handlers:
                # The target has no event for unwinding from here, and not all memory is compared now.
                returns, unwinds = (t.apply(("call", role), t.BOOLEAN, old.clock) for role in ("returns", "unwinds"))
                yield fault(t.and_(t.not_(returns), unwinds), "memory may differ if a callee unwinds", t.FALSE, reason)
        for position, pair in enumerate(zip(old.lanes, new.lanes, strict=True)):
            differs, certain = self._differs(*pair)
            doubt = _OTHER_CHOICE if pair[1].provenance is NO_PROVENANCE else _OTHER_OBJECT
            found = fault(differs, f"the target {new.action} with a different value", certain, doubt)
            found.lane, found.lanes = position, pair
            yield found
        if old.view is None or new.view is None:
            return
        if old.view.escaped != new.view.escaped:
            self._approximations.append((t.and_(meets, goes_on), "the two sides let different objects escape"))
        if old.view.contents is not new.view.contents:
            place, counts = any_place(self.world.objects, index, old.view, new.view)
            self._places += [term for term in subterms(place) if term.op == "variable" and term.data[0] == "place"]
            before, after = (
                self.world.objects.histories.word(view.contents, place, 1) for view in (old.view, new.view)
            )
            differs, certain = self._differs(before, after)
            is_real = [self.world.objects.within(*place, t.constant(1, place.address.width))]
            # LLVM does not yet tell a pointer's bytes from those of its address.
            is_real.append(
                t.or_(after.poison, t.ne(before.bits, after.bits), t.not_(t.is_zero(after.provenance)))
                if not undefs_in([before, after])
                else t.TRUE
            )
            if self.source.has_odd_store:
                changed = t.bit_and(t.bit_xor(before.bits, after.bits), specified_bits(before.bits))
                # Any one reading of undef will do, since `certain` covers them all.
                zeros = {part: t.constant(0, part.width) for part in undefs_in([before, after])}
                is_real.append(substitute(t.or_(after.poison, t.not_(t.is_zero(changed))), zeros))
            is_real.append(t.boolean(old.effects.memory == new.effects.memory))
            is_real += [t.ne(place.provenance, provenance) for provenance in self.world.forgotten]
            is_real += [t.ne(place.provenance, numbered(number)) for number in sorted(old.view.unreadable)]
            is_real += [t.not_(self._is_overwritten(place)), self._is_seen(new, place)]
            found = fault(
                t.and_(counts, differs),
                f"memory differs when the target {new.action}",
                t.and_(certain, *is_real),
                "the memory that differs may be dead, or " + _OTHER_OBJECT,
            )
            found.lanes, found.place = (before, after), place
            yield found

    def _is_seen(self, event: Event, place: Place) -> Term:
        """The model lets a volatile access see all of its object. Really a byte must be loaded, or last to the end."""
        access = event.instruction
        if access is None or access.opcode not in (op.LOAD, op.STORE) or access.flags & fl.ATOMIC:
            return t.TRUE
        lasts = t.and_(t.boolean(not self._has_plain_write), t.not_(is_local(place.provenance)))
        if access.opcode == op.STORE:
            return lasts
        size = t.constant(self.target.layout.store_size(access.type), place.address.width)
        return t.or_(lasts, overlap(place_of(self.target, event.lanes[-1]), size, place, 1))

    @cached_property
    def _has_plain_write(self) -> bool:
        writes = [other for other in self.target.function.instructions if may_write_memory(other)]
        return any(not write.flags & fl.VOLATILE for write in writes)

    def _is_overwritten(self, place: Place) -> Term:
        """By a volatile store, which the model allows to see what was there, and to leave it."""
        covers = []
        for event, store in self._ordered_stores:
            size = self.target.layout.store_size(store.operands[0].type)
            start = place_of(self.target, event.lanes[-1])
            covers.append(t.and_(event.guard, overlap(start, t.constant(size, place.address.width), place, 1)))
        return t.or_(*covers)

    def _may_read(self, old: Event, new: Event) -> Term:
        """Can the callee read through an argument where the target says that it does not?"""
        objects = self.world.objects
        rows = zip(old.lanes, old.effects.accesses, new.effects.accesses, strict=False)
        lanes = [lane for lane, before, after in rows if before & ~after & READ and not undefs_in([lane])]
        one = t.constant(1, objects.width)
        return t.or_(
            *(
                t.and_(t.not_(lane.poison), objects.within(lane.provenance, lane.bits, one))
                for lane in lanes
                if lane.bits.width == one.width
            )
        )

    def _differs(self, old: Lane, new: Lane) -> tuple[Term, Term]:
        """When the target's value is not allowed, and when that is not for want of pairing objects rightly."""
        if old == new:
            return t.FALSE, t.FALSE
        # A second sample tells undef from a value that was chosen once.
        samples = 2 if undefs_in([new]) else 1
        self._compares_sets |= samples > 1
        differs, certain = [], []
        for _ in range(samples):
            (first,), (second,) = self.source.sampled((old,)), self.target.sampled((new,))
            differs.append(t.and_(t.not_(first.poison), t.not_(refinement(first, second))))
            moved = t.and_(is_local(first.provenance), t.ne(first.provenance, second.provenance))
            certain.append(t.and_(differs[-1], t.TRUE if second.provenance is NO_PROVENANCE else t.not_(moved)))
        # What is computed from undef may choose anew for each use, and the model lets it choose only once.
        chooses_again = undefs_in([old]) and any(key[0] not in (UNDEF, FREEZE) for key in self.source.made)
        return t.or_(*differs), certain[0] if chooses_again else t.or_(*certain)

    def _note_known_objects(self) -> None:
        """Only now are all globals known."""
        known = self.world.objects.known.values()
        constants = [found for found in known if found.number < FIRST_LOCAL and found.contents]
        for guard, provenance in self.world.unknown_accesses:
            reaches = t.or_(*(t.eq(provenance, numbered(found.number)) for found in constants))
            self._approximations.append((t.and_(guard, reaches), "a constant is reached through an unknown pointer"))
        for guard, address in self.world.indirect_callees:
            reaches = t.or_(*(t.eq(address, found.base) for found in known if found.signature))
            self._approximations.append((t.and_(guard, reaches), "an indirect call reaches a known function"))

    def _solve(self, formula: Term, deadline: Deadline) -> Answer:
        guesses = [self.source.imitating(self.target), *self._fillings()]
        return solve(t.and_(self._defined, t.not_(self._source_cut), formula), deadline, self._choices, guesses)

    def _fillings(self) -> Iterator[dict[Term, Term]]:
        """Guesses for `solve`: what the source leaves undef is the byte that the target fills memory with."""
        undefs = [variable for key, variable in self.source.made.items() if key[0] == UNDEF and variable.width]
        for byte in list(dict.fromkeys(self.target.fills))[:_MAX_FILLINGS]:
            whole = [variable for variable in undefs if variable.width % byte.width == 0]
            if whole and not byte.undefs:
                yield {variable: t.concat(*[byte] * (variable.width // byte.width)) for variable in whole}

    def find_fault(self, deadline: Deadline) -> Answer:
        """Is there an input on which the model shows a fault? If not, the target is right within the bound."""
        faulty = t.and_(t.or_(*(fault.condition for fault in self.faults)), t.not_(poisons_padding()))
        return self._search(faulty, deadline)

    def _search(self, faulty: Term, deadline: Deadline) -> Answer:
        answer = self._solve(faulty, deadline)
        if not answer.is_unsat or not self._choices:
            return answer
        present = set(subterms([self._defined, faulty], open_boxes=True))
        choices = [choice for choice in self._choices if choice in present]
        if choices and not present.isdisjoint(self._places):
            # Where memory differs may depend on what the source chooses.
            inputs = [choice if choice.width else t.bit(choice) for choice in choices]
            faulty = substitute(faulty, {place: t.apply(place, place.width, *inputs) for place in self._places})
            answer = self._solve(faulty, deadline)
        return answer

    def proof_gap(self) -> str:
        """Why finding no fault is not yet a proof, or ""."""
        if self.world.options.undef_inputs:
            return "no counterexample was found, but an argument may be undef in part"
        if self._compares_sets and any(key[0] != UNDEF for key in self.source.made):
            return "the target may be undef where the source has chosen a value"
        return next(iter(self.world.gaps), "")

    def find_certain_fault(self, deadline: Deadline, wish: Term = t.TRUE) -> Answer:
        if self.source.caveats or self.target.caveats:
            return Answer("unsat")
        exact = t.and_(poisons_padding(), *(t.not_(condition) for condition, _ in self._approximations))
        return self._search(t.and_(t.or_(*(fault.certain for fault in self.faults)), exact, wish), deadline)

    def doubt_about(self, answer: Answer) -> str:
        """What keeps a fault in this model from being a counterexample."""
        holds = answer.model.holds
        faults = [fault for fault in self.faults if holds(fault.condition)]
        reasons = [*self.source.caveats, *self.target.caveats]
        reasons += [fault.doubt for fault in faults if not holds(fault.certain)]
        # The later ones are nearer to the fault.
        reasons += [reason for condition, reason in reversed(self._approximations) if holds(condition)]
        reason = next(filter(None, reasons), "the model is not exact here")
        return f"{reason} (in the model, {faults[0].what})" if faults else reason

    def is_complete(self, deadline: Deadline) -> bool:
        """Does every run end within the bound?"""
        return solve(
            t.and_(self._defined, t.not_(poisons_padding()), t.or_(self._source_cut, self._target_cut)), deadline
        ).is_unsat


def _is_last(event: Event) -> bool:
    return event.callee is None and isinstance(event.key, tuple) and event.key[0] == event.action
