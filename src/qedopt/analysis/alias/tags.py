"""What !tbaa, !alias.scope and !noalias say about two accesses."""

from __future__ import annotations

from typing import Final

from qedopt.ir.instruction import Instruction
from qedopt.ir.metadata import Attachment, Metadata, MetadataNode, MetadataString, ValueMetadata, find, without

_MAX_DEPTH: Final = 32
_ALIASING_METADATA: Final = ["tbaa", "tbaa.struct", "alias.scope", "noalias", "invariant.load", "invariant.group"]


def drop_aliasing_metadata(instruction: Instruction) -> None:
    instruction.attachments = without(instruction.attachments, _ALIASING_METADATA)


def tags_keep_apart(first: Attachment | None, second: Attachment | None) -> bool:
    if first is None or second is None:
        return False
    ours = find(first, "tbaa")
    theirs = find(second, "tbaa")
    if ours is not None and theirs is not None and ours is not theirs and _types_keep_apart(ours, theirs):
        return True
    if _scopes_keep_apart(find(first, "alias.scope"), second):
        return True
    return _scopes_keep_apart(find(second, "alias.scope"), first)


def tags_say_constant(tags: Attachment | None) -> bool:
    tag = find(tags, "tbaa")
    return tag is not None and len(tag.operands) == 4 and _number(tag, 3) == 1 and _root(_node(tag, 1)) is not None


def _may_be_same(first: Metadata | None, second: Metadata | None) -> bool:
    """The reader does not merge nodes that are spelled alike, so two with one name count as one."""
    if first is second:
        return True
    if not isinstance(first, MetadataNode) or not isinstance(second, MetadataNode):
        return False
    if len(first.operands) != len(second.operands):
        return False
    for index in range(len(first.operands)):
        ours = first.operands[index]
        theirs = second.operands[index]
        if isinstance(ours, MetadataString):
            if not isinstance(theirs, MetadataString) or ours.text != theirs.text:
                return False
        elif isinstance(ours, ValueMetadata):
            if not isinstance(theirs, ValueMetadata) or ours.value is not theirs.value:
                return False
    return True


def _node(node: MetadataNode, index: int) -> MetadataNode | None:
    operand = node.operands[index] if index < len(node.operands) else None
    return operand if isinstance(operand, MetadataNode) else None


def _number(node: MetadataNode, index: int) -> int:
    found = node.integer(index)
    return 0 if found is None else found.value


def _root(type: MetadataNode | None) -> MetadataNode | None:
    """None for the newer format of types, which is not understood."""
    for _turn in range(_MAX_DEPTH):
        if type is None or len(type.operands) < 2:
            return type
        if not isinstance(type.operands[0], MetadataString):
            break
        type = _node(type, 1)
    return None


def _types_keep_apart(first: MetadataNode, second: MetadataNode) -> bool:
    root = _root(_node(first, 1))
    if root is None or root is not _root(_node(second, 1)):
        return False
    return not _may_reach(first, second) and not _may_reach(second, first)


def _may_reach(outer: MetadataNode, inner: MetadataNode) -> bool:
    """Does the path from the outer tag's base type to the root pass the inner one's base type, at its offset?"""
    type = _node(outer, 0)
    offset = _number(outer, 2)
    wanted = _node(inner, 0)
    for _turn in range(_MAX_DEPTH):
        if type is None:
            return False
        if _may_be_same(type, wanted) and offset == _number(inner, 2):
            return True
        field = 1
        while field + 3 < len(type.operands) and _number(type, field + 3) <= offset:
            field += 2
        offset -= _number(type, field + 1)
        type = _node(type, field)
    return True


def _scopes_keep_apart(scopes: MetadataNode | None, other: Attachment) -> bool:
    """In some domain, does the other access exclude every scope that this one is in?"""
    excluded = None if scopes is None else find(other, "noalias")
    if scopes is None or excluded is None or len(scopes.operands) > _MAX_DEPTH:
        return False
    for scope in scopes.operands:
        if isinstance(scope, MetadataNode) and _excludes_domain(scopes, _node(scope, 1), excluded):
            return True
    return False


def _excludes_domain(scopes: MetadataNode, domain: MetadataNode | None, excluded: MetadataNode) -> bool:
    for scope in scopes.operands:
        if isinstance(scope, MetadataNode) and _may_be_one_domain(_node(scope, 1), domain):
            if not _lists(excluded, scope):
                return False
    return True


def _may_be_one_domain(first: MetadataNode | None, second: MetadataNode | None) -> bool:
    return first is second or (first is not None and _node(first, 0) is None and _may_be_same(first, second))


def _lists(scopes: MetadataNode, scope: MetadataNode) -> bool:
    for listed in scopes.operands:
        if listed is scope:
            return True
    return False
