"""Worker processes with hard timeouts: a job that hangs, crashes or fills memory costs only itself.

Workers are forked, so jobs and the function that does them are never pickled. Results are.
"""

from __future__ import annotations

import gc
import multiprocessing
import os
import resource
import signal
import sys
import time
import traceback
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from multiprocessing.connection import Connection, wait
from typing import Any, Final, Generic, TypeVar

from qedopt.proof.smt import table

Job = TypeVar("Job")
Result = TypeVar("Result")

# What a worker may use beyond what it inherits.
_MEMORY_BYTES: Final = 4 << 30
_RECURSION_LIMIT: Final = 50_000
# In a worker, the line to its parent.
_parent: Connection | None = None


class WorkerError(Exception):
    """A job raised an exception, which is a bug. The message is its traceback."""

    def __init__(self, job: object, details: str) -> None:
        super().__init__(details)
        self.job = job


def provisional(result: object) -> None:
    """From a job: the result to use if the job is stopped before it has a better one."""
    if _parent is not None:
        _parent.send(("provisional", result))


def run_jobs(
    work: Callable[[Job], Result],
    jobs: Sequence[Job],
    failed: Callable[[Job, str, float], Result],
    timeout: float,
    workers: int = 1,
) -> Iterator[Result]:
    """`work(job)` for each job, in order. Terms are forgotten between jobs.

    A job should stop by itself within `timeout` seconds, and is killed soon after. The result is then its last
    provisional one, or else `failed(job, reason, seconds)`. A job whose worker dies is tried once more.
    """
    results: dict[int, Result] = {}
    with closing(as_completed(work, jobs, failed, timeout, workers)) as completed:
        for index in range(len(jobs)):
            while index not in results:
                results.update([next(completed)])
            yield results.pop(index)


def as_completed(
    work: Callable[[Job], Result],
    jobs: Sequence[Job],
    failed: Callable[[Job, str, float], Result],
    timeout: float,
    workers: int = 1,
) -> Generator[tuple[int, Result], None, None]:
    """The same, but each result comes as soon as it is known, with the index of its job."""
    limit = _with_grace(timeout)
    running: list[_Worker[Job, Result]] = []
    pending = list(reversed(range(len(jobs))))
    retried: set[int] = set()
    try:
        while True:
            running = [worker for worker in running if not worker.connection.closed]
            idle = [worker for worker in running if worker.index is None]
            while pending and (idle or len(running) < workers):
                if not idle:
                    with _interrupt_held():
                        idle.append(_Worker(work, jobs))
                        running.append(idle[0])
                idle.pop().start(pending.pop())
            busy = [worker for worker in running if worker.index is not None]
            if not busy:
                return
            _wait_for(busy, limit)
            for worker in busy:
                results: dict[int, Result] = {}
                worker.collect(results, failed, limit)
                for index, result in results.items():
                    # The job may not be to blame for its worker's death.
                    if worker.has_died and index not in retried:
                        retried.add(index)
                        pending.append(index)
                    else:
                        yield index, result
    finally:
        with _interrupt_held():
            for worker in running:
                worker.stop()


class Queue(Generic[Job, Result]):
    """Like `run_jobs`, for jobs that come one by one. Each sees this process as it was when the job was added."""

    def __init__(
        self, work: Callable[[Job], Result], failed: Callable[[Job, str, float], Result], timeout: float
    ) -> None:
        self._work = work
        self._failed = failed
        self._limit = _with_grace(timeout)
        # For each job whose result has not been taken, that result once it is known.
        self._results: deque[dict[int, Result]] = deque()
        self._running: dict[_Worker[Job, Result], dict[int, Result]] = {}

    def add(self, job: Job) -> None:
        with _interrupt_held():
            worker = _Worker(self._work, [job])
            worker.start(0)
            self._results.append(self._running.setdefault(worker, {}))

    def take(self, most_running: int = 0) -> Iterator[Result]:
        """Wait until at most so many jobs run, and meanwhile give the results that are next in order."""
        while True:
            for worker, result in list(self._running.items()):
                worker.collect(result, self._failed, self._limit)
                if result:
                    worker.stop()
                    del self._running[worker]
            while self._results and self._results[0]:
                yield self._results.popleft()[0]
            if len(self._running) <= most_running:
                return
            _wait_for(list(self._running), self._limit)

    def close(self) -> None:
        with _interrupt_held():
            while self._running:
                self._running.popitem()[0].stop()
        self._results.clear()


@contextmanager
def _interrupt_held() -> Iterator[None]:
    """Ctrl-C takes effect afterwards. Halfway through starting or stopping a worker, it would leave one behind."""
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [])
    try:
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _with_grace(timeout: float) -> float:
    return timeout + min(0.5, 0.05 + timeout / 20)


def _wait_for(busy: list[_Worker[Job, Result]], limit: float) -> None:
    """Until one has something to say, or is late."""
    patience = min(worker.since for worker in busy) + limit - time.monotonic()
    wait([worker.connection for worker in busy], min(max(0.0, patience), 3600.0))


class _Worker(Generic[Job, Result]):
    def __init__(self, work: Callable[[Job], Result], jobs: Sequence[Job]) -> None:
        self.index: int | None = None
        self.since = 0.0
        self.has_died = False
        self._jobs = jobs
        self._provisional: list[Result] = []
        self.connection, theirs = multiprocessing.Pipe()
        self._process = os.fork()
        if self._process == 0:
            try:
                self.connection.close()
                _serve(theirs, work, jobs)
            finally:
                os._exit(0)
        theirs.close()

    def start(self, index: int) -> None:
        self.index = index
        self.since = time.monotonic()
        self._provisional = []
        # If the worker has died, `collect` finds that out.
        with suppress(OSError):
            self.connection.send(index)

    def collect(self, results: dict[int, Result], failed: Callable[[Job, str, float], Result], limit: float) -> None:
        """Take what it has sent, and stop it if it is late."""
        index = self.index
        assert index is not None
        kind, content = self._receive()
        seconds = time.monotonic() - self.since
        if kind == "error":
            raise WorkerError(self._jobs[index], content)
        if kind == "result":
            results[index] = content
            self.index = None
        elif kind == "failed" or seconds >= limit:
            self.stop()
            reason = content or "timeout"
            results[index] = self._provisional[-1] if self._provisional else failed(self._jobs[index], reason, seconds)

    def _receive(self) -> tuple[str, Any]:
        try:
            while self.connection.poll():
                kind, content = self.connection.recv()
                if kind != "provisional":
                    return kind, content
                self._provisional.append(content)
        except (EOFError, OSError):
            self.has_died = True
            return "failed", "the solver crashed or ran out of memory"
        return "nothing", ""

    def stop(self) -> None:
        if not self.connection.closed:
            with _interrupt_held():
                self.connection.close()
                os.kill(self._process, signal.SIGKILL)
                os.waitpid(self._process, 0)


def _serve(connection: Connection, work: Callable[[Job], Result], jobs: Sequence[Job]) -> None:
    global _parent
    _parent = connection
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    sys.setrecursionlimit(_RECURSION_LIMIT)
    _limit_memory()
    # The collector would otherwise walk, and so copy, all that was inherited.
    gc.freeze()
    gc.enable()
    gc.set_threshold(200_000)
    while True:
        job = jobs[connection.recv()]
        try:
            connection.send(("result", work(job)))
        except (MemoryError, RecursionError):
            connection.send(("failed", "out of memory"))
        except Exception:
            connection.send(("error", traceback.format_exc()))
        table.forget()


def _limit_memory() -> None:
    with suppress(OSError, ValueError), open("/proc/self/statm") as status:
        inherited = int(status.read().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (inherited + _MEMORY_BYTES, resource.getrlimit(resource.RLIMIT_AS)[1]))
