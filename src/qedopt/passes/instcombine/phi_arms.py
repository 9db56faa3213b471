"""Folds an operation into the arms of a phi, when it then simplifies in all of them but at most one."""

from __future__ import annotations

from typing import Final

from qedopt.analysis.compares import implied_condition
from qedopt.analysis.sign_choices import is_shared_choice
from qedopt.analysis.speculation import is_safe_to_speculate
from qedopt.ir import constants
from qedopt.ir import opcodes as op
from qedopt.ir.block import Block
from qedopt.ir.dominators import dominators
from qedopt.ir.instruction import Instruction
from qedopt.ir.types import is_token_like
from qedopt.ir.values import Value
from qedopt.passes.instcombine.phis import make_phi, may_change_type
from qedopt.passes.instcombine.trial import copy_with, is_arithmetic_call, simplify_with
from qedopt.passes.worklist import Worklist
from qedopt.rewrite.operations import commutes

_MAX_INCOMING: Final = 64
_MAX_TWINS: Final = 4


def fold_into_phi(worklist: Worklist, instruction: Instruction) -> Value | None:
    if not op.is_pure(instruction.opcode) and not (instruction.opcode == op.CALL and is_arithmetic_call(instruction)):
        return None
    for phi in instruction.inputs:
        if isinstance(phi, Instruction) and phi.opcode == op.PHI and len(phi.inputs) <= _MAX_INCOMING:
            return _unswap(worklist, instruction, phi) or _fold(worklist, instruction, phi)
    return None


def _unswap(worklist: Worklist, instruction: Instruction, phi: Instruction) -> Value | None:
    """A commutative operation on two phis that hold the same two values in some order."""
    if len(instruction.inputs) < 2 or instruction.inputs[0] is not phi:
        return None
    other = instruction.inputs[1]
    if not isinstance(other, Instruction) or other.opcode != op.PHI or other.block is not phi.block or other is phi:
        return None
    if instruction.opcode == op.ICMP or instruction.opcode == op.FCMP or not commutes(instruction.operation):
        return None
    if is_shared_choice(phi) or is_shared_choice(other):
        return None
    left = phi.inputs[0]
    right = other.incoming_value(phi.incoming[0])
    for index in range(len(phi.inputs)):
        first = phi.inputs[index]
        second = other.incoming_value(phi.incoming[index])
        if not ((first is left and second is right) or (first is right and second is left)):
            return None
    if not _is_there_before(left, phi.block) or not _is_there_before(right, phi.block):
        return None
    worklist.set_operand(instruction, 0, left)
    worklist.set_operand(instruction, 1, right)
    return worklist.did("operation on swapped phis", instruction)


def _is_there_before(value: Value, block: Block) -> bool:
    if not isinstance(value, Instruction):
        return True
    return value.block is not block and dominators(block.function).is_available_in(value, block)


def _dies_with(phi: Instruction, instruction: Instruction) -> bool:
    """Is the phi only used by the instruction and by copies of it?"""
    if phi.use_count == 1:
        return True
    if phi.use_count > _MAX_TWINS:
        return False
    for index in range(phi.use_count):
        if not _is_twin(phi.user(index), instruction):
            return False
    return True


def _is_twin(user: Instruction, instruction: Instruction) -> bool:
    return user.same_inputs(instruction) and user.flags == instruction.flags and user.same_operation(instruction)


def _count_constants(phi: Instruction) -> int:
    count = 0
    for value in phi.inputs:
        count += value.is_constant
    return count


def _fold(worklist: Worklist, instruction: Instruction, phi: Instruction) -> Value | None:
    opcode = instruction.opcode
    if not _dies_with(phi, instruction):
        if (opcode != op.ICMP and opcode != op.SHUFFLEVECTOR) or _count_constants(phi) < len(phi.inputs):
            return None
        if not instruction.inputs[1].is_constant:
            return None
    if opcode == op.INSERTVALUE or opcode == op.INSERTELEMENT or is_token_like(instruction.type):
        return None
    if opcode == op.GETELEMENTPTR and _count_constants(phi) < len(phi.inputs):
        return None
    if op.is_cast(opcode) and not may_change_type(phi.type, instruction.type, worklist.layout):
        return None
    block = phi.block
    for operand in instruction.inputs:
        if isinstance(operand, Instruction) and (operand.opcode != op.PHI or operand.block is not block):
            if not _is_there_before(operand, block):
                return None
        elif is_shared_choice(operand):
            return None
    values: list[Value] = []
    left_over = -1
    for index in range(len(phi.inputs)):
        source = phi.incoming[index]
        first = phi.incoming.index(source)
        found = values[first] if first < index else _on_edge(worklist, instruction, source, block)
        if found is None:
            if left_over >= 0 or not _may_move_to(worklist, instruction, source, block):
                return None
            left_over = index
        values.append(instruction if found is None else found)
    if left_over >= 0:
        source = phi.incoming[left_over]
        moved = copy_with(instruction, _operands_from(instruction, source, block), instruction.type)
        worklist.builder(source.terminator).insert(moved)
        moved.drop_undefined_behaviour_hints()
        moved.location = None if opcode != op.CALL else instruction.location
        values[left_over] = moved
    result = make_phi(worklist, phi, values)
    if phi.use_count <= _MAX_TWINS:
        for twin in phi.users():
            if twin is not instruction and twin.is_attached and _is_twin(twin, instruction):
                worklist.replace(twin, result)
    return worklist.did("fold into phi", result)


def _may_move_to(worklist: Worklist, instruction: Instruction, source: Block, block: Block) -> bool:
    """Not onto a path where it did not run, and not round a loop, which would never end."""
    if source.terminator.opcode != op.JUMP or worklist.is_back_edge(source, block):
        return False
    if op.is_division(instruction.opcode):
        return instruction is block.first_non_phi() or is_safe_to_speculate(instruction)
    # A select is as cheap as the phi would be, unless the phi decides it.
    condition = instruction.inputs[0]
    return instruction.opcode != op.SELECT or (isinstance(condition, Instruction) and condition.opcode == op.PHI)


def _operands_from(instruction: Instruction, source: Block, block: Block) -> list[Value]:
    operands = list(instruction.inputs)
    for index in range(len(operands)):
        operand = operands[index]
        if isinstance(operand, Instruction) and operand.opcode == op.PHI and operand.block is block:
            operands[index] = operand.incoming_value(source)
    return operands


def _on_edge(worklist: Worklist, instruction: Instruction, source: Block, block: Block) -> Value | None:
    """What the instruction comes to when control arrives from `source`."""
    if not worklist.is_live(source):
        return constants.poison(instruction.type)
    operands = _operands_from(instruction, source, block)
    terminator = source.terminator
    if terminator in operands:
        return None
    if instruction.opcode == op.SELECT and terminator.opcode == op.BR and terminator.inputs[0] is operands[0]:
        if terminator.inputs[1] is not terminator.inputs[2]:
            return operands[1 if terminator.inputs[1] is block else 2]
    found = simplify_with(instruction, operands, terminator)
    if found is not None or instruction.opcode != op.ICMP or terminator.opcode != op.BR:
        return found
    if terminator.inputs[1] is terminator.inputs[2] or instruction.type.is_vector:
        return None
    compare = copy_with(instruction, operands, instruction.type)
    compare.insert_before(terminator)
    answer = implied_condition(terminator.inputs[0], compare, terminator.inputs[1] is block)
    compare.erase()
    return None if answer is None else constants.boolean(instruction.type, answer)
