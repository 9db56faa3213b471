"""Random floating-point functions run in the interpreter, and no fact claimed of them is violated."""

import random
from collections import Counter

import pytest
from analysis import inner
from analysis.random_float_functions import FloatWriter, interesting_float
from analysis.random_functions import interesting_number

import qedopt
from qedopt.domains import fp_classes as fc
from qedopt.domains import predicates
from qedopt.evaluate.choices import Choices
from qedopt.evaluate.interpreter.machine import interpret
from qedopt.evaluate.interpreter.outcome import RETURNED, UNDEFINED
from qedopt.evaluate.operations import Operation
from qedopt.evaluate.representation import POISON, Partial
from qedopt.ir import constants, opcodes, types
from qedopt.ir.dominators import dominators

FUNCTIONS = 40
RUNS = 16


def compare(predicate, left, point, generator):
    """The compare as the interpreter would do it at that point, in the function's denormal mode."""
    operation = Operation(opcodes.FCMP, 0, [left.type, left.type], types.I1, point.function)
    operation.predicate = predicate
    return lambda *lanes: operation.apply(list(lanes), 0, Choices(lambda _, count: generator.randrange(count)))


def claims_about(value, other, point, generator):
    """Each claim is a name, the values that it is about, and a test of one lane of each."""
    format = value.type.format
    if format is None:
        known = inner.known_bits(value, point)
        if not known.is_unknown():
            yield "known bits", [value], known.contains
        return
    classes = inner.fp_classes(value, point).members
    if classes != fc.ALL:
        yield "classes", [value], lambda x: fc.of_bits(format, x) & classes
    mask = generator.getrandbits(10) & generator.getrandbits(10)
    if (selected := inner.decide_class_test(value, mask, point)) is not None:
        yield "is.fpclass", [value], lambda x: bool(fc.of_bits(format, x) & fc.from_mask(mask)) == selected
    predicate = generator.randrange(predicates.FCMP_OEQ, predicates.FCMP_TRUE)
    holds = compare(predicate, value, point, generator)
    constant = constants.floating(value.type, interesting_float(generator, format))
    for right in (other, constant):
        if (answer := inner.decide_fcmp(predicate, value, right, point)) is not None:
            yield "fcmp", [value, right], lambda x, y, answer=answer: holds(x, y) == answer
    if (test := inner.as_class_test(predicate, value, constant, point)) is not None:
        tested = fc.from_mask(test[1])
        subjects = [value, constant, test[0]]
        yield "class test", subjects, lambda x, y, z: holds(x, y) == bool(fc.of_bits(format, z) & tested)


def claims_by_point(function, generator):
    """At each instruction, about the one before it and about an earlier value."""
    tree = dominators(function)
    values = [each for each in function.arguments + function.instructions if each.type.width > 1]
    claims = {}
    for point in function.instructions:
        if point.opcode != opcodes.PHI:
            available = [value for value in values if tree.is_available_at(value, point)]
            claims[point] = []
            for value in (available[-1], generator.choice(available[-8:])):
                other = generator.choice([each for each in available if each.type is value.type][-4:])
                claims[point] += claims_about(value, other, point, generator)
    return claims


def argument(type, generator):
    if type.is_vector:
        return [argument(type.element, generator) for _ in range(type.count)]
    return interesting_float(generator, type.format) if type.format else interesting_number(generator, type.width)


def lanes(value, latest):
    if value.is_constant:
        return [value.bits] * max(1, value.type.count)
    return latest[value] if value.type.is_vector else [latest[value]]


def check_lane(name, test, numbers, generator):
    """Undef bits are chosen anew for each use. A `fabs` and its operand have to agree, so that claim is left out."""
    if POISON in numbers or (name == "class test" and isinstance(numbers[2], Partial)):
        return True
    noise = generator.getrandbits
    return test(*[each.bits | each.undef & noise(128) if isinstance(each, Partial) else each for each in numbers])


def check_function(seed, checked):
    generator = random.Random(seed)
    text = FloatWriter(generator, seed % 4 == 0).text()
    function = qedopt.parse(text).function("f")
    claims = claims_by_point(function, generator)
    for _ in range(RUNS):
        arguments = [argument(each.type, generator) for each in function.arguments]
        outcome = interpret(function, arguments, oracle=lambda _, count: generator.randrange(count), record=True)
        assert outcome.kind in (RETURNED, UNDEFINED), f"{outcome}\n{text}"
        latest = {}
        for point, result in outcome.values if outcome.kind == RETURNED else []:
            for name, subjects, test in claims.get(point, []):
                for numbers in zip(*[lanes(subject, latest) for subject in subjects], strict=True):
                    is_kept = check_lane(name, test, numbers, generator)
                    assert is_kept, f"seed {seed}: {name} of {subjects} = {numbers} at {point!r} in\n{text}"
                    checked[name] += 1
            latest[point] = result


@pytest.mark.parametrize("batch", range(4))
def test_no_claim_is_violated(batch):
    checked = Counter()
    for seed in range(batch * FUNCTIONS, (batch + 1) * FUNCTIONS):
        check_function(seed, checked)
    assert len(checked) == 5, f"some kind of claim was never put to the test: {checked}"
