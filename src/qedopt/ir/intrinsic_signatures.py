"""Reads the rows of `intrinsic_table`: which signatures an intrinsic has, its full name, and its attributes."""

from __future__ import annotations

from typing import Final

from qedopt.ir import attributes as attribute_kinds
from qedopt.ir import types
from qedopt.ir.attributes import Attribute, AttributeList, AttributeSet
from qedopt.ir.intrinsic_table import ROWS
from qedopt.ir.layout import DataLayout
from qedopt.ir.types import Type

_MANGLED: Final = {
    "half": "f16",
    "bfloat": "bf16",
    "float": "f32",
    "double": "f64",
    "x86_fp80": "f80",
    "fp128": "f128",
    "ppc_fp128": "ppcf128",
    "x86_amx": "x86amx",
    "void": "isVoid",
    "metadata": "Metadata",
}
_TARGETS: Final = (
    "aarch64 amdgcn arm bpf dx hexagon loongarch mips nvvm ppc r600 riscv s390 spv ve wasm x86 xcore"
).split()
_ATTRIBUTES: Final[dict[str, AttributeList]] = {}


def is_target_specific(name: str) -> bool:
    """For a name that starts with `llvm.`. The table has none of these."""
    return name[5:].partition(".")[0] in _TARGETS


def mangle(type: Type) -> str:
    """A type as it stands in the name of an intrinsic."""
    if type.kind == types.POINTER:
        return f"p{type.address_space}"
    if type.identified:
        return f"s_{type.name}s"
    members = [mangle(member) for member in type.members]
    if type.kind == types.VECTOR:
        return f"{'nx' if type.scalable else ''}v{type.count}{members[0]}"
    if type.kind == types.ARRAY:
        return f"a{type.count}{members[0]}"
    if type.kind == types.STRUCT:
        return f"sl_{''.join(members)}s"
    if type.kind == types.TARGET:
        return "_".join(["t" + type.name, *members, *[str(number) for number in type.numbers]]) + "t"
    return _MANGLED.get(type.text, type.text)


def _slots(stem: str) -> list[list[str]]:
    """The words of the result and of each parameter. The last word of each is its type."""
    signature = ROWS[stem][0].replace("; ", ";").replace("captures(none)", "nocapture")
    result, _, parameters = signature[:-1].partition("(")
    return [slot.split() for slot in [result, *parameters.split(",")] if slot]


def type_patterns(stem: str) -> list[str]:
    """The type of the result and of each parameter, as the table writes them."""
    return [slot[-1] for slot in _slots(stem)]


def full_name(stem: str, signature: Type, layout: DataLayout) -> str | None:
    """The name of the intrinsic at this signature, or None if it cannot have it."""
    patterns = type_patterns(stem)
    variadic = patterns[-1] == "..."
    if variadic:
        patterns.pop()
    actual = [signature.result, *signature.members]
    if variadic != signature.variadic or len(patterns) != len(actual):
        return None
    if patterns[0].startswith("{"):
        fields = patterns[0][1:-1].split(";")
        if (
            actual[0].kind != types.STRUCT
            or actual[0].packed
            or actual[0].identified
            or len(fields) != len(actual[0].members)
        ):
            return None
        patterns = fields + patterns[1:]
        actual = actual[0].members + actual[1:]
    overloads: dict[str, Type] = {}
    for pattern, type in zip(patterns, actual, strict=True):
        if pattern[0].isupper() and pattern not in overloads:
            if not _is_of_class(type, pattern[0]):
                return None
            overloads[pattern] = type
    for pattern, type in zip(patterns, actual, strict=True):
        if _expected_text(pattern, overloads, layout) != type.text:
            return None
    return ".".join(["llvm", stem, *[mangle(type) for type in overloads.values()]])


def _is_of_class(type: Type, letter: str) -> bool:
    if letter == "I":
        return type.is_integer
    if letter == "F":
        return type.is_floating
    if letter == "P":
        return type.kind == types.POINTER
    return letter == "A" or type.is_vector


def _expected_text(pattern: str, overloads: dict[str, Type], layout: DataLayout) -> str:
    derivation, _, base = pattern.rpartition(":")
    if base not in overloads:
        return layout.byte_type.text if pattern == "byte" else pattern
    type = overloads[base]
    if derivation == "mask":
        return type.with_scalar(types.I1).text
    if derivation.startswith("part"):
        count, rest = divmod(type.count, int(derivation[4:]))
        return "" if rest else types.vector(type.element, count, type.scalable).text
    return type.scalar.text if derivation == "lane" else type.text


def _attribute(word: str) -> Attribute:
    if word.startswith("memory("):
        locations, _, access = word[7:-1].rpartition(":")
        reads = attribute_kinds.ANY_READ
        if locations:
            reads = sum([1 << 2 * attribute_kinds.LOCATION_NAMES.index(name) for name in locations.split("+")])
        return attribute_kinds.memory(reads * attribute_kinds.ACCESS_NAMES.index(access))
    if word == "nocapture":
        return Attribute("captures", "captures(none)")
    return attribute_kinds.plain("immarg" if word == "imm" else word)


def attributes(stem: str, signature: Type) -> AttributeList:
    """The attributes that every declaration of the intrinsic has, whatever its source says."""
    found = _ATTRIBUTES.get(stem)
    if found is None:
        sets = [AttributeSet([_attribute(word) for word in slot[:-1]]) for slot in _slots(stem)]
        found = AttributeList(AttributeSet([_attribute(word) for word in ROWS[stem][1].split()]), sets[0], sets[1:])
        _ATTRIBUTES[stem] = found
    if stem == "scmp" or stem == "ucmp":
        lane = signature.result.scalar
        return found.with_result(AttributeSet([attribute_kinds.value_range(lane, -1, 2)]))
    return found
