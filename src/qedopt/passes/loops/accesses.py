"""The instructions of a loop that may touch memory, for licm and loop-idiom to ask alias analysis about."""

from __future__ import annotations

from typing import Final, final

from qedopt.analysis.alias.locations import Location
from qedopt.analysis.loops import Loop
from qedopt.ir import attributes, intrinsics, metadata
from qedopt.ir import opcodes as op
from qedopt.ir.effects import always_continues, may_read_memory, memory_effects
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value

# The lists stop growing here, which bounds the work for each question and for each level of a nest.
_MAX_LISTED: Final = 200


@final
class Accesses:
    """With those of inner loops. `known` has their answers, and gives them up."""

    def __init__(self, loop: Loop, known: dict[Loop, Accesses]) -> None:
        self.writers: list[Instruction] = []
        # Those that only read.
        self.readers: list[Instruction] = []
        self.lists_all_writers = True
        self.lists_all_readers = True
        self.declares_scope = False
        # May the loop be left other than by an edge?
        self.may_stop = False
        for child in loop.children:
            below = known.pop(child)
            self.lists_all_writers = self.lists_all_writers and below.lists_all_writers
            self.lists_all_readers = self.lists_all_readers and below.lists_all_readers
            self.declares_scope = self.declares_scope or below.declares_scope
            self.may_stop = self.may_stop or below.may_stop
            for access in below.writers + below.readers:
                if child.contains(access.block):
                    self.add(access)
        for block in loop.own_blocks():
            instruction = block.first
            while instruction is not None:
                if not op.is_pure(instruction.opcode) and instruction.opcode != op.PHI:
                    self.add(instruction)
                instruction = instruction.next

    def add(self, instruction: Instruction) -> None:
        operation = instruction.operation
        self.may_stop = self.may_stop or not always_continues(instruction)
        if operation == intrinsics.NOALIAS_SCOPE_DECL:
            self.declares_scope = True
        elif operation == intrinsics.ASSUME:
            return
        elif memory_effects(instruction) & attributes.ANY_WRITE:
            if len(self.writers) < _MAX_LISTED:
                self.writers.append(instruction)
            else:
                self.lists_all_writers = False
        elif may_read_memory(instruction):
            if len(self.readers) < _MAX_LISTED:
                self.readers.append(instruction)
            else:
                self.lists_all_readers = False

    def location(self, pointer: Value, size: int, access: Instruction) -> Location:
        """To ask about all iterations. A scope that is declared in the loop holds only within one."""
        tags = access.attachments
        return Location(pointer, size, metadata.only(tags, ["tbaa"]) if self.declares_scope else tags)
