"""Reads call, invoke and callbr."""

from __future__ import annotations

from typing import Final

from qedopt.ir import attributes, intrinsics, types
from qedopt.ir import flags as fl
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
from qedopt.reader.upgrades import current_stem, upgrade_arguments, upgrade_declaration, upgraded_signature
from qedopt.reader.values import read_label, read_typed_value, read_value

_ASSEMBLY_OPTIONS: Final = ["sideeffect", "alignstack", "inteldialect", "unwind"]
_NO_BUNDLES: Final[list[Bundle]] = []
# A number stands before a name that does not have the number after that of the last.
_CONVENTION_NAMES: Final = (
    "ccc 8 fastcc coldcc ghccc 13 anyregcc preserve_mostcc preserve_allcc swiftcc cxx_fast_tlscc tailcc "
    "cfguard_checkcc swifttailcc preserve_nonecc 64 x86_stdcallcc x86_fastcallcc arm_apcscc arm_aapcscc "
    "arm_aapcs_vfpcc msp430_intrcc x86_thiscallcc ptx_kernel ptx_device 75 spir_func spir_kernel intel_ocl_bicc "
    "x86_64_sysvcc win64cc x86_vectorcallcc hhvmcc hhvm_ccc x86_intrcc avr_intrcc avr_signalcc 87 amdgpu_vs amdgpu_gs "
    "amdgpu_ps amdgpu_cs amdgpu_kernel x86_regcallcc amdgpu_hs 95 amdgpu_ls amdgpu_es aarch64_vector_pcs "
    "aarch64_sve_vector_pcs 100 amdgpu_gfx 102 aarch64_sme_preservemost_from_x0 aarch64_sme_preservemost_from_x2 "
    "amdgpu_cs_chain amdgpu_cs_chain_preserve m68k_rtdcc graalcc 110 riscv_vector_cc aarch64_sme_preservemost_from_x1 "
    "124 amdgpu_gfx_whole_wave cheriot_compartmentcallcc cheriot_compartmentcalleecc cheriot_librarycallcc"
)
_MAX_CONVENTION: Final = 1023


def _conventions() -> dict[int, str]:
    names: dict[int, str] = {}
    number = 0
    for word in _CONVENTION_NAMES.split():
        if word.isdigit():
            number = int(word)
        else:
            names[number] = word
            number += 1
    for step in range(12):
        names[112 + step] = f"riscv_vls_cc({32 << step})"
    return names


_CONVENTIONS: Final = _conventions()
_CONVENTION_WORDS: Final = set(_CONVENTIONS.values())


def read_convention(parser: Parser) -> str:
    word = parser.word
    if parser.kind != token.WORD or word.keyword_type is not None or word.is_attribute:
        return ""
    text = word.text
    if text in _CONVENTION_WORDS:
        parser.advance()
    elif parser.take_word("riscv_vls_cc"):
        bits = 128
        if parser.take(token.OPEN):
            bits = parser.unsigned_integer()
            parser.expect(token.CLOSE)
        text += f"({bits})"
    elif text == "cc" or (text.startswith("cc") and text[2:].isdigit() and len(text) < 8):
        start = parser.start
        parser.advance()
        number = parser.unsigned_integer() if text == "cc" else int(text[2:])
        if number > _MAX_CONVENTION:
            parser.fail(f"the number of a calling convention can be at most {_MAX_CONVENTION}", start)
        text = _CONVENTIONS.get(number, f"cc{number}")
    else:
        return ""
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
    _read_arguments(parser, operands, sets, flags & fl.MUSTTAIL != 0 and parser.in_variadic_body)
    signature = written_type
    if written_type.kind != types.FUNCTION:
        check_result_type(parser, written_type, type_start)
        signature = _signature(written_type, operands, callee)
    is_old = False
    names_result = False
    if callee is None or (isinstance(callee, Function) and callee.is_reserved and callee.value_type is not signature):
        stem = current_stem(callee_word.text)
        is_old = not signature.variadic and upgrade_arguments(stem, operands, sets, callee_start)
        if is_old:
            signature = upgraded_signature(stem, signature, operands)
        if stem and signature.result.identified and opcode == op.CALL:
            names_result = callee is not None and upgrade_declaration(stem, signature) is not signature
        if callee is None:
            callee = parser.intrinsics.declare_for_call(callee_word.text, signature, callee_start)
    count = len(operands)
    function_attributes = _read_call_attributes(parser)
    bundles = _read_bundles(parser, operands) if parser.kind == token.OPEN_SQUARE else _NO_BUNDLES
    if opcode != op.CALL:
        _read_successors(parser, opcode, operands)
    operands.append(callee)
    call = Instruction(opcode, signature.result, operands, flags)
    if is_old and not intrinsics.is_memory_transfer_or_set(call.operation):
        # opt makes a new call, without them.
        function_attributes = attributes.EMPTY
        if call.operation < intrinsics.MASKED_LOAD or call.operation > intrinsics.MASKED_SCATTER:
            call.flags &= ~fl.TAIL
        if call.operation == intrinsics.LIFETIME_START or call.operation == intrinsics.LIFETIME_END:
            parser.old_calls.append(call)
    elif names_result:
        parser.old_calls.append(call)
    site = callee_word.site
    is_alike = site is not None and site.signature is signature and site.convention == convention
    is_alike = is_alike and site is not None and site.argument_count == count and site.bundles is bundles
    if site is None or not is_alike or not _are_same(site.attributes, function_attributes, result_attributes, sets):
        site = CallSite(
            signature, AttributeList(function_attributes, result_attributes, sets), convention, count, bundles
        )
        callee_word.site = site
    call.details = site
    return call


def _are_same(earlier: AttributeList, function: AttributeSet, result: AttributeSet, sets: list[AttributeSet]) -> bool:
    if earlier.function is not function or earlier.result is not result or len(earlier.parameters) != len(sets):
        return False
    for index in range(len(sets)):
        if earlier.parameters[index] is not sets[index]:
            return False
    return True


def _read_callee(parser: Parser, pointer: Type) -> Value | None:
    """None for an intrinsic with no declaration."""
    if parser.kind == token.GLOBAL:
        found = parser.word.global_value
        if parser.word.text.startswith("llvm.") if found is None else isinstance(found, Function) and found.is_reserved:
            parser.advance()
            return found
    if not parser.take_word("asm"):
        return read_value(parser, pointer)
    options = [option for option in _ASSEMBLY_OPTIONS if parser.take_word(option)]
    text = parser.string()
    parser.expect(token.COMMA)
    return InlineAssembly(pointer, options, text, parser.string())


def _read_arguments(parser: Parser, operands: list[Value], sets: list[AttributeSet], forwards: bool) -> None:
    """A musttail call `forwards` the variable arguments of its caller, which it writes as `...`."""
    parser.expect(token.OPEN)
    start = parser.start
    while parser.more(token.CLOSE, not operands):
        if forwards and parser.take(token.DOTS):
            parser.expect(token.CLOSE)
            return
        type = read_parameter_type(parser)
        sets.append(read_value_attributes(parser))
        operands.append(read_argument(parser, type))
    if forwards:
        parser.fail("a musttail call in a variadic function must end its arguments with '...'", start)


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
