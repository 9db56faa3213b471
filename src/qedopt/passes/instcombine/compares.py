"""Sends integer compares, and the logic that joins them, to their folds."""

from __future__ import annotations

from qedopt.analysis.patterns import as_integer, negated_operand
from qedopt.domains import predicates
from qedopt.ir import opcodes as op
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value
from qedopt.passes.instcombine.compare_overflows import (
    combine_overflow_check,
    combine_overflow_or_test,
    drop_zero_guard,
)
from qedopt.passes.instcombine.compare_pairs import combine_compare_pair, split_differences
from qedopt.passes.instcombine.compare_ranges import combine_compare_by_range
from qedopt.passes.worklist import Worklist


def is_selection_idiom(compare: Instruction) -> bool:
    """Is its one user about to become a min, a max or an abs? A rewrite of the compare would hide that."""
    select = compare.sole_user()
    if select is None or select.opcode != op.SELECT or select.inputs[0] is not compare:
        return False
    value = compare.inputs[0]
    if not isinstance(value, Instruction) or not value.type.is_integer or predicates.is_equality(compare.predicate):
        return False
    if select.inputs[1] is not value and select.inputs[2] is not value:
        return False
    other = select.inputs[2 if select.inputs[1] is value else 1]
    if other is compare.inputs[1]:
        return True
    bound = as_integer(compare.inputs[1])
    if bound is None or negated_operand(other) is not value or other.use_count > 1:
        return False
    return (compare.predicate == predicates.SLT and bound.signed == 0) or (
        compare.predicate == predicates.SGT and bound.signed == -1
    )


def combine_compare(worklist: Worklist, compare: Instruction) -> Value | None:
    return (
        combine_compare_by_range(worklist, compare)
        or combine_overflow_check(worklist, compare)
        or split_differences(worklist, compare)
    )


def combine_conditions(worklist: Worklist, root: Instruction) -> Value | None:
    """For `and`, `or`, `xor` and `select` of booleans."""
    if root.use_count == 0:
        return None
    return (
        combine_compare_pair(worklist, root)
        or combine_overflow_or_test(worklist, root)
        or drop_zero_guard(worklist, root)
    )
