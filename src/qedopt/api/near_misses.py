"""Finds the rules whose shape an instruction has, and says what stops each.

A rule is stripped of all that it asks beyond its shape, and given to the real matcher. What was stripped is then
asked piece by piece. So the matcher does no bookkeeping for this, and the two cannot disagree.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Final, NamedTuple

from qedopt.analysis.fp_tracking import fp_classes
from qedopt.domains import predicates
from qedopt.ir import flags as fl
from qedopt.ir.attributes import FP_CLASSES
from qedopt.ir.instruction import Instruction
from qedopt.ir.printer import numbered_operand_text
from qedopt.ir.values import Value
from qedopt.proof.rules.spelling import spell
from qedopt.rewrite import syntax
from qedopt.rewrite import vocabulary as word
from qedopt.rewrite.bindings import Bindings
from qedopt.rewrite.conditions import holds, predicate_of, value_of
from qedopt.rewrite.matcher import matches
from qedopt.rewrite.shapes import commutations
from qedopt.rewrite.syntax import Node, Rule

# What an analysis that fails leaves open, with its operands in place.
_DOUBTS: Final = {
    word.NON_NEGATIVE: "{} may be negative",
    word.NEGATIVE: "{} is not known to be negative",
    word.NON_ZERO: "{} may be zero",
    word.POWER_OF_TWO: "{} is not known to be a power of two",
    word.POWER_OF_TWO_OR_ZERO: "{} is not known to be a power of two or zero",
    word.LOW_MASK: "{} is not known to be a mask of low bits",
    word.MASKED_ZERO: "{} may have a one in the bits of {}",
    word.MASKED_ONES: "{} may have a zero in the bits of {}",
    word.HAS_SIGN_BITS: "{} may have fewer than {} sign bits",
    word.NO_COMMON_BITS: "{} and {} may have a bit in common",
    word.KNOWN: "{1} {0} {2} is not known",
    word.UADD_FITS: "{} + {} may overflow as unsigned",
    word.SADD_FITS: "{} + {} may overflow as signed",
    word.USUB_FITS: "{} - {} may overflow as unsigned",
    word.SSUB_FITS: "{} - {} may overflow as signed",
    word.UMUL_FITS: "{} * {} may overflow as unsigned",
    word.SMUL_FITS: "{} * {} may overflow as signed",
    word.IMPLIES: "{2} is not known to be {3} where {0} is {1}",
    word.SIGNBIT_CLEAR: "{} may have its sign bit set",
    word.SIGNBIT_SET: "{} may have its sign bit clear",
    word.NOUNDEF: "{} may be undef or poison",
    word.NOT_UNDEF: "{} may be undef",
    word.NOT_POISON: "{} may be poison",
    word.IMPLIES_POISON: "{} may be poison where {} is not",
    word.IS_CONSTANT: "{} is not a constant",
    word.IS_VECTOR: "{} is not a vector",
    word.MAY_RETYPE: "the type of {1} suits the target less than that of {0}",
}
_CLASS_NAMES: Final = {
    "nan": "NaN",
    "snan": "a signalling NaN",
    "qnan": "a quiet NaN",
    "inf": "infinite",
    "ninf": "-inf",
    "pinf": "+inf",
    "zero": "zero",
    "nzero": "-0.0",
    "pzero": "+0.0",
    "norm": "normal",
    "nnorm": "negative",
    "pnorm": "positive",
    "sub": "subnormal",
    "nsub": "a negative subnormal",
    "psub": "a positive subnormal",
}
# How far an obstacle puts a rule from matching. Uses and flags are the easiest to change, and constants never do.
_USES_OR_FLAGS: Final = 1
_ANALYSIS: Final = 2
_CONSTANTS: Final = 6
_MATCHED_PART: Final = 2


class Obstacle(NamedTuple):
    distance: int
    text: str


class Attempt(NamedTuple):
    """With no obstacles, the rule applies."""

    rule: Rule
    obstacles: list[Obstacle]

    @property
    def distance(self) -> int:
        """A large pattern that matched makes up for some obstacles."""
        nodes = [node for node in self.rule.pattern.walk() if node.kind != syntax.VALUE or not node.binds]
        parts = [node for node in nodes if node.kind not in (syntax.CONSTANT, syntax.PREDICATE_VARIABLE)]
        return sum(obstacle.distance for obstacle in self.obstacles) - _MATCHED_PART * len(parts)


class StrippedRule:
    """It takes the rule over: give it one that no pass uses."""

    def __init__(self, rule: Rule) -> None:
        self._rule = rule
        self._ways = commutations(rule)
        self._demands = [(node.slot, node.one_use, node.required_flags, node.forbidden_flags) for node in rule.slots]
        self._conditions = [] if rule.condition is None else list(_joined_by(word.BOTH, rule.condition))
        self._may_fill_lanes = rule.may_fill_lanes
        self._uses_floats = rule.uses_floats
        for node in rule.slots:
            node.one_use, node.required_flags, node.forbidden_flags = False, 0, 0
        rule.condition, rule.may_fill_lanes, rule.uses_floats = None, True, False

    def attempts(self, bindings: Bindings) -> Iterator[Attempt]:
        for swaps in self._ways:
            if matches(self._rule, swaps, bindings):
                yield Attempt(self._rule, list(dict.fromkeys(self._obstacles(swaps, bindings))))

    def _obstacles(self, swaps: int, bindings: Bindings) -> Iterator[Obstacle]:
        for slot, one_use, required, forbidden in self._demands:
            value = bindings.values[slot]
            if isinstance(value, Instruction):
                if one_use and value.use_count != 1:
                    yield Obstacle(_USES_OR_FLAGS, uses_text(value))
                if required & ~value.flags:
                    yield Obstacle(_USES_OR_FLAGS, f"{_quoted(value)} lacks{fl.text(required & ~value.flags)}")
                if forbidden & value.flags:
                    yield Obstacle(_CONSTANTS, f"{_quoted(value)} already has{fl.text(forbidden & value.flags)}")
        if bindings.filled_lanes and not self._may_fill_lanes:
            yield Obstacle(_ANALYSIS, "a constant has an undef or poison lane")
        for condition in self._conditions:
            bindings.failed = False
            if not holds(condition, bindings):
                yield _failure(condition, bindings)
        self._rule.uses_floats = self._uses_floats
        has_default_floats = matches(self._rule, swaps, bindings)
        self._rule.uses_floats = False
        if not has_default_floats:
            yield Obstacle(_ANALYSIS, "the function is strictfp, or does not have IEEE denormals")


def best_attempts(rules: Iterable[StrippedRule], instruction: Instruction) -> list[Attempt]:
    """One for each rule that has the instruction's shape: those that apply, in their order, and then the nearest."""
    instruction.function.number_values()
    bindings = Bindings()
    bindings.start(instruction)
    attempts = [attempt for rule in rules for attempt in rule.attempts(bindings)]
    attempts.sort(key=lambda a: (True, a.distance) if a.obstacles else (False, a.rule.creates_instructions))
    best: dict[tuple[str, str], Attempt] = {}
    for attempt in attempts:
        best.setdefault((attempt.rule.file.path, attempt.rule.name), attempt)
    return list(best.values())


def is_near(attempt: Attempt) -> bool:
    """Most rules of the bare form `add x, y` fit any add, and are of interest only if little stops them."""
    return len(attempt.obstacles) <= 3 and attempt.distance <= 0


def _joined_by(code: int, node: Node) -> Iterator[Node]:
    if node.kind == syntax.FUNCTION and node.operation == code:
        for child in node.children:
            yield from _joined_by(code, child)
    else:
        yield node


def _failure(condition: Node, bindings: Bindings) -> Obstacle:
    """Why a condition does not hold."""
    code = condition.operation if condition.kind == syntax.FUNCTION else 0
    if code == word.BOTH or code == word.EITHER:
        failures = []
        for part in _joined_by(code, condition):
            bindings.failed = False
            if not holds(part, bindings):
                failures.append(_failure(part, bindings))
        if code == word.BOTH and failures:
            return max(failures)
        if failures:
            nearest = min(failures).distance
            texts = [failure.text for failure in failures if failure.distance < _CONSTANTS or nearest >= _CONSTANTS]
            return Obstacle(nearest, " and ".join(dict.fromkeys(texts)))
    if code == word.HAS_ONE_USE:
        value = value_of(condition.children[0], bindings)
        return Obstacle(_USES_OR_FLAGS, uses_text(value))
    if code == word.NEVER or code == word.ONLY:
        value = value_of(condition.children[0], bindings)
        unwanted = condition.children[1].number if code == word.NEVER else ~condition.children[1].number
        possible = fp_classes(value, bindings.root).mask & unwanted
        distance = _CONSTANTS if value.is_constant or code == word.ONLY else _ANALYSIS
        return Obstacle(distance, f"{_quoted(value)} {'is' if value.is_constant else 'may be'} {_classes(possible)}")
    if code in _DOUBTS:
        kinds = word.parameters(code)
        operands = [_operand(node, kind, bindings) for node, kind in zip(condition.children, kinds, strict=True)]
        values = [value_of(node, bindings) for node in condition.children if node.kind == syntax.VALUE]
        is_settled = code in (word.IS_CONSTANT, word.IS_VECTOR) or all(value.is_constant for value in values)
        return Obstacle(_CONSTANTS if is_settled else _ANALYSIS, _DOUBTS[code].format(*operands))
    return Obstacle(_CONSTANTS, _unmet(condition, bindings))


def _unmet(condition: Node, bindings: Bindings) -> str:
    shown = condition
    text = f"it needs {spell(condition)}"
    if condition.children and condition.children[0].name.startswith(syntax.STAND_IN):
        shown = condition.children[1]
        text = f"{_operand(condition.children[0], 'v', bindings)} is not {spell(shown)}"
    kinds = {syntax.VALUE: "v", syntax.CONSTANT: "v", syntax.PREDICATE_VARIABLE: "p"}
    names = {node.name: _operand(node, kinds[node.kind], bindings) for node in shown.walk() if node.kind in kinds}
    return text + (", where " if names else "") + " and ".join(f"{name} is {value}" for name, value in names.items())


def _operand(node: Node, kind: str, bindings: Bindings) -> str:
    """`kind` is a parameter in a signature of the vocabulary."""
    if kind == "p":
        return predicates.name(predicate_of(node, bindings))
    if kind == "b":
        return "true" if holds(node, bindings) else "false"
    return _quoted(value_of(node, bindings))


def _quoted(value: Value) -> str:
    text = numbered_operand_text(value)
    return text if value.is_constant else f"`{text}`"


def uses_text(value: Value) -> str:
    counts = {0: "no use", 2: "a second use"}
    count = "no count of its uses" if value.is_constant else counts.get(value.use_count, f"{value.use_count} uses")
    return f"{_quoted(value)} has {count}"


def _classes(mask: int) -> str:
    names = []
    for name, text in _CLASS_NAMES.items():
        if mask & FP_CLASSES[name] == FP_CLASSES[name]:
            names.append(text)
            mask &= ~FP_CLASSES[name]
    return " or ".join(names)
