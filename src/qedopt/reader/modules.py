"""Reads a module: the top level first, and then each body when it is asked for."""

from __future__ import annotations

import codecs
from typing import Final, final

from qedopt.ir import types
from qedopt.ir.function import Function
from qedopt.ir.layout import DataLayout
from qedopt.ir.module import Module
from qedopt.ir.types import Type
from qedopt.reader import lexer as token
from qedopt.reader.attributes import read_function_attributes
from qedopt.reader.bodies import Body, BodyReader
from qedopt.reader.globals import GlobalReader
from qedopt.reader.metadata import UNDEFINED, numbered_node, read_node, read_node_body
from qedopt.reader.parser import MAX_NESTING, Parser
from qedopt.reader.targets import default_layout
from qedopt.reader.templates import TemplateReader
from qedopt.reader.types import named_type, read_fields, read_type
from qedopt.reader.upgrades import upgrade_module_flags
from qedopt.reader.use_lists import skip_use_list_order

_ADDRESS: Final = b"blockaddress"
_SELECTIONS: Final = ["any", "exactmatch", "largest", "nodeduplicate", "samesize"]


def _mentions_address(source: bytes) -> bool:
    """The search stops at each of the first letter, so it starts from the rarest."""
    return _ADDRESS[_ADDRESS.index(b"k") :] in source and _ADDRESS in source


@final
class ModuleReader:
    """Its methods raise InvalidIRError, with a position in `module.source`."""

    def __init__(self, source: bytes, path: str) -> None:
        self.parser = Parser(source.removeprefix(codecs.BOM_UTF8), path)
        self.globals = GlobalReader(self.parser)
        self.instructions = TemplateReader(self.parser)
        self.module: Module = self.parser.module
        self.module.source = self.parser.source
        self.defined_types: list[tuple[Type, int]] = []

    def read_top_level(self) -> None:
        parser = self.parser
        parser.advance()
        while parser.kind != token.END:
            self._read_entity()
        for word, position in parser.undefined_types.items():
            parser.fail(f"use of undefined type '%{word.text}'", position)
        if parser.undefined_node_count:
            nodes = [*enumerate(parser.nodes), *parser.far_nodes.items()]
            position, number = min([(n.position, at) for at, n in nodes if n is not None and n.kind == UNDEFINED])
            parser.fail(f"use of undefined metadata '!{number}'", position)
        for name, position in self.globals.undefined_comdats.items():
            parser.fail(f"use of undefined comdat '${name}'", position)
        self._refuse_recursive_types()
        parser.top_level_done = True
        parser.intrinsics.finish_top_level()
        for finish in self.globals.postponed:
            finish()
        self.globals.postponed.clear()
        upgrade_module_flags(self.module.named_metadata.get("llvm.module.flags", []))

    def read_body(self, function: Function) -> None:
        """Does nothing for a declaration, or a body that has been read."""
        body = self.globals.bodies.pop(function, None)
        if body is not None:
            BodyReader(self.instructions, function, body).read()

    def read_bodies(self) -> None:
        bodies = self.globals.bodies.copy()
        if _mentions_address(self.parser.source):
            self._read_with_labels(bodies)
            self._resolve_addresses(bodies)
        for function in bodies:
            self.read_body(function)

    def read_linked_bodies(self) -> set[Function]:
        """Those that mention the address of a block or hold such a block. Any other can be read and freed alone."""
        source = self.parser.source
        if not _mentions_address(source):
            return set()
        bodies = self.globals.bodies
        linked = {user: body for user, body in bodies.items() if source.find(_ADDRESS, body.position, body.end) >= 0}
        self._read_with_labels(linked)
        for address, _ in self.parser.block_addresses.values():
            if address.function in bodies:
                linked[address.function] = bodies[address.function]
        self._read_with_labels(linked)
        self._resolve_addresses(linked)
        return set(linked)

    def _read_with_labels(self, bodies: dict[Function, Body]) -> None:
        for function, body in bodies.items():
            if body.labels is None:
                body.labels = {}
                self.read_body(function)

    def _resolve_addresses(self, bodies: dict[Function, Body]) -> None:
        for (_, label), (address, position) in self.parser.block_addresses.items():
            labels = bodies[address.function].labels if address.function in bodies else None
            if labels is None or label not in labels:
                self.parser.fail(f"'@{address.function.name}' has no block '%{label.text}'", position)
            address.block = labels[label]
            labels[label].address = address

    def release(self) -> None:
        """Free the text and the table of its words, once all is read and no error can point into it."""
        self.module.source = b""
        self.parser.release()
        self.instructions = TemplateReader(self.parser)

    def _read_entity(self) -> None:
        parser = self.parser
        if parser.kind == token.METADATA_NUMBER:
            self._read_node_definition()
        elif parser.kind == token.GLOBAL:
            self.globals.read_variable_or_alias()
        elif parser.at_word("define") or parser.at_word("declare"):
            self.globals.read_function()
        elif parser.kind == token.LOCAL:
            self._read_type_definition()
        elif parser.kind == token.METADATA_NAME:
            self._read_named_metadata()
        elif parser.kind == token.COMDAT:
            self._read_comdat()
        elif parser.take_word("attributes"):
            self._read_attribute_group()
        elif parser.take_word("target"):
            self._read_target()
        elif parser.take_word("source_filename"):
            parser.expect(token.EQUALS)
            self.module.source_filename = parser.string()
        elif parser.take_word("module"):
            parser.expect_word("asm")
            self.module.assembly += parser.string().removesuffix("\n").split("\n")
        elif parser.at_word("uselistorder") or parser.at_word("uselistorder_bb"):
            self._skip_use_list_order()
        elif parser.take(token.CARET):
            self._skip_summary()
        else:
            parser.fail("expected a function, a global, a type or metadata")

    def _skip_use_list_order(self) -> None:
        self.globals.read_now_or_later(lambda: skip_use_list_order(self.parser))

    def _read_target(self) -> None:
        parser = self.parser
        is_triple = parser.expect_one_of(["datalayout", "triple"], "'datalayout' or 'triple'") == 1
        parser.expect(token.EQUALS)
        start = parser.start
        text = parser.string()
        if is_triple:
            self.module.triple = text
            text = self.module.layout.text
        text = text or default_layout(self.module.triple)
        try:
            self.module.layout = DataLayout(text)
        except ValueError as error:
            parser.fail(f"in the data layout: {error}", start)

    def _read_type_definition(self) -> None:
        parser = self.parser
        word = parser.word
        start = parser.start
        was_used = word in parser.undefined_types
        if word.named_type is not None and not was_used:
            parser.fail(f"the type '%{word.text}' is defined twice")
        type = named_type(parser, word)
        del parser.undefined_types[word]
        parser.advance()
        parser.expect(token.EQUALS)
        parser.expect_word("type")
        if parser.take_word("opaque"):
            return
        body_start = parser.start
        packed = parser.take(token.OPEN_ANGLE)
        if parser.kind == token.OPEN_CURLY:
            type.set_body(read_fields(parser), packed)
            self.defined_types.append((type, start))
            if packed:
                parser.expect(token.CLOSE_ANGLE)
            return
        # Any other type gets only a second name, which must be defined before it is used.
        word.named_type = None
        parser.seek(body_start)
        aliased = read_type(parser)
        if was_used or word.named_type is not None:
            parser.fail("only a struct type can be used before its definition", start)
        # Names for names would get around the limit on nesting.
        if len(aliased.text) > len("[1 x ]") * MAX_NESTING:
            parser.fail("this type is too long, or too many levels deep, to have a second name", start)
        word.named_type = aliased

    def _refuse_recursive_types(self) -> None:
        finished: set[Type] = set()
        for root, position in self.defined_types:
            path = {root}
            stack = [(root, 0)]
            while stack:
                type, index = stack.pop()
                if type in finished or index == len(type.members):
                    finished.add(type)
                    path.discard(type)
                    continue
                stack.append((type, index + 1))
                member = type.members[index]
                if member in path:
                    self.parser.fail(f"'{root}' holds a type that contains itself", position)
                if member.kind == types.STRUCT or member.kind == types.ARRAY:
                    path.add(member)
                    stack.append((member, 0))

    def _read_node_definition(self) -> None:
        parser = self.parser
        number = parser.number
        start = parser.start
        node = numbered_node(parser)
        if node.kind != UNDEFINED:
            parser.fail(f"'!{number}' is defined twice", start)
        node.kind = ""
        parser.undefined_node_count -= 1
        parser.expect(token.EQUALS)
        node.distinct = parser.take_word("distinct")
        before = parser.forward_references
        read_node_body(parser, node)
        if parser.forward_references != before:
            self.globals.read_node_later(node)

    def _read_named_metadata(self) -> None:
        parser = self.parser
        nodes = self.module.named_metadata.setdefault(parser.word.text, [])
        parser.advance()
        parser.expect(token.EQUALS)
        parser.expect(token.BANG)
        parser.expect(token.OPEN_CURLY)
        first = len(nodes)
        while parser.more(token.CLOSE_CURLY, len(nodes) == first):
            before = parser.forward_references
            nodes.append(read_node(parser))
            if parser.forward_references != before:
                self.globals.read_node_later(nodes[-1])

    def _read_comdat(self) -> None:
        parser = self.parser
        name = parser.word.text
        comdat = self.globals.comdat(name)
        if self.globals.undefined_comdats.pop(name, -1) < 0:
            parser.fail(f"the comdat '${name}' is defined twice")
        parser.advance()
        parser.expect(token.EQUALS)
        parser.expect_word("comdat")
        comdat.selection = _SELECTIONS[parser.expect_one_of(_SELECTIONS, "a kind of selection")]

    def _read_attribute_group(self) -> None:
        parser = self.parser
        number = parser.number
        if not parser.take(token.GROUP):
            parser.fail("expected the number of a group, such as '#0'")
        parser.expect(token.EQUALS)
        parser.expect(token.OPEN_CURLY)
        group = read_function_attributes(parser, [], True)
        if parser.kind != token.CLOSE_CURLY:
            parser.fail("expected an attribute or '}'")
        parser.advance()
        parser.attribute_groups[number] = group

    def _skip_summary(self) -> None:
        """A ThinLTO summary describes the code as it was, so it is dropped, as opt drops it."""
        parser = self.parser
        parser.unsigned_integer()
        parser.expect(token.EQUALS)
        if parser.kind != token.LABEL and parser.kind != token.WORD:
            parser.fail("expected the kind of a summary entry")
        parser.advance()
        parser.take(token.COLON)
        depth = 0
        while True:
            if parser.kind == token.END:
                parser.fail("this summary entry is never closed")
            depth += 1 if parser.kind == token.OPEN else -1 if parser.kind == token.CLOSE else 0
            parser.advance()
            if depth <= 0:
                return
