"""Writes operands, constants and metadata, and numbers what they mention in the order that opt does."""

from __future__ import annotations

from typing import final

from librt.strings import StringWriter
from librt.vecs import vec
from mypy_extensions import i32, i64, mypyc_attr, u64

from qedopt.ir import flags, types
from qedopt.ir import opcodes as op
from qedopt.ir.attributes import AttributeSet
from qedopt.ir.constants import (
    BlockAddress,
    Constant,
    ConstantAggregate,
    ConstantExpression,
    ConstantFloat,
    ConstantInt,
    ConstantString,
    Poison,
    Undef,
)
from qedopt.ir.debug_schema import holds_string
from qedopt.ir.float_text import float_text
from qedopt.ir.function import Function
from qedopt.ir.globals import GlobalValue
from qedopt.ir.metadata import (
    Attachment,
    Metadata,
    MetadataLiteral,
    MetadataNode,
    MetadataString,
    MetadataValue,
    ValueMetadata,
)
from qedopt.ir.names import decimal_text, quote, quote_bytes, spell, spell_metadata_name
from qedopt.ir.printing.nodes import NodeNumbers, is_inline
from qedopt.ir.types import Type
from qedopt.ir.values import InlineAssembly, Value


@final
@mypyc_attr(acyclic=True)
class Text:
    """Finished text, but for what depends on other functions: numbers of attribute groups, and addresses of blocks."""

    def __init__(self, text: str, offsets: list[int], holes: list[AttributeSet | BlockAddress]) -> None:
        self.text = text
        self.offsets = offsets
        self.holes = holes


@final
class Writer:
    def __init__(self) -> None:
        self.out = StringWriter()
        self.structs: list[Type] = []
        self.nodes = NodeNumbers()
        self._offsets: list[int] = []
        self._holes: list[AttributeSet | BlockAddress] = []
        self._seen_types: set[Type] = set()
        self._global_numbers: dict[GlobalValue, int] = {}
        # How each kind of attachment is spelled. It also stands for this writer in them, and keeps no node alive.
        self._kinds: dict[str, str] = {}
        self._float_texts: dict[ConstantFloat, str] = {}
        self.numbered_function: Function | None = None
        # Set while a pass may yet renumber or delete a block that an address refers to.
        self.defers_addresses = False
        self.deferred_addresses: list[BlockAddress] = []

    def take(self) -> Text:
        """All that was written since the last call."""
        text = Text(self.out.getvalue(), self._offsets, self._holes)
        self.out = StringWriter()
        self._offsets = []
        self._holes = []
        return text

    def write(self, text: str) -> None:
        self.out.write(text)

    def mark(self, code: i32) -> None:
        """One character, which costs less than a text of one."""
        self.out.append(code)

    def comma(self) -> None:
        out = self.out
        out.append(ord(","))
        out.append(ord(" "))

    def equals(self) -> None:
        out = self.out
        out.append(ord(" "))
        out.append(ord("="))
        out.append(ord(" "))

    def indent(self) -> None:
        out = self.out
        out.append(ord(" "))
        out.append(ord(" "))

    def word(self, text: str) -> None:
        """An optional word, with a space before it."""
        if text:
            self.out.append(ord(" "))
            self.out.write(text)

    def digits(self, number: i64) -> None:
        """Of a number that is not negative. Unsigned division is the cheaper."""
        last = u64(number)
        if last >= 1000:
            self.digits(i64(last // 1000))
            last %= 1000
        out = self.out
        if number >= 100:
            out.append(i32(ord("0") + last // 100))
        if number >= 10:
            out.append(i32(ord("0") + last // 10 % 10))
        out.append(i32(ord("0") + last % 10))

    def integer(self, number: int) -> None:
        if number >= 0 and number < 1_000_000_000_000:
            self.digits(number)
        else:
            self.out.write(decimal_text(number))

    def group(self, attributes: AttributeSet) -> None:
        if attributes.items:
            self.out.write(" #")
            self._leave_hole(attributes)

    def _leave_hole(self, missing: AttributeSet | BlockAddress) -> None:
        self._offsets.append(len(self.out))
        self._holes.append(missing)

    def attributes(self, attributes: AttributeSet) -> None:
        if attributes.text:
            self.word(attributes.text)
            for type in attributes.types:
                self.note_type(type)

    def type(self, type: Type) -> None:
        if type.anchor is not None:
            self.note_type(type)
        self.out.write(type.text)

    def note_type(self, root: Type) -> None:
        """Only the structs that are used get a definition, in the order of first use."""
        if root.anchor is None or root in self._seen_types:
            return
        self._seen_types.add(root)
        pending = [root]
        while pending:
            type = pending.pop()
            if type.identified:
                self.structs.append(type)
            members = [type.result, *type.members] if type.kind == types.FUNCTION else type.members
            for member in reversed(members):
                if member.anchor is not None and member not in self._seen_types:
                    self._seen_types.add(member)
                    pending.append(member)

    def typed(self, value: Value) -> None:
        self.type(value.type)
        self.out.append(ord(" "))
        self.operand(value)

    def typed_list(self, values: vec[Value]) -> None:
        for index in range(len(values)):
            if index:
                self.comma()
            self.typed(values[index])

    def operand(self, value: Value) -> None:
        if value.is_constant:
            self._constant(value)
        elif isinstance(value, MetadataValue):
            self.metadata(value.metadata)
        elif isinstance(value, InlineAssembly):
            self.out.write(f"{' '.join(['asm', *value.options])} {quote(value.text)}, {quote(value.constraints)}")
        else:
            self.out.append(ord("%"))
            self.local_name(value)

    def local_name(self, value: Value) -> None:
        if value.name:
            self.out.write(spell(value.name))
        else:
            self.digits(i64(value.number))

    def _global(self, value: GlobalValue) -> None:
        self.out.append(ord("@"))
        if value.name:
            if value.printed_name is not value.name:
                value.printed_name = value.name
                value.spelling = spell(value.name)
            self.out.write(value.spelling)
            return
        if value not in self._global_numbers:
            module = value.module
            aliases = [alias for alias in module.aliases if not alias.is_ifunc]
            ifuncs = [alias for alias in module.aliases if alias.is_ifunc]
            as_printed: list[GlobalValue] = [*module.variables, *aliases, *ifuncs, *module.functions]
            for number, unnamed in enumerate([other for other in as_printed if not other.name]):
                self._global_numbers[unnamed] = number
        self.out.write(str(self._global_numbers.get(value, '""')))

    def _constant(self, value: Value) -> None:
        type = value.type
        if isinstance(value, ConstantInt):
            if type.kind == types.VECTOR:
                self._splat(type, _integer_text(value), value.value == 0)
            elif type.width == 1:
                self.out.write(_integer_text(value))
            else:
                self.integer(value.signed)
        elif isinstance(value, GlobalValue):
            self._global(value)
        elif isinstance(value, ConstantFloat):
            text = self._float_texts.get(value) or self._float_texts.setdefault(
                value, float_text(value.bits, type.scalar)
            )
            if type.kind == types.VECTOR:
                self._splat(type, text, value.bits == 0)
            else:
                self.out.write(text)
        elif isinstance(value, Poison):
            self.out.write("poison")
        elif isinstance(value, Undef):
            self.out.write("undef")
        elif isinstance(value, ConstantString):
            self.out.append(ord("c"))
            self.out.write(quote_bytes(value.data))
        elif isinstance(value, ConstantAggregate):
            self._aggregate(value)
        elif isinstance(value, ConstantExpression):
            self._expression(value)
        elif isinstance(value, BlockAddress):
            self._block_address(value)
        elif type.kind == types.POINTER:
            self.out.write("null")
        else:
            self.out.write("none" if type is types.TOKEN else "zeroinitializer")

    def _splat(self, type: Type, lane: str, is_zero: bool) -> None:
        self.out.write("zeroinitializer" if is_zero else f"splat ({type.element.text} {lane})")

    def _constants(self, items: list[Constant]) -> None:
        self.typed_list(vec[Value](items))

    def _aggregate(self, value: ConstantAggregate) -> None:
        type = value.type
        if type.kind == types.STRUCT:
            brackets = ("<{ ", " }>") if type.packed else ("{ ", " }")
        else:
            brackets = ("[", "]") if type.kind == types.ARRAY else ("<", ">")
        self.out.write(brackets[0])
        self._constants(value.elements)
        self.out.write(brackets[1])

    def _expression(self, value: ConstantExpression) -> None:
        self.out.write(op.NAMES[value.opcode] + flags.text(value.flags))
        if value.opcode == op.DSO_LOCAL_EQUIVALENT or value.opcode == op.NO_CFI:
            self.out.append(ord(" "))
            self.operand(value.operands[0])
            return
        self.out.write(f" inrange({value.in_range}) (" if value.in_range else " (")
        if value.opcode == op.GETELEMENTPTR:
            self.type(value.element_type)
            self.comma()
        self._constants(value.operands)
        if op.is_cast(value.opcode):
            self.out.write(" to ")
            self.type(value.type)
        self.out.append(ord(")"))

    def _block_address(self, value: BlockAddress) -> None:
        if self.defers_addresses:
            self._leave_hole(value)
            self.deferred_addresses.append(value)
            return
        block = value.block
        if block is None:
            self.out.write(f"inttoptr (i32 1 to {value.type.text})")
            return
        if not block.name and value.function is not self.numbered_function:
            value.function.number_values()
            self.numbered_function = value.function
        self.out.write("blockaddress(")
        self._global(value.function)
        self.comma()
        self.operand(block)
        self.out.append(ord(")"))

    def attachments(self, attachment: Attachment | None, separator: str) -> None:
        while attachment is not None:
            self.out.write(separator)
            if attachment.printer is self._kinds:
                self.out.write(attachment.text)
            else:
                self._new_attachment(attachment)
            attachment = attachment.next

    def _new_attachment(self, attachment: Attachment) -> None:
        kind = self._kinds.get(attachment.kind)
        if kind is None:
            kind = self._kinds[attachment.kind] = f"!{spell_metadata_name(attachment.kind)} "
        if is_inline(attachment.node):
            self.out.write(kind)
            self.node_body(attachment.node)
        else:
            attachment.printer = self._kinds
            attachment.text = f"{kind}!{self.nodes.number(attachment.node)}"
            self.out.write(attachment.text)

    def metadata(self, item: Metadata | None) -> None:
        if isinstance(item, MetadataNode):
            if item.kind and is_inline(item):
                self.node_body(item)
            else:
                self.out.append(ord("!"))
                self.digits(self.nodes.number(item))
        elif isinstance(item, MetadataLiteral):
            self.out.write(item.text)
        elif isinstance(item, MetadataString):
            self.out.append(ord("!"))
            self.out.write(quote(item.text))
        elif isinstance(item, ValueMetadata):
            self.typed(item.value)
        else:
            self.out.write("null")

    def node_body(self, node: MetadataNode) -> None:
        out = self.out
        specialized = node.kind != "" and node.kind != "{}"
        if specialized:
            out.append(ord("!"))
            out.write(node.kind)
            out.append(ord("("))
        else:
            out.write("{" if node.kind else "!{")
        fields = node.fields
        index: i64 = 0
        for operand in node.operands:
            if index:
                self.comma()
            if fields:
                out.write(fields[index])
                out.append(ord(":"))
                out.append(ord(" "))
            if fields and isinstance(operand, MetadataString) and holds_string(node.kind, fields[index]):
                out.write(quote(operand.text))
            else:
                self.metadata(operand)
            index += 1
        out.append(ord(")") if specialized else ord("}"))


def _integer_text(value: ConstantInt) -> str:
    if value.type.width == 1:
        return "true" if value.value else "false"
    return decimal_text(value.signed)
