"""Sends an instruction to the folds for its opcode. Each is `fold(worklist, instruction)`, as `Worklist.visit`."""

from __future__ import annotations

from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value
from qedopt.passes.worklist import Worklist


def combine_in_code(worklist: Worklist, instruction: Instruction) -> Value | None:
    return None
