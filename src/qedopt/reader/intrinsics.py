"""Declares intrinsics under their proper names, and in the places where opt puts them.

After the functions that are written out come those called without a declaration, by name, and then the renamed ones.
"""

from __future__ import annotations

from typing import final

from qedopt.ir import intrinsic_signatures
from qedopt.ir.errors import InvalidIRError
from qedopt.ir.function import Function
from qedopt.ir.module import Module
from qedopt.ir.types import Type
from qedopt.reader.upgrades import current_stem, is_debug_intrinsic, upgrade_declaration
from qedopt.reader.words import Word


@final
class IntrinsicDeclarer:
    def __init__(self, module: Module) -> None:
        self.module = module
        self._renamed: list[tuple[Word, Function, str, Type]] = []
        self.written_count = 0
        self._placed: set[Function] = set()
        # The names by which undeclared intrinsics were first called, in order.
        self._implicit_names: list[str] = []
        self._implicit: dict[tuple[str, Type], Function] = {}

    def declare(self, word: Word, written: Function) -> bool:
        """Take over a declaration, if it is one of an intrinsic in the table."""
        if is_debug_intrinsic(written.name):
            return True
        stem = current_stem(written.name)
        if not stem:
            return False
        signature = upgrade_declaration(stem, written.value_type)
        name = intrinsic_signatures.full_name(stem, signature, self.module.layout)
        if name is None:
            return False
        word.global_value = written
        if name == written.name and signature is written.value_type:
            written.attributes = intrinsic_signatures.attributes(stem, signature)
            self.module.add(written)
        else:
            self._renamed.append((word, written, stem, signature))
        return True

    def finish_top_level(self) -> None:
        self.written_count = len(self.module.functions)
        self._placed = set(self.module.functions)
        for word, written, stem, signature in self._renamed:
            declared = self.module.intrinsic(stem, signature)
            declared.position = written.position
            word.global_value = declared

    def declare_for_call(self, name: str, signature: Type, position: int) -> Function:
        """The callee of a call to an intrinsic that has no declaration."""
        found = self._implicit.get((name, signature))
        if found is None:
            found = self._make(name, signature, position)
            self._implicit[name, signature] = found
        return found

    def _make(self, name: str, signature: Type, position: int) -> Function:
        module = self.module
        if is_debug_intrinsic(name):
            return Function(module, name, signature)
        stem = current_stem(name)
        if stem and intrinsic_signatures.full_name(stem, signature, module.layout) is None:
            raise InvalidIRError(f"llvm.{stem} cannot have the type '{signature}'", position)
        if not stem and not intrinsic_signatures.is_target_specific(name):
            raise InvalidIRError(f"there is no intrinsic '@{name}'", position)
        made = module.intrinsic(stem, signature) if stem else module.symbols.get(name)
        if not isinstance(made, Function):
            made = Function(module, name, signature, module.layout.program_address_space)
            module.add(made)
        if made not in self._placed:
            self._placed.add(made)
            made.position = position
            rank = len([other for other in self._implicit_names if other < name])
            self._implicit_names.append(name)
            module.functions.remove(made)
            module.functions.insert(self.written_count + rank, made)
        return made
