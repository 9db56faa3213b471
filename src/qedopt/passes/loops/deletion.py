"""loop-deletion: deletes loops that do nothing and are sure to end, and backedges that are never taken."""

from __future__ import annotations

from qedopt.analysis.loops import Loop, loop_nest
from qedopt.analysis.patterns import as_operation
from qedopt.analysis.scev.evolution import ScalarEvolution
from qedopt.domains import predicates
from qedopt.ir import constants, types
from qedopt.ir import opcodes as op
from qedopt.ir.block import Block
from qedopt.ir.cfg import delete_blocks, make_unreachable, replace_with_jump
from qedopt.ir.constants import ConstantInt
from qedopt.ir.function import Function
from qedopt.ir.instruction import Instruction
from qedopt.ir.metadata import DebugRecord, Metadata, ValueMetadata
from qedopt.ir.salvage import expression_of, expression_words
from qedopt.ir.values import Value
from qedopt.passes.context import PassContext
from qedopt.passes.dce import erase_dead
from qedopt.passes.loops.lcssa import can_close, prepare_loops


def _idle_loops(evolution: ScalarEvolution) -> set[Loop]:
    """Those that have no effect, and either end or are undefined."""
    found: set[Loop] = set()
    all_progress = evolution.function.has_attribute("mustprogress")
    for loop in evolution.nest.inner_first():
        if evolution.behaviour(loop).has_side_effects or (loop.is_irreducible and not all_progress):
            continue
        if found.issuperset(loop.children) and (loop.must_progress() or evolution.counts(loop).maximum >= 0):
            found.add(loop)
    return found


def _may_leave_at_once(evolution: ScalarEvolution, loop: Loop) -> bool:
    """A quick test that spares counting most loops. The cases that it misses, indvars turns into constant branches."""
    for block in loop.exiting_blocks():
        branch = block.terminator
        if branch.opcode != op.BR:
            continue
        if branch.inputs[0].is_constant:
            return True
        compare = as_operation(branch.inputs[0], op.ICMP)
        bound = None if compare is None else compare.inputs[1]
        if compare is not None and isinstance(bound, ConstantInt):
            first = evolution.init(evolution.of(compare.inputs[0]), loop)
            if first is not None and first.is_constant:
                truth = predicates.holds(compare.predicate, first.number, bound.value, first.width)
                if not loop.contains(branch.block_operand(1 if truth else 2)):
                    return True
    return False


def _exit_values(loop: Loop, exit: Block) -> list[Value] | None:
    """What the phis of the exit block take, if that does not depend on the loop."""
    found: list[Value] = []
    for phi in exit.phis():
        value = phi.inputs[0]
        if phi.use_count == 0:
            value = constants.poison(phi.type)
        elif loop.defines(value) or phi.uses_of(value) != len(phi.inputs):
            return None
        found.append(value)
    return found


def _end_variables(blocks: list[Block], before: Instruction) -> None:
    """What the debugger knew of a variable before the loop no longer holds after it."""
    ended: dict[Metadata, DebugRecord] = {}
    for block in blocks:
        for instruction in block.instructions:
            for record in instruction.records or []:
                if record.kind == "value" and not record.dropped:
                    words = expression_words(record.operands[2])
                    fragment = words[-3:] if words[-3:-2] == ["DW_OP_LLVM_fragment"] else []
                    nothing = ValueMetadata(constants.poison(types.I1))
                    operands = [nothing, record.operands[1], expression_of(fragment), record.operands[3]]
                    ended[record.operands[1]] = DebugRecord("value", operands)
    if ended:
        before.records = list(ended.values()) + (before.records or [])


def _delete(loop: Loop) -> bool:
    preheader = loop.preheader
    exits = loop.exit_blocks()
    if preheader is None or len(exits) > 1 or not loop.is_simplified():
        return False
    values = _exit_values(loop, exits[0]) if exits else []
    if values is None or (exits and op.is_exception_pad(exits[0].first_non_phi().opcode)):
        return False
    blocks = loop.blocks
    inputs: list[Instruction] = []
    for block in blocks:
        for instruction in block.instructions:
            if not can_close(instruction):
                return False
            inputs.extend([operand for operand in instruction.inputs if isinstance(operand, Instruction)])
    if exits:
        for index, phi in enumerate(exits[0].phis()):
            phi.replace_and_erase(values[index])
        _end_variables(blocks, exits[0].first_non_phi())
        preheader.terminator.set_operand(0, exits[0])
    else:
        make_unreachable(preheader.terminator)
    delete_blocks(blocks)
    erase_dead(inputs)
    return True


def _break_backedge(loop: Loop) -> bool:
    latch = loop.latch
    if latch is None or not latch.is_attached or loop.header.use_count != 2:
        return False
    terminator = latch.terminator
    if terminator.opcode == op.JUMP:
        make_unreachable(terminator)
    elif terminator.opcode == op.BR:
        condition = terminator.inputs[0]
        other = terminator.block_operand(2 if terminator.inputs[1] is loop.header else 1)
        replace_with_jump(latch, other).set_metadata("llvm.loop", None)
        erase_dead([condition] if isinstance(condition, Instruction) else [])
    else:
        return False
    for phi in loop.header.phis():
        phi.replace_and_erase(phi.inputs[0])
    return True


def run(function: Function, context: PassContext) -> bool:
    if not loop_nest(function).loops:
        return False
    changed = prepare_loops(function)
    evolution = ScalarEvolution(function)
    loops = evolution.nest.loops
    single = [loop for loop in loops if _may_leave_at_once(evolution, loop) and evolution.counts(loop).maximum == 0]
    idle = _idle_loops(evolution)
    # The last nest first, since it may hold the only uses of what earlier ones compute.
    pending = evolution.nest.outermost.copy()
    while pending:
        loop = pending.pop()
        if loop in idle and _delete(loop):
            context.count("loops deleted")
            changed = True
        else:
            pending.extend(loop.children)
    for loop in single:
        if _break_backedge(loop):
            context.count("backedges removed")
            changed = True
    return changed
