"""Holds every claim of scalar evolution against runs of random loop nests."""

import math
import random
from collections import Counter

from loops.random_nests import PREDICATES, random_inputs, random_nest, run

import qedopt
from qedopt.analysis.scev import expressions as ex
from qedopt.analysis.scev.evolution import ScalarEvolution
from qedopt.domains import predicates
from qedopt.domains.bits import signed
from qedopt.ir import opcodes as op
from qedopt.ir.instruction import Instruction


class _Moment:
    """The latest values of a run, and the iteration of each loop. Poison is None."""

    def __init__(self):
        self.values = {}
        self.iterations = {}

    def evaluate(self, expression):
        """Checks the range and the flags of each part on the way."""
        if expression.is_constant:
            return expression.number
        if expression.value is not None:
            return self.values[expression.value]
        kind = expression.kind
        width = expression.operands[0].width
        operands = [self.evaluate(operand) for operand in expression.operands]
        if kind == ex.RECURRENCE:
            operands = operands[: self.iterations[expression.loop] + 1]
        if kind == ex.UMIN_SEQ and 0 in operands:
            operands = operands[: operands.index(0) + 1]
        if None in operands or (kind == ex.UDIV and operands[1] == 0):
            return None
        as_signed = [signed(operand, width) for operand in operands]
        if expression.flags & ex.NUW:
            assert self.combine(expression, operands) < 1 << width, f"{expression} wraps"
        if expression.flags & ex.NSW:
            assert -1 << width - 1 <= self.combine(expression, as_signed) < 1 << width - 1, f"{expression} wraps"
        if expression.flags == ex.NW:
            assert abs(self.combine(expression, as_signed) - as_signed[0]) < 1 << width, f"{expression} wraps"
        result = self.combine(expression, as_signed if kind in (ex.SEXT, ex.SMAX, ex.SMIN) else operands)
        return result % (1 << expression.width)

    def combine(self, expression, operands):
        if expression.kind == ex.RECURRENCE:
            iteration = self.iterations[expression.loop]
            return sum(operand * math.comb(iteration, degree) for degree, operand in enumerate(operands))
        if expression.kind == ex.UDIV:
            return operands[0] // operands[1]
        return {ex.ADD: sum, ex.MUL: math.prod, ex.UMAX: max, ex.SMAX: max}.get(expression.kind, min)(operands)


class _Claims:
    def __init__(self, function, rng, tally):
        self.tally = tally
        self.evolution = evolution = ScalarEvolution(function)
        instructions = [each for each in function.instructions if each.type.is_integer]
        rng.shuffle(instructions)
        self.expressions = {each: evolution.of(each) for each in instructions}
        self.finals = {}
        self.answers = {}
        self.compares = {each: [] for each in instructions}
        for each, expression in self.expressions.items():
            for part in expression.parts():
                evolution.never_wraps(part, True)
                evolution.never_wraps(part, False)
            self.finals[each] = evolution.after_loops(expression, evolution.loop_of(each.block))
            if each.opcode == op.ICMP:
                self.answers[each] = evolution.decide(each.predicate, *each.operands, each)
            elif expression.last_loop is not None:
                self.ask_predicates(each, [*function.arguments, *instructions], rng)

    def ask_predicates(self, point, values, rng):
        tree = self.evolution.nest.tree
        others = [each for each in values if each.type is point.type and tree.is_available_at(each, point)]
        for other in rng.sample(others, min(len(others), 2)):
            name = rng.choice(PREDICATES)
            sides = self.expressions[point], self.evolution.of(other)
            if self.evolution.is_known_predicate(name, *sides, rng.choice([None, point])):
                self.compares[point].append((name, *sides))

    def check_run(self, outcome):
        moment = _Moment()
        running = []
        for value, result in outcome.values:
            result = result if isinstance(result, int) else None
            if not isinstance(value, Instruction) or value not in self.expressions:
                moment.values[value] = result
                continue
            is_header = value.name.startswith("again")
            while running and not running[-1][0].contains(value.block):
                loop, exact = running.pop()
                if exact is not None:
                    assert moment.iterations[loop] == exact, f"the count of {loop}"
                    self.tally["counts"] += 1
            moment.values[value] = result
            if is_header:
                self.begin_iteration(self.evolution.loop_of(value.block), result, moment, running)
            self.check_value(value, result, moment)

    def begin_iteration(self, loop, is_repeat, moment, running):
        counts = self.evolution.counts(loop)
        moment.iterations[loop] = moment.iterations[loop] + 1 if is_repeat else 0
        if not is_repeat:
            running.append((loop, counts.exact and moment.evaluate(counts.exact)))
        elif counts.symbolic is not None:
            assert moment.iterations[loop] <= counts.maximum, f"the constant maximum of {loop}"
            limit = moment.evaluate(counts.symbolic)
            assert limit is None or moment.iterations[loop] <= limit, f"the symbolic maximum of {loop}"
            self.tally["maxima"] += 1

    def check_value(self, value, result, moment):
        expression = self.expressions[value]
        for form in {expression, self.finals[value]}:
            computed = moment.evaluate(form)
            if computed is not None:
                assert self.evolution.range(form).contains(computed), f"the range of {form}"
                assert computed % (1 << self.evolution.trailing_zeros(form)) == 0, f"the low bits of {form}"
            # A step that is poison spoils the closed form even of a loop that takes no step.
            assert result in (None, computed) or (computed is None and form is not expression), f"{value} is not {form}"
        self.tally["recurrences"] += expression.loop is not None
        self.tally["flags"] += expression.flags != 0
        if self.answers.get(value) is not None and result is not None:
            assert self.answers[value] == result, f"the answer of {value}"
            self.tally["answers"] += 1
        for name, left, right in self.compares[value]:
            sides = [moment.evaluate(left), moment.evaluate(right)]
            if None not in sides:
                assert predicates.holds(predicates.ICMP_BY_NAME[name], *sides, left.width), f"{left} {name} {right}"
                self.tally["predicates"] += 1


def check_nest(seed, tally, runs=8):
    rng = random.Random(seed)
    function = qedopt.parse(random_nest(seed)).function("f")
    claims = _Claims(function, rng, tally)
    cache = {}
    for arguments, patience in random_inputs(function, rng, runs):
        outcome = run(function, arguments, patience, cache)
        if outcome is not None:
            try:
                claims.check_run(outcome)
            except AssertionError as error:
                raise AssertionError(f"seed {seed}, arguments {arguments}: {error}") from error


def test_claims_agree_with_runs():
    tally = Counter()
    for seed in range(250):
        check_nest(seed, tally)
    for claim in ("counts", "maxima", "recurrences", "flags", "answers", "predicates"):
        assert tally[claim] > 200, tally
