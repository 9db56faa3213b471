"""What all parts of one run share, and the ways in which a use turns a value into a plain number or pointer."""

from __future__ import annotations

from typing import Final, final

from qedopt.domains.bits import bit, mask
from qedopt.evaluate import choices as kinds
from qedopt.evaluate.choices import Choices
from qedopt.evaluate.interpreter.memory import Memory, Pointer
from qedopt.evaluate.interpreter.outcome import OUT_OF_STEPS, Stop, undefined, unsupported
from qedopt.evaluate.representation import POISON, Partial, elements, lane_width
from qedopt.ir import types
from qedopt.ir.types import Type

_MAX_LEAVES: Final = 1 << 20
_MAX_NESTING: Final = 100
# Copying or filling this many bytes counts as one step.
_BYTES_PER_STEP: Final = 4


@final
class State:
    def __init__(self, memory: Memory, choices: Choices, steps: int) -> None:
        self.memory = memory
        self.layout = memory.layout
        self.choices = choices
        self.steps_left = steps

    def pay(self, steps: int) -> None:
        if steps > self.steps_left:
            raise Stop(OUT_OF_STEPS, "the step limit was reached")
        self.steps_left -= steps

    def pay_for_bytes(self, count: int) -> None:
        self.pay(count // _BYTES_PER_STEP)

    def settle(self, value: object, kind: str = kinds.UNDEF) -> object:
        """A scalar with its undef bits chosen."""
        if not isinstance(value, Partial):
            return value
        return value.bits | self.choices.choose(kind, bit(value.undef.bit_length())) & value.undef

    def settle_pointer(self, value: object, type: Type) -> Pointer | None:
        """None for poison."""
        settled = self.settle(value)
        if isinstance(settled, int):
            return self.memory.pointer_at(settled, type)
        return settled if isinstance(settled, Pointer) else None

    def freeze(self, value: object, type: Type) -> object:
        if isinstance(value, list):
            return [self.freeze(member, type.member(index)) for index, member in enumerate(elements(value))]
        if value is POISON:
            value = Partial(0, mask(lane_width(type, self.layout)))
        frozen = self.settle(value, kinds.FREEZE)
        return self.memory.pointer_at(frozen, type) if type.is_pointer and isinstance(frozen, int) else frozen

    def uniform(self, type: Type, kind: str) -> object:
        """The value that is `zero`, `undef` or `poison` throughout."""
        check_size(type)
        if type.kind == types.STRUCT:
            return [self.uniform(member, kind) for member in type.members]
        if type.is_aggregate or type.is_vector:
            return [self.uniform(type.element, kind)] * type.count
        if kind == "poison":
            return POISON
        if kind == "undef":
            return Partial(0, mask(lane_width(type, self.layout)))
        return self.memory.pointer_at(0, type) if type.is_pointer else 0


def check_size(type: Type) -> None:
    """Values are lists within lists, so refuse a type that would not fit in memory or on the stack."""
    budget = _MAX_LEAVES
    pending = [(type, 1, 0)]
    while pending:
        part, copies, depth = pending.pop()
        budget -= copies
        if budget < 0 or depth > _MAX_NESTING:
            raise unsupported("a value is too large to hold")
        if part.is_aggregate or part.is_vector:
            pending += [(member, copies * max(1, part.count), depth + 1) for member in part.members]


def flaw(value: object) -> str:
    """`poison` or `undef` if any part of the value is, or else ""."""
    if isinstance(value, list):
        flaws = [flaw(member) for member in elements(value)]
        return "poison" if "poison" in flaws else max(flaws, default="")
    if value is POISON:
        return "poison"
    return "undef" if isinstance(value, Partial) else ""


def defined_number(value: object, role: str) -> int:
    """A number on which the behaviour depends."""
    if isinstance(value, int):
        return value
    raise undefined(f"{role} is {flaw(value)}")


def defined_pointer(value: object, role: str) -> Pointer:
    if isinstance(value, Pointer):
        return value
    raise undefined(f"{role} is {flaw(value)}")


def lanes_of(value: object, count: int) -> list[object]:
    """The lanes of a vector, or a scalar repeated."""
    return elements(value) if isinstance(value, list) else [value] * count
