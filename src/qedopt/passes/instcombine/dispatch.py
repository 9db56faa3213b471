"""Sends an instruction to the folds for its operation. Each is `fold(worklist, instruction)`, as `Worklist.visit`.

Several folds of one operation are joined with `or`.
"""

from __future__ import annotations

from qedopt.ir import intrinsics
from qedopt.ir import opcodes as op
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value
from qedopt.passes.instcombine.arithmetic import combine_arithmetic
from qedopt.passes.instcombine.compare_pairs import combine_compare_pair
from qedopt.passes.instcombine.compare_ranges import combine_compare_by_range
from qedopt.passes.instcombine.demanded_bits import simplify_compared_bits, simplify_demanded
from qedopt.passes.instcombine.fences import combine_fence
from qedopt.passes.worklist import Worklist


def combine_in_code(worklist: Worklist, instruction: Instruction) -> Value | None:
    opcode = instruction.opcode
    if instruction.type.is_boolean and (op.AND <= opcode <= op.XOR or opcode == op.SELECT):
        merged = combine_compare_pair(worklist, instruction)
        if merged is not None:
            return merged
    if op.is_integer_binary(opcode) or (opcode >= op.TRUNC and opcode <= op.SEXT):
        return combine_arithmetic(worklist, instruction)
    match instruction.operation:
        case op.ICMP:
            return combine_compare_by_range(worklist, instruction) or simplify_compared_bits(worklist, instruction)
        case intrinsics.FSHL | intrinsics.FSHR:
            return simplify_demanded(worklist, instruction)
        case op.FENCE:
            return combine_fence(worklist, instruction)
    return None
