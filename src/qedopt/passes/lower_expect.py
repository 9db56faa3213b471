"""lower-expect: replaces each `llvm.expect` by its operand, and leaves the hint as branch weights.

It weighs the branches, switches and selects that test the value, through casts and operations with constants, and
the branches of an `&&` or `||` that would give it another value. A hint that reaches none of these is lost.
"""

from __future__ import annotations

import struct
from typing import Final

from qedopt.evaluate.folding import fold_with
from qedopt.ir import intrinsics
from qedopt.ir import opcodes as op
from qedopt.ir.block import Block
from qedopt.ir.constants import Constant, ConstantFloat, ConstantInt
from qedopt.ir.function import Function
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value
from qedopt.passes.context import PassContext
from qedopt.passes.simplifycfg import weights

_LIKELY_WEIGHT: Final = 2000
_TOTAL_WEIGHT: Final = (1 << 31) - 2
_MAX_STEPS: Final = 4
_HINTS: Final = (intrinsics.EXPECT, intrinsics.EXPECT_WITH_PROBABILITY)


def _weigh(choice: Instruction, count: int, index: int, is_expected: bool, call: Instruction) -> None:
    """Of `count` ways on, the one at `index` is the expected one, or else the only unexpected one of two."""
    likely = _LIKELY_WEIGHT
    unlikely = 1
    given = call.inputs[2]
    if call.operation == intrinsics.EXPECT_WITH_PROBABILITY and isinstance(given, ConstantFloat):
        probability: float = struct.unpack("<d", struct.pack("<Q", given.bits))[0]
        if not 0 <= probability <= 1:
            return
        likely = 1 + int(probability * _TOTAL_WEIGHT)
        unlikely = 1 + int((1 - probability) * _TOTAL_WEIGHT) // max(1, count - 1)
    weights.write(choice, [likely if (each == index) == is_expected else unlikely for each in range(count)])


def _is_step(instruction: Instruction) -> bool:
    """Does its value follow from its first operand alone?"""
    opcode = instruction.opcode
    return op.is_cast(opcode) or (opcode in (op.ICMP, op.XOR, op.AND) and instruction.inputs[1].is_constant)


def _after(step: Instruction, first: Constant) -> Constant | None:
    return fold_with(step, [first] + [each for each in step.inputs[1:] if isinstance(each, Constant)])


def _weigh_users(value: Value, expected: ConstantInt, call: Instruction, depth: int) -> None:
    for user in value.users():
        if user.inputs[0] is not value:
            continue
        if user.opcode == op.BR or user.opcode == op.SELECT:
            _weigh(user, 2, 0 if expected.value else 1, True, call)
        elif user.opcode == op.SWITCH:
            cases = list(user.inputs)[2::2]
            _weigh(user, len(cases) + 1, cases.index(expected) + 1 if expected in cases else 0, True, call)
        elif depth < _MAX_STEPS and _is_step(user):
            result = _after(user, expected)
            if isinstance(result, ConstantInt):
                _weigh_users(user, result, call, depth + 1)


def _weigh_edge(source: Block, target: Block, call: Instruction) -> None:
    above = source.single_predecessor()
    if source.terminator.opcode == op.JUMP and above is not None:
        source, target = above, source
    branch = source.terminator
    if branch.opcode == op.BR and branch.metadata("prof") is None:
        _weigh(branch, 2, 0 if branch.inputs[1] is target else 1, False, call)


def _weigh_sources(call: Instruction, expected: ConstantInt) -> None:
    steps: list[Instruction] = []
    phi = call.inputs[0]
    while isinstance(phi, Instruction) and len(steps) < _MAX_STEPS and _is_step(phi):
        steps.append(phi)
        phi = phi.inputs[0]
    if not isinstance(phi, Instruction) or phi.opcode != op.PHI:
        return
    for index, operand in enumerate(phi.inputs):
        result: Constant | None = operand if isinstance(operand, ConstantInt) else None
        for step in reversed(steps):
            result = None if result is None else _after(step, result)
        if isinstance(result, ConstantInt) and result is not expected:
            _weigh_edge(phi.incoming[index], phi.block, call)


def run(function: Function, context: PassContext) -> bool:
    if function.module.intrinsics.isdisjoint(_HINTS):
        return False
    changed = False
    for call in function.instructions:
        if call.operation not in _HINTS:
            continue
        expected = call.inputs[1]
        if isinstance(expected, ConstantInt) and not call.type.is_vector:
            _weigh_users(call, expected, call, 0)
            _weigh_sources(call, expected)
        # Only unreachable code can use its own result.
        if call.inputs[0] is not call:
            call.replace_and_erase(call.inputs[0])
            context.count("hints lowered")
            changed = True
    return changed
