"""Patterns of the rule language, matched from Python."""

from __future__ import annotations

from functools import lru_cache

from qedopt.domains import predicates
from qedopt.ir.instruction import Instruction
from qedopt.ir.names import to_bytes
from qedopt.ir.public import expect, live
from qedopt.ir.values import Value
from qedopt.rewrite import operations, syntax
from qedopt.rewrite.bindings import Bindings
from qedopt.rewrite.matcher import matches
from qedopt.rewrite.parser import parse_pattern
from qedopt.rewrite.syntax import Rule
from qedopt.rewrite.tokens import RuleFile


class Match:
    """What the names of a pattern stand for: `found["x"]`, `int(found["C"])`, `found.predicate("P")`."""

    def __init__(self, values: dict[str, Value], compares: dict[str, str]) -> None:
        self._values = values
        self._predicates = compares

    def __getitem__(self, name: str) -> Value:
        if name not in self._values:
            raise KeyError(f"the pattern has no value {name!r}, only {', '.join(self._values)}")
        return self._values[name]

    def predicate(self, name: str) -> str:
        """As the pattern sees it: swapped, if the compare matched the other way round."""
        if name not in self._predicates:
            raise KeyError(f"the pattern has no predicate {name!r}")
        return self._predicates[name]

    def __repr__(self) -> str:
        parts = [f"{name}={value!r}" for name, value in (self._values | self._predicates).items()]
        return f"<Match {', '.join(parts)}>"


def match(pattern: str, value: Value) -> Match | None:
    """Match `PATTERN` or `PATTERN if CONDITION`, with operands in either order where they commute."""
    forms = _forms(expect(pattern, str))
    if not isinstance(live(value, Value), Instruction):
        return None
    bindings = Bindings()
    bindings.start(expect(value, Instruction))
    for rule, swaps in forms:
        if matches(rule, swaps, bindings):
            return _found(rule, bindings)
    return None


@lru_cache(maxsize=512)
def _forms(pattern: str) -> list[tuple[Rule, int]]:
    forms = []
    for rule in parse_pattern(RuleFile("<pattern>", to_bytes(pattern))):
        # Nothing is known of what the caller will do with the match.
        rule.may_fill_lanes = rule.same_undef = False
        # Nor need the function be in canonical form, with its constants on the right.
        ways = [0]
        for node in rule.slots:
            if node.kind == syntax.OPERATION and operations.commutes(node.operation):
                ways += [way | 1 << node.slot for way in ways]
        forms += [(rule, swaps) for swaps in ways]
    return forms


def _found(rule: Rule, bindings: Bindings) -> Match:
    values, compares = {}, {}
    for node in rule.slots:
        name = node.name if node.kind in (syntax.VALUE, syntax.CONSTANT) else node.alias
        if name and not name.startswith(syntax.STAND_IN):
            values[name] = bindings.values[node.slot]
        if node.predicate is not None and node.predicate.binds:
            compares[node.predicate.name] = predicates.name(bindings.predicates[node.slot])
    return Match(values, compares)
