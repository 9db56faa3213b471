"""Checks of what callers of the public API pass in. No `public.py` is compiled, so errors are alike in both builds."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TypeVar

from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir.block import Block
from qedopt.ir.constants import BlockAddress, Constant
from qedopt.ir.function import Function
from qedopt.ir.globals import GlobalValue
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Argument, Value

T = TypeVar("T")
V = TypeVar("V", bound=Value)


def expect(thing: object, kind: type[T]) -> T:
    if not isinstance(thing, kind):
        raise TypeError(f"expected {kind.__name__}, not {type(thing).__name__}")
    return thing


def live(thing: object, kind: type[V]) -> V:
    """A value of that class that is still in its module."""
    value = expect(thing, kind)
    home = value.block if isinstance(value, Instruction) else value
    if isinstance(home, Block) and not home.is_attached:
        raise ValueError(f"{_describe(value)} has been erased")
    owner = function_of(value) or value
    if isinstance(owner, GlobalValue) and owner.name and owner.module.symbols.get(owner.name) is not owner:
        raise ValueError(f"@{owner.name} has been removed from its module, or renamed")
    return value


def defined(thing: object) -> Function:
    function = live(thing, Function)
    if function.is_declaration:
        raise ValueError(f"@{function.name} has no body")
    return function


def function_of(value: Value) -> Function | None:
    return value.function if isinstance(value, (Instruction, Block, Argument)) else None


def usable_in(function: Function, thing: object, kind: type[V]) -> V:
    """A live value that belongs to this function, to its module, or to nothing."""
    value = live(thing, kind)
    owner = function_of(value)
    if owner is not None and owner is not function:
        where = "another module" if owner.module is not function.module else f"@{owner.name}"
        raise ValueError(f"{_describe(value)} belongs to {where}, not to this @{function.name}")
    anchor = (
        value.function if isinstance(value, BlockAddress) else value.anchor if isinstance(value, Constant) else None
    )
    if anchor is not None and anchor.module is not function.module:
        raise ValueError(f"@{anchor.name} belongs to another module")
    return value


def together(*values: Value) -> None:
    """They are live, and no two are in different functions."""
    owners = [function_of(live(value, Value)) for value in values]
    function = next((owner for owner in owners if owner is not None), None)
    if function is not None:
        for value in values:
            usable_in(function, value, Value)


def named(name: object, table: Mapping[str, T], what: str) -> T:
    """The entry of a table for a word of the IR, such as `slt`."""
    word = expect(name, str)
    if word not in table:
        raise ValueError(f"{word!r} is not {what}; choose from {', '.join(table)}")
    return table[word]


def flag_bits(words: object, opcode: int) -> int:
    """The bits for flags spelled as in the IR: "nuw nsw"."""
    allowed = {name: bits for name, bits in fl.BY_NAME.items() if bits & ~fl.allowed(opcode) == 0}
    bits = 0
    for word in expect(words, str).split():
        if not allowed:
            raise ValueError(f"{op.NAMES[opcode]} has no flags")
        bits |= named(word, allowed, f"a flag of {op.NAMES[opcode]}")
    return bits


def _describe(value: Value) -> str:
    return f"%{value.name}" if value.name else f"the {type(value).__name__.lower()}"
