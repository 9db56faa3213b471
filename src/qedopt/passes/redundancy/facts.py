"""What branches, assumptions and guards say about values, put into the code that they dominate."""

from __future__ import annotations

from typing import Final, final

from qedopt.domains import predicates
from qedopt.ir import constants, types
from qedopt.ir import opcodes as op
from qedopt.ir.block import Block
from qedopt.ir.constants import ConstantFloat, ConstantInt
from qedopt.ir.dominators import DominatorTree
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Argument, Value

_MAX_USES: Final = 100
_MAX_DEPTH: Final = 6


@final
class _Fact:
    def __init__(self, equal: Value, block: Block, next: _Fact | None) -> None:
        self.equal = equal
        self.block = block
        self.next = next


@final
class Facts:
    """Blocks must come in a preorder of the dominator tree. Instructions whose operands change join `touched`."""

    def __init__(self, tree: DominatorTree, touched: set[Instruction], with_equalities: bool) -> None:
        self.replaced_uses = 0
        self._tree = tree
        self._touched = touched
        self._with_equalities = with_equalities
        self._facts: dict[Value, _Fact] = {}

    def best(self, value: Value, block: Block) -> Value:
        """What the value is known to equal in the block being visited, or else itself."""
        fact = self._in_scope(value, block)
        return value if fact is None else fact.equal

    def _in_scope(self, value: Value, block: Block) -> _Fact | None:
        fact = self._facts.get(value)
        while fact is not None and not self._tree.dominates(fact.block, block):
            fact = fact.next
        if fact is not None and isinstance(fact.equal, Instruction) and not fact.equal.is_attached:
            return None
        return fact

    def enter(self, block: Block, edge: Instruction) -> None:
        """For a block that only this terminator's one edge leads to."""
        operands = edge.inputs
        if edge.opcode == op.BR:
            self.learn(operands[0], operands[1] is block, block, None)
        elif edge.opcode == op.SWITCH and self._with_equalities and len(operands) < 2 * _MAX_USES:
            if operands[1] is not block:
                self._equate(operands[0], operands[edge.index_of(block) - 1], block, None)

    def learn(self, condition: Value, truth: bool, block: Block, after: Instruction | None, depth: int = 0) -> None:
        """The condition has that value in all that the block dominates, or from an instruction of it on."""
        self._equate(condition, constants.boolean(types.I1, truth), block, after)
        if not isinstance(condition, Instruction) or depth > _MAX_DEPTH:
            return
        opcode = condition.opcode
        operands = condition.inputs
        if opcode == (op.AND if truth else op.OR):
            self.learn(operands[0], truth, block, after, depth + 1)
            self.learn(operands[1], truth, block, after, depth + 1)
        elif opcode == op.SELECT and operands[2 if truth else 1] is constants.boolean(types.I1, not truth):
            self.learn(operands[0], truth, block, after, depth + 1)
            self.learn(operands[1 if truth else 2], truth, block, after, depth + 1)
        elif opcode == op.XOR and operands[1] is constants.boolean(types.I1, True):
            self.learn(operands[0], not truth, block, after, depth + 1)
        elif (opcode == op.ICMP or opcode == op.FCMP) and self._with_equalities:
            predicate = condition.predicate if truth else predicates.inverse(condition.predicate)
            left = operands[0]
            right = operands[1]
            if self._is_older(left, right):
                left, right = right, left
            if isinstance(right, ConstantInt) and right.type is types.I1 and predicate == predicates.EQ:
                self.learn(left, right.value == 1, block, after, depth + 1)
            elif predicate == predicates.EQ or (predicate == predicates.FCMP_OEQ and _has_one_encoding(right)):
                self._equate(left, right, block, after)

    def _is_older(self, first: Value, second: Value) -> bool:
        if isinstance(second, Instruction):
            return self._tree.is_available_at(first, second)
        if isinstance(first, Argument) and isinstance(second, Argument):
            return first.index < second.index
        return first.is_constant

    def _equate(self, value: Value, equal: Value, block: Block, after: Instruction | None) -> None:
        if value.is_constant or value is equal or constants.is_undef_or_poison(equal):
            return
        # Equal pointers may still lead into different objects, so only their addresses are interchangeable.
        is_pointer = value.type.is_pointer
        if not is_pointer:
            self._facts[value] = _Fact(equal, block, self._in_scope(value, block))
        if value.use_count == 1 or value.use_count > _MAX_USES:
            return
        for user in value.users():
            if is_pointer and user.opcode != op.ICMP:
                continue
            if user.opcode == op.PHI:
                if len(user.inputs) <= _MAX_USES:
                    for index, source in enumerate(user.incoming):
                        if user.inputs[index] is value and self._tree.dominates(block, source):
                            user.set_operand(index, equal)
                            self._note(user)
            elif after is not None and user.block is block and not after.comes_before(user):
                continue
            elif self._tree.dominates(block, user.block):
                user.replace_operand(value, equal)
                self._note(user)

    def _note(self, user: Instruction) -> None:
        self._touched.add(user)
        self.replaced_uses += 1


def _has_one_encoding(value: Value) -> bool:
    """Is it a constant that only itself compares equal to? Zeros are not, nor what may be flushed to one."""
    if not isinstance(value, ConstantFloat) or (value.type is not types.FLOAT and value.type is not types.DOUBLE):
        return False
    return value.bits & (0x7F800000 if value.type is types.FLOAT else 0x7FF << 52) != 0
