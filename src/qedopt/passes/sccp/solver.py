"""Finds the blocks that can run and the facts about their values, starting from the hope that no edge is taken."""

from __future__ import annotations

from heapq import heappop, heappush
from typing import Final, final

from qedopt.analysis.conditions import MAX_DEPTH
from qedopt.analysis.declared import vscale_range, width_of
from qedopt.analysis.non_zero import non_zero
from qedopt.analysis.patterns import checked_opcode
from qedopt.analysis.range_tracking import binary_range, cast_range, declared_range, two_operand_intrinsic_range
from qedopt.analysis.sources import ALL_LANES
from qedopt.domains import predicates, regions
from qedopt.domains import range_transfer as transfer
from qedopt.domains.ranges import Range
from qedopt.evaluate.folding import fold_with
from qedopt.ir import constants, intrinsics, types
from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir.block import Block
from qedopt.ir.cfg import reverse_post_order, unreachable_blocks
from qedopt.ir.constants import Constant, ConstantInt, Undef
from qedopt.ir.function import Function
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Argument, Value
from qedopt.passes.sccp.facts import Fact, as_range, from_range, join

# How often a fact may grow before it is given up. A counter would grow for as long as its loop runs.
_MAX_GROWTH: Final = 8
_MAX_GROWTH_IN_CYCLE: Final = 2
# A phi with more entries than this counts each visit as growth.
_WIDE_PHI: Final = 32
_NOT_REACHED: Final = 0
_WAITING: Final = 1
_VISITED: Final = 2
_ALL_EDGES_TAKEN: Final = 3


@final
class Solver:
    """A block's `scratch` is its index in `blocks`, and a visited instruction's is its index in `_facts`."""

    def __init__(self, function: Function) -> None:
        self.blocks = reverse_post_order(function)
        for block in unreachable_blocks(function):
            block.scratch = len(self.blocks)
        for index, block in enumerate(self.blocks):
            block.scratch = index
        self._states = [_NOT_REACHED] * (len(self.blocks) + 1)
        self._edges: set[int] = set()
        self._facts: list[Fact] = []
        # Something was once known of these, or of their first operands. Facts only weaken, so no other has one.
        self.promising: list[Instruction] = []
        self._growth: dict[Instruction, int] = {}
        self._arguments = [_declared(argument) for argument in function.arguments]
        self._waiting = [0]
        self._outdated: list[Instruction] = []
        while self._waiting:
            self._visit_block(self.blocks[heappop(self._waiting)])
            while self._outdated:
                self._revisit(self._outdated.pop())

    def is_live(self, block: Block) -> bool:
        return self._states[block.scratch] >= _VISITED

    def is_taken(self, source: Block, target: Block) -> bool:
        return self._states[source.scratch] == _ALL_EDGES_TAKEN or self._edge(source, target) in self._edges

    def takes_all_edges(self, block: Block) -> bool:
        return self._states[block.scratch] == _ALL_EDGES_TAKEN

    def takes_every_edge(self) -> bool:
        """Of every block that the entry leads to."""
        return self._states.count(_ALL_EDGES_TAKEN) == len(self.blocks)

    def fact(self, value: Value) -> Fact:
        """For a value of a live block."""
        if isinstance(value, Instruction):
            return self._facts[value.scratch]
        if isinstance(value, Constant):
            return value
        return self._arguments[value.index] if isinstance(value, Argument) else None

    def range(self, value: Value) -> Range:
        return as_range(self.fact(value), value.type)

    def _edge(self, source: Block, target: Block) -> int:
        return source.scratch * len(self.blocks) + target.scratch

    def _visit_block(self, block: Block) -> None:
        """The only users that can have been visited already are phis, and they wait for their edges."""
        instruction = block.first
        while instruction is not None:
            fact = None if instruction.type is types.VOID else self._evaluate(instruction)
            instruction.scratch = len(self._facts)
            self._facts.append(fact)
            if fact is not None or (op.is_pure(instruction.opcode) and self.fact(instruction.inputs[0]) is not None):
                self.promising.append(instruction)
            instruction = instruction.next
        self._states[block.scratch] = _VISITED
        self._follow(block.terminator)

    def _push(self, instruction: Instruction) -> None:
        if not instruction.queued and self.is_live(instruction.block):
            instruction.queued = True
            self._outdated.append(instruction)

    def _revisit(self, instruction: Instruction) -> None:
        instruction.queued = False
        if op.is_terminator(instruction.opcode):
            self._follow(instruction)
            return
        old = self._facts[instruction.scratch]
        if old is not None:
            found = self._evaluate(instruction)
            new = join(old, found, instruction.type)
            # A second constant comes of a choice for undef, which binds the instruction only if it is replaced.
            if isinstance(found, Constant) and isinstance(new, Range):
                new = None
            if new is not old or (instruction.opcode == op.PHI and len(instruction.inputs) > _WIDE_PHI):
                growth = self._growth.get(instruction, 0) + 1
                self._growth[instruction] = growth
                if growth > _MAX_GROWTH or (growth > _MAX_GROWTH_IN_CYCLE and _closes_cycle(instruction)):
                    new = None
            if new is old:
                return
            self._facts[instruction.scratch] = new
        elif not intrinsics.is_with_overflow(instruction.operation):
            return
        for user in instruction.users():
            self._push(user)

    def _follow(self, terminator: Instruction) -> None:
        block = terminator.block
        if self.takes_all_edges(block):
            return
        operands = terminator.inputs
        fact = self.fact(operands[0]) if terminator.opcode in (op.BR, op.SWITCH) else None
        if isinstance(fact, ConstantInt):
            self._take(block, terminator.successor_for(fact))
        elif isinstance(fact, Range) and terminator.opcode == op.SWITCH:
            covered = 0
            for index in range(2, len(operands), 2):
                case = operands[index]
                if isinstance(case, ConstantInt) and fact.contains(case.value):
                    covered += 1
                    self._take(block, terminator.block_operand(index + 1))
            if covered < fact.size():
                self._take(block, terminator.block_operand(1))
        elif not isinstance(fact, Constant) or not constants.is_undef_or_poison(fact):
            self._states[block.scratch] = _ALL_EDGES_TAKEN
            for operand in operands:
                if isinstance(operand, Block):
                    self._enter(operand)

    def _take(self, source: Block, target: Block) -> None:
        if not self.is_taken(source, target):
            self._edges.add(self._edge(source, target))
            self._enter(target)

    def _enter(self, block: Block) -> None:
        state = self._states[block.scratch]
        if state == _NOT_REACHED:
            self._states[block.scratch] = _WAITING
            heappush(self._waiting, block.scratch)
        elif state >= _VISITED:
            for phi in block.phis():
                self._push(phi)

    def _evaluate(self, instruction: Instruction) -> Fact:
        opcode = instruction.opcode
        if opcode == op.PHI:
            return self._merge(instruction)
        if op.is_pure(opcode) or opcode == op.LOAD or opcode == op.CALL:
            folded = self._fold(instruction)
            if folded is not None:
                return folded
        if opcode == op.SELECT:
            return self._choose(instruction)
        if not instruction.type.is_integer:
            return None
        operands = instruction.inputs
        if op.is_integer_binary(opcode):
            return self._compute(opcode, instruction.flags, operands[0], operands[1])
        if opcode == op.ICMP:
            truth = self._compare(instruction.predicate, operands[0], operands[1])
            return None if truth is None else constants.boolean(instruction.type, truth)
        if opcode in (op.ZEXT, op.SEXT, op.TRUNC):
            return from_range(cast_range(instruction, self.range(operands[0])), instruction.type)
        if opcode == op.EXTRACTVALUE:
            return self._checked_part(instruction)
        if opcode == op.CALL and instruction.operation != op.CALL:
            region = self._intrinsic_range(instruction)
            if region is not None:
                return from_range(region, instruction.type)
        return _declared(instruction) if op.is_call(opcode) or instruction.attachments is not None else None

    def _fold(self, instruction: Instruction) -> Constant | None:
        for operand in instruction.inputs:
            if not isinstance(self.fact(operand), Constant) and operand.type is not types.METADATA:
                return None
        if instruction.flags & fl.MUSTTAIL:
            return None
        facts = [self.fact(operand) for operand in instruction.inputs]
        return fold_with(instruction, [fact for fact in facts if isinstance(fact, Constant)])

    def _merge(self, phi: Instruction) -> Fact:
        merged: Fact = constants.poison(phi.type)
        has_undef = False
        for index, source in enumerate(phi.incoming):
            if self.is_taken(source, phi.block):
                fact = self.fact(phi.inputs[index])
                has_undef = has_undef or isinstance(fact, Undef)
                merged = join(merged, fact, phi.type)
                if merged is None:
                    return None
        return None if has_undef and isinstance(merged, Range) else merged

    def _choose(self, select: Instruction) -> Fact:
        condition = self.fact(select.inputs[0])
        if isinstance(condition, ConstantInt):
            return self.fact(select.inputs[1 if condition.value else 2])
        return join(self.fact(select.inputs[1]), self.fact(select.inputs[2]), select.type)

    def _compute(self, opcode: int, flags: int, left: Value, right: Value) -> Fact:
        if self.fact(left) is None and self.fact(right) is None:
            return None
        return from_range(binary_range(opcode, flags, self.range(left), self.range(right)), left.type)

    def _compare(self, predicate: int, left: Value, right: Value) -> bool | None:
        other = self.fact(right)
        if left.type.is_integer:
            if other is None and self.fact(left) is None:
                return None
            return regions.compare(predicate, self.range(left), self.range(right))
        if isinstance(other, Constant) and constants.is_zero(other) and predicates.is_equality(predicate):
            if non_zero(left, width_of(left, None), ALL_LANES, None, MAX_DEPTH - 2):
                return predicate == predicates.NE
        return None

    def _checked_part(self, extract: Instruction) -> Fact:
        """The result or the overflow bit of a `with.overflow` call."""
        call = extract.inputs[0]
        if not isinstance(call, Instruction) or not intrinsics.is_with_overflow(call.operation):
            return None
        opcode = checked_opcode(call.operation)
        if extract.indices[0] == 0:
            return self._compute(opcode, 0, call.inputs[0], call.inputs[1])
        is_signed = (call.operation - intrinsics.SADD_WITH_OVERFLOW) % 2 == 0
        left = self.range(call.inputs[0])
        right = self.range(call.inputs[1])
        truth = transfer.overflows(opcode - op.ADD, left, right, is_signed)
        return None if truth is None else constants.boolean(extract.type, truth)

    def _intrinsic_range(self, call: Instruction) -> Range | None:
        intrinsic = call.operation
        operands = call.inputs
        if intrinsic == intrinsics.VSCALE:
            return vscale_range(call, call.type.width)
        if intrinsic == intrinsics.CTPOP:
            return transfer.ctpop(self.range(operands[0]))
        if intrinsic == intrinsics.ABS:
            return transfer.absolute(self.range(operands[0]), not constants.is_zero(operands[1]))
        if intrinsic == intrinsics.CTLZ:
            return transfer.ctlz(self.range(operands[0]), not constants.is_zero(operands[1]))
        if intrinsic == intrinsics.CTTZ:
            return transfer.cttz(self.range(operands[0]), not constants.is_zero(operands[1]))
        if intrinsics.SMAX <= intrinsic <= intrinsics.UCMP or intrinsics.SADD_SAT <= intrinsic <= intrinsics.USHL_SAT:
            return two_operand_intrinsic_range(call, self.range(operands[0]), self.range(operands[1]))
        return None


def _declared(value: Value) -> Fact:
    return from_range(declared_range(value, value.type.width), value.type) if value.type.is_integer else None


def _closes_cycle(instruction: Instruction) -> bool:
    if instruction.opcode == op.PHI:
        for source in instruction.incoming:
            if source.scratch >= instruction.block.scratch:
                return True
    return False
