"""Scalar evolution as callers of the public API see it."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import NoReturn

from qedopt.analysis.loops import Loop
from qedopt.analysis.scev import evolution, rewriting
from qedopt.analysis.scev.expressions import Expression as Expression
from qedopt.domains import predicates
from qedopt.domains.ranges import Range
from qedopt.ir import types
from qedopt.ir.block import Block
from qedopt.ir.function import Function
from qedopt.ir.instruction import Instruction
from qedopt.ir.public import defined, expect, named, usable_in
from qedopt.ir.values import Value
from qedopt.ir.verifier.functions import verify_function


class ScalarEvolution:
    """The integers and pointers of a function as expressions over its loops. Make a new one after any edit."""

    def __init__(self, function: Function) -> None:
        verify_function(defined(function))
        self._function = function
        self._version = function.cfg_version
        self._evolution = evolution.ScalarEvolution(function)
        # Expressions are uniqued by the evolution that made them, so another's would give wrong answers.
        self._given: set[Expression] = set()

    def of(self, value: Value) -> Expression:
        """The expression that an integer or a pointer equals, unless it is poison."""
        found = self._current().of(usable_in(self._function, value, Value))
        self._given.update(found.parts())
        return found

    def loop_of(self, block: Block) -> Loop | None:
        """The innermost loop around the block."""
        return self._current().loop_of(usable_in(self._function, block, Block))

    def backedge_taken_count(self, loop: Loop) -> Expression | None:
        """One less than the number of times that the header runs, as an unsigned number."""
        return self._give(self._current().counts(self._loop(loop)).exact)

    def trip_count(self, loop: Loop) -> int | None:
        """How often the header runs, if that is a known constant."""
        count = self.backedge_taken_count(loop)
        return int(count) + 1 if count is not None and count.is_constant else None

    def max_trip_count(self, loop: Loop) -> int | None:
        """The header runs at most this often."""
        maximum = self._current().counts(self._loop(loop)).maximum
        return None if maximum < 0 else maximum + 1

    def range(self, expression: Expression) -> Range:
        """A range that holds the expression in every iteration."""
        return self._current().range(self._own(expression))

    def is_known_predicate(
        self, predicate: str, left: Expression, right: Expression, context: Instruction | None = None
    ) -> bool:
        """Does it hold wherever both sides have values, or whenever `context` is reached?"""
        number = named(predicate, predicates.ICMP_BY_NAME, "a predicate of icmp")
        point = None if context is None else usable_in(self._function, context, Instruction)
        return self._current().is_known_predicate(number, self._own(left), self._own(right), point)

    def init(self, expression: Expression, loop: Loop, *, refuse_other_loops: bool = False) -> Expression | None:
        """Its value in the loop's first iteration. None if an unknown in it varies in the loop."""
        return self._give(self._current().init(self._own(expression), self._loop(loop), bool(refuse_other_loops)))

    def post_increment(
        self, expression: Expression, loop: Loop, *, refuse_other_loops: bool = False
    ) -> Expression | None:
        """Its value one iteration later. None if an unknown in it varies in the loop."""
        refuses = bool(refuse_other_loops)
        return self._give(self._current().post_increment(self._own(expression), self._loop(loop), refuses))

    def at_iteration(self, recurrence: Expression, iteration: Expression) -> Expression | None:
        """The value of a recurrence after its loop has taken the backedge that many times."""
        if self._own(iteration).type.kind != types.INTEGER:
            raise TypeError(f"an iteration is counted by an integer, not by {iteration.type}")
        return self._give(self._current().at_iteration(self._own(recurrence), iteration))

    def after_loops(self, expression: Expression, place: Loop | None = None) -> Expression:
        """Its value once the loops that are not around `place` have ended, as far as their counts are known."""
        found = self._current().after_loops(self._own(expression), None if place is None else self._loop(place))
        return self._give(found) or expression

    def add(self, left: Expression, right: Expression) -> Expression | None:
        """The wrapping sum of two integers of one type."""
        return self._give(self._current().add(self._integers(left, right)))

    def multiply(self, left: Expression, right: Expression) -> Expression | None:
        """The wrapping product of two integers of one type."""
        return self._give(self._current().multiply(self._integers(left, right)))

    def substitute(self, expression: Expression, replacements: Mapping[Value, Expression]) -> Expression | None:
        """With expressions in place of some of its unknown values."""
        if not isinstance(replacements, Mapping):
            raise TypeError(f"expected a mapping, not {type(replacements).__name__}")
        checked = {usable_in(self._function, old, Value): self._own(new) for old, new in replacements.items()}
        return self._give(self._current().substitute(self._own(expression), checked))

    def rewrite(self, expression: Expression, replace: Callable[[Expression], Expression | None]) -> Expression | None:
        """Ask `replace` about each distinct part, outermost first. Where it gives None, go on to the operands.

        The result is None if a recurrence would get an operand that varies in its loop.
        """

        def checked(part: Expression) -> Expression | None:
            new = replace(part)
            if new is not None and self._own(new).type is not part.type:
                raise TypeError(f"cannot replace an expression of type {part.type} by one of type {new.type}")
            return new

        return self._give(_Replacer(self._current(), checked).rewrite(self._own(expression)))

    def _current(self) -> evolution.ScalarEvolution:
        if self._function.cfg_version != self._version:
            raise ValueError(f"the blocks of @{self._function.name} have changed: make a new ScalarEvolution")
        return self._evolution

    def _give(self, expression: Expression | None) -> Expression | None:
        """Compiled code recurses over expressions, so repeated rewrites must not deepen one without end."""
        if expression is None or expression.is_too_large:
            return None
        self._given.update(expression.parts())
        return expression

    def _own(self, expression: Expression) -> Expression:
        if expect(expression, Expression) not in self._given:
            raise ValueError("the expression comes from another ScalarEvolution")
        return expression

    def _integers(self, left: Expression, right: Expression) -> list[Expression]:
        if self._own(left).type is not self._own(right).type or left.type.kind != types.INTEGER:
            raise TypeError(f"expected two integers of one type, not {left.type} and {right.type}")
        return [left, right]

    def _loop(self, loop: Loop) -> Loop:
        if expect(loop, Loop).nest is not self._evolution.nest:
            raise ValueError(f"the loop is not one of @{self._function.name} as it is now")
        return loop

    def __reduce__(self) -> NoReturn:
        raise TypeError("a ScalarEvolution cannot be copied or pickled: make a new one")

    def __repr__(self) -> str:
        return f"<ScalarEvolution @{self._function.name}>"


class Rewriter:
    """Override a `visit_` method to give a part's replacement. Where one gives None, the operands are visited."""

    def __init__(self, evolution: ScalarEvolution) -> None:
        self.evolution = expect(evolution, ScalarEvolution)

    def rewrite(self, expression: Expression) -> Expression | None:
        """The result, or None if a recurrence would get an operand that varies in its loop."""
        return self.evolution.rewrite(expression, self._visit)

    def visit_constant(self, constant: Expression) -> Expression | None:
        return None

    def visit_unknown(self, unknown: Expression) -> Expression | None:
        return None

    def visit_recurrence(self, recurrence: Expression) -> Expression | None:
        return None

    def visit_operation(self, operation: Expression) -> Expression | None:
        """A cast, sum, product, quotient, minimum, maximum or vscale."""
        return None

    def _visit(self, part: Expression) -> Expression | None:
        if part.is_constant:
            return self.visit_constant(part)
        if part.loop is not None:
            return self.visit_recurrence(part)
        return self.visit_operation(part) if part.value is None else self.visit_unknown(part)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {self.evolution!r}>"


class _Replacer(rewriting.Rewriter):
    def __init__(self, inner: evolution.ScalarEvolution, replace: Callable[[Expression], Expression | None]) -> None:
        super().__init__(inner)
        self._replace = replace

    def visit_constant(self, constant: Expression) -> Expression:
        return self._replace(constant) or constant

    def visit_unknown(self, unknown: Expression) -> Expression:
        return self._replace(unknown) or unknown

    def visit_recurrence(self, recurrence: Expression) -> Expression:
        return self._replace(recurrence) or self.rebuild(recurrence)

    def visit_operation(self, operation: Expression) -> Expression:
        return self._replace(operation) or self.rebuild(operation)
