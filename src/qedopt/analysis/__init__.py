"""Facts about values. Nothing here changes the IR.

These names are the public calls of docs/api.md, which check their arguments. Passes import from the modules below.
"""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from qedopt.analysis.public import (
        FloatClasses,
        KnownBits,
        Loop,
        Range,
        bytewise_value,
        cannot_be_negative_zero,
        cannot_be_ordered_less_than_zero,
        constant_range,
        decide_fcmp,
        decide_icmp,
        demanded_bits,
        dominates,
        fp_classes,
        immediate_dominator,
        implied_condition,
        is_non_zero,
        is_power_of_two,
        is_safe_to_speculate,
        known_alignment,
        known_bits,
        loops_of,
        never_nan,
        never_poison,
        never_undef,
        no_common_bits,
        overflows,
        sign_bit_must_be_zero,
        sign_bits,
        splat_value,
    )
    from qedopt.analysis.scev.public import Expression, Rewriter, ScalarEvolution
else:

    def __getattr__(name: str) -> object:
        """Imports on first use, since the command needs none of these."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        home = "scev.public" if name in ("Expression", "Rewriter", "ScalarEvolution") else "public"
        return getattr(importlib.import_module(f"{__name__}.{home}"), name)


def __dir__() -> list[str]:
    return __all__


__all__ = [
    "Expression",
    "FloatClasses",
    "KnownBits",
    "Loop",
    "Range",
    "Rewriter",
    "ScalarEvolution",
    "bytewise_value",
    "cannot_be_negative_zero",
    "cannot_be_ordered_less_than_zero",
    "constant_range",
    "decide_fcmp",
    "decide_icmp",
    "demanded_bits",
    "dominates",
    "fp_classes",
    "immediate_dominator",
    "implied_condition",
    "is_non_zero",
    "is_power_of_two",
    "is_safe_to_speculate",
    "known_alignment",
    "known_bits",
    "loops_of",
    "never_nan",
    "never_poison",
    "never_undef",
    "no_common_bits",
    "overflows",
    "sign_bit_must_be_zero",
    "sign_bits",
    "splat_value",
]
