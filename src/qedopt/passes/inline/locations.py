"""Debug info and other metadata for one inlined copy of a body."""

from __future__ import annotations

from typing import Final, final

from qedopt.ir import constants, metadata
from qedopt.ir import opcodes as op
from qedopt.ir.function import Function
from qedopt.ir.instruction import Instruction
from qedopt.ir.metadata import DebugRecord, Metadata, MetadataNode, ValueMetadata
from qedopt.ir.values import Value
from qedopt.ir.verifier.debug_info import MAX_SCOPE_DEPTH
from qedopt.passes.simplifycfg.combining import line_zero

# These speak of one activation of the callee, or of the path of calls that leads to it.
_OF_ONE_CALL: Final = ["alias.scope", "noalias", "memprof", "callsite"]
_BEFORE_INLINED_AT: Final = ["line", "column", "scope"]
_WITH_INLINED_AT: Final = [*_BEFORE_INLINED_AT, "inlinedAt"]


@final
class Relocation:
    def __init__(self, call: Instruction, callee: Function) -> None:
        # The call of a function without debug info needs no location, but the calls in its body may.
        place = call.location or line_zero(metadata.find(call.function.attachments, "dbg"), None)
        self.call_location = place
        self.has_own_locations = metadata.find(callee.attachments, "dbg") is not None
        # Distinct, so that two calls on one line stay two instances.
        self.inlined_at = None if place is None else MetadataNode(place.kind, place.operands.copy(), place.fields, True)
        self._copies: dict[MetadataNode, MetadataNode] = {}

    def move(self, copy: Instruction) -> None:
        """Give the copy of an instruction its metadata in the caller."""
        location = copy.location
        if self.inlined_at is None:
            copy.location = None
        elif location is not None and self.has_own_locations:
            copy.location = self._location(location)
        elif not self.has_own_locations or op.is_call(copy.opcode):
            copy.location = self.call_location
        attachment = copy.attachments
        while attachment is not None:
            kind = attachment.kind
            if kind == "llvm.loop":
                copy.set_metadata(kind, self._loop(attachment.node))
            elif kind == "DIAssignID":
                copy.set_metadata(kind, self._assignment(attachment.node))
            elif kind != "tbaa" and kind in _OF_ONE_CALL:
                copy.set_metadata(kind, None)
            attachment = attachment.next

    def records(self, originals: list[DebugRecord], values: dict[Value, Value]) -> list[DebugRecord]:
        """`values` maps the callee's values to the caller's. A record of one that is not there is left out."""
        found: list[DebugRecord] = []
        for record in originals if self.inlined_at is not None else []:
            place = record.operands[-1]
            if record.dropped or not isinstance(place, MetadataNode):
                continue
            operands = [self._operand(operand, values) for operand in record.operands[:-1]]
            operands.append(self._location(place))
            found.append(DebugRecord(record.kind, operands))
        return found

    def _operand(self, operand: Metadata, values: dict[Value, Value]) -> Metadata:
        if isinstance(operand, ValueMetadata):
            value = operand.value
            return ValueMetadata(value if value.is_constant else values.get(value) or constants.poison(value.type))
        if isinstance(operand, MetadataNode) and operand.kind == "DIArgList":
            return MetadataNode(operand.kind, [self._operand(item, values) for item in operand.operands if item], [])
        if isinstance(operand, MetadataNode) and operand.kind == "DIAssignID":
            return self._assignment(operand)
        return operand

    def _assignment(self, identity: MetadataNode) -> MetadataNode:
        return self._copies.setdefault(identity, MetadataNode(identity.kind, [], [], True))

    def _location(self, location: MetadataNode) -> MetadataNode:
        """The same place, with this call at the end of its chain of calls."""
        found = self._copies.get(location)
        if found is not None:
            return found
        chain: list[MetadataNode] = []
        link: MetadataNode | None = location
        while link is not None and link not in self._copies and len(chain) < MAX_SCOPE_DEPTH:
            chain.append(link)
            link = link.node_field("inlinedAt")
        outer = self.inlined_at if link is None else self._copies.get(link)
        for inner in reversed(chain):
            outer = _inlined_at(inner, outer)
            self._copies[inner] = outer
        return self._copies[location]

    def _loop(self, identity: MetadataNode) -> MetadataNode:
        made = self._copies.get(identity)
        if made is None:
            made = MetadataNode("", [], [], True)
            self._copies[identity] = made
            for operand in identity.operands:
                if not isinstance(operand, MetadataNode) or operand.kind != "DILocation":
                    made.operands.append(made if operand is identity else operand)
                elif self.inlined_at is not None:
                    made.operands.append(self._location(operand))
        return made


def _inlined_at(location: MetadataNode, outer: MetadataNode | None) -> MetadataNode:
    fields = location.fields
    if fields == _BEFORE_INLINED_AT:
        # Nearly all are so. They share their names, and their operands take no spare room.
        line, column, scope = location.operands
        return MetadataNode(location.kind, [line, column, scope, outer], _WITH_INLINED_AT, location.distinct)
    operands = location.operands.copy()
    index = 0
    while index < len(fields) and fields[index] in _BEFORE_INLINED_AT:
        index += 1
    if index < len(fields) and fields[index] == "inlinedAt":
        operands[index] = outer
    else:
        fields = fields.copy()
        fields.insert(index, "inlinedAt")
        operands.insert(index, outer)
    return MetadataNode(location.kind, operands, fields, location.distinct)
