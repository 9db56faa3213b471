"""Computes in a narrower floating-point format where that gives the same number."""

from __future__ import annotations

from qedopt.analysis.fp_tracking import never_nan
from qedopt.analysis.patterns import as_float, as_operation
from qedopt.analysis.sign_choices import is_shared_choice
from qedopt.domains import predicates
from qedopt.evaluate.folding import fold_cast
from qedopt.ir import constants, intrinsics
from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir.builder import Builder
from qedopt.ir.constants import Constant
from qedopt.ir.instruction import Instruction
from qedopt.ir.types import Type
from qedopt.ir.values import Value
from qedopt.passes.instcombine.float_signs import ignores_nan_sign
from qedopt.passes.simplify.floats import has_ieee_denormals
from qedopt.passes.worklist import Worklist
from qedopt.softfloat import conversion
from qedopt.softfloat.formats import Format, Rounding


def holds_all(wide: Format, narrow: Format) -> bool:
    return wide.precision >= narrow.precision and wide.exponent_bits >= narrow.exponent_bits


def is_plain_environment(instruction: Instruction, first: Type, second: Type) -> bool:
    if first.format is None or second.format is None or instruction.function.has_attribute("strictfp"):
        return False
    return has_ieee_denormals(instruction, first.format) and has_ieee_denormals(instruction, second.format)


def narrow_source(value: Value, type: Type, context: Instruction) -> Value | None:
    """The same number in that type, or in one that extends to it."""
    if isinstance(value, Constant):
        narrow = fold_cast(op.FPTRUNC, value, type, context.layout)
        return (
            narrow if narrow is not None and fold_cast(op.FPEXT, narrow, value.type, context.layout) is value else None
        )
    extension = as_operation(value, op.FPEXT)
    if extension is None:
        return None
    source = extension.inputs[0]
    if source.type.format is None or type.format is None:
        return None
    return source if holds_all(type.format, source.type.format) else None


def extended(builder: Builder, value: Value, type: Type) -> Value:
    return value if value.type is type else builder.cast(op.FPEXT, value, type)


def narrow_sources(operands: list[Value], type: Type, context: Instruction) -> list[Value]:
    """Of all the operands of one operation, or else of none."""
    sources: list[Value] = []
    for operand in operands:
        source = narrow_source(operand, type, context)
        if source is None or (operand.use_count > operands.count(operand) and is_shared_choice(operand)):
            return []
        sources.append(source)
    return sources


def _rounds_once(code: int, wide: Format, narrow: Format) -> bool:
    """Does rounding first to the wide format never change the narrow result? (Figueroa, 1995.)"""
    if code == op.FREM:
        return True
    # With the same range, as float has with bfloat, results near the subnormals lose the spare digits.
    has_range = wide.exponent_bits > narrow.exponent_bits or code == op.FADD or code == op.FSUB
    return has_range and wide.precision >= 2 * narrow.precision + 2


def combine_fptrunc(worklist: Worklist, cast: Instruction) -> Value | None:
    source = cast.inputs[0]
    type = cast.type
    if (
        not isinstance(source, Instruction)
        or source.use_count != 1
        or not is_plain_environment(cast, type, source.type)
    ):
        return None
    wide = source.type.format
    narrow = type.format
    assert wide is not None and narrow is not None
    code = source.operation
    # A number of the wide format may be an infinity or a zero in the narrow one.
    flags = source.flags & fl.FAST & (cast.flags | ~(fl.NINF | fl.NSZ))
    if op.FADD <= code <= op.FREM or code == intrinsics.SQRT:
        sources = narrow_sources(list(source.inputs[: 1 if code == intrinsics.SQRT else 2]), type, cast)
        if not sources or not _rounds_once(code, wide, narrow):
            return None
        builder = worklist.builder(cast)
        operands = [extended(builder, operand, type) for operand in sources]
        if code == intrinsics.SQRT:
            return worklist.did("narrow sqrt", builder.intrinsic(code, type, operands, flags))
        return worklist.did("narrow arithmetic", builder.binary(code, operands[0], operands[1], flags))
    if code == op.FNEG or code == intrinsics.FABS:
        builder = worklist.builder(cast)
        operand = builder.cast(op.FPTRUNC, source.inputs[0], type, cast.flags)
        made = (
            builder.unary(code, operand, flags) if code == op.FNEG else builder.intrinsic(code, type, [operand], flags)
        )
        return worklist.did("narrow sign operation", made)
    if code == op.SELECT:
        for index in (1, 2):
            extension = as_operation(source.inputs[index], op.FPEXT)
            if extension is not None and extension.inputs[0].type is type and not is_shared_choice(extension):
                builder = worklist.builder(cast)
                other = builder.cast(op.FPTRUNC, source.inputs[3 - index], type, cast.flags)
                arms: list[Value] = [extension.inputs[0], other]
                return worklist.did(
                    "narrow select", builder.select(source.inputs[0], arms[index - 1], arms[2 - index], flags)
                )
    return None


def _shows_nan_sign(call: Instruction) -> bool:
    """An extension after it would leave open the sign that it fixes."""
    user = call.sole_user()
    return (user is None or not ignores_nan_sign(user)) and not never_nan(call, call)


def combine_exact_call(worklist: Worklist, call: Instruction) -> Value | None:
    """Rounding to an integral value, fabs, copysign, minima and maxima make no new digits."""
    arguments = call.arguments
    extension = as_operation(arguments[0], op.FPEXT)
    if extension is None or extension.use_count != 1:
        return None
    type = extension.inputs[0].type
    sources = narrow_sources(arguments, type, call)
    if not sources or not is_plain_environment(call, type, call.type):
        return None
    # The sign of an extended NaN is open, and other users may have seen it.
    for argument in arguments:
        if not argument.is_constant and argument.use_count != 1:
            return None
    if call.operation in (intrinsics.FABS, intrinsics.COPYSIGN) and _shows_nan_sign(call):
        return None
    builder = worklist.builder(call)
    operands = [extended(builder, source, type) for source in sources]
    narrow = builder.intrinsic(call.operation, type, operands, call.flags & fl.FAST)
    return worklist.did("narrow exact call", builder.cast(op.FPEXT, narrow, call.type))


def combine_extended_compare(worklist: Worklist, compare: Instruction) -> Value | None:
    extension = as_operation(compare.inputs[0], op.FPEXT)
    if extension is None:
        return None
    left = extension.inputs[0]
    if not is_plain_environment(compare, left.type, extension.type):
        return None
    right = narrow_source(compare.inputs[1], left.type, compare)
    if right is not None and right.type is left.type:
        made = worklist.builder(compare).compare(compare.predicate, left, right, compare.flags)
        return worklist.did("narrow compare", made)
    number = as_float(compare.inputs[1])
    wide = extension.type.format
    narrow = left.type.format
    if number is None or wide is None or narrow is None or wide.is_nan(number.bits):
        return None
    # The constant lies between two narrow numbers: nothing equals it, and what is less is at most the one below.
    predicate = compare.predicate & ~predicates.EQUAL
    is_less = predicate & predicates.LESS != 0
    bits = conversion.convert(wide, narrow, number.bits, Rounding.DOWNWARD if is_less else Rounding.UPWARD)[0]
    if predicate & predicates.FCMP_ORD:
        predicate |= predicates.EQUAL
    made = worklist.builder(compare).compare(
        predicate, left, constants.floating(left.type, bits), compare.flags & ~fl.NINF
    )
    return worklist.did("narrow compare", made)
