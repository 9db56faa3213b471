"""Runs of bytes, and those that an instruction accesses."""

from __future__ import annotations

from typing import Final, final

from qedopt.ir import opcodes as op
from qedopt.ir.constants import ConstantInt
from qedopt.ir.instruction import Instruction
from qedopt.ir.layout import DataLayout
from qedopt.ir.metadata import Attachment
from qedopt.ir.types import Type
from qedopt.ir.values import Value

# Any number of bytes from the pointer on.
UNKNOWN_SIZE: Final = -1
# Any bytes of the pointer's object, before it too.
WHOLE_OBJECT: Final = -2
_MAX_SIZE_BITS: Final = 60


@final
class Location:
    """A known `size` is exact, not a bound. `tags` is the metadata of the access, for its !tbaa and scopes."""

    def __init__(self, pointer: Value, size: int, tags: Attachment | None = None) -> None:
        self.pointer = pointer
        self.size = size
        self.tags = tags


def access_size(type: Type, layout: DataLayout) -> int:
    return UNKNOWN_SIZE if type.contains_scalable() else layout.store_size(type)


def length_size(length: Value) -> int:
    """The size that the length operand of a call gives."""
    return length.value if isinstance(length, ConstantInt) and length.value >> _MAX_SIZE_BITS == 0 else UNKNOWN_SIZE


def accessed_type(access: Instruction) -> Type:
    """Of a load, store, atomicrmw or cmpxchg."""
    if access.opcode == op.LOAD:
        return access.type
    return access.inputs[0 if access.opcode == op.STORE else 1].type


def location_of(access: Instruction) -> Location:
    """Of a load, store, atomicrmw or cmpxchg, or the destination of a memset, memcpy or memmove."""
    if access.opcode == op.CALL:
        return Location(access.inputs[0], length_size(access.inputs[2]), access.attachments)
    pointer = access.inputs[1 if access.opcode == op.STORE else 0]
    return Location(pointer, access_size(accessed_type(access), access.layout), access.attachments)


def source_of(copy: Instruction) -> Location:
    """What a memcpy or memmove reads."""
    return Location(copy.inputs[1], length_size(copy.inputs[2]), copy.attachments)
