"""Two branches in a row that share a destination become one, on both conditions."""

from __future__ import annotations

from typing import Final

from qedopt.analysis.definedness import implies_poison, never_poison
from qedopt.analysis.speculation import is_safe_to_speculate
from qedopt.domains import predicates
from qedopt.ir import constants
from qedopt.ir import opcodes as op
from qedopt.ir.block import Block
from qedopt.ir.builder import Builder
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value
from qedopt.passes.simplifycfg import weights
from qedopt.passes.simplifycfg.branches import fold_implied, make_branch
from qedopt.passes.simplifycfg.combining import needs_select, run_early
from qedopt.passes.simplifycfg.editor import Editor, is_private
from qedopt.passes.simplifycfg.speculation import body_of, choose, cost

_MAX_FREE_INSTRUCTIONS: Final = 6
_MAX_SELECTS: Final = 2


def merge_with_next(editor: Editor, block: Block, first: Instruction) -> bool:
    for side in range(1, 3):
        middle = first.block_operand(side)
        shared = first.block_operand(3 - side)
        second = middle.terminator
        if second.opcode != op.BR or not is_private(middle, block) or second.inputs[1] is second.inputs[2]:
            continue
        if second.inputs[1] is not shared and second.inputs[2] is not shared:
            continue
        if fold_implied(editor, middle, second):
            return True
        body = body_of(middle, max(editor.options.bonus_instructions, 0) + _MAX_FREE_INSTRUCTIONS)
        if body is None or weights.is_predictable(first, 2 - side):
            continue
        if _can_run_early(editor, body, first, second) and _can_share_phis(editor, shared, block, middle, body):
            for instruction in body:
                run_early(instruction, first)
            _merge(editor, first, second, shared)
            return True
    return False


def _can_run_early(editor: Editor, body: list[Instruction], first: Instruction, second: Instruction) -> bool:
    spent = 0
    for instruction in body:
        if instruction is not second.inputs[0]:
            spent += min(cost(instruction), 1)
    if spent > editor.options.bonus_instructions or (body and not editor.options.speculate):
        return False
    for instruction in body:
        if not is_safe_to_speculate(instruction, first):
            return False
    first_loop = first.metadata("llvm.loop")
    second_loop = second.metadata("llvm.loop")
    return first_loop is None or second_loop is None or first_loop is second_loop


def _can_share_phis(editor: Editor, shared: Block, block: Block, middle: Block, body: list[Instruction]) -> bool:
    """Selects tell the two ways into the shared block apart, which pays only if nothing else runs early."""
    selects = 0
    for phi in shared.phis():
        selects += needs_select(editor.slots.value(phi, block), editor.slots.value(phi, middle))
    return selects == 0 or (not body and selects <= _MAX_SELECTS)


def _merge(editor: Editor, first: Instruction, second: Instruction, shared: Block) -> None:
    block = first.block
    middle = second.block
    first_side = 0 if first.inputs[1] is shared else 1
    second_side = 0 if second.inputs[1] is shared else 1
    other = second.block_operand(2 - second_side)
    for phi in shared.phis():
        index = editor.slots.find(phi, block)
        values = [phi.inputs[index], editor.slots.value(phi, middle)]
        phi.set_operand(index, choose(first, values[first_side], values[1 - first_side], phi.flags, "spec.select"))
    builder = Builder(first)
    outer = first.inputs[0]
    inner = second.inputs[0]
    # `side` is the truth of the merged condition that leads to the shared block: 0 for true.
    side = second_side
    if first_side != second_side:
        if _is_own_compare(inner) and not _is_own_compare(outer):
            inner = _inverse(builder, inner)
            side = first_side
        else:
            outer = _inverse(builder, outer)
    condition = _either(builder, outer, inner) if side == 0 else _both(builder, outer, inner)
    merged = make_branch(condition, shared, other) if side == 0 else make_branch(condition, other, shared)
    first_weights = weights.read(first)
    second_weights = weights.read(second)
    if first_weights or second_weights:
        first_weights = first_weights or [1, 1]
        second_weights = second_weights or [1, 1]
        to_other = first_weights[1 - first_side] * second_weights[1 - second_side]
        to_shared = sum(first_weights) * sum(second_weights) - to_other
        weights.write(merged, [to_shared, to_other] if side == 0 else [to_other, to_shared])
    merged.set_metadata("llvm.loop", second.metadata("llvm.loop"))
    editor.set_terminator(block, merged, {other: middle})


def _is_own_compare(value: Value) -> bool:
    """Is it a compare that only its branch uses?"""
    if not isinstance(value, Instruction) or value.use_count != 1:
        return False
    return value.opcode == op.ICMP or value.opcode == op.FCMP


def _inverse(builder: Builder, condition: Value) -> Value:
    if not isinstance(condition, Instruction) or not _is_own_compare(condition):
        return builder.invert(condition, condition.name and condition.name + ".not")
    # A new compare, since debug records may describe the old one.
    predicate = predicates.inverse(condition.predicate)
    inverse = builder.compare(predicate, condition.inputs[0], condition.inputs[1], condition.flags, condition.name)
    inverse.location = condition.location
    return inverse


def _hides_no_poison(outer: Value, inner: Value) -> bool:
    """Otherwise only a select keeps poison in the inner condition from mattering where it was not tested."""
    return implies_poison(inner, outer) or never_poison(inner)


def _either(builder: Builder, outer: Value, inner: Value) -> Value:
    if _hides_no_poison(outer, inner):
        return builder.binary(op.OR, outer, inner, 0, "or.cond")
    return builder.select(outer, constants.TRUE, inner, 0, "or.cond")


def _both(builder: Builder, outer: Value, inner: Value) -> Value:
    if _hides_no_poison(outer, inner):
        return builder.binary(op.AND, outer, inner, 0, "or.cond")
    return builder.select(outer, inner, constants.FALSE, 0, "or.cond")
