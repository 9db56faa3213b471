"""The classes of the result of one floating-point operation, given those of its operands."""

from __future__ import annotations

from typing import Final

from qedopt.analysis.patterns import as_float
from qedopt.domains import fp_classes as fc
from qedopt.domains import fp_functions as functions
from qedopt.domains import fp_transfer as transfer
from qedopt.evaluate import floats
from qedopt.evaluate.operations import Operation, denormal_mode
from qedopt.ir import flags as fl
from qedopt.ir import intrinsics
from qedopt.ir import opcodes as op
from qedopt.ir.function import Function
from qedopt.ir.values import Value
from qedopt.softfloat.formats import Format, Rounding

_MODES: Final = {"ieee": fc.KEEP, "preserve-sign": fc.FLUSH_WITH_SIGN, "positive-zero": fc.FLUSH_TO_POSITIVE}
_UNARY: Final = {floats.code_of(name): name for name in functions.UNARY_NAMES}
_HYPOT: Final = floats.code_of("hypot")


def mode_of(function: Function | None, format: Format | None, is_input: bool) -> int:
    """A denormal mode as `fp_classes` writes it. With no function, it may be any."""
    if function is None or format is None:
        return fc.DYNAMIC
    if "denormal" not in function.attributes.function.text:
        return fc.KEEP
    return _MODES.get(denormal_mode(function, format, is_input), fc.DYNAMIC)


def excluded_by(flags: int) -> int:
    """The classes that fast-math flags turn into poison."""
    return (fc.NAN if flags & fl.NNAN else 0) | (fc.INFINITY if flags & fl.NINF else 0)


def rounds_to_nearest(operation: Operation) -> bool:
    return operation.rounding == Rounding.NEAREST_EVEN and not operation.has_dynamic_rounding


def in_its_rounding(operation: Operation, classes: int) -> int:
    """From the results when rounding to nearest, those of the operation's own mode."""
    code = operation.code
    if rounds_to_nearest(operation):
        return classes
    if code in (op.FADD, op.FSUB, intrinsics.FMA, intrinsics.FMULADD, floats.FDIM) or floats.is_elementary(code):
        return transfer.in_any_rounding(classes, True)
    if code in (op.FMUL, op.FDIV, op.FPTRUNC, intrinsics.FPTRUNC_ROUND, intrinsics.LDEXP):
        return transfer.in_any_rounding(classes, False)
    return classes


def unary_result(code: int, field: int, source: Format, target: Format, classes: int) -> int:
    """`field` picks one of two results."""
    if code == intrinsics.CANONICALIZE:
        return transfer.canonicalize(classes)
    if source is not target:
        return transfer.convert(classes, source, target)
    if code == intrinsics.SINCOS:
        return functions.unary("cos" if field else "sin", classes)
    name = "trunc" if code == intrinsics.MODF and field else _UNARY.get(code)
    return fc.ALL if name is None else functions.unary(name, classes)


def binary_result(code: int, left: int, right: int) -> int:
    match code:
        case op.FADD:
            return transfer.add(left, right)
        case op.FSUB:
            return transfer.sub(left, right)
        case op.FMUL:
            return transfer.mul(left, right)
        case op.FDIV:
            return transfer.div(left, right)
        case op.FREM:
            return transfer.fmod(left, right)
        case intrinsics.MINNUM:
            return transfer.minnum(left, right)
        case intrinsics.MINIMUM:
            return transfer.minimum(left, right)
        case intrinsics.MINIMUMNUM:
            return transfer.minimumnum(left, right)
        case intrinsics.MAXNUM | intrinsics.MAXIMUM | intrinsics.MAXIMUMNUM:
            # Each follows its minimum in the numbering.
            return fc.negated(binary_result(code - 1, fc.negated(left), fc.negated(right)))
        case intrinsics.POW:
            return functions.power(left, right, True, True)
        case intrinsics.ATAN2:
            return functions.atan2(left, right)
        case floats.REMAINDER:
            return transfer.remainder(left, right)
        case floats.FDIM:
            return functions.fdim(left, right)
        case floats.NEXTAFTER:
            return functions.nextafter(left, right)
    return functions.hypot(left, right) if code == _HYPOT else fc.ALL


def result_with_itself(code: int, classes: int) -> int:
    """`x OP x`, for an opcode."""
    result = 0
    for index in range(fc.CLASS_COUNT):
        if classes >> index & 1:
            result |= binary_result(code, 1 << index, 1 << index)
    if code == op.FDIV:
        return result & (fc.NORMAL | fc.NAN)
    return result & (fc.ZERO | fc.NAN) if code == op.FSUB or code == op.FREM else result


def result_with_constant(code: int, classes: int, operand: Value, is_first: bool) -> int:
    """What the size of an operand tells, if it is a normal constant. `classes` are those of the other one."""
    constant = as_float(operand)
    format = operand.type.format
    if constant is None or format is None or not format.is_normal(constant.bits):
        return fc.ALL
    bits = constant.bits
    if code == op.FADD:
        return transfer.add_constant(classes, format, bits)
    if code == op.FSUB and is_first:
        return transfer.add_constant(fc.negated(classes), format, bits)
    if code == op.FSUB:
        return transfer.add_constant(classes, format, bits ^ format.sign_bit)
    if code == op.FMUL or (code == op.FDIV and not is_first):
        return transfer.scale_by_constant(classes, format, bits, code == op.FDIV)
    if code == intrinsics.POW and not is_first:
        _, _, significand, exponent = format.unpack(bits)
        lowest = exponent + (significand & -significand).bit_length() - 1
        return functions.power(classes, fc.of_bits(format, bits), lowest == 0, lowest < 0)
    return fc.ALL
