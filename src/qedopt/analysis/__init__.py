"""Facts about values. Nothing here changes the IR."""

from typing import TYPE_CHECKING

from qedopt.analysis.bit_patterns import is_power_of_two, no_common_bits
from qedopt.analysis.bit_tracking import known_alignment, known_bits
from qedopt.analysis.compares import decide_icmp, implied_by_branches, implied_condition
from qedopt.analysis.definedness import never_poison, never_undef, never_undef_or_poison
from qedopt.analysis.demanded import demanded_bits, demanded_lanes
from qedopt.analysis.fp_compares import as_class_test, decide_class_test, decide_fcmp
from qedopt.analysis.fp_tracking import (
    cannot_be_negative_zero,
    cannot_be_ordered_less_than_zero,
    fp_classes,
    never_in,
    never_infinite,
    never_nan,
    sign_bit_must_be_one,
    sign_bit_must_be_zero,
)
from qedopt.analysis.non_zero import is_non_null, is_non_zero, never_equal
from qedopt.analysis.overflow import cannot_overflow, overflows
from qedopt.analysis.range_tracking import bounds, constant_range, sign_bits
from qedopt.analysis.speculation import is_dereferenceable, is_safe_to_speculate
from qedopt.analysis.splats import bytewise_value, splat_value

if TYPE_CHECKING:
    from qedopt.analysis.scev.evolution import ScalarEvolution
    from qedopt.analysis.scev.expressions import Expression
    from qedopt.analysis.scev.rewriting import InitRewriter, ParameterRewriter, PostIncrementRewriter, Rewriter

# Imported when first used, since most runs need none of them.
_LAZY_MODULES = {"ScalarEvolution": "evolution", "Expression": "expressions"} | dict.fromkeys(
    ["InitRewriter", "ParameterRewriter", "PostIncrementRewriter", "Rewriter"], "rewriting"
)

__all__ = [
    "Expression",
    "InitRewriter",
    "ParameterRewriter",
    "PostIncrementRewriter",
    "Rewriter",
    "ScalarEvolution",
    "as_class_test",
    "bounds",
    "bytewise_value",
    "cannot_be_negative_zero",
    "cannot_be_ordered_less_than_zero",
    "cannot_overflow",
    "constant_range",
    "decide_class_test",
    "decide_fcmp",
    "decide_icmp",
    "demanded_bits",
    "demanded_lanes",
    "fp_classes",
    "implied_by_branches",
    "implied_condition",
    "is_dereferenceable",
    "is_non_null",
    "is_non_zero",
    "is_power_of_two",
    "is_safe_to_speculate",
    "known_alignment",
    "known_bits",
    "never_equal",
    "never_in",
    "never_infinite",
    "never_nan",
    "never_poison",
    "never_undef",
    "never_undef_or_poison",
    "no_common_bits",
    "overflows",
    "sign_bit_must_be_one",
    "sign_bit_must_be_zero",
    "sign_bits",
    "splat_value",
]


def __getattr__(name: str) -> object:
    if name not in _LAZY_MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    import importlib

    return getattr(importlib.import_module(f"{__name__}.scev.{_LAZY_MODULES[name]}"), name)
