"""Reads metadata and attachments."""

from __future__ import annotations

from typing import Final

from mypy_extensions import i64

from qedopt.ir import chunks, debug_schema, metadata, types
from qedopt.ir.constants import Constant, ConstantInt
from qedopt.ir.debug_schema import Field, Schema
from qedopt.ir.metadata import Attachment, Metadata, MetadataNode, MetadataString, ValueMetadata
from qedopt.reader import debug_fields
from qedopt.reader import lexer as token
from qedopt.reader.parser import Parser
from qedopt.reader.types import read_type
from qedopt.reader.upgrades import upgrade_access_tag
from qedopt.reader.values import read_value

# The kind of a node that has been used, and is still to be defined.
UNDEFINED: Final = "?"
# What a node has until its body is read. They are never changed.
_NO_OPERANDS: Final[list[Metadata | None]] = []
_NO_FIELDS: Final[list[str]] = []


def numbered_node(parser: Parser) -> MetadataNode:
    """Take `!12`. A node that is not yet defined is made empty, at its first use, and filled by its definition."""
    number = parser.number
    nodes = parser.nodes
    node = nodes[number] if 0 <= number < len(nodes) else parser.far_nodes.get(number)
    if node is None:
        if parser.top_level_done:
            parser.fail(f"use of undefined metadata '!{number}'")
        node = MetadataNode(UNDEFINED, _NO_OPERANDS, _NO_FIELDS)
        node.position = parser.start
        parser.undefined_node_count += 1
        if 0 <= number < len(parser.source) >> 4:
            while len(nodes) <= number:
                nodes.append(None)
            nodes[number] = node
        else:
            parser.far_nodes[number] = node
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
    if parser.in_body:
        parser.variable_parts.append(start)
    node = MetadataNode("", _NO_OPERANDS, _NO_FIELDS)
    read_node_body(parser, node)
    return node


def read_node_body(parser: Parser, node: MetadataNode) -> None:
    """Fill `node` from `!{...}` or `!DIKind(...)`."""
    node.position = parser.start
    operands: list[Metadata | None] = []
    node.operands = operands
    parser.enter()
    if parser.kind == token.METADATA_NAME:
        _read_specialized(parser, node)
    else:
        parser.expect(token.BANG)
        _read_tuple(parser, operands)
        for operand in operands:
            if operand is node:
                node.distinct = True
    parser.leave()


def _read_tuple(parser: Parser, operands: list[Metadata | None]) -> None:
    parser.expect(token.OPEN_CURLY)
    while parser.more(token.CLOSE_CURLY, not operands):
        operand = None if parser.take_word("null") else read_metadata(parser, False)
        operands.append(operand)
        if isinstance(operand, ValueMetadata) and isinstance(operand.value, Constant) and operand.value.anchor:
            parser.module.constants_in_tuples.append(operand.value)


def _read_specialized(parser: Parser, node: MetadataNode) -> None:
    kind = parser.word.text
    node.kind = kind
    schema = debug_schema.schema_of(kind)
    if schema is None and kind != "DIExpression" and kind != "DIArgList":
        parser.fail(f"there is no metadata of the kind '{kind}'")
    parser.advance()
    if schema is not None:
        _read_fields(parser, node, schema)
        return
    parser.expect(token.OPEN)
    if kind == "DIExpression":
        debug_fields.read_expression(parser, node.operands)
    else:
        while parser.more(token.CLOSE, not node.operands):
            start = parser.start
            node.operands.append(read_metadata(parser, True))
            if not isinstance(node.operands[-1], ValueMetadata):
                parser.fail("a DIArgList holds only values", start)


def _read_fields(parser: Parser, node: MetadataNode, schema: Schema) -> None:
    values: list[Metadata | None] = [None] * len(schema.fields)
    given: i64 = 0
    field = _take_printed_label(parser, schema, 0, parser.end) if parser.kind == token.OPEN else None
    if field is None:
        parser.expect(token.OPEN)
    while field is not None or parser.more(token.CLOSE, given == 0):
        field = field or _take_label(parser, schema, given, node.kind)
        given |= field.bit
        values[field.index] = _read_field(parser, field)
        is_in_order = parser.kind == token.COMMA and given >> field.index == 1 and parser.is_followed_by(ord(" "))
        field = _take_printed_label(parser, schema, field.index + 1, parser.end + 1) if is_in_order else None
    if schema.required & ~given:
        missing = [field.name for field in schema.fields if field.bit & schema.required & ~given]
        parser.fail(f"this {node.kind} lacks the field '{missing[0]}'", node.position)
    debug_fields.finish_node(parser, node, schema, values, given)


def _take_printed_label(parser: Parser, schema: Schema, first: i64, start: i64) -> Field | None:
    """Printers write the fields in order and spaced alike, so that a label is known without lexing it."""
    source = parser.source
    chunk = chunks.chunk_at(source, start)
    fields = schema.fields
    for index in range(first, i64(len(fields))):
        field = fields[index]
        if chunk & field.head_mask == field.head:
            end = start + len(field.label)
            if end <= start + chunks.SIZE or (end <= len(source) and chunks.stands_at(field.label, source, start)):
                parser.seek(end)
                return field
    return None


def _take_label(parser: Parser, schema: Schema, given: i64, kind: str) -> Field:
    field = schema.by_name.get(parser.word.text) if parser.kind == token.LABEL else None
    if field is None:
        parser.fail(f"expected a field of a {kind}")
    if given & field.bit:
        parser.fail(f"the field '{field.name}' is given twice")
    parser.advance()
    return field


def _read_field(parser: Parser, field: Field) -> Metadata | None:
    if field.sort == debug_schema.OPERANDS:
        inline = MetadataNode("{}", [], [])
        _read_tuple(parser, inline.operands)
        return inline if inline.operands else None
    if field.sort != debug_schema.METADATA and (field.sort != debug_schema.NUMBER_OR_METADATA or parser.at_integer()):
        return debug_fields.read_plain_field(parser, field)
    if parser.at_word("null"):
        if not field.may_be_empty:
            parser.fail(f"'{field.name}' cannot be null")
        parser.advance()
        return None
    found = read_metadata(parser, False)
    if field.sort == debug_schema.NUMBER_OR_METADATA and not field.is_constant and isinstance(found, ValueMetadata):
        if isinstance(found.value, ConstantInt):
            number = found.value.signed if field.least < 0 else found.value.value
            if field.least <= number <= field.most:
                return debug_fields.number_literal(parser, number)
    return found


def read_attachment(parser: Parser, attachments: Attachment | None) -> Attachment | None:
    """Take `!kind !node`, and give `attachments` with it added."""
    word = parser.word
    if not parser.take(token.METADATA_NAME):
        parser.fail("expected an attachment, such as '!dbg !1'")
    parser.attachment_start = parser.start
    return with_attachment(parser, attachments, word.text, read_node(parser))


def with_attachment(parser: Parser, attachments: Attachment | None, kind: str, node: MetadataNode) -> Attachment | None:
    """`kind` is the text of a `Word`."""
    shared = node.lone_attachment
    if attachments is None and shared is not None and shared.kind is kind:
        return shared
    upgraded = upgrade_access_tag(node) if parser.in_body and kind == "tbaa" else node
    made = metadata.added(attachments, kind, upgraded)
    if attachments is None and parser.in_body:
        node.lone_attachment = made
    return made
