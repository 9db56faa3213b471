"""Modules."""

from __future__ import annotations

import sys
from typing import Any, final

from qedopt.ir import intrinsic_signatures
from qedopt.ir.constants import Constant
from qedopt.ir.function import Function
from qedopt.ir.globals import Comdat, GlobalAlias, GlobalValue, GlobalVariable
from qedopt.ir.layout import DataLayout
from qedopt.ir.metadata import MetadataNode, ValueMetadata
from qedopt.ir.names import abridged, without_sigil
from qedopt.ir.types import Type


@final
class Module:
    def __init__(self, name: str = "<string>") -> None:
        # The path that it was read from.
        self.name = name
        self.source_filename = name
        self.layout = DataLayout("")
        self.triple = ""
        self.assembly: list[str] = []
        self.comdats: dict[str, Comdat] = {}
        self.variables: list[GlobalVariable] = []
        self.aliases: list[GlobalAlias] = []
        self.functions: list[Function] = []
        self.symbols: dict[str, GlobalValue] = {}
        # The understood intrinsics that it has ever declared.
        self.intrinsics: set[int] = set()
        self.named_metadata: dict[str, list[MetadataNode]] = {}
        # The metadata that mentions globals, and the constants among it that stand in plain tuples.
        self.watchers: list[ValueMetadata] = []
        self.constants_in_tuples: list[Constant] = []
        # The text that positions point into.
        self.source = b""
        # Whether an `nsz` zero has the sign that suits the optimizer (--nsz=loose), or either sign.
        self.loose_nsz = False

    def function(self, name: str) -> Function:
        found = self.symbols.get(without_sigil(name, "@"))
        if not isinstance(found, Function):
            raise KeyError(f"the module has no function @{name.removeprefix('@')}")
        return found

    def globals(self) -> list[GlobalValue]:
        return [*self.variables, *self.aliases, *self.functions]

    def flag(self, name: str) -> int:
        """The number that a module flag holds, or 0."""
        for node in self.named_metadata.get("llvm.module.flags", []):
            number = node.integer(2) if node.string(1) == name else None
            if number is not None:
                return number.value
        return 0

    def add(self, value: GlobalValue) -> None:
        """Append a global. If its name is taken, it gets a suffix."""
        if value.name:
            stem = value.name
            suffix = 0
            while value.name in self.symbols:
                suffix += 1
                value.name = f"{stem}.{suffix}"
            self.symbols[value.name] = value
        if isinstance(value, Function):
            self.functions.append(value)
        elif isinstance(value, GlobalVariable):
            self.variables.append(value)
        elif isinstance(value, GlobalAlias):
            self.aliases.append(value)

    def intrinsic(self, stem: str, signature: Type) -> Function:
        """The declaration of an intrinsic such as `umax` at this signature, added if it is not there yet."""
        name = intrinsic_signatures.full_name(stem, signature, self.layout)
        if name is None:
            raise TypeError(f"llvm.{stem} cannot have the type {signature}")
        found = self.symbols.get(name)
        if isinstance(found, Function):
            return found
        made = Function(self, name, signature, self.layout.program_address_space)
        made.attributes = intrinsic_signatures.attributes(stem, signature)
        self.add(made)
        return made

    def __str__(self) -> str:
        from qedopt.ir.printer import module_text

        return module_text(self)

    def __repr__(self) -> str:
        return f"<Module {self.name}: {len(self.functions)} functions, {len(self.variables)} variables>"

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        """For IPython and notebooks."""
        printer.text(abridged(str(self)))

    def __reduce__(self) -> tuple[object, tuple[str, str]]:
        """A copy or a pickle goes by way of the text, and so shares nothing."""
        return sys.modules["qedopt"].parse, (str(self), self.name)
