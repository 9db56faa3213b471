"""The data layout: sizes, alignments and offsets, all counted in bytes of `byte_width` bits."""

from __future__ import annotations

from typing import Final, final

from librt.vecs import vec

from qedopt.domains.bits import wrap
from qedopt.ir import types
from qedopt.ir.constants import ConstantInt
from qedopt.ir.types import Type
from qedopt.ir.values import Value

_DEFAULTS: Final = "i8:8-i16:16-i32:32-i64:32:64-f16:16-f32:32-f64:64-f128:128-v64:64-v128:128-p:64:64-a:0:64"


def align_up(offset: int, alignment: int) -> int:
    return (offset + alignment - 1) // alignment * alignment


def common_alignment(alignment: int, offset: int) -> int:
    """The alignment of an address `offset` bytes from one that has `alignment`."""
    both = alignment | offset
    return both & -both


def _power_of_two_ceiling(number: int) -> int:
    return 1 << max(0, number - 1).bit_length()


@final
class _Shape:
    """A sized type's place in memory. For a scalable type, it is that at vscale 1."""

    def __init__(self, bits: int, store_size: int, align: int, preferred_align: int, offsets: list[int]) -> None:
        self.bits = bits
        self.store_size = store_size
        self.size = align_up(store_size, align)
        self.align = align
        self.preferred_align = preferred_align
        self.offsets = offsets
        self.owner: object = None


@final
class DataLayout:
    """Raises ValueError for a malformed string."""

    def __init__(self, text: str) -> None:
        self.text = text
        # Stands for this layout in its shapes, without keeping it alive.
        self._identity = object()
        self.big_endian = False
        self.byte_width = 8
        self.alloca_address_space = 0
        self.program_address_space = 0
        self.globals_address_space = 0
        self.native_widths: list[int] = []
        self.non_integral_address_spaces: list[int] = []
        # In bits: (ABI, preferred) alignment by width, and (width, index width, ABI, preferred) by address space.
        self._alignments: dict[str, dict[int, tuple[int, int]]] = {"i": {}, "f": {}, "v": {}, "a": {}}
        self._pointers: dict[int, tuple[int, int, int, int]] = {}
        self._shapes: dict[Type, _Shape] = {}
        for item in _DEFAULTS.split("-"):
            self._read(item)
        for item in text.split("-") if text else []:
            self._read(item)
        self.byte_type = types.integer(self.byte_width)
        # Those of the default address space, which nearly every question is about.
        self._pointer_width = self._pointers[0][0]
        self._index_type = types.integer(self._pointers[0][1])

    def _read(self, item: str) -> None:
        letter = item[:1]
        if item == "e" or item == "E":
            self.big_endian = item == "E"
        elif item.startswith("ni:"):
            self.non_integral_address_spaces += _numbers(item[3:], item, 1, len(item))
        elif item.startswith("b:"):
            self.byte_width = _numbers(item[2:], item, 1, 1)[0]
            if self.byte_width < 8:
                raise ValueError("a byte must have at least 8 bits")
        elif letter == "n":
            self.native_widths = _numbers(item[1:], item, 1, len(item))
        elif letter == "A":
            self.alloca_address_space = _numbers(item[1:], item, 1, 1)[0]
        elif letter == "P":
            self.program_address_space = _numbers(item[1:], item, 1, 1)[0]
        elif letter == "G":
            self.globals_address_space = _numbers(item[1:], item, 1, 1)[0]
        elif letter == "p":
            self._read_pointer(item)
        elif letter in self._alignments:
            numbers = _numbers("0" + item[1:], item, 2, 3)
            if (numbers[0] == 0) != (letter == "a") or numbers[-1] < numbers[1]:
                raise ValueError(f"'{item}' has a bad size or alignment")
            self._alignments[letter][numbers[0]] = (numbers[1], numbers[-1])
        elif letter not in ("S", "F", "m", "s"):
            raise ValueError(f"unknown specifier '{item}'")

    def _read_pointer(self, item: str) -> None:
        head, _, rest = item[1:].partition(":")
        head = head.partition("(")[0]
        digits = head.lstrip("ue")
        numbers = _numbers(f"0{digits}:{rest}", item, 3, 5)
        width = numbers[1]
        index_width = numbers[4] if len(numbers) > 4 else width
        if not 0 < index_width <= width or not numbers[2]:
            raise ValueError(f"'{item}' has a bad size or alignment")
        if digits != head:
            self.non_integral_address_spaces.append(numbers[0])
        self._pointers[numbers[0]] = (width, index_width, numbers[2], numbers[3 if len(numbers) > 3 else 2])

    def _pointer(self, address_space: int) -> tuple[int, int, int, int]:
        return self._pointers[address_space if address_space in self._pointers else 0]

    def pointer_width(self, address_space: int = 0) -> int:
        return self._pointer(address_space)[0] if address_space else self._pointer_width

    def index_width(self, address_space: int = 0) -> int:
        return self._pointer(address_space)[1] if address_space else self._index_type.width

    def index_type(self, pointer: Type) -> Type:
        """The integer type of offsets from a pointer, or the vector of them for a vector of pointers."""
        if pointer is types.PTR:
            return self._index_type
        return pointer.with_scalar(types.integer(self.index_width(pointer.address_space)))

    def is_non_integral(self, type: Type) -> bool:
        return type.is_pointer and type.address_space in self.non_integral_address_spaces

    def is_native_width(self, width: int) -> bool:
        for native in self.native_widths:
            if native == width:
                return True
        return False

    def bit_size(self, type: Type) -> int:
        return self._shape(type).bits

    def store_size(self, type: Type) -> int:
        """The bytes that a store writes."""
        return self._shape(type).store_size

    def size(self, type: Type) -> int:
        """The distance between neighbours in an array: the store size with its padding."""
        return self._shape(type).size

    def align(self, type: Type) -> int:
        return self._shape(type).align

    def preferred_align(self, type: Type) -> int:
        return self._shape(type).preferred_align

    def field_offsets(self, struct: Type) -> list[int]:
        return self._shape(struct).offsets

    def stride(self, sequence: Type) -> int:
        """The distance between the elements of an array, or the lanes of a vector, which have no padding."""
        return self.store_size(sequence.element) if sequence.is_vector else self.size(sequence.element)

    def member_offset(self, type: Type, index: int) -> int:
        """The offset of a field or an element."""
        return self._shape(type).offsets[index] if type.kind == types.STRUCT else index * self.stride(type)

    def constant_offset(self, element_type: Type, operands: vec[Value]) -> int | None:
        """The signed offset that a getelementptr with these operands adds, if its indices are constant."""
        offset = 0
        type = element_type
        for position in range(1, len(operands)):
            index = operands[position]
            if not isinstance(index, ConstantInt):
                return None
            if position > 1 and type.kind == types.STRUCT:
                if index.value and type.members[0].scalable:
                    return None
                offset += self._shape(type).offsets[index.value]
                type = type.members[index.value]
                continue
            outer = type
            if position > 1:
                type = type.element
            if index.value:
                if type.contains_scalable():
                    return None
                offset += index.signed * (self.stride(outer) if position > 1 else self.size(type))
        width = self.index_width(operands[0].type.address_space)
        return wrap(offset, width)

    def _shape(self, type: Type) -> _Shape:
        found = type.shape
        if not isinstance(found, _Shape) or found.owner is not self._identity:
            found = self._find_shape(type)
            found.owner = self._identity
            type.shape = found
        return found

    def _find_shape(self, type: Type) -> _Shape:
        found = self._shapes.get(type)
        if found is not None:
            return found
        # Members first, with a stack: named structs can nest deeper than the machine's stack allows.
        pending = [type]
        while pending:
            top = pending[-1]
            missing = [member for member in top.members if member not in self._shapes] if top.is_aggregate else []
            if missing:
                pending.extend(missing)
            else:
                self._shapes[pending.pop()] = self._measure(top)
        return self._shapes[type]

    def _measure(self, type: Type) -> _Shape:
        if type.kind == types.STRUCT:
            return self._measure_struct(type)
        if type.kind == types.ARRAY:
            element = self._shape(type.element)
            size = element.size * type.count
            return _Shape(size * self.byte_width, size, element.align, element.preferred_align, [])
        if type.kind == types.VECTOR:
            bits = self.bit_size(type.element) * type.count
            return self._scalar_shape(bits, self._alignments["v"].get(bits))
        if type.kind == types.FLOATING:
            return self._scalar_shape(type.width, self._alignments["f"].get(type.width))
        if type.kind == types.INTEGER:
            listed = self._alignments["i"]
            wide_enough = [width for width in listed if width >= type.width]
            align, preferred = listed[min(wide_enough) if wide_enough else max(listed)]
            # Bytes lie side by side whatever their width, though the next listed integer may be aligned to more.
            return self._scalar_shape(type.width, (type.width if type.width == self.byte_width else align, preferred))
        if type is types.X86_AMX:
            return self._scalar_shape(8192, (512, 512))
        if type.kind == types.TARGET:
            return self._shape(_stand_in(type))
        width, _, align, preferred = self._pointer(type.address_space)
        return self._scalar_shape(width, (align, preferred))

    def _bytes(self, bits: int) -> int:
        return (bits + self.byte_width - 1) // self.byte_width

    def _scalar_shape(self, bits: int, alignments: tuple[int, int] | None) -> _Shape:
        align, preferred = (bits, bits) if alignments is None else alignments
        return _Shape(
            bits,
            self._bytes(bits),
            _power_of_two_ceiling(self._bytes(align)),
            _power_of_two_ceiling(self._bytes(preferred)),
            [],
        )

    def _measure_struct(self, type: Type) -> _Shape:
        offsets: list[int] = []
        size = 0
        align = 1
        for member in type.members:
            shape = self._shape(member)
            if not type.packed:
                size = align_up(size, shape.align)
                align = max(align, shape.align)
            offsets.append(size)
            size += shape.size
        size = align_up(size, align)
        least, preferred = self._alignments["a"][0]
        if not type.packed:
            align = max(align, self._bytes(least))
        return _Shape(size * self.byte_width, size, align, max(align, self._bytes(preferred)), offsets)

    def __reduce__(self) -> tuple[object, tuple[str]]:
        return DataLayout, (self.text,)

    def __repr__(self) -> str:
        return f"<DataLayout {self.text!r}>"

    def __str__(self) -> str:
        return self.text


def _stand_in(target: Type) -> Type:
    """The type that a target type is laid out as. Most are handles."""
    name = target.name
    numbers = target.numbers
    if name == "aarch64.svcount":
        return types.vector(types.I1, 16, True)
    if name == "riscv.vector.tuple" and target.members and numbers:
        return types.vector(types.I8, max(target.members[0].count, 8) * max(numbers[0], 1), True)
    if name == "amdgcn.named.barrier":
        return types.vector(types.I32, 4)
    if name in ("dx.Padding", "spirv.Padding") and numbers:
        return types.array(types.I8, numbers[0])
    if name == "spirv.Type" and len(numbers) > 2 and numbers[1] and 0 < numbers[2] <= types.MAX_INTEGER_WIDTH:
        # After its opcode, it has a size in octets and an alignment in bits.
        return types.array(types.integer(numbers[2]), numbers[1] * 8 // numbers[2])
    return types.I32 if name in ("spirv.Type", "llvm.test.vectorelement") else types.PTR


def _numbers(text: str, item: str, fewest: int, most: int) -> list[int]:
    parts = text.split(":")
    well_formed = all(part.isascii() and part.isdigit() and len(part) < 10 and int(part) < 1 << 24 for part in parts)
    if not well_formed or not fewest <= len(parts) <= most:
        raise ValueError(f"malformed specifier '{item}'")
    return [int(part) for part in parts]
