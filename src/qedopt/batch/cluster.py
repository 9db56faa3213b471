"""Checks pairs on a Dask cluster. A task carries its own texts, so Dask can run it again on any worker."""

from __future__ import annotations

import logging
import time
import warnings
import zlib
from collections.abc import Iterator
from concurrent.futures import CancelledError
from itertools import islice
from typing import Any, Final

from qedopt.batch.jobs import LOST, Job, Outcomes, checker_version
from qedopt.batch.remote import Task, perform
from qedopt.ir.errors import InputError
from qedopt.proof.functions.check import Options
from qedopt.proof.verdict import UNKNOWN, Verdict

_CONNECT_SECONDS: Final = 15
_RECOUNT_SECONDS: Final = 2.0
_LARGEST_TASK: Final = 16
_TASKS_PER_THREAD: Final = 3


def run_on_cluster(jobs: Iterator[Job], options: Options, address: str) -> Outcomes:
    """Each as soon as its task is done."""
    try:
        import distributed
    except ImportError:
        raise InputError("qedopt: error: --scheduler needs Dask; install it with: pip install 'qedopt[dask]'") from None
    # Dask logs tracebacks for what is either mended by itself or reported here.
    logging.disable()
    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise InputError(f"{address}: error: cannot reach a Dask scheduler: {error}") from None
    try:
        yield from _share_out(client, _tasks(jobs, options), address)
    finally:
        client.close()


def _share_out(client: Any, tasks: Iterator[tuple[list[Job], Task]], address: str) -> Outcomes:
    from distributed import KilledWorker, as_completed
    from distributed.comm.core import CommClosedError

    running: dict[Any, list[Job]] = {}
    finished = as_completed(loop=client.loop)
    threads, counted_at = 0, -_RECOUNT_SECONDS
    while True:
        # Workers come and go.
        if time.monotonic() > counted_at + _RECOUNT_SECONDS:
            threads, counted_at = _thread_count(client, address), time.monotonic()
            if not threads:
                warnings.warn(f"{address} has no workers; waiting for some", stacklevel=1)
        for jobs, task in islice(tasks, max(0, _TASKS_PER_THREAD * max(1, threads) - len(running))):
            if client.status != "running":
                raise _lost_scheduler(address)
            future = client.submit(perform, task, pure=False, retries=2)
            running[future] = jobs
            finished.add(future)
        if not running:
            return
        future = next(finished)
        jobs = running.pop(future)
        try:
            verdicts = future.result()
        except KilledWorker:
            verdicts = [Verdict(job.pair.name, UNKNOWN, LOST) for job in jobs]
        except (CancelledError, CommClosedError):
            raise _lost_scheduler(address) from None
        except Exception as error:
            raise InputError(f"{address}: error: the cluster cannot do the work: {error}") from None
        yield from zip(jobs, verdicts, strict=True)


def _thread_count(client: Any, address: str) -> int:
    try:
        return sum(client.nthreads().values())
    except Exception:
        raise _lost_scheduler(address) from None


def _lost_scheduler(address: str) -> InputError:
    return InputError(f"{address}: error: the Dask scheduler is gone; run the command again to resume")


def _tasks(jobs: Iterator[Job], options: Options) -> Iterator[tuple[list[Job], Task]]:
    """The first ones are small, so that a short batch is spread out too."""
    sources: tuple[bytes, ...] = ()
    packed: tuple[bytes, ...] = ()
    count = 0
    while taken := list(islice(jobs, min(_LARGEST_TASK, 1 + count // _LARGEST_TASK))):
        count += len(taken)
        pairs = []
        for job in taken:
            # The pairs of one file share this object, so it travels once in a task.
            if job.sources is not sources:
                sources, packed = job.sources, tuple(map(zlib.compress, job.sources))
            pairs.append((packed, job.index))
        yield taken, Task(checker_version(), options, pairs)
