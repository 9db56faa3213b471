"""Constrained floating-point arithmetic. Its rounding argument states the mode that the program is running in."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Final

from qedopt.ir import intrinsics
from qedopt.ir import opcodes as op
from qedopt.ir.effects import metadata_string
from qedopt.ir.instruction import Instruction
from qedopt.proof.functions import pure
from qedopt.proof.functions.side import Side
from qedopt.proof.functions.state import State
from qedopt.proof.functions.values import Lanes, choose_lanes, separate
from qedopt.proof.smt import terms as t

# In the order of `Rounding`.
_MODES: Final = ("round.towardzero", "round.tonearest", "round.upward", "round.downward", "round.tonearestaway")
_OPERATIONS: Final = {name: op.BY_NAME[name] for name in ("fadd", "fsub", "fmul", "fdiv")} | {
    "fma": intrinsics.FMA,
    "sqrt": intrinsics.SQRT,
}


def compute(side: Side, state: State, call: Instruction, arguments: Sequence[Lanes]) -> Lanes | None:
    """None if the call is to be taken as one of an unknown function."""
    operation = _OPERATIONS.get(intrinsics.stem_of(call.callee.name).rpartition(".")[2])
    if operation is None or not side.world.is_exact:
        return None
    count = call.site.argument_count - 2
    if metadata_string(call, count + 1) != "fpexcept.ignore":
        side.world.gaps.append("floating-point exceptions are not modelled")
    kinds = [operand.type for operand in call.operands[:count]]
    operands = separate(arguments[:count])
    # Any call may change the mode.
    mode = t.apply("rounding mode", 3, state.clock)
    stated = metadata_string(call, count)
    options = [_MODES.index(stated)] if stated in _MODES else list(range(len(_MODES)))
    is_set = [t.eq(mode, t.constant(option, mode.width)) for option in options]
    side.undefined_if(t.not_(t.or_(*is_set)), "the rounding mode is not the one stated")
    if not side.is_source:
        side.assume(t.ult(mode, t.constant(len(_MODES), mode.width)))
    result: Lanes = ()
    for option, condition in zip(options, is_set, strict=True):
        lanes = pure.lanewise(side, operation, call.type, kinds, operands, call.flags, rounding=option)
        result = choose_lanes(condition, lanes, result) if result else lanes
    return result
