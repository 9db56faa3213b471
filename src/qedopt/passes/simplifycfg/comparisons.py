"""Successive tests of one value against constants: the later ones learn from the first, or join it in a switch."""

from __future__ import annotations

from typing import Final, final

from qedopt.ir import opcodes as op
from qedopt.ir import types
from qedopt.ir.block import Block
from qedopt.ir.instruction import Instruction
from qedopt.passes.simplifycfg.cases import Cases, compared_value, read_cases
from qedopt.passes.simplifycfg.editor import Editor, edge_counts

# The most operands of a terminator that is copied into one of several predecessors.
_MAX_SHARED_OPERANDS: Final = 18


def merge_tests(editor: Editor, block: Block, terminator: Instruction) -> bool:
    value = compared_value(terminator)
    if value is None or value.use_count < 2:
        return False
    followers: list[Block] = []
    for target in terminator.inputs:
        if isinstance(target, Block) and target is not block and compared_value(target.terminator) is value:
            followers.append(target)
    if not followers:
        return False
    cases = read_cases(terminator, value)
    if _narrow_followers(editor, cases, edge_counts(followers)):
        return True
    if terminator.opcode == op.BR and terminator.inputs[0].use_count > 1:
        return False
    return _Merger(editor, block, cases).run()


def _narrow_followers(editor: Editor, first: Cases, followers: dict[Block, int]) -> bool:
    """Drop from each test that only the first one leads to the cases that cannot get there."""
    changed = False
    groups = first.groups()
    for follower, edges in followers.items():
        if follower.use_count != edges:
            continue
        second = read_cases(follower.terminator, first.value)
        arriving = groups.get(follower, [])
        possible = [number for number in second.targets if first.target(number) is follower]
        is_exhaustive = follower is not first.default and len(possible) == len(arriving)
        if len(possible) == len(second.targets) and not (is_exhaustive and len(possible) == 1):
            continue
        second.targets = {number: second.targets[number] for number in possible}
        if is_exhaustive:
            second.default = second.targets[possible[-1]]
            second.default_weight = 0
        second.install(editor, follower)
        changed = True
    return changed


@final
class _Merger:
    """Pulls into one block's cases those of the blocks after it that do nothing but test the same value."""

    def __init__(self, editor: Editor, block: Block, cases: Cases) -> None:
        self.editor = editor
        self.block = block
        self.cases = cases
        # For each target, the block whose values its phis are to get.
        self.models = dict.fromkeys(block.successors(), block)
        self.bridges: dict[tuple[Block, Block], Block] = {}
        self.tests: dict[Block, Cases | None] = {}

    def run(self) -> bool:
        cases = self.cases
        changed = False
        passed: set[Block] = set()
        test = self._bare_test(cases.default)
        while test is not None and cases.default not in passed:
            passed.add(cases.default)
            self._absorb_default(test)
            changed = True
            test = self._bare_test(cases.default)
        for number, target in list(cases.targets.items()):
            test = self._bare_test(target)
            if test is not None:
                cases.targets[number] = self._route(test.target(number), target)
                changed = True
        if changed:
            cases.install(self.editor, self.block, self.models)
        return changed

    def _bare_test(self, block: Block) -> Cases | None:
        if block not in self.tests:
            is_bare = self._is_bare_test(block)
            self.tests[block] = read_cases(block.terminator, self.cases.value) if is_bare else None
        return self.tests[block]

    def _is_bare_test(self, block: Block) -> bool:
        terminator = block.terminator
        if block is self.block or block in self.editor.headers or compared_value(terminator) is not self.cases.value:
            return False
        if block.use_count > 1 and len(terminator.inputs) > _MAX_SHARED_OPERANDS:
            return False
        first = terminator
        # Step back over the compare and the ptrtoint, where only this test uses them.
        while first.previous is not None and first.previous is first.inputs[0] and first.previous.use_count == 1:
            first = first.previous
            if (first.opcode != op.ICMP and first.opcode != op.PTRTOINT) or first is self.cases.value:
                return False
        return first is block.first and terminator.metadata("llvm.loop") is None

    def _absorb_default(self, test: Cases) -> None:
        cases = self.cases
        via = cases.default
        fresh = [number for number in test.targets if cases.target(number) is via]
        total = test.default_weight + sum([test.weight(number) for number in fresh])
        if (test.is_weighted or cases.is_weighted) and total:
            # The default's share is divided as the second test divides it.
            if cases.default_weight.bit_length() < types.I32.width:
                cases.weights = {number: cases.weight(number) * total for number in cases.targets}
                total = 1
            for number in fresh:
                cases.weights[number] = cases.default_weight * test.weight(number) // total
            cases.default_weight = cases.default_weight * test.default_weight // total
            cases.is_weighted = True
        for number in fresh:
            cases.targets[number] = self._route(test.targets[number], via)
        cases.default = self._route(test.default, via)

    def _route(self, target: Block, via: Block) -> Block:
        """The block to go to in place of `via` and then `target`. Edges from one block cannot differ to a phi."""
        if self.editor.phis_agree(target, self.models.setdefault(target, via), via):
            return target
        if (via, target) not in self.bridges:
            self.bridges[via, target] = self.editor.add_bridge(target.name and target.name + ".split", target, via)
        return self.bridges[via, target]
