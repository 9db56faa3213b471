"""The forms that a pattern can take, one for each way of commuting it, as the decision tree sees them.

A shape maps paths to what must be there. The root is path 1; below path p, operand i is 4p + i and the predicate
4p + 3. What must be there is an operation, a predicate, or one of the kinds of constant below.
"""

from __future__ import annotations

from typing import Final

from qedopt.domains import predicates
from qedopt.ir.constants import ConstantAggregate, ConstantFloat, ConstantInt, ConstantZero, Poison, Undef
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value
from qedopt.rewrite import operations, syntax, vocabulary
from qedopt.rewrite.syntax import Node, Rule

ROOT: Final = 1
PREDICATE: Final = 3
_MAX_PATH: Final = 4**4

# What a value is, if it is no instruction. A pattern asks for a set of these, as a negative number.
_ZERO: Final = 1
_ONE: Final = 2
_ALL_ONES: Final = 4
_TRUE: Final = 8
_OTHER_INTEGER: Final = 16
_FLOAT: Final = 32
_LANES: Final = 64
_NULL: Final = 128
_UNDEF: Final = 256
_POISON: Final = 512
_ANYTHING_ELSE: Final = 1024
_LITERALS: Final = {0: _ZERO, 1: _ONE | _TRUE, -1: _ALL_ONES | _TRUE}
_KEYWORDS: Final = {"null": _NULL, "undef": _UNDEF, "poison": _POISON}


def key_of(value: Value) -> int:
    if isinstance(value, Instruction):
        return value.operation
    if isinstance(value, ConstantInt):
        if value.signed == -1:
            return -_TRUE if value.type.width == 1 else -_ALL_ONES
        return -_ZERO if value.signed == 0 else -_ONE if value.signed == 1 else -_OTHER_INTEGER
    if isinstance(value, ConstantZero):
        return -_NULL
    if isinstance(value, ConstantFloat):
        return -_FLOAT
    if isinstance(value, ConstantAggregate):
        return -_LANES
    return -_UNDEF if isinstance(value, Undef) else -_POISON if isinstance(value, Poison) else -_ANYTHING_ELSE


def accepts(wanted: int, key: int) -> bool:
    return wanted == key if wanted >= 0 or key >= 0 else -wanted & -key != 0


def shape_of(rule: Rule, swaps: int) -> dict[int, int]:
    shape: dict[int, int] = {}
    _describe(rule.pattern, ROOT, swaps, shape)
    del shape[ROOT]
    return shape


def _describe(node: Node, path: int, swaps: int, shape: dict[int, int]) -> None:
    if node.kind == syntax.VALUE or path >= _MAX_PATH:
        return
    if node.kind != syntax.OPERATION:
        shape[path] = -_constant_kinds(node)
        return
    shape[path] = node.operation
    swapped = swaps >> node.slot & 1 == 1
    if node.predicate is not None and node.predicate.kind == syntax.PREDICATE:
        predicate = node.predicate.number
        shape[4 * path + PREDICATE] = predicates.swapped(predicate) if swapped else predicate
    for index, child in enumerate(node.children):
        _describe(child, 4 * path + (1 - index if swapped and index < 2 else index), swaps, shape)


def _constant_kinds(node: Node) -> int:
    if node.kind == syntax.KEYWORD:
        return _KEYWORDS[node.name]
    if node.kind == syntax.FLOAT:
        return _FLOAT | _LANES
    if node.kind == syntax.INTEGER:
        return _LITERALS.get(node.number, _OTHER_INTEGER | _ALL_ONES) | _LANES
    return _ZERO | _ONE | _ALL_ONES | _TRUE | _OTHER_INTEGER | _FLOAT | _LANES


def commutations(rule: Rule) -> list[int]:
    """Each way of commuting the pattern that can match something new, as a bit for each swapped slot."""
    ways = [0]
    for node in rule.slots:
        if node.kind == syntax.OPERATION and operations.commutes(node.operation) and _order_matters(rule, node):
            ways += [way | 1 << node.slot for way in ways]
    return ways


def _order_matters(rule: Rule, node: Node) -> bool:
    left = node.children[0]
    right = node.children[1]
    if right.is_constant() and not left.is_constant():
        # instcombine puts constants on the right before it looks at their users, and at the root before any rule.
        return node is rule.pattern and not rule.creates_instructions
    if left.kind != syntax.VALUE or right.kind != syntax.VALUE:
        return True
    if left.slot == right.slot:
        return node.predicate is not None
    if node.predicate is not None and node.predicate.name not in ("eq", "ne"):
        return True
    if not left.binds or not right.binds:
        return True
    if any(not part.binds and part.slot in (left.slot, right.slot) for part in rule.pattern.walk()):
        return True
    condition = rule.condition
    return condition is not None and _spell(condition, -1, -1) != _spell(condition, left.slot, right.slot)


def _spell(node: Node, first: int, second: int) -> str:
    """A condition with two slots exchanged, spelled so that the order of symmetric operands does not show."""
    if node.kind == syntax.VALUE:
        return str(second if node.slot == first else first if node.slot == second else node.slot)
    parts = [_spell(child, first, second) for child in node.children]
    if node.kind == syntax.FUNCTION and vocabulary.is_symmetric(node.operation):
        parts.sort()
    return f"{node.name}:{node.number}({','.join(parts)})"
