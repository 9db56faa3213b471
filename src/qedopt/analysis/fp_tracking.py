"""The floating-point classes of values. Each fact holds, in every lane, unless that lane is poison."""

from __future__ import annotations

from typing import Final, final

from qedopt.analysis.bit_tracking import bits_of, place_of
from qedopt.analysis.conditions import MAX_DEPTH, Fact, facts_about
from qedopt.analysis.declared import attribute_of, function_of
from qedopt.analysis.fp_operations import (
    binary_result,
    excluded_by,
    in_its_rounding,
    mode_of,
    result_with_constant,
    result_with_itself,
    rounds_to_nearest,
    unary_result,
)
from qedopt.analysis.non_zero import non_zero, reads_alike
from qedopt.analysis.patterns import as_float, as_integer, as_operation
from qedopt.analysis.range_tracking import bounded, range_of
from qedopt.analysis.sources import ALL_LANES, constant_lanes, source, source_count
from qedopt.domains import fp_classes as fc
from qedopt.domains import fp_functions as functions
from qedopt.domains import fp_regions, predicates
from qedopt.domains import fp_transfer as transfer
from qedopt.domains.fp_classes import FloatClasses
from qedopt.domains.known_bits import KnownBits, unknown
from qedopt.domains.ranges import Range
from qedopt.evaluate.operations import Operation, operation_of, reduction_step
from qedopt.ir import flags as fl
from qedopt.ir import intrinsics
from qedopt.ir import opcodes as op
from qedopt.ir.constants import ConstantAggregate, ConstantFloat, Poison
from qedopt.ir.function import Function
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value
from qedopt.softfloat.formats import Format

_MAX_ROUNDS: Final = 4


def fp_classes(
    value: Value, context: Instruction | None = None, flags: int = 0, lanes: int = ALL_LANES
) -> FloatClasses:
    """The classes that the value may be in at `context`, less those that the asker's `nnan` and `ninf` excuse."""
    return FloatClasses(possible_classes(value, context, flags, lanes))


def possible_classes(
    value: Value, context: Instruction | None = None, flags: int = 0, lanes: int = ALL_LANES, same_undef: bool = False
) -> int:
    """The members of `fp_classes`.

    With `same_undef`, two uses of one undef are taken to agree. That is for an asker who becomes a constant.
    """
    if not value.type.is_floating:
        raise TypeError(f"a value of type {value.type} is not floating point")
    function = function_of(value, context)
    query = _Query(function, function is not None and function.module.loose_nsz)
    query.same_undef = same_undef
    return query.classes(value, lanes, place_of(value, context), 0) & ~excluded_by(flags)


def never_in(value: Value, classes: int, context: Instruction | None = None, flags: int = 0) -> bool:
    """Are those classes ruled out, or excused by the asker's fast-math flags?

    With `nsz` the asker may read a zero with either sign, so a zero is excused unless both are asked about.
    """
    if flags & fl.NSZ and classes & fc.ZERO != fc.ZERO:
        classes &= ~fc.ZERO
    return classes & ~excluded_by(flags) == 0 or possible_classes(value, context, flags) & classes == 0


def sign_bit_must_be_zero(value: Value, context: Instruction | None = None, flags: int = 0) -> bool:
    """Also if it is a zero or a NaN."""
    return never_in(value, fc.SIGN_SET, context, flags)


def sign_bit_must_be_one(value: Value, context: Instruction | None = None, flags: int = 0) -> bool:
    return never_in(value, fc.SIGN_CLEAR, context, flags)


def cannot_be_ordered_less_than_zero(value: Value, context: Instruction | None = None, flags: int = 0) -> bool:
    """It may still be -0, or a NaN of either sign."""
    return never_in(value, fc.BELOW_ZERO, context, flags)


def cannot_be_negative_zero(value: Value, context: Instruction | None = None, flags: int = 0) -> bool:
    """This is about the value's own bits: a denormal mode may still read a subnormal as -0."""
    return never_in(value, fc.NEGATIVE_ZERO, context, flags)


def never_nan(value: Value, context: Instruction | None = None, flags: int = 0) -> bool:
    return never_in(value, fc.NAN, context, flags)


def never_infinite(value: Value, context: Instruction | None = None, flags: int = 0) -> bool:
    return never_in(value, fc.INFINITY, context, flags)


def float_bits(value: Value, lanes: int, context: Instruction | None, depth: int) -> KnownBits:
    """What a bit cast sees. That is the real sign of an `nsz` zero, in either reading of the flag."""
    format = value.type.format
    if format is None:
        return unknown(value.type.width)
    return fc.to_known_bits(format, _Query(function_of(value, context), False).classes(value, lanes, context, depth))


def _declared(value: Value) -> int:
    attribute = attribute_of(value, "nofpclass")
    return fc.ALL if attribute is None else fc.ALL & ~fc.from_mask(attribute.number)


def _depth_beside(classes: int, flags: int, depth: int) -> int:
    """The depth for one operand of arithmetic, given the classes of another.

    If that one may be anything large, little is left to learn, and a glance keeps the walk from doubling at each step.
    """
    large = fc.NORMAL | fc.INFINITY | fc.QUIET_NAN
    return max(depth, MAX_DEPTH - 1) if (classes | excluded_by(flags)) & large == large else depth


def _integer_bounds(value: Value, is_signed: bool, lanes: int, context: Instruction | None, depth: int) -> Range:
    width = value.type.width
    region = range_of(value, width, lanes, context, depth)
    return bounded(region, bits_of(value, width, lanes, context, depth), is_signed)


def _from_integer(
    operation: Operation, target: Format, value: Value, lanes: int, context: Instruction | None, depth: int
) -> int:
    is_signed = operation.code == op.SITOFP
    region = _integer_bounds(value, is_signed, lanes, context, depth)
    if region.is_empty():
        return 0
    high = region.maximum(is_signed)
    if operation.flags & fl.NNEG:
        high = min(high, (1 << value.type.width - 1) - 1)
    result = transfer.from_integers(target, min(region.minimum(is_signed), high), high, rounds_to_nearest(operation))
    if result & fc.ZERO and non_zero(value, value.type.width, lanes, context, depth):
        return result & ~fc.ZERO
    return result


def _with_integer(
    code: int, format: Format, classes: int, count: Value, lanes: int, context: Instruction | None, depth: int
) -> int:
    """`ldexp` and `powi`. The exponent of a `powi` is a scalar, even for a vector."""
    lanes = lanes if count.type.is_vector else ALL_LANES
    region = _integer_bounds(count, True, lanes, context, depth)
    if region.is_empty():
        return 0
    low = region.signed_min()
    high = region.signed_max()
    if code == intrinsics.LDEXP:
        return transfer.scale(classes, format, low, high)
    exponent = (fc.NEGATIVE_NORMAL if low < 0 else 0) | (fc.POSITIVE_NORMAL if high > 0 else 0)
    if low <= 0 and high >= 0:
        exponent |= fc.POSITIVE_ZERO
    return functions.power(
        classes, exponent, bits_of(count, count.type.width, lanes, context, depth).off & 1 == 0, False
    )


def _tested_classes(fact: Fact, value: Value) -> int:
    """What an integer compare says: one of the value's sign bit, or of an `llvm.is.fpclass` of it."""
    test = fact.left
    constant = as_integer(fact.right)
    if constant is None or not isinstance(test, Instruction) or test.inputs[0] is not value:
        return fc.ALL
    if test.operation == intrinsics.IS_FPCLASS:
        mask = as_integer(test.inputs[1])
        if mask is None or not predicates.is_equality(fact.predicate):
            return fc.ALL
        selected = fc.from_mask(mask.value)
        return selected if (fact.predicate == predicates.EQ) == (constant.value != 0) else fc.ALL & ~selected
    format = value.type.format
    if test.opcode != op.BITCAST or format is None or test.type.width != format.width:
        return fc.ALL
    if fact.predicate == predicates.EQ:
        return fc.of_bits(format, constant.value)
    # Each half of the patterns is in one piece in both orders, so its two ends tell whether an inequality holds in it.
    found = 0
    for first in (0, format.sign_bit):
        for end in (first, first | format.magnitude_mask):
            if predicates.holds(fact.predicate, end, constant.value, format.width):
                found |= fc.SIGN_SET if first else fc.SIGN_CLEAR
    return found


@final
class _Query:
    """One question. While it looks for what a loop keeps true, `phi` is taken to be in `phi_classes`."""

    def __init__(self, function: Function | None, is_loose: bool) -> None:
        self.function = function
        self.is_loose = is_loose
        self.same_undef = False
        self.phi: Instruction | None = None
        self.phi_classes = 0
        self.met_phi = False

    def classes(self, value: Value, lanes: int, context: Instruction | None, depth: int) -> int:
        if value.is_constant:
            return self._constant(value, lanes)
        known = _declared(value)
        if value is self.phi:
            self.met_phi = True
            known = self.phi_classes
        elif isinstance(value, Instruction):
            result = fc.ALL if depth >= MAX_DEPTH else self._result(value, lanes, context, depth)
            known &= self._under_flags(result, value.flags)
        # Such questions are far rarer than those about integers, so conditions count at every depth.
        facts = None if depth > MAX_DEPTH else facts_about(value, context, min(depth, 1))
        return known if facts is None else self._narrowed(known, value, facts, context, depth)

    def _constant(self, value: Value, lanes: int) -> int:
        format = value.type.format
        if isinstance(value, ConstantFloat) and format is not None:
            return fc.of_bits(format, value.bits)
        if not isinstance(value, ConstantAggregate):
            return 0 if isinstance(value, Poison) else fc.ALL
        found = 0
        for lane in constant_lanes(value, lanes):
            found |= self._constant(lane, ALL_LANES)
        return found

    def _under_flags(self, result: int, flags: int) -> int:
        if flags & fl.NSZ and result & fc.ZERO:
            # The loose reading always picks +0, so that two questions never get answers that contradict.
            result = result & ~fc.ZERO | (fc.POSITIVE_ZERO if self.is_loose else fc.ZERO)
        return result & ~excluded_by(flags)

    def _narrowed(self, known: int, value: Value, facts: list[Fact], context: Instruction | None, depth: int) -> int:
        for fact in facts:
            if fact.predicate >= predicates.EQ:
                allowed = _tested_classes(fact, value)
                if self.is_loose and allowed & fc.ZERO and known & allowed & fc.ZERO == 0:
                    # The test saw the real sign of a zero, which need not be the one picked for it.
                    allowed |= fc.ZERO
                known &= allowed
            elif fact.left is value:
                known &= self._compared(fact, context, depth)
            elif as_operation(fact.left, intrinsics.FABS) is not None:
                known &= fc.either_sign(self._compared(fact, context, depth) & fc.SIGN_CLEAR)
        return known

    def _compared(self, fact: Fact, context: Instruction | None, depth: int) -> int:
        if fact.left is fact.right:
            return fp_regions.satisfying_itself(fact.predicate)
        format = fact.left.type.format
        mode = mode_of(self.function, format, True)
        constant = as_float(fact.right)
        if constant is not None and format is not None:
            return fp_regions.satisfying_constant(fact.predicate, format, constant.bits, mode)
        others = self.classes(fact.right, ALL_LANES, context if depth == 0 else None, max(depth + 1, MAX_DEPTH - 1))
        return fp_regions.satisfying(fact.predicate, others, mode)

    def _result(self, instruction: Instruction, lanes: int, context: Instruction | None, depth: int) -> int:
        code = instruction.operation
        if code == op.LOAD:
            return fc.ALL
        if code == op.FREEZE:
            # Its other users see the same choice of undef, so the asker may not make it.
            self.same_undef = False
        if code == op.PHI and self.phi is None:
            return self._invariant(instruction, lanes, depth)
        if source_count(instruction):
            return self._joined(instruction, lanes, context, depth)
        depth += 1
        if code in (op.FNEG, intrinsics.FABS, intrinsics.COPYSIGN, intrinsics.ARITHMETIC_FENCE):
            return self._bitwise(code, instruction, lanes, context, depth)
        if code == op.BITCAST:
            operand = instruction.inputs[0]
            format = instruction.type.format
            if format is None or not operand.type.is_integer or operand.type.width != format.width:
                return fc.ALL
            return fc.from_known_bits(format, bits_of(operand, format.width, lanes, context, depth))
        if code == op.EXTRACTVALUE:
            return self._field(instruction, lanes, context, depth)
        if code >= intrinsics.REDUCE_FMAX and code <= intrinsics.REDUCE_FMUL:
            return self._reduced(instruction, context, depth)
        return self._computed(instruction, 0, lanes, context, depth)

    def _joined(self, instruction: Instruction, lanes: int, context: Instruction | None, depth: int) -> int:
        count = source_count(instruction)
        found = 0 if count else fc.ALL
        for index in range(count):
            origin = source(instruction, index, lanes, context, depth)
            if origin is not None:
                known = self.classes(origin.value, origin.lanes, origin.context, origin.depth)
                if origin.facts is not None:
                    known = self._narrowed(known, origin.value, origin.facts, None, origin.depth)
                found |= known
                if found == fc.ALL:
                    break
        return found

    def _invariant(self, phi: Instruction, lanes: int, depth: int) -> int:
        """The least set that holds the phi's next value whenever it held all the earlier ones."""
        self.phi = phi
        self.phi_classes = 0
        found = fc.ALL
        for _turn in range(_MAX_ROUNDS):
            self.met_phi = False
            reached = self._under_flags(self._joined(phi, lanes, None, depth), phi.flags)
            if not self.met_phi or (lanes == ALL_LANES and reached & ~self.phi_classes == 0):
                found = reached
                break
            # A loop may move values between lanes, so the set must hold for all of them.
            lanes = ALL_LANES
            self.phi_classes |= reached
        self.phi = None
        return found

    def _operand(self, user: Instruction, index: int, lanes: int, context: Instruction | None, depth: int) -> int:
        known = self.classes(user.inputs[index], lanes, context, depth) & ~excluded_by(user.flags)
        return fc.with_either_zero(known) if user.flags & fl.NSZ and not self.is_loose else known

    def _bitwise(self, code: int, instruction: Instruction, lanes: int, context: Instruction | None, depth: int) -> int:
        first = self._operand(instruction, 0, lanes, context, depth)
        if code == intrinsics.COPYSIGN:
            return fc.with_signs_of(first, self._operand(instruction, 1, lanes, context, depth))
        if code == intrinsics.FABS:
            return fc.magnitudes(first)
        return fc.negated(first) if code == op.FNEG else first

    def _field(self, extract: Instruction, lanes: int, context: Instruction | None, depth: int) -> int:
        whole = extract.inputs[0]
        if not isinstance(whole, Instruction) or not op.is_call(whole.opcode):
            return _declared(whole)
        result = self._computed(whole, extract.indices[0], lanes, context, depth)
        return _declared(whole) & self._under_flags(result, whole.flags)

    def _reduced(self, call: Instruction, context: Instruction | None, depth: int) -> int:
        """The lanes, closed under the operation, so that the order of the steps does not matter."""
        format = call.type.format
        if format is None or call.function.has_attribute("strictfp"):
            return fc.ALL
        found = 0
        for index in range(call.site.argument_count):
            found |= self._operand(call, index, ALL_LANES, context, depth)
        code = reduction_step(call).code
        mode = mode_of(self.function, format, True) | mode_of(self.function, format, False) | fc.KEEP
        before = 0
        while found != before:
            before = found
            found = fc.flushed(found | binary_result(code, found, found), mode)
        return found

    def _computed(
        self, instruction: Instruction, field: int, lanes: int, context: Instruction | None, depth: int
    ) -> int:
        """Arithmetic, conversions and libm, with their rounding and denormal modes."""
        operation = operation_of(instruction)
        target = None if operation is None else operation.result_type(field).format
        if operation is None or target is None:
            return fc.ALL
        code = operation.code
        if code == intrinsics.FABS or code == intrinsics.COPYSIGN:
            return self._bitwise(code, instruction, lanes, context, depth)
        if code == op.SITOFP or code == op.UITOFP:
            return _from_integer(operation, target, instruction.inputs[0], lanes, context, depth)
        format = operation.sources[0].format
        if format is None:
            return fc.ALL
        # Only canonicalize is sure to flush: other operations may be folded away, or may pass an operand on.
        keep = 0 if code == intrinsics.CANONICALIZE else fc.KEEP
        mode = mode_of(self.function, format, True) | keep
        count = len(operation.sources)
        if count == 1 or code == intrinsics.LDEXP or code == intrinsics.POWI:
            first = fc.flushed(self._operand(instruction, 0, lanes, context, depth), mode)
            if count == 1:
                result = unary_result(code, field, format, target, first)
            else:
                result = _with_integer(code, format, first, instruction.inputs[1], lanes, context, depth)
        elif count == 2:
            result = self._binary(code, instruction, mode, lanes, context, depth)
        else:
            # One level less, for three operands.
            product = self._binary(op.FMUL, instruction, mode, lanes, context, depth + 1)
            product = fc.flushed(in_its_rounding(operation, product), mode | mode_of(self.function, format, False))
            depth = _depth_beside(product, instruction.flags, depth)
            addend = fc.flushed(self._operand(instruction, 2, lanes, context, depth), mode)
            result = transfer.add_to_product(product, addend)
        return fc.flushed(in_its_rounding(operation, result), mode_of(self.function, target, False) | keep)

    def _binary(
        self, code: int, instruction: Instruction, mode: int, lanes: int, context: Instruction | None, depth: int
    ) -> int:
        first = instruction.inputs[0]
        second = instruction.inputs[1]
        left = fc.flushed(self._operand(instruction, 0, lanes, context, depth), mode)
        if first is second and op.is_binary(code) and reads_alike(first, context, self.same_undef):
            return result_with_itself(code, left)
        if op.is_binary(code):
            depth = _depth_beside(left, instruction.flags, depth)
        right = fc.flushed(self._operand(instruction, 1, lanes, context, depth), mode)
        result = binary_result(code, left, right)
        if second.is_constant:
            return result & result_with_constant(code, left, second, False)
        return result & result_with_constant(code, right, first, True) if first.is_constant else result
