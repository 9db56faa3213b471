"""The decision tree, which narrows the rules to the few whose shape an instruction has.

A branch grows when an instruction first takes it, so a run pays only for the shapes in its input.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Final, cast, final

from librt.strings import BytesWriter, read_i32_le, write_i32_le
from librt.vecs import append, vec
from mypy_extensions import i32, i64

from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value
from qedopt.rewrite import shapes
from qedopt.rewrite.syntax import Rule

# A table has entries of two numbers. Each form has one for each test that it asks, in order, with the key that it
# wants. Then comes `_DONE`, with the number of the form. A cursor is the offset of a form's next entry.
_DONE: Final = 1 << 30
_SECOND: Final = 4
_ENTRY_SIZE: Final = 8
_NO_KEY: Final = 1 << 40


@final
class Form:
    """A rule, commuted in one way."""

    def __init__(self, rule: Rule, swaps: int) -> None:
        self.rule = rule
        self.swaps = swaps


def forms_of(rule: Rule) -> list[Form]:
    return [Form(rule, swaps) for swaps in shapes.commutations(rule)]


def table_of(forms: list[Form]) -> bytes:
    table = BytesWriter()
    for number, form in enumerate(forms):
        for test, key in [*sorted(shapes.shape_of(form.rule, form.swaps).items()), (_DONE, number)]:
            write_i32_le(table, test)
            write_i32_le(table, key)
    return table.getvalue()


@final
class Tree:
    """For the forms with one operation at the root. `form` makes one from its number, when a leaf first needs it."""

    def __init__(self, table: bytes, form: Callable[[int], Form]) -> None:
        self.table = table
        self.form = form
        # By a hash of their cursors. Most keys rule out the same forms as another key, and their branches meet again.
        self._nodes: dict[int, _Node] = {}
        cursors = vec[i32]()
        start: i64 = 0
        for offset in range(0, i64(len(table)), _ENTRY_SIZE):
            if read_i32_le(table, offset) == _DONE:
                cursors = append(cursors, i32(start))
                start = offset + _ENTRY_SIZE
        self._forms: list[Form | None] = [None] * len(cursors)
        self._scratch = cursors
        self._root = self._node(len(cursors))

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

    def _grow(self, node: _Node, key: i64) -> _Node:
        table = self.table
        survivors = self._scratch
        count: i64 = 0
        for cursor in node.cursors:
            if i64(read_i32_le(table, i64(cursor))) == node.test:
                if not shapes.accepts(node.aspect, i64(read_i32_le(table, i64(cursor) + _SECOND)), key):
                    continue
                cursor += _ENTRY_SIZE
            survivors[count] = cursor
            count += 1
        branch = self._node(count)
        node.keys = append(node.keys, key)
        node.branches.append(branch)
        return branch

    def _node(self, count: i64) -> _Node:
        """For the first cursors of `_scratch`."""
        cursors = self._scratch
        hash: i64 = 0
        for index in range(count):
            hash = (hash * 1000003 + i64(cursors[index]) + 1) & 0xFFFFFFFFFF
        node = self._nodes.get(hash)
        if node is not None and node.has_cursors(cursors, count):
            return node
        test: i64 = _DONE
        for index in range(count):
            test = min(test, i64(read_i32_le(self.table, i64(cursors[index]))))
        node = self._nodes[hash] = _Node(cursors[:count], test)
        if test == _DONE:
            for cursor in node.cursors:
                number = i64(read_i32_le(self.table, i64(cursor) + _SECOND))
                form = self._forms[number] = self._forms[number] or self.form(number)
                node.forms.append(form)
        return node


@final
class _Node:
    """The forms that are still possible, and the first test that one of them asks. A leaf has the path 0."""

    def __init__(self, cursors: vec[i32], test: i64) -> None:
        self.path: i64 = 0 if test == _DONE else shapes.path_of(test)
        self.aspect: i64 = shapes.aspect_of(test)
        # The way that the last instruction went, which the next is likely to go too.
        self.last_key: i64 = _NO_KEY
        self.forms: list[Form] = []
        self.keys = vec[i64]()
        self.branches: list[_Node] = []
        self.cursors = cursors
        self.test = test
        self.last_branch = self

    def has_cursors(self, cursors: vec[i32], count: i64) -> bool:
        ours = self.cursors
        if len(ours) != count:
            return False
        for index in range(count):
            if ours[index] != cursors[index]:
                return False
        return True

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
