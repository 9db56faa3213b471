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
        "s390x-ibm-linux nvptx64-nvidia-cuda amdgcn-amd-amdhsa"
    ).split(),
)
def test_a_target_implies_its_layout(triple, llvm):
    assert f'datalayout = "{default_layout(triple)}"' in printed_by_opt(llvm, f'target triple = "{triple}"')


def test_floats_are_decimal_or_hexadecimal_as_in_opt(llvm):
    numbers = [
        f"{digits}.0e{power}" for digits in (*range(1, 100), 123456, 999999, 1234567) for power in (-9, -1, 0, 22)
    ]
    text = "".join(f"@{index} = global double {number}\n" for index, number in enumerate(numbers))
    assert printed(text) == printed_by_opt(llvm, text)


def test_broken_debug_info_is_kept_rather_than_refused():
    text = printed("define void @f() !dbg !0 { ret void, !dbg !0 } !0 = !{}")
    assert "ret void, !dbg !0" in text
