"""Reading the input, and replacing the output only by a complete result."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable

from qedopt.driver.bitcode import as_bitcode
from qedopt.driver.loading import read_stream
from qedopt.ir.errors import InputError
from qedopt.ir.function import Function
from qedopt.ir.module import Module

_BUFFER_BYTES = 1 << 17
_DESCRIPTORS = ("/dev/stderr", "/dev/fd/", "/proc/self/fd/")


def read_input(path: str) -> tuple[bytes, str]:
    """The bytes of a file, or of standard input for `-`, and the name that messages give it."""
    if path == "-":
        return read_stream(sys.stdin.buffer, "<stdin>"), "<stdin>"
    with open(path, "rb") as file:
        return read_stream(file, path), path


def defined_function(module: Module, name: str) -> Function:
    function = module.symbols.get(name.removeprefix("@"))
    if not isinstance(function, Function) or function.is_declaration:
        defined = [f"@{other.name}" for other in module.functions if not other.is_declaration]
        hint = f"; it defines {', '.join(defined[:8])}{', ...' * (len(defined) > 8)}" if defined else ""
        raise InputError(f"{module.name}: error: no function @{name.removeprefix('@')} is defined{hint}")
    return function


def write_output(path: str, pieces: Iterable[str]) -> None:
    """As bitcode, if the name ends in .bc."""
    chunks: Iterable[bytes] = (piece.encode("utf-8", "surrogateescape") for piece in pieces)
    if path.endswith(".bc"):
        chunks = [as_bitcode(b"".join(chunks), path)]
    if path in ("-", "/dev/stdout"):
        sys.stdout.buffer.writelines(chunks)
    elif path.startswith(_DESCRIPTORS) or (os.path.exists(path) and not os.path.isfile(path)):
        # A device or a pipe cannot be replaced, and whoever holds a descriptor would be left with the old file.
        with open(path, "wb") as stream:
            stream.writelines(chunks)
    else:
        try:
            _replace(os.path.realpath(path), chunks)
        except OSError as error:
            raise OSError(error.errno, error.strerror, path) from None


def _replace(path: str, chunks: Iterable[bytes]) -> None:
    scratch = os.path.join(os.path.dirname(path), f".qedopt-{os.urandom(6).hex()}")
    try:
        with open(scratch, "xb", _BUFFER_BYTES) as file:
            file.writelines(chunks)
        if os.path.exists(path):
            os.chmod(scratch, os.stat(path).st_mode)
        os.replace(scratch, path)
    finally:
        if os.path.exists(scratch):
            os.unlink(scratch)
