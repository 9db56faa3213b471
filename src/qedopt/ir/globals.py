"""Global variables, aliases and comdats, and what they share with functions."""

from __future__ import annotations

from typing import TYPE_CHECKING, final

from qedopt.ir import types
from qedopt.ir.attributes import EMPTY
from qedopt.ir.constants import Constant
from qedopt.ir.metadata import Attachment
from qedopt.ir.types import Type

if TYPE_CHECKING:
    from qedopt.ir.module import Module


@final
class Comdat:
    def __init__(self, name: str, selection: str) -> None:
        self.name = name
        self.selection = selection


class GlobalValue(Constant):
    """Keywords are kept as they are spelled, and are empty for the default: `external` linkage is ""."""

    def __init__(self, module: Module, name: str, value_type: Type, address_space: int) -> None:
        super().__init__(types.pointer(address_space))
        self.name = name
        # Belongs to the printer: the name that it last saw, and how that is spelled.
        self.printed_name = ""
        self.spelling = ""
        self.module = module
        self.value_type = value_type
        self.linkage = ""
        self.dso_local = False
        self.visibility = ""
        self.dll_storage = ""
        self.thread_local = ""
        self.unnamed_addr = ""
        self.section = ""
        self.partition = ""
        self.comdat: Comdat | None = None
        self.align = 0
        self.attachments: Attachment | None = None
        self.position = -1
        self.derived: dict[object, Constant] = {}
        self.anchor = self

    @property
    def is_local(self) -> bool:
        return self.linkage == "internal" or self.linkage == "private"

    @property
    def is_discardable(self) -> bool:
        """May its definition go, if nothing in this module uses it?"""
        return self.is_local or self.linkage in ("linkonce", "linkonce_odr", "available_externally")

    @property
    def is_exact(self) -> bool:
        """Is this definition the very one that will run? Another copy of an inline function may be less optimized."""
        return not self.is_interposable and self.linkage not in ("linkonce_odr", "weak_odr", "available_externally")

    @property
    def is_interposable(self) -> bool:
        """May the linker or the loader put a different definition in its place?"""
        if self.linkage in ("weak", "linkonce", "common", "extern_weak"):
            return True
        stays_here = self.dso_local or self.is_local or self.visibility != ""
        return not stays_here and self.module.flag("SemanticInterposition") != 0


@final
class GlobalVariable(GlobalValue):
    def __init__(self, module: Module, name: str, value_type: Type, address_space: int = 0) -> None:
        super().__init__(module, name, value_type, address_space)
        self.initializer: Constant | None = None
        # `constant` rather than `global`.
        self.is_read_only = False
        self.externally_initialized = False
        self.code_model = ""
        self.sanitizers: list[str] = []
        self.attributes = EMPTY

    def definitive_initializer(self) -> Constant | None:
        """The initializer, if it is sure to be the one that the program starts with."""
        replaceable = self.is_interposable or self.externally_initialized or self.linkage == "appending"
        return None if replaceable else self.initializer


@final
class GlobalAlias(GlobalValue):
    """An alias, or an ifunc, whose `target` is its resolver."""

    def __init__(self, module: Module, name: str, value_type: Type, target: Constant, is_ifunc: bool) -> None:
        super().__init__(module, name, value_type, target.type.address_space)
        self.target = target
        self.is_ifunc = is_ifunc
