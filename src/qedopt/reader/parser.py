"""The state that all parts of the reader share."""

from __future__ import annotations

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from qedopt.ir import attributes
from qedopt.ir.attributes import Attribute, AttributeSet
from qedopt.ir.constants import BlockAddress
from qedopt.ir.instruction import Instruction
from qedopt.ir.metadata import MetadataLiteral, MetadataNode
from qedopt.ir.module import Module
from qedopt.ir.types import Type
from qedopt.ir.values import Value
from qedopt.reader.intrinsics import IntrinsicDeclarer
from qedopt.reader.lexer import Lexer
from qedopt.reader.words import Word

# Of types, constants and metadata written inside one another. It keeps every recursive walk within the stack.
MAX_NESTING: Final = 100


@final
class Placeholder(Value):
    """A local value that is used before it is defined."""

    def __init__(self, type: Type, position: int) -> None:
        super().__init__(type, "")
        self.position = position


@final
class AttributeTrie:
    """Shares one AttributeSet among all the places that spell it alike."""

    def __init__(self, found: AttributeSet) -> None:
        self.attributes = found
        self._children: dict[str, AttributeTrie] = {}
        # The last step is nearly always the next one too.
        self._last_attribute: Attribute | None = None
        self._last_child: AttributeTrie | None = None

    def step(self, attribute: Attribute) -> AttributeTrie:
        child = self._last_child if attribute is self._last_attribute else self._children.get(attribute.text)
        if child is None:
            child = AttributeTrie(self.attributes.with_attribute(attribute))
            self._children[attribute.text] = child
        self._last_attribute = attribute
        self._last_child = child
        return child


@final
class Parser(Lexer):
    def __init__(self, source: bytes, path: str) -> None:
        super().__init__(source)
        module = Module(path)
        self.module = module
        self.depth = 0
        self.attribute_trie = AttributeTrie(attributes.EMPTY)
        self.attribute_groups: dict[int, AttributeSet] = {}
        # By number. Those too far out for the list to reach are in the dictionary.
        self.nodes: list[MetadataNode | None] = []
        self.far_nodes: dict[int, MetadataNode] = {}
        self.undefined_node_count = 0
        # Where each type that is not yet defined was first used.
        self.undefined_types: dict[Word, int] = {}
        # Until the top level is read, an unknown global reads as poison and is counted here.
        self.top_level_done = False
        self.forward_references = 0
        self.block_addresses: dict[tuple[Word, Word], tuple[BlockAddress, int]] = {}
        self.literals: dict[object, MetadataLiteral] = {}
        self.small_literals: list[MetadataLiteral | None] = []
        self.intrinsics = IntrinsicDeclarer(module)
        # Calls in the body being read that can be upgraded only when it is whole.
        self.old_calls: list[Instruction] = []
        # A module has debug records or calls of debug intrinsics, never both.
        self.has_records = False
        self.has_debug_calls = False
        self.in_body = False
        self.in_variadic_body = False
        self.comma_taken = False
        # The first `local_count` are the words that name something in the body being read.
        self.local_words = vec[Word]()
        self.local_count: i64 = 0
        # Where the instruction being read has what no other may share: locals, its location, and nodes written out.
        self.variable_parts: list[int] = []
        # Where the node of the last attachment but a `!dbg` stood.
        self.attachment_start: i64 = -1

    def note_local(self, word: Word) -> None:
        if self.local_count == len(self.local_words):
            self.local_words = append(self.local_words, word)
        else:
            self.local_words[self.local_count] = word
        self.local_count += 1

    def enter(self) -> None:
        self.depth += 1
        if self.depth > MAX_NESTING:
            self.fail(f"nested more than {MAX_NESTING} levels deep")

    def leave(self) -> None:
        self.depth -= 1
