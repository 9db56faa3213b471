"""Metadata, its attachment to instructions and globals, and debug records."""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import i32, i64

from qedopt.ir import types
from qedopt.ir.constants import Constant, ConstantInt
from qedopt.ir.values import Value


class Metadata:
    pass


@final
class MetadataString(Metadata):
    def __init__(self, text: str) -> None:
        self.text = text


@final
class MetadataLiteral(Metadata):
    """A number, keyword or set of flags inside a specialized node, as it is spelled."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.hash: i64 = hash(text)


@final
class ValueMetadata(Metadata):
    """A value inside metadata. A local one follows replacements, and turns to poison when it is erased."""

    def __init__(self, value: Value) -> None:
        self.value = value
        self.record: DebugRecord | None = None
        self.point_at(value)

    def point_at(self, value: Value) -> None:
        self.value = value
        if isinstance(value, Constant):
            if value.anchor is not None:
                value.anchor.module.watchers.append(self)
        elif value.watchers is None:
            value.watchers = [self]
        else:
            value.watchers.append(self)


@final
class MetadataNode(Metadata):
    """A tuple (`kind` is empty) or a specialized node such as `DILocation`. A `null` operand is None.

    `fields` names each operand of a specialized node. It is empty for tuples, `DIExpression` and `DIArgList`.
    """

    def __init__(self, kind: str, operands: list[Metadata | None], fields: list[str], distinct: bool = False) -> None:
        self.kind = kind
        # These belong to the printer that last met it: which that is, the first node equal to it, and its number.
        self.printer: dict[MetadataNode, tuple[int, MetadataNode | None]] | None = None
        self.original: MetadataNode | None = None
        self.number: i32 = -1
        self.distinct = distinct
        # These belong to the verifier: the last kind of attachment it passed as, and the subprogram it lies in.
        self.is_verified = False
        self.verified_as = ""
        self.subprogram: MetadataNode | None = None
        self.operands = operands
        self.fields = fields
        self.position = -1
        # Belongs to the reader: the list that all instructions share which have only this node attached.
        self.lone_attachment: Attachment | None = None

    def field(self, name: str) -> Metadata | None:
        index: i64 = 0
        for field in self.fields:
            if field == name:
                return self.operands[index]
            index += 1
        return None

    def node_field(self, name: str) -> MetadataNode | None:
        found = self.field(name)
        return found if isinstance(found, MetadataNode) else None

    def literal_field(self, name: str) -> str:
        found = self.field(name)
        return found.text if isinstance(found, MetadataLiteral) else ""

    def integer(self, index: int) -> ConstantInt | None:
        """The operand at `index`, if there is one and it is an integer constant."""
        operand = self.operands[index] if index < len(self.operands) else None
        if isinstance(operand, ValueMetadata) and isinstance(operand.value, ConstantInt):
            return operand.value
        return None

    def string(self, index: int) -> str | None:
        operand = self.operands[index] if index < len(self.operands) else None
        return operand.text if isinstance(operand, MetadataString) else None


@final
class MetadataValue(Value):
    """Metadata as the argument of a call."""

    def __init__(self, metadata: Metadata) -> None:
        super().__init__(types.METADATA, "")
        self.metadata = metadata


@final
class Attachment:
    """An immutable list of `!kind !node` pairs in printing order, which instructions may share."""

    def __init__(self, kind: str, node: MetadataNode, next: Attachment | None) -> None:
        self.kind = kind
        self.node = node
        self.next = next
        # The list's `!range`, which value tracking asks of every load.
        self.range: MetadataNode | None = node if kind == "range" else None if next is None else next.range
        # These belong to the printer that last met it: which that is, and `!kind !N` as it wrote them.
        self.printer: object = None
        self.text = ""
        # Belongs to the verifier: a bit for each opcode on which the list is valid, whatever the types.
        self.verified_on: i32 = 0


# The kinds that LLVM knows are printed first, in this order.
_KNOWN_KINDS: Final = (
    "dbg tbaa prof fpmath range tbaa.struct invariant.load alias.scope noalias nontemporal "
    "llvm.mem.parallel_loop_access nonnull dereferenceable dereferenceable_or_null make.implicit unpredictable "
    "invariant.group align llvm.loop type section_prefix absolute_symbol associated callees irr_loop "
    "llvm.access.group callback llvm.preserve.access.index vcall_visibility noundef annotation nosanitize "
    "func_sanitize exclude memprof callsite kcfi_type pcsections DIAssignID coro.outside.frame mmra "
    "noalias.addrspace callee_type nofree captures alloc_token implicit.ref"
).split()
_RANKS: Final = {kind: rank for rank, kind in enumerate(_KNOWN_KINDS)}


def find(attachments: Attachment | None, kind: str) -> MetadataNode | None:
    while attachments is not None:
        if attachments.kind == kind:
            return attachments.node
        attachments = attachments.next
    return None


def entries(attachments: Attachment | None) -> list[Attachment]:
    found: list[Attachment] = []
    while attachments is not None:
        found.append(attachments)
        attachments = attachments.next
    return found


def _chain(front: list[Attachment], rest: Attachment | None) -> Attachment | None:
    for entry in reversed(front):
        rest = Attachment(entry.kind, entry.node, rest)
    return rest


def added(attachments: Attachment | None, kind: str, node: MetadataNode) -> Attachment | None:
    """With one more pair. Globals may have a kind several times."""
    if attachments is None:
        return Attachment(kind, node, None)
    rank = _RANKS.get(kind, len(_RANKS))
    front: list[Attachment] = []
    while attachments is not None and _RANKS.get(attachments.kind, len(_RANKS)) <= rank:
        front.append(attachments)
        attachments = attachments.next
    return _chain(front, Attachment(kind, node, attachments))


def without(attachments: Attachment | None, kinds: list[str]) -> Attachment | None:
    if attachments is None:
        return None
    return _chain([entry for entry in entries(attachments) if entry.kind not in kinds], None)


def only(attachments: Attachment | None, kinds: list[str]) -> Attachment | None:
    if attachments is None:
        return None
    return _chain([entry for entry in entries(attachments) if entry.kind in kinds], None)


def common(first: Attachment | None, second: Attachment | None) -> Attachment | None:
    """The pairs that both have: what holds for an instruction that stands for two."""
    if first is None or first is second:
        return first
    return _chain([entry for entry in entries(first) if find(second, entry.kind) is entry.node], None)


@final
class DebugRecord:
    """`#dbg_KIND(operands)`, which stands before the instruction that holds it.

    `value`, `declare` and `declare_value` have a location, a variable, an expression and a source location.
    `assign` has an ID, an address and its expression before the source location. `label` has a label.
    """

    def __init__(self, kind: str, operands: list[Metadata]) -> None:
        self.kind = kind
        self.operands = operands
        self.position = -1
        # Set to delete the record: it is then neither checked nor printed.
        self.dropped = False
        for watcher in self.watchers():
            watcher.record = self

    def watchers(self) -> list[ValueMetadata]:
        found: list[ValueMetadata] = []
        for operand in self.operands:
            if isinstance(operand, ValueMetadata):
                found.append(operand)
            elif isinstance(operand, MetadataNode) and operand.kind == "DIArgList":
                found.extend([item for item in operand.operands if isinstance(item, ValueMetadata)])
        return found

    def clone(self) -> DebugRecord:
        return DebugRecord(self.kind, [_clone_locals(operand) for operand in self.operands])


def _clone_locals(operand: Metadata) -> Metadata:
    if isinstance(operand, ValueMetadata):
        return ValueMetadata(operand.value)
    if isinstance(operand, MetadataNode) and operand.kind == "DIArgList":
        return MetadataNode(operand.kind, [_clone_locals(item) for item in operand.operands if item is not None], [])
    return operand
