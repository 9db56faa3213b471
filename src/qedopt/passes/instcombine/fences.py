"""Fences that a neighbour makes needless."""

from __future__ import annotations

from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value
from qedopt.passes.worklist import Worklist


def combine_fence(worklist: Worklist, fence: Instruction) -> Value | None:
    for other in [fence.next, fence.previous]:
        if other is not None and other.opcode == op.FENCE and other.sync_scope == fence.sync_scope:
            # `!mmra` narrows what a fence orders.
            if other.metadata("mmra") is not None and other.metadata("mmra") is not fence.metadata("mmra"):
                continue
            is_stronger = other.ordering >= fl.ACQ_REL and other.ordering > fence.ordering
            if other.ordering == fence.ordering or (is_stronger and fence.sync_scope in ("", "singlethread")):
                worklist.erase(fence)
                return worklist.did("needless fence", fence)
    return None
