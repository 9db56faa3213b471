"""Floating-point values of loops that are really integers."""

from __future__ import annotations

from typing import Final

from qedopt.analysis.loops import Loop
from qedopt.analysis.patterns import as_operation, second_condition
from qedopt.analysis.scev.poison import dominates_all
from qedopt.analysis.scev.ranges import fits
from qedopt.domains import predicates
from qedopt.evaluate.folding import fold_cast
from qedopt.ir import constants, types
from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir.builder import Builder
from qedopt.ir.constants import ConstantFloat, ConstantInt
from qedopt.ir.instruction import Instruction
from qedopt.ir.types import Type
from qedopt.ir.values import Value
from qedopt.passes.dce import erase_dead
from qedopt.passes.loops.indvars.editor import Editor

_ORDERINGS: Final = {
    predicates.FCMP_OEQ: predicates.EQ,
    predicates.FCMP_ONE: predicates.NE,
    predicates.FCMP_OLT: predicates.SLT,
    predicates.FCMP_OLE: predicates.SLE,
    predicates.FCMP_OGT: predicates.SGT,
    predicates.FCMP_OGE: predicates.SGE,
}


def _holds_exactly(type: Type, low: int, high: int) -> bool:
    """Is every integer from `low` to `high` a value of the floating-point type?"""
    format = type.format
    return format is not None and max(abs(low), abs(high)).bit_length() <= format.precision


def remove_round_trips(editor: Editor, conversion: Instruction) -> None:
    """Of a variable to floating point and back."""
    source = conversion.inputs[0]
    is_signed = conversion.opcode == op.SITOFP
    region = editor.evolution.range(editor.evolution.of(source))
    if _holds_exactly(conversion.type, region.minimum(is_signed), region.maximum(is_signed)):
        for user in conversion.users():
            if user.opcode == op.FPTOSI or user.opcode == op.FPTOUI:
                editor.replace(user, Builder(user).resize(source, user.type, is_signed), "conversions removed")


def _as_integer(value: Value, place: Instruction) -> int | None:
    if not isinstance(value, ConstantFloat) or value.type.is_vector:
        return None
    integer = fold_cast(op.FPTOSI, value, types.I32, place.layout)
    if isinstance(integer, ConstantInt) and fold_cast(op.SITOFP, integer, value.type, place.layout) is value:
        return integer.signed
    return None


def convert_float_counters(loop: Loop) -> bool:
    """A counter with an integer start, step and limit, which it meets before it can be rounded, becomes an i32."""
    changed = False
    for phi in loop.header.phis():
        if phi.type.is_floating and not phi.function.has_attribute("strictfp"):
            increment = as_operation(phi.incoming_value(loop.latches[0]), op.FADD)
            if increment is not None and increment.inputs[0] is phi and increment.use_count == 2:
                for user in increment.users():
                    if user.opcode == op.FCMP and _convert(loop, phi, increment, user):
                        changed = True
    return changed


def _staying_branch(compare: Instruction, loop: Loop) -> int:
    """1 or 0 if the loop goes on only while the compare is true, or false. Otherwise -1."""
    branch = compare.sole_user()
    needs = -1
    if branch is not None and branch.opcode != op.BR:
        for truth in range(2):
            if second_condition(branch, truth == 1) is not None:
                needs = truth
        branch = branch.sole_user() if needs >= 0 else None
    if branch is None or branch.opcode != op.BR or not dominates_all(branch.block, loop.latches):
        return -1
    stays = loop.contains(branch.block_operand(1))
    if not loop.contains(branch.block) or stays == loop.contains(branch.block_operand(2)):
        return -1
    return int(stays) if needs < 0 or needs == int(stays) else -1


def _convert(loop: Loop, phi: Instruction, increment: Instruction, compare: Instruction) -> bool:
    start = _as_integer(phi.incoming_value(loop.entries[0]), phi)
    step = _as_integer(increment.inputs[1], phi)
    limit = _as_integer(compare.inputs[1], phi)
    predicate = _ORDERINGS.get(compare.predicate & predicates.FCMP_ORD, 0)
    truth = _staying_branch(compare, loop)
    if start is None or not step or limit is None or not predicate or truth < 0:
        return False
    staying = predicate if truth else predicates.inverse(predicate)
    if staying == predicates.NE:
        if (limit - start) % step or (limit - start) // step < 1:
            return False
    elif staying == predicates.EQ or (predicates.outcomes(staying) & predicates.LESS != 0) != (step > 0):
        return False
    low = min(start, limit) - abs(step)
    high = max(start, limit) + abs(step)
    if not _holds_exactly(phi.type, low, high) or not fits(low, high, types.I32.width, True):
        return False
    place = loop.header.insertion_point()
    if place is None:
        return False
    counter = Builder(loop.header).phi(types.I32, phi.name + ".int" if phi.name else "")
    following = Builder(increment).binary(op.ADD, counter, constants.integer(types.I32, step), fl.NSW)
    counter.add_incoming(constants.integer(types.I32, start), loop.entries[0])
    counter.add_incoming(following, loop.latches[0])
    compare.replace_and_erase(Builder(compare).compare(predicate, following, constants.integer(types.I32, limit)))
    conversion = Builder(place).cast(op.SITOFP, counter, phi.type)
    phi.replace_and_erase(conversion)
    erase_dead([increment])
    return True
