"""Rules of the instructions that allocate, read or write memory."""

from __future__ import annotations

from typing import Final

from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir import types
from qedopt.ir.constants import ConstantInt
from qedopt.ir.instruction import Instruction
from qedopt.ir.types import Type
from qedopt.ir.values import Value
from qedopt.ir.verifier.faults import fault, require

MAX_ALIGNMENT: Final = 1 << 32


def check_alignment(align: int) -> None:
    """Zero stands for an alignment that is not given."""
    require(align & (align - 1) == 0, "an alignment must be a power of two")
    require(align <= MAX_ALIGNMENT, "an alignment can be at most 2^32")


def _check_access(instruction: Instruction, address: Value, type: Type) -> None:
    require(address.type.kind == types.POINTER, "the address of a memory access must be a pointer")
    if type.kind > types.VECTOR and not type.is_sized():
        raise fault(f"{type.text} has no size, so it cannot be in memory")
    check_alignment(instruction.align)
    if instruction.flags & fl.ATOMIC:
        _check_atomic(instruction, type)


def _check_atomic(instruction: Instruction, type: Type) -> None:
    require(
        instruction.opcode != op.LOAD or instruction.ordering not in (fl.RELEASE, fl.ACQ_REL), "a load cannot release"
    )
    require(
        instruction.opcode != op.STORE or instruction.ordering not in (fl.ACQUIRE, fl.ACQ_REL), "a store cannot acquire"
    )
    require(type.lane_kind <= types.POINTER, "an atomic access needs integers, pointers or floating point")
    require(not type.scalable or instruction.opcode != op.ATOMICRMW, "an atomicrmw needs a fixed size")
    bits = instruction.layout.bit_size(type)
    is_whole = bits >= instruction.layout.byte_width and bits & (bits - 1) == 0
    require(is_whole, "the size of an atomic access must be a power of two, and at least a byte")


def check_load(load: Instruction) -> None:
    require(len(load.inputs) == 1, "a load needs one operand")
    _check_access(load, load.inputs[0], load.type)


def check_store(store: Instruction) -> None:
    require(len(store.inputs) == 2 and store.type is types.VOID, "a store has two operands and no result")
    _check_access(store, store.inputs[1], store.inputs[0].type)


def check_alloca(alloca: Instruction) -> None:
    require(alloca.type.kind == types.POINTER, "an alloca gives a pointer")
    require(len(alloca.inputs) == 1, "an alloca needs a count")
    count = alloca.inputs[0]
    require(count.type.kind == types.INTEGER, "the count of an alloca must be an integer")
    require(alloca.element_type.is_sized(), "an alloca needs a type with a size")
    require(alloca.element_type is not types.X86_AMX, "an alloca cannot hold x86_amx")
    check_alignment(alloca.align)
    if alloca.flags & fl.SWIFTERROR:
        is_single = isinstance(count, ConstantInt) and count.value == 1
        require(is_single and alloca.element_type.kind == types.POINTER, "a swifterror alloca holds one pointer")
        check_swifterror_uses(alloca)


def check_swifterror_uses(slot: Value) -> None:
    for user in slot.users():
        if user.opcode == op.CALL or user.opcode == op.INVOKE:
            for index, argument in enumerate(user.arguments):
                is_marked = argument is not slot or user.parameter_attribute(index, "swifterror") is not None
                require(is_marked, "a swifterror value can only be passed as a swifterror argument")
        else:
            is_access = user.opcode == op.LOAD or (user.opcode == op.STORE and user.inputs[1] is slot)
            require(is_access, "a swifterror value can only be loaded from, stored to, or passed on")


def check_fence(fence: Instruction) -> None:
    require(fence.ordering >= fl.ACQUIRE, "a fence must acquire or release")


def check_cmpxchg(exchange: Instruction) -> None:
    operands = exchange.inputs
    require(len(operands) == 3, "a cmpxchg needs three operands")
    type = operands[1].type
    require(type.kind == types.INTEGER or type.kind == types.POINTER, "a cmpxchg needs integers or pointers")
    require(operands[2].type is type, "the two values of a cmpxchg must have the same type")
    require(exchange.type is types.struct([type, types.I1]), "a cmpxchg gives the old value and an i1")
    failure = exchange.failure_ordering
    require(min(exchange.ordering, failure) >= fl.MONOTONIC, "a cmpxchg must be at least monotonic")
    require(failure != fl.RELEASE and failure != fl.ACQ_REL, "a cmpxchg that fails cannot release")
    _check_access(exchange, operands[0], type)


def check_atomicrmw(update: Instruction) -> None:
    type = update.type
    require(len(update.inputs) == 2 and update.inputs[1].type is type, "an atomicrmw gives the type of its value")
    require(update.ordering >= fl.MONOTONIC, "an atomicrmw must be at least monotonic")
    name = op.ATOMIC_OPERATIONS[update.predicate]
    if name == "xchg":
        fits = type.kind <= types.POINTER
    else:
        fits = type.is_floating if name.startswith("f") else type.kind == types.INTEGER
    if not fits:
        raise fault(f"atomicrmw {name} cannot work on {type.text}")
    _check_access(update, update.inputs[0], type)
