"""Floating-point simplifications that rules cannot make: they turn on classes, or hold in any environment."""

from __future__ import annotations

from qedopt.analysis.fp_compares import decide_class_test, decide_fcmp
from qedopt.analysis.fp_operations import mode_of
from qedopt.analysis.fp_tracking import never_in
from qedopt.analysis.patterns import as_float, as_integer, as_operation, is_integer
from qedopt.analysis.sign_choices import is_shared_zero_choice
from qedopt.domains import fp_classes as fc
from qedopt.domains import predicates
from qedopt.evaluate.folding import fold_with
from qedopt.evaluate.operations import Operation, operation_of
from qedopt.ir import constants, intrinsics
from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir.constants import Constant, ConstantAggregate, ConstantFloat, Poison, Undef
from qedopt.ir.effects import is_removable, metadata_string
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value
from qedopt.softfloat.formats import Format, Rounding


def simplify_floats(instruction: Instruction) -> Value | None:
    code = instruction.operation
    if not instruction.type.is_floating:
        if code == op.FCMP:
            return _fcmp(instruction)
        return _class_test(instruction) if code == intrinsics.IS_FPCLASS else None
    if op.FADD <= code <= op.FREM or code == intrinsics.FMA or code == intrinsics.FMULADD:
        return _by_special_operand(instruction, 2 if code <= op.FREM else 3)
    if code == op.SELECT:
        return _select_of_equal(instruction)
    if code < intrinsics.FIRST or instruction.flags & fl.MUSTTAIL:
        return None
    operands = instruction.inputs
    if intrinsics.FLOOR <= code <= intrinsics.ROUNDEVEN:
        return operands[0] if _is_integral(operands[0]) else None
    if intrinsics.MINNUM <= code <= intrinsics.MAXIMUMNUM:
        return _extreme_of_special(instruction, 0) or _extreme_of_special(instruction, 1)
    if code == intrinsics.LDEXP:
        return _ldexp(instruction)
    if code == intrinsics.POWI:
        if is_integer(operands[1], 0):
            return one(instruction)
        return operands[0] if is_integer(operands[1], 1) else None
    return _constrained(instruction) if code == intrinsics.CONSTRAINED else None


def _fcmp(compare: Instruction) -> Value | None:
    left = compare.inputs[0]
    right = compare.inputs[1]
    predicate = compare.predicate
    if isinstance(left, Poison) or isinstance(right, Poison):
        return constants.poison(compare.type)
    if isinstance(left, Undef) or isinstance(right, Undef):
        return constants.boolean(compare.type, predicate & predicates.FCMP_UNO != 0)
    answer = decide_fcmp(predicate, left, right, compare, compare.flags, True)
    return None if answer is None else constants.boolean(compare.type, answer)


def _class_test(test: Instruction) -> Value | None:
    mask = as_integer(test.inputs[1])
    answer = None if mask is None else decide_class_test(test.inputs[0], mask.value, test, True)
    return None if answer is None else constants.boolean(test.type, answer)


def one(like: Value) -> Value | None:
    """1.0 in the type of a value."""
    format = like.type.format
    return None if format is None else constants.floating(like.type, format.one)


def has_ieee_denormals(instruction: Instruction, format: Format) -> bool:
    function = instruction.function
    return mode_of(function, format, True) == fc.KEEP and mode_of(function, format, False) == fc.KEEP


def _is_integral(value: Value) -> bool:
    """Or an infinity or a NaN, which rounding also leaves alone."""
    if not isinstance(value, Instruction):
        return False
    code = value.operation
    return code == op.SITOFP or code == op.UITOFP or intrinsics.FLOOR <= code <= intrinsics.ROUNDEVEN


def _as_nan(value: Value, format: Format) -> Constant | None:
    """The result that an operand gives if each of its lanes is a NaN, undef or poison."""
    if isinstance(value, ConstantAggregate):
        lanes: list[Constant] = []
        for element in value.elements:
            lane = _as_nan(element, format)
            if lane is None:
                return None
            lanes.append(lane)
        return constants.aggregate(value.type, lanes)
    if isinstance(value, Poison):
        return value
    if isinstance(value, Undef):
        return constants.floating(value.type, format.quiet_nan)
    if isinstance(value, ConstantFloat) and format.is_nan(value.bits):
        return constants.floating(value.type, format.quieted(value.bits))
    return None


def _by_special_operand(instruction: Instruction, count: int) -> Value | None:
    """A NaN passes through arithmetic, and what the flags forbid makes poison."""
    format = instruction.type.format
    found: Value | None = None
    for index in range(count):
        operand = instruction.inputs[index]
        if isinstance(operand, Poison):
            return constants.poison(instruction.type)
        if format is None or not operand.is_constant or not operand.type.is_floating:
            continue
        nan = _as_nan(operand, format)
        number = as_float(operand)
        is_infinite = isinstance(operand, Undef) or (number is not None and format.is_infinite(number.bits))
        if (nan is not None and instruction.flags & fl.NNAN) or (is_infinite and instruction.flags & fl.NINF):
            return constants.poison(instruction.type)
        found = found or nan
    return found


def _extreme_of_special(call: Instruction, index: int) -> Value | None:
    operand = call.inputs[index]
    format = call.type.format
    if isinstance(operand, Poison):
        return operand
    if format is None or call.operation not in (intrinsics.MINIMUM, intrinsics.MAXIMUM):
        return None
    return None if isinstance(operand, Undef) else _as_nan(operand, format)


def _ldexp(call: Instruction) -> Value | None:
    value = call.inputs[0]
    exponent = call.inputs[1]
    format = call.type.format
    found = _by_special_operand(call, 2)
    if found is not None or format is None:
        return found
    number = as_float(value)
    if number is not None and (format.is_zero(number.bits) or format.is_infinite(number.bits)):
        return value
    is_unscaled = is_integer(exponent, 0) or isinstance(exponent, Undef)
    return value if is_unscaled and call.operation == intrinsics.LDEXP and has_ieee_denormals(call, format) else None


def _select_of_equal(select: Instruction) -> Value | None:
    """`x == C ? f(x) : f(C)` is the latter."""
    compare = as_operation(select.inputs[0], op.FCMP)
    if compare is None:
        return None
    subject = compare.inputs[0]
    number = as_float(compare.inputs[1])
    format = subject.type.format
    if number is None or format is None or not format.is_normal(number.bits):
        return None
    predicate = compare.predicate
    is_equal = predicate & predicates.EQUAL != 0
    others = (predicate if is_equal else predicates.inverse(predicate)) & ~predicates.EQUAL
    if others & ~(predicates.FCMP_UNO if compare.flags & fl.NNAN else 0):
        return None
    arm = select.inputs[1 if is_equal else 2]
    other = select.inputs[2 if is_equal else 1]
    if not isinstance(arm, Instruction) or not other.is_constant or arm.use_count != 1 or operation_of(arm) is None:
        return None
    operands: list[Constant] = []
    for operand in arm.inputs:
        known = constants.floating(subject.type, number.bits) if operand is subject else operand
        if not isinstance(known, Constant):
            return None
        operands.append(known)
    return other if fold_with(arm, operands) is other else None


def _constrained(call: Instruction) -> Value | None:
    """Only where exceptions may be lost, and in whatever rounding mode may be in force."""
    operation = operation_of(call)
    format = call.type.format
    if operation is None or format is None or not is_removable(call):
        return None
    code = operation.code
    if code == intrinsics.LDEXP:
        return _ldexp(call)
    if not op.FADD <= code <= op.FREM and code != intrinsics.FMA:
        return None
    found = _by_special_operand(call, len(operation.sources))
    if found is not None or code == intrinsics.FMA or not has_ieee_denormals(call, format):
        return found
    # Passing an operand on would leave a signalling NaN for a later operation to trap on.
    if not call.flags & fl.NNAN and metadata_string(call, call.site.argument_count - 1) != "fpexcept.ignore":
        return None
    left = call.inputs[0]
    right = call.inputs[1]
    found = _exact_result(call, operation, format, left, right)
    return _exact_result(call, operation, format, right, left) if found is None and op.is_commutative(code) else found


def _exact_result(call: Instruction, operation: Operation, format: Format, left: Value, right: Value) -> Value | None:
    code = operation.code
    flags = call.flags
    may_round_down = operation.has_dynamic_rounding or operation.rounding == Rounding.DOWNWARD
    is_free = flags & fl.NNAN != 0 and flags & fl.NSZ != 0
    negation = None if is_shared_zero_choice(right) and not flags & fl.NSZ else as_operation(right, op.FNEG)
    negated = None if negation is None else negation.inputs[0]
    if (code == op.FSUB and left is right) or (code == op.FADD and left is negated):
        return constants.zero(call.type) if is_free or (flags & fl.NNAN and not may_round_down) else None
    first = as_float(left)
    if first is not None and format.is_zero(first.bits):
        if code == op.FSUB and negated is not None:
            return negated if flags & fl.NSZ or (first.bits != 0 and not may_round_down) else None
        if code == op.FREM and flags & fl.NNAN:
            return constants.floating(call.type, first.bits)
        return constants.zero(call.type) if is_free and code in (op.FMUL, op.FDIV) else None
    second = as_float(right)
    if second is None:
        return None
    if code == op.FMUL or code == op.FDIV:
        return left if second.bits == format.one else None
    if code == op.FREM or not format.is_zero(second.bits):
        return None
    # Zeros of opposite signs add up to -0 when rounding down, and otherwise to +0.
    if (second.bits != 0) == (code == op.FADD):
        return left if not may_round_down or never_in(left, fc.POSITIVE_ZERO, call, flags) else None
    return left if never_in(left, fc.NEGATIVE_ZERO, call, flags) else None
