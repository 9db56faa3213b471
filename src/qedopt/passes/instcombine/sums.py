"""Collects the like terms and the constants of a sum, where it can then be written with fewer instructions."""

from __future__ import annotations

from qedopt.ir import constants
from qedopt.ir import opcodes as op
from qedopt.ir.builder import Builder
from qedopt.ir.instruction import Instruction
from qedopt.ir.types import Type
from qedopt.ir.values import Value
from qedopt.passes.simplify.sums import MAX_SUM_DEPTH, Sum, is_linear
from qedopt.passes.worklist import Worklist


def collect_terms(worklist: Worklist, root: Instruction) -> Value | None:
    if not (is_linear(root.inputs[0]) or is_linear(root.inputs[1])) or not is_linear(root):
        return None
    total = Sum(root, MAX_SUM_DEPTH)
    # Looking into an instruction that stays may show what cancels, or may only spread out its terms.
    while _cost(total) >= total.dying:
        if not total.has_shared:
            return None
        total = Sum(root, 1 if total.shared_depth > 1 else 0)
    return worklist.did("collect terms", _build(total, root.type, worklist.builder(root)))


def _is_first_of_its_size(factors: list[int], index: int) -> bool:
    """Terms whose factors differ at most in sign share one multiplication."""
    size = abs(factors[index])
    earlier = 0
    while abs(factors[earlier]) != size:
        earlier += 1
    return earlier == index


def _cost(total: Sum) -> int:
    """How many instructions `_build` makes."""
    factors = total.factors
    cost = len(factors)
    has_start = total.constant != 0
    for index in range(len(factors)):
        has_start |= factors[index] != -1
        if abs(factors[index]) != 1 and _is_first_of_its_size(factors, index):
            cost += 1
    return cost - 1 if has_start and total.constant == 0 else cost


def _build(total: Sum, type: Type, builder: Builder) -> Value:
    factors = total.factors
    added: list[Value] = []
    subtracted: list[Value] = []
    for index in range(len(factors)):
        factor = factors[index]
        if abs(factor) == 1:
            (added if factor == 1 else subtracted).append(total.terms[index])
        elif _is_first_of_its_size(factors, index):
            group = total.terms[index]
            for later in range(index + 1, len(factors)):
                if abs(factors[later]) == abs(factor):
                    group = builder.binary(op.ADD if factors[later] == factor else op.SUB, group, total.terms[later])
            added.append(builder.binary(op.MUL, group, constants.integer(type, factor)))
    constant = constants.integer(type, total.constant)
    result = added[0] if added else constant
    for term in added[1:]:
        result = builder.binary(op.ADD, result, term)
    for term in subtracted:
        result = builder.binary(op.SUB, result, term)
    return builder.binary(op.ADD, result, constant) if added and total.constant else result
