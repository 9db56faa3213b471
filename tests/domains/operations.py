"""Each integer operation three times: on values (None for poison or undefined), on known bits and on ranges."""

import math
import operator
from collections.abc import Callable
from fractions import Fraction
from functools import cache, partial, reduce
from itertools import product
from typing import NamedTuple

from qedopt.domains import known_bits, known_transfer, predicates, range_transfer, ranges, regions
from qedopt.domains.bits import mask, signed
from qedopt.domains.known_transfer import SHIFT_ARITHMETIC, SHIFT_LEFT, SHIFT_LOGICAL
from qedopt.domains.range_transfer import ADD, MUL, SHL, SUB


class Operation(NamedTuple):
    name: str
    arity: int
    concrete: Callable
    on_bits: Callable | None
    on_ranges: Callable | None
    result_width: Callable = lambda width: width


EXACT = {ADD: operator.add, SUB: operator.sub, MUL: operator.mul, SHL: operator.lshift}
NAMES = {ADD: "add", SUB: "sub", MUL: "mul", SHL: "shl"}
WRAP_FLAGS = [("", False, False), (" nuw", True, False), (" nsw", False, True), (" nuw nsw", True, True)]


def read(value, width, is_signed):
    return signed(value, width) if is_signed else value


def clamp(value, width, is_signed):
    return max(ranges.least(width, is_signed), min(value, ranges.greatest(width, is_signed)))


def unbounded(operation, is_signed, width, left, right):
    if operation == SHL:
        return read(left, width, is_signed) << right if right < width else None
    return EXACT[operation](read(left, width, is_signed), read(right, width, is_signed))


def saturated(operation, is_signed, width, left, right):
    value = unbounded(operation, is_signed, width, left, right)
    return None if value is None else clamp(value, width, is_signed)


def overflowed(operation, is_signed, width, left, right):
    value = unbounded(operation, is_signed, width, left, right)
    return None if value is None else value != clamp(value, width, is_signed)


def arithmetic(operation, nuw, nsw, *operands):
    if (nuw and overflowed(operation, False, *operands)) or (nsw and overflowed(operation, True, *operands)):
        return None
    return unbounded(operation, False, *operands)


def divided(part, is_signed, exact, width, left, right):
    left, right = read(left, width, is_signed), read(right, width, is_signed)
    if right == 0:
        return None
    quotient = abs(left) // abs(right) * (1 if (left < 0) == (right < 0) else -1)
    remainder = left - quotient * right
    if quotient != clamp(quotient, width, is_signed) or (exact and remainder):
        return None
    return quotient if part == "div" else remainder


def shifted_right(is_signed, exact, width, value, amount):
    if amount >= width or (exact and value & mask(amount)):
        return None
    return read(value, width, is_signed) >> amount


def funnel(is_left, width, high, low, amount):
    return (high << width | low) >> (width - amount % width if is_left else amount % width)


def fixed_point(name, is_signed, rounded, width, left, right):
    """With one bit after the point."""
    left, right = (Fraction(read(each, width, is_signed), 2) for each in (left, right))
    if name == "div" and right == 0:
        return None
    return clamp(rounded(2 * (left / right if name == "div" else left * right)), width, is_signed)


def carryless(width, left, right):
    return reduce(operator.xor, (left * (right & 1 << index) for index in range(width)))


def extreme(choose, is_signed, width, *operands):
    return choose(read(operand, width, is_signed) for operand in operands)


def compared(predicate, samesign, width, left, right):
    if samesign and (left ^ right) >> (width - 1):
        return None
    return predicates.holds(predicate, left, right, width)


def three_way(is_signed, width, left, right):
    difference = unbounded(SUB, is_signed, width, left, right)
    return (difference > 0) - (difference < 0)


def narrower(width):
    return (width + 1) // 2


def truncated(nuw, nsw, width, value):
    if (nuw and value >> narrower(width)) or (
        nsw and signed(value, width) != clamp(signed(value, width), narrower(width), True)
    ):
        return None
    return value


def zeros(strip, poison, width, value):
    return None if poison and not value else width - len(strip(f"{value:0{width}b}", "0"))


def absolute(poison, width, value):
    return None if poison and value == 1 << (width - 1) else abs(signed(value, width))


def decision(function, nothing, make):
    """A function that gives True, False or None, as one that gives an abstract i1."""

    def abstract(*operands):
        answer = function(*operands)
        return nothing(1) if answer is None else make(1, int(answer))

    return abstract


def counted(function, **flags):
    return lambda value: known_bits.from_range(function(value, **flags))


def at_width(function, result_width, **flags):
    return lambda *operands: function(*operands, result_width(operands[0].width), **flags)


def flagged_operations():
    on_bits = {
        ADD: known_transfer.add,
        SUB: known_transfer.sub,
        MUL: known_transfer.mul,
        SHL: lambda left, right, nuw, nsw: known_transfer.shift(SHIFT_LEFT, left, right, nuw, nsw),
    }
    for (operation, name), (text, nuw, nsw) in product(NAMES.items(), WRAP_FLAGS):
        bits = partial(on_bits[operation], nuw=nuw, nsw=nsw)
        spans = partial(range_transfer.arithmetic, operation, nuw=nuw, nsw=nsw)
        yield Operation(name + text, 2, partial(arithmetic, operation, nuw, nsw), bits, spans)
    for text, nuw, nsw in WRAP_FLAGS:
        bits = at_width(known_transfer.trunc, narrower, nuw=nuw, nsw=nsw)
        spans = at_width(range_transfer.trunc, narrower, nuw=nuw, nsw=nsw)
        yield Operation("trunc" + text, 1, partial(truncated, nuw, nsw), bits, spans, narrower)
        square = lambda width, value, nuw=nuw, nsw=nsw: arithmetic(MUL, nuw, nsw, width, value, value)  # noqa: E731
        yield Operation("square" + text, 1, square, partial(known_transfer.square, nuw=nuw, nsw=nsw), None)
    for text, poison in [("", False), (" poison", True)]:
        bits = partial(known_transfer.absolute, least_is_poison=poison)
        spans = partial(range_transfer.absolute, least_is_poison=poison)
        yield Operation("abs" + text, 1, partial(absolute, poison), bits, spans)
        for name, strip in [("ctlz", str.lstrip), ("cttz", str.rstrip)]:
            bits = counted(getattr(known_transfer, name), zero_is_poison=poison)
            spans = partial(getattr(range_transfer, name), zero_is_poison=poison)
            yield Operation(name + text, 1, partial(zeros, strip, poison), bits, spans)
    for (name, predicate), samesign in product(predicates.ICMP_BY_NAME.items(), [False, True]):
        compare = partial(known_transfer.compare, predicate, samesign=samesign)
        bits = decision(compare, known_bits.unknown, known_bits.constant)
        spans = None if samesign else decision(partial(regions.compare, predicate), ranges.full, ranges.single)
        name = f"icmp {'samesign ' * samesign}{name}"
        yield Operation(name, 2, partial(compared, predicate, samesign), bits, spans, lambda _: 1)


def operations_with_signedness(letter, is_signed):
    for text, exact in [("", False), (" exact", True)]:
        bits = partial(known_transfer.shift, SHIFT_ARITHMETIC if is_signed else SHIFT_LOGICAL, lossless=exact)
        spans = partial(range_transfer.shift_right, is_signed=is_signed, exact=exact)
        yield Operation(
            ("ashr" if is_signed else "lshr") + text, 2, partial(shifted_right, is_signed, exact), bits, spans
        )
        both = [partial(getattr(module, letter + "div"), exact=exact) for module in (known_transfer, range_transfer)]
        yield Operation(f"{letter}div{text}", 2, partial(divided, "div", is_signed, exact), *both)
    both = [getattr(module, letter + "rem") for module in (known_transfer, range_transfer)]
    yield Operation(letter + "rem", 2, partial(divided, "rem", is_signed, False), *both)
    for choose, name in [(min, "minimum"), (max, "maximum")]:
        both = [partial(getattr(module, name), is_signed=is_signed) for module in (known_transfer, range_transfer)]
        yield Operation(letter + name[:3], 2, partial(extreme, choose, is_signed), *both)
    for operation in (ADD, SUB, SHL):
        both = [
            partial(module.saturating, operation, is_signed=is_signed) for module in (known_transfer, range_transfer)
        ]
        yield Operation(f"{letter}{NAMES[operation]}.sat", 2, partial(saturated, operation, is_signed), *both)
    for operation in (ADD, SUB, MUL):
        spans = decision(partial(range_transfer.overflows, operation, is_signed=is_signed), ranges.full, ranges.single)
        concrete = partial(overflowed, operation, is_signed)
        yield Operation(f"{letter}{NAMES[operation]} overflow", 2, concrete, None, spans, lambda _: 1)
    fixed = {"mul": range_transfer.fixed_product, "div": range_transfer.fixed_quotient}
    for (name, transfer), rounded in product(fixed.items(), [math.floor, math.ceil]):
        concrete = partial(fixed_point, name, is_signed, rounded)
        spans = partial(transfer, scale=1, is_signed=is_signed)
        yield Operation(f"{letter}{name}.fix {rounded.__name__}", 2, concrete, None, spans)
    spans = partial(range_transfer.three_way, width=3, is_signed=is_signed)
    yield Operation(letter + "cmp", 2, partial(three_way, is_signed), None, spans, lambda _: 3)


def wider(width):
    return width + 2


def extension(name, concrete, **flags):
    both = [at_width(getattr(module, name[:4]), wider, **flags) for module in (known_transfer, range_transfer)]
    return Operation(name, 1, concrete, *both, wider)


OPERATIONS = [
    Operation("and", 2, lambda _, a, b: a & b, known_bits.and_, range_transfer.and_),
    Operation("or", 2, lambda _, a, b: a | b, known_bits.or_, range_transfer.or_),
    Operation(
        "or disjoint",
        2,
        lambda _, a, b: None if a & b else a | b,
        known_bits.or_,
        partial(range_transfer.or_, disjoint=True),
    ),
    Operation("xor", 2, lambda _, a, b: a ^ b, known_bits.xor, range_transfer.xor),
    extension("zext", lambda _, a: a),
    extension("zext nneg", lambda width, a: None if signed(a, width) < 0 else a, nneg=True),
    extension("sext", lambda width, a: signed(a, width)),
    *flagged_operations(),
    *operations_with_signedness("u", False),
    *operations_with_signedness("s", True),
    Operation("ctpop", 1, lambda _, a: a.bit_count(), counted(known_transfer.ctpop), range_transfer.ctpop),
    Operation(
        "bitreverse", 1, lambda width, a: int(f"{a:0{width}b}"[::-1], 2), partial(known_transfer.reverse, group=1), None
    ),
    Operation("clmul", 2, carryless, known_transfer.clmul, None),
    Operation("fshl", 3, partial(funnel, True), partial(known_transfer.funnel_shift, is_left=True), None),
    Operation("fshr", 3, partial(funnel, False), partial(known_transfer.funnel_shift, is_left=False), None),
    Operation("x & -x", 1, lambda _, a: a & -a, known_transfer.lowest_set_bit, None),
    Operation("x ^ (x - 1)", 1, lambda _, a: a ^ (a - 1), known_transfer.through_lowest_set_bit, None),
]


@cache
def all_known_bits(width):
    """Every abstract value with its members."""
    masks = [(zero, one) for zero, one in product(range(1 << width), repeat=2) if not zero & one]
    return [
        (known_bits.from_masks(width, zero, one), [x for x in range(1 << width) if not x & zero and x & one == one])
        for zero, one in masks
    ]


@cache
def all_ranges(width):
    """Every range that is not empty, with its members."""
    count = 1 << width
    spans = [(0, count), *product(range(count), range(1, count))]
    return [
        (ranges.interval(width, start, start + size - 1), [(start + step) % count for step in range(size)])
        for start, size in spans
    ]


def outcomes(operation, width, domain):
    """For each choice of abstract operands with a defined result: the operands, and the set of results."""
    table = {}
    for values in product(range(1 << width), repeat=operation.arity):
        result = operation.concrete(width, *values)
        table[values] = None if result is None else result & mask(operation.result_width(width))
    for choice in product(domain(width), repeat=operation.arity):
        operands, members = zip(*choice, strict=True)
        results = set(map(table.get, product(*members))) - {None}
        yield operands, results


def best_known_bits(width, values):
    return known_bits.from_masks(width, ~reduce(operator.or_, values), reduce(operator.and_, values))


def best_range_size(width, values):
    ordered = sorted(values)
    gaps = map(operator.sub, [*ordered[1:], ordered[0] + (1 << width)], ordered)
    return (1 << width) - max(gaps) + 1
