"""Reads metadata and attachments."""

from __future__ import annotations

from qedopt.ir import metadata, types
from qedopt.ir.metadata import Attachment, Metadata, MetadataLiteral, MetadataNode, MetadataString, ValueMetadata
from qedopt.reader import lexer as token
from qedopt.reader.parser import Parser
from qedopt.reader.types import read_type
from qedopt.reader.values import read_value


def numbered_node(parser: Parser) -> MetadataNode:
    """Take `!12`. A node that is not yet defined is made empty, and filled by its definition."""
    number = parser.number
    node = parser.nodes.get(number)
    if node is None:
        if parser.top_level_done:
            parser.fail(f"use of undefined metadata '!{number}'")
        node = MetadataNode("", [], [])
        parser.nodes[number] = node
        parser.undefined_nodes[number] = parser.start
    parser.advance()
    return node


def read_node(parser: Parser) -> MetadataNode:
    if parser.kind == token.METADATA_NUMBER:
        return numbered_node(parser)
    start = parser.start
    node = read_metadata(parser, False)
    if not isinstance(node, MetadataNode):
        parser.fail("expected a metadata node", start)
    return node


def read_metadata(parser: Parser, may_be_local: bool) -> Metadata:
    if parser.kind == token.METADATA_NUMBER:
        return numbered_node(parser)
    start = parser.start
    if parser.kind == token.BANG:
        parser.advance()
        if parser.kind == token.STRING:
            return MetadataString(parser.string())
        if parser.kind == token.INTEGER:
            return numbered_node(parser)
        parser.seek(start)
    elif parser.kind != token.METADATA_NAME:
        type = read_type(parser)
        if type is types.METADATA or (parser.kind == token.LOCAL and not may_be_local):
            parser.fail("this value cannot stand in metadata here", start)
        return ValueMetadata(read_value(parser, type))
    elif parser.word.text == "DIArgList" and not may_be_local:
        parser.fail("a DIArgList can only be the operand of a debug record")
    node = MetadataNode("", [], [])
    read_node_body(parser, node)
    return node


def read_node_body(parser: Parser, node: MetadataNode) -> None:
    """Fill `node` from `!{...}` or `!DIKind(...)`."""
    node.position = parser.start
    operands: list[Metadata | None] = []
    node.operands = operands
    parser.enter()
    if parser.kind == token.METADATA_NAME:
        node.kind = parser.word.text
        parser.advance()
        parser.expect(token.OPEN)
        _read_fields(parser, node)
    else:
        parser.expect(token.BANG)
        _read_tuple(parser, operands)
    parser.leave()


def _read_tuple(parser: Parser, operands: list[Metadata | None]) -> None:
    parser.expect(token.OPEN_CURLY)
    while parser.more(token.CLOSE_CURLY, not operands):
        operands.append(None if parser.take_word("null") else read_metadata(parser, False))


def _read_fields(parser: Parser, node: MetadataNode) -> None:
    fields: list[str] = []
    node.fields = fields
    while parser.more(token.CLOSE, not node.operands):
        if node.kind == "DIArgList":
            node.operands.append(read_metadata(parser, True))
        elif node.kind == "DIExpression":
            node.operands.append(_read_literal(parser))
        else:
            if parser.kind != token.LABEL:
                parser.fail("expected the name of a field")
            if parser.word.text in fields:
                parser.fail(f"the field '{parser.word.text}' is given twice")
            fields.append(parser.word.text)
            parser.advance()
            node.operands.append(_read_field(parser))


def _read_field(parser: Parser) -> Metadata | None:
    if parser.kind == token.STRING:
        return MetadataString(parser.string())
    if parser.take_word("null"):
        return None
    if parser.kind == token.INTEGER or (parser.kind == token.WORD and parser.word.keyword_type is None):
        return _read_literal(parser)
    if parser.kind == token.OPEN_CURLY:
        # The operands of a GenericDINode.
        inline = MetadataNode("{}", [], [])
        _read_tuple(parser, inline.operands)
        return inline
    return read_metadata(parser, False)


def _read_literal(parser: Parser) -> MetadataLiteral:
    text = _read_atom(parser)
    while parser.take(token.BAR):
        text += " | " + _read_atom(parser)
    return MetadataLiteral(text)


def _read_atom(parser: Parser) -> str:
    if parser.kind == token.INTEGER:
        return str(parser.signed_integer())
    text = parser.word.text
    if not parser.take(token.WORD):
        parser.fail("expected a number or a keyword")
    return text


def read_attachment(parser: Parser, attachments: Attachment | None) -> Attachment | None:
    """Take `!kind !node`, and give `attachments` with it added."""
    word = parser.word
    if not parser.take(token.METADATA_NAME):
        parser.fail("expected an attachment, such as '!dbg !1'")
    node = read_node(parser)
    if attachments is not None:
        return metadata.added(attachments, word.text, node)
    if word.attachment is None or word.attachment.node is not node:
        word.attachment = Attachment(word.text, node, None)
    return word.attachment
