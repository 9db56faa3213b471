"""Reads global variables, aliases, ifuncs and the headers of functions."""

from __future__ import annotations

from collections.abc import Callable
from typing import Final, final

from qedopt.ir import types
from qedopt.ir.attributes import AttributeList, AttributeSet
from qedopt.ir.constants import Constant
from qedopt.ir.function import Function
from qedopt.ir.globals import Comdat, GlobalAlias, GlobalValue, GlobalVariable
from qedopt.ir.metadata import Attachment, MetadataNode, entries
from qedopt.ir.types import Type
from qedopt.reader import lexer as token
from qedopt.reader.attributes import read_alignment, read_function_attributes, read_value_attributes, with_groups
from qedopt.reader.bodies import Body
from qedopt.reader.calls import read_convention
from qedopt.reader.constants import read_constant, read_typed_constant, read_untyped_expression
from qedopt.reader.metadata import read_attachment, read_node_body
from qedopt.reader.parser import Parser
from qedopt.reader.types import check_result_type, read_address_space, read_parameter_type, read_result_type, read_type
from qedopt.reader.words import Word

_LINKAGES: Final = (
    "private internal available_externally linkonce weak common appending extern_weak linkonce_odr weak_odr external"
).split()
_PREEMPTIONS: Final = ["dso_local", "dso_preemptable"]
_VISIBILITIES: Final = ["default", "hidden", "protected"]
_DLL_STORAGES: Final = ["dllimport", "dllexport"]
_SANITIZERS: Final = ["no_sanitize_address", "no_sanitize_hwaddress", "sanitize_memtag", "sanitize_address_dyninit"]
_CODE_MODELS: Final = [b"tiny", b"small", b"kernel", b"medium", b"large"]


@final
class _Prefix:
    """The keywords that any global may start with."""

    def __init__(self, parser: Parser) -> None:
        self.position = parser.start
        self.linkage = parser.take_one_of(_LINKAGES)
        self.dso_local = parser.take_one_of(_PREEMPTIONS) == "dso_local"
        self.visibility = parser.take_one_of(_VISIBILITIES)
        self.dll_storage = parser.take_one_of(_DLL_STORAGES)

    def apply(self, value: GlobalValue) -> None:
        value.linkage = "" if self.linkage == "external" else self.linkage
        value.visibility = "" if self.visibility == "default" else self.visibility
        value.dll_storage = self.dll_storage
        value.dso_local = self.dso_local


@final
class GlobalReader:
    def __init__(self, parser: Parser) -> None:
        self.parser = parser
        self.bodies: dict[Function, Body] = {}
        # What has to wait for the end of the top level, because it refers to something further down.
        self.postponed: list[Callable[[], None]] = []
        self.undefined_comdats: dict[str, int] = {}
        self.next_number = 0

    def read_now_or_later(self, read: Callable[[], None]) -> None:
        """Run `read`, and again at the end, from the same place, if it met a global that is not defined yet."""
        start = self.parser.start
        before = self.parser.forward_references
        read()
        if self.parser.forward_references != before:
            self.read_later(read, start)

    def read_later(self, read: Callable[[], None], start: int) -> None:
        def again() -> None:
            self.parser.seek(start)
            read()

        self.postponed.append(again)

    def read_node_later(self, node: MetadataNode) -> None:
        self.read_later(lambda: read_node_body(self.parser, node), node.position)

    def _spelling(self, word: Word | None) -> Word:
        parser = self.parser
        if word is None or not word.raw:
            word = parser.intern(str(self.next_number).encode())
        if word.global_value is not None:
            parser.fail(f"'@{word.text}' is defined twice")
        if word.number >= 0:
            if word.number < self.next_number:
                parser.fail(f"this global must be numbered '@{self.next_number}' or higher")
            self.next_number = word.number + 1
        return word

    def _define(self, word: Word, value: GlobalValue, prefix: _Prefix, position: int) -> None:
        prefix.apply(value)
        value.position = position
        word.global_value = value
        self.parser.module.add(value)

    def comdat(self, name: str) -> Comdat:
        comdats = self.parser.module.comdats
        if name not in comdats:
            comdats[name] = Comdat(name, "any")
            self.undefined_comdats[name] = self.parser.start
        return comdats[name]

    def read_variable_or_alias(self) -> None:
        parser = self.parser
        start = parser.start
        word = self._spelling(parser.word if parser.kind == token.GLOBAL else None)
        if parser.take(token.GLOBAL):
            parser.expect(token.EQUALS)
        prefix = _Prefix(parser)
        thread_local = self._read_thread_local()
        unnamed_addr = parser.take_one_of(["unnamed_addr", "local_unnamed_addr"])
        is_alias = parser.at_word("alias") or parser.at_word("ifunc")
        value = self._read_alias(word, prefix, start) if is_alias else self._read_variable(word, prefix, start)
        value.thread_local = thread_local
        value.unnamed_addr = unnamed_addr

    def _read_thread_local(self) -> str:
        parser = self.parser
        if not parser.take_word("thread_local"):
            return ""
        if not parser.take(token.OPEN):
            return "thread_local"
        models = ["localdynamic", "initialexec", "localexec"]
        model = models[parser.expect_one_of(models, "a thread-local model")]
        parser.expect(token.CLOSE)
        return f"thread_local({model})"

    def _read_variable(self, word: Word, prefix: _Prefix, start: int) -> GlobalValue:
        parser = self.parser
        space = read_address_space(parser, 0)
        externally_initialized = parser.take_word("externally_initialized")
        read_only = parser.expect_one_of(["global", "constant"], "'global' or 'constant'") == 1
        type_start = parser.start
        type = read_type(parser)
        if type.kind == types.FUNCTION or type.kind == types.SPECIAL:
            parser.fail(f"a global variable cannot have type '{type}'", type_start)
        variable = GlobalVariable(parser.module, word.name, type, space)
        variable.externally_initialized = externally_initialized
        variable.is_read_only = read_only
        self._define(word, variable, prefix, start)

        def read_initializer() -> None:
            variable.initializer = read_constant(parser, type)

        if prefix.linkage != "external" and prefix.linkage != "extern_weak":
            self.read_now_or_later(read_initializer)
        while parser.take(token.COMMA):
            self._read_variable_property(variable)
        groups: list[int] = []
        if parser.kind == token.GROUP or parser.kind == token.STRING:
            written = read_function_attributes(parser, groups)

            def set_attributes() -> None:
                variable.attributes = with_groups(parser, written, groups)

            self.postponed.append(set_attributes)
        return variable

    def _read_variable_property(self, variable: GlobalVariable) -> None:
        parser = self.parser
        sanitizer = parser.take_one_of(_SANITIZERS)
        if sanitizer:
            variable.sanitizers = [name for name in _SANITIZERS if name == sanitizer or name in variable.sanitizers]
        elif parser.take_word("code_model"):
            if parser.kind == token.STRING and parser.data not in _CODE_MODELS:
                parser.fail("unknown code model")
            variable.code_model = parser.string()
        elif parser.kind == token.METADATA_NAME:
            self._read_attachment(variable)
        elif not self._read_placement(variable):
            parser.fail("unknown property of a global variable")

    def _read_attachment(self, value: GlobalValue) -> None:
        value.attachments = self._with_next_attachment(value.attachments)

    def _with_next_attachment(self, attachments: Attachment | None) -> Attachment | None:
        parser = self.parser
        before = parser.forward_references
        start = parser.start
        attachments = read_attachment(parser, attachments)
        if parser.forward_references != before:
            for entry in entries(attachments):
                if entry.node.position > start:
                    self.read_node_later(entry.node)
        return attachments

    def _read_placement(self, value: GlobalValue) -> bool:
        parser = self.parser
        if parser.take_word("align"):
            value.align = read_alignment(parser)
        elif parser.take_word("section"):
            value.section = parser.string()
        elif parser.take_word("partition"):
            value.partition = parser.string()
        elif not parser.take_word("comdat"):
            return False
        elif parser.take(token.OPEN):
            if parser.kind != token.COMDAT:
                parser.fail("expected the name of a comdat")
            value.comdat = self.comdat(parser.word.text)
            parser.advance()
            parser.expect(token.CLOSE)
        elif value.name:
            value.comdat = self.comdat(value.name)
        else:
            parser.fail("an unnamed global must name its comdat")
        return True

    def _read_alias_target(self) -> Constant:
        parser = self.parser
        start = parser.start
        is_expression = parser.kind == token.WORD and parser.word.opcode != 0
        target = read_untyped_expression(parser) if is_expression else read_typed_constant(parser)
        if target.type.kind != types.POINTER:
            parser.fail("the target of an alias or ifunc must be a pointer", start)
        return target

    def _read_alias(self, word: Word, prefix: _Prefix, start: int) -> GlobalValue:
        parser = self.parser
        is_ifunc = parser.take_one_of(["alias", "ifunc"]) == "ifunc"
        type = read_type(parser)
        parser.expect(token.COMMA)
        target_start = parser.start
        alias = GlobalAlias(parser.module, word.name, type, self._read_alias_target(), is_ifunc)
        self._define(word, alias, prefix, start)

        def read_target() -> None:
            alias.target = self._read_alias_target()

        parser.seek(target_start)
        self.read_now_or_later(read_target)
        while parser.take(token.COMMA):
            if is_ifunc and parser.kind == token.METADATA_NAME:
                self._read_attachment(alias)
            else:
                parser.expect_word("partition")
                alias.partition = parser.string()
        return alias

    def read_function(self) -> None:
        parser = self.parser
        is_definition = parser.at_word("define")
        start = parser.start
        parser.advance()
        attachments: Attachment | None = None
        while not is_definition and parser.kind == token.METADATA_NAME:
            attachments = self._with_next_attachment(attachments)
        prefix = _Prefix(parser)
        convention = read_convention(parser)
        result_attributes = read_value_attributes(parser)
        result_start = parser.start
        result = read_result_type(parser)
        check_result_type(parser, result, result_start)
        if parser.kind != token.GLOBAL:
            parser.fail("expected the name of the function")
        word = self._spelling(parser.word)
        parser.advance()
        sets: list[AttributeSet] = []
        names: list[Word | None] = []
        signature = self._read_parameters(result, sets, names)
        unnamed_addr = parser.take_one_of(["unnamed_addr", "local_unnamed_addr"])
        space = read_address_space(parser, parser.module.layout.program_address_space)
        function = Function(parser.module, word.name, signature, space)
        function.convention = convention
        function.unnamed_addr = unnamed_addr
        function.attachments = attachments
        groups: list[int] = []
        function.attributes = AttributeList(read_function_attributes(parser, groups), result_attributes, sets)
        function.position = start
        prefix.apply(function)
        if is_definition or not function.is_reserved or not parser.intrinsics.declare(word, function):
            self._define(word, function, prefix, start)
            self.postponed.append(lambda: self._finish_attributes(function, groups))
        self._read_function_properties(function)
        if is_definition:
            self._skip_body(function, names)

    def _read_parameters(self, result: Type, sets: list[AttributeSet], names: list[Word | None]) -> Type:
        parser = self.parser
        parser.expect(token.OPEN)
        parameters: list[Type] = []
        while parser.more(token.CLOSE, not parameters):
            if parser.take(token.DOTS):
                parser.expect(token.CLOSE)
                return types.function(result, parameters, True)
            parameters.append(read_parameter_type(parser))
            sets.append(read_value_attributes(parser))
            names.append(parser.word if parser.kind == token.LOCAL else None)
            parser.take(token.LOCAL)
        return types.function(result, parameters)

    def _finish_attributes(self, function: Function, groups: list[int]) -> None:
        merged = with_groups(self.parser, function.attributes.function, groups)
        if merged.has("align"):
            function.align = merged.number("align")
            merged = merged.without(["align"])
        function.attributes = function.attributes.with_function(merged)

    def _read_function_properties(self, function: Function) -> None:
        parser = self.parser
        while self._read_placement(function):
            pass
        if parser.take_word("gc"):
            function.collector = parser.string()

        def read_constants() -> None:
            if parser.take_word("prefix"):
                function.prefix = read_typed_constant(parser)
            if parser.take_word("prologue"):
                function.prologue = read_typed_constant(parser)
            if parser.take_word("personality"):
                function.personality = read_typed_constant(parser)

        self.read_now_or_later(read_constants)

    def _skip_body(self, function: Function, names: list[Word | None]) -> None:
        parser = self.parser
        while parser.kind == token.METADATA_NAME:
            self._read_attachment(function)
        if parser.kind != token.OPEN_CURLY:
            parser.fail("expected '{' and the body of the function")
        function.is_declaration = False
        start = parser.start
        parser.skip_braces()
        self.bodies[function] = Body(start, parser.start, names)
