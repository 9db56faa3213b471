"""Sends an instruction to the folds for its operation. Each is `fold(worklist, instruction)`, as `Worklist.visit`.

Several folds of one operation are joined with `or`.
"""

from __future__ import annotations

from qedopt.ir import opcodes as op
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value
from qedopt.passes.instcombine.fences import combine_fence
from qedopt.passes.worklist import Worklist


def combine_in_code(worklist: Worklist, instruction: Instruction) -> Value | None:
    match instruction.operation:
        case op.FENCE:
            return combine_fence(worklist, instruction)
    return None
