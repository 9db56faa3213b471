"""Stores what matching needs of a rule. Unpacking it is several times faster than parsing and typing its text."""

from __future__ import annotations

import marshal
from typing import Final, final

from librt.strings import BytesWriter, read_i32_le, write_i32_le
from librt.vecs import append, vec
from mypy_extensions import i64

from qedopt.ir import types
from qedopt.rewrite.syntax import FlagTerm, Node, Rule, TypeClass
from qedopt.rewrite.tokens import RuleFile

_NUMBER_SIZE: Final = 4


@final
class _Packer:
    """Small numbers go into bytes. Texts, and the literals, which may be of any size, go into lists."""

    def __init__(self, nodes: list[Node]) -> None:
        self.numbers = BytesWriter()
        self.texts: list[str] = []
        self.literals: list[int] = []
        self._places: dict[Node | None, int] = {node: place for place, node in enumerate(nodes)}

    def write(self, *numbers: int) -> None:
        for number in numbers:
            write_i32_le(self.numbers, number)

    def mention(self, node: Node | None) -> None:
        self.write(self._places.get(node, -1))

    def mention_all(self, nodes: list[Node]) -> None:
        self.write(len(nodes))
        for node in nodes:
            self.mention(node)

    def type_class(self, wanted: TypeClass) -> None:
        self.write(wanted.kinds, wanted.min_width, wanted.slot, wanted.is_scalar)
        self.texts.append("" if wanted.fixed is None else wanted.fixed.text)

    def node(self, node: Node, type_number: int) -> None:
        self.write(node.kind, type_number, node.operation, node.slot, node.binds)
        self.write(node.one_use, node.required_flags, node.forbidden_flags)
        self.texts.append(node.name)
        self.literals.append(node.number)
        self.mention(node.predicate)
        self.mention_all(list(node.children))
        self.write(len(node.flag_terms))
        for term in node.flag_terms:
            self.write(term.mask, len(term.slots), *term.slots)
            self.mention(term.condition)


def pack(rule: Rule, files: list[RuleFile]) -> bytes:
    walked = rule.pattern.walk() + rule.result.walk() + ([] if rule.condition is None else rule.condition.walk())
    # Each node comes after its parts.
    nodes = list(dict.fromkeys(reversed(walked)))
    classes = list(dict.fromkeys([node.type for node in nodes]))
    packer = _Packer(nodes)
    packer.write(len(classes))
    for wanted in classes:
        packer.type_class(wanted)
    for node in nodes:
        packer.node(node, classes.index(node.type))
    packer.texts += [rule.name, rule.choice_text]
    packer.write(files.index(rule.file))
    for part in [rule.pattern, rule.result, rule.condition]:
        packer.mention(part)
    packer.mention_all(rule.slots)
    packer.mention_all(rule.conversions)
    packer.write(rule.start, rule.end, rule.choice)
    packer.write(rule.creates_instructions, rule.uses_floats, rule.may_fill_lanes, rule.same_undef)
    return marshal.dumps((packer.numbers.getvalue(), packer.texts, packer.literals))


@final
class _Unpacker:
    """Reads in the order that `_Packer` writes."""

    def __init__(self, numbers: bytes, texts: list[str]) -> None:
        self.nodes: list[Node] = []
        self._numbers = numbers
        self._texts = texts
        self._offset: i64 = 0
        self._text_count: i64 = 0

    def number(self) -> int:
        self._offset += _NUMBER_SIZE
        return int(read_i32_le(self._numbers, self._offset - _NUMBER_SIZE))

    def truth(self) -> bool:
        return self.number() != 0

    def text(self) -> str:
        self._text_count += 1
        return self._texts[self._text_count - 1]

    def mentioned(self) -> Node:
        return self.nodes[self.number()]

    def mentioned_if_any(self) -> Node | None:
        place = self.number()
        return None if place < 0 else self.nodes[place]

    def add_mentioned(self, nodes: list[Node]) -> None:
        for _turn in range(self.number()):
            nodes.append(self.mentioned())

    def type_class(self) -> TypeClass:
        made = TypeClass(self.number())
        made.min_width = self.number()
        made.slot = self.number()
        made.is_scalar = self.truth()
        fixed = self.text()
        if fixed:
            made.fixed = types.BY_KEYWORD.get(fixed) or types.integer(int(fixed[1:]))
        return made

    def node(self, literal: int, classes: list[TypeClass]) -> Node:
        node = Node(self.number(), self.text(), 0, classes[self.number()])
        node.number = literal
        node.operation = self.number()
        node.slot = self.number()
        node.binds = self.truth()
        node.one_use = self.truth()
        node.required_flags = self.number()
        node.forbidden_flags = self.number()
        node.predicate = self.mentioned_if_any()
        count = self.number()
        if count:
            node.children = vec[Node]([self.mentioned() for _turn in range(count)], capacity=count)
        for _turn in range(self.number()):
            mask = self.number()
            slots = [self.number() for _ in range(self.number())]
            node.flag_terms = append(node.flag_terms, FlagTerm(mask, slots, self.mentioned_if_any()))
        return node


def unpack(packed: bytes, files: list[RuleFile]) -> Rule:
    stored: tuple[bytes, list[str], list[int]] = marshal.loads(packed)
    reader = _Unpacker(stored[0], stored[1])
    classes = [reader.type_class() for _ in range(reader.number())]
    for literal in stored[2]:
        reader.nodes.append(reader.node(literal, classes))
    rule = Rule(
        reader.text(), files[reader.number()], reader.mentioned(), reader.mentioned(), reader.mentioned_if_any()
    )
    rule.choice_text = reader.text()
    reader.add_mentioned(rule.slots)
    reader.add_mentioned(rule.conversions)
    rule.start = reader.number()
    rule.end = reader.number()
    rule.choice = reader.number()
    rule.creates_instructions = reader.truth()
    rule.uses_floats = reader.truth()
    rule.may_fill_lanes = reader.truth()
    rule.same_undef = reader.truth()
    return rule
