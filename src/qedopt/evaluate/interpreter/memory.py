"""Memory: objects made of bytes, pointers that know their object, and the rules for an access."""

from __future__ import annotations

from collections.abc import Callable
from typing import Final, final

from qedopt.domains.bits import mask, number_text
from qedopt.evaluate import representation
from qedopt.evaluate.interpreter.outcome import undefined, unsupported
from qedopt.evaluate.representation import POISON, Partial, elements, has_addressable_members
from qedopt.ir import types
from qedopt.ir.attributes import READ, WRITE
from qedopt.ir.layout import DataLayout, align_up
from qedopt.ir.types import Type
from qedopt.ir.values import Value

# The kinds of object. The caller's own are inputs: where they lie is no choice of the interpreter's.
CALLERS: Final = "caller's"
GLOBAL: Final = "global"
STACK: Final = "stack"
HEAP: Final = "heap"

_FIRST_ADDRESS: Final = 64
# What a `noalias` argument has seen of a byte.
_THROUGH_IT: Final = 1
_AROUND_IT: Final = 2
_CHANGED: Final = 4


@final
class Allocation:
    """An object. A byte that was never written comes from `source`, or is `filling` if there is none."""

    def __init__(self, kind: str, address: int, size: int, align: int, filling: object) -> None:
        self.kind = kind
        self.address = address
        self.size = size
        self.align = align
        self.filling = filling
        self.source: Callable[[int], object] | None = None
        # The bytes that were written, by offset.
        self.written: dict[int, object] = {}
        self._initial: dict[int, object] = {}
        # The global, block, alloca or call that it comes from.
        self.origin: Value | None = None
        # Objects are numbered in the order of their making. Globals were there from the start.
        self.serial = 0
        self.is_read_only = False
        self.is_freed = False
        # A stack object outside its `llvm.lifetime` markers.
        self.is_dormant = False
        self.is_exposed = False
        self.exclusive_loans: list[Loan] = []

    def byte(self, offset: int) -> object:
        found = self.written.get(offset)
        if found is not None:
            return found
        source = self.source
        if source is None:
            return self.filling
        if offset not in self._initial:
            self._initial[offset] = source(offset)
        return self._initial[offset]

    def describe(self) -> str:
        origin = self.origin
        name = "" if origin is None or not origin.name else (" @" if origin.is_constant else " %") + origin.name
        return f"the {self.kind} object{name}"


@final
class Loan:
    """What a parameter's attributes forbid, while its call lasts, to the pointers based on it."""

    def __init__(self, forbidden: int, outer: Loan | None) -> None:
        self.forbidden = forbidden
        self.outer = outer
        self.is_active = True
        self.seen: dict[int, int] = {}


@final
class Scope:
    """A running call whose `memory(...)` attribute limits what it does to the objects older than itself."""

    def __init__(self, serial: int, anywhere: int, through_arguments: int, arguments: list[Allocation | None]) -> None:
        self.serial = serial
        self.anywhere = anywhere
        self.through_arguments = through_arguments
        self.arguments = arguments


@final
class Pointer:
    """An address, and the object that it may reach. With no object, it may reach any whose address is known."""

    def __init__(self, address: int, allocation: Allocation | None, loan: Loan | None = None) -> None:
        self.address = address
        self.allocation = allocation
        self.loan = loan

    def moved(self, offset: int) -> Pointer:
        return Pointer(self.address + offset, self.allocation, self.loan)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Pointer) and self.address == other.address and self.allocation is other.allocation

    def __repr__(self) -> str:
        allocation = self.allocation
        if allocation is None or allocation is NO_OBJECT:
            return f"{self.address:#x}" if self.address else "null"
        return f"{allocation.describe()} at offset {self.address - allocation.address}"


@final
class PointerByte:
    """The byte at `index` of a stored pointer."""

    def __init__(self, pointer: Pointer, index: int, type: Type) -> None:
        self.pointer = pointer
        self.index = index
        self.type = type

    def __eq__(self, other: object) -> bool:
        return isinstance(other, PointerByte) and self.pointer == other.pointer and self.index == other.index


NO_OBJECT: Final = Allocation(CALLERS, 0, 0, 1, POISON)
NULL: Final = Pointer(0, NO_OBJECT)


@final
class Memory:
    def __init__(self, layout: DataLayout) -> None:
        self.layout = layout
        self.undef_byte = Partial(0, mask(layout.byte_width))
        # The globals and blocks that have an address so far. A caller may put its own objects here before a run.
        self.globals: dict[Value, Pointer] = {}
        self.null_is_valid = False
        # Has anything depended on where the interpreter put an object?
        self.placement_was_seen = False
        self.scopes: list[Scope] = []
        self.count = 0
        self._exposed: list[Allocation] = []
        self._next_address = _FIRST_ADDRESS

    def allocate(self, size: int, align: int = 1, address: int | None = None, kind: str = CALLERS) -> Pointer:
        """A new object of undef bytes. A caller may give an address, and must then keep its objects apart."""
        if address is None:
            address = self._free_address(size, align)
        allocation = Allocation(kind, address, size, align, self.undef_byte)
        self.count += 1
        allocation.serial = 0 if kind == GLOBAL else self.count
        if kind == CALLERS:
            self.expose(allocation)
        return Pointer(address, allocation)

    def _free_address(self, size: int, align: int) -> int:
        address = align_up(self._next_address, align)
        clashes = True
        while clashes:
            clashes = False
            for other in self._exposed:
                if other.kind != CALLERS:
                    break
                if address <= other.address + other.size and other.address <= address + size:
                    address = align_up(other.address + other.size + 1, align)
                    clashes = True
        self._next_address = address + size + 1
        if self._next_address >> self.layout.index_width():
            raise unsupported("the address space is full")
        return address

    def expose(self, allocation: Allocation) -> None:
        """Note that the program knows where an object lies."""
        if allocation.kind != CALLERS:
            self.placement_was_seen = True
        if not allocation.is_exposed and allocation is not NO_OBJECT:
            allocation.is_exposed = True
            # The caller's objects stay in front.
            self._exposed.insert(0 if allocation.kind == CALLERS else len(self._exposed), allocation)

    def address_of(self, pointer: Pointer) -> int:
        if pointer.allocation is not None:
            self.expose(pointer.allocation)
        return pointer.address

    def pointer_at(self, address: int, type: Type) -> Pointer:
        """The pointer that an integer becomes."""
        if address == 0 and type.address_space == 0 and not self.null_is_valid:
            return NULL
        return Pointer(address, None)

    def object_of(self, pointer: Pointer, size: int) -> Allocation | None:
        """The object that a pointer belongs to, or else a live one with `size` bytes at its address."""
        if pointer.allocation is not None:
            return pointer.allocation
        self._exposed = [known for known in self._exposed if known.kind == CALLERS or not known.is_freed]
        for allocation in self._exposed:
            if 0 <= pointer.address - allocation.address <= allocation.size - size:
                return allocation
        return None

    def reach(self, value: object, size: int, align: int, action: str) -> Allocation:
        """The object, if the pointer leads to `size` bytes of it. `action` opens the complaint if not."""
        if not isinstance(value, Pointer):
            raise undefined(f"{action} through a pointer that is {'poison' if value is POISON else 'undef'}")
        allocation = self.object_of(value, size)
        if allocation is None or allocation is NO_OBJECT:
            where = f"the address {value.address:#x}, which belongs to no object" if value.address else "a null pointer"
            raise undefined(f"{action} through {where}")
        if allocation.is_freed:
            raise undefined(f"{action} of {allocation.describe()}, which is no longer alive")
        offset = value.address - allocation.address
        if offset < 0 or offset + size > allocation.size:
            place = f"at offset {offset} of {allocation.describe()}, whose size is {allocation.size}"
            raise undefined(f"{action} of size {number_text(size)} is out of bounds, {place}")
        if value.address & (align - 1) or (align > allocation.align and not allocation.is_exposed):
            place = f"at offset {offset} of {allocation.describe()}, whose alignment is {allocation.align}"
            raise undefined(f"{action} with alignment {align} is misaligned, {place}")
        return allocation

    def access(self, value: object, size: int, align: int, mode: int) -> tuple[Allocation, int]:
        """The object and the offset for a READ or a WRITE that is allowed."""
        action = "a write" if mode == WRITE else "a read"
        allocation = self.reach(value, size, align, action)
        assert isinstance(value, Pointer)
        offset = value.address - allocation.address
        if mode == WRITE and allocation.is_read_only:
            raise undefined(f"a write to {allocation.describe()}, which is constant")
        if mode == WRITE and allocation.is_dormant:
            raise undefined(f"a write to {allocation.describe()} outside its lifetime")
        if value.loan is not None or allocation.exclusive_loans:
            _check_loans(value, allocation, offset, size, mode)
        if self.scopes and not allocation.is_read_only:
            if not _allows(self.scopes[0], allocation, mode) or not _allows(self.scopes[-1], allocation, mode):
                raise undefined(f"{action} of {allocation.describe()} breaks a function's memory attribute")
        return allocation, offset

    def read(self, pointer: object, size: int, align: int = 1) -> list[object]:
        allocation, offset = self.access(pointer, size, align, READ)
        if allocation.is_dormant:
            return [Partial(0, 0, self.undef_byte.undef)] * size
        return [allocation.byte(offset + index) for index in range(size)]

    def write(self, pointer: object, data: list[object], align: int = 1) -> None:
        allocation, offset = self.access(pointer, len(data), align, WRITE)
        written = allocation.written
        for byte in data:
            written[offset] = byte
            offset += 1

    def load(self, pointer: object, type: Type, align: int = 1) -> object:
        return self.decode(self.read(pointer, self.layout.store_size(type), align), type)

    def store(self, pointer: object, value: object, type: Type, align: int = 1) -> None:
        self.write(pointer, self.encode(value, type), align)

    def encode(self, value: object, type: Type) -> list[object]:
        """The bytes of a value. Padding is undef."""
        layout = self.layout
        size = layout.store_size(type)
        data: list[object] = []
        if isinstance(value, int) and type.width == size * layout.byte_width:
            ones = self.undef_byte.undef
            for _turn in range(size):
                data.append(value & ones)
                value >>= layout.byte_width
            return data[::-1] if layout.big_endian else data
        if isinstance(value, Pointer):
            return [PointerByte(value, index, type) for index in range(size)]
        if not has_addressable_members(type, layout):
            return representation.to_bytes(value, type, layout)
        for index, member in enumerate(elements(value)):
            data += [self.undef_byte] * (layout.member_offset(type, index) - len(data))
            data += self.encode(member, type.member(index))
        data += [self.undef_byte] * (size - len(data))
        return data

    def decode(self, data: list[object], type: Type) -> object:
        layout = self.layout
        if has_addressable_members(type, layout):
            members: list[object] = []
            for index in range(type.length):
                member = type.member(index)
                start = layout.member_offset(type, index)
                members.append(self.decode(data[start : start + layout.store_size(member)], member))
            return members
        if type.kind == types.POINTER:
            whole = _whole_pointer(data, type)
            if whole is not None:
                return whole
        elif type.kind != types.VECTOR:
            number = _whole_number(data, layout)
            if number >= 0:
                return number & mask(type.width)
        value = representation.from_bytes([self.plain_byte(byte) for byte in data], type, layout)
        return self.pointer_at(value, type) if type.is_pointer and isinstance(value, int) else value

    def plain_byte(self, byte: object) -> object:
        """A byte without the provenance that it may carry."""
        if not isinstance(byte, PointerByte):
            return byte
        return representation.to_bytes(self.address_of(byte.pointer), byte.type, self.layout)[byte.index]


def _whole_pointer(data: list[object], type: Type) -> Pointer | None:
    first = data[0]
    if not isinstance(first, PointerByte) or first.type is not type:
        return None
    for index in range(len(data)):
        byte = data[index]
        if not isinstance(byte, PointerByte) or byte.index != index:
            return None
        if byte.pointer is not first.pointer and byte.pointer != first.pointer:
            return None
    return first.pointer


def _whole_number(data: list[object], layout: DataLayout) -> int:
    """The number in these bytes, or -1 if one of them is anything else."""
    number = 0
    count = len(data)
    for index in range(count):
        byte = data[index if layout.big_endian else count - 1 - index]
        if not isinstance(byte, int):
            return -1
        number = number << layout.byte_width | byte
    return number


def _allows(scope: Scope, allocation: Allocation, mode: int) -> bool:
    if allocation.serial > scope.serial:
        return True
    allowed = scope.anywhere
    if allocation in scope.arguments or None in scope.arguments:
        allowed |= scope.through_arguments
    # What may be written may also be read, as long as nobody can tell.
    return allowed & (mode | WRITE) != 0


def _check_loans(pointer: Pointer, allocation: Allocation, offset: int, size: int, mode: int) -> None:
    held: list[Loan] = []
    loan = pointer.loan
    while loan is not None:
        if loan.is_active and loan.forbidden & mode:
            attribute = "readnone" if loan.forbidden & READ else "readonly"
            raise undefined(f"{'a write' if mode == WRITE else 'a read'} through a {attribute} argument")
        held.append(loan)
        loan = loan.outer
    if pointer.allocation is None:
        # It came through an integer, and may be based on anything.
        return
    for loan in allocation.exclusive_loans:
        mark = (_THROUGH_IT if loan in held else _AROUND_IT) | (_CHANGED if mode == WRITE else 0)
        for position in range(offset, offset + size):
            seen = loan.seen.get(position, 0) | mark
            if seen == _THROUGH_IT | _AROUND_IT | _CHANGED:
                raise undefined("memory that changes is reached both through a noalias argument and another pointer")
            loan.seen[position] = seen
