"""loop-unroll-full: replaces a loop that runs a small, constant number of times by that many copies of its body.

Other exits may leave earlier. The copies may hold about 150 instructions, not counting in a short loop those that turn
constant; `llvm.loop.unroll.full` raises that, and `llvm.loop.unroll.disable` is obeyed. An outer loop is unrolled only
once those inside it are gone, up to three deep. It does not peel, nor unroll in part.
"""

from __future__ import annotations

from typing import Final, final

from qedopt.analysis.loops import Loop, loop_nest
from qedopt.analysis.scev.evolution import ScalarEvolution
from qedopt.evaluate.folding import fold
from qedopt.ir import metadata, types
from qedopt.ir import opcodes as op
from qedopt.ir.block import Block
from qedopt.ir.cfg import delete_unreachable_blocks
from qedopt.ir.constants import ConstantInt
from qedopt.ir.function import Function
from qedopt.ir.instruction import Instruction
from qedopt.ir.metadata import DebugRecord
from qedopt.ir.values import Value
from qedopt.passes.context import PassContext
from qedopt.passes.dce import erase_dead
from qedopt.passes.joining import merge_into_predecessors
from qedopt.passes.loops.copying import can_copy, code_size, copy_records, copy_with
from qedopt.passes.loops.lcssa import prepare_loops

_MAX_SIZE: Final = 150
_MAX_SIZE_IF_ASKED: Final = 16384
# Up to this many copies, the work on the counters is taken to fold away.
_FEW_COPIES: Final = 10
# The compare and the branch, which no copy needs.
_TEST_SIZE: Final = 2
_MAX_ROUNDS: Final = 3
# These hold within one iteration, or mark the loop. The declaration of a scope stays, for accesses after the loop.
_NOT_COPIED: Final = ["alias.scope", "noalias", "llvm.loop", "llvm.access.group"]


def _size_limit(loop: Loop) -> int:
    if loop.latches[0].terminator.attachments is not None:
        if loop.property_node("llvm.loop.unroll.full") or loop.property_node("llvm.loop.unroll.enable"):
            return _MAX_SIZE_IF_ASKED
        if loop.property_node("llvm.loop.unroll.disable") or loop.property_node("llvm.loop.disable_nonforced"):
            return -1
    function = loop.header.function
    return 0 if function.has_attribute("optsize") or function.has_attribute("minsize") else _MAX_SIZE


def _may_have_constant_count(loop: Loop) -> bool:
    """A quick test that spares counting most loops: some exit compares with a constant, or with a constant offset."""
    for block in loop.exiting_blocks():
        branch = block.terminator
        if branch.opcode == op.SWITCH:
            return True
        if branch.opcode != op.BR:
            continue
        test = branch.inputs[0]
        if not isinstance(test, Instruction) or test.opcode != op.ICMP:
            return True
        if _is_loaded(test.inputs[0]):
            continue
        for side in test.inputs:
            if side.is_constant:
                return True
            if isinstance(side, Instruction) and not loop.defines(side) and side.opcode in (op.ADD, op.GETELEMENTPTR):
                if side.inputs[-1].is_constant:
                    return True
    return False


def _is_loaded(value: Value) -> bool:
    return isinstance(value, Instruction) and value.opcode in (op.LOAD, op.CALL)


def _is_candidate(loop: Loop) -> bool:
    return not loop.children and not loop.is_irreducible and _size_limit(loop) >= 0 and _may_have_constant_count(loop)


def _is_worth_it(loop: Loop, copies: int, evolution: ScalarEvolution) -> bool:
    known: set[Value] = set()
    for phi in loop.header.phis() if copies <= _FEW_COPIES else []:
        if phi.type.kind == types.INTEGER:
            counter = evolution.of(phi)
            if counter.is_affine and counter.operands[0].is_constant and counter.operands[1].is_constant:
                known.add(phi)
    size = 0
    folded = 0
    for block in loop.blocks:
        if block.address is not None:
            return False
        for instruction in block.instructions:
            if not can_copy(instruction):
                return False
            size += code_size(instruction)
            is_address = instruction.opcode == op.GETELEMENTPTR
            inputs = instruction.inputs[1:] if is_address else instruction.inputs
            if op.is_pure(instruction.opcode) and not [
                each for each in inputs if not (each.is_constant or each in known)
            ]:
                folded += code_size(instruction)
                if not is_address:
                    known.add(instruction)
    return max(1, size - max(folded + 1, _TEST_SIZE)) * copies <= max(size, _size_limit(loop))


@final
class _Unroller:
    """Makes the copies beside the loop, which is left unreachable. A block that a copy cannot reach is not copied."""

    def __init__(self, loop: Loop, counted: Block, copies: int) -> None:
        self.loop = loop
        self.counted = counted
        self.copies = copies
        self.made: list[Block] = []
        self.computed: list[Instruction] = []
        self._values: dict[Value, Value] = {}
        # The next copy of each block that some edge leads to.
        self._targets: dict[Block, Block] = {}

    def unroll(self) -> None:
        loop = self.loop
        preheader = loop.entries[0]
        preheader.terminator.set_operand(0, self._follow(preheader, loop.header, preheader))
        for index in range(self.copies):
            self._values = {}
            for block in loop.blocks:
                if block in self._targets:
                    self._copy_block(block, self._targets.pop(block), index == self.copies - 1)

    def _follow(self, source: Block, target: Block, source_copy: Block) -> Block:
        """Where the copy of an edge leads. The phis there get their entries."""
        phis = target.phis()
        made = self._targets.get(target) if self.loop.contains(target) else target
        if made is None:
            made = Block(target.function, target.name)
            self._targets[target] = made
            for phi in phis:
                copy = phi.clone_with([])
                copy.incoming.clear()
                copy.name = phi.name
                made.append(copy)
        for index, receiver in enumerate(made.phis()):
            value = phis[index].incoming_value(source)
            receiver.add_incoming(self._values.get(value, value), source_copy)
        return made

    def _copy_block(self, block: Block, made: Block, is_last: bool) -> None:
        values = self._values
        block.function.insert_block(made, self.loop.header)
        self.made.append(made)
        phis = block.phis()
        for index, phi in enumerate(made.phis()):
            values[phis[index]] = phi.inputs[0] if len(phi.inputs) == 1 else phi
            if len(phi.inputs) == 1:
                phi.erase()
        records: list[DebugRecord] = []
        for original in block.instructions:
            copy_records(original, values, records)
            if original.opcode == op.PHI:
                continue
            copy = self._copy_terminator(original, is_last) if original.next is None else copy_with(original, values)
            copy.attachments = metadata.without(copy.attachments, _NOT_COPIED)
            made.append(copy)
            folded = fold(copy) if op.is_pure(copy.opcode) or copy.opcode == op.LOAD else None
            values[original] = folded or copy
            if folded is not None:
                copy.erase()
                continue
            self.computed.append(copy)
            if records:
                copy.records = records
                records = []
        self._link(block, made, is_last)

    def _copy_terminator(self, original: Instruction, is_last: bool) -> Instruction:
        targets = original.successors()
        if original.opcode == op.BR or original.opcode == op.SWITCH:
            condition = self._values.get(original.inputs[0], original.inputs[0])
            if isinstance(condition, ConstantInt):
                targets = [original.successor_for(condition)]
            if original.block is self.counted:
                targets = [target for target in targets if self.loop.contains(target) != is_last]
            if is_last:
                targets = [target for target in targets if target is not self.loop.header]
        if len(targets) > 1:
            return copy_with(original, self._values)
        copy = (
            Instruction(op.JUMP, types.VOID, [targets[0]]) if targets else Instruction(op.UNREACHABLE, types.VOID, [])
        )
        copy.location = original.location
        return copy

    def _link(self, block: Block, made: Block, is_last: bool) -> None:
        terminator = made.terminator
        for index, target in enumerate(terminator.inputs):
            if not isinstance(target, Block):
                continue
            if is_last and target is self.loop.header:
                dead_end = block.function.add_block("", self.loop.header)
                dead_end.append(Instruction(op.UNREACHABLE, types.VOID, []))
                terminator.set_operand(index, dead_end)
            else:
                terminator.set_operand(index, self._follow(block, target, made))


def _plan(loop: Loop, evolution: ScalarEvolution) -> _Unroller | None:
    if loop.preheader is None or loop.header.use_count != 2:
        return None
    counts = evolution.counts(loop)
    for index, exit in enumerate(counts.exits):
        exact = exit.exact
        if exact is not None and exact.is_constant and exact.number == counts.maximum:
            copies = counts.maximum + 1
            return (
                _Unroller(loop, loop.exiting_blocks()[index], copies) if _is_worth_it(loop, copies, evolution) else None
            )
    return None


def _unroll_all(function: Function, plans: list[_Unroller]) -> None:
    for plan in plans:
        plan.unroll()
    delete_unreachable_blocks(function)
    for plan in plans:
        erase_dead(plan.computed)
    merge_into_predecessors([block for plan in plans for block in plan.made if block.is_attached])


def run(function: Function, context: PassContext) -> bool:
    changed = False
    for _turn in range(_MAX_ROUNDS):
        if not [loop for loop in loop_nest(function).loops if _is_candidate(loop)]:
            break
        changed = prepare_loops(function) or changed
        evolution = ScalarEvolution(function)
        plans: list[_Unroller] = []
        has_outer = False
        for loop in evolution.nest.loops:
            plan = _plan(loop, evolution) if _is_candidate(loop) else None
            if plan is not None:
                plans.append(plan)
                has_outer = has_outer or loop.parent is not None
                context.count("loops unrolled")
        if plans:
            _unroll_all(function, plans)
            changed = True
        if not has_outer:
            break
    return changed
