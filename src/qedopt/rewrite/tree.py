"""The decision tree, which narrows the rules to the few whose shape an instruction has.

A branch grows when an instruction first takes it, so a run pays only for the shapes in its input.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Final, cast, final

from librt.strings import BytesWriter, read_i32_le, write_i32_le
from librt.vecs import append, vec
from mypy_extensions import i32, i64, mypyc_attr

from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value
from qedopt.rewrite import shapes
from qedopt.rewrite.syntax import Rule

# A table has entries of two numbers. Each form has one for each test that it asks, in order, with the key that it
# wants. Then comes `_DONE`, with the number of the form. A cursor is the offset of a form's next entry.
_DONE: Final = 1 << 30
_SECOND: Final = 4
_ENTRY_SIZE: Final = 8
# A state is a node's number, followed by these many bits for its test. That of a leaf is 0.
_TEST_BITS: Final = 20
_TEST_MASK: Final = (1 << _TEST_BITS) - 1
_ABSENT: Final = -1


@final
@mypyc_attr(acyclic=True)
class Form:
    """A rule, commuted in one way."""

    def __init__(self, rule: Rule, swaps: int) -> None:
        self.rule = rule
        self.swaps = swaps
        # Most rules that are tried fail by their condition. If this is not None, it can be asked before matching.
        self.early_condition = rule.condition if swaps == 0 and shapes.is_flat(rule) else None
        self.same_undef = rule.same_undef


_NO_FORMS: Final = vec[Form]()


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
@mypyc_attr(acyclic=True)
class _Table:
    """Maps numbers below 2**40 to numbers. Unlike a dict it boxes neither, and a search reads one cache line."""

    def __init__(self) -> None:
        self._pairs = vec[i64]([_ABSENT] * 16)
        self._count: i64 = 0

    def get(self, key: i64) -> i64:
        """-1 if it is not there."""
        return self._pairs[self._slot(key) + 1]

    def put(self, key: i64, value: i64) -> None:
        self._count += 1
        old = self._pairs
        if 4 * self._count > len(old):
            self._pairs = vec[i64]([_ABSENT] * (2 * len(old)))
            for slot in range(0, i64(len(old)), 2):
                if old[slot] != _ABSENT:
                    self._store(old[slot], old[slot + 1])
        self._store(key, value)

    def _store(self, key: i64, value: i64) -> None:
        slot = self._slot(key)
        self._pairs[slot] = key
        self._pairs[slot + 1] = value

    def _slot(self, key: i64) -> i64:
        """Where the key is, or else where it would go."""
        pairs = self._pairs
        last: i64 = len(pairs) - 2
        slot = ((key >> _TEST_BITS) * 2654435761 + (key & _TEST_MASK) * 2246822519) >> 12 & last
        while pairs[slot] != key and pairs[slot] != _ABSENT:
            slot = slot + 2 & last
        return slot


@final
class Tree:
    """For the forms with one operation at the root. `form` makes one from its number, when a leaf first needs it."""

    def __init__(self, table: bytes, form: Callable[[int], Form]) -> None:
        # The tree of the rules that are tried after these.
        self.next: Tree | None = None
        self.table = table
        self.form = form
        # The cursors of each node: the forms that are still possible there. Node 0 has none.
        self._cursors = vec[vec[i32]]([vec[i32]()])
        self._leaves = vec[vec[Form]]([_NO_FORMS])
        # By a hash of the cursors. Most keys rule out the same forms as another key, and their branches meet again.
        self._states = _Table()
        # By a node's number with a key, the state that follows.
        self._branches = _Table()
        # The same for the first key that each node met, often its only one. These lie in the order of a walk.
        self._first_branches = vec[i64]([_ABSENT, 0])
        cursors = vec[i32]()
        start: i64 = 0
        for offset in range(0, i64(len(table)), _ENTRY_SIZE):
            if read_i32_le(table, offset) == _DONE:
                cursors = append(cursors, i32(start))
                start = offset + _ENTRY_SIZE
        self._forms: list[Form | None] = [None] * len(cursors)
        # Room for `_grow` to work in.
        self._survivors = cursors[:]
        self._root = self._state(cursors, len(cursors))

    def candidates(self, root: Instruction) -> vec[Form]:
        """In their order of priority."""
        state = self._root
        while state & _TEST_MASK:
            key = _key(root, state & _TEST_MASK)
            branch = state & ~_TEST_MASK | key & _TEST_MASK
            first = 2 * (state >> _TEST_BITS)
            if self._first_branches[first] == branch:
                state = self._first_branches[first + 1]
                continue
            following = self._branches.get(branch)
            state = following if following >= 0 else self._grow(state, key, branch)
        return self._leaves[state >> _TEST_BITS]

    def _grow(self, state: i64, key: i64, branch: i64) -> i64:
        table = self.table
        test = state & _TEST_MASK
        aspect = shapes.aspect_of(test)
        survivors = self._survivors
        count: i64 = 0
        for cursor in self._cursors[state >> _TEST_BITS]:
            if i64(read_i32_le(table, i64(cursor))) == test:
                if not shapes.accepts(aspect, i64(read_i32_le(table, i64(cursor) + _SECOND)), key):
                    continue
                cursor += _ENTRY_SIZE
            survivors[count] = cursor
            count += 1
        following = self._state(survivors, count)
        first = 2 * (state >> _TEST_BITS)
        if self._first_branches[first] == _ABSENT:
            self._first_branches[first] = branch
            self._first_branches[first + 1] = following
        else:
            self._branches.put(branch, following)
        return following

    def _state(self, cursors: vec[i32], count: i64) -> i64:
        """For the first `count` of the cursors."""
        if count == 0:
            return 0
        hash: i64 = 0
        for index in range(count):
            hash = (hash * 1000003 + i64(cursors[index]) + 1) & 0xFFFFFFFFFF
        state = self._states.get(hash)
        if state >= 0 and _starts_with(cursors, count, self._cursors[state >> _TEST_BITS]):
            return state
        test: i64 = _DONE
        for index in range(count):
            test = min(test, i64(read_i32_le(self.table, i64(cursors[index]))))
        forms = self._finished_forms(cursors[:count]) if test == _DONE else _NO_FORMS
        state = i64(len(self._cursors)) << _TEST_BITS | test & _TEST_MASK
        self._cursors = append(self._cursors, cursors[:count])
        self._leaves = append(self._leaves, forms)
        self._first_branches = append(append(self._first_branches, _ABSENT), 0)
        self._states.put(hash, state)
        return state

    def _finished_forms(self, cursors: vec[i32]) -> vec[Form]:
        forms = vec[Form](capacity=len(cursors))
        for cursor in cursors:
            number = i64(read_i32_le(self.table, i64(cursor) + _SECOND))
            form = self._forms[number] = self._forms[number] or self.form(number)
            forms = append(forms, form)
        return forms


def _starts_with(cursors: vec[i32], count: i64, others: vec[i32]) -> bool:
    if len(others) != count:
        return False
    for index in range(count):
        if others[index] != cursors[index]:
            return False
    return True


def _key(root: Instruction, test: i64) -> i64:
    found = _follow(root, shapes.path_of(test))
    aspect = shapes.aspect_of(test)
    if aspect == shapes.KIND:
        return shapes.kind_key(found)
    if aspect >= shapes.SAME_AS:
        return i64(found is _follow(root, aspect - shapes.SAME_AS))
    if aspect == shapes.TYPE:
        return shapes.type_key(found.type)
    instruction = cast(Instruction, found)
    if aspect == shapes.PREDICATE:
        return i64(instruction.predicate)
    return i64(instruction.flags & shapes.TESTED_FLAGS)


def _follow(root: Instruction, path: i64) -> Value:
    """A form that asks about a path has already asked for an operation at each one above it."""
    if path == shapes.ROOT:
        return root
    parent = root if path >> 2 == shapes.ROOT else cast(Instruction, _follow(root, path >> 2))
    return parent.inputs[path & 3]
