"""Reads call, invoke and callbr."""

from __future__ import annotations

from typing import Final

from qedopt.ir import attributes, intrinsic_signatures, intrinsics, types
from qedopt.ir import opcodes as op
from qedopt.ir.attributes import AttributeList, AttributeSet
from qedopt.ir.function import Function
from qedopt.ir.instruction import Bundle, CallSite, Instruction
from qedopt.ir.metadata import MetadataValue
from qedopt.ir.types import Type
from qedopt.ir.values import InlineAssembly, Value
from qedopt.reader import lexer as token
from qedopt.reader.attributes import read_function_attributes, read_value_attributes, with_groups
from qedopt.reader.constants import read_flags
from qedopt.reader.metadata import read_metadata
from qedopt.reader.parser import Parser
from qedopt.reader.types import check_result_type, read_address_space, read_parameter_type, read_result_type
from qedopt.reader.upgrades import is_debug_intrinsic, upgrade_arguments
from qedopt.reader.values import read_label, read_typed_value, read_value

_ASSEMBLY_OPTIONS: Final = ["sideeffect", "alignstack", "inteldialect", "unwind"]
_NO_BUNDLES: Final[list[Bundle]] = []
_CONVENTIONS: Final = {0: "", 8: "fastcc", 9: "coldcc", 10: "ghccc"}
_CONVENTION_PREFIXES: Final = ("amdgpu_", "ptx_", "spir_", "riscv_", "aarch64_", "cheriot_")


def read_convention(parser: Parser) -> str:
    word = parser.word
    if parser.kind != token.WORD or word.keyword_type is not None or word.is_attribute:
        return ""
    text = word.text
    if text == "cc" or (text.startswith("cc") and text[2:].isdigit() and len(text) < 8):
        parser.advance()
        number = parser.unsigned_integer() if text == "cc" else int(text[2:])
        return _CONVENTIONS.get(number, f"cc{number}")
    if not text.endswith("cc") and not text.startswith(_CONVENTION_PREFIXES):
        return ""
    parser.advance()
    if text == "riscv_vls_cc" and parser.take(token.OPEN):
        text += f"({parser.unsigned_integer()})"
        parser.expect(token.CLOSE)
    return "" if text == "ccc" else text


def read_argument(parser: Parser, type: Type) -> Value:
    return MetadataValue(read_metadata(parser, True)) if type is types.METADATA else read_value(parser, type)


def read_call(parser: Parser, opcode: int, flags: int) -> Instruction:
    if opcode == op.CALL:
        flags |= read_flags(parser, opcode)
    convention = read_convention(parser)
    result_attributes = read_value_attributes(parser)
    space = read_address_space(parser, parser.module.layout.program_address_space)
    type_start = parser.start
    written_type = read_result_type(parser)
    callee_start = parser.start
    callee_word = parser.word
    callee = _read_callee(parser, types.pointer(space) if space else types.PTR)
    operands: list[Value] = []
    sets: list[AttributeSet] = []
    _read_arguments(parser, operands, sets)
    signature = written_type
    if written_type.kind != types.FUNCTION:
        check_result_type(parser, written_type, type_start)
        signature = _signature(written_type, operands, callee)
    if callee is None or (isinstance(callee, Function) and callee.intrinsic and callee.value_type is not signature):
        stem = intrinsics.stem_of(callee_word.text)
        if not signature.variadic:
            last_type = operands[-1].type if operands else None
            upgrade_arguments(stem, operands, sets)
            if stem.startswith("lifetime.") and operands and operands[-1].type is not last_type:
                # The marker has moved to the alloca's address space, and so needs another declaration.
                callee = None
            signature = _signature(signature.result, operands, callee)
        if callee is None:
            callee = _declare_intrinsic(parser, callee_word.text, stem, signature, callee_start)
    count = len(operands)
    function_attributes = _read_call_attributes(parser)
    bundles = _read_bundles(parser, operands) if parser.kind == token.OPEN_SQUARE else _NO_BUNDLES
    if opcode != op.CALL:
        _read_successors(parser, opcode, operands)
    operands.append(callee)
    call = Instruction(opcode, signature.result, operands, flags)
    attribute_list = AttributeList(function_attributes, result_attributes, sets)
    call.details = CallSite(signature, attribute_list, convention, count, bundles)
    return call


def _read_callee(parser: Parser, pointer: Type) -> Value | None:
    """None for an intrinsic with no declaration."""
    if parser.kind == token.GLOBAL and parser.word.global_value is None and parser.word.text.startswith("llvm."):
        parser.advance()
        return None
    if not parser.take_word("asm"):
        return read_value(parser, pointer)
    options = [option for option in _ASSEMBLY_OPTIONS if parser.take_word(option)]
    text = parser.string()
    parser.expect(token.COMMA)
    return InlineAssembly(pointer, options, text, parser.string())


def _read_arguments(parser: Parser, operands: list[Value], sets: list[AttributeSet]) -> None:
    parser.expect(token.OPEN)
    while parser.more(token.CLOSE, not operands):
        # A musttail call forwards the caller's variable arguments so.
        if parser.take(token.DOTS):
            parser.expect(token.CLOSE)
            return
        type = read_parameter_type(parser)
        sets.append(read_value_attributes(parser))
        operands.append(read_argument(parser, type))


def _read_call_attributes(parser: Parser) -> AttributeSet:
    if parser.kind != token.GROUP and parser.kind != token.WORD and parser.kind != token.STRING:
        return attributes.EMPTY
    groups: list[int] = []
    return with_groups(parser, read_function_attributes(parser, groups), groups)


def _signature(result: Type, arguments: list[Value], callee: Value | None) -> Type:
    if isinstance(callee, Function):
        declared = callee.value_type
        if declared.result is result and not declared.variadic and len(declared.members) == len(arguments):
            for index in range(len(arguments)):
                if arguments[index].type is not declared.members[index]:
                    break
            else:
                return declared
    return types.function(result, [argument.type for argument in arguments])


def _declare_intrinsic(parser: Parser, name: str, stem: str, signature: Type, position: int) -> Value:
    module = parser.module
    if stem:
        if intrinsic_signatures.full_name(stem, signature, module.layout) is None:
            parser.fail(f"llvm.{stem} cannot have the type '{signature}'", position)
        return module.intrinsic(stem, signature)
    found = module.symbols.get(name)
    if found is None:
        found = Function(module, name, signature, module.layout.program_address_space)
        found.position = position
        if not is_debug_intrinsic(name):
            module.add(found)
    return found


def _read_bundles(parser: Parser, operands: list[Value]) -> list[Bundle]:
    parser.advance()
    bundles: list[Bundle] = []
    while not bundles or parser.more(token.CLOSE_SQUARE, False):
        tag = parser.string()
        parser.expect(token.OPEN)
        first = len(operands)
        while parser.more(token.CLOSE, len(operands) == first):
            is_metadata = parser.take_word("metadata")
            operands.append(read_argument(parser, types.METADATA) if is_metadata else read_typed_value(parser))
        bundles.append(Bundle(tag, len(operands) - first))
    return bundles


def _read_successors(parser: Parser, opcode: int, operands: list[Value]) -> None:
    parser.expect_word("to")
    operands.append(read_label(parser))
    if opcode == op.INVOKE:
        parser.expect_word("unwind")
        operands.append(read_label(parser))
    else:
        read_label_list(parser, operands)


def read_label_list(parser: Parser, operands: list[Value]) -> None:
    parser.expect(token.OPEN_SQUARE)
    first = len(operands)
    while parser.more(token.CLOSE_SQUARE, len(operands) == first):
        operands.append(read_label(parser))
