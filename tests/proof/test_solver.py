"""The simplifier and the three back ends agree with each other, and quantifiers are decided."""

import random

import pytest

from qedopt.proof.smt import bitwuzla_backend, floats, integer_backend, z3_backend
from qedopt.proof.smt import terms as t
from qedopt.proof.smt.answers import Deadline
from qedopt.proof.smt.solver import solve
from qedopt.proof.smt.walk import Model, rebuilt
from qedopt.softfloat.formats import BFLOAT16, BINARY16, BINARY32, X87

WIDTH = 4
BINARY = "add sub mul udiv urem sdiv srem bit_and bit_or bit_xor shl lshr ashr".split()


def random_pair(generator, depth, width=WIDTH):
    """A term built with simplification, and the same built with none."""
    if depth == 0 or generator.random() < 0.15:
        is_constant = generator.random() < 0.4
        leaf = (
            t.constant(generator.getrandbits(width), width)
            if is_constant
            else t.variable(generator.choice("xy"), width)
        )
        return leaf, leaf

    def node(op, result, *parts, data=None):
        plain = t.make(op, result, tuple(part[1] for part in parts), data)
        blank = t.make(op, result, (), data)
        return rebuilt(blank, tuple(part[0] for part in parts)), plain

    def below(width):
        return random_pair(generator, depth - 1, width)

    kind = generator.randrange(9)
    if kind == 0:
        extra = generator.randint(1, 3)
        return node("extract", width, below(width + extra), data=generator.randint(0, extra))
    if kind in (1, 2) and width > 1:
        part = generator.randrange(1, width)
        if kind == 1:
            return node("sext", width, below(part))
        zero = t.constant(0, part)
        return node("concat", width, generator.choice([below(part), (zero, zero)]), below(width - part))
    if kind in (3, 4):
        size = generator.randint(1, WIDTH)
        op = generator.choice(["eq", "ult", "slt", "overflows"])
        data = (generator.choice(BINARY[:3]), generator.random() < 0.5) if op == "overflows" else None
        return node("ite", width, node(op, 0, below(size), below(size), data=data), below(width), below(width))
    return node(generator.choice(BINARY + BINARY[:2] * 3), width, below(width), below(width))


@pytest.mark.parametrize(("backend", "count"), [(bitwuzla_backend, 1200), (z3_backend, 40)])
def test_simplification_keeps_the_value(backend, count):
    generator = random.Random(count)
    for _ in range(count):
        simplified, plain = random_pair(generator, 3)
        assert backend.check(t.make("not", 0, (t.make("eq", 0, (simplified, plain)),)), Deadline(60)).is_unsat, plain


def test_the_integer_encoding_loses_no_model():
    generator = random.Random(2)
    for _ in range(60):
        term = random_pair(generator, 2)[0]
        values = {t.variable(name, width): generator.getrandbits(width) for name in "xy" for width in range(1, 11)}
        fixed = [t.eq(variable, t.constant(value, variable.width)) for variable, value in values.items()]
        formula = t.and_(t.eq(term, t.constant(Model(values).value(term), WIDTH)), *fixed)
        assert not integer_backend.check(formula, Deadline(60)).is_unsat, term


def test_wide_products_are_decided_as_integers():
    x, y = t.variable("x", 64), t.variable("y", 64)
    exact = t.and_(t.not_(t.overflows("mul", True, x, y)), t.not_(t.is_zero(y)))
    assert integer_backend.check(t.and_(exact, t.ne(t.sdiv(t.mul(x, y), y), x)), Deadline(60)).is_unsat


@pytest.mark.parametrize(
    ("backend", "format"), [(bitwuzla_backend, BINARY16), (z3_backend, BFLOAT16), (z3_backend, X87)]
)
def test_solvers_compute_floats_as_softfloat_does(backend, format):
    generator = random.Random(3)
    x, y = t.variable("x", format.width), t.variable("y", format.width)
    corners = [0, 1, format.one, format.one + 3, format.largest, format.infinity, format.quiet_nan + 1]
    results = [floats.arithmetic(name, format, x, y) for name in ("add", "sub", "mul", "div")]
    results += [floats.arithmetic("round", format, x, rounding=mode) for mode in range(5)]
    results += [floats.convert(format, BINARY32, x), floats.from_integer(format, t.truncate(x, 16), True)]
    results += [floats.to_integer(format, x, 8, True)[0]]
    if format is BINARY16:
        results += [floats.arithmetic("fmod", format, x, y), floats.arithmetic("fma", format, x, y, y)]
    for _ in range(12):
        values = {name: format.signed(generator.random() < 0.5, generator.choice(corners)) for name in (x, y)}
        model = Model(values)
        fixed = [t.eq(variable, t.constant(value, format.width)) for variable, value in values.items()]
        wrong = t.or_(*(t.ne(term, t.constant(model.value(term), term.width)) for term in results))
        assert backend.check(t.and_(wrong, *fixed), Deadline(60)).is_unsat, values


def test_for_all():
    x, y, choice = (t.variable(name, 32) for name in ("x", "y", "choice"))
    assert solve(t.ne(t.add(choice, x), y), Deadline(60), [choice]).is_unsat
    answer = solve(t.ne(t.mul(choice, t.constant(2, 32)), y), Deadline(60), [choice])
    assert answer.is_sat
    assert answer.model.value(y) % 2 == 1


def test_models_hold_functions_boxes_and_axioms():
    x = t.variable("limited", 8)
    x.axiom = t.ult(x, t.constant(3, 8))
    image = t.box(t.apply("f", 8, x))
    formula = t.and_(t.eq(image, t.constant(9, 8)), t.ult(t.constant(1, 8), x))
    model = solve(formula, Deadline(60)).model
    assert (model.value(x), model.value(image)) == (2, 9)
    assert solve(t.and_(formula, t.ne(x, t.constant(2, 8))), Deadline(60)).is_unsat


def test_an_axiom_follows_its_function_into_a_box():
    inside = t.add(t.variable("boxed", 8), t.constant(3, 8))
    applied = t.apply("never zero", 8, t.box(inside))
    applied.axiom = lambda argument: t.not_(t.is_zero(t.apply("never zero", 8, argument)))
    assert solve(t.is_zero(applied), Deadline(60)).is_unsat
    assert solve(t.eq(applied, t.constant(1, 8)), Deadline(60)).is_sat
