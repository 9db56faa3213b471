"""Stores what matching needs of a rule. Unpacking it is several times faster than parsing and typing its text."""

from __future__ import annotations

import marshal
from typing import Any

from qedopt.ir import types
from qedopt.rewrite.syntax import FlagTerm, Node, Rule, TypeClass
from qedopt.rewrite.tokens import RuleFile


def pack(rule: Rule, files: list[RuleFile]) -> bytes:
    walked = rule.pattern.walk() + rule.result.walk() + ([] if rule.condition is None else rule.condition.walk())
    # Each node comes after its parts.
    nodes = list(dict.fromkeys(reversed(walked)))
    classes = list(dict.fromkeys([node.type for node in nodes]))
    numbers: dict[Node | None, int] = {None: -1}
    numbers.update({node: number for number, node in enumerate(nodes)})
    origin = (rule.name, files.index(rule.file), rule.start, rule.end, rule.choice, rule.choice_text)
    parts = (
        numbers[rule.pattern],
        numbers[rule.result],
        numbers[rule.condition],
        [numbers[node] for node in rule.slots],
        [numbers[node] for node in rule.conversions],
    )
    traits = (rule.creates_instructions, rule.uses_floats, rule.may_fill_lanes, rule.same_undef)
    packed_nodes = [_pack_node(node, classes.index(node.type), numbers) for node in nodes]
    return marshal.dumps(([_pack_class(each) for each in classes], packed_nodes, origin, parts, traits))


def _pack_class(wanted: TypeClass) -> Any:
    return (
        wanted.kinds,
        "" if wanted.fixed is None else wanted.fixed.text,
        wanted.min_width,
        wanted.slot,
        wanted.is_scalar,
    )


def _pack_node(node: Node, type_number: int, numbers: dict[Node | None, int]) -> Any:
    return (
        (node.kind, node.name, node.operation, node.number, node.slot, node.binds, type_number),
        (node.one_use, node.required_flags, node.forbidden_flags, numbers[node.predicate]) if node.children else None,
        [numbers[child] for child in node.children] or None,
        [(term.mask, term.slots, numbers[term.condition]) for term in node.flag_terms] or None,
    )


def unpack(packed: bytes, files: list[RuleFile]) -> Rule:
    stored: tuple[list[Any], list[Any], Any, Any, Any] = marshal.loads(packed)
    classes = [_unpack_class(fields) for fields in stored[0]]
    nodes: list[Node] = []
    for fields in stored[1]:
        nodes.append(_unpack_node(fields, classes, nodes))
    name, file, start, end, choice, choice_text = stored[2]
    pattern, result, condition, slots, conversions = stored[3]
    rule = Rule(name, files[file], nodes[pattern], nodes[result], None if condition < 0 else nodes[condition])
    rule.start, rule.end, rule.choice, rule.choice_text = start, end, choice, choice_text
    rule.slots = [nodes[number] for number in slots]
    rule.conversions = [nodes[number] for number in conversions]
    rule.creates_instructions, rule.uses_floats, rule.may_fill_lanes, rule.same_undef = stored[4]
    return rule


def _unpack_class(fields: tuple[int, str, int, int, bool]) -> TypeClass:
    made = TypeClass(fields[0])
    _, fixed, made.min_width, made.slot, made.is_scalar = fields
    if fixed:
        made.fixed = types.BY_KEYWORD.get(fixed) or types.integer(int(fixed[1:]))
    return made


def _unpack_node(
    fields: tuple[
        tuple[int, str, int, int, int, bool, int],
        tuple[bool, int, int, int] | None,
        list[int] | None,
        list[tuple[int, list[int], int]] | None,
    ],
    classes: list[TypeClass],
    nodes: list[Node],
) -> Node:
    common, of_operation, children, terms = fields
    node = Node(common[0], common[1], 0, classes[common[6]])
    _, _, node.operation, node.number, node.slot, node.binds, _ = common
    if of_operation is not None:
        node.one_use, node.required_flags, node.forbidden_flags, predicate = of_operation
        node.predicate = None if predicate < 0 else nodes[predicate]
    if children is not None:
        node.children = [nodes[child] for child in children]
    if terms is not None:
        node.flag_terms = [FlagTerm(mask, slots, None if when < 0 else nodes[when]) for mask, slots, when in terms]
    return node
