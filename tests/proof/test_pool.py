"""A job that hangs or crashes costs only itself."""

import os
import signal
import time

import pytest

from qedopt.proof.pool import Queue, WorkerError, provisional, run_jobs


def work(job):
    if job == "crash":
        os._exit(1)
    if job == "memory":
        raise MemoryError
    if job == "partial":
        provisional("so far")
    if job in ("hang", "partial"):
        time.sleep(1000)
    return job.upper()


def failed(job, reason, seconds):
    return f"{job}: {reason}"


@pytest.mark.parametrize("workers", [1, 3])
def test_results_come_in_order_whatever_fails(workers):
    results = list(run_jobs(work, ["a", "crash", "b", "memory", "c"], failed, 1000, workers))
    assert results == ["A", "crash: the solver crashed or ran out of memory", "B", "memory: out of memory", "C"]


def test_a_late_job_is_stopped():
    assert list(run_jobs(work, ["hang", "partial", "a"], failed, 1.5, 2)) == ["hang: timeout", "so far", "A"]


@pytest.mark.parametrize("call", ["fork", "kill"])
def test_ctrl_c_as_a_worker_starts_or_stops_leaves_none_behind(call, monkeypatch):
    parent, fork, kill, workers = os.getpid(), os.fork, os.kill, []

    def watched_fork():
        workers.append(fork())
        if call == "fork" and os.getpid() == parent:
            signal.raise_signal(signal.SIGINT)
        return workers[-1]

    def watched_kill(process, number):
        if call == "kill":
            signal.raise_signal(signal.SIGINT)
        kill(process, number)

    monkeypatch.setattr(os, "fork", watched_fork)
    monkeypatch.setattr(os, "kill", watched_kill)
    with pytest.raises(KeyboardInterrupt):
        list(run_jobs(work, ["a", "b"], failed, 1000, 2))
    assert workers
    for process in workers:
        with pytest.raises(ProcessLookupError):
            kill(process, 0)


def test_a_queue_keeps_the_order_and_the_timeout():
    queue = Queue(work, failed, 1.5)
    for job in ["hang", "crash", "a"]:
        queue.add(job)
    assert list(queue.take(3)) == []
    assert list(queue.take()) == ["hang: timeout", "crash: the solver crashed or ran out of memory", "A"]


def test_a_bug_is_not_hidden():
    with pytest.raises(WorkerError, match="AttributeError"):
        list(run_jobs(work, [7], failed, 1000))
