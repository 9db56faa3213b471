"""Facts about values. Nothing here changes the IR."""

from qedopt.analysis.bit_patterns import is_power_of_two, no_common_bits
from qedopt.analysis.bit_tracking import known_alignment, known_bits
from qedopt.analysis.compares import decide_icmp, implied_by_branches, implied_condition
from qedopt.analysis.definedness import never_poison, never_undef, never_undef_or_poison
from qedopt.analysis.demanded import demanded_bits, demanded_lanes
from qedopt.analysis.non_zero import is_non_null, is_non_zero, never_equal
from qedopt.analysis.overflow import cannot_overflow, overflows
from qedopt.analysis.range_tracking import bounds, constant_range, sign_bits
from qedopt.analysis.speculation import is_dereferenceable, is_safe_to_speculate

__all__ = [
    "bounds",
    "cannot_overflow",
    "constant_range",
    "decide_icmp",
    "demanded_bits",
    "demanded_lanes",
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
    "never_poison",
    "never_undef",
    "never_undef_or_poison",
    "no_common_bits",
    "overflows",
    "sign_bits",
]
