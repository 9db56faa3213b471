"""Finds the statepoint that a gc.relocate or gc.result belongs to."""

from __future__ import annotations

from qedopt.ir import opcodes as op
from qedopt.ir.instruction import Instruction


def statepoint_of(projection: Instruction) -> Instruction | None:
    """Its token is the statepoint itself, or the landingpad that the statepoint unwinds to."""
    token = projection.inputs[0]
    if not isinstance(token, Instruction):
        return None
    source = token.block.sole_user() if token.opcode == op.LANDINGPAD else token
    if source is None or not op.is_call(source.opcode):
        return None
    return source if source.callee.name.startswith("llvm.experimental.gc.statepoint") else None
