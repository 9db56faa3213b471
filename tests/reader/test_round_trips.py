"""Reads each sample and prints it again: the text must be opt's, byte for byte."""

import subprocess
from pathlib import Path

import pytest

import qedopt
from qedopt.driver.runner import Runner
from qedopt.reader.targets import default_layout

SAMPLES = sorted((Path(__file__).parent / "samples").glob("*.ll"))
each_sample = pytest.mark.parametrize("path", SAMPLES, ids=lambda path: path.name)


def printed(text):
    return str(qedopt.parse(text, "<stdin>"))


def printed_by_opt(llvm, text):
    done = subprocess.run([llvm("opt"), "-S"], input=text, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


@each_sample
def test_prints_as_opt_does(path, llvm):
    text = path.read_text()
    # When it upgrades a lifetime marker, opt leaves behind a declaration that is ill-typed and unused.
    reference = printed_by_opt(llvm, text).replace("\ndeclare void @llvm.lifetime.start.i64(i64)\n", "")
    assert printed(text) == reference


@each_sample
def test_printed_text_reads_back_unchanged(path):
    once = printed(path.read_text())
    assert printed(once) == once


@each_sample
def test_streaming_prints_the_same(path):
    assert "".join(Runner([]).run_text(path.read_bytes(), "<stdin>")) == printed(path.read_text())


@each_sample
def test_line_endings_and_spacing_change_nothing(path):
    text = path.read_text()
    saved_on_windows = "\ufeff" + text.replace("\n  ", "\n\t").replace("\n", " \r\n").rstrip()
    assert printed(saved_on_windows) == printed(text)


@pytest.mark.parametrize(
    "triple",
    (
        "x86_64-unknown-linux-gnu x86_64-apple-macosx14 x86_64-pc-windows-msvc x86_64-w64-windows-gnu "
        "i386-pc-linux-gnu i686-apple-darwin i686-pc-windows-msvc i686-pc-windows-gnu aarch64-unknown-linux-gnu "
        "arm64-apple-ios aarch64-pc-windows-msvc armv7-unknown-linux-gnueabihf thumbv7m-unknown-none-eabi riscv32 "
        "riscv64-unknown-elf loongarch64 bpf wasm32-unknown-wasi wasm64 powerpc64le-unknown-linux-gnu "
        "s390x-ibm-linux nvptx64-nvidia-cuda amdgcn-amd-amdhsa x86_64-unknown-uefi x86_64-pc-windows-elf "
        "i686-pc-windows-gnu-elf i686-pc-win32-macho i686-pc-windows-itanium wasm32-unknown-emscripten "
        "wasm64-unknown-emscripten arm64-apple-xros arm64-apple-visionos arm64-apple-driverkit arm64-apple-bridgeos"
    ).split(),
)
def test_a_target_implies_its_layout(triple, llvm):
    assert f'datalayout = "{default_layout(triple)}"' in printed_by_opt(llvm, f'target triple = "{triple}"')


@pytest.mark.parametrize("triple", ["i386-pc-elfiamcu", "s390x-ibm-zos", "i686-pc-uefi", "powerpc64le-unknown-freebsd"])
def test_a_system_with_a_layout_of_its_own_does_not_get_that_of_linux(triple):
    assert default_layout(triple) == ""


def test_floats_are_decimal_or_hexadecimal_as_in_opt(llvm):
    numbers = [
        f"{digits}.0e{power}" for digits in (*range(1, 100), 123456, 999999, 1234567) for power in (-9, -1, 0, 22)
    ]
    text = "".join(f"@{index} = global double {number}\n" for index, number in enumerate(numbers))
    assert printed(text) == printed_by_opt(llvm, text)


def test_broken_debug_info_is_kept_rather_than_refused():
    text = printed("define void @f() !dbg !0 { ret void, !dbg !0 } !0 = !{}")
    assert "ret void, !dbg !0" in text


@pytest.mark.parametrize(
    "text",
    [
        "@0 = ifunc void (), ptr @r @1 = alias i8, ptr @2 @2 = global i8 0 define ptr @r() { ret ptr @1 }",
        "%t = type { i8 } declare void @f() preallocated(%t)",
        '$"" = comdat any define void @0() comdat($"") { ret void }',
        "@g = global i8 0 @a = alias i8, ptr extractelement (<1 x ptr> <ptr @g>, i8 ptrtoint (ptr @g to i8))",
        "@g = global i8 0, !a !0, !b !{!{ptr @f}}, !c !1 declare !d !{ptr @f} void @f() !0 = !{} !1 = !{i8 1}",
        "declare dso_local void @llvm.trap()",
    ],
    ids=["unnamed ifunc", "type in a group", "nameless comdat", "alias of a lane", "node in place", "local intrinsic"],
)
def test_opt_reads_the_same_in_what_is_printed(text, llvm):
    assert printed_by_opt(llvm, printed(text)) == printed_by_opt(llvm, text)


def test_a_named_node_written_in_place_may_refer_ahead():
    assert "!0 = !{ptr @g}" in printed("!a = !{!{ptr @g}} @g = global i8 0")


@pytest.mark.parametrize(
    "node",
    [
        '!DILabel(scope: !1, name: "", file: null, line: 0)',
        '!DIModule(scope: null, name: "")',
        f"!DIBasicType(size: i128 {1 << 64})",
        "!DISubrange(count: i64 -2)",
    ],
)
def test_a_field_is_printed_so_that_it_can_be_read(node):
    assert f"!0 = {node}\n" in printed(f"!a = !{{!0}} !0 = {node} !1 = distinct !DISubprogram()")


@pytest.mark.parametrize("offset", [0, 8])
def test_an_old_debug_value_is_kept_only_at_offset_zero(offset):
    arguments = f"metadata i8 1, i64 {offset}, metadata !DILocalVariable(scope: !0), metadata !DIExpression()"
    body = f"call void @llvm.dbg.value({arguments}), !dbg !DILocation(scope: !0) ret void"
    assert ("#dbg_value" in printed(f"define void @f() {{ {body} }} !0 = distinct !DISubprogram()")) == (offset == 0)
