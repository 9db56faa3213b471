"""Proves the rules that need reassoc, arcp, contract or afn, over the real numbers.

Inputs are finite, and a zero has no sign. `reassoc`, and `afn` on a call, take rounding away. With only `contract`
or `arcp` rounding stays, as an unknown function, but for the product that is fused or the reciprocal that is allowed.
"""

from __future__ import annotations

import itertools
from fractions import Fraction
from typing import Any, Final

from qedopt.domains import predicates
from qedopt.ir import flags as fl
from qedopt.ir import intrinsics, types
from qedopt.ir import opcodes as op
from qedopt.ir.attributes import FP_CLASSES
from qedopt.proof.rules.encoding import PERMISSIONS, bits_of
from qedopt.proof.rules.expressions import conjuncts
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
_BASES: Final = {intrinsics.EXP: 0, intrinsics.EXP2: 2, intrinsics.EXP10: 10}
_LOGARITHMS: Final = {intrinsics.LOG: 0, intrinsics.LOG2: 2, intrinsics.LOG10: 10}
_RATIOS: Final = {intrinsics.TAN: ("sin", "cos"), intrinsics.TANH: ("sinh", "cosh")}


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
    import z3

    from qedopt.proof.smt.z3_backend import check_within

    invented = _invented_flags(rule)
    if invented:
        return f"the result may have{fl.text(invented)} where the root has not", spell(rule.pattern) + " without it"
    reading = _Reading(z3, rule)
    old_nan, old_infinite, old = reading.side(rule.pattern)
    new_nan, new_infinite, new = reading.side(rule.result)
    applies = z3.And([reading.condition(node) for node in conjuncts(rule.condition)])
    solver = z3.Solver()
    solver.add(applies, *reading.axioms())
    if check_within(solver, deadline.share(0.5)) == z3.unsat:
        return "the condition can never hold", ""
    lost_nan = z3.BoolVal(False) if rule.pattern.required_flags & fl.NNAN else z3.Not(z3.Or(new_nan, new_infinite))
    solver.add(z3.Not(old_infinite), z3.If(old_nan, lost_nan, z3.Or(new_nan, new_infinite, old != new)))
    answer = check_within(solver, deadline)
    if answer != z3.sat:
        return None if answer == z3.unsat else ("timeout", "")
    if reading.is_approximate:
        return "this does not follow from what its flags permit and the known identities", ""
    model = solver.model()

    def show(value: Any) -> str:
        return str(model.eval(value, model_completion=True))

    lines = [f"{name} = {show(variable)}" for name, variable in reading.variables.items()]
    lines.append(f"pattern: {spell(rule.pattern)} gives {'nan' if show(old_nan) == 'True' else show(old)}")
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
    def __init__(self, z3: Any, rule: Rule) -> None:
        self.z3 = z3
        self.rule = rule
        self.variables: dict[str, Any] = {}
        # Whether a model may be wrong about a function, or about a condition.
        self.is_approximate = False
        self._rounds = not all(
            node.required_flags & (fl.REASSOC | (fl.AFN if node.operation >= intrinsics.FIRST else 0))
            for node in _rounding_operations(rule)
        )
        self._nan: list[Any] = []
        self._infinite: list[Any] = []
        self._facts: list[Any] = []
        self._powers: list[tuple[Any, Any, Any]] = []

    def side(self, node: Node) -> tuple[Any, Any, Any]:
        """When it meets a NaN, when an infinity, and otherwise its value."""
        self._nan, self._infinite = [], []
        value = self._value(node)
        return self.z3.Or(self._nan), self.z3.Or(self._infinite), value

    def condition(self, node: Node) -> Any:
        """What it says about real numbers. The rest is left out, which only asks more of the proof."""
        z3 = self.z3
        if node.kind == syntax.FUNCTION and node.operation in (word.NEVER, word.ONLY):
            value = self.side(node.children[0])[2]
            mask = node.children[1].number if node.operation == word.ONLY else ~node.children[1].number
            cases = {"zero": value == 0, "pnorm psub": value > 0, "nnorm nsub": value < 0}
            return z3.Or([case for names, case in cases.items() if any(mask & FP_CLASSES[n] for n in names.split())])
        if node.kind == syntax.FUNCTION and node.operation in (word.SIGNBIT_CLEAR, word.SIGNBIT_SET):
            value = self.side(node.children[0])[2]
            return value >= 0 if node.operation == word.SIGNBIT_CLEAR else value <= 0
        if node.operation == word.KNOWN and node.children[1].type.kinds == syntax.FLOATS:
            return self._compare(node.children[0], *[self.side(child)[2] for child in node.children[1:]])
        self.is_approximate = True
        return z3.BoolVal(True)

    def axioms(self) -> list[Any]:
        """The laws of powers, for those that occur."""
        z3 = self.z3
        facts = list(self._facts)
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
        return facts

    def _function(self, name: str, argument: Any) -> Any:
        self.is_approximate = True
        return self.z3.Function(name, self.z3.RealSort(), self.z3.RealSort())(argument)

    def _rounded(self, value: Any) -> Any:
        if not self._rounds:
            return value
        return self.z3.If(value < 0, -self._function("round", -value), self._function("round", value))

    def _power(self, base: Any, exponent: Any, power: Any) -> None:
        self.is_approximate = True
        self._powers.append((base, exponent, power))

    def _base(self, number: int) -> Any:
        euler = self.z3.Real("e.")
        self._facts.append(euler > 2)
        return self.z3.RealVal(number) if number else euler

    def _compare(self, predicate: Node, left: Any, right: Any) -> Any:
        if predicate.kind != syntax.PREDICATE:
            raise UnsupportedError("a proof over the reals needs predicates spelled out, with `for`")
        cases = {predicates.LESS: left < right, predicates.EQUAL: left == right, predicates.GREATER: left > right}
        return self.z3.Or([case for outcome, case in cases.items() if predicate.number & outcome])

    def _value(self, node: Node, is_fused: bool = False) -> Any:
        z3 = self.z3
        if node.kind in (syntax.VALUE, syntax.CONSTANT):
            node = self.rule.slots[node.slot]
        if node.kind in (syntax.VALUE, syntax.CONSTANT) and node.type.kinds == syntax.FLOATS:
            return self.variables.setdefault(node.name, z3.Real(node.name))
        if node.kind == syntax.VALUE and node.type.fixed is types.I1:
            return self.variables.setdefault(node.name, z3.Bool(node.name))
        if node.kind == syntax.FLOAT and node.name.lstrip("-")[0].isdigit() and "x" not in node.name:
            return z3.RealVal(str(Fraction(node.name)))
        if node.kind != syntax.OPERATION:
            raise UnsupportedError(f"'{spell(node)}' is not a real number")
        contracts = node.binds and node.required_flags & fl.CONTRACT != 0
        fuses = contracts and node.operation in (op.FADD, op.FSUB)
        values = [self._value(child, fuses or (is_fused and node.operation == op.FNEG)) for child in node.children]
        exact = self._operation(node, values)
        is_exact = node.operation in _EXACT or (is_fused and contracts and node.operation == op.FMUL)
        return exact if is_exact else self._rounded(exact)

    def _quotient(self, dividend: Any, divisor: Any) -> Any:
        self._nan.append(self.z3.And(divisor == 0, dividend == 0))
        self._infinite.append(self.z3.And(divisor == 0, dividend != 0))
        quotient = self.z3.FreshReal()
        self._facts.append(self.z3.Implies(divisor != 0, quotient * divisor == dividend))
        return quotient

    def _operation(self, node: Node, values: list[Any]) -> Any:
        z3 = self.z3
        operation = node.operation
        first, last = values[0], values[-1]
        match operation:
            case op.FADD:
                return first + last
            case op.FSUB:
                return first - last
            case op.FMUL:
                return first * last
            case op.FDIV if self._rounds and node.required_flags & fl.ARCP:
                return first * self._rounded(self._quotient(z3.RealVal(1), last))
            case op.FDIV:
                return self._quotient(first, last)
            case op.FNEG:
                return -first
            case op.FPEXT | op.FPTRUNC:
                return first
            case op.SELECT:
                return z3.If(*values)
            case op.FCMP if node.predicate is not None:
                return self._compare(node.predicate, first, last)
            case intrinsics.FABS:
                return z3.If(first < 0, -first, first)
            case intrinsics.FMA | intrinsics.FMULADD:
                return first * values[1] + last
        if operation in _LEAST or operation in _GREATEST:
            return z3.If(first < last if operation in _LEAST else first > last, first, last)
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
            self._power(first, last, result)
        elif operation in _RATIOS:
            return self._quotient(*[self._function(name, first) for name in _RATIOS[operation]])
        elif intrinsics.SIN <= operation <= intrinsics.COSH:
            result = self._function(node.name, first)
            self._facts.append(self._function("cos", first) != 0)
        else:
            raise UnsupportedError(f"'{node.name}' has no meaning over the reals")
        return result
