"""dse. Writes of what is there go before the dead ones, which may be why they are needless, and again after."""

from __future__ import annotations

from typing import Final, final

from qedopt.analysis.alias.calls import argument_access, argument_location, call_effects, is_plain_library_call
from qedopt.analysis.alias.dependence import MemoryGraph
from qedopt.analysis.alias.locations import Location, location_of
from qedopt.analysis.alias.queries import AliasAnalysis
from qedopt.analysis.alias.tags import drop_aliasing_metadata
from qedopt.domains.bits import mask
from qedopt.ir import attributes, cfg, constants, intrinsics, types
from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir.builder import Builder
from qedopt.ir.constants import ConstantInt
from qedopt.ir.effects import always_continues
from qedopt.ir.function import Function
from qedopt.ir.instruction import Instruction
from qedopt.ir.layout import align_up
from qedopt.passes.context import PassContext
from qedopt.passes.dce import erase_dead
from qedopt.passes.dse.liveness import Liveness
from qedopt.passes.dse.needless import changes_nothing
from qedopt.passes.instcombine.accesses import is_unordered
from qedopt.passes.memcpyopt.editor import alignment_of

_MAX_DISTANCE: Final = 16
_MAX_TRIM_UNIT: Final = 16
_EXTENTS: Final = ["dereferenceable", "dereferenceable_or_null"]


def run(function: Function, context: PassContext) -> bool:
    writers: list[Instruction] = []
    for current in cfg.reachable_instructions(function):
        if current.opcode == op.STORE or (current.opcode == op.CALL and current.use_count == 0):
            if is_unordered(current) if current.opcode == op.STORE else _only_writes_arguments(current):
                writers.append(current)
    return len(writers) > 0 and _Eliminator(function, context).run(writers)


def _is_transfer(call: Instruction) -> bool:
    return intrinsics.is_memory_transfer_or_set(call.operation)


def _only_writes_arguments(call: Instruction) -> bool:
    """Could it go, if nothing read what it writes through them?"""
    if _is_transfer(call):
        return constants.is_zero(call.inputs[3])
    if call.operation != op.CALL and call.operation != intrinsics.MASKED_STORE:
        return False
    if call_effects(call) & attributes.ANY_WRITE != attributes.WRITE or call.site.bundles or call.flags & fl.MUSTTAIL:
        return False
    return always_continues(call) or is_plain_library_call(call)


def _written_by(writer: Instruction) -> Location | None:
    if writer.opcode == op.STORE or _is_transfer(writer):
        return location_of(writer)
    found: Location | None = None
    for index in range(writer.site.argument_count):
        argument = writer.inputs[index]
        if argument.type.is_pointer and argument_access(writer, index) & attributes.WRITE:
            if found is not None and found.pointer is not argument:
                return None
            found = argument_location(writer, index)
    return found


@final
class _Eliminator:
    def __init__(self, function: Function, context: PassContext) -> None:
        self.aliases = AliasAnalysis(function)
        self.layout = function.module.layout
        self.context = context
        self.changed = False

    def run(self, writers: list[Instruction]) -> bool:
        graph = MemoryGraph(self.aliases)
        self._remove_needless(graph, writers)
        for writer in writers:
            if writer.is_attached and self._stores_integer(writer):
                self._absorb_later(writer, location_of(writer))
        if self._remove_dead(writers):
            self._remove_needless(graph, writers)
        return self.changed

    def _remove_needless(self, graph: MemoryGraph, writers: list[Instruction]) -> None:
        for writer in writers:
            if writer.is_attached and (writer.opcode == op.STORE or _is_transfer(writer)):
                if changes_nothing(graph, writer):
                    self._erase(writer, "writes of what is there")

    def _remove_dead(self, writers: list[Instruction]) -> bool:
        removed = False
        # Backwards, so that a dead copy no longer keeps its source alive.
        for writer in reversed(writers):
            location = _written_by(writer) if writer.is_attached else None
            if location is None:
                continue
            may_trim = writer.operation == intrinsics.MEMSET or writer.operation == intrinsics.MEMCPY
            needed = 0 if location.size == 0 else Liveness(self.aliases, writer, location, may_trim).needed_bytes()
            if needed == 0:
                self._erase(writer, "dead writes")
                removed = True
            elif needed > 0:
                self._trim(writer, needed, location.size)
        return removed

    def _did(self, what: str) -> None:
        self.context.count(what)
        self.changed = True

    def _erase(self, writer: Instruction, what: str) -> None:
        operands = [operand for operand in writer.inputs if isinstance(operand, Instruction)]
        writer.erase()
        erase_dead(operands)
        self._did(what)

    def _trim(self, call: Instruction, needed: int, size: int) -> None:
        """Only by whole aligned words, which is how the call will be carried out."""
        unit = alignment_of(call, 0)
        is_copy = call.operation == intrinsics.MEMCPY
        start = 0 if is_copy else ((needed & -needed).bit_length() - 1) // unit * unit
        end = min(size, align_up(needed.bit_length(), min(unit, _MAX_TRIM_UNIT)))
        if end - start == size:
            return
        if start:
            call.set_operand(0, Builder(call).offset_pointer(call.inputs[0], start, fl.INBOUNDS | fl.NUSW))
            old = call.site.attributes
            call.set_attributes(old.with_parameter(0, old.parameter(0).without(_EXTENTS)))
        call.set_operand(2, constants.integer(call.inputs[2].type, end - start))
        call.set_metadata("tbaa.struct", None)
        self._did("writes trimmed")

    def _absorb_later(self, store: Instruction, location: Location) -> None:
        """A constant takes in the smaller ones that are stored into it before anything looks."""
        if location.size == 1:
            return
        current = store.next
        for _turn in range(_MAX_DISTANCE):
            if current is None or op.is_terminator(current.opcode) or not always_continues(current):
                return
            following = current.next
            offset = self.aliases.offset_within(location_of(current), location) if self._stores_integer(current) else -1
            if offset >= 0:
                self._insert_bits(store, current, offset)
                current.erase()
                self._did("stores merged")
            elif self.aliases.may_touch(current, Location(location.pointer, location.size)):
                return
            current = following

    def _stores_integer(self, store: Instruction) -> bool:
        if store.opcode != op.STORE or not store.is_simple or not isinstance(store.inputs[0], ConstantInt):
            return False
        type = store.inputs[0].type
        return type.kind == types.INTEGER and type.width % self.layout.byte_width == 0

    def _insert_bits(self, store: Instruction, later: Instruction, offset: int) -> None:
        whole = store.inputs[0]
        part = later.inputs[0]
        assert isinstance(whole, ConstantInt) and isinstance(part, ConstantInt)
        shift = offset * self.layout.byte_width
        if self.layout.big_endian:
            shift = whole.type.width - part.type.width - shift
        merged = whole.value & ~(mask(part.type.width) << shift) | part.value << shift
        store.set_operand(0, constants.integer(whole.type, merged))
        drop_aliasing_metadata(store)
