"""The decision tree, which narrows the rules to the few whose shape an instruction has.

A branch grows when an instruction first takes it, so a run pays only for the shapes in its input.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Final, cast, final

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
_NO_KEY: Final = 1 << 40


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
        # Most keys rule out nothing, or the same forms as another key, and their branches meet again.
        self._nodes: dict[tuple[int, int], _Node] = {}
        self._forms: list[Form | None] = [None] * count
        self._known_survivors: dict[tuple[int, int], int] = {}
        self._asking = [row[1] for row in table]
        self._root = self._node(mask(count), 0)

    def candidates(self, root: Instruction) -> list[Form]:
        """In their order of priority."""
        node = self._root
        while node.path:
            key = node.key(root)
            if key == node.last_key:
                node = node.last_branch
                continue
            keys = node.keys
            index: i64 = 0
            while index < len(keys) and keys[index] != key:
                index += 1
            branch = node.branches[index] if index < len(keys) else self._grow(node, key)
            node.last_key = key
            node.last_branch = branch
            node = branch
        return node.forms

    def _node(self, possible: int, row: int) -> _Node:
        node = self._nodes.get((possible, row))
        if node is not None:
            return node
        if row == len(self.table):
            node = self._leaf(possible)
        elif self._asking[row] & possible:
            node = _Node(possible, row, self.table[row][0])
        else:
            following = row + 1
            while following < len(self.table) and not self._asking[following] & possible:
                following += 1
            node = self._node(possible, following)
        self._nodes[possible, row] = node
        return node

    def _leaf(self, possible: int) -> _Node:
        leaf = _Node(0, 0, 0)
        while possible:
            number = possible.bit_length() - 1
            form = self._forms[number] or self.form(number)
            self._forms[number] = form
            leaf.forms.append(form)
            possible ^= 1 << number
        leaf.forms.reverse()
        return leaf

    def _survivors(self, row: int, key: int) -> int:
        """The forms that a test lets through when it gives this key."""
        survivors = self._known_survivors.get((row, key), -1)
        if survivors < 0:
            test, asking, by_key = self.table[row]
            survivors = mask(len(self._forms)) ^ asking
            for wanted, forms in by_key.items():
                if shapes.accepts(test, wanted, key):
                    survivors |= forms
            self._known_survivors[row, key] = survivors
        return survivors

    def _grow(self, node: _Node, key: int) -> _Node:
        branch = self._node(node.possible & self._survivors(node.row, key), node.row + 1)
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
        # The way that the last instruction went, which the next is likely to go too.
        self.last_key: i64 = _NO_KEY
        self.last_branch = self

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
