"""Finds the further flags that the result of a proved rule could have."""

from __future__ import annotations

from collections.abc import Callable

from librt.vecs import vec

from qedopt.ir import flags as fl
from qedopt.proof.rules.encoding import allowed_flags, bits_of
from qedopt.proof.rules.spelling import spell
from qedopt.proof.rules.typings import Typing
from qedopt.rewrite import syntax
from qedopt.rewrite.syntax import FlagTerm, Node, Rule


def further_flags(rule: Rule, typing: Typing, still_holds: Callable[[], bool]) -> list[str]:
    """Each flag is put on the rule by itself while `still_holds` is asked."""
    advice = []
    for node in rule.result.walk():
        if node.kind != syntax.OPERATION or node.is_constant():
            continue
        for bit in bits_of(allowed_flags(node, typing) & fl.POISON_GENERATING):
            for sources in _sources(rule, typing, bit):
                if _is_given(rule, node, bit, sources):
                    break
                written = node.flag_terms
                node.flag_terms = vec[FlagTerm]([*written, FlagTerm(bit, [source.slot for source in sources], None)])
                try:
                    holds = still_holds()
                finally:
                    node.flag_terms = written
                if holds:
                    advice.append(_text(node, bit, sources))
                    break
    return advice


def _sources(rule: Rule, typing: Typing, bit: int) -> list[list[Node]]:
    """The sets of matched instructions that the flag might be carried over from, the least demanding first."""
    operations = [node for node in rule.slots if node.kind == syntax.OPERATION]
    able = [
        node for node in operations if allowed_flags(node, typing) & ~node.required_flags & ~node.forbidden_flags & bit
    ]
    return [[], *([node] for node in able), *([able] if len(able) > 1 else [])]


def _is_given(rule: Rule, node: Node, bit: int, sources: list[Node]) -> bool:
    present = [slot.slot for slot in rule.slots if slot in sources or slot.required_flags & bit]
    return any(term.mask & bit and not term.condition and set(term.slots) <= set(present) for term in node.flag_terms)


def _text(node: Node, bit: int, sources: list[Node]) -> str:
    if not sources:
        return f"`{spell(node)}` could have{fl.text(bit)}"
    names = " and ".join(f"`{spell(source)}`" for source in sources)
    return f"`{spell(node)}` could keep{fl.text(bit)} where {names} {'have' if sources[1:] else 'has'} it"
