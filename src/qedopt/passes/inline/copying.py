"""Copies the blocks of a callee that can run at one call into the caller."""

from __future__ import annotations

from typing import Final, final

from librt.vecs import vec

from qedopt.ir import constants, intrinsics, types
from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir.block import Block
from qedopt.ir.builder import Builder
from qedopt.ir.function import Function
from qedopt.ir.instruction import NO_OPERANDS, Instruction
from qedopt.ir.metadata import DebugRecord, MetadataValue, ValueMetadata
from qedopt.ir.values import Argument, Value
from qedopt.passes.inline.cost import Specialization
from qedopt.passes.inline.legality import Survey, is_static_alloca
from qedopt.passes.inline.locations import Relocation

_LONG_NAME: Final = 64


def _inlined_name(name: str) -> str:
    """A suffix for every level would make the names along a chain of calls take quadratic room."""
    return name + ".i" if 0 < len(name) < _LONG_NAME else name


@final
class Copy:
    """The new blocks follow the call's own, and still end as the callee's did."""

    def __init__(self, call: Instruction, callee: Function, survey: Survey, specialization: Specialization) -> None:
        self.call = call
        self.specialization = specialization
        self.relocation = Relocation(call, callee)
        self.values: dict[Value, Value] = {}
        self.blocks: list[Block] = []
        # Those that now stand at the top of the caller.
        self.allocas: list[Instruction] = []
        self.calls: list[Instruction] = []
        self.exits: list[Instruction] = []
        self.landing_pads: list[Instruction] = []
        self._phis: list[Instruction] = []
        self._described: list[tuple[Instruction, list[DebugRecord]]] = []
        # A tail call promises not to touch the allocas of the function that it is in.
        self._keeps_tail_calls = call.flags & fl.TAIL != 0
        for argument in callee.arguments:
            self.values[argument] = self._argument(callee, argument.index)
        following = call.block.next
        for block in callee.blocks:
            if block in specialization.live:
                self.blocks.append(call.function.add_block(_inlined_name(block.name), following))
                self.values[block] = self.blocks[-1]
        for block in survey.blocks:
            if block in specialization.live:
                self._copy_block(block)
        for phi in self._phis:
            self._fill_phi(phi)
        for holder, records in self._described:
            holder.records = self.relocation.records(records, self.values) or None

    def _argument(self, callee: Function, index: int) -> Value:
        passed = self.call.inputs[index]
        by_value = callee.attributes.parameter(index).get("byval")
        if by_value is None or by_value.type is None:
            return passed
        layout = self.call.layout
        align = max(callee.attributes.parameter(index).number("align"), layout.preferred_align(by_value.type))
        top = Builder(self.call.function.entry.first_non_phi())
        top.location = None
        slot = top.alloca(by_value.type, align)
        builder = Builder(self.call)
        size = constants.integer(layout.index_type(slot.type), layout.size(by_value.type))
        builder.intrinsic(intrinsics.MEMCPY, types.VOID, [slot, passed, size, constants.boolean(types.I1, False)])
        self._keeps_tail_calls = False
        return slot

    def _block(self, original: Block) -> Block:
        block = self.values[original]
        assert isinstance(block, Block)
        return block

    def _value(self, original: Value) -> Value:
        if original.is_constant:
            return original
        found = self.values.get(original)
        if found is not None:
            return found
        if isinstance(original, MetadataValue) and isinstance(original.metadata, ValueMetadata):
            return MetadataValue(ValueMetadata(self._value(original.metadata.value)))
        return original

    def _copy_block(self, original: Block) -> None:
        block = self._block(original)
        known = self.specialization.constants
        records: list[DebugRecord] | None = None
        instruction = original.first
        while instruction is not None:
            if instruction.records is not None:
                records = instruction.records if records is None else records + instruction.records
            if known and instruction in known:
                self.values[instruction] = known[instruction]
            elif instruction.operation != intrinsics.NOALIAS_SCOPE_DECL:
                copy = self._copy(instruction)
                if is_static_alloca(instruction):
                    copy.location = None
                    copy.insert_before(self.call.function.entry.first_non_phi())
                    self.allocas.append(copy)
                else:
                    block.append(copy)
                    if records is not None:
                        self._described.append((copy, records))
                        records = None
            instruction = instruction.next

    def _copy(self, original: Instruction) -> Instruction:
        opcode = original.opcode
        taken = self.specialization.taken.get(original.block) if original.next is None else None
        if taken is not None:
            copy = Instruction(op.JUMP, types.VOID, [self._block(taken)])
            copy.location = original.location
        elif opcode == op.PHI:
            copy = original.clone_with([])
            self._phis.append(original)
        else:
            copy = original.clone_with(NO_OPERANDS)
            copy.adopt(vec[Value]([self._value(operand) for operand in original.inputs]))
        copy.is_settled = original.is_settled and opcode != op.PHI and self._reads_alike(original)
        self.relocation.move(copy)
        if original.type is not types.VOID:
            copy.name = _inlined_name(original.name)
            self.values[original] = copy
        if opcode == op.CALL or opcode == op.INVOKE:
            copy.flags &= -1 if self._keeps_tail_calls else ~fl.TAIL
            self.calls.append(copy)
        elif opcode == op.RET or opcode == op.RESUME:
            self.exits.append(copy)
        elif opcode == op.LANDINGPAD:
            self.landing_pads.append(copy)
        return copy

    def _reads_alike(self, original: Instruction) -> bool:
        """Does the copy have the same kinds of operand as the original?"""
        known = self.specialization.constants
        for operand in original.inputs:
            if isinstance(operand, Argument) or (known and operand in known):
                return False
        return True

    def _fill_phi(self, original: Instruction) -> None:
        phi = self.values[original]
        assert isinstance(phi, Instruction)
        phi.incoming.clear()
        for index, source in enumerate(original.incoming):
            if source not in self.specialization.live:
                continue
            # A folded switch keeps one edge, however many it had to this block.
            taken = self.specialization.taken.get(source)
            if taken is None or (taken is original.block and self._block(source) not in phi.incoming):
                phi.add_incoming(self._value(original.inputs[index]), self._block(source))
