"""Runs the part of a short loop that depends on constants alone."""

from __future__ import annotations

from typing import Final, final

from qedopt.analysis.loops import Loop
from qedopt.evaluate.folding import fold_with
from qedopt.ir import constants
from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir.constants import Constant, ConstantAggregate, ConstantFloat, ConstantInt
from qedopt.ir.effects import has_side_effects
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value

MAX_ITERATIONS: Final = 100
_MAX_INSTRUCTIONS: Final = 32
# With these, the running program need not get the result that folding does.
_INEXACT: Final = fl.FAST & ~(fl.NNAN | fl.NINF)


def _has_nan(constant: Constant) -> bool:
    """The running program may give a NaN another sign or payload than folding does."""
    for lane in constant.elements if isinstance(constant, ConstantAggregate) else [constant]:
        if isinstance(lane, ConstantFloat):
            format = lane.type.format
            if format is None or format.is_nan(lane.bits):
                return True
    return False


@final
class _Simulation:
    def __init__(self, loop: Loop, phis: list[Instruction]) -> None:
        self.loop = loop
        self.phis = phis
        self.values: dict[Value, Constant | None] = {}
        for phi in phis:
            self.values[phi] = self.value_of(phi.incoming_value(loop.entries[0]))

    def value_of(self, value: Value) -> Constant | None:
        if isinstance(value, Constant):
            return None if constants.is_undef_or_poison(value) else value
        if value not in self.values and isinstance(value, Instruction):
            operands: list[Constant] = []
            for operand in value.inputs:
                known = self.value_of(operand)
                if known is None:
                    return None
                operands.append(known)
            folded = fold_with(value, operands)
            self.values[value] = None if folded is None or _has_nan(folded) else self.value_of(folded)
        return self.values[value]

    def advance(self) -> None:
        latch = self.loop.latches[0]
        following: dict[Value, Constant | None] = {}
        for phi in self.phis:
            following[phi] = self.value_of(phi.incoming_value(latch))
        self.values = following


def _simulation_of(root: Value, loop: Loop) -> _Simulation | None:
    if len(loop.entries) != 1 or len(loop.latches) != 1:
        return None
    phis: list[Instruction] = []
    needed = [root]
    for value in needed:
        if value.is_constant:
            continue
        if not isinstance(value, Instruction) or not loop.contains(value.block) or len(needed) > _MAX_INSTRUCTIONS:
            return None
        operands = list(value.inputs)
        if value.opcode == op.PHI:
            if value.block is not loop.header or not value.incoming_value(loop.entries[0]).is_constant:
                return None
            phis.append(value)
            operands = [value.incoming_value(loop.latches[0])]
        elif has_side_effects(value) or value.flags & _INEXACT or value.opcode == op.FREEZE:
            return None
        for operand in operands:
            if not operand.is_constant and operand not in needed:
                needed.append(operand)
    return _Simulation(loop, phis)


def simulated_count(condition: Value, exits_if: bool, loop: Loop) -> int:
    """The first iteration in which the condition has that value, or -1."""
    simulation = _simulation_of(condition, loop)
    if simulation is not None:
        for iteration in range(MAX_ITERATIONS):
            truth = simulation.value_of(condition)
            if not isinstance(truth, ConstantInt):
                break
            if (truth.value == 1) == exits_if:
                return iteration
            simulation.advance()
    return -1


def simulated_value(value: Value, loop: Loop, iteration: int) -> Constant | None:
    simulation = _simulation_of(value, loop) if iteration <= MAX_ITERATIONS else None
    if simulation is None:
        return None
    for _turn in range(iteration):
        simulation.advance()
    return simulation.value_of(value)
