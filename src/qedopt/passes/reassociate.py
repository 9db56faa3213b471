"""reassociate: regroups a tree of integer `add` and `sub`, or of `mul`, `and`, `or` or `xor`, where that saves work.

It joins constants, cancels repeated operands, reuses a pair that is computed already, and puts together the operands
that a loop does not change, so that licm can hoist them. A new tree has its constant last, as instcombine likes it,
and no wrap flags: so a tree that would gain nothing is left as it is. It does not factor, nor touch floating point.
"""

from __future__ import annotations

from typing import Final, final

from qedopt.analysis.loops import loop_nest
from qedopt.domains.bits import mask
from qedopt.evaluate import integers
from qedopt.ir import constants
from qedopt.ir import opcodes as op
from qedopt.ir.builder import Builder
from qedopt.ir.cfg import reachable_instructions
from qedopt.ir.constants import ConstantInt
from qedopt.ir.dominators import DominatorTree
from qedopt.ir.function import Function
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value
from qedopt.passes.context import PassContext

_MAX_NODES: Final = 32
_MAX_USERS: Final = 8
# What an operation costs for each loop in which it varies, beside 1 for being there.
_LOOP_COST: Final = 4


def _family(opcode: int) -> int:
    if opcode == op.ADD or opcode == op.SUB:
        return op.ADD
    return opcode if opcode in (op.MUL, op.AND, op.OR, op.XOR) else -1


def _is_inner(value: Value, user: Instruction) -> bool:
    if not isinstance(value, Instruction) or value.use_count != 1:
        return False
    return value.block is user.block and _family(value.opcode) == _family(user.opcode)


def _level(value: Value, depth: int) -> int:
    """In how many of the `depth` loops around a use does the value vary? `scratch` holds that for its own place."""
    return min(value.scratch, depth) if isinstance(value, Instruction) else 0


@final
class _Term:
    def __init__(self, value: Value, is_negative: bool, level: int) -> None:
        self.value = value
        self.is_negative = is_negative
        self.level = level


@final
class _Tree:
    def __init__(self, root: Instruction, depth: int) -> None:
        self.root = root
        self.depth = depth
        self.opcode = _family(root.opcode)
        self.identity = mask(root.type.width) if self.opcode == op.AND else 1 if self.opcode == op.MUL else 0
        self.constant = self.identity
        # In the order of their levels.
        self.terms: list[_Term] = []
        self.nodes: list[Instruction] = []
        self.old_cost = 0
        self._read(root, False)

    def _read(self, node: Instruction, is_negative: bool) -> None:
        self.nodes.append(node)
        self.old_cost += 1 + _LOOP_COST * node.scratch
        for index in range(2):
            operand = node.inputs[index]
            sign = is_negative != (index == 1 and node.opcode == op.SUB)
            if isinstance(operand, ConstantInt):
                opcode = op.SUB if sign else self.opcode
                self.constant = integers.binary(opcode, 0, self.constant, operand.value, node.type.width)
            elif isinstance(operand, Instruction) and _is_inner(operand, node) and len(self.nodes) < _MAX_NODES:
                self._read(operand, sign)
            else:
                self._add(operand, sign)

    def _add(self, value: Value, is_negative: bool) -> None:
        level = _level(value, self.depth)
        place = 0
        for index, term in enumerate(self.terms):
            if term.value is value:
                if self.opcode == op.AND or self.opcode == op.OR:
                    return
                if self.opcode == op.XOR or term.is_negative != is_negative:
                    self.terms.pop(index)
                    return
            if term.level <= level:
                place = index + 1
        self.terms.insert(place, _Term(value, is_negative, level))

    def reuse_pair(self, dominators: DominatorTree) -> None:
        """An instruction with flags will not do, since it may be poison where the tree is not."""
        for term in self.terms:
            if not 1 < term.value.use_count <= _MAX_USERS:
                continue
            for user in term.value.users():
                if user.opcode != self.opcode or user.flags or user.inputs[0] is not term.value or user in self.nodes:
                    continue
                for other in self.terms:
                    is_pair = other is not term and other.value is user.inputs[1]
                    if is_pair and other.is_negative == term.is_negative:
                        if dominators.is_available_at(user, self.root):
                            self.terms.remove(term)
                            self.terms.remove(other)
                            self._add(user, term.is_negative)
                            return

    def new_cost(self) -> int:
        cost = 0
        is_negative = True
        for index, term in enumerate(self.terms):
            cost += 1 + _LOOP_COST * term.level if index else 0
            is_negative = is_negative and term.is_negative
        if self.terms and (is_negative or self.constant != self.identity):
            cost += 1 + _LOOP_COST * self.terms[-1].level
        return cost

    def build(self) -> Value:
        constant = constants.integer(self.root.type, self.constant)
        if not self.terms:
            return constant
        builder = Builder(self.root)
        result = self.terms[0].value
        is_negative = self.terms[0].is_negative
        for term in self.terms[1:]:
            if term.is_negative == is_negative:
                made = builder.binary(self.opcode, result, term.value)
            elif is_negative:
                made = builder.binary(op.SUB, term.value, result)
                is_negative = False
            else:
                made = builder.binary(op.SUB, result, term.value)
            made.scratch = term.level
            result = made
        if is_negative or self.constant != self.identity:
            made = (
                builder.binary(op.SUB, constant, result)
                if is_negative
                else builder.binary(self.opcode, result, constant)
            )
            made.scratch = self.terms[-1].level
            result = made
        if builder.created:
            result.name = self.root.name
        return result


def _is_root(instruction: Instruction) -> bool:
    """Of a tree with more than one operation."""
    if _family(instruction.opcode) < 0:
        return False
    if not _is_inner(instruction.inputs[0], instruction) and not _is_inner(instruction.inputs[1], instruction):
        return False
    user = instruction.sole_user()
    return instruction.use_count > 0 and (user is None or not _is_inner(instruction, user))


def run(function: Function, context: PassContext) -> bool:
    if not any(_is_root(instruction) for instruction in reachable_instructions(function)):
        return False
    nest = loop_nest(function)
    changed = False
    for block in nest.tree.preorder:
        loop = nest.loop_of(block)
        depth = 0 if loop is None else loop.depth
        following = block.first
        while following is not None:
            instruction = following
            following = instruction.next
            instruction.scratch = depth
            if depth and op.is_pure(instruction.opcode):
                instruction.scratch = 0
                for operand in instruction.inputs:
                    instruction.scratch = max(instruction.scratch, _level(operand, depth))
            if not _is_root(instruction):
                continue
            tree = _Tree(instruction, depth)
            if len(tree.terms) > 2:
                tree.reuse_pair(nest.tree)
            if tree.new_cost() < tree.old_cost:
                instruction.replace_all_uses_with(tree.build())
                for node in tree.nodes:
                    node.erase()
                context.count("trees regrouped")
                changed = True
    return changed
