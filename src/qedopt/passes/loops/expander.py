"""Turns expressions of scalar evolution back into instructions."""

from __future__ import annotations

from typing import Final, final

from qedopt.analysis.definedness import can_create_poison, never_poison
from qedopt.analysis.loops import Loop
from qedopt.analysis.scev import expressions as ex
from qedopt.analysis.scev.evolution import ScalarEvolution
from qedopt.analysis.scev.expressions import NSW, NUW, Expression
from qedopt.analysis.scev.operators import poison_sources
from qedopt.domains.bits import is_power_of_two
from qedopt.evaluate.folding import fold
from qedopt.ir import constants, intrinsics
from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir.builder import Builder
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value
from qedopt.passes.loops.lcssa import close_values

# What a few instructions before a loop may cost, if that only saves a little inside it.
CHEAP: Final = 4
_DIVISION_COST: Final = 4
_MAX_CANDIDATES: Final = 8
_MAX_INSPECTED: Final = 16
_CASTS: Final = {ex.TRUNC: op.TRUNC, ex.ZEXT: op.ZEXT, ex.SEXT: op.SEXT, ex.PTRTOINT: op.PTRTOINT}
_EXTREMA: Final = {
    ex.UMAX: intrinsics.UMAX,
    ex.SMAX: intrinsics.SMAX,
    ex.UMIN: intrinsics.UMIN,
    ex.SMIN: intrinsics.SMIN,
    ex.UMIN_SEQ: intrinsics.UMIN,
}


@final
class Expander:
    """Ask `cost`, then `expand`, and call `finish` at the end. It changes no edges, so the evolution stays valid.

    The new code has no undefined behaviour, and is poison only if an unknown in the expression is.
    """

    def __init__(self, evolution: ScalarEvolution) -> None:
        self.evolution = evolution
        self.created: list[Instruction] = []
        self._made: dict[Expression, list[Instruction]] = {}
        self._frozen: dict[Value, Instruction] = {}
        self._unclosed: list[Instruction] = []

    def cost(self, expression: Expression, point: Instruction) -> int:
        """About how many new instructions it would take before `point`, or -1 if it cannot be expanded there."""
        if expression.traits & ex.HAS_UNDEF:
            return -1
        total = 0
        pending = [expression]
        seen = {expression}
        while pending:
            part = pending.pop()
            if part.is_constant or self._existing(part, point) is not None:
                continue
            own = self._own_cost(part, point)
            if own < 0:
                return -1
            total += own
            for operand in part.operands:
                if operand not in seen:
                    seen.add(operand)
                    pending.append(operand)
        return total

    def is_cheap(self, expression: Expression, point: Instruction, budget: int = CHEAP) -> bool:
        return 0 <= self.cost(expression, point) <= budget

    def _own_cost(self, part: Expression, point: Instruction) -> int:
        evolution = self.evolution
        tree = evolution.nest.tree
        kind = part.kind
        value = part.value
        if value is not None:
            is_erased = isinstance(value, Instruction) and not value.is_attached
            return 0 if not is_erased and tree.is_available_at(value, point) else -1
        if part.loop is not None:
            if part.loop.preheader is None or part.loop.latch is None or part.loop.header.use_count != 2:
                return -1
            return 2 * len(part.operands) - 2 if part.loop.contains(point.block) else -1
        if kind == ex.UDIV:
            divisor = part.operands[1]
            if evolution.range(divisor).contains(0) or self._poisonous_unknowns(divisor):
                return -1
            return 1 if divisor.is_constant and is_power_of_two(divisor.number) else _DIVISION_COST
        if kind == ex.PTRTOINT:
            return -1 if evolution.layout.is_non_integral(part.operands[0].type) else 0
        return 0 if kind == ex.TRUNC or _is_negation(part) else max(1, len(part.operands) - 1)

    def _poisonous_unknowns(self, expression: Expression) -> list[Expression]:
        return [part for part in expression.parts() if self.evolution.may_be_poison(part)]

    def expand_frozen(self, expression: Expression, unknowns: list[Expression], point: Instruction) -> Value | None:
        """As `expand`, with those unknowns frozen, and the `copied_undefs`. None if it then cannot be expanded."""
        evolution = self.evolution
        unknowns = unknowns + evolution.copied_undefs(expression)
        if not unknowns:
            return self.expand(expression, point)
        replacements: dict[Value, Expression] = {}
        for unknown in unknowns:
            value = unknown.value
            if value is None:
                continue
            # The recurrences of outer loops can only use what is frozen before those loops.
            place = self._outside_loops(unknown, point)
            frozen = self._frozen.get(value)
            if frozen is None or not evolution.nest.tree.is_available_at(frozen, place):
                builder = Builder(place)
                frozen = builder.unary(op.FREEZE, value)
                self._note(builder)
                self._frozen[value] = frozen
            replacements[value] = evolution.of(frozen)
        safe = evolution.substitute(expression, replacements)
        return None if safe is None or self.cost(safe, point) < 0 else self.expand(safe, point)

    def _outside_loops(self, expression: Expression, point: Instruction) -> Instruction:
        """The place before all the loops around `point` in which it is invariant."""
        loop = self.evolution.loop_of(point.block)
        while loop is not None and expression.is_invariant(loop) and loop.preheader is not None:
            point = loop.entries[0].terminator
            loop = loop.parent
        return point

    def expand(self, expression: Expression, point: Instruction) -> Value:
        """A value that is available at `point`. Each part is computed outside the loops in which it is invariant."""
        if expression.is_constant:
            return constants.integer(expression.type, expression.number)
        found = expression.value or self._existing(expression, point)
        if found is None:
            point = self._outside_loops(expression, point)
            builder = Builder(point)
            found = self._build(expression, point, builder)
            self._note(builder)
            if expression.scope is None and isinstance(found, Instruction):
                found = fold(found) or found
            if isinstance(found, Instruction):
                self._made.setdefault(expression, []).append(found)
        if isinstance(found, Instruction):
            home = self.evolution.loop_of(found.block)
            if home is not None and not home.contains(point.block):
                self._unclosed.append(found)
        return found

    def finish(self) -> None:
        """Restore LCSSA form, once the values have their uses."""
        close_values([value for value in self._unclosed if value.is_attached], self.evolution.nest)
        self._unclosed.clear()

    def _note(self, builder: Builder) -> None:
        self.created.extend(builder.created)
        for made in builder.created:
            for operand in made.inputs:
                if isinstance(operand, Instruction) and operand.block is not made.block:
                    self._unclosed.append(operand)

    def _existing(self, expression: Expression, point: Instruction) -> Instruction | None:
        evolution = self.evolution
        for made in self._made.get(expression, [])[-_MAX_CANDIDATES:]:
            if made.is_attached and evolution.nest.tree.is_available_at(made, point):
                return made
        for value in evolution.values_of(expression)[:_MAX_CANDIDATES]:
            if value.is_attached and evolution.nest.tree.is_available_at(value, point):
                home = evolution.loop_of(value.block)
                if home is None or (home.contains(point.block) and not expression.is_invariant(home)):
                    if self.stands_for(value, expression, point):
                        return value
        return None

    def stands_for(self, value: Value, expression: Expression, point: Instruction) -> bool:
        """Is a value with that expression poison at `point` only if the expression is?"""
        if value in self.evolution.conditional:
            return False
        if never_poison(value, point):
            return True
        sources = poison_sources(expression)
        inspected = [value]
        for part in inspected:
            if never_poison(part):
                continue
            if self.evolution.table.is_unknown_in(part, sources):
                continue
            if not isinstance(part, Instruction) or len(inspected) > _MAX_INSPECTED:
                return False
            if can_create_poison(part) and not self._has_true_flags(part):
                return False
            inspected.extend([operand for operand in part.inputs if operand not in inspected])
        return True

    def _has_true_flags(self, instruction: Instruction) -> bool:
        if instruction.opcode != op.ADD or instruction.type.is_vector:
            return False
        evolution = self.evolution
        total = evolution.of(instruction)
        if total.kind != ex.ADD or len(total.operands) != 2 or instruction.flags & ~total.flags:
            return False
        return total.operands.count(evolution.of(instruction.inputs[0])) == 1

    def _build(self, expression: Expression, point: Instruction, builder: Builder) -> Value:
        kind = expression.kind
        operands = expression.operands
        if expression.loop is not None:
            return self._build_recurrence(expression, expression.loop, point, builder)
        if kind == ex.VSCALE:
            return builder.intrinsic(intrinsics.VSCALE, expression.type, [])
        if kind in _CASTS:
            return builder.cast(_CASTS[kind], self.expand(operands[0], point), expression.type)
        if kind == ex.ADD:
            return self._build_sum(expression, point, builder)
        if kind == ex.MUL:
            return self._build_product(expression, point, builder)
        if kind == ex.UDIV:
            dividend = self.expand(operands[0], point)
            if operands[1].is_constant and is_power_of_two(operands[1].number):
                return builder.binary(op.LSHR, dividend, _logarithm(operands[1]))
            return builder.binary(op.UDIV, dividend, self.expand(operands[1], point))
        result = self.expand(operands[-1], point)
        for index in range(len(operands) - 2, -1, -1):
            if kind == ex.UMIN_SEQ and not never_poison(result):
                result = builder.unary(op.FREEZE, result)
            result = builder.intrinsic(_EXTREMA[kind], expression.type, [result, self.expand(operands[index], point)])
        return result

    def _build_sum(self, total: Expression, point: Instruction, builder: Builder) -> Value:
        evolution = self.evolution
        flags = total.flags & (NUW | NSW if len(total.operands) == 2 else NUW)
        for base in total.operands:
            if base.type.is_pointer:
                offset = evolution.add([term for term in total.operands if term is not base])
                return _advance(builder, self.expand(base, point), self.expand(offset, point), flags & NUW)
        # What is added comes first, then what is subtracted, then the constant.
        terms = [term for term in reversed(total.operands) if not term.is_constant and not _is_negation(term)]
        negations = [term for term in total.operands if _is_negation(term)]
        first = total.operands[0]
        is_constant_first = first.is_constant and not terms
        terms = ([first] if is_constant_first else terms) + negations
        if first.is_constant and not is_constant_first:
            terms.append(first)
        result = self.expand(terms[0], point)
        for term in terms[1:]:
            if _is_negation(term):
                result = builder.binary(op.SUB, result, self.expand(term.operands[1], point))
            else:
                result = builder.binary(op.ADD, result, self.expand(term, point), 0 if negations else flags)
        return result

    def _build_product(self, product: Expression, point: Instruction, builder: Builder) -> Value:
        flags = product.flags if len(product.operands) == 2 else 0
        result = self.expand(product.operands[-1], point)
        for factor in reversed(product.operands[:-1]):
            if factor.equals(-1):
                result = builder.binary(op.SUB, constants.zero(product.type), result)
            elif factor.is_constant and is_power_of_two(factor.number):
                result = builder.binary(op.SHL, result, _logarithm(factor), flags if factor.signed > 0 else flags & NUW)
            else:
                result = builder.binary(op.MUL, result, self.expand(factor, point), flags)
        return result

    def _build_recurrence(self, recurrence: Expression, loop: Loop, point: Instruction, builder: Builder) -> Value:
        evolution = self.evolution
        step = evolution.recurrence(recurrence.operands[1:], loop)
        if recurrence.is_affine and poison_sources(recurrence).issuperset(self._poisonous_unknowns(step)):
            earlier = self._existing(evolution.subtract(recurrence, step), point)
            if earlier is not None:
                return _advance(builder, earlier, self.expand(step, point), 0)
        preheader = loop.entries[0]
        latch = loop.latches[0]
        start = self.expand(recurrence.operands[0], preheader.terminator)
        amount = self.expand(step, latch.terminator)
        phi = Builder(loop.header).phi(recurrence.type, "indvar")
        inside = Builder(latch.terminator)
        # The flags cover the steps that are taken, and only the phi uses this one.
        following = _advance(inside, phi, amount, recurrence.flags & (NUW | NSW))
        following.name = "indvar.next"
        phi.add_incoming(start, preheader)
        phi.add_incoming(following, latch)
        self.created.append(phi)
        self._note(inside)
        return phi


def _is_negation(expression: Expression) -> bool:
    return expression.kind == ex.MUL and len(expression.operands) == 2 and expression.operands[0].equals(-1)


def _logarithm(power: Expression) -> Value:
    return constants.integer(power.type, power.number.bit_length() - 1)


def _advance(builder: Builder, value: Value, amount: Value, flags: int) -> Instruction:
    if value.type.is_pointer:
        return builder.getelementptr(builder.block.function.module.layout.byte_type, value, [amount], flags & fl.NUW)
    return builder.binary(op.ADD, value, amount, flags)
