"""One walk down the dominator tree, which replaces what has been computed, loaded or stored already."""

from __future__ import annotations

from qedopt.analysis.alias.calls import argument_location
from qedopt.analysis.alias.dependence import MemoryGraph, effects_of
from qedopt.analysis.alias.locations import access_size, accessed_type, length_size, location_of
from qedopt.analysis.alias.queries import AliasAnalysis
from qedopt.evaluate.folding import fold
from qedopt.ir import attributes, cfg, constants, intrinsics, types
from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir.block import Block
from qedopt.ir.dominators import dominators
from qedopt.ir.effects import always_continues, is_removable
from qedopt.ir.function import Function
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import InlineAssembly, Value
from qedopt.passes.context import PassContext
from qedopt.passes.instcombine.accesses import is_unordered
from qedopt.passes.instsimplify import simplify
from qedopt.passes.redundancy.expressions import Entry, Expressions, in_scope
from qedopt.passes.redundancy.facts import Facts
from qedopt.passes.redundancy.merging import stand_for, stand_for_write


def _visiting_order(function: Function) -> list[Block]:
    """A preorder of the dominator tree in which a block also follows its predecessors, except along back edges."""
    tree = dominators(function)
    if tree.visiting_order:
        return tree.visiting_order
    order = tree.visiting_order = tree.preorder.copy()
    free = [1] * len(order)
    for block in cfg.reverse_post_order(function):
        parent = block.idom
        if parent is not None:
            place = free[parent.tree_enter]
            order[place] = block
            free[parent.tree_enter] = place + block.tree_leave - block.tree_enter
            free[block.tree_enter] = place + 1
    return order


class Numbering:
    """Memory has a generation, which every write and every meeting of paths renews.

    With `uses_aliases`, an access is also reused from an older generation if nothing since may have written there.
    """

    def __init__(self, function: Function, context: PassContext, uses_aliases: bool, is_thorough: bool) -> None:
        self.function = function
        self.context = context
        self.changed = False
        self.tree = dominators(function)
        self.aliases = AliasAnalysis(function)
        self._uses_aliases = uses_aliases
        self._is_thorough = is_thorough
        self._graph: MemoryGraph | None = None
        self._touched: set[Instruction] = set()
        self.facts = Facts(self.tree, self._touched, is_thorough)
        self._expressions = Expressions()
        # By pointer: the loads and stores, and the calls of llvm.invariant.start that never end.
        self._accesses: dict[Value, Entry] = {}
        self._frozen: dict[Value, Entry] = {}
        self._generation = 0
        self._generations = 0
        # A store in this block that nothing can have seen yet.
        self._unseen: Instruction | None = None

    def graph(self) -> MemoryGraph:
        graph = self._graph
        if graph is None:
            graph = MemoryGraph(self.aliases)
            self._graph = graph
        return graph

    def enter(self, block: Block) -> bool:
        """False to skip the block."""
        return True

    def search(self, load: Instruction) -> Value | None:
        """For a load that no dominating access through the same pointer answers."""
        return None

    def run(self) -> bool:
        order = _visiting_order(self.function)
        ends = [0] * len(order)
        for block in order:
            if not self.enter(block):
                continue
            edge = block.sole_user()
            if edge is None:
                self._renew()
            else:
                self._generation = ends[edge.block.tree_enter]
                self.facts.enter(block, edge)
            self._unseen = None
            instruction = block.first
            while instruction is not None:
                following = instruction.next
                self._visit(instruction)
                instruction = following
            ends[block.tree_enter] = self._generation
        if self.facts.replaced_uses:
            self.context.count("uses of known values", self.facts.replaced_uses)
        return self.changed or self.facts.replaced_uses > 0

    def _renew(self) -> None:
        self._generations += 1
        self._generation = self._generations

    def replace(self, instruction: Instruction, value: Value, what: str) -> None:
        for user in instruction.users():
            self._touched.add(user)
        if instruction.opcode != op.LOAD and value.type.is_pointer:
            self.aliases.forget_address(value)
        instruction.replace_all_uses_with(self.facts.best(value, instruction.block))
        self._erase(instruction, what)

    def _erase(self, instruction: Instruction, what: str) -> None:
        instruction.erase()
        self.context.count(what)
        self.changed = True

    def _visit(self, instruction: Instruction) -> None:
        opcode = instruction.opcode
        if opcode == op.STORE:
            self._visit_store(instruction)
        elif instruction.use_count == 0 and is_removable(instruction):
            self._erase(instruction, "dead instructions")
        elif op.is_pure(opcode) or opcode == op.PHI:
            if not self._simplify(instruction):
                entry = self._expressions.find_or_add(instruction, 0)
                if entry is not None:
                    stand_for(entry.instruction, instruction)
                    self.replace(instruction, entry.instruction, "repeated expressions")
        elif opcode == op.LOAD:
            self._visit_load(instruction)
        elif opcode == op.CALL:
            self._visit_call(instruction)
        else:
            self._pass(instruction, effects_of(instruction))

    def _simplify(self, instruction: Instruction) -> bool:
        """Unless the walk is thorough, only constants and what it has changed itself are worth the time."""
        found: Value | None = None
        if len(instruction.inputs) and instruction.inputs[0].is_constant:
            found = fold(instruction)
        if (
            found is None
            and ((self._is_thorough and not instruction.is_settled) or instruction in self._touched)
            and instruction.use_count
        ):
            found = simplify(instruction) if is_removable(instruction) else None
        if found is not None:
            self.replace(instruction, found, "simplified")
        return found is not None

    def _pass(self, instruction: Instruction, effects: int) -> None:
        if self._unseen is not None and (effects & attributes.ANY_READ or not always_continues(instruction)):
            self._unseen = None
        if effects & attributes.ANY_WRITE:
            self._renew()

    def _visit_load(self, load: Instruction) -> None:
        pointer = load.inputs[0]
        entry = in_scope(self._accesses.get(pointer), load.block)
        if is_unordered(load):
            if self._simplify(load):
                return
            value = None if entry is None else self._held(entry, load)
            if isinstance(value, Instruction) and entry is not None and value is entry.instruction:
                stand_for(value, load)
            value = value or self.search(load)
            if value is not None:
                self.replace(load, value, "loads removed")
                return
        else:
            self._renew()
        self._unseen = None
        self._accesses[pointer] = Entry(load, self._generation, entry)

    def _held(self, entry: Entry, access: Instruction) -> Value | None:
        """The value of an earlier access through the same pointer, if memory still holds it."""
        earlier = entry.instruction
        if accessed_type(earlier) is not accessed_type(access):
            return None
        if access.flags & fl.ATOMIC and not earlier.flags & fl.ATOMIC:
            return None
        value = earlier if earlier.opcode == op.LOAD else earlier.inputs[0]
        if access.opcode == op.STORE and value is not access.inputs[0]:
            return None
        if entry.generation == self._generation or self._is_invariant(entry, access):
            return value
        if not self._uses_aliases:
            return None
        graph = self.graph()
        # A store's own tags say nothing of what was written before it.
        location = location_of(access)
        location.tags = location.tags if access.opcode == op.LOAD else None
        return value if graph.is_unchanged(graph.after(earlier), graph.before(access), location) else None

    def _is_invariant(self, entry: Entry, access: Instruction) -> bool:
        earlier = entry.instruction
        if earlier.metadata("invariant.load") is not None or access.metadata("invariant.load") is not None:
            return True
        start = in_scope(self._frozen.get(access.inputs[-1]), access.block)
        if start is None or start.generation > entry.generation:
            return False
        return 0 <= access_size(accessed_type(access), access.layout) <= length_size(start.instruction.inputs[0])

    def _visit_store(self, store: Instruction) -> None:
        pointer = store.inputs[1]
        entry = in_scope(self._accesses.get(pointer), store.block)
        is_plain = is_unordered(store)
        if is_plain and entry is not None and self._held(entry, store) is not None:
            if stand_for_write(entry.instruction, store):
                self._erase(store, "stores of what is there")
                return
        unseen = self._unseen
        if unseen is not None and is_plain and unseen.inputs[1] is pointer:
            if unseen.inputs[0].type is store.inputs[0].type:
                self._erase(unseen, "overwritten stores")
        self._renew()
        self._accesses[pointer] = Entry(store, self._generation, entry)
        self._unseen = store if is_plain else None

    def _visit_call(self, call: Instruction) -> None:
        operation = call.operation
        if operation == intrinsics.ASSUME or operation == intrinsics.GUARD:
            if call.inputs[0] is constants.boolean(types.I1, True) and operation == intrinsics.GUARD:
                self._erase(call, "guards that hold")
                return
            self.facts.learn(call.inputs[0], True, call.block, call)
        elif operation == intrinsics.INVARIANT_START and call.use_count == 0:
            pointer = call.inputs[1]
            if in_scope(self._frozen.get(pointer), call.block) is None:
                self._frozen[pointer] = Entry(call, self._generation, None)
            return
        elif not call.flags & fl.MUSTTAIL and self._simplify(call):
            return
        effects = effects_of(call)
        writes = effects & attributes.ANY_WRITE != 0
        if (writes and effects & attributes.ANY_READ) or not _may_be_shared(call):
            self._pass(call, effects)
            return
        generation = self._generations + 1 if writes else self._generation
        entry = self._expressions.find_or_add(call, generation)
        if entry is not None and self._repeats(entry, call, effects):
            stand_for(entry.instruction, call)
            self.replace(call, entry.instruction, "repeated calls")
            return
        if entry is not None:
            self._expressions.add(call, generation)
        self._pass(call, effects)

    def _repeats(self, entry: Entry, call: Instruction, effects: int) -> bool:
        earlier = entry.instruction
        if earlier.block is not call.block and call.has_function_attribute("convergent"):
            return False
        if effects == 0 or entry.generation == self._generation:
            return True
        if not self._uses_aliases or effects & attributes.ANY_WRITE:
            return False
        graph = self.graph()
        since = graph.after(earlier)
        now = graph.before(call)
        if effects & ~attributes.ARGUMENT_MEMORY:
            return since is now
        for index in range(call.site.argument_count):
            if call.inputs[index].type.is_pointer:
                if not graph.is_unchanged(since, now, argument_location(call, index)):
                    return False
        return True


def _may_be_shared(call: Instruction) -> bool:
    """May one call stand for two, if memory allows?"""
    if call.site.bundles or call.flags & fl.MUSTTAIL or call.type is types.TOKEN:
        return False
    callee = call.callee
    if isinstance(callee, Function) and callee.is_reserved:
        if call.type is types.VOID:
            return False
    elif isinstance(callee, InlineAssembly) and "sideeffect" in callee.options:
        return False
    elif call.has_function_attribute("strictfp") or call.result_attribute("noalias") is not None:
        return False
    # A coroutine may resume on another thread, where the address of a thread's own variable differs.
    return not call.has_function_attribute("nomerge") and not call.function.has_attribute("presplitcoroutine")
