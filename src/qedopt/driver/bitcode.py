"""Bitcode in and out, through llvmlite. LLVM can crash on damaged bitcode, so it runs in a process of its own."""

from __future__ import annotations

import sys
from typing import Final

from qedopt.ir.errors import InputError

# Plain, and in the wrapper that Darwin uses.
_MAGIC: Final = (b"BC\xc0\xde", b"\xde\xc0\x17\x0b")
_NOT_INSTALLED: Final = 3
_SCRIPT: Final = """
import sys
try:
    from llvmlite import binding
except ImportError:
    sys.exit({not_installed})
try:
    data = sys.stdin.buffer.read()
    sys.stdout.buffer.write({conversion})
except RuntimeError as error:
    sys.exit(str(error))
"""


def as_text(source: bytes, path: str) -> bytes:
    """The text of bitcode. Anything else is given back as it is."""
    if not source.startswith(_MAGIC):
        return source
    return _convert("str(binding.parse_bitcode(data)).encode()", source, f"{path}: error: cannot read bitcode")


def as_bitcode(text: bytes, path: str) -> bytes:
    return _convert("binding.parse_assembly(data.decode()).as_bitcode()", text, f"{path}: error: cannot write bitcode")


def _convert(conversion: str, data: bytes, failure: str) -> bytes:
    import subprocess

    script = _SCRIPT.format(not_installed=_NOT_INSTALLED, conversion=conversion)
    # -P keeps the working folder off the child's path.
    child = subprocess.run([sys.executable, "-P", "-c", script], input=data, capture_output=True, check=False)
    if child.returncode == _NOT_INSTALLED:
        raise InputError(f"{failure} without llvmlite; install it with: pip install 'qedopt[bitcode]'")
    if child.returncode != 0:
        details = " ".join(child.stderr.decode(errors="replace").split())[:500]
        raise InputError(f"{failure}: {details or 'LLVM crashed on it'}")
    return child.stdout
