"""A job that hangs or crashes costs only itself."""

import os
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


def test_a_queue_keeps_the_order_and_the_timeout():
    queue = Queue(work, failed, 1.5)
    for job in ["hang", "crash", "a"]:
        queue.add(job)
    assert list(queue.take(3)) == []
    assert list(queue.take()) == ["hang: timeout", "crash: the solver crashed or ran out of memory", "A"]


def test_a_bug_is_not_hidden():
    with pytest.raises(WorkerError, match="AttributeError"):
        list(run_jobs(work, [7], failed, 1000))
