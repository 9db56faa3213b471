"""One pair to check, and checking many of them in worker processes on this machine."""

from __future__ import annotations

import hashlib
import os
import time
from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Final

from qedopt import __version__
from qedopt.proof import pool
from qedopt.proof.functions.check import Options, Pair, decide
from qedopt.proof.verdict import UNKNOWN, Verdict

# Reasons that begin so tell of the run and not of the pair.
BUG: Final = "internal error"
LOST: Final = "every worker that tried it was lost"
# Workers are forked with their modules in memory, so a round of them takes only what was read before it.
_ROUND_SIZE: Final = 1000
_ROUND_READING_SECONDS: Final = 1.0


@dataclass(eq=False)
class Job:
    pair: Pair
    # The texts that it comes from, and its place among their pairs: all that another machine needs.
    sources: tuple[bytes, ...]
    index: int
    # What the journal knows it by.
    key: str = ""


Outcomes = Generator[tuple[Job, Verdict], None, None]


@cache
def checker_version() -> str:
    """Changes with the code that gives verdicts, also between releases."""
    digest = hashlib.sha256()
    for path in sorted((Path(__file__).parents[1] / "proof").rglob("*.py")):
        digest.update(path.read_bytes())
    return f"{__version__}+{digest.hexdigest()[:12]}"


def run_here(jobs: Iterator[Job], options: Options, workers: int) -> Outcomes:
    """Each as soon as it is decided."""

    def work(job: Job) -> Verdict:
        try:
            return decide(job.pair, options)
        except (MemoryError, RecursionError):
            raise
        except Exception as error:
            if os.environ.get("QEDOPT_TRACEBACK"):
                raise
            return Verdict(job.pair.name, UNKNOWN, f"{BUG}: {error!r}")

    def failed(job: Job, reason: str, seconds: float) -> Verdict:
        return Verdict(job.pair.name, UNKNOWN, reason, seconds=seconds)

    while taken := _next_round(jobs, workers):
        with closing(pool.as_completed(work, taken, failed, options.timeout, workers)) as results:
            for index, verdict in results:
                yield taken[index], verdict


def _next_round(jobs: Iterator[Job], workers: int) -> list[Job]:
    taken: list[Job] = []
    deadline = time.monotonic() + _ROUND_READING_SECONDS
    for job in jobs:
        taken.append(job)
        if len(taken) >= _ROUND_SIZE or (len(taken) >= workers and time.monotonic() > deadline):
            break
    return taken
