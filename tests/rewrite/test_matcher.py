"""The matcher, the decision tree and the index. The rules here need not be right."""

import itertools

import pytest

import qedopt
from qedopt.ir.builder import Builder
from qedopt.proof.rules.witnesses import witnesses
from qedopt.rewrite import index
from qedopt.rewrite.bindings import Bindings
from qedopt.rewrite.matcher import build, matches
from qedopt.rewrite.parser import parse_rules
from qedopt.rewrite.rule_set import RuleSet, builtin_rule_set
from qedopt.rewrite.tokens import RuleFile
from qedopt.rewrite.tree import forms_of

ARGUMENTS = "i8 %x, i8 %y, i1 %c, i16 %w, <2 x i8> %v, half %h"


def rewritten(rule_text, body, attributes="", layout=""):
    """What replaces the last of the instructions, as text, or None."""
    lines = body.replace("; ", "\n")
    module = qedopt.parse(
        f'target datalayout = "{layout}"\ndefine void @f({ARGUMENTS}) {attributes} {{\n{lines}\nret void\n}}\n'
        '!0 = !{!"branch_weights", i32 1, i32 9}'
    )
    root = module.function("f").entry.terminator.previous
    rules = RuleSet(parse_rules(RuleFile("t.rules", rule_text.encode())), None)
    bindings = Bindings()
    bindings.start(root)
    rule = rules.find(root, False, bindings) or rules.find(root, True, bindings)
    if rule is None:
        return None
    result = build(rule, bindings, Builder(root))
    qedopt.verify(module)
    return str(result).split(" = ")[-1]


CANCEL = "add (sub x, y), y => x"
CARRY = "add nsw? (add nsw? x, C1), C2 => add nsw?[!sadd_overflows(C1, C2)] x, C1 + C2"
AFTER_A_NEAR_MISS = "a: add x, C => 0 if C == 7\nb: add (xor x, C1), C2 => 0 if C1 == C2\nc: add x, C => x if C == 5"
NEGATE = "sub x, C => add x, -C"


@pytest.mark.parametrize(
    ("rule", "body", "expected"),
    [
        (CANCEL, "%a = sub i8 %x, %y; add i8 %y, %a", "i8 %x"),
        (CANCEL, "%a = sub i8 %y, %x; add i8 %a, %y", None),
        ("icmp ult (not x), y => icmp eq x, y", "%a = xor i8 %x, -1; icmp ugt i8 %y, %a", "icmp eq i8 %x, %y"),
        ("icmp ult (not x), y => icmp eq x, y", "%a = xor i8 %x, -1; icmp ult i8 %y, %a", None),
        ("icmp P (not x), y => icmp P x, y", "%a = xor i8 %x, -1; icmp sle i8 %y, %a", "icmp sge i8 %x, %y"),
        (CARRY, "%a = add nsw i8 %x, 1; add nuw nsw i8 %a, 2", "add nsw i8 %x, 3"),
        (CARRY, "%a = add i8 %x, 1; add nsw i8 %a, 2", "add i8 %x, 3"),
        (CARRY, "%a = add nsw i8 %x, 127; add nsw i8 %a, 2", "add i8 %x, -127"),
        ("add nsw x, y => x", "add nuw i8 %x, %y", None),
        ("add !nsw x, y => x", "add nsw i8 %x, %y", None),
        ("neg (oneuse not x) => x", "%a = xor i8 %x, -1; sub i8 0, %a", "i8 %x"),
        ("neg (oneuse not x) => x", "%a = xor i8 %x, -1; mul i8 %a, 3; sub i8 0, %a", None),
        (NEGATE, "sub <2 x i8> %v, <i8 1, i8 2>", "add <2 x i8> %v, <i8 -1, i8 -2>"),
        (NEGATE, "sub <2 x i8> %v, <i8 poison, i8 2>", "add <2 x i8> %v, splat (i8 -2)"),
        (NEGATE + " if C != 2", "sub <2 x i8> %v, <i8 1, i8 2>", None),
        ("neg a@(not x) => a", "%a = xor <2 x i8> %v, <i8 -1, i8 poison>; sub <2 x i8> zeroinitializer, %a", None),
        ("freeze (not x) => x", "%a = xor <2 x i8> %v, <i8 -1, i8 poison>; freeze <2 x i8> %a", None),
        ("mul x, C => mul x, 8 u/ C", "mul i8 %x, 0", None),
        ("lshr x, width - 1 => x", "lshr i8 %x, 7", "i8 %x"),
        ("lshr x, width - 1 => x", "lshr i16 %w, 7", None),
        ("add x, 257 => x", "add i8 %x, 1", None),
        ("trunc (zext x) => x", "%a = zext i8 %x to i32; trunc i32 %a to i16", None),
        ("trunc (zext x) => zext x", "%a = zext i8 %x to i32; trunc i32 %a to i16", "zext i8 %x to i16"),
        ("trunc (zext x) => zext x", "%a = zext i16 %w to i32; trunc i32 %a to i8", None),
        ("select c, 1, 0 => zext c", "select i1 %c, <2 x i8> splat (i8 1), <2 x i8> zeroinitializer", None),
        ("bitcast x => 0", "bitcast <2 x i8> %v to i16", None),
        ("fadd x, -0.0 => x", "fadd half %h, 0.0", None),
        ("select c, x, y => select c, y, x", "select i1 %c, i8 %x, i8 %y, !prof !0", "select i1 %c, i8 %y, i8 %x"),
        (
            "select c, x, y => select c, 0, y",
            "select i1 %c, i8 %x, i8 %y, !prof !0",
            "select i1 %c, i8 0, i8 %y, !prof !0",
        ),
        ("ctpop x => ctpop (not x)", "call range(i8 0, 2) i8 @llvm.ctpop.i8(i8 %x)", "call i8 @llvm.ctpop.i8(i8 %1)"),
        ("a: add x, y => sub x, y\nb: add x, 0 => x", "add i8 %x, 0", "i8 %x"),
        ("a: add x, y => sub x, y\nb: add x, 0 => or x, 0", "add i8 %x, 0", "sub i8 %x, 0"),
        # Two uses of an undef may be taken to agree only by a rule that drops them both.
        ("icmp P x, y => true if known(P, x, y)", "%a = and i8 %x, %y; icmp ule i8 %a, %x", "i1 true"),
        ("umin x, y => x if known(ule, x, y)", "%a = and i8 %x, %y; call i8 @llvm.umin.i8(i8 %a, i8 %x)", None),
        # An operand that no pattern can name is still a value, and no constant.
        ("mul x, y => x if !is_constant(y)", "%p = alloca i8; %a = load i8, ptr %p; mul i8 3, %a", "i8 3"),
        ("mul x, C => x", "%p = alloca i8; %a = load i8, ptr %p; mul i8 %x, %a", None),
        # The condition of a flat pattern is asked first. It must not see an earlier rule's bindings.
        (AFTER_A_NEAR_MISS, "%a = xor i8 %x, 3; add i8 %a, 5", "xor i8 %x, 3"),
        (AFTER_A_NEAR_MISS, "%a = xor i8 %x, 5; add i8 %a, 3", None),
        ("add x, C => x if 8 u/ C == 0", "add i8 %x, 0", None),
        ("add x, C => x if 8 u/ C == 0", "add i8 %x, 9", "i8 %x"),
        ("add x, C => x if C u< 300", "add i8 %x, 9", None),
        ("add x, C => x if C u< 300", "add i16 %w, 9", "i16 %w"),
        ("add x, C => x if C == 5", "add <2 x i8> %v, <i8 5, i8 poison>", "<2 x i8> %v"),
        ("mul x, 7 => x if !is_constant(x)", "mul i8 %x, 9", None),
        ("and x, y => x if is_constant(x)", "and i8 %y, 3", "i8 3"),
        ("icmp P x, y => true if is_signed(P)", "icmp ult i8 %x, %y", None),
        ("icmp P x, y => true if is_signed(P)", "icmp slt i8 %x, %y", "i1 true"),
    ],
)
def test_rewrites(rule, body, expected):
    assert rewritten(rule, body) == expected


@pytest.mark.parametrize(
    ("attributes", "expected"),
    [("", "half %h"), ("strictfp", None), ('"denormal-fp-math"="preserve-sign,preserve-sign"', None)],
)
def test_floating_point_rules_need_the_default_environment(attributes, expected):
    assert rewritten("fadd x, -0.0 => x", "fadd half %h, -0.0", attributes) == expected


@pytest.mark.parametrize(
    ("attributes", "expected"),
    [("", "fcmp oeq half %1, 0xH0000"), ('"denormal-fp-math"="preserve-sign,preserve-sign"', None)],
)
def test_a_type_that_only_the_result_has_needs_the_default_environment(attributes, expected):
    rule = "icmp eq (and x:i16, 0x7fff), 0 => fcmp oeq (bitcast x to half), 0.0"
    assert rewritten(rule, "%a = and i16 %w, 32767; icmp eq i16 %a, 0", attributes) == expected


@pytest.mark.parametrize(
    ("rule", "condition", "fires"),
    [
        ("select undef, x, y => umin x, y", "undef", False),
        ("select undef, x, y => x", "undef", True),
        ("select (freeze c), x, y => umin x, y", "%f", False),
        ("select c, x, y => select c, (select c, x, (umin x, y)), y", "%d", False),
        ("select c, x, y => select c, (select c, x, (umin x, y)), y if not_undef(c)", "%f", True),
        ("select c, x, y => select c, (umin x, y), y", "%d", True),
    ],
)
def test_a_scalar_condition_is_not_settled_lane_by_lane(rule, condition, fires):
    def fires_with(type, start):
        body = f"{start}; %f = freeze {type} %d; select {type} {condition}, <2 x i8> %v, <2 x i8> splat (i8 5)"
        return rewritten(rule, body) is not None

    assert fires_with("<2 x i1>", "%d = trunc <2 x i8> %v to <2 x i1>")
    assert fires_with("i1", "%d = trunc i8 %x to i1") == fires


def test_lanes_are_not_filled_in_what_a_reused_instruction_reads_by_name():
    rule = "and (and a@(and x, 1), b@(and a, y)), 1 => b"
    body = (
        "%a = and <2 x i8> %v, <i8 1, i8 LANE>; %b = and <2 x i8> %a, %v; %d = and <2 x i8> %a, %b; "
        "and <2 x i8> %d, splat (i8 1)"
    )
    assert rewritten(rule, body.replace("LANE", "1")) == "and <2 x i8> %a, %v"
    assert rewritten(rule, body.replace("LANE", "undef")) is None


@pytest.mark.parametrize(
    ("rule", "body"),
    [
        ("select C, x, y => abs x, C", "select <2 x i1> splat (i1 true), <2 x i8> %v, <2 x i8> %v"),
        ("abs x, C => add x, (zext C)", "call <2 x i8> @llvm.abs.v2i8(<2 x i8> %v, i1 true)"),
    ],
)
def test_immediates_and_vectors_do_not_stand_for_each_other(rule, body):
    assert rewritten(rule, body) is None


def test_an_integer_predicate_is_not_asked_of_floats():
    assert rewritten("select c, x, y => x if known(eq, x, y)", "select i1 %c, half %h, half %h") is None


@pytest.mark.parametrize(("layout", "expected"), [("", "zext i8 %x to i32"), ("b:16-i16:16-i32:32", None)])
def test_bswap_rules_need_the_usual_bytes(layout, expected):
    body = "%a = zext i8 %x to i32; call i32 @llvm.bswap.i32(i32 %a)"
    assert rewritten("bswap x => x", body, layout=layout) == expected


@pytest.mark.parametrize(
    ("condition", "count"),
    [
        ("!is_equality(P) && non_negative(x) && non_negative(y)", 1),
        ("is_signed(P) && non_negative(x)", 2),
        ("known(P, x, y)", 2),
        ("known(P, x, x) && known(P, y, y)", 2),
    ],
)
def test_a_compare_is_mirrored_only_where_that_can_match_more(condition, count):
    (rule,) = parse_rules(RuleFile("t.rules", f"r: icmp P x, y => true if {condition}".encode()))
    assert len(forms_of(rule)) == count


def test_the_tree_and_the_index_find_what_trying_every_rule_finds():
    rules = index.builtin_rules()
    forms = [form for rule in rules for form in forms_of(rule)]
    forms.sort(key=lambda form: form.rule.creates_instructions)
    found = 0
    for witness in (each for rule in rules[::40] for each in itertools.islice(witnesses(rule, True), 3)):
        root = witness.root
        bindings = Bindings()
        bindings.start(root)
        plain = next((form.rule for form in forms if matches(form.rule, form.swaps, bindings)), None)
        fast = builtin_rule_set().find(root, False, bindings) or builtin_rule_set().find(root, True, bindings)
        assert repr(fast) == repr(plain)
        found += plain is not None
    assert found > len(rules) // 40
