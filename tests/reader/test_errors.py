"""Bad input ends in an error at the right place, and never in a crash."""

import random
import re
import subprocess
from pathlib import Path

import pytest

import qedopt
from qedopt.reader.parser import MAX_NESTING

HERE = Path(__file__).parent
HEADER = "declare i32 @g()\ndefine i32 @f(i1 %c, i32 %i, float %f, ptr %p, <2 x i32> %v) personality ptr @g\n"
LINES = [line for line in (HERE / "errors.txt").read_text("utf-8").splitlines() if line and not line.startswith("#")]
CASES = [(message, HEADER + text if text[0] == "{" else text) for message, text in (x.split(" | ", 1) for x in LINES)]


@pytest.mark.parametrize(("message", "marked"), CASES, ids=LINES)
def test_the_error_is_located(message, marked):
    lines_before = marked.partition("»")[0].split("\n")
    with pytest.raises(qedopt.SourceError, match=re.escape(message)) as raised:
        qedopt.parse(marked.replace("»", ""))
    assert message in raised.value.message
    assert (raised.value.line, raised.value.column) == (len(lines_before), len(lines_before[-1]) + 1)


def test_llvm_refuses_every_case_too(llvm):
    def is_accepted(text):
        return (
            subprocess.run([llvm("llvm-as"), "-disable-output"], input=text.encode(), capture_output=True).returncode
            == 0
        )

    assert is_accepted(HEADER + "{ ret i32 0 }")
    assert [marked for _, marked in CASES if is_accepted(marked.replace("»", ""))] == []


def test_the_message_shows_the_line_and_a_caret():
    with pytest.raises(qedopt.SourceError) as raised:
        qedopt.parse("define void @f() {\r\n\tret i8 0\r\n}", "in.ll")
    assert str(raised.value) == "in.ll:2:2: error: the function must return void\n\tret i8 0\n\t^"


NESTINGS = {
    "arrays": lambda depth: "declare void @f(" + "[1 x " * depth + "i8" + "]" * depth + ")",
    "signatures": lambda depth: "declare void @f(" + "void (" * depth + ")*" * depth + ")",
    "expressions": lambda depth: "@g = global ptr " + "getelementptr (i8, ptr " * depth + "@g" + ", i8 1)" * depth,
    "tuples": lambda depth: "!a = !{!0} !0 = " + "!{" * depth + "}" * depth,
    "fields": lambda depth: "!a = !{!0} !0 = " + "!DINamespace(scope: " * depth + "null" + ")" * depth,
    "aliased types": lambda depth: (
        "%t0 = type i8\n"
        + "".join(f"%t{n + 1} = type [1 x %t{n}]\n" for n in range(depth))
        + f"declare void @llvm.ssa.copy(%t{depth})"
    ),
}


@pytest.mark.parametrize("kind", NESTINGS)
def test_nesting_has_a_limit(kind):
    assert str(qedopt.parse(NESTINGS[kind](MAX_NESTING - 2)))
    with pytest.raises(qedopt.SourceError, match="levels deep"):
        qedopt.parse(NESTINGS[kind](5000))


def test_long_chains_need_no_stack():
    count = 3000
    types = "".join(f"%t{n} = type {{ %t{n + 1} }}\n" for n in range(count)) + f"%t{count} = type {{ i8 }}\n"
    nodes = "".join(f"!{n} = !{{!{n + 1}}}\n" for n in range(count)) + f"!{count} = !{{}}\n"
    aliases = "".join(f"@a{n} = alias i8, ptr @a{n + 1}\n" for n in range(300)) + "@a300 = global i8 0\n"
    blocks = "".join(f"br label %b{n}\nb{n}:\n" for n in range(count))
    text = str(qedopt.parse(f"{types}{aliases}define void @f() {{ alloca %t0 {blocks} ret void, !a !0 }}\n{nodes}"))
    assert f"%t{count} = type" in text
    assert f"!{count} = !{{}}" in text


def test_a_huge_splat_is_not_spelled_out():
    lanes = "<4000000000 x i32>"
    shuffle = f"define void @f() {{ shufflevector <2 x i8> poison, <2 x i8> poison, {lanes} splat (i32 1) ret void }}"
    assert "splat (i32 1)" in str(qedopt.parse(shuffle))
    with pytest.raises(qedopt.SourceError, match="at most 65536 lanes"):
        qedopt.parse(f"@g = global {lanes} splat (i32 ptrtoint (ptr @h to i32)) @h = global i8 0")


def mutants(text, generator, count):
    """Each has one token dropped, doubled, or replaced by another from the text."""
    tokens = re.findall(r'"[^"]*"|[-\w.%@!#$]+:?|\s+|.', re.sub(r";.*", "", text))
    solid = [index for index, token in enumerate(tokens) if not token.isspace()]
    for index in generator.choices(solid, k=count):
        alike = [other for other in solid if tokens[other][0] == tokens[index][0]]
        other = tokens[generator.choice(generator.choice([solid, alike, alike]))]
        replacement = generator.choice(["", f"{tokens[index]} {other}", other, other, other])
        yield "".join([*tokens[:index], replacement, *tokens[index + 1 :]])


@pytest.mark.parametrize("path", sorted((HERE / "samples").glob("*.ll")), ids=lambda path: path.name)
def test_mutated_input_is_read_or_refused(path):
    refused = 0
    for text in mutants(path.read_text(), random.Random(path.name), 100):
        try:
            once = str(qedopt.parse(text))
        except qedopt.SourceError:
            refused += 1
        else:
            qedopt.parse(once)
    assert 0 < refused < 100
