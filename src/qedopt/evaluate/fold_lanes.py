"""Folding an operation that works lane by lane, on scalars, splats and vectors, and on expressions where it can."""

from __future__ import annotations

from typing import Final

from qedopt.domains import predicates
from qedopt.domains.bits import is_power_of_two, mask
from qedopt.evaluate import fold_addresses, fold_undef
from qedopt.evaluate.choices import Choices
from qedopt.evaluate.operations import Operation
from qedopt.evaluate.representation import address_of, lane_width, number, number_of, short_lanes, splat_of
from qedopt.ir import constants, types
from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir.constants import Constant, ConstantExpression, ConstantInt, Poison, Undef
from qedopt.ir.layout import DataLayout
from qedopt.ir.types import Type
from qedopt.softfloat.formats import Rounding, Status

_USUAL: Final = Choices()


def rows_of(operands: list[Constant]) -> list[list[Constant]] | None:
    """The operands of each lane, or a single row if all lanes are alike. A scalar serves every lane."""
    row: list[Constant] = []
    count = 0
    for operand in operands:
        lane = splat_of(operand)
        if lane is not None:
            row.append(lane)
        count = max(count, operand.type.count)
    if len(row) == len(operands):
        return [row]
    columns: list[list[Constant]] = []
    for operand in operands:
        lanes = short_lanes(operand) if operand.type.is_vector else [operand] * count
        if lanes is None:
            return None
        columns.append(lanes)
    return [[column[index] for column in columns] for index in range(count)]


def gather(type: Type, lanes: list[Constant]) -> Constant:
    """The constant with one result for each row of `rows_of`."""
    return constants.splat(type, lanes[0]) if len(lanes) == 1 else constants.aggregate(type, lanes)


def fold_operation(operation: Operation, operands: list[Constant], layout: DataLayout) -> Constant | None:
    """Also None if the result depends on the run-time environment, or the program could miss a status flag."""
    rows = rows_of(operands)
    if rows is None:
        return _as_expression(operation, operation.result, operands)
    is_pair = operation.result.kind == types.STRUCT
    fields: list[Constant] = []
    for field in range(2 if is_pair else 1):
        lanes: list[Constant] = []
        for row in rows:
            lane = _fold_lane(operation, row, field, layout)
            if lane is None:
                return None
            lanes.append(lane)
        fields.append(gather(operation.result_type(field), lanes))
    if operation.met_dynamic_denormal or (operation.is_strict and operation.status != Status.OK):
        return None
    return constants.aggregate(operation.result, fields) if is_pair else fields[0]


def _fold_lane(operation: Operation, row: list[Constant], field: int, layout: DataLayout) -> Constant | None:
    type = operation.result_type(field).scalar
    numbers: list[int] = []
    has_undef = False
    is_symbolic = False
    for operand in row:
        if isinstance(operand, Poison):
            if operation.code == op.FCMP and operation.predicate in (predicates.FCMP_FALSE, predicates.FCMP_TRUE):
                return constants.boolean(type, operation.predicate == predicates.FCMP_TRUE)
            return None if operation.is_library_call else constants.poison(type)
        bits = number_of(operand)
        numbers.append(bits)
        if isinstance(operand, Undef):
            has_undef = True
        elif bits < 0 or operand.type.is_pointer:
            is_symbolic = True
    if is_symbolic or row[0].type.is_pointer:
        return _fold_symbolic(operation, type, row, layout)
    if has_undef:
        if fold_undef.gives_undef(operation, numbers):
            return constants.undef(type)
        for index in range(len(numbers)):
            if numbers[index] < 0:
                numbers[index] = fold_undef.stand_in(operation, numbers, index)
    if not operation.has_dynamic_rounding:
        return number(type, operation.apply(numbers, field, _USUAL))
    # Every other mode gives one of these two results.
    operation.rounding = Rounding.DOWNWARD
    lower = operation.apply(numbers, field, _USUAL)
    operation.rounding = Rounding.UPWARD
    return number(type, lower) if operation.apply(numbers, field, _USUAL) == lower else None


def _fold_symbolic(operation: Operation, type: Type, row: list[Constant], layout: DataLayout) -> Constant | None:
    """One lane in which an operand is a pointer or an expression."""
    code = operation.code
    left = row[0]
    right = row[-1]
    has_undef = isinstance(left, Undef) or isinstance(right, Undef)
    if code == op.ICMP:
        if has_undef and predicates.is_equality(operation.predicate):
            return constants.undef(type)
        if has_undef:
            return constants.boolean(type, not predicates.is_strict(operation.predicate))
        truth = fold_addresses.compare_addresses(operation.predicate, left, right, layout)
        return None if truth is None else constants.boolean(type, truth)
    if code == op.FCMP and not operation.is_strict:
        # A value is equal to itself or unordered.
        possible = predicates.FCMP_UEQ if left is right else predicates.FCMP_TRUE
        holding = operation.predicate & possible
        return constants.boolean(type, holding != 0) if holding in (0, possible) else None
    if code == op.TRUNC and isinstance(left, ConstantExpression):
        if left.opcode == op.TRUNC or left.opcode == op.PTRTOINT:
            return constants.expression(left.opcode, type, left.operands)
    if not op.is_integer_binary(code):
        return _as_expression(operation, type, row)
    if op.is_commutative(code) and not isinstance(left, ConstantExpression):
        left, right = right, left
    if has_undef and code in (op.ADD, op.SUB, op.XOR):
        return constants.undef(type)
    if isinstance(right, Undef):
        right = number(type, fold_undef.stand_in(operation, [0, -1], 1))
    if isinstance(left, Undef) or (constants.is_zero(left) and code != op.SUB):
        return constants.zero(type)
    folded = fold_addresses.difference(left, right, layout) if code == op.SUB else None
    if folded is None and isinstance(right, ConstantInt):
        folded = _with_number(code, left, right, layout)
    return _as_expression(operation, type, [left, right]) if folded is None else folded


def _with_number(code: int, left: Constant, right: ConstantInt, layout: DataLayout) -> Constant | None:
    """An expression combined with a number."""
    type = right.type
    value = right.value
    if (op.is_division(code) and value == 0) or (op.is_shift(code) and value >= type.width):
        return constants.poison(type)
    if value == 0:
        return right if code == op.MUL or code == op.AND else left
    if value == 1 and op.MUL <= code <= op.SREM:
        return constants.zero(type) if code >= op.UREM else left
    if value == mask(type.width) and (code == op.AND or code == op.OR):
        return left if code == op.AND else right
    if code == op.AND or (code == op.UREM and is_power_of_two(value)):
        kept = value if code == op.AND else value - 1
        alignment, remainder = fold_addresses.low_bits(left, layout)
        if kept < alignment:
            return constants.integer(type, remainder & kept)
        if kept | (alignment - 1) ^ remainder == mask(type.width):
            return left
    if isinstance(left, ConstantExpression) and left.opcode == code and code in (op.ADD, op.XOR):
        inner = left.operands[1]
        if isinstance(inner, ConstantInt):
            both = constants.integer(type, inner.value + value if code == op.ADD else inner.value ^ value)
            return constants.expression(code, type, [left.operands[0], both]) if both.value else left.operands[0]
    return None


def _as_expression(operation: Operation, type: Type, operands: list[Constant]) -> Constant | None:
    """The few operations that a constant expression can hold."""
    if operation.code == op.TRUNC:
        return constants.expression(op.TRUNC, type, operands)
    if operation.code in (op.ADD, op.SUB, op.XOR):
        return constants.expression(operation.code, type, operands, operation.flags & (fl.NUW | fl.NSW))
    return None


def fold_pointer_cast(opcode: int, value: Constant, type: Type, layout: DataLayout) -> Constant:
    """`ptrtoint`, `ptrtoaddr`, `inttoptr` or `addrspacecast`."""
    if type.is_vector:
        rows = rows_of([value])
        if rows is None:
            return constants.expression(opcode, type, [value])
        return gather(type, [fold_pointer_cast(opcode, row[0], type.element, layout) for row in rows])
    if isinstance(value, Poison):
        return constants.poison(type)
    source_width = lane_width(value.type, layout)
    if isinstance(value, Undef):
        widens = opcode != op.ADDRSPACECAST and lane_width(type, layout) > source_width
        return constants.zero(type) if widens else constants.undef(type)
    if opcode != op.ADDRSPACECAST:
        known = address_of(value, layout)
        if known == 0:
            return constants.zero(type)
        if known > 0 and opcode != op.INTTOPTR:
            return constants.integer(type, known)
    if opcode != op.INTTOPTR and isinstance(value, ConstantExpression):
        undone = _undo_cast(opcode, value, type, layout)
        if undone is not None:
            return undone
    return constants.expression(opcode, type, [value])


def _undo_cast(opcode: int, pointer: ConstantExpression, type: Type, layout: DataLayout) -> Constant | None:
    inner = pointer.operands[0]
    if inner.type is not type or layout.is_non_integral(pointer.type):
        return None
    if opcode == op.ADDRSPACECAST:
        return inner if pointer.opcode == op.ADDRSPACECAST else None
    return inner if pointer.opcode == op.INTTOPTR and type.width <= lane_width(pointer.type, layout) else None
