"""Rules of calls to intrinsics, beyond those that the table of signatures can state."""

from __future__ import annotations

from typing import Final

from qedopt.ir import attributes, constants, intrinsic_signatures, intrinsics, types
from qedopt.ir import opcodes as op
from qedopt.ir.constants import ConstantFloat, ConstantInt, Poison
from qedopt.ir.function import Function
from qedopt.ir.globals import GlobalValue
from qedopt.ir.instruction import Instruction
from qedopt.ir.metadata import MetadataNode, MetadataString, MetadataValue
from qedopt.ir.types import Type
from qedopt.ir.values import Value
from qedopt.ir.verifier import attribute_rules
from qedopt.ir.verifier.attachments import check_scope_list
from qedopt.ir.verifier.faults import fault, require
from qedopt.ir.verifier.operations import same_shape
from qedopt.ir.verifier.runtime_calls import check_runtime_call, number_of

_ROUNDINGS: Final = ["round.tonearest", "round.tonearestaway", "round.downward", "round.upward", "round.towardzero"]
_EXCEPTION_MODES: Final = ["fpexcept.ignore", "fpexcept.maytrap", "fpexcept.strict"]
_PREDICATES: Final = "oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno".split()
_ALL_FLOAT_CLASSES: Final = 0x3FF
_INVOKABLE: Final = (
    "llvm.donothing",
    "llvm.seh.",
    "llvm.coro.",
    "llvm.experimental.patchpoint",
    "llvm.experimental.gc.statepoint",
    "llvm.wasm.",
)


def check_intrinsic_call(call: Instruction, callee: Function) -> None:
    if callee.value_type is not call.site.signature:
        # opt upgrades some older forms of those that the table lacks.
        require(intrinsic_signatures.is_target_specific(callee.name), "an intrinsic must be called with its own type")
        return
    _check_immediates(call, callee)
    if not callee.is_verified:
        _check_signature(callee)
        callee.is_verified = True
    if call.opcode == op.INVOKE and not callee.name.startswith(_INVOKABLE):
        raise fault(f"@{callee.name} cannot be invoked")
    intrinsic = callee.intrinsic
    operands = call.inputs
    if intrinsic == intrinsics.LIFETIME_START or intrinsic == intrinsics.LIFETIME_END:
        slot = operands[0]
        is_alloca = isinstance(slot, Instruction) and slot.opcode == op.ALLOCA
        require(is_alloca or isinstance(slot, Poison), "a lifetime marker needs an alloca or poison")
    elif intrinsic == intrinsics.ASSUME:
        _check_assumptions(call)
    elif intrinsic == intrinsics.CONSTRAINED:
        _check_constrained(call, intrinsics.stem_of(callee.name).rpartition(".")[2])
    elif intrinsic >= intrinsics.SMUL_FIX and intrinsic <= intrinsics.UDIV_FIX_SAT:
        sign_bits = 1 if intrinsics.stem(intrinsic).startswith("s") else 0
        require(number_of(operands[2]) <= call.type.width - sign_bits, "the scale is too large for the type")
    elif intrinsic == intrinsics.IS_FPCLASS:
        require(number_of(operands[1]) <= _ALL_FLOAT_CLASSES, "the mask has bits that name no floating-point class")
    elif intrinsic == intrinsics.FPTRUNC_ROUND:
        require(_word(operands[1]) in _ROUNDINGS, "llvm.fptrunc.round needs a static rounding mode")
    elif intrinsic == intrinsics.VECTOR_EXTRACT:
        _check_subvector(operands[0].type, call.type, number_of(operands[1]))
    elif intrinsic == intrinsics.VECTOR_INSERT:
        _check_subvector(call.type, operands[1].type, number_of(operands[2]))
    elif intrinsic == intrinsics.THREADLOCAL_ADDRESS:
        variable = operands[0]
        require(isinstance(variable, GlobalValue) and variable.thread_local != "", "the global must be thread_local")
    elif intrinsic == intrinsics.NOALIAS_SCOPE_DECL:
        scopes = operands[0].metadata if isinstance(operands[0], MetadataValue) else None
        if not isinstance(scopes, MetadataNode) or len(scopes.operands) != 1:
            raise fault("a scope declaration needs a list of one scope")
        check_scope_list(scopes)
    elif intrinsic == intrinsics.GUARD:
        require(call.bundle_operands("deopt") is not None, 'a guard needs a "deopt" bundle')
    elif intrinsic == intrinsics.VA_START:
        require(call.function.value_type.variadic, "only a variadic function can call llvm.va_start")
    elif intrinsic == 0:
        check_runtime_call(call, intrinsics.stem_of(callee.name))


def _check_immediates(call: Instruction, callee: Function) -> None:
    parameters = callee.attributes.parameters
    for index in range(min(len(parameters), call.site.argument_count)):
        if attribute_rules.traits(parameters[index]) & attribute_rules.IMMARG:
            argument = call.inputs[index]
            if not isinstance(argument, (ConstantInt, ConstantFloat)) or argument.type.kind == types.VECTOR:
                raise fault(f"argument {index + 1} of @{callee.name} must be a constant number")
            bounds = parameters[index].get("range")
            if bounds is not None:
                low, high = bounds.numbers
                size = 1 << argument.type.width
                require((number_of(argument) - low) % size < (high - low) % size, "the constant is out of its range")


def _word(value: Value) -> str:
    metadata = value.metadata if isinstance(value, MetadataValue) else None
    return metadata.text if isinstance(metadata, MetadataString) else ""


def _check_signature(callee: Function) -> None:
    stem = intrinsics.stem_of(callee.name)
    if not stem:
        return
    signature = callee.value_type
    name = intrinsic_signatures.full_name(stem, signature, callee.module.layout)
    if name is None or not _types_agree(callee, stem.removeprefix("experimental.constrained.")):
        raise fault(f"llvm.{stem} cannot have the type {signature.text}")


def _types_agree(callee: Function, stem: str) -> bool:
    """The demands on a signature that fits the table."""
    result = callee.return_type
    parameters = callee.value_type.members
    first = parameters[0] if parameters else result
    if stem == "bswap":
        return result.width % (2 * callee.module.layout.byte_width) == 0
    if stem == "scmp" or stem == "ucmp":
        return result.width >= 2 and same_shape(result, first)
    if stem in ("lround", "llround", "lrint", "llrint", "fptosi", "fptoui", "sitofp", "uitofp"):
        return same_shape(result, first)
    if stem == "fptrunc" or stem == "fpext":
        return same_shape(result, first) and (first.width > result.width) == (stem == "fptrunc") and first is not result
    if stem.startswith("vector.reduce."):
        return result.is_floating if stem.startswith("vector.reduce.f") else result.is_integer
    if stem == "get.active.lane.mask":
        return result.is_vector and result.is_boolean
    if stem.startswith("vector.partial.reduce."):
        return parameters[1].count % max(result.count, 1) == 0
    if stem == "stepvector":
        return result.is_integer and result.width >= callee.module.layout.byte_width
    if stem == "ptrmask":
        return result.is_pointer and parameters[1] is callee.module.layout.index_type(result)
    if stem in ("masked.gather", "vp.gather", "masked.scatter", "vp.scatter"):
        gathers = stem.endswith("gather")
        pointers = parameters[0 if gathers else 1]
        return pointers.is_pointer and same_shape(pointers, result if gathers else first)
    return True


def _check_subvector(whole: Type, part: Type, index: int) -> None:
    require(whole.element is part.element, "a subvector must have the lanes of its vector")
    require(index % part.count == 0, "the index of a subvector must be a multiple of its length")
    if whole.scalable == part.scalable:
        require(index + part.count <= whole.count, "the subvector reaches past the end of the vector")


def _check_constrained(call: Instruction, operation: str) -> None:
    words = [_word(argument) for argument in call.arguments if argument.type is types.METADATA]
    require(words[-1] in _EXCEPTION_MODES, "the last argument must be an exception behaviour")
    if operation == "fcmp" or operation == "fcmps":
        require(words[0] in _PREDICATES, "the compare has no such predicate")
    elif len(words) > 1:
        require(words[0] == "round.dynamic" or words[0] in _ROUNDINGS, "there is no such rounding mode")


def _check_assumptions(call: Instruction) -> None:
    start = call.site.argument_count
    for bundle in call.site.bundles:
        require(call.inputs[0] is constants.TRUE, "an assume with bundles must have the condition true")
        if not _fits_assumption(bundle.tag, list(call.inputs[start : start + bundle.size])):
            raise fault(f'the assumption "{bundle.tag}" has the wrong operands')
        start += bundle.size


def _fits_assumption(tag: str, operands: list[Value]) -> bool:
    kinds = [operand.type.kind for operand in operands]
    if tag == "separate_storage":
        return kinds == [types.POINTER, types.POINTER]
    if tag == "align":
        return kinds[:2] == [types.POINTER, types.INTEGER] and kinds[2:] in ([], [types.INTEGER])
    if tag == "dereferenceable":
        return kinds == [types.POINTER, types.INTEGER]
    if tag == "ignore":
        return len(operands) <= 2
    if tag in attributes.VALUED_NAMES and tag != "range" and tag != "initializes":
        return len(operands) == 2 and isinstance(operands[1], ConstantInt)
    if attribute_rules.stands_on_parameters(tag):
        return len(operands) == 1
    if tag not in attributes.PLAIN_NAMES:
        raise fault(f'there is no attribute "{tag}" to assume')
    return len(operands) == 0
