"""Holds the implementation of each word against its contract. A new word is tested by its signature alone."""

import random

import pytest

import qedopt
from qedopt.evaluate.folding import fold_with
from qedopt.ir import constants, types
from qedopt.ir.constants import ConstantFloat, Poison
from qedopt.ir.instruction import Instruction
from qedopt.proof.rules.contracts import CONTRACTS, Analysis
from qedopt.proof.rules.expressions import Expressions
from qedopt.proof.semantics.lanes import Lane
from qedopt.proof.smt import terms as t
from qedopt.proof.smt.walk import Model
from qedopt.rewrite import syntax
from qedopt.rewrite import vocabulary as word
from qedopt.rewrite.bindings import Bindings
from qedopt.rewrite.conditions import evaluate
from qedopt.rewrite.parser import parse_rules
from qedopt.rewrite.tokens import RuleFile

# The prover calls the very functions that the matcher does for the words that give predicates.
WORDS = [code for code in word.ENTRIES if not word.gives_predicate(code) and code != word.WIDTH]
HALVES = [0, 0x8000, 1, 0x0400, 0x3C00, 0xBC00, 0x4000, 0x4200, 0x7800, 0x7BFF, 0xFBFF, 0x7C00, 0xFC00, 0x7E00, 0xFE00]
VALUES = """
define void @f(i4 %a, i4 noundef %b, half %h) {
  and i4 %a, 3
  and i4 %b, 12
  or i4 %a, 9
  or i4 %b, 1
  shl nuw i4 1, %a
  lshr i4 -1, %b
  ashr i4 %a, 2
  xor i4 %b, -1
  add nuw i4 %b, 5
  icmp ult i4 %b, 3
  icmp ult i4 %b, 9
  icmp sgt i4 %b, 4
  icmp eq i4 %a, %b
  %size = call half @llvm.fabs.f16(half %h)
  fneg half %size
  fmul nnan half %h, %h
  sitofp i4 %a to half
  ret void
}"""


def rule_about(code, is_float):
    """The first node of its condition that is this word, in a rule whose pattern only binds the names."""
    arguments, parts = [], ["icmp eq z, Cz"]
    for index, letter in enumerate(word.parameters(code)):
        name = {"p": f"P{index}", "v": f"v{index}"}.get(letter[0], f"C{index}")
        compare = "fcmp" if letter == "vF" or (is_float and letter in ("p", "vC")) else "icmp"
        parts.append(f"{compare} {name if letter == 'p' else 'ult'} {f'w{index}' if letter == 'p' else name}, u{index}")
        arguments.append({"k": "nan|nzero|pinf", "b": f"(C{index} u< 8)"}.get(letter, name))
    name, signature = word.ENTRIES[code]
    call = f"({f' {name} '.join(arguments)})" if name in word.PRECEDENCE else f"{name}({', '.join(arguments)})"
    pattern = parts[0]
    for part in parts[1:]:
        pattern = f"sub ({pattern}), ({part})"
    condition = (call if arguments else name) + ("" if signature[0] == "b" else " == Cz")
    (rule,) = parse_rules(RuleFile("t.rules", f"{pattern} => true if {condition}".encode()))
    return rule, next(node for node in rule.condition.walk() if node.kind == syntax.FUNCTION and node.operation == code)


def any_constant(type, generator):
    if type.is_floating:
        return constants.floating(type, generator.choice(HALVES))
    return constants.integer(type, generator.choice((0, 1, -1, 1 << (type.width - 1), *range(16))))


def lane_at(value, inputs):
    def run(value):
        is_computed = isinstance(value, Instruction)
        return fold_with(value, [run(part) for part in value.operands]) if is_computed else inputs.get(value, value)

    result = run(value)
    if isinstance(result, Poison):
        return Lane(t.constant(0, value.type.width), t.TRUE)
    return Lane(t.constant(result.bits if isinstance(result, ConstantFloat) else result.value, value.type.width))


def cases():
    for code in WORDS:
        only_floats = code == word.INCLUDES
        for is_float in (False, True) if code == word.KNOWN else (only_floats,):
            yield pytest.param(code, is_float, id=word.ENTRIES[code][0] + ("-fp" if is_float else ""))


@pytest.mark.parametrize(("code", "is_float"), list(cases()))
def test_a_word_keeps_its_contract(code, is_float):
    generator = random.Random(code)
    rule, node = rule_about(code, is_float)
    function = qedopt.parse(VALUES).function("f")
    pool = [*function.arguments, *function.instructions]
    is_analysis = isinstance(CONTRACTS.get(code), Analysis)
    answers = set()
    for _ in range(300 if is_analysis else 120):
        widths = (4,) if is_analysis else (1, 4, 4, 5, 70)
        typing = {
            type: type.fixed or (types.HALF if type.kinds == syntax.FLOATS else types.integer(generator.choice(widths)))
            for type in rule.types
        }
        typing |= {type: types.integer(4) for type in rule.types if typing[type].width < type.min_width}
        bindings = Bindings()
        bindings.start(function.entry.terminator)
        bindings.make_room(len(rule.slots))
        variables = {}
        for slot in rule.slots:
            type = typing[slot.type]
            value = any_constant(type, generator)
            if slot.kind == syntax.VALUE and is_analysis and generator.random() < 0.5:
                value = generator.choice([each for each in pool if each.type is type])
            bindings.values[slot.slot] = value
            if slot.kind == syntax.CONSTANT:
                variables[t.variable(slot.name, type.width)] = value.value
            if slot.predicate is not None and slot.predicate.binds:
                options = list(Expressions(rule, typing, None).predicate(slot.predicate))
                place = variables[t.variable(slot.predicate.name, 4)] = generator.randrange(len(options))
                bindings.predicates[slot.slot] = options[place]
        answer = evaluate(node, bindings)
        answers.add(answer)
        for _ in range(12 * answer if is_analysis else 1):
            inputs = {argument: any_constant(argument.type, generator) for argument in function.arguments}
            if generator.random() < 0.2:
                inputs[function.arguments[0]] = constants.poison(types.integer(4))
            values = bindings.values
            expressions = Expressions(rule, typing, lambda part: [lane_at(values[part.slot], inputs)])  # noqa: B023
            promised = expressions.number(node)
            model = Model(variables)
            assert model.holds(expressions.failure) == bindings.failed
            assert bindings.failed or model.value(promised) == answer, [str(value) for value in values]
    assert len(answers) > 1 or CONTRACTS.get(code) is CONTRACTS[word.IS_VECTOR]
