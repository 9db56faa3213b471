"""A phi that merges one value is that value."""

from __future__ import annotations

from qedopt.analysis.definedness import never_poison
from qedopt.ir import constants
from qedopt.ir.constants import Poison, Undef
from qedopt.ir.dominators import dominators_if_cheap
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value


def simplify_phi(phi: Instruction) -> Value | None:
    common: Value | None = None
    has_gap = False
    has_undef = False
    for value in phi.inputs:
        if isinstance(value, (Undef, Poison)):
            has_gap = True
            has_undef |= isinstance(value, Undef)
        elif value is not phi:
            if common is not None and value is not common:
                return None
            common = value
    if common is None:
        return constants.undef(phi.type) if has_undef else constants.poison(phi.type)
    if isinstance(common, Instruction) and (has_gap or common.block is phi.block):
        tree = dominators_if_cheap(phi.function)
        if tree is None or not tree.is_available_in(common, phi.block):
            return None
    return common if not has_undef or never_poison(common) else None
