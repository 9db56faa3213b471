"""The search for a load's value along all the paths that lead to it, and the phis that bring it together."""

from __future__ import annotations

from typing import Final, final

from qedopt.analysis.alias.addresses import is_defined_above
from qedopt.analysis.alias.dependence import MemoryGraph, State
from qedopt.analysis.alias.locations import Location, location_of
from qedopt.analysis.speculation import is_sanitized
from qedopt.ir import constants, metadata
from qedopt.ir import opcodes as op
from qedopt.ir.block import Block
from qedopt.ir.builder import Builder
from qedopt.ir.dominators import dominators
from qedopt.ir.effects import always_continues
from qedopt.ir.instruction import Instruction
from qedopt.ir.types import is_token_like
from qedopt.ir.values import Value
from qedopt.passes.redundancy.forwarding import Source, from_access, from_state
from qedopt.passes.redundancy.merging import stand_for

_MAX_EDGES: Final = 48
_MAX_CANDIDATES: Final = 12
_MAX_ADDRESS_DEPTH: Final = 4
_MAX_DISTANCE: Final = 60
# Loads are filed by their base and by their offset without these low bits.
_CHUNK_BITS: Final = 4
_MOVABLE_METADATA: Final = ["tbaa", "range", "nonnull", "align", "noundef", "invariant.load", "invariant.group"]


@final
class _Merge:
    """What a location holds on entry to a block: for each edge, a source, another merge, or None if it is unknown."""

    def __init__(self, block: Block, location: Location) -> None:
        self.block = block
        self.location = location
        self.sources = block.predecessors()
        self.arms: list[Source | _Merge | None] = []


@final
class LoadSearch:
    def __init__(self, graph: MemoryGraph, dead_blocks: set[Block]) -> None:
        self._graph = graph
        self._aliases = graph.aliases
        self._tree = dominators(graph.aliases.function)
        self._dead_blocks = dead_blocks
        self._loads: dict[Value, dict[int, list[Instruction]]] = {}
        self._merges: dict[State, _Merge] = {}
        # Addresses that were built to ask about, and that go again unless a load needs them.
        self._trials: list[Instruction] = []
        self._budget = 0
        # Has a merge that believed the load's scopes been met again in an earlier round of a loop?
        self._has_outlived_scopes = False
        self.new_phis: list[Instruction] = []

    def find(self, load: Instruction) -> Value | None:
        """A value to replace the load. It may have been necessary to load it on one of the paths."""
        location = location_of(load)
        state = self._graph.clobber(self._graph.before(load), location)
        source = self._source(state, load, location, load)
        if source is not None:
            return self._take(source, load, load)
        self._file(load)
        if state.writer is not None or state.parent is None or is_token_like(load.type):
            return None
        merge = self._search(state, load, location)
        if self._has_outlived_scopes:
            location.tags = metadata.only(location.tags, ["tbaa"])
            merge = self._search(state, load, location)
        found = None if merge is None or not self._complete(merge, load) else self._build(load)
        while self._trials:
            trial = self._trials.pop()
            if trial.use_count == 0:
                trial.erase()
        return found

    def _search(self, state: State, load: Instruction, location: Location) -> _Merge | None:
        self._budget = _MAX_EDGES
        self._merges.clear()
        self._has_outlived_scopes = False
        return self._merge(state, load, location, True)

    def _neighbours(self, pointer: Value) -> list[Instruction]:
        address = self._aliases.address(pointer)
        chunks = self._loads.get(address.base)
        if chunks is None:
            chunks = {}
            self._loads[address.base] = chunks
        loads = chunks.get(address.offset >> _CHUNK_BITS)
        if loads is None:
            loads = []
            chunks[address.offset >> _CHUNK_BITS] = loads
        return loads

    def _file(self, load: Instruction) -> None:
        self._neighbours(load.inputs[0]).append(load)

    def _source(self, state: State, load: Instruction, location: Location, point: Instruction) -> Source | None:
        """What the location holds at `point`, where it has not changed since `state`."""
        source = from_state(self._aliases, state, load, location)
        if source is not None:
            return source
        loads = self._neighbours(location.pointer)
        for index in range(len(loads) - 1, max(-1, len(loads) - 1 - _MAX_CANDIDATES), -1):
            earlier = loads[index]
            if earlier.is_attached and self._tree.is_available_at(earlier, point):
                if self._graph.before(earlier).depth >= state.depth:
                    source = from_access(self._aliases, earlier, load, location)
                    if source is not None:
                        return source
        return None

    def _merge(self, state: State, load: Instruction, location: Location, may_lack_one: bool) -> _Merge | None:
        block = state.block
        merge = self._merges.get(state)
        if merge is not None:
            if not state.is_on_cycle and merge.location.tags is not location.tags:
                self._has_outlived_scopes = True
            return merge if self._aliases.distance(merge.location.pointer, location.pointer) == 0 else None
        self._budget -= int(block.use_count)
        is_fixed = self._aliases.address(location.pointer).is_fixed_at(block)
        if self._budget < 0 or not (is_fixed or _can_translate(location.pointer, block, 0)):
            return None
        merge = _Merge(block, location)
        self._merges[state] = merge
        tags = self._aliases.across_iterations(location, block).tags if state.is_on_cycle else location.tags
        for source in merge.sources:
            if source.tree_enter < 0 or source in self._dead_blocks:
                merge.arms.append(Source(constants.poison(load.type)))
                continue
            pointer = location.pointer if is_fixed else self._translate(location.pointer, block, source)
            count = len(self._merges)
            arm = self._at_end(source, load, Location(pointer, location.size, tags))
            if arm is None:
                if not may_lack_one:
                    return None
                may_lack_one = False
                while len(self._merges) > count:
                    self._merges.popitem()
            merge.arms.append(arm)
        return merge

    def _at_end(self, block: Block, load: Instruction, location: Location) -> Source | _Merge | None:
        state = self._graph.clobber(self._graph.at_end(block), location)
        source = self._source(state, load, location, block.terminator)
        if source is not None:
            return source if source.value.type is load.type or block.insertion_point() is not None else None
        return None if state.writer is not None or state.parent is None else self._merge(state, load, location, False)

    def _translate(self, value: Value, block: Block, source: Block) -> Value:
        """What the value will be if `block` is entered from `source`, computed at the end of that."""
        if not isinstance(value, Instruction) or is_defined_above(value, block):
            return value
        if value.opcode == op.PHI:
            return value.incoming_value(source)
        copy = value.clone_with([self._translate(operand, block, source) for operand in value.inputs])
        copy.location = None
        copy.insert_before(source.terminator)
        self._trials.append(copy)
        return copy

    def _complete(self, merge: _Merge, load: Instruction) -> bool:
        """Load on the edge that lacks the value, if there is one, and no path gets a load more than it had."""
        if None not in merge.arms:
            return True
        index = merge.arms.index(None)
        source = merge.sources[index]
        if (
            source.terminator.opcode != op.JUMP
            or self._tree.dominates(merge.block, source)
            or is_sanitized(load.function)
        ):
            return False
        if not _is_sure_to_run(load, merge.block) or not _can_translate(load.inputs[0], merge.block, 0):
            return False
        pointer = self._translate(load.inputs[0], merge.block, source)
        copy = load.clone_with([pointer])
        copy.name = load.name + ".pre" if load.name else ""
        copy.attachments = metadata.only(load.attachments, _MOVABLE_METADATA)
        copy.insert_before(source.terminator)
        self._file(copy)
        merge.arms[index] = Source(copy)
        return True

    def _take(self, source: Source, load: Instruction, point: Instruction) -> Value:
        if source.load is not None:
            stand_for(source.load, load)
        return source.convert(load.type, Builder(point), self._aliases.layout)

    def _build(self, load: Instruction) -> Value:
        phis: dict[_Merge, Instruction] = {}
        for merge in self._merges.values():
            phis[merge] = Builder(merge.block).phi(load.type, load.name)
        for merge, phi in phis.items():
            values: dict[Block, Value] = {}
            for index, source in enumerate(merge.sources):
                arm = merge.arms[index]
                if isinstance(arm, _Merge):
                    values[source] = phis[arm]
                elif arm is not None and source not in values:
                    values[source] = self._take(arm, load, source.terminator)
                phi.add_incoming(values[source], source)
        made = list(phis.values())
        self.new_phis.extend(made)
        return made[0]


def _can_translate(value: Value, block: Block, depth: int) -> bool:
    """Can it be computed on the edges into the block?"""
    if not isinstance(value, Instruction) or is_defined_above(value, block):
        return True
    opcode = value.opcode
    if opcode == op.PHI:
        return value.block is block and _has_plain_edges(block)
    if depth > _MAX_ADDRESS_DEPTH or not (opcode == op.GETELEMENTPTR or opcode == op.ADD or op.is_cast(opcode)):
        return False
    for operand in value.inputs:
        if not _can_translate(operand, block, depth + 1):
            return False
    return _has_plain_edges(block)


def _has_plain_edges(block: Block) -> bool:
    for edge in block.users():
        if edge.opcode > op.SWITCH:
            return False
    return True


def _is_sure_to_run(load: Instruction, block: Block) -> bool:
    """Once the block has been entered."""
    current = block.first
    for _turn in range(_MAX_DISTANCE):
        if current is None or current is load:
            break
        if current.opcode == op.JUMP and current.inputs[0].use_count == 1:
            current = current.block_operand(0).first
        elif always_continues(current):
            current = current.next
        else:
            break
    return current is load
