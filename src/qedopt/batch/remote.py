"""What runs on a Dask worker.

Hard timeouts need `fork`, which is not safe among a worker's threads. So each thread hands its tasks to a process
of its own, which runs this file, and which ends when the worker does.
"""

from __future__ import annotations

import os
import pickle
import signal
import subprocess
import sys
import threading
import zlib
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from qedopt.batch.inputs import pairs_in
from qedopt.batch.jobs import Job, checker_version, run_here
from qedopt.driver.loading import read_module
from qedopt.proof.functions.check import Options, Pair
from qedopt.proof.verdict import Verdict

_this_thread = threading.local()


class Task(NamedTuple):
    version: str
    options: Options
    # For each pair, the compressed texts that it comes from, and its place among their pairs.
    pairs: list[tuple[tuple[bytes, ...], int]]


def perform(task: Task) -> list[Verdict]:
    if task.version != checker_version():
        raise RuntimeError(f"a worker has qedopt {checker_version()}, and this machine has {task.version}")
    helper: subprocess.Popen[bytes] | None = getattr(_this_thread, "helper", None)
    if helper is None or helper.poll() is not None:
        command = [sys.executable, "-P", "-m", __name__]
        helper = _this_thread.helper = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    assert helper.stdin is not None and helper.stdout is not None
    try:
        pickle.dump(task, helper.stdin)
        helper.stdin.flush()
        verdicts: list[Verdict] = pickle.load(helper.stdout)
    except (OSError, EOFError, pickle.UnpicklingError):
        helper.kill()
        raise RuntimeError(f"a worker's process ended with status {helper.wait()}") from None
    return verdicts


@lru_cache(maxsize=2)
def _pairs(packed: tuple[bytes, ...]) -> list[Pair]:
    """The tasks of a large file come one after another."""
    return pairs_in([read_module(zlib.decompress(source), "<task>") for source in packed])[0]


def _serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # Whatever a solver prints must not get among the replies.
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    with suppress(EOFError, BrokenPipeError), replies:
        while True:
            task: Task = pickle.load(sys.stdin.buffer)
            jobs = [Job(_pairs(packed)[index], packed, index) for packed, index in task.pairs]
            verdicts = dict(run_here(iter(jobs), task.options, 1))
            pickle.dump([verdicts[job] for job in jobs], replies)
            replies.flush()


if __name__ == "__main__":
    _serve()
