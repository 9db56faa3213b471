"""Runs the RUN lines of every file under tests/transforms. `%s` is the file, and `%t` a scratch path."""

import re
import shlex
from pathlib import Path

import pytest

ROOT = Path(__file__).parent / "transforms"


@pytest.mark.parametrize("path", sorted(ROOT.rglob("*.ll")), ids=lambda path: str(path.relative_to(ROOT)))
def test_run_lines(path, shell, llvm, tmp_path):
    lines = re.findall(r"^; RUN: (.*)", path.read_text(), re.MULTILINE)
    assert lines, "the file has no RUN line"
    for line in lines:
        for tool in re.findall(r"([\w-]+)-22\b", line):
            llvm(tool)
        done = shell(line.replace("%s", shlex.quote(str(path))).replace("%t", shlex.quote(str(tmp_path / "scratch"))))
        if done.returncode:
            pytest.fail(f"{line}\n{done.stdout}{done.stderr.partition('Input file:')[0]}", pytrace=False)
