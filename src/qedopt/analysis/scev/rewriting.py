"""The rewriting visitor, and the rewriters that stand on it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from mypy_extensions import mypyc_attr

from qedopt.analysis.loops import Loop
from qedopt.analysis.scev import expressions as ex
from qedopt.analysis.scev.expressions import Expression
from qedopt.ir.values import Value

if TYPE_CHECKING:
    from qedopt.analysis.scev.evolution import ScalarEvolution


@mypyc_attr(allow_interpreted_subclasses=True)
class Rewriter:
    """Rebuilds an expression from its rewritten operands, each distinct part once. Override the `visit_` methods.

    A part that changes loses its wrap flags, and is put in canonical form again.
    """

    def __init__(self, evolution: ScalarEvolution) -> None:
        self.evolution = evolution
        self.has_failed = False
        self._results: dict[Expression, Expression] = {}

    def rewrite(self, expression: Expression) -> Expression | None:
        """The result, or None if a visit called `fail`."""
        self.has_failed = False
        self._results.clear()
        result = self.visit(expression)
        return None if self.has_failed else result

    def fail(self, expression: Expression) -> Expression:
        self.has_failed = True
        return expression

    def visit(self, expression: Expression) -> Expression:
        result = self._results.get(expression)
        if result is None:
            if expression.kind == ex.CONSTANT:
                result = self.visit_constant(expression)
            elif expression.kind == ex.UNKNOWN:
                result = self.visit_unknown(expression)
            elif expression.kind == ex.RECURRENCE:
                result = self.visit_recurrence(expression)
            else:
                result = self.visit_operation(expression)
            self._results[expression] = result
        return result

    def visit_constant(self, constant: Expression) -> Expression:
        return constant

    def visit_unknown(self, unknown: Expression) -> Expression:
        return unknown

    def visit_recurrence(self, recurrence: Expression) -> Expression:
        return self.rebuild(recurrence)

    def visit_operation(self, operation: Expression) -> Expression:
        """A cast, sum, product, quotient, minimum, maximum or vscale."""
        return self.rebuild(operation)

    def rebuild(self, expression: Expression) -> Expression:
        """The same operation on the rewritten operands."""
        evolution = self.evolution
        operands = [self.visit(operand) for operand in expression.operands]
        if self.has_failed or operands == expression.operands:
            return expression
        kind = expression.kind
        if expression.loop is not None:
            for operand in operands:
                if not operand.is_invariant(expression.loop):
                    return self.fail(expression)
            return evolution.recurrence(operands, expression.loop)
        if kind == ex.ADD:
            return evolution.add(operands)
        if kind == ex.MUL:
            return evolution.multiply(operands)
        if kind == ex.UDIV:
            return evolution.udiv(operands[0], operands[1])
        if kind == ex.PTRTOINT:
            return evolution.as_integer(operands[0]) or self.fail(expression)
        if kind <= ex.SEXT:
            return evolution.resize(operands[0], expression.type, kind == ex.SEXT)
        return evolution.extremum(kind, operands)


@mypyc_attr(allow_interpreted_subclasses=True)
class ParameterRewriter(Rewriter):
    """Replaces unknowns by expressions of the same type."""

    def __init__(self, evolution: ScalarEvolution, replacements: dict[Value, Expression]) -> None:
        super().__init__(evolution)
        for value, replacement in replacements.items():
            if value.type is not replacement.type:
                raise TypeError(f"cannot replace a value of type {value.type} by one of type {replacement.type}")
        self.replacements = replacements

    def visit_unknown(self, unknown: Expression) -> Expression:
        return unknown if unknown.value is None else self.replacements.get(unknown.value, unknown)


@mypyc_attr(allow_interpreted_subclasses=True)
class LoopRewriter(Rewriter):
    """Rewrites the recurrences of one loop with `visit_own`, and fails on an unknown that varies in it."""

    def __init__(self, evolution: ScalarEvolution, loop: Loop, refuse_other_loops: bool = False) -> None:
        super().__init__(evolution)
        self.loop = loop
        self.refuse_other_loops = refuse_other_loops
        # Did the last `rewrite` meet a recurrence of another loop? It is left as it is, with all that is inside.
        self.saw_other_loops = False

    def rewrite(self, expression: Expression) -> Expression | None:
        self.saw_other_loops = False
        return super().rewrite(expression)

    def visit_own(self, recurrence: Expression) -> Expression:
        return recurrence

    def visit_unknown(self, unknown: Expression) -> Expression:
        return self.fail(unknown) if unknown.value is not None and self.loop.defines(unknown.value) else unknown

    def visit_recurrence(self, recurrence: Expression) -> Expression:
        if recurrence.loop is self.loop:
            return self.visit_own(recurrence)
        self.saw_other_loops = True
        return self.fail(recurrence) if self.refuse_other_loops else recurrence


@mypyc_attr(allow_interpreted_subclasses=True)
class InitRewriter(LoopRewriter):
    """Replaces each recurrence of the loop by its start."""

    def visit_own(self, recurrence: Expression) -> Expression:
        return recurrence.operands[0]


@mypyc_attr(allow_interpreted_subclasses=True)
class PostIncrementRewriter(LoopRewriter):
    """Replaces each recurrence of the loop by its value one step on."""

    def visit_own(self, recurrence: Expression) -> Expression:
        return self.evolution.add([recurrence, self.evolution.recurrence(recurrence.operands[1:], self.loop)])
