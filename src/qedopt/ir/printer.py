"""Prints IR as opt does."""

from __future__ import annotations

from typing import Final, final

from qedopt.ir.attributes import AttributeSet
from qedopt.ir.block import Block
from qedopt.ir.constants import BlockAddress, ConstantAggregate, ConstantExpression
from qedopt.ir.function import Function
from qedopt.ir.globals import GlobalAlias, GlobalValue, GlobalVariable
from qedopt.ir.instruction import Instruction
from qedopt.ir.metadata import entries
from qedopt.ir.module import Module
from qedopt.ir.names import quote, spell, spell_metadata_name
from qedopt.ir.printing.globals import write_alias, write_block, write_function, write_variable
from qedopt.ir.printing.instructions import write_instruction
from qedopt.ir.printing.writer import Text, Writer
from qedopt.ir.types import Type
from qedopt.ir.values import Argument, Value

# Copies of a short piece are made in memory that is already in use.
_PIECE_LENGTH: Final = 30_000


@final
class _Groups:
    """Numbers the attribute groups."""

    def __init__(self) -> None:
        self.numbers: dict[str, str] = {}
        self.sets: list[AttributeSet] = []

    def number(self, attributes: AttributeSet) -> str:
        number = self.numbers.get(attributes.text)
        if number is None:
            number = str(len(self.sets))
            self.numbers[attributes.text] = number
            self.sets.append(attributes)
        return number

    def fill(self, text: Text, writer: Writer) -> str:
        pieces: list[str] = []
        start = 0
        for index, offset in enumerate(text.offsets):
            pieces.append(text.text[start:offset])
            hole = text.holes[index]
            if isinstance(hole, AttributeSet):
                pieces.append(self.number(hole))
            else:
                writer.operand(hole)
                pieces.append(writer.take().text)
            start = offset
        pieces.append(text.text[start:])
        return "".join(pieces)


def _in_group(attributes: AttributeSet) -> str:
    return " ".join([f"{a.name}={a.number}" if a.name in ("align", "alignstack") else a.text for a in attributes.items])


def _definition_order(struct: Type) -> tuple[bool, int]:
    """Numbered structs come first."""
    return (False, int(struct.name)) if struct.text[1:].isdigit() else (True, 0)


def _addresses_in_metadata(module: Module) -> list[BlockAddress]:
    writer = Writer()
    writer.defers_addresses = True
    for watcher in module.watchers:
        if watcher.record is None and isinstance(watcher.value, (BlockAddress, ConstantExpression, ConstantAggregate)):
            writer.operand(watcher.value)
    return writer.deferred_addresses


@final
class ModulePrinter:
    """Takes the functions one by one, in order, so that each body can be freed once it is printed.

    All else is printed at the end, since a pass may add globals and declarations.
    """

    def __init__(self, module: Module) -> None:
        self.module = module
        self.writer = Writer()
        self.writer.defers_addresses = True
        self.functions: list[Text] = []
        self._indices: dict[Function, int] = {}
        # The addresses of blocks that stand after the end of their function.
        self._late_addresses: list[BlockAddress] = []
        for variable in module.variables:
            self.writer.note_type(variable.value_type)
            for attachment in entries(variable.attachments):
                self.writer.nodes.number(attachment.node)
        for nodes in module.named_metadata.values():
            for node in nodes:
                self.writer.nodes.number(node)

    def add_function(self, function: Function) -> None:
        self.functions.append(self._function_text(function))
        addresses = self.writer.deferred_addresses
        while addresses:
            address = addresses.pop()
            if address.function in self._indices:
                self._late_addresses.append(address)
        self._indices[function] = len(self.functions) - 1

    def _function_text(self, function: Function) -> Text:
        self.writer.write("\n")
        write_function(self.writer, function)
        return self.writer.take()

    def finish(self) -> list[str]:
        """The text of the module, in pieces. All of them are ASCII."""
        named = self._name_late_blocks()
        pieces = self._pieces()
        for block in named:
            block.name = ""
        return pieces

    def _name_late_blocks(self) -> list[Block]:
        """opt cannot read the number of a block once its function has ended, so such a block borrows a name.

        The function is printed again: one whose blocks have addresses is still in memory.
        """
        named: list[Block] = []
        taken: dict[Function, set[str]] = {}
        for address in self._late_addresses + _addresses_in_metadata(self.module):
            block = address.block
            if block is not None and not block.name and block.function in self._indices:
                function = block.function
                if function not in taken:
                    values: list[Value] = [*function.arguments, *function.blocks, *function.instructions]
                    taken[function] = {value.name for value in values}
                name = f"bb{block.number}"
                while name in taken[function]:
                    name += "_"
                block.name = name
                named.append(block)
        for function in taken:
            self.functions[self._indices[function]] = self._function_text(function)
        return named

    def _pieces(self) -> list[str]:
        module = self.module
        self.writer.defers_addresses = False
        groups = _Groups()
        for attributes in [v.attributes for v in module.variables] + [f.attributes.function for f in module.functions]:
            if attributes.items:
                groups.number(attributes)
        pieces = ["", groups.fill(self._globals(), self.writer)]
        self.functions.reverse()
        while self.functions:
            pieces.append(groups.fill(self.functions.pop(), self.writer))
        if groups.sets:
            pieces.append("\n")
        for number, attributes in enumerate(groups.sets):
            for type in attributes.types:
                self.writer.note_type(type)
            pieces.append(f"attributes #{number} = {{ {_in_group(attributes)} }}\n")
        self._add_metadata(pieces)
        pieces[0] = self._preamble()
        return pieces

    def _preamble(self) -> str:
        module = self.module
        lines = [f"; ModuleID = '{quote(module.name)[1:-1]}'"]
        if module.source_filename:
            lines.append(f"source_filename = {quote(module.source_filename)}")
        if module.layout.text:
            lines.append(f"target datalayout = {quote(module.layout.text)}")
        if module.triple:
            lines.append(f"target triple = {quote(module.triple)}")
        if module.assembly:
            lines += ["", *[f"module asm {quote(line)}" for line in module.assembly]]
        structs = sorted(self.writer.structs, key=_definition_order)
        if structs:
            lines += ["", *[f"{struct.text} = type {struct.body_text()}" for struct in structs]]
        owners: list[GlobalValue] = [*module.functions, *module.variables]
        for comdat in dict.fromkeys([owner.comdat for owner in owners]):
            if comdat is not None:
                lines += ["", f"${spell(comdat.name)} = comdat {comdat.selection}"]
        return "\n".join(lines) + "\n"

    def _globals(self) -> Text:
        writer = self.writer
        writer.write("\n" if self.module.variables else "")
        for variable in self.module.variables:
            write_variable(writer, variable)
        for is_ifunc in (False, True):
            aliases = [alias for alias in self.module.aliases if alias.is_ifunc == is_ifunc]
            writer.write("\n" if aliases else "")
            for alias in aliases:
                write_alias(writer, alias)
        return writer.take()

    def _add_metadata(self, pieces: list[str]) -> None:
        writer = self.writer
        writer.write("\n" if self.module.named_metadata else "")
        for name, nodes in self.module.named_metadata.items():
            writer.write(f"!{spell_metadata_name(name)} = !{{")
            for index, node in enumerate(nodes):
                writer.write(", " if index else "")
                writer.metadata(node)
            writer.write("}\n")
        writer.write("\n" if writer.nodes.nodes else "")
        for node in writer.nodes.nodes:
            writer.metadata(node)
            writer.write(" = distinct " if node.distinct else " = ")
            writer.node_body(node)
            writer.write("\n")
            if len(writer.out) > _PIECE_LENGTH:
                pieces.append(writer.take().text)
        pieces.append(writer.take().text)


def module_pieces(module: Module) -> list[str]:
    printer = ModulePrinter(module)
    for function in module.functions:
        printer.add_function(function)
    return printer.finish()


def module_text(module: Module) -> str:
    return "".join(module_pieces(module))


def _number_surroundings(value: Value) -> None:
    if isinstance(value, (Instruction, Block, Argument)):
        value.function.number_values()


def operand_text(value: Value) -> str:
    """As it stands in an instruction, without its type: `%x`, `7`, `@f`. This numbers its whole function."""
    _number_surroundings(value)
    return numbered_operand_text(value)


def numbered_operand_text(value: Value) -> str:
    """With the number that `Function.number_values` last gave."""
    writer = Writer()
    writer.operand(value)
    return writer.take().text


def instruction_text(instruction: Instruction) -> str:
    """With the numbers that `Function.number_values` last gave. Metadata and groups are numbered from 0."""
    writer = Writer()
    write_instruction(writer, instruction)
    return _Groups().fill(writer.take(), writer)


def value_text(value: Value) -> str:
    """The definition of a value, or for a constant or an argument its type and itself."""
    if isinstance(value, Instruction) and not value.is_attached and not len(value.inputs):
        return f"erased {value.opcode_name}" + (f" %{value.name}" if value.name else "")
    _number_surroundings(value)
    writer = Writer()
    if isinstance(value, Instruction):
        write_instruction(writer, value)
    elif isinstance(value, Function):
        write_function(writer, value)
    elif isinstance(value, Block):
        write_block(writer, value)
    elif isinstance(value, GlobalVariable):
        write_variable(writer, value)
    elif isinstance(value, GlobalAlias):
        write_alias(writer, value)
    else:
        writer.typed(value)
    return _Groups().fill(writer.take(), writer).strip("\n")
