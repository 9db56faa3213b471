"""Works out constant expressions and conditions, in one lane. Integers are unsigned, and truth values 0 or 1."""

from __future__ import annotations

from librt.vecs import vec
from mypy_extensions import i32

from qedopt.analysis import bit_patterns, compares, definedness, fp_compares, fp_tracking
from qedopt.analysis.non_zero import is_non_zero
from qedopt.domains import predicates, range_transfer
from qedopt.domains.bits import leading_zeros, mask, sign_bit, signed, trailing_zeros
from qedopt.evaluate import integers
from qedopt.ir import constants, types
from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir.constants import Constant, ConstantAggregate, ConstantInt
from qedopt.ir.layout import DataLayout
from qedopt.ir.types import Type
from qedopt.ir.values import Value
from qedopt.rewrite import float_constants, syntax
from qedopt.rewrite import vocabulary as word
from qedopt.rewrite.bindings import Bindings
from qedopt.rewrite.syntax import Node
from qedopt.softfloat import text as decimal
from qedopt.softfloat.formats import Rounding, Status


def holds(condition: Node, bindings: Bindings) -> bool:
    """In every lane."""
    bindings.lane = 0
    while evaluate(condition, bindings) and not bindings.failed:
        bindings.lane += 1
        if bindings.lane >= bindings.lane_count:
            return True
    return False


def float_literal(node: Node, type: Type) -> int:
    """Its bits, or -1 if the type cannot hold it exactly."""
    assert type.format is not None
    if node.bits_by_format is None:
        node.bits_by_format = {}
    bits = node.bits_by_format.get(type.format)
    if bits is None:
        bits, status = decimal.parse(type.format, node.name, Rounding.NEAREST_EVEN)
        bits = -1 if status & Status.INEXACT else bits
        node.bits_by_format[type.format] = bits
    return bits


def value_of(node: Node, bindings: Bindings) -> Value:
    """For any node but an operation."""
    if node.kind == syntax.VALUE or node.kind == syntax.CONSTANT:
        return bindings.values[node.slot]
    type = bindings.type_of(node)
    if node.kind == syntax.FLOAT:
        bits = float_literal(node, type)
        bindings.failed |= bits < 0
        return constants.floating(type, max(bits, 0))
    if node.kind == syntax.KEYWORD:
        if node.name == "null":
            return constants.zero(type)
        return constants.undef(type) if node.name == "undef" else constants.poison(type)
    if bindings.lane_count == 0:
        return constants.integer(type, evaluate(node, bindings))
    current = bindings.lane
    lanes: list[Constant] = []
    for lane in range(bindings.lane_count):
        bindings.lane = lane
        lanes.append(constants.integer(type.scalar, evaluate(node, bindings)))
    bindings.lane = current
    if lanes.count(lanes[0]) == len(lanes):
        return constants.splat(type, lanes[0])
    if type.count != len(lanes):
        bindings.failed = True
        return constants.poison(type)
    return constants.aggregate(type, lanes)


def predicate_of(node: Node, bindings: Bindings) -> int:
    if node.kind == syntax.PREDICATE:
        return node.number
    if node.kind == syntax.PREDICATE_VARIABLE:
        return bindings.predicates[node.slot]
    first = predicate_of(node.children[0], bindings)
    if len(node.children) == 2:
        return word.combine_predicates(node.operation, first, predicate_of(node.children[1], bindings))
    return word.transform_predicate(node.operation, first)


def evaluate(node: Node, bindings: Bindings) -> int:
    if node.kind == syntax.CONSTANT:
        value = bindings.values[node.slot]
        if isinstance(value, ConstantAggregate):
            value = value.elements[bindings.lane]
        assert isinstance(value, ConstantInt)
        return value.value
    if node.kind == syntax.INTEGER:
        return node.number if node.number >= 0 else node.number & mask(_width(node, bindings))
    code = node.operation
    children = node.children
    if code == word.BOTH:
        return evaluate(children[0], bindings) and evaluate(children[1], bindings)
    if code >= word.IS_CONSTANT:
        return 1 if _ask(code, children, bindings) else 0
    if code <= word.SMAX:
        left = evaluate(children[0], bindings)
        return _arithmetic(code, left, evaluate(children[1], bindings), _width(node, bindings), bindings)
    if code <= word.FITS_SIGNED:
        return 1 if _test(node, bindings) else 0
    if code <= word.IS_MASK:
        return _unary(code, evaluate(children[0], bindings), _width(children[0], bindings), _width(node, bindings))
    if code <= word.INT_MAX:
        width = _width(node, bindings)
        if code == word.INT_MIN or code == word.INT_MAX:
            return sign_bit(width) if code == word.INT_MIN else mask(width - 1)
        return width if code == word.WIDTH else _width(children[0], bindings) & mask(width)
    if code == word.EITHER:
        return evaluate(children[0], bindings) or evaluate(children[1], bindings)
    if code == word.NOT:
        return 1 - evaluate(children[0], bindings)
    if code == word.CHOOSE:
        return evaluate(children[1 if evaluate(children[0], bindings) else 2], bindings)
    predicate = predicate_of(children[0], bindings)
    if code == word.IS_EQUALITY:
        return 1 if predicates.is_equality(predicate) else 0
    return (
        1 if (predicates.is_signed(predicate) if code == word.IS_SIGNED else predicates.is_unsigned(predicate)) else 0
    )


def _width(node: Node, bindings: Bindings) -> int:
    lane = node.type.fixed
    return bindings.values[node.type.slot].type.width if lane is None else lane.width


def _arithmetic(code: i32, left: int, right: int, width: int, bindings: Bindings) -> int:
    match code:
        case word.AND:
            return left & right
        case word.OR:
            return left | right
        case word.XOR:
            return left ^ right
        case word.ADD:
            return (left + right) & mask(width)
        case word.SUBTRACT:
            return (left - right) & mask(width)
        case word.MULTIPLY:
            return left * right & mask(width)
        case word.SHL:
            return left << right & mask(width) if right < width else 0
        case word.LSHR:
            return left >> min(right, width)
        case word.ASHR:
            return signed(left, width) >> min(right, width) & mask(width)
        case word.UMIN | word.UMAX:
            return left if (left < right) == (code == word.UMIN) else right
        case word.SMIN | word.SMAX:
            return left if (signed(left, width) < signed(right, width)) == (code == word.SMIN) else right
    # The four divisions are in the order of their opcodes.
    result = integers.binary(op.UDIV + code - word.UDIV, 0, left, right, width)
    bindings.failed |= result < 0
    return max(result, 0)


def _test(node: Node, bindings: Bindings) -> bool:
    code = node.operation
    left = evaluate(node.children[-2], bindings)
    right = evaluate(node.children[-1], bindings)
    width = _width(node.children[-1], bindings)
    if code == word.COMPARE or code == word.HOLDS:
        predicate = node.number if code == word.COMPARE else predicate_of(node.children[0], bindings)
        return predicates.holds(predicate, left, right, width)
    if code == word.FITS_UNSIGNED:
        return integers.fits_unsigned(left, right)
    if code == word.FITS_SIGNED:
        return integers.fits_signed(signed(left, width), right)
    opcode, is_signed = _checked_operation(code - word.UADD_OVERFLOWS)
    return integers.binary(opcode, fl.NSW if is_signed else fl.NUW, left, right, width) < 0


def _checked_operation(index: int) -> tuple[int, bool]:
    """The opcode and signedness of an entry in a run of uadd, sadd, usub, ssub, umul, smul."""
    return op.ADD + index // 2, index % 2 == 1


def _unary(code: i32, number: int, width: int, result_width: int) -> int:
    match code:
        case word.NEGATE:
            result = -number
        case word.INVERT:
            result = ~number
        case word.ABS:
            result = abs(signed(number, width))
        case word.LOG2:
            result = number.bit_length() - 1
        case word.CTPOP:
            result = number.bit_count()
        case word.CTLZ:
            result = leading_zeros(number, width)
        case word.CTTZ:
            result = trailing_zeros(number, width)
        case word.SEXT:
            result = signed(number, width)
        case word.IS_POWER_OF_TWO:
            result = 1 if number and not number & (number - 1) else 0
        case word.IS_MASK:
            result = 1 if number and not number & (number + 1) else 0
        case _:
            result = number
    return result & mask(result_width)


def may_retype(old: Type, new: Type, layout: DataLayout) -> bool:
    """Never from a width that the target has to one that it lacks, unless that is a narrower common one."""
    if old.kind != types.INTEGER or new.width == 1 or layout.is_native_width(new.width):
        return True
    if new.width < old.width and new.width in (8, 16, 32):
        return True
    return new.width < old.width and not layout.is_native_width(old.width) and old.width not in (8, 16, 32)


def _ask(code: i32, children: vec[Node], bindings: Bindings) -> bool:
    root = bindings.root
    if code == word.KNOWN:
        return _is_known(children, bindings)
    if code == word.INCLUDES:
        return predicate_of(children[1], bindings) & ~predicate_of(children[0], bindings) == 0
    value = value_of(children[0], bindings)
    match code:
        case word.NON_NEGATIVE | word.NEGATIVE if isinstance(value, ConstantInt):
            return (value.signed < 0) == (code == word.NEGATIVE)
        case word.IS_NEGATION:
            return float_constants.is_negation(value, value_of(children[1], bindings))
        case word.IS_LARGEST:
            return float_constants.is_largest(value)
        case word.HAS_EXACT_INVERSE:
            return float_constants.has_exact_inverse(value)
        case word.PRODUCT_IS_NORMAL | word.QUOTIENT_IS_NORMAL:
            arithmetic = op.FMUL if code == word.PRODUCT_IS_NORMAL else op.FDIV
            return float_constants.gives_normal(arithmetic, value, value_of(children[1], bindings), root.layout)
        case word.NON_NEGATIVE:
            return bindings.known_bits(value).is_non_negative()
        case word.NEGATIVE:
            return bindings.known_bits(value).is_negative()
        case word.MASKED_ZERO:
            return evaluate(children[1], bindings) & ~bindings.known_bits(value).off == 0
        case word.MASKED_ONES:
            return evaluate(children[1], bindings) & ~bindings.known_bits(value).on == 0
        case word.HAS_SIGN_BITS:
            return bindings.bounds(value, True).sign_bits() >= evaluate(children[1], bindings)
        case word.IS_CONSTANT:
            return value.is_constant
        case word.HAS_ONE_USE:
            return value.use_count == 1
        case word.IS_VECTOR:
            return value.type.is_vector
        case word.NON_ZERO:
            return is_non_zero(value, root)
        case word.POWER_OF_TWO | word.POWER_OF_TWO_OR_ZERO:
            return bit_patterns.is_power_of_two(value, root, code == word.POWER_OF_TWO_OR_ZERO)
        case word.LOW_MASK:
            return bit_patterns.is_low_mask(value, root)
        case word.NOUNDEF:
            return definedness.never_undef_or_poison(value, root)
        case word.NOT_UNDEF:
            return definedness.never_undef(value, root)
        case word.NOT_POISON:
            return definedness.never_poison(value, root)
        case word.SIGNBIT_CLEAR:
            return fp_tracking.sign_bit_must_be_zero(value, root)
        case word.SIGNBIT_SET:
            return fp_tracking.sign_bit_must_be_one(value, root)
        case word.NEVER | word.ONLY:
            excluded = children[1].number if code == word.NEVER else ~children[1].number
            return fp_tracking.fp_classes(value, root).mask & excluded == 0
        case word.IMPLIES:
            conclusion = value_of(children[2], bindings)
            given = evaluate(children[1], bindings) == 1
            implied = compares.implied_condition(value, conclusion, given, bindings.same_undef)
            return implied is not None and implied == (evaluate(children[3], bindings) == 1)
    other = value_of(children[1], bindings)
    match code:
        case word.NO_COMMON_BITS:
            is_covered = bindings.known_bits(value).off | bindings.known_bits(other).off == -1
            return is_covered or bit_patterns.exclude_each_other(value, other, root)
        case word.MAY_RETYPE:
            return may_retype(value.type, other.type, root.layout)
        case word.IMPLIES_POISON:
            return definedness.implies_poison(value, other)
    opcode, is_signed = _checked_operation(code - word.UADD_FITS)
    overflows = _overflows_by_bounds(opcode, value, other, is_signed, bindings)
    if overflows is None and opcode == op.SUB and not is_signed:
        overflows = compares.decide_icmp_by_shape(predicates.ULT, value, other, root)
    return overflows is False


def _overflows_by_bounds(opcode: int, left: Value, right: Value, is_signed: bool, bindings: Bindings) -> bool | None:
    second = bindings.bounds(right, is_signed)
    if second.is_full and opcode <= op.SUB and not left.is_constant:
        return None
    return range_transfer.overflows(opcode - op.ADD, bindings.bounds(left, is_signed), second, is_signed)


def _is_known(children: vec[Node], bindings: Bindings) -> bool:
    predicate = predicate_of(children[0], bindings)
    left = value_of(children[1], bindings)
    right = value_of(children[2], bindings)
    if predicate < predicates.EQ and isinstance(left, Constant) and isinstance(right, Constant):
        return float_constants.compare_holds(predicate, left, right, bindings.root.layout)
    last_predicate = bindings.compared_predicate
    last_left, last_right = bindings.compared
    if last_left is left and last_right is right and last_predicate == predicates.inverse(predicate):
        return bindings.comparison is False
    if last_left is not left or last_right is not right or last_predicate != predicate:
        bindings.compared_predicate = predicate
        bindings.compared = (left, right)
        if predicate >= predicates.EQ:
            bindings.comparison = compares.decide_icmp(predicate, left, right, bindings.root, bindings.same_undef)
        else:
            bindings.comparison = fp_compares.decide_fcmp(predicate, left, right, bindings.root, 0, bindings.same_undef)
    return bindings.comparison is True
