"""Makes constant expressions, and folds those that opt's reader folds without a data layout.

What is ill-typed is left as written, for the verifier to refuse.
"""

from __future__ import annotations

from qedopt.ir import constants, types
from qedopt.ir import opcodes as op
from qedopt.ir.builder import address_type
from qedopt.ir.constants import (
    Constant,
    ConstantAggregate,
    ConstantExpression,
    ConstantFloat,
    ConstantInt,
    Poison,
    Undef,
)
from qedopt.ir.layout import DataLayout
from qedopt.ir.types import Type
from qedopt.ir.values import Value
from qedopt.ir.verifier.operations import can_cast


def _lanes(vector: Constant) -> list[Constant] | None:
    return constants.lanes(vector) if vector.type.count <= constants.MAX_SPELLED_LANES else None


def arithmetic(opcode: int, left: Constant, right: Constant, flags: int) -> Constant:
    """An add, sub or xor of two integers of one type."""
    type = left.type
    if isinstance(left, ConstantInt) and isinstance(right, ConstantInt):
        total = left.value + right.value if opcode == op.ADD else left.value - right.value
        return constants.integer(type, left.value ^ right.value if opcode == op.XOR else total)
    if isinstance(left, Poison) or constants.is_zero(right):
        return left
    if isinstance(right, Poison) or (opcode != op.SUB and constants.is_zero(left)):
        return right
    if isinstance(left, Undef) or isinstance(right, Undef):
        return constants.zero(type) if opcode == op.XOR and left is right else constants.undef(type)
    lefts = _lanes(left)
    rights = _lanes(right)
    if lefts is not None and rights is not None:
        return constants.aggregate(type, [arithmetic(opcode, a, b, flags) for a, b in zip(lefts, rights, strict=True)])
    if opcode != op.SUB and isinstance(left, ConstantInt):
        return constants.expression(opcode, type, [right, left])
    return constants.expression(opcode, type, [left, right], flags)


def cast(opcode: int, source: Constant, type: Type, layout: DataLayout) -> Constant:
    """Casts of typed pointers vanish here."""
    if can_cast(opcode, source.type, type, layout) and type is not types.X86_AMX:
        if source.type is type:
            return source
        if opcode == op.BITCAST and isinstance(source, ConstantExpression) and source.opcode == opcode:
            if can_cast(opcode, source.operands[0].type, source.type, layout):
                return cast(opcode, source.operands[0], type, layout)
        if constants.is_undef_or_poison(source):
            return constants.poison(type) if isinstance(source, Poison) else constants.undef(type)
        if constants.is_zero(source) and opcode != op.ADDRSPACECAST:
            return constants.zero(type)
        if opcode == op.BITCAST and isinstance(source, ConstantInt) and source.signed == -1 and type.is_integer:
            return constants.integer(type, -1)
        if source.type.count == type.count:
            if isinstance(source, ConstantAggregate):
                return constants.aggregate(type, [cast(opcode, lane, type.element, layout) for lane in source.elements])
            # The halves of a ppc_fp128 have an order in memory, which only the layout knows.
            if (opcode == op.TRUNC or opcode == op.BITCAST) and types.PPC_FP128 not in (
                type.scalar,
                source.type.scalar,
            ):
                if isinstance(source, (ConstantInt, ConstantFloat)):
                    bits = source.value if isinstance(source, ConstantInt) else source.bits
                    return constants.floating(type, bits) if type.is_floating else constants.integer(type, bits)
    return constants.expression(opcode, type, [source])


def lane_operation(opcode: int, operands: list[Constant]) -> Constant:
    """An extractelement, insertelement or shufflevector whose first operand is a vector."""
    vector = operands[0]
    type = vector.type
    index = operands[-1]
    if opcode == op.SHUFFLEVECTOR:
        return constants.expression(opcode, index.type.with_scalar(type.element), operands)
    extracts = opcode == op.EXTRACTELEMENT
    if isinstance(index, ConstantInt) and not index.type.is_vector and index.value < type.count:
        lane = constants.element(vector, index.value) if extracts else None
        if lane is not None:
            return lane
        lanes = None if extracts else _lanes(vector)
        if lanes is not None and operands[1].type is type.element:
            return constants.aggregate(type, [*lanes[: index.value], operands[1], *lanes[index.value + 1 :]])
    return constants.expression(opcode, type.element if extracts else type, operands)


def address(element_type: Type, operands: list[Constant], flags: int, in_range: str) -> Constant:
    """A getelementptr. If it gives a vector, so does each index that does not pick a field."""
    values: list[Value] = [*operands]
    type = address_type(values)
    base = operands[0]
    if constants.is_undef_or_poison(base):
        return constants.poison(type) if isinstance(base, Poison) else constants.undef(type)
    if not in_range and type is base.type and all(constants.is_zero(index) for index in operands[1:]):
        return base
    stepped = types.array(element_type, 0) if type.is_vector else types.VOID
    for position in range(1, len(operands)):
        index = operands[position]
        if stepped.kind == types.ARRAY or stepped.kind == types.VECTOR:
            if index.type.kind == types.INTEGER and type.count <= constants.MAX_SPELLED_LANES:
                operands[position] = constants.splat(type.with_scalar(index.type), index)
            stepped = stepped.element
        elif stepped.kind == types.STRUCT and isinstance(index, ConstantInt) and index.value < stepped.length:
            if not index.type.is_vector or index.type.count == type.count:
                operands[position] = constants.integer(index.type.scalar, index.value)
            stepped = stepped.members[index.value]
    return constants.expression(op.GETELEMENTPTR, type, operands, flags, element_type, in_range)
