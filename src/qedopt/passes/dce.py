"""dce: erases instructions that nothing uses and that have no effect. Dead cycles of phis are left to adce."""

from __future__ import annotations

from qedopt.ir.effects import is_trivially_dead
from qedopt.ir.function import Function
from qedopt.ir.instruction import Instruction
from qedopt.passes.context import PassContext


def erase_dead(pending: list[Instruction]) -> int:
    """Erase those that are dead, and whatever dies with them. Empties the list, and returns how many went."""
    erased = 0
    while pending:
        instruction = pending.pop()
        if instruction.is_attached and is_trivially_dead(instruction):
            for operand in instruction.inputs:
                if isinstance(operand, Instruction):
                    pending.append(operand)
            instruction.erase()
            erased += 1
    return erased


def run(function: Function, context: PassContext) -> bool:
    erased = erase_dead(function.instructions)
    if erased:
        context.count("instructions removed", erased)
    return erased > 0
