"""A set of rules, ready to be matched."""

from __future__ import annotations

from typing import Final, final

from qedopt.ir import intrinsics
from qedopt.ir.instruction import Instruction
from qedopt.rewrite import shapes
from qedopt.rewrite.bindings import Bindings
from qedopt.rewrite.index import BuiltinIndex, forms_of
from qedopt.rewrite.matcher import matches
from qedopt.rewrite.syntax import Rule
from qedopt.rewrite.tree import Tree


@final
class RuleSet:
    """`rules` come before those of `index`. Rules that create no instruction come before all that do."""

    def __init__(self, rules: list[Rule], index: BuiltinIndex | None) -> None:
        self.rules = rules
        self.index = index
        # By operation, and then by whether they create instructions.
        self._trees: list[Tree | None] = [None] * (2 * intrinsics.LIMIT)

    def find(self, instruction: Instruction, creating: bool, bindings: Bindings) -> Rule | None:
        """The first rule that applies, of those that create instructions or of those that do not.

        Call `bindings.start` first, and again after any change to the function.
        """
        operation = instruction.operation
        slot = 2 * operation + (1 if creating else 0)
        tree = self._trees[slot]
        if tree is None:
            tree = self._plant(operation, creating)
            self._trees[slot] = tree
        for form in tree.candidates(instruction):
            rule = form.source.rule
            if matches(rule, form.swaps, bindings) and (rule.gate is None or rule.gate(bindings)):
                return rule
        return None

    def _plant(self, operation: int, creating: bool) -> Tree:
        forms = [form for rule in self.rules if rule.pattern.operation == operation for form in forms_of(rule)]
        if self.index is not None:
            forms += self.index.forms(operation)
        return Tree([form for form in forms if form.source.creates_instructions == creating], shapes.ROOT)


_BUILTIN: Final[list[RuleSet]] = []


def builtin_rule_set() -> RuleSet:
    if not _BUILTIN:
        _BUILTIN.append(RuleSet([], BuiltinIndex()))
    return _BUILTIN[0]
