"""Turns text into verified modules, and faults in it into located errors."""

from __future__ import annotations

from qedopt.driver.bitcode import as_text
from qedopt.ir.errors import InputError, InvalidIRError, error_at
from qedopt.ir.module import Module
from qedopt.ir.verifier.modules import verify_module
from qedopt.reader.modules import ModuleReader


def located(module: Module, error: InvalidIRError) -> InputError:
    """The same error with its file, line and column, if what it is about came from text."""
    return error if error.position < 0 else error_at(module.name, module.source, error.position, error.message)


def read_module(source: bytes, path: str, verify: bool = True) -> Module:
    """From text or bitcode. Raises InputError."""
    reader = ModuleReader(as_text(source, path), path)
    try:
        reader.read_top_level()
        reader.read_bodies()
        if verify:
            verify_module(reader.module)
    except InvalidIRError as error:
        raise error_at(path, reader.module.source, error.position, error.message) from None
    return reader.module
