"""Floating-point values that came from integers, or go to them."""

from __future__ import annotations

from qedopt.analysis.bit_tracking import known_bits
from qedopt.analysis.fp_tracking import never_in
from qedopt.analysis.patterns import as_float
from qedopt.analysis.range_tracking import sign_bits
from qedopt.domains import fp_classes as fc
from qedopt.domains import predicates
from qedopt.domains.bits import signed
from qedopt.ir import constants
from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value
from qedopt.passes.instcombine.float_widths import holds_all
from qedopt.passes.worklist import Worklist
from qedopt.softfloat import comparison, conversion
from qedopt.softfloat.comparison import Relation
from qedopt.softfloat.formats import Format, Rounding, Status


def as_conversion(value: Value) -> Instruction | None:
    """A sitofp or uitofp."""
    if isinstance(value, Instruction) and (value.opcode == op.SITOFP or value.opcode == op.UITOFP):
        return value if value.type.format is not None else None
    return None


def _limits(width: int, is_signed: bool) -> tuple[int, int]:
    least = -(1 << (width - 1)) if is_signed else 0
    return least, least + (1 << width) - 1


def integer_bounds(cast: Instruction) -> tuple[int, int]:
    """The least and the greatest integer that it may convert."""
    source = cast.inputs[0]
    width = source.type.width
    known = known_bits(source, cast)
    highest = ~known.zero & ((1 << width) - 1)
    if cast.opcode == op.UITOFP:
        return known.one, min(highest, _limits(width, cast.flags & fl.NNEG != 0)[1])
    least, greatest = _limits(width + 1 - sign_bits(source, cast), True)
    if known.is_negative() or known.is_non_negative():
        return max(least, signed(known.one, width)), min(greatest, signed(highest, width))
    return least, greatest


def _fit_exactly(format: Format, least: int, greatest: int, zeros: int = 0) -> bool:
    """For integers between those two, with that many low bits clear."""
    size = max(-least, greatest)
    return size >> zeros <= 1 << format.precision and size.bit_length() <= format.max_exponent + 1


def _is_exact(cast: Instruction, format: Format) -> bool:
    source = cast.inputs[0]
    if isinstance(source, Instruction) and source.opcode == (op.FPTOSI if cast.opcode == op.SITOFP else op.FPTOUI):
        origin = source.inputs[0].type.format
        if origin is not None and holds_all(format, origin):
            return True
    least, greatest = integer_bounds(cast)
    clear = known_bits(source, cast).zero
    return _fit_exactly(format, least, greatest, (clear ^ (clear + 1)).bit_length() - 1)


def combine_reconversion(worklist: Worklist, cast: Instruction) -> Value | None:
    """An fpext, fptrunc, fptosi or fptoui of a converted integer that lost nothing."""
    inner = as_conversion(cast.inputs[0])
    format = cast.inputs[0].type.format
    if inner is None or format is None:
        return None
    source = inner.inputs[0]
    if cast.type.is_floating:
        if not _is_exact(inner, format):
            return None
        made = worklist.builder(cast).cast(inner.opcode, source, cast.type, inner.flags)
        return worklist.did("convert once", made)
    # An integer that was rounded is too large for a result this narrow.
    if not _is_exact(inner, format) and not _fit_exactly(format, 0, 1 << cast.type.width):
        return None
    is_signed = inner.opcode == op.SITOFP and cast.opcode == op.FPTOSI
    return worklist.did("integer round trip", worklist.builder(cast).resize(source, cast.type, is_signed))


def combine_to_integer(worklist: Worklist, cast: Instruction) -> Value | None:
    """An fptosi or fptoui."""
    if never_in(cast.inputs[0], fc.NORMAL if cast.opcode == op.FPTOSI else fc.POSITIVE_NORMAL, cast):
        return worklist.did("no integer but zero", constants.zero(cast.type))
    return combine_reconversion(worklist, cast)


def combine_truncated_conversion(worklist: Worklist, trunc: Instruction) -> Value | None:
    """Convert straight to a type that holds every finite number."""
    cast = trunc.inputs[0]
    if not isinstance(cast, Instruction) or (cast.opcode != op.FPTOSI and cast.opcode != op.FPTOUI):
        return None
    format = cast.inputs[0].type.format
    sign = 1 if cast.opcode == op.FPTOSI else 0
    if format is None or cast.use_count != 1 or trunc.type.width < format.max_exponent + 1 + sign:
        return None
    return worklist.did("convert once", worklist.builder(trunc).cast(cast.opcode, cast.inputs[0], trunc.type))


def _first_beyond(format: Format, bits: int, least: int, greatest: int, past_equal: bool) -> int:
    """The first integer that converts to at least that number, or to more. Conversion never goes down."""
    end = greatest + 1
    while least < end:
        middle = (least + end) >> 1
        converted = conversion.from_integer(format, middle, Rounding.NEAREST_EVEN)[0]
        relation = comparison.compare(format, converted, bits)[0]
        if relation == Relation.LESS or (past_equal and relation == Relation.EQUAL):
            least = middle + 1
        else:
            end = middle
    return least


def combine_converted_compare(worklist: Worklist, compare: Instruction) -> Value | None:
    """An fcmp of a converted integer with a constant holds for a run of integers, or outside one."""
    cast = as_conversion(compare.inputs[0])
    number = as_float(compare.inputs[1])
    format = compare.inputs[0].type.format
    if cast is None or number is None or format is None or format.is_nan(number.bits):
        return None
    source = cast.inputs[0]
    type = source.type
    if format.is_subnormal(number.bits) or type.width > 256 or compare.function.has_attribute("strictfp"):
        return None
    is_signed = cast.opcode == op.SITOFP
    least, greatest = _limits(type.width, is_signed)
    first_equal = _first_beyond(format, number.bits, least, greatest, False)
    first_greater = _first_beyond(format, number.bits, first_equal, greatest, True)
    is_inverted = compare.predicate & predicates.GREATER != 0
    outcomes = ~compare.predicate if is_inverted else compare.predicate
    start = least if outcomes & predicates.LESS else first_equal
    end = first_greater if outcomes & predicates.EQUAL else first_equal
    if start == end or (start == least and end > greatest):
        return worklist.did("compare as integers", constants.boolean(compare.type, (start != end) != is_inverted))
    if end == start + 1:
        predicate, bound = predicates.EQ, start
    elif start == least:
        predicate, bound = predicates.SLT if is_signed else predicates.ULT, end
    elif end > greatest:
        predicate, bound = predicates.SGE if is_signed else predicates.UGE, start
    else:
        return None
    predicate = predicates.inverse(predicate) if is_inverted else predicate
    made = worklist.builder(compare).compare(predicate, source, constants.integer(type, bound))
    return worklist.did("compare as integers", made)


def _integer_operand(value: Value, like: Value, format: Format) -> tuple[Value, int, int] | None:
    """The integer of that type which the value equals, and its bounds."""
    number = as_float(value)
    if number is not None:
        whole, status = conversion.to_integer(format, number.bits, format.precision + 2, True, Rounding.TOWARD_ZERO)
        whole = signed(whole & ((4 << format.precision) - 1), format.precision + 2)
        if status != Status.OK or conversion.from_integer(format, whole, Rounding.NEAREST_EVEN)[0] != number.bits:
            return None
        return constants.integer(like.type, whole), whole, whole
    cast = as_conversion(value)
    if cast is None or cast.inputs[0].type is not like.type:
        return None
    least, greatest = integer_bounds(cast)
    return (cast.inputs[0], least, greatest) if _fit_exactly(format, least, greatest) else None


def combine_converted_arithmetic(worklist: Worklist, arithmetic: Instruction) -> Value | None:
    """An fadd, fsub or fmul of exact integers, whose result fits their type."""
    cast = as_conversion(arithmetic.inputs[0]) or as_conversion(arithmetic.inputs[1])
    format = arithmetic.type.format
    if cast is None or format is None or arithmetic.function.has_attribute("strictfp"):
        return None
    like = cast.inputs[0]
    left = _integer_operand(arithmetic.inputs[0], like, format)
    right = _integer_operand(arithmetic.inputs[1], like, format)
    if left is None or right is None:
        return None
    if arithmetic.opcode == op.FADD:
        code, ends = op.ADD, [left[1] + right[1], left[2] + right[2]]
    elif arithmetic.opcode == op.FSUB:
        code, ends = op.SUB, [left[1] - right[2], left[2] - right[1]]
    else:
        # Zero times a negative number is -0, which no integer gives.
        if (left[1] < 0 and right[1] <= 0 <= right[2]) or (right[1] < 0 and left[1] <= 0 <= left[2]):
            return None
        code, ends = op.MUL, [left[1] * right[1], left[1] * right[2], left[2] * right[1], left[2] * right[2]]
    is_signed = min(ends) < 0
    least, greatest = _limits(like.type.width, is_signed)
    if min(ends) < least or max(ends) > greatest:
        return None
    operands_fit = min(left[1], right[1]) >= least and max(left[2], right[2]) <= greatest
    flags = (fl.NSW if is_signed else fl.NUW) if operands_fit else 0
    builder = worklist.builder(arithmetic)
    whole = builder.binary(code, left[0], right[0], flags)
    return worklist.did(
        "compute as integers", builder.cast(op.SITOFP if is_signed else op.UITOFP, whole, arithmetic.type)
    )
