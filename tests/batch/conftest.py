"""A folder of pairs, and processes that end with their test. Dask listens on loopback only."""

import contextlib
import json
import os
import signal
import subprocess
import sys
import time

import pytest


@pytest.fixture(autouse=True)
def own_folders(tmp_path, monkeypatch):
    monkeypatch.delenv("QEDOPT_TRACEBACK", raising=False)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def write_pairs(tmp_path):
    """Writes old/ and new/, and returns the names with their verdicts. Every fifth rewrite is wrong."""

    def write(files, functions):
        expected = []
        for file in range(files):
            texts = {"old": "", "new": ""}
            for index in range(functions):
                number = file * functions + index
                bodies = {"old": f"sub i16 %x, {number}", "new": f"add i16 %x, {-number + (number % 5 == 4)}"}
                for side, body in bodies.items():
                    texts[side] += f"define i16 @f{index}(i16 %x) {{\n  %r = {body}\n  ret i16 %r\n}}\n"
                expected.append((f"{file:03}.ll:f{index}", "refuted" if number % 5 == 4 else "proved"))
            for side, text in texts.items():
                (tmp_path / side).mkdir(exist_ok=True)
                (tmp_path / side / f"{file:03}.ll").write_text(text)
        return expected

    return write


@pytest.fixture
def start():
    """`start("qedopt", ...)` runs a Python module in a process group of its own."""
    started = []

    def run(*arguments, **streams):
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | streams
        started.append(subprocess.Popen([sys.executable, "-m", *arguments], start_new_session=True, **streams))
        return started[-1]

    yield run
    for process in started:
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@pytest.fixture
def cluster(start, tmp_path):
    """`cluster(n)` gives the address, the scheduler's process and those of n workers that have joined it."""
    try:
        import distributed
    except ImportError:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("distributed is not installed")

    def make(count):
        file = tmp_path / "scheduler.json"
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        common = f"--host 127.0.0.1 --no-dashboard --dashboard-address 127.0.0.1:0 --scheduler-file {file.name}".split()
        scheduler = start("dask", "scheduler", "--port=0", *common, **quiet)
        options = ["--no-nanny", "--nthreads=1", f"--local-directory={tmp_path}"]
        workers = [start("dask", "worker", *options, *common, **quiet) for _ in range(count)]
        for _ in range(1200):
            with contextlib.suppress(OSError, ValueError):
                address = json.loads(file.read_text())["address"]
                break
            time.sleep(0.1)
        with distributed.Client(address) as client:
            client.wait_for_workers(count, timeout=120)
        return address, scheduler, workers

    return make
