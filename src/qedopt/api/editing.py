"""Edits that keep the use lists right. What they cannot see, such as dominance, is left to the verifier."""

from __future__ import annotations

from qedopt.evaluate.integers import fits_signed, fits_unsigned
from qedopt.ir import constants, types
from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir.block import Block
from qedopt.ir.constants import Constant
from qedopt.ir.errors import InvalidIRError, error_at
from qedopt.ir.function import Function
from qedopt.ir.instruction import Instruction
from qedopt.ir.module import Module
from qedopt.ir.names import to_bytes
from qedopt.ir.printer import operand_text
from qedopt.ir.public import expect, flag_bits, function_of, live, named, usable_in
from qedopt.ir.types import Type
from qedopt.ir.values import Argument, Value
from qedopt.ir.verifier.operations import is_first_class, is_made_of_floats
from qedopt.reader import lexer
from qedopt.reader.parser import Parser
from qedopt.reader.types import read_type
from qedopt.softfloat import text as float_text
from qedopt.softfloat.formats import Rounding

# A Python number stands for a constant of the type that its place needs.
Operand = Value | int | float


def as_type(type: Type | str) -> Type:
    if not isinstance(type, str):
        return expect(type, Type)
    parser = Parser(to_bytes(type), "<type>")
    try:
        parser.advance()
        found = read_type(parser)
        if parser.kind != lexer.END or parser.undefined_types:
            raise InvalidIRError("expected one type; take a named struct from the `type` of a value", 0)
    except InvalidIRError as error:
        raise error_at("<type>", parser.source, error.position, error.message) from None
    return found


def as_value(operand: Operand, type: Type | None) -> Value:
    if not isinstance(operand, (int, float)):
        return expect(operand, Value)
    if type is None:
        raise TypeError(f"the type of {operand!r} is not known here: use qedopt.constant")
    return constant(type, operand)


def constant(type: Type | str, value: int | float | str) -> Constant:
    """A number, in every lane of a vector; or "poison", "undef", "null" or "zeroinitializer"."""
    type = as_type(type)
    if not is_first_class(type) or type.kind == types.SPECIAL:
        raise TypeError(f"there is no constant of type {type}")
    if isinstance(value, str):
        makers = {"poison": constants.poison, "undef": constants.undef, "zeroinitializer": constants.zero}
        if type.kind == types.POINTER:
            makers["null"] = constants.zero
        return named(value, makers, f"a constant of type {type}")(type)
    if type.is_integer and isinstance(value, int):
        if not fits_signed(value, type.width) and (value < 0 or not fits_unsigned(value, type.width)):
            raise ValueError(f"{value} does not fit in an {type.scalar}")
        return constants.integer(type, int(value))
    if type.format is not None and isinstance(value, (int, float)):
        exact = value.hex() if isinstance(value, float) else f"{value:#x}p0"
        return constants.floating(type, float_text.parse(type.format, exact, Rounding.NEAREST_EVEN)[0])
    raise TypeError(f"cannot make a constant of type {type} from {value!r}")


def declare(module: Module, name: str, signature: Type | str) -> Function:
    """The function of that name, which is added if need be. A signature is spelled as "void (i32, ptr)"."""
    signature = as_type(signature)
    if signature.kind != types.FUNCTION:
        raise TypeError(f"{signature} is not the type of a function")
    if not checked_name(name) or name.startswith("llvm."):
        raise ValueError(f"cannot declare a function called {name!r}; Builder.intrinsic declares intrinsics")
    found = expect(module, Module).symbols.get(name)
    if found is None:
        found = Function(module, name, signature, module.layout.program_address_space)
        module.add(found)
    if not isinstance(found, Function) or found.value_type is not signature:
        raise TypeError(f"@{name} already has the type {found.value_type}")
    return found


def add_block(function: Function, name: str = "") -> Block:
    """An empty block at the end of the function. A declaration becomes a definition."""
    return live(function, Function).add_block(checked_name(name))


def checked_name(name: str) -> str:
    if "\0" in expect(name, str):
        raise ValueError("a name cannot hold a NUL")
    return name


def replace_uses(old: Instruction | Argument, new: Operand) -> None:
    """Make every user of `old` use `new` instead, but for `new` itself. Debug records follow."""
    function = function_of(live(old, Value))
    if function is None or isinstance(old, Block):
        raise TypeError(f"only an instruction or an argument can be replaced, not a {type(old).__name__}")
    value = usable_in(function, as_value(new, old.type), Value)
    own_operands = value.operands.copy() if isinstance(value, Instruction) else []
    old.replace_all_uses_with(value)
    if isinstance(value, Instruction) and old in own_operands:
        value.set_operands(own_operands)


def erase(instruction: Instruction) -> None:
    """Delete an instruction that nothing uses."""
    users = [user for user in live(instruction, Instruction).users() if user is not instruction]
    if users:
        raise ValueError(f"cannot erase {operand_text(instruction)}, which `{str(users[0]).strip()}` still uses")
    if instruction.use_count:
        instruction.replace_all_uses_with(constants.poison(instruction.type))
    instruction.erase()


def set_operand(instruction: Instruction, index: int, value: Operand) -> None:
    """Put a value of the same type in place of `instruction.operands[index]`."""
    operands = live(instruction, Instruction).operands
    if not -len(operands) <= expect(index, int) < len(operands):
        raise IndexError(f"the {instruction.opcode_name} has no operand {index}")
    type = operands[index].type
    new = usable_in(instruction.function, as_value(value, type), Value)
    if new.type is not type:
        raise TypeError(f"cannot replace an operand of type {type} by one of type {new.type}")
    instruction.set_operand(index, new)


def set_flags(instruction: Instruction, flags: str) -> None:
    """Give it just these flags, spelled as in the IR: "nuw nsw", "fast", or "" for none."""
    bits = flag_bits(flags, live(instruction, Instruction).opcode)
    if bits & fl.FAST and instruction.opcode != op.FCMP and not is_made_of_floats(instruction.type):
        raise ValueError(f"a value of type {instruction.type} cannot have fast-math flags")
    instruction.flags = instruction.flags & ~fl.OPTIONAL | bits
