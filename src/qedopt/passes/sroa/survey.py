"""Finds which bytes of an alloca each instruction touches, or else what lets its address escape."""

from __future__ import annotations

from typing import Final, final

from librt.vecs import vec

from qedopt.domains.bits import wrap
from qedopt.ir import constants, intrinsics, types
from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir.constants import ConstantInt
from qedopt.ir.effects import is_trivially_dead, may_write_memory
from qedopt.ir.instruction import Instruction
from qedopt.ir.types import Type
from qedopt.ir.values import Value
from qedopt.passes.sroa.emitter import fills_its_bytes
from qedopt.passes.sroa.reach import Reach, accessed_type, is_merge, is_step, step_offset

LOAD: Final = 0
STORE: Final = 1
FILL: Final = 2
COPY_IN: Final = 3
COPY_OUT: Final = 4
# A phi or select of the address, for all that is accessed through it.
MERGE: Final = 5


@final
class Access:
    """`instruction.operands[operand]` points at byte `begin`. A pinned one needs its bytes together in memory."""

    def __init__(self, kind: int, instruction: Instruction, operand: int, begin: int, end: int, pinned: bool) -> None:
        self.kind = kind
        self.instruction = instruction
        self.operand = operand
        self.begin = begin
        self.end = end
        self.is_pinned = pinned
        # What a load or a store moves.
        self.type: Type = types.VOID

    @property
    def is_typed(self) -> bool:
        return self.kind <= STORE

    @property
    def is_copy(self) -> bool:
        return self.kind == COPY_IN or self.kind == COPY_OUT

    @property
    def is_read(self) -> bool:
        return self.kind == LOAD or self.kind == COPY_OUT

    @property
    def partner(self) -> Value:
        """The other end of a copy."""
        return self.instruction.inputs[1 - self.operand]


@final
class Fork:
    """A getelementptr whose one variable index is a choice between constants: so between these offsets."""

    def __init__(self, pointer: Instruction, choice: Instruction, offsets: list[int]) -> None:
        self.pointer = pointer
        self.choice = choice
        self.offsets = offsets


def allocated_size(alloca: Instruction) -> int | None:
    """In bytes, for an alloca that may be split."""
    count = alloca.inputs[0]
    if not isinstance(count, ConstantInt) or alloca.flags & (fl.INALLOCA | fl.SWIFTERROR):
        return None
    return None if alloca.element_type.contains_scalable() else count.value * alloca.layout.size(alloca.element_type)


def _only_reads(user: Instruction, pointer: Value) -> bool:
    """Is it sure that nothing is written through this use of the pointer, now or later?"""
    if user.opcode == op.LOAD or user.opcode == op.ICMP:
        return True
    if not op.is_call(user.opcode):
        return False
    for index, operand in enumerate(user.inputs):
        if operand is pointer and (index >= user.site.argument_count or not _only_reads_argument(user, index)):
            return False
    return True


def _only_reads_argument(call: Instruction, index: int) -> bool:
    if call.parameter_attribute(index, "byval") is not None:
        return True
    captures = call.parameter_attribute(index, "captures")
    if captures is None or "provenance" in captures.text.replace("read_provenance", ""):
        return False
    for name in ("readonly", "readnone"):
        if call.parameter_attribute(index, name) is not None:
            return True
    return not may_write_memory(call)


def _known_vscale(access: Instruction, type: Type) -> int:
    """The only vscale that the function allows, if a fixed vector can then stand for the type, or else 0."""
    limits = access.function.attributes.function.get("vscale_range")
    if limits is None or limits.numbers[0] != limits.numbers[-1] or not type.is_vector or not access.is_simple:
        return 0
    return limits.numbers[0] if fills_its_bytes(type, access.layout) else 0


def _choices(index: Instruction) -> list[Value]:
    if index.opcode == op.ZEXT and index.inputs[0].type is types.I1:
        return [constants.integer(index.type, 1), constants.integer(index.type, 0)]
    if index.opcode == op.SELECT:
        return list(index.inputs[1:])
    return list(index.inputs) if index.opcode == op.PHI else []


@final
class Survey:
    """Changes nothing. The lists are complete unless `escapes`."""

    def __init__(self, alloca: Instruction, size: int) -> None:
        self.alloca = alloca
        self.size = size
        self.layout = alloca.layout
        self.accesses: list[Access] = []
        # The alloca and what is derived from it, each after its source.
        self.pointers = [alloca]
        self.markers: list[Instruction] = []
        self.assumes: list[tuple[Instruction, Value]] = []
        self.forks: list[Fork] = []
        # Instructions that do nothing, or that reach outside the alloca and so never run.
        self.dead: list[Instruction] = []
        # Operands of phis and selects through which nothing in the alloca is accessed.
        self.dead_operands: list[tuple[Instruction, int]] = []
        # A use that is not understood, so the memory must stay. Unless it escapes, all such uses only read.
        self.blocker: Instruction | None = None
        self.escapes = False
        self._offsets: list[int | None] = [0]
        self._reaches: dict[Instruction, Reach] = {}
        index = 0
        while index < len(self.pointers) and not self.escapes:
            self._visit_users(self.pointers[index], self._offsets[index])
            index += 1

    def reach(self, merge: Instruction) -> Reach:
        if merge not in self._reaches:
            self._reaches[merge] = Reach(merge)
        return self._reaches[merge]

    def _visit_users(self, pointer: Instruction, offset: int | None) -> None:
        seen: set[Instruction] = set()
        for user in pointer.users():
            if self.escapes:
                return
            if offset is not None and self._visit_typed(user, pointer, offset):
                continue
            if user not in seen:
                seen.add(user)
                self._visit(user, pointer, offset)

    def _visit_typed(self, user: Instruction, pointer: Instruction, offset: int) -> bool:
        type = accessed_type(user, pointer)
        if type is None:
            return False
        scale = _known_vscale(user, type) if type.contains_scalable() else 1
        if not scale:
            return False
        end = offset + self.layout.store_size(type) * scale
        if offset < 0 or end > self.size or end == offset:
            # A volatile access must still happen.
            if user.flags & fl.VOLATILE:
                return False
            self.dead.append(user)
            return True
        kind = LOAD if user.opcode == op.LOAD else STORE
        access = Access(kind, user, len(user.inputs) - 1, offset, end, user.flags & fl.VOLATILE != 0)
        access.type = type
        self.accesses.append(access)
        return True

    def _visit(self, user: Instruction, pointer: Instruction, offset: int | None) -> None:
        operation = user.operation
        if is_step(user):
            self._visit_step(user, offset)
        elif operation == intrinsics.LIFETIME_START or operation == intrinsics.LIFETIME_END:
            self.markers.append(user)
        elif operation == intrinsics.ASSUME:
            self.assumes.append((user, pointer))
        elif is_trivially_dead(user):
            self.dead.append(user)
        elif offset is not None and intrinsics.is_memory_transfer_or_set(operation) and not user.site.bundles:
            for index in range(2):
                if user.inputs[index] is pointer:
                    self._visit_block_operation(user, index, offset)
        elif offset is not None and offset >= 0 and is_merge(user):
            self._visit_merge(user, pointer, offset)
        else:
            self._block(user, not _only_reads(user, pointer))

    def _block(self, user: Instruction, escapes: bool) -> None:
        # A variable index is remembered first, since promotion may yet make it constant.
        if self.blocker is None or (escapes and self.blocker.opcode != op.GETELEMENTPTR):
            self.blocker = user
        self.escapes = self.escapes or escapes

    def _follow(self, pointer: Instruction, offset: int | None) -> None:
        self.pointers.append(pointer)
        self._offsets.append(offset)

    def _visit_step(self, step: Instruction, offset: int | None) -> None:
        added = step_offset(step)
        if offset is not None and added is not None:
            self._follow(step, wrap(offset + added, self.layout.index_width(step.type.address_space)))
        elif step.use_count == 0:
            self.dead.append(step)
        elif offset is None or not self._visit_fork(step, offset):
            self._block(step, False)
            self._follow(step, None)

    def _visit_fork(self, pointer: Instruction, offset: int) -> bool:
        variables = [index for index in pointer.inputs[1:] if not isinstance(index, ConstantInt)]
        choice = variables[0] if len(variables) == 1 else None
        if not isinstance(choice, Instruction) or pointer.type is not self.alloca.type:
            return False
        offsets: list[int] = []
        for constant in _choices(choice):
            operands = [constant if operand is choice else operand for operand in pointer.inputs]
            added = self.layout.constant_offset(pointer.element_type, vec[Value](operands))
            if added is None or not 0 <= offset + added < self.size:
                return False
            offsets.append(offset + added)
        if not offsets or self.reach(pointer).blocker is not None or not self.reach(pointer).is_plain:
            return False
        self.forks.append(Fork(pointer, choice, offsets))
        return True

    def _visit_block_operation(self, call: Instruction, operand: int, offset: int) -> None:
        length = call.inputs[2]
        end = min(self.size, offset + length.value) if isinstance(length, ConstantInt) else self.size
        if offset < 0 or offset >= end:
            self.dead.append(call)
            return
        kind = COPY_OUT if operand else COPY_IN if call.inputs[1].type.is_pointer else FILL
        is_pinned = not isinstance(length, ConstantInt) or not constants.is_zero(call.inputs[3])
        self.accesses.append(Access(kind, call, operand, offset, end, is_pinned))

    def _visit_merge(self, merge: Instruction, pointer: Instruction, offset: int) -> None:
        first = 1 if merge.opcode == op.SELECT else 0
        operands = [index for index in range(first, len(merge.inputs)) if merge.inputs[index] is pointer]
        if len(operands) == len(merge.inputs) - first:
            self._follow(merge, offset)
            return
        reach = self.reach(merge)
        if reach.blocker is not None:
            self._block(reach.blocker, True)
            return
        for operand in operands:
            if offset >= self.size or not reach.accesses or not reach.extent:
                self.dead_operands.append((merge, operand))
            else:
                self.accesses.append(Access(MERGE, merge, operand, offset, min(self.size, offset + reach.extent), True))
