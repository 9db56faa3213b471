"""One of the two functions while it is encoded: its inputs, its choices, and what it has risked so far."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Final, NamedTuple

from qedopt.evaluate.choices import UNDEF, ZERO_SIGN
from qedopt.ir import opcodes as op
from qedopt.ir import types
from qedopt.ir.block import Block
from qedopt.ir.function import Function
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value
from qedopt.proof.functions.contents import Place, numbered
from qedopt.proof.functions.events import Trace
from qedopt.proof.functions.names import Names
from qedopt.proof.functions.objects import AT_NULL, Objects
from qedopt.proof.functions.paths import Paths
from qedopt.proof.functions.shape import Shape
from qedopt.proof.functions.values import Lanes, renamed, undefs_in
from qedopt.proof.semantics.lanes import NO_PROVENANCE, Choices, Lane
from qedopt.proof.smt import terms as t
from qedopt.proof.smt.answers import Deadline
from qedopt.proof.smt.table import Term
from qedopt.proof.smt.walk import substitute

_SOURCE: Final = "source"
_TARGET: Final = "target"


class OutOfTimeError(Exception):
    pass


@dataclass(frozen=True)
class Options:
    timeout: float = 10.0
    undef_inputs: bool = False
    loose_nsz: bool = False
    # The rewrite did not look into any callee, so a counterexample may let a defined one do anything.
    ignores_bodies: bool = False


class Hazard(NamedTuple):
    """When `guard` and `condition` hold, the behaviour is undefined. A doubtful one may not be real."""

    guard: Term
    condition: Term
    instruction: Instruction | None
    what: str
    is_doubtful: bool = False


class Step(NamedTuple):
    """A value that was computed if `guard` holds. These are kept for counterexamples."""

    guard: Term
    value: Value
    lanes: Lanes


class World:
    """What the two sides share."""

    def __init__(
        self,
        source: Shape,
        target: Shape,
        partners: dict[Instruction, Instruction],
        options: Options,
        deadline: Deadline,
        is_exact: bool,
    ) -> None:
        self.source = source
        self.target = target
        # For an alloca of the source, the one of the target that is the same object.
        self.partners = partners
        self.options = options
        self.deadline = deadline
        # Exact: each side makes its own choices. Otherwise the source copies the target's, which serves only to prove.
        self.is_exact = is_exact
        self.objects = Objects(source.layout, source.may_use_null or target.may_use_null)
        self.paths = Paths()
        numbers: dict[Hashable, int] = {}
        self.names = {shape.function.module: Names(numbers) for shape in (source, target)}
        self.exception_type = source.exception_type or target.exception_type or types.pointer()
        self.has_handlers = source.has_handlers or target.has_handlers
        # The provenances whose addresses were looked at, and the arguments that the source captured.
        self.observed: list[Term] = []
        self.captured: set[int] = set()
        # Why finding no fault would not be a proof.
        self.gaps: list[str] = []
        # The rest keeps a counterexample honest: the memory that each function without effects was called in, the
        # arguments whose memory the caller ignores, and the guard of each indirect call and each access to an
        # unknown object, with its address or its provenance.
        self.memories: dict[Hashable, Hashable] = {}
        self.forgotten: list[Term] = []
        self.indirect_callees: list[tuple[Term, Term]] = []
        self.unknown_accesses: list[tuple[Term, Term]] = []


def loosening(function: Function) -> list[str]:
    """The attributes that give fast-math permissions to the whole function."""
    return [item.text for item in function.attributes.function.items if item.text.endswith('-fp-math"="true"')]


def _is_seen_once(instruction: Instruction) -> bool:
    """Does its value reach at most one observer? One that leaves its block, or is stored, may reach any number."""
    while instruction.opcode != op.FREEZE and instruction.use_count:
        user = instruction.sole_user()
        if user is None or user.block is not instruction.block or user.opcode in (op.STORE, op.PHI):
            return False
        instruction = user
    return True


class Side(Choices):
    def __init__(self, world: World, is_source: bool) -> None:
        super().__init__(_SOURCE if is_source or not world.is_exact else _TARGET)
        shape, other = (world.source, world.target) if is_source else (world.target, world.source)
        self.world = world
        self.objects = world.objects
        self.histories = world.objects.histories
        self.shape = shape
        self.function = shape.function
        self.other = other.function
        self.names = world.names[shape.function.module]
        self.layout = shape.layout
        self.byte_width = shape.layout.byte_width
        self.is_source = is_source
        self.null_is_valid = self.function.has_attribute("null_pointer_is_valid")
        # Arguments, allocas and constants.
        self.fixed: dict[Value, Lanes] = {}
        # The index of the argument that each provenance is that of, and the alignment that each alloca asked for.
        self.argument_of: dict[Term, int] = {}
        self.alignments: dict[int, int] = {}
        # Where it is now.
        self.guard = t.TRUE
        self.instruction: Instruction | None = None
        self.trace = Trace()
        self.hazards: list[Hazard] = []
        # Each is a guard, and what is true of the world under it.
        self.assumptions: list[tuple[Term, Term]] = []
        self.steps: list[Step] = []
        # Why no counterexample can be trusted, whatever its path.
        self.caveats = [f"the attribute {text} is not modelled" for text in loosening(self.function)]
        self.has_odd_store = False
        # The instructions of each header that are run on the way to it, so that an induction starts after them.
        self.early: dict[Block, list[Instruction]] = {}
        # For each loop of the target, its blocks and what the source has chosen before it.
        self.chosen_before: list[tuple[frozenset[Block], frozenset[Term]]] = []
        # The guard and the provenance of each volatile access.
        self.volatile_objects: list[tuple[Term, Term]] = []
        # The number of each alloca that is not made once and for all, and the time when it was made.
        self.dynamic_allocas: list[tuple[int, Term]] = []
        # The byte of each memset.
        self.fills: list[Term] = []
        # The guard and the range of each write through an argument that is `dead_on_return`.
        self.dead_writes: list[tuple[Term, Place, Term]] = []
        self.restricts_memory = False
        # The accesses that carry aliasing metadata: the tags, the range, and whether it was written.
        self.tagged: list[tuple[object, Place, Term, bool]] = []

    def count(self, what: Hashable) -> int:
        """How many times this has been counted, now included."""
        self._counts[what] = self._counts.get(what, 0) + 1
        return self._counts[what]

    def narrow(self, condition: Term) -> None:
        self.guard = self.world.paths.step(self.guard, condition)

    @contextmanager
    def under(self, condition: Term) -> Iterator[None]:
        guard = self.guard
        self.narrow(condition)
        yield
        self.guard = guard

    def anchor(self, role: Hashable, lanes: Lanes) -> Lanes:
        return self.trace.anchor(self.guard, role, lanes)

    def approximate(self, reason: str, condition: Term = t.TRUE) -> None:
        if self.world.is_exact and condition is not t.FALSE:
            super().approximate(reason, t.and_(self.guard, self._sampled_term(condition)))

    def pick(self, kind: str, width: int, place: Hashable = None) -> Term:
        """Each value of a set could have a choice of its own, but all get one. Only a second look can tell."""
        if self.is_source and kind != UNDEF and isinstance(place, Term) and place.undefs:
            if self.instruction is not None and not _is_seen_once(self.instruction):
                self.approximate("an operation on undef may choose another sign or NaN for each use")
        choice = super().pick(kind, width, place)
        # The source cannot copy, once and for all, what the target chooses in each iteration.
        block = self.instruction and self.instruction.block
        while any(choice in chosen and block in blocks for blocks, chosen in self.chosen_before):
            choice = super().pick(kind, width, place)
        return choice

    def denormal_modes(self, type_name: str) -> tuple[str, str]:
        attributes = self.function.attributes.function
        text = attributes.string("denormal-fp-math-f32") if type_name == "float" else None
        if text is None:
            text = attributes.string("denormal-fp-math") or ""
        for_results, _, for_operands = text.partition(",")
        return for_results or "ieee", for_operands or for_results or "ieee"

    def undefined_if(self, condition: Term, what: str) -> None:
        if condition is not t.FALSE and self.guard is not t.FALSE:
            self.hazards.append(Hazard(self.guard, self._sampled_term(condition), self.instruction, what))

    def doubt(self, reason: str, condition: Term = t.TRUE) -> None:
        """This may be undefined, for all that the model can tell: it stops a refutation, or in the target a proof."""
        if self.is_source:
            self.approximate(reason, condition)
        elif condition is not t.FALSE:
            self.hazards.append(Hazard(self.guard, self._sampled_term(condition), self.instruction, reason, True))

    def assume(self, fact: Term) -> None:
        """Something that is true of the world."""
        if fact is not t.TRUE:
            self.assumptions.append((self.guard, fact))

    def sampled(self, lanes: Lanes) -> Lanes:
        """One value out of a set, as an observer gets it."""
        return self.frozen(lanes) if self.world.is_exact else lanes

    def frozen(self, lanes: Lanes) -> Lanes:
        return renamed(lanes, lambda variable: self.pick(UNDEF, variable.width, variable))

    def _sampled_term(self, condition: Term) -> Term:
        return self.sampled((Lane(condition),))[0].bits if condition.undefs else condition

    def single(self, lane: Lane, what: str) -> Lane:
        """The lane where poison and undef are undefined behaviour."""
        if undefs_in((lane,)):
            (other,) = self.sampled((lane,))
            if self.world.is_exact:
                (lane,) = self.sampled((lane,))
            else:
                (lane,) = renamed((lane,), lambda variable: t.variable(("pinned", variable), variable.width))
            self.undefined_if(t.or_(other.poison, t.ne(other.bits, lane.bits)), f"{what} is undef")
        if lane.poison is t.FALSE:
            return lane
        self.undefined_if(lane.poison, f"{what} is poison")
        return Lane(lane.bits, t.FALSE, lane.provenance)

    def favourable(self) -> list[Term]:
        """The choices that are made so as to suit the rewrite."""
        if self.is_source:
            return list(self.made.values())
        return [variable for key, variable in self.made.items() if key[0] == ZERO_SIGN and self.world.options.loose_nsz]

    def with_real_signs(self, lanes: Lanes) -> Lanes:
        """For a bit cast or a store, which never sees a zero's sign as the optimizer would like it."""
        if self.is_source or not self.world.is_exact or not self.favourable():
            return lanes
        real = {variable: t.variable(("real", variable), t.BOOLEAN) for variable in self.favourable()}
        return tuple(lane._replace(bits=substitute(lane.bits, real)) for lane in lanes)

    def allows_null(self, address_space: int) -> bool:
        return self.null_is_valid or address_space != 0

    def null(self, address_space: int) -> Lane:
        provenance = numbered(AT_NULL) if self.allows_null(address_space) else NO_PROVENANCE
        return Lane(t.constant(0, self.objects.width), t.FALSE, provenance)
