"""The strategies that only ever answer "unsat" must never say so of a formula that has a model."""

import itertools
import random

import pytest

from qedopt.proof.rules import contracts
from qedopt.proof.rules.lemmas import _with_factors_cancelled, restated, with_congruences
from qedopt.proof.rules.products import Products
from qedopt.proof.rules.rotations import _Rotation, without_shifts
from qedopt.proof.rules.serial import Serial
from qedopt.proof.semantics.integers import count_zeros, population
from qedopt.proof.smt import bitwuzla_backend
from qedopt.proof.smt import terms as t
from qedopt.proof.smt.answers import Deadline
from qedopt.proof.smt.walk import Model

WIDTH = 6
ROUNDS = 60
CORNERS = (0, 1, 2, -1, -2, WIDTH - 1, WIDTH, 31, 32)
COMPARISONS = [
    t.eq,
    t.ult,
    t.slt,
    lambda a, b: t.overflows("add", True, a, b),
    lambda a, b: t.overflows("sub", True, a, b),
]
COMPARISONS += [lambda a, b: t.overflows("add", False, a, b)]
ALIGNED = [t.add, t.sub, t.bit_and, t.bit_or, t.bit_xor, lambda a, b: t.ite(t.ult(a, b), a, b)]
MOVED = [
    lambda a, _: t.sign_extend(t.extract(a, 1, 3), WIDTH),
    lambda a, b: t.concat(t.truncate(a, 4), t.extract(b, 4, 2)),
]
SHIFTED = [lambda a, _, shift=shift: shift(a, variable("n")) for shift in (t.shl, t.lshr, t.ashr)]
COUNTED = [lambda a, _: count_zeros(a, True), lambda a, _: count_zeros(a, False), lambda a, _: contracts.log2(a)]
COUNTED += [lambda a, _: population(a), t.mul, t.udiv, t.urem, t.sdiv, t.srem, t.shl]


def variable(name):
    return t.variable(name, WIDTH)


def random_term(generator, operations, depth):
    if depth:
        return generator.choice(operations)(
            *[random_term(generator, operations, generator.randrange(depth)) for _ in "ab"]
        )
    return generator.choice([*map(variable, "xyn"), t.constant(generator.choice(CORNERS), WIDTH)])


def random_atom(generator, operations):
    return generator.choice(COMPARISONS)(*[random_term(generator, operations, generator.randrange(3)) for _ in "ab"])


def random_formulas(operations, count):
    """Some comparisons, both ways for the last one."""
    generator = random.Random(0)
    for _ in range(ROUNDS):
        model = Model({variable(name): generator.choice((*CORNERS, generator.getrandbits(WIDTH))) for name in "xyn"})
        atoms = [random_atom(generator, operations) for _ in range(count)]
        *facts, last = [atom if model.holds(atom) else t.not_(atom) for atom in atoms]
        yield t.and_(*facts, last), t.and_(*facts, t.not_(last))


def is_unsat(formula):
    return bitwuzla_backend.check(formula, Deadline(60)).is_unsat


@pytest.mark.parametrize("operations", [ALIGNED + MOVED, ALIGNED + SHIFTED * 2], ids=["wires", "shifts"])
def test_the_automaton_agrees_with_the_solver(operations, monkeypatch):
    monkeypatch.setattr("qedopt.proof.rules.serial._MOST_ROWS", 10_000)
    serial = Serial()
    decided = 0
    for satisfiable, other in random_formulas(operations, 4):
        assert serial.check(without_shifts(satisfiable), Deadline(60)) is None, satisfiable
        if serial.check(without_shifts(other), Deadline(60)) is not None:
            assert is_unsat(other), other
            decided += 1
    assert decided > 2


@pytest.mark.parametrize("amount", range(WIDTH + 1))
def test_rotated_operations_give_the_rotated_results(amount):
    def rotated(value):
        return t.constant(value.data << amount | value.data >> WIDTH - amount, WIDTH)

    rotation = _Rotation(variable("n"), ())
    model = Model({rotation.high: -1 << amount, rotation.sign: rotated(t.constant(32, WIDTH)).data})
    assert all(map(model.holds, rotation.facts))
    values = [t.constant(value, WIDTH) for value in (*CORNERS, 21, 44, 33)]
    for value in values:
        made = rotation.constant(value)
        assert made is None or model.value(made) == rotated(value).data
    for left, right in itertools.product(values, repeat=2):
        for name in ("add", "sub"):
            found = rotation.sum(name, rotated(left), rotated(right))
            assert model.value(found) == rotated(getattr(t, name)(left, right)).data
        for is_signed, less in enumerate((t.ult, t.slt)):
            assert model.value(rotation.less(is_signed, rotated(left), rotated(right))) == less(left, right).data


def test_linear_arithmetic_admits_every_true_value():
    generator = random.Random(0)
    operations = [t.mul, t.udiv, t.urem, t.sdiv, t.srem, t.add, t.sub, t.bit_or, t.shl, t.lshr, t.ashr, *MOVED]
    x, y = variable("x"), variable("y")
    tests = [t.is_zero(t.urem(x, y)), t.is_zero(t.srem(x, y)), t.is_zero(t.bit_and(x, y))]
    tests += [t.overflows(name, is_signed, x, y) for name in ("mul", "add", "sub") for is_signed in (False, True)]
    tests += [t.eq(back(t.shl(x, y), y), x) for back in (t.lshr, t.ashr)]
    tests += [t.ult(count_zeros(x, leading), y) for leading in (False, True)]
    for _ in range(ROUNDS * 2):
        model = Model({variable(name): generator.choice((*CORNERS, generator.getrandbits(WIDTH))) for name in "xyn"})
        terms = [random_term(generator, operations, 2), generator.choice(operations)(x, y), *model.variables]
        terms.append(generator.choice(operations[1:5])(t.mul(x, y), generator.choice((x, t.shl(x, y)))))
        facts = [t.eq(term, t.constant(model.value(term), WIDTH)) for term in terms]
        facts += [test if model.holds(test) else t.not_(test) for test in generator.sample(tests, 8)]
        assert Products().check(t.and_(*facts), Deadline(60)) is None, facts


def test_factors_cancel_exactly():
    x, y, factor = map(variable, "xyn")
    divides = t.is_zero(t.urem(y, factor))
    for other in (t.mul(y, factor), y, t.constant(0, WIDTH)):
        formula = t.eq(t.eq(t.mul(x, factor), other), divides)
        cancelled = _with_factors_cancelled(formula)
        assert cancelled is not formula
        assert is_unsat(t.ne(cancelled, formula))


@pytest.mark.parametrize("operation", [t.mul, t.udiv, t.urem, t.sdiv, t.srem])
def test_arithmetic_with_a_power_of_two(operation):
    x, power, result = map(variable, "xyn")
    weaker = restated(t.and_(contracts.is_power_of_two(power), t.eq(operation(x, power), result)))
    exponent = t.variable(("exponent of", power.number), WIDTH)
    assert is_unsat(t.and_(weaker, t.ne(operation(x, t.shl(t.constant(1, WIDTH), exponent)), result)))
    assert not is_unsat(weaker)


def test_lemmas_hold_of_every_value():
    generator = random.Random(0)
    for _ in range(ROUNDS * 2):
        values = {variable(name): generator.choice((*CORNERS, generator.getrandbits(WIDTH))) for name in "xn"}
        model = Model(values | {variable("y"): 1 << generator.randrange(WIDTH)})
        terms = [random_term(generator, COUNTED + ALIGNED[:2], 2) for _ in range(3)]
        atoms = [t.ult(*terms[:2]), t.ult(terms[2], variable("n")), contracts.is_power_of_two(variable("y"))]
        facts = [atom if model.holds(atom) else t.not_(atom) for atom in atoms]
        facts += [t.eq(term, t.constant(model.value(term), WIDTH)) for term in [terms[0], *model.variables]]
        weaker = restated(t.and_(*facts))
        congruent = with_congruences(weaker)
        assert not is_unsat(weaker if congruent is None else congruent), facts
