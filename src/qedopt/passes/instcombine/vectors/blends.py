"""A shuffle that chooses lane by lane between two operations with constants is one operation."""

from __future__ import annotations

from typing import final

from qedopt.analysis.fp_tracking import never_nan
from qedopt.analysis.patterns import is_integer
from qedopt.analysis.sign_choices import is_shared_choice
from qedopt.evaluate.folding import fold_binary, fold_cast
from qedopt.ir import constants
from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir.constants import Constant
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value
from qedopt.passes.instcombine.vectors.building import constant_lanes, filler, is_blend
from qedopt.passes.simplify.vectors import POISON_LANE
from qedopt.passes.worklist import Worklist


@final
class _Form:
    """One way to read a vector as an operation between a variable and a constant."""

    def __init__(self, opcode: int, variable: Value, lanes: list[Constant], is_right: bool, flags: int) -> None:
        self.opcode = opcode
        self.variable = variable
        self.lanes = lanes
        # Is the constant the right operand?
        self.is_right = is_right
        self.flags = flags


def _forms(value: Value) -> list[_Form]:
    if not isinstance(value, Instruction) or not op.is_binary(value.opcode):
        return []
    is_right = value.inputs[1].is_constant
    constant = value.inputs[1 if is_right else 0]
    variable = value.inputs[0 if is_right else 1]
    lanes = constant_lanes(constant)
    if lanes is None or not isinstance(constant, Constant):
        return []
    forms = [_Form(value.opcode, variable, lanes, is_right, value.flags)]
    if value.opcode == op.SHL and is_right:
        powers = fold_binary(op.SHL, constants.integer(value.type, 1), constant, value.layout)
        factors = None if powers is None else constant_lanes(powers)
        if factors is not None:
            forms.append(_Form(op.MUL, variable, factors, True, value.flags & fl.NUW))
    elif value.opcode == op.OR and value.flags & fl.DISJOINT:
        forms.append(_Form(op.ADD, variable, lanes, True, fl.NUW | fl.NSW))
    elif value.opcode == op.SUB and not is_right and is_integer(constant, 0):
        minus_one: Constant = constants.integer(value.type.element, -1)
        forms.append(_Form(op.MUL, variable, [minus_one] * len(lanes), True, value.flags & fl.NSW))
    return forms


def _as_identity(form: _Form, shuffle: Instruction) -> _Form | None:
    """The form's variable itself, as the same operation with a constant that changes nothing."""
    type = shuffle.type.element
    opcode = form.opcode
    if not form.is_right or opcode in (op.UREM, op.SREM, op.FREM):
        return None
    neutral: Constant | None
    if type.is_integer:
        neutral = constants.integer(type, -1 if opcode == op.AND else 1 if op.MUL <= opcode <= op.SDIV else 0)
    elif type.format is None:
        return None
    elif not never_nan(form.variable, shuffle) or shuffle.function.attributes.function.text.count("denormal"):
        # Arithmetic may change the bits of a NaN, and may flush a denormal.
        return None
    elif opcode == op.FMUL or opcode == op.FDIV:
        neutral = fold_cast(op.UITOFP, constants.TRUE, type, shuffle.layout)
    else:
        neutral = constants.floating(type, 1 << type.width - 1 if opcode == op.FADD else 0)
    if neutral is None:
        return None
    return _Form(opcode, form.variable, [neutral] * len(form.lanes), True, form.flags if type.is_integer else 0)


def blend_operations(worklist: Worklist, shuffle: Instruction, indices: list[int]) -> Value | None:
    first = shuffle.inputs[0]
    second = shuffle.inputs[1]
    if not is_blend(indices, first.type.count) or is_shared_choice(first) or is_shared_choice(second):
        return None
    first_forms = _forms(first)
    second_forms = _forms(second)
    for left in first_forms:
        plain = _as_identity(left, shuffle) if left.variable is second else None
        if plain is not None:
            return _blend(worklist, shuffle, indices, left, plain)
    for right in second_forms:
        plain = _as_identity(right, shuffle) if right.variable is first else None
        if plain is not None:
            return _blend(worklist, shuffle, indices, plain, right)
    for left in first_forms:
        for right in second_forms:
            if left.opcode == right.opcode and left.is_right == right.is_right:
                if left.variable is right.variable or first.use_count == 1 or second.use_count == 1:
                    return _blend(worklist, shuffle, indices, left, right)
    return None


def _blend(worklist: Worklist, shuffle: Instruction, indices: list[int], left: _Form, right: _Form) -> Value:
    count = len(indices)
    if op.is_division(left.opcode) and not left.is_right:
        indices = [lane if indices[lane] == POISON_LANE else indices[lane] for lane in range(count)]
    both = left.lanes + right.lanes
    gap = filler(left.opcode, shuffle.type.element, left.is_right)
    constant = constants.aggregate(shuffle.type, [gap if lane == POISON_LANE else both[lane] for lane in indices])
    builder = worklist.builder(shuffle)
    variable = left.variable
    if variable is not right.variable:
        variable = builder.shuffle(variable, right.variable, indices)
    flags = left.flags & right.flags
    if left.is_right:
        return worklist.did("blend operations", builder.binary(left.opcode, variable, constant, flags))
    return worklist.did("blend operations", builder.binary(left.opcode, constant, variable, flags))
