"""Attributes, metadata and assumptions on a value, which make poison or undefined behaviour when they are false."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Final

from qedopt.ir.attributes import AttributeSet
from qedopt.ir.instruction import Instruction
from qedopt.ir.metadata import entries
from qedopt.ir.types import Type
from qedopt.proof.functions.access import is_dereferenceable
from qedopt.proof.functions.objects import is_aligned
from qedopt.proof.functions.side import Side
from qedopt.proof.functions.state import State
from qedopt.proof.functions.values import Lanes, lane_types
from qedopt.proof.semantics.floats import format_of
from qedopt.proof.semantics.lanes import Lane
from qedopt.proof.smt import floats
from qedopt.proof.smt import terms as t
from qedopt.proof.smt.table import Term

# A name and its numbers.
Claim = tuple[str, list[int]]

_POISONING: Final = ("range", "nonnull", "align", "nofpclass")
_UNDEFINING: Final = ("noundef", "dereferenceable", "dereferenceable_or_null")
_NAMES: Final = frozenset(_POISONING + _UNDEFINING)


def attribute_claims(*sets: AttributeSet) -> list[Claim]:
    found = {item.text: item for attributes in sets for item in attributes.items if item.name in _NAMES}
    return [(item.name, item.numbers or [item.number]) for item in found.values()]


def metadata_claims(instruction: Instruction) -> list[Claim]:
    claims = []
    for entry in entries(instruction.attachments):
        if entry.kind in _NAMES:
            numbers = (entry.node.integer(index) for index in range(len(entry.node.operands)))
            claims.append((entry.kind, [number.value for number in numbers if number is not None]))
    return claims


def claimed(side: Side, state: State, type: Type, lanes: Lanes, claims: Iterable[Claim], what: str) -> Lanes:
    """The value as its users get it."""
    ordered = sorted(claims, key=lambda claim: claim[0] in _UNDEFINING)
    if not ordered:
        return lanes
    result = []
    for scalar, lane in zip(lane_types(type), lanes, strict=True):
        for name, numbers in ordered:
            if name in _POISONING:
                lane = lane.poisoned(t.not_(_holds(side, scalar, lane, name, numbers)))
                continue
            lane = side.single(lane, what)
            if name != "noundef":
                length = t.constant(numbers[0], side.objects.width)
                require_dereferenceable(side, state, lane, scalar, length, name != "dereferenceable", what)
        result.append(lane)
    return tuple(result)


def require_dereferenceable(
    side: Side, state: State, pointer: Lane, type: Type, length: Term, may_be_null: bool, what: str
) -> None:
    excused = t.or_(t.is_zero(length), side.objects.is_null(pointer) if may_be_null else t.FALSE)
    inside = is_dereferenceable(side, state, pointer, length, type.address_space)
    side.undefined_if(t.not_(t.or_(excused, inside)), f"{what} is not dereferenceable")


def _holds(side: Side, type: Type, lane: Lane, name: str, numbers: list[int]) -> Term:
    if name == "nonnull":
        return t.not_(side.objects.is_null(lane))
    if name == "align":
        if lane.provenance.is_constant and side.alignments.get(lane.provenance.data, numbers[0]) < numbers[0]:
            side.approximate("an attribute counts on more alignment than an alloca has")
        return is_aligned(lane.bits, numbers[0])
    if name == "nofpclass":
        return t.not_(floats.in_classes(format_of(type), lane.bits, numbers[0]))
    width = lane.bits.width
    ranges = zip(numbers[::2], numbers[1::2], strict=True)
    return t.or_(*(t.ult(t.plus(lane.bits, -low), t.constant(high - low, width)) for low, high in ranges))


def assume_bundle(side: Side, state: State, tag: str, type: Type, operands: list[Lanes]) -> None:
    """An operand bundle of llvm.assume. `type` is that of its first operand."""
    if tag in ("ignore", "cold"):
        return
    if tag not in ("noundef", "nonnull", "align", "dereferenceable") or not operands:
        side.doubt(f'the assumption "{tag}" is not modelled')
        return
    what = "the subject of the assumption"
    subject = [side.single(lane, what) for lane in operands[0]]
    numbers = [
        t.resize(side.single(lane, what).bits, side.objects.width, tag == "align" and index == 1)
        for index, (lane,) in enumerate(operands[1:])
    ]
    if tag == "nonnull":
        side.undefined_if(side.objects.is_null(subject[0]), f"{what} is null")
    elif tag == "dereferenceable":
        require_dereferenceable(side, state, subject[0], type, numbers[0], False, what)
    elif tag == "align":
        address = t.sub(subject[0].bits, numbers[1]) if len(numbers) > 1 else subject[0].bits
        low_bits = t.plus(numbers[0], -1)
        is_power = t.and_(t.is_zero(t.bit_and(numbers[0], low_bits)), t.not_(t.is_zero(numbers[0])))
        # Only null has an alignment that is not a power of two.
        side.undefined_if(
            t.not_(t.is_zero(t.ite(is_power, t.bit_and(address, low_bits), address))), f"{what} is not aligned"
        )
