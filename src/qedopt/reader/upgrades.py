"""Brings older forms of intrinsics up to date, as opt's reader does."""

from __future__ import annotations

from qedopt.ir import attributes, constants, types
from qedopt.ir import opcodes as op
from qedopt.ir.attributes import AttributeSet
from qedopt.ir.constants import Constant, ConstantInt
from qedopt.ir.instruction import Instruction
from qedopt.ir.types import Type
from qedopt.ir.values import Argument, Value


def upgrade_arguments(stem: str, arguments: list[Value], sets: list[AttributeSet]) -> None:
    """Edit in place the arguments of a call, and their attributes."""
    count = len(arguments)
    if stem in ("lifetime.start", "lifetime.end") and count == 2:
        del arguments[0]
        del sets[0]
        arguments[0] = _marked_alloca(arguments[0])
    elif (stem in ("ctlz", "cttz") and count == 1) or (stem == "objectsize" and count in (2, 3)):
        for _ in range(4 - count if stem == "objectsize" else 1):
            arguments.append(constants.FALSE)
            sets.append(attributes.EMPTY)
    elif stem in ("masked.load", "masked.gather") and count == 4:
        _move_alignment(arguments, sets, 1, [0])
    elif stem in ("masked.store", "masked.scatter") and count == 4:
        _move_alignment(arguments, sets, 2, [1])
    elif stem in ("memcpy", "memmove", "memset") and count == 5:
        _move_alignment(arguments, sets, 3, [0] if stem == "memset" else [0, 1])


def _marked_alloca(pointer: Value) -> Value:
    """An old lifetime marker could take any pointer. Now it takes the alloca itself, or poison, and does nothing."""
    stripped = pointer
    while isinstance(stripped, Instruction) and stripped.is_attached and _is_same_address(stripped):
        source = stripped.operands[0]
        if isinstance(source, Instruction) and source.position >= stripped.position:
            break
        stripped = source
    if isinstance(stripped, Instruction) and stripped.opcode == op.ALLOCA:
        return stripped
    is_defined = isinstance(stripped, (Argument, Constant)) or (
        isinstance(stripped, Instruction) and stripped.is_attached
    )
    return constants.poison(pointer.type) if is_defined else pointer


def _is_same_address(instruction: Instruction) -> bool:
    if instruction.opcode == op.GETELEMENTPTR:
        return all(constants.is_zero(index) for index in instruction.operands[1:])
    return instruction.opcode == op.BITCAST or instruction.opcode == op.ADDRSPACECAST


def _move_alignment(arguments: list[Value], sets: list[AttributeSet], index: int, pointers: list[int]) -> None:
    align = arguments.pop(index)
    del sets[index]
    if isinstance(align, ConstantInt) and align.value.bit_count() == 1:
        for pointer in pointers:
            sets[pointer] = sets[pointer].with_attribute(attributes.numeric("align", align.value))


def upgrade_signature(stem: str, signature: Type) -> Type:
    arguments: list[Value] = [constants.poison(parameter) for parameter in signature.members]
    upgrade_arguments(stem, arguments, [attributes.EMPTY] * len(arguments))
    return types.function(signature.result, [argument.type for argument in arguments], signature.variadic)


def is_debug_intrinsic(name: str) -> bool:
    """Calls of these become debug records."""
    return name in ("llvm.dbg.value", "llvm.dbg.declare", "llvm.dbg.assign", "llvm.dbg.label")
