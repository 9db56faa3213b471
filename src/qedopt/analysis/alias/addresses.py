"""A pointer as a base, a constant offset and a sum of scaled indices, and what follows for two with one base."""

from __future__ import annotations

from math import gcd
from typing import Final, final

from librt.vecs import vec

from qedopt.analysis.alias.locations import WHOLE_OBJECT
from qedopt.analysis.alias.objects import possible_objects
from qedopt.analysis.range_tracking import bounds
from qedopt.domains.bits import wrap
from qedopt.ir import flags as fl
from qedopt.ir import intrinsics, types
from qedopt.ir import opcodes as op
from qedopt.ir.block import Block
from qedopt.ir.constants import ConstantExpression, ConstantInt
from qedopt.ir.dominators import dominators
from qedopt.ir.instruction import Instruction
from qedopt.ir.layout import DataLayout
from qedopt.ir.types import Type
from qedopt.ir.values import Value

_MAX_STEPS: Final = 8
_MAX_INDEX_STEPS: Final = 4
_MAX_BOUNDED_TERMS: Final = 2


@final
class Term:
    """`scale` times the value, read as signed or unsigned."""

    def __init__(self, value: Value, is_signed: bool, scale: int) -> None:
        self.value = value
        self.is_signed = is_signed
        self.scale = scale


@final
class Address:
    """`base + offset + terms`, modulo two to the `width`."""

    def __init__(self, pointer: Value, layout: DataLayout) -> None:
        self.base = pointer
        self.offset = 0
        self.terms: list[Term] = []
        self.width = layout.index_width(pointer.type.address_space)
        # Does the sum hold over the integers too?
        self.is_exact = True
        # The address is at least this far above the base; -1 if it may be below.
        self.least = 0
        for _turn in range(_MAX_STEPS):
            if not self._step(layout):
                break
        if self.offset:
            wrapped = wrap(self.offset, self.width)
            self.is_exact = self.is_exact and wrapped == self.offset
            self.offset = wrapped
        self.objects = possible_objects(self.base)

    def _step(self, layout: DataLayout) -> bool:
        base = self.base
        if isinstance(base, Instruction) and base.opcode == op.GETELEMENTPTR:
            return self._add_indices(base.element_type, base.inputs, base.flags, layout)
        if isinstance(base, ConstantExpression) and base.opcode == op.GETELEMENTPTR:
            return self._add_indices(base.element_type, vec[Value](base.operands), 0, layout)
        if isinstance(base, Instruction) and _keeps_address(base):
            self.base = base.inputs[0]
            return True
        return False

    def _add_indices(self, type: Type, operands: vec[Value], flags: int, layout: DataLayout) -> bool:
        if self.base.type.is_vector or type.contains_scalable():
            return False
        for position in range(1, len(operands)):
            if operands[position].type.width > self.width and not isinstance(operands[position], ConstantInt):
                return False
        if not flags & fl.NUSW:
            self.is_exact = False
        for position in range(1, len(operands)):
            index = operands[position]
            if position > 1 and type.kind == types.STRUCT and isinstance(index, ConstantInt):
                self._add_constant(layout.field_offsets(type)[index.value], flags)
                type = type.members[index.value]
                continue
            step = layout.stride(type) if position > 1 else layout.size(type)
            if position > 1:
                type = type.element
            if isinstance(index, ConstantInt):
                self._add_constant(index.signed * step, flags)
            else:
                self._add_index(index, step)
                if not flags & fl.NUW:
                    self.least = -1
        self.base = operands[0]
        return True

    def _add_constant(self, amount: int, flags: int) -> None:
        self.offset += amount
        if self.least >= 0:
            rises = amount >= 0 and flags & (fl.NUW | fl.NUSW) != 0 and amount >> min(self.width - 1, 60) == 0
            self.least = self.least + amount if rises else -1

    def _add_index(self, index: Value, scale: int) -> None:
        is_signed = True
        for _turn in range(_MAX_INDEX_STEPS):
            if not isinstance(index, Instruction):
                break
            opcode = index.opcode
            if opcode == op.ZEXT or (opcode == op.SEXT and is_signed):
                is_signed = opcode == op.SEXT or index.flags & fl.NNEG != 0
                index = index.inputs[0]
                continue
            if not op.is_integer_binary(opcode):
                break
            other = index.inputs[1]
            keeps_value = index.flags & (fl.DISJOINT | (fl.NSW if is_signed else fl.NUW)) != 0
            if not isinstance(other, ConstantInt) or not (keeps_value or index.type.width == self.width):
                break
            amount = other.signed if is_signed else other.value
            if opcode == op.ADD or (opcode == op.OR and keeps_value):
                self.offset += amount * scale
            elif opcode == op.SUB:
                self.offset -= amount * scale
            elif opcode == op.MUL:
                scale *= amount
            elif opcode == op.SHL and other.value < index.type.width:
                scale <<= other.value
            else:
                break
            self.is_exact = self.is_exact and keeps_value
            index = index.inputs[0]
        _add_term(self.terms, index, is_signed, scale)

    def is_current(self) -> bool:
        """False once a value that it mentions has been erased."""
        for term in self.terms:
            if _is_erased(term.value):
                return False
        for base in self.objects:
            if _is_erased(base):
                return False
        return not _is_erased(self.base)

    def is_fixed_at(self, block: Block) -> bool:
        """Are all its parts computed before the block, and so the same each time round a loop that starts there?"""
        for term in self.terms:
            if not is_defined_above(term.value, block):
                return False
        return is_defined_above(self.base, block)


def _keeps_address(instruction: Instruction) -> bool:
    operation = instruction.operation
    if operation == op.BITCAST:
        return instruction.inputs[0].type is instruction.type
    return operation == intrinsics.LAUNDER_INVARIANT_GROUP or operation == intrinsics.STRIP_INVARIANT_GROUP


def is_defined_above(value: Value, block: Block) -> bool:
    if not isinstance(value, Instruction):
        return True
    return value.block is not block and dominators(block.function).dominates(value.block, block)


def _is_erased(value: Value) -> bool:
    return isinstance(value, Instruction) and not value.is_attached


def _add_term(terms: list[Term], value: Value, is_signed: bool, scale: int) -> None:
    for index in range(len(terms)):
        term = terms[index]
        if term.value is value and term.is_signed == is_signed:
            scale += term.scale
            terms.pop(index)
            break
    if scale:
        terms.append(Term(value, is_signed, scale))


def _difference(first: Address, second: Address) -> list[Term]:
    terms = second.terms.copy()
    for term in first.terms:
        _add_term(terms, term.value, term.is_signed, -term.scale)
    return terms


def distance(first: Address, second: Address) -> int | None:
    """How many bytes the second lies after the first, if that is a constant."""
    if first.base is not second.base or len(first.terms) != len(second.terms):
        return None
    if first.terms and _difference(first, second):
        return None
    return wrap(second.offset - first.offset, first.width)


def are_apart(first: Address, first_size: int, second: Address, second_size: int) -> bool:
    """For two addresses with one base: do the runs of bytes surely not meet?"""
    if first_size == WHOLE_OBJECT or second_size == WHOLE_OBJECT:
        return False
    gap = wrap(second.offset - first.offset, first.width)
    if not first.terms and not second.terms:
        return _clears(gap, gap, first_size, second_size)
    terms = _difference(first, second)
    if not terms:
        return _clears(gap, gap, first_size, second_size)
    if _ends_below(first, first_size, second) or _ends_below(second, second_size, first):
        return True
    period = 0
    for term in terms:
        period = gcd(period, term.scale)
    if not first.is_exact or not second.is_exact or gap != second.offset - first.offset:
        period = min(period & -period, 1 << first.width)
    if first_size >= 0 and second_size >= 0 and gap % period >= first_size and period - gap % period >= second_size:
        return True
    return len(terms) <= _MAX_BOUNDED_TERMS and _stays_clear(terms, gap, first.width, first_size, second_size)


def _clears(low: int, high: int, first_size: int, second_size: int) -> bool:
    """The second run starts between `low` and `high` bytes after the first."""
    return (first_size >= 0 and low >= first_size) or (second_size >= 0 and high <= -second_size)


def _ends_below(fixed: Address, size: int, other: Address) -> bool:
    return not fixed.terms and size >= 0 and fixed.offset >= 0 and fixed.offset + size <= other.least


def _stays_clear(terms: list[Term], gap: int, width: int, first_size: int, second_size: int) -> bool:
    low = gap
    high = gap
    for term in terms:
        value = term.value
        if value.type.width == width and not (isinstance(value, Instruction) and op.is_pure(value.opcode)):
            return False
        region = bounds(value, term.is_signed)
        if region.is_empty():
            return False
        one = region.minimum(term.is_signed) * term.scale
        other = region.maximum(term.is_signed) * term.scale
        low += min(one, other)
        high += max(one, other)
    return wrap(low, width) == low and wrap(high, width) == high and _clears(low, high, first_size, second_size)
