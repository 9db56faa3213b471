"""Holds the table of intrinsics against opt, which corrects the name and the attributes of each declaration."""

import re
import subprocess

import pytest

import qedopt
from qedopt.ir import intrinsics, types
from qedopt.ir.intrinsic_signatures import full_name
from qedopt.ir.intrinsic_table import ROWS
from qedopt.ir.layout import DataLayout

# Different types for each letter and digit, so that a suffix in the wrong place shows.
SAMPLES = {
    **{"I": "i16", "I2": "i64", "F": "float", "F2": "double", "P": "ptr", "P2": "ptr addrspace(1)", "A": "ptr"},
    **{"V": "<840 x i32>", "V2": "<840 x ptr>", "V3": "<2 x i8>", "byte": "i8"},
}


def sample(pattern):
    derivation, _, base = pattern.rpartition(":")
    text = SAMPLES.get(base, base)
    if derivation == "mask":
        return "<840 x i1>" if base == "V" else "i1"
    if derivation.startswith("part"):
        return f"<{840 // int(derivation[4:])} x i32>"
    return "i32" if derivation == "lane" else text


def declaration(stem):
    """With no attributes, and the wrong suffix."""
    signature = re.sub(r"(captures\(none\)|\b(imm|no\w+|\w+only|readnone|returned)) ", "", ROWS[stem][0])
    if stem == "experimental.gc.get.pointer.base":
        signature = signature.replace("P2", "P")
    result, _, parameters = re.sub(r"[\w:]+", lambda word: sample(word[0]), signature.replace("(", "|")).partition("|")
    name = stem if signature.islower() else stem + ".unmangled"
    return f"declare {result.replace(';', ',')} @llvm.{name}({parameters}\n"


def by_name(text):
    groups = dict(re.findall(r"^attributes (#\d+) = (.*)", text, re.MULTILINE))
    lines = [re.sub(r"#\d+", lambda group: groups[group[0]], line) for line in re.findall(r"declare .*", text)]
    return {re.search(r"@([\w.]+)", line)[1]: line for line in lines}


def test_every_row_agrees_with_opt(llvm):
    # Calls of the debug intrinsics become records, and their declarations go.
    stems = [stem for stem in ROWS if not stem.startswith("dbg.")]
    text = "".join(declaration(stem) for stem in stems)
    reference = subprocess.run([llvm("opt"), "-S"], input=text, capture_output=True, text=True, check=True).stdout
    ours = by_name(str(qedopt.parse(text)))
    theirs = by_name(reference)
    assert len(ours) == len(stems)
    assert [(line, theirs.get(name)) for name, line in ours.items() if line != theirs.get(name)] == []


def test_every_numbered_intrinsic_has_a_row():
    for stem, number in intrinsics.BY_STEM.items():
        assert stem in ROWS
        assert intrinsics.identify(f"llvm.{stem}") == number


@pytest.mark.parametrize(
    ("name", "stem"),
    [
        ("llvm.umax.v4i32", "umax"),
        ("llvm.memcpy.inline.p0.p0.i64", "memcpy.inline"),
        ("llvm.memset.element.unordered.atomic.p0.i32", "memset.element.unordered.atomic"),
        ("llvm.trap.door", ""),
        ("llvm.x86.sse2.pause", ""),
        ("umax", ""),
    ],
)
def test_stems(name, stem):
    assert intrinsics.stem_of(name) == stem


def test_memset_takes_the_byte_of_the_layout():
    signature = types.function(types.VOID, [types.PTR, types.I16, types.I64, types.I1])
    assert full_name("memset", signature, DataLayout("b:16")) == "llvm.memset.p0.i64"
    assert full_name("memset", signature, DataLayout("")) is None
