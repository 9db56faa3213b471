"""Merges the induction variables of a loop that are equal, or equal but for their width."""

from __future__ import annotations

from qedopt.analysis.definedness import implies_poison
from qedopt.analysis.loops import Loop
from qedopt.analysis.scev.evolution import ScalarEvolution
from qedopt.analysis.scev.expressions import Expression
from qedopt.analysis.scev.poison import is_poison_with
from qedopt.analysis.scev.values import is_tracked
from qedopt.ir import opcodes as op
from qedopt.ir.builder import Builder
from qedopt.ir.instruction import Instruction
from qedopt.ir.types import Type
from qedopt.passes.loops.indvars.editor import Editor


def merge_variables(editor: Editor, loop: Loop) -> None:
    evolution = editor.evolution
    variables: list[Instruction] = []
    widths: dict[Type, int] = {}
    for phi in loop.header.phis():
        start = phi.incoming_value(loop.entries[0])
        update = phi.incoming_value(loop.latches[0])
        if phi.use_count == 0:
            continue
        if update is start or update is phi:
            editor.replace_variable(phi, start)
        elif is_tracked(phi.type) and evolution.of(phi).loop is loop:
            variables.append(phi)
            widths[phi.type] = phi.type.width
    if len(variables) < 2:
        return
    kept: dict[Expression, Instruction] = {}
    for type in sorted(widths, key=widths.__getitem__, reverse=True):
        for phi in variables:
            if phi.type is not type:
                continue
            recurrence = evolution.of(phi)
            model = kept.get(recurrence)
            if model is not None and _merge(editor, loop, phi, model):
                continue
            kept[recurrence] = phi
            for narrow in widths:
                if type.is_integer and narrow.is_integer and narrow.width < type.width:
                    if evolution.layout.is_native_width(type.width):
                        kept.setdefault(evolution.resize(recurrence, narrow), phi)


def _wrap_alike(evolution: ScalarEvolution, first: Instruction, second: Instruction) -> bool:
    """Two increments by one step may take different ways there: `i - -1` and `(2 * i + 1) - i`, or other indices."""
    if first.opcode == op.ADD or first.opcode == op.OR:
        return True
    for index in range(len(first.inputs)):
        if evolution.of(first.inputs[index]) is not evolution.of(second.inputs[index]):
            return False
    return True


def _merge(editor: Editor, loop: Loop, phi: Instruction, model: Instruction) -> bool:
    """Replace `phi` by `model`, which may then be poison only where `phi` was."""
    evolution = editor.evolution
    entry = loop.entries[0]
    start = model.incoming_value(entry)
    increment = model.incoming_value(loop.latches[0])
    other = phi.incoming_value(loop.latches[0])
    if not isinstance(increment, Instruction) or not isinstance(other, Instruction):
        return False
    if not editor.expander.stands_for(start, evolution.of(phi).operands[0], entry.terminator):
        if not implies_poison(start, phi.incoming_value(entry)):
            return False
    if increment.opcode not in (op.ADD, op.SUB, op.OR, op.GETELEMENTPTR) or not increment.uses(model):
        return False
    step = evolution.recurrence(evolution.of(phi).operands[1:], loop)
    for operand in increment.inputs:
        if (
            operand is not model
            and not operand.is_constant
            and not (is_poison_with(other, operand) and other.uses(phi))
        ):
            if not editor.expander.stands_for(operand, step, increment):
                return False
    is_alike = increment.same_operation(other) and other.uses(phi)
    flags = int(increment.flags & other.flags) if is_alike and _wrap_alike(evolution, increment, other) else 0
    if increment.flags != flags:
        if increment.opcode == op.OR:
            return False
        increment.flags = flags
        evolution.forget_flags(model)
        evolution.forget_flags(increment)
    place = loop.header.insertion_point()
    if place is None:
        return False
    editor.replace(phi, Builder(place).resize(model, phi.type), "variables merged")
    if is_alike and evolution.nest.loop_of(other.block) is evolution.nest.loop_of(increment.block):
        tree = evolution.nest.tree
        if tree.is_available_at(increment, other):
            editor.replace(other, increment, "increments merged")
        elif all([tree.is_available_at(operand, other) for operand in increment.inputs]):  # noqa: C419
            increment.move_before(other)
            editor.replace(other, increment, "increments merged")
    elif other.type is not increment.type and evolution.nest.tree.is_available_at(increment, other):
        if other.opcode != op.PHI and evolution.resize(evolution.of(increment), other.type) is evolution.of(other):
            editor.replace(other, Builder(other).resize(increment, other.type), "increments merged")
    return True
