"""Which write an access depends on. All of memory is one variable in SSA form, and each search has a budget."""

from __future__ import annotations

from typing import Final, final

from qedopt.analysis.alias.calls import call_effects
from qedopt.analysis.alias.locations import Location
from qedopt.analysis.alias.queries import AliasAnalysis
from qedopt.ir import attributes, cfg, intrinsics
from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir.block import Block
from qedopt.ir.dominators import dominators
from qedopt.ir.effects import memory_effects, metadata_string
from qedopt.ir.instruction import Instruction

_MAX_STEPS: Final = 100


def effects_of(instruction: Instruction) -> int:
    """Like `memory_effects`, without those that are declared only to keep a hint in its place."""
    opcode = instruction.opcode
    if opcode == op.LOAD and instruction.ordering <= fl.UNORDERED:
        return attributes.ANY_READ | (attributes.INACCESSIBLE_MEMORY if instruction.flags & fl.VOLATILE else 0)
    if not op.is_call(opcode):
        return memory_effects(instruction)
    operation = instruction.operation
    if operation == intrinsics.ASSUME or operation == intrinsics.SIDEEFFECT:
        return 0
    if operation == intrinsics.NOALIAS_SCOPE_DECL:
        return 0
    if operation == intrinsics.CONSTRAINED and not _needs_environment(instruction):
        return 0
    return call_effects(instruction)


def _needs_environment(call: Instruction) -> bool:
    last = call.site.argument_count - 1
    return metadata_string(call, last) == "fpexcept.strict" or metadata_string(call, last - 1) == "round.dynamic"


@final
class State:
    """Memory after `writer`. Without one, it is memory where paths meet at `block`, or on entry to the function."""

    def __init__(self, block: Block, writer: Instruction | None, parent: State | None) -> None:
        self.block = block
        self.writer = writer
        # The nearest state that every path to this one passes.
        self.parent = parent
        self.depth: int = 0 if parent is None else parent.depth + 1
        self.is_on_cycle = False
        # Blocks, since their states would make a cycle that only the collector can free.
        self.predecessors: list[Block] | None = None
        self.last_search = 0


@final
class MemoryGraph:
    """Valid while the blocks and edges stay, and no writer is added or moved except through `substitute`."""

    def __init__(self, aliases: AliasAnalysis) -> None:
        self.aliases = aliases
        function = aliases.function
        count = len(dominators(function).preorder)
        entry = State(function.entry, None, None)
        self._starts = [entry] * count
        self._ends: list[State | None] = [None] * count
        self._after: dict[Instruction, State] = {}
        self._searches = 0
        self._budget = 0
        # A writer that searches pass over.
        self.ignored: Instruction | None = None
        for block in cfg.reverse_post_order(function):
            state = entry if block.idom is None else self._enter(block, block.idom)
            self._starts[block.tree_enter] = state
            instruction = block.first
            while instruction is not None:
                if instruction.opcode >= op.LOAD or op.is_terminator(instruction.opcode):
                    effects = effects_of(instruction)
                    if effects & attributes.ANY_WRITE:
                        state = State(block, instruction, state)
                    if effects:
                        self._after[instruction] = state
                instruction = instruction.next
            self._ends[block.tree_enter] = state

    def _enter(self, block: Block, dominator: Block) -> State:
        above = self.at_end(dominator)
        if block.use_count == 1:
            return above
        merge = State(block, None, above)
        differs = False
        for edge in block.users():
            if edge.block.tree_enter >= 0:
                end = self._ends[edge.block.tree_enter]
                differs = differs or end is not above
                merge.is_on_cycle = merge.is_on_cycle or end is None
        return merge if differs else above

    def at_end(self, block: Block) -> State:
        """Of a block that can be reached."""
        return self._ends[block.tree_enter] or self._starts[block.tree_enter]

    def after(self, instruction: Instruction) -> State:
        current: Instruction | None = instruction
        while current is not None:
            state = self._after.get(current)
            if state is not None:
                return state
            current = current.previous
        return self._starts[instruction.block.tree_enter]

    def before(self, instruction: Instruction) -> State:
        state = self.after(instruction)
        return (state.parent or state) if state.writer is instruction else state

    def substitute(self, old: Instruction, new: Instruction) -> None:
        """A writer takes the place of another."""
        state = self._after.pop(old)
        state.writer = new
        self._after[new] = state

    def clobber(self, state: State, location: Location, depth: int = 0) -> State:
        """A state that dominates `state` and in which the location holds the same: the earliest that was found.

        The search ends at the given depth.
        """
        self._budget = _MAX_STEPS
        while state.depth > depth and self._budget > 0:
            self._budget -= 1
            parent = state.parent
            if parent is None:
                break
            if state.writer is not None:
                if self._changes(state, location):
                    break
            elif not self._is_transparent(state, parent, location):
                break
            state = parent
        return state

    def is_unchanged(self, earlier: State, later: State, location: Location) -> bool:
        """For a state that dominates the other."""
        return self.clobber(later, location, earlier.depth).depth <= earlier.depth

    def _changes(self, state: State, location: Location) -> bool:
        writer = state.writer
        if writer is None or writer is self.ignored or not writer.is_attached:
            return False
        return self.aliases.may_write(writer, location)

    def _is_transparent(self, merge: State, top: State, location: Location) -> bool:
        """Does no path from `top` to the merge write the location?"""
        self._searches += 1
        top.last_search = self._searches
        merge.last_search = self._searches
        region = [merge]
        index = 0
        while index < len(region):
            state = region[index]
            index += 1
            self._budget -= 1
            if self._budget < 0:
                return False
            if state.writer is not None:
                if self._changes(state, location):
                    return False
                self._reach(state.parent or top, region)
                continue
            if state.is_on_cycle:
                location = self.aliases.across_iterations(location, state.block)
            self._budget -= int(state.block.use_count >> 2)
            if self._budget < 0:
                return False
            for source in _predecessors(state):
                self._reach(self.at_end(source), region)
        return True

    def _reach(self, state: State, region: list[State]) -> None:
        if state.last_search != self._searches:
            state.last_search = self._searches
            region.append(state)


def _predecessors(merge: State) -> list[Block]:
    found = merge.predecessors
    if found is None:
        found = [edge.block for edge in merge.block.users() if edge.block.tree_enter >= 0]
        merge.predecessors = found
    return found
