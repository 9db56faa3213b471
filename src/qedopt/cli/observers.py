"""What the optimizer tells about its work, all on standard error."""

from __future__ import annotations

import sys

from qedopt.driver.runner import Observer
from qedopt.ir.function import Function
from qedopt.ir.printer import operand_text
from qedopt.passes.pipeline import Step


def tell(text: str) -> None:
    print(text, file=sys.stderr)


class PrintAfter(Observer):
    """-print-after-all, or -print-changed."""

    def __init__(self, only_changed: bool) -> None:
        self.only_changed = only_changed

    def after(self, step: Step, function: Function, changed: bool) -> None:
        if changed or not self.only_changed:
            tell(f"; *** IR Dump After {step.name} on {operand_text(function)[1:]} ***\n{function}")


def print_statistics(steps: list[Step]) -> None:
    totals: dict[tuple[str, str], int] = {}
    for step in steps:
        for what, count in step.context.statistics.items():
            totals[step.name, what] = totals.get((step.name, what), 0) + count
    for (name, what), count in sorted(totals.items()):
        tell(f"{count:8} {name} - {what}")


def print_times(steps: list[Step]) -> None:
    for step in steps:
        tell(f"{step.seconds:8.3f} s  {step.name}")
    tell(f"{sum(step.seconds for step in steps):8.3f} s  all passes")
