"""What the parts of indvars share. Nothing is erased before the end, so that the evolution stays true."""

from __future__ import annotations

from typing import Final, final

from qedopt.analysis.scev.evolution import ScalarEvolution
from qedopt.ir import constants
from qedopt.ir import opcodes as op
from qedopt.ir.builder import Builder
from qedopt.ir.effects import is_removable
from qedopt.ir.instruction import Instruction
from qedopt.ir.types import Type
from qedopt.ir.values import Value
from qedopt.passes.context import PassContext
from qedopt.passes.dce import erase_dead
from qedopt.passes.instsimplify import simplify
from qedopt.passes.loops.expander import Expander
from qedopt.passes.loops.lcssa import close_values

_MAX_CYCLE: Final = 16
_MAX_REUSED: Final = 4


@final
class Editor:
    def __init__(self, evolution: ScalarEvolution, context: PassContext) -> None:
        self.evolution = evolution
        self.expander = Expander(evolution)
        self.context = context
        self.changed = False
        # Instructions that may have lost their last use, and those that may have gained one outside their loop.
        self.unused: list[Instruction] = []
        self._unclosed: list[Instruction] = []
        self._simplifiable: list[Instruction] = []
        self._extensions: dict[Value, list[Instruction]] = {}

    def did(self, what: str) -> None:
        self.changed = True
        self.context.count(what)

    def replace(self, instruction: Instruction, value: Value, what: str) -> None:
        instruction.replace_all_uses_with(value)
        self.unused.append(instruction)
        if isinstance(value, Instruction) and value.block is not instruction.block:
            self._unclosed.append(value)
        self.did(what)

    def replace_variable(self, phi: Instruction, value: Value) -> None:
        """By the only value that it takes. Its users are simplified at the end."""
        self._simplifiable.extend(phi.users())
        self.replace(phi, value, "constant variables replaced")

    def set_operand(self, instruction: Instruction, index: int, value: Value) -> None:
        old = instruction.inputs[index]
        if isinstance(old, Instruction):
            self.unused.append(old)
        instruction.set_operand(index, value)
        self.changed = True

    def extend(self, value: Value, type: Type, is_signed: bool, point: Instruction) -> Value:
        """The value in a wider type, made outside the loops that do not define it."""
        known = self.evolution.of(value)
        if known.is_constant:
            return constants.integer(type, known.signed if is_signed else known.number)
        loop = self.evolution.loop_of(point.block)
        while loop is not None and not loop.defines(value) and loop.preheader is not None:
            point = loop.entries[0].terminator
            loop = loop.parent
        opcode = op.SEXT if is_signed else op.ZEXT
        for made in self._extensions.get(value, [])[-_MAX_REUSED:]:
            if made.opcode == opcode and made.type is type and made.block is point.block and made.comes_before(point):
                return made
        made = Builder(point).cast(opcode, value, type)
        self._extensions.setdefault(value, []).append(made)
        self.unused.append(made)
        return made

    def close_uses(self) -> None:
        """Restore LCSSA form."""
        self.expander.finish()
        close_values(self._unclosed, self.evolution.nest)

    def finish(self) -> None:
        for loop in self.evolution.nest.loops:
            if loop.header.use_count == 2:
                for phi in loop.header.phis():
                    start = phi.incoming_value(loop.entries[0])
                    if phi.use_count and phi.incoming_value(loop.latches[0]) in (start, phi):
                        self.replace_variable(phi, start)
        self._simplify_users()
        self.close_uses()
        self.unused.extend(self.expander.created)
        self.changed = erase_dead(self.unused) > 0 or self.changed
        for loop in reversed(self.evolution.nest.loops):
            for phi in loop.header.phis():
                if phi.is_attached and _erase_dead_cycle(phi):
                    self.changed = True

    def _simplify_users(self) -> None:
        while self._simplifiable:
            user = self._simplifiable.pop()
            is_open = user.is_attached and user.use_count > 0 and user.block.tree_enter >= 0
            found = simplify(user) if is_open and op.is_pure(user.opcode) else None
            if found is not None:
                self._simplifiable.extend(user.users())
                self.replace(user, found, "users simplified")


def _erase_dead_cycle(phi: Instruction) -> bool:
    """Erase a phi with all that depends on it, if that is little and has no effect."""
    members = [phi]
    for member in members:
        if member.use_count > _MAX_CYCLE:
            return False
        for user in member.users():
            if user not in members:
                if len(members) == _MAX_CYCLE or not (user.opcode == op.PHI or is_removable(user)):
                    return False
                members.append(user)
    inputs: list[Instruction] = []
    for member in members:
        inputs.extend([operand for operand in member.inputs if isinstance(operand, Instruction)])
        member.replace_and_erase(constants.poison(member.type))
    erase_dead(inputs)
    return True
