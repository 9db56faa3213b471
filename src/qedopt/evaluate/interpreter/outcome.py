"""How a run ends, and what it leaves for its caller to look at."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final, final

from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value

if TYPE_CHECKING:
    from qedopt.evaluate.interpreter.memory import Memory

RETURNED: Final = "returned"
# An exception left the function.
UNWOUND: Final = "unwound"
# A call such as `exit` or `llvm.trap` ended the program.
EXITED: Final = "exited"
UNDEFINED: Final = "undefined"
OUT_OF_STEPS: Final = "out of steps"
UNSUPPORTED: Final = "unsupported"


class Stop(Exception):  # noqa: N818 - most kinds are no error
    """Ends the run. An unknown function raises one to exit, or one of the kind UNWOUND to throw `value`."""

    def __init__(self, kind: str, reason: str, value: object = None) -> None:
        super().__init__(kind, reason)
        self.kind = kind
        self.reason = reason
        self.value = value


def undefined(reason: str) -> Stop:
    return Stop(UNDEFINED, reason)


def unsupported(reason: str) -> Stop:
    return Stop(UNSUPPORTED, reason)


@final
class Event:
    """A call of an unknown function, or a volatile access, whose `callee` is None."""

    def __init__(self, instruction: Instruction, callee: object, name: str, arguments: list[object]) -> None:
        self.instruction = instruction
        # The pointer that was called, and the name of its function if it has one.
        self.callee = callee
        self.name = name
        self.arguments = arguments
        self.result: object = None


@final
class Outcome:
    def __init__(self, memory: Memory) -> None:
        self.kind = RETURNED
        # The result (None for void), the exception, or the exit status.
        self.value: object = None
        # Unless the function returned: why and where it stopped, and the calls that led there, innermost first.
        # There is no instruction if the arguments themselves break an attribute.
        self.reason = ""
        self.instruction: Instruction | None = None
        self.callers: list[Instruction] = []
        self.memory = memory
        self.calls: list[Event] = []
        self.volatile_accesses: list[Event] = []
        # Did the run depend on a choice: the oracle's, or where the interpreter put an object?
        self.asked = False
        # Did it use a fast-math flag or a library function that would excuse a slightly different result?
        self.approximate = False
        self.steps = 0
        # Each argument and instruction with its value, in the order computed, if that was asked for.
        self.values: list[tuple[Value, object]] = []

    def __repr__(self) -> str:
        return f"<Outcome {self.kind}: {self.reason or self.value}>"
