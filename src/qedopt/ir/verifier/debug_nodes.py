"""Rules of specialized metadata nodes.

They are enforced only for what ordinary named metadata reaches. Elsewhere opt warns, drops the debug info and goes on.
"""

from __future__ import annotations

from typing import Final

from qedopt.ir import dwarf
from qedopt.ir.errors import InvalidIRError
from qedopt.ir.metadata import Metadata, MetadataLiteral, MetadataNode, MetadataString, ValueMetadata
from qedopt.ir.salvage import expression_words
from qedopt.ir.verifier.faults import fault, located, require

_TYPES: Final = (
    "DIBasicType DIFixedPointType DIStringType DISubrangeType DIDerivedType DICompositeType DISubroutineType"
).split()
_LOCAL_SCOPES: Final = ["DISubprogram", "DILexicalBlock", "DILexicalBlockFile"]
_SCOPES: Final = [*_TYPES, *_LOCAL_SCOPES, "DIFile", "DICompileUnit", "DINamespace", "DIModule", "DICommonBlock"]
_TUPLE: Final = [""]
_BOUNDS: Final = ["number", "value", "DILocalVariable", "DIGlobalVariable", "DIExpression"]
_HAS_LOCAL_SCOPE: Final = ["DILocation", "DILexicalBlock", "DILexicalBlockFile", "DILocalVariable", "DILabel"]
# What a field of this name may refer to, in any kind of node.
_REFERENTS: Final = {
    "file": ["DIFile"],
    "scope": _SCOPES,
    "baseType": _TYPES,
    "containingType": _TYPES,
    "vtableHolder": _TYPES,
    "unit": ["DICompileUnit"],
    "inlinedAt": ["DILocation"],
    "var": ["DIGlobalVariable"],
    "expr": ["DIExpression"],
    "templateParams": _TUPLE,
    "retainedNodes": _TUPLE,
    "thrownTypes": _TUPLE,
    "types": _TUPLE,
}
_ARRAY_FIELDS: Final = ["dataLocation", "associated", "allocated", "rank"]
_POINTER_TAGS: Final = ["DW_TAG_pointer_type", "DW_TAG_reference_type", "DW_TAG_rvalue_reference_type"]
_CHECKSUM_DIGITS: Final = {"CSK_MD5": 32, "CSK_SHA1": 40, "CSK_SHA256": 64}


def check_reachable_nodes(roots: list[MetadataNode]) -> None:
    pending = roots.copy()
    while pending:
        node = pending.pop()
        if node.is_verified:
            continue
        try:
            _check_node(node)
        except InvalidIRError as error:
            raise located(error, node.position) from None
        node.is_verified = True
        for operand in node.operands:
            if isinstance(operand, MetadataNode):
                pending.append(operand)


def _kind(operand: Metadata) -> str:
    if isinstance(operand, MetadataNode):
        return operand.kind
    if isinstance(operand, MetadataLiteral):
        return "number"
    return "value" if isinstance(operand, ValueMetadata) else "string"


def _require_kind(operand: Metadata | None, kinds: list[str], name: str) -> None:
    if operand is not None and _kind(operand) not in kinds:
        raise fault(f"'{name}' refers to the wrong kind of metadata")


def _require_elements(node: MetadataNode, name: str, kinds: list[str]) -> None:
    elements = node.node_field(name)
    if elements is not None and elements.verified_as != name:
        for element in elements.operands:
            _require_kind(element, kinds, name)
        elements.verified_as = name


def _check_node(node: MetadataNode) -> None:
    kind = node.kind
    for index, name in enumerate(node.fields):
        if name in _REFERENTS and kind != "DIModule" and (kind != "DIImportedEntity" or name != "file"):
            _require_kind(node.operands[index], _REFERENTS[name], name)
    if kind in _HAS_LOCAL_SCOPE:
        _require_kind(node.field("scope"), _LOCAL_SCOPES, "scope")
    if kind != "DIMacro" and kind != "DIMacroFile":
        _require_kind(node.field("type"), _TYPES, "type")
    _require_elements(node, "types", _TYPES)
    _require_elements(node, "templateParams", ["DITemplateTypeParameter", "DITemplateValueParameter"])
    if kind == "DICompositeType" or kind == "DISubroutineType" or kind == "DISubprogram":
        flags = node.literal_field("flags")
        require("LValueRef" not in flags or "RValueRef" not in flags, "the flags name two kinds of reference")
        require("PassByValue" not in flags or "PassByReference" not in flags, "the flags name two ways of passing")
    if kind == "DIExpression":
        require(is_valid_expression(expression_words(node)), "this is not a valid expression")
    elif kind == "DISubrange" or kind == "DIGenericSubrange":
        _check_subrange(node)
    elif kind == "DICompositeType":
        _check_composite(node)
    elif kind == "DIDerivedType" and "dwarfAddressSpace" in node.fields:
        require(node.literal_field("tag") in _POINTER_TAGS, "only a pointer or reference has an address space")
    elif kind == "DIFile":
        checksum = node.field("checksum")
        if isinstance(checksum, MetadataString):
            is_whole = len(checksum.text) == _CHECKSUM_DIGITS.get(node.literal_field("checksumkind"))
            require(is_whole and not checksum.text.lower().strip("0123456789abcdef"), "the checksum is malformed")


def _check_subrange(node: MetadataNode) -> None:
    for index, name in enumerate(node.fields):
        _require_kind(node.operands[index], _BOUNDS, name)
    ends = ("count" in node.fields) + ("upperBound" in node.fields)
    require(ends < 2, "a subrange cannot have both a count and an upper bound")
    if node.kind == "DIGenericSubrange":
        require("lowerBound" in node.fields and "stride" in node.fields, "it needs a lower bound and a stride")


def _check_composite(node: MetadataNode) -> None:
    tag = node.literal_field("tag")
    for name in _ARRAY_FIELDS:
        if name in node.fields and tag != "DW_TAG_array_type":
            raise fault(f"only an array type can have '{name}'")
    require(tag != "DW_TAG_array_type" or "baseType" in node.fields, "an array type needs a base type")
    require(tag == "DW_TAG_variant_part" or "discriminator" not in node.fields, "only a variant part is discriminated")
    _require_kind(node.field("elements"), _TUPLE, "elements")
    elements = node.node_field("elements")
    require(elements is None or None not in elements.operands, "an element of a type cannot be null")


def is_valid_expression(words: list[str]) -> bool:
    index = 0
    while index < len(words):
        word = words[index]
        count = dwarf.argument_count(word)
        end = index + 1 + count
        if count < 0 or end > len(words):
            return False
        if word.startswith(("DW_OP_reg", "DW_OP_breg")) and word[-1].isdigit():
            return True
        rest = words[end : end + 1]
        if word == "DW_OP_LLVM_fragment" and rest:
            return False
        if word == "DW_OP_stack_value" and rest and rest != ["DW_OP_LLVM_fragment"]:
            return False
        if word == "DW_OP_swap" and len(words) == 1:
            return False
        if word == "DW_OP_LLVM_entry_value":
            return words[index + 1] == "1" and words[:index] in ([], ["DW_OP_LLVM_arg", "0"])
        index = end
    return True
