"""Checks rules against the real optimizer, and admits a user's rules to it. Importing this loads the solvers."""

from __future__ import annotations

import warnings
from collections.abc import Callable
from typing import Final

from qedopt.driver.runner import Runner
from qedopt.ir.errors import RuleError
from qedopt.ir.function import Function
from qedopt.passes.context import PassContext
from qedopt.passes.instcombine import driver as instcombine
from qedopt.passes.worklist import RewriteCycleWarning
from qedopt.proof.rules import cache
from qedopt.proof.rules.admission import Gate, UnprovedRuleWarning
from qedopt.proof.rules.cycles import Cycle, find_cycles
from qedopt.proof.rules.prover import Settings, by_name, prove
from qedopt.proof.verdict import BOUNDED, PROVED, REFUTED
from qedopt.rewrite.index import BuiltinIndex, builtin_files, builtin_rules
from qedopt.rewrite.parser import parse_rules
from qedopt.rewrite.rule_set import RuleSet
from qedopt.rewrite.syntax import Rule
from qedopt.rewrite.tokens import RuleFile

# When a cycle is stopped, a rewrite that was made this often is part of it.
_OFTEN: Final = 20


def own_rules(rules: list[Rule]) -> list[Rule]:
    """Those that are not built in."""
    builtin = {file.source for file in builtin_files()}
    return [rule for rule in rules if rule.file.source not in builtin]


def with_builtin(rules: list[Rule]) -> RuleSet:
    return RuleSet(own_rules(rules), BuiltinIndex())


def _endless_rewrites(rules: RuleSet, loose_nsz: bool) -> Callable[[Function], list[str]]:
    def optimize(function: Function) -> list[str]:
        context = PassContext([])
        context.rules = rules
        function.module.loose_nsz = loose_nsz
        with warnings.catch_warnings(record=True, action="always", category=RewriteCycleWarning) as caught:
            instcombine.run(function, context)
        return [name for name, count in context.statistics.items() if count >= _OFTEN] if caught else []

    return optimize


def cycles_of(rules: list[Rule], settings: Settings) -> list[Cycle]:
    """The cycles that instcombine has with these rules and the built-in ones, starting from these."""
    own = own_rules(rules)
    builtin = [rule for rule in rules if rule not in own]
    optimize = _endless_rewrites(with_builtin(rules), settings.loose_nsz)
    return find_cycles(builtin, own, builtin_rules, optimize, settings.workers)


def add_rules(runner: Runner, files: list[tuple[bytes, str]]) -> bool:
    """Given the text and path of each file. False if a rule is short of proved. Raises RuleError."""
    settings = Settings(loose_nsz=runner.loose_nsz)
    rules = own_rules([rule for source, path in files for rule in parse_rules(RuleFile(path, source))])
    verdicts = list(prove(rules, settings))
    admitted: list[Rule] = []
    faults: list[str] = []
    for choices, verdict in zip(by_name(rules), verdicts, strict=True):
        if verdict.verdict == REFUTED:
            faults.append(f"{choices[0].place}: {verdict}")
        elif verdict.verdict in (PROVED, BOUNDED):
            admitted += choices
        if verdict.verdict not in (PROVED, REFUTED):
            outcome = "is used only where it is proved" if verdict.verdict == BOUNDED else "is refused"
            message = f"{choices[0].place}: {verdict.name} {outcome}: {verdict.verdict}: {verdict.reason}"
            warnings.warn(UnprovedRuleWarning(message), stacklevel=1)
    searched = [repr([source for source, _ in files]), repr(admitted), repr(settings)]
    searched += [repr(file.source) for file in builtin_files()]
    if not faults and not cache.is_free_of_cycles(searched):
        faults = [str(cycle) for cycle in cycles_of(admitted, settings)]
    if faults:
        raise RuleError("\n".join(faults))
    cache.note_free_of_cycles(searched)
    for rule in admitted:
        rule.gate = Gate(rule, settings).admits
    rule_set = with_builtin(admitted)
    for step in runner.steps:
        step.context.rules = rule_set
    return all(verdict.verdict == PROVED for verdict in verdicts)
