"""Rebuilds a tree of and, or, xor and boolean selects from fewer instructions, by searching for its truth table."""

from __future__ import annotations

from typing import Final, final

from qedopt.ir import opcodes as op
from qedopt.ir.builder import Builder
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value
from qedopt.passes.simplify.truth_tables import Table, Term, combine, table_of
from qedopt.passes.worklist import Worklist

_MAX_COST: Final = 4
# Terms that one search may try.
_BUDGET: Final = 6000
_BITWISE: Final = [op.AND, op.OR, op.XOR]


def minimize_logic(worklist: Worklist, root: Instruction) -> Value | None:
    table = table_of(root)
    if table is None:
        return None
    found = _Search(table).cheapest(_price_dying_nodes(table) - 1)
    return None if found is None else worklist.did("minimize logic", _build(found, worklist.builder(root)))


def _price_dying_nodes(table: Table) -> int:
    """Count the instructions that go with the root, and give each the cost of keeping it."""
    dying = [table.nodes[0]]
    ordered = list(table.terms.values())
    for term in ordered[::-1]:
        node = term.value
        if isinstance(node, Instruction) and term.operands and term is not table.root:
            uses = 0
            for user in dying:
                uses += user.uses_of(node)
            if uses == node.use_count:
                dying.append(node)
    for term in ordered:
        node = term.value
        if isinstance(node, Instruction) and node in dying:
            term.cost = 1
            for operand in term.operands:
                term.cost += operand.cost
    return len(dying)


@final
class _Search:
    """Lists the terms of each cost in turn, one for each table."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self.levels: list[list[Term]] = [[] for _ in range(_MAX_COST + 1)]
        self.seen: set[int] = set()
        self.rows = table.true.ones.bit_length()
        self.budget = _BUDGET
        self.found: Term | None = None
        self.needed = self._needed_leaves()

    def _needed_leaves(self) -> int:
        """Those that the root's value depends on."""
        table = self.table
        root = table.root
        needed = 0
        for index, leaf in enumerate(table.leaves):
            term = table.terms[leaf]
            distance = 1 << index
            differs = (root.ones ^ (root.ones << distance)) & term.ones
            if differs & ~(root.poison | (root.poison << distance)):
                needed |= term.read
        return needed

    def cheapest(self, limit: int) -> Term | None:
        table = self.table
        for cost in range(min(limit, _MAX_COST) + 1):
            for term in table.terms.values():
                if term.cost == cost and term is not table.root:
                    self._offer(term)
            if cost:
                self._grow(cost)
            if self.found is not None or self.budget <= 0:
                break
        return self.found

    def _offer(self, term: Term) -> None:
        self.budget -= 1
        if self.found is not None or not self.table.is_usable(term):
            return
        if self.table.refines_root(term):
            self.found = term
        key = term.poison << self.rows | term.ones
        if key not in self.seen and (term.value is not None or term.read & ~self.needed == 0):
            self.seen.add(key)
            self.levels[term.cost].append(term)

    def _grow(self, cost: int) -> None:
        table = self.table
        for left_cost in range(cost - 1, (cost - 2) // 2, -1):
            for left in self.levels[left_cost]:
                for right in self.levels[cost - 1 - left_cost]:
                    if self.found is not None or self.budget <= 0:
                        return
                    if self._may_join(left, right):
                        self._join(left, right)
        for term in self.levels[cost - 1]:
            self._offer(combine(op.XOR, [term, table.true]))
        if table.has_selects and cost <= 2:
            self._grow_selects(cost)

    def _may_join(self, left: Term, right: Term) -> bool:
        if left is right or left.read & right.read & self.table.unrepeatable:
            return False
        return left.cost + right.cost == 0 or (left.read | right.read) & ~self.needed == 0

    def _join(self, left: Term, right: Term) -> None:
        for opcode in _BITWISE:
            self._offer(combine(opcode, [left, right]))
        table = self.table
        if table.has_selects:
            self._offer(combine(op.SELECT, [left, right, table.false]))
            self._offer(combine(op.SELECT, [right, left, table.false]))
            self._offer(combine(op.SELECT, [left, table.true, right]))
            self._offer(combine(op.SELECT, [right, table.true, left]))

    def _grow_selects(self, cost: int) -> None:
        free = self.levels[0]
        for first in self.levels[cost - 1]:
            for second in free:
                for third in free:
                    if self.budget > 0 and second is not third and first.read & (second.read | third.read) == 0:
                        self._offer(combine(op.SELECT, [first, second, third]))
                        self._offer(combine(op.SELECT, [second, first, third]))
                        self._offer(combine(op.SELECT, [second, third, first]))


def _build(term: Term, builder: Builder) -> Value:
    if term.value is not None:
        return term.value
    operands = [_build(operand, builder) for operand in term.operands]
    if term.opcode == op.SELECT:
        return builder.select(operands[0], operands[1], operands[2])
    return builder.binary(term.opcode, operands[0], operands[1])
