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
    """Leaves `scratch` at 1 in the live instructions and blocks, and at 0 in the others."""

    def __init__(self, function: Function) -> None:
        self.function = function
        # All that may turn out dead. A jump never does.
        self.doubtful: list[Instruction] = []
        self._pending: list[Instruction] = []
        self._live_blocks: list[Block] = []
        self._mark_roots()
        self._propagate()

    def _mark_roots(self) -> None:
        """Effects, and the terminators that may close a cycle or cannot be reached."""
        unreachable = cfg.unreachable_blocks(self.function)
        has_cycle = cfg.has_cycle(self.function)
        # Then all that an instruction needs comes before it, and is still in the processor's cache.
        is_in_order = not has_cycle and not unreachable
        for instruction in cfg.reachable_instructions(self.function):
            self._classify(instruction)
            if is_in_order:
                self._propagate()
        for block in unreachable:
            for instruction in block.instructions:
                self._classify(instruction)
            if block.successors():
                self._mark(block.terminator)
        if has_cycle:
            order = cfg.reverse_post_order(self.function)
            for rank, block in enumerate(order):
                block.rank = rank
            for block in order:
                for successor in block.terminator.inputs:
                    if isinstance(successor, Block) and successor.rank <= block.rank:
                        self._mark(block.terminator)

    def _classify(self, instruction: Instruction) -> None:
        instruction.scratch = 0
        if instruction.previous is None:
            instruction.block.scratch = 0
        if instruction.opcode != op.JUMP:
            if instruction.opcode in (op.BR, op.SWITCH) or is_removable(instruction):
                self.doubtful.append(instruction)
            else:
                self._mark(instruction)

    def _mark(self, instruction: Instruction) -> None:
        if not instruction.scratch:
            instruction.scratch = 1
            self._pending.append(instruction)

    def _propagate(self) -> None:
        while self._pending:
            instruction = self._pending.pop()
            for operand in instruction.inputs:
                if isinstance(operand, Instruction):
                    self._mark(operand)
            if instruction.opcode == op.PHI:
                for source in instruction.incoming:
                    self._mark(source.terminator)
            block = instruction.block
            if not block.scratch:
                block.scratch = 1
                self._live_blocks.append(block)
                # The only way in is needed, which often settles every branch without a post-dominator tree.
                edge = block.sole_user()
                if edge is not None:
                    self._mark(edge)

    def has_doubtful_branch(self) -> bool:
        return any(not each.scratch and op.is_terminator(each.opcode) for each in self.doubtful)

    def mark_deciders(self, tree: PostDominatorTree) -> None:
        """The branches that decide whether a live block runs, and what they need in turn."""
        dependences = tree.control_dependences()
        for exit in tree.exits:
            self._mark(exit.terminator)
        self._propagate()
        while self._live_blocks:
            nodes: list[int] = []
            dependences.take(tree.nodes[self._live_blocks.pop()], nodes)
            for node in nodes:
                decider = tree.blocks[node]
                if decider is not None:
                    self._mark(decider.terminator)
            self._propagate()


def run(function: Function, context: PassContext) -> bool:
    liveness = _Liveness(function)
    tree = PostDominatorTree(function) if liveness.has_doubtful_branch() else None
    if tree is not None:
        liveness.mark_deciders(tree)
    dead = [instruction for instruction in liveness.doubtful if not instruction.scratch]
    branches = [instruction for instruction in dead if op.is_terminator(instruction.opcode)]
    for branch in branches:
        # No path from here does anything, or goes round a loop, before they all meet: any of them will do.
        successors = branch.successors()
        meeting = None if tree is None else tree.parent(branch.block)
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
