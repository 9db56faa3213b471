"""Constants that follow from one value being used twice, as in `x & -x` or `x * x`.

Known bits cannot tell these where the value may be undef, since its uses may then differ. A fold to a constant can:
it chooses that they agree.
"""

from __future__ import annotations

from qedopt.analysis.bit_tracking import bits_if_uses_agree
from qedopt.analysis.patterns import as_integer
from qedopt.domains import known_bits, known_transfer
from qedopt.ir import constants
from qedopt.ir import opcodes as op
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value


def simplify_repeated(root: Instruction) -> Value | None:
    """For an and, or, xor or icmp."""
    subject = root.inputs[0]
    if not root.inputs[1].is_constant:
        if not _repeats_operand(root):
            return None
        known = bits_if_uses_agree(root, root)
        return constants.integer(root.type, known.on) if known.is_constant() else None
    if not isinstance(subject, Instruction) or not _repeats_operand(subject):
        return None
    constant = as_integer(root.inputs[1])
    if constant is None:
        return None
    known = bits_if_uses_agree(subject, root)
    other = known_bits.constant(known.width, constant.signed)
    if root.opcode == op.ICMP:
        truth = known_transfer.compare(root.predicate, known, other)
        return None if truth is None else constants.boolean(root.type, truth)
    if root.opcode == op.XOR:
        return None
    known = known_bits.and_(known, other) if root.opcode == op.AND else known_bits.or_(known, other)
    return constants.integer(root.type, known.on) if known.is_constant() else None


def _repeats_operand(instruction: Instruction) -> bool:
    opcode = instruction.opcode
    operands = instruction.inputs
    if opcode == op.MUL:
        return operands[0] is operands[1]
    if opcode < op.AND or opcode > op.XOR:
        return False
    return _is_offset_of(operands[0], operands[1]) or _is_offset_of(operands[1], operands[0])


def _is_offset_of(value: Value, base: Value) -> bool:
    if not isinstance(value, Instruction) or (value.opcode != op.ADD and value.opcode != op.SUB):
        return False
    return value.inputs[0] is base or value.inputs[1] is base
