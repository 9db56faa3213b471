"""The attributes and metadata that promise something about a value. A broken one gives poison or is undefined."""

from __future__ import annotations

from typing import Final, final

from qedopt.domains.bits import mask
from qedopt.evaluate.floats import class_of
from qedopt.evaluate.interpreter.memory import Pointer
from qedopt.evaluate.interpreter.outcome import undefined
from qedopt.evaluate.interpreter.state import State, flaw
from qedopt.evaluate.representation import POISON, elements
from qedopt.ir import metadata
from qedopt.ir.attributes import Attribute
from qedopt.ir.instruction import Instruction
from qedopt.ir.types import Type

NAMES: Final = ["noundef", "nonnull", "align", "dereferenceable", "dereferenceable_or_null", "nofpclass", "range"]


@final
class Promises:
    def __init__(self, subject: str) -> None:
        self.subject = subject
        self.noundef = False
        self.nonnull = False
        self.align = 1
        self.dereferenceable = 0
        self.dereferenceable_or_null = 0
        self.excluded_classes = 0
        # Each is a list of lower and upper bounds in turn; the value must be in one range of every list.
        self.ranges: list[list[int]] = []

    def add(self, name: str, numbers: list[int]) -> None:
        """One of NAMES, with its numbers."""
        number = numbers[0] if numbers else 0
        if name == "nonnull":
            self.nonnull = True
        elif name == "align":
            self.align = max(self.align, number)
        elif name == "nofpclass":
            self.excluded_classes |= number
        elif name == "range":
            self.ranges.append(numbers)
        else:
            self.noundef = True
            if name == "dereferenceable":
                self.dereferenceable = max(self.dereferenceable, number)
            elif name == "dereferenceable_or_null":
                self.dereferenceable_or_null = max(self.dereferenceable_or_null, number)

    def keep(self, value: object, type: Type, state: State) -> object:
        """The value as its users see it."""
        if self.noundef:
            found = flaw(value)
            if found:
                raise undefined(f"{self.subject} is {found}, but must be well defined")
        return self._keep_lanes(value, type, state)

    def _keep_lanes(self, value: object, type: Type, state: State) -> object:
        if isinstance(value, list):
            return [self._keep_lanes(part, type.member(index), state) for index, part in enumerate(elements(value))]
        broken = ""
        if type.is_pointer and (self.nonnull or self.align > 1 or self.dereferenceable or self.dereferenceable_or_null):
            pointer = state.settle_pointer(value, type)
            if pointer is not None:
                value = pointer
                broken = self._broken_by_pointer(pointer, state)
        elif self.ranges or self.excluded_classes:
            value = state.settle(value)
            if isinstance(value, int):
                broken = self._broken_by_number(value, type)
        if broken and self.noundef:
            raise undefined(f"{self.subject} breaks its {broken} promise, and must not be poison")
        return POISON if broken else value

    def _broken_by_pointer(self, pointer: Pointer, state: State) -> str:
        size = max(self.dereferenceable, self.dereferenceable_or_null if pointer.address else 0)
        if size:
            state.memory.reach(pointer, size, 1, f"{self.subject} must be dereferenceable, but an access")
        if self.nonnull and pointer.address == 0:
            return "nonnull"
        if pointer.allocation is not None and self.align > pointer.allocation.align:
            state.memory.expose(pointer.allocation)
        return "align" if pointer.address % self.align else ""

    def _broken_by_number(self, number: int, type: Type) -> str:
        if type.format is not None:
            return "nofpclass" if class_of(type.format, number) & self.excluded_classes else ""
        ones = mask(type.width)
        for bounds in self.ranges:
            is_inside = False
            for index in range(0, len(bounds) - 1, 2):
                if (number - bounds[index]) & ones < (bounds[index + 1] - bounds[index]) & ones:
                    is_inside = True
            if not is_inside:
                return "range"
        return ""


def promises_of(subject: str, attributes: list[Attribute], instruction: Instruction | None = None) -> Promises | None:
    """Those of some attributes and of an instruction's metadata, or None if there are none."""
    found = [(item.name, item.numbers or [item.number]) for item in attributes if item.name in NAMES]
    for entry in metadata.entries(None if instruction is None else instruction.attachments):
        if entry.kind in NAMES:
            operands = [entry.node.integer(index) for index in range(len(entry.node.operands))]
            found.append((entry.kind, [operand.value for operand in operands if operand is not None]))
    if not found:
        return None
    promises = Promises(subject)
    for name, numbers in found:
        promises.add(name, numbers)
    return promises
