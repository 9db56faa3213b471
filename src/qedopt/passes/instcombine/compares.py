"""Sends integer compares, and the logic that joins them, to their folds."""

from __future__ import annotations

from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value
from qedopt.passes.instcombine.compare_overflows import combine_overflow_check, combine_overflow_or_test
from qedopt.passes.instcombine.compare_pairs import combine_compare_pair, split_differences
from qedopt.passes.instcombine.compare_ranges import combine_compare_by_range
from qedopt.passes.worklist import Worklist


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
    return combine_compare_pair(worklist, root) or combine_overflow_or_test(worklist, root)
