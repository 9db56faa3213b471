"""The compares that are known to hold at a place: from the branches that dominate it, and from assumptions."""

from __future__ import annotations

from typing import Final, final

from qedopt.analysis.loops import Loop, LoopNest
from qedopt.analysis.patterns import inverted_operand, second_condition
from qedopt.domains import predicates
from qedopt.ir import constants, intrinsics
from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir.block import Block
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value

_MAX_CONDITION_PARTS: Final = 32
_MAX_CASES: Final = 8


@final
class Guard:
    """A link in a list, nearest first. Neither side is poison."""

    def __init__(self, predicate: int, left: Value, right: Value, rest: Guard | None) -> None:
        self.predicate = predicate
        self.left = left
        self.right = right
        self.rest = rest


def with_condition(guards: Guard | None, condition: Value, truth: bool) -> Guard | None:
    pending = [condition]
    truths = [truth]
    for _turn in range(_MAX_CONDITION_PARTS):
        if not pending:
            break
        part = pending.pop()
        truth = truths.pop()
        if not isinstance(part, Instruction):
            if not part.is_constant:
                guards = Guard(predicates.EQ, part, constants.boolean(part.type, truth), guards)
            continue
        second = second_condition(part, truth)
        inverted = inverted_operand(part)
        if part.opcode == op.ICMP:
            predicate = part.predicate if truth else predicates.inverse(part.predicate)
            guards = Guard(predicate, part.inputs[0], part.inputs[1], guards)
            if part.flags & fl.SAMESIGN and predicates.is_unsigned(predicate):
                guards = Guard(predicates.to_signed(predicate), part.inputs[0], part.inputs[1], guards)
        elif second is not None:
            pending += [second, part.inputs[0]]
            truths += [truth, truth]
        elif inverted is not None:
            pending.append(inverted)
            truths.append(not truth)
        elif part.opcode != op.FCMP:
            guards = Guard(predicates.EQ, part, constants.boolean(part.type, truth), guards)
    return guards


def _with_edge(guards: Guard | None, source: Block, target: Block) -> Guard | None:
    terminator = source.terminator
    operands = terminator.inputs
    if terminator.opcode == op.BR and operands[1] is not operands[2]:
        return with_condition(guards, operands[0], operands[1] is target)
    if terminator.opcode == op.SWITCH and len(operands) <= 2 * _MAX_CASES and terminator.uses_of(target) == 1:
        if operands[1] is not target:
            return Guard(predicates.EQ, operands[0], operands[terminator.index_of(target) - 1], guards)
        for index in range(2, len(operands), 2):
            guards = Guard(predicates.NE, operands[0], operands[index], guards)
    return guards


@final
class Guards:
    """The lists of a function share their tails, so all of them together take linear time."""

    def __init__(self, nest: LoopNest) -> None:
        self.nest = nest
        self._at_start: dict[Block, Guard | None] = {}
        self._at_end: dict[Block, Guard | None] = {}
        self._assumptions: dict[Block, list[Instruction]] = {}

    def at_start(self, block: Block) -> Guard | None:
        path: list[Block] = []
        above: Block | None = block
        while above is not None and above not in self._at_start:
            path.append(above)
            above = above.idom
        for below in reversed(path):
            above = below.idom
            guards: Guard | None = None
            if above is not None:
                guards = self._leaving(above)
                loop = self.nest.loop_of(below)
                if below.use_count == 1 or (loop is not None and loop.header is below and len(loop.entries) == 1):
                    guards = _with_edge(guards, above, below)
            self._at_start[below] = guards
        return self._at_start[block]

    def before(self, point: Instruction) -> Guard | None:
        guards = self.at_start(point.block)
        if point is point.block.last:
            return self._leaving(point.block)
        for assumption in self._assumptions_in(point.block)[:_MAX_CONDITION_PARTS]:
            if assumption.is_attached and assumption.comes_before(point):
                guards = with_condition(guards, assumption.inputs[0], True)
        return guards

    def on_edge(self, source: Block, target: Block) -> Guard | None:
        return _with_edge(self.before(source.terminator), source, target)

    def on_backedge(self, loop: Loop) -> Guard | None:
        latch = loop.latch
        return self.at_start(loop.header) if latch is None else self.on_edge(latch, loop.header)

    def _leaving(self, block: Block) -> Guard | None:
        if block not in self._at_end:
            guards = self._at_start[block]
            for assumption in self._assumptions_in(block):
                if assumption.is_attached:
                    guards = with_condition(guards, assumption.inputs[0], True)
            self._at_end[block] = guards
        return self._at_end[block]

    def _assumptions_in(self, block: Block) -> list[Instruction]:
        found = self._assumptions.get(block)
        if found is None:
            found = []
            instruction = block.first
            while instruction is not None:
                if instruction.opcode == op.CALL and instruction.operation in (intrinsics.ASSUME, intrinsics.GUARD):
                    found.append(instruction)
                instruction = instruction.next
            self._assumptions[block] = found
        return found
