"""The verifier's rules of convergence tokens."""

import random
import re
import subprocess

import pytest

import qedopt


def module(body, attributes="convergent"):
    """In the body, `anchor`, `entry`, `loop(%t)`, `use(%t)` and `plain` stand for calls."""
    body = re.sub(r"\((%\w+)\)", r'() [ "convergencectrl"(token \1) ]', body)
    body = re.sub(r"\b(anchor|entry|loop)\b(\(\))?", r"call token @llvm.experimental.convergence.\1()", body)
    body = re.sub(r"\buse\(\)|\bplain\b", "call void @together()", body)
    return f"declare void @together() convergent define void @f(i1 %c) {attributes} {{ {body} }}"


def fault_of(text):
    try:
        qedopt.parse(text)
    except qedopt.SourceError as error:
        return error.message
    return ""


def opt_accepts(llvm, text):
    return (
        subprocess.run([llvm("llvm-as"), "-disable-output"], input=text.encode(), capture_output=True).returncode == 0
    )


AGAIN = "br i1 %c, label %h, label %x x: ret void"
CASES = [
    ("", module("%e = entry %a = anchor use(%a) use(%e) ret void")),
    ("", module(f"%a = anchor br label %h h: %t = loop(%a) use(%t) {AGAIN}")),
    ("", module("%a = anchor ret void dead: use(%a) br label %dead")),
    ("", module("plain ret void")),
    ("entry block of a convergent", module("br label %l l: %e = entry ret void")),
    ("entry block of a convergent", module("%e = entry ret void", "")),
    ("first convergent call", module("%a = anchor %e = entry ret void")),
    ("first convergent call", module("%a = anchor br label %l l: use(%a) %t = loop(%a) ret void")),
    ("made from a token", module("%t = loop ret void")),
    ("made from a token", module("%a = anchor %b = anchor(%a) ret void")),
    ("needs one", module("plain %a = anchor ret void")),
    ("holds one token", module("%s = call token @llvm.coro.save(ptr null) use(%s) ret void")),
    (
        "an older",
        module("%a = anchor %b = anchor br i1 %c, label %l, label %r l: use(%a) br label %r r: use(%b) ret void"),
    ),
    ("enter a loop", module(f"%a = anchor br label %h h: use(%a) {AGAIN}")),
    ("enter a loop", module(f"%a = anchor br label %h h: br label %l l: %t = loop(%a) {AGAIN}")),
    (
        "enter a loop",
        module(f"%a = anchor br label %h h: br label %l l: %t = loop(%a) br i1 %c, label %l, label %n n: {AGAIN}"),
    ),
]


@pytest.mark.parametrize(("message", "text"), CASES, ids=[message or "valid" for message, _ in CASES])
def test_a_rule(message, text):
    found = fault_of(text)
    assert message in found and bool(found) == bool(message)


def test_llvm_agrees(llvm):
    assert [text for message, text in CASES if opt_accepts(llvm, text) == bool(message)] == []


def random_body(generator):
    """A chain of blocks with extra edges. Those that go back keep it reducible, as each block dominates the next."""
    tokens = ["%t0"]
    lines = ["%t0 = anchor br label %b1"]
    for block in range(1, 5):
        lines.append(f"b{block}:")
        if generator.random() < 0.7:
            maker = generator.choice(["anchor", f"loop({tokens[-1]})", f"loop({generator.choice(tokens)})"])
            tokens.append(f"%t{block}")
            lines.append(f"{tokens[-1]} = {maker}")
        if generator.random() < 0.4:
            lines.append(f"use({generator.choice(tokens[-2:])})")
        other = generator.choice([block + 1, 5, generator.randint(1, block)])
        lines.append(f"br i1 %c, label %b{block + 1}, label %b{other}")
    return " ".join([*lines, "b5: ret void"])


def test_llvm_agrees_on_random_loops(llvm):
    generator = random.Random(1)
    verdicts = {text: not fault_of(text) for text in [module(random_body(generator)) for _ in range(80)]}
    assert set(verdicts.values()) == {False, True}
    assert [text for text, is_valid in verdicts.items() if opt_accepts(llvm, text) != is_valid] == []
