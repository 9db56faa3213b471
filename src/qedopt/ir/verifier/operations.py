"""Type rules of the operations that touch no memory, which instructions and constant expressions share."""

from __future__ import annotations

from typing import Final, cast

from librt.vecs import vec
from mypy_extensions import i32

from qedopt.ir import constants, types
from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir.constants import Constant, ConstantAggregate, ConstantExpression, ConstantInt
from qedopt.ir.function import Function
from qedopt.ir.instruction import Instruction
from qedopt.ir.layout import DataLayout
from qedopt.ir.types import Type
from qedopt.ir.values import Value
from qedopt.ir.verifier.faults import fault, require

_ALLOWED_FLAGS: Final = [fl.allowed(opcode) for opcode in range(len(op.NAMES))]
# The size of x86_amx, as which a vector of that size may be cast.
_TILE_BITS: Final = 8192
INTRINSIC_ADDRESS: Final = "the address of an intrinsic cannot be taken"


def is_first_class(type: Type) -> bool:
    """Can an instruction compute a value of this type?"""
    return type is not types.VOID and type.kind != types.FUNCTION and not type.opaque


def same_shape(first: Type, second: Type) -> bool:
    """Are both scalars, or both vectors with as many lanes?"""
    if first.kind != types.VECTOR:
        return second.kind != types.VECTOR
    return second.kind == types.VECTOR and first.count == second.count and first.scalable == second.scalable


def is_made_of_floats(type: Type) -> bool:
    """May a call, phi or select of this type have fast-math flags?"""
    if type.kind == types.STRUCT:
        if type.identified or not type.members:
            return False
        return type.members[0].is_floating and type.members.count(type.members[0]) == len(type.members)
    while type.kind == types.ARRAY:
        type = type.element
    return type.is_floating


def check_flags(instruction: Instruction) -> None:
    flags = instruction.flags
    opcode = instruction.opcode
    if flags & fl.OPTIONAL & ~_ALLOWED_FLAGS[opcode]:
        raise fault(f"{op.NAMES[opcode]} cannot have the flags{fl.text(flags & fl.OPTIONAL)}")
    if flags & fl.FAST and opcode != op.FCMP:
        require(is_made_of_floats(instruction.type), "fast-math flags need a floating-point result")


def check_operation(opcode: i32, type: Type, operands: vec[Value], details: object, layout: DataLayout) -> None:
    """`details` are those of an instruction: the element type of a getelementptr, or the indices into an aggregate."""
    if opcode == op.GETELEMENTPTR:
        _check_getelementptr(type, operands, cast(Type, details))
    elif op.is_binary(opcode):
        require(len(operands) == 2, "a binary operation needs two operands")
        if operands[0].type is not type or operands[1].type is not type:
            raise fault(f"both operands of {op.NAMES[opcode]} must have its type, {type.text}")
        if type.lane_kind != (types.INTEGER if opcode <= op.XOR else types.FLOATING):
            raise fault(f"{op.NAMES[opcode]} cannot work on {type.text}")
    elif opcode == op.ICMP or opcode == op.FCMP:
        _check_compare(opcode, type, operands)
    elif op.is_cast(opcode):
        require(len(operands) == 1, "a cast needs one operand")
        if not can_cast(opcode, operands[0].type, type, layout):
            raise fault(f"{op.NAMES[opcode]} cannot cast {operands[0].type.text} to {type.text}")
    elif opcode == op.SELECT:
        _check_select(type, operands)
    elif opcode == op.FNEG or opcode == op.FREEZE:
        require(len(operands) == 1 and operands[0].type is type, "the operand must have the type of the result")
        require(opcode == op.FREEZE or type.is_floating, "fneg needs a floating-point operand")
    elif opcode == op.SHUFFLEVECTOR:
        _check_shuffle(type, operands)
    elif opcode == op.EXTRACTELEMENT or opcode == op.INSERTELEMENT:
        _check_lane_access(opcode, type, operands)
    else:
        _check_member_access(opcode, type, operands, cast("list[int]", details))


def _check_compare(opcode: int, type: Type, operands: vec[Value]) -> None:
    require(len(operands) == 2, "a compare needs two operands")
    compared = operands[0].type
    require(operands[1].type is compared, "both operands of a compare must have the same type")
    if opcode == op.ICMP:
        require(compared.is_integer or compared.is_pointer, "icmp needs integers or pointers")
    else:
        require(compared.is_floating, "fcmp needs floating-point operands")
    require(type.is_boolean and same_shape(type, compared), "a compare gives an i1 for each lane")


def _check_select(type: Type, operands: vec[Value]) -> None:
    require(len(operands) == 3, "a select needs three operands")
    condition = operands[0].type
    require(operands[1].type is type and operands[2].type is type, "both choices of a select must have its type")
    require(type is not types.TOKEN, "a select cannot choose a token")
    require(condition.is_boolean, "the condition of a select must be i1 or a vector of i1")
    require(condition is types.I1 or same_shape(condition, type), "a select needs one condition for each lane")


def can_cast(opcode: int, source: Type, target: Type, layout: DataLayout) -> bool:
    if opcode == op.BITCAST:
        return _can_bitcast(source, target)
    if not same_shape(source, target):
        return False
    if opcode <= op.SEXT:
        in_order = source.width > target.width if opcode == op.TRUNC else source.width < target.width
        return in_order and source.is_integer and target.is_integer
    if opcode <= op.FPEXT:
        in_order = source.width > target.width if opcode == op.FPTRUNC else source.width < target.width
        return in_order and source.is_floating and target.is_floating
    if opcode <= op.FPTOSI:
        return source.is_floating and target.is_integer
    if opcode <= op.SITOFP:
        return source.is_integer and target.is_floating
    if opcode == op.INTTOPTR:
        return source.is_integer and target.is_pointer
    if opcode == op.ADDRSPACECAST:
        return source.is_pointer and target.is_pointer and source.address_space != target.address_space
    if opcode == op.PTRTOADDR and target.width != layout.index_width(source.address_space):
        return False
    return source.is_pointer and target.is_integer


def _bit_count(type: Type) -> int:
    if type is types.X86_AMX:
        return _TILE_BITS
    return type.width * type.count if type.kind == types.VECTOR else type.width


def _can_bitcast(source: Type, target: Type) -> bool:
    if source.is_aggregate or target.is_aggregate or not is_first_class(source) or not is_first_class(target):
        return False
    if not source.is_pointer and not target.is_pointer:
        return _bit_count(source) == _bit_count(target) and source.scalable == target.scalable
    if source.scalar is not target.scalar or source.scalable != target.scalable:
        return False
    return max(source.count, 1) == max(target.count, 1)


def _check_getelementptr(type: Type, operands: vec[Value], element_type: Type) -> None:
    require(len(operands) > 0 and operands[0].type.is_pointer, "the base of a getelementptr must be a pointer")
    base = operands[0].type
    shape = base
    current = element_type
    for position in range(1, len(operands)):
        index = operands[position]
        require(index.type.is_integer, "an index of a getelementptr must be an integer")
        if index.type.kind == types.VECTOR:
            fits = shape.kind != types.VECTOR or same_shape(shape, index.type)
            require(fits, "the vector operands of a getelementptr must have as many lanes")
            shape = index.type
        if position == 1:
            continue
        if current.kind == types.STRUCT:
            if not isinstance(index, ConstantInt) or index.type.width != 32 or index.type.scalable:
                raise fault("the index of a struct field must be a constant i32")
            require(index.value < len(current.members), "the struct has no field with this index")
            current = current.members[index.value]
        elif current.kind == types.ARRAY or current.kind == types.VECTOR:
            current = current.element
        else:
            raise fault(f"a getelementptr cannot index into {current.text}")
    if element_type.kind > types.VECTOR:
        require(element_type.is_sized(), "a getelementptr cannot step over a type with no size")
        is_scalable_struct = element_type.kind == types.STRUCT and element_type.contains_scalable()
        require(not is_scalable_struct, "a getelementptr cannot step over a struct of scalable vectors")
    if type is not shape or shape is not base:
        require(type.scalar is base.scalar and same_shape(type, shape), "the getelementptr has the wrong result type")


def _check_lane_access(opcode: int, type: Type, operands: vec[Value]) -> None:
    extracts = opcode == op.EXTRACTELEMENT
    require(len(operands) == (2 if extracts else 3), "wrong number of operands for a lane access")
    vector = operands[0].type
    require(vector.is_vector, "only a vector has lanes")
    require(operands[-1].type.kind == types.INTEGER, "the index of a lane must be an integer")
    if extracts:
        require(type is vector.element, "extractelement gives the type of a lane")
    else:
        require(type is vector and operands[1].type is vector.element, "insertelement needs the type of a lane")


def _check_shuffle(type: Type, operands: vec[Value]) -> None:
    require(len(operands) == 3, "a shufflevector needs three operands")
    source = operands[0].type
    mask = operands[2]
    require(source.is_vector and operands[1].type is source, "a shufflevector needs two vectors of one type")
    if not isinstance(mask, Constant) or not mask.type.is_vector or mask.type.element is not types.I32:
        raise fault("a shuffle mask must be a constant vector of i32")
    require(mask.type.scalable == source.scalable, "a shuffle mask is scalable only if the vectors are")
    require(same_shape(type, mask.type) and type.element is source.element, "the shuffle has the wrong result type")
    for lane in mask.elements if isinstance(mask, ConstantAggregate) else [mask]:
        if isinstance(lane, ConstantInt):
            require(lane.value < (1 if source.scalable else 2 * source.count), "a shuffle index is out of range")
        else:
            require(constants.is_undef_or_poison(lane), "a shuffle index must be a number or poison")


def _check_member_access(opcode: int, type: Type, operands: vec[Value], indices: list[int]) -> None:
    extracts = opcode == op.EXTRACTVALUE
    require(len(operands) == (1 if extracts else 2) and len(indices) > 0, "wrong operands for an aggregate access")
    member = operands[0].type
    for index in indices:
        require(member.is_aggregate and 0 <= index < member.length, "the aggregate has no member with this index")
        member = member.member(index)
    if extracts:
        require(type is member, "extractvalue gives the type of the member")
    else:
        require(type is operands[0].type and operands[1].type is member, "insertvalue needs the type of the member")


def check_constant(constant: Constant, layout: DataLayout) -> None:
    """Its expressions and aggregates, each of which is looked at once."""
    pending = [constant]
    seen = {constant}
    while pending:
        part = pending.pop()
        if isinstance(part, ConstantExpression):
            _check_expression(part, layout)
            members = part.operands
        elif isinstance(part, ConstantAggregate):
            _check_aggregate(part)
            members = part.elements
        else:
            continue
        for member in members:
            if isinstance(member, Function):
                require(not member.is_reserved, INTRINSIC_ADDRESS)
            elif is_unchecked(member) and member not in seen:
                seen.add(member)
                pending.append(member)
    for part in seen:
        part.is_verified = True


def is_unchecked(value: Value) -> bool:
    """Is it a constant that is built from others, and that `check_constant` has not yet seen?"""
    if isinstance(value, ConstantExpression):
        return not value.is_verified
    return isinstance(value, ConstantAggregate) and not value.is_verified


def _check_aggregate(constant: ConstantAggregate) -> None:
    type = constant.type
    require(len(constant.elements) == type.length, "the constant has the wrong number of elements")
    for index, element in enumerate(constant.elements):
        require(element.type is type.member(index), "an element of the constant has the wrong type")


def _check_expression(expression: ConstantExpression, layout: DataLayout) -> None:
    operands = vec[Value](expression.operands)
    require(expression.type is not types.X86_AMX, "there are no constants of type x86_amx")
    if op.is_pure(expression.opcode):
        check_operation(expression.opcode, expression.type, operands, expression.element_type, layout)
    elif expression.opcode == op.PTRAUTH:
        require(2 <= len(operands) <= 5, "ptrauth has two to five operands")
        for index, operand in enumerate(operands):
            if index == 1 or index == 2:
                fits = isinstance(operand, ConstantInt) and operand.type is (types.I32 if index == 1 else types.I64)
                require(fits, "ptrauth needs a constant i32 key and a constant i64 discriminator")
            else:
                require(operand.type.kind == types.POINTER, "ptrauth signs a pointer, and is told apart by pointers")
