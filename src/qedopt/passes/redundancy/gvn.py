"""gvn: all that early-cse does, and equalities from branches, edges that are never taken, and loads by any path."""

from __future__ import annotations

from typing import Final, final

from qedopt.analysis.alias.locations import accessed_type
from qedopt.ir import cfg, constants
from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir.block import Block
from qedopt.ir.constants import ConstantInt, Poison
from qedopt.ir.function import Function
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value
from qedopt.passes.context import PassContext
from qedopt.passes.joining import merge_into_predecessors
from qedopt.passes.redundancy.loads import LoadSearch
from qedopt.passes.redundancy.merging import stand_for
from qedopt.passes.redundancy.numbering import Numbering
from qedopt.passes.simplify.phis import simplify_phi

_MAX_USES: Final = 32
_MAX_CASES: Final = 64


@final
class _GlobalNumbering(Numbering):
    def __init__(self, function: Function, context: PassContext) -> None:
        super().__init__(function, context, True, True)
        self._dead_blocks: set[Block] = set()
        self._search: LoadSearch | None = None

    def enter(self, block: Block) -> bool:
        if block.idom is None:
            return True
        is_live = False
        dead_sources: set[Block] = set()
        for edge in block.users():
            if self._is_never_taken(edge, block):
                dead_sources.add(edge.block)
            elif not self.tree.dominates(block, edge.block):
                is_live = True
        if not is_live:
            self._dead_blocks.add(block)
        elif dead_sources:
            for phi in block.phis():
                for index, source in enumerate(phi.incoming):
                    if source in dead_sources and not isinstance(phi.inputs[index], Poison):
                        phi.set_operand(index, constants.poison(phi.type))
                        self.changed = True
        return is_live

    def _is_never_taken(self, edge: Instruction, target: Block) -> bool:
        if edge.block in self._dead_blocks:
            return True
        condition = edge.inputs[0]
        if (edge.opcode != op.BR and edge.opcode != op.SWITCH) or len(edge.inputs) > 2 * _MAX_CASES:
            return False
        return isinstance(condition, ConstantInt) and edge.successor_for(condition) is not target

    def search(self, load: Instruction) -> Value | None:
        if load.metadata("invariant.group") is not None:
            found = self._of_same_group(load)
            if found is not None:
                return found
        if self._search is None:
            self._search = LoadSearch(self.graph(), self._dead_blocks)
        return self._search.find(load)

    def _of_same_group(self, load: Instruction) -> Value | None:
        """Accesses with !invariant.group through one pointer all have one value."""
        pointer = load.inputs[0]
        if pointer.use_count > _MAX_USES or load.flags & fl.ATOMIC:
            return None
        for user in pointer.users():
            if (user.opcode == op.LOAD or user.opcode == op.STORE) and user.inputs[-1] is pointer:
                if user.metadata("invariant.group") is None or accessed_type(user) is not load.type:
                    continue
                if self.tree.is_available_at(user, load):
                    if user.opcode == op.STORE:
                        return user.inputs[0]
                    stand_for(user, load)
                    return user
        return None

    def replace(self, instruction: Instruction, value: Value, what: str) -> None:
        super().replace(instruction, value, what)
        phis = [] if self._search is None else self._search.new_phis
        while phis:
            phi = phis.pop()
            only = simplify_phi(phi)
            if only is not None:
                phi.replace_and_erase(only)


def run(function: Function, context: PassContext) -> bool:
    joined = merge_into_predecessors(cfg.reverse_post_order(function))
    return _GlobalNumbering(function, context).run() or joined
