"""The analyses as passes call them: with numbered predicates, lane masks and `same_undef`, which the API leaves out."""

# ruff: noqa: F401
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
