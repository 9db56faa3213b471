"""Proves rules, each at all its typings, and gives one verdict for each name."""

from __future__ import annotations

import itertools
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Final

from qedopt.proof import pool
from qedopt.proof.rules import cache, counterexamples, fingerprint, reals
from qedopt.proof.rules.advice import further_flags
from qedopt.proof.rules.cache import Record
from qedopt.proof.rules.deciding import Decider
from qedopt.proof.rules.encoding import Assumptions, Encoding, owned_operations
from qedopt.proof.rules.typings import Typing, is_small, label, summary, typings_of
from qedopt.proof.semantics.lanes import UnsupportedError
from qedopt.proof.smt import terms as t
from qedopt.proof.smt.answers import Answer, Deadline, Effort
from qedopt.proof.smt.solver import solve_boxed
from qedopt.proof.verdict import BOUNDED, PROVED, REFUTED, UNKNOWN, Verdict
from qedopt.rewrite.index import builtin_files
from qedopt.rewrite.syntax import Rule

DEFAULT_TIMEOUT: Final = 60.0
_TIMEOUT: Final = "timeout"
_REALS: Final = "reals"
# The CPU time for one typing, as a part of the rule's timeout.
_SMALL_SHARE: Final = 0.5
_LARGE_SHARE: Final = 0.1
# After one typing has timed out, each of the others gets this much CPU time to be refuted.
_GLANCE: Final = 0.05
_ADVICE_SECONDS: Final = 5.0
_REPORT_SECONDS: Final = 0.1


@dataclass(frozen=True)
class Settings:
    # For a rule, with all its choices.
    timeout: float = DEFAULT_TIMEOUT
    small: bool = False
    loose_nsz: bool = False
    workers: int = 1
    # Whether to look for further flags that results could have.
    advise: bool = False


def by_name(rules: list[Rule]) -> list[list[Rule]]:
    """The choices of each rule, which must stand together as the parser gives them."""
    return [list(group) for _, group in itertools.groupby(rules, lambda rule: (rule.file, rule.start))]


def prove(rules: list[Rule], settings: Settings) -> Iterator[Verdict]:
    builtin = {file.source for file in builtin_files()}
    groups = [[Attempt(rule, settings) for rule in choices] for choices in by_name(rules)]
    for attempts in complete(groups, settings):
        yield _verdict(attempts, attempts[0].rule.file.source in builtin)


def complete(groups: list[list[Attempt]], settings: Settings) -> Iterator[list[Attempt]]:
    """Gives each group back once its records have gone as far as they can."""
    is_open = [not all(attempt.is_settled() for attempt in group) for group in groups]
    jobs = list(itertools.compress(groups, is_open))
    results = pool.run_jobs(_run, jobs, _given_up, settings.timeout, settings.workers)
    for group, was_open in zip(groups, is_open, strict=True):
        if was_open:
            for attempt, record in zip(group, next(results), strict=True):
                attempt.record = record
                cache.store(attempt.rule, attempt.scope, record)
        yield group


def _given_up(attempts: list[Attempt], reason: str, seconds: float) -> list[Record]:
    records = [attempt.given_up(reason) for attempt in attempts]
    return [replace(records[0], seconds=seconds), *records[1:]]


def _run(attempts: list[Attempt]) -> list[Record]:
    """All the choices at the small types first, so that one hard choice leaves the rule bounded and not unknown."""
    started = time.monotonic()
    settings = attempts[0].settings
    deadline = Deadline(settings.timeout)
    unsettled = [attempt for attempt in attempts if not attempt.is_settled()]
    for attempt in unsettled:
        attempt.record = replace(attempt.record, stopped_at="", reason="", timeout=0.0)

    reported = started

    def report() -> None:
        nonlocal reported
        if time.monotonic() > reported + _REPORT_SECONDS:
            reported = time.monotonic()
            pool.provisional(_given_up(attempts, _TIMEOUT, settings.timeout))

    for small in (True, False):
        for attempt in unsettled:
            if any(other.record.counterexample for other in attempts):
                return [
                    replace(other.record, seconds=(time.monotonic() - started) / len(attempts)) for other in attempts
                ]
            is_lost = not small and any(other.record.stopped_at for other in attempts)
            attempt.advance(deadline, small, is_lost, report)
        pool.provisional(_given_up(attempts, _TIMEOUT, settings.timeout))
    if settings.advise and not any(attempt.record.stopped_at for attempt in attempts):
        patience = Effort(_ADVICE_SECONDS, deadline.share(0.5))
        for attempt in attempts:
            attempt.advise(patience)
    return _given_up(attempts, _TIMEOUT, time.monotonic() - started)


class Attempt:
    """Takes the record of one choice of a rule further, at the given typing or else at all that are listed."""

    def __init__(self, rule: Rule, settings: Settings, only: Typing | None = None) -> None:
        self.rule = rule
        self.settings = settings
        self.scope = ("loose" if settings.loose_nsz else "strict") + ("" if only is None else label(rule, only))
        self.record = cache.load(rule, self.scope)
        listed = typings_of(rule) if only is None else [only]
        self.typings = {label(rule, typing): typing for typing in listed}
        self._decider = Decider()
        self._second_decider = Decider()
        self._first_to_apply: Typing | None = None

    def pending(self, small: bool) -> Iterator[str]:
        """Even when only `small` ones are wanted, a rule goes on to larger typings until it has applied at one."""
        for name, typing in self.typings.items():
            if small and self.record.applies and not is_small(self.rule, typing):
                return
            if name not in self.record.proved and _REALS not in self.record.proved:
                yield name

    def is_settled(self) -> bool:
        record = self.record
        following = next(self.pending(self.settings.small), None)
        if record.counterexample:
            return True
        if following is None:
            return record.advice is not None or not self.settings.advise
        is_stuck = record.stopped_at in (following, _REALS)
        return is_stuck and record.timeout >= self.settings.timeout and record.search == fingerprint.of_search()

    def cpu_seconds(self) -> float:
        """What the wanted typings took, in this run or in the one that left them in the cache."""
        large = {name for name, typing in self.typings.items() if not is_small(self.rule, typing)}
        return sum(spent for name, spent in self.record.efforts.items() if not (self.settings.small and name in large))

    def given_up(self, reason: str) -> Record:
        """The record, with this reason if something is left to prove and it has no other."""
        record = self.record
        following = next(self.pending(self.settings.small), None)
        if following is None:
            return record
        return record if record.stopped_at else replace(record, stopped_at=following, reason=reason)

    def advance(self, wall: Deadline, small: bool, is_lost: bool, report: Callable[[], None]) -> None:
        """A rule that `is_lost` cannot be proved at every type any more, but may still be refuted."""
        record = self.record
        if reals.is_over_reals(self.rule):
            if small and not record.proved:
                self._try(_REALS, self._effort(True), wall)
            return
        for name in self.pending(small or self.settings.small):
            if record.counterexample or wall.has_passed:
                break
            if name != record.stopped_at:
                report()
                self._try(name, _GLANCE if is_lost or record.stopped_at else self._effort(small), wall)

    def _effort(self, small: bool) -> float:
        return self.settings.timeout * (_SMALL_SHARE if small else _LARGE_SHARE)

    def _try(self, name: str, seconds: float, wall: Deadline) -> None:
        record = self.record
        started = time.process_time()
        effort = Effort(seconds, wall)
        try:
            reason, counterexample = (
                self._check_over_reals(effort) if name == _REALS else self._check(self.typings[name], effort)
            )
        except UnsupportedError as error:
            reason, counterexample = str(error), ""
        record.efforts[name] = round(time.process_time() - started, 4)
        if not reason:
            record.proved.append(name)
            record.advice = None
        elif counterexample or not record.stopped_at:
            record.stopped_at, record.reason, record.counterexample = name, reason, counterexample
            # What the wall clock cut short may succeed on a quieter machine.
            record.timeout = 0.0 if wall.has_passed else self.settings.timeout
            record.search = fingerprint.of_search()

    def advise(self, deadline: Deadline) -> None:
        """A flag is advised only once it is proved at every typing at which the rule is."""
        record = self.record
        typings = [typing for name, typing in self.typings.items() if name in record.proved]

        def still_holds() -> bool:
            encodings = (Encoding(self.rule, typing, self._assumptions()) for typing in typings)
            return all(self._decide(each, deadline)[1].is_unsat for each in encodings)

        record.advice = further_flags(self.rule, typings[0], still_holds) if typings and record.applies else []

    def _assumptions(self) -> Assumptions:
        return Assumptions(self.settings.loose_nsz, no_other_uses=bool(self.record.needs_one_use))

    def _decide(self, encoding: Encoding, deadline: Deadline) -> tuple[Encoding, Answer]:
        """The answer, and the formula that it is about."""
        answer = self._decider.decide(encoding, deadline)
        # A second use doubles the formula, and asks which operands are read, which is the same at every width.
        is_due = is_small(self.rule, encoding.typing) or encoding.typing is self._first_to_apply
        if not (answer.is_unsat and encoding.needs_second_use and is_due):
            return encoding, answer
        second = Encoding(self.rule, encoding.typing, encoding.assumptions._replace(second_use=True))
        return second, self._second_decider.decide(second, deadline)

    def _check_over_reals(self, deadline: Deadline) -> tuple[str, str]:
        objection = reals.refute(self.rule, deadline)
        self.record.applies = objection is None
        return objection or ("", "")

    def _check(self, typing: Typing, deadline: Deadline) -> tuple[str, str]:
        """Why it is not proved at this typing, if it is not, and a counterexample if there is one."""
        rule = self.rule
        record = self.record
        assumptions = self._assumptions()
        encoding = Encoding(rule, typing, assumptions)
        choices = len(encoding.bound)
        if not record.applies:
            wanted = encoding.applies_without_poison
            applies = None if encoding.applies is t.TRUE else solve_boxed(wanted, deadline)
            if applies is not None and applies.is_unknown:
                return _TIMEOUT, ""
            record.applies = applies is None or applies.is_sat
            self._first_to_apply = typing
        encoding, answer = self._decide(encoding, deadline)
        if not answer.is_sat:
            return "" if answer.is_unsat else _TIMEOUT, ""
        if not record.needs_one_use and owned_operations(rule, True) != owned_operations(rule, False):
            alone = Encoding(rule, typing, assumptions._replace(no_other_uses=True))
            if len(alone.bound) > choices and self._decide(alone, deadline)[1].is_unsat:
                record.needs_one_use = counterexamples.describe(encoding, answer.model)[1]
                return "", ""
        plain = Encoding(rule, typing, assumptions._replace(undef_operands=False))
        plain_answer = self._decider.decide(plain, deadline)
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


def _verdict(attempts: list[Attempt], is_builtin: bool) -> Verdict:
    """That of the worst choice. One that can never apply does no harm, if another can."""
    verdicts = [_choice_verdict(attempt, is_builtin) for attempt in attempts]
    records = [attempt.record for attempt in attempts]
    found = [verdict for verdict in verdicts if verdict is not None]
    if not found:
        reason = (
            "the condition can never hold" if any(record.proved for record in records) else "it is never well typed"
        )
        found = [Verdict(attempts[0].rule.name, UNKNOWN, reason)]
    worst = min(found, key=lambda verdict: (REFUTED, UNKNOWN, BOUNDED, PROVED).index(verdict.verdict))
    worst.seconds = sum(record.seconds for record in records)
    worst.extra["cpu_seconds"] = round(sum(attempt.cpu_seconds() for attempt in attempts), 3)
    if worst.verdict == PROVED and "over" not in worst.extra:
        worst.extra["types"] = summary(name for record in records for name in record.proved if name != _REALS)
    advice = [line for attempt in attempts for line in _advice_of(attempt)]
    if advice and worst.verdict == PROVED:
        worst.extra["advice"] = advice
    return worst


def _choice_of(rule: Rule) -> str:
    return f"with {rule.choice_text}: " if rule.choice_text else ""


def _advice_of(attempt: Attempt) -> list[str]:
    return [_choice_of(attempt.rule) + line for line in attempt.record.advice or [] if attempt.settings.advise]


def _choice_verdict(attempt: Attempt, is_builtin: bool) -> Verdict | None:
    rule, record = attempt.rule, attempt.record
    choice = _choice_of(rule)
    extra: dict[str, str] = {"over": _REALS} if reals.is_over_reals(rule) else {}
    place = "" if extra else f" at {record.stopped_at}"
    if record.counterexample:
        return Verdict(rule.name, REFUTED, choice + record.reason, record.counterexample, extra=extra)
    if record.needs_one_use and is_builtin:
        reason = "it changes what a matched instruction chose, which other uses can see: write oneuse"
        return Verdict(rule.name, REFUTED, choice + reason, record.needs_one_use)
    if any(attempt.pending(True)):
        return Verdict(rule.name, UNKNOWN, choice + record.reason + place, extra=extra)
    if not record.applies:
        return None
    if any(attempt.pending(attempt.settings.small)):
        return Verdict(rule.name, BOUNDED, choice + record.reason + place, extra={"types": summary(record.proved)})
    reason = "only where the matched instructions have no other use" if record.needs_one_use else ""
    return Verdict(rule.name, PROVED, reason, extra=extra)
