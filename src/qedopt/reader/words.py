"""One object for each spelling in a module, so that its meaning is looked up once."""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import i32, i64, u64

from qedopt.ir import attributes, flags, opcodes, types
from qedopt.ir.globals import GlobalValue
from qedopt.ir.instruction import CallSite
from qedopt.ir.names import to_text
from qedopt.ir.values import Value

_PLAIN_ATTRIBUTES: Final = set(attributes.PLAIN_NAMES)
# Those of the second list are older spellings.
_ATTRIBUTES: Final = _PLAIN_ATTRIBUTES | {
    *attributes.TYPED_NAMES,
    *attributes.VALUED_NAMES,
    *["nocapture", "argmemonly", "inaccessiblememonly", "inaccessiblemem_or_argmemonly"],
}
_LONGEST_KEYWORD: Final = max(map(len, [*_ATTRIBUTES, *opcodes.BY_NAME]))


@final
class Word:
    """A spelling, with all that it means as a keyword and all that it names."""

    def __init__(self, raw: bytes, hash: u64, numbered: bool) -> None:
        text = to_text(raw)
        # What each use of a local reads comes first, to share a cache line.
        self.hash = hash
        self.length: i64 = len(raw)
        self.local: Value | None = None
        self.named_type: types.Type | None = None
        self.number: i64 = int(text) if numbered else -1
        self.text = text
        self.raw = raw
        self.next: Word | None = None
        self.global_value: GlobalValue | None = None
        may_be_keyword = len(raw) <= _LONGEST_KEYWORD and not numbered and "." not in text
        self.opcode: i32 = opcodes.BY_NAME.get(text, 0) if may_be_keyword else 0
        self.flag = flags.BY_NAME.get(text, 0) if may_be_keyword else 0
        self.keyword_type = _keyword_type(text) if may_be_keyword else None
        self.is_attribute = may_be_keyword and text in _ATTRIBUTES
        self.attribute = attributes.plain(text) if self.is_attribute and text in _PLAIN_ATTRIBUTES else None
        # That of the last call of this name, which the next can often share.
        self.site: CallSite | None = None

    @property
    def name(self) -> str:
        """The name of a value that is spelled so: empty for a number."""
        return "" if self.number >= 0 else self.text


def _keyword_type(text: str) -> types.Type | None:
    digits = text[1:] if text.startswith("i") else ""
    if len(digits) < 9 and digits.isascii() and digits.isdigit():
        return types.integer(int(digits)) if 0 < int(digits) <= types.MAX_INTEGER_WIDTH else None
    return types.BY_KEYWORD.get(text)
