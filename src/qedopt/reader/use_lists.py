"""Reads `uselistorder` directives. The order of a use list has no meaning, so they are checked and dropped."""

from __future__ import annotations

from qedopt.ir.block import Block
from qedopt.ir.function import Function
from qedopt.reader import lexer as token
from qedopt.reader.parser import Parser
from qedopt.reader.values import read_typed_value


def skip_use_list_order(parser: Parser) -> None:
    start = parser.start
    uses = -1
    if parser.take_word("uselistorder_bb"):
        _skip_block_name(parser)
    else:
        parser.advance()
        value = read_typed_value(parser)
        # Constants and globals keep no count of their uses, and a block's count leaves out its address.
        uses = -1 if value.is_constant or isinstance(value, Block) else int(value.use_count)
    parser.expect(token.COMMA)
    parser.expect(token.OPEN_CURLY)
    order: list[int] = []
    while parser.more(token.CLOSE_CURLY, not order):
        order.append(parser.unsigned_integer())
    unchanged = list(range(len(order) if uses < 0 else uses))
    if order == unchanged or sorted(order) != unchanged:
        parser.fail("a uselistorder must list each use of its value once, in a new order", start)


def _skip_block_name(parser: Parser) -> None:
    function = parser.word.global_value if parser.kind == token.GLOBAL else None
    if not isinstance(function, Function) or function.is_declaration:
        parser.fail("expected a function that is defined above")
    parser.advance()
    parser.expect(token.COMMA)
    if parser.kind != token.LOCAL or parser.word.number >= 0:
        parser.fail("expected the name of a block")
    parser.advance()
