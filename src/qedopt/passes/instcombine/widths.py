"""Computes an expression in the type that it is then cast to, so that the cast goes, with those at its leaves."""

from __future__ import annotations

from typing import Final

from qedopt.analysis.bit_tracking import known_bits
from qedopt.analysis.patterns import as_integer
from qedopt.analysis.range_tracking import sign_bits
from qedopt.domains.bits import mask
from qedopt.evaluate.folding import fold_cast
from qedopt.ir import constants
from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir.constants import Constant
from qedopt.ir.instruction import Instruction
from qedopt.ir.types import Type
from qedopt.ir.values import Value
from qedopt.passes.instcombine.rebuilding import is_plain_constant, rebuilt
from qedopt.passes.worklist import Worklist
from qedopt.rewrite.conditions import may_retype

_MAX_DEPTH: Final = 8
_IMPOSSIBLE: Final = -1


def retype_operand(worklist: Worklist, cast: Instruction) -> Value | None:
    """For a trunc, zext or sext."""
    source = cast.inputs[0]
    type = cast.type
    if not isinstance(source, Instruction) or source.use_count != 1 or _is_resize(source):
        return None
    if cast.opcode == op.TRUNC:
        if not may_retype(source.type, type, worklist.layout) or not _can_narrow(source, type, 0):
            return None
        return worklist.did("narrow expression", _retyped(worklist, source, type, False))
    if type.is_vector or not may_retype(source.type, type, worklist.layout):
        return None
    spoilt = _spoilt_bits(source, type, 0)
    if spoilt == _IMPOSSIBLE or (spoilt and cast.opcode == op.SEXT):
        return None
    result = _retyped(worklist, source, type, cast.opcode == op.SEXT)
    builder = worklist.builder(cast)
    added = type.width - source.type.width
    if cast.opcode == op.ZEXT:
        result = builder.binary(op.AND, result, constants.integer(type, mask(source.type.width - spoilt)))
    elif sign_bits(result, cast) <= added:
        amount = constants.integer(type, added)
        result = builder.binary(op.ASHR, builder.binary(op.SHL, result, amount), amount, fl.EXACT)
    return worklist.did("widen expression", result)


def _is_resize(instruction: Instruction) -> bool:
    return instruction.opcode >= op.TRUNC and instruction.opcode <= op.SEXT


def _is_leaf(value: Value, type: Type) -> bool:
    """Does it cost nothing in the other type?"""
    if isinstance(value, Instruction):
        return _is_resize(value) and (value.use_count == 1 or value.inputs[0].type is type)
    return is_plain_constant(value)


def _first_retyped(instruction: Instruction) -> int:
    return 1 if instruction.opcode == op.SELECT else 0


def _can_narrow(value: Value, type: Type, depth: int) -> bool:
    if _is_leaf(value, type):
        return True
    if not isinstance(value, Instruction) or value.use_count != 1 or depth >= _MAX_DEPTH:
        return False
    opcode = value.opcode
    if not op.is_integer_binary(opcode) and opcode != op.SELECT and opcode != op.PHI:
        return False
    operands = value.inputs
    for index in range(_first_retyped(value), len(operands)):
        if not _can_narrow(operands[index], type, depth + 1):
            return False
    width = type.width
    if op.is_division(opcode):
        # Only what is known at the division itself keeps its divisor from becoming zero.
        is_unsigned = opcode == op.UDIV or opcode == op.UREM
        return is_unsigned and _fits(operands[0], width, value) and _fits(operands[1], width, value)
    if not op.is_shift(opcode):
        return True
    furthest = known_bits(operands[1], value).unsigned_max()
    if furthest >= width:
        return False
    if opcode == op.LSHR:
        return ~known_bits(operands[0], value).off >> width & mask(min(furthest, value.type.width - width)) == 0
    return opcode == op.SHL or sign_bits(operands[0], value) > value.type.width - width


def _fits(value: Value, width: int, context: Instruction) -> bool:
    return known_bits(value, context).unsigned_max() >> width == 0


def _spoilt_bits(value: Value, type: Type, depth: int) -> int:
    """How many of its highest bits, which are zero, would be anything if it were computed in the wider type."""
    if _is_leaf(value, type):
        return 0
    if not isinstance(value, Instruction) or value.use_count != 1 or depth >= _MAX_DEPTH:
        return _IMPOSSIBLE
    opcode = value.opcode
    operands = value.inputs
    width = value.type.width
    if opcode == op.SHL or opcode == op.LSHR:
        amount = as_integer(operands[1])
        if amount is None or amount.value >= width:
            return _IMPOSSIBLE
        inner = _spoilt_bits(operands[0], type, depth + 1)
        if inner == _IMPOSSIBLE or (opcode == op.LSHR and inner + amount.value > width):
            return _IMPOSSIBLE
        return max(0, inner - amount.value) if opcode == op.SHL else inner + amount.value
    is_bitwise = opcode >= op.AND and opcode <= op.XOR
    is_choice = opcode == op.SELECT or opcode == op.PHI
    if not is_bitwise and not is_choice and (opcode < op.ADD or opcode > op.MUL):
        return _IMPOSSIBLE
    first = _first_retyped(value)
    spoilt = _spoilt_bits(operands[first], type, depth + 1) if len(operands) else _IMPOSSIBLE
    if spoilt == _IMPOSSIBLE or (spoilt and not is_bitwise and not is_choice):
        return _IMPOSSIBLE
    for index in range(first + 1, len(operands)):
        if _spoilt_bits(operands[index], type, depth + 1) != (spoilt if is_choice else 0):
            return _IMPOSSIBLE
    if spoilt and is_bitwise:
        if known_bits(operands[1], value).min_leading_zeros() < spoilt:
            return _IMPOSSIBLE
        return 0 if opcode == op.AND else spoilt
    return spoilt


def _retyped(worklist: Worklist, value: Value, type: Type, is_signed: bool) -> Value:
    """It agrees with the value in the bits that both types have, but for the spoilt ones."""
    if isinstance(value, Constant):
        extension = op.SEXT if is_signed else op.ZEXT
        folded = fold_cast(op.TRUNC if type.width < value.type.width else extension, value, type, worklist.layout)
        assert folded is not None
        return folded
    assert isinstance(value, Instruction)
    if _is_resize(value):
        return worklist.builder(value).resize(value.inputs[0], type, value.opcode == op.SEXT)
    operands = list(value.inputs)
    for index in range(_first_retyped(value), len(operands)):
        is_amount = index == 1 and op.is_shift(value.opcode)
        operands[index] = _retyped(worklist, operands[index], type, is_signed and not is_amount)
    return rebuilt(worklist, value, value.opcode, operands, value.flags & fl.EXACT, type)
