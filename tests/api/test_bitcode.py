"""Bitcode in and out, and IR from Numba."""

import ctypes
import importlib.util
import os
import subprocess
import sys

import pytest

import qedopt

binding = pytest.importorskip("llvmlite.binding")

TEXT = "define i32 @f(i32 %x) {\n  %y = mul i32 %x, 4\n  ret i32 %y\n}\n"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "in.bc").write_bytes(binding.parse_assembly(TEXT).as_bitcode())
    return tmp_path


def test_every_command_reads_bitcode(shell, folder):
    line = "qedopt -O1 -o out.bc < in.bc && qedopt check in.bc out.bc && qedopt run out.bc @f 5"
    result = shell(line + " && qedopt explain out.bc @f %y", cwd=folder)
    assert result.returncode == 0, result.stderr
    assert "f: proved" in result.stdout and "20" in result.stdout and "%y = shl i32 %x, 2" in result.stdout


def test_llvm_agrees(llvm, folder):
    made = subprocess.run([llvm("llvm-as")], input=TEXT.encode(), capture_output=True, check=True).stdout
    ours = qedopt.to_bitcode(qedopt.parse(made))
    assert TEXT in subprocess.run([llvm("llvm-dis")], input=ours, capture_output=True, check=True).stdout.decode()


def test_damaged_bitcode(folder):
    (folder / "cut.bc").write_bytes((folder / "in.bc").read_bytes()[:60])
    with pytest.raises(qedopt.InputError, match=r"cut\.bc: error: cannot read bitcode: \w"):
        qedopt.load(folder / "cut.bc")


def test_without_llvmlite(folder, monkeypatch):
    (folder / "llvmlite.py").write_text("raise ImportError")
    monkeypatch.setenv("PYTHONPATH", str(folder), prepend=os.pathsep)
    with pytest.raises(qedopt.InputError, match=r"pip install 'qedopt\[bitcode\]'"):
        qedopt.load(folder / "in.bc")


NUMBA_SCRIPT = """
import numba

@numba.cfunc("int64(int64)")
def collatz_steps(n):
    steps = 0
    while n > 1:
        n = 3 * n + 1 if n & 1 else n >> 1
        steps += 1
    return steps

print(collatz_steps.native_name)
print(collatz_steps.inspect_llvm())
"""


def test_numba_goes_in_and_the_result_runs():
    if importlib.util.find_spec("numba") is None:
        pytest.skip("numba is not installed")
    environment = {**os.environ, "NUMBA_OPT": "0"}
    printed = subprocess.check_output([sys.executable, "-c", NUMBA_SCRIPT], env=environment, text=True)
    name, text = printed.split("\n", 1)
    module = qedopt.parse(text)
    before = sum(len(function.instructions) for function in module.functions)
    qedopt.optimize(module)
    assert sum(len(function.instructions) for function in module.functions) < before
    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    machine = binding.Target.from_default_triple().create_target_machine()
    engine = binding.create_mcjit_compiler(binding.parse_bitcode(qedopt.to_bitcode(module)), machine)
    engine.finalize_object()
    assert ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_int64)(engine.get_function_address(name))(27) == 111
