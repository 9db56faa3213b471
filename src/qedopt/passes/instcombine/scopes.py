"""Declarations of `noalias` scopes that keep no two accesses apart. Inlined Rust and C++ are full of them."""

from __future__ import annotations

from qedopt.ir.function import Function
from qedopt.ir.instruction import Instruction
from qedopt.ir.metadata import Metadata, MetadataNode, MetadataString, MetadataValue


def scopes_at_work(function: Function) -> set[object]:
    """Those that one access is in, and one stays out of."""
    entered: set[object] = set()
    avoided: set[object] = set()
    for instruction in function.instructions:
        if instruction.attachments is not None:
            _add_scopes(instruction.metadata("alias.scope"), entered)
            _add_scopes(instruction.metadata("noalias"), avoided)
    return entered & avoided


def declares_one_of(declaration: Instruction, scopes: set[object]) -> bool:
    declared: set[object] = set()
    operand = declaration.inputs[0]
    if isinstance(operand, MetadataValue):
        _add_scopes(operand.metadata, declared)
    return not declared.isdisjoint(scopes)


def _add_scopes(listed: Metadata | None, found: set[object]) -> None:
    if isinstance(listed, MetadataNode):
        for scope in listed.operands:
            # The reader does not merge nodes that are spelled alike, so a scope with a name is known by that.
            name = scope.operands[0] if isinstance(scope, MetadataNode) and scope.operands else None
            found.add(name.text if isinstance(name, MetadataString) else scope)
