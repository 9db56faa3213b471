"""Asks what an instruction would come to with other operands."""

from __future__ import annotations

from qedopt.analysis.speculation import is_partial
from qedopt.evaluate.folding import fold_with
from qedopt.ir import flags as fl
from qedopt.ir import intrinsics
from qedopt.ir.constants import Constant
from qedopt.ir.instruction import Instruction
from qedopt.ir.types import Type
from qedopt.ir.values import Value
from qedopt.passes.instsimplify import simplify


def is_arithmetic_call(instruction: Instruction) -> bool:
    """Is it an intrinsic that only computes on numbers, lane by lane, is never undefined, and may stand anywhere?"""
    operation = instruction.operation
    if operation < intrinsics.ABS or operation > intrinsics.IS_FPCLASS or is_partial(operation):
        return False
    return not instruction.site.bundles and instruction.flags & fl.MUSTTAIL == 0


def copy_with(instruction: Instruction, operands: list[Value], type: Type) -> Instruction:
    """The same operation on other operands, in no block. It takes the list."""
    copy = Instruction(instruction.opcode, type, operands, instruction.flags)
    copy.predicate = instruction.predicate
    copy.align = instruction.align
    copy.details = instruction.details
    return copy


def simplify_with(instruction: Instruction, operands: list[Value], place: Instruction) -> Value | None:
    """The existing value that a pure instruction would give with these operands, if it stood before `place`."""
    known = [operand for operand in operands if isinstance(operand, Constant)]
    if len(known) == len(operands) and instruction.is_attached:
        return fold_with(instruction, known)
    copy = copy_with(instruction, operands.copy(), instruction.type)
    copy.insert_before(place)
    found = simplify(copy)
    copy.erase()
    return found
