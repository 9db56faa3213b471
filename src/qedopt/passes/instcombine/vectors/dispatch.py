"""Sends an instruction that makes or reads a vector to its folds."""

from __future__ import annotations

from qedopt.ir import intrinsics
from qedopt.ir import opcodes as op
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value
from qedopt.passes.instcombine.vectors.bit_casts import combine_bitcast, trunc_as_lane
from qedopt.passes.instcombine.vectors.calls import combine_vector_call
from qedopt.passes.instcombine.vectors.compares import compare_cast_vector
from qedopt.passes.instcombine.vectors.extracts import combine_extractelement
from qedopt.passes.instcombine.vectors.inserts import combine_insertelement
from qedopt.passes.instcombine.vectors.operations import combine_lane_wise
from qedopt.passes.instcombine.vectors.shuffles import combine_shuffle
from qedopt.passes.worklist import Worklist


def combine_vectors(worklist: Worklist, instruction: Instruction) -> Value | None:
    operation = instruction.operation
    match operation:
        case op.EXTRACTELEMENT:
            return combine_extractelement(worklist, instruction)
        case op.INSERTELEMENT:
            return combine_insertelement(worklist, instruction)
        case op.SHUFFLEVECTOR:
            return combine_shuffle(worklist, instruction)
        case op.ICMP if not instruction.type.is_vector:
            return compare_cast_vector(worklist, instruction)
        case op.BITCAST:
            return combine_bitcast(worklist, instruction)
        case op.TRUNC if not instruction.type.is_vector:
            return trunc_as_lane(worklist, instruction)
    if operation >= intrinsics.REDUCE_ADD and operation <= intrinsics.MASKED_SCATTER:
        return combine_vector_call(worklist, instruction)
    return combine_lane_wise(worklist, instruction) if instruction.type.is_vector else None
