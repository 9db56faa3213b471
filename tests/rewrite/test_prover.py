"""Right rules are proved, wrong ones refuted, and no shortcut changes an answer."""

import random

import pytest

from qedopt.proof.rules import fingerprint, prover
from qedopt.proof.rules.polynomials import without_identities
from qedopt.proof.rules.positions import by_positions
from qedopt.proof.rules.prover import Settings, prove
from qedopt.proof.smt import bitwuzla_backend
from qedopt.proof.smt import terms as t
from qedopt.proof.smt.answers import Deadline
from qedopt.proof.smt.solver import solve_over_integers
from qedopt.rewrite.parser import parse_rules
from qedopt.rewrite.tokens import RuleFile


def verdict_of(text, **settings):
    (verdict,) = prove(parse_rules(RuleFile("t.rules", text.encode())), Settings(**settings))
    return verdict


@pytest.mark.parametrize(
    "text",
    [
        "add (sub x, y), y => x",
        "shl (lshr x, C), C => and x, -1 << C if C u< width",
        "ashr (shl nsw nuw? x, C1), C2 => shl nsw nuw? x, C1 - C2 if C2 u< C1 && C1 u< width",
        "sub (mul x, y), (mul x, z) => mul x, (sub y, z)",
        "mul x, 2 => add x, x if not_undef(x)",
        "add x, y => or disjoint x, y if no_common_bits(x, y)",
        "select c, x, false => and c, (freeze x)",
        "fabs x => x if signbit_clear(x)",
        "and x, undef => 0",
        "is.fpclass x, C => not (is.fpclass x, C ^ 1023)",
        "minnum reassoc $f (sqrt reassoc x), y => minnum $f y, (sqrt x)",
        "fadd reassoc (select c, x, y), z => fadd (fadd (select c, x, y), z), (fsub y, y)"
        " if noundef(y) && only(y, zero)",
        "fmul reassoc x, 2.0 => fsub (fmul x, 3.0), x if not_undef(x)",
        "select (fcmp olt x, y), (fadd reassoc z, 1.0), z => select (fcmp uge x, y), z, (fadd z, 1.0)",
        "fcmp ult x, y => not (fcmp inverse(ult) x, y)",
        "fcmp oge x, y => true if known(inverse(ult), x, y)",
        "select c, (oneuse lround x:half), (and y:i8, 0) => select c, y, 0 if only(x, nan) && noundef(y)",
    ],
)
def test_right_rules_are_proved_at_every_type(text):
    assert verdict_of(text).verdict == "proved"


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("mul x, 2 => add x, x", "x = i4 undef"),
        ("select c, x, false => and c, x", "x = i1 poison"),
        ("sub x, C => add nsw x, -C", "the result is poison"),
        ("shl $f (shl x, 1), 1 => shl $f x, 2", "the result is poison"),
        ("select c, (udiv x, 1), 0 => udiv x, (zext c)", "undefined behaviour"),
        ("lshr x, 200 => 0", "x = i201"),
        ("shl x, (and y, width - 1) => shl x, (urem y, width)", "the values differ"),
        ("shl (lshr x, C), C => and x, -1 << C | choose(C == 100, 1, 0) if width u> 64", "C = i101 100"),
        ("udiv x, C => lshr x, log2(C) & 63 if is_power_of_two(C) && width u> 16", "C = i128"),
        ("add x, undef => poison", "the result is poison"),
        ("freeze x => x if not_poison(x)", "undef"),
        ("icmp eq x, 0 => true if !non_zero(x)", "non_zero(x) is not known"),
        ("fadd x, 0.0 => x", "x = half -0"),
        ("fabs (fmul x, x) => fmul x, x", "the values differ"),
        ("fadd x, y => fadd reassoc y, x", "a fast-math flag that no matched instruction has"),
        ("select (icmp eq p:ptr, q), p, q => q", "different objects"),
        ("fsub reassoc (fadd reassoc x, y), y => y", "over the reals"),
        ("is.fpclass x, 5 => is.fpclass x, 1029", "undefined behaviour"),
        ("umul.fix x:i8, 0, 1 => smul.fix x, 0, 8", "undefined behaviour"),
        ("lround x => undef if only(x, nan)", "and then"),
        ("fmul nnan nsz x, 0.0 => copysign 0.0, undef", "and then"),
        ("sqrt reassoc x => select (fcmp olt x, 0.0), 0.0, (sqrt x)", "gives nan"),
        ("select nnan c, (sqrt reassoc x), y => select c, (sqrt x), (select (fcmp olt x, 0.0), 0.0, y)", "c = False"),
        ("minnum reassoc (sqrt reassoc x), y => minimum (sqrt x), y", "over the reals"),
        ("fcmp olt (sqrt reassoc x), y => fcmp ult (sqrt x), y", "over the reals"),
        ("fadd reassoc (select c, x, y), z => fadd (fadd (select c, x, y), z), (fsub y, y) if only(y, zero)", "poison"),
        ("fmul reassoc x, 2.0 => fsub (fmul x, 3.0), x", "it holds with not_undef(x)"),
        ("select (fcmp olt x, y), (fadd reassoc z, 1.0), z => select (fcmp oge x, y), z, (fadd z, 1.0)", "= nan"),
        ("fcmp oge x, y => true if known(inverse(olt), x, y)", "the values differ"),
        ("select c, (oneuse lround x), (and y, 0) => select c, y, 0 if only(x, nan) && not_poison(y)", "and then"),
        ("for P in ult|slt: icmp P x, 0 => false", "with P = slt"),
    ],
)
def test_wrong_rules_are_refuted(text, shown):
    verdict = verdict_of(text)
    assert verdict.verdict == "refuted"
    assert shown in str(verdict)


@pytest.mark.parametrize(
    "text",
    [
        "pow reassoc x, 1.0 => fmul (pow x, 0.5), (pow x, 0.5)",
        "fadd contract (fpext x), (fpext y:type(x)) => fpext (fadd x, y)",
        "xor (xor x, C1), C2 => xor (xor x, C2), choose(has_one_use(x), C1, C1 u/ 0)",
    ],
)
def test_wrong_rules_with_no_exact_model_are_unknown(text):
    assert verdict_of(text).verdict == "unknown"


def test_a_condition_that_cannot_hold_is_no_proof():
    verdict = verdict_of("add x, y => x if negative(y) && non_negative(y)")
    assert (verdict.verdict, verdict.reason) == ("unknown", "the condition can never hold")


def test_a_timeout_is_no_proof():
    hard = "urem (mul nuw x, x), 7 => urem (mul (urem x, 7), (urem x, 7)), 7 if not_undef(x) && width u> 5"
    assert verdict_of(hard, timeout=1e-6).verdict == "unknown"
    assert verdict_of(hard, small=True).verdict == "proved"
    verdict = verdict_of(hard, timeout=1e-3)
    assert (verdict.verdict, verdict.reason) == ("bounded", "timeout at i13")


def test_rules_over_the_reals_say_so():
    verdict = verdict_of("fsub reassoc (fadd reassoc x, y), y => x").to_json()
    assert (verdict["verdict"], verdict["over"]) == ("proved", "reals")
    assert verdict_of("fsub reassoc (fadd x, y), y => x").verdict == "refuted"


def test_further_flags():
    assert verdict_of("mul x, 4 => shl x, 2", advise=True, small=True).extra["advice"] == [
        "`shl x, 2` could keep nuw where `mul x, 4` has it"
    ]
    assert "advice" not in verdict_of("mul nuw? x, 4 => shl nuw? x, 2", advise=True, small=True).extra


def test_the_cache_goes_by_meaning(monkeypatch):
    verdict_of("a: and x, C => x if C == -1")
    monkeypatch.setattr(prover.Attempt, "_check", lambda *_: ("proved again", ""))
    assert verdict_of("b:   and x, C\n => x if C == -1").verdict == "proved"
    assert verdict_of("a: and x, C => x if C != -1").verdict == "unknown"


@pytest.mark.parametrize(
    ("old", "new", "survives"),
    [
        ("word.NEGATE: _plain(t.neg)", "word.NEGATE: _plain(t.bit_not)", True),
        ("def is_mask(", "def unused(): pass\ndef is_mask(", True),
        ("t.plus(value, 1)", "t.plus(value, 2)", False),
        ("def _too_far(", "def _too_far( ", False),
    ],
)
def test_the_cache_outlasts_only_changes_that_a_rule_cannot_see(monkeypatch, old, new, survives):
    def edit(source):
        monkeypatch.setattr(fingerprint, "_source", source)
        fingerprint._definitions.cache_clear()
        fingerprint.reachable_from.cache_clear()

    rule = "and x, C => x if is_mask(C) && C s< 0"
    verdict_of(rule, small=True)
    monkeypatch.setattr(prover.Attempt, "_check", lambda *_: ("proved again", ""))
    source = fingerprint._source
    edit(lambda module: source(module).replace(old, new))
    verdict = verdict_of(rule, small=True)
    edit(source)
    assert (verdict.verdict == "proved") == survives


def random_term(generator, operations, depth):
    if not depth:
        return generator.choice(
            [t.variable("x", 5), t.variable("y", 5), t.constant(generator.choice((1, -1, 2, 6)), 5)]
        )
    return generator.choice(operations)(*[random_term(generator, operations, generator.randrange(depth)) for _ in "ab"])


def resized(is_signed):
    return lambda value, _: t.resize(t.extract(value, 1, 3), 5, is_signed)


def test_shortcuts_agree_with_the_plain_solver():
    generator = random.Random(0)
    wiring = [t.shl, t.lshr, t.ashr, t.bit_and, t.bit_or, t.bit_xor, t.add, t.sub, resized(False), resized(True)]
    ring = [t.add, t.sub, t.mul, t.shl, t.bit_or, t.bit_xor, t.bit_and, t.urem, t.srem]

    def status(formula):
        return bitwuzla_backend.check(formula, Deadline(60)).status

    decided = 0
    for round in range(250):
        first, second, third = (random_term(generator, wiring, 3) for _ in range(3))
        formula = t.and_(t.eq(first, second), t.ne(first, third), t.is_negative(second))
        weaker = by_positions(formula)
        if weaker is not None and status(weaker) == "unsat":
            decided += 1
            assert status(formula) == "unsat", formula
        left, right = (random_term(generator, ring, 2) for _ in range(2))
        equation = t.eq(left, right)
        assert status(t.ne(without_identities(equation), equation)) == "unsat", equation
        if round % 5 == 0:
            assert solve_over_integers(equation, Deadline(0.2)).status in ("unknown", status(equation))
    assert decided > 10
