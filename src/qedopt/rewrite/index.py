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

from qedopt.rewrite import shapes
from qedopt.rewrite.parser import parse_rules
from qedopt.rewrite.syntax import Rule
from qedopt.rewrite.tokens import RuleFile
from qedopt.rewrite.tree import Form, RuleSource

_INDEX_NAME: Final = "rules.index"
_SHAPING_CODE: Final = "ir/opcodes ir/intrinsics rewrite/parser rewrite/inference rewrite/shapes rewrite/index"
# A file's number, the start and end of the rule, its choice, whether it creates instructions, and its forms.
_Entry = tuple[int, int, int, int, bool, list[tuple[int, dict[int, int]]]]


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


def forms_of(rule: Rule) -> list[Form]:
    source = RuleSource(rule.file, rule.start, rule.end, rule.choice, rule.creates_instructions)
    source.parsed = rule
    return [Form(source, swaps, shapes.shape_of(rule, swaps)) for swaps in shapes.commutations(rule)]


@final
class BuiltinIndex:
    def __init__(self) -> None:
        self.files = builtin_files()
        checksum = 0
        for file in self.files:
            checksum = zlib.crc32(file.source, zlib.crc32(file.path.encode(), checksum))
        for module in _SHAPING_CODE.split():
            checksum = zlib.crc32(_read(_path(module + ".py")), checksum)
        # The entries of each root operation, packed apart, so that only those in use are unpacked.
        self.packed: dict[int, bytes] = {}
        with contextlib.suppress(OSError, EOFError, ValueError):
            stored_checksum, packed = marshal.loads(_read(_path("rewrite", _INDEX_NAME)))
            if stored_checksum == checksum:
                self.packed = packed
        if not self.packed:
            self._make(checksum)

    def _make(self, checksum: int) -> None:
        entries: dict[int, list[_Entry]] = {}
        for number, file in enumerate(self.files):
            for rule in parse_rules(file):
                forms = [(form.swaps, form.shape) for form in forms_of(rule)]
                entry = (number, rule.start, rule.end, rule.choice, rule.creates_instructions, forms)
                entries.setdefault(rule.pattern.operation, []).append(entry)
        self.packed = {operation: marshal.dumps(found) for operation, found in entries.items()}
        scratch = _path("rewrite", f"{_INDEX_NAME}.{os.getpid()}")
        # A read-only install just makes it again next time.
        with contextlib.suppress(OSError):
            with open(scratch, "wb") as stream:
                stream.write(marshal.dumps((checksum, self.packed)))
            os.replace(scratch, _path("rewrite", _INDEX_NAME))

    def forms(self, operation: int) -> list[Form]:
        entries: list[_Entry] = marshal.loads(self.packed[operation]) if operation in self.packed else []
        found: list[Form] = []
        for number, start, end, choice, creates_instructions, forms in entries:
            source = RuleSource(self.files[number], start, end, choice, creates_instructions)
            found += [Form(source, swaps, shape) for swaps, shape in forms]
        return found
