"""Brings older forms of intrinsics and metadata up to date, as opt's reader does."""

from __future__ import annotations

from typing import Final

from qedopt.ir import attributes, constants, intrinsics, types
from qedopt.ir import opcodes as op
from qedopt.ir.attributes import AttributeSet
from qedopt.ir.builder import Builder
from qedopt.ir.constants import ConstantInt
from qedopt.ir.errors import InvalidIRError
from qedopt.ir.function import Function
from qedopt.ir.instruction import Instruction
from qedopt.ir.intrinsic_table import ROWS
from qedopt.ir.metadata import Metadata, MetadataNode, ValueMetadata
from qedopt.ir.types import Type
from qedopt.ir.values import Value

# Prefixes of names, with what they are now.
_RENAMED: Final = {
    "llvm.experimental.vector.reduce.v2.": "llvm.vector.reduce.",
    "llvm.experimental.vector.partial.": "llvm.vector.partial.",
    "llvm.experimental.vector.": "llvm.vector.",
    "llvm.experimental.stepvector": "llvm.stepvector",
    "llvm.flt.rounds": "llvm.get.rounding",
    "llvm.invariant.group.barrier": "llvm.launder.invariant.group",
}
# Module flags that once had to match at link time, with how they are merged now.
_MERGED_FLAGS: Final = {
    "PIC Level": 8,
    "PIE Level": 7,
    "branch-target-enforcement": 8,
    "sign-return-address": 8,
    "sign-return-address-all": 8,
    "sign-return-address-with-bkey": 8,
}


def current_stem(name: str) -> str:
    """The stem in the table of the intrinsic that has or had this name, or ""."""
    stem = intrinsics.stem_of(name)
    if stem or not name.startswith("llvm."):
        return stem
    for old, new in _RENAMED.items():
        if name.startswith(old):
            return intrinsics.stem_of(new + name[len(old) :])
    return ""


def upgrade_arguments(stem: str, arguments: list[Value], sets: list[AttributeSet], position: int) -> bool:
    """Edit in place the arguments of a call, and their attributes. Returns whether they were in an older form."""
    count = len(arguments)
    if stem in ("memcpy", "memmove", "memset") and count == 5:
        _move_alignment(arguments, sets, 3, [0] if stem == "memset" else [0, 1], position)
    elif stem in ("lifetime.start", "lifetime.end") and count == 2:
        del arguments[0]
        sets[:] = [attributes.EMPTY]
    elif (stem in ("ctlz", "cttz") and count == 1) or (stem == "objectsize" and count in (2, 3)):
        arguments.extend([constants.FALSE] * (4 - count if stem == "objectsize" else 1))
    elif stem in ("masked.load", "masked.gather", "masked.store", "masked.scatter") and count == 4:
        pointer = 0 if stem in ("masked.load", "masked.gather") else 1
        sets[:] = [attributes.EMPTY] * count
        _move_alignment(arguments, sets, pointer + 1, [pointer], position)
    elif stem in ("var.annotation", "ptr.annotation") and count == 4:
        arguments.append(constants.zero(arguments[1].type))
    elif stem == "coro.end" and count == 2:
        arguments.append(constants.zero(types.TOKEN))
    return len(arguments) != count


def _move_alignment(
    arguments: list[Value], sets: list[AttributeSet], index: int, pointers: list[int], position: int
) -> None:
    align = arguments.pop(index)
    del sets[index]
    if not isinstance(align, ConstantInt) or align.value.bit_count() > 1:
        raise InvalidIRError("the alignment must be a constant power of two", position)
    for pointer in pointers if align.value else []:
        sets[pointer] = sets[pointer].with_attribute(attributes.numeric("align", align.value))


def upgraded_signature(stem: str, signature: Type, arguments: list[Value]) -> Type:
    """For arguments that `upgrade_arguments` has changed."""
    return types.function(types.VOID if stem == "coro.end" else signature.result, [a.type for a in arguments])


def upgrade_declaration(stem: str, signature: Type) -> Type:
    result = signature.result
    if result.identified and ROWS[stem][0].startswith("{"):
        return types.function(types.struct(result.members), signature.members, signature.variadic)
    arguments: list[Value] = [constants.zero(parameter) for parameter in signature.members]
    is_old = not signature.variadic and upgrade_arguments(stem, arguments, [attributes.EMPTY] * len(arguments), -1)
    return upgraded_signature(stem, signature, arguments) if is_old else signature


def upgrade_call(call: Instruction) -> None:
    """A lifetime marker, or a call that gives a named struct."""
    callee = call.callee
    if call.type is types.VOID:
        _upgrade_lifetime_marker(call)
    elif isinstance(callee, Function) and callee.return_type is types.struct(call.type.members):
        builder = Builder(call)
        literal = builder.call(callee, call.arguments)
        literal.position = call.position
        literal.take_records(call)
        named: Value = constants.poison(call.type)
        for index in range(call.type.length):
            named = builder.insert_value(named, builder.extract_value(literal, [index]), [index])
        call.replace_and_erase(named)


def _upgrade_lifetime_marker(call: Instruction) -> None:
    """The older form took any pointer. It now marks the alloca behind the casts, or goes."""
    call.attachments = None
    slot = call.inputs[0]
    seen: set[Value] = set()
    while isinstance(slot, Instruction) and _is_same_address(slot) and slot not in seen:
        seen.add(slot)
        slot = slot.inputs[0]
    if not isinstance(slot, Instruction) or slot.opcode != op.ALLOCA:
        call.erase()
    elif slot is not call.inputs[0]:
        signature = types.function(types.VOID, [slot.type])
        site = call.site
        call.set_operands([slot, call.function.module.intrinsic(intrinsics.stem(call.operation), signature)])
        call.details = site.with_signature(signature)


def _is_same_address(pointer: Instruction) -> bool:
    if pointer.opcode == op.GETELEMENTPTR:
        return all(constants.is_zero(index) for index in pointer.inputs[1:])
    return pointer.opcode == op.BITCAST or pointer.opcode == op.ADDRSPACECAST


def is_debug_intrinsic(name: str) -> bool:
    """Calls of these become debug records."""
    return name in ("llvm.dbg.value", "llvm.dbg.declare", "llvm.dbg.assign", "llvm.dbg.label", "llvm.dbg.addr")


def upgrade_access_tag(tag: MetadataNode) -> MetadataNode:
    """A !tbaa tag that is just a scalar type becomes an access to that type at offset 0."""
    operands = tag.operands
    if not operands or (len(operands) >= 3 and isinstance(operands[0], MetadataNode)):
        return tag
    has_flag = len(operands) == 3
    scalar = MetadataNode("", operands[:2], []) if has_flag else tag
    path: list[Metadata | None] = [scalar, scalar, ValueMetadata(constants.integer(types.I64, 0))]
    upgraded = MetadataNode("", path + operands[2:] if has_flag else path, [])
    upgraded.position = tag.position
    return upgraded


def upgrade_module_flags(nodes: list[MetadataNode]) -> None:
    for index, flag in enumerate(nodes):
        behaviour = flag.integer(0)
        name = flag.string(1) or ""
        if behaviour is not None and name in _MERGED_FLAGS:
            if behaviour.value == 1 or (behaviour.value == 7 and name == "PIC Level"):
                merged = ValueMetadata(constants.integer(types.I32, _MERGED_FLAGS[name]))
                nodes[index] = MetadataNode("", [merged, *flag.operands[1:]], [])
                nodes[index].position = flag.position
