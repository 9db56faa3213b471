"""Rules of the intrinsics that qedopt only passes on: garbage collection, deoptimization, matrices and the like."""

from __future__ import annotations

from typing import Final

from qedopt.ir import constants, types
from qedopt.ir import opcodes as op
from qedopt.ir.constants import ConstantInt
from qedopt.ir.function import Function
from qedopt.ir.garbage_collection import statepoint_of
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value
from qedopt.ir.verifier.faults import fault, require
from qedopt.ir.verifier.operations import can_cast

_ESCAPE: Final = "llvm.localescape"
# How far one function's entry block is searched on behalf of another function.
_MAX_SEARCHED: Final = 2048
_MAX_CASTS: Final = 100


def number_of(value: Value) -> int:
    if not isinstance(value, ConstantInt):
        raise fault("the argument must be a constant integer")
    return value.value


def check_runtime_call(call: Instruction, stem: str) -> None:
    """The signature is known to fit the table."""
    operands = call.inputs
    if stem in ("gcroot", "gcread", "gcwrite", "experimental.gc.statepoint", "experimental.gc.result"):
        require(call.function.collector != "", "the function must name a garbage collector")
    if stem == "experimental.gc.statepoint":
        _check_statepoint(call)
    elif stem == "experimental.gc.relocate" or stem == "experimental.gc.result":
        _check_projection(call, stem == "experimental.gc.relocate")
    elif stem == "experimental.deoptimize":
        _check_deoptimization(call)
    elif stem == "localescape":
        _check_escape(call)
    elif stem == "localrecover":
        _check_recovery(call)
    elif stem == "gcroot" or stem == "stackprotector":
        require(_may_be_alloca(operands[0 if stem == "gcroot" else 1]), "the slot must be an alloca")
    elif stem == "prefetch":
        fits = number_of(operands[1]) < 2 and number_of(operands[2]) < 4 and number_of(operands[3]) < 2
        require(fits, "an argument of llvm.prefetch is out of range")
    elif stem == "experimental.get.vector.length":
        require(0 < number_of(operands[1]) < 1 << 31, "the vectorization factor must be positive")
    elif stem == "experimental.memset.pattern":
        require(operands[1].type.is_sized(), "a pattern must have a size")
    elif stem == "get.dynamic.area.offset":
        width = call.layout.pointer_width(call.layout.alloca_address_space)
        require(call.type is types.integer(width), "the offset must be as wide as the address of an alloca")
    elif stem.endswith(".element.unordered.atomic"):
        _check_element_access(call, 1 if stem.startswith("memset") else 2)
    elif stem.startswith("matrix."):
        _check_matrix(call, stem)
    elif stem.startswith("vp.") and stem[3:] in op.BY_NAME and op.is_cast(op.BY_NAME[stem[3:]]):
        require(can_cast(op.BY_NAME[stem[3:]], operands[0].type, call.type, call.layout), "the cast is not possible")
    elif stem == "vector.splice.left" or stem == "vector.splice.right":
        most = call.type.count if stem == "vector.splice.right" else call.type.count - 1
        require(call.type.scalable or number_of(operands[2]) <= most, "the offset of the splice is out of range")


def _check_deoptimization(call: Instruction) -> None:
    following = call.next
    if call.opcode != op.CALL or following is None or following.opcode != op.RET:
        raise fault("a ret must follow")
    require(call.type is call.function.return_type, "a deoptimization has the result type of its function")
    require(call.type is types.VOID or following.uses(call), "the result of a deoptimization must be returned")
    require(call.bundle_operands("deopt") is not None, 'a deoptimization needs a "deopt" bundle')


def _may_be_alloca(pointer: Value) -> bool:
    """Is it one behind casts, offsets of zero and calls that return an argument? Calls get the benefit of the doubt."""
    for _turn in range(_MAX_CASTS):
        if not isinstance(pointer, Instruction):
            return False
        if pointer.opcode == op.ALLOCA or op.is_call(pointer.opcode):
            return True
        if pointer.opcode != op.BITCAST and pointer.opcode != op.ADDRSPACECAST and pointer.opcode != op.GETELEMENTPTR:
            return False
        for index in pointer.inputs[1:]:
            if not constants.is_zero(index):
                return False
        pointer = pointer.inputs[0]
    return True


def _is_escape(instruction: Instruction) -> bool:
    return instruction.opcode == op.CALL and instruction.callee.name == _ESCAPE and instruction.callee.is_constant


def _check_escape(call: Instruction) -> None:
    require(call.block.previous is None, "llvm.localescape must be in the entry block")
    earlier = call.previous
    while earlier is not None:
        require(not _is_escape(earlier), "a function can call llvm.localescape only once")
        earlier = earlier.previous
    for slot in call.arguments:
        is_dynamic = isinstance(slot, Instruction) and slot.opcode == op.ALLOCA and not slot.inputs[0].is_constant
        fits = constants.is_zero(slot) or (_may_be_alloca(slot) and not is_dynamic)
        require(fits, "only an alloca of a fixed size can escape")


def _check_recovery(call: Instruction) -> None:
    """The index is checked only while the other body is in memory."""
    owner = call.inputs[0]
    if isinstance(owner, Instruction) and owner.opcode == op.BITCAST:
        owner = owner.inputs[0]
    if not isinstance(owner, Function) or owner.is_declaration:
        raise fault("llvm.localrecover needs a function that this module defines")
    if owner.first_block is None:
        return
    current = owner.first_block.first
    for _turn in range(_MAX_SEARCHED):
        if current is None or _is_escape(current):
            count = 0 if current is None else current.site.argument_count
            require(number_of(call.inputs[2]) < count, "the function's llvm.localescape has no slot with this index")
            return
        current = current.next


def _check_element_access(call: Instruction, pointers: int) -> None:
    size = number_of(call.inputs[3])
    require(size.bit_count() == 1, "the size of an element must be a power of two")
    for index in range(pointers):
        align = call.site.attributes.parameter(index).number("align")
        require(align >= size, "each pointer must be aligned to the size of an element")


def _check_matrix(call: Instruction, stem: str) -> None:
    arguments = call.arguments
    matrix = arguments[0].type if stem == "matrix.column.major.store" else call.type
    rows = number_of(arguments[2 if stem == "matrix.multiply" else -2])
    columns = number_of(arguments[-1])
    require(matrix.count == rows * columns and not matrix.is_pointer, "the vector does not have the matrix's shape")
    if stem == "matrix.multiply":
        inner = number_of(arguments[3])
        fits = arguments[0].type.count == rows * inner and arguments[1].type.count == inner * columns
        require(fits, "a factor does not have the shape of its matrix")


def _check_statepoint(call: Instruction) -> None:
    target = call.site.attributes.parameter(2).get("elementtype")
    signature = None if target is None else target.type
    if signature is None or signature.kind != types.FUNCTION:
        raise fault("the target of a statepoint needs its function type as elementtype")
    count = number_of(call.inputs[3])
    passed = call.arguments[5:]
    fits = count == len(signature.members) or (signature.variadic and count > len(signature.members))
    require(fits and len(passed) == count + 2, "the statepoint has the wrong number of arguments")
    for index, parameter in enumerate(signature.members):
        require(passed[index].type is parameter, "an argument of the statepoint has the wrong type")
    require(constants.is_zero(passed[-1]) and constants.is_zero(passed[-2]), "a statepoint ends with two zeros")


def _check_projection(call: Instruction, relocates: bool) -> None:
    token = call.inputs[0]
    require(not relocates or call.type.is_pointer, "only a pointer can be relocated")
    if constants.is_undef_or_poison(token):
        return
    statepoint = statepoint_of(call)
    if statepoint is None:
        raise fault("the token must come from a statepoint")
    if not relocates:
        target = statepoint.site.attributes.parameter(2).get("elementtype")
        signature = None if target is None else target.type
        if signature is not None and signature.kind == types.FUNCTION:
            require(call.type is signature.result, "a gc.result has the result type of the statepoint's target")
        return
    # Not `bundle_operands`, which would copy all the live pointers for each of them.
    start = statepoint.site.argument_count
    for bundle in statepoint.site.bundles:
        if bundle.tag == "gc-live":
            for index in (number_of(call.inputs[1]), number_of(call.inputs[2])):
                fits = index < bundle.size and statepoint.inputs[start + index].type.is_pointer
                require(fits, "the statepoint has no such live pointer")
            return
        start += bundle.size
