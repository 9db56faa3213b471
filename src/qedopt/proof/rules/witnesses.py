"""Makes functions that a rule's pattern may match. A solver picks the constants, and chance the rest.

An operand that an analysis asks about is given some of what is known of its value in the solver's model. Nothing
here is trusted: the caller runs the real matcher on each function.
"""

from __future__ import annotations

import random
from collections.abc import Iterator
from typing import Final, NamedTuple

from qedopt.domains import predicates
from qedopt.domains.bits import signed
from qedopt.ir import attributes, constants, intrinsics, types
from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir.builder import Builder
from qedopt.ir.function import Function
from qedopt.ir.instruction import Instruction
from qedopt.ir.types import Type
from qedopt.ir.values import Value
from qedopt.proof.rules.counterexamples import flags_in, predicate_in
from qedopt.proof.rules.encoding import Assumptions, Encoding
from qedopt.proof.rules.expressions import analysis_of
from qedopt.proof.rules.typings import Typing, nodes_of, typings_of
from qedopt.proof.semantics.lanes import UnsupportedError
from qedopt.proof.smt import floats as f
from qedopt.proof.smt import terms as t
from qedopt.proof.smt.answers import Deadline
from qedopt.proof.smt.solver import solve_boxed
from qedopt.proof.smt.table import Term
from qedopt.proof.smt.walk import Model, subterms
from qedopt.reader.modules import ModuleReader
from qedopt.rewrite import syntax, vocabulary
from qedopt.rewrite.syntax import Node, Rule
from qedopt.softfloat import text as decimal
from qedopt.softfloat.formats import Rounding

_USUAL: Final = (types.integer(8), types.integer(16), types.I32, types.I64, types.FLOAT, types.DOUBLE, types.PTR)
_FLOATS: Final = "3.0 -5.0 4.0 0.25 1.5 7.0 1.0 -1.0 0.0 -0.0 inf -inf nan".split()
_CLASSES: Final = [name for name, mask in attributes.FP_CLASSES.items() if mask.bit_count() == 1]
_TRIES_PER_MODEL: Final = 4
_SOLVER_SECONDS: Final = 2.0


class Witness(NamedTuple):
    function: Function
    root: Instruction


def witnesses(rule: Rule, varied: bool = False) -> Iterator[Witness]:
    """The same ones on each run, and no end of them unless the rule never applies. The first are the plainest.

    If `varied`, operands are also constants, each other, or inverted, which is what other rules may look for.
    """
    generator = random.Random(0)
    typings = sorted(typings_of(rule), key=_unusualness)
    asks = any(map(analysis_of, nodes_of(rule)))
    made = 0
    while typings:
        typing = typings[min(int(generator.expovariate(0.3)), len(typings) - 1) if made > 1 else 0]
        try:
            encoding = Encoding(rule, typing, Assumptions(undef_operands=False))
        except UnsupportedError:
            return
        model = _model(encoding, generator, made == 0)
        if model is None:
            typings.remove(typing)
            continue
        for _ in range(_TRIES_PER_MODEL if asks else 2 if varied else 1):
            yield _Maker(encoding, model, generator, made == 0, varied).make()
            made += 1


def _unusualness(typing: Typing) -> tuple[int, int]:
    free = [lane for type, lane in typing.items() if type.fixed is None]
    return sum(lane not in _USUAL for lane in free), sum(abs(lane.width - 8) for lane in free)


def _model(encoding: Encoding, generator: random.Random, is_plain: bool) -> Model | None:
    """One in which the condition holds, with as many values as possible left to chance."""
    rule = encoding.rule
    wishes: dict[Term, int] = {}
    for node in rule.slots:
        if node.kind == syntax.OPERATION:
            flags = [flag for flag in encoding.matched_flags(node).values() if flag is not t.TRUE]
            wishes |= {flag: int(not is_plain and generator.random() < 0.2) for flag in flags}
            if node.predicate is not None and node.predicate.binds:
                wishes[t.variable(node.predicate.name, 4)] = generator.randrange(
                    16 if node.operation == op.FCMP else 10
                )
        elif node.kind in (syntax.VALUE, syntax.CONSTANT):
            bits = encoding.readings(node)[0].bits
            if bits.op == "variable":
                wishes[bits] = _number(encoding.typing[node.type], generator, is_plain) % (1 << bits.width)
    wanted = encoding.applies_without_poison
    if Model(wishes).holds(wanted):
        return Model(wishes)
    present = set(subterms([wanted]))
    pins = [t.eq(term, t.constant(value, term.width)) for term, value in wishes.items() if term in present]
    # Other rules take 0, 1 and -1 first.
    numbers = [term for term in wishes if term in present and term.width > 2]
    pins += [t.ult(t.constant(2, term.width), t.plus(term, 1)) for term in numbers]
    while True:
        pins = generator.sample(pins, len(pins) * 2 // 3)
        answer = solve_boxed(t.and_(wanted, *pins), Deadline(_SOLVER_SECONDS))
        if answer.is_sat:
            return Model(wishes | answer.model.variables)
        if not pins:
            return None


def _number(type: Type, generator: random.Random, is_plain: bool) -> int:
    if type.format is not None:
        text = generator.choice(_FLOATS[:2] if is_plain else _FLOATS)
        return decimal.parse(type.format, text, Rounding.NEAREST_EVEN)[0]
    small = generator.randrange(2, 8)
    if is_plain or type.is_pointer:
        return small
    power = 1 << generator.randrange(type.width)
    top = 1 << (type.width - 1)
    corner = generator.choice((0, 1, -1, top, top - 1))
    return generator.choice((small, small, -small, power, power - 1, -power, generator.getrandbits(type.width), corner))


def _asked_about(rule: Rule) -> set[Node]:
    """The operands that an analysis may look at."""
    named = [child for node in nodes_of(rule) if analysis_of(node) for child in node.children]
    found = [rule.slots[node.slot] for node in named if node.kind == syntax.VALUE]
    for node in found:
        found += [rule.slots[child.slot] for child in node.children]
    return {node for node in found if node.kind == syntax.VALUE}


class _Maker:
    def __init__(
        self, encoding: Encoding, model: Model, generator: random.Random, is_plain: bool, varied: bool
    ) -> None:
        self._encoding = encoding
        self._model = model
        self._random = generator
        self._is_plain = is_plain
        self._varied = varied and not is_plain
        self._rule = encoding.rule
        self._asked = _asked_about(self._rule)
        self._words = {node.operation for node in nodes_of(self._rule) if node.kind == syntax.FUNCTION}
        self._is_vector = self._sometimes(0.5 if vocabulary.IS_VECTOR in self._words else 0.1)
        self._values: dict[int, Value] = {}

    def make(self) -> Witness:
        leaves = [node for node in self._rule.slots if node.kind == syntax.VALUE]
        parameters = [f"{self._type(node)}{self._attributes(node)} %{node.name}" for node in leaves]
        parameters += [f"{self._shaped(_USUAL[0])} noundef %Shared"] if vocabulary.IMPLIES in self._words else []
        inner = [node for node in self._rule.slots[1:] if node.kind == syntax.OPERATION and not node.one_use]
        used = [node for node in inner if self._sometimes(0.3)]
        parameters += ["ptr %Out"] if used else []
        result = self._type(self._rule.pattern)
        layout = 'target datalayout = "n8:16:32:64"\n' if self._sometimes(0.2) else ""
        text = f"{layout}define {result} @f({', '.join(parameters)}) {{\n  ret {result} poison\n}}\n"
        reader = ModuleReader(text.encode(), "<witness>")
        reader.read_top_level()
        reader.read_bodies()
        function = reader.module.function("f")
        builder = Builder(function.entry.terminator)
        for node in leaves:
            self._values[node.slot] = self._operand(node, function, builder)
        root = self._build(self._rule.pattern, builder)
        assert isinstance(root, Instruction)
        for node in used:
            builder.store(self._values[node.slot], function.value("Out"), 0, fl.VOLATILE)
        function.entry.terminator.set_operand(0, root)
        return Witness(function, root)

    def _sometimes(self, chance: float) -> bool:
        return not self._is_plain and self._random.random() < chance

    def _shaped(self, lane: Type) -> Type:
        return types.vector(lane, 2) if self._is_vector else lane

    def _type(self, node: Node) -> Type:
        lane = self._encoding.typing[node.type]
        return lane if node.type.is_scalar else self._shaped(lane)

    def _bits(self, node: Node) -> int:
        return self._model.value(self._encoding.readings(node)[0].bits)

    def _constant(self, node: Node) -> Value:
        type = self._type(node)
        if node.kind == syntax.KEYWORD and node.name != "null":
            return constants.undef(type) if node.name == "undef" else constants.poison(type)
        if type.is_pointer:
            return constants.zero(type)
        return (constants.floating if type.is_floating else constants.integer)(type, self._bits(node))

    def _attributes(self, node: Node) -> str:
        if node not in self._asked:
            return " noundef" if self._sometimes(0.5) else ""
        lane = self._encoding.typing[node.type]
        bits = self._bits(node)
        if self._is_plain or self._sometimes(0.3):
            return "" if self._sometimes(0.5) else " noundef"
        if lane.is_pointer:
            return " noundef nonnull" if bits else " noundef"
        if lane.format is not None:
            number = t.constant(bits, lane.width)
            others = [n for n in _CLASSES if f.in_classes(lane.format, number, attributes.FP_CLASSES[n]) is t.FALSE]
            chance = self._random.choice((0.7, 0.9, 1.0))
            others = [name for name in others if self._sometimes(chance)]
            return f" noundef nofpclass({' '.join(others)})" if others else " noundef"
        size = 1 << lane.width
        low = self._random.choice((bits, bits, bits - 1, 0, 1, size // 2, ~bits))
        high = self._random.choice((bits + 1, bits + 1, bits + 2, 0, size // 2))
        if (bits - low) % size >= (high - low) % size:
            return " noundef"
        return f" noundef range({lane} {signed(low % size, lane.width)}, {signed(high % size, lane.width)})"

    def _operand(self, node: Node, function: Function, builder: Builder) -> Value:
        value = function.value(node.name)
        type = value.type
        if node in self._asked and self._sometimes(0.6):
            return self._telling(node, function, builder)
        if not self._varied or self._sometimes(0.6):
            return value
        options = [self._constant(node), *[other for other in self._values.values() if other.type is type]]
        if self._sometimes(0.6) or type.is_pointer:
            return self._random.choice(options)
        if type.is_floating:
            return builder.unary(op.FNEG, value)
        return builder.invert(value) if self._sometimes(0.7) else builder.binary(op.SUB, constants.zero(type), value)

    def _telling(self, node: Node, function: Function, builder: Builder) -> Value:
        """An operand that shows analyses something which attributes cannot."""
        value = function.value(node.name)
        type = value.type
        if type.is_pointer or self._sometimes(0.4 if vocabulary.IS_CONSTANT in self._words else 0.05):
            return self._constant(node)
        if type.is_floating:
            size = builder.intrinsic(intrinsics.FABS, type, [value])
            return builder.unary(op.FNEG, size) if self._bits(node) >> (type.width - 1) else size
        earlier = [other for other in self._values.values() if other.type is type]
        if earlier and vocabulary.IMPLIES_POISON in self._words and self._sometimes(0.7):
            return builder.binary(op.XOR, self._random.choice(earlier), value)
        if type.width == 1 and vocabulary.IMPLIES in self._words:
            shared = function.value("Shared")
            limit = constants.integer(shared.type, self._random.randrange(2, 99))
            return builder.compare(self._random.choice((predicates.ULT, predicates.UGT)), shared, limit)
        if {vocabulary.POWER_OF_TWO, vocabulary.POWER_OF_TWO_OR_ZERO} & self._words and self._sometimes(0.7):
            power = builder.binary(op.SHL, constants.integer(type, 1), value, fl.NUW)
            return builder.intrinsic(intrinsics.BITREVERSE, type, [power]) if self._sometimes(0.5) else power
        if vocabulary.LOW_MASK in self._words and self._sometimes(0.7):
            return builder.binary(op.LSHR, constants.integer(type, -1), value)
        opcode = self._random.choice((op.AND, op.AND, op.OR))
        masked = builder.binary(opcode, value, self._constant(node))
        # A select keeps what is known, and hides the mask from the rules that look for one.
        hidden = self._sometimes(0.3)
        return (
            builder.select(builder.compare(predicates.EQ, value, masked), self._constant(node), masked)
            if hidden
            else masked
        )

    def _build(self, node: Node, builder: Builder) -> Value:
        if node.kind == syntax.VALUE:
            return self._values[node.slot]
        if node.kind != syntax.OPERATION:
            return self._constant(node)
        operands = [self._build(child, builder) for child in node.children]
        flags = flags_in(self._model, self._encoding.matched_flags(node))
        if node.operation >= intrinsics.FIRST:
            made = builder.intrinsic(node.operation, self._type(node), operands, flags)
        else:
            made = builder.insert(Instruction(node.operation, self._type(node), operands, flags))
        if node.predicate is not None:
            made.predicate = predicate_in(self._model, self._encoding, node.predicate)
        self._values[node.slot] = made
        return made
