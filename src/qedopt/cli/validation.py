"""`--verify`: checks what each pass does to each function."""

from __future__ import annotations

from collections import Counter

from qedopt.cli.observers import tell
from qedopt.driver.runner import Observer
from qedopt.ir.cloning import copy_function
from qedopt.ir.function import Function
from qedopt.passes.pipeline import Step
from qedopt.proof.functions.check import Options, check_function
from qedopt.proof.verdict import PROVED, REFUTED, Verdict, exit_status


class RefutedError(Exception):
    """A pass has changed what a function does. The validator has said how."""


class Validator(Observer):
    def __init__(self, timeout: float, loose_nsz: bool) -> None:
        self._options = Options(timeout, loose_nsz=loose_nsz, ignores_bodies=True)
        self._before: Function | None = None
        self._verdicts: list[Verdict] = []

    def before(self, step: Step, function: Function) -> None:
        self._before = copy_function(function)

    def after(self, step: Step, function: Function, changed: bool) -> None:
        before, self._before = self._before, None
        if before is None:
            return
        if changed:
            verdict = check_function(before, function, self._options)
            verdict.name = f"{step.name} on @{function.name}"
            self._verdicts.append(verdict)
            if verdict.verdict != PROVED:
                tell(f"qedopt: {verdict}")
            if verdict.verdict == REFUTED:
                tell(f"; before {step.name}:\n{before}\n; after {step.name}:\n{function}")
                raise RefutedError
        before.release_body()

    def finish(self) -> int:
        """Sum up, and give the exit status."""
        counts = Counter(verdict.verdict for verdict in self._verdicts)
        tell("qedopt: verify: " + (", ".join(f"{count} {kind}" for kind, count in counts.items()) or "nothing changed"))
        return exit_status(self._verdicts)
