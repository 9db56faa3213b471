"""The truth table of a small tree of and, or, xor and boolean selects in which some value occurs twice.

A table is an integer with a bit for each row. A row gives each leaf a value and, if they are booleans, says whether
that leaf is poison.
"""

from __future__ import annotations

from typing import Final, final

from qedopt.analysis.compares import implied_condition
from qedopt.analysis.definedness import never_poison, never_undef
from qedopt.analysis.patterns import as_integer
from qedopt.domains import predicates
from qedopt.ir import constants
from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir.constants import ConstantInt
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value, is_among
from qedopt.passes.simplify.supposing import has_gaps

_MAX_LEAVES: Final = 4
_MAX_NODES: Final = 12
# In `Term.repeated`: it holds a constant with a poison lane, which a select may have hidden.
_HAS_POISON_LANE: Final = 1 << _MAX_LEAVES


@final
class Term:
    """A value that exists, or else one that could be made by `opcode` from `operands`."""

    def __init__(self, ones: int, poison: int, value: Value | None) -> None:
        self.ones = ones & ~poison
        self.poison = poison
        self.value = value
        self.opcode = 0
        self.operands: list[Term] = []
        # The leaves that it reads, and those that it reads more than once, a bit for each.
        self.read = 0
        self.repeated = 0
        # How many instructions it takes, apart from those that stay anyway.
        self.cost = 0


def combine(opcode: int, operands: list[Term]) -> Term:
    first = operands[0]
    second = operands[1]
    if opcode == op.SELECT:
        third = operands[2]
        poison = first.poison | (first.ones & second.poison) | (~first.ones & third.poison)
        ones = (first.ones & second.ones) | (~first.ones & third.ones)
    else:
        poison = first.poison | second.poison
        if opcode == op.AND:
            ones = first.ones & second.ones
        else:
            ones = first.ones | second.ones if opcode == op.OR else first.ones ^ second.ones
    term = Term(ones, poison, None)
    term.opcode = opcode
    term.operands = operands
    term.cost = 1
    for operand in operands:
        term.repeated |= operand.repeated | (term.read & operand.read)
        term.read |= operand.read
        term.cost += operand.cost
    return term


def _is_logic(value: Value) -> bool:
    if not isinstance(value, Instruction):
        return False
    if value.opcode == op.SELECT:
        return value.inputs[0].type is value.type
    return value.opcode >= op.AND and value.opcode <= op.XOR


def _is_uniform(value: Value) -> bool:
    constant = as_integer(value) if value.is_constant else None
    return constant is not None and (constant.signed == 0 or constant.signed == -1)


def are_opposite(first: Value, second: Value) -> bool:
    """Two constants, or two compares with no flags, of which each is the complement of the other."""
    if isinstance(first, ConstantInt) and isinstance(second, ConstantInt):
        return first.signed == ~second.signed
    if not isinstance(first, Instruction) or not isinstance(second, Instruction) or first.flags or second.flags:
        return False
    if first.opcode != second.opcode or (first.opcode != op.ICMP and first.opcode != op.FCMP):
        return False
    inverse = predicates.inverse(second.predicate)
    if first.inputs[0] is second.inputs[1] and first.inputs[1] is second.inputs[0]:
        return first.predicate == predicates.swapped(inverse)
    if first.inputs[0] is not second.inputs[0]:
        return False
    if first.inputs[1] is second.inputs[1]:
        return first.predicate == inverse
    if not isinstance(first.inputs[1], ConstantInt) or not isinstance(second.inputs[1], ConstantInt):
        return False
    return (
        implied_condition(first, second, True, True) is False and implied_condition(first, second, False, True) is True
    )


def _opposite_among(value: Value, others: list[Value]) -> Value | None:
    for other in others:
        if are_opposite(value, other):
            return other
    return None


def _column(index: int, count: int) -> int:
    """The rows, of those for `count` variables, in which the one at `index` is set."""
    run = 1 << index
    return ((1 << (1 << count)) - 1) // ((1 << run) + 1) << run


@final
class Table:
    def __init__(self, nodes: list[Instruction], leaves: list[Value]) -> None:
        self.nodes = nodes
        self.leaves = leaves
        root = nodes[0]
        self.has_selects = root.type.is_boolean
        count = len(leaves) * (2 if self.has_selects else 1)
        self.false = Term(0, 0, constants.integer(root.type, 0))
        self.true = Term((1 << (1 << count)) - 1, 0, constants.integer(root.type, -1))
        # Operands come before their users.
        self.terms: dict[Value, Term] = {}
        # What no result may repeat: each use of an undef leaf could see another value.
        self.unrepeatable = _HAS_POISON_LANE if self.has_selects else 0
        for index, leaf in enumerate(leaves):
            may_be_poison = self.has_selects and not never_poison(leaf, root)
            term = Term(_column(index, count), _column(len(leaves) + index, count) if may_be_poison else 0, leaf)
            term.read = 1 << index
            self.terms[leaf] = term
            if not never_undef(leaf, root):
                self.unrepeatable |= term.read
        self.root = self._term(root)

    def _term(self, value: Value) -> Term:
        term = self.terms.get(value)
        if term is not None:
            return term
        if isinstance(value, Instruction) and value in self.nodes:
            operands = [self._term(operand) for operand in value.inputs]
            term = combine(value.opcode, operands)
            if value.flags & fl.DISJOINT:
                term.poison |= operands[0].ones & operands[1].ones
                term.ones &= ~term.poison
        elif _is_uniform(value):
            constant = as_integer(value)
            term = Term(self.true.ones if constant is not None and constant.value else 0, 0, value)
            term.repeated = _HAS_POISON_LANE if has_gaps(value) else 0
            return term
        else:
            opposite = _opposite_among(value, self.leaves)
            term = combine(op.XOR, [self.terms[opposite or value], self.true])
            term.operands = []
        term.value = value
        term.cost = 0
        self.terms[value] = term
        return term

    def is_usable(self, term: Term) -> bool:
        return term.repeated & self.unrepeatable == 0

    def refines_root(self, term: Term) -> bool:
        root = self.root
        return (term.poison | (term.ones ^ root.ones)) & ~root.poison == 0 and self.is_usable(term)


def table_of(root: Instruction) -> Table | None:
    """Grows the tree breadth first, past every node that does not bring in too many leaves."""
    if not _is_logic(root):
        return None
    nested = False
    for operand in root.inputs:
        nested = nested or _is_logic(operand)
    if not nested:
        return None
    nodes: list[Instruction] = []
    leaves: list[Value] = [root]
    pending: list[Instruction] = [root]
    repeats = False
    position = 0
    while position < len(pending) and len(nodes) < _MAX_NODES:
        node = pending[position]
        position += 1
        fresh: list[Value] = []
        shares = False
        for operand in node.inputs:
            if is_among(operand, leaves) or is_among(operand, fresh) or is_among(operand, nodes):
                shares = True
            elif not _is_uniform(operand):
                if _is_logic(operand) or (_opposite_among(operand, leaves) or _opposite_among(operand, fresh)) is None:
                    fresh.append(operand)
                else:
                    shares = True
        # There is room for two more while leaves may still turn out to be made of the same values.
        if len(leaves) - 1 + len(fresh) > _MAX_LEAVES + (2 if _all_logic(fresh) else 0):
            continue
        repeats |= shares
        nodes.append(node)
        leaves.remove(node)
        for operand in fresh:
            leaves.append(operand)
            if isinstance(operand, Instruction) and _is_logic(operand):
                pending.append(operand)
    if not repeats or len(leaves) > _MAX_LEAVES or _is_circular(nodes):
        return None
    return Table(nodes, leaves)


def _all_logic(values: list[Value]) -> bool:
    for value in values:
        if not _is_logic(value):
            return False
    return True


def _is_circular(nodes: list[Instruction]) -> bool:
    """As unreachable code may be."""
    left = nodes.copy()
    progress = True
    while left and progress:
        progress = False
        for node in left[::-1]:
            waits = False
            for operand in node.inputs:
                waits = waits or (isinstance(operand, Instruction) and operand in left)
            if not waits:
                left.remove(node)
                progress = True
    return len(left) > 0


def simplify_tree(root: Instruction) -> Value | None:
    """A constant, or a part of the tree, that has the table of the whole."""
    table = table_of(root)
    if table is None:
        return None
    if table.refines_root(table.false):
        return table.false.value
    if table.refines_root(table.true):
        return table.true.value
    for term in table.terms.values():
        if term is not table.root and table.refines_root(term):
            return term.value
    return None
