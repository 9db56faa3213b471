"""The parser, the typing of rules, and their located errors."""

import codecs

import pytest

from qedopt import SourceError
from qedopt.ir import flags as fl
from qedopt.proof.rules.spelling import meaning_key, spell
from qedopt.proof.rules.typings import label, typings_of
from qedopt.rewrite.parser import parse_rules
from qedopt.rewrite.tokens import RuleFile

SAMPLE = b"""# A title

cancel: add (sub x, y), y => x  # a remark
compare: for P in slt|sgt, (A, B) in (add, -)|(sub, +):
    icmp P (A nsw x, C1), C2
    => icmp P x, C2 B C1  if C1 == 1
"""


def parse(text):
    return parse_rules(RuleFile("t.rules", text.encode() if isinstance(text, str) else text))


def test_for_gives_every_combination():
    assert [(rule.place, spell(rule.pattern), spell(rule.result)) for rule in parse(SAMPLE)] == [
        ("t.rules:3", "add (sub x, y), y", "x"),
        ("t.rules:4", "icmp slt (add x, C1), C2", "icmp slt x, (C2 - C1)"),
        ("t.rules:4", "icmp slt (sub x, C1), C2", "icmp slt x, (C2 + C1)"),
        ("t.rules:4", "icmp sgt (add x, C1), C2", "icmp sgt x, (C2 - C1)"),
        ("t.rules:4", "icmp sgt (sub x, C1), C2", "icmp sgt x, (C2 + C1)"),
    ]


@pytest.mark.parametrize(
    "text",
    [SAMPLE.replace(b"\n", b"\r\n"), codecs.BOM_UTF8 + SAMPLE, SAMPLE.replace(b"    ", b"\t"), SAMPLE.rstrip()],
    ids=["crlf", "bom", "tabs", "no last newline"],
)
def test_layout_changes_nothing(text):
    assert [(r.place, meaning_key(r)) for r in parse(text)] == [(r.place, meaning_key(r)) for r in parse(SAMPLE)]


def test_precedence():
    (rule,) = parse("add x, C => x if C + 1 * 2 << 3 & 4 | 5 == 6 && C == 0 || C == 1")
    assert spell(rule.condition) == "((((((C + (1 * 2)) << 3) & 4) | 5) == 6) && (C == 0)) || (C == 1)"


def test_flags():
    (rule,) = parse("add nsw? !nuw (shl nuw $f x, y), z => add nsw? (shl $f x, y), z")
    assert (rule.pattern.forbidden_flags, rule.pattern.children[0].required_flags) == (fl.NUW, fl.NUW)
    terms = [(term.mask, term.slots) for node in rule.result.walk() for term in node.flag_terms]
    assert terms == [(fl.NSW, [0]), (fl.NSW | fl.NUW, [1])]


@pytest.mark.parametrize(
    ("text", "present", "absent"),
    [
        ("add x, 0 => x", ["i1", "i8", "i13", "i128", "i256"], ["half"]),
        ("lshr x, 200 => 0", ["i8", "i200", "i201"], ["i7"]),
        ("trunc (zext x) => x", ["i1/i256"], ["i8/i8"]),
        ("fmul x, 1.0 => x", ["half", "bfloat", "x86_fp80", "fp128"], ["i8"]),
        ("fmul x, 131072.0 => x", ["float"], ["half"]),
        ("bswap (bswap x) => x", ["i16", "i64"], ["i8", "i13"]),
        ("select c, x, x => x", ["i8", "double", "ptr"], []),
    ],
)
def test_listed_types(text, present, absent):
    (rule,) = parse(text)
    labels = {label(rule, typing) for typing in typings_of(rule)}
    assert labels >= set(present)
    assert labels.isdisjoint(absent)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("marked", "message"),
    [
        ("add x, y => §z", "the pattern has no 'z'"),
        ("§frob x, y => x", "no operation or function 'frob'"),
        ("add x, 1 §x", "expected '=>'"),
        ("§x => x", "must start with an operation"),
        ("add §exact x, y => x", "cannot have the flag 'exact'"),
        ("add x, y => add §nsw? y, x", "the pattern has no 'nsw?'"),
        ("add x, C => x if C §< 1", "write u or s before it"),
        ("fadd x, §1 => x", "cannot have the type"),
        ("icmp §oeq x, y => true", "not a predicate of icmp"),
        ("add x, y => x if §y == 0", "only analyses can ask"),
        ("r@(add x, y) => sub §r, 0", "cannot use the instruction that it replaces"),
        ("add §x:wide, y => x", "there is no type 'wide'"),
        ("add x, §12ab => x", "not a number"),
        ("add x, y => zext (§trunc x)", "nothing fixes the type"),
        ("add (x§, y => x", "expected ')'"),
        ("icmp P x, y => true if §unsigned(P)", "gives a predicate"),
    ],
)
def test_errors_are_located(marked, message, newline):
    with pytest.raises(SourceError) as caught:
        parse(f"\ufefffine: or x, x => x{newline}bad: {marked.replace('§', '')}{newline}")
    assert str(caught.value).startswith(f"t.rules:2:{marked.index('§') + 6}: error: ")
    assert message in str(caught.value)


@pytest.mark.parametrize(
    "text",
    [
        "a: or x, x => x\na: or x, 0 => x",
        "add x, " + "(" * 200 + "y" + ")" * 200 + " => x",
        "add x, C => " + "C + " * 5000 + "C",
        b"add x, \xff => x",
    ],
    ids=["same name", "deep", "long", "not text"],
)
def test_absurd_input_is_refused(text):
    with pytest.raises(SourceError):
        parse(text)


def test_every_prefix_and_deletion_parses_or_is_a_located_error():
    refused = 0
    for cut in range(len(SAMPLE)):
        for text in (SAMPLE[:cut], SAMPLE[:cut] + SAMPLE[cut + 1 :]):
            try:
                parse(text)
            except SourceError:
                refused += 1
    assert refused > len(SAMPLE) // 2
