"""The scalar evolution of one function: the way in to all of this folder."""

from __future__ import annotations

from typing import Final, final

from qedopt.analysis.definedness import never_poison, never_undef
from qedopt.analysis.loops import Behaviour, Loop, behaviour_of, loop_nest
from qedopt.analysis.pointers import split_pointer
from qedopt.analysis.scev import casts, operators, phis, polynomials, values
from qedopt.analysis.scev import expressions as ex
from qedopt.analysis.scev.compares import decide_compare
from qedopt.analysis.scev.counts import Counts, compute_counts
from qedopt.analysis.scev.expressions import NSW, NUW, NW, Expression, wrap_flag
from qedopt.analysis.scev.final_values import FinalValues
from qedopt.analysis.scev.guards import Guard, Guards
from qedopt.analysis.scev.induction import holds_by_induction, relevant_leaves, stays_in_range
from qedopt.analysis.scev.prover import Prover, facts_of, ranges_given
from qedopt.analysis.scev.ranges import Ranges, count_trailing_zeros
from qedopt.analysis.scev.rewriting import InitRewriter, ParameterRewriter, PostIncrementRewriter
from qedopt.analysis.scev.table import Table
from qedopt.domains import predicates, regions
from qedopt.domains.ranges import Range
from qedopt.ir import opcodes as op
from qedopt.ir import types
from qedopt.ir.block import Block
from qedopt.ir.constants import ConstantExpression, ConstantInt
from qedopt.ir.function import Function
from qedopt.ir.instruction import Instruction
from qedopt.ir.types import Type
from qedopt.ir.values import Value

# Questions that arise while another is answered: of values, counts, guards and wrapping. This bounds the stack.
_MAX_NESTING: Final = 10
_NO_COUNTS: Final = Counts()
_ALL_LEAVES: Final = -1


@final
class ScalarEvolution:
    """It works on demand and remembers its answers. Make a new one after any change of blocks or edges.

    Instructions may be added, and replaced by equal values. One that is erased may still appear as an unknown.
    """

    def __init__(self, function: Function) -> None:
        if function.is_declaration:
            raise ValueError(f"@{function.name} has no body")
        self.function = function
        self.layout = function.module.layout
        self.nest = loop_nest(function)
        self.table = Table(self.layout)
        self.guards = Guards(self.nest)
        self._ranges: Ranges | None = None
        self._expressions: dict[Value, Expression] = {}
        self._values: dict[Expression, list[Instruction]] = {}
        self._value_flags: dict[Value, int] = {}
        # Values that equal their expressions only while some flag makes them poison, and a count of such uses of flags.
        self.conditional: set[Value] = set()
        self.reliances = 0
        # Unknowns that some expression reads more often than its instruction does.
        self._copied: set[Expression] = set()
        self._addresses: dict[Expression, Expression | None] = {}
        self._zeros: dict[Expression, int] = {}
        self._counts: dict[Loop, Counts] = {}
        self._entry_ranges: dict[Loop, Ranges] = {}
        self._behaviours: dict[Loop, Behaviour] = {}
        self._wrap_questions: dict[int, bool] = {}
        self._nesting = 0
        # While a phi or a count is being solved, answers are provisional, and the values are listed here.
        self._open_phis = 0
        self._open_counts = 0
        self._provisional: list[Value] = []

    @property
    def ranges(self) -> Ranges:
        if self._ranges is None:
            self._ranges = Ranges(self, None)
        return self._ranges

    # Values

    def of(self, value: Value) -> Expression:
        """The expression that an integer or a pointer equals, unless it is poison."""
        found = self._expressions.get(value)
        if found is not None:
            return found
        if not values.is_tracked(value.type):
            raise TypeError(f"a value of type {value.type} has no scalar evolution")
        if isinstance(value, ConstantInt):
            return self.table.constant(value.type, value.value)
        if isinstance(value, ConstantExpression) and value.opcode == op.GETELEMENTPTR:
            base, offset = split_pointer(value, self.layout)
            return self.plus(self.table.unknown(base), offset) if base.type is value.type else self.table.unknown(value)
        if not isinstance(value, Instruction) or self._nesting >= _MAX_NESTING:
            return self.table.unknown(value)
        self._nesting += 1
        pending = [value]
        opened: set[Instruction] = set()
        while pending:
            top = pending[-1]
            if top in self._expressions:
                pending.pop()
            elif top in opened:
                found = self._translate(pending.pop())
            else:
                opened.add(top)
                for operand in self._inputs(top):
                    if isinstance(operand, Instruction) and operand not in opened and values.is_tracked(operand.type):
                        pending.append(operand)
        self._nesting -= 1
        return self._expressions[value]

    def _inputs(self, instruction: Instruction) -> list[Value]:
        """Operands to translate first, which spares recursion."""
        if instruction.block.tree_enter < 0:
            return []
        if instruction.opcode != op.PHI:
            return list(instruction.inputs) if values.needs_operands(instruction) else []
        loop = self.nest.loop_of(instruction.block)
        if loop is None or loop.header is not instruction.block:
            return list(instruction.inputs) if len(instruction.inputs) <= phis.MAX_MERGED else []
        start = phis.common_input(instruction, loop, False)
        return [] if start is None else [start]

    def _translate(self, instruction: Instruction) -> Expression:
        found: Expression | None = None
        reliances = self.reliances
        if instruction.block.tree_enter >= 0:
            loop = self.nest.loop_of(instruction.block) if instruction.opcode == op.PHI else None
            if loop is not None and loop.header is instruction.block:
                found = self._translate_header_phi(instruction, loop)
            elif instruction.opcode == op.PHI:
                found = phis.translate_merge(self, instruction)
                if found is not None and len(instruction.inputs) == 1:
                    self.note_flags(instruction, self.flags_unless_poison(instruction.inputs[0]))
            else:
                found = values.translate(self, instruction)
        if found is None or found.is_too_large:
            found = self.table.unknown(instruction)
            self._value_flags.pop(instruction, 0)
        elif self.reliances != reliances or (self.conditional and not self.conditional.isdisjoint(instruction.inputs)):
            self.conditional.add(instruction)
        elif found.operands:
            self._values.setdefault(found, []).append(instruction)
        self._expressions[instruction] = found
        if self._open_phis or self._open_counts:
            self._provisional.append(instruction)
        return found

    def _translate_header_phi(self, phi: Instruction, loop: Loop) -> Expression | None:
        first = phis.common_input(phi, loop, False)
        update = phis.common_input(phi, loop, True)
        if first is None or update is None:
            return None
        start = self.of(first)
        itself = self.table.unknown(phi)
        self._expressions[phi] = itself
        mark = len(self._provisional)
        self._open_phis += 1
        found = phis.solve_header_phi(self, itself, start, self.of(update), loop)
        self._open_phis -= 1
        if found is not None and found.is_too_large:
            found = None
        self._settle(mark, loop if found is not None else None, itself.leaves)
        if found is not None and found.loop is loop:
            phis.note_wrap_flags(self, phi, update, found, loop)
        return found

    def _settle(self, mark: int, loop: Loop | None, leaves: int) -> None:
        """Forget the provisional answers that can now be better: for a loop, those that may rest on the leaves."""
        kept: list[Value] = []
        while len(self._provisional) > mark:
            value = self._provisional.pop()
            expression = self._expressions.get(value)
            if expression is None:
                continue
            is_stale = expression.traits & ex.HAS_UNFOLDED != 0
            if loop is not None and not expression.is_invariant(loop):
                is_stale = is_stale or expression.loop is None or expression.leaves & leaves != 0
            if is_stale:
                del self._expressions[value]
                if not self._is_increment(value):
                    self._value_flags.pop(value, 0)
            else:
                kept.append(value)
        if self._open_phis or self._open_counts:
            self._provisional.extend(kept)
        self.ranges.forget(None)

    def _is_increment(self, value: Value) -> bool:
        return self._value_flags.get(value, 0) & NW != 0

    def integer_of(self, value: Value) -> Expression | None:
        """As `of`, with the address for a pointer. None for any other type."""
        return self.as_integer(self.of(value)) if values.is_tracked(value.type) else None

    def values_of(self, expression: Expression) -> list[Instruction]:
        """Instructions that were found to have this expression, and are not `conditional`. Some may be erased."""
        return self._values.get(expression, [])

    def flags_unless_poison(self, value: Value) -> int:
        """The wrap flags that the value's expression has so far, wherever the value is not poison."""
        expression = self.of(value)
        if expression.kind != ex.ADD and not expression.is_affine:
            return 0
        flags = self._value_flags.get(value, 0)
        return expression.flags | (0 if flags & NW and expression.loop is None else flags)

    def note_flags(self, value: Value, flags: int) -> None:
        if flags:
            self._value_flags[value] = self._value_flags.get(value, 0) | flags

    def forget_flags(self, value: Value) -> None:
        """For a value that is no longer poison where it wraps."""
        self._value_flags.pop(value, 0)

    def may_be_poison(self, unknown: Expression) -> bool:
        return unknown.value is not None and not never_poison(unknown.value)

    def note_copied(self, operand: Expression) -> None:
        """For an operand that an instruction reads once and its expression twice, as that of a remainder does."""
        self._copied.update([part for part in operand.parts() if part.value is not None])

    def copied_undefs(self, expression: Expression) -> list[Expression]:
        """The unknowns that an expansion must freeze, lest two copies of one read see different values."""
        found: list[Expression] = []
        seen: set[Expression] = set()
        pending = [expression] if self._copied else []
        while pending:
            part = pending.pop()
            pending.extend(part.operands)
            if part.value is not None and part in self._copied:
                if part in seen and part not in found and not never_undef(part.value):
                    found.append(part)
                seen.add(part)
        return found

    # Making expressions. Flags that are passed in must hold wherever the result has a value.

    def constant(self, type: Type, number: int) -> Expression:
        return self.table.constant(type, number)

    def vscale(self, type: Type) -> Expression:
        return self.table.node(ex.VSCALE, type, [])

    def add(self, terms: list[Expression], flags: int = 0) -> Expression:
        return polynomials.add(self, terms, flags)

    def plus(self, expression: Expression, number: int) -> Expression:
        if number == 0:
            return expression
        return polynomials.add(self, [self.constant(types.integer(expression.width), number), expression], 0)

    def multiply(self, factors: list[Expression], flags: int = 0) -> Expression:
        return polynomials.multiply(self, factors, flags)

    def negate(self, expression: Expression) -> Expression:
        return polynomials.multiply(self, [self.constant(expression.type, -1), expression], 0)

    def subtract(self, left: Expression, right: Expression) -> Expression:
        """The right side is an integer. `distance` is for two pointers."""
        return polynomials.add(self, [left, self.negate(right)], 0)

    def distance(self, left: Expression, right: Expression) -> Expression | None:
        """`left - right`, or None for pointers that are not offsets from one base."""
        if left.type.is_pointer and casts.pointer_base(left) is not casts.pointer_base(right):
            return None
        return self.subtract(casts.pointer_offset(self, left), casts.pointer_offset(self, right))

    def udiv(self, left: Expression, right: Expression) -> Expression:
        return operators.udiv(self, left, right)

    def urem(self, left: Expression, right: Expression) -> Expression:
        return operators.urem(self, left, right)

    def extremum(self, kind: int, operands: list[Expression]) -> Expression:
        """The kind is UMAX, SMAX, UMIN, SMIN or UMIN_SEQ."""
        if kind == ex.UMIN_SEQ:
            return operators.sequential_umin(self, operands)
        return operators.extremum(self, kind, operands)

    def recurrence(self, operands: list[Expression], loop: Loop, flags: int = 0) -> Expression:
        return polynomials.make_recurrence(self, operands, loop, flags)

    def resize(self, expression: Expression, type: Type, is_signed: bool = False) -> Expression:
        """Truncate or extend an integer."""
        return casts.resize(self, expression, type, is_signed)

    def as_integer(self, expression: Expression) -> Expression | None:
        """An integer itself, or a pointer's address. None if the pointer is wider than its offsets."""
        if not expression.type.is_pointer:
            return expression
        if expression not in self._addresses:
            self._addresses[expression] = casts.as_integer(self, expression)
        address = self._addresses[expression]
        if address is not None and expression.loop is not None and address.loop is expression.loop:
            self.flagged(address, expression.flags)
        return address

    def base_of(self, expression: Expression) -> Expression:
        """The expression less its `offset`."""
        offset = expression.offset
        if offset == 0:
            return expression
        if expression.base is None:
            expression.base = self.plus(expression, -offset)
        return expression.base

    def flagged(self, expression: Expression, flags: int) -> Expression:
        if flags & ~expression.flags:
            if expression.is_affine:
                expression.flags |= flags | NW
            elif expression.kind == ex.ADD or expression.kind == ex.MUL:
                expression.flags |= flags & (NUW | NSW)
            self.ranges.forget(expression)
        return expression

    # Facts about expressions

    def range(self, expression: Expression) -> Range:
        return self.ranges.of(expression)

    def trailing_zeros(self, expression: Expression) -> int:
        found = self._zeros.get(expression)
        if found is None:
            found = count_trailing_zeros(self, expression)
            self._zeros[expression] = found
        return found

    def never_wraps(self, expression: Expression, is_signed: bool) -> bool:
        """Has a sum, product or recurrence the flag NSW, or NUW? It gets the flag if that can be proved."""
        flag = wrap_flag(is_signed)
        if expression.flags & flag:
            return True
        if expression.kind == ex.ADD:
            holds = self.ranges.sum_fits(expression.operands, is_signed)
        elif expression.kind == ex.MUL:
            holds = self.ranges.product_fits(expression.operands, is_signed)
        else:
            holds = self._stays_in_range(expression, is_signed, is_signed)
        if holds:
            self.flagged(expression, flag)
        return holds

    def never_crosses_zero(self, recurrence: Expression) -> bool:
        """Does a falling recurrence stay among the unsigned values?"""
        return self.range(recurrence.operands[1]).is_negative() and self._stays_in_range(recurrence, False, True)

    def _stays_in_range(self, recurrence: Expression, is_signed: bool, has_signed_step: bool) -> bool:
        loop = recurrence.loop
        if loop is None or not recurrence.is_affine or self._open_phis or self._nesting >= _MAX_NESTING:
            return False
        question = recurrence.serial * 4 + is_signed * 2 + has_signed_step
        if question not in self._wrap_questions:
            self._wrap_questions[question] = False
            self._nesting += 1
            holds = stays_in_range(self, recurrence, loop, is_signed, has_signed_step)
            self._nesting -= 1
            self._wrap_questions[question] = holds
            if not holds and self._counts.get(loop) is _NO_COUNTS:
                del self._wrap_questions[question]
            return holds
        return self._wrap_questions[question]

    # Loops

    def loop_of(self, block: Block) -> Loop | None:
        return self.nest.loop_of(block)

    def behaviour(self, loop: Loop) -> Behaviour:
        return behaviour_of(loop, self._behaviours)

    def counts(self, loop: Loop) -> Counts:
        found = self._counts.get(loop)
        if found is not None:
            return found
        if self._open_phis or self._nesting >= _MAX_NESTING - 2:
            return _NO_COUNTS
        self._counts[loop] = _NO_COUNTS
        mark = len(self._provisional)
        self._open_counts += 1
        self._nesting += 1
        found = compute_counts(self, loop)
        self._nesting -= 1
        self._open_counts -= 1
        self._counts[loop] = found
        self._settle(mark, None, 0)
        return found

    def entry_ranges(self, loop: Loop) -> Ranges:
        """The ranges under the guards before the loop."""
        found = self._entry_ranges.get(loop)
        if found is not None:
            return found
        if self._open_phis or self._nesting >= _MAX_NESTING - 2:
            return self.ranges
        self._entry_ranges[loop] = self.ranges
        self._nesting += 1
        found = ranges_given(self, facts_of(self, self.guards.at_start(loop.header), _ALL_LEAVES))
        self._nesting -= 1
        self._entry_ranges[loop] = found
        return found

    def at_iteration(self, recurrence: Expression, iteration: Expression) -> Expression | None:
        """None for a symbolic iteration of a recurrence of high degree."""
        return polynomials.at_iteration(self, recurrence, iteration) if recurrence.loop is not None else recurrence

    def after_loops(self, expression: Expression, place: Loop | None, may_add_poison: bool = True) -> Expression:
        """Its value as seen from `place`: loops that are not around it have ended, if their counts are known.

        A closed form is poison with its step, even if that was never taken. What may be expanded must not add poison.
        """
        scope = expression.scope
        if scope is None or (
            place is not None and scope is place.header and expression.size <= 3 and expression.loop is place
        ):
            return expression
        rewriter = FinalValues(self, place)
        result = rewriter.rewrite(expression)
        if result is None or result is expression or result.is_too_large:
            return expression
        return result if may_add_poison or not rewriter.added_poison(expression, result) else expression

    def on_leaving(
        self, expression: Expression, loop: Loop, count: Expression, unsafe: list[Expression]
    ) -> Expression | None:
        """Its value when the loop has taken its backedge `count` times, if that is invariant.

        `unsafe` gains the unknowns that must be frozen, lest the result be poison where the expression is not.
        """
        rewriter = FinalValues(self, loop.parent)
        rewriter.stopped = loop
        rewriter.iteration = count
        result = rewriter.rewrite(expression)
        if result is None or not result.is_invariant(loop) or result.is_too_large:
            return None
        unsafe.extend(rewriter.added_poison(expression, result))
        return result

    # Rewriting

    def init(self, expression: Expression, loop: Loop, refuse_other_loops: bool = False) -> Expression | None:
        return InitRewriter(self, loop, refuse_other_loops).rewrite(expression)

    def post_increment(self, expression: Expression, loop: Loop, refuse_other_loops: bool = False) -> Expression | None:
        return PostIncrementRewriter(self, loop, refuse_other_loops).rewrite(expression)

    def substitute(self, expression: Expression, replacements: dict[Value, Expression]) -> Expression | None:
        return ParameterRewriter(self, replacements).rewrite(expression)

    # Predicates, each by its name or its number

    def is_known_predicate(
        self, predicate: str | int, left: Expression, right: Expression, point: Instruction | None = None
    ) -> bool:
        """Does it hold wherever both sides have values, or whenever `point` is reached? False means "not known"."""
        number = _predicate_number(predicate, left, right)
        first = self.as_integer(left)
        second = self.as_integer(right)
        if first is None or second is None:
            return False
        scope = left.scope
        if scope is None or (right.scope is not None and right.scope.tree_enter > scope.tree_enter):
            scope = right.scope
        guards = self.guards.before(point) if point is not None else self.guards.at_start(scope or self.function.entry)
        if not predicates.is_equality(number):
            for side in (first, second):
                # A recurrence with a flag is monotonic, whatever its step.
                if side.is_affine and not side.operands[1].is_constant:
                    self.never_wraps(side, predicates.is_signed(number))
        return self.is_known_given(guards, number, first, second) or holds_by_induction(self, number, first, second)

    def is_known_on_entry(self, predicate: str | int, left: Expression, right: Expression, loop: Loop) -> bool:
        number = _predicate_number(predicate, left, right)
        return self.is_known_given(self.guards.at_start(loop.header), number, left, right)

    def is_known_given(self, guards: Guard | None, predicate: int, left: Expression, right: Expression) -> bool:
        first = self.as_integer(left)
        second = self.as_integer(right)
        if first is None or second is None:
            return False
        quick = regions.compare(predicate, self.range(first), self.range(second))
        if quick is not None or self._nesting >= _MAX_NESTING:
            return quick is True
        self._nesting += 1
        prover = Prover(self, guards, relevant_leaves(self, first, second))
        holds = prover.proves(predicate, first, second)
        prover.release()
        self._nesting -= 1
        return holds

    def decide(self, predicate: int, left: Value, right: Value, point: Instruction) -> bool | None:
        """The answer of a compare just before `point`, unless one of the values is poison."""
        return decide_compare(self, predicate, left, right, point)


def _predicate_number(predicate: str | int, left: Expression, right: Expression) -> int:
    if left.type is not right.type:
        raise TypeError(f"cannot compare {left.type} with {right.type}")
    number = predicates.ICMP_BY_NAME.get(predicate, 0) if isinstance(predicate, str) else predicate
    if number < predicates.EQ or number > predicates.SLE:
        raise ValueError(f"{predicate!r} is not a predicate of icmp")
    return number
