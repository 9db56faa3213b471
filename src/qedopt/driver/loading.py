"""Turns text into verified modules, and faults in it into located errors."""

from __future__ import annotations

import os
from typing import BinaryIO, Final

from qedopt.driver.bitcode import as_text
from qedopt.ir.errors import InputError, InvalidIRError, error_at
from qedopt.ir.module import Module
from qedopt.ir.verifier.modules import verify_module
from qedopt.reader.modules import ModuleReader

MAX_FILE_BYTES: Final = 1 << 30
_CHUNK_BYTES: Final = 1 << 20


def read_stream(stream: BinaryIO, name: str) -> bytes:
    """All of it. Raises InputError for one that is too large, or that never ends."""
    size = 0
    if stream.seekable():
        start = stream.tell()
        size = stream.seek(0, os.SEEK_END) - start
        stream.seek(start)
    chunks: list[bytes] = []
    total = 0
    while max(size, total) <= MAX_FILE_BYTES:
        chunk = stream.read(max(size - total, _CHUNK_BYTES))
        if not chunk:
            return b"".join(chunks)
        chunks.append(chunk)
        total += len(chunk)
    raise InputError(f"{name}: error: the input is larger than {MAX_FILE_BYTES >> 30} GiB")


def located(module: Module, error: InvalidIRError) -> InputError:
    """The same error with its file, line and column, if what it is about came from text."""
    return error if error.position < 0 else error_at(module.name, module.source, error.position, error.message)


def open_module(source: bytes, path: str) -> ModuleReader:
    """From text or bitcode. Raises InputError."""
    return ModuleReader(as_text(source, path), path)


def read_module(source: bytes, path: str, verify: bool = True) -> Module:
    return read_whole(open_module(source, path), verify)


def read_whole(reader: ModuleReader, verify: bool) -> Module:
    try:
        reader.read_top_level()
        reader.read_bodies()
        if verify:
            verify_module(reader.module)
    except InvalidIRError as error:
        raise error_at(reader.module.name, reader.module.source, error.position, error.message) from None
    return reader.module
