"""instcombine: simplifies, then tries the rules that create instructions, then the folds that are code.

It never changes the edges of the control-flow graph, though it empties the blocks that constant branches cut off.
"""

from __future__ import annotations

from typing import final

from qedopt.domains import predicates
from qedopt.evaluate.folding import fold_constant
from qedopt.ir import cfg, constants, types
from qedopt.ir import opcodes as op
from qedopt.ir.block import Block
from qedopt.ir.constants import ConstantExpression, ConstantInt
from qedopt.ir.function import Function
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value
from qedopt.passes.context import PassContext
from qedopt.passes.instcombine.dispatch import combine_in_code
from qedopt.passes.instcombine.logic import combine_logic, combine_logic_first
from qedopt.passes.instsimplify import simplify_step
from qedopt.passes.worklist import Worklist
from qedopt.rewrite.operations import commutes


@final
class _Combiner(Worklist):
    def visit(self, instruction: Instruction) -> Value | None:
        self._tidy_operands(instruction)
        result = simplify_step(self, instruction)
        if result is None and instruction.use_count:
            result = combine_logic_first(self, instruction) or self.apply_rules(instruction, True)
        return result or combine_in_code(self, instruction) or combine_logic(self, instruction)

    def _tidy_operands(self, instruction: Instruction) -> None:
        """Fold constant expressions, and put a constant on the right, where the rules look for it."""
        operands = instruction.operands
        for index in range(len(operands)):
            operand = operands[index]
            if isinstance(operand, ConstantExpression):
                folded = fold_constant(operand, self.layout)
                self.changed |= folded is not operand
                instruction.set_operand(index, folded)
        if len(operands) >= 2 and operands[0].is_constant and not operands[1].is_constant:
            if commutes(instruction.operation) and (instruction.opcode != op.CALL or _has_plain_arguments(instruction)):
                instruction.swap_operands()
                if instruction.opcode == op.ICMP or instruction.opcode == op.FCMP:
                    instruction.predicate = predicates.swapped(instruction.predicate)
                self.changed = True

    def live_blocks(self) -> list[Block]:
        blocks = cfg.reverse_post_order(self.function)
        live = {self.function.entry}
        pending = [self.function.entry]
        while pending:
            terminator = pending.pop().terminator
            taken = _taken_successor(terminator)
            for operand in terminator.operands:
                if isinstance(operand, Block) and operand not in live and (taken is None or operand is taken):
                    live.add(operand)
                    pending.append(operand)
        for block in self.function.blocks:
            if block not in live:
                self._empty(block)
        return blocks

    def _empty(self, block: Block) -> None:
        for instruction in reversed(block.instructions):
            if instruction.type is types.TOKEN or op.is_exception_pad(instruction.opcode):
                continue
            self.changed |= instruction.use_count > 0
            instruction.replace_all_uses_with(constants.poison(instruction.type))
            if instruction is not block.last:
                instruction.erase()
                self.changed = True


def _has_plain_arguments(call: Instruction) -> bool:
    """Attributes would have to change places with their arguments."""
    attributes = call.site.attributes
    return attributes.parameter(0).text == attributes.parameter(1).text


def _taken_successor(terminator: Instruction) -> Value | None:
    """The only successor that a branch on a constant can go to."""
    if terminator.opcode != op.BR and terminator.opcode != op.SWITCH:
        return None
    operands = terminator.operands
    condition = operands[0]
    if not isinstance(condition, ConstantInt):
        return None
    if terminator.opcode == op.BR:
        return operands[1 if condition.value else 2]
    for index in range(2, len(operands), 2):
        if operands[index] is condition:
            return operands[index + 1]
    return operands[1]


def run(function: Function, context: PassContext) -> bool:
    return _Combiner(function, context).run()
