"""adce: takes everything to be dead until an effect needs it, so dead cycles and dead branches go too.

Loops stay, since one that may not end is an effect.
"""

from __future__ import annotations

from typing import final

from qedopt.ir import cfg, constants
from qedopt.ir import opcodes as op
from qedopt.ir.block import Block
from qedopt.ir.effects import is_removable
from qedopt.ir.function import Function
from qedopt.ir.instruction import Instruction
from qedopt.ir.post_dominators import PostDominatorTree
from qedopt.passes.context import PassContext


@final
class _Liveness:
    """Leaves `scratch` at 1 in the live instructions and at 0 in the others."""

    def __init__(self, tree: PostDominatorTree) -> None:
        self.tree = tree
        self.dependences = tree.control_dependences()
        self.pending: list[Instruction] = []

    def mark_roots(self, function: Function, instructions: list[Instruction]) -> None:
        for instruction in instructions:
            instruction.scratch = 0
            if instruction.opcode not in (op.JUMP, op.BR, op.SWITCH) and not is_removable(instruction):
                self.mark(instruction)
        for block in self.tree.exits:
            self.mark(block.terminator)
        self._mark_back_edges(function)

    def _mark_back_edges(self, function: Function) -> None:
        """And the edges of unreachable blocks. A block's `scratch` is 1 while it waits for its turn."""
        blocks = function.blocks
        order = cfg.reverse_post_order(function)
        for block in blocks:
            block.scratch = 0
        for block in order:
            block.scratch = 1
        for block in blocks if len(order) < len(blocks) else []:
            if not block.scratch:
                self.mark(block.terminator)
        for block in order:
            block.scratch = 0
            for successor in block.terminator.inputs:
                if isinstance(successor, Block) and not successor.scratch:
                    self.mark(block.terminator)

    def mark(self, instruction: Instruction) -> None:
        if not instruction.scratch:
            instruction.scratch = 1
            self.pending.append(instruction)

    def propagate(self) -> None:
        while self.pending:
            instruction = self.pending.pop()
            for operand in instruction.inputs:
                if isinstance(operand, Instruction):
                    self.mark(operand)
            if instruction.opcode == op.PHI:
                for source in instruction.incoming:
                    self.mark(source.terminator)
            if not instruction.block.scratch:
                self._mark_deciders(instruction.block)

    def _mark_deciders(self, block: Block) -> None:
        block.scratch = 1
        nodes: list[int] = []
        self.dependences.take(self.tree.nodes[block], nodes)
        for node in nodes:
            decider = self.tree.blocks[node]
            if decider is not None:
                self.mark(decider.terminator)


def run(function: Function, context: PassContext) -> bool:
    instructions = function.instructions
    tree = PostDominatorTree(function)
    liveness = _Liveness(tree)
    liveness.mark_roots(function, instructions)
    liveness.propagate()
    dead = [instruction for instruction in instructions if not instruction.scratch and instruction.opcode != op.JUMP]
    branches = [instruction for instruction in dead if op.is_terminator(instruction.opcode)]
    for branch in branches:
        # No path from here does anything, or goes round a loop, before they all meet: any of them will do.
        successors = branch.successors()
        meeting = tree.parent(branch.block)
        cfg.replace_with_jump(branch.block, meeting if meeting is not None and meeting in successors else successors[0])
    # Users first, so that debug records can be restated in terms of operands.
    for instruction in reversed(dead):
        if instruction.is_attached:
            if instruction.use_count:
                instruction.replace_all_uses_with(constants.poison(instruction.type))
            instruction.erase()
    if branches:
        cfg.delete_unreachable_blocks(function)
        context.count("branches removed", len(branches))
    if len(dead) > len(branches):
        context.count("instructions removed", len(dead) - len(branches))
    return len(dead) > 0
