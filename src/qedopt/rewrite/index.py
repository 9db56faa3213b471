"""The built-in rule files, and the index of their shapes that spares each run from parsing them.

The index is made at install time. It is a cache: if the rules or the code that reads them change, it is made again.
"""

from __future__ import annotations

import contextlib
import marshal
import os
import sys
import zlib
from typing import Final, final

from qedopt.rewrite.parser import parse_one, parse_rules
from qedopt.rewrite.syntax import Rule
from qedopt.rewrite.tokens import RuleFile
from qedopt.rewrite.tree import Form, Tree, forms_of, table_of

_INDEX_NAME: Final = "rules.index"
_SHAPING_CODE: Final = (
    "ir/opcodes ir/intrinsics rewrite/parser rewrite/inference rewrite/shapes rewrite/tree rewrite/index"
)
# A form is stored as a file's number, the start and end of the rule, its choice, and its swaps.
_PLACE_LENGTH: Final = 5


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
    return [rule for file in builtin_files() for rule in parse_rules(file)]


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
        # The forms of each slot, packed apart, so that only those in use are unpacked.
        self.packed: dict[int, bytes] = {}
        with contextlib.suppress(OSError, EOFError, ValueError):
            stored_checksum, packed = marshal.loads(_read(_path("rewrite", _INDEX_NAME)))
            if stored_checksum == checksum:
                self.packed = packed
        if not self.packed:
            self._make(checksum)

    def _make(self, checksum: int) -> None:
        for slot, forms in forms_by_slot([rule for file in self.files for rule in parse_rules(file)]).items():
            places = [
                (self.files.index(form.rule.file), form.rule.start, form.rule.end, form.rule.choice, form.swaps)
                for form in forms
            ]
            self.packed[slot] = marshal.dumps(([number for place in places for number in place], table_of(forms)))
        scratch = _path("rewrite", f"{_INDEX_NAME}.{os.getpid()}")
        # A read-only install just makes it again next time.
        with contextlib.suppress(OSError):
            with open(scratch, "wb") as stream:
                stream.write(marshal.dumps((checksum, self.packed)))
            os.replace(scratch, _path("rewrite", _INDEX_NAME))

    def tree(self, slot: int) -> Tree | None:
        if slot not in self.packed:
            return None
        places, table = marshal.loads(self.packed[slot])
        return Tree(len(places) // _PLACE_LENGTH, table, _Forms(self.files, places).form)


@final
class _Forms:
    """Parses each rule when it is first needed."""

    def __init__(self, files: list[RuleFile], places: list[int]) -> None:
        self.files = files
        self.places = places
        self._rules: dict[tuple[int, int, int], Rule] = {}

    def form(self, number: int) -> Form:
        file, start, end, choice, swaps = self.places[number * _PLACE_LENGTH : (number + 1) * _PLACE_LENGTH]
        if (file, start, choice) not in self._rules:
            self._rules[file, start, choice] = parse_one(self.files[file], start, end, choice)
        return Form(self._rules[file, start, choice], swaps)
