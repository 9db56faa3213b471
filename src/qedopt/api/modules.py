"""Modules in and out."""

from __future__ import annotations

import os

from qedopt.driver.bitcode import as_bitcode
from qedopt.driver.loading import located, read_module, read_stream
from qedopt.ir.errors import InvalidIRError
from qedopt.ir.module import Module
from qedopt.ir.names import to_bytes
from qedopt.ir.public import expect
from qedopt.ir.verifier.modules import verify_module

Path = str | os.PathLike[str]


def parse(text: str | bytes, name: str = "<string>") -> Module:
    """Read and verify textual IR or bitcode. Raises SourceError, in which the text goes by `name`."""
    return read_module(text if isinstance(text, bytes) else to_bytes(expect(text, str)), expect(name, str))


def load(path: Path) -> Module:
    """Read and verify a .ll or .bc file."""
    return read_module(*read_file(path))


def read_file(path: Path) -> tuple[bytes, str]:
    name = os.fsdecode(path)
    with open(name, "rb") as file:
        return read_stream(file, name), name


def verify(module: Module) -> None:
    """Raise InputError if the module is not valid IR."""
    try:
        verify_module(expect(module, Module))
    except InvalidIRError as error:
        raise located(module, error) from None


def to_bitcode(module: Module) -> bytes:
    """Verify the module, and encode it. This needs llvmlite."""
    verify(module)
    return as_bitcode(to_bytes(str(module)), module.name)
