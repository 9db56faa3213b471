"""What the parts of memcpyopt share."""

from __future__ import annotations

from typing import final

from qedopt.analysis.alias.dependence import MemoryGraph, State
from qedopt.analysis.alias.locations import Location
from qedopt.analysis.alias.objects import is_alloca
from qedopt.analysis.alias.queries import AliasAnalysis
from qedopt.analysis.pointers import declared_alignment, split_pointer
from qedopt.ir import attributes, constants, intrinsics, types
from qedopt.ir import opcodes as op
from qedopt.ir.attributes import EMPTY, AttributeList, AttributeSet
from qedopt.ir.builder import Builder
from qedopt.ir.function import Function
from qedopt.ir.instruction import Instruction
from qedopt.ir.layout import common_alignment
from qedopt.ir.values import Value
from qedopt.passes.context import PassContext
from qedopt.passes.redundancy.forwarding import fresh_contents


@final
class Editor:
    def __init__(self, function: Function, context: PassContext) -> None:
        self.function = function
        self.layout = function.module.layout
        self.aliases = AliasAnalysis(function)
        self.changed = False
        self.context = context
        self._graph: MemoryGraph | None = None

    def did(self, what: str) -> bool:
        self.context.count(what)
        self.changed = True
        return True

    def graph(self) -> MemoryGraph:
        """Built at the first question. From then on, a new writer must come through `substitute`."""
        graph = self._graph
        if graph is None:
            graph = MemoryGraph(self.aliases)
            self._graph = graph
        return graph

    def substitute(self, old: Instruction, new: Instruction) -> None:
        if self._graph is not None:
            self._graph.substitute(old, new)
        old.erase()

    def clobber(self, location: Location, point: Instruction) -> State:
        graph = self.graph()
        return graph.clobber(graph.before(point), location)

    def is_unchanged(self, location: Location, since: Instruction, point: Instruction) -> bool:
        graph = self.graph()
        return graph.is_unchanged(graph.after(since), graph.before(point), location)

    def is_uninitialized(self, location: Location, point: Instruction) -> bool:
        base = self.aliases.address(location.pointer).objects[0]
        if not isinstance(base, Instruction) or (base.opcode != op.ALLOCA and base.opcode != op.CALL):
            return False
        contents = fresh_contents(self.aliases, self.clobber(location, point), location, self.layout.byte_type)
        return contents is not None and constants.is_undef_or_poison(contents)

    def can_align(self, pointer: Value, known: int, wanted: int) -> bool:
        """Has the pointer that alignment, or would `align` give it that?"""
        base, offset = split_pointer(pointer, self.layout)
        if known >= wanted or common_alignment(declared_alignment(base), offset) >= wanted:
            return True
        return is_alloca(base) and offset % wanted == 0

    def align(self, pointer: Value, known: int, wanted: int) -> None:
        base = split_pointer(pointer, self.layout)[0]
        if known < wanted and isinstance(base, Instruction) and base.opcode == op.ALLOCA:
            base.align = max(base.align, wanted)

    def length(self, pointer: Value, size: int) -> Value:
        return constants.integer(self.layout.index_type(pointer.type), size)


def alignment_of(call: Instruction, index: int) -> int:
    return max(1, call.site.attributes.parameter(index).number("align"))


def is_plain_fill(instruction: Instruction) -> bool:
    return instruction.operation == intrinsics.MEMSET and constants.is_zero(instruction.inputs[3])


def is_plain_copy(instruction: Instruction) -> bool:
    operation = instruction.operation
    is_copy = operation == intrinsics.MEMCPY or operation == intrinsics.MEMCPY_INLINE
    return is_copy and constants.is_zero(instruction.inputs[3])


def make_call(intrinsic: int, operands: list[Value], aligns: list[int], before: Instruction) -> Instruction:
    """A memset, memcpy or memmove that is not volatile, with the alignment of each pointer."""
    call = Builder(before).intrinsic(intrinsic, types.VOID, [*operands, constants.boolean(types.I1, False)])
    parameters = [AttributeSet([attributes.numeric("align", align)]) for align in aligns]
    call.set_attributes(AttributeList(EMPTY, EMPTY, parameters))
    return call
