"""One lane of a divisor that is zero makes the whole division undefined, which a lane-by-lane rule cannot say."""

from __future__ import annotations

from qedopt.ir import constants
from qedopt.ir.constants import ConstantAggregate
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value


def simplify_division(division: Instruction) -> Value | None:
    divisor = division.inputs[1]
    if isinstance(divisor, ConstantAggregate):
        for lane in divisor.elements:
            if constants.is_zero(lane) or constants.is_undef_or_poison(lane):
                return constants.poison(division.type)
    return None
