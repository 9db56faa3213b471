"""One lane of a rule at one typing, as a formula that has a model just if the rule is wrong there.

The old code may make its choices (a freeze, a NaN's sign, an nsz zero) to suit the new, but only in instructions
that it owns: those that nothing else uses. The others stay in the function, where their choices can be seen.

An operand that may be undef is a set of values. The worst set is the one that has just what the new code saw at
each of its uses, so each of those uses gets a variable, and each use in the old code picks among them.

What an instruction chose is the same at all its uses, so undef cannot stand for it. That takes two uses to see, and
is a formula of its own: `Assumptions.second_use`. It keeps to the inputs on which the instructions that choose have
the same operands at both uses. On the others they are taken to choose anew.
"""

from __future__ import annotations

import itertools
from collections import Counter
from collections.abc import Callable, Hashable
from typing import Final, NamedTuple

from qedopt.evaluate.choices import NAN, ZERO_SIGN
from qedopt.ir import flags as fl
from qedopt.ir import intrinsics
from qedopt.ir import opcodes as op
from qedopt.ir.attributes import FP_CLASSES
from qedopt.proof.rules import contracts
from qedopt.proof.rules.expressions import Expressions, never_undef, width_of
from qedopt.proof.rules.typings import Typing, may_be_fast
from qedopt.proof.semantics.lanes import (
    NO_PROVENANCE,
    PROVENANCE_WIDTH,
    Choices,
    Lane,
    UnsupportedError,
    choose_lane,
    refines,
)
from qedopt.proof.semantics.operations import Meaning, meaning
from qedopt.proof.smt import terms as t
from qedopt.proof.smt.floats import well_encoded
from qedopt.proof.smt.table import Term
from qedopt.proof.smt.walk import substitute
from qedopt.rewrite import syntax
from qedopt.rewrite.operations import may_choose
from qedopt.rewrite.syntax import Node, Rule

# They permit rewrites and define no values.
PERMISSIONS: Final = fl.REASSOC | fl.ARCP | fl.CONTRACT | fl.AFN
NEW_POISON: Final = "the result is poison where the pattern is not"
_MOST_READINGS: Final = 32
# Names can make a short rule stand for a tree of any size.
_MOST_READS: Final = 1000
# They choose nothing but the sign of an nsz zero.
_KEEP_BITS: Final = (op.FNEG, op.SELECT, intrinsics.FABS, intrinsics.COPYSIGN)


class Assumptions(NamedTuple):
    loose_nsz: bool = False
    # Take every matched instruction that the result does not reuse to be `oneuse`.
    no_other_uses: bool = False
    undef_operands: bool = True
    # Ask only whether two uses of the result may differ where those of the pattern may not.
    second_use: bool = False


def bits_of(mask: int) -> list[int]:
    return [1 << place for place in range(mask.bit_length()) if mask >> place & 1]


def allowed_flags(node: Node, typing: Typing) -> int:
    allowed = fl.allowed(op.CALL if node.operation >= intrinsics.FIRST else node.operation)
    return allowed if may_be_fast(node, typing[node.type]) else allowed & ~fl.FAST


def owned_operations(rule: Rule, no_other_uses: bool) -> list[Node]:
    """The root, and the matched instructions that die with it."""
    kept = {node.slot for node in rule.result.walk() + rule.pattern.walk() if node.kind == syntax.VALUE}
    owned = [rule.pattern]
    for node in owned:
        inner = [child for child in node.children if child.kind == syntax.OPERATION and child.slot not in kept]
        owned += [child for child in inner if child.one_use or no_other_uses]
    return owned


def reads_of(rule: Rule, node: Node) -> list[Node]:
    """Its operands and constants, from left to right, with names written out. Raises UnsupportedError for too many."""
    found: list[Node] = []
    waiting = [node]
    while waiting:
        node = waiting.pop()
        node = rule.slots[node.slot] if node.kind == syntax.VALUE else node
        if node.kind == syntax.OPERATION:
            waiting += reversed(list(node.children))
        else:
            found.append(node)
        if len(found) > _MOST_READS:
            raise UnsupportedError(f"with its names written out, it reads more than {_MOST_READS} operands")
    return found


class _Choices(Choices):
    """Those of one instruction, named so that they are the same at every typing."""

    def __init__(self, encoding: Encoding, name: Hashable, is_bound: Callable[[str], bool]) -> None:
        super().__init__(name)
        self._encoding = encoding
        self._is_bound = is_bound
        self._made: Counter[str] = Counter()
        self._last: dict[str, Term] = {}

    def pick(self, kind: str, width: int, place: Hashable = None) -> Term:
        self._made[kind] += 1
        name = (kind, self.side, self._made[kind])
        if not self._is_bound(kind):
            # Two looks may pick among NaNs in different orders, which must not make them differ.
            return t.FALSE if kind == NAN and self._encoding.assumptions.second_use else t.variable(name, width)
        variable = self._encoding.bind(name, width)
        self._last[kind] = variable
        return variable

    def signs(self) -> list[Term]:
        """An operation picks the sign of its NaN, or of its zero, last."""
        return [self._last[kind] for kind in (NAN, ZERO_SIGN) if kind in self._last]

    def approximate(self, reason: str, condition: Term = t.TRUE) -> None:
        if condition is not t.FALSE:
            self._encoding.approximation = reason


class Encoding:
    """The rule is wrong if, whatever `bound` is, `applies` holds, the old code is defined, and a fault shows."""

    def __init__(self, rule: Rule, typing: Typing, assumptions: Assumptions) -> None:
        # Refuses a rule that is too large to write out.
        for part in (rule.pattern, rule.result):
            reads_of(rule, part)
        self.rule = rule
        self.typing = typing
        self.assumptions = assumptions
        self.expressions = Expressions(rule, typing, self.readings)
        self.bound: dict[Term, None] = {}
        # The bound variables that choose the sign of a zero or of a NaN.
        self.signs: set[Term] = set()
        # Why a model may be no counterexample.
        self.approximation = ""
        self.old_undefined = t.FALSE
        self.new_undefined = t.FALSE
        self.invented_permission = t.FALSE
        nodes = rule.pattern.walk() + rule.result.walk()
        operations = {node.operation for node in nodes if node.kind == syntax.OPERATION}
        # An assumed sign must not reach an integer.
        self._is_loose = assumptions.loose_nsz and op.BITCAST not in operations
        self._owned = owned_operations(rule, assumptions.no_other_uses)
        self._frozen: dict[Node, Lane] = {}
        self._taken: Counter[int] = Counter()
        self._uses = 0
        self._named = {part for node in rule.slots if node.alias or _is_inner_freeze(node) for part in node.walk()}
        looks = self._looks_needed() if assumptions.undef_operands else 1
        looks = 2 if assumptions.second_use else looks
        # The operands of each matched instruction that may choose, one look after the other.
        self._seen: dict[Node, list[Lane]] = {}
        # What each operand may be: more than one value, if it is undef.
        self.values = self._operand_values(looks if assumptions.undef_operands else 0)
        # For a second use, each look has one value of each operand, which the old code tries first.
        self._look = 0
        self.new: list[Lane] = []
        self.old: list[Lane] = []
        for look in range(looks):
            self._look = look if assumptions.second_use else 0
            self.new.append(self._new(rule.result))
            self.old.append(self._old(rule.pattern))
        self.needs_second_use = assumptions.undef_operands and looks == 1 and self._may_vary_a_choice()
        self._scope = self._varies_alone() if assumptions.second_use else t.TRUE
        condition = t.TRUE if rule.condition is None else self.expressions.holds(rule.condition)
        self.applies = t.and_(condition, t.not_(self.expressions.failure))

    @property
    def faults(self) -> dict[str, Term]:
        """By their messages, in the order in which to blame them."""
        pairs = list(zip(self.old, self.new, strict=True))
        poison = [t.and_(t.not_(old.poison), new.poison) for old, new in pairs]
        differs = [t.and_(t.not_(old.poison), t.ne(old.bits, new.bits)) for old, new in pairs]
        faults = {
            "the result has undefined behaviour where the pattern has none": self.new_undefined,
            NEW_POISON: t.or_(*poison),
            "the values differ": t.or_(*differs),
            "the result has a fast-math flag that no matched instruction has": self.invented_permission,
        }
        if self.typing[self.rule.pattern.type].is_pointer:
            faults["the pointers may reach different objects"] = t.not_(t.and_(*[refines(*pair) for pair in pairs]))
        return faults

    @property
    def premise(self) -> Term:
        return t.and_(self.applies, t.not_(self.old_undefined), self._scope)

    @property
    def wrong(self) -> Term:
        return t.and_(self.premise, t.or_(*self.faults.values()))

    @property
    def applies_without_poison(self) -> Term:
        """Poison satisfies any analysis, even two that contradict each other."""
        return t.and_(self.applies, *[t.not_(values[0].poison) for values in self.values.values()])

    def bind(self, name: Hashable, width: int) -> Term:
        variable = t.variable(("bound", name), width)
        self.bound[variable] = None
        return variable

    def matched_flags(self, node: Node) -> dict[int, Term]:
        """Those that the pattern does not mention are symbolic."""
        return {
            bit: t.TRUE if bit & node.required_flags else t.variable(("flag", node.slot, bit), t.BOOLEAN)
            for bit in bits_of(allowed_flags(node, self.typing) & ~node.forbidden_flags)
        }

    def given_flags(self, node: Node) -> dict[int, Term]:
        flags: dict[int, Term] = {}
        for term in node.flag_terms:
            condition = t.TRUE if term.condition is None else self.expressions.holds(term.condition)
            sources = [self.matched_flags(self.rule.slots[slot]) for slot in term.slots]
            for bit in bits_of(term.mask & allowed_flags(node, self.typing)):
                given = t.and_(condition, *[source.get(bit, t.FALSE) for source in sources])
                flags[bit] = t.or_(flags.get(bit, t.FALSE), given)
        return flags

    def readings(self, node: Node) -> list[Lane]:
        """What an analysis may find a value of the pattern to be."""
        node = self._named_by(node)
        if node.kind == syntax.VALUE:
            return self.values[node.slot]
        if node.kind != syntax.OPERATION:
            return [self._constant(node, False)]
        if node.operation == op.FREEZE and node not in self._owned:
            return [self._kept(node)]
        choices = ("seen", node.slot) if node in self._owned else node.slot
        rows = itertools.islice(itertools.product(*map(self.readings, node.children)), _MOST_READINGS)
        return [self._matched(node, list(row), _Choices(self, choices, lambda kind: False)).lane for row in rows]

    def _named_by(self, node: Node) -> Node:
        return self.rule.slots[node.slot] if node.kind == syntax.VALUE else node

    def _looks_needed(self) -> int:
        """A frozen value is the same at all its uses, which it takes two uses to check."""
        freezes = [node for node in self._owned if node.operation == op.FREEZE]
        if not freezes or not self._varying(self.rule.result):
            return self._looks_at_choices()
        if self.rule.pattern in freezes:
            return 2
        # Two uses would not settle this. Giving up the choice is safe, but may make a right rule look wrong.
        self._owned = [node for node in self._owned if not any(node in freeze.walk() for freeze in freezes)]
        self.approximation = "a freeze that has one use is taken to have others"
        return self._looks_at_choices()

    def _looks_at_choices(self) -> int:
        """With a literal undef in the result, and none in the pattern, the second use is looked at in full."""
        if not any(map(_is_undef, self.rule.result.walk())) or any(map(_is_undef, self.rule.slots)):
            return 1
        return 2 if any(may_choose(node.operation) for node in self._owned) else 1

    def _chooses(self, node: Node) -> bool:
        """A freeze is dealt with apart."""
        if node.operation == op.SELECT:
            return self.typing[node.type].is_floating
        return node.operation != op.FREEZE and may_choose(node.operation)

    def _may_vary_a_choice(self) -> bool:
        """Not if all that the result reads is an operand of an instruction that chooses."""
        tied = never_undef(self.rule)
        tied.update(child.slot for node in self._seen if node.operation not in _KEEP_BITS for child in node.children)
        is_free = any(node.slot not in tied or _is_undef(node) for node in self._varying(self.rule.result))
        return is_free and not self._seen.keys().isdisjoint(self._owned)

    def _varies_alone(self) -> Term:
        """Do the two uses of the result differ, while no instruction of the pattern has cause to choose anew?"""
        alike = []
        for node, operands in self._seen.items():
            first, second = operands[: len(operands) // 2], operands[len(operands) // 2 :]
            is_open = self.matched_flags(node).get(fl.NSZ, t.FALSE) if node.operation in _KEEP_BITS else t.TRUE
            alike += [t.implies(is_open, t.eq(then.bits, now.bits)) for then, now in zip(first, second, strict=True)]
        scope = t.and_(t.ne(self.new[0].bits, self.new[1].bits), *alike)
        return substitute(scope, {each: t.constant(0, each.width) if each.width else t.FALSE for each in self.bound})

    def _varying(self, node: Node) -> set[Node]:
        """The operands, and the literal undefs, that may make this differ from one use to the next."""
        node = self._named_by(node)
        if node.kind == syntax.OPERATION:
            return set() if node.operation == op.FREEZE else set().union(*map(self._varying, node.children))
        return {node} if node.kind == syntax.VALUE or _is_undef(node) else set()

    def _operand_values(self, looks: int) -> dict[int, list[Lane]]:
        uses: Counter[int] = Counter()
        freezes: set[Node] = set()

        def count(node: Node) -> None:
            node = self._named_by(node)
            uses[node.slot] += node.kind == syntax.VALUE
            if node.kind == syntax.OPERATION and node not in freezes:
                freezes.update([node] if node.operation == op.FREEZE else [])
                for child in node.children:
                    count(child)

        for _ in range(looks):
            count(self.rule.result)
            for node in self.rule.slots:
                if node.operation == op.FREEZE and node not in self._owned:
                    count(node)
        for slot in never_undef(self.rule):
            uses[slot] = 1
        if self.assumptions.second_use:
            uses = Counter({slot: min(count, looks) for slot, count in uses.items()})
        leaves = [node for node in self.rule.slots if node.kind == syntax.VALUE]
        return {node.slot: [self._operand(node, use) for use in range(max(1, uses[node.slot]))] for node in leaves}

    def _operand(self, node: Node, use: int) -> Lane:
        """A set with poison in it is as good as poison, so all its values share one bit for that."""
        type = self.typing[node.type]
        provenance = t.variable((node.name, use, "object"), PROVENANCE_WIDTH) if type.is_pointer else NO_PROVENANCE
        bits = t.variable((node.name, use), width_of(type))
        # LLVM promises nothing for the x87's invalid encodings: `fmul x, 1.0` would not be x.
        bits = bits if type.format is None else well_encoded(type.format, bits)
        return Lane(bits, t.variable((node.name, "poison"), 0), provenance)

    def _constant(self, node: Node, is_bound: bool) -> Lane:
        if not _is_undef(node):
            return self.expressions.lane(node)
        self._uses += 1
        name = ("undef", self._uses)
        width = width_of(self.typing[node.type])
        return Lane(self.bind(name, width) if is_bound else t.variable(name, width))

    def _old(self, node: Node) -> Lane:
        node = self._named_by(node)
        if node.kind == syntax.VALUE:
            others = list(self.values[node.slot])
            lane = others.pop(self._look % len(others))
            for other in others:
                self._uses += 1
                lane = choose_lane(self.bind(("use", self._uses), t.BOOLEAN), other, lane)
            return lane
        if node.kind != syntax.OPERATION:
            return self._constant(node, True)
        if node.operation == op.FREEZE and node not in self._owned:
            return self._kept(node)
        if node in self._frozen:
            return self._frozen[node]
        choices = self._choices(node)
        operands = [self._old(child) for child in node.children]
        if self._chooses(node):
            self._seen.setdefault(node, []).extend(operands)
        result = self._matched(node, operands, choices)
        self.signs.update(choices.signs())
        self.old_undefined = t.or_(self.old_undefined, result.undefined)
        return self._remembered(node, result.lane)

    def _kept(self, node: Node) -> Lane:
        """A matched instruction that stays, as a use in the new code sees it."""
        if node in self._frozen:
            return self._frozen[node]
        result = self._matched(node, [self._new(child) for child in node.children], self._choices(node))
        self.old_undefined = t.or_(self.old_undefined, result.undefined)
        return self._remembered(node, result.lane)

    def _new(self, node: Node) -> Lane:
        node = self._named_by(node)
        if node.kind == syntax.VALUE:
            values = self.values[node.slot]
            self._taken[node.slot] += 1
            return values[(self._look if self.assumptions.second_use else self._taken[node.slot]) % len(values)]
        if node.kind != syntax.OPERATION:
            return self._constant(node, False)
        if node.binds or node in self._frozen:
            return self._kept(node)
        flags = self.given_flags(node)
        for bit in bits_of(PERMISSIONS):
            if bit in flags:
                sources = [self.matched_flags(old) for old in self.rule.slots if old.kind == syntax.OPERATION]
                invented = t.and_(flags[bit], *[t.not_(source.get(bit, t.FALSE)) for source in sources])
                self.invented_permission = t.or_(self.invented_permission, invented)
        result = self._apply(node, [self._new(child) for child in node.children], flags, self._choices(node))
        self.new_undefined = t.or_(self.new_undefined, result.undefined)
        return self._remembered(node, result.lane)

    def _remembered(self, node: Node, lane: Lane) -> Lane:
        if node.operation == op.FREEZE:
            self._frozen[node] = lane
        return lane

    def _choices(self, node: Node) -> _Choices:
        name = node.slot if node.binds else ("new", self.rule.result.walk().index(node))
        return _Choices(self, name, lambda kind: node in self._owned or (kind == ZERO_SIGN and self._is_loose))

    def _matched(self, node: Node, operands: list[Lane], choices: Choices) -> Meaning:
        result = self._apply(node, operands, self.matched_flags(node), choices)
        if node.operation < intrinsics.FIRST or node not in self._named:
            return result
        # A call keeps its attributes, such as `range`, when it is reused or frozen.
        return Meaning([result.lane.poisoned(t.variable(("attribute", node.slot), t.BOOLEAN))], result.undefined)

    def _apply(self, node: Node, operands: list[Lane], flags: dict[int, Term], choices: Choices) -> Meaning:
        types = [self.typing[child.type] for child in node.children]
        flags = {bit: present for bit, present in flags.items() if not bit & PERMISSIONS}
        if node.predicate is None:
            result = meaning(node.operation, self.typing[node.type], types, operands, choices, flags)
            return Meaning(result.fields, t.or_(result.undefined, _has_invalid_immediate(node.operation, operands)))
        predicate = self.expressions.predicate(node.predicate)
        any_one = meaning(node.operation, self.typing[node.type], types, operands, choices, flags, min(predicate))
        holds = contracts.compare(predicate, types[0], operands[0].bits, operands[1].bits)
        return Meaning([Lane(t.bit(holds), any_one.lane.poison)])


def _has_invalid_immediate(operation: int, operands: list[Lane]) -> Term:
    """Such a call is not valid IR, so a pattern never matches one and a result must not make one."""
    immediate = operands[-1].bits
    if operation == intrinsics.IS_FPCLASS:
        most = FP_CLASSES["all"]
    elif intrinsics.SMUL_FIX <= operation <= intrinsics.UDIV_FIX_SAT:
        most = operands[0].bits.width - intrinsics.stem(operation).startswith("s")
    else:
        return t.FALSE
    return t.ult(t.constant(most, immediate.width), immediate)


def _is_inner_freeze(node: Node) -> bool:
    return node.kind == syntax.OPERATION and node.operation == op.FREEZE and node.slot > 0


def _is_undef(node: Node) -> bool:
    return node.kind == syntax.KEYWORD and node.name == "undef"
