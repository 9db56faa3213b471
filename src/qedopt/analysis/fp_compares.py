"""Deciding floating-point compares and class tests, and turning one into the other."""

from __future__ import annotations

from qedopt.analysis.declared import function_of
from qedopt.analysis.fp_operations import mode_of
from qedopt.analysis.fp_tracking import possible_classes
from qedopt.analysis.non_zero import reads_alike
from qedopt.analysis.patterns import as_float, as_operation
from qedopt.analysis.sources import ALL_LANES
from qedopt.domains import fp_classes as fc
from qedopt.domains import fp_regions, predicates
from qedopt.ir import intrinsics
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value


def _answer(classes: int, when_true: int, when_false: int) -> bool | None:
    if classes & when_true == 0:
        return False
    return True if classes & when_false == 0 else None


def _split_by_constant(predicate: int, left: Value, right: Value, context: Instruction | None) -> tuple[int, int]:
    """The classes of `left` in which the compare may hold, and may fail. `right` is a constant, or all may do both."""
    constant = as_float(right)
    format = left.type.format
    if constant is None or format is None:
        return fc.ALL, fc.ALL
    mode = mode_of(function_of(left, context), format, True)
    when_true = fp_regions.satisfying_constant(predicate, format, constant.bits, mode)
    return when_true, fp_regions.satisfying_constant(predicates.inverse(predicate), format, constant.bits, mode)


def decide_fcmp(
    predicate: int,
    left: Value,
    right: Value,
    context: Instruction | None = None,
    flags: int = 0,
    same_undef: bool = False,
) -> bool | None:
    """The result in every lane, if the classes decide it. `flags` are the compare's own.

    With `same_undef`, two uses of one undef may be taken to agree, as they may when the compare is replaced.
    """
    if left.is_constant and not right.is_constant:
        return decide_fcmp(predicates.swapped(predicate), right, left, context, flags, same_undef)
    inverse = predicates.inverse(predicate)
    classes = possible_classes(left, context, flags, ALL_LANES, same_undef)
    if left is right and reads_alike(left, context, same_undef):
        return _answer(classes, fp_regions.satisfying_itself(predicate), fp_regions.satisfying_itself(inverse))
    if as_float(right) is not None and left.type.format is not None:
        when_true, when_false = _split_by_constant(predicate, left, right, context)
        return _answer(classes, when_true, when_false)
    others = possible_classes(right, context, flags, ALL_LANES, same_undef)
    mode = mode_of(function_of(left, context), left.type.format, True)
    return _answer(
        classes, fp_regions.satisfying(predicate, others, mode), fp_regions.satisfying(inverse, others, mode)
    )


def decide_class_test(
    value: Value, mask: int, context: Instruction | None = None, same_undef: bool = False
) -> bool | None:
    """The result of `llvm.is.fpclass(value, mask)` in every lane, if the classes decide it."""
    selected = fc.from_mask(mask)
    return _answer(possible_classes(value, context, 0, ALL_LANES, same_undef), selected, fc.ALL & ~selected)


def as_class_test(
    predicate: int, left: Value, right: Value, context: Instruction | None = None
) -> tuple[Value, int] | None:
    """The operands of the `llvm.is.fpclass` that always gives the same as a compare with a constant, if there is one.

    It looks through a `fabs`: `fcmp olt (fabs x), inf` tests whether x is finite.
    """
    if left.is_constant and not right.is_constant:
        return as_class_test(predicates.swapped(predicate), right, left, context)
    when_true, when_false = _split_by_constant(predicate, left, right, context)
    magnitude = as_operation(left, intrinsics.FABS)
    if magnitude is not None:
        left = magnitude.inputs[0]
        when_true = fc.either_sign(when_true & fc.SIGN_CLEAR)
        when_false = fc.either_sign(when_false & fc.SIGN_CLEAR)
    return None if when_true & when_false else (left, fc.to_mask(when_true))
