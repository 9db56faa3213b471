"""Writes global variables, aliases and functions."""

from __future__ import annotations

from typing import Final

from qedopt.ir import opcodes as op
from qedopt.ir.block import Block
from qedopt.ir.constants import Constant, ConstantExpression
from qedopt.ir.function import Function
from qedopt.ir.globals import GlobalAlias, GlobalValue, GlobalVariable
from qedopt.ir.intrinsic_signatures import is_target_specific
from qedopt.ir.intrinsics import stem_of
from qedopt.ir.names import quote, spell
from qedopt.ir.printing.instructions import write_instruction, write_record
from qedopt.ir.printing.writer import Writer

_COMMENT_COLUMN: Final = 50
_PADDINGS: Final = [" " * max(1, _COMMENT_COLUMN - column) for column in range(_COMMENT_COLUMN + 1)]


def _write_linkage(writer: Writer, value: GlobalValue) -> None:
    implied = value.is_local or (value.visibility != "" and value.linkage != "extern_weak")
    writer.word(value.linkage)
    writer.word("dso_local" if value.dso_local and not implied else "")
    writer.word(value.visibility)
    writer.word(value.dll_storage)


def _write_section(writer: Writer, value: GlobalValue, separator: str) -> None:
    if value.section:
        writer.write(f"{separator}section {quote(value.section)}")
    if value.partition:
        writer.write(f"{separator}partition {quote(value.partition)}")


def _write_comdat_and_alignment(writer: Writer, value: GlobalValue, separator: str) -> None:
    comdat = value.comdat
    if comdat is not None:
        is_implied = value.name != "" and comdat.name == value.name
        writer.write(separator + ("comdat" if is_implied else f"comdat(${spell(comdat.name)})"))
    if value.align:
        writer.write(f"{separator}align {value.align}")


def write_variable(writer: Writer, variable: GlobalVariable) -> None:
    writer.operand(variable)
    writer.write(" = external" if variable.initializer is None and not variable.linkage else " =")
    _write_linkage(writer, variable)
    writer.word(variable.thread_local)
    writer.word(variable.unnamed_addr)
    writer.word(f"addrspace({variable.type.address_space})" if variable.type.address_space else "")
    writer.word("externally_initialized" if variable.externally_initialized else "")
    writer.write(" constant " if variable.is_read_only else " global ")
    if variable.initializer is None:
        writer.type(variable.value_type)
    else:
        writer.typed(variable.initializer)
    _write_section(writer, variable, ", ")
    if variable.code_model:
        writer.write(f", code_model {quote(variable.code_model)}")
    for sanitizer in variable.sanitizers:
        writer.write(", " + sanitizer)
    _write_comdat_and_alignment(writer, variable, ", ")
    writer.attachments(variable.attachments, ", ")
    writer.group(variable.attributes)
    writer.mark(ord("\n"))


def write_alias(writer: Writer, alias: GlobalAlias) -> None:
    writer.operand(alias)
    writer.write(" =")
    _write_linkage(writer, alias)
    writer.word(alias.thread_local)
    writer.word(alias.unnamed_addr)
    writer.write(" ifunc " if alias.is_ifunc else " alias ")
    writer.type(alias.value_type)
    writer.comma()
    if not _is_self_typed(alias.target):
        writer.typed(alias.target)
    else:
        writer.operand(alias.target)
    _write_section(writer, alias, ", ")
    writer.attachments(alias.attachments, ", ")
    writer.mark(ord("\n"))


def _is_self_typed(target: Constant) -> bool:
    return isinstance(target, ConstantExpression) and (op.is_cast(target.opcode) or target.opcode == op.GETELEMENTPTR)


def write_function(writer: Writer, function: Function) -> None:
    function.number_values()
    writer.note_type(function.value_type)
    keywords = [attribute.text for attribute in function.attributes.function.items if attribute.name[0] != '"']
    if keywords:
        writer.write(f"; Function Attrs: {' '.join(keywords)}\n")
    if function.is_reserved and not stem_of(function.name) and not is_target_specific(function.name):
        writer.write("; Unknown intrinsic\n")
    if function.is_declaration:
        writer.write("declare")
        writer.attachments(function.attachments, " ")
        _write_header(writer, function)
        writer.mark(ord("\n"))
        return
    writer.write("define")
    _write_header(writer, function)
    writer.attachments(function.attachments, " ")
    writer.write(" {\n")
    block = function.first_block
    while block is not None:
        write_block(writer, block)
        block = block.next
    writer.write("}\n")


def _write_header(writer: Writer, function: Function) -> None:
    _write_linkage(writer, function)
    writer.word(function.convention)
    writer.attributes(function.attributes.result)
    writer.word(function.return_type.text)
    writer.mark(ord(" "))
    writer.operand(function)
    writer.mark(ord("("))
    for argument in function.arguments:
        writer.write(", " if argument.index else "")
        writer.type(argument.type)
        writer.attributes(function.attributes.parameter(argument.index))
        if not function.is_declaration:
            writer.mark(ord(" "))
            writer.operand(argument)
    if function.value_type.variadic:
        writer.write(", ..." if function.arguments else "...")
    writer.mark(ord(")"))
    writer.word(function.unnamed_addr)
    if function.type.address_space or function.module.layout.program_address_space:
        writer.write(f" addrspace({function.type.address_space})")
    writer.group(function.attributes.function)
    _write_section(writer, function, " ")
    _write_comdat_and_alignment(writer, function, " ")
    writer.word(f"gc {quote(function.collector)}" if function.collector else "")
    _write_constant(writer, " prefix ", function.prefix)
    _write_constant(writer, " prologue ", function.prologue)
    _write_constant(writer, " personality ", function.personality)


def _write_constant(writer: Writer, keyword: str, constant: Constant | None) -> None:
    if constant is not None:
        writer.write(keyword)
        writer.typed(constant)


def _write_predecessors(writer: Writer, block: Block) -> None:
    has_any = False
    for index in range(block.use_count - 1, -1, -1):
        user = block.user(index)
        if user.block.last is user:
            writer.write(", %" if has_any else "; preds = %")
            writer.local_name(user.block)
            has_any = True
    writer.write("\n" if has_any else "; No predecessors!\n")


def write_block(writer: Writer, block: Block) -> None:
    if block.previous is not None:
        writer.mark(ord("\n"))
        start = len(writer.out)
        writer.local_name(block)
        writer.mark(ord(":"))
        writer.write(_PADDINGS[min(len(writer.out) - start, _COMMENT_COLUMN)])
        _write_predecessors(writer, block)
    elif block.name:
        writer.local_name(block)
        writer.write(":\n")
    instruction = block.first
    while instruction is not None:
        if instruction.records is not None:
            for record in instruction.records:
                if not record.dropped:
                    write_record(writer, record)
        writer.indent()
        write_instruction(writer, instruction)
        writer.mark(ord("\n"))
        instruction = instruction.next
