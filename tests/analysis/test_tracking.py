"""Value tracking on examples. In `tracking/*.ll`, each `;? EXPRESSION` must be true of the function it stands in."""

import re
from pathlib import Path

import pytest
from analysis import inner

import qedopt
from qedopt.analysis import bit_tracking, definedness, range_tracking
from qedopt.domains import predicates
from qedopt.ir import flags, opcodes

FILES = sorted((Path(__file__).parent / "tracking").glob("*.ll"))
NAMES = {
    **vars(opcodes),
    "NNAN": flags.NNAN,
    "NSZ": flags.NSZ,
    **vars(inner),
    **predicates.ICMP_BY_NAME,
    "implies_poison": definedness.implies_poison,
    "bits": lambda *arguments: str(inner.known_bits(*arguments)),
    "span": lambda *arguments: str(inner.constant_range(*arguments)),
    "classes": lambda *arguments: str(inner.fp_classes(*arguments)),
    "class_test": lambda fcmp: inner.as_class_test(fcmp.predicate, *fcmp.operands),
    "fcmp": lambda fcmp, same=False: inner.decide_fcmp(fcmp.predicate, *fcmp.operands, fcmp, fcmp.flags, same),
    "answer": lambda icmp, same_undef=False: inner.decide_icmp(icmp.predicate, *icmp.operands, icmp, same_undef),
}


def claims():
    for path in FILES:
        for name, body in re.findall(r"^define [^@]*@(\w+)(.*?)^}", path.read_text(), re.MULTILINE | re.DOTALL):
            yield pytest.param(path, name, re.findall(r";\? (.*)", body), id=f"{path.stem}-{name}")


@pytest.mark.parametrize(("path", "name", "expressions"), list(claims()))
def test_claims(path, name, expressions):
    function = qedopt.load(path).function(name)
    values = {value.name: value for value in function.arguments + function.instructions}
    ends = {block.name: block.terminator for block in function.blocks}
    assert expressions
    assert [text for text in expressions if not eval(text, NAMES | values | ends)] == []


def chain(line, length):
    body = "\n".join(line.format(this=f"%v{index + 1}", last=f"%v{index}") for index in range(length))
    return qedopt.parse(f"define i64 @f(i64 %v0, i1 %c) {{\n{body}\nret i64 %v{length}\n}}").function("f")


@pytest.mark.parametrize(
    "line",
    [
        "{this} = add nsw i64 {last}, 1",
        "{this} = or i64 {last}, {last}",
        "{this} = select i1 %c, i64 {last}, i64 %v0",
        "{this} = mul nuw i64 {last}, %v0",
    ],
)
def test_a_query_at_the_end_of_a_long_chain_sees_only_its_last_links(line):
    """Uncompiled, a walk of the whole chain would overflow the stack, and an exponential one would never end."""
    *_, before, last, end = chain(line, 3000).instructions
    assert bit_tracking.known_bits(last, end).is_unknown()
    assert range_tracking.sign_bits(last, end) == 1
    assert not inner.is_non_zero(last, end)
    assert not inner.is_power_of_two(last, end, or_zero=True)
    assert not inner.never_poison(last, end)
    assert inner.decide_icmp(predicates.ULT, last, before, end) is None


def test_only_integers_and_pointers_have_bits():
    function = qedopt.parse("define void @f({i8} %x) {\nret void\n}").function("f")
    with pytest.raises(TypeError, match="no integer or pointer"):
        inner.known_bits(function.value("x"))
