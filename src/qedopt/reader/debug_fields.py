"""Reads the plain fields of specialized metadata nodes, and puts each node in the form that opt prints."""

from __future__ import annotations

from typing import Final

from mypy_extensions import i64

from qedopt.ir import constants, debug_schema, dwarf, types
from qedopt.ir.debug_schema import Field, Schema
from qedopt.ir.metadata import Metadata, MetadataLiteral, MetadataNode, MetadataString, ValueMetadata
from qedopt.ir.names import decimal_text
from qedopt.reader import lexer as token
from qedopt.reader.parser import Parser

_SMALL_NUMBERS: Final = 1 << 13
_OLD_SUBPROGRAM_FLAGS: Final = {"isLocal": 4, "isDefinition": 8, "isOptimized": 16}
_AUTHENTICATION_FLAGS: Final = ["ptrAuthIsAddressDiscriminated", "ptrAuthIsaPointer", "ptrAuthAuthenticatesNullValues"]


def _literal(parser: Parser, key: object, text: str) -> MetadataLiteral:
    found = parser.literals.get(key)
    if found is None:
        found = MetadataLiteral(text)
        parser.literals[key] = found
    return found


def _word(parser: Parser, text: str) -> MetadataLiteral:
    return _literal(parser, text, text)


def number_literal(parser: Parser, number: int) -> MetadataLiteral:
    small = parser.small_literals
    if number < 0 or number >= _SMALL_NUMBERS:
        return parser.literals.get(number) or _literal(parser, number, decimal_text(number))
    while len(small) <= number:
        small.append(None)
    found = small[number]
    if found is None:
        found = small[number] = MetadataLiteral(str(number))
    return found


def read_plain_field(parser: Parser, field: Field) -> Metadata:
    """A string, a boolean, a number, or keywords."""
    if field.sort == debug_schema.STRING:
        if not field.may_be_empty and parser.kind == token.STRING and not parser.data:
            parser.fail(f"'{field.name}' cannot be empty")
        return MetadataString(parser.string())
    if field.sort == debug_schema.BOOLEAN:
        text = parser.word.text
        if not parser.take_word("true") and not parser.take_word("false"):
            parser.fail("expected 'true' or 'false'")
        return _word(parser, text)
    number = _read_number(parser, field)
    keywords = field.keywords
    if field.is_constant:
        return ValueMetadata(constants.integer(types.I64, number))
    if keywords is None:
        return number_literal(parser, number)
    while keywords.is_flags and parser.take(token.BAR):
        number |= _read_number(parser, field)
    return _word(parser, keywords.text(number))


def _read_number(parser: Parser, field: Field) -> int:
    if parser.kind == token.WORD and field.keywords is not None:
        number = field.keywords.numbers.get(parser.word.text, -1)
        if number < 0:
            parser.fail(f"'{parser.word.text}' is not a value of '{field.name}'")
        parser.advance()
        return number
    if parser.at_integer() and field.least != field.most and not field.least <= parser.number <= field.most:
        parser.fail(f"'{field.name}' must be between {field.least} and {field.most}")
    return parser.signed_integer()


def read_expression(parser: Parser, operands: list[Metadata | None]) -> None:
    """The words of a DIExpression, up to and with the closing parenthesis."""
    operations = dwarf.vocabulary("DW_OP_")
    encodings = dwarf.vocabulary("DW_ATE_")
    operation = ""
    arguments = 0
    while parser.more(token.CLOSE, not operands):
        if parser.kind == token.WORD:
            number = operations.numbers.get(parser.word.text, encodings.numbers.get(parser.word.text, -1))
            if number < 0:
                parser.fail(f"'{parser.word.text}' is not a DWARF operation")
            parser.advance()
        else:
            number = parser.unsigned_integer(64)
        if arguments <= 0:
            operation = operations.text(number)
            arguments = dwarf.argument_count(operation)
            operands.append(_word(parser, operation))
            continue
        arguments -= 1
        is_encoding = arguments == 0 and operation == "DW_OP_LLVM_convert"
        operands.append(_word(parser, encodings.text(number)) if is_encoding else number_literal(parser, number))


def _text(value: Metadata | None) -> str:
    if isinstance(value, MetadataLiteral):
        return value.text
    return value.text if isinstance(value, MetadataString) else ""


def finish_node(parser: Parser, node: MetadataNode, schema: Schema, values: list[Metadata | None], given: i64) -> None:
    """Keep those of the values, one for each field of the schema, that opt prints or needs to read."""
    forced = schema.always_printed | schema.required
    if node.kind != "DILocation":
        forced |= _adjust(parser, node, schema, values)
    kept: i64 = 0
    count: i64 = 0
    for index in range(len(values)):
        if (given | forced) >> index & 1 == 0:
            continue
        field = schema.fields[index]
        value = values[index]
        if field.bit & forced:
            if value is None and field.sort != debug_schema.METADATA:
                value = _word(parser, field.default)
        elif value is None or (field.has_default and _is_default(value, field)):
            continue
        kept |= field.bit
        values[count] = value
        count += 1
    node.operands = values[:count]
    node.fields = schema.names(kept)


def _is_default(value: Metadata, field: Field) -> bool:
    if isinstance(value, MetadataLiteral):
        return value.text == field.default
    return field.sort == debug_schema.STRING and _text(value) == ""


def _get(schema: Schema, values: list[Metadata | None], name: str) -> str:
    return _text(values[schema.by_name[name].index])


def _adjust(parser: Parser, node: MetadataNode, schema: Schema, values: list[Metadata | None]) -> i64:
    """The rules that tie fields together. Returns the bits of the fields that they keep, given or not."""
    kind = node.kind
    fault = ""
    if kind == "DISubprogram":
        return _adjust_subprogram(parser, node, schema, values)
    if kind == "DIDerivedType":
        has_key = _get(schema, values, "ptrAuthKey") not in ("", "0")
        kept: i64 = 0
        for name in _AUTHENTICATION_FLAGS:
            if has_key:
                kept |= schema.by_name[name].bit
            else:
                values[schema.by_name[name].index] = None
        return kept
    elif kind == "DICompositeType":
        # opt takes a type with an identifier for the one definition of that name.
        node.distinct = node.distinct or _get(schema, values, "identifier") != ""
    elif kind == "DIEnumerator":
        if _get(schema, values, "isUnsigned") == "true" and _get(schema, values, "value").startswith("-"):
            fault = "an unsigned enumerator cannot be negative"
    elif kind == "DIFile":
        if (_get(schema, values, "checksumkind") == "") != (values[schema.by_name["checksum"].index] is None):
            fault = "'checksumkind' and 'checksum' must be given together"
    elif kind == "DICompileUnit":
        if (_get(schema, values, "language") == "") == (_get(schema, values, "sourceLanguageName") == ""):
            fault = "a compile unit needs either 'language' or 'sourceLanguageName'"
    elif kind == "DIFixedPointType" and _get(schema, values, "kind") != "Rational":
        return schema.by_name["factor"].bit
    if not node.distinct and (kind == "DICompileUnit" or kind == "DIAssignID"):
        fault = f"a {kind} must be distinct"
    if fault:
        parser.fail(fault, node.position)
    return 0


def _adjust_subprogram(parser: Parser, node: MetadataNode, schema: Schema, values: list[Metadata | None]) -> i64:
    by_name = schema.by_name
    flags = _get(schema, values, "spFlags")
    if not flags:
        bits = dwarf.vocabulary("DW_VIRTUALITY_").numbers.get(_get(schema, values, "virtuality"), 0)
        for name, bit in _OLD_SUBPROGRAM_FLAGS.items():
            if (_get(schema, values, name) or by_name[name].default) == "true":
                bits |= bit
        flags = dwarf.vocabulary("DISPFlag").text(bits)
        values[by_name["spFlags"].index] = _word(parser, flags)
    for index in range(by_name["virtuality"].index, len(values)):
        values[index] = None
    if not node.distinct and "DISPFlagDefinition" in flags:
        parser.fail("a DISubprogram that is a definition must be distinct", node.position)
    return by_name["spFlags"].bit | (by_name["virtualIndex"].bit if "Virtual" in flags else 0)
