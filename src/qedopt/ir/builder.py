"""The builder: makes instructions with the right result types, and puts them in place. It folds nothing."""

from __future__ import annotations

from typing import final

from qedopt.domains import predicates
from qedopt.ir import constants, intrinsics, types
from qedopt.ir import opcodes as op
from qedopt.ir.attributes import NO_ATTRIBUTES
from qedopt.ir.block import Block
from qedopt.ir.constants import Constant, ConstantInt
from qedopt.ir.function import Function
from qedopt.ir.instruction import CallSite, Instruction
from qedopt.ir.metadata import MetadataNode
from qedopt.ir.types import Type
from qedopt.ir.values import Value


def address_type(operands: list[Value]) -> Type:
    """The result type of a getelementptr: a vector if any operand is one."""
    pointer = operands[0].type
    for operand in operands:
        if operand.type.is_vector:
            return operand.type.with_scalar(pointer.scalar)
    return pointer


def indexed_type(aggregate: Type, indices: list[int]) -> Type | None:
    """The type that the indices of an extractvalue lead to, or None if they lead nowhere."""
    for index in indices:
        if not aggregate.is_aggregate or index >= aggregate.length:
            return None
        aggregate = aggregate.member(index)
    return aggregate


def shuffle_indices(mask: Value) -> list[int]:
    """The lanes that the mask of a fixed-length shufflevector picks, with -1 for poison."""
    lanes = constants.lanes(mask) if isinstance(mask, Constant) else None
    return [lane.value if isinstance(lane, ConstantInt) else -1 for lane in lanes or []]


@final
class Builder:
    """Inserts before an instruction, with its debug location, or at the end of a block."""

    def __init__(self, place: Instruction | Block) -> None:
        self.block = place if isinstance(place, Block) else place.block
        self.before = None if isinstance(place, Block) else place
        self.location: MetadataNode | None = None if isinstance(place, Block) else place.location
        self.created: list[Instruction] = []

    def insert(self, instruction: Instruction, name: str = "") -> Instruction:
        instruction.name = name
        instruction.location = self.location
        self.block.insert(instruction, self.before)
        self.created.append(instruction)
        return instruction

    def _make(self, opcode: int, type: Type, operands: list[Value], flags: int, name: str) -> Instruction:
        return self.insert(Instruction(opcode, type, operands, flags), name)

    def binary(self, opcode: int, left: Value, right: Value, flags: int = 0, name: str = "") -> Instruction:
        return self._make(opcode, left.type, [left, right], flags, name)

    def unary(self, opcode: int, value: Value, flags: int = 0, name: str = "") -> Instruction:
        """An fneg or a freeze."""
        return self._make(opcode, value.type, [value], flags, name)

    def invert(self, value: Value, name: str = "") -> Instruction:
        return self.binary(op.XOR, value, constants.integer(value.type, -1), 0, name)

    def cast(self, opcode: int, value: Value, type: Type, flags: int = 0, name: str = "") -> Instruction:
        return self._make(opcode, type, [value], flags, name)

    def resize(self, value: Value, type: Type, signed: bool = False, name: str = "") -> Value:
        """Extend or truncate an integer, if its width differs."""
        if value.type is type:
            return value
        extension = op.SEXT if signed else op.ZEXT
        return self.cast(op.TRUNC if type.width < value.type.width else extension, value, type, 0, name)

    def compare(self, predicate: int, left: Value, right: Value, flags: int = 0, name: str = "") -> Instruction:
        opcode = op.ICMP if predicate >= predicates.EQ else op.FCMP
        made = self._make(opcode, left.type.with_scalar(types.I1), [left, right], flags, name)
        made.predicate = predicate
        return made

    def select(self, condition: Value, if_true: Value, if_false: Value, flags: int = 0, name: str = "") -> Instruction:
        return self._make(op.SELECT, if_true.type, [condition, if_true, if_false], flags, name)

    def phi(self, type: Type, name: str = "") -> Instruction:
        """An empty phi, which goes to the top of the block wherever the builder stands."""
        made = Instruction(op.PHI, type, [])
        incoming: list[Block] = []
        made.details = incoming
        made.name = name
        self.block.insert(made, self.block.first)
        self.created.append(made)
        return made

    def alloca(self, type: Type, align: int = 0, name: str = "") -> Instruction:
        layout = self.block.function.module.layout
        pointer = types.pointer(layout.alloca_address_space)
        made = self._make(op.ALLOCA, pointer, [constants.integer(types.I32, 1)], 0, name)
        made.details = type
        made.align = align or layout.preferred_align(type)
        return made

    def load(self, type: Type, pointer: Value, align: int = 0, flags: int = 0, name: str = "") -> Instruction:
        made = self._make(op.LOAD, type, [pointer], flags, name)
        made.align = align or made.layout.align(type)
        return made

    def store(self, value: Value, pointer: Value, align: int = 0, flags: int = 0) -> Instruction:
        made = self._make(op.STORE, types.VOID, [value, pointer], flags, "")
        made.align = align or made.layout.align(value.type)
        return made

    def getelementptr(
        self, element_type: Type, pointer: Value, indices: list[Value], flags: int = 0, name: str = ""
    ) -> Instruction:
        operands = [pointer, *indices]
        made = self._make(op.GETELEMENTPTR, address_type(operands), operands, flags, name)
        made.details = element_type
        return made

    def offset_pointer(self, pointer: Value, offset: int, flags: int = 0, name: str = "") -> Value:
        """The pointer moved by a number of bytes."""
        if offset == 0:
            return pointer
        layout = self.block.function.module.layout
        index = constants.integer(layout.index_type(pointer.type.scalar), offset)
        return self.getelementptr(layout.byte_type, pointer, [index], flags, name)

    def extract_element(self, vector: Value, index: Value, name: str = "") -> Instruction:
        return self._make(op.EXTRACTELEMENT, vector.type.element, [vector, index], 0, name)

    def insert_element(self, vector: Value, lane: Value, index: Value, name: str = "") -> Instruction:
        return self._make(op.INSERTELEMENT, vector.type, [vector, lane, index], 0, name)

    def shuffle(self, first: Value, second: Value, indices: list[int], name: str = "") -> Instruction:
        """An index of -1 gives a poison lane."""
        lanes = [constants.poison(types.I32) if i < 0 else constants.integer(types.I32, i) for i in indices]
        mask = constants.aggregate(types.vector(types.I32, len(lanes)), lanes)
        return self._make(op.SHUFFLEVECTOR, mask.type.with_scalar(first.type.element), [first, second, mask], 0, name)

    def extract_value(self, aggregate: Value, indices: list[int], name: str = "") -> Instruction:
        type = indexed_type(aggregate.type, indices)
        if type is None:
            raise IndexError(f"{aggregate.type} has no member at {indices}")
        made = self._make(op.EXTRACTVALUE, type, [aggregate], 0, name)
        made.details = indices
        return made

    def insert_value(self, aggregate: Value, member: Value, indices: list[int], name: str = "") -> Instruction:
        made = self._make(op.INSERTVALUE, aggregate.type, [aggregate, member], 0, name)
        made.details = indices
        return made

    def call(self, callee: Function, arguments: list[Value], flags: int = 0, name: str = "") -> Instruction:
        made = self._make(op.CALL, callee.return_type, [*arguments, callee], flags, name)
        made.details = CallSite(callee.value_type, NO_ATTRIBUTES, callee.convention, len(arguments), [])
        return made

    def intrinsic(
        self, intrinsic: int, result: Type, arguments: list[Value], flags: int = 0, name: str = ""
    ) -> Instruction:
        """A call to one of the constants in `intrinsics`, which is declared if need be."""
        signature = types.function(result, [argument.type for argument in arguments])
        callee = self.block.function.module.intrinsic(intrinsics.stem(intrinsic), signature)
        return self.call(callee, arguments, flags, name)

    def jump(self, target: Block) -> Instruction:
        return self._make(op.JUMP, types.VOID, [target], 0, "")

    def branch(self, condition: Value, if_true: Block, if_false: Block) -> Instruction:
        return self._make(op.BR, types.VOID, [condition, if_true, if_false], 0, "")

    def switch(self, value: Value, default: Block, cases: list[tuple[ConstantInt, Block]]) -> Instruction:
        operands = [value, default]
        for constant, target in cases:
            operands.append(constant)
            operands.append(target)
        return self._make(op.SWITCH, types.VOID, operands, 0, "")

    def ret(self, value: Value | None = None) -> Instruction:
        return self._make(op.RET, types.VOID, [] if value is None else [value], 0, "")

    def unreachable(self) -> Instruction:
        return self._make(op.UNREACHABLE, types.VOID, [], 0, "")
