"""The decision tree, which narrows the rules to the few whose shape an instruction has.

A branch grows when an instruction first takes it, so a run pays only for the shapes in its input.
"""

from __future__ import annotations

from typing import final

from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value
from qedopt.rewrite import shapes
from qedopt.rewrite.parser import parse_one
from qedopt.rewrite.syntax import Rule
from qedopt.rewrite.tokens import RuleFile


@final
class RuleSource:
    """A rule that is parsed when it is first needed."""

    def __init__(self, file: RuleFile, start: int, end: int, choice: int, creates_instructions: bool) -> None:
        self.file = file
        self.start = start
        self.end = end
        self.choice = choice
        self.creates_instructions = creates_instructions
        self.parsed: Rule | None = None

    @property
    def rule(self) -> Rule:
        if self.parsed is None:
            self.parsed = parse_one(self.file, self.start, self.end, self.choice)
        return self.parsed


@final
class Form:
    """A rule, commuted in one way."""

    def __init__(self, source: RuleSource, swaps: int, shape: dict[int, int]) -> None:
        self.source = source
        self.swaps = swaps
        self.shape = shape


@final
class Tree:
    """The forms that are still possible once all the paths up to `tested` are known, in their order of priority."""

    def __init__(self, forms: list[Form], tested: int) -> None:
        path = 0
        for form in forms:
            for candidate in form.shape:
                if candidate > tested and (path == 0 or candidate < path):
                    path = candidate
        self.forms = forms
        # The path to test next, or 0 at a leaf; and the operand indices that lead there.
        self.path = path
        self.steps: list[int] = []
        self.branches: dict[int, Tree] = {}
        while path > shapes.ROOT:
            self.steps.insert(0, path % 4)
            path //= 4

    def candidates(self, root: Instruction) -> list[Form]:
        tree = self
        while tree.path:
            key = tree._key(root)
            branch = tree.branches.get(key)
            tree = tree._grow(key) if branch is None else branch
        return tree.forms

    def _key(self, root: Instruction) -> int:
        value: Value = root
        for step in self.steps:
            # A form that asks about this path has already asked for an operation at each one above it.
            assert isinstance(value, Instruction)
            if step == shapes.PREDICATE:
                return value.predicate
            value = value.operands[step]
        return shapes.key_of(value)

    def _grow(self, key: int) -> Tree:
        path = self.path
        forms = [form for form in self.forms if path not in form.shape or shapes.accepts(form.shape[path], key)]
        branch = Tree(forms, path)
        self.branches[key] = branch
        return branch
