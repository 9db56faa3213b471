"""The constant folder.

A constant that it returns refines the instruction, and the instruction has no other effect: it may be erased, even
if it is a call. Operations whose behaviour is undefined, such as a division by zero, give poison.
"""

from __future__ import annotations

from typing import Final

from qedopt.domains import predicates
from qedopt.evaluate import fold_loads, fold_vectors, integers
from qedopt.evaluate.fold_addresses import fold_getelementptr
from qedopt.evaluate.fold_calls import fold_call
from qedopt.evaluate.fold_lanes import fold_operation, fold_pointer_cast, gather, rows_of
from qedopt.evaluate.operations import Operation, operation_of
from qedopt.evaluate.representation import MAX_ELEMENTS, number
from qedopt.ir import constants, types
from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir.constants import Constant, ConstantAggregate, ConstantExpression, ConstantInt
from qedopt.ir.function import Function
from qedopt.ir.instruction import Instruction
from qedopt.ir.layout import DataLayout
from qedopt.ir.types import Type

_MAX_DEPTH: Final = 64


def fold(instruction: Instruction) -> Constant | None:
    """The value of an instruction whose operands are constants. It must be in a function, which gives the layout."""
    operands = instruction.inputs
    # Most instructions stop here, before the slow check that an operand is some kind of Value.
    if len(operands) and isinstance(operands[0], Instruction):
        return None
    for operand in operands:
        if not operand.is_constant and operand.type is not types.METADATA:
            return None
    return fold_with(instruction, [operand for operand in operands if isinstance(operand, Constant)])


def fold_with(instruction: Instruction, operands: list[Constant]) -> Constant | None:
    """The value that the instruction would have with these operands. For a call, the callee may be left out."""
    opcode = instruction.opcode
    type = instruction.type
    if opcode < op.FNEG or type is types.VOID:
        return None
    if op.is_integer_binary(opcode):
        left = operands[0]
        right = operands[1]
        if isinstance(left, ConstantInt) and isinstance(right, ConstantInt):
            return number(type, integers.binary(opcode, instruction.flags, left.value, right.value, type.width))
    layout = instruction.layout
    if opcode == op.LOAD:
        return None if instruction.flags & fl.VOLATILE else fold_load(type, operands[0], layout)
    if opcode == op.CALL:
        count = len([argument for argument in instruction.arguments if argument.type is not types.METADATA])
        return fold_call(instruction, _simplified(operands[:count], layout, 0))
    if opcode == op.PHI:
        return operands[0] if operands and operands.count(operands[0]) == len(operands) else None
    if not op.is_pure(opcode):
        return None
    operands = _simplified(operands, layout, 0)
    if opcode == op.EXTRACTVALUE:
        return fold_vectors.fold_extractvalue(operands[0], instruction.indices)
    if opcode == op.INSERTVALUE:
        return fold_vectors.fold_insertvalue(operands[0], operands[1], instruction.indices)
    if opcode == op.ICMP:
        return fold_compare(instruction.predicate, operands[0], operands[1], layout, instruction.flags)
    if opcode <= op.SITOFP or opcode == op.FCMP:
        operation = operation_of(instruction)
        return None if operation is None else fold_operation(operation, operands, layout)
    element_type = instruction.element_type if opcode == op.GETELEMENTPTR else types.VOID
    return _fold_opcode(opcode, type, instruction.flags, element_type, operands, layout)


def fold_binary(
    opcode: int, left: Constant, right: Constant, layout: DataLayout, flags: int = 0, function: Function | None = None
) -> Constant | None:
    """Floating point takes its environment from `function`, and has the default one without it."""
    if isinstance(left, ConstantInt) and isinstance(right, ConstantInt):
        return number(left.type, integers.binary(opcode, flags, left.value, right.value, left.type.width))
    return _fold_numbers(Operation(opcode, flags, [left.type, left.type], left.type, function), [left, right], layout)


def fold_compare(
    predicate: int,
    left: Constant,
    right: Constant,
    layout: DataLayout,
    flags: int = 0,
    function: Function | None = None,
) -> Constant | None:
    type = left.type.with_scalar(types.I1)
    if isinstance(left, ConstantInt) and isinstance(right, ConstantInt):
        return number(type, integers.compare(predicate, flags, left.value, right.value, left.type.width))
    opcode = op.ICMP if predicate >= predicates.EQ else op.FCMP
    operation = Operation(opcode, flags, [left.type, left.type], type, function)
    operation.predicate = predicate
    return _fold_numbers(operation, [left, right], layout)


def fold_cast(
    opcode: int, value: Constant, type: Type, layout: DataLayout, flags: int = 0, function: Function | None = None
) -> Constant | None:
    if opcode == op.BITCAST:
        return fold_vectors.fold_bitcast(value, type, layout)
    if opcode >= op.PTRTOINT:
        return fold_pointer_cast(opcode, value, type, layout)
    return _fold_numbers(Operation(opcode, flags, [value.type], type, function), [value], layout)


def fold_load(type: Type, pointer: Constant, layout: DataLayout) -> Constant | None:
    """What a load gives, if `pointer` leads into a constant global."""
    loaded = fold_loads.fold_load(type, fold_constant(pointer, layout), layout)
    return None if loaded is None else fold_constant(loaded, layout)


def fold_constant(constant: Constant, layout: DataLayout) -> Constant:
    """An expression, or a vector of them, in its simplest form. Any other constant is returned as it is."""
    return _simplify(constant, layout, 0)


def _fold_numbers(operation: Operation, operands: list[Constant], layout: DataLayout) -> Constant | None:
    function = operation.function
    if function is not None and function.has_attribute("strictfp"):
        operation.is_strict = True
        operation.has_dynamic_rounding = True
    return fold_operation(operation, operands, layout) if operation.is_understood() else None


def _simplified(operands: list[Constant], layout: DataLayout, depth: int) -> list[Constant]:
    return [_simplify(operand, layout, depth) for operand in operands]


def _simplify(constant: Constant, layout: DataLayout, depth: int) -> Constant:
    if depth > _MAX_DEPTH:
        return constant
    if isinstance(constant, ConstantAggregate) and constant.type.is_vector:
        lanes = _simplified(constant.elements, layout, depth + 1)
        return constant if lanes == constant.elements else constants.aggregate(constant.type, lanes)
    if not isinstance(constant, ConstantExpression) or constant.in_range or not op.is_pure(constant.opcode):
        return constant
    # Expressions share their parts, so the depth shrinks faster where the walk branches.
    branches = len([operand for operand in constant.operands if isinstance(operand, ConstantExpression)]) > 1
    operands = _simplified(constant.operands, layout, depth + (8 if branches else 1))
    folded = _fold_opcode(constant.opcode, constant.type, constant.flags, constant.element_type, operands, layout)
    return constant if folded is None else folded


def _fold_opcode(
    opcode: int, type: Type, flags: int, element_type: Type, operands: list[Constant], layout: DataLayout
) -> Constant | None:
    if op.is_binary(opcode):
        return fold_binary(opcode, operands[0], operands[1], layout, flags)
    if op.is_cast(opcode):
        return fold_cast(opcode, operands[0], type, layout, flags)
    match opcode:
        case op.SELECT:
            return fold_vectors.fold_select(operands[0], operands[1], operands[2])
        case op.FREEZE:
            return fold_vectors.fold_freeze(operands[0])
        case op.EXTRACTELEMENT:
            return fold_vectors.fold_extractelement(operands[0], operands[1])
        case op.INSERTELEMENT:
            return fold_vectors.fold_insertelement(operands[0], operands[1], operands[2])
        case op.SHUFFLEVECTOR:
            return fold_vectors.fold_shufflevector(type, operands[0], operands[1], operands[2])
    # No constant expression may step over a scalable type.
    if element_type.contains_scalable():
        return None
    rows = rows_of(operands) if type.is_vector and not type.scalable and type.count <= MAX_ELEMENTS else None
    if rows is None:
        return fold_getelementptr(type, element_type, flags, operands, layout)
    return gather(type, [fold_getelementptr(type.element, element_type, flags, row, layout) for row in rows])
