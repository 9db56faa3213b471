"""Small shapes of IR that several analyses look for."""

from __future__ import annotations

from mypy_extensions import i32

from qedopt.domains import predicates
from qedopt.ir import intrinsics
from qedopt.ir import opcodes as op
from qedopt.ir.constants import ConstantAggregate, ConstantFloat, ConstantInt, Poison
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value


def as_operation(value: Value, operation: i32) -> Instruction | None:
    """The value, if it is an instruction with that opcode or a call of that intrinsic."""
    if isinstance(value, Instruction) and value.operation == operation:
        return value
    return None


def _sole_lane(value: Value) -> Value | None:
    """The one constant in all the lanes of a vector that are not poison."""
    if not isinstance(value, ConstantAggregate) or not value.type.is_vector:
        return None
    found: Value | None = None
    for lane in value.elements:
        if not isinstance(lane, Poison):
            if found is not None and found is not lane:
                return None
            found = lane
    return found


def as_integer(value: Value) -> ConstantInt | None:
    """The one integer in all the lanes of a constant that are not poison."""
    if isinstance(value, ConstantInt):
        return value
    lane = _sole_lane(value)
    return lane if isinstance(lane, ConstantInt) else None


def as_float(value: Value) -> ConstantFloat | None:
    """The same for floating point."""
    if isinstance(value, ConstantFloat):
        return value
    lane = _sole_lane(value)
    return lane if isinstance(lane, ConstantFloat) else None


def is_integer(value: Value, signed: int) -> bool:
    constant = as_integer(value)
    return constant is not None and constant.signed == signed


def other_operand(instruction: Instruction, operand: Value) -> Value | None:
    """If one of the first two operands is the given one, the other."""
    if instruction.inputs[0] is operand:
        return instruction.inputs[1]
    return instruction.inputs[0] if instruction.inputs[1] is operand else None


def inverted_operand(value: Value) -> Value | None:
    """The x of `xor x, -1`."""
    if not isinstance(value, Instruction) or value.opcode != op.XOR:
        return None
    if is_integer(value.inputs[1], -1):
        return value.inputs[0]
    return value.inputs[1] if is_integer(value.inputs[0], -1) else None


def negated_operand(value: Value) -> Value | None:
    """The x of `sub 0, x`."""
    if isinstance(value, Instruction) and value.opcode == op.SUB and is_integer(value.inputs[0], 0):
        return value.inputs[1]
    return None


def split_offset(value: Value) -> tuple[Value, int]:
    """x and the signed C such that the value is x + C. C is zero if it is no sum with a constant."""
    if isinstance(value, Instruction) and (value.opcode == op.ADD or value.opcode == op.SUB):
        constant = as_integer(value.inputs[1])
        if constant is not None:
            return value.inputs[0], constant.signed if value.opcode == op.ADD else -constant.signed
    return value, 0


def checked_call(extract: Instruction) -> Instruction | None:
    """The `with.overflow` call whose wrapped result an extractvalue takes."""
    call = extract.inputs[0]
    if isinstance(call, Instruction) and intrinsics.is_with_overflow(call.operation) and extract.indices[0] == 0:
        return call
    return None


def overflowing_product(value: Value) -> Instruction | None:
    """The `mul.with.overflow` call whose overflow bit the value is."""
    if not isinstance(value, Instruction) or value.opcode != op.EXTRACTVALUE or value.indices[0] != 1:
        return None
    call = value.inputs[0]
    return as_operation(call, intrinsics.UMUL_WITH_OVERFLOW) or as_operation(call, intrinsics.SMUL_WITH_OVERFLOW)


def extreme_of_select(select: Instruction) -> int:
    """If a select orders its own arms, the predicate under which it takes the first. Otherwise 0."""
    compare = as_operation(select.inputs[0], op.ICMP)
    first = select.inputs[1]
    if compare is None or other_operand(compare, first) is not select.inputs[2]:
        return 0
    if predicates.is_equality(compare.predicate):
        return 0
    return compare.predicate if compare.inputs[0] is first else predicates.swapped(compare.predicate)


def checked_opcode(intrinsic: int) -> int:
    """The add, sub or mul that a `with.overflow` intrinsic does."""
    return op.ADD + (intrinsic - intrinsics.SADD_WITH_OVERFLOW) // 2


def second_condition(instruction: Instruction, is_and: bool) -> Value | None:
    """The b of `a && b`, or of `a || b`, written as a bitwise operation or a select. The a is operand 0."""
    if not instruction.type.is_boolean:
        return None
    if instruction.opcode == (op.AND if is_and else op.OR):
        return instruction.inputs[1]
    if instruction.opcode != op.SELECT or instruction.inputs[0].type is not instruction.type:
        return None
    if is_and:
        return instruction.inputs[1] if is_integer(instruction.inputs[2], 0) else None
    return instruction.inputs[2] if is_integer(instruction.inputs[1], -1) else None
