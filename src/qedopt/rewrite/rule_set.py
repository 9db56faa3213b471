"""A set of rules, ready to be matched."""

from __future__ import annotations

from typing import Final, final

from librt.vecs import vec

from qedopt.ir import intrinsics, types
from qedopt.ir import opcodes as op
from qedopt.ir.instruction import Instruction
from qedopt.rewrite.bindings import Bindings
from qedopt.rewrite.conditions import evaluate
from qedopt.rewrite.index import BuiltinIndex, forms_by_slot, slot_of
from qedopt.rewrite.matcher import matches
from qedopt.rewrite.shapes import USUAL_WIDTH
from qedopt.rewrite.syntax import Rule
from qedopt.rewrite.tree import Tree, table_of


@final
class RuleSet:
    """`rules` come before those of `index`. Rules that create no instruction come before all that do."""

    def __init__(self, rules: list[Rule], index: BuiltinIndex | None) -> None:
        self.index = index
        self._own_forms = forms_by_slot(rules)
        self._trees = vec[Tree | None]([None] * slot_of(intrinsics.LIMIT, False))

    def find(self, instruction: Instruction, creating: bool, bindings: Bindings) -> Rule | None:
        """The first rule that applies, of those that create instructions or of those that do not.

        Call `bindings.start` first, and again after any change to the function.
        """
        slot = slot_of(instruction.operation, creating)
        tree: Tree | None = self._trees[slot] or self._plant(slot)
        is_bound = False
        while tree is not None:
            for form in tree.candidates(instruction):
                condition = form.early_condition
                if condition is not None and (is_bound or _bind_operands(instruction, bindings)):
                    is_bound = True
                    bindings.assume_same_undef(form.same_undef)
                    bindings.failed = False
                    if not evaluate(condition, bindings):
                        continue
                is_bound = False
                rule = form.rule
                if matches(rule, form.swaps, bindings) and (rule.gate is None or rule.gate(bindings)):
                    return rule
            tree = tree.next
        return None

    def _plant(self, slot: int) -> Tree:
        forms = self._own_forms.get(slot, [])
        tree = None if self.index is None else self.index.tree(slot)
        if forms or tree is None:
            builtin = tree
            tree = Tree(table_of(forms), forms.__getitem__)
            tree.next = builtin
        self._trees[slot] = tree
        return tree


def _bind_operands(root: Instruction, bindings: Bindings) -> bool:
    """As any flat pattern would, if the operands and any result but that of a compare are usual integers."""
    first = root.inputs[0]
    if first.type.kind != types.INTEGER or first.type.width < USUAL_WIDTH:
        return False
    if root.opcode == op.TRUNC and root.type.width < USUAL_WIDTH:
        return False
    bindings.values[0] = root
    bindings.values[1] = first
    bindings.values[2] = root.inputs[-1]
    bindings.predicates[0] = root.predicate
    bindings.lane_count = 0
    return True


_BUILTIN: Final[list[RuleSet]] = []


def builtin_rule_set() -> RuleSet:
    if not _BUILTIN:
        _BUILTIN.append(RuleSet([], BuiltinIndex()))
    return _BUILTIN[0]
