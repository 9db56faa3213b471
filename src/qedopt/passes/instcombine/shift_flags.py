"""Flags for a shift by a variable amount, from the largest amount that its known bits allow."""

from __future__ import annotations

from qedopt.analysis.range_tracking import sign_bits
from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir.constants import ConstantInt
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value
from qedopt.passes.worklist import Worklist


def infer_shift_flags(worklist: Worklist, shift: Instruction) -> Value | None:
    value = shift.inputs[0]
    amount = shift.inputs[1]
    if isinstance(amount, ConstantInt):
        return None
    furthest = min(worklist.bindings.known_bits(amount).unsigned_max(), shift.type.width - 1)
    known = worklist.bindings.known_bits(value)
    flags = shift.flags
    if shift.opcode != op.SHL:
        flags |= fl.EXACT if known.min_trailing_zeros() >= furthest else 0
    else:
        flags |= fl.NUW if known.min_leading_zeros() >= furthest else 0
        flags |= fl.NSW if flags & fl.NSW == 0 and sign_bits(value, shift) > furthest else 0
    if flags == shift.flags:
        return None
    shift.flags = flags
    return worklist.respelled("shift flags", shift)
