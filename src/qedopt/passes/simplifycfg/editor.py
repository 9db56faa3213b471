"""The state of one run, and the edits that the transforms share. Each keeps phis and the worklist right."""

from __future__ import annotations

from typing import Final, final

from qedopt.ir import cfg, constants, effects, types
from qedopt.ir import opcodes as op
from qedopt.ir.block import Block
from qedopt.ir.builder import Builder
from qedopt.ir.function import Function
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value
from qedopt.passes.simplifycfg.options import Options
from qedopt.passes.simplifycfg.slots import Slots

# The widest phi that is searched for the uses of a value.
_MAX_SEARCHED_ENTRIES: Final = 64


@final
class Editor:
    def __init__(self, function: Function, options: Options) -> None:
        self.function = function
        self.options = options
        self.slots = Slots()
        # The blocks to visit. `scratch` is 1 in those that wait.
        self.queue: list[Block] = []
        # The targets of back edges, so every cycle has one.
        self.headers: set[Block] = set()
        # Where each block first stood in the queue of the last survey. Filled in when it is needed.
        self.places: dict[Block, int] = {}
        # The returns and resumes that the last survey met.
        self.exit_count = 0
        # A landing pad of each form that has been seen.
        self.landing_pads: dict[object, Block] = {}
        # Set when an instruction somewhere may have become undefined, which only a survey looks for.
        self.needs_survey = False
        self.has_dropped_indirect_branch = False
        self._abandoned: list[Block] = []
        self.keeps_branches = not options.simplify_branches or function.has_attribute("optforfuzzing")

    # The worklist

    def enqueue(self, block: Block) -> None:
        if not block.scratch:
            block.scratch = 1
            self.queue.append(block)

    def touch(self, block: Block) -> None:
        """For a block that a rewrite elsewhere has changed. It may be the arm of a branch, which is woken too."""
        self.enqueue(block)
        if block.use_count == 1:
            self.wake_users(block)

    def wake_neighbours(self, block: Block) -> None:
        self.wake_users(block)
        for operand in block.terminator.inputs:
            if isinstance(operand, Block):
                self.enqueue(operand)

    def wake_users(self, value: Value) -> None:
        for user in value.users():
            self.enqueue(user.block)

    def settle(self) -> None:
        """Delete the blocks that have lost their last edge, and the phis of those that are left with one."""
        while self._abandoned:
            block = self._abandoned.pop()
            if not block.is_attached:
                continue
            if block.use_count == 0:
                self.end_with_unreachable(block)
                cfg.delete_blocks([block])
            else:
                if block.use_count == 1:
                    self.fold_single_entry_phis(block)
                if block.use_count <= 2:
                    # It may now be an arm, or the join of a fork.
                    self.wake_users(block)
                self.enqueue(block)

    def add_block(self, name: str, before: Block | None) -> Block:
        block = self.function.add_block(name, before)
        self.enqueue(block)
        return block

    def add_dead_end(self, name: str, before: Block | None) -> Block:
        """A new block that holds only `unreachable`. It goes again if it is given no edge."""
        block = self.add_block(name, before)
        self._abandoned.append(block)
        Builder(block).unreachable()
        return block

    # Edges

    def goes_back(self, source: Block, target: Block) -> bool:
        """May an edge between these close a loop, so that `!llvm.loop` on its terminator would speak of that loop?"""
        if target not in self.headers:
            return False
        if not self.places:
            for place in range(len(self.queue)):
                self.places.setdefault(self.queue[place], place)
        return self.places.get(source, len(self.queue)) >= self.places.get(target, 0)

    def value_through(self, phi: Instruction, via: Block, source: Block) -> Value:
        """What the phi takes from `via`, when that was entered from `source`."""
        value = self.slots.value(phi, via)
        if via is not source and isinstance(value, Instruction) and value.opcode == op.PHI and value.block is via:
            return self.slots.value(value, source)
        return value

    def phis_agree(self, target: Block, first: Block, second: Block) -> bool:
        phi = target.first
        while phi is not None and phi.opcode == op.PHI:
            if self.slots.value(phi, first) is not self.slots.value(phi, second):
                return False
            phi = phi.next
        return True

    def copy_entries(self, target: Block, source: Block, model: Block) -> None:
        """Give the phis of `target` an entry for `source`, with what they take from `model`."""
        phi = target.first
        while phi is not None and phi.opcode == op.PHI:
            self.slots.add(phi, self.slots.value(phi, model), source)
            phi = phi.next

    def set_entries(self, phi: Instruction, source: Block, value: Value) -> None:
        """Change what the phi takes on every edge from `source`."""
        count = 0
        while self.slots.find(phi, source) >= 0:
            self.slots.remove(phi, source)
            count += 1
        for _turn in range(count):
            self.slots.add(phi, value, source)

    def drop_entries(self, target: Block, source: Block) -> None:
        """Take one edge out of the phis of `target`."""
        phi = target.first
        while phi is not None and phi.opcode == op.PHI:
            self.slots.remove(phi, source)
            phi = phi.next
        self._abandoned.append(target)

    def rename_entries(self, target: Block, old: Block, new: Block) -> None:
        """One edge to `target` now starts in `new`."""
        phi = target.first
        while phi is not None and phi.opcode == op.PHI:
            self.slots.rename(phi, self.slots.find(phi, old), new)
            phi = phi.next

    def move_edge(self, source: Block, old: Block, new: Block) -> None:
        """Make one edge lead to `new`, whose phis are the caller's business."""
        self.slots.retarget(source.terminator, old, new)
        self.drop_entries(old, source)
        self.touch(source)
        self.enqueue(new)

    def add_bridge(self, name: str, target: Block, model: Block) -> Block:
        """A new block that jumps to `target`, and gives its phis what `model` does."""
        bridge = self.add_block(name, target)
        Builder(bridge).jump(target).location = model.terminator.location
        self.copy_entries(target, bridge, model)
        return bridge

    # Terminators

    def set_terminator(self, block: Block, new: Instruction, models: dict[Block, Block] | None = None) -> None:
        """The phis of a new successor take what they do from its model. The old condition goes, if it is dead."""
        old = block.terminator
        before = old.successors()
        spare = edge_counts(before)
        for target in new.successors():
            count = spare.get(target, 0)
            if count:
                spare[target] = count - 1
            else:
                self.copy_entries(target, block, block if models is None else models.get(target, block))
        for target in before:
            count = spare[target]
            if count:
                spare[target] = count - 1
                self.drop_entries(target, block)
        if new.opcode != op.UNREACHABLE and (old.attachments is not None or new.attachments is not None):
            self._pass_on_loop(old, new, before if models is None else [*before, *models.values()])
        if old.opcode == op.INDIRECTBR:
            self.has_dropped_indirect_branch = True
        condition = old.inputs[0] if old.opcode >= op.BR and old.opcode <= op.INDIRECTBR else None
        cfg.replace_terminator(block, new)
        self.touch(block)
        if condition is not None:
            self.erase_if_dead(condition)

    def _pass_on_loop(self, old: Instruction, new: Instruction, merged: list[Block]) -> None:
        """`new` gets `!llvm.loop` only if each back edge that it takes over, from `old` or `merged`, had the same."""
        loop = new.metadata("llvm.loop") or old.metadata("llvm.loop")
        if loop is None:
            return
        new.set_metadata("llvm.loop", loop)
        for target in edge_counts(new.successors()):
            if self.goes_back(old.block, target):
                for source in edge_counts([old.block, *merged]):
                    end = source.terminator
                    # A header keeps any edge to itself. Other wide switches are not searched.
                    if end.metadata("llvm.loop") is loop or (source is target and end is not old):
                        continue
                    if len(end.inputs) > _MAX_SEARCHED_ENTRIES or end.uses(target):
                        new.set_metadata("llvm.loop", None)
                        return

    def end_with_jump(self, block: Block, target: Block) -> None:
        self.set_terminator(block, Instruction(op.JUMP, types.VOID, [target]))

    def end_with_unreachable(self, block: Block) -> None:
        self.set_terminator(block, Instruction(op.UNREACHABLE, types.VOID, []))

    def cut_from(self, start: Instruction) -> None:
        """Replace `start` and the rest of its block by `unreachable`."""
        is_last = start.next is None
        self.end_with_unreachable(start.block)
        if not is_last and start.is_attached:
            cfg.make_unreachable(start)

    def append_block(self, block: Block, following: Block) -> None:
        """Put the whole of `following`, which has no phis, in place of the terminator that alone leads to it."""
        old = block.terminator
        start = following.first_non_phi()
        start.take_records(old)
        old.erase()
        cfg.move_instructions(start, block)
        for operand in block.terminator.inputs:
            if isinstance(operand, Block):
                self.rename_entries(operand, following, block)
        if not block.name:
            block.name = following.name
        cfg.delete_blocks([following])

    # Values

    def replace(self, instruction: Instruction, value: Value) -> None:
        """Replace and erase it, without a search of a wide phi that takes it from its block."""
        self.wake_users(instruction)
        if value.is_constant and (value.type.is_pointer or value.type.is_boolean):
            self.needs_survey = True
        user = instruction.sole_user()
        if user is not None and user.opcode == op.PHI:
            index = self.slots.find(user, instruction.block)
            if index >= 0 and user.inputs[index] is instruction:
                user.set_operand(index, value)
        instruction.replace_and_erase(value)

    def fold_single_entry_phis(self, block: Block) -> None:
        phi = block.first
        while phi is not None and phi.opcode == op.PHI:
            self.replace(phi, constants.poison(phi.type) if phi.inputs[0] is phi else phi.inputs[0])
            phi = block.first

    def erase_if_dead(self, value: Value) -> None:
        """And then its operands, in the same way."""
        if value.use_count or not isinstance(value, Instruction):
            return
        pending = [value]
        while pending:
            instruction = pending.pop()
            if not instruction.is_attached or not effects.is_trivially_dead(instruction):
                continue
            if instruction.opcode == op.PHI:
                # Callers may still be reading its entries. The visit of its block erases it.
                self.enqueue(instruction.block)
                continue
            pending.extend([operand for operand in instruction.inputs if isinstance(operand, Instruction)])
            instruction.erase()


def discard(instruction: Instruction) -> None:
    """Erase an instruction that only unreachable code may still use."""
    instruction.replace_and_erase(constants.poison(instruction.type))


def has_phis(block: Block) -> bool:
    return block.first is not None and block.first.opcode == op.PHI


def is_dead_end(block: Block) -> bool:
    """Does it hold only `unreachable`?"""
    return block.first is not None and block.first.opcode == op.UNREACHABLE


def forwarding_target(block: Block) -> Block | None:
    """Where a block leads that holds only a jump."""
    first = block.first
    return first.block_operand(0) if first is not None and first.opcode == op.JUMP else None


def is_private(block: Block, owner: Block) -> bool:
    """Is an edge from `owner` the one way into this block, which therefore may be taken apart?"""
    return block.use_count == 1 and block is not owner and block.address is None and not has_phis(block)


def is_plain_branch(terminator: Instruction) -> bool:
    """May its edges be pointed at any block?"""
    return terminator.opcode >= op.JUMP and terminator.opcode <= op.SWITCH


def edge_counts(blocks: list[Block]) -> dict[Block, int]:
    """How often each block is in the list, in the order of first appearance."""
    counts: dict[Block, int] = {}
    for block in blocks:
        counts[block] = counts.get(block, 0) + 1
    return counts


def stays_local(editor: Editor, instruction: Instruction) -> bool:
    """Is it used only in its block, and by phis on the edges that leave the block?"""
    block = instruction.block
    for user in instruction.users():
        if user.opcode != op.PHI:
            if user.block is not block:
                return False
        elif instruction.use_count == 1:
            index = editor.slots.find(user, block)
            if index < 0 or user.inputs[index] is not instruction:
                return False
        else:
            incoming = user.incoming
            if len(incoming) > _MAX_SEARCHED_ENTRIES:
                return False
            for index in range(len(incoming)):
                if user.inputs[index] is instruction and incoming[index] is not block:
                    return False
    return True
