"""What expressions and values are in a given iteration, and after their loops."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final, final

from qedopt.analysis.definedness import never_undef_or_poison
from qedopt.analysis.loops import Loop
from qedopt.analysis.scev import expressions as ex
from qedopt.analysis.scev.expressions import Expression
from qedopt.analysis.scev.operators import poison_sources
from qedopt.analysis.scev.polynomials import at_iteration
from qedopt.analysis.scev.rewriting import Rewriter
from qedopt.analysis.scev.simulation import simulated_value
from qedopt.analysis.scev.values import is_tracked
from qedopt.evaluate.folding import fold_with
from qedopt.ir import constants
from qedopt.ir import opcodes as op
from qedopt.ir.constants import Constant, ConstantInt
from qedopt.ir.instruction import Instruction

if TYPE_CHECKING:
    from qedopt.analysis.scev.evolution import ScalarEvolution

_MAX_VISITS: Final = 24


@final
class FinalValues(Rewriter):
    """Ends the loops that are not around `place`, each after its count if that is known."""

    def __init__(self, evolution: ScalarEvolution, place: Loop | None) -> None:
        super().__init__(evolution)
        self.place = place
        # A loop that is taken to be in the given iteration instead.
        self.stopped: Loop | None = None
        self.iteration: Expression | None = None
        self._budget = _MAX_VISITS
        # The recurrences that gave way to closed forms, and the iteration of each.
        self._closed: list[Expression] = []
        self._iterations: list[Expression] = []

    def added_poison(self, original: Expression, result: Expression) -> list[Expression]:
        """The unknowns that may make the result poison where the original is not: those of steps never taken."""
        evolution = self.evolution
        found: list[Expression] = []
        # The list may grow while it is walked.
        for index, recurrence in enumerate(self._closed):
            for degree in range(1, len(recurrence.operands)):
                step = recurrence.operands[degree]
                if step.is_constant or recurrence.loop is None:
                    continue
                if evolution.entry_ranges(recurrence.loop).of(self._iterations[index]).unsigned_min() < degree:
                    found.extend([part for part in step.parts() + self.visit(step).parts() if part.value is not None])
        if not found:
            return found
        sure = poison_sources(original)
        return [part for part in result.parts() if part in found and part not in sure and evolution.may_be_poison(part)]

    def _last_iteration(self, loop: Loop | None) -> Expression | None:
        if loop is None or self._budget == 0 or (self.place is not None and loop.includes(self.place)):
            return None
        self._budget -= 1
        count = self.iteration if loop is self.stopped else self.evolution.counts(loop).exact
        return None if count is None else self.visit(count)

    def visit_recurrence(self, recurrence: Expression) -> Expression:
        loop = recurrence.loop
        if loop is not None and self.place is not None and loop.includes(self.place):
            # The loops that its operands use have ended before it starts, so it keeps its values and its flags.
            same = self.rebuild(recurrence)
            return self.evolution.flagged(same, recurrence.flags) if same.loop is loop else same
        iteration = self._last_iteration(loop)
        if iteration is None:
            return recurrence
        value = at_iteration(self.evolution, recurrence, iteration)
        if value is None or value.is_too_large:
            return recurrence
        self._closed.append(recurrence)
        self._iterations.append(iteration)
        return self.visit(value) if value.traits & ex.HAS_RECURRENCE else value

    def visit_unknown(self, unknown: Expression) -> Expression:
        value = unknown.value
        if not isinstance(value, Instruction) or not value.is_attached:
            return unknown
        loop = self.evolution.nest.loop_of(value.block)
        iteration = self._last_iteration(loop)
        if loop is None or iteration is None:
            return unknown
        if value.opcode == op.PHI and value.block is loop.header:
            return self._last_input(value, loop, iteration) or self._simulated(value, loop, iteration) or unknown
        return self._folded(value) or self._simulated(value, loop, iteration) or unknown

    def _simulated(self, value: Instruction, loop: Loop, iteration: Expression) -> Expression | None:
        found = simulated_value(value, loop, iteration.number) if iteration.is_constant else None
        return None if found is None else self.evolution.of(found)

    def _last_input(self, phi: Instruction, loop: Loop, iteration: Expression) -> Expression | None:
        """Of a phi that is sure to have its first value, or an invariant later one."""
        if len(phi.inputs) != 2 or loop.latch is None:
            return None
        if iteration.equals(0):
            return self.evolution.of(phi.incoming_value(loop.entries[0]))
        update = self.evolution.of(phi.incoming_value(loop.latch))
        if update.is_invariant(loop) and not self.evolution.entry_ranges(loop).of(iteration).contains(0):
            return update
        return None

    def _folded(self, instruction: Instruction) -> Expression | None:
        if not op.is_pure(instruction.opcode) and not (instruction.opcode == op.LOAD and instruction.is_simple):
            return None
        # The expression of an operand says nothing of what a freeze makes of its poison.
        if instruction.opcode == op.FREEZE and not never_undef_or_poison(instruction.inputs[0]):
            return None
        operands: list[Constant] = []
        for operand in instruction.inputs:
            if isinstance(operand, Constant):
                operands.append(operand)
                continue
            last = self.visit(self.evolution.of(operand)) if is_tracked(operand.type) else None
            if last is None or not last.is_constant:
                return None
            operands.append(constants.integer(last.type, last.number))
        folded = fold_with(instruction, operands)
        return self.evolution.of(folded) if isinstance(folded, ConstantInt) else None
