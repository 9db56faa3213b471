"""Runs a small integer function before and after instcombine."""

from __future__ import annotations

import itertools
from collections.abc import Iterable

import qedopt
from qedopt.evaluate import integers
from qedopt.ir import opcodes as op
from qedopt.ir.constants import ConstantInt, Poison
from qedopt.ir.function import Function
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value


def step(instruction: Instruction, operands: list[int]) -> int:
    opcode = instruction.opcode
    if opcode == op.SELECT:
        return operands[0] if operands[0] < 0 else operands[2 - operands[0]]
    if opcode == op.FREEZE:
        return max(operands[0], 0)
    width = instruction.operands[0].type.width
    if op.is_division(opcode):
        may_overflow = opcode in (op.SDIV, op.SREM) and operands[0] < 0 and operands[1] == (1 << width) - 1
        if operands[1] <= 0 or may_overflow:
            return integers.UNDEFINED_BEHAVIOUR
    if min(operands) < 0:
        return integers.POISON
    if opcode == op.CALL:
        return integers.intrinsic(instruction.operation, operands, width, instruction.type.width, 8)
    if opcode == op.ICMP:
        return integers.compare(instruction.predicate, instruction.flags, operands[0], operands[1], width)
    if op.is_cast(opcode):
        return integers.cast(opcode, instruction.flags, operands[0], width, instruction.type.width)
    return integers.binary(opcode, instruction.flags, operands[0], operands[1], width)


def outcome(function: Function, arguments: tuple[int, ...]) -> int:
    values: dict[Value, int] = dict(zip(function.arguments, arguments, strict=True))
    for instruction in function.entry.instructions:
        operands = [
            value.value
            if isinstance(value, ConstantInt)
            else integers.POISON
            if isinstance(value, Poison)
            else values[value]
            for value in instruction.operands
            if not isinstance(value, Function)
        ]
        if instruction.opcode == op.RET:
            break
        values[instruction] = step(instruction, operands)
        if values[instruction] == integers.UNDEFINED_BEHAVIOUR:
            return integers.UNDEFINED_BEHAVIOUR
    return operands[0]


def check(text: str, inputs: Iterable[int]) -> None:
    """instcombine may only refine a function of two arguments, each of which takes all the inputs."""
    module = qedopt.parse(text)
    qedopt.optimize(module, "instcombine")
    qedopt.verify(module)
    old, new = qedopt.parse(text).functions[0], module.functions[0]
    for arguments in itertools.product(inputs, repeat=2):
        before = outcome(old, arguments)
        if before != integers.UNDEFINED_BEHAVIOUR:
            after = outcome(new, arguments)
            is_allowed = after != integers.UNDEFINED_BEHAVIOUR if before == integers.POISON else after == before
            assert is_allowed, f"{arguments} gave {before}, now {after}\n{text}\n{module}"
