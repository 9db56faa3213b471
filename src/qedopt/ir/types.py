"""Types. All but identified structs are uniqued, so compare them with `is`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final, NoReturn, final

from mypy_extensions import i32

from qedopt.ir.names import quote, spell
from qedopt.softfloat.formats import BFLOAT16, BINARY16, BINARY32, BINARY64, BINARY128, X87, Format

if TYPE_CHECKING:
    from qedopt.ir.constants import Constant, ConstantInt

INTEGER: Final = 0
FLOATING: Final = 1
POINTER: Final = 2
VECTOR: Final = 3
ARRAY: Final = 4
STRUCT: Final = 5
FUNCTION: Final = 6
TARGET: Final = 7
# void, label, metadata, token and x86_amx: each has one instance below.
SPECIAL: Final = 8

MAX_INTEGER_WIDTH: Final = 1 << 23
# Past these a type is oversized: one product of constants, or one mask of lanes, could take minutes.
MAX_OPTIMIZED_WIDTH: Final = 1 << 16
MAX_OPTIMIZED_LANES: Final = 1 << 16

_SCALABLE: Final = 1
_UNSIZED: Final = 2
_OPAQUE: Final = 4
# How many structs have been given a body.
_BODIES_SET: Final = [0]
_SIZED_TARGET_TYPES: Final = (
    "spirv.",
    "dx.",
    "aarch64.svcount",
    "riscv.vector.tuple",
    "amdgcn.named.barrier",
    "llvm.test.",
)


@final
class Type:
    """One class for every kind of type; `kind` says which attributes have a meaning."""

    def __init__(self, kind: int, text: str) -> None:
        self.kind: i32 = kind
        self.text = text
        # These five describe the type itself or, for a vector, its lanes.
        self.lane_kind: i32 = kind
        self.width = 0
        self.format: Format | None = None
        self.address_space = 0
        self.scalable = False
        # Elements of a vector (the minimum, if scalable) or of an array.
        self.count = 0
        # The element of a vector or an array, the fields of a struct, or the parameters of a function or target type.
        self.members: list[Type] = []
        self._inner: Type | None = None
        # An identified struct's name or number, or a target type's name.
        self.name = ""
        self.identified = False
        self.opaque = False
        self.packed = False
        self.variadic = False
        self.numbers: list[int] = []
        self.constants: dict[object, Constant] = {}
        # The commonest of those again, by value, to be found without hashing.
        self.small_integers: list[ConstantInt | None] = []
        # An identified struct that this type is or mentions. Types built from it are uniqued there, and die with it.
        self.anchor: Type | None = None
        self.derived: dict[object, Type] = {}
        self._known_facts = -1
        self._facts_age = 0
        # Belongs to the data layout that last measured the type.
        self.shape: object = None

    @property
    def scalar(self) -> Type:
        """The lane type of a vector, and any other type itself."""
        return self.element if self.kind == VECTOR else self

    @property
    def element(self) -> Type:
        """The element of a vector or an array."""
        assert self._inner is not None
        return self._inner

    @property
    def result(self) -> Type:
        """What a function type returns."""
        return self.element

    @property
    def is_integer(self) -> bool:
        """True for vectors of integers too; `kind == INTEGER` is the scalar test."""
        return self.lane_kind == INTEGER

    @property
    def is_floating(self) -> bool:
        return self.lane_kind == FLOATING

    @property
    def is_pointer(self) -> bool:
        return self.lane_kind == POINTER

    @property
    def is_boolean(self) -> bool:
        return self.lane_kind == INTEGER and self.width == 1

    @property
    def is_vector(self) -> bool:
        return self.kind == VECTOR

    @property
    def is_aggregate(self) -> bool:
        return self.kind == ARRAY or self.kind == STRUCT

    @property
    def length(self) -> int:
        """The number of fields or elements."""
        return len(self.members) if self.kind == STRUCT else self.count

    def member(self, index: int) -> Type:
        """The type of a field or an element."""
        return self.members[index] if self.kind == STRUCT else self.element

    def with_scalar(self, scalar: Type) -> Type:
        """The type with this one's shape and `scalar` in each lane."""
        return vector(scalar, self.count, self.scalable) if self.kind == VECTOR else scalar

    def contains_scalable(self) -> bool:
        """Is its size unknown until run time?"""
        return self._facts() & _SCALABLE != 0 if self.is_aggregate else self.scalable

    def is_sized(self) -> bool:
        if self.is_aggregate:
            return self._facts() & _UNSIZED == 0
        if self.kind == TARGET:
            return self.name.startswith(_SIZED_TARGET_TYPES)
        return self.kind <= VECTOR or self is X86_AMX

    def _facts(self) -> int:
        """Of an aggregate. Those of its parts are worked out first, and kept."""
        if self._has_facts():
            return self._known_facts
        pending = [(self, False)]
        while pending:
            part, is_ready = pending.pop()
            if is_ready:
                part._known_facts = part._facts_from_members()
            elif not part._has_facts():
                # Until its members are done. A struct that contains itself finds this.
                part._known_facts = _UNSIZED
                part._facts_age = _BODIES_SET[0]
                pending.append((part, True))
                pending += [(member, False) for member in part.members if member.is_aggregate]
        return self._known_facts

    def _has_facts(self) -> bool:
        """An opaque struct may get a body, which outdates the facts of all that holds it."""
        return self._known_facts >= 0 and (self._known_facts & _OPAQUE == 0 or self._facts_age == _BODIES_SET[0])

    def _facts_from_members(self) -> int:
        facts = _OPAQUE | _UNSIZED if self.opaque else 0
        for member in self.members:
            if member.is_aggregate:
                facts |= member._known_facts
            else:
                facts |= (0 if member.is_sized() else _UNSIZED) | (_SCALABLE if member.scalable else 0)
        if facts & _SCALABLE and self.kind == STRUCT:
            # It has a size only if its fields are scalable themselves, and all alike.
            first = self.members[0]
            if first.is_aggregate or self.members.count(first) < len(self.members):
                facts |= _UNSIZED
        return facts

    def set_body(self, fields: list[Type], packed: bool) -> None:
        self.members = fields
        self.packed = packed
        self.opaque = False
        _BODIES_SET[0] += 1

    def body_text(self) -> str:
        """A struct's fields, as they stand in its definition."""
        return "opaque" if self.opaque else _struct_text(self.members, self.packed)

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"<type {self.text}>"

    def __reduce__(self) -> NoReturn:
        raise TypeError("a type cannot be copied or pickled: use its text")


_UNIQUED: Final[dict[object, Type]] = {}
# Those made so far. There are hardly ever any, which spares a search for them.
OVERSIZED: Final[set[Type]] = set()


def _floating(text: str, width: int, format: Format | None) -> Type:
    made = Type(FLOATING, text)
    made.width = width
    made.format = format
    return made


def integer(width: int) -> Type:
    found = _UNIQUED.get(width)
    if found is None:
        found = Type(INTEGER, f"i{width}")
        found.width = width
        _UNIQUED[width] = found
        if width > MAX_OPTIMIZED_WIDTH:
            OVERSIZED.add(found)
    return found


def _unique(kind: int, text: str, members: list[Type], inner: Type | None) -> Type:
    anchor = None if inner is None else inner.anchor
    for member in members:
        if anchor is None:
            anchor = member.anchor
    table = _UNIQUED if anchor is None else anchor.derived
    found = table.get(text)
    if found is None:
        found = Type(kind, text)
        found.members = members.copy()
        found._inner = inner
        found.anchor = anchor
        table[text] = found
    return found


def pointer(address_space: int = 0) -> Type:
    made = _unique(POINTER, f"ptr addrspace({address_space})" if address_space else "ptr", [], None)
    made.address_space = address_space
    return made


def vector(lane: Type, count: int, scalable: bool = False) -> Type:
    made = _unique(VECTOR, f"<{'vscale x ' if scalable else ''}{count} x {lane.text}>", [lane], lane)
    made.lane_kind = lane.kind
    made.width = lane.width
    made.format = lane.format
    made.address_space = lane.address_space
    made.scalable = scalable
    made.count = count
    if count > MAX_OPTIMIZED_LANES or lane.width > MAX_OPTIMIZED_WIDTH:
        OVERSIZED.add(made)
    return made


def array(element: Type, count: int) -> Type:
    made = _unique(ARRAY, f"[{count} x {element.text}]", [element], element)
    made.count = count
    return made


def _struct_text(fields: list[Type], packed: bool) -> str:
    text = "{ " + ", ".join([field.text for field in fields]) + " }" if fields else "{}"
    return f"<{text}>" if packed else text


def struct(fields: list[Type], packed: bool = False) -> Type:
    """A literal struct."""
    made = _unique(STRUCT, _struct_text(fields, packed), fields, None)
    made.packed = packed
    return made


def identified_struct(name: str, numbered: bool = False) -> Type:
    """A new struct with an identity of its own, opaque until `set_body`."""
    made = Type(STRUCT, "%" + (name if numbered else spell(name)))
    made.name = name
    made.identified = True
    made.opaque = True
    made.anchor = made
    return made


def function(result: Type, parameters: list[Type], variadic: bool = False) -> Type:
    texts = [parameter.text for parameter in parameters]
    if variadic:
        texts.append("...")
    made = _unique(FUNCTION, f"{result.text} ({', '.join(texts)})", parameters, result)
    made.variadic = variadic
    return made


def target(name: str, parameters: list[Type], numbers: list[int]) -> Type:
    texts = [quote(name)] + [parameter.text for parameter in parameters] + [str(number) for number in numbers]
    made = _unique(TARGET, f"target({', '.join(texts)})", parameters, None)
    made.name = name
    made.numbers = numbers
    made.scalable = name in ("aarch64.svcount", "riscv.vector.tuple")
    return made


VOID: Final = Type(SPECIAL, "void")
LABEL: Final = Type(SPECIAL, "label")
METADATA: Final = Type(SPECIAL, "metadata")
TOKEN: Final = Type(SPECIAL, "token")
X86_AMX: Final = Type(SPECIAL, "x86_amx")
HALF: Final = _floating("half", 16, BINARY16)
BFLOAT: Final = _floating("bfloat", 16, BFLOAT16)
FLOAT: Final = _floating("float", 32, BINARY32)
DOUBLE: Final = _floating("double", 64, BINARY64)
X86_FP80: Final = _floating("x86_fp80", 80, X87)
FP128: Final = _floating("fp128", 128, BINARY128)
# A pair of doubles is no IEEE format, so it has none and is never folded.
PPC_FP128: Final = _floating("ppc_fp128", 128, None)
I1: Final = integer(1)
I8: Final = integer(8)
I16: Final = integer(16)
I32: Final = integer(32)
I64: Final = integer(64)
PTR: Final = pointer(0)

FLOATING_TYPES: Final = [HALF, BFLOAT, FLOAT, DOUBLE, X86_FP80, FP128, PPC_FP128]
BY_KEYWORD: Final = {named.text: named for named in [VOID, LABEL, METADATA, TOKEN, X86_AMX, PTR, *FLOATING_TYPES]}


def is_token_like(type: Type) -> bool:
    """A token or a DirectX handle: no phi can hold it, and only an intrinsic can take or return it."""
    if type.kind == TARGET:
        return type.name.startswith("dx.") and type.name != "dx.Padding"
    return type is TOKEN
