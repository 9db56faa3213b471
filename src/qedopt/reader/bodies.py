"""Reads the body of a function: blocks, the names of values, and debug records."""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import i32, i64, mypyc_attr

from qedopt.ir import constants, types
from qedopt.ir import opcodes as op
from qedopt.ir.block import Block
from qedopt.ir.function import Function
from qedopt.ir.instruction import Instruction
from qedopt.ir.metadata import DebugRecord, Metadata, MetadataNode, MetadataValue
from qedopt.ir.salvage import expression_of, expression_words
from qedopt.reader import lexer as token
from qedopt.reader.metadata import read_metadata, read_node
from qedopt.reader.parser import Parser
from qedopt.reader.templates import TemplateReader
from qedopt.reader.upgrades import is_debug_intrinsic, upgrade_call
from qedopt.reader.use_lists import skip_use_list_order
from qedopt.reader.values import define, first_use
from qedopt.reader.words import Word

_RECORD_SIZES: Final = {"dbg_value": 4, "dbg_declare": 4, "dbg_declare_value": 4, "dbg_assign": 7, "dbg_label": 2}


@final
class Body:
    """Where a body stands in the text, and how its header spelled the arguments (None if it did not)."""

    def __init__(self, position: int, end: int, arguments: list[Word | None]) -> None:
        self.position = position
        self.end = end
        self.arguments = arguments
        # Kept only in modules that take the address of a block.
        self.labels: dict[Word, Block] | None = None


@final
@mypyc_attr(acyclic=True)
class BodyReader:
    def __init__(self, instructions: TemplateReader, function: Function, body: Body) -> None:
        self.instructions = instructions
        self.parser = instructions.parser
        self.function = function
        self.body = body
        self.next_number: i64 = 0

    def read(self) -> None:
        parser = self.parser
        parser.in_body = True
        parser.in_variadic_body = self.function.value_type.variadic
        parser.seek(self.body.position)
        position = self.function.position
        for argument in self.function.arguments:
            define(parser, self._spelling(self.body.arguments[argument.index], position), argument, position)
        parser.expect(token.OPEN_CURLY)
        self._read_block()
        while parser.kind != token.CLOSE_CURLY and not parser.at_word("uselistorder"):
            self._read_block()
        while parser.at_word("uselistorder"):
            skip_use_list_order(parser)
        if parser.kind != token.CLOSE_CURLY:
            parser.fail("expected '}'")
        for index in range(parser.local_count):
            name = parser.local_words[index]
            if first_use(name.local) >= 0:
                parser.fail(f"use of undefined value '%{name.text}'", first_use(name.local))
            name.local = None
        parser.local_count = 0
        parser.in_body = False
        while parser.old_calls:
            upgrade_call(parser.old_calls.pop())

    def _spelling(self, word: Word | None, position: i64) -> Word:
        """The word that a new value goes by: the next number if it has none."""
        if word is None or word.length == 0:
            word = self.parser.numbered_word(self.next_number)
        if word.number >= 0:
            if word.number < self.next_number:
                self.parser.fail(f"this value must be numbered '%{self.next_number}' or higher", position)
            self.next_number = word.number + 1
        return word

    def _read_block(self) -> None:
        parser = self.parser
        start = parser.start
        word = self._spelling(parser.word if parser.kind == token.LABEL else None, start)
        parser.take(token.LABEL)
        block = word.local
        if not isinstance(block, Block) or block.is_attached:
            block = Block(self.function)
            define(parser, word, block, start)
        block.name = word.name
        block.position = start
        self.function.insert_block(block, None)
        if self.body.labels is not None:
            self.body.labels[word] = block
        self._read_instructions(block)

    def _read_instructions(self, block: Block) -> None:
        parser = self.parser
        records: list[DebugRecord] | None = None
        while True:
            if parser.kind == token.LABEL or parser.kind == token.CLOSE_CURLY:
                parser.fail("expected an instruction: the block has no terminator")
            if parser.kind == token.RECORD:
                records = _with_record(records, _read_record(parser))
                continue
            instruction = self._read_definition(parser)
            if instruction.opcode == op.CALL and _is_debug_call(instruction):
                records = _with_record(records, _record_from_call(parser, instruction))
                continue
            if records is not None:
                instruction.records = records
                records = None
            block.append(instruction)
            if op.is_terminator(instruction.opcode):
                return

    def _read_definition(self, parser: Parser) -> Instruction:
        start = parser.start
        word = parser.word if parser.kind == token.LOCAL else None
        instruction = self.instructions.read(parser)
        instruction.position = i32(start)
        if instruction.type is not types.VOID:
            define(parser, self._spelling(word, start), instruction, start)
        elif word is not None:
            parser.fail("an instruction with no result cannot have a name", start)
        return instruction


def _with_record(records: list[DebugRecord] | None, record: DebugRecord) -> list[DebugRecord]:
    if records is None:
        return [record]
    records.append(record)
    return records


def _read_record(parser: Parser) -> DebugRecord:
    start = parser.start
    name = parser.word.text
    if name not in _RECORD_SIZES:
        parser.fail("unknown kind of debug record")
    parser.has_records = True
    parser.advance()
    parser.expect(token.OPEN)
    operands: list[Metadata] = []
    while parser.more(token.CLOSE, not operands):
        operands.append(read_metadata(parser, True) if _holds_value(name, len(operands)) else read_node(parser))
    return _record(parser, name, operands, start)


def _holds_value(name: str, index: int) -> bool:
    return (index == 0 and name != "dbg_label") or index == 4


def _record(parser: Parser, name: str, operands: list[Metadata], position: int) -> DebugRecord:
    if parser.has_records and parser.has_debug_calls:
        parser.fail("a module cannot have both debug records and calls of debug intrinsics", position)
    if len(operands) != _RECORD_SIZES[name]:
        parser.fail(f"#{name} takes {_RECORD_SIZES[name]} operands, the last a source location", position)
    record = DebugRecord(name[4:], operands)
    record.position = position
    return record


def _is_debug_call(call: Instruction) -> bool:
    return call.inputs[0].type is types.METADATA and is_debug_intrinsic(call.callee.name)


def _record_from_call(parser: Parser, call: Instruction) -> DebugRecord:
    """The record that a call of an llvm.dbg intrinsic stands for. An empty node takes the place of a missing one."""
    parser.has_debug_calls = True
    name = "dbg_" + call.callee.name[9:]
    operands: list[Metadata] = []
    # This passes over the offset that llvm.dbg.value once had.
    for operand in call.inputs:
        if isinstance(operand, MetadataValue):
            fits = isinstance(operand.metadata, MetadataNode) or _holds_value(name, len(operands))
            operands.append(operand.metadata if fits else MetadataNode("", [], []))
    operands.append(call.location or MetadataNode("", [], []))
    if name == "dbg_addr":
        name = "dbg_value"
        operands[2:3] = [expression_of([*expression_words(old), "DW_OP_deref"]) for old in operands[2:3]]
    record = _record(parser, name, operands, call.position)
    # With an offset, the call said something else of the variable than the record would.
    record.dropped = name == "dbg_value" and len(call.inputs) == 5 and not constants.is_zero(call.inputs[1])
    call.erase()
    return record
