"""An instruction that stays where it is, and takes over the users of a later one, must not give them more poison."""

from __future__ import annotations

from typing import Final

from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir import types
from qedopt.ir.attributes import AttributeList, AttributeSet
from qedopt.ir.instruction import CallSite, Instruction
from qedopt.ir.layout import DataLayout
from qedopt.ir.types import Type

_PROMISING_METADATA: Final = ["range", "nonnull", "align", "nofpclass"]
# Those that a call may lose without changing what it does.
_HINTS: Final = (
    "align captures cold dereferenceable dereferenceable_or_null hot memory mustprogress nocallback nofpclass nofree "
    "nonnull norecurse nosync noundef nounwind range readnone readonly returned willreturn writeonly"
).split()


def can_share_attributes(first: CallSite, second: CallSite) -> bool:
    if first is second:
        return True
    if first.signature is not second.signature or first.convention != second.convention:
        return False
    ours = first.attributes
    theirs = second.attributes
    for index in range(first.argument_count):
        if not _differ_in_hints(ours.parameter(index), theirs.parameter(index)):
            return False
    return _differ_in_hints(ours.function, theirs.function) and _differ_in_hints(ours.result, theirs.result)


def _differ_in_hints(first: AttributeSet, second: AttributeSet) -> bool:
    if first.text == second.text:
        return True
    # The alignment of a copied argument is part of the calling convention.
    return not first.types and first.without(_HINTS).text == second.without(_HINTS).text


def _common(first: AttributeSet, second: AttributeSet) -> AttributeSet:
    if first.text == second.text:
        return first
    texts = [attribute.text for attribute in second.items]
    return AttributeSet([attribute for attribute in first.items if attribute.text in texts])


def _keep_common_attributes(kept: Instruction, other: Instruction) -> None:
    ours = kept.site.attributes
    theirs = other.site.attributes
    is_commuted = kept.inputs[0] is not other.inputs[0] and kept.inputs[0] is other.inputs[1]
    if is_commuted or not ours.same_as(theirs):
        parameters = [
            _common(parameter, theirs.parameter(1 - index if is_commuted and index < 2 else index))
            for index, parameter in enumerate(ours.parameters)
        ]
        kept.set_attributes(AttributeList(ours.function, _common(ours.result, theirs.result), parameters))


def has_own_padding(aggregate: Type, layout: DataLayout) -> bool:
    """Bytes that no store of a member would write. A store of the whole makes them undef, even if they were poison."""
    filled = 0
    for member in aggregate.members:
        filled += layout.store_size(member)
    return filled * (1 if aggregate.kind == types.STRUCT else aggregate.length) != layout.store_size(aggregate)


def _writes_padding(type: Type, layout: DataLayout) -> bool:
    seen = {type}
    pending = [type]
    while pending:
        part = pending.pop()
        if part.is_aggregate:
            if has_own_padding(part, layout):
                return True
            for member in part.members:
                if member not in seen:
                    seen.add(member)
                    pending.append(member)
    return False


def stand_for_write(earlier: Instruction, writer: Instruction) -> bool:
    """Before a write of what is there goes, which may have given the memory a new !tbaa type. False if it must stay."""
    if earlier.opcode == op.LOAD and earlier.type.is_aggregate and _writes_padding(earlier.type, earlier.layout):
        return False
    if earlier.metadata("tbaa") is writer.metadata("tbaa"):
        return True
    if earlier.opcode == op.LOAD:
        return False
    earlier.set_metadata("tbaa", None)
    return True


def stand_for(kept: Instruction, other: Instruction) -> None:
    kept.flags &= other.flags | ~fl.OPTIONAL
    if kept.opcode == op.CALL:
        _keep_common_attributes(kept, other)
    if kept.attachments is None:
        return
    if kept.metadata("fpmath") is not other.metadata("fpmath"):
        kept.set_metadata("fpmath", None)
    if kept.metadata("noundef") is None:
        for kind in _PROMISING_METADATA:
            node = kept.metadata(kind)
            if node is not None and (node is not other.metadata(kind) or kept.type is not other.type):
                kept.set_metadata(kind, None)
