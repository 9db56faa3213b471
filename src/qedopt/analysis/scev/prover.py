"""Decides compares at one place, by reading expressions and guards as linear inequalities.

An expression is opened up only where it is shown not to wrap. Otherwise it is a variable of its own.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Final, final

from qedopt.analysis.loops import Loop
from qedopt.analysis.scev import expressions as ex
from qedopt.analysis.scev.expressions import Expression, wrap_flag
from qedopt.analysis.scev.guards import Guard
from qedopt.analysis.scev.inequalities import Form, System, combine, constant_form
from qedopt.analysis.scev.ranges import Ranges
from qedopt.domains import predicates, regions
from qedopt.domains.bits import bit, wrap
from qedopt.domains.ranges import greatest, least
from qedopt.ir import opcodes as op
from qedopt.ir.constants import ConstantInt
from qedopt.ir.instruction import Instruction

if TYPE_CHECKING:
    from qedopt.analysis.scev.evolution import ScalarEvolution

_MAX_GUARDS: Final = 24
_MAX_FACTS: Final = 16
_MAX_FACTS_SIZE: Final = 96
_MAX_NESTING: Final = 9
# Wider recurrences are not opened up. So no proof can rest on this stand-in for any number of iterations.
_MAX_LINEAR_WIDTH: Final = 64
_ENDLESS: Final = 1 << 66


@final
class Fact:
    """A guard, as a compare of integer expressions."""

    def __init__(self, predicate: int, left: Expression, right: Expression, guard: Guard | None) -> None:
        self.predicate = predicate
        self.left = left
        self.right = right
        self.guard = guard
        self.leaves = left.leaves | right.leaves


def facts_of(evolution: ScalarEvolution, guard: Guard | None, leaves: int) -> list[Fact]:
    """The nearest guards that bear on those leaves, outermost first."""
    facts: list[Fact] = []
    for _turn in range(_MAX_GUARDS):
        if guard is None:
            break
        left = evolution.integer_of(guard.left)
        right = evolution.integer_of(guard.right)
        if left is not None and right is not None:
            facts.append(Fact(guard.predicate, left, right, guard))
        guard = guard.rest
    reached = leaves
    for fact in facts:
        if fact.leaves & leaves:
            reached |= fact.leaves
    kept: list[Fact] = []
    room = _MAX_FACTS_SIZE
    for fact in facts:
        size = fact.left.size + fact.right.size
        if size <= room and len(kept) < _MAX_FACTS and (fact.leaves & leaves or fact.leaves & ~reached == 0):
            kept.append(fact)
            room -= size
    kept.reverse()
    return kept


def ranges_given(evolution: ScalarEvolution, facts: list[Fact]) -> Ranges:
    ranges = Ranges(evolution, evolution.ranges)
    symbolic = 0
    for fact in facts:
        if fact.guard is not None and fact.left.operands:
            ranges.assume_flags(fact.left, evolution.flags_unless_poison(fact.guard.left))
        if fact.guard is not None and fact.right.operands:
            ranges.assume_flags(fact.right, evolution.flags_unless_poison(fact.guard.right))
        ranges.assume(fact.predicate, fact.left, fact.right)
        symbolic += not fact.right.is_constant
    if symbolic and len(facts) > 1:
        for fact in facts:
            if not fact.right.is_constant:
                ranges.assume(fact.predicate, fact.left, fact.right)
    return ranges


@final
class Prover:
    """For questions about integer expressions that are made of those leaves. Call `release` when done."""

    def __init__(self, evolution: ScalarEvolution, guards: Guard | None, leaves: int) -> None:
        self.evolution = evolution
        self.facts = facts_of(evolution, guards, leaves)
        self.ranges = ranges_given(evolution, self.facts)
        self.system = System()
        # A loop whose backedge is about to be taken.
        self.repeating: Loop | None = None
        self._has_read_facts = False
        self._nesting = 0
        self._signed: dict[Expression, Form] = {}
        self._unsigned: dict[Expression, Form] = {}
        self._iterations: dict[Loop, Form] = {}
        # For a base, the expressions with it that are variables.
        self._relatives: dict[Expression, list[Expression]] = {}

    def release(self) -> None:
        self.system.release()

    def assume(self, predicate: int, left: Expression, right: Expression) -> None:
        """One more fact, before any question."""
        self.facts.append(Fact(predicate, left, right, None))
        self.ranges.assume(predicate, left, right)

    def decide(self, predicate: int, left: Expression, right: Expression) -> bool | None:
        if self.proves(predicate, left, right):
            return True
        return False if self.proves(predicates.inverse(predicate), left, right) else None

    def proves(self, predicate: int, left: Expression, right: Expression) -> bool:
        if left is right:
            return predicates.outcomes(predicate) & predicates.EQUAL != 0
        quick = regions.compare(predicate, self.ranges.of(left), self.ranges.of(right))
        if quick is not None:
            return quick
        if predicates.is_equality(predicate):
            quick = self._are_equal(left, right)
            if quick is not None:
                return quick == (predicate == predicates.EQ)
        if self._is_free(left, right) or self._is_free(right, left):
            return False
        self._read_facts()
        if not predicates.is_equality(predicate):
            return self.system.proves(self._margin(predicate, left, right))
        for is_signed in (False, True):
            difference = self.exact(left, is_signed).minus(self.exact(right, is_signed))
            if predicate == predicates.EQ:
                if self.system.proves(difference) and self.system.proves(difference.taken_from(0)):
                    return True
            elif self.system.proves(difference.plus(-1)) or self.system.proves(difference.taken_from(-1)):
                return True
        return False

    def result_fits(self, left: Expression, scale: int, right: Expression, is_signed: bool) -> bool:
        """Is `left + scale * right`, in unbounded integers, a value of their type?"""
        self._read_facts()
        total = combine(self.exact(left, is_signed), 1, self.exact(right, is_signed), scale)
        return self._fitted(total, left.width, is_signed, True) is total

    def _is_free(self, side: Expression, other: Expression) -> bool:
        """Is it a value from memory, of any size, that the other side's loop reads anew and no fact mentions?"""
        value = side.value
        if not isinstance(value, Instruction) or value.opcode not in (op.LOAD, op.CALL) or side.leaves & other.leaves:
            return False
        if other.last_loop is not None and side.is_invariant(other.last_loop):
            return False
        for fact in self.facts:
            if fact.leaves & side.leaves:
                return False
        return self.ranges.of(side).is_full

    def _are_equal(self, left: Expression, right: Expression) -> bool | None:
        """By their difference, which may wrap."""
        difference = self.evolution.subtract(left, right)
        region = self.ranges.of(difference)
        if region.is_constant() or not region.contains(0):
            return region.contains(0)
        for fact in self.facts:
            if fact.left.type is left.type and fact.leaves & difference.leaves == difference.leaves:
                outcomes = predicates.outcomes(fact.predicate)
                if outcomes == predicates.EQUAL or outcomes & predicates.EQUAL == 0:
                    known = self.evolution.subtract(fact.left, fact.right)
                    if known is difference or self.evolution.add([known, difference]).equals(0):
                        return outcomes == predicates.EQUAL
        return None

    def _margin(self, predicate: int, left: Expression, right: Expression) -> Form:
        """A form that is at least zero just when the ordering holds."""
        is_signed = predicates.is_signed(predicate)
        difference = self.exact(left, is_signed).minus(self.exact(right, is_signed))
        if predicates.outcomes(predicate) & predicates.LESS:
            difference = difference.taken_from(0)
        return difference.plus(-1) if predicates.is_strict(predicate) else difference

    def _read_facts(self) -> None:
        if self._has_read_facts:
            return
        self._has_read_facts = True
        system = self.system
        for fact in self.facts:
            if not predicates.is_equality(fact.predicate):
                system.assume(self._margin(fact.predicate, fact.left, fact.right))
                continue
            # The ranges have all that a constant says of anything but a recurrence.
            if fact.right.is_constant and fact.left.last_loop is None:
                continue
            for is_signed in (False, True):
                if (
                    is_signed
                    and self.ranges.of(fact.left).is_non_negative()
                    and self.ranges.of(fact.right).is_non_negative()
                ):
                    break
                above = self.exact(fact.left, is_signed).minus(self.exact(fact.right, is_signed))
                below = above.taken_from(0)
                if fact.predicate == predicates.EQ:
                    system.assume(above)
                    system.assume(below)
                elif system.proves(below):
                    system.assume(below.plus(-1))
                elif system.proves(above):
                    system.assume(above.plus(-1))

    def exact(self, expression: Expression, is_signed: bool) -> Form:
        """Its value, read as signed or as unsigned."""
        if expression.is_constant:
            return constant_form(expression.signed if is_signed else expression.number)
        known = self._signed if is_signed else self._unsigned
        found = known.get(expression)
        if found is not None:
            return found
        region = self.ranges.of(expression)
        self._nesting += 1
        found = self._opened(expression, is_signed) if self._nesting < _MAX_NESTING else None
        has_known_sign = region.is_non_negative() or region.is_negative()
        if found is None and has_known_sign and self._nesting < _MAX_NESTING:
            found = self._opened(expression, not is_signed)
            if found is not None and region.is_negative():
                found = found.plus(-bit(region.width) if is_signed else bit(region.width))
        if found is None:
            found = known.get(expression) or self._variable(expression, is_signed)
        else:
            self._confine(found, region.minimum(is_signed), region.maximum(is_signed))
        self._nesting -= 1
        known[expression] = found
        if has_known_sign:
            shift = 0 if region.is_non_negative() else bit(region.width)
            (self._unsigned if is_signed else self._signed)[expression] = found.plus(shift if is_signed else -shift)
        return found

    def _confine(self, form: Form, low: int, high: int) -> None:
        if form.low < low:
            self.system.assume(form.plus(-low))
        if form.high > high:
            self.system.assume(form.taken_from(high))

    def _fitted(self, form: Form, width: int, is_signed: bool, searches: bool) -> Form | None:
        """The value of a type that is congruent to the form, if that is the form or a fixed distance from it."""
        low = least(width, is_signed)
        high = greatest(width, is_signed)
        turns = (form.low - low) >> width
        if turns == (form.high - low) >> width:
            return form.plus(-(turns << width))
        if not searches or (form.low < low and not self.system.proves(form.plus(-low))):
            return None
        return form if form.high <= high or self.system.proves(form.taken_from(high)) else None

    def _opened(self, expression: Expression, is_signed: bool) -> Form | None:
        kind = expression.kind
        width = expression.width
        if kind == ex.ZEXT or (kind == ex.SEXT and is_signed):
            return self.exact(expression.operands[0], kind == ex.SEXT)
        if kind == ex.TRUNC:
            return self._fitted(self.exact(expression.operands[0], is_signed), width, is_signed, True)
        if not _is_linear(expression):
            found = self._from_relative(expression, is_signed)
            other = (self._unsigned if is_signed else self._signed).get(expression)
            return self._fitted(other, width, is_signed, True) if found is None and other is not None else found
        congruent = self._linear(expression, is_signed, False)
        found = self._fitted(congruent, width, is_signed, False)
        if found is None and self.ranges.flags_of(expression) & wrap_flag(is_signed):
            found = self._linear(expression, is_signed, True)
        if found is None:
            found = self._fitted(congruent, width, is_signed, True)
        if found is None and not is_signed:
            found = self._fitted(self._linear(expression, True, False), width, False, True)
        return found or self._from_relative(expression, is_signed)

    def _linear(self, expression: Expression, is_signed: bool, is_exact: bool) -> Form:
        """A sum, multiple or recurrence from the values of its operands, or from what is congruent to them."""
        operands = expression.operands
        forms: list[Form] = []
        self._nesting += 1
        for index, operand in enumerate(operands):
            if is_exact or (index == 0 and operand.is_constant and expression.loop is not None):
                forms.append(self.exact(operand, is_signed))
            elif (
                self._nesting < _MAX_NESTING
                and _is_linear(operand)
                and not self.ranges.flags_of(operand) & wrap_flag(is_signed)
            ):
                forms.append(self._linear(operand, is_signed, False))
            else:
                forms.append(self.exact(operand, is_signed or operand.is_constant))
        self._nesting -= 1
        if expression.loop is not None:
            return combine(forms[0], 1, self._iteration(expression.loop), forms[1].constant)
        if expression.kind == ex.MUL:
            return forms[1].times(forms[0].constant)
        total = forms[0]
        for form in forms[1:]:
            total = combine(total, 1, form, 1)
        return total

    def _from_relative(self, expression: Expression, is_signed: bool) -> Form | None:
        """By a variable that differs from it by a constant."""
        if expression.kind != ex.ADD and expression.kind != ex.RECURRENCE:
            return None
        for relative in self._relatives.get(self.evolution.base_of(expression), []):
            form = (self._signed if is_signed else self._unsigned).get(relative)
            if form is not None:
                distance = wrap(expression.offset - relative.offset, expression.width)
                found = self._fitted(form.plus(distance), expression.width, is_signed, True)
                if found is not None:
                    return found
        return None

    def _iteration(self, loop: Loop) -> Form:
        """How often the loop has taken its backedge."""
        found = self._iterations.get(loop)
        if found is None:
            counts = self.evolution.counts(loop)
            ahead = 1 if loop is self.repeating else 0
            limits = [
                self.exact(exit.symbolic, False) for exit in counts.exits[:_MAX_FACTS] if exit.symbolic is not None
            ]
            found = self._iterations.get(loop)
            if found is None:
                found = self.system.variable(0, max(0, counts.maximum - ahead) if counts.maximum >= 0 else _ENDLESS)
                self._iterations[loop] = found
            for limit in limits:
                self.system.assume(limit.minus(found).plus(-ahead))
        return found

    def _variable(self, expression: Expression, is_signed: bool) -> Form:
        region = self.ranges.of(expression)
        kind = expression.kind
        if kind >= ex.UDIV and kind <= ex.UMIN_SEQ and self._nesting < _MAX_NESTING:
            # The search takes the newest variable first, which should be the outermost.
            for operand in expression.operands[:1] if kind <= ex.RECURRENCE else expression.operands:
                self.exact(operand, is_signed if kind == ex.RECURRENCE else kind in (ex.SMAX, ex.SMIN))
        made = self.system.variable(region.minimum(is_signed), region.maximum(is_signed))
        (self._signed if is_signed else self._unsigned)[expression] = made
        if kind == ex.ADD or kind == ex.RECURRENCE:
            self._relatives.setdefault(self.evolution.base_of(expression), []).append(expression)
        if self._nesting >= _MAX_NESTING:
            return made
        # Where the sign is clear, what is known of either reading holds of both.
        as_signed = is_signed or region.is_non_negative()
        as_unsigned = not is_signed or region.is_non_negative()
        if kind >= ex.UMAX and kind <= ex.UMIN_SEQ:
            if as_signed if kind in (ex.SMAX, ex.SMIN) else as_unsigned:
                self._bound_extremum(made, expression)
        elif kind == ex.UDIV and as_unsigned:
            dividend = self.exact(expression.operands[0], False)
            divisor = expression.operands[1]
            self._bound_quotient(made, dividend, max(1, self.ranges.of(divisor).unsigned_min()), divisor.is_constant, 0)
        elif expression.is_affine:
            flags = self.ranges.flags_of(expression)
            step = self.ranges.of(expression.operands[1])
            if as_unsigned and flags & ex.NUW:
                self.system.assume(made.minus(self.exact(expression.operands[0], False)))
            elif as_signed and flags & ex.NSW and (step.is_non_negative() or step.signed_max() <= 0):
                moved = made.minus(self.exact(expression.operands[0], True))
                self.system.assume(moved if step.is_non_negative() else moved.taken_from(0))
        elif as_signed and isinstance(expression.value, Instruction) and expression.value.is_attached:
            self._bound_signed_division(made, expression.value)
        return made

    def _bound_extremum(self, made: Form, expression: Expression) -> None:
        is_maximum = expression.kind <= ex.SMAX
        cases = [self.exact(operand, expression.kind in (ex.SMAX, ex.SMIN)) for operand in expression.operands]
        for case in cases:
            self.system.assume(made.minus(case) if is_maximum else case.minus(made))
        made.variables[0].cases = cases
        made.variables[0].is_maximum = is_maximum

    def _bound_quotient(self, made: Form, dividend: Form, divisor: int, is_tight: bool, slack: int) -> None:
        remainder = combine(dividend, 1, made, -divisor)
        self.system.assume(remainder.plus(slack))
        if is_tight:
            self.system.assume(remainder.taken_from(divisor - 1))

    def _bound_signed_division(self, made: Form, division: Instruction) -> None:
        if division.opcode != op.SDIV and division.opcode != op.ASHR:
            return
        amount = division.inputs[1]
        if isinstance(amount, ConstantInt) and amount.signed > 0:
            dividend = self.exact(self.evolution.of(division.inputs[0]), True)
            if division.opcode == op.SDIV:
                self._bound_quotient(made, dividend, amount.value, True, 0 if dividend.low >= 0 else amount.value - 1)
            elif amount.value < division.type.width:
                self._bound_quotient(made, dividend, bit(amount.value), True, 0)


def _is_linear(expression: Expression) -> bool:
    if expression.kind == ex.MUL:
        return len(expression.operands) == 2 and expression.operands[0].is_constant
    if expression.is_affine:
        return expression.operands[1].is_constant and expression.width <= _MAX_LINEAR_WIDTH
    return expression.kind == ex.ADD
