"""llvm.assume: split into single facts, dropped when it says nothing new, or turned into metadata."""

from __future__ import annotations

from qedopt.analysis.bit_tracking import known_alignment
from qedopt.analysis.compares import implied_by_branches
from qedopt.analysis.conditions import runs_with
from qedopt.analysis.patterns import inverted_operand, second_condition
from qedopt.analysis.pointers import is_declared_non_null
from qedopt.domains import predicates
from qedopt.ir import constants, intrinsics, types
from qedopt.ir import opcodes as op
from qedopt.ir.constants import ConstantInt
from qedopt.ir.instruction import Instruction
from qedopt.ir.metadata import MetadataNode
from qedopt.ir.values import Value
from qedopt.passes.instcombine.dead_edges import make_dead_end
from qedopt.passes.worklist import Worklist


def combine_assume(worklist: Worklist, assume: Instruction) -> Value | None:
    condition = assume.inputs[0]
    if assume.opcode != op.CALL:
        return None
    if condition is constants.FALSE or constants.is_undef_or_poison(condition):
        return make_dead_end(worklist, assume, "false assumption")
    if assume.site.bundles:
        return _combine_bundle(worklist, assume) if condition is constants.TRUE else None
    if condition.use_count > 1 and _is_known_already(condition, assume):
        return worklist.remove("known assumption", assume)
    if not isinstance(condition, Instruction):
        return None
    if condition.opcode == op.ICMP:
        if condition.predicate == predicates.NE and constants.is_zero(condition.inputs[1]):
            return _mark_non_null(worklist, assume, condition.inputs[0])
        return None
    inverted = inverted_operand(condition)
    joined = condition if inverted is None else inverted
    second = second_condition(joined, inverted is None) if isinstance(joined, Instruction) else None
    if second is None or not isinstance(joined, Instruction):
        return None
    builder = worklist.builder(assume)
    for part in [joined.inputs[0], second]:
        builder.intrinsic(intrinsics.ASSUME, types.VOID, [part if inverted is None else builder.invert(part)])
    return worklist.remove("split assumption", assume)


def _is_known_already(condition: Value, assume: Instruction) -> bool:
    """Asked with the assumption taken out, so that it cannot vouch for itself."""
    assume.set_operand(0, constants.TRUE)
    is_known = implied_by_branches(condition, assume)
    assume.set_operand(0, condition)
    return is_known is not None and is_known


def _mark_non_null(worklist: Worklist, assume: Instruction, load: Value) -> Value | None:
    if not isinstance(load, Instruction) or load.opcode != op.LOAD or load.type.kind != types.POINTER:
        return None
    if load.block is not assume.block or not runs_with(assume, load):
        return None
    for kind in ["nonnull", "noundef"]:
        load.set_metadata(kind, MetadataNode("", [], []))
    worklist.push_users(load)
    return worklist.remove("assumption into metadata", assume)


def _combine_bundle(worklist: Worklist, assume: Instruction) -> Value | None:
    bundles = assume.site.bundles
    if len(bundles) != 1:
        return None
    tag = bundles[0].tag
    is_idle = tag == "ignore"
    if tag == "nonnull" and bundles[0].size == 1:
        if not is_declared_non_null(assume.inputs[1], assume):
            return _mark_non_null(worklist, assume, assume.inputs[1])
        is_idle = True
    elif tag == "align" and bundles[0].size == 2:
        wanted = assume.inputs[2]
        is_idle = isinstance(wanted, ConstantInt) and wanted.value <= known_alignment(assume.inputs[1])
    return worklist.remove("known assumption", assume) if is_idle else None
