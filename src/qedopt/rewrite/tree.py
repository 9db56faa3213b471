"""The decision tree, which narrows the rules to the few whose shape an instruction has.

A branch grows when an instruction first takes it, so a run pays only for the shapes in its input.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import cast, final

from librt.vecs import append, vec
from mypy_extensions import i64

from qedopt.domains.bits import mask
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value
from qedopt.rewrite import shapes
from qedopt.rewrite.syntax import Rule

# A set of forms is an integer with a bit for each. This gives, for each test in order, the forms that ask it, and
# those again by the key that they want.
Table = list[tuple[int, int, dict[int, int]]]


@final
class Form:
    """A rule, commuted in one way."""

    def __init__(self, rule: Rule, swaps: int) -> None:
        self.rule = rule
        self.swaps = swaps


def forms_of(rule: Rule) -> list[Form]:
    return [Form(rule, swaps) for swaps in shapes.commutations(rule)]


def table_of(forms: list[Form]) -> Table:
    by_test: dict[int, dict[int, int]] = {}
    for number, form in enumerate(forms):
        for test, key in shapes.shape_of(form.rule, form.swaps).items():
            by_key = by_test.setdefault(test, {})
            by_key[key] = by_key.get(key, 0) | 1 << number
    return [(test, sum(by_test[test].values()), by_test[test]) for test in sorted(by_test)]


@final
class Tree:
    """For the forms with one operation at the root. `form` makes one from its number, when a leaf first needs it."""

    def __init__(self, count: int, table: Table, form: Callable[[int], Form]) -> None:
        self.table = table
        self.form = form
        self._root = self._node(mask(count), 0)

    def candidates(self, root: Instruction) -> list[Form]:
        """In their order of priority."""
        node = self._root
        while node.path:
            key = node.key(root)
            keys = node.keys
            index: i64 = 0
            while index < len(keys) and keys[index] != key:
                index += 1
            node = node.branches[index] if index < len(keys) else self._grow(node, key)
        return node.forms

    def _node(self, possible: int, row: int) -> _Node:
        while row < len(self.table) and self.table[row][1] & possible == 0:
            row += 1
        if row < len(self.table):
            return _Node(possible, row, self.table[row][0])
        leaf = _Node(0, row, 0)
        while possible:
            number = possible.bit_length() - 1
            leaf.forms.insert(0, self.form(number))
            possible ^= 1 << number
        return leaf

    def _grow(self, node: _Node, key: int) -> _Node:
        test, asking, by_key = self.table[node.row]
        for wanted, forms in by_key.items():
            if shapes.accepts(test, wanted, key):
                asking ^= forms
        branch = self._node(node.possible & ~asking, node.row + 1)
        node.keys = append(node.keys, key)
        node.branches.append(branch)
        return branch


@final
class _Node:
    """A test, and the forms that are still possible before it. A leaf has no test, and so the path 0."""

    def __init__(self, possible: int, row: int, test: int) -> None:
        self.possible = possible
        self.row = row
        self.path: i64 = shapes.path_of(test)
        self.aspect: i64 = shapes.aspect_of(test)
        self.keys = vec[i64]()
        self.branches: list[_Node] = []
        self.forms: list[Form] = []

    def key(self, root: Instruction) -> i64:
        found = _follow(root, self.path)
        aspect = self.aspect
        if aspect == shapes.KIND:
            return shapes.kind_key(found)
        if aspect >= shapes.SAME_AS:
            return 1 if found is _follow(root, aspect - shapes.SAME_AS) else 0
        if aspect == shapes.TYPE:
            return shapes.type_key(cast(Value, found).type)
        instruction = cast(Instruction, found)
        return instruction.predicate if aspect == shapes.PREDICATE else instruction.flags & shapes.TESTED_FLAGS


def _follow(root: Instruction, path: i64) -> object:
    """A form that asks about a path has already asked for an operation at each one above it."""
    if path == shapes.ROOT:
        return root
    parent = root if path >> 2 == shapes.ROOT else cast(Instruction, _follow(root, path >> 2))
    # As an object, the operand is spared a slow check that it is some kind of Value.
    return cast("list[object]", parent.operands)[path & 3]
