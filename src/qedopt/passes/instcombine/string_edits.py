"""What the folds of string and stdio calls share: reading the arguments of one call, and building before it."""

from __future__ import annotations

from typing import final

from qedopt.analysis.non_zero import is_non_zero
from qedopt.analysis.strings import string_at, string_length
from qedopt.domains import predicates
from qedopt.domains.bits import mask
from qedopt.evaluate.library import int_type
from qedopt.ir import constants, intrinsics, types
from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir.builder import Builder
from qedopt.ir.constants import ConstantInt
from qedopt.ir.instruction import Instruction
from qedopt.ir.types import Type
from qedopt.ir.values import Value
from qedopt.passes.instcombine.library_calls import call_library
from qedopt.passes.worklist import Worklist


@final
class Edit:
    """`arguments` may leave out some of the call's, as those of a check that cannot fail."""

    def __init__(self, worklist: Worklist, call: Instruction) -> None:
        self.worklist = worklist
        self.call = call
        self.arguments = call.arguments
        self.layout = worklist.layout
        self.byte = self.layout.byte_type
        self.size_type = types.integer(self.layout.index_width())
        self.int_type = int_type(call.function.module)

    @property
    def build(self) -> Builder:
        return self.worklist.builder(self.call)

    def number(self, index: int) -> int:
        """An argument as an unsigned number, or -1."""
        argument = self.arguments[index]
        return argument.value if isinstance(argument, ConstantInt) else -1

    def character(self, index: int) -> int:
        number = self.number(index)
        return number if number < 0 else number & mask(self.byte.width)

    def text(self, index: int) -> list[int] | None:
        return string_at(self.arguments[index], self.layout)

    def length(self, index: int) -> int:
        return string_length(self.arguments[index], self.layout)

    def is_non_zero(self, index: int) -> bool:
        return is_non_zero(self.arguments[index], self.call)

    def is_only_compared_with(self, other: Value) -> bool:
        """For equality."""
        for user in self.call.users():
            if user.opcode != op.ICMP or not predicates.is_equality(user.predicate):
                return False
            if user.inputs[0] is not other and user.inputs[1] is not other:
                return False
        return True

    def result(self, number: int) -> Value:
        return constants.integer(self.call.type, number)

    def zero(self) -> Value:
        """Or null."""
        return constants.zero(self.call.type)

    def size(self, number: int) -> Value:
        return constants.integer(self.size_type, number)

    def past(self, pointer: Value, offset: int) -> Value:
        return self.build.offset_pointer(pointer, offset, fl.INBOUNDS | fl.NUSW)

    def past_value(self, pointer: Value, offset: Value) -> Value:
        return self.build.getelementptr(self.byte, pointer, [offset], fl.INBOUNDS | fl.NUSW)

    def load(self, pointer: Value, type: Type) -> Value:
        """The first character, zero-extended."""
        return self.build.resize(self.build.load(self.byte, pointer, 1), type)

    def store(self, character: int, pointer: Value, offset: int = 0) -> None:
        self.build.store(constants.integer(self.byte, character), self.past(pointer, offset), 1)

    def narrowed(self, character: Value) -> Value:
        return self.build.resize(character, self.byte)

    def choose(self, predicate: int, left: Value, right: Value, if_true: Value, if_false: Value) -> Value:
        return self.build.select(self.build.compare(predicate, left, right), if_true, if_false)

    def memory(self, intrinsic: int, target: Value, source: Value, size: Value) -> None:
        """memcpy, memmove or memset."""
        self.build.intrinsic(intrinsic, types.VOID, [target, source, size, constants.FALSE])

    def copy(self, target: Value, source: Value, size: int) -> None:
        if size:
            self.memory(intrinsics.MEMCPY, target, source, self.size(size))

    def library(self, name: str, result: Type, arguments: list[Value]) -> Value | None:
        return call_library(self.worklist, self.call, name, result, arguments)
