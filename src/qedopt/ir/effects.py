"""What an instruction may do besides giving its result."""

from __future__ import annotations

from typing import Final

from qedopt.ir import attributes, constants, intrinsics, types
from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir.constants import ConstantInt
from qedopt.ir.instruction import Instruction
from qedopt.ir.metadata import MetadataString, MetadataValue

_ENTRY_INTRINSICS: Final = ["llvm.localescape", "llvm.gcroot", "llvm.experimental.convergence.entry"]
# The flag is the third argument of the one that loads, and the fourth of those that store.
_MAY_BE_VOLATILE: Final = (
    "llvm.matrix.column.major.load.",
    "llvm.matrix.column.major.store.",
    "llvm.experimental.memset.pattern.",
)


def is_empty_access(access: Instruction) -> bool:
    """Is it a load or a store of no bytes, such as `{}`? Then any address will do."""
    if access.opcode != op.LOAD and access.opcode != op.STORE:
        return False
    type = access.type if access.opcode == op.LOAD else access.inputs[0].type
    return type.is_aggregate and not type.contains_scalable() and access.layout.store_size(type) == 0


def memory_effects(instruction: Instruction) -> int:
    """Two bits for each location, as in the `memory` attribute. An ordered or volatile access may do anything."""
    opcode = instruction.opcode
    if opcode == op.LOAD or opcode == op.STORE:
        if instruction.flags & fl.VOLATILE or instruction.ordering > fl.UNORDERED:
            return attributes.ANY_MEMORY
        return attributes.ANY_READ if opcode == op.LOAD else attributes.ANY_WRITE
    if op.is_call(opcode):
        effects = callee_effects(instruction)
        is_copying = effects & attributes.READ == 0 and _copies_argument(instruction)
        return effects | attributes.READ if is_copying else effects
    if opcode in (op.FENCE, op.CMPXCHG, op.ATOMICRMW, op.VA_ARG, op.CATCHPAD, op.CATCHRET):
        return attributes.ANY_MEMORY
    return 0


def _copies_argument(call: Instruction) -> bool:
    """A byval argument is read whatever the callee does."""
    callee = call.called_function
    return call.site.attributes.has_byval or (callee is not None and callee.attributes.has_byval)


def callee_effects(call: Instruction) -> int:
    effects = call.site.attributes.function.memory
    callee = call.called_function
    if callee is None:
        return effects
    declared = callee.attributes.function.memory
    if callee.intrinsic != intrinsics.ASSUME:
        for bundle in call.site.bundles:
            if bundle.tag not in ("ptrauth", "kcfi", "convergencectrl"):
                declared |= attributes.ANY_READ if bundle.tag in ("deopt", "funclet") else attributes.ANY_MEMORY
    if intrinsics.is_memory_transfer_or_set(callee.intrinsic) and not constants.is_zero(call.inputs[3]):
        return attributes.ANY_MEMORY
    if callee.intrinsic == 0 and callee.is_reserved and callee.name.startswith(_MAY_BE_VOLATILE):
        if not constants.is_zero(call.inputs[3 if call.type is types.VOID else 2]):
            return attributes.ANY_MEMORY
    return effects & declared


def may_read_memory(instruction: Instruction) -> bool:
    return memory_effects(instruction) & attributes.ANY_READ != 0


def may_write_memory(instruction: Instruction) -> bool:
    return memory_effects(instruction) & attributes.ANY_WRITE != 0


def never_unwinds(call: Instruction) -> bool:
    callee = call.called_function
    return call.site.attributes.function.nounwind or (callee is not None and callee.attributes.function.nounwind)


def may_throw(instruction: Instruction) -> bool:
    """May an exception leave the function from here? That of an invoke takes the edge, if its pad wants it."""
    opcode = instruction.opcode
    if opcode == op.CALL:
        return not never_unwinds(instruction)
    if opcode == op.INVOKE:
        return not never_unwinds(instruction) and _may_be_skipped(instruction.block_operand(-2).first_non_phi())
    if opcode == op.CLEANUPRET or opcode == op.CATCHSWITCH:
        return instruction.flags & fl.UNWINDS_TO_BLOCK == 0
    return opcode == op.RESUME


def _may_be_skipped(pad: Instruction) -> bool:
    """A landingpad that is no cleanup is entered only for the exceptions that its clauses match."""
    if pad.opcode != op.LANDINGPAD or pad.flags & fl.CLEANUP:
        return False
    for clause in pad.inputs:
        if clause.type.length == 0 if clause.type.is_aggregate else constants.is_zero(clause):
            return False
    return True


def must_stay_in_entry(instruction: Instruction) -> bool:
    """Is it a call of an intrinsic that is invalid in any other block?"""
    callee = instruction.called_function
    return callee is not None and callee.is_reserved and callee.name in _ENTRY_INTRINSICS


def is_tied_to_return(instruction: Instruction) -> bool:
    """A musttail call or a deoptimization must be followed by the return of its result."""
    if instruction.opcode != op.CALL:
        return False
    callee = instruction.called_function
    if callee is not None and callee.is_reserved and callee.name.startswith("llvm.experimental.deoptimize"):
        return True
    return instruction.flags & fl.MUSTTAIL != 0


def will_return(instruction: Instruction) -> bool:
    if not op.is_call(instruction.opcode):
        return instruction.flags & fl.VOLATILE == 0 or instruction.opcode == op.LOAD
    callee = instruction.called_function
    if instruction.site.attributes.function.willreturn:
        return True
    return callee is not None and callee.attributes.function.willreturn


def always_continues(instruction: Instruction) -> bool:
    """Once it starts, is the next instruction or a successor sure to run, unless the behaviour is undefined?"""
    if instruction.opcode in (op.RET, op.UNREACHABLE, op.CATCHPAD):
        return False
    return not may_throw(instruction) and will_return(instruction)


def has_side_effects(instruction: Instruction) -> bool:
    if op.is_pure(instruction.opcode):
        return False
    return may_write_memory(instruction) or may_throw(instruction) or not will_return(instruction)


def is_removable(instruction: Instruction) -> bool:
    """Could it be erased if nothing used its result?"""
    opcode = instruction.opcode
    if op.is_pure(opcode) or opcode == op.PHI or opcode == op.ALLOCA:
        return True
    if op.is_terminator(opcode) or opcode == op.STORE or op.is_exception_pad(opcode):
        return False
    operation = instruction.operation
    if operation == intrinsics.LIFETIME_START or operation == intrinsics.LIFETIME_END:
        return constants.is_undef_or_poison(instruction.inputs[0])
    if operation == intrinsics.ASSUME:
        condition = instruction.inputs[0]
        return isinstance(condition, ConstantInt) and condition.value == 1 and not instruction.site.bundles
    if operation == intrinsics.CONSTRAINED:
        return metadata_string(instruction, instruction.site.argument_count - 1) != "fpexcept.strict"
    if operation == intrinsics.STACKSAVE or operation == intrinsics.LAUNDER_INVARIANT_GROUP:
        return True
    return not has_side_effects(instruction)


def is_trivially_dead(instruction: Instruction) -> bool:
    return instruction.use_count == 0 and is_removable(instruction)


def metadata_string(call: Instruction, index: int) -> str:
    """The text of an argument such as `metadata !"round.dynamic"`, or ""."""
    argument = call.inputs[index]
    if isinstance(argument, MetadataValue) and isinstance(argument.metadata, MetadataString):
        return argument.metadata.text
    return ""
