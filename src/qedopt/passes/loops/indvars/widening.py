"""Gives a variable the type that it is extended to, where it does not wrap, so that the extensions go."""

from __future__ import annotations

from typing import Final, final

from qedopt.analysis.loops import Loop
from qedopt.analysis.scev.expressions import NSW, wrap_flag
from qedopt.analysis.scev.values import extended, wrap_flags_of
from qedopt.domains import predicates
from qedopt.ir import constants
from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir.builder import Builder
from qedopt.ir.constants import ConstantInt
from qedopt.ir.instruction import Instruction
from qedopt.ir.types import Type
from qedopt.ir.values import Value
from qedopt.passes.loops.indvars.editor import Editor

_MAX_SEARCHED: Final = 64
_ARITHMETIC: Final = (op.ADD, op.SUB, op.MUL, op.SHL)


def _is_arithmetic(instruction: Instruction) -> bool:
    return instruction.opcode in _ARITHMETIC or instruction.flags & fl.DISJOINT != 0


def _widest_extension(editor: Editor, phi: Instruction, loop: Loop) -> Instruction | None:
    """Of the variable or of sums and multiples of it, to a native type, that gives a recurrence."""
    evolution = editor.evolution
    best: Instruction | None = None
    sources = [phi]
    for source in sources:
        for user in source.users():
            if user.use_count == 0 or not loop.contains(user.block):
                continue
            if user.opcode == op.SEXT or user.opcode == op.ZEXT:
                if evolution.layout.is_native_width(user.type.width) and evolution.of(user).last_loop is not None:
                    if evolution.of(user).is_affine and (best is None or user.type.width > best.type.width):
                        best = user
            elif _is_arithmetic(user) and len(sources) < _MAX_SEARCHED and user not in sources:
                if evolution.of(user).is_affine:
                    sources.append(user)
    return best


def widen_variables(editor: Editor, loop: Loop) -> bool:
    evolution = editor.evolution
    has_widened = False
    for phi in loop.header.phis():
        if not phi.type.is_integer or phi.type.is_vector or evolution.of(phi).loop is not loop:
            continue
        extension = _widest_extension(editor, phi, loop) if evolution.of(phi).is_affine else None
        if extension is not None:
            is_signed = extension.opcode == op.SEXT
            for choice in (is_signed, not is_signed):
                if _Widener(editor, loop, extension.type, choice).widen(phi):
                    has_widened = True
                    break
    return has_widened


@final
class _Widener:
    """Each wide value is the extension of its narrow one, unless that is poison."""

    def __init__(self, editor: Editor, loop: Loop, type: Type, is_signed: bool) -> None:
        self.editor = editor
        self.evolution = editor.evolution
        self.loop = loop
        self.type = type
        self.is_signed = is_signed
        self.wide: dict[Value, Instruction] = {}
        self.pending: list[Instruction] = []

    def widen(self, phi: Instruction) -> bool:
        editor = self.editor
        evolution = self.evolution
        loop = self.loop
        entry = loop.entries[0].terminator
        recurrence = extended(evolution, phi, self.type, self.is_signed, 0)
        if recurrence.loop is not loop or not editor.expander.is_cheap(recurrence.operands[1], entry):
            return False
        update = phi.incoming_value(loop.latches[0])
        if not isinstance(update, Instruction) or not _is_arithmetic(update) or loop.header.insertion_point() is None:
            return False
        start = phi.incoming_value(entry.block)
        wide = Builder(loop.header).phi(self.type, "indvars.iv")
        wide.location = phi.location
        self.wide[phi] = wide
        self.pending.append(phi)
        # The list grows while it is walked.
        for narrow in self.pending:
            for user in narrow.users():
                if user.use_count and user not in self.wide and user.uses(narrow):
                    self._widen_use(narrow, user)
        following = self.wide.get(update)
        if following is None:
            step = editor.expander.expand(recurrence.operands[1], entry)
            following = Builder(update).binary(op.ADD, wide, step, NSW if self.type.width > phi.type.width + 1 else 0)
            self.wide[update] = following
            self.pending.append(update)
        following.name = "indvars.iv.next"
        wide.add_incoming(editor.extend(start, self.type, self.is_signed, entry), entry.block)
        wide.add_incoming(following, loop.latches[0])
        for narrow in self.pending:
            self._retire(narrow)
        editor.did("variables widened")
        return True

    def _retire(self, narrow: Instruction) -> None:
        place = narrow.block.insertion_point() if narrow.opcode == op.PHI else narrow
        if place is not None:
            trunc = Builder(place).cast(op.TRUNC, self.wide[narrow], narrow.type)
            self.editor.replace(narrow, trunc, "values widened")
            self.editor.unused.append(trunc)

    def _is_non_negative(self, value: Value, point: Instruction) -> bool:
        if self.evolution.range(self.evolution.of(value)).is_non_negative():
            return True
        return self.evolution.decide(predicates.SGE, value, constants.zero(value.type), point) is True

    def _operand(self, value: Value, is_signed: bool, user: Instruction) -> Value:
        return self.wide.get(value) or self.editor.extend(value, self.type, is_signed, user)

    def _widen_use(self, narrow: Instruction, user: Instruction) -> None:
        opcode = user.opcode
        if opcode == op.SEXT or opcode == op.ZEXT:
            is_same = (opcode == op.SEXT) == self.is_signed or user.flags & fl.NNEG != 0
            if is_same or self._is_non_negative(narrow, user):
                result = Builder(user).resize(self.wide[narrow], user.type, self.is_signed)
                self.editor.replace(user, result, "extensions removed")
        elif opcode == op.ICMP:
            self._widen_compare(user)
        elif _is_arithmetic(user) and self.evolution.of(user).is_affine:
            self._widen_arithmetic(user)
        elif opcode == op.PHI and len(user.inputs) == 1 and _is_extended(user):
            wide = Builder(user).phi(self.type)
            wide.add_incoming(self.wide[narrow], user.incoming[0])
            self.wide[user] = wide
            self.pending.append(user)

    def _widen_compare(self, compare: Instruction) -> None:
        # Sign extension keeps the unsigned order too.
        is_signed = self.is_signed
        if predicates.is_signed(compare.predicate) and not is_signed:
            is_signed = True
            for operand in compare.inputs:
                if operand in self.wide and not self._is_non_negative(operand, compare):
                    return
        for index in range(2):
            self.editor.set_operand(compare, index, self._operand(compare.inputs[index], is_signed, compare))
        if not is_signed:
            compare.flags = 0

    def _widen_arithmetic(self, user: Instruction) -> None:
        left = user.inputs[0]
        right = user.inputs[1]
        flags = wrap_flags_of(user)
        opcode = op.ADD if user.opcode == op.OR else int(user.opcode)
        if opcode == op.SHL and not isinstance(right, ConstantInt):
            return
        operand_is_signed = self.is_signed
        if not flags & wrap_flag(self.is_signed):
            # An unsigned variable may still move by a signed amount, if it stays at or above zero.
            if self.is_signed or not flags & NSW or not self._is_non_negative(user, user.next or user):
                return
            for operand in user.inputs:
                if operand in self.wide and not self._is_non_negative(operand, user):
                    return
            operand_is_signed = True
        first = self._operand(left, operand_is_signed, user)
        second = self._operand(right, operand_is_signed and opcode != op.SHL, user)
        wide = Builder(user).binary(opcode, first, second, flags if operand_is_signed else flags & fl.NUW | NSW)
        self.wide[user] = wide
        self.pending.append(user)
        self.editor.unused.append(wide)


def _is_extended(value: Instruction) -> bool:
    user = value.sole_user()
    return user is not None and (user.opcode == op.SEXT or user.opcode == op.ZEXT)
