"""Spells parsed rules: for people, and as a key that changes just when the meaning may."""

from __future__ import annotations

from collections.abc import Callable

from qedopt.ir.attributes import FP_CLASSES
from qedopt.rewrite import syntax, vocabulary
from qedopt.rewrite.syntax import Node, Rule


def spell(node: Node, flags_of: Callable[[Node], str] = lambda node: "", is_inner: bool = False) -> str:
    """`flags_of` gives an operation's flags, each after a space."""
    if node.kind == syntax.CLASSES:
        return "|".join(
            name for name, mask in FP_CLASSES.items() if mask & node.number == mask and mask & (mask - 1) == 0
        )
    parts = [
        spell(child, flags_of, node.kind == syntax.OPERATION or not node.name.isidentifier()) for child in node.children
    ]
    if node.kind == syntax.OPERATION:
        predicate = "" if node.predicate is None else " " + spell(node.predicate)
        text = f"{node.name}{flags_of(node)}{predicate} {', '.join(parts)}"
    elif node.name in vocabulary.PRECEDENCE:
        text = f" {node.name} ".join(parts)
    elif node.name.isidentifier() and parts:
        return f"{node.name}({', '.join(parts)})"
    else:
        return node.name + "".join(parts)
    return f"({text})" if is_inner else text


def meaning_key(rule: Rule) -> str:
    """The same whatever the rule is called, wherever it stands, and however it is laid out."""
    place = {type: index for index, type in enumerate(rule.types)}

    def describe(node: Node | None) -> object:
        if node is None:
            return None
        flags = [(term.mask, term.slots, describe(term.condition)) for term in node.flag_terms]
        matching = (node.slot, bool(node.alias), node.one_use, node.required_flags, node.forbidden_flags)
        parts = [describe(part) for part in (node.predicate, *node.children)]
        return node.kind, node.name, node.number, place.get(node.type), matching, flags, parts

    classes = [(type.kinds, str(type.fixed), type.min_width) for type in rule.types]
    return repr([classes, describe(rule.pattern), describe(rule.result), describe(rule.condition)])
