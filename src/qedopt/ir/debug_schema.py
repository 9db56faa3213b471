"""The fields of each specialized metadata node, in the order that opt prints them.

A field is `name:sort`, then perhaps `=default`. With no sort it holds any metadata. Marks may stand before it:
`!` required, `*` printed even at its default, `+` not null or empty, `?` no default, so printed whenever given.
"""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import i64

from qedopt.ir import chunks
from qedopt.ir.dwarf import Vocabulary, vocabulary

METADATA: Final = 0
STRING: Final = 1
BOOLEAN: Final = 2
NUMBER: Final = 3
NUMBER_OR_METADATA: Final = 4
OPERANDS: Final = 5

_PLACE: Final = "file line:u32"
_LAYOUT: Final = "size:size align:u32"
_FIELDS: Final = {
    "DIAssignID": "",
    "DIBasicType": (
        f"tag:DW_TAG_=DW_TAG_base_type name:string {_LAYOUT} dataSize:u32 encoding:DW_ATE_ num_extra_inhabitants:u32 "
        "flags:DIFlag"
    ),
    "DICommonBlock": f"!*scope *declaration name:string {_PLACE}",
    "DICompileUnit": (
        "?language:DW_LANG_ ?sourceLanguageName:DW_LNAME_ sourceLanguageVersion:u32 !+file producer:string "
        "*isOptimized:bool flags:string *runtimeVersion:u32 splitDebugFilename:string *emissionKind:emission enums "
        "retainedTypes globals imports macros dwoId:u64 splitDebugInlining:bool=true debugInfoForProfiling:bool "
        "nameTableKind:table rangesBaseAddress:bool sysroot:string sdk:string"
    ),
    "DICompositeType": (
        f"!*tag:DW_TAG_ name:string scope {_PLACE} baseType {_LAYOUT} offset:size num_extra_inhabitants:u32 "
        "flags:DIFlag elements runtimeLang:DW_LANG_ vtableHolder templateParams identifier:string discriminator "
        "dataLocation associated allocated ?rank:bound annotations specification ?enumKind:DW_APPLE_ENUM_KIND_ "
        "bitStride"
    ),
    "DIDerivedType": (
        f"!*tag:DW_TAG_ name:string scope {_PLACE} !*baseType {_LAYOUT} offset:size flags:DIFlag extraData "
        "?dwarfAddressSpace:u32 annotations ptrAuthKey:u3 ?ptrAuthIsAddressDiscriminated:bool "
        "ptrAuthExtraDiscriminator:u16 ?ptrAuthIsaPointer:bool ?ptrAuthAuthenticatesNullValues:bool"
    ),
    "DIEnumerator": "!*name:string !*value:integer isUnsigned:bool",
    "DIFile": "!*filename:string !*directory:string ?checksumkind:CSK_ ?checksum:string ?source:string",
    "DIFixedPointType": (
        f"tag:DW_TAG_=DW_TAG_base_type name:string {_LAYOUT} encoding:DW_ATE_ flags:DIFlag *kind:scale factor:i64 "
        "numerator:integer denominator:integer"
    ),
    "DIGenericSubrange": "?count:bound ?lowerBound:bound ?upperBound:bound ?stride:bound",
    "DIGlobalVariable": (
        f"+name:string linkageName:string *scope {_PLACE} type *isLocal:bool *isDefinition:bool=true declaration "
        "templateParams align:u32 annotations"
    ),
    "DIGlobalVariableExpression": "!var !expr",
    "DIImportedEntity": f"!*tag:DW_TAG_ name:string !*scope entity {_PLACE} elements",
    "DILabel": "!+scope !name:string !file !line:u32 column:u16 isArtificial:bool ?coroSuspendIdx:u32",
    "DILexicalBlock": f"!+scope {_PLACE} column:u16",
    "DILexicalBlockFile": "!+scope file !*discriminator:u32",
    "DILocalVariable": f"name:string arg:u16 !+scope {_PLACE} type flags:DIFlag align:u32 annotations",
    "DILocation": "*line:u32 column:u16 !+scope inlinedAt isImplicitCode:bool atomGroup:u64 atomRank:u8",
    "DIMacro": "!*type:DW_MACINFO_ line:u32 !name:string value:string",
    "DIMacroFile": "type:DW_MACINFO_=DW_MACINFO_start_file line:u32 !*file nodes",
    "DIModule": f"!*scope !name:string configMacros:string includePath:string apinotes:string {_PLACE} isDecl:bool",
    "DINamespace": "name:string !*scope exportSymbols:bool",
    "DIObjCProperty": f"name:string {_PLACE} setter:string getter:string attributes:u32 type",
    "DIStringType": (
        "tag:DW_TAG_=DW_TAG_string_type name:string stringLength stringLengthExpression stringLocationExpression "
        f"{_LAYOUT} encoding:DW_ATE_"
    ),
    # The last four are the older spelling of spFlags.
    "DISubprogram": (
        f"name:string linkageName:string *scope {_PLACE} type scopeLine:u32 containingType virtualIndex:u32 "
        "thisAdjustment:i32 flags:DIFlag ?spFlags:DISPFlag unit templateParams declaration retainedNodes thrownTypes "
        "annotations targetFuncName:string keyInstructions:bool "
        "virtuality:DW_VIRTUALITY_ isLocal:bool isDefinition:bool=true isOptimized:bool"
    ),
    "DISubrange": "?+count:count ?lowerBound:bound ?upperBound:bound ?stride:bound",
    "DISubrangeType": (
        f"name:string scope {_PLACE} {_LAYOUT} flags:DIFlag *baseType lowerBound:constant upperBound:constant "
        "stride:constant bias:constant"
    ),
    "DISubroutineType": "flags:DIFlag cc:DW_CC_ !*types",
    "DITemplateTypeParameter": "name:string !*type defaulted:bool",
    "DITemplateValueParameter": "tag:DW_TAG_=DW_TAG_template_value_parameter name:string type defaulted:bool !*value",
    "GenericDINode": "!*tag:DW_TAG_ header:string operands:operands",
}
# opt numbers the nodes that a node refers to in this order, and those of other fields afterwards, as printed.
NUMBERED_FIRST: Final = {
    "DICompositeType": ["file", "scope", "size", "offset"],
    "DIDerivedType": ["file", "scope", "size", "offset"],
    "DILexicalBlock": ["file"],
    "DILexicalBlockFile": ["file"],
    "DIModule": ["file"],
    "DISubprogram": ["file", "scope", "type", "unit", "declaration", "retainedNodes"],
    "DISubrangeType": ["file"],
}
_SORTS: Final = {"": METADATA, "string": STRING, "bool": BOOLEAN, "operands": OPERANDS}
_KEYWORD_LIMITS: Final = {"emission": 3, "table": 3, "scale": 2, "DW_VIRTUALITY_": 2, "DW_ATE_": 255, "DW_CC_": 255}
_WIDE_SORTS: Final = {"size": "u64", "bound": "i64", "count": "i64", "constant": "i64"}


@final
class Field:
    def __init__(self, description: str, index: int) -> None:
        bare = description.lstrip("!*+?")
        marks = description[: len(description) - len(bare)]
        head, _, default = bare.partition("=")
        name, _, sort = head.partition(":")
        self.name = name
        # As printers write it before the value, and the first chunk of that.
        self.label = f"{name}: ".encode()
        self.head = chunks.chunk_at(self.label, 0)
        self.head_mask = chunks.chunk_at(b"\xff" * len(self.label), 0)
        self.index: i64 = index
        self.bit: i64 = 1 << index
        self.is_required = "!" in marks
        self.is_always_printed = "*" in marks
        self.may_be_empty = "+" not in marks
        self.has_default = "?" not in marks
        self.sort = NUMBER_OR_METADATA if sort in _WIDE_SORTS else _SORTS.get(sort, NUMBER)
        # A number in this field prints with its type.
        self.is_constant = sort == "constant"
        self.keywords: Vocabulary | None = None
        # The numbers that it can hold. Equal limits mean any.
        self.least = 0
        self.most = 0
        # As printed.
        self.default = default or ("false" if sort == "bool" else "0")
        digits = _WIDE_SORTS.get(sort, sort)[1:]
        if digits.isdigit():
            is_signed = _WIDE_SORTS.get(sort, sort).startswith("i")
            self.most = (1 << int(digits) - is_signed) - 1
            self.least = -1 if sort == "count" else -self.most - 1 if is_signed else 0
        elif self.sort == NUMBER and sort != "integer":
            keywords = vocabulary(sort)
            self.keywords = keywords
            self.most = _KEYWORD_LIMITS.get(sort, 0xFFFFFFFF if keywords.is_flags else 0xFFFF)
            self.default = default or keywords.text(0)


@final
class Schema:
    def __init__(self, descriptions: list[str]) -> None:
        self.fields = [Field(description, index) for index, description in enumerate(descriptions)]
        self.by_name = {field.name: field for field in self.fields}
        self.required: i64 = sum([field.bit for field in self.fields if field.is_required])
        self.always_printed: i64 = sum([field.bit for field in self.fields if field.is_always_printed])
        self._names: dict[int, list[str]] = {}

    def names(self, bits: i64) -> list[str]:
        """Of the fields with these bits. Nodes share the list."""
        found = self._names.get(bits)
        if found is None:
            found = self._names[bits] = [field.name for field in self.fields if field.bit & bits]
        return found


_SCHEMAS: Final[dict[str, Schema]] = {}


def schema_of(kind: str) -> Schema | None:
    """None for a kind that has no named fields, or does not exist."""
    found = _SCHEMAS.get(kind)
    if found is None and kind in _FIELDS:
        found = Schema(_FIELDS[kind].split())
        _SCHEMAS[kind] = found
    return found


def holds_string(kind: str, name: str) -> bool:
    """Is the field a plain string, rather than metadata that may be one?"""
    schema = schema_of(kind)
    return schema is not None and schema.by_name[name].sort == STRING
