"""A phi that is wider than the machine's integers, and only read in pieces, becomes a phi for each piece."""

from __future__ import annotations

from typing import Final

from qedopt.ir import constants, types
from qedopt.ir import opcodes as op
from qedopt.ir.constants import ConstantInt
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value
from qedopt.passes.instcombine.phis import make_phi
from qedopt.passes.worklist import Worklist

_MAX_PIECES: Final = 8


def slice_phi(worklist: Worklist, phi: Instruction) -> Value | None:
    widths = worklist.layout.native_widths
    if phi.type.kind != types.INTEGER or not widths or worklist.layout.is_native_width(phi.type.width):
        return None
    if phi.type.width < max(widths):
        return None
    if phi.use_count > _MAX_PIECES or len(phi.inputs) > _MAX_PIECES:
        return None
    for source in phi.incoming:
        if source.terminator.opcode > op.SWITCH or phi.incoming.count(source) > 1:
            return None
        if worklist.is_live(source) and worklist.is_back_edge(source, phi.block):
            return None
    pieces: list[tuple[Instruction, int]] = []
    for user in phi.users():
        amount = user.inputs[-1]
        is_shift = user.opcode == op.LSHR and isinstance(amount, ConstantInt)
        trunc = user.sole_user() if is_shift else user
        if trunc is None or trunc.opcode != op.TRUNC:
            return None
        pieces.append((trunc, amount.value if isinstance(amount, ConstantInt) else 0))
    for piece, shift in pieces:
        values: list[Value] = []
        for index in range(len(phi.inputs)):
            builder = worklist.builder(phi.incoming[index].terminator)
            moved = builder.binary(op.LSHR, phi.inputs[index], constants.integer(phi.type, shift))
            values.append(builder.cast(op.TRUNC, moved, piece.type))
        worklist.replace(piece, make_phi(worklist, phi, values))
    return worklist.did("slice phi", phi)
