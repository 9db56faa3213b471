"""The result of trying to prove a function or a rule."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Final

PROVED: Final = "proved"
REFUTED: Final = "refuted"
BOUNDED: Final = "bounded"
UNKNOWN: Final = "unknown"


@dataclass
class Verdict:
    name: str
    verdict: str
    # Why it is not proved, in a line.
    reason: str = ""
    # Several lines, for people.
    counterexample: str = ""
    seconds: float = 0.0
    # Further members of the JSON object, such as "over".
    extra: dict[str, Any] = field(default_factory=dict)

    def to_json(self) -> dict[str, Any]:
        optional = {"reason": self.reason, "counterexample": self.counterexample}
        fixed = {"name": self.name, "verdict": self.verdict, "seconds": round(self.seconds, 3)}
        return fixed | {key: text for key, text in optional.items() if text} | self.extra

    def __str__(self) -> str:
        head = f"{self.name}: {self.verdict}" + (f": {self.reason}" if self.reason else "")
        return "\n".join([head, *(f"  {line}".rstrip() for line in self.counterexample.splitlines())])


def exit_status(verdicts: Iterable[Verdict]) -> int:
    """1 if anything is refuted, 3 if anything else is short of proved, and otherwise 0."""
    kinds = {verdict.verdict for verdict in verdicts}
    return 1 if REFUTED in kinds else 3 if kinds - {PROVED} else 0
