"""When one value or instruction may stand for two, and what is then left of flags, metadata and locations."""

from __future__ import annotations

from typing import Final

from qedopt.analysis.definedness import never_poison
from qedopt.ir import flags as fl
from qedopt.ir import metadata
from qedopt.ir import opcodes as op
from qedopt.ir.constants import Poison, Undef
from qedopt.ir.instruction import Instruction
from qedopt.ir.metadata import Metadata, MetadataLiteral, MetadataNode
from qedopt.ir.values import Value

_LOWER_BOUNDS: Final = ["align", "dereferenceable", "dereferenceable_or_null"]


def gives_way(value: Value, other: Value) -> bool:
    """May `other` stand for a value that is undef or poison?"""
    return isinstance(value, Poison) or (isinstance(value, Undef) and never_poison(other))


def needs_select(first: Value, second: Value) -> bool:
    """Can neither stand for both?"""
    return first is not second and not gives_way(first, second) and not gives_way(second, first)


def can_combine(first: Instruction, second: Instruction) -> bool:
    """May one instruction do the work of both, given the right operands?"""
    if not first.same_operation(second):
        return False
    if not op.is_call(first.opcode):
        return first.opcode != op.PHI and not op.is_exception_pad(first.opcode)
    for call in (first, second):
        if call.has_function_attribute("nomerge") or call.has_function_attribute("convergent"):
            return False
    return first.opcode != op.CALLBR


def combine(kept: Instruction, other: Instruction) -> None:
    """Make `kept` promise only what both do."""
    kept.flags &= other.flags | ~fl.OPTIONAL
    kept.align = max(kept.align, other.align) if kept.opcode == op.ALLOCA else min(kept.align, other.align)
    kept.location = merged_location(kept, other)
    ours = kept.attachments
    if ours is None:
        return
    kept.attachments = metadata.common(ours, other.attachments)
    for kind in _LOWER_BOUNDS:
        first = metadata.find(ours, kind)
        second = other.metadata(kind)
        if first is not None and second is not None:
            kept.set_metadata(kind, first if _bound(first) <= _bound(second) else second)


def _bound(node: MetadataNode) -> int:
    number = node.integer(0)
    return 0 if number is None else number.value


def merged_location(first: Instruction, second: Instruction) -> MetadataNode | None:
    """Their location if they share it, or else line 0 of their scope or function."""
    ours = first.location
    theirs = second.location
    if ours is theirs:
        return ours
    if ours is not None and theirs is not None:
        if ours.field("scope") is theirs.field("scope") and ours.field("inlinedAt") is theirs.field("inlinedAt"):
            return line_zero(ours.field("scope"), ours.field("inlinedAt"))
    return line_zero(metadata.find(first.function.attachments, "dbg"), None)


def line_zero(scope: Metadata | None, inlined_at: Metadata | None) -> MetadataNode | None:
    if scope is None:
        return None
    node = MetadataNode("DILocation", [MetadataLiteral("0"), scope], ["line", "scope"])
    if inlined_at is not None:
        node.operands.append(inlined_at)
        node.fields.append("inlinedAt")
    return node


def run_early(instruction: Instruction, branch: Instruction) -> None:
    """Move it above the branch that guarded it. A debugger must not show that path as taken."""
    instruction.records = None
    instruction.move_before(branch)
    instruction.drop_undefined_behaviour_hints()
    # A call that may be inlined needs some location.
    instruction.location = merged_location(instruction, branch) if instruction.opcode == op.CALL else None


def copy_records(original: Instruction, twin: Instruction, twins: dict[Value, Value]) -> None:
    """Append to the debug records before `twin` those before `original`, in terms of the twins of their values."""
    if original.records is None:
        return
    records = [record.clone() for record in original.records if not record.dropped]
    for record in records:
        for watcher in record.watchers():
            if watcher.value in twins:
                watcher.point_at(twins[watcher.value])
    twin.records = (twin.records or []) + records
