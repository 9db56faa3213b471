"""Proves rules, each at all its typings, and gives one verdict for each name."""

from __future__ import annotations

import itertools
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Final

from qedopt.proof import pool
from qedopt.proof.rules import cache, counterexamples, reals
from qedopt.proof.rules.cache import Record
from qedopt.proof.rules.deciding import Decider
from qedopt.proof.rules.encoding import Assumptions, Encoding, owned_operations
from qedopt.proof.rules.typings import Typing, is_small, label, summary, typings_of
from qedopt.proof.semantics.lanes import UnsupportedError
from qedopt.proof.smt import terms as t
from qedopt.proof.smt.answers import Deadline
from qedopt.proof.smt.solver import solve_boxed
from qedopt.proof.verdict import BOUNDED, PROVED, REFUTED, UNKNOWN, Verdict
from qedopt.rewrite.index import builtin_files
from qedopt.rewrite.syntax import Rule

DEFAULT_TIMEOUT: Final = 20.0
_TIMEOUT: Final = "timeout"
_REALS: Final = "reals"
# After one typing has timed out, each of the others gets this long to be refuted.
_GLANCE: Final = 0.1


@dataclass(frozen=True)
class Settings:
    # For each choice of a rule.
    timeout: float = DEFAULT_TIMEOUT
    small: bool = False
    loose_nsz: bool = False
    workers: int = 1


def prove(rules: list[Rule], settings: Settings) -> Iterator[Verdict]:
    """The choices of a rule must stand together, as the parser gives them."""
    builtin = {file.source for file in builtin_files()}
    outcomes = zip(rules, records_of(rules, settings), strict=True)
    for _, group in itertools.groupby(outcomes, lambda pair: (pair[0].file, pair[0].start)):
        choices = list(group)
        yield _verdict(choices, settings, choices[0][0].file.source in builtin)


def records_of(rules: list[Rule], settings: Settings) -> Iterator[Record]:
    attempts = [Attempt(rule, settings) for rule in rules]
    jobs = [attempt for attempt in attempts if not attempt.is_settled()]
    results = pool.run_jobs(Attempt.run, jobs, Attempt.give_up, settings.timeout, settings.workers)
    unsettled = set(jobs)
    for attempt in attempts:
        if attempt in unsettled:
            attempt.record = next(results)
            cache.store(attempt.rule, settings.loose_nsz, attempt.record)
        yield attempt.record


class Attempt:
    """Takes the record of one choice of a rule further, at the given typings or else at all that are listed."""

    def __init__(self, rule: Rule, settings: Settings, typings: list[Typing] | None = None) -> None:
        self.rule = rule
        self.settings = settings
        self.record = cache.load(rule, settings.loose_nsz)
        self.typings = typings_of(rule) if typings is None else typings
        self._decider = Decider()

    def pending(self) -> Iterator[Typing]:
        """Even under --small, a rule goes on to larger types until it has applied at one."""
        for typing in self.typings:
            if self.settings.small and self.record.applies and not is_small(self.rule, typing):
                return
            if label(self.rule, typing) not in self.record.proved and _REALS not in self.record.proved:
                yield typing

    def is_settled(self) -> bool:
        record = self.record
        following = next(self.pending(), None)
        if following is None or record.counterexample:
            return True
        is_stuck = record.stopped_at in (label(self.rule, following), _REALS)
        return is_stuck and record.timeout >= self.settings.timeout

    def give_up(self, reason: str, seconds: float) -> Record:
        following = next(self.pending(), None)
        stopped_at = "" if following is None else label(self.rule, following)
        return replace(
            self.record, stopped_at=stopped_at, reason=reason, timeout=self.settings.timeout, seconds=seconds
        )

    def run(self) -> Record:
        started = time.monotonic()
        deadline = Deadline(self.settings.timeout)
        self.record = replace(self.record, stopped_at="", reason="", timeout=self.settings.timeout)
        try:
            if reals.is_over_reals(self.rule):
                self._prove_over_reals(deadline)
            else:
                self._prove_typings(deadline)
        except UnsupportedError as error:
            self.record = self.give_up(str(error), 0.0)
        self.record.seconds = time.monotonic() - started
        return self.record

    def _prove_over_reals(self, deadline: Deadline) -> None:
        record = self.record
        objection = reals.refute(self.rule, deadline)
        if objection is None:
            record.proved = [_REALS]
            record.applies = True
        else:
            record.stopped_at = _REALS
            record.reason, record.counterexample = objection

    def _prove_typings(self, deadline: Deadline) -> None:
        record = self.record
        for typing in self.pending():
            name = label(self.rule, typing)
            pool.provisional(record if record.stopped_at else self.give_up(_TIMEOUT, self.settings.timeout))
            is_large = not is_small(self.rule, typing)
            share = deadline.share(1.0, _GLANCE) if record.stopped_at else deadline.share(0.6 if is_large else 0.9)
            reason, counterexample = self._check(typing, share)
            if not reason:
                record.proved.append(name)
            elif counterexample or not record.stopped_at:
                record.stopped_at, record.reason, record.counterexample = name, reason, counterexample
            if counterexample or deadline.has_passed:
                break
        if not record.stopped_at and next(self.pending(), None) is not None:
            self.record = self.give_up(_TIMEOUT, 0.0)

    def _check(self, typing: Typing, deadline: Deadline) -> tuple[str, str]:
        """Why it is not proved at this typing, if it is not, and a counterexample if there is one."""
        rule = self.rule
        record = self.record
        assumptions = Assumptions(self.settings.loose_nsz, no_other_uses=bool(record.needs_one_use))
        encoding = Encoding(rule, typing, assumptions)
        if not record.applies:
            wanted = encoding.applies_without_poison
            applies = None if encoding.applies is t.TRUE else solve_boxed(wanted, deadline)
            if applies is not None and applies.is_unknown:
                return _TIMEOUT, ""
            record.applies = applies is None or applies.is_sat
        answer = self._decider.decide(encoding, encoding.wrong, deadline)
        if not answer.is_sat:
            return "" if answer.is_unsat else _TIMEOUT, ""
        if not record.needs_one_use and owned_operations(rule, True) != owned_operations(rule, False):
            alone = Encoding(rule, typing, assumptions._replace(no_other_uses=True))
            if len(alone.bound) > len(encoding.bound) and self._decider.decide(alone, alone.wrong, deadline).is_unsat:
                record.needs_one_use = counterexamples.describe(encoding, answer.model)[1]
                return "", ""
        plain = Encoding(rule, typing, assumptions._replace(undef_operands=False))
        plain_answer = self._decider.decide(plain, plain.wrong, deadline)
        if plain_answer.is_sat:
            encoding, answer = plain, plain_answer
        if encoding.approximation:
            return encoding.approximation, ""
        fault, counterexample = counterexamples.describe(encoding, answer.model)
        if plain_answer.is_unsat:
            fault += ", for an undef operand"
        if reals.lacks_permission(rule):
            fault += "; a proof over the reals needs a flag such as reassoc on every matched instruction that rounds"
        return fault, counterexample


def _verdict(choices: list[tuple[Rule, Record]], settings: Settings, is_builtin: bool) -> Verdict:
    """That of the worst choice. One that can never apply does no harm, if another can."""
    verdicts = [_choice_verdict(rule, record, settings, is_builtin) for rule, record in choices]
    first = choices[0][0]
    found = [verdict for verdict in verdicts if verdict is not None]
    if not found:
        reason = (
            "the condition can never hold" if any(record.proved for _, record in choices) else "it is never well typed"
        )
        found = [Verdict(first.name, UNKNOWN, reason)]
    worst = min(found, key=lambda verdict: (REFUTED, UNKNOWN, BOUNDED, PROVED).index(verdict.verdict))
    worst.seconds = sum(record.seconds for _, record in choices)
    if worst.verdict == PROVED and "over" not in worst.extra:
        worst.extra["types"] = summary(name for _, record in choices for name in record.proved if name != _REALS)
    return worst


def _choice_verdict(rule: Rule, record: Record, settings: Settings, is_builtin: bool) -> Verdict | None:
    choice = f"with {rule.choice_text}: " if rule.choice_text else ""
    extra: dict[str, str] = {"over": _REALS} if reals.is_over_reals(rule) else {}
    place = "" if extra else f" at {record.stopped_at}"
    if record.counterexample:
        return Verdict(rule.name, REFUTED, choice + record.reason, record.counterexample, extra=extra)
    if record.needs_one_use and is_builtin:
        reason = "it changes what a matched instruction chose, which other uses can see: write oneuse"
        return Verdict(rule.name, REFUTED, choice + reason, record.needs_one_use)
    attempt = Attempt(rule, replace(settings, small=True))
    attempt.record = record
    if record.stopped_at and (next(attempt.pending(), None) is not None or not record.applies):
        return Verdict(rule.name, UNKNOWN, choice + record.reason + place, extra=extra)
    if not record.applies:
        return None
    if record.stopped_at and not settings.small:
        return Verdict(rule.name, BOUNDED, choice + record.reason + place, extra={"types": summary(record.proved)})
    reason = "only where the matched instructions have no other use" if record.needs_one_use else ""
    return Verdict(rule.name, PROVED, reason, extra=extra)
