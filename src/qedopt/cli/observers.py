"""What the optimizer tells about its work, all on standard error."""

from __future__ import annotations

import sys

from qedopt.cli.colour import coloured
from qedopt.driver.runner import Observer
from qedopt.ir.function import Function
from qedopt.ir.printer import operand_text
from qedopt.passes.pipeline import Step


def tell(text: str) -> None:
    print(text, file=sys.stderr)


def tell_rewrite(text: str) -> None:
    tell(coloured(text, sys.stderr))


class PrintAfter(Observer):
    """-print-after-all, or -print-changed."""

    def __init__(self, only_changed: bool) -> None:
        self.only_changed = only_changed

    def after(self, step: Step, function: Function, changed: bool) -> None:
        if changed or not self.only_changed:
            tell(f"; *** IR Dump After {step.name} on {operand_text(function)[1:]} ***\n{function}")

    def after_module_pass(self, step: Step, changed: bool) -> None:
        if changed or not self.only_changed:
            tell(f"; *** {step.name} {'changed' if changed else 'did not change'} the module ***")


def print_statistics(steps: list[Step]) -> None:
    totals: dict[tuple[str, str], int] = {}
    for step in steps:
        for what, count in step.context.statistics.items():
            totals[step.name, what] = totals.get((step.name, what), 0) + count
    tell("   count pass - what it did" if totals else "qedopt: the passes counted nothing")
    for (name, what), count in sorted(totals.items(), key=lambda item: (item[0][0], -item[1], item[0][1])):
        tell(f"{count:8} {name} - {what}")


def print_times(steps: list[Step]) -> None:
    totals: dict[str, float] = {}
    for step in steps:
        totals[step.name] = totals.get(step.name, 0.0) + step.seconds
    whole = sum(totals.values())
    for name, seconds in [*sorted(totals.items(), key=lambda item: -item[1]), ("all passes", whole)]:
        tell(f"{seconds:8.4f} s {seconds / (whole or 1):5.0%}  {name}")
