"""Reads types."""

from __future__ import annotations

from qedopt.ir import types
from qedopt.ir.types import Type
from qedopt.reader import lexer as token
from qedopt.reader.parser import Parser
from qedopt.reader.words import Word


def read_type(parser: Parser) -> Type:
    """Any type but void."""
    start = parser.start
    type = read_result_type(parser)
    if type is types.VOID:
        parser.fail("void is only allowed as the result of a function", start)
    return type


def read_result_type(parser: Parser) -> Type:
    type = parser.word.keyword_type if parser.kind == token.WORD else None
    if type is None:
        parser.enter()
        type = _read_compound(parser)
        parser.leave()
    else:
        parser.advance()
        if type is types.PTR:
            if parser.kind == token.STAR:
                parser.fail("'ptr*' is not a type: write 'ptr'")
            if parser.at_word("addrspace"):
                type = types.pointer(read_address_space(parser, 0))
                return _read_suffixes(parser, type) if parser.kind == token.OPEN else type
    if parser.kind == token.OPEN or parser.kind == token.STAR or parser.at_word("addrspace"):
        return _read_suffixes(parser, type)
    return type


def _read_suffixes(parser: Parser, type: Type) -> Type:
    while True:
        if parser.kind == token.OPEN:
            type = _read_signature(parser, type)
        elif parser.kind == token.STAR or parser.at_word("addrspace"):
            # A typed pointer, as LLVM 14 and llvmlite write it.
            if type is types.VOID or type is types.LABEL or type is types.METADATA or type is types.TOKEN:
                parser.fail(f"there are no pointers to {type}")
            type = types.pointer(read_address_space(parser, 0))
            parser.expect(token.STAR)
        else:
            return type


def check_result_type(parser: Parser, result: Type, position: int) -> None:
    if result.kind == types.FUNCTION or result is types.LABEL or result is types.METADATA:
        parser.fail(f"a function cannot return {result}", position)


def read_parameter_type(parser: Parser) -> Type:
    start = parser.start
    type = read_type(parser)
    if type.kind == types.FUNCTION:
        parser.fail("a parameter cannot have a function type", start)
    return type


def _read_signature(parser: Parser, result: Type) -> Type:
    check_result_type(parser, result, parser.start)
    parser.enter()
    parser.advance()
    parameters: list[Type] = []
    variadic = False
    while not variadic and parser.more(token.CLOSE, not parameters):
        variadic = parser.take(token.DOTS)
        if variadic:
            parser.expect(token.CLOSE)
        else:
            parameters.append(read_parameter_type(parser))
    parser.leave()
    return types.function(result, parameters, variadic)


def read_address_space(parser: Parser, default: int) -> int:
    if not parser.take_word("addrspace"):
        return default
    parser.expect(token.OPEN)
    if parser.kind == token.STRING:
        layout = parser.module.layout
        spaces = {b"A": layout.alloca_address_space, b"G": layout.globals_address_space}
        spaces[b"P"] = layout.program_address_space
        if parser.data not in spaces:
            parser.fail('expected "A", "G" or "P"')
        space = spaces[parser.string_bytes()]
    else:
        space = parser.unsigned_integer(24)
    parser.expect(token.CLOSE)
    return space


def _read_compound(parser: Parser) -> Type:
    if parser.kind == token.LOCAL:
        type = named_type(parser, parser.word)
        parser.advance()
        return type
    if parser.kind == token.OPEN_CURLY:
        return types.struct(read_fields(parser))
    if parser.kind == token.OPEN_SQUARE:
        return _read_array(parser)
    if parser.take(token.OPEN_ANGLE):
        type = types.struct(read_fields(parser), True) if parser.kind == token.OPEN_CURLY else _read_vector(parser)
        parser.expect(token.CLOSE_ANGLE)
        return type
    if parser.take_word("target"):
        return _read_target(parser)
    if parser.take_word("x86_mmx"):
        return types.vector(types.I64, 1)
    parser.fail("expected a type")


def _read_array(parser: Parser) -> Type:
    phrase = parser.phrase(parser.start, token.CLOSE_SQUARE)
    if phrase is not None and phrase.keyword_type is not None:
        parser.skip(phrase)
        return phrase.keyword_type
    parser.advance()
    count = parser.unsigned_integer(64)
    parser.expect_word("x")
    start = parser.start
    element = _read_member(parser)
    if element is types.X86_AMX:
        parser.fail("there are no arrays of x86_amx", start)
    parser.expect(token.CLOSE_SQUARE)
    array = types.array(element, count)
    if phrase is not None:
        phrase.keyword_type = array
    return array


def named_type(parser: Parser, word: Word) -> Type:
    type = word.named_type
    if type is None:
        if parser.top_level_done:
            parser.fail(f"use of undefined type '%{word.text}'")
        type = types.identified_struct(word.text, word.number >= 0)
        word.named_type = type
        parser.undefined_types[word] = parser.start
    return type


def _read_member(parser: Parser) -> Type:
    start = parser.start
    type = read_type(parser)
    if type.kind == types.FUNCTION or type is types.LABEL or type is types.METADATA or type is types.TOKEN:
        parser.fail(f"{type} cannot be a member of an aggregate", start)
    return type


def read_fields(parser: Parser) -> list[Type]:
    parser.expect(token.OPEN_CURLY)
    fields: list[Type] = []
    while parser.more(token.CLOSE_CURLY, not fields):
        fields.append(_read_member(parser))
    return fields


def _read_vector(parser: Parser) -> Type:
    scalable = parser.take_word("vscale")
    if scalable:
        parser.expect_word("x")
    start = parser.start
    count = parser.unsigned_integer()
    if count == 0:
        parser.fail("a vector needs at least one lane", start)
    parser.expect_word("x")
    start = parser.start
    lane = read_type(parser)
    if lane.kind > types.POINTER and not (lane.kind == types.TARGET and lane.name.startswith("llvm.test.")):
        parser.fail(f"there are no vectors of {lane}", start)
    return types.vector(lane, count, scalable)


def _read_target(parser: Parser) -> Type:
    parser.expect(token.OPEN)
    name = parser.string()
    parameters: list[Type] = []
    numbers: list[int] = []
    while parser.more(token.CLOSE, False):
        if numbers or parser.kind == token.INTEGER:
            numbers.append(parser.unsigned_integer())
        else:
            parameters.append(read_result_type(parser))
    return types.target(name, parameters, numbers)
