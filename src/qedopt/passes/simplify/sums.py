"""Reads a tree of additions, subtractions and multiplications by constants as one sum, in which terms may cancel."""

from __future__ import annotations

from typing import Final, final

from qedopt.domains.bits import bit, wrap
from qedopt.ir import constants
from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir.constants import ConstantInt
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value

MAX_SUM_DEPTH: Final = 4


def is_linear(value: Value) -> bool:
    if not isinstance(value, Instruction):
        return False
    opcode = value.opcode
    if opcode == op.ADD or opcode == op.SUB:
        return True
    if opcode == op.OR:
        return value.flags & fl.DISJOINT != 0
    if opcode != op.MUL and opcode != op.SHL and opcode != op.XOR:
        return False
    constant = value.inputs[1]
    if not isinstance(constant, ConstantInt):
        return False
    return constant.signed == -1 if opcode == op.XOR else opcode == op.MUL or constant.value < value.type.width


@final
class Sum:
    """The root equals `constant` plus each term times its factor, in wrapping arithmetic. The numbers are signed."""

    def __init__(self, root: Instruction, shared_depth: int) -> None:
        """Instructions that have other uses are looked into down to `shared_depth`."""
        self.width = root.type.width
        self.shared_depth = shared_depth
        self.terms: list[Value] = []
        self.factors: list[int] = []
        self.constant = 0
        # How many instructions go if the root does.
        self.dying = 0
        self.has_shared = False
        self._expand(root, 1, 0, True)

    def _expand(self, instruction: Instruction, factor: int, depth: int, dies: bool) -> None:
        self.dying += 1 if dies else 0
        opcode = instruction.opcode
        left = instruction.inputs[0]
        right = instruction.inputs[1]
        if isinstance(right, ConstantInt) and (opcode == op.MUL or opcode == op.SHL):
            self._add(left, factor * (right.signed if opcode == op.MUL else bit(right.value)), depth + 1, dies)
        else:
            self._add(left, -factor if opcode == op.XOR else factor, depth + 1, dies)
            self._add(right, -factor if opcode == op.SUB else factor, depth + 1, dies)

    def _add(self, value: Value, factor: int, depth: int, dies: bool) -> None:
        if isinstance(value, ConstantInt):
            self.constant = wrap(self.constant + factor * value.signed, self.width)
            return
        if isinstance(value, Instruction) and depth <= MAX_SUM_DEPTH and is_linear(value):
            is_sole = value.use_count == 1
            if is_sole or depth <= self.shared_depth:
                self.has_shared |= not is_sole
                self._expand(value, factor, depth, dies and is_sole)
                return
        for index in range(len(self.terms)):
            if self.terms[index] is value:
                self.terms.pop(index)
                factor += self.factors.pop(index)
                break
        factor = wrap(factor, self.width)
        if factor:
            self.terms.append(value)
            self.factors.append(factor)


def simplify_sum(root: Instruction) -> Value | None:
    """For an add or sub in which all cancels but a constant, or one term."""
    left = root.inputs[0]
    right = root.inputs[1]
    if not is_linear(left) and not is_linear(right):
        return None
    total = Sum(root, MAX_SUM_DEPTH)
    if not total.terms:
        return constants.integer(root.type, total.constant)
    return total.terms[0] if len(total.terms) == 1 and total.factors[0] == 1 and total.constant == 0 else None
