"""Instructions that choose the sign of a zero, or the sign and payload of a NaN.

Such an instruction chooses once, for all its uses. So where it has several, a fold may neither copy it nor look
through it for only some of them.
"""

from __future__ import annotations

from qedopt.analysis.fp_tracking import never_nan
from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value


def chooses_a_sign(instruction: Instruction) -> bool:
    opcode = instruction.opcode
    is_arithmetic = op.FADD <= opcode <= op.FREM or opcode == op.FPEXT or opcode == op.FPTRUNC
    return instruction.flags & fl.NSZ != 0 or (is_arithmetic and not never_nan(instruction, instruction))


def is_shared_choice(value: Value) -> bool:
    return isinstance(value, Instruction) and value.use_count > 1 and chooses_a_sign(value)


def is_shared_zero_choice(value: Value) -> bool:
    """For folds that keep NaNs as they are, or cannot tell them apart."""
    return isinstance(value, Instruction) and value.flags & fl.NSZ != 0 and value.use_count > 1
