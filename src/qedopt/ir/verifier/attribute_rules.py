"""Rules of attributes: where each may stand, on which types, and beside which others.

What a set demands is worked out once and kept in its `traits`, so each further use costs a few bit tests.
"""

from __future__ import annotations

from typing import Final

from qedopt.ir import attributes as attribute_kinds
from qedopt.ir import types
from qedopt.ir.attributes import Attribute, AttributeList, AttributeSet
from qedopt.ir.layout import DataLayout
from qedopt.ir.types import Type
from qedopt.ir.verifier.faults import fault, require
from qedopt.ir.verifier.memory import MAX_ALIGNMENT
from qedopt.ir.verifier.operations import is_made_of_floats

_NOT_ON_FUNCTION: Final = 1 << 0
_NOT_ON_PARAMETER: Final = 1 << 1
_NOT_ON_RESULT: Final = 1 << 2
_NEEDS_INTEGER: Final = 1 << 3
_NEEDS_POINTER: Final = 1 << 4
_NEEDS_POINTERS: Final = 1 << 5
_NEEDS_FLOATS: Final = 1 << 6
_NEEDS_VALUE: Final = 1 << 7
_RANGE: Final = 1 << 8
_IN_MEMORY: Final = 1 << 9
_NEEDS: Final = _NEEDS_INTEGER | _NEEDS_POINTER | _NEEDS_POINTERS | _NEEDS_FLOATS | _NEEDS_VALUE
IMMARG: Final = 1 << 10
ELEMENTTYPE: Final = 1 << 11
SPECULATABLE: Final = 1 << 12
_WRITABLE: Final = 1 << 13
_ALLOCSIZE: Final = 1 << 14
# At most one parameter has each of these.
SRET: Final = 1 << 15
RETURNED: Final = 1 << 16
INALLOCA: Final = 1 << 17
SWIFTERROR: Final = 1 << 18
_NEST: Final = 1 << 19
_SWIFTSELF: Final = 1 << 20
_SWIFTASYNC: Final = 1 << 21
# A string attribute with a value that it cannot have on a function. Elsewhere it means nothing.
_BAD_STRING: Final = 1 << 22
_ONCE: Final = SRET | RETURNED | INALLOCA | SWIFTERROR | _NEST | _SWIFTSELF | _SWIFTASYNC

_ON_VALUE: Final = _NOT_ON_FUNCTION
_ON_PARAMETER: Final = _NOT_ON_FUNCTION | _NOT_ON_RESULT
_ON_POINTER_PARAMETER: Final = _ON_PARAMETER | _NEEDS_POINTER
_ON_FUNCTION: Final = _NOT_ON_PARAMETER | _NOT_ON_RESULT
# A keyword that is not here belongs on a function.
_TRAITS: Final = {
    "align": _ON_VALUE | _NEEDS_POINTERS,
    "alignstack": 0,
    "allocalign": _ON_PARAMETER | _NEEDS_INTEGER,
    "allocptr": _ON_POINTER_PARAMETER,
    "allocsize": _ON_FUNCTION | _ALLOCSIZE,
    "byref": _ON_POINTER_PARAMETER | _IN_MEMORY,
    "byval": _ON_POINTER_PARAMETER | _IN_MEMORY,
    "captures": _ON_POINTER_PARAMETER,
    "dead_on_return": _ON_POINTER_PARAMETER,
    "dead_on_unwind": _ON_POINTER_PARAMETER,
    "dereferenceable": _ON_VALUE | _NEEDS_POINTER,
    "dereferenceable_or_null": _ON_VALUE | _NEEDS_POINTER,
    "elementtype": _ON_POINTER_PARAMETER | ELEMENTTYPE,
    "immarg": _ON_PARAMETER | IMMARG,
    "inalloca": _ON_POINTER_PARAMETER | _IN_MEMORY | INALLOCA,
    "initializes": _ON_POINTER_PARAMETER,
    "inreg": _ON_VALUE,
    "nest": _ON_POINTER_PARAMETER | _NEST,
    "noalias": _ON_VALUE | _NEEDS_POINTER,
    "noext": _ON_VALUE,
    "nofpclass": _ON_VALUE | _NEEDS_FLOATS,
    "nofree": _NOT_ON_RESULT,
    "nonnull": _ON_VALUE | _NEEDS_POINTER,
    "noundef": _ON_VALUE | _NEEDS_VALUE,
    "preallocated": _NOT_ON_RESULT | _NEEDS_POINTER | _IN_MEMORY,
    "range": _ON_VALUE | _RANGE,
    "readnone": _ON_POINTER_PARAMETER,
    "readonly": _ON_POINTER_PARAMETER,
    "returned": _ON_PARAMETER | RETURNED,
    "signext": _ON_VALUE | _NEEDS_INTEGER,
    "speculatable": _ON_FUNCTION | SPECULATABLE,
    "sret": _ON_POINTER_PARAMETER | SRET,
    "swiftasync": _ON_PARAMETER | _SWIFTASYNC,
    "swifterror": _ON_POINTER_PARAMETER | SWIFTERROR,
    "swiftself": _ON_PARAMETER | _SWIFTSELF,
    "writable": _ON_POINTER_PARAMETER | _WRITABLE,
    "writeonly": _ON_PARAMETER,
    "zeroext": _ON_VALUE | _NEEDS_INTEGER,
}
# A set has at most one attribute of each line. A leading quote marks a string attribute.
_EXCLUSIVE: Final = [
    "byval inalloca preallocated nest byref sret",
    "byval inalloca preallocated nest byref inreg",
    "readnone readonly writeonly",
    "readnone readonly writable",
    "inalloca readonly",
    "sret returned",
    "zeroext signext",
    "noinline alwaysinline",
    "optnone optsize optdebug",
    "optnone minsize optdebug",
    "sanitize_realtime sanitize_realtime_blocking",
    '"aarch64_pstate_sm_enabled "aarch64_pstate_sm_compatible',
    '"aarch64_new_za "aarch64_in_za "aarch64_out_za "aarch64_inout_za "aarch64_preserves_za "aarch64_za_state_agnostic',
    '"aarch64_new_zt0 "aarch64_in_zt0 "aarch64_out_zt0 "aarch64_inout_zt0 "aarch64_preserves_zt0',
]
_EXCLUSIVE_NAMES: Final = [line.split() for line in _EXCLUSIVE]
_SWITCHES: Final = (
    "branch-target-enforcement branch-protection-pauth-lr guarded-control-stack loader-replaceable "
    "less-precise-fpmad no-infs-fp-math no-inline-line-tables no-jump-tables no-nans-fp-math "
    "no-signed-zeros-fp-math profile-sample-accurate use-sample-profile"
).split()
_COUNTS: Final = ["patchable-function-prefix", "patchable-function-entry", "warn-stack-size"]
_CHOICES: Final = {
    "frame-pointer": ["all", "non-leaf", "non-leaf-no-reserve", "none", "reserved"],
    "sign-return-address": ["none", "all", "non-leaf"],
    "sign-return-address-key": ["a_key", "b_key"],
}
_DENORMAL_MODES: Final = ["", "ieee", "preserve-sign", "positive-zero", "dynamic"]


def traits(attributes: AttributeSet) -> int:
    """The bits above for a set, which is checked in itself on the first call."""
    if attributes.traits < 0:
        found = 0
        for attribute in attributes.items:
            if attribute.name.startswith('"'):
                if not _is_valid_string(attribute.name[1:], attribute.string):
                    require(attribute.name[1:] not in _SWITCHES, _string_fault(attribute))
                    found |= _BAD_STRING
            else:
                found |= _TRAITS.get(attribute.name, _ON_FUNCTION)
        _check_company(attributes)
        _check_numbers(attributes)
        attributes.traits = found
    return attributes.traits


def _string_fault(attribute: Attribute) -> str:
    return f'the attribute {attribute.name}" cannot have the value "{attribute.string}"'


def _is_valid_string(key: str, value: str) -> bool:
    if key in _SWITCHES:
        fits = value in ("", "true", "false")
    elif key in _COUNTS:
        digits = value.lstrip("0") or "0"
        fits = value.isascii() and value.isdigit() and len(digits) < 20 and int(digits) < 1 << 32
    elif key == "denormal-fp-math" or key == "denormal-fp-math-f32":
        result_mode, _, operand_mode = value.partition(",")
        fits = result_mode in _DENORMAL_MODES and operand_mode in _DENORMAL_MODES
    elif key == "alloc-variant-zeroed" or key == "patchable-function-entry-section":
        fits = value != ""
    else:
        fits = key not in _CHOICES or value in _CHOICES[key]
    return fits


def _check_company(attributes: AttributeSet) -> None:
    if attributes.has("optnone"):
        require(attributes.has("noinline"), "optnone needs noinline")
    if len(attributes.items) < 2:
        return
    for names in _EXCLUSIVE_NAMES:
        present = [name.lstrip('"') for name in names if attributes.has(name)]
        if len(present) > 1:
            raise fault(f"the attributes {present[0]} and {present[1]} exclude each other")
    if attributes.has("immarg"):
        require(len(attributes.items) == 2 and attributes.has("range"), "only range may stand beside immarg")


def _check_numbers(attributes: AttributeSet) -> None:
    require(attributes.number("align") <= MAX_ALIGNMENT, "an alignment can be at most 2^32")
    scale = attributes.get("vscale_range")
    if scale is not None:
        least = scale.numbers[0]
        most = scale.numbers[-1]
        require(least > 0 and (most == 0 or least <= most), "vscale_range must not be empty or start at 0")
        require(least & (least - 1) == 0 and most & (most - 1) == 0, "the bounds of vscale_range are powers of two")
    kind = attributes.get("allockind")
    if kind is not None:
        words = kind.text.split('"')[1].split(",")
        actions = [word for word in words if word in ("alloc", "realloc", "free")]
        require(len(actions) == 1, "allockind needs exactly one of alloc, realloc and free")
        require("free" not in words or len(words) == 1, "allockind(free) takes no modifiers")
        require("zeroed" not in words or "uninitialized" not in words, "memory cannot be zeroed and uninitialized")


def _culprit(attributes: AttributeSet, bits: int) -> str:
    for attribute in attributes.items:
        if not attribute.name.startswith('"') and _TRAITS.get(attribute.name, _ON_FUNCTION) & bits:
            return attribute.name
    return ""


def _function_fault(attributes: AttributeSet) -> str:
    for attribute in attributes.items:
        if attribute.name.startswith('"') and not _is_valid_string(attribute.name[1:], attribute.string):
            return _string_fault(attribute)
    return f"the attribute {_culprit(attributes, _NOT_ON_FUNCTION)} cannot stand on a function"


def stands_on_parameters(name: str) -> bool:
    return _TRAITS.get(name, _ON_FUNCTION) & _NOT_ON_PARAMETER == 0


def _unmet_needs(type: Type) -> int:
    if type.kind == types.POINTER:
        return _NEEDS_INTEGER | _NEEDS_FLOATS
    if type.kind == types.INTEGER:
        return _NEEDS_POINTER | _NEEDS_POINTERS | _NEEDS_FLOATS
    if type is types.VOID:
        return _NEEDS
    met = _NEEDS_POINTERS if type.is_pointer else _NEEDS_FLOATS if is_made_of_floats(type) else 0
    return _NEEDS & ~(met | _NEEDS_VALUE)


def _check_on_value(attributes: AttributeSet, type: Type, misplaced: int, layout: DataLayout) -> int:
    found = traits(attributes)
    if found & misplaced:
        place = "a result" if misplaced == _NOT_ON_RESULT else "a parameter"
        raise fault(f"the attribute {_culprit(attributes, misplaced)} cannot stand on {place}")
    if found & _unmet_needs(type):
        raise fault(f"the attribute {_culprit(attributes, _unmet_needs(type))} does not apply to {type.text}")
    if found & _RANGE:
        bounds = attributes.get("range")
        require(bounds is not None and bounds.type is type.scalar, "a range must have the type of its value")
    if found & _IN_MEMORY:
        for pointee in attributes.types:
            require(pointee.is_sized(), "an argument that is passed in memory must have a size")
            require(layout.size(pointee) < 1 << 32, "an argument that is passed in memory must be under 2^32 bytes")
    return found


def check_parameter(attributes: AttributeSet, type: Type, layout: DataLayout) -> int:
    """Returns the set's traits."""
    return _check_on_value(attributes, type, _NOT_ON_PARAMETER, layout)


def check_attributes(attributes: AttributeList, signature: Type, layout: DataLayout) -> int:
    """Those of a function or a call, variadic arguments aside. Returns the traits of all the parameters together."""
    whole = traits(attributes.function)
    if whole & (_NOT_ON_FUNCTION | _BAD_STRING):
        raise fault(_function_fault(attributes.function))
    _check_on_value(attributes.result, signature.result, _NOT_ON_RESULT, layout)
    parameters = signature.members
    seen = 0
    for index in range(min(len(parameters), len(attributes.parameters))):
        found = check_parameter(attributes.parameters[index], parameters[index], layout)
        if found & _ONCE:
            check_role(attributes.parameters[index], seen, parameters[index], signature)
            require(found & SRET == 0 or index < 2, "only the first or second parameter can be sret")
            require(found & INALLOCA == 0 or index == len(parameters) - 1, "only the last parameter can be inalloca")
        seen |= found
    if seen & _WRITABLE:
        writes = attributes.function.memory & attribute_kinds.ARGUMENT_MEMORY & attribute_kinds.ANY_WRITE
        require(writes != 0, "a writable parameter needs a function that may write to its arguments")
    size = attributes.function.get("allocsize") if whole & _ALLOCSIZE else None
    if size is not None:
        for index in size.numbers:
            fits = index < len(parameters) and parameters[index].kind == types.INTEGER
            require(fits, "allocsize must name integer parameters")
    return seen


def check_role(attributes: AttributeSet, seen: int, type: Type, signature: Type) -> None:
    """The attributes that only one parameter may have. `seen` holds the traits of those before it."""
    repeated = attributes.traits & seen & _ONCE
    if repeated:
        raise fault(f"only one parameter can be {_culprit(attributes, repeated)}")
    if attributes.traits & RETURNED:
        result = signature.result
        is_alike = type.is_vector and result.is_vector and type.count * type.width == result.count * result.width
        is_alike = is_alike and type.scalable == result.scalable
        require(type is result or is_alike, "a returned parameter must have the type of the result")
