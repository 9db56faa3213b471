"""Attributes of functions, results and parameters. All three classes are immutable."""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import i64

from qedopt.domains.bits import mask, signed
from qedopt.ir.names import decimal_text, quote
from qedopt.ir.types import Type

# Each group is in the order that opt prints it.
PLAIN_NAMES: Final = (
    "allocalign allocptr alwaysinline builtin cold convergent coro_only_destroy_when_complete coro_elide_safe "
    "dead_on_return dead_on_unwind disable_sanitizer_instrumentation fn_ret_thunk_extern hot hybrid_patchable immarg "
    "inreg inlinehint jumptable minsize mustprogress naked nest noalias nobuiltin nocallback nocf_check "
    "nocreateundeforpoison nodivergencesource noduplicate noext nofree noimplicitfloat noinline nomerge noprofile "
    "norecurse noredzone noreturn nosanitize_bounds nosanitize_coverage nosync noundef nounwind nonlazybind nonnull "
    "null_pointer_is_valid optforfuzzing optdebug optsize optnone presplitcoroutine readnone readonly returned "
    "returns_twice signext safestack sanitize_address sanitize_alloc_token sanitize_hwaddress sanitize_memtag "
    "sanitize_memory sanitize_numerical_stability sanitize_realtime sanitize_realtime_blocking sanitize_thread "
    "sanitize_type shadowcallstack skipprofile speculatable speculative_load_hardening ssp sspreq sspstrong strictfp "
    "swiftasync swifterror swiftself willreturn writable writeonly zeroext"
).split()
TYPED_NAMES: Final = ["byref", "byval", "elementtype", "inalloca", "preallocated", "sret"]
VALUED_NAMES: Final = (
    "align allockind allocsize captures dereferenceable dereferenceable_or_null memory nofpclass alignstack uwtable "
    "vscale_range range initializes"
).split()
_RANKS: Final = {name: rank for rank, name in enumerate(PLAIN_NAMES + TYPED_NAMES + VALUED_NAMES)}

# The words of nofpclass. Wider classes first: that is how they are printed.
FP_CLASSES: Final = {
    "all": 1023,
    "nan": 3,
    "snan": 1,
    "qnan": 2,
    "inf": 516,
    "ninf": 4,
    "pinf": 512,
    "zero": 96,
    "nzero": 32,
    "pzero": 64,
    "sub": 144,
    "nsub": 16,
    "psub": 128,
    "norm": 264,
    "nnorm": 8,
    "pnorm": 256,
}

# The number of `memory(...)` has two bits, READ and WRITE, for each location.
READ: Final = 1
WRITE: Final = 2
ACCESS_NAMES: Final = ["none", "read", "write", "readwrite"]
LOCATION_NAMES: Final = ["argmem", "inaccessiblemem", "errnomem", "", "target_mem0", "target_mem1"]
ARGUMENT_MEMORY: Final = 0b11
INACCESSIBLE_MEMORY: Final = 0b11 << 2
ERRNO_MEMORY: Final = 0b11 << 4
OTHER_SHIFT: Final = 6
OTHER_MEMORY: Final = 0b11 << OTHER_SHIFT
ANY_READ: Final = 0b010101010101
ANY_WRITE: Final = ANY_READ << 1
ANY_MEMORY: Final = ANY_READ | ANY_WRITE


@final
class Attribute:
    """`text` is how it prints. A string attribute's name starts with a quote, to keep it apart from keywords."""

    def __init__(self, name: str, text: str, number: int = 0, type: Type | None = None) -> None:
        self.name = name
        self.text = text
        # For align, dereferenceable, memory and nofpclass (the mask of llvm.is.fpclass).
        self.number = number
        self.type = type
        # The unsigned bounds of range, and the arguments of allocsize and vscale_range.
        self.numbers: list[int] = []
        self.string = ""


CAPTURES_NONE: Final = Attribute("captures", "captures(none)", 0)


def plain(name: str) -> Attribute:
    return Attribute(name, name)


def numeric(name: str, number: int) -> Attribute:
    return Attribute(name, f"align {number}" if name == "align" else f"{name}({number})", number)


def value_range(type: Type, low: int, high: int) -> Attribute:
    """From `low` up to but without `high`, both wrapped to the type."""
    bounds = [low & mask(type.width), high & mask(type.width)]
    made = Attribute(
        "range", f"range({type.text} {', '.join([decimal_text(signed(b, type.width)) for b in bounds])})", 0, type
    )
    made.numbers = bounds
    return made


def string(key: str, value: str) -> Attribute:
    made = Attribute('"' + key, quote(key) + ("=" + quote(value) if value else ""))
    made.string = value
    return made


def memory(effects: int) -> Attribute:
    default = effects >> OTHER_SHIFT & 3
    parts = [ACCESS_NAMES[default]] if default or not effects else []
    for index, location in enumerate(LOCATION_NAMES):
        access = effects >> 2 * index & 3
        if access != default:
            parts.append(f"{location}: {ACCESS_NAMES[access]}")
    return Attribute("memory", f"memory({', '.join(parts)})", effects)


def _length_bit(name: str) -> i64:
    return i64(1) << (i64(len(name)) & 31)


def _order(attribute: Attribute) -> tuple[int, str]:
    return _RANKS.get(attribute.name, len(_RANKS)), attribute.name


@final
class AttributeSet:
    """The attributes in one position. Of two with the same name, the later wins."""

    def __init__(self, attributes: list[Attribute]) -> None:
        by_name = {attribute.name: attribute for attribute in attributes}
        items = sorted(by_name.values(), key=_order)
        # Most names that are asked for are absent, and their length tells so sooner than the dictionary.
        lengths: i64 = 0
        for name in by_name:
            lengths |= _length_bit(name)
        self._lengths = lengths
        self._by_name = by_name
        self.items = items
        self.text = " ".join([attribute.text for attribute in items])
        self.types = [attribute.type for attribute in items if attribute.type is not None]
        self.memory = by_name["memory"].number if "memory" in by_name else ANY_MEMORY
        self.nounwind = "nounwind" in by_name
        self.willreturn = "willreturn" in by_name
        # Belongs to the verifier: what it found in this set, or -1 before it has looked.
        self.traits = -1

    def has(self, name: str) -> bool:
        return self._lengths & _length_bit(name) != 0 and name in self._by_name

    def get(self, name: str) -> Attribute | None:
        return self._by_name.get(name) if self._lengths & _length_bit(name) else None

    def number(self, name: str) -> int:
        """The number that an attribute carries, or 0 if it is absent."""
        found = self.get(name)
        return 0 if found is None else found.number

    def string(self, key: str) -> str | None:
        found = self._by_name.get('"' + key)
        return None if found is None else found.string

    def with_attribute(self, attribute: Attribute) -> AttributeSet:
        return AttributeSet([*self.items, attribute])

    def without(self, names: list[str]) -> AttributeSet:
        kept = [attribute for attribute in self.items if attribute.name not in names]
        return self if len(kept) == len(self.items) else AttributeSet(kept)


EMPTY: Final = AttributeSet([])


@final
class AttributeList:
    """All the attributes of a function or a call. `parameters` may be shorter than the parameter list."""

    def __init__(self, function: AttributeSet, result: AttributeSet, parameters: list[AttributeSet]) -> None:
        self.function = function
        self.result = result
        self.parameters = parameters
        # The index of the parameter that is `returned`, or -1.
        self.returned = -1
        self.has_byval = False
        for index, parameter in enumerate(parameters):
            self.has_byval = self.has_byval or parameter.has("byval")
            if parameter.has("returned"):
                self.returned = index

    def parameter(self, index: int) -> AttributeSet:
        return self.parameters[index] if index < len(self.parameters) else EMPTY

    def with_function(self, function: AttributeSet) -> AttributeList:
        return AttributeList(function, self.result, self.parameters)

    def with_result(self, result: AttributeSet) -> AttributeList:
        return AttributeList(self.function, result, self.parameters)

    def with_parameter(self, index: int, attributes: AttributeSet) -> AttributeList:
        parameters = self.parameters + [EMPTY] * (index + 1 - len(self.parameters))
        parameters[index] = attributes
        return AttributeList(self.function, self.result, parameters)

    def same_as(self, other: AttributeList) -> bool:
        if self.function.text != other.function.text or self.result.text != other.result.text:
            return False
        for index in range(max(len(self.parameters), len(other.parameters))):
            if self.parameter(index).text != other.parameter(index).text:
                return False
        return True


NO_ATTRIBUTES: Final = AttributeList(EMPTY, EMPTY, [])
