"""The public builder: takes opcodes, predicates, flags and types as the IR spells them, and checks what it makes."""

from __future__ import annotations

from collections.abc import Callable
from typing import Final

from qedopt.api.editing import Operand, as_type, as_value, checked_name
from qedopt.domains import predicates
from qedopt.ir import builder, intrinsic_signatures, intrinsics, types
from qedopt.ir import opcodes as op
from qedopt.ir.block import Block
from qedopt.ir.errors import InvalidIRError
from qedopt.ir.function import Function
from qedopt.ir.instruction import Instruction
from qedopt.ir.public import expect, flag_bits, live, named, usable_in
from qedopt.ir.types import Type
from qedopt.ir.values import Value
from qedopt.ir.verifier import memory, operations
from qedopt.ir.verifier.calls import check_call


def _opcodes(is_wanted: Callable[[int], bool]) -> dict[str, int]:
    return {name: opcode for name, opcode in op.BY_NAME.items() if is_wanted(opcode)}


_BINARY: Final = _opcodes(op.is_binary)
_CASTS: Final = _opcodes(op.is_cast)
_UNARY: Final = {"fneg": op.FNEG, "freeze": op.FREEZE}


class Builder:
    """Inserts before an instruction, with its debug location, or at the end of a block that has no terminator yet."""

    def __init__(self, place: Instruction | Block) -> None:
        if not isinstance(place, (Instruction, Block)):
            raise TypeError(f"expected Instruction or Block, not {type(place).__name__}")
        live(place, Value)
        self._place = place
        self._function = place.function

    def binary(self, opcode: str, left: Operand, right: Operand, *, flags: str = "", name: str = "") -> Instruction:
        """`add`, `shl`, `fmul` and the like."""
        number = named(opcode, _BINARY, "a binary opcode")
        return self._checked(self._inner(name).binary(number, *self._pair(left, right), flag_bits(flags, number), name))

    def unary(self, opcode: str, value: Value, *, flags: str = "", name: str = "") -> Instruction:
        """`fneg` or `freeze`."""
        number = named(opcode, _UNARY, "a unary opcode")
        return self._checked(self._inner(name).unary(number, self._value(value), flag_bits(flags, number), name))

    def cast(self, opcode: str, value: Value, type: Type | str, *, flags: str = "", name: str = "") -> Instruction:
        """`zext`, `bitcast`, `sitofp` and the like."""
        number = named(opcode, _CASTS, "a cast")
        bits = flag_bits(flags, number)
        return self._checked(self._inner(name).cast(number, self._value(value), as_type(type), bits, name))

    def icmp(self, predicate: str, left: Operand, right: Operand, *, flags: str = "", name: str = "") -> Instruction:
        number = named(predicate, predicates.ICMP_BY_NAME, "a predicate of icmp")
        bits = flag_bits(flags, op.ICMP)
        return self._checked(self._inner(name).compare(number, *self._pair(left, right), bits, name))

    def fcmp(self, predicate: str, left: Operand, right: Operand, *, flags: str = "", name: str = "") -> Instruction:
        number = named(predicate, predicates.FCMP_BY_NAME, "a predicate of fcmp")
        bits = flag_bits(flags, op.FCMP)
        return self._checked(self._inner(name).compare(number, *self._pair(left, right), bits, name))

    def select(
        self, condition: Operand, if_true: Operand, if_false: Operand, *, flags: str = "", name: str = ""
    ) -> Instruction:
        operands = (self._value(condition, types.I1), *self._pair(if_true, if_false))
        return self._checked(self._inner(name).select(*operands, flag_bits(flags, op.SELECT), name))

    def phi(self, type: Type | str, *, name: str = "") -> Instruction:
        """At the top of the block. Give it its values with `add_incoming`."""
        type = as_type(type)
        if not operations.is_first_class(type) or type.kind == types.SPECIAL:
            raise TypeError(f"a phi cannot have the type {type}")
        return self._inner(name, is_phi=True).phi(type, name)

    def add_incoming(self, phi: Instruction, value: Operand, block: Block) -> None:
        """The value that the phi has after the edge from `block`."""
        if usable_in(self._function, phi, Instruction).opcode != op.PHI:
            raise TypeError(f"expected a phi, not {phi.opcode_name}")
        phi.add_incoming(self._typed(value, phi.type), usable_in(self._function, block, Block))

    def alloca(self, type: Type | str, *, name: str = "") -> Instruction:
        return self._checked(self._inner(name).alloca(_sized(as_type(type)), 0, name))

    def load(self, type: Type | str, pointer: Value, *, align: int | None = None, name: str = "") -> Instruction:
        """Without `align`, the pointer must have the alignment of the type."""
        type = _sized(as_type(type))
        return self._checked(self._inner(name).load(type, self._value(pointer), _alignment(align), 0, name))

    def store(self, value: Value, pointer: Value, *, align: int | None = None) -> Instruction:
        _sized(self._value(value).type)
        return self._checked(self._inner().store(value, self._value(pointer), _alignment(align)))

    def getelementptr(
        self, type: Type | str, pointer: Value, *indices: Operand, flags: str = "", name: str = ""
    ) -> Instruction:
        """A Python integer is an i32 if it fits, as the index of a field must be."""
        steps = [self._value(index, _index_type(index)) for index in indices]
        bits = flag_bits(flags, op.GETELEMENTPTR)
        return self._checked(self._inner(name).getelementptr(as_type(type), self._value(pointer), steps, bits, name))

    def extractelement(self, vector: Value, index: Operand, *, name: str = "") -> Instruction:
        lane = self._value(index, types.I64)
        return self._checked(self._inner(name).extract_element(self._vector(vector), lane, name))

    def insertelement(self, vector: Value, element: Operand, index: Operand, *, name: str = "") -> Instruction:
        operands = (self._value(element, self._vector(vector).type.element), self._value(index, types.I64))
        return self._checked(self._inner(name).insert_element(vector, *operands, name))

    def shufflevector(self, first: Value, second: Value, *lanes: int, name: str = "") -> Instruction:
        """A lane of -1 is poison."""
        limit = 2 * self._vector(first).type.count
        if not lanes or not all(-1 <= expect(lane, int) < limit for lane in lanes):
            raise ValueError(f"a shufflevector of these needs lanes from -1 to {limit - 1}")
        return self._checked(self._inner(name).shuffle(first, self._value(second), list(lanes), name))

    def extractvalue(self, aggregate: Value, *indices: int, name: str = "") -> Instruction:
        self._member_type(aggregate, indices)
        return self._checked(self._inner(name).extract_value(aggregate, list(indices), name))

    def insertvalue(self, aggregate: Value, member: Operand, *indices: int, name: str = "") -> Instruction:
        value = self._value(member, self._member_type(aggregate, indices))
        return self._checked(self._inner(name).insert_value(aggregate, value, list(indices), name))

    def call(self, callee: Function, *arguments: Operand, flags: str = "", name: str = "") -> Instruction:
        signature = usable_in(self._function, callee, Function).value_type
        fixed = len(signature.members)
        if len(arguments) < fixed or (len(arguments) > fixed and not signature.variadic):
            raise TypeError(f"@{callee.name} takes {fixed} arguments, not {len(arguments)}")
        values = [self._typed(argument, type) for argument, type in zip(arguments, signature.members, strict=False)]
        values += [self._value(argument) for argument in arguments[fixed:]]
        name = "" if signature.result is types.VOID else name
        return self._checked(self._inner(name).call(callee, values, flag_bits(flags, op.CALL), name))

    def intrinsic(
        self, stem: str, *arguments: Operand, type: Type | str | None = None, flags: str = "", name: str = ""
    ) -> Instruction:
        """A call of `llvm.STEM`, declared if need be. `type` is that of the result; by default, the first argument's.

        True and False are i1, and other numbers have the type of the first argument.
        """
        if expect(stem, str) not in intrinsics.BY_STEM:
            raise ValueError(f"qedopt does not know llvm.{stem}; give a short name such as 'umax'")
        first = self._value(arguments[0], types.I1 if isinstance(arguments[0], bool) else None) if arguments else None
        usual = types.VOID if first is None else first.type
        values = [self._value(argument, types.I1 if isinstance(argument, bool) else usual) for argument in arguments]
        if type is None:
            type = types.VOID if intrinsic_signatures.type_patterns(stem)[0] == "void" else usual
        signature = types.function(as_type(type), [value.type for value in values])
        return self.call(self._function.module.intrinsic(stem, signature), *values, flags=flags, name=name)

    def jump(self, target: Block) -> Instruction:
        """An unconditional `br`."""
        return self._at_end().jump(usable_in(self._function, target, Block))

    def branch(self, condition: Operand, if_true: Block, if_false: Block) -> Instruction:
        """A conditional `br`."""
        first, second = (usable_in(self._function, block, Block) for block in (if_true, if_false))
        return self._at_end().branch(self._typed(condition, types.I1), first, second)

    def ret(self, value: Operand | None = None) -> Instruction:
        type = self._function.return_type
        if (value is None) != (type is types.VOID):
            raise TypeError(f"@{self._function.name} returns {type}")
        return self._at_end().ret(None if value is None else self._typed(value, type))

    def unreachable(self) -> Instruction:
        return self._at_end().unreachable()

    def _inner(self, name: str = "", is_phi: bool = False) -> builder.Builder:
        checked_name(name)
        place = self._place
        live(place, Value)
        if not is_phi and isinstance(place, Instruction) and place.opcode == op.PHI:
            raise ValueError("only a phi can stand before a phi")
        if not is_phi and isinstance(place, Block) and place.last is not None and op.is_terminator(place.last.opcode):
            raise ValueError("the block already ends in a terminator: build before `block.terminator`")
        return builder.Builder(place)

    def _at_end(self) -> builder.Builder:
        if not isinstance(self._place, Block):
            raise ValueError("a terminator goes at the end of a block: erase the old one, and use Builder(block)")
        return self._inner()

    def _value(self, operand: Operand, type: Type | None = None) -> Value:
        value = usable_in(self._function, as_value(operand, type), Value)
        if value.type is types.VOID or value.type is types.LABEL:
            raise TypeError(f"a value of type {value.type} cannot be an operand here")
        return value

    def _typed(self, operand: Operand, type: Type) -> Value:
        value = self._value(operand, type)
        if value.type is not type:
            raise TypeError(f"expected a value of type {type}, not {value.type}")
        return value

    def _pair(self, left: Operand, right: Operand) -> tuple[Value, Value]:
        first = self._value(left, right.type if isinstance(right, Value) else None)
        return first, self._typed(right, first.type)

    def _vector(self, vector: Value) -> Value:
        if not self._value(vector).type.is_vector:
            raise TypeError(f"expected a vector, not {vector.type}")
        return vector

    def _member_type(self, aggregate: Value, indices: tuple[int, ...]) -> Type:
        outer = self._value(aggregate).type
        is_path = bool(indices) and all(expect(index, int) >= 0 for index in indices)
        type = builder.indexed_type(outer, list(indices)) if is_path else None
        if type is None:
            raise IndexError(f"{outer} has no member at {list(indices)}")
        return type

    def _checked(self, made: Instruction) -> Instruction:
        """An ill-typed instruction is taken out again."""
        try:
            operations.check_flags(made)
            if op.is_pure(made.opcode):
                operations.check_operation(made.opcode, made.type, made.inputs, made.details, made.layout)
            elif made.opcode == op.CALL:
                check_call(made, made.layout)
            else:
                checks = {op.ALLOCA: memory.check_alloca, op.LOAD: memory.check_load, op.STORE: memory.check_store}
                checks[made.opcode](made)
        except InvalidIRError as error:
            made.erase()
            raise TypeError(error.message) from None
        return made

    def __repr__(self) -> str:
        return f"<Builder {'at the end of' if isinstance(self._place, Block) else 'before'} {self._place!r}>"


def _sized(type: Type) -> Type:
    if not type.is_sized():
        raise TypeError(f"the type {type} has no size")
    return type


def _alignment(align: int | None) -> int:
    if align is not None and (not 0 < expect(align, int) <= 1 << 32 or align & (align - 1)):
        raise ValueError("an alignment is a power of two, up to 2**32")
    return align or 0


def _index_type(index: Operand) -> Type:
    return types.I32 if isinstance(index, int) and abs(index) < 1 << 31 else types.I64
