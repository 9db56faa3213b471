import subprocess

import pytest
from evaluate import cases

from qedopt.evaluate.folding import fold


@pytest.fixture
def both(llvm):
    """For each function of one instruction: itself, our constant and opt's. Either is None if it does not fold."""

    def run(text):
        done = subprocess.run([llvm("opt"), "-S", "-passes=instsimplify"], input=text, text=True, capture_output=True)
        assert done.returncode == 0, done.stderr
        for ours, theirs in zip(cases.functions_of(text), cases.functions_of(done.stdout), strict=True):
            returned = theirs.entry.last.operands[0]
            yield ours, fold(ours.entry.first), returned if returned.is_constant else None

    return run
