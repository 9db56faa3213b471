"""Edges that are never taken. They stay in the graph, but what only they lead to is emptied."""

from __future__ import annotations

from typing import Final

from qedopt.ir import constants, types
from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir.block import Block
from qedopt.ir.constants import ConstantInt
from qedopt.ir.dominators import dominators
from qedopt.ir.effects import always_continues, is_empty_access, must_stay_in_entry
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value
from qedopt.passes.worklist import Worklist

# Each dead edge costs a look at all the others into its block. A block with more is left to simplifycfg.
_MOST_EDGES: Final = 128


def is_dead_end(instruction: Instruction | None) -> bool:
    """Is it a store through undef or poison? That stands for `unreachable` in the middle of a block."""
    if instruction is None or instruction.opcode != op.STORE or not instruction.is_simple:
        return False
    return constants.is_undef_or_poison(instruction.inputs[1]) and not is_empty_access(instruction)


def only_way_out(terminator: Instruction) -> Value | None:
    """The one successor that can be reached, the terminator itself if none can, or None if any may be."""
    if is_dead_end(terminator.previous):
        return terminator
    if terminator.opcode != op.BR and terminator.opcode != op.SWITCH:
        return None
    operands = terminator.inputs
    condition = operands[0]
    if not isinstance(condition, ConstantInt):
        return terminator if constants.is_undef_or_poison(condition) else None
    if terminator.opcode == op.BR:
        return operands[1 if condition.value else 2]
    for index in range(2, len(operands), 2):
        if operands[index] is condition:
            return operands[index + 1]
    return operands[1]


def _must_stay(instruction: Instruction) -> bool:
    """Is the IR invalid without it, even where it never runs?"""
    if instruction.opcode != op.ALLOCA:
        return (
            instruction.type is types.TOKEN
            or op.is_exception_pad(instruction.opcode)
            or must_stay_in_entry(instruction)
        )
    for user in instruction.users():
        if must_stay_in_entry(user):
            return True
    return instruction.flags & fl.SWIFTERROR != 0


def empty_after(worklist: Worklist, block: Block, last_kept: Instruction | None) -> None:
    """Erase what follows an instruction, or the whole block, but for what holds the graph together."""
    terminator = block.terminator
    doomed: list[Instruction] = []
    instruction = block.last
    while instruction is not None and instruction is not last_kept:
        if not _must_stay(instruction):
            doomed.append(instruction)
        instruction = instruction.previous
    for dead in doomed:
        if dead.use_count:
            worklist.push_users(dead)
            dead.replace_all_uses_with(constants.poison(dead.type))
            worklist.changed = True
        if dead is not terminator and dead.is_attached:
            operands = list(dead.inputs)
            dead.erase()
            worklist.changed = True
            for lost in operands:
                worklist.lost_use(lost)
    if terminator.opcode in (op.RET, op.BR, op.SWITCH, op.RESUME) and len(terminator.inputs):
        operand = terminator.inputs[0]
        if isinstance(operand, Instruction) and operand.type is not types.TOKEN:
            worklist.set_operand(terminator, 0, constants.poison(operand.type))


def poison_phi_inputs(worklist: Worklist, source: Block, target: Block) -> None:
    if target.use_count > _MOST_EDGES:
        return
    for phi in target.phis():
        for index in range(len(phi.inputs)):
            if phi.incoming[index] is source and phi.inputs[index] is not constants.poison(phi.type):
                worklist.set_operand(phi, index, constants.poison(phi.type))


def _can_be_entered(worklist: Worklist, block: Block, known_dead: Block) -> bool:
    if block.use_count > _MOST_EDGES:
        return True
    for source in block.predecessors():
        if source is not known_dead and worklist.is_live(source):
            way_out = only_way_out(source.terminator)
            if (way_out is None or way_out is block) and not dominators(block.function).dominates(block, source):
                return True
    return False


def cut_edges(worklist: Worklist, start: Block, kept: Value) -> None:
    """No edge out of `start` is taken, but those to `kept`."""
    pending = [start]
    while pending:
        source = pending.pop()
        for target in dict.fromkeys(source.successors()):
            if (source is not start or target is not kept) and worklist.is_live(target):
                poison_phi_inputs(worklist, source, target)
                if not _can_be_entered(worklist, target, source):
                    worklist.retire(target)
                    empty_after(worklist, target, None)
                    pending.append(target)


def erase_leading_to(worklist: Worklist, end: Instruction) -> bool:
    """Erase what is sure to run on into undefined behaviour."""
    changed = False
    while True:
        previous = end.previous
        if previous is None or _must_stay(previous) or not always_continues(previous):
            return changed
        worklist.push_users(previous)
        previous.replace_all_uses_with(constants.poison(previous.type))
        worklist.erase(previous)
        changed = True


def make_dead_end(worklist: Worklist, instruction: Instruction, name: str) -> Value:
    """Replace an instruction whose behaviour is undefined."""
    worklist.builder(instruction).store(constants.TRUE, constants.poison(types.PTR), 1)
    worklist.push_users(instruction)
    instruction.replace_all_uses_with(constants.poison(instruction.type))
    worklist.erase(instruction)
    return worklist.did(name, instruction)


def combine_dead_end(worklist: Worklist, store: Instruction) -> Value | None:
    erase_leading_to(worklist, store)
    empty_after(worklist, store.block, store)
    cut_edges(worklist, store.block, store)
    return None
