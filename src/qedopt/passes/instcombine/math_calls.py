"""Calls of libm, and the intrinsics for the same functions.

A call that may set errno keeps doing so, unless it has all of nnan, ninf and afn.
"""

from __future__ import annotations

from typing import Final

from qedopt.analysis.definedness import never_undef
from qedopt.analysis.fp_tracking import never_in
from qedopt.analysis.patterns import as_float, as_integer, as_operation
from qedopt.domains import fp_classes as fc
from qedopt.domains import predicates
from qedopt.evaluate.library import int_type, math_name
from qedopt.ir import constants, intrinsics, types
from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir.effects import may_write_memory
from qedopt.ir.instruction import Instruction
from qedopt.ir.types import Type
from qedopt.ir.values import Value
from qedopt.passes.instcombine.float_integers import as_conversion, integer_bounds
from qedopt.passes.instcombine.float_widths import extended, is_plain_environment, narrow_sources
from qedopt.passes.instcombine.library_calls import call_library, declare, may_replace, replace_call
from qedopt.passes.simplify.floats import has_ieee_denormals, one
from qedopt.passes.worklist import Worklist
from qedopt.softfloat import conversion, scaling
from qedopt.softfloat.formats import Format, Rounding, Status

_WITHOUT_ERRNO: Final = fl.NNAN | fl.NINF | fl.AFN
_OTHER_STEMS: Final = {"fmin": "minnum", "fmax": "maxnum", "scalbn": "ldexp"}
_NEVER_FAIL: Final = "fabs floor ceil trunc rint nearbyint round roundeven copysign fmin fmax".split()
_EVEN: Final = ["cos", "cosh"]
_ODD: Final = "sin sinh tan tanh asin asinh atan atanh erf cbrt".split()
# The outer function undoes the inner one, wherever that gives a finite number.
_UNDOES: Final = {"tan": "atan", "sinh": "asinh", "asinh": "sinh", "cosh": "acosh", "tanh": "atanh", "atanh": "tanh"}
# The classes of operand for which a function may report an error.
_ERRORS: Final = {
    "sqrt": fc.BELOW_ZERO,
    "log": fc.NEGATIVE | fc.ZERO,
    "log2": fc.NEGATIVE | fc.ZERO,
    "log10": fc.NEGATIVE | fc.ZERO,
}


def combine_math_call(worklist: Worklist, call: Instruction) -> Value | None:
    name = _name(call)
    format = call.type.format
    if not name or not may_replace(call):
        return None
    if call.has_function_attribute("strictfp") or call.function.has_attribute("strictfp"):
        return None
    result = _as_intrinsic(worklist, call, name) if call.operation == op.CALL else None
    if result is None and format is not None and has_ieee_denormals(call, format):
        result = _by_symmetry(worklist, call, name) or _by_name(worklist, call, name, format)
        result = result or _narrowed(worklist, call, name)
    return replace_call(worklist, "math " + name, call, result)


def _name(value: Value) -> str:
    if not isinstance(value, Instruction) or value.opcode != op.CALL or not value.type.is_floating:
        return ""
    code = value.operation
    return intrinsics.stem(code) if intrinsics.FABS <= code <= intrinsics.LDEXP else math_name(value)


def _ignores_errno(call: Instruction) -> bool:
    return call.flags & _WITHOUT_ERRNO == _WITHOUT_ERRNO or not may_write_memory(call)


def _as_intrinsic(worklist: Worklist, call: Instruction, name: str) -> Value | None:
    arguments = call.arguments
    flags = call.flags & fl.FAST
    if name == "fmod":
        is_safe = never_in(arguments[0], fc.INFINITY, call) and never_in(arguments[1], fc.ZERO | fc.SUBNORMAL, call)
        if is_safe or _ignores_errno(call):
            return worklist.builder(call).binary(op.FREM, arguments[0], arguments[1], flags)
        return None
    code = intrinsics.BY_STEM.get(_OTHER_STEMS.get(name, name), 0)
    if code == 0:
        return None
    if name not in _NEVER_FAIL and may_write_memory(call):
        if name not in _ERRORS or not never_in(arguments[0], _ERRORS[name], call):
            return None
        if name != "sqrt" and not _reads_denormals(call):
            return None
    # C leaves open which zero fmin and fmax give.
    flags |= fl.NSZ if name == "fmin" or name == "fmax" else 0
    return worklist.builder(call).intrinsic(code, call.type, arguments, flags | call.flags & fl.TAIL)


def _reads_denormals(call: Instruction) -> bool:
    format = call.type.format
    return format is not None and has_ieee_denormals(call, format)


def _library_name(name: str, type: Type) -> str:
    return name + ("f" if type is types.FLOAT else "" if type is types.DOUBLE else "l")


def _can_make(like: Instruction, name: str, type: Type, parameters: list[Type]) -> bool:
    return like.operation != op.CALL or declare(like.function, _library_name(name, type), type, parameters) is not None


def _make(worklist: Worklist, like: Instruction, name: str, arguments: list[Value]) -> Instruction:
    """An intrinsic in place of an intrinsic, and else a library call. Ask `_can_make` first."""
    type = arguments[0].type
    if like.operation != op.CALL:
        return worklist.builder(like).intrinsic(
            intrinsics.BY_STEM[name], type, arguments, like.flags & (fl.FAST | fl.TAIL)
        )
    made = call_library(worklist, like, _library_name(name, type), type, arguments)
    assert made is not None
    made.set_attributes(made.site.attributes.with_function(like.site.attributes.function))
    return made


def _with_operand(worklist: Worklist, call: Instruction, operand: Value) -> Instruction:
    """A copy, without the attributes that spoke of the old numbers."""
    callee = call.called_function
    assert callee is not None
    made = worklist.builder(call).call(callee, [operand, *call.arguments[1:]], call.flags)
    made.set_attributes(made.site.attributes.with_function(call.site.attributes.function))
    return made


def _by_symmetry(worklist: Worklist, call: Instruction, name: str) -> Value | None:
    inner = call.inputs[0]
    if not isinstance(inner, Instruction):
        return None
    code = inner.operation
    if code == op.FNEG and name in _ODD and inner.use_count == 1:
        made = _with_operand(worklist, call, inner.inputs[0])
        return worklist.builder(call).unary(op.FNEG, made, call.flags & fl.FAST)
    if code == op.FNEG or code == intrinsics.FABS or code == intrinsics.COPYSIGN:
        exponent = as_integer(call.inputs[1]) if name == "powi" else None
        if name in _EVEN or (exponent is not None and exponent.value & 1 == 0):
            return _with_operand(worklist, call, inner.inputs[0])
    if call.flags & inner.flags & fl.FAST == fl.FAST and name in _UNDOES and _name(inner) == _UNDOES[name]:
        return inner.inputs[0]
    return None


def _by_name(worklist: Worklist, call: Instruction, name: str, format: Format) -> Value | None:
    operands = call.inputs
    if name == "pow":
        return _pow(worklist, call, format)
    if name == "exp2":
        exponent = _integer_exponent(worklist, call, operands[0], "ldexp", format)
        unit = constants.floating(call.type, format.one)
        return None if exponent is None else _make(worklist, call, "ldexp", [unit, exponent])
    if name == "powi":
        return _small_power(worklist, call, _constant_exponent(operands[1]))
    return _ldexp(worklist, call, format) if call.operation == intrinsics.LDEXP else None


def _constant_exponent(value: Value) -> int:
    """0 for anything but a constant."""
    constant = as_integer(value)
    return 0 if constant is None else constant.signed


def _usable_twice(worklist: Worklist, call: Instruction, value: Value) -> Value:
    return value if never_undef(value, call) else worklist.builder(call).unary(op.FREEZE, value)


def _small_power(worklist: Worklist, call: Instruction, exponent: int) -> Value | None:
    base = call.inputs[0]
    unit = one(call)
    if exponent == 2:
        base = _usable_twice(worklist, call, base)
        return worklist.builder(call).binary(op.FMUL, base, base, call.flags & fl.FAST)
    if exponent == -1 and unit is not None:
        return worklist.builder(call).binary(op.FDIV, unit, base, call.flags & fl.FAST)
    return None


def _integer_exponent(worklist: Worklist, call: Instruction, value: Value, name: str, format: Format) -> Value | None:
    """The `int` that a value was converted from, if the function of that name can be given it."""
    cast = as_conversion(value)
    if cast is None:
        return None
    type = cast.type.with_scalar(int_type(call.function.module))
    least, greatest = integer_bounds(cast)
    if cast.inputs[0].type.width > type.width or greatest >> (type.width - 1) > 0:
        return None
    # An exponent that the conversion rounds is far beyond the range, unless the format is as coarse as bfloat.
    if max(-least, greatest) > 1 << format.precision:
        if -format.min_quantum >= 1 << format.precision:
            return None
        # Rounding makes it even, which the power of a negative base shows.
        if name == "powi" and not never_in(call.inputs[0], fc.NEGATIVE, call):
            return None
    if not _can_make(call, name, call.type, [call.type, type]):
        return None
    return worklist.builder(call).resize(cast.inputs[0], type, cast.opcode == op.SITOFP)


def _whole(format: Format, bits: int, width: int) -> int | None:
    value, status = conversion.to_integer(format, bits & format.magnitude_mask, width, True, Rounding.TOWARD_ZERO)
    return None if status != Status.OK else -value if format.is_negative(bits) else value


def _pow(worklist: Worklist, call: Instruction, format: Format) -> Value | None:
    base = call.inputs[0]
    exponent = call.inputs[1]
    type = call.type
    known_base = as_float(base)
    whole_base = None if known_base is None else _whole(format, known_base.bits, 32)
    if whole_base == 1:
        return base
    if whole_base == 2 or whole_base == 10:
        name = "exp2" if whole_base == 2 else "exp10"
        # Not every library has exp10.
        if (whole_base == 2 or "linux-gnu" in call.function.module.triple) and _can_make(call, name, type, [type]):
            return _make(worklist, call, name, [exponent])
    known = as_float(exponent)
    whole = None if known is None else _whole(format, known.bits, int_type(call.function.module).width)
    if whole == 0 or whole == 1:
        return base if whole else one(call)
    if known is not None and known.bits == scaling.scalb(format, format.one, -1, Rounding.NEAREST_EVEN)[0]:
        return _root(worklist, call)
    if not _ignores_errno(call):
        return None
    if whole == 2 or whole == -1:
        return _small_power(worklist, call, 2 if whole == 2 else -1)
    if not call.flags & fl.AFN or call.operation == op.CALL:
        return None
    count: Value | None = None
    if whole is not None:
        count = constants.integer(int_type(call.function.module), whole)
    elif not type.is_vector:
        count = _integer_exponent(worklist, call, exponent, "powi", format)
    return None if count is None else _make(worklist, call, "powi", [base, count])


def _root(worklist: Worklist, call: Instruction) -> Value | None:
    """pow(x, 0.5) is sqrt(x), but +0 for -0 and +inf for -inf."""
    base = call.inputs[0]
    flags = call.flags & fl.FAST
    is_finite = never_in(base, fc.NEGATIVE_INFINITY, call, int(flags) if _ignores_errno(call) else 0)
    if (not is_finite and call.operation == op.CALL) or not _can_make(call, "sqrt", call.type, [call.type]):
        return None
    base = base if is_finite else _usable_twice(worklist, call, base)
    root: Value = _make(worklist, call, "sqrt", [base])
    builder = worklist.builder(call)
    if not flags & fl.NSZ:
        root = builder.intrinsic(intrinsics.FABS, call.type, [root], flags)
    format = call.type.format
    if is_finite or format is None:
        return root
    lowest = constants.floating(call.type, format.signed(True, format.infinity))
    is_lowest = builder.compare(predicates.FCMP_OEQ, base, lowest, flags)
    return builder.select(is_lowest, constants.floating(call.type, format.infinity), root, flags)


def _ldexp(worklist: Worklist, call: Instruction, format: Format) -> Value | None:
    value = call.inputs[0]
    exponent = call.inputs[1]
    flags = call.flags & fl.FAST
    count = as_integer(exponent)
    if count is not None and format.min_exponent <= count.signed <= format.max_exponent:
        factor = scaling.scalb(format, format.one, count.signed, Rounding.NEAREST_EVEN)[0]
        return worklist.builder(call).binary(op.FMUL, value, constants.floating(call.type, factor), flags)
    inner = as_operation(value, intrinsics.LDEXP)
    if inner is None or inner.use_count != 1 or inner.inputs[1].type is not exponent.type:
        return None
    if not flags & inner.flags & fl.REASSOC:
        return None
    # A sum that saturates must still take every number out of the format's range.
    if (format.max_exponent - format.min_quantum + 2) >> (exponent.type.width - 1):
        return None
    builder = worklist.builder(call)
    total = builder.intrinsic(intrinsics.SADD_SAT, exponent.type, [inner.inputs[1], exponent])
    return builder.intrinsic(intrinsics.LDEXP, call.type, [inner.inputs[0], total], flags & inner.flags)


def _narrowed(worklist: Worklist, call: Instruction, name: str) -> Value | None:
    """A double function of floats whose result is only wanted as a float: exact for sqrt, and else for afn."""
    if call.type is not types.DOUBLE or not (name == "sqrt" or call.flags & fl.AFN) or call.use_count == 0:
        return None
    if name == "nextafter" or not is_plain_environment(call, types.FLOAT, types.DOUBLE):
        return None
    for user in call.users():
        if user.opcode != op.FPTRUNC or user.type is not types.FLOAT:
            return None
    arguments = call.arguments
    for argument in arguments:
        if argument.type is not types.DOUBLE:
            return None
    # The float form may overflow where the double one does not.
    if name != "sqrt" and call.flags & _WITHOUT_ERRNO != _WITHOUT_ERRNO and may_write_memory(call):
        return None
    sources = narrow_sources(arguments, types.FLOAT, call)
    if not sources or not _can_make(call, name, types.FLOAT, [types.FLOAT] * len(sources)):
        return None
    builder = worklist.builder(call)
    made = _make(worklist, call, name, [extended(builder, source, types.FLOAT) for source in sources])
    for user in call.users():
        made.flags &= user.flags | ~(fl.NINF if name == "sqrt" else fl.NINF | fl.NSZ)
    return builder.cast(op.FPEXT, made, types.DOUBLE)
