"""Reads attributes, and gives each the one spelling that opt prints."""

from __future__ import annotations

from typing import Final

from qedopt.domains.bits import mask
from qedopt.ir import attributes, types
from qedopt.ir.attributes import Attribute, AttributeSet
from qedopt.reader import lexer as token
from qedopt.reader.parser import Parser
from qedopt.reader.types import read_type

_ALLOCATION_KINDS: Final = ["alloc", "realloc", "free", "uninitialized", "zeroed", "aligned"]
_CAPTURES: Final = {"none": 0, "address": 3, "address_is_null": 1, "provenance": 12, "read_provenance": 4}
_ALIGNMENTS: Final = {1 << power: attributes.numeric("align", 1 << power) for power in range(33)}
_OLD_MEMORY: Final = {
    "readnone": 0,
    "readonly": attributes.ANY_READ,
    "writeonly": attributes.ANY_WRITE,
    "argmemonly": attributes.ARGUMENT_MEMORY,
    "inaccessiblememonly": attributes.INACCESSIBLE_MEMORY,
    "inaccessiblemem_or_argmemonly": attributes.ARGUMENT_MEMORY | attributes.INACCESSIBLE_MEMORY,
}


def _at_attribute(parser: Parser) -> bool:
    return parser.word.is_attribute if parser.kind == token.WORD else parser.kind == token.STRING


def read_value_attributes(parser: Parser) -> AttributeSet:
    """Those of a parameter or a result."""
    trie = parser.attribute_trie
    while _at_attribute(parser):
        trie = trie.step(_read_attribute(parser, False))
    return trie.attributes


def read_function_attributes(parser: Parser, groups: list[int], in_group: bool = False) -> AttributeSet:
    """Those written out; the numbers of the groups among them are added to `groups`."""
    trie = parser.attribute_trie
    effects = -1
    while True:
        if parser.kind == token.GROUP and not in_group:
            groups.append(parser.number)
            parser.advance()
        elif not _at_attribute(parser):
            return (trie if effects < 0 else trie.step(attributes.memory(effects))).attributes
        elif parser.kind == token.WORD and parser.word.text in _OLD_MEMORY:
            effects &= _OLD_MEMORY[parser.word.text]
            parser.advance()
        else:
            trie = trie.step(_read_attribute(parser, in_group))


def with_groups(parser: Parser, written: AttributeSet, groups: list[int]) -> AttributeSet:
    """As in opt, a group that is never defined is empty."""
    for number in groups:
        group = parser.attribute_groups.get(number, attributes.EMPTY)
        written = AttributeSet(written.items + group.items) if written.items else group
    return written


def read_alignment(parser: Parser) -> int:
    start = parser.start
    align = parser.signed_integer()
    if align <= 0 or align & (align - 1) or align > 1 << 32:
        parser.fail("an alignment must be a power of two, of at most 4294967296", start)
    return align


def _read_attribute(parser: Parser, in_group: bool) -> Attribute:
    if parser.kind == token.STRING:
        key = parser.string()
        return attributes.string(key, parser.string() if parser.take(token.EQUALS) else "")
    word = parser.word
    if word.attribute is not None:
        parser.advance()
        return word.attribute
    phrase = parser.phrase(parser.end, token.CLOSE) if parser.is_followed_by(token.OPEN) else None
    if phrase is None:
        return _read_valued(parser, in_group)
    if phrase.attribute is not None:
        parser.skip(phrase)
        return phrase.attribute
    made = _read_valued(parser, in_group)
    phrase.attribute = made
    return made


def _read_valued(parser: Parser, in_group: bool) -> Attribute:
    name = parser.word.text
    start = parser.start
    parser.advance()
    if name in _OLD_MEMORY:
        parser.fail(f"'{name}' applies only to functions", start)
    if name == "nocapture":
        return attributes.CAPTURES_NONE
    if name == "align" or name == "alignstack":
        if (in_group and parser.take(token.EQUALS)) or (name == "align" and parser.kind != token.OPEN):
            align = read_alignment(parser)
            return _ALIGNMENTS[align] if name == "align" else attributes.numeric(name, align)
    if name == "uwtable" and parser.kind != token.OPEN:
        return attributes.plain(name)
    parser.expect(token.OPEN)
    attribute = _read_arguments(parser, name)
    parser.expect(token.CLOSE)
    return attribute


def _read_arguments(parser: Parser, name: str) -> Attribute:
    if name == "dereferenceable" or name == "dereferenceable_or_null":
        if parser.at_integer() and parser.number == 0:
            parser.fail("the number of dereferenceable bytes cannot be zero")
        return attributes.numeric(name, parser.unsigned_integer(64))
    if name == "align" or name == "alignstack":
        return attributes.numeric(name, read_alignment(parser))
    if name == "captures":
        return _read_captures(parser)
    if name == "memory":
        return _read_memory(parser)
    if name == "range":
        return _read_range(parser)
    if name == "nofpclass":
        return _read_classes(parser)
    if name == "initializes":
        return _read_initializes(parser)
    if name == "uwtable":
        is_async = parser.expect_one_of(["sync", "async"], "'sync' or 'async'")
        return Attribute(name, name if is_async else "uwtable(sync)")
    if name == "allockind":
        start = parser.start
        kinds = parser.string().split(",")
        if not set(kinds) <= set(_ALLOCATION_KINDS):
            parser.fail("unknown kind of allocation", start)
        made = Attribute(name, "")
        made.string = ",".join([kind for kind in _ALLOCATION_KINDS if kind in kinds])
        made.text = f'allockind("{made.string}")'
        return made
    if name == "allocsize" or name == "vscale_range":
        numbers = [parser.unsigned_integer()]
        if parser.take(token.COMMA):
            numbers.append(parser.unsigned_integer())
            if name == "allocsize" and numbers[0] == numbers[1]:
                parser.fail("allocsize cannot name one parameter twice")
        elif name == "vscale_range":
            numbers.append(numbers[0])
        made = Attribute(name, f"{name}({','.join([str(number) for number in numbers])})")
        made.numbers = numbers
        return made
    type = read_type(parser)
    return Attribute(name, f"{name}({type.text})", 0, type)


def _take_prefix(parser: Parser, names: list[str]) -> str:
    """Take `name:`, with or without a space before the colon."""
    text = parser.word.text
    if parser.kind not in (token.LABEL, token.WORD) or text not in names:
        return ""
    if not parser.take(token.LABEL):
        parser.advance()
        parser.expect(token.COLON)
    return text


def _read_memory(parser: Parser) -> Attribute:
    effects = 0
    seen_location = False
    while True:
        location = _take_prefix(parser, attributes.LOCATION_NAMES)
        if seen_location and not location:
            parser.fail("expected a memory location; the default access must come first")
        access = parser.expect_one_of(attributes.ACCESS_NAMES, "'none', 'read', 'write' or 'readwrite'")
        if location:
            seen_location = True
            shift = 2 * attributes.LOCATION_NAMES.index(location)
            effects = effects & ~(3 << shift) | access << shift
        else:
            effects = access * attributes.ANY_READ
        if not parser.take(token.COMMA):
            return attributes.memory(effects)


def _captures_text(components: int) -> str:
    names = [name for name, bits in _CAPTURES.items() if bits and bits in (components & 3, components & 12)]
    return ", ".join(names) or "none"


def _read_captures(parser: Parser) -> Attribute:
    if parser.at_word("none"):
        start = parser.start
        parser.advance()
        if parser.kind == token.CLOSE:
            return attributes.CAPTURES_NONE
        parser.seek(start)
    names = list(_CAPTURES)
    # What is captured anywhere, and then what is captured through the result.
    parts: list[list[str]] = [[]]
    while True:
        if len(parts) == 1 and _take_prefix(parser, ["ret"]):
            parts.append([])
        if parts[-1] and (parser.at_word("none") or parts[-1] == ["none"]):
            parser.fail("'none' cannot stand beside another component")
        parts[-1].append(names[parser.expect_one_of(names, "a component of a capture")])
        if not parser.take(token.COMMA):
            break
    masks = [0] * len(parts)
    for index, part in enumerate(parts):
        for name in part:
            masks[index] |= _CAPTURES[name]
    texts = [_captures_text(masks[0])] if masks[0] or masks[0] == masks[-1] else []
    if masks[0] != masks[-1]:
        texts.append("ret: " + _captures_text(masks[-1]))
    return Attribute("captures", f"captures({', '.join(texts)})", masks[0] | masks[-1] << 4)


def _read_range(parser: Parser) -> Attribute:
    start = parser.start
    type = read_type(parser)
    if type.kind != types.INTEGER:
        parser.fail("a range needs an integer type", start)
    bounds: list[int] = []
    for index in range(2):
        if index:
            parser.expect(token.COMMA)
        if parser.at_integer() and not -(1 << type.width - 1) <= parser.number < 1 << type.width:
            parser.fail(f"this bound does not fit in {type}")
        bounds.append(parser.signed_integer() & mask(type.width))
    if bounds[0] == bounds[1] and bounds[0]:
        parser.fail("the bounds of a range can be equal only if they are 0", start)
    return attributes.value_range(type, bounds[0], bounds[1])


def _read_classes(parser: Parser) -> Attribute:
    classes = 0
    if parser.kind == token.INTEGER:
        if parser.number == 0:
            parser.fail("the mask of nofpclass cannot be empty")
        classes = parser.unsigned_integer(10)
    else:
        names = list(attributes.FP_CLASSES)
        while not classes or parser.kind != token.CLOSE:
            classes |= attributes.FP_CLASSES[names[parser.expect_one_of(names, "a floating-point class")]]
    words: list[str] = []
    rest = classes
    for name, bits in attributes.FP_CLASSES.items():
        if rest & bits == bits:
            words.append(name)
            rest &= ~bits
    return Attribute("nofpclass", f"nofpclass({' '.join(words)})", classes)


def _read_initializes(parser: Parser) -> Attribute:
    bounds: list[int] = []
    texts: list[str] = []
    while not texts or parser.take(token.COMMA):
        start = parser.start
        parser.expect(token.OPEN)
        low = parser.offset()
        parser.expect(token.COMMA)
        high = parser.offset()
        parser.expect(token.CLOSE)
        if low >= high or (bounds and low <= bounds[-1]):
            parser.fail("the ranges must be in order, apart, and not empty", start)
        bounds += [low, high]
        texts.append(f"({low}, {high})")
    made = Attribute("initializes", f"initializes({', '.join(texts)})")
    made.numbers = bounds
    return made
