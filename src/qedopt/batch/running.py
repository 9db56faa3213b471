"""Takes a batch from its files to its verdicts, which come in the same order however the work is shared out."""

from __future__ import annotations

import hashlib
from collections import deque
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import chain, islice

from qedopt.batch.inputs import Input, pairs_in
from qedopt.batch.jobs import BUG, LOST, Job, Outcomes, checker_version
from qedopt.batch.journal import Journal
from qedopt.ir.errors import InputError
from qedopt.proof.functions.check import Options
from qedopt.proof.verdict import UNKNOWN, Verdict


@dataclass
class Result:
    verdict: Verdict | None
    # How much of its file it stands for.
    share: float
    # The whole message, if the verdict is about a file that could not be used.
    error: str = ""


class Batch:
    def __init__(self, inputs: list[Input], options: Options, match: str = "", resumes: bool = True) -> None:
        self._inputs = inputs
        self._options = options
        self._match = match
        self._resumes = resumes
        # Those that are not yet handed out, in order.
        self._results: deque[Result] = deque()
        self._undecided: dict[Job, Result] = {}
        self.resumed = 0

    def run(self, decide_all: Callable[[Iterator[Job]], Outcomes]) -> Generator[Result, None, None]:
        """The journal keeps each verdict from the moment that it is known until the batch is over."""
        with closing(Journal()) as journal:
            jobs = self._jobs(journal)
            # Resumed verdicts do not wait for the first new one, which may take the whole timeout.
            first = list(islice(jobs, 1))
            yield from self._take_ready()
            with closing(decide_all(chain(first, jobs))) as outcomes:
                for job, verdict in outcomes:
                    verdict.name = job.pair.name
                    if not verdict.reason.startswith((BUG, LOST)):
                        journal.store(job.key, verdict)
                    self._undecided.pop(job).verdict = verdict
                    yield from self._take_ready()
            yield from self._results
            journal.forget()

    def _take_ready(self) -> Iterator[Result]:
        while self._results and self._results[0].verdict is not None:
            yield self._results.popleft()

    def _jobs(self, journal: Journal) -> Iterator[Job]:
        for input in self._inputs:
            try:
                jobs, missing = self._read(input)
            except (InputError, OSError) as error:
                if not input.label:
                    raise
                text = f"{error.filename}: error: {error.strerror}" if isinstance(error, OSError) else str(error)
                self._results.append(Result(Verdict(input.label, UNKNOWN, text.splitlines()[0]), 1, text))
                continue
            share = 1 / max(1, len(jobs) + len(missing))
            self._results.extend(Result(verdict, share) for verdict in missing)
            for job in jobs:
                result = Result(journal.find(job.key) if self._resumes else None, share)
                self._results.append(result)
                if result.verdict is None:
                    self._undecided[job] = result
                    yield job
                else:
                    self.resumed += 1

    def _read(self, input: Input) -> tuple[list[Job], list[Verdict]]:
        modules = input.load()
        pairs, missing = pairs_in(modules)
        prefix = input.label and input.label + ":"
        sources = tuple(module.source for module in modules if module is not None)
        contents = [hashlib.sha256(source).hexdigest() for source in sources]
        facts = ascii([checker_version(), self._options, input.label, contents])
        digest = hashlib.sha256(facts.encode()).hexdigest()
        jobs = [
            Job(pair._replace(name=prefix + pair.name), sources, index, f"{digest}:{index}")
            for index, pair in enumerate(pairs)
        ]
        for verdict in missing:
            verdict.name = prefix + verdict.name
        return [j for j in jobs if self._match in j.pair.name], [v for v in missing if self._match in v.name]
