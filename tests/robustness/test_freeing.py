"""Long chains of compiled objects are freed without a write outside them, which Python's debug allocator reports."""

import os
import subprocess
import sys

import pytest

DEEP_DOMINATORS = r"""
blocks = "".join(f"b{n}:\n%v{n} = load i32, ptr %p\nstore i32 {n}, ptr %p\nbr label %b{n + 1}\n" for n in range(300))
module = qedopt.parse("define void @f() {\n%p = alloca i32\nbr label %b0\n" + blocks + "b300:\nret void\n}")
qedopt.optimize(module, "mem2reg")
"""
DEEP_METADATA = r"""
for indent in range(2):
    nodes = "".join(f'!{n} = !{{!"text {n}", !{n + 1}}}\n' for n in range(300))
    module = qedopt.parse("!named = !{!0}\n" + nodes + "!300 = !{}")
    held = module.named_metadata.pop("named")
    held = [held] if indent else held
    del module
    gc.collect()
    del held
"""
NESTED_RESULTS = r"""
value = qedopt.parse("define i8 @f(i8 %x) {\n%y = and i8 %x, 7\nret i8 %y\n}").function("f").value("y")
chain = []
for _ in range(300):
    chain = [qedopt.analysis.known_bits(value), qedopt.analysis.constant_range(value), chain]
del chain
"""


@pytest.mark.parametrize(
    "script", [DEEP_DOMINATORS, DEEP_METADATA, NESTED_RESULTS], ids=["dominators", "metadata", "results"]
)
def test_a_long_chain_is_freed_cleanly(script):
    command = [sys.executable, "-c", f"import gc, qedopt\n{script}"]
    result = subprocess.run(command, env={**os.environ, "PYTHONMALLOC": "debug"}, capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")
