"""The analyses as callers of the public API see them: arguments are checked, and words are spelled as in the IR.

An answer holds unless a value is poison, whenever `context` is reached. False and None mean "not known".
"""

from __future__ import annotations

from typing import Final

from qedopt.analysis import (
    bit_patterns,
    bit_tracking,
    compares,
    definedness,
    demanded,
    fp_compares,
    fp_tracking,
    non_zero,
    overflow,
    range_tracking,
    speculation,
    splats,
)
from qedopt.analysis.loops import Loop as Loop
from qedopt.analysis.loops import loop_nest
from qedopt.domains import predicates
from qedopt.domains.fp_classes import FloatClasses as FloatClasses
from qedopt.domains.known_bits import KnownBits as KnownBits
from qedopt.domains.ranges import Range as Range
from qedopt.ir import opcodes as op
from qedopt.ir import types
from qedopt.ir.block import Block
from qedopt.ir.dominators import dominators
from qedopt.ir.function import Function
from qedopt.ir.instruction import Instruction
from qedopt.ir.layout import DataLayout
from qedopt.ir.public import defined, expect, flag_bits, live, named, together, usable_in
from qedopt.ir.values import Value

_INTEGER: Final = {types.INTEGER: "an integer"}
_POINTER: Final = {types.POINTER: "a pointer"}
_FLOATING: Final = {types.FLOATING: "floating point"}
_BITS: Final = _INTEGER | _POINTER
_WRAPPING: Final = {name: op.BY_NAME[name] for name in ("add", "sub", "mul", "shl")}


def _check(kinds: dict[int, str] | None, context: Instruction | None, *values: Value) -> None:
    """The values have one type, with lanes of one of these kinds, and can be seen from the context."""
    together(*values, *([] if context is None else [live(context, Instruction)]))
    type = values[0].type
    if kinds is not None and type.lane_kind not in kinds:
        raise TypeError(f"a value of type {type} is not {' or '.join(kinds.values())}")
    if values[-1].type is not type:
        raise TypeError(f"the types {type} and {values[-1].type} differ")
    for value in values:
        if context is not None and value is not context and isinstance(value, Instruction):
            if not dominates(value, context):
                raise ValueError(f"{value!r} does not dominate the context")


# Integers and pointers


def known_bits(value: Value, context: Instruction | None = None) -> KnownBits:
    """The bits that are always zero and those that are always one, in every lane."""
    _check(_BITS, context, value)
    return bit_tracking.known_bits(value, context)


def constant_range(value: Value, context: Instruction | None = None) -> Range:
    """A range, which may wrap, that holds the value."""
    _check(_BITS, context, value)
    return range_tracking.constant_range(value, context)


def sign_bits(value: Value, context: Instruction | None = None) -> int:
    """How many high bits are surely equal: at least 1."""
    _check(_BITS, context, value)
    return range_tracking.sign_bits(value, context)


def is_non_zero(value: Value, context: Instruction | None = None) -> bool:
    """No lane is zero, or null."""
    _check(_BITS, context, value)
    return non_zero.is_non_zero(value, context)


def is_power_of_two(value: Value, context: Instruction | None = None, *, or_zero: bool = False) -> bool:
    """Exactly one bit is set, or with `or_zero` at most one."""
    _check(_INTEGER, context, value)
    return bit_patterns.is_power_of_two(value, context, bool(or_zero))


def no_common_bits(left: Value, right: Value, context: Instruction | None = None) -> bool:
    """`left & right` is zero."""
    _check(_INTEGER, context, left, right)
    return bit_patterns.no_common_bits(left, right, context)


def overflows(
    opcode: str, left: Value, right: Value, context: Instruction | None = None, *, signed: bool
) -> bool | None:
    """True if "add", "sub", "mul" or "shl" always overflows, and False if it never does."""
    _check(_INTEGER, context, left, right)
    return overflow.overflows(named(opcode, _WRAPPING, "an opcode that wraps"), left, right, bool(signed), context)


def decide_icmp(predicate: str, left: Value, right: Value, context: Instruction | None = None) -> bool | None:
    """The result of the compare, if it is always the same."""
    _check(_BITS, context, left, right)
    return compares.decide_icmp(named(predicate, predicates.ICMP_BY_NAME, "a predicate of icmp"), left, right, context)


def implied_condition(premise: Value, conclusion: Value, truth: bool = True) -> bool | None:
    """The value of `conclusion` wherever `premise` is `truth`."""
    _check(None, None, premise, conclusion)
    if not premise.type.is_boolean:
        raise TypeError(f"a value of type {premise.type} is not a condition")
    return compares.implied_condition(premise, conclusion, bool(truth))


def known_alignment(pointer: Value, context: Instruction | None = None) -> int:
    """A power of two that divides the address."""
    _check(_POINTER, context, pointer)
    return bit_tracking.known_alignment(pointer, context)


def demanded_bits(value: Value) -> int:
    """A mask of the bits that the value's users depend on."""
    _check(_INTEGER, None, value)
    return demanded.demanded_bits(value)


# Floating point. `flags` are the asker's own fast-math flags, such as "nnan nsz", which excuse some classes.


def fp_classes(value: Value, context: Instruction | None = None, *, flags: str = "") -> FloatClasses:
    """The classes that the value may be in."""
    _check(_FLOATING, context, value)
    return fp_tracking.fp_classes(value, context, flag_bits(flags, op.FADD))


def sign_bit_must_be_zero(value: Value, context: Instruction | None = None, *, flags: str = "") -> bool:
    """Nothing negative, not even -0 or a NaN. The value may be an integer too."""
    _check(_FLOATING | _INTEGER, context, value)
    if value.type.is_integer:
        return range_tracking.bounds(value, True, context).is_non_negative()
    return fp_tracking.sign_bit_must_be_zero(value, context, flag_bits(flags, op.FADD))


def cannot_be_ordered_less_than_zero(value: Value, context: Instruction | None = None, *, flags: str = "") -> bool:
    """Nothing negative but -0 and NaNs."""
    _check(_FLOATING, context, value)
    return fp_tracking.cannot_be_ordered_less_than_zero(value, context, flag_bits(flags, op.FADD))


def cannot_be_negative_zero(value: Value, context: Instruction | None = None, *, flags: str = "") -> bool:
    """No lane is -0."""
    _check(_FLOATING, context, value)
    return fp_tracking.cannot_be_negative_zero(value, context, flag_bits(flags, op.FADD))


def never_nan(value: Value, context: Instruction | None = None, *, flags: str = "") -> bool:
    """No lane is a NaN."""
    _check(_FLOATING, context, value)
    return fp_tracking.never_nan(value, context, flag_bits(flags, op.FADD))


def decide_fcmp(
    predicate: str, left: Value, right: Value, context: Instruction | None = None, *, flags: str = ""
) -> bool | None:
    """The result of the compare, if it is always the same."""
    _check(_FLOATING, context, left, right)
    number = named(predicate, predicates.FCMP_BY_NAME, "a predicate of fcmp")
    return fp_compares.decide_fcmp(number, left, right, context, flag_bits(flags, op.FCMP))


# Values of any type


def never_poison(value: Value, context: Instruction | None = None) -> bool:
    """No lane or field is poison."""
    _check(None, context, value)
    return definedness.never_poison(value, context)


def never_undef(value: Value, context: Instruction | None = None) -> bool:
    """Every use sees the same value, which may be poison."""
    _check(None, context, value)
    return definedness.never_undef(value, context)


def is_safe_to_speculate(instruction: Instruction, context: Instruction | None = None) -> bool:
    """It could run just before `context`, or anywhere, with no effect and no undefined behaviour."""
    function = live(instruction, Instruction).function
    place = None if context is None else usable_in(function, context, Instruction)
    return speculation.is_safe_to_speculate(instruction, place)


def splat_value(value: Value, bits: int, layout: DataLayout) -> Value | None:
    """The integer of that many bits whose repetition gives the value in memory."""
    if not 0 < expect(bits, int) <= types.MAX_INTEGER_WIDTH:
        raise ValueError(f"a pattern cannot have {bits} bits")
    return splats.splat_value(live(value, Value), bits, expect(layout, DataLayout))


def bytewise_value(value: Value, layout: DataLayout) -> Value | None:
    """The byte that a `memset` could write in place of a store of the value."""
    return splats.bytewise_value(live(value, Value), expect(layout, DataLayout))


# Control flow


def dominates(first: Value, second: Block | Instruction) -> bool:
    """Does every path to `second` pass `first`? A block dominates itself, and an instruction does not."""
    block = second.block if isinstance(second, Instruction) else second
    together(first, second, expect(block, Block))
    tree = dominators(block.function)
    if isinstance(first, Block):
        return tree.dominates(first, block)
    if isinstance(second, Instruction):
        return tree.is_available_at(first, second)
    return not isinstance(first, Instruction) or tree.is_available_in(first, block)


def immediate_dominator(block: Block) -> Block | None:
    """None for the entry, and for a block that cannot be reached."""
    dominators(live(block, Block).function)
    return block.idom


def loops_of(function: Function) -> list[Loop]:
    """The natural loops as they are now, each before those inside it."""
    return loop_nest(defined(function)).loops.copy()
