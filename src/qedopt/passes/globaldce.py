"""globaldce: deletes the functions, variables and aliases that nothing outside the module can reach."""

from __future__ import annotations

from typing import final

from qedopt.analysis.references import add_block_mentions, add_mentions, add_outer_mentions
from qedopt.ir import constants
from qedopt.ir.constants import Constant
from qedopt.ir.function import Function
from qedopt.ir.globals import Comdat, GlobalAlias, GlobalValue, GlobalVariable
from qedopt.ir.module import Module
from qedopt.passes.context import PassContext


@final
class _Search:
    """It stops as soon as every global is reached, which may spare it most of a large body."""

    def __init__(self, module: Module) -> None:
        everything = module.globals()
        self.unreached = set(everything)
        self._pending: list[GlobalValue] = []
        self._groups: dict[Comdat, list[GlobalValue]] = {}
        known: dict[GlobalValue, Comdat | None] = {}
        for value in everything:
            comdat = _comdat_of(value, known) if isinstance(value, GlobalAlias) else value.comdat
            if comdat is not None:
                self._groups.setdefault(comdat, []).append(value)
        self._reach([value for value in everything if not value.is_discardable and not _is_declaration(value)])
        self._reach(pinned(module))
        while self._pending and self.unreached:
            self._follow(self._pending.pop())

    def _reach(self, values: list[GlobalValue]) -> None:
        for value in values:
            if value in self.unreached:
                self.unreached.remove(value)
                self._pending.append(value)

    def _follow(self, value: GlobalValue) -> None:
        # The linker keeps or drops a comdat whole.
        found = [] if value.comdat is None else self._groups.pop(value.comdat, [])
        add_outer_mentions(value, found)
        self._reach(found)
        block = value.first_block if isinstance(value, Function) else None
        while block is not None and self.unreached:
            found.clear()
            add_block_mentions(block, found)
            self._reach(found)
            block = block.next


def run(module: Module, context: PassContext) -> bool:
    dead = _Search(module).unreached
    if dead:
        context.count("globals deleted", len(dead))
        delete_globals(module, dead)
    return len(dead) > 0


def _comdat_of(alias: GlobalAlias, known: dict[GlobalValue, Comdat | None]) -> Comdat | None:
    """An alias that other files can name is a symbol of the comdat that its target lies in.

    `known` has the answers for the aliases passed so far, so that a chain is walked once.
    """
    pending: list[GlobalValue] = [] if alias.is_local else [alias]
    passed: list[GlobalValue] = []
    found: Comdat | None = None
    while pending and found is None:
        value = pending.pop()
        found = value.comdat or known.get(value)
        if isinstance(value, GlobalAlias) and not value.is_ifunc and value not in known:
            known[value] = None
            passed.append(value)
            add_mentions(value.target, pending)
    for value in passed:
        known[value] = found
    return found


def _is_declaration(value: GlobalValue) -> bool:
    if isinstance(value, Function):
        return value.is_declaration
    return isinstance(value, GlobalVariable) and value.initializer is None


def pinned(module: Module) -> list[GlobalValue]:
    """The globals in metadata that, unlike debug info, may mean something to a back end."""
    found: list[GlobalValue] = []
    for constant in module.constants_in_tuples:
        add_mentions(constant, found)
    return found


def free_name(value: GlobalValue) -> None:
    """From now on, a pass that adds a call of a library function with this name declares it anew."""
    symbols = value.module.symbols
    if symbols.get(value.name) is value:
        del symbols[value.name]


def delete_globals(module: Module, dead: set[GlobalValue]) -> None:
    """Debug info that mentions one of them gets poison."""
    for watcher in module.watchers:
        found: list[GlobalValue] = []
        add_mentions(watcher.value if isinstance(watcher.value, Constant) else None, found)
        if not dead.isdisjoint(found):
            watcher.value = constants.poison(watcher.value.type)
    for value in dead:
        free_name(value)
        if isinstance(value, Function):
            value.release_body()
            value.is_declaration = True
    module.functions = [function for function in module.functions if function not in dead]
    module.variables = [variable for variable in module.variables if variable not in dead]
    module.aliases = [alias for alias in module.aliases if alias not in dead]
