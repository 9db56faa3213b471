"""Runs the programs in examples/ from a copy, as a user would."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"
EXPECTED = {
    "write_a_fold.py": r"multiple_of_four: refuted.*even_product: proved.*even_product \(.*rules:2\).*ret i32 0",
    "write_a_pass.py": r"udiv i32.*%quick = zext.*%slow = udiv i64.*average: proved",
    "ask_about_a_loop.py": r"taken: \(-1 \+ %length\).*\{%array,\+,4\}.*first address: %array.*in bounds: True",
}


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(EXAMPLES, tmp_path / "examples")


@pytest.mark.parametrize("name", sorted(path.name for path in EXAMPLES.glob("*.py")))
def test_program(name, folder):
    printed = subprocess.check_output([sys.executable, "-W", "error", folder / name], cwd=folder.parent, text=True)
    assert re.search(EXPECTED[name], printed, re.DOTALL), printed


def test_the_miscompile(shell, llvm, folder):
    command = re.search(r"qedopt check .*", (folder / "catch_a_miscompile.ll").read_text())[0]
    result = shell(command.replace("opt-22", llvm("opt")), cwd=folder)
    assert result.returncode == 1
    assert result.stdout.startswith("fill_and_shift: refuted: memory differs")
