"""A rule's constants, predicates and conditions as terms, read in the way that `rewrite.conditions` runs them."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from typing import Any, Final

from qedopt.domains import predicates
from qedopt.ir import opcodes as op
from qedopt.ir.types import Type
from qedopt.proof.rules import contracts
from qedopt.proof.rules.contracts import Analysis, Call, Predicate
from qedopt.proof.rules.typings import Typing
from qedopt.proof.semantics.lanes import Lane, UnsupportedError
from qedopt.proof.smt import terms as t
from qedopt.proof.smt.floats import well_encoded
from qedopt.proof.smt.table import Term
from qedopt.rewrite import syntax
from qedopt.rewrite import vocabulary as word
from qedopt.rewrite.conditions import float_literal
from qedopt.rewrite.syntax import Node, Rule

_ADDRESS_WIDTH: Final = 64


def width_of(type: Type) -> int:
    return _ADDRESS_WIDTH if type.is_pointer else type.width


def conjuncts(condition: Node | None) -> list[Node]:
    if condition is None:
        return []
    if condition.kind == syntax.FUNCTION and condition.operation == word.BOTH:
        return conjuncts(condition.children[0]) + conjuncts(condition.children[1])
    return [condition]


def analysis_of(node: Node) -> Analysis | None:
    contract = contracts.CONTRACTS.get(node.operation) if node.kind == syntax.FUNCTION else None
    return contract if isinstance(contract, Analysis) else None


def never_undef(rule: Rule) -> set[int]:
    """The slots of the values that the condition requires to be the same at every use."""
    asked = [node for node in conjuncts(rule.condition) if (found := analysis_of(node)) and found.rules_out_undef]
    return {node.children[0].slot for node in asked if node.children[0].kind == syntax.VALUE}


class Expressions:
    """`readings` gives all that a value of the pattern may be at one use or another."""

    def __init__(self, rule: Rule, typing: Typing, readings: Callable[[Node], list[Lane]]) -> None:
        self.rule = rule
        self.typing = typing
        # When something that was read has no result, so that the rule does not apply.
        self.failure = t.FALSE
        # Whether each analysis succeeded, for those that the rule does not simply require.
        self.answers: dict[Node, Term] = {}
        self._readings = readings
        self._required = conjuncts(rule.condition)
        self._reached = t.TRUE

    def holds(self, condition: Node) -> Term:
        """A condition that fails does not hold."""
        earlier, self.failure = self.failure, t.FALSE
        result = t.and_(t.truth(self.number(condition)), t.not_(self.failure))
        self.failure = earlier
        return result

    def lane(self, node: Node) -> Lane:
        """Of any constant but undef."""
        if node.kind == syntax.KEYWORD:
            return Lane(t.constant(0, width_of(self.typing[node.type])), t.boolean(node.name == "poison"))
        calls = [part for part in node.walk() if part.kind == syntax.FUNCTION]
        if any(map(analysis_of, calls)) and any(word.UDIV <= call.operation <= word.SREM for call in calls):
            # It is worked out again as the result is built. By then an analysis may answer otherwise.
            raise UnsupportedError("a constant that asks an analysis cannot also divide")
        return Lane(self.number(node))

    def number(self, node: Node) -> Term:
        """A truth value is one bit."""
        type = self.typing[node.type]
        if node.kind == syntax.CONSTANT:
            constant = t.variable(node.name, type.width)
            return constant if type.format is None else well_encoded(type.format, constant)
        if node.kind == syntax.INTEGER:
            return t.constant(node.number, type.width)
        if node.kind == syntax.FLOAT:
            bits = float_literal(node, type)
            self._fail(t.boolean(bits < 0))
            return t.constant(bits, type.width)
        result = self._call(node)
        return result if result.width else t.bit(result)

    def predicate(self, node: Node) -> Predicate:
        if node.kind == syntax.PREDICATE:
            return {node.number: t.TRUE}
        if node.kind == syntax.FUNCTION and len(node.children) == 2:
            return contracts.combined(node.operation, *map(self.predicate, node.children))
        if node.kind == syntax.FUNCTION:
            return contracts.transformed(node.operation, self.predicate(node.children[0]))
        is_icmp = self.rule.slots[node.slot].operation == op.ICMP
        numbers = list((predicates.ICMP_BY_NAME if is_icmp else predicates.FCMP_BY_NAME).values())
        index = t.variable(node.name, 4)
        found = {number: t.eq(index, t.constant(place, 4)) for place, number in enumerate(numbers)}
        found[numbers[-1]] = t.ule(t.constant(len(numbers) - 1, 4), index)
        return found

    def _fail(self, condition: Term) -> None:
        self.failure = t.or_(self.failure, t.and_(self._reached, condition))

    def _only_if(self, condition: Term, node: Node) -> Term:
        earlier = self._reached
        self._reached = t.and_(earlier, condition)
        result = self.number(node)
        self._reached = earlier
        return result

    def _call(self, node: Node) -> Term:
        code = node.operation
        children = node.children
        if code in (word.BOTH, word.EITHER, word.CHOOSE):
            first = t.truth(self.number(children[0]))
            then = t.constant(1, 1) if code == word.EITHER else self._only_if(first, children[1])
            return t.ite(
                first, then, t.constant(0, 1) if code == word.BOTH else self._only_if(t.not_(first), children[-1])
            )
        contract = contracts.CONTRACTS.get(code)
        if contract is None:
            raise UnsupportedError(f"'{node.name}' has no contract")
        letters = word.parameters(code)
        typed = [child for child, letter in zip(children, letters, strict=True) if letter not in "pk"]
        call = Call(self.typing[node.type].width, self.typing[[*typed, node][0].type], node.number)
        options = [self._arguments(child, letter) for child, letter in zip(children, letters, strict=True)]
        if isinstance(contract, Analysis):
            return self._analysis(node, contract, call, options)
        arguments = [option[0] for option in options]
        if contract.unsafe is not None:
            self._fail(contract.unsafe(*arguments))
        return contract.meaning(call, *arguments)

    def _arguments(self, node: Node, letter: str) -> list[Any]:
        if letter[0] == "v":
            return self._readings(node)
        if letter in "pk":
            return [self.predicate(node) if letter == "p" else node.number]
        return [t.truth(self.number(node)) if letter == "b" else self.number(node)]

    def _analysis(self, node: Node, analysis: Analysis, call: Call, options: list[list[Any]]) -> Term:
        facts = [contracts.promise(analysis, call, arguments) for arguments in itertools.product(*options)]
        if analysis.rules_out_undef:
            first, *others = options[0]
            for other in others:
                same = t.and_(t.eq(first.bits, other.bits), t.eq(first.provenance, other.provenance))
                facts.append(t.or_(first.poison, other.poison, same))
        if node in self._required:
            return t.and_(*facts)
        succeeded = self.answers.setdefault(node, t.variable(("succeeded", len(self.answers)), t.BOOLEAN))
        return t.and_(succeeded, *facts)
