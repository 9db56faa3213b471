"""Runs a whole function on terms, along all paths at once. Loops are unrolled, or left to an induction."""

from __future__ import annotations

import heapq
from collections.abc import Hashable
from typing import Final, Protocol

from qedopt.ir import opcodes as op
from qedopt.ir import types
from qedopt.ir.attributes import AttributeSet
from qedopt.ir.block import Block
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Argument
from qedopt.proof.functions import calls, instructions, promises
from qedopt.proof.functions.annotations import Claim, attribute_claims, claimed
from qedopt.proof.functions.constants import block_address, operand_lanes
from qedopt.proof.functions.contents import Unknown, UnknownSets, arbitrary, is_local
from qedopt.proof.functions.events import RETURN, UNWIND
from qedopt.proof.functions.side import OutOfTimeError, Side, Step
from qedopt.proof.functions.state import State, merge_states
from qedopt.proof.functions.values import Lanes, lane_types, separate, undefs_in, width_of
from qedopt.proof.semantics import floats
from qedopt.proof.semantics.lanes import Lane, UnsupportedError
from qedopt.proof.smt import terms as t
from qedopt.proof.smt.table import Term

Arrival = tuple[Term, State]
_AFTER_LOOPS: Final = 1 << 60
_REMEMBERED_VISITS: Final = 2


class Induction(Protocol):
    def enter(self, header: Block, state: State) -> None:
        """Make the state stand for the start of any iteration."""

    def repeat(self, header: Block, arrival: Arrival) -> None:
        """A path goes back to the header."""


def argument_value(side: Side, argument: Argument) -> Lanes:
    """As the caller passes it."""
    lanes = []
    for index, scalar in enumerate(lane_types(argument.type)):
        name = ("argument", argument.index, index)
        width = width_of(scalar, side.layout)
        lane = arbitrary(name, width, frozenset() if scalar.is_pointer else None)
        if side.world.options.undef_inputs:
            loose = t.undef(name, width)
            # For a counterexample, wholly undef will do. A proof must cover every set of values.
            whole = t.ite(t.variable((name, "undef"), t.BOOLEAN), loose, lane.bits)
            lane = lane._replace(bits=whole if side.world.is_exact else t.apply(name, width, loose))
        lanes.append(lane)
    return tuple(lanes)


class Execution:
    """Without an induction, a path is cut when it has gone back to a loop's header more than `bound` times in all."""

    def __init__(self, side: Side, induction: Induction | None = None, bound: int = 0) -> None:
        self._side = side
        self._shape = side.shape
        self._induction = induction
        self._bound = bound
        self._round = 0
        self._arrivals: dict[tuple[int, int], list[Arrival]] = {}
        self._agenda: list[tuple[int, int]] = []
        self._visits: dict[Block, list[Arrival]] = {}
        # The paths that were cut, and those that came back to a state that they had been in.
        self.cuts: list[Term] = []
        self.cycles: list[Term] = []

    def run(self) -> None:
        side = self._side
        self._block(self._shape.blocks[0], self._start())
        while self._agenda:
            place = heapq.heappop(self._agenda)
            self._round = place[0]
            block = self._shape.blocks[place[1]]
            side.guard, state = merged(side, self._arrivals.pop(place))
            side.instruction = block.first
            if block in self._shape.loops and self._induction is not None:
                self._induction.enter(block, state)
            elif block in self._shape.loops:
                self._visits[block] = [
                    (side.guard, state.copy()),
                    *self._visits.get(block, [])[: _REMEMBERED_VISITS - 1],
                ]
            self._block(block, state)

    def _start(self) -> State:
        side = self._side
        kind = UnknownSets if side.world.options.undef_inputs and not side.world.is_exact else Unknown
        state = State(side.objects, side.histories.make(kind, "initial", frozenset()))
        side.restricts_memory = promises.restricts_memory(side.function)
        for argument in side.function.arguments:
            given = side.function.attributes.parameter(argument.index)
            lanes = argument_value(side, argument)
            copied = given.get("byval")
            if copied is not None and copied.type is not None:
                key = ("byval", argument.index)
                made = side.objects.get(key)
                if made is None:
                    size = t.constant(side.layout.size(copied.type), side.objects.width)
                    align = given.number("align") or side.layout.align(copied.type)
                    made = side.objects.add(key, f"%{argument.name or argument.number}", size, align, True)
                    made.contents = side.histories.make(kind, key, frozenset())
                lanes = (made.pointer,)
                side.argument_of[lanes[0].provenance] = argument.index
            elif argument.type.kind == types.POINTER:
                self._note_pointer(argument, lanes[0].provenance)
            side.fixed[argument] = claimed(side, state, argument.type, lanes, self._claims(given), "an argument")
        return state

    def _claims(self, given: AttributeSet) -> list[Claim]:
        """`sret` and `byref` say that there is an object of their type, and `sret` that it is aligned."""
        layout = self._side.layout
        claims = attribute_claims(given)
        held = given.get("sret") or given.get("byref")
        if held is not None and held.type is not None:
            claims.append(("dereferenceable", [layout.store_size(held.type)]))
            if given.has("sret") and not given.has("align"):
                claims.append(("align", [layout.align(held.type)]))
        return claims

    def _note_pointer(self, argument: Argument, provenance: Term) -> None:
        side = self._side
        given = side.function.attributes.parameter(argument.index)
        side.argument_of[provenance] = argument.index
        if not side.is_source:
            return
        if given.has("writable") or given.has("sret"):
            side.undefined_if(t.not_(side.objects.is_writable(provenance)), "the argument is not writable")
        if given.has("dead_on_return") or given.has("dead_on_unwind"):
            side.world.forgotten.append(provenance)
        if given.has("dereferenceable") or given.has("dereferenceable_or_null"):
            side.approximate("a `dereferenceable` argument is freed", t.not_(side.objects.is_immortal(provenance)))

    def _block(self, block: Block, state: State) -> None:
        side = self._side
        if side.world.deadline.has_passed:
            raise OutOfTimeError
        *body, terminator = self._shape.code[block]
        for instruction in body:
            if instruction in self._shape.cell_addresses or instruction in side.early.get(block, ()):
                continue
            side.instruction = instruction
            if instruction.opcode != op.PHI:
                state.values[instruction] = instructions.execute(side, state, instruction)
            if side.guard is t.FALSE:
                return
            if side.world.is_exact and state.values.get(instruction):
                side.steps.append(Step(side.guard, instruction, state.values[instruction]))
        side.instruction = terminator
        self._terminate(terminator, state)

    def _terminate(self, terminator: Instruction, state: State) -> None:
        side = self._side
        opcode = terminator.opcode
        if opcode == op.JUMP:
            self._edge(terminator, terminator.block_operand(0), side.guard, state)
        elif opcode in (op.BR, op.SWITCH):
            for successor, condition in self._conditions(terminator, state).items():
                self._edge(terminator, successor, side.world.paths.step(side.guard, condition), state)
        elif opcode == op.INDIRECTBR:
            address = side.single(operand_lanes(side, state, terminator.operands[0])[0], "the address")
            leads = {
                block: t.eq(address.provenance, block_address(side, block).provenance)
                for block in terminator.successors()
            }
            side.undefined_if(t.not_(t.or_(*leads.values())), "the address is none of the branch's")
            for successor, condition in leads.items():
                self._edge(terminator, successor, side.world.paths.step(side.guard, condition), state)
        elif opcode == op.RET:
            calls.leave(side, state, RETURN, self._result(terminator, state), side.function.return_type)
        elif opcode == op.RESUME:
            exception = terminator.operands[0]
            calls.leave(side, state, UNWIND, operand_lanes(side, state, exception), exception.type)
        elif opcode == op.UNREACHABLE:
            side.undefined_if(t.TRUE, "`unreachable` is reached")
        elif opcode == op.INVOKE:
            self._invoke(terminator, state)
        else:
            raise UnsupportedError(f"{op.NAMES[opcode]} is not modelled")

    def _conditions(self, branch: Instruction, state: State) -> dict[Block, Term]:
        side = self._side
        subject = side.single(operand_lanes(side, state, branch.operands[0])[0], "the condition").bits

        def anchored(condition: Term) -> Term:
            return condition if condition.is_constant else side.anchor("edge", (Lane(condition),))[0].bits

        cases: dict[Block, list[Term]] = {}
        if branch.opcode == op.BR:
            taken = anchored(t.truth(subject))
            cases = {branch.block_operand(1): [taken]}
            otherwise = branch.block_operand(2)
        else:
            otherwise = branch.block_operand(1)
            for index in range(2, len(branch.operands), 2):
                matches = anchored(t.eq(subject, operand_lanes(side, state, branch.operands[index])[0].bits))
                cases.setdefault(branch.block_operand(index + 1), []).append(matches)
        conditions = {block: t.or_(*matches) for block, matches in cases.items() if block is not otherwise}
        conditions[otherwise] = anchored(t.not_(t.or_(*conditions.values())))
        return conditions

    def _result(self, ret: Instruction, state: State) -> Lanes:
        side = self._side
        if not ret.operands:
            return ()
        function = side.function
        lanes = side.anchor("result", operand_lanes(side, state, ret.operands[0]))
        if function.attributes.returned >= 0:
            passed = side.fixed[function.arguments[function.attributes.returned]]
            if passed != lanes:
                pairs = zip(*separate([passed, lanes]), strict=True)
                differs = t.or_(*(t.or_(t.ne(a.bits, b.bits), t.ne(a.poison, b.poison)) for a, b in pairs))
                if side.is_source or side.other.attributes.returned != function.attributes.returned:
                    side.doubt("a `returned` argument may not be returned", differs)
        for lane in lanes:
            promises.capture(side, lane)
        claims = attribute_claims(function.attributes.result)
        if any(name.startswith("dereferenceable") for name, _ in claims):
            is_gone = t.and_(is_local(lanes[0].provenance), t.not_(t.is_zero(lanes[0].bits)))
            side.undefined_if(is_gone, "the result points to a local object")
        return claimed(side, state, function.return_type, lanes, claims, "the result")

    def _invoke(self, invoke: Instruction, state: State) -> None:
        side = self._side
        normal, handler = invoke.successors()
        answer = instructions.call(side, state, invoke)
        with side.under(answer.unwinds):
            pad = handler.first_non_phi()
            if pad.opcode != op.LANDINGPAD:
                raise UnsupportedError(f"{op.NAMES[pad.opcode]} is not modelled")
            thrown = state.copy()
            thrown.values[instructions.IN_FLIGHT] = answer.exception
            if side.guard is not t.FALSE:
                calls.catch(side, thrown, pad)
                self._edge(invoke, handler, side.guard, thrown)
        side.narrow(answer.returns)
        if side.guard is not t.FALSE:
            state.values[invoke] = instructions.call_result(side, state, invoke, answer)
            self._edge(invoke, normal, side.guard, state)

    def _edge(self, terminator: Instruction, successor: Block, guard: Term, state: State) -> None:
        if guard is t.FALSE:
            return
        side = self._side
        shape = self._shape
        old = state.values
        values: dict[Hashable, Lanes] = {key: old[key] for key in shape.live[successor] if key in old}
        if instructions.IN_FLIGHT in old:
            values[instructions.IN_FLIGHT] = old[instructions.IN_FLIGHT]
        for phi in shape.code[successor]:
            if phi.opcode != op.PHI:
                break
            lanes = side.trace.anchor(guard, "phi", operand_lanes(side, state, phi.incoming_value(terminator.block)))
            if phi.flags:
                typed = zip(lane_types(phi.type), lanes, strict=True)
                lanes = tuple(floats.under_flags(scalar, phi.flags, lane, side) for scalar, lane in typed)
            values[phi] = lanes
        arrival = (guard, state.copy(values))
        for instruction in side.early.get(successor, ()):
            previous, side.guard = side.guard, guard
            values[instruction] = instructions.execute(side, arrival[1], instruction)
            side.guard = previous
        round = self._round if successor in shape.before_loops else _AFTER_LOOPS
        if shape.rank[successor] <= shape.rank[terminator.block]:
            if self._induction is not None:
                self._induction.repeat(successor, arrival)
                return
            self.cycles += [_repeats(visit, arrival) for visit in self._visits.get(successor, []) if not side.is_source]
            round += 1
            if round > self._bound:
                self.cuts.append(guard)
                return
        place = (round, shape.rank[successor])
        if place not in self._arrivals:
            heapq.heappush(self._agenda, place)
        self._arrivals.setdefault(place, []).append(arrival)


def merged(side: Side, arrivals: list[Arrival]) -> Arrival:
    if len(arrivals) == 1:
        return arrivals[0]
    # In an order that does not depend on that of the blocks, so that both sides build the same terms.
    arrivals.sort(key=lambda arrival: arrival[0].number)
    return side.world.paths.join(guard for guard, _ in arrivals), merge_states(arrivals)


def _repeats(earlier: Arrival, later: Arrival) -> Term:
    """Is the later state the earlier one again, with nothing done in between?"""
    old, new = earlier[1], later[1]
    if (old.shared, old.private, old.dead, old.values.keys()) != (new.shared, new.private, new.dead, new.values.keys()):
        return t.FALSE
    same = [earlier[0], later[0], t.eq(old.clock, new.clock)]
    for key, lanes in new.values.items():
        if lanes != old.values[key]:
            if undefs_in(lanes + old.values[key]):
                return t.FALSE
            same += [
                t.eq(*pair)
                for first, second in zip(lanes, old.values[key], strict=True)
                for pair in zip(first, second, strict=True)
            ]
    return t.and_(*same)
