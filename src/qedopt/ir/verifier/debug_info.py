"""Rules of the debug locations and records in a body. Each returns what is wrong, or an empty string."""

from __future__ import annotations

from typing import Final

from qedopt.ir import opcodes as op
from qedopt.ir.instruction import Instruction
from qedopt.ir.metadata import DebugRecord, Metadata, MetadataNode, ValueMetadata, find

_RECORD_OPERANDS: Final = {
    "label": ["DILabel", "DILocation"],
    "assign": ["", "DILocalVariable", "DIExpression", "DIAssignID", "", "DIExpression", "DILocation"],
}
_VARIABLE_OPERANDS: Final = ["", "DILocalVariable", "DIExpression", "DILocation"]
# Longer than any real chain of scopes; it stops a cyclic one.
MAX_SCOPE_DEPTH: Final = 100_000
# Stands in for the subprogram of a node that lies in none.
_NOWHERE: Final = MetadataNode("", [], [])


def subprogram_of(node: MetadataNode) -> MetadataNode | None:
    """Where a scope or variable lies. For a location, that is the function which it has been inlined into."""
    found = node.subprogram
    if found is None:
        found = _find_subprogram(node)
    return None if found is _NOWHERE else found


def _find_subprogram(node: MetadataNode) -> MetadataNode:
    """The answer is kept along the whole path. Marking that first ends a cycle, and keeps a failure too."""
    path: list[MetadataNode] = []
    current: MetadataNode | None = node
    while current is not None and current.subprogram is None and current.kind != "DISubprogram":
        path.append(current)
        current = current.node_field("inlinedAt") or current.node_field("scope")
        path[-1].subprogram = _NOWHERE
    found = _NOWHERE if current is None else current.subprogram or current
    for step in path:
        step.subprogram = found
    return found


def location_fault(location: MetadataNode, subprogram: MetadataNode | None) -> str:
    if location.kind != "DILocation":
        return "!dbg on an instruction must be a DILocation"
    if subprogram is not None and subprogram_of(location) is not subprogram:
        return "the debug location lies in the subprogram of another function"
    return ""


def missing_location_fault(call: Instruction) -> str:
    """For a call with no location, in a function with debug info."""
    callee = call.called_function
    if callee is None or callee.is_declaration or callee.is_interposable or call.function.is_interposable:
        return ""
    return "" if find(callee.attachments, "dbg") is None else "a call that can be inlined needs a debug location"


def _is_a(operand: Metadata, kind: str) -> bool:
    if not isinstance(operand, MetadataNode):
        return kind == "" and isinstance(operand, ValueMetadata)
    return operand.kind == kind or (kind == "" and operand.kind == "DIArgList")


def record_fault(record: DebugRecord, holder: Instruction, subprogram: MetadataNode | None) -> str:
    if holder.opcode == op.PHI:
        return "a debug record cannot stand before a phi"
    kinds = _RECORD_OPERANDS.get(record.kind, _VARIABLE_OPERANDS)
    operands = record.operands
    if len(operands) != len(kinds):
        return "the debug record has the wrong number of operands"
    for index in range(len(kinds)):
        if not _is_a(operands[index], kinds[index]):
            return f"operand {index + 1} of the debug record must be a {kinds[index] or 'value'}"
    subject = operands[0 if len(kinds) == 2 else 1]
    location = operands[-1]
    assert isinstance(subject, MetadataNode) and isinstance(location, MetadataNode)
    scope = location.node_field("scope")
    if scope is not None and subprogram_of(scope) is not subprogram_of(subject):
        return "the variable or label of a debug record must lie in the subprogram of its location"
    return location_fault(location, subprogram)
