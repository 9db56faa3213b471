"""Calls in general, and the intrinsics that move memory or mark it."""

from __future__ import annotations

from typing import Final

from qedopt.analysis.alias.objects import is_constant_memory
from qedopt.analysis.allocations import allocates, freed_pointer
from qedopt.analysis.declared import null_is_valid
from qedopt.analysis.pointers import declared_alignment, split_pointer
from qedopt.analysis.speculation import is_sanitized
from qedopt.domains.bits import mask
from qedopt.ir import constants, intrinsics, metadata, types
from qedopt.ir import opcodes as op
from qedopt.ir.constants import ConstantInt, Poison
from qedopt.ir.effects import has_side_effects, is_tied_to_return
from qedopt.ir.instruction import Instruction
from qedopt.ir.layout import common_alignment
from qedopt.ir.values import Value
from qedopt.passes.context import WIDEST_INTEGER_COPY
from qedopt.passes.instcombine.accesses import may_be_selected_null, rule_out_null
from qedopt.passes.instcombine.allocations import combine_free, remove_unused_object
from qedopt.passes.instcombine.dead_edges import make_dead_end
from qedopt.passes.instcombine.loads import ANY_PART_METADATA
from qedopt.passes.simplify.pointers import is_group_barrier, known_object_size
from qedopt.passes.worklist import Worklist

_MAX_SCAN: Final = 32


def combine_call(worklist: Worklist, call: Instruction) -> Value | None:
    """For a call or an invoke of anything but an intrinsic that qedopt understands."""
    callee = call.callee
    if is_tied_to_return(call):
        return None
    if constants.is_undef_or_poison(callee) or (constants.is_zero(callee) and not null_is_valid(callee, call)):
        is_erasable = call.opcode == op.CALL and call.type is not types.TOKEN
        return make_dead_end(worklist, call, "call of nothing") if is_erasable else None
    function = call.called_function
    returned = call.site.attributes.returned
    if returned < 0 and function is not None:
        returned = function.attributes.returned
    if returned >= 0 and call.use_count and call.inputs[returned].type is call.type:
        if call.parameter_attribute(returned, "byval") is None:
            return worklist.did("returned argument", call.inputs[returned])
    for index in range(call.site.argument_count):
        if may_be_selected_null(call.inputs[index]) and call.parameter_attribute(index, "nonnull") is not None:
            if rule_out_null(worklist, call, index, False):
                return worklist.did("argument is not null", call)
    if function is None:
        return None
    if function.is_reserved:
        return _combine_atomic_memory_call(worklist, call, function.name)
    if call.type is types.VOID:
        freed = freed_pointer(call) if call.opcode == op.CALL else None
        if freed is not None and constants.is_undef_or_poison(freed):
            return make_dead_end(worklist, call, "free of undef")
        return None if freed is None else combine_free(worklist, call, freed)
    return remove_unused_object(worklist, call) if allocates(call) else None


def combine_return(worklist: Worklist, ret: Instruction) -> Value | None:
    if len(ret.inputs) and may_be_selected_null(ret.inputs[0]) and ret.function.attributes.result.has("nonnull"):
        return worklist.did("result is not null", ret) if rule_out_null(worklist, ret, 0, False) else None
    return None


def _combine_atomic_memory_call(worklist: Worklist, call: Instruction, name: str) -> Value | None:
    if call.opcode != op.CALL or not name.startswith("llvm.mem") or ".element.unordered.atomic" not in name:
        return None
    is_idle = constants.is_zero(call.inputs[2]) or call.inputs[0] is call.inputs[1]
    return worklist.remove("needless memory call", call) if is_idle else None


def _alignment(call: Instruction, index: int) -> int:
    base, offset = split_pointer(call.inputs[index], call.layout)
    return max(
        call.site.attributes.parameter(index).number("align"), common_alignment(declared_alignment(base), offset)
    )


def combine_memory_call(worklist: Worklist, call: Instruction) -> Value | None:
    """memcpy, memmove and memset."""
    target = call.inputs[0]
    source = call.inputs[1]
    length = call.inputs[2]
    if call.opcode != op.CALL or call.site.bundles:
        return None
    if constants.is_zero(length):
        return worklist.remove("empty memory call", call)
    if not constants.is_zero(call.inputs[3]):
        return None
    if target is source or isinstance(source, Poison) or is_constant_memory(target):
        return worklist.remove("needless memory call", call)
    if call.operation == intrinsics.MEMMOVE and is_constant_memory(source):
        signature = call.site.signature
        call.set_operand(len(call.inputs) - 1, call.function.module.intrinsic("memcpy", signature))
        return worklist.did("memmove from constant memory", call)
    byte_width = worklist.layout.byte_width
    if (
        not isinstance(length, ConstantInt)
        or length.value * byte_width > WIDEST_INTEGER_COPY
        or length.value.bit_count() != 1
    ):
        return None
    type = types.integer(length.value * byte_width)
    kept = metadata.only(call.attachments, ANY_PART_METADATA)
    if source.type.is_pointer:
        load = worklist.builder(call).load(type, source, _alignment(call, 1))
        load.attachments = kept
        value: Value = load
    elif isinstance(source, ConstantInt) and source.type.width == byte_width:
        value = constants.integer(type, mask(type.width) // mask(byte_width) * source.value)
    else:
        return None
    store = worklist.builder(call).store(value, target, _alignment(call, 0))
    store.attachments = kept
    store.set_metadata("DIAssignID", call.metadata("DIAssignID"))
    return worklist.remove("small memory call", call)


def combine_range_end(worklist: Worklist, end: Instruction) -> Value | None:
    """A lifetime.end or va_end with nothing but such markers between it and its start."""
    is_lifetime = end.operation == intrinsics.LIFETIME_END
    if is_lifetime and (is_sanitized(end.function) or end.function.has_attribute("sanitize_memory")):
        return None
    earlier = end.previous
    for _turn in range(_MAX_SCAN):
        if earlier is None:
            break
        operation = earlier.operation
        if operation == (intrinsics.LIFETIME_START if is_lifetime else intrinsics.VA_START) or (
            operation == intrinsics.VA_COPY and not is_lifetime
        ):
            if earlier.inputs[0] is end.inputs[0]:
                worklist.erase(earlier)
                return worklist.remove("empty range", end)
            if operation == intrinsics.VA_COPY:
                break
        elif operation != end.operation:
            break
        earlier = earlier.previous
    return None


def _depends_on_stack(instruction: Instruction) -> bool:
    if instruction.opcode == op.ALLOCA or instruction.operation == intrinsics.STACKSAVE:
        return True
    return op.is_call(instruction.opcode) and (
        instruction.operation < intrinsics.FIRST or has_side_effects(instruction)
    )


def combine_stackrestore(worklist: Worklist, restore: Instruction) -> Value | None:
    if restore.previous is restore.inputs[0] and restore.previous.operation == intrinsics.STACKSAVE:
        return worklist.remove("needless stackrestore", restore)
    later = restore.next
    for _turn in range(_MAX_SCAN):
        if later is None:
            break
        if later.operation in (intrinsics.STACKRESTORE, op.RET, op.RESUME):
            return worklist.remove("needless stackrestore", restore)
        if _depends_on_stack(later):
            break
        later = later.next
    return None


def combine_objectsize(worklist: Worklist, call: Instruction) -> Value | None:
    size = known_object_size(call)
    return None if size is None else worklist.did("objectsize", size)


def combine_group_barrier(worklist: Worklist, call: Instruction) -> Value | None:
    """launder.invariant.group and strip.invariant.group: only the outermost counts."""
    pointer = call.inputs[0]
    if constants.is_undef_or_poison(pointer) or (constants.is_zero(pointer) and not null_is_valid(pointer, call)):
        return worklist.did("barrier on nothing", pointer)
    if isinstance(pointer, Instruction) and is_group_barrier(pointer):
        worklist.set_operand(call, 0, pointer.inputs[0])
        return worklist.did("repeated barrier", call)
    return None
