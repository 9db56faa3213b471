"""Tests of floating-point classes, whether written as `llvm.is.fpclass`, as an fcmp or on the bits."""

from __future__ import annotations

from typing import Final

from qedopt.analysis.fp_compares import as_class_test
from qedopt.analysis.fp_operations import mode_of
from qedopt.analysis.fp_tracking import possible_classes
from qedopt.analysis.patterns import as_integer, as_operation, is_integer
from qedopt.analysis.sign_choices import is_shared_zero_choice
from qedopt.domains import fp_classes as fc
from qedopt.domains import fp_regions, predicates
from qedopt.ir import constants, intrinsics, types
from qedopt.ir import opcodes as op
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value
from qedopt.passes.worklist import Worklist
from qedopt.softfloat.formats import Format

# Those that make a class test of a compare with zero or infinity, in the order of preference.
_PREDICATES: Final = [
    predicates.FCMP_BY_NAME[name] for name in "uno ord oeq ueq one une ogt oge olt ole ugt uge ult ule".split()
]


def combine_class_test(worklist: Worklist, test: Instruction) -> Value | None:
    mask = as_integer(test.inputs[1])
    if mask is None:
        return None
    tested = test.inputs[0]
    subject, classes = _through_signs(tested, fc.from_mask(mask.value))
    if subject is not tested:
        return worklist.did("class test of a sign operation", _class_test(worklist, test, subject, classes))
    compare = _as_compare(worklist, test, subject, classes, True)
    if compare is not None:
        return worklist.did("class test to fcmp", compare)
    narrowed = fc.to_mask(classes & possible_classes(subject, test))
    if narrowed == mask.value:
        return None
    worklist.set_operand(test, 1, constants.integer(types.I32, narrowed))
    return worklist.did("class test narrowed", test)


def combine_class_logic(worklist: Worklist, logic: Instruction) -> Value | None:
    """`and`, `or`, `xor`, or a select that is one of them, of two tests of one value."""
    if logic.type.width != 1:
        return None
    code = logic.opcode
    first = logic.inputs[0]
    second = logic.inputs[1]
    if code == op.SELECT:
        if is_integer(logic.inputs[2], 0):
            code = op.AND
        elif is_integer(second, -1):
            code = op.OR
            second = logic.inputs[2]
        else:
            return None
    if not isinstance(first, Instruction) or first.type is not logic.type:
        return None
    by_fields = _nan_by_fields(worklist, logic, code, first, second)
    by_fields = by_fields or _nan_by_fields(worklist, logic, code, second, first)
    if by_fields is not None:
        return by_fields
    left = _as_test(first)
    if left is None:
        return None
    subject, classes = left
    if code == op.XOR and is_integer(second, -1) and first.opcode == op.CALL and first.use_count == 1:
        return worklist.did("class test inverted", _class_test(worklist, logic, subject, fc.ALL & ~classes))
    right = _as_test(second) if isinstance(second, Instruction) else None
    if right is None or right[0] is not subject or (first.use_count != 1 and second.use_count != 1):
        return None
    classes = classes & right[1] if code == op.AND else classes | right[1] if code == op.OR else classes ^ right[1]
    return worklist.did("class tests merged", _class_test(worklist, logic, subject, classes))


def combine_magnitude_compare(worklist: Worklist, compare: Instruction) -> Value | None:
    """Where denormals are read as zero, `fabs x < smallest normal` is `x == 0`."""
    if as_operation(compare.inputs[0], intrinsics.FABS) is None:
        return None
    test = _as_test(compare)
    plain = None if test is None else _as_compare(worklist, compare, test[0], test[1], False)
    return None if plain is None else worklist.did("compare of a magnitude", plain)


def combine_bits_compare(worklist: Worklist, compare: Instruction) -> Value | None:
    """An equality on the bits of a float, or on its exponent or magnitude."""
    bits = compare.inputs[0]
    if not isinstance(bits, Instruction) or bits.use_count != 1:
        return None
    test = _as_test(compare) if bits.opcode != op.AND or bits.inputs[0].use_count == 1 else None
    if test is None:
        return None
    return worklist.did("bits compare to class test", _class_test(worklist, compare, test[0], test[1]))


def _as_bits_test(compare: Instruction) -> tuple[Value, Format, int, int] | None:
    """The float, its format, the mask and the number of an icmp that is `bits & mask == number`, or the inverse."""
    bits = compare.inputs[0]
    if not isinstance(bits, Instruction):
        return None
    masked = bits.opcode == op.AND
    cast = as_operation(bits.inputs[0] if masked else bits, op.BITCAST)
    if cast is None or not predicates.is_equality(compare.predicate):
        return None
    subject = cast.inputs[0]
    format = subject.type.format
    wanted = as_integer(compare.inputs[1])
    mask = as_integer(bits.inputs[1]) if masked else constants.integer(bits.type, -1)
    if format is None or wanted is None or mask is None or format.explicit_integer_bit:
        return None
    if subject.type.with_scalar(types.I1) is not compare.type or compare.function.has_attribute("noimplicitfloat"):
        return None
    return subject, format, mask.value, wanted.value


def _nan_by_fields(worklist: Worklist, logic: Instruction, code: int, first: Value, second: Value) -> Value | None:
    """All ones in the exponent, and some in the significand."""
    if not isinstance(first, Instruction) or not isinstance(second, Instruction) or first.opcode != op.ICMP:
        return None
    fraction = _as_bits_test(first)
    exponent = None if fraction is None else _as_test(second)
    if fraction is None or exponent is None or exponent[0] is not fraction[0]:
        return None
    if fraction[2] != fraction[1].significand_mask or fraction[3] != 0:
        return None
    special = fc.INFINITY | fc.NAN
    if code == op.AND and first.predicate == predicates.NE and exponent[1] == special:
        return worklist.did("test for NaN by fields", _class_test(worklist, logic, exponent[0], fc.NAN))
    if code == op.OR and first.predicate == predicates.EQ and exponent[1] == fc.ALL & ~special:
        return worklist.did("test for NaN by fields", _class_test(worklist, logic, exponent[0], fc.NUMBER))
    return None


def _classes_with_bits(format: Format, mask: int, wanted: int) -> int:
    """The classes in which `bits & mask == wanted`, or 0 if that splits a class."""
    magnitude = wanted & format.magnitude_mask
    if wanted & ~mask or (magnitude != 0 and magnitude != format.infinity):
        return 0
    if mask == format.infinity:
        return fc.INFINITY | fc.NAN if magnitude else fc.ZERO | fc.SUBNORMAL
    if mask & format.magnitude_mask != format.magnitude_mask:
        return 0
    own = fc.of_bits(format, wanted)
    return own if mask & format.sign_bit else fc.either_sign(own)


def _through_signs(value: Value, classes: int) -> tuple[Value, int]:
    tells_zeros_apart = classes & fc.ZERO not in (0, fc.ZERO)
    if isinstance(value, Instruction) and not (tells_zeros_apart and is_shared_zero_choice(value)):
        if value.opcode == op.FNEG:
            return value.inputs[0], fc.negated(classes)
        if value.operation == intrinsics.FABS:
            return value.inputs[0], fc.either_sign(classes & fc.SIGN_CLEAR)
    return value, classes


def _as_test(test: Instruction) -> tuple[Value, int] | None:
    """The value that it tests, and the classes in which it holds."""
    operands = test.inputs
    if test.opcode == op.FCMP:
        found = as_class_test(test.predicate, operands[0], operands[1], test)
        return None if found is None else (found[0], fc.from_mask(found[1]))
    if test.opcode == op.ICMP:
        fields = _as_bits_test(test)
        classes = 0 if fields is None else _classes_with_bits(fields[1], fields[2], fields[3])
        if fields is None or classes == 0:
            return None
        return fields[0], classes if test.predicate == predicates.EQ else fc.ALL & ~classes
    mask = as_integer(operands[1]) if test.operation == intrinsics.IS_FPCLASS else None
    return None if mask is None else (operands[0], fc.from_mask(mask.value))


def _class_test(worklist: Worklist, before: Instruction, subject: Value, classes: int) -> Value:
    mask = constants.integer(types.I32, fc.to_mask(classes))
    return worklist.builder(before).intrinsic(intrinsics.IS_FPCLASS, before.type, [subject, mask])


def _as_compare(worklist: Worklist, test: Instruction, subject: Value, classes: int, may_add: bool) -> Value | None:
    """An fcmp with zero or infinity that holds in just those classes. With `may_add`, it may be of a new fabs."""
    format = subject.type.format
    if format is None or test.function.has_attribute("strictfp"):
        return None
    mode = mode_of(test.function, format, True)
    for bits in [0, format.infinity, format.infinity | format.sign_bit]:
        for predicate in _PREDICATES:
            holds = fp_regions.satisfying_constant(predicate, format, bits, mode)
            if holds & fp_regions.satisfying_constant(predicates.inverse(predicate), format, bits, mode):
                continue
            if holds == classes or (
                may_add and bits == format.infinity and fc.either_sign(holds & fc.SIGN_CLEAR) == classes
            ):
                builder = worklist.builder(test)
                operand = subject if holds == classes else builder.intrinsic(intrinsics.FABS, subject.type, [subject])
                return builder.compare(predicate, operand, constants.floating(subject.type, bits))
    return None
