"""Sizes, alignments and offsets, at 8- and 16-bit bytes."""

import re
import subprocess

import pytest
from librt.vecs import vec

import qedopt
from qedopt.ir import constants, types
from qedopt.ir.layout import DataLayout

TYPES = (
    "i1; i24; i64; i65; i256; half; double; x86_fp80; fp128; ptr; ptr addrspace(1); <3 x i8>; <5 x i1>; <4 x double>; "
    "[3 x i24]; { i8, i64, i8 }; <{ i8, i64 }>; { i16, [2 x { i8, ptr }] }; "
    'target("spirv.Image"); target("spirv.Type", 3, 24, 32); target("spirv.Type", 3, 0, 0)'
).split("; ")
WIDE_BYTES = "b:16-p:32:32-i16:16-i32:32-i64:32"


def type_of(text):
    return qedopt.parse(f"declare void @f({text})").function("f").arguments[0].type


@pytest.mark.parametrize("text", ["", "E-p:32:32-p1:16:16-i64:64-f80:32-v32:8-a:32", "e-i64:64-i128:128-f80:128"])
def test_sizes_and_alignments_agree_with_opt(text, llvm):
    body = "".join(
        f"load {type}, ptr %p alloca {type} store volatile ptr getelementptr ({type}, ptr @g, i64 1), ptr %p\n"
        for type in TYPES
    )
    source = f'target datalayout = "{text}"\n@g = external global i8\ndefine void @f(ptr %p) {{\n{body} ret void }}'

    def through_opt(*options):
        return subprocess.run([llvm("opt"), "-S", *options], input=source, capture_output=True, text=True).stdout

    layout = DataLayout(text)
    measured = [type_of(type) for type in TYPES]
    assert re.findall(r"load .*align (\d+)", through_opt()) == [str(layout.align(type)) for type in measured]
    assert re.findall(r"alloca .*align (\d+)", through_opt()) == [str(layout.preferred_align(t)) for t in measured]
    offsets = re.findall(r"\(i8, ptr @g, i\d+ (\d+)\)", through_opt("-passes=instcombine<no-verify-fixpoint>"))
    assert offsets == [str(layout.size(type)) for type in measured]


@pytest.mark.parametrize(
    ("parameters", "size"), [('"amdgcn.named.barrier", 0', 16), ('"dx.Padding", 12', 12), ('"spirv.Padding", 3', 3)]
)
def test_sizes_of_target_types_that_no_alloca_can_hold(parameters, size):
    assert DataLayout("").size(type_of(f"target({parameters})")) == size


@pytest.mark.parametrize(
    ("text", "store_size", "size", "align"),
    [
        ("i1", 1, 1, 1),
        ("i8", 1, 1, 1),
        ("i16", 1, 1, 1),
        ("i17", 2, 2, 2),
        ("i48", 3, 4, 2),
        ("ptr", 2, 2, 2),
        ("[3 x i8]", 3, 3, 1),
        ("<4 x i8>", 2, 2, 2),
        ("{ i8, i32, i16 }", 6, 6, 2),
        ("<{ i8, i32 }>", 3, 3, 1),
    ],
)
def test_a_wide_byte_is_the_unit(text, store_size, size, align):
    layout = DataLayout(WIDE_BYTES)
    type = type_of(text)
    assert (layout.store_size(type), layout.size(type), layout.align(type)) == (store_size, size, align)


@pytest.mark.parametrize(("text", "offset"), [("", -12 + 4 + 4), (WIDE_BYTES, -6 + 2 + 2)])
def test_constant_offsets(text, offset):
    indices = [constants.integer(types.I32, index) for index in (-1, 1, 1)]
    operands = vec[qedopt.Value]([constants.zero(types.PTR), *indices])
    assert DataLayout(text).constant_offset(type_of("{ i8, [2 x i32] }"), operands) == offset


@pytest.mark.parametrize("text", ["x", "p:0:8", "p:32:32:32:64", "i32:64:32", "b:4", "n8:", "e--"])
def test_malformed_layouts(text):
    with pytest.raises(ValueError, match=r"specifier|alignment|at least"):
        DataLayout(text)


def test_layouts_that_take_turns_measure_one_type_each_their_own_way():
    narrow, wide = DataLayout("p:32:32"), DataLayout("p:64:64")
    assert [layout.size(types.PTR) for layout in (narrow, wide, narrow, wide)] == [4, 8, 4, 8]


def test_a_struct_gains_a_size_when_its_opaque_part_gains_a_body():
    inner = types.identified_struct("inner")
    outer = types.struct([types.array(inner, 2), types.I8])
    assert not outer.is_sized()
    inner.set_body([types.I8], False)
    assert outer.is_sized()
