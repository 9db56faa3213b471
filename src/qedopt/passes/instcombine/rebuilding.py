"""For the folds that rebuild a whole expression. The old one is left to die, which salvages its debug records."""

from __future__ import annotations

from qedopt.ir import constants
from qedopt.ir import opcodes as op
from qedopt.ir.constants import ConstantAggregate, ConstantInt
from qedopt.ir.instruction import Instruction
from qedopt.ir.types import Type
from qedopt.ir.values import Value
from qedopt.passes.worklist import Worklist


def is_plain_constant(value: Value) -> bool:
    """Integers, undef and poison, on which all arithmetic folds."""
    if isinstance(value, ConstantAggregate):
        return False not in [is_plain_constant(lane) for lane in value.elements]
    return isinstance(value, ConstantInt) or constants.is_undef_or_poison(value)


def rebuilt(
    worklist: Worklist, old: Instruction, opcode: int, operands: list[Value], flags: int = 0, type: Type | None = None
) -> Instruction:
    """A new instruction in the place of `old`, of its type unless another is given. It is not a call or a compare."""
    made = Instruction(opcode, old.type if type is None else type, operands, flags)
    if opcode == op.PHI:
        made.details = old.incoming.copy()
    elif opcode == op.SELECT:
        made.attachments = old.attachments
    return worklist.builder(old).insert(made)
