"""globaldce: deletes the functions, variables and aliases that nothing outside the module can reach."""

from __future__ import annotations

from qedopt.analysis.references import add_mentions, mentions
from qedopt.ir import constants
from qedopt.ir.constants import Constant
from qedopt.ir.function import Function
from qedopt.ir.globals import Comdat, GlobalValue, GlobalVariable
from qedopt.ir.module import Module
from qedopt.passes.context import PassContext


def run(module: Module, context: PassContext) -> bool:
    everything = module.globals()
    groups: dict[Comdat, list[GlobalValue]] = {}
    for value in everything:
        if value.comdat is not None:
            groups.setdefault(value.comdat, []).append(value)
    pending = [value for value in everything if not value.is_discardable and not _is_declaration(value)]
    pending += pinned(module)
    live: set[GlobalValue] = set()
    while pending:
        value = pending.pop()
        if value not in live:
            live.add(value)
            pending += mentions(value)
            # The linker keeps or drops a comdat whole.
            if value.comdat is not None:
                pending += groups.pop(value.comdat, [])
    dead = {value for value in everything if value not in live}
    if dead:
        context.count("globals deleted", len(dead))
        delete_globals(module, dead)
    return len(dead) > 0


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


def delete_globals(module: Module, dead: set[GlobalValue]) -> None:
    """Debug info that mentions one of them gets poison."""
    for watcher in module.watchers:
        found: list[GlobalValue] = []
        add_mentions(watcher.value if isinstance(watcher.value, Constant) else None, found)
        if not dead.isdisjoint(found):
            watcher.value = constants.poison(watcher.value.type)
    for value in dead:
        module.symbols.pop(value.name, None)
        if isinstance(value, Function):
            value.release_body()
            value.is_declaration = True
    module.functions = [function for function in module.functions if function not in dead]
    module.variables = [variable for variable in module.variables if variable not in dead]
    module.aliases = [alias for alias in module.aliases if alias not in dead]
