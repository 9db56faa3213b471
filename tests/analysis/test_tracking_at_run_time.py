"""Random functions run in the interpreter, and no fact that value tracking claims of them is violated."""

import random
from collections import Counter
from itertools import product

import pytest
from analysis import inner
from analysis.random_functions import FunctionWriter, interesting_number

import qedopt
from qedopt.analysis.definedness import implies_poison
from qedopt.domains import predicates, ranges
from qedopt.domains.bits import sign_bits, signed
from qedopt.evaluate.interpreter.machine import interpret
from qedopt.evaluate.interpreter.memory import NO_OBJECT, Pointer
from qedopt.evaluate.interpreter.outcome import RETURNED, UNDEFINED
from qedopt.evaluate.representation import POISON, Partial
from qedopt.ir import constants, opcodes
from qedopt.ir.dominators import dominators

FUNCTIONS = 40
RUNS = 12
EXACT = {opcodes.ADD: int.__add__, opcodes.SUB: int.__sub__, opcodes.MUL: int.__mul__}


def claims_of_one(value, point):
    """Each claim is a name, and a test of one lane that is not poison."""
    known = inner.known_bits(value, point)
    if not known.is_unknown():
        yield "known bits", known.contains
    for region in (inner.constant_range(value, point), inner.bounds(value, False, point)):
        if not region.is_full:
            yield "range", region.contains
    if (count := inner.sign_bits(value, point)) > 1:
        yield "sign bits", lambda x: sign_bits(x, known.width) >= count
    if inner.is_non_zero(value, point):
        yield "non-zero", bool
    if value.type.is_integer and inner.is_power_of_two(value, point, or_zero=True):
        least = int(inner.is_power_of_two(value, point))
        yield "power of two", lambda x: least <= x.bit_count() <= 1
    if value.type.text == "i1":
        if (truth := inner.implied_by_branches(value, point)) is not None:
            yield "implied by branches", lambda x: x == truth


def claims_of_two(left, right, point, same_undef):
    width = left.type.width or 64
    for predicate in predicates.ICMP_BY_NAME.values():
        if (answer := inner.decide_icmp(predicate, left, right, point, same_undef)) is not None:
            yield "icmp", lambda x, y, p=predicate, a=answer: predicates.holds(p, x, y, width) == a
    if inner.never_equal(left, right, point, same_undef):
        yield "never equal", int.__ne__
    if left.type.is_pointer:
        return
    if inner.no_common_bits(left, right, point):
        yield "no common bits", lambda x, y: not x & y
    for opcode, is_signed in product(EXACT, [False, True]):
        if (answer := inner.overflows(opcode, left, right, is_signed, point)) is not None:
            yield "overflow", lambda x, y, o=opcode, s=is_signed, a=answer: overflows(o, s, x, y, width) == a
    for truth in [False, True] if width == 1 else []:
        if (answer := inner.implied_condition(left, right, truth, same_undef)) is not None:
            yield "implied", lambda x, y, t=truth, a=answer: x != t or y == a


def overflows(opcode, is_signed, left, right, width):
    exact = EXACT[opcode](*(signed(each, width) if is_signed else each for each in (left, right)))
    return not ranges.least(width, is_signed) <= exact <= ranges.greatest(width, is_signed)


def unless_poison(test, generator):
    """Undef bits are chosen anew for each use."""

    def number(lane):
        if isinstance(lane, Partial):
            return lane.bits | lane.undef & generator.getrandbits(64)
        return lane.address if isinstance(lane, Pointer) else lane

    return lambda *lanes: POISON in lanes or test(*map(number, lanes))


def claims_at(point, value, others, same_undef, generator):
    """Each claim is a name, the values that it is about, and a test of one lane of each."""
    for name, test in claims_of_one(value, point):
        yield name, [value], unless_poison(test, generator)
    if inner.never_poison(value, point):
        yield "never poison", [value], lambda lane: lane is not POISON
    if inner.never_undef(value, point):
        yield "never undef", [value], lambda lane: not isinstance(lane, Partial)
    for other in others:
        pair = generator.sample([value, other], 2)
        for name, test in claims_of_two(*pair, point, same_undef):
            yield name, pair, unless_poison(test, generator)
        if implies_poison(*pair):
            yield "implies poison", pair, lambda first, second: first is not POISON or second is POISON


def claims_by_point(function, same_undef, generator):
    """At each instruction, about the one before it and about an earlier value, each paired with its neighbours."""
    tree = dominators(function)
    values = [
        each for each in function.arguments + function.instructions if each.type.is_integer or each.type.is_pointer
    ]
    claims = {}
    for point in function.instructions:
        if point.opcode == opcodes.PHI or point.type.text == "void":
            continue
        available = [value for value in values if tree.is_available_at(value, point)]
        claims[point] = []
        for value in (available[-1], generator.choice(available[-8:])):
            alike = [other for other in available if other.type is value.type]
            others = [generator.choice(alike[-4:])]
            if value.type.is_integer:
                others.append(constants.integer(value.type, interesting_number(generator, value.type.width)))
            claims[point] += claims_at(point, value, others, same_undef, generator)
    return claims


def argument(type, generator, flaws):
    if type.is_vector:
        return [argument(type.element, generator, flaws) for _ in range(type.count)]
    if type.is_pointer:
        return Pointer(interesting_number(generator, 62) * 4, NO_OBJECT)
    if flaws and generator.random() < 0.2:
        return generator.choice(flaws)(type.width)
    return interesting_number(generator, type.width)


def lanes(value, latest):
    if value.is_constant:
        return [value.value] * max(1, value.type.count)
    return latest[value] if value.type.is_vector else [latest[value]]


def is_undef(value):
    if isinstance(value, list | constants.ConstantAggregate):
        return any(map(is_undef, getattr(value, "elements", value)))
    return isinstance(value, Partial | constants.Undef)


def depends_on_undef(trace):
    """Did undef reach a branch or an assumption? That may be undefined, though the interpreter's choice got through."""
    tainted = set()
    for value, result in trace:
        operands = getattr(value, "operands", [])
        if is_undef(result) or any(operand in tainted or is_undef(operand) for operand in operands):
            if getattr(value, "opcode", None) != opcodes.FREEZE:
                tainted.add(value)
    return any(user.type.text == "void" for value in tainted for user in value.users())


def check_function(seed, checked):
    generator = random.Random(seed)
    with_undef = seed % 3 == 0
    text = FunctionWriter(generator, with_undef).text()
    function = qedopt.parse(text).function("f")
    flaws = [lambda width: POISON] + [lambda width: Partial(0, (1 << width) - 1)] * (4 * with_undef)
    traces = []
    for _ in range(RUNS):
        arguments = [argument(each.type, generator, flaws * (each.index > 0)) for each in function.arguments]
        outcome = interpret(function, arguments, oracle=lambda _, count: generator.randrange(count), record=True)
        assert outcome.kind in (RETURNED, UNDEFINED), f"{outcome}\n{text}"
        if outcome.kind == RETURNED and not depends_on_undef(outcome.values):
            traces.append(outcome.values)
    claims = claims_by_point(function, not with_undef, generator) if traces else {}
    for trace in traces:
        latest = {}
        for point, result in trace:
            for name, subjects, test in claims.get(point, []):
                seen = [lanes(subject, latest) for subject in subjects]
                assert all(map(test, *seen)), f"seed {seed}: {name} of {subjects} = {seen} at {point!r} in\n{text}"
                checked[name] += 1
            latest[point] = result


@pytest.mark.parametrize("batch", range(2))
def test_no_claim_is_violated(batch):
    checked = Counter()
    for seed in range(batch * FUNCTIONS, (batch + 1) * FUNCTIONS):
        check_function(seed, checked)
    assert len(checked) == 14, f"some kind of claim was never put to the test: {checked}"
