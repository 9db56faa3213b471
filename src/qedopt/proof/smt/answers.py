"""What a solver says, and how long it may take."""

from __future__ import annotations

import time
from collections.abc import Callable
from functools import cached_property

from qedopt.proof.smt.walk import Model


class Answer:
    """`status` is "sat", "unsat" or "unknown"."""

    def __init__(self, status: str, read_model: Callable[[], Model] = Model) -> None:
        self.status = status
        self._read_model = read_model

    @property
    def is_sat(self) -> bool:
        return self.status == "sat"

    @property
    def is_unsat(self) -> bool:
        return self.status == "unsat"

    @property
    def is_unknown(self) -> bool:
        return self.status == "unknown"

    @cached_property
    def model(self) -> Model:
        """Of an answer that is "sat"."""
        return self._read_model()


UNSAT = Answer("unsat")
UNKNOWN = Answer("unknown")


class Deadline:
    """A moment in wall time."""

    def __init__(self, seconds: float) -> None:
        self._end = time.monotonic() + seconds

    @property
    def left(self) -> float:
        return max(0.0, self._end - time.monotonic())

    @property
    def has_passed(self) -> bool:
        return time.monotonic() >= self._end

    @property
    def milliseconds(self) -> int:
        """At least 1, since solvers read 0 as no limit."""
        return max(1, int(min(self.left, 1e6) * 1000))

    def share(self, fraction: float, most: float = float("inf")) -> Deadline:
        """An earlier deadline, after that part of what is left."""
        return Deadline(min(self.left * fraction, most))


class Effort(Deadline):
    """An amount of this process's CPU time, so that the load of the machine does not decide what is tried.

    It also ends with `wall`. Only that is in `milliseconds`, so a solver must be stopped when it `has_passed`.
    """

    def __init__(self, seconds: float, wall: Deadline) -> None:
        self._end = time.process_time() + seconds
        self._wall = wall

    @property
    def left(self) -> float:
        return 0.0 if self._wall.has_passed else max(0.0, self._end - time.process_time())

    @property
    def has_passed(self) -> bool:
        return time.process_time() >= self._end or self._wall.has_passed

    @property
    def milliseconds(self) -> int:
        return self._wall.milliseconds

    def share(self, fraction: float, most: float = float("inf")) -> Deadline:
        return Effort(min(self.left * fraction, most), self._wall)
