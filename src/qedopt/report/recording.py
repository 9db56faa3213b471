"""Watches a run, and keeps each function as each pass left it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from qedopt.driver.runner import Observer, Runner
from qedopt.ir.function import Function
from qedopt.ir.module import Module
from qedopt.ir.printer import operand_text
from qedopt.passes.pipeline import Step
from qedopt.proof.verdict import Verdict
from qedopt.report.listings import NO_BODY, Lister, Listing, Tables


class Rewrite(NamedTuple):
    name: str
    # `FILE.rules:LINE`, or empty for what is not a rule.
    place: str
    # The lines that --trace prints under the name.
    code: str


@dataclass
class Change:
    """What one pass did to one function, or to the module."""

    step: str
    result: Listing = NO_BODY
    rewrites: list[Rewrite] = field(default_factory=list)
    statistics: Counter[str] = field(default_factory=Counter)
    verdict: Verdict | None = None


@dataclass
class History:
    name: str
    original: Listing = NO_BODY
    changes: list[Change] = field(default_factory=list)
    tables: Tables = field(default_factory=Tables)

    @property
    def latest(self) -> Listing:
        return self.changes[-1].result if self.changes else self.original


class Recorder(Observer):
    """Needs the whole module in memory. It must precede an observer that may stop the run."""

    def __init__(self, runner: Runner) -> None:
        self.steps = runner.steps
        self.lister = Lister()
        self.histories: dict[Function, History] = {}
        self.module_changes: list[Change] = []
        self._traced: list[str] = []
        self._counted: dict[Step, dict[str, int]] = {}
        self._module = Module()
        # A pass that sees across functions, such as inline, may change or delete others than the one it runs on.
        self._far_reaching = "the pipeline"
        runner.observers.insert(0, self)
        for step in runner.steps:
            step.context.trace = partial(self._trace, step.context.trace)

    def _trace(self, earlier: Callable[[str], None] | None, text: str) -> None:
        self._traced.append(text)
        if earlier is not None:
            earlier(text)

    def start(self, module: Module) -> None:
        self._module = module
        for function in module.functions:
            if not function.is_declaration:
                history = self._history(function)
                history.original = self.lister.listing(function, history.tables)

    def after(self, step: Step, function: Function, changed: bool) -> None:
        if step.finish is not None:
            self._far_reaching = step.spelling
        if changed:
            history = self._history(function)
            listing = self.lister.listing(function, history.tables)
            rewrites = [_rewrite(text, function) for text in self._traced]
            history.changes.append(Change(step.spelling, listing, rewrites, self._new_statistics(step)))
        self._traced.clear()

    def before_module_pass(self, step: Step) -> None:
        self.finish()

    def after_module_pass(self, step: Step, changed: bool) -> None:
        if changed:
            self.module_changes.append(Change(step.spelling, statistics=self._new_statistics(step)))
            self._catch_up(step.spelling)
        self._traced.clear()

    def finish(self) -> None:
        """The function passes are over, for now or for good."""
        self._catch_up(self._far_reaching)

    def note_verdict(self, function: Function | None, verdict: Verdict) -> None:
        """It is about the last change to the function, or without one to the module."""
        changes = self.module_changes if function is None else self.histories[function].changes
        changes[-1].verdict = verdict

    def _history(self, function: Function) -> History:
        if function not in self.histories:
            self.histories[function] = History(operand_text(function))
        return self.histories[function]

    def _catch_up(self, cause: str) -> None:
        """Record what has happened to functions while no pass ran on them."""
        for function in dict.fromkeys([*self.histories, *self._module.functions]):
            if function in self.histories or not function.is_declaration:
                history = self._history(function)
                listing = self.lister.listing(function, history.tables)
                if listing.lines != history.latest.lines:
                    history.changes.append(Change(cause, listing))

    def _new_statistics(self, step: Step) -> Counter[str]:
        earlier = self._counted.get(step, {})
        now = self._counted[step] = step.context.statistics.copy()
        return Counter({what: count - earlier.get(what, 0) for what, count in sorted(now.items() - earlier.items())})


def _rewrite(traced: str, function: Function) -> Rewrite:
    """From `NAME (PLACE) in @f` and the lines under it, or from a remark such as `inlined @g in @f`."""
    head, _, code = traced.partition(f" in @{function.name}\n")
    if not code:
        return Rewrite("", "", traced.removesuffix(f" in @{function.name}"))
    name, _, place = head.removesuffix(")").partition(" (")
    return Rewrite(name, "" if place == "code" else place, code)
