"""sccp: propagates constants and integer ranges along the edges that can be taken, and deletes the others.

Ranges also decide compares, add wrap flags, and make signed operations unsigned. It works inside one function, learns
nothing about a value from a branch on it, does not follow the fields of aggregates, and gives up on a range that keeps
growing round a loop.
"""

from __future__ import annotations

from typing import Final

from qedopt.domains import range_transfer as transfer
from qedopt.evaluate.folding import fold
from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir.block import Block
from qedopt.ir.builder import Builder
from qedopt.ir.cfg import (
    delete_blocks,
    make_unreachable,
    remove_edge_from_phis,
    replace_with_jump,
    unreachable_blocks,
)
from qedopt.ir.constants import Constant
from qedopt.ir.effects import is_removable, is_tied_to_return
from qedopt.ir.function import Function
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value
from qedopt.passes.context import PassContext
from qedopt.passes.sccp.solver import Solver
from qedopt.passes.simplifycfg import weights

_UNSIGNED: Final = {op.SEXT: op.ZEXT, op.SITOFP: op.UITOFP, op.ASHR: op.LSHR, op.SDIV: op.UDIV, op.SREM: op.UREM}


def _is_non_negative(solver: Solver, value: Value) -> bool:
    return solver.fact(value) is not None and solver.range(value).is_non_negative()


def _wrap_flags(solver: Solver, instruction: Instruction) -> int:
    operands = instruction.inputs
    if instruction.flags & fl.NUW and instruction.flags & fl.NSW:
        return 0
    if solver.fact(operands[0]) is None or solver.fact(operands[-1]) is None:
        return 0
    left = solver.range(operands[0])
    right = solver.range(operands[-1])
    if left.is_empty() or right.is_empty():
        return 0
    if instruction.opcode == op.TRUNC:
        width = instruction.type.width
        fits_unsigned = left.unsigned_max().bit_length() <= width
        fits_signed = left.sign_bits() > left.width - width
    else:
        operation = transfer.SHL if instruction.opcode == op.SHL else int(instruction.opcode) - op.ADD
        fits_unsigned = transfer.overflows(operation, left, right, False) is False
        fits_signed = transfer.overflows(operation, left, right, True) is False
    return (fl.NUW if fits_unsigned else 0) | (fl.NSW if fits_signed else 0)


def _refine(solver: Solver, instruction: Instruction) -> bool:
    opcode = instruction.opcode
    flags = instruction.flags
    operands = instruction.inputs
    if opcode in (op.ADD, op.SUB, op.MUL, op.SHL, op.TRUNC):
        instruction.flags |= _wrap_flags(solver, instruction)
    elif opcode in (op.SEXT, op.SITOFP, op.ZEXT, op.UITOFP):
        if _is_non_negative(solver, operands[0]):
            instruction.opcode = _UNSIGNED.get(opcode, opcode)
            instruction.flags |= fl.NNEG
    elif opcode in (op.ASHR, op.SDIV, op.SREM):
        if _is_non_negative(solver, operands[0]) and (opcode == op.ASHR or _is_non_negative(solver, operands[1])):
            instruction.opcode = _UNSIGNED[opcode]
    return instruction.opcode != opcode or instruction.flags != flags


def _rewrite_values(solver: Solver, context: PassContext) -> bool:
    changed = False
    for instruction in solver.promising:
        fact = solver.fact(instruction)
        if isinstance(fact, Constant) and not is_tied_to_return(instruction):
            is_dead = is_removable(instruction) or (instruction.opcode == op.CALL and fold(instruction) is not None)
            if is_dead or instruction.use_count:
                instruction.replace_all_uses_with(fact)
                context.count("values made constant")
                changed = True
            if is_dead:
                instruction.erase()
        elif _refine(solver, instruction):
            context.count("instructions refined")
            changed = True
    return changed


def _prune_switch(solver: Solver, switch: Instruction) -> bool:
    block = switch.block
    targets = switch.successors()
    old_weights = weights.read(switch)
    new_weights = old_weights[:1]
    operands = list(switch.inputs[:2])
    for index in range(1, len(targets)):
        if solver.is_taken(block, targets[index]):
            operands.extend(switch.inputs[2 * index : 2 * index + 2])
            new_weights.extend(old_weights[index : index + 1])
        else:
            remove_edge_from_phis(block, targets[index])
    default = targets[0]
    if not solver.is_taken(block, default):
        remove_edge_from_phis(block, default)
        dead_end = block.function.add_block("default.unreachable", block.next)
        Builder(dead_end).unreachable()
        operands[1] = dead_end
    elif len(operands) == len(switch.inputs):
        return False
    switch.set_operands(operands)
    weights.write(switch, new_weights)
    return True


def _prune_edges(solver: Solver, block: Block) -> bool:
    taken = [target for target in block.successors() if solver.is_taken(block, target)]
    if not taken:
        make_unreachable(block.terminator)
    elif taken.count(taken[0]) == len(taken):
        replace_with_jump(block, taken[0])
    else:
        return block.terminator.opcode == op.SWITCH and _prune_switch(solver, block.terminator)
    return True


def run(function: Function, context: PassContext) -> bool:
    solver = Solver(function)
    changed = _rewrite_values(solver, context)
    if solver.takes_every_edge() and not unreachable_blocks(function):
        return changed
    dead = [block for block in function.blocks if not solver.is_live(block)]
    merges = [block for block in solver.blocks if block.use_count > 1]
    for block in solver.blocks:
        if solver.is_live(block) and not solver.takes_all_edges(block):
            changed = _prune_edges(solver, block) or changed
    if dead:
        delete_blocks(dead)
        context.count("blocks deleted", len(dead))
    for block in merges:
        if block.use_count == 1:
            for phi in block.phis():
                phi.replace_and_erase(phi.inputs[0])
    return changed or len(dead) > 0
