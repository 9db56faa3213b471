"""Tells a model of a rule's formula in the rule's own variables."""

from __future__ import annotations

from qedopt.domains import predicates
from qedopt.domains.bits import signed
from qedopt.ir import flags as fl
from qedopt.ir import intrinsics
from qedopt.ir.types import Type
from qedopt.proof.rules.encoding import PERMISSIONS, Encoding
from qedopt.proof.rules.spelling import spell
from qedopt.proof.semantics.lanes import Lane
from qedopt.proof.smt import terms as t
from qedopt.proof.smt.table import Term
from qedopt.proof.smt.walk import Model
from qedopt.rewrite import syntax
from qedopt.rewrite.syntax import Node
from qedopt.softfloat import text as decimal


def flags_in(model: Model, flags: dict[int, Term]) -> int:
    return sum(bit for bit, present in flags.items() if model.holds(present))


def predicate_in(model: Model, encoding: Encoding, node: Node) -> int:
    return next(number for number, when in encoding.expressions.predicate(node).items() if model.holds(when))


def describe(encoding: Encoding, model: Model) -> tuple[str, str]:
    """The fault, and the input that shows it."""
    rule = encoding.rule
    model = _without_idle_flags(encoding, model)
    fault = next((message for message, term in encoding.faults.items() if model.holds(term)), "the values differ")

    def flags_of(node: Node) -> str:
        return fl.text(flags_in(model, encoding.matched_flags(node) if node.binds else encoding.given_flags(node)))

    def show(lanes: list[Lane], node: Node) -> list[str]:
        return list(dict.fromkeys(_lane_text(model, lane, encoding.typing[node.type]) for lane in lanes))

    lines = []
    for node in rule.pattern.walk():
        if node.binds and node.kind == syntax.PREDICATE_VARIABLE:
            lines.append(f"{node.name} = {predicates.name(predicate_in(model, encoding, node))}")
        elif node.binds and node.kind in (syntax.VALUE, syntax.CONSTANT):
            values = show(encoding.readings(node), node)
            seen = values[0] if len(values) == 1 else f"undef, seen as {' and as '.join(values)}"
            lines.append(f"{node.name} = {encoding.typing[node.type]} {seen}")
        elif node.operation >= intrinsics.FIRST and model.holds(t.variable(("attribute", node.slot), t.BOOLEAN)):
            lines.append(f"an attribute such as `range` makes the matched call of {node.name} poison")
    for node, succeeded in encoding.expressions.answers.items():
        lines.append(f"{spell(node)} {'holds' if model.holds(succeeded) else 'is not known'}")
    old = " and then ".join(show(encoding.old, rule.pattern))
    new = (
        "undefined behaviour"
        if model.holds(encoding.new_undefined)
        else " and then ".join(show(encoding.new, rule.pattern))
    )
    lines.append(f"pattern: {spell(rule.pattern, flags_of)} gives {old}" + (", among others" if encoding.bound else ""))
    lines.append(f"result:  {spell(rule.result, flags_of)} gives {new}")
    return fault, "\n".join(lines)


def _without_idle_flags(encoding: Encoding, model: Model) -> Model:
    """Clears the flags, and the poison, that the fault does not need."""
    wrong = encoding.wrong
    for variable, value in list(model.variables.items()):
        is_permission = variable.data[0] == "flag" and variable.data[2] & PERMISSIONS
        if value and variable.width == t.BOOLEAN and (is_permission or not encoding.bound):
            plainer = Model(model.variables | {variable: 0})
            plainer.functions = model.functions
            model = plainer if plainer.holds(wrong) else model
    return model


def _lane_text(model: Model, lane: Lane, type: Type) -> str:
    if model.holds(lane.poison):
        return "poison"
    bits = model.value(lane.bits)
    if type.is_pointer:
        provenance = model.value(lane.provenance)
        return f"{bits:#x} (" + (f"into object {provenance})" if provenance else "into no object)")
    if type.format is not None:
        return f"{decimal.to_shortest(type.format, bits)} ({bits:#x})"
    if type.width == 1:
        return "true" if bits else "false"
    number = signed(bits, type.width)
    if abs(number) >> 64:
        return f"{bits:#x}"
    return str(number) if number >= 0 else f"{number} ({bits:#x})"
