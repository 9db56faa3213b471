"""The meaning of every instruction and call that works on numbers lane by lane, with its flags and environment."""

from __future__ import annotations

from typing import Final, final

from qedopt.domains import predicates
from qedopt.domains.bits import bit, mask, signed
from qedopt.evaluate import choices as kinds
from qedopt.evaluate import floats, integers, library
from qedopt.evaluate.choices import Choices
from qedopt.evaluate.integers import POISON
from qedopt.ir import flags as fl
from qedopt.ir import intrinsics, types
from qedopt.ir import opcodes as op
from qedopt.ir.effects import metadata_string
from qedopt.ir.function import Function
from qedopt.ir.instruction import Instruction
from qedopt.ir.types import Type
from qedopt.softfloat import arithmetic, comparison, conversion, scaling
from qedopt.softfloat.formats import BINARY16, BINARY32, Format, Rounding, Status

_ROUNDINGS: Final = {
    "round.tonearest": Rounding.NEAREST_EVEN,
    "round.tonearestaway": Rounding.NEAREST_AWAY,
    "round.towardzero": Rounding.TOWARD_ZERO,
    "round.upward": Rounding.UPWARD,
    "round.downward": Rounding.DOWNWARD,
}
_INEXACT_FLAGS: Final = fl.REASSOC | fl.ARCP | fl.CONTRACT | fl.AFN
# A carryless product takes a step for each bit, on numbers as long.
_MAX_CLMUL_WIDTH: Final = 4096
# What each reduction does with two lanes, in the order of their numbers.
_REDUCTION_STEPS: Final = [
    *[op.ADD, op.MUL, op.AND, op.OR, op.XOR, intrinsics.SMAX, intrinsics.SMIN, intrinsics.UMAX, intrinsics.UMIN],
    *[intrinsics.MAXNUM, intrinsics.MINNUM, intrinsics.MAXIMUM, intrinsics.MINIMUM, op.FADD, op.FMUL],
]


@final
class Operation:
    """One lane of an opcode, an intrinsic or a libm function. `result` is a struct if there are two results."""

    def __init__(self, code: int, flags: int, sources: list[Type], result: Type, function: Function | None) -> None:
        self.code = code
        self.flags = flags
        self.sources = sources
        self.result = result
        # It gives the denormal modes and the width of a byte.
        self.function = function
        self.predicate = 0
        self.rounding = Rounding.NEAREST_EVEN
        self.signalling = False
        # The program may have changed the rounding mode, or may read the status flags.
        self.has_dynamic_rounding = False
        self.is_strict = False
        self.is_library_call = False
        # These two gather what `apply` met: the flags raised, and a denormal whose fate is set at run time.
        self.status = Status.OK
        self.met_dynamic_denormal = False
        # What a dynamic mode last turned out to be. All the operands of one lane meet the same one.
        self._dynamic_mode = ""

    def result_type(self, field: int) -> Type:
        return self.result.members[field] if self.result.kind == types.STRUCT else self.result

    def is_understood(self) -> bool:
        """False where a ppc_fp128 is involved, for a bswap of what is not whole bytes, and for a vast clmul."""
        for type in self.sources:
            if type.is_floating and type.format is None:
                return False
        if self.code == intrinsics.BSWAP:
            return self.result.width % self._byte_width() == 0
        if self.code == intrinsics.CLMUL:
            return self.result.width <= _MAX_CLMUL_WIDTH
        return not self.result.is_floating or self.result.format is not None

    def apply(self, operands: list[int], field: int, choices: Choices) -> int:
        """The result for operands that are neither poison nor undef, or a negative code from `integers`."""
        code = self.code
        source = self.sources[0]
        if code == intrinsics.CONVERT_FROM_FP16:
            return self._from_floating(BINARY16, operands, field, choices)
        format = source.format
        if format is not None:
            return self._from_floating(format, operands, field, choices)
        width = source.width
        if op.is_integer_binary(code):
            return integers.binary(code, self.flags, operands[0], operands[1], width)
        if code == op.ICMP:
            return integers.compare(self.predicate, self.flags, operands[0], operands[1], width)
        if code <= op.SEXT:
            return integers.cast(code, self.flags, operands[0], width, self.result.width)
        target = self.result.format
        if target is not None:
            number = signed(operands[0], width)
            if self.flags & fl.NNEG and number < 0:
                return POISON
            number = number if code == op.SITOFP else operands[0]
            return self._noted(conversion.from_integer(target, number, self.rounding))
        if field:
            return 1 if integers.overflows(code, operands[0], operands[1], width) else 0
        result = integers.intrinsic(code, operands, width, self.result.width, self._byte_width())
        if code >= intrinsics.SMUL_FIX:
            upward = integers.fixed_point(code, operands[0], operands[1], operands[2], width, True)
            return choices.either(kinds.ROUNDING, result, upward)
        return result

    def _byte_width(self) -> int:
        return 0 if self.function is None else self.function.module.layout.byte_width

    def _noted(self, outcome: tuple[int, int]) -> int:
        self.status |= outcome[1]
        return outcome[0]

    def _from_floating(self, format: Format, given: list[int], field: int, choices: Choices) -> int:
        code = self.code
        is_bitwise = floats.is_bitwise(code)
        self._dynamic_mode = ""
        if self.flags & _INEXACT_FLAGS or floats.is_elementary(code):
            choices.approximate = True
        operands: list[int] = []
        for index in range(len(given)):
            bits = given[index]
            if index and self.sources[index].is_integer:
                bits = signed(bits, self.sources[index].width)
            elif is_excluded(self.flags, format, bits):
                return POISON
            else:
                bits = self._read(format, bits, is_bitwise, choices)
            operands.append(bits)
        target = BINARY16 if code == intrinsics.CONVERT_TO_FP16 else self.result_type(field).format
        if is_bitwise:
            result = floats.bitwise(code, format, operands)
        elif target is None:
            result = self._to_integer(format, operands, field, choices)
        else:
            result = self._arithmetic(format, target, operands, field, choices)
            if target.is_nan(result):
                result = self._some_nan(format, target, operands, result, choices)
            elif target.is_subnormal(result):
                flushed = self._flushed(target, result, False, choices)
                is_forced = code == intrinsics.CANONICALIZE
                result = flushed if is_forced else choices.either(kinds.DENORMAL, flushed, result)
        return result if target is None else under_flags(self.flags, target, result, choices)

    def _read(self, format: Format, bits: int, is_bitwise: bool, choices: Choices) -> int:
        """An operand as the operation sees it."""
        code = self.code
        if not is_bitwise and format.is_subnormal(bits):
            bits = self._flushed(format, bits, True, choices)
        # Elsewhere the sign of a zero operand shows only in a zero result, which gets its own choice.
        if code in (op.FDIV, intrinsics.COPYSIGN, intrinsics.ATAN2, intrinsics.POW, intrinsics.POWI):
            bits = under_flags(self.flags, format, bits, choices)
        # These give a number for a quiet NaN, and may take a signalling one for quiet.
        if code in (intrinsics.MINNUM, intrinsics.MAXNUM, intrinsics.POW, intrinsics.POWI):
            if format.is_signalling(bits) and not self.is_strict:
                bits = choices.either(kinds.NAN, bits, format.quieted(bits))
        return bits

    def _flushed(self, format: Format, denormal: int, is_input: bool, choices: Choices) -> int:
        mode = "ieee" if self.function is None else denormal_mode(self.function, format, is_input)
        if mode not in ("ieee", "preserve-sign", "positive-zero"):
            self.met_dynamic_denormal = True
            if not is_input or not self._dynamic_mode:
                self._dynamic_mode = ("ieee", "preserve-sign", "positive-zero")[choices.choose(kinds.DENORMAL, 3)]
            mode = self._dynamic_mode
        if mode == "ieee":
            return denormal
        # Hardware differs on the flags that flushing raises.
        self.status |= Status.INEXACT
        return denormal & format.sign_bit if mode == "preserve-sign" else 0

    def _arithmetic(self, format: Format, target: Format, operands: list[int], field: int, choices: Choices) -> int:
        if self.result.kind == types.STRUCT:
            return self._noted(floats.field(self.code, field, format, operands[0], self.rounding))
        if target is not format or (self.code >= intrinsics.FPTRUNC_ROUND and self.code < intrinsics.LIMIT):
            return self._noted(conversion.convert(format, target, operands[0], self.rounding))
        result = self._noted(floats.compute(self.code, format, operands, self.rounding))
        if self.code == intrinsics.FMULADD and not format.is_nan(result):
            product = arithmetic.mul(format, operands[0], operands[1], self.rounding)[0]
            unfused = arithmetic.add(format, product, operands[2], self.rounding)[0]
            return choices.either(kinds.ROUNDING, result, unfused)
        return result

    def _some_nan(self, format: Format, target: Format, operands: list[int], usual: int, choices: Choices) -> int:
        """Either sign, with no payload or that of an operand, quieted or not."""
        options = [usual, target.quiet_nan]
        for index in range(len(operands)):
            bits = operands[index]
            if self.sources[index].is_floating and format.is_nan(bits):
                options.append(conversion.convert(format, target, bits, self.rounding)[0])
                if target is format and self.code != intrinsics.CANONICALIZE and not self.is_strict:
                    options.append(bits)
        chosen = choices.choose(kinds.NAN, 2 * len(options))
        return options[chosen >> 1] ^ (target.sign_bit if chosen & 1 else 0)

    def _to_integer(self, format: Format, operands: list[int], field: int, choices: Choices) -> int:
        code = self.code
        if code == op.FCMP:
            relation = self._noted(comparison.compare(format, operands[0], operands[1], self.signalling))
            return 1 if relation & self.predicate else 0
        width = self.result_type(field).width
        if code == intrinsics.FREXP:
            exponent = scaling.frexp(format, operands[0])[1]
            result = exponent & mask(width) if format.is_finite(operands[0]) else POISON
        else:
            result = self._noted(floats.to_integer(code, format, operands[0], width, self.rounding))
        if result == POISON and code != op.FPTOSI and code != op.FPTOUI:
            return choices.choose(kinds.UNSPECIFIED, bit(width))
        return result


def is_excluded(flags: int, format: Format, bits: int) -> bool:
    """Do `nnan` or `ninf` make this operand or result poison?"""
    return (flags & fl.NNAN != 0 and format.is_nan(bits)) or (flags & fl.NINF != 0 and format.is_infinite(bits))


def under_flags(flags: int, format: Format, bits: int, choices: Choices) -> int:
    """What fast-math flags make of a result."""
    if is_excluded(flags, format, bits):
        return POISON
    if flags & fl.NSZ and format.is_zero(bits):
        return choices.either(kinds.ZERO_SIGN, bits, bits ^ format.sign_bit)
    return bits


def denormal_mode(function: Function, format: Format, is_input: bool) -> str:
    """`ieee`, `preserve-sign`, `positive-zero` or `dynamic`."""
    attributes = function.attributes.function
    text = attributes.string("denormal-fp-math-f32") if format is BINARY32 else None
    if text is None:
        text = attributes.string("denormal-fp-math")
    if not text:
        return "ieee"
    for_results, _, for_operands = text.partition(",")
    return (for_operands if is_input else "") or for_results or "ieee"


def is_reduction(code: int) -> bool:
    return intrinsics.REDUCE_ADD <= code <= intrinsics.REDUCE_FMUL


def reduction_step(call: Instruction) -> Operation:
    """What a `vector.reduce` intrinsic does with two lanes. It goes from left to right."""
    code = _REDUCTION_STEPS[call.operation - intrinsics.REDUCE_ADD]
    return Operation(code, call.flags & fl.FAST, [call.type, call.type], call.type, call.function)


def operation_of(instruction: Instruction) -> Operation | None:
    """The operation, if the instruction works on numbers lane by lane. Its operands come first in the instruction."""
    code = instruction.operation
    if op.is_call(code):
        code = floats.code_of(library.math_name(instruction))
    elif not _is_lanewise(code) or (code >= intrinsics.FIRST and instruction.called_function is None):
        return None
    if code == 0:
        return None
    count = instruction.site.argument_count if op.is_call(instruction.opcode) else len(instruction.inputs)
    sources = [operand.type for operand in instruction.inputs[:count] if operand.type is not types.METADATA]
    if not sources or sources[0].is_pointer:
        return None
    operation = Operation(code, instruction.flags, sources, instruction.type, instruction.function)
    operation.predicate = instruction.predicate
    operation.is_library_call = op.is_call(instruction.operation)
    if code == intrinsics.CONSTRAINED or code == intrinsics.FPTRUNC_ROUND:
        _read_environment(operation, instruction)
    elif sources[0].is_floating or instruction.type.is_floating:
        is_strict = instruction.function.has_attribute("strictfp")
        if op.is_call(instruction.opcode) and instruction.has_function_attribute("strictfp"):
            is_strict = True
        operation.is_strict = is_strict
        operation.has_dynamic_rounding = is_strict
    return operation if operation.code and operation.is_understood() else None


def _is_lanewise(code: int) -> bool:
    if code >= intrinsics.FIRST:
        return code <= intrinsics.CONVERT_TO_FP16 and code != intrinsics.SINCOSPI
    return (code >= op.FNEG and code <= op.SITOFP) or code == op.ICMP or code == op.FCMP


def _read_environment(operation: Operation, call: Instruction) -> None:
    if operation.code == intrinsics.CONSTRAINED:
        stem = intrinsics.stem_of(call.callee.name).rpartition(".")[2]
        operation.signalling = stem == "fcmps"
        operation.code = op.FCMP if operation.signalling else floats.code_of(stem)
    for index in range(len(operation.sources), call.site.argument_count):
        text = metadata_string(call, index)
        if text in _ROUNDINGS:
            operation.rounding = _ROUNDINGS[text]
        elif text == "round.dynamic":
            operation.has_dynamic_rounding = True
        elif text in predicates.FCMP_BY_NAME:
            operation.predicate = predicates.FCMP_BY_NAME[text]
        elif text == "fpexcept.strict":
            operation.is_strict = True
        elif text != "fpexcept.ignore" and text != "fpexcept.maytrap":
            operation.code = 0
