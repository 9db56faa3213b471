"""Fixtures that all tests share. Reach LLVM's tools only through `llvm`: users may not have them."""

import os
import shlex
import shutil
import signal
import subprocess
import sys

import pytest

# A shell's background job ignores Ctrl-C, and the commands that tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    """Proofs and interrupted batches outlive a run, so in a shared cache one test run would change the next."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


@pytest.fixture(scope="session")
def llvm():
    """`llvm("opt")` is the path of opt-22. Without LLVM 22 the test is skipped; in CI that is a failure."""

    def find(tool):
        path = shutil.which(f"{tool}-22")
        if path is None:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{tool}-22 is not installed")
        return path

    return find


@pytest.fixture(scope="session")
def shell(tmp_path_factory):
    """Runs a line of bash in which `qedopt` is the package under test, and `FileCheck` and `not` exist."""
    folder = tmp_path_factory.mktemp("bin")
    python = shlex.quote(sys.executable)
    file_check = shutil.which("FileCheck-22") or f"{python} -c 'import filecheck.main as m; raise SystemExit(m.main())'"
    scripts = {"qedopt": f'exec {python} -m qedopt "$@"', "FileCheck": f'exec {file_check} "$@"', "not": '! "$@"'}
    for name, script in scripts.items():
        (folder / name).write_text(f"#!/bin/sh\n{script}\n")
        (folder / name).chmod(0o755)

    def run(line, **options):
        environment = {**os.environ, "PATH": f"{folder}{os.pathsep}{os.environ['PATH']}"}
        command = ["bash", "-o", "pipefail", "-c", line]
        return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=300, **options)

    return run
