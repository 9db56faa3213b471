"""Reads constants."""

from __future__ import annotations

from typing import Final

from qedopt.ir import constants, flags, types
from qedopt.ir import opcodes as op
from qedopt.ir.constants import BlockAddress, Constant, ConstantExpression, Poison
from qedopt.ir.float_text import parse_float
from qedopt.ir.function import Function
from qedopt.ir.globals import GlobalValue
from qedopt.ir.types import Type
from qedopt.reader import folding
from qedopt.reader import lexer as token
from qedopt.reader.parser import Parser
from qedopt.reader.types import read_type

_CASTS: Final = [op.TRUNC, op.PTRTOINT, op.PTRTOADDR, op.INTTOPTR, op.BITCAST, op.ADDRSPACECAST]
# The fewest and the most operands.
_ARITIES: Final = {
    op.ADD: (2, 2),
    op.SUB: (2, 2),
    op.XOR: (2, 2),
    op.EXTRACTELEMENT: (2, 2),
    op.INSERTELEMENT: (3, 3),
    op.SHUFFLEVECTOR: (3, 3),
    op.PTRAUTH: (2, 5),
}


def read_typed_constant(parser: Parser) -> Constant:
    return read_constant(parser, read_type(parser))


def read_constant(parser: Parser, type: Type) -> Constant:
    if parser.kind == token.INTEGER and type.kind == types.INTEGER:
        return constants.integer(type, parser.signed_integer())
    start = parser.start
    parser.enter()
    constant = _read_any(parser, type)
    parser.leave()
    if constant.type is not type:
        parser.fail(f"this constant has type '{constant.type}', not '{type}'", start)
    return constant


def read_untyped_expression(parser: Parser) -> Constant:
    """An expression that says its own type, as the target of an alias may."""
    return _read_expression(parser, types.PTR)


def _read_any(parser: Parser, type: Type) -> Constant:
    if parser.kind == token.GLOBAL:
        return read_global(parser, type)
    if parser.kind == token.WORD:
        simple = _simple_keyword(parser, type)
        if simple is not None:
            parser.advance()
            return simple
    if parser.at_integer():
        if type.kind != types.INTEGER:
            parser.fail(f"an integer cannot have type '{type}'")
        return constants.integer(type, parser.signed_integer())
    if parser.kind == token.FLOAT:
        bits = parse_float(parser.data.decode(), type) if type.kind == types.FLOATING else None
        if bits is None:
            parser.fail(f"this is not a value of type '{type}'")
        parser.advance()
        return constants.floating(type, bits)
    if parser.kind in (token.OPEN_SQUARE, token.OPEN_CURLY, token.OPEN_ANGLE):
        return _read_aggregate(parser, type)
    if parser.kind == token.LOCAL:
        parser.fail("a constant cannot refer to a local value")
    if parser.take_word("c"):
        return constants.string(parser.string_bytes())
    return _read_expression(parser, type)


def _simple_keyword(parser: Parser, type: Type) -> Constant | None:
    text = parser.word.text
    if text == "true" or text == "false":
        return constants.boolean(types.I1, text == "true")
    if text == "none":
        return constants.zero(types.TOKEN)
    if text == "null":
        return constants.zero(type if type.kind == types.POINTER else types.PTR)
    if text not in ("undef", "poison", "zeroinitializer"):
        return None
    is_opaque = type.opaque and parser.top_level_done
    parser.forward_references += type.opaque
    if is_opaque or type.kind == types.FUNCTION or type is types.LABEL or type is types.METADATA:
        parser.fail(f"'{text}' cannot have type '{type}'")
    if text == "zeroinitializer":
        if type.kind == types.TARGET and not type.is_sized():
            parser.fail(f"'{type}' has no zero")
        return constants.zero(type)
    return constants.undef(type) if text == "undef" else constants.poison(type)


def read_global(parser: Parser, type: Type) -> Constant:
    found = parser.word.global_value
    if found is None and (parser.top_level_done or type.kind != types.POINTER):
        parser.fail(f"use of undefined value '@{parser.word.text}'")
    parser.advance()
    if found is None:
        parser.forward_references += 1
        return constants.poison(type)
    return found


def _read_list(parser: Parser, close: int) -> list[Constant]:
    items: list[Constant] = []
    while parser.more(close, not items):
        items.append(read_typed_constant(parser))
    return items


def _read_aggregate(parser: Parser, type: Type) -> Constant:
    start = parser.start
    packed = False
    if parser.take(token.OPEN_SQUARE):
        kind = types.ARRAY
        elements = _read_list(parser, token.CLOSE_SQUARE)
    else:
        packed = parser.take(token.OPEN_ANGLE)
        kind = types.STRUCT if parser.take(token.OPEN_CURLY) else types.VECTOR
        elements = _read_list(parser, token.CLOSE_CURLY if kind == types.STRUCT else token.CLOSE_ANGLE)
        if kind == types.VECTOR:
            packed = False
        elif packed:
            parser.expect(token.CLOSE_ANGLE)
    if type.opaque and not parser.top_level_done:
        # Its definition may still come.
        parser.forward_references += 1
        return constants.poison(type)
    if type.kind != kind or type.packed != packed or type.scalable or type.length != len(elements):
        parser.fail(f"this constant does not have the shape of '{type}'", start)
    for index, element in enumerate(elements):
        if element.type is not type.member(index):
            parser.fail(f"element {index} has type '{element.type}', not '{type.member(index)}'", start)
    return constants.aggregate(type, elements) if elements or kind == types.STRUCT else constants.poison(type)


def read_flags(parser: Parser, opcode: int) -> int:
    found = 0
    while parser.kind == token.WORD and parser.word.flag:
        if parser.word.flag & ~flags.allowed(opcode):
            parser.fail(f"'{op.NAMES[opcode]}' cannot have the flag '{parser.word.text}'")
        found |= parser.word.flag
        parser.advance()
    return found


def _read_expression(parser: Parser, type: Type) -> Constant:
    start = parser.start
    if parser.take_word("splat"):
        parser.expect(token.OPEN)
        scalar = read_typed_constant(parser)
        parser.expect(token.CLOSE)
        if not type.is_vector or scalar.type is not type.element:
            parser.fail(f"a splat of '{scalar.type}' cannot have type '{type}'", start)
        if type.count > constants.MAX_SPELLED_LANES and isinstance(
            scalar, GlobalValue | ConstantExpression | BlockAddress
        ):
            parser.fail(f"a splat of an address can have at most {constants.MAX_SPELLED_LANES} lanes", start)
        return constants.splat(type, scalar)
    if parser.take_word("blockaddress"):
        return _read_block_address(parser, type)
    opcode = int(parser.word.opcode) if parser.kind == token.WORD else 0
    if not opcode:
        parser.fail("expected a value")
    parser.advance()
    if opcode == op.DSO_LOCAL_EQUIVALENT or opcode == op.NO_CFI:
        if parser.kind != token.GLOBAL:
            parser.fail("expected a global")
        target = read_global(parser, type)
        return constants.expression(opcode, target.type, [target])
    if opcode == op.GETELEMENTPTR:
        return _read_address(parser)
    if opcode in _CASTS:
        parser.expect(token.OPEN)
        source = read_typed_constant(parser)
        parser.expect_word("to")
        type = read_type(parser)
        parser.expect(token.CLOSE)
        return folding.cast(opcode, source, type, parser.module.layout)
    if opcode not in _ARITIES:
        parser.fail(f"'{op.NAMES[opcode]}' is not allowed in a constant", start)
    found = read_flags(parser, opcode)
    parser.expect(token.OPEN)
    operands = _read_list(parser, token.CLOSE)
    if not _ARITIES[opcode][0] <= len(operands) <= _ARITIES[opcode][1]:
        parser.fail(f"'{op.NAMES[opcode]}' cannot have {len(operands)} operands", start)
    return _operation(parser, opcode, operands, found, start)


def _operation(parser: Parser, opcode: int, operands: list[Constant], found: int, start: int) -> Constant:
    left = operands[0]
    right = operands[1]
    type = left.type
    if op.is_binary(opcode):
        if not type.is_integer or right.type is not type:
            parser.fail("the operands must be integers of one type", start)
        return folding.arithmetic(opcode, left, right, found)
    if opcode == op.PTRAUTH:
        while (
            len(operands) > 2
            and constants.is_zero(operands[-1])
            and (len(operands) == 3) == operands[-1].type.is_integer
        ):
            operands.pop()
    elif not type.is_vector:
        parser.fail("the first operand must be a vector", start)
    else:
        return folding.lane_operation(opcode, operands)
    return constants.expression(opcode, type, operands, found)


def _read_address(parser: Parser) -> Constant:
    found = read_flags(parser, op.GETELEMENTPTR)
    in_range = ""
    if parser.take_word("inrange"):
        parser.expect(token.OPEN)
        low = parser.offset()
        parser.expect(token.COMMA)
        if parser.at_integer() and parser.number <= low:
            parser.fail("the end of the range must be above its start")
        in_range = f"{low}, {parser.offset()}"
        parser.expect(token.CLOSE)
    parser.expect(token.OPEN)
    element_type = read_type(parser)
    parser.expect(token.COMMA)
    start = parser.start
    operands = _read_list(parser, token.CLOSE)
    if not operands or not operands[0].type.is_pointer:
        parser.fail("expected a pointer", start)
    return folding.address(element_type, operands, found, in_range)


def _read_block_address(parser: Parser, type: Type) -> Constant:
    """The block is filled in when its function has been read."""
    parser.expect(token.OPEN)
    start = parser.start
    function_word = parser.word
    if parser.kind != token.GLOBAL:
        parser.fail("expected a function")
    function = read_global(parser, type)
    parser.expect(token.COMMA)
    key = (function_word, parser.word)
    if not parser.take(token.LOCAL):
        parser.fail("expected a label")
    parser.expect(token.CLOSE)
    if isinstance(function, Poison):
        return function
    if not isinstance(function, Function):
        parser.fail("expected a function", start)
    if key not in parser.block_addresses:
        address = BlockAddress(function, None)
        address.anchor = function
        parser.block_addresses[key] = (address, start)
    return parser.block_addresses[key][0]
