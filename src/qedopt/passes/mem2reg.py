"""mem2reg: turns the allocas of the entry block that are only loaded and stored, at one type, into SSA values.

Each alloca costs time for its own accesses and joins, never for the size of the function, so sroa can promote in
as many rounds as it likes. A phi is made only when a load needs it.
"""

from __future__ import annotations

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i32, i64, mypyc_attr

from qedopt.analysis.definedness import never_poison
from qedopt.ir import constants, intrinsics, types
from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir.block import Block
from qedopt.ir.constants import Poison, Undef
from qedopt.ir.dominators import DominatorTree, dominators
from qedopt.ir.effects import is_trivially_dead
from qedopt.ir.flow_graph import flow_graph
from qedopt.ir.frontiers import Frontiers, dominance_frontiers
from qedopt.ir.function import Function
from qedopt.ir.instruction import NO_OPERANDS, Bundle, CallSite, Instruction
from qedopt.ir.types import Type, is_token_like
from qedopt.ir.values import Value
from qedopt.passes.context import PassContext
from qedopt.passes.variables import Home, end_assignment_tracking, take_homes

_FEW_ALLOCAS: Final = 256
# Up to here, sorting by insertion beats a call of the key for each.
_FEW_ACCESSES: Final = 32
_NO_HOMES: Final[list[Home]] = []


def entry_allocas(function: Function) -> list[Instruction]:
    found: list[Instruction] = []
    instruction = function.entry.first
    while instruction is not None:
        if instruction.opcode == op.ALLOCA:
            found.append(instruction)
        instruction = instruction.next
    return found


def drop_assumptions(assume: Instruction, pointer: Value) -> None:
    """Take out of an assume the bundles that mention the pointer, and erase it if nothing is left."""
    if not assume.is_attached:
        return
    site = assume.site
    operands = assume.arguments
    bundles: list[Bundle] = []
    position = site.argument_count
    for bundle in site.bundles:
        inputs = list(assume.inputs[position : position + bundle.size])
        position += bundle.size
        if pointer not in inputs:
            operands += inputs
            bundles.append(bundle)
    assume.set_operands([*operands, assume.callee])
    assume.details = CallSite(site.signature, site.attributes, site.convention, site.argument_count, bundles)
    if is_trivially_dead(assume):
        assume.erase()


def _accessed_type(alloca: Instruction, users: list[Instruction]) -> Type | None:
    """The one type of its loads and stores, void if it has none, or None if it cannot be promoted."""
    found = types.VOID
    for user in users:
        if user.opcode == op.LOAD:
            type = user.type
        elif user.opcode == op.STORE and user.inputs[0] is not alloca:
            type = user.inputs[0].type
        elif user.operation in (intrinsics.LIFETIME_START, intrinsics.LIFETIME_END, intrinsics.ASSUME):
            continue
        else:
            return None
        if user.flags & fl.VOLATILE or (type is not found and found is not types.VOID):
            return None
        found = type
    return found


def _place(instruction: Instruction) -> tuple[int, int]:
    return instruction.block.tree_enter, instruction.order


def _precedes(first: Instruction, second: Instruction) -> bool:
    """By `_place`."""
    if first.block is second.block:
        return first.order < second.order
    return first.block.tree_enter < second.block.tree_enter


def _first_use(alloca: Instruction) -> tuple[int, int]:
    return _place(alloca.user(0)) if alloca.use_count else (0, 0)


def _sort_in_dominator_order(accesses: list[Instruction]) -> None:
    is_sorted = True
    previous = accesses[0]
    for access in accesses:
        if not access.block.is_ordered:
            access.block.renumber()
        is_sorted = is_sorted and not _precedes(access, previous)
        previous = access
    if is_sorted:
        return
    if len(accesses) > _FEW_ACCESSES:
        accesses.sort(key=_place)
        return
    for start in range(1, i64(len(accesses))):
        moved = accesses[start]
        end = start
        while end and _precedes(moved, accesses[end - 1]):
            accesses[end] = accesses[end - 1]
            end -= 1
        accesses[end] = moved


def _needs_no_phi(accesses: list[Instruction]) -> bool:
    """Do all the writes come first, each dominating what follows? The accesses are in dominator order."""
    end = accesses[0].block.tree_leave
    has_loaded = False
    for access in accesses:
        if access.block.tree_enter >= end:
            return False
        if access.opcode == op.LOAD:
            if access is accesses[0]:
                return False
            has_loaded = True
        elif has_loaded:
            return accesses[0].block is accesses[-1].block
        else:
            end = access.block.tree_leave
    return True


def _may_need_phi(users: list[Instruction]) -> bool:
    accesses = [user for user in users if user.operation in (op.LOAD, op.STORE, intrinsics.LIFETIME_START)]
    accesses = [access for access in accesses if access.block.tree_enter >= 0]
    if not accesses:
        return False
    _sort_in_dominator_order(accesses)
    return not _needs_no_phi(accesses)


def _initial_value(type: Type, accesses: list[Instruction]) -> Value:
    """Undef, or the only constant or argument that is ever stored, which is as good as any and needs no phi."""
    stored: Value | None = None
    for access in accesses:
        if access.opcode == op.STORE:
            if stored is not None or isinstance(access.inputs[0], Instruction):
                return constants.undef(type)
            stored = access.inputs[0]
    return stored if stored is not None and never_poison(stored) else constants.undef(type)


@final
class _Definition:
    """What the alloca holds in a block and in those that it dominates. No value stands for a phi not yet made."""

    def __init__(self, block: Block, value: Value | None, outer: _Definition | None) -> None:
        self.block = block
        self.value = value
        self.outer = outer


@final
@mypyc_attr(acyclic=True)
class _Renaming:
    """Follows one alloca down the dominator tree, and remembers where each definition held."""

    def __init__(self, tree: DominatorTree, initial: Value, joins: list[int]) -> None:
        self.tree = tree
        self.type = initial.type
        self.joins = joins
        self.joins_passed: i64 = 0
        self.current = _Definition(tree.preorder[0], initial, None)
        # Each definition holds from the block with that `tree_enter` until the next entry.
        self.starts = vec[i64]([0], capacity=_FEW_ACCESSES)
        self.history = vec[_Definition]([self.current], capacity=_FEW_ACCESSES)
        self.phis: list[Instruction] = []
        self.phi_blocks: list[Block] = []

    def advance(self, position: i64) -> None:
        while self.joins_passed < len(self.joins) and self.joins[self.joins_passed] <= position:
            join = self.joins[self.joins_passed]
            self.joins_passed += 1
            self._leave_until(join)
            self.define(self.tree.preorder[join], None)
        self._leave_until(position)

    def _leave_until(self, position: i64) -> None:
        while self.current.outer is not None and self.current.block.tree_leave <= position:
            self._enter(self.current.outer, self.current.block.tree_leave)

    def _enter(self, definition: _Definition, start: i64) -> None:
        self.current = definition
        self.starts = append(self.starts, start)
        self.history = append(self.history, definition)

    def define(self, block: Block, value: Value | None) -> None:
        if self.current.block is block:
            self.current.value = value
        else:
            self._enter(_Definition(block, value, self.current), block.tree_enter)

    def read(self, definition: _Definition) -> Value:
        value = definition.value
        if value is not None:
            return value
        phi = Instruction(op.PHI, self.type, NO_OPERANDS)
        definition.value = phi
        self.phis.append(phi)
        self.phi_blocks.append(definition.block)
        return phi

    def value_leaving(self, block: Block) -> Value:
        """Once the walk is over."""
        if block.tree_enter < 0:
            return constants.poison(self.type)
        low: i64 = 0
        high: i64 = len(self.starts)
        while high - low > 1:
            middle = (low + high) >> 1
            if self.starts[middle] <= block.tree_enter:
                low = middle
            else:
                high = middle
        return self.read(self.history[low])


@final
@mypyc_attr(acyclic=True)
class Promoter:
    """Good until the function's blocks or edges change."""

    def __init__(self, function: Function, context: PassContext) -> None:
        self.function = function
        self.context = context
        self.tree = dominators(function)
        self._frontiers: Frontiers | None = None
        self._predecessors: list[list[Block] | None] = []
        self._ranks: dict[Block, int] = {}
        self._phis: list[Instruction] = []

    def promote(self, allocas: list[Instruction], with_aggregates: bool) -> list[Instruction]:
        """Promote those that can be, and return the others."""
        others: list[Instruction] = []
        # In a chain of copies, going backwards would hand the same uses on at every link.
        for alloca in sorted(allocas, key=_first_use) if len(allocas) > _FEW_ALLOCAS else allocas:
            users = alloca.users()
            type = _accessed_type(alloca, users)
            if type is None or (type.is_aggregate and not with_aggregates and not type.contains_scalable()):
                others.append(alloca)
            elif type.kind == types.TARGET and is_token_like(type) and _may_need_phi(users):
                others.append(alloca)
            else:
                self._promote(alloca, type, users)
        self._remove_trivial_phis()
        if len(others) < len(allocas):
            self.context.count("allocas promoted", len(allocas) - len(others))
        return others

    def _promote(self, alloca: Instruction, type: Type, users: list[Instruction]) -> None:
        homes = _NO_HOMES
        if alloca.watchers is not None:
            end_assignment_tracking(alloca, [alloca], users)
            homes = take_homes(alloca)
        # Cut down in place, which spares a list that grows.
        accesses = users
        count: i64 = 0
        for user in users:
            # An assume with several bundles comes up several times.
            if not user.is_attached:
                continue
            operation = user.operation
            if operation == intrinsics.ASSUME:
                drop_assumptions(user, alloca)
            elif operation == intrinsics.LIFETIME_END or type is types.VOID:
                user.erase()
            elif user.block.tree_enter < 0:
                user.replace_and_erase(constants.poison(user.type))
            else:
                accesses[count] = user
                count += 1
        if count < len(accesses):
            accesses = accesses[:count]
        if accesses:
            _sort_in_dominator_order(accesses)
            if _needs_no_phi(accesses):
                _forward(type, accesses, homes)
            else:
                self._rename(alloca, type, accesses, homes)
        alloca.erase()

    def _rename(self, alloca: Instruction, type: Type, accesses: list[Instruction], homes: list[Home]) -> None:
        initial = _initial_value(type, accesses)
        renaming = _Renaming(self.tree, initial, self._joins(accesses) if isinstance(initial, Undef) else [])
        for access in accesses:
            renaming.advance(access.block.tree_enter)
            if access.opcode == op.LOAD:
                access.replace_all_uses_with(renaming.read(renaming.current))
            else:
                renaming.define(access.block, _written_value(access, initial, homes))
            access.erase()
        if not renaming.phis:
            return
        renaming.advance(len(self.tree.preorder))
        index = 0
        while index < len(renaming.phis):
            self._place_phi(renaming.phis[index], renaming.phi_blocks[index], renaming, homes)
            index += 1
        if alloca.name:
            self._name_phis(renaming.phis, alloca.name)

    def _joins(self, accesses: list[Instruction]) -> list[int]:
        """The blocks where different writes may meet."""
        written: list[int] = []
        latest: i64 = 0
        for access in accesses:
            if access.opcode != op.LOAD and access.block.tree_enter != latest:
                latest = access.block.tree_enter
                written.append(latest)
        if self._frontiers is None:
            self._frontiers = dominance_frontiers(self.tree)
        return self._frontiers.iterated(written)

    def _place_phi(self, phi: Instruction, block: Block, renaming: _Renaming, homes: list[Home]) -> None:
        if not self._predecessors:
            self._predecessors = _predecessors_in_search_order(self.function)
        sources = self._predecessors[block.tree_enter]
        assert sources is not None
        phi.details = sources.copy()
        phi.adopt(vec[Value]([renaming.value_leaving(source) for source in sources]))
        block.insert(phi, block.first)
        self._phis.append(phi)
        point = block.insertion_point() if homes else None
        if point is not None:
            later = len(point.records or [])
            for home in homes:
                home.describe(phi, point)
            records = point.records or []
            point.records = records[later:] + records[:later]

    def _name_phis(self, phis: list[Instruction], stem: str) -> None:
        if len(phis) == 1:
            phis[0].name = f"{stem}.0"
            return
        if not self._ranks:
            self._ranks = {block: rank for rank, block in enumerate(self.function.blocks)}
        by_rank = {self._ranks[phi.block]: phi for phi in phis}
        for version, rank in enumerate(sorted(by_rank)):
            by_rank[rank].name = f"{stem}.{version}"

    def _remove_trivial_phis(self) -> None:
        pending = self._phis
        for phi in pending:
            phi.queued = True
        while pending:
            phi = pending.pop()
            phi.queued = False
            value = self._only_value(phi)
            if value is not None:
                for user in phi.users():
                    if user.opcode == op.PHI and not user.queued and user is not phi:
                        user.queued = True
                        pending.append(user)
                phi.replace_and_erase(value)

    def _only_value(self, phi: Instruction) -> Value | None:
        """The value that can stand for the phi, if there is one."""
        found: Value | None = None
        has_undef = False
        has_poison = False
        for operand in phi.inputs:
            if isinstance(operand, Undef):
                has_undef = True
            elif isinstance(operand, Poison):
                has_poison = True
            elif operand is not phi:
                if found is not None and found is not operand:
                    return None
                found = operand
        if found is None:
            return constants.undef(phi.type) if has_undef else constants.poison(phi.type)
        if (has_undef or has_poison) and isinstance(found, Instruction):
            if not self.tree.is_available_in(found, phi.block):
                return None
        return found if not has_undef or never_poison(found, phi) else None


def _written_value(write: Instruction, initial: Value, homes: list[Home]) -> Value:
    """What a store or the start of a lifetime leaves in the alloca. The debugger is told of a store."""
    if write.opcode != op.STORE:
        return initial
    for home in homes:
        home.describe(write.inputs[0], write)
    return write.inputs[0]


def _forward(type: Type, accesses: list[Instruction], homes: list[Home]) -> None:
    """Give each load the value of the write before it in the list."""
    value: Value = constants.undef(type)
    initial = value
    for access in accesses:
        if access.opcode == op.LOAD:
            access.replace_all_uses_with(value)
        else:
            value = _written_value(access, initial, homes)
        access.erase()


def _predecessors_in_search_order(function: Function) -> list[list[Block] | None]:
    """Of each join, by its `tree_enter`. In the order that a depth-first search meets the edges, as opt lists them."""
    graph = flow_graph(function)
    found: list[list[Block] | None] = [None] * len(graph.blocks)
    # Pairs of a source and a target.
    edges = vec[i32]([0] * (2 * len(graph.targets) + 2))
    height: i64 = 2
    while height:
        height -= 2
        node = i64(edges[height + 1])
        block = graph.blocks[node]
        if block.use_count > 1:
            source = graph.blocks[i64(edges[height])]
            known = found[block.tree_enter]
            if known is not None:
                known.append(source)
                continue
            found[block.tree_enter] = [source]
        for edge in range(i64(graph.starts[node + 1]) - 1, i64(graph.starts[node]) - 1, -1):
            edges[height] = i32(node)
            edges[height + 1] = graph.targets[edge]
            height += 2
    for block in graph.blocks if len(dominators(function).preorder) < len(graph.blocks) else []:
        known = found[block.tree_enter] if block.tree_enter >= 0 else None
        if known is not None and len(known) < block.use_count:
            known.extend([source for source in block.predecessors() if source.tree_enter < 0])
    return found


def run(function: Function, context: PassContext) -> bool:
    allocas = entry_allocas(function)
    if not allocas:
        return False
    promoter = Promoter(function, context)
    count = len(allocas)
    while allocas:
        # Promoting a pointer may leave the alloca that it pointed to with nothing but loads and stores.
        others = promoter.promote(allocas, True)
        if len(others) == len(allocas):
            break
        allocas = others
    return len(allocas) < count
