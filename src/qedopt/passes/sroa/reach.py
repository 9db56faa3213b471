"""Steps from a pointer to those derived from it, and what is accessed through a phi or select of pointers."""

from __future__ import annotations

from typing import Final, final

from qedopt.ir import intrinsics, types
from qedopt.ir import opcodes as op
from qedopt.ir.instruction import Instruction
from qedopt.ir.types import Type
from qedopt.ir.values import Value

_MAX_MERGES: Final = 64
_MAX_STEPS: Final = 64


def is_merge(instruction: Instruction) -> bool:
    return instruction.opcode == op.PHI or instruction.opcode == op.SELECT


def is_step(instruction: Instruction) -> bool:
    """Does it give a pointer into the same object as its first operand?"""
    if instruction.type.kind != types.POINTER:
        return False
    operation = instruction.operation
    if operation == intrinsics.LAUNDER_INVARIANT_GROUP or operation == intrinsics.STRIP_INVARIANT_GROUP:
        return True
    return operation in (op.GETELEMENTPTR, op.BITCAST, op.ADDRSPACECAST)


def step_offset(step: Instruction) -> int | None:
    return step.layout.constant_offset(step.element_type, step.inputs) if step.opcode == op.GETELEMENTPTR else 0


def underlying_alloca(pointer: Value) -> Instruction | None:
    for _turn in range(_MAX_STEPS):
        if not isinstance(pointer, Instruction):
            break
        if pointer.opcode == op.ALLOCA:
            return pointer
        if not is_step(pointer):
            break
        pointer = pointer.inputs[0]
    return None


def accessed_type(user: Instruction, pointer: Value) -> Type | None:
    """The type that the user loads or stores at the pointer, if that is all it does with it."""
    if user.opcode == op.LOAD:
        return user.type
    return user.inputs[0].type if user.opcode == op.STORE and user.inputs[0] is not pointer else None


@final
class Reach:
    """The loads and stores at constant offsets from a pointer, through any further phis and selects."""

    def __init__(self, start: Instruction) -> None:
        self.accesses: list[Instruction] = []
        self.offsets: list[int] = []
        # In these two, each comes after the one that it takes the pointer from.
        self.merges = [start]
        self.pointers = [start]
        # No access or derived pointer goes further than this from the start.
        self.extent = 0
        # Are the accesses all simple, with one plain way to each?
        self.is_plain = True
        # A use of any other kind. If there is one, the lists are incomplete.
        self.blocker: Instruction | None = None
        self._seen = {start: 0}
        index = 0
        while index < len(self.pointers) and self.blocker is None:
            pointer = self.pointers[index]
            index += 1
            for user in pointer.users():
                if not self._visit(user, pointer, self._seen[pointer]):
                    self.blocker = user

    def drop_invariant_groups(self) -> None:
        """For when the accesses get their address afresh, with no launder on the way to tell their groups apart."""
        for access in self.accesses:
            access.set_metadata("invariant.group", None)

    def _visit(self, user: Instruction, pointer: Instruction, offset: int) -> bool:
        type = accessed_type(user, pointer)
        if type is not None and not type.contains_scalable():
            self.accesses.append(user)
            self.offsets.append(offset)
            self.extent = max(self.extent, offset + user.layout.store_size(type))
            self.is_plain = self.is_plain and user.is_simple
            return True
        if user in self._seen:
            self.is_plain = False
            return self._seen[user] == offset
        if is_merge(user) and len(self.merges) < _MAX_MERGES:
            self.merges.append(user)
        else:
            step = step_offset(user) if is_step(user) else None
            if step is None or offset + step < 0:
                return False
            offset += step
            self.extent = max(self.extent, offset)
            self.is_plain = self.is_plain and user.type is pointer.type
        self._seen[user] = offset
        self.pointers.append(user)
        return True
