"""Proves the rules that need reassoc, arcp, contract or afn, over the real numbers.

Inputs are finite, and a zero has no sign. `reassoc`, and `afn` on a call, take rounding away. With only `contract`
or `arcp` rounding stays, as an unknown function, but for the product that is fused or the reciprocal that is allowed.

An input may also be a NaN until the pattern's arithmetic meets it, since no flag lets a compare or a select ignore one.
An operand that may be undef has a value for each use in the result, and the pattern picks among them.
"""

from __future__ import annotations

import itertools
import math
from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from typing import Any, Final, NamedTuple

from qedopt.domains import predicates
from qedopt.ir import flags as fl
from qedopt.ir import intrinsics, types
from qedopt.ir import opcodes as op
from qedopt.ir.attributes import FP_CLASSES
from qedopt.proof.rules.encoding import NEW_POISON, PERMISSIONS, bits_of, reads_of
from qedopt.proof.rules.expressions import conjuncts, never_undef
from qedopt.proof.rules.spelling import spell
from qedopt.proof.semantics.lanes import UnsupportedError
from qedopt.proof.smt.answers import Deadline
from qedopt.rewrite import syntax
from qedopt.rewrite import vocabulary as word
from qedopt.rewrite.syntax import Node, Rule

# These do not round, so they need no permission.
_EXACT: Final = (op.FNEG, op.SELECT, op.FCMP, op.FPEXT, intrinsics.FABS)
_LEAST: Final = (intrinsics.MINNUM, intrinsics.MINIMUM, intrinsics.MINIMUMNUM)
_GREATEST: Final = (intrinsics.MAXNUM, intrinsics.MAXIMUM, intrinsics.MAXIMUMNUM)
_SKIP_NANS: Final = (intrinsics.MINNUM, intrinsics.MINIMUMNUM, intrinsics.MAXNUM, intrinsics.MAXIMUMNUM)
_BASES: Final = {intrinsics.EXP: 0, intrinsics.EXP2: 2, intrinsics.EXP10: 10}
_LOGARITHMS: Final = {intrinsics.LOG: 0, intrinsics.LOG2: 2, intrinsics.LOG10: 10}
_RATIOS: Final = {intrinsics.TAN: ("sin", "cos"), intrinsics.TANH: ("sinh", "cosh")}
_MOST_PICKS: Final = 64


class _Number(NamedTuple):
    """Its value counts only if it is none of the others."""

    value: Any
    nan: Any
    # It has come by way of an infinity, or of something else that has no model here.
    infinite: Any
    poison: Any


def _rounding_operations(rule: Rule) -> list[Node]:
    return [node for node in rule.slots if node.kind == syntax.OPERATION and node.operation not in _EXACT]


def is_over_reals(rule: Rule) -> bool:
    """Does every matched instruction that rounds have a flag that permits rewriting it?"""
    rounding = _rounding_operations(rule)
    return bool(rounding) and all(node.required_flags & PERMISSIONS for node in rounding)


def lacks_permission(rule: Rule) -> bool:
    return any(node.required_flags & PERMISSIONS for node in rule.slots) and not is_over_reals(rule)


def refute(rule: Rule, deadline: Deadline) -> tuple[str, str] | None:
    """None if the rule holds; else why not, and a counterexample if there is one. Raises UnsupportedError."""
    invented = _invented_flags(rule)
    if invented:
        return f"the result may have{fl.text(invented)} where the root has not", spell(rule.pattern) + " without it"
    steady = never_undef(rule)
    uses = Counter(
        node for node in reads_of(rule, rule.result) if node.kind == syntax.VALUE and node.slot not in steady
    )
    repeated = {node.name: count for node, count in uses.items() if count > 1}
    objection = _refute(rule, {}, deadline)
    if objection is None and repeated:
        objection = _refute(rule, repeated, deadline)
        if objection is not None and objection[0] != "timeout":
            names = " and ".join(f"not_undef({name})" for name in repeated)
            return f"{objection[0]}, for an undef operand; it holds with {names}", objection[1]
    return objection


def _refute(rule: Rule, repeated: dict[str, int], deadline: Deadline) -> tuple[str, str] | None:
    """`repeated` has the number of values of each operand that is undef."""
    import z3

    from qedopt.proof.smt.z3_backend import check_within

    reading = _Reading(z3, rule, repeated)
    olds = [reading.number(rule.pattern) for _ in reading.each_pick([rule.pattern])]
    reading.pick_in_turn()
    new, new_nan, new_infinite, new_poison = reading.number(rule.result)
    applies = [
        reading.condition(node) for node in conjuncts(rule.condition) for _ in reading.each_pick(list(node.children))
    ]
    solver = z3.Solver()
    solver.add(*applies, *reading.axioms())
    # Poison satisfies any analysis.
    clean = z3.Solver()
    clean.add(*solver.assertions(), *[z3.Not(poison) for poison in reading.poisons.values()])
    if check_within(clean, deadline.share(0.5)) == z3.unsat:
        return "the condition can never hold", ""
    for old, old_nan, old_infinite, old_poison in olds:
        differs = z3.If(old_nan, z3.Not(z3.Or(new_nan, new_infinite)), z3.Or(new_nan, new_infinite, old != new))
        solver.add(z3.Not(old_infinite), z3.Not(old_poison), z3.Or(new_poison, differs))
    answer = check_within(solver, deadline)
    if answer != z3.sat:
        return None if answer == z3.unsat else ("timeout", "")
    if reading.is_approximate:
        return "this does not follow from what its flags permit and the known identities", ""
    model = solver.model()

    def show(value: Any) -> str:
        return str(model.eval(value, model_completion=True))

    def text(number: _Number) -> str:
        return (
            "poison" if show(number.poison) == "True" else "nan" if show(number.nan) == "True" else show(number.value)
        )

    lines = []
    for name, numbers in reading.variables.items():
        first, *others = dict.fromkeys(map(text, numbers))
        lines.append(f"{name} = undef, seen as {' and as '.join([first, *others])}" if others else f"{name} = {first}")
    lines.append(f"pattern: {spell(rule.pattern)} gives {' or '.join(dict.fromkeys(map(text, olds)))}")
    if show(new_poison) == "True":
        return NEW_POISON, "\n".join([*lines, f"result:  {spell(rule.result)} gives poison"])
    is_lost = show(z3.Or(new_nan, new_infinite)) == "True"
    lines.append(f"result:  {spell(rule.result)} gives {'no finite number' if is_lost else show(new)}")
    return "the values differ over the reals", "\n".join(lines)


def _invented_flags(rule: Rule) -> int:
    """New instructions work out the root's value, so they may have only its flags."""
    invented = 0
    for node in rule.result.walk():
        for term in node.flag_terms:
            for bit in bits_of(term.mask & fl.FAST & ~rule.pattern.required_flags):
                if 0 not in term.slots and not any(rule.slots[slot].forbidden_flags & bit for slot in term.slots):
                    invented |= bit
    return invented


class _Reading:
    def __init__(self, z3: Any, rule: Rule, repeated: dict[str, int]) -> None:
        self.z3 = z3
        self.rule = rule
        self._repeated = repeated
        # Which of its values each further read of such an operand gets.
        self._picks: dict[str, Iterator[int]] = {}
        self.variables: dict[str, list[_Number]] = {}
        self.poisons: dict[str, Any] = {}
        # Whether a model may be wrong about a function, or about a condition.
        self.is_approximate = False
        self._rounds = not all(
            node.required_flags & (fl.REASSOC | (fl.AFN if node.operation >= intrinsics.FIRST else 0))
            for node in _rounding_operations(rule)
        )
        # When the operation that is being read makes a NaN, and when an infinity.
        self._nan: list[Any] = []
        self._infinite: list[Any] = []
        self._facts: list[Any] = []
        self._powers: list[tuple[Any, Any, Any]] = []
        # When a matched pow has no real value, and when only a new one has none.
        self._unreal: list[Any] = []
        self._newly_unreal: list[Any] = []

    def each_pick(self, nodes: list[Node]) -> Iterator[None]:
        """Sets up each way to read these, one after the other."""
        names = [leaf.name for node in nodes for leaf in reads_of(self.rule, node) if leaf.name in self._repeated]
        if math.prod(self._repeated[name] for name in names) > _MOST_PICKS:
            raise UnsupportedError("there are too many ways to read its operands")
        for row in itertools.product(*[range(self._repeated[name]) for name in names]):
            self._picks = dict.fromkeys(names, iter(row))
            yield

    def pick_in_turn(self) -> None:
        self._picks = {name: iter(range(count)) for name, count in self._repeated.items()}

    def condition(self, node: Node) -> Any:
        """What it says about real numbers. The rest is left out, which only asks more of the proof."""
        z3 = self.z3
        code = node.operation
        if code in (word.NOUNDEF, word.NOT_POISON) and node.children[0].name in self.poisons:
            return z3.Not(self.poisons[node.children[0].name])
        if code in (word.NEVER, word.ONLY):
            numbers = [self.number(node.children[0])]
            value = numbers[0].value
            mask = node.children[1].number if code == word.ONLY else ~node.children[1].number
            cases = {"zero": value == 0, "pnorm psub": value > 0, "nnorm nsub": value < 0}
            fact = z3.Or([case for names, case in cases.items() if any(mask & FP_CLASSES[n] for n in names.split())])
            fact = z3.If(numbers[0].nan, mask & FP_CLASSES["nan"] != 0, fact)
        elif code in (word.SIGNBIT_CLEAR, word.SIGNBIT_SET):
            numbers = [self.number(node.children[0])]
            value = numbers[0].value
            fact = z3.Or(numbers[0].nan, value >= 0 if code == word.SIGNBIT_CLEAR else value <= 0)
        elif code == word.KNOWN and node.children[1].type.kinds == syntax.FLOATS:
            numbers = [self.number(child) for child in node.children[1:]]
            fact = self._compare(node.children[0], *numbers)
        else:
            self.is_approximate = True
            return z3.BoolVal(True)
        return z3.Or(fact, *[z3.Or(number.infinite, number.poison) for number in numbers])

    def axioms(self) -> list[Any]:
        """The laws of powers, for those that occur."""
        z3 = self.z3
        facts = []
        for base, exponent, power in self._powers:
            small = {-2: 1 / (base * base), -1: 1 / base, 0: 1, 1: base, 2: base * base, 3: base * base * base}
            facts += [z3.Implies(z3.And(exponent == n, z3.Or(n >= 0, base != 0)), power == v) for n, v in small.items()]
            facts.append(z3.Implies(z3.And(base >= 0, 2 * exponent == 1), z3.And(power * power == base, power >= 0)))
            facts.append(z3.Implies(z3.And(base > 0, 2 * exponent == -1), power * power * base == 1))
            facts.append(z3.Implies(base > 0, power > 0))
        for (a, m, first), (b, n, second) in itertools.product(self._powers, repeat=2):
            same = z3.And(a == b, a != 0)
            facts.append(z3.Implies(z3.And(a == b, m == n), first == second))
            facts.append(z3.Implies(z3.And(a == b, a > 0, a != 1, first == second), m == n))
            facts.append(z3.Implies(z3.And(a == b, z3.Or(a != 0, n > 0), m == n + 1), first == second * a))
            facts.append(z3.Implies(z3.And(same, m == -n), first * second == 1))
            facts.append(z3.Implies(z3.And(a == b, a > 0, m == 2 * n), first == second * second))
            for c, k, third in self._powers:
                facts.append(z3.Implies(z3.And(same, a == c, k == m + n), third == first * second))
                facts.append(z3.Implies(z3.And(m == n, m == k, c == a * b), third == first * second))
                facts.append(z3.Implies(z3.And(a > 0, b == first, c == a, k == m * n), third == second))
        return [*self._facts, z3.Or(z3.And(facts), *self._newly_unreal)]

    def _function(self, name: str, argument: Any) -> Any:
        self.is_approximate = True
        return self.z3.Function(name, self.z3.RealSort(), self.z3.RealSort())(argument)

    def _rounded(self, value: Any, node: Node) -> Any:
        if not self._rounds:
            return value
        name = f"round.{self.rule.types.index(node.type)}"
        return self.z3.If(value < 0, -self._function(name, -value), self._function(name, value))

    def _power(self, base: Any, exponent: Any, power: Any) -> None:
        self.is_approximate = True
        self._powers.append((base, exponent, power))

    def _base(self, number: int) -> Any:
        euler = self.z3.Real("Euler")
        self._facts.append(euler > 2)
        return self.z3.RealVal(number) if number else euler

    def _compare(self, predicate: Node, first: _Number, second: _Number) -> Any:
        if predicate.kind != syntax.PREDICATE:
            raise UnsupportedError("a proof over the reals needs predicates spelled out, with `for`")
        z3 = self.z3
        left, right = first.value, second.value
        cases = {predicates.LESS: left < right, predicates.EQUAL: left == right, predicates.GREATER: left > right}
        ordered = z3.Or([case for outcome, case in cases.items() if predicate.number & outcome])
        return z3.If(z3.Or(first.nan, second.nan), predicate.number & predicates.FCMP_UNO != 0, ordered)

    def _leaf(self, node: Node) -> _Number:
        z3 = self.z3
        never = z3.BoolVal(False)
        if node.kind == syntax.FLOAT and node.name.lstrip("-")[0].isdigit() and "x" not in node.name:
            return _Number(z3.RealVal(str(Fraction(node.name))), never, never, never)
        is_real = node.kind in (syntax.VALUE, syntax.CONSTANT) and node.type.kinds == syntax.FLOATS
        if not (is_real or (node.kind == syntax.VALUE and node.type.fixed is types.I1)):
            raise UnsupportedError(f"'{spell(node)}' is not a real number")
        if node.name not in self.variables:
            poison = self.poisons.setdefault(node.name, z3.FreshBool()) if node.kind == syntax.VALUE else never
            names = [f"{node.name} {use}" for use in range(self._repeated.get(node.name, 1))]
            self.variables[node.name] = [
                _Number(z3.Real(name), z3.Bool(f"{name} is nan"), never, poison)
                if is_real
                else _Number(z3.Bool(name), never, never, poison)
                for name in names
            ]
        return self.variables[node.name][next(self._picks[node.name]) if node.name in self._repeated else 0]

    def number(self, node: Node, is_fused: bool = False) -> _Number:
        z3 = self.z3
        if node.kind in (syntax.VALUE, syntax.CONSTANT):
            node = self.rule.slots[node.slot]
        if node.kind != syntax.OPERATION:
            return self._leaf(node)
        contracts = node.binds and node.required_flags & fl.CONTRACT != 0
        fuses = contracts and node.operation in (op.FADD, op.FSUB)
        parts = [self.number(child, fuses or (is_fused and node.operation == op.FNEG)) for child in node.children]
        if node.operation == op.SELECT:
            choice, then, otherwise = parts
            value, nan, infinite, poison = (z3.If(choice.value, a, b) for a, b in zip(then, otherwise, strict=True))
            poison = z3.Or(choice.poison, poison, z3.And(self._has_nnan(node), nan))
            return _Number(value, nan, z3.Or(choice.infinite, infinite), poison)
        self._nan, self._infinite = [], []
        exact = self._operation(node, parts)
        is_exact = node.operation in _EXACT or (is_fused and contracts and node.operation == op.FMUL)
        meets_nan = z3.Or([part.nan for part in parts])
        nan = z3.If(meets_nan, self._passes_nan(node.operation, parts), z3.Or(self._nan))
        if node.binds and node.operation not in _EXACT + _LEAST + _GREATEST:
            # `x + y - y` may become `x`, whatever y is.
            given = [each.nan for leaf in reads_of(self.rule, node) for each in self.variables.get(leaf.name, [])]
            self._infinite.append(z3.And(meets_nan, z3.Or(given)))
        return _Number(
            exact if is_exact else self._rounded(exact, node),
            nan,
            z3.Or(*[part.infinite for part in parts], *self._infinite),
            z3.Or(*[part.poison for part in parts], z3.And(self._has_nnan(node), z3.Or(meets_nan, nan))),
        )

    def _has_nnan(self, node: Node) -> Any:
        z3 = self.z3
        if not node.binds:
            terms = [term for term in node.flag_terms if term.mask & fl.NNAN]
            return z3.Or([z3.And([self._has_nnan(self.rule.slots[slot]) for slot in term.slots]) for term in terms])
        if (node.required_flags | node.forbidden_flags) & fl.NNAN:
            return z3.BoolVal(node.required_flags & fl.NNAN != 0)
        return z3.Bool(f"nnan {node.slot}")

    def _passes_nan(self, operation: int, parts: list[_Number]) -> Any:
        """Given that an operand is a NaN, is the result?"""
        z3 = self.z3
        first, last = parts[0], parts[-1]
        if operation == intrinsics.POW:
            return z3.And(z3.Or(first.nan, first.value != 1), z3.Or(last.nan, last.value != 0))
        return z3.And(first.nan, last.nan) if operation in _SKIP_NANS else z3.BoolVal(operation != op.FCMP)

    def _quotient(self, dividend: Any, divisor: Any) -> Any:
        self._nan.append(self.z3.And(divisor == 0, dividend == 0))
        self._infinite.append(self.z3.And(divisor == 0, dividend != 0))
        quotient = self.z3.FreshReal()
        self._facts.append(self.z3.Implies(divisor != 0, quotient * divisor == dividend))
        return quotient

    def _operation(self, node: Node, parts: list[_Number]) -> Any:
        z3 = self.z3
        operation = node.operation
        values = [part.value for part in parts]
        first, last = values[0], values[-1]
        match operation:
            case op.FADD:
                return first + last
            case op.FSUB:
                return first - last
            case op.FMUL:
                return first * last
            case op.FDIV if self._rounds and node.required_flags & fl.ARCP:
                return first * self._rounded(self._quotient(z3.RealVal(1), last), node)
            case op.FDIV:
                return self._quotient(first, last)
            case op.FNEG:
                return -first
            case op.FPEXT | op.FPTRUNC:
                return first
            case op.FCMP if node.predicate is not None:
                return self._compare(node.predicate, *parts)
            case intrinsics.FABS:
                return z3.If(first < 0, -first, first)
            case intrinsics.FMA | intrinsics.FMULADD:
                return first * values[1] + last
        if operation in _LEAST or operation in _GREATEST:
            is_first = first < last if operation in _LEAST else first > last
            return z3.If(z3.Or(parts[1].nan, z3.And(z3.Not(parts[0].nan), is_first)), first, last)
        return self._elementary(node, first, last)

    def _elementary(self, node: Node, first: Any, last: Any) -> Any:
        z3 = self.z3
        operation = node.operation
        result = z3.FreshReal()
        if operation == intrinsics.SQRT:
            self._nan.append(first < 0)
            self._facts.append(z3.Implies(first >= 0, z3.And(result >= 0, result * result == first)))
        elif operation in _BASES:
            self._power(self._base(_BASES[operation]), first, result)
        elif operation in _LOGARITHMS:
            self._nan.append(first < 0)
            self._infinite.append(first == 0)
            self._power(self._base(_LOGARITHMS[operation]), result, z3.If(first > 0, first, z3.FreshReal()))
        elif operation == intrinsics.POW:
            self._infinite.append(z3.And(first == 0, last < 0))
            # The laws of powers ignore this case, so the result may have it only where the pattern does.
            unreal = z3.And(first < 0, z3.Not(z3.IsInt(last)))
            if node.binds:
                self._unreal.append(unreal)
            else:
                self._newly_unreal.append(z3.And(unreal, z3.Not(z3.Or(self._unreal))))
                self._nan.append(self._newly_unreal[-1])
            self._power(first, last, result)
        elif operation in _RATIOS:
            return self._quotient(*[self._function(name, first) for name in _RATIOS[operation]])
        elif intrinsics.SIN <= operation <= intrinsics.COSH:
            result = self._function(node.name, first)
            self._facts.append(self._function("cos", first) != 0)
        else:
            raise UnsupportedError(f"'{node.name}' has no meaning over the reals")
        return result
