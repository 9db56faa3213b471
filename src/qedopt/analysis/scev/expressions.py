"""The expressions of scalar evolution. `ScalarEvolution` makes them, once each, so `is` compares them."""

from __future__ import annotations

from typing import Final, NoReturn, final

from qedopt.analysis.loops import Loop
from qedopt.domains.bits import signed
from qedopt.ir import flags as fl
from qedopt.ir.block import Block
from qedopt.ir.names import decimal_text
from qedopt.ir.printer import numbered_operand_text
from qedopt.ir.types import Type
from qedopt.ir.values import Value

# Kinds, in the order that operands are sorted.
CONSTANT: Final = 0
VSCALE: Final = 1
TRUNC: Final = 2
ZEXT: Final = 3
SEXT: Final = 4
ADD: Final = 5
MUL: Final = 6
UDIV: Final = 7
RECURRENCE: Final = 8
UMAX: Final = 9
SMAX: Final = 10
UMIN: Final = 11
SMIN: Final = 12
# A umin that stops at the first zero, so that poison after it does not count.
UMIN_SEQ: Final = 13
PTRTOINT: Final = 14
UNKNOWN: Final = 15

# With NUW or NSW, the sum or product of the operands in unbounded integers fits the type. For a recurrence that is
# so of every step that the loop takes. NW says only that it never gets all the way round to its start.
NUW: Final = fl.NUW
NSW: Final = fl.NSW
NW: Final = 4

# Traits: what is somewhere inside.
HAS_RECURRENCE: Final = 1
# A cast or division of a recurrence, which might fold if more were known of the loop.
HAS_UNFOLDED: Final = 2
HAS_UNDEF: Final = 4

# A value whose expression would be larger or deeper is an unknown.
MAX_SIZE: Final = 200
MAX_DEPTH: Final = 16

_CASTS: Final = {TRUNC: "trunc", ZEXT: "zext", SEXT: "sext", PTRTOINT: "ptrtoint"}
_INFIXES: Final = {
    ADD: "+",
    MUL: "*",
    UDIV: "/u",
    UMAX: "umax",
    SMAX: "smax",
    UMIN: "umin",
    SMIN: "smin",
    UMIN_SEQ: "umin_seq",
}


@final
class Expression:
    """One class for every kind. The `flags` hold wherever the expression has a value, and only grow."""

    def __init__(self, kind: int, type: Type, width: int, operands: list[Expression], serial: int) -> None:
        self.kind = kind
        self.type = type
        # For a pointer, that of its offsets.
        self.width = width
        self.operands = operands
        self.serial = serial
        # A constant's value, unsigned. An unknown's value. A recurrence's loop.
        self.number = 0
        self.value: Value | None = None
        self.loop: Loop | None = None
        self.flags = 0
        self.rank = kind << 54 | serial
        self.size = 1
        self.depth = 1
        self.traits = 0
        # One bit for each unknown and loop inside. Bits are shared, so only their absence is certain.
        self.leaves = 0
        # The most deeply dominated block that defines a part, and the same for the loops of its recurrences.
        self.scope: Block | None = None
        self.last_loop: Loop | None = None
        # What is left without the constant term, once that was asked for.
        self.base: Expression | None = None
        self.next_alike: Expression | None = None
        for operand in operands:
            self.size += operand.size
            self.depth = max(self.depth, operand.depth + 1)
            self.traits |= operand.traits
            self.leaves |= operand.leaves
            scope = operand.scope
            if scope is not None and (self.scope is None or scope.tree_enter > self.scope.tree_enter):
                self.scope = scope
            self.last_loop = later_loop(self.last_loop, operand.last_loop)
        if self.traits & HAS_RECURRENCE and (kind in (ZEXT, SEXT, UDIV)):
            self.traits |= HAS_UNFOLDED

    @property
    def is_constant(self) -> bool:
        return self.kind == CONSTANT

    @property
    def signed(self) -> int:
        return signed(self.number, self.width)

    @property
    def is_affine(self) -> bool:
        return self.kind == RECURRENCE and len(self.operands) == 2

    @property
    def is_too_large(self) -> bool:
        return self.size > MAX_SIZE or self.depth > MAX_DEPTH

    @property
    def offset(self) -> int:
        """The constant term, signed. That of a recurrence is in its start."""
        first = self
        while first.kind == RECURRENCE or first.kind == ADD:
            first = first.operands[0]
        return first.signed if first.kind == CONSTANT else 0

    def equals(self, number: int) -> bool:
        """Is it the constant with that signed or unsigned value?"""
        return self.kind == CONSTANT and (self.number == number or self.signed == number)

    def is_invariant(self, loop: Loop) -> bool:
        """Does it have its value before the loop starts, and keep it?"""
        scope = self.scope
        enter = loop.header.tree_enter
        return scope is None or (scope.tree_enter < enter and enter < scope.tree_leave)

    def parts(self) -> list[Expression]:
        """Itself and all that is inside, each once."""
        found = [self]
        seen = {self}
        for part in found:
            for operand in part.operands:
                if operand not in seen:
                    seen.add(operand)
                    found.append(operand)
        return found

    def __int__(self) -> int:
        if self.kind != CONSTANT:
            raise TypeError(f"{self} is not a constant")
        return self.number

    def __str__(self) -> str:
        if self.scope is not None:
            self.scope.function.number_values()
        return text_of(self)

    def __repr__(self) -> str:
        return f"<Expression {self.type} {self}>"

    def __reduce__(self) -> NoReturn:
        raise TypeError("an expression cannot be copied or pickled")


def later_loop(first: Loop | None, second: Loop | None) -> Loop | None:
    """Of two loops whose headers are on one path of the dominator tree, the deeper."""
    if first is None or (second is not None and second.header.tree_enter > first.header.tree_enter):
        return second
    return first


def wrap_flag(is_signed: bool) -> int:
    return NSW if is_signed else NUW


def sort_operands(operands: list[Expression]) -> None:
    for index in range(1, len(operands)):
        moved = operands[index]
        place = index
        while place > 0 and operands[place - 1].rank > moved.rank:
            operands[place] = operands[place - 1]
            place -= 1
        operands[place] = moved


def text_of(expression: Expression) -> str:
    """As opt prints it, with the numbers that `Function.number_values` last gave."""
    kind = expression.kind
    if kind == CONSTANT:
        if expression.width == 1:
            return "true" if expression.number else "false"
        return decimal_text(expression.signed)
    if expression.value is not None:
        return numbered_operand_text(expression.value)
    if kind == VSCALE:
        return "vscale"
    parts = [text_of(operand) for operand in expression.operands]
    if kind in _CASTS:
        return f"({_CASTS[kind]} {expression.operands[0].type} {parts[0]} to {expression.type})"
    flags = ("<nuw>" if expression.flags & NUW else "") + ("<nsw>" if expression.flags & NSW else "")
    if expression.loop is None:
        return "(" + f" {_INFIXES[kind]} ".join(parts) + ")" + flags
    if expression.flags == NW:
        flags = "<nw>"
    return "{" + ",+,".join(parts) + "}" + flags + f"<{numbered_operand_text(expression.loop.header)}>"
