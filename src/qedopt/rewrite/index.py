"""The built-in rule files, and the index of their shapes and packed forms that spares each run from parsing them.

The index is made at install time. It is a cache: if the rules or the code that reads them change, it is made again.
"""

from __future__ import annotations

import contextlib
import marshal
import mmap
import os
import sys
import zlib
from typing import Final, final

from librt.strings import BytesWriter, read_i32_le, write_i32_le

from qedopt.rewrite.packing import pack, unpack
from qedopt.rewrite.syntax import Rule
from qedopt.rewrite.tokens import RuleFile
from qedopt.rewrite.tree import Form, Tree, forms_of, table_of

_INDEX_NAME: Final = "rules.index"
_SHAPING_CODE: Final = (
    "ir/opcodes ir/intrinsics rewrite/operations rewrite/parser rewrite/inference rewrite/shapes rewrite/tree "
    "rewrite/index rewrite/packing"
)
# A form is stored as three numbers: the start and end of its packed rule, and its swaps.
_NUMBER_SIZE: Final = 4
_FORM_SIZE: Final = 3 * _NUMBER_SIZE


def _path(*parts: str) -> str:
    # The __file__ of a compiled module is not where its source is.
    return os.path.join(sys.modules["qedopt"].__path__[0], *parts)


def _read(path: str) -> bytes:
    with open(path, "rb") as file:
        return file.read()


def builtin_files() -> list[RuleFile]:
    """In their order of priority: by name, but with the inference of flags last."""
    names = sorted([name for name in os.listdir(_path("rewrite", "rules")) if name.endswith(".rules")])
    names.sort(key=lambda name: name == "flags.rules")
    return [RuleFile(name, _read(_path("rewrite", "rules", name))) for name in names]


def builtin_rules() -> list[Rule]:
    return _parsed(builtin_files())


def _parsed(files: list[RuleFile]) -> list[Rule]:
    # Not at the top, since a run with an index needs no parser.
    from qedopt.rewrite.parser import parse_rules

    return [rule for file in files for rule in parse_rules(file)]


def slot_of(operation: int, creates_instructions: bool) -> int:
    """Each slot has a tree of its own."""
    return 2 * operation + (1 if creates_instructions else 0)


def forms_by_slot(rules: list[Rule]) -> dict[int, list[Form]]:
    found: dict[int, list[Form]] = {}
    for rule in rules:
        found.setdefault(slot_of(rule.pattern.operation, rule.creates_instructions), []).extend(forms_of(rule))
    return found


@final
class BuiltinIndex:
    def __init__(self) -> None:
        self.files = builtin_files()
        checksum = 0
        for file in self.files:
            checksum = zlib.crc32(file.source, zlib.crc32(file.path.encode(), checksum))
        for module in _SHAPING_CODE.split():
            checksum = zlib.crc32(_read(_path(module + ".py")), checksum)
        # A directory, and then the parts that it points to. A run touches few of them.
        self._stored: bytes | mmap.mmap = b""
        self._parts_start = 0
        # Where the table of each slot starts, where its forms start, and where they end.
        self._places: dict[int, tuple[int, int, int]] = {}
        self._rules: dict[int, Rule] = {}
        with (
            contextlib.suppress(OSError, EOFError, ValueError, IndexError, TypeError),
            open(_path("rewrite", _INDEX_NAME), "rb") as stream,
        ):
            self._open(mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ), checksum)
        if not self._places:
            made = _index_of(self.files, checksum)
            self._open(made, checksum)
            _store(made)

    def _open(self, stored: bytes | mmap.mmap, checksum: int) -> None:
        start = _NUMBER_SIZE + int(read_i32_le(stored[:_NUMBER_SIZE], 0))
        stored_checksum, size, places = marshal.loads(stored[_NUMBER_SIZE:start])
        if stored_checksum == checksum and start + size == len(stored):
            self._stored = stored
            self._parts_start = start
            self._places = places

    def _part(self, start: int, end: int) -> bytes:
        return self._stored[self._parts_start + start : self._parts_start + end]

    def tree(self, slot: int) -> Tree | None:
        if slot not in self._places:
            return None
        start, middle, end = self._places[slot]
        forms = self._part(middle, end)
        return Tree(self._part(start, middle), lambda number: self._form(forms, number * _FORM_SIZE))

    def _form(self, forms: bytes, offset: int) -> Form:
        start = int(read_i32_le(forms, offset))
        rule = self._rules.get(start)
        if rule is None:
            end = int(read_i32_le(forms, offset + _NUMBER_SIZE))
            rule = self._rules[start] = unpack(self._part(start, end), self.files)
        return Form(rule, int(read_i32_le(forms, offset + 2 * _NUMBER_SIZE)))


def _index_of(files: list[RuleFile], checksum: int) -> bytes:
    parts = BytesWriter()
    places: dict[int, tuple[int, int, int]] = {}
    for slot, forms in forms_by_slot(_parsed(files)).items():
        spans: dict[Rule, tuple[int, int]] = {}
        for rule in dict.fromkeys([form.rule for form in forms]):
            start = len(parts)
            parts.write(pack(rule, files))
            spans[rule] = (start, len(parts))
        start = len(parts)
        parts.write(table_of(forms))
        middle = len(parts)
        for form in forms:
            for number in [*spans[form.rule], form.swaps]:
                write_i32_le(parts, number)
        places[slot] = (start, middle, len(parts))
    directory = marshal.dumps((checksum, len(parts), places))
    return len(directory).to_bytes(_NUMBER_SIZE, "little") + directory + parts.getvalue()


def _store(index: bytes) -> None:
    scratch = _path("rewrite", f"{_INDEX_NAME}.{os.getpid()}")
    # A read-only install just makes it again next time.
    with contextlib.suppress(OSError):
        with open(scratch, "wb") as stream:
            stream.write(index)
        os.replace(scratch, _path("rewrite", _INDEX_NAME))
