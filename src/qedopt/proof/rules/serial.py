"""Decides a formula one bit position after another, which costs the same at every width.

Bitwise operations, sums and comparisons need only a bit of memory each, so together they are a finite automaton that
reads the variables from the lowest bit up. Its final states tell which comparisons can hold together. Any other
operation is read as a variable, and a run of like positions may have any length, so only "unsat" carries over.
"""

from __future__ import annotations

import itertools
import sys
from array import array
from collections.abc import Callable, Hashable
from typing import Final

from qedopt.proof.smt import bitwuzla_backend
from qedopt.proof.smt import terms as t
from qedopt.proof.smt.answers import UNKNOWN, UNSAT, Answer, Deadline
from qedopt.proof.smt.table import Term
from qedopt.proof.smt.walk import rebuilt, substitute, subterms

BITWISE: Final[dict[str, Callable[[Term, Term], Term]]] = {"bit_and": t.and_, "bit_or": t.or_, "bit_xor": t.ne}
_CHOICES: Final = ("ite", "with_nan")
# A state is a 64-bit word, whose top bit marks it as impossible.
_DEAD: Final = 63
_MOST_GUESSES: Final = 10
_MOST_DELAY: Final = 3
_MOST_INPUTS: Final = 9
# Pairs of a state and an input: for one formula, and in one batch.
_MOST_ROWS: Final = 1_500_000
_BATCH: Final = 1 << 13


class _TooLargeError(Exception):
    """The automaton would have too many states."""


class Serial:
    """It remembers its answers, since a rule gives the same automaton at most widths."""

    def __init__(self) -> None:
        self._known: dict[Hashable, Answer | None] = {}

    def check(self, formula: Term, deadline: Deadline) -> Answer | None:
        """None where more time would not help."""
        try:
            machine = _Machine(formula)
        except _TooLargeError:
            return None
        runs = machine.runs()
        key = (machine.outline, *machine.updates, machine.dies, *machine.guesses, *runs)
        if key not in self._known:
            answer = _explore(machine, runs, deadline)
            if answer is not None and answer.is_unknown:
                return answer
            self._known[key] = answer
        return self._known[key]


def _wire(kind: str, index: int) -> Term:
    return t.variable((kind, index), t.BOOLEAN)


def overflow_by_comparing(atom: Term) -> Term:
    """Of a sum or a difference."""
    name, is_signed = atom.data
    left, right = atom.arguments
    if not is_signed:
        return t.ult(t.bit_not(left), right)
    result = t.add(left, right) if name == "add" else t.sub(left, right)
    return t.is_negative(t.bit_and(t.bit_xor(left, result), t.bit_xor(right, result if name == "add" else left)))


class _Machine:
    """A circuit of Boolean terms over inputs, registers and clocks. A term's bit `n` passes at time `start + n`."""

    def __init__(self, formula: Term) -> None:
        # The next value of each register. All start at 0 but the guesses, which keep whatever they start with.
        self.updates: list[Term] = []
        self.guesses: list[int] = []
        self.dies = t.FALSE
        # The times at which each clock is on, as a mask.
        self._clocks: dict[int, Term] = {}
        self._read: list[Term] = []
        self._bits: dict[tuple[Term, int], Term] = {}
        self._starts: dict[Term, int] = {}
        self._guessed: dict[Term, Term] = {}
        self._truths: dict[Term, Term] = {}
        self._put_off: list[Term] = []
        self._ties: list[Term] = []
        self._required = set(formula.arguments if formula.op == "and" else [formula])
        outline = self._truth(formula)
        late = {atom: self._compare(atom) for atom in self._put_off if atom.arguments[0] in self._read}
        # The formula in terms of the registers' last values.
        self.outline = substitute(t.and_(outline, *self._ties), late)

    def runs(self) -> list[tuple[tuple[bool, ...], bool]]:
        """What the clocks show in turn, and whether they show it more than once."""
        edges = 1
        for times in self._clocks:
            edges |= times ^ times << 1
        changes = [time for time in range(edges.bit_length()) if edges >> time & 1]
        return [
            (tuple(bool(times >> time & 1) for times in self._clocks), end > time + 1)
            for time, end in itertools.pairwise(changes)
        ]

    def _clock(self, times: int) -> Term:
        return self._clocks.setdefault(times, _wire("clock", len(self._clocks))) if times else t.FALSE

    def _during(self, start: int, count: int) -> Term:
        return self._clock(((1 << count) - 1) << start)

    def _register(self, update: Callable[[Term], Term]) -> Term:
        if len(self.updates) == _DEAD:
            raise _TooLargeError
        register = _wire("register", len(self.updates))
        self.updates.append(update(register))
        return register

    def _truth(self, term: Term) -> Term:
        if term not in self._truths:
            self._truths[term] = self._outlined(term)
        return self._truths[term]

    def _outlined(self, term: Term) -> Term:
        parts = term.arguments
        if not parts:
            return term
        if term.op in ("not", "and", "ite", "eq") and not parts[-1].width:
            return rebuilt(term, tuple(map(self._truth, parts)))
        if term.op == "overflows" and term.data[0] != "mul":
            return self._truth(overflow_by_comparing(term))
        if term.op not in ("eq", "ult", "slt"):
            return t.variable(("unknown", term.number), t.BOOLEAN)
        if parts[0].op == "variable" and parts[1].is_constant:
            # Such a variable, a predicate for one, is often used in no other way, and then needs no reading.
            self._put_off.append(term)
            return term
        return self._compare(term)

    def _compare(self, atom: Term) -> Term:
        width = atom.arguments[0].width
        start = max(map(self._earliest, atom.arguments))
        left, right = (self._bit(part, start) for part in atom.arguments)
        differs = t.and_(self._during(start, width), t.ne(left, right))
        if atom.op == "eq" and atom in self._required:
            self.dies = t.or_(self.dies, differs)
            return t.TRUE
        if atom.op == "eq":
            return t.not_(self._register(lambda differed: t.or_(differed, differs)))
        is_sign = self._during(start + width - 1, 1) if atom.op == "slt" else t.FALSE
        if atom.op == "slt" and right is t.FALSE:
            differs = t.and_(differs, is_sign)
        return self._register(lambda is_less: t.ite(differs, t.ne(right, is_sign), is_less))

    def _guess(self, condition: Term) -> Term:
        """A condition is needed from the first position on, but is known only after the last."""
        if condition in self._required or t.not_(condition) in self._required:
            return t.boolean(condition in self._required)
        if condition not in self._guessed:
            if len(self.guesses) == _MOST_GUESSES:
                raise _TooLargeError
            self.guesses.append(len(self.updates))
            guess = self._guessed[condition] = self._register(lambda kept: kept)
            self._ties.append(t.eq(guess, self._truth(condition)))
        return self._guessed[condition]

    def _earliest(self, term: Term) -> int:
        """The first time at which a term can start, if variables start at 0."""
        if term not in self._starts:
            op = term.op
            parts = term.arguments
            if op == "extract":
                start = self._earliest(parts[0]) + term.data
            elif op == "concat":
                start = max(self._earliest(parts[0]) - parts[1].width, self._earliest(parts[1]))
            elif op in _CHOICES or op in BITWISE or op in ("add", "sub", "sext"):
                start = max(self._earliest(part) for part in parts if part.width)
            else:
                start = 0
            self._starts[term] = start
        return self._starts[term]

    def _bit(self, term: Term, start: int) -> Term:
        """It means nothing before the term's first bit or after its last."""
        if (term, start) not in self._bits:
            self._bits[term, start] = self._wired(term, start)
        return self._bits[term, start]

    def _wired(self, term: Term, start: int) -> Term:
        op = term.op
        parts = term.arguments
        if op == "const":
            return t.TRUE if term is t.constant(-1, term.width) else self._clock(term.data << start)
        if op in BITWISE:
            return BITWISE[op](self._bit(parts[0], start), self._bit(parts[1], start))
        if op in _CHOICES:
            return t.ite(self._guess(parts[0]), self._bit(parts[1], start), self._bit(parts[2], start))
        if op == "extract":
            return self._bit(parts[0], start - term.data)
        if op == "concat":
            seam = parts[1].width
            return t.ite(self._during(start, seam), self._bit(parts[1], start), self._bit(parts[0], start + seam))
        if op == "sext":
            own, sign = self._bit(parts[0], start), self._during(start + parts[0].width - 1, 1)
            held = self._register(lambda kept: t.ite(sign, own, kept))
            return t.ite(self._during(start, parts[0].width), own, held)
        if op in ("add", "sub"):
            left, right = self._bit(parts[0], start), self._bit(parts[1], start)
            passes_on = t.ne(left, right) if op == "add" else t.eq(left, right)
            goes_on = self._during(start, term.width - 1)
            carry = self._register(lambda carried: t.and_(goes_on, t.ite(passes_on, carried, right)))
            return t.ne(t.ne(left, right), carry)
        if 0 < start <= _MOST_DELAY:
            earlier = t.and_(self._during(start - 1, term.width), self._bit(term, start - 1))
            return self._register(lambda _: earlier)
        self._read.append(term)
        return t.and_(self._during(start, term.width), _wire("input", len(self._read)))


class _Step:
    """The circuit at one setting of its clocks. It runs on many rows at once, each a word of one long integer."""

    def __init__(self, machine: _Machine, clocks: tuple[bool, ...]) -> None:
        setting = {_wire("clock", index): t.boolean(is_on) for index, is_on in enumerate(clocks)}
        outputs = {**dict(enumerate(machine.updates)), _DEAD: machine.dies}
        self._outputs = {place: substitute(output, setting) for place, output in outputs.items()}
        self._gates = subterms(self._outputs.values())
        self._inputs = [gate for gate in self._gates if gate.op == "variable" and gate.data[0] == "input"]
        self.letters = 1 << len(self._inputs)
        if len(self._inputs) > _MOST_INPUTS:
            raise _TooLargeError

    def successors(self, states: list[int]) -> set[int]:
        def joined(data: bytes) -> int:
            return int.from_bytes(data, sys.byteorder)

        one, zero = array("Q", [1]).tobytes() * len(states), array("Q", [0]).tobytes() * len(states)
        ones = joined(one * self.letters)
        registers = joined(array("Q", states).tobytes() * self.letters)
        values = {
            wire: joined((zero * (1 << index) + one * (1 << index)) * (self.letters >> index + 1))
            for index, wire in enumerate(self._inputs)
        }
        for gate in self._gates:
            parts = [values[part] for part in gate.arguments]
            if gate.op == "and":
                value = parts[0]
                for part in parts[1:]:
                    value &= part
            elif gate.op == "not":
                value = parts[0] ^ ones
            elif gate.op == "eq":
                value = parts[0] ^ parts[1] ^ ones
            elif gate.op == "ite":
                value = parts[0] & (parts[1] ^ parts[2]) ^ parts[2]
            elif gate.op == "const":
                value = ones if gate.data else 0
            else:
                value = values[gate] if gate in values else registers >> gate.data[1] & ones
            values[gate] = value
        following = 0
        for place, output in self._outputs.items():
            following |= values[output] << place
        rows = array("Q", following.to_bytes(len(one) * self.letters, sys.byteorder))
        return {state for state in set(rows) if not state >> _DEAD}


def _explore(machine: _Machine, runs: list[tuple[tuple[bool, ...], bool]], deadline: Deadline) -> Answer | None:
    states = {0}
    for place in machine.guesses:
        states |= {state | 1 << place for state in states}
    rows = 0
    for clocks, repeats in runs:
        try:
            step = _Step(machine, clocks)
        except _TooLargeError:
            return None
        waiting, states = list(states), set()
        while waiting:
            batch = waiting[-(_BATCH // step.letters) :]
            del waiting[-len(batch) :]
            rows += len(batch) * step.letters
            if rows > _MOST_ROWS:
                return None
            if deadline.has_passed:
                return UNKNOWN
            found = step.successors(batch) - states
            states |= found
            if repeats:
                waiting += found
    answer = bitwuzla_backend.check(t.and_(machine.outline, _is_among(states, machine)), deadline)
    return None if answer.is_sat else UNSAT if answer.is_unsat else UNKNOWN


def _is_among(states: set[int], machine: _Machine) -> Term:
    """Whether the registers that the outline mentions are as in one of the states, as a decision diagram."""
    present = set(subterms([machine.outline]))
    places = [place for place in range(len(machine.updates)) if _wire("register", place) in present]
    mask = sum(1 << place for place in places)
    level = dict.fromkeys((state & mask for state in sorted(states)), t.TRUE)
    for place in places:
        bit = 1 << place
        register = _wire("register", place)
        level = {
            rest: t.ite(register, level.get(rest | bit, t.FALSE), level.get(rest, t.FALSE))
            for rest in dict.fromkeys(state & ~bit for state in level)
        }
    return level.get(0, t.FALSE)
