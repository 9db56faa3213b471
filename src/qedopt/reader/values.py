"""Reads operands, and keeps the names of the body being read."""

from __future__ import annotations

from mypy_extensions import i64

from qedopt.ir import types
from qedopt.ir.block import Block
from qedopt.ir.instruction import NOWHERE
from qedopt.ir.types import Type
from qedopt.ir.values import Value
from qedopt.reader import lexer as token
from qedopt.reader.constants import read_constant
from qedopt.reader.parser import Parser, Placeholder
from qedopt.reader.types import read_type
from qedopt.reader.words import Word


def read_value(parser: Parser, type: Type) -> Value:
    if parser.kind != token.LOCAL:
        return read_constant(parser, type)
    value = parser.word.local
    if value is None:
        value = use_before_definition(parser, parser.word, type, parser.start)
    elif value.type is not type:
        parser.fail(f"'%{parser.word.text}' has type '{value.type}', not '{type}'")
    parser.variable_parts.append(parser.start)
    parser.advance()
    return value


def use_before_definition(parser: Parser, word: Word, type: Type, position: i64) -> Value:
    if not parser.in_body:
        parser.fail("a local value cannot be used outside a function")
    value: Value
    if type is types.LABEL:
        block = Block(NOWHERE.function)
        block.position = position
        value = block
    else:
        value = Placeholder(type, position)
    word.local = value
    parser.note_local(word)
    return value


def read_typed_value(parser: Parser) -> Value:
    return read_value(parser, read_type(parser))


def read_block_name(parser: Parser) -> Block:
    start = parser.start
    block = read_value(parser, types.LABEL)
    if not isinstance(block, Block):
        parser.fail("expected a block", start)
    return block


def read_label(parser: Parser) -> Block:
    parser.expect_word("label")
    return read_block_name(parser)


def define(parser: Parser, word: Word, value: Value, position: i64) -> None:
    earlier = word.local
    if earlier is None:
        parser.note_local(word)
    elif isinstance(earlier, Placeholder) and earlier.type is value.type:
        earlier.replace_all_uses_with(value)
    elif first_use(earlier) >= 0:
        parser.fail(f"'%{word.text}' has type '{value.type}', not '{earlier.type}'", first_use(earlier))
    else:
        parser.fail(f"'%{word.text}' is defined twice", position)
    word.local = value
    if word.number < 0:
        value.name = word.text


def first_use(value: Value | None) -> i64:
    """Where a name that is not yet defined was first used, or -1 if it is defined."""
    if isinstance(value, Placeholder):
        return value.position
    if isinstance(value, Block) and not value.is_attached:
        return value.position
    return -1
