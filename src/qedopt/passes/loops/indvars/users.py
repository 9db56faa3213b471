"""Simplifies the instructions that use a loop's variables, by what is known of those in every iteration."""

from __future__ import annotations

from typing import Final, final

from qedopt.analysis.definedness import never_undef
from qedopt.analysis.loops import Loop
from qedopt.analysis.patterns import as_operation, checked_opcode
from qedopt.analysis.scev.compares import prover_at, sum_fits_at
from qedopt.analysis.scev.expressions import HAS_RECURRENCE, HAS_UNDEF, NSW, NUW, Expression, wrap_flag
from qedopt.analysis.scev.induction import relevant_leaves
from qedopt.analysis.scev.poison import is_poison_with
from qedopt.analysis.scev.values import is_tracked
from qedopt.domains import predicates, regions
from qedopt.domains.bits import bit
from qedopt.domains.range_transfer import SUB, overflows
from qedopt.ir import constants, intrinsics
from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir.builder import Builder
from qedopt.ir.constants import ConstantInt
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value
from qedopt.passes.loops.indvars.editor import Editor
from qedopt.passes.loops.indvars.floats import remove_round_trips

_MAX_GUARDS: Final = 32
_CHOICES: Final = {
    intrinsics.SMAX: predicates.SGE,
    intrinsics.SMIN: predicates.SLE,
    intrinsics.UMAX: predicates.UGE,
    intrinsics.UMIN: predicates.ULE,
}


def simplify_users(editor: Editor, loop: Loop) -> None:
    evolution = editor.evolution
    simplifier = _Simplifier(editor, loop)
    sources = [phi for phi in loop.header.phis() if is_tracked(phi.type)]
    seen = set(sources)
    # The list grows while it is walked.
    for source in sources:
        for user in source.users():
            if user in seen or not loop.contains(user.block):
                continue
            seen.add(user)
            if user.use_count == 0:
                editor.unused.append(user)
                continue
            followed = simplifier.visit(user, source)
            for result in followed:
                if isinstance(result, Instruction) and is_tracked(result.type) and loop.contains(result.block):
                    if evolution.of(result).last_loop is loop:
                        sources.append(result)


@final
class _Simplifier:
    def __init__(self, editor: Editor, loop: Loop) -> None:
        self.editor = editor
        self.evolution = editor.evolution
        self.loop = loop
        self.entry = loop.entries[0].terminator

    def visit(self, user: Instruction, source: Instruction) -> list[Value]:
        """Returns what stands for it afterwards."""
        operation = user.operation
        if operation >= intrinsics.SADD_WITH_OVERFLOW and operation <= intrinsics.UMUL_WITH_OVERFLOW:
            return self._unchecked(user)
        if operation == op.SITOFP or operation == op.UITOFP:
            remove_round_trips(self.editor, user)
        if not is_tracked(user.type):
            return []
        found = self._compare(user) if operation == op.ICMP else self._value(user, source)
        if found is None:
            return [] if operation == op.ICMP else [user]
        self.editor.replace(user, found, "compares decided" if operation == op.ICMP else "users simplified")
        return [found]

    def _holds(self, predicate: int, left: Value, right: Value, point: Instruction) -> bool:
        return self.evolution.is_known_predicate(predicate, self.evolution.of(left), self.evolution.of(right), point)

    def _is_non_negative(self, value: Value, point: Instruction) -> bool:
        return self.evolution.decide(predicates.SGE, value, constants.zero(value.type), point) is True

    def _compare(self, compare: Instruction) -> Value | None:
        evolution = self.evolution
        left = compare.inputs[0]
        right = compare.inputs[1]
        first = evolution.integer_of(left)
        second = evolution.integer_of(right)
        if first is None or second is None:
            return None
        is_counted = self._is_counted_exit(compare)
        if is_counted or (first is not second and not (first.traits | second.traits) & HAS_RECURRENCE):
            answer = regions.compare(compare.predicate, evolution.range(first), evolution.range(second))
        else:
            answer = evolution.decide(compare.predicate, left, right, _common_point(self.editor, compare))
        if answer is not None:
            return constants.boolean(compare.type, answer)
        if is_counted or not (self._make_invariant(compare, 0) or self._make_invariant(compare, 1)):
            if predicates.is_signed(compare.predicate):
                if evolution.range(first).is_non_negative() and evolution.range(second).is_non_negative():
                    compare.predicate = predicates.to_unsigned(compare.predicate)
                    compare.flags |= fl.SAMESIGN
                    self.editor.did("compares made unsigned")
        return None

    def _is_counted_exit(self, compare: Instruction) -> bool:
        """Is it the loop's only exit test, and so sure to have both answers unless its count is zero?"""
        branch = compare.sole_user()
        exiting = self.loop.exiting_blocks()
        if branch is None or len(exiting) != 1 or exiting[0].last is not branch:
            return False
        return self.evolution.counts(self.loop).exact is not None

    def _passing_predicate(self, compare: Instruction) -> int:
        """What holds of its operands whenever the backedge is taken, or 0."""
        guard = self.evolution.guards.on_backedge(self.loop)
        outside = self.evolution.guards.at_start(self.loop.header)
        for _turn in range(_MAX_GUARDS):
            if guard is None or guard is outside:
                break
            if guard.left is compare.inputs[0] and guard.right is compare.inputs[1]:
                if guard.predicate == compare.predicate or guard.predicate == predicates.inverse(compare.predicate):
                    return guard.predicate
            guard = guard.rest
        return 0

    def _make_invariant(self, compare: Instruction, side: int) -> bool:
        """A compare that must pass for the loop to go on, and goes on passing if it did at first."""
        evolution = self.evolution
        loop = self.loop
        moving = evolution.of(compare.inputs[side])
        fixed = evolution.of(compare.inputs[1 - side])
        if moving.loop is not loop or not fixed.is_invariant(loop) or moving.type.is_pointer:
            return False
        start = moving.operands[0]
        passing = self._passing_predicate(compare)
        if not passing or predicates.is_equality(passing):
            return False
        passing = predicates.swapped(passing) if side else passing
        prover = prover_at(evolution, compare, list(compare.inputs), relevant_leaves(evolution, moving, fixed))
        prover.assume(passing, start, fixed)
        persists = prover.proves(passing, moving, fixed)
        prover.release()
        expander = self.editor.expander
        if not persists or not expander.is_cheap(start, self.entry) or not expander.is_cheap(fixed, self.entry):
            return False
        self.editor.set_operand(compare, side, expander.expand(start, self.entry))
        self.editor.set_operand(compare, 1 - side, expander.expand(fixed, self.entry))
        compare.flags = 0
        self.editor.did("compares made invariant")
        return True

    def _value(self, user: Instruction, source: Instruction) -> Value | None:
        evolution = self.evolution
        expander = self.editor.expander
        expression = evolution.of(user)
        operation = user.operation
        operands = user.inputs
        if operation == op.PHI and (len(operands) == 1 or user.block is self.loop.header):
            return None
        if expression.is_invariant(self.loop) and expander.is_cheap(expression, self.entry):
            return expander.expand_frozen(expression, [], self.entry)
        if expression is evolution.of(source) and evolution.nest.tree.is_available_at(source, user):
            if operation != op.PHI and user.uses(source):
                if is_poison_with(user, source) or expander.stands_for(source, expression, user):
                    return source
            if user.uses_of(source) == len(operands):
                return source
        if operation == op.SELECT and isinstance(operands[0], ConstantInt):
            return operands[2 if constants.is_zero(operands[0]) else 1]
        if op.is_division(operation):
            return self._division(user)
        if operation in _CHOICES:
            answer = evolution.decide(_CHOICES[operation], operands[0], operands[1], user)
            if answer is None and self._holds(_CHOICES[operation], operands[1], operands[0], user):
                answer = False
            return None if answer is None else operands[0 if answer else 1]
        if operation >= intrinsics.SADD_SAT and operation <= intrinsics.USUB_SAT:
            opcode = op.ADD if operation <= intrinsics.UADD_SAT else op.SUB
            is_signed = operation == intrinsics.SADD_SAT or operation == intrinsics.SSUB_SAT
            if self._cannot_wrap(opcode, user, is_signed):
                return Builder(user).binary(opcode, operands[0], operands[1], wrap_flag(is_signed), user.name)
        elif operation == op.TRUNC:
            self._compare_wide(user)
        elif operation in (op.ADD, op.SUB, op.MUL, op.SHL):
            self._infer_flags(user)
        return None

    def _division(self, division: Instruction) -> Value | None:
        left = division.inputs[0]
        right = division.inputs[1]
        opcode = division.opcode
        is_signed = opcode == op.SDIV or opcode == op.SREM
        if is_signed and not self._is_non_negative(left, division):
            return None
        if opcode == op.UREM or opcode == op.SREM:
            if self._holds(predicates.SLT if is_signed else predicates.ULT, left, right, division):
                return left
            if never_undef(left) and self._holds(
                predicates.SLE if is_signed else predicates.ULE, left, right, division
            ):
                builder = Builder(division)
                return builder.select(builder.compare(predicates.EQ, left, right), constants.zero(left.type), left)
        if is_signed and self._is_non_negative(right, division):
            unsigned = op.UDIV if opcode == op.SDIV else op.UREM
            return Builder(division).binary(unsigned, left, right, division.flags, division.name)
        return None

    def _operands_of(self, opcode: int, instruction: Instruction) -> list[Expression]:
        """Of a shift, as those of a product."""
        left = self.evolution.of(instruction.inputs[0])
        amount = instruction.inputs[1]
        if opcode != op.SHL:
            return [left, self.evolution.of(amount)]
        if isinstance(amount, ConstantInt) and amount.value < left.width - 1:
            return [left, self.evolution.constant(left.type, bit(amount.value))]
        return []

    def _cannot_wrap(self, opcode: int, instruction: Instruction, is_signed: bool) -> bool:
        evolution = self.evolution
        operands = self._operands_of(opcode, instruction)
        if not operands or (operands[0].traits | operands[1].traits) & HAS_UNDEF:
            return False
        if opcode == op.MUL or opcode == op.SHL:
            return evolution.ranges.product_fits(operands, is_signed)
        if opcode == op.ADD and evolution.ranges.sum_fits(operands, is_signed):
            return True
        if opcode == op.ADD and not is_signed and operands[1].is_constant and operands[1].signed < 0:
            return False
        if instruction.opcode != op.CALL and not self._needs_flags(instruction):
            return (
                opcode == op.SUB
                and overflows(SUB, evolution.range(operands[0]), evolution.range(operands[1]), is_signed) is False
            )
        return sum_fits_at(evolution, instruction, opcode == op.SUB, is_signed)

    def _needs_flags(self, instruction: Instruction) -> bool:
        """Is a search for a proof worth its time? It is for an increment, and for what may be widened."""
        if not self.evolution.of(instruction).is_affine:
            return False
        if instruction.type.width < self.evolution.layout.pointer_width():
            return instruction.flags & NSW == 0
        return instruction.flags == 0 and as_operation(instruction.inputs[0], op.PHI) is not None

    def _infer_flags(self, instruction: Instruction) -> None:
        for flag in (NSW, NUW):
            if not instruction.flags & flag and self._cannot_wrap(instruction.opcode, instruction, flag == NSW):
                instruction.flags |= flag
                self.editor.did("flags inferred")

    def _unchecked(self, call: Instruction) -> list[Value]:
        """A `with.overflow` call that never overflows becomes plain arithmetic."""
        opcode = checked_opcode(call.operation)
        is_signed = (call.operation - intrinsics.SADD_WITH_OVERFLOW) % 2 == 0
        users = call.users()
        if call.inputs[0].type.is_vector or not self._cannot_wrap(opcode, call, is_signed):
            return [user for user in users if user.opcode == op.EXTRACTVALUE]
        result = Builder(call).binary(opcode, call.inputs[0], call.inputs[1], wrap_flag(is_signed))
        self.editor.unused.append(result)
        for user in users:
            if user.opcode == op.EXTRACTVALUE:
                value = constants.boolean(user.type, False) if user.indices[0] else result
                self.editor.replace(user, value, "overflow checks removed")
        return [result]

    def _compare_wide(self, trunc: Instruction) -> None:
        """Compares of a truncation that loses nothing, with invariant values, can use the wide variable."""
        evolution = self.evolution
        wide = trunc.inputs[0]
        users = trunc.users()
        for user in users:
            if as_operation(user, op.ICMP) is None or user.uses_of(trunc) != 1:
                return
            if self.loop.defines(user.inputs[1 - user.index_of(trunc)]) or not self.loop.contains(user.block):
                return
        whole = evolution.of(wide)
        keeps_signed = evolution.resize(evolution.of(trunc), wide.type, True) is whole
        keeps_unsigned = evolution.resize(evolution.of(trunc), wide.type, False) is whole
        for user in users:
            if not keeps_signed and (predicates.is_signed(user.predicate) or not keeps_unsigned):
                return
        for user in users:
            side = user.index_of(trunc)
            is_signed = predicates.is_signed(user.predicate) or not keeps_unsigned
            self.editor.set_operand(
                user, 1 - side, self.editor.extend(user.inputs[1 - side], wide.type, is_signed, user)
            )
            self.editor.set_operand(user, side, wide)
            user.flags = 0


def _common_point(editor: Editor, compare: Instruction) -> Instruction:
    """The latest place that comes before all its uses."""
    user = compare.sole_user()
    if user is None or user.opcode == op.PHI or user.block is compare.block:
        return compare
    return (
        user.block.first_non_phi()
        if editor.evolution.loop_of(user.block) is editor.evolution.loop_of(compare.block)
        else compare
    )
