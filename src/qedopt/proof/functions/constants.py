"""Constants as lanes, and globals as objects."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from functools import cached_property
from typing import Final

from qedopt.evaluate.initializers import is_uniform, pieces
from qedopt.ir import constants, types
from qedopt.ir.block import Block
from qedopt.ir.constants import BlockAddress, Constant, ConstantExpression, ConstantFloat, ConstantInt, Poison, Undef
from qedopt.ir.function import Function
from qedopt.ir.globals import GlobalAlias, GlobalValue, GlobalVariable
from qedopt.ir.module import Module
from qedopt.ir.printer import operand_text
from qedopt.ir.values import Value
from qedopt.proof.functions import pure
from qedopt.proof.functions.contents import Contents, Histories, Place, Unknown, arbitrary
from qedopt.proof.functions.layout import stored_words
from qedopt.proof.functions.objects import Object
from qedopt.proof.functions.side import Side
from qedopt.proof.functions.state import State
from qedopt.proof.functions.values import Lanes, lane_types, separate, width_of
from qedopt.proof.semantics.lanes import Lane, UnsupportedError, choose_lane
from qedopt.proof.smt import terms as t
from qedopt.proof.smt.table import Term

# A read at an unknown offset looks at every byte, so a larger constant is left unread.
_LARGEST_TABLE: Final = 4096
# A larger global that states no alignment is aligned to so many bits.
_LARGE_BITS: Final = 128


def operand_lanes(side: Side, state: State, value: Value) -> Lanes:
    found = state.values.get(value)
    if found is None:
        found = side.fixed.get(value)
    if found is None:
        if not isinstance(value, Constant):
            raise UnsupportedError(f"an operand of type {value.type} is not modelled")
        found = side.fixed[value] = _constant_lanes(side, state, value)
    return found


def _constant_lanes(side: Side, state: State, constant: Constant) -> Lanes:
    type = constant.type
    scalars = lane_types(type)
    if isinstance(constant, ConstantInt | ConstantFloat):
        bits = constant.value if isinstance(constant, ConstantInt) else constant.bits
        return (Lane(t.constant(bits, type.width)),) * len(scalars)
    widths = [width_of(scalar, side.layout) for scalar in scalars]
    if isinstance(constant, Undef):
        return tuple(Lane(t.undef(index, width)) for index, width in enumerate(widths))
    if isinstance(constant, Poison):
        return tuple(Lane(t.constant(0, width), t.TRUE) for width in widths)
    if constants.is_zero(constant):
        pairs = zip(scalars, widths, strict=True)
        return tuple(
            side.null(kind.address_space) if kind.is_pointer else Lane(t.constant(0, width)) for kind, width in pairs
        )
    if isinstance(constant, GlobalAlias) and not constant.is_ifunc and not constant.is_interposable:
        return operand_lanes(side, state, constant.target)
    if isinstance(constant, GlobalValue) and constant.linkage != "extern_weak":
        return (_global_object(side, state, constant).pointer,)
    if isinstance(constant, BlockAddress) and constant.block is not None and constant.block.name:
        if constant.function.name == side.function.name:
            return (block_address(side, constant.block),)
    if isinstance(constant, ConstantExpression):
        lanes = pure.compute(side, state, constant, [operand_lanes(side, state, part) for part in constant.operands])
        return tuple(_in_range(side, lane, constant.in_range) for lane in lanes) if constant.in_range else lanes
    members = [constants.element(constant, index) for index in range(type.length)] if type.kind > types.POINTER else []
    if not members or None in members:
        raise UnsupportedError(f"the constant {operand_text(constant)} is not modelled")
    parts = separate([operand_lanes(side, state, member) for member in members if member is not None])
    return tuple(lane for part in parts for lane in part)


def _in_range(side: Side, pointer: Lane, offsets: str) -> Lane:
    """`inrange` is not modelled. Whether it spoils the pointer is an unknown function of the range."""
    is_broken = t.apply("inrange", t.BOOLEAN, *(t.plus(pointer.bits, int(offset)) for offset in offsets.split(",")))
    # A constant is computed only once, so this holds on every path.
    side.approximations.append((is_broken, "`inrange` is not modelled"))
    return pointer.poisoned(is_broken)


def block_address(side: Side, block: Block) -> Lane:
    """Blocks of the same name are taken to have the same address, which only a proof may rely on."""
    if not block.name:
        raise UnsupportedError("the address of a block without a name is not modelled")
    side.caveats.append("the addresses of blocks are modelled only in part")
    key = ("block", block.name)
    made = side.objects.get(key) or side.objects.add(key, "%" + block.name, t.constant(0, side.objects.width), 1, False)
    return made.pointer


def _counterpart(value: GlobalValue, module: Module) -> GlobalValue | None:
    if value.module is module or value.name:
        return value if value.module is module else module.symbols.get(value.name)
    unnamed = [other for other in _globals(module) if not other.name]
    index = [other for other in _globals(value.module) if not other.name].index(value)
    return unnamed[index] if index < len(unnamed) else None


def _globals(module: Module) -> Sequence[GlobalValue]:
    return [*module.variables, *module.aliases, *module.functions]


def _fixed_value(value: GlobalValue) -> Constant | None:
    return value.definitive_initializer() if isinstance(value, GlobalVariable) and value.is_read_only else None


def _is_unchanged(old: GlobalValue, new: GlobalValue) -> bool:
    if old is new:
        return True
    if isinstance(old, Function) and isinstance(new, Function):
        return old.convention == new.convention
    if not isinstance(old, GlobalVariable) or not isinstance(new, GlobalVariable):
        return False
    if (old.is_read_only, old.value_type.text) != (new.is_read_only, new.value_type.text):
        return False
    if (new.initializer is None or new.is_interposable) and _alignment(new) > _alignment(old):
        # Only the module that places it can raise its alignment.
        return False
    texts = [None if value is None else operand_text(value) for value in (_fixed_value(old), _fixed_value(new))]
    return texts[0] == texts[1] and _alignment(new) >= _alignment(old)


def _alignment(value: GlobalValue) -> int:
    if value.align or not isinstance(value, GlobalVariable) or not value.value_type.is_sized():
        return value.align or 1
    layout = value.module.layout
    if value.initializer is None or value.is_interposable:
        return layout.align(value.value_type)
    is_large = layout.bit_size(value.value_type) > _LARGE_BITS
    return max(layout.preferred_align(value.value_type), _LARGE_BITS // layout.byte_width if is_large else 1)


def _global_object(side: Side, state: State, value: GlobalValue) -> Object:
    other = _counterpart(value, side.other.module)
    old, new = (value, other) if side.is_source else (other, value)
    key: Hashable = value
    if old is not None and new is not None and _is_unchanged(old, new):
        key = new
    elif other is not None or value.is_local:
        side.caveats.append(f"the two modules differ in {operand_text(value)}")
    found = side.objects.get(key)
    if found is not None:
        return found
    assert isinstance(key, GlobalValue)
    width = side.objects.width
    is_variable = isinstance(value, GlobalVariable)
    declared = side.layout.size(value.value_type) if is_variable and value.value_type.is_sized() else not is_variable
    size = t.constant(declared, width)
    if isinstance(value, GlobalVariable) and (value.initializer is None or value.is_interposable):
        size = t.plus(t.zero_extend(t.variable(("excess", key), width // 2), width), declared)
    made = side.objects.add(key, "@" + value.name, size, _alignment(key), False)
    initializer = _fixed_value(value)
    if initializer is not None:
        made.contents = _Initializer(side, initializer, made.base, lambda part: operand_lanes(side, state, part))
    elif not isinstance(value, GlobalVariable) or value.is_read_only:
        made.contents = Unknown(key, frozenset())
    if isinstance(value, Function):
        made.signature = f"{value.convention} {value.value_type}"
    return made


class _Initializer(Contents):
    def __init__(self, side: Side, constant: Constant, base: Term, lanes_of: Callable[[Constant], Lanes]) -> None:
        self._side = side
        self._constant = constant
        self._base = base
        self._size = side.layout.size(constant.type)
        self._lanes_of = lanes_of

    @cached_property
    def has_undef(self) -> bool:  # type: ignore[override]
        pending = [self._constant]
        while pending:
            part = pending.pop()
            if isinstance(part, Undef):
                return True
            pending += getattr(part, "elements", [])
        return False

    def settles(self, place: Place, size: int) -> bool:
        return t.sub(place.address, self._base).is_constant

    def read(self, histories: Histories, place: Place, size: int) -> Lane:
        offset = t.sub(place.address, self._base)
        if offset.is_constant or is_uniform(self._constant):
            return self._at(offset.data if offset.is_constant else 0, size)
        if self._size > _LARGEST_TABLE:
            self._side.caveats.append("a large constant is read at an unknown offset")
            return arbitrary((self, size), size * histories.byte_width, frozenset(), offset)
        options = [self._at(start, size) for start in range(max(1, self._size - size + 1))]
        for index in range((len(options) - 1).bit_length()):
            is_odd = t.truth(t.extract(offset, min(index, offset.width - 1), 1))
            pairs = [options[start : start + 2] for start in range(0, len(options), 2)]
            options = [choose_lane(is_odd, pair[-1], pair[0]) for pair in pairs]
        return options[0]

    def _at(self, start: int, size: int) -> Lane:
        """Padding reads as zero, which is what an object file holds."""
        histories = self._side.histories
        width = histories.byte_width
        found = [Lane(t.constant(0, width))] * size
        for offset, part in pieces(self._constant, start, start + size, self._side.layout):
            if is_uniform(part):
                bits = t.undef(0, width) if isinstance(part, Undef) else t.constant(0, width)
                end = min(start + size, offset + self._side.layout.store_size(part.type))
                for index in range(max(start, offset), end):
                    found[index - start] = Lane(bits, t.boolean(isinstance(part, Poison)))
                continue
            for inner, length, lane in stored_words(self._side, part.type, self._lanes_of(part)):
                for index in range(max(start, offset + inner), min(start + size, offset + inner + length)):
                    found[index - start] = histories.part(lane, t.constant(index - offset - inner, 32), 1)
        return histories.joined(found)
