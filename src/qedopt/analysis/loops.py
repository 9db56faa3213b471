"""Natural loops and their nesting. A cycle with several entries is no loop here."""

from __future__ import annotations

from typing import NoReturn, final

from qedopt.ir import opcodes as op
from qedopt.ir.block import Block
from qedopt.ir.cfg import has_cycle, reverse_post_order
from qedopt.ir.dominators import DominatorTree, dominators
from qedopt.ir.effects import always_continues, has_side_effects
from qedopt.ir.function import Function
from qedopt.ir.instruction import Instruction
from qedopt.ir.metadata import MetadataNode
from qedopt.ir.printer import operand_text
from qedopt.ir.values import Value


@final
class Loop:
    """Its blocks are those that it had when the nest was built."""

    def __init__(self, nest: LoopNest, header: Block) -> None:
        self.nest = nest
        self.header = header
        self.parent: Loop | None = None
        self.children: list[Loop] = []
        # 1 for an outermost loop.
        self.depth = 1
        # Its blocks are `nest.order[start:end]`.
        self.start = 0
        self.end = 0
        self.size = 0
        # The blocks that end in a backedge, and those outside that lead to the header: each once.
        self.latches: list[Block] = []
        self.entries: list[Block] = []
        # Does it hold a cycle that is no loop?
        self.is_irreducible = False
        self._exiting: list[Block] | None = None

    @property
    def blocks(self) -> list[Block]:
        """With those of inner loops. The header is first, and only backedges lead backwards."""
        return self.nest.order[self.start : self.end]

    def own_blocks(self) -> list[Block]:
        """Without those of inner loops."""
        found: list[Block] = []
        position = self.start
        for child in self.children:
            found.extend(self.nest.order[position : child.start])
            position = child.end
        found.extend(self.nest.order[position : self.end])
        return found

    def contains(self, block: Block) -> bool:
        inner = self.nest.loop_of(block)
        return inner is not None and self.includes(inner)

    def includes(self, other: Loop) -> bool:
        """A loop includes itself."""
        return self.start <= other.start and other.start < self.end

    def defines(self, value: Value) -> bool:
        return isinstance(value, Instruction) and self.contains(value.block)

    @property
    def latch(self) -> Block | None:
        return self.latches[0] if len(self.latches) == 1 else None

    @property
    def preheader(self) -> Block | None:
        """The only block that enters the loop, if it does nothing else."""
        if len(self.entries) == 1 and self.entries[0].terminator.opcode == op.JUMP:
            return self.entries[0]
        return None

    def exiting_blocks(self) -> list[Block]:
        """Those with a successor outside, in the order of `blocks`. The list is shared."""
        if self._exiting is None:
            self.nest.find_exits()
        return self._exiting or []

    def exit_blocks(self) -> list[Block]:
        """The successors outside, each once."""
        found: dict[Block, bool] = {}
        for block in self.exiting_blocks():
            for successor in block.successors():
                if not self.contains(successor):
                    found[successor] = True
        return list(found)

    def is_simplified(self) -> bool:
        """Has it a preheader, one latch, and exit blocks that only the loop leads to?"""
        if self.preheader is None or self.latch is None:
            return False
        for block in self.exit_blocks():
            for predecessor in block.predecessors():
                if not self.contains(predecessor):
                    return False
        return True

    def property_node(self, name: str) -> MetadataNode | None:
        """The entry of its `!llvm.loop` with that name."""
        node = self.latches[0].terminator.metadata("llvm.loop")
        for latch in self.latches:
            if latch.terminator.metadata("llvm.loop") is not node:
                return None
        if node is not None:
            for entry in node.operands:
                if isinstance(entry, MetadataNode) and entry is not node and entry.operands and entry.string(0) == name:
                    return entry
        return None

    def must_progress(self) -> bool:
        """Is it undefined for the loop to run for ever with no side effect?"""
        function = self.header.function
        if function.has_attribute("mustprogress") or function.has_attribute("willreturn"):
            return True
        return self.property_node("llvm.loop.mustprogress") is not None

    def __repr__(self) -> str:
        return f"<Loop {operand_text(self.header)}: depth {self.depth}, {self.end - self.start} blocks>"

    def __reduce__(self) -> NoReturn:
        raise TypeError("a loop cannot be copied or pickled")


@final
class Behaviour:
    """What the instructions of a loop may do, with those of its inner loops."""

    def __init__(self) -> None:
        # May the loop be left other than by an edge, as by a call that throws or never returns?
        self.may_stop = False
        self.has_side_effects = False
        # Any but plain stores, which do not count as progress.
        self.may_interact = False
        # May one iteration last for ever, in an inner cycle?
        self.may_linger = False


def behaviour_of(loop: Loop, known: dict[Loop, Behaviour]) -> Behaviour:
    """`known` holds earlier answers, so that a nest is read only once."""
    pending = [] if loop in known else [loop]
    for outer in pending:
        pending.extend([child for child in outer.children if child not in known])
    for inner in reversed(pending):
        found = Behaviour()
        found.may_linger = inner.is_irreducible
        for child in inner.children:
            below = known[child]
            found.may_stop = found.may_stop or below.may_stop
            found.has_side_effects = found.has_side_effects or below.has_side_effects
            found.may_interact = found.may_interact or below.may_interact
            found.may_linger = found.may_linger or below.may_linger or below.may_interact or not child.must_progress()
        for block in inner.own_blocks():
            instruction = block.first
            while instruction is not None:
                if not op.is_pure(instruction.opcode) and has_side_effects(instruction):
                    found.has_side_effects = True
                    found.may_stop = found.may_stop or not always_continues(instruction)
                    found.may_interact = (
                        found.may_interact or instruction.opcode != op.STORE or not instruction.is_simple
                    )
                instruction = instruction.next
        known[inner] = found
    return known[loop]


@final
class LoopNest:
    """Get it from `loop_nest`."""

    def __init__(self, function: Function, tree: DominatorTree) -> None:
        self.tree = tree
        # Every loop, each before those inside it and those that it leads to.
        self.loops: list[Loop] = []
        self.outermost: list[Loop] = []
        # The reachable blocks, with each loop in one piece. Empty if there is no loop.
        self.order: list[Block] = []
        self._innermost: dict[Block, Loop] = {}
        # For each loop found so far, one further out: a union-find forest.
        outer: dict[Loop, Loop] = {}
        if has_cycle(function):
            for header in reversed(tree.preorder):
                if header.use_count > 1:
                    self._discover(header, outer)
        if self._innermost:
            self._lay_out(reverse_post_order(function))

    def loop_of(self, block: Block) -> Loop | None:
        """The innermost loop around the block."""
        return self._innermost.get(block)

    def inner_first(self) -> list[Loop]:
        """Every loop after those inside it, and otherwise in the order that they run."""
        found: list[Loop] = []
        unfinished: list[Loop] = []
        for loop in self.loops:
            while unfinished and not unfinished[-1].includes(loop):
                found.append(unfinished.pop())
            unfinished.append(loop)
        unfinished.reverse()
        return found + unfinished

    def _discover(self, header: Block, outer: dict[Loop, Loop]) -> None:
        sources = header.predecessors()
        pending = [source for source in sources if source.tree_enter >= 0 and self.tree.dominates(header, source)]
        if not pending:
            return
        loop = Loop(self, header)
        for source in dict.fromkeys(sources):
            is_latch = source.tree_enter >= 0 and self.tree.dominates(header, source)
            (loop.latches if is_latch else loop.entries).append(source)
        self._innermost[header] = loop
        loop.size = 1
        while pending:
            block = pending.pop()
            inner = self._innermost.get(block)
            if inner is None:
                if block.tree_enter >= 0:
                    self._innermost[block] = loop
                    loop.size += 1
                    pending.extend(block.predecessors())
                continue
            top = inner
            while top in outer:
                top = outer[top]
            if top is not loop:
                top.parent = loop
                outer[top] = loop
                loop.size += top.size
                pending.extend(top.entries)
            while inner is not loop:
                following = outer[inner]
                outer[inner] = loop
                inner = following

    def _lay_out(self, blocks: list[Block]) -> None:
        self.order = blocks.copy()
        free = 0
        seen: set[Block] = set()
        for block in blocks:
            loop = self._innermost.get(block)
            is_header = loop is not None and loop.header is block
            around = loop.parent if loop is not None and is_header else loop
            size = loop.size if loop is not None and is_header else 1
            # A loop's `end` is its next free place, until all are placed.
            position = free if around is None else around.end
            if around is None:
                free += size
            else:
                around.end += size
            self.order[position] = block
            if loop is not None and is_header:
                loop.start = position
                loop.end = position + 1
                loop.depth = 1 if around is None else around.depth + 1
                (self.outermost if around is None else around.children).append(loop)
            seen.add(block)
            if loop is not None:
                for successor in block.terminator.inputs:
                    if isinstance(successor, Block) and successor in seen and not self.tree.dominates(successor, block):
                        around = loop
                        while around is not None and not around.is_irreducible:
                            around.is_irreducible = True
                            around = around.parent
        for block in self.order:
            loop = self._innermost.get(block)
            if loop is not None and loop.header is block:
                self.loops.append(loop)

    def find_exits(self) -> None:
        for each in self.loops:
            each._exiting = []
        for block in self.order:
            innermost = self._innermost.get(block)
            if innermost is None:
                continue
            loop: Loop | None = innermost
            for successor in block.terminator.inputs:
                while isinstance(successor, Block) and loop is not None and not loop.contains(successor):
                    if loop._exiting is not None:
                        loop._exiting.append(block)
                    loop = loop.parent


def loop_nest(function: Function) -> LoopNest:
    """The function's loops, found again only if its blocks or edges have changed."""
    tree = dominators(function)
    nest = tree.loop_nest
    if isinstance(nest, LoopNest):
        return nest
    made = LoopNest(function, tree)
    tree.loop_nest = made
    return made
