"""licm: moves work out of loops, from the innermost outwards.

It hoists invariant operations, loads and calls that only read; sinks to the exits what only the code after the loop
uses; and keeps in a register a cell of memory that the loop reaches through one invariant pointer. With
`no-allowspeculation` it hoists only what is sure to run. It never adds a store to a path that had none, moves no
branches, leaves irreducible loops alone, and moves no access in a loop with more than 200 that write.
"""

from __future__ import annotations

from qedopt.analysis.alias.queries import AliasAnalysis
from qedopt.analysis.loops import Loop, loop_nest
from qedopt.ir.function import Function
from qedopt.passes.context import PassContext
from qedopt.passes.loops.accesses import Accesses
from qedopt.passes.loops.licm.hoisting import Hoister
from qedopt.passes.loops.licm.promotion import CellPromoter
from qedopt.passes.loops.licm.sinking import sink
from qedopt.passes.loops.parameters import check_switches
from qedopt.passes.loops.simplify import simplify_loops


def check_parameters(parameters: list[str]) -> None:
    check_switches("licm", parameters, ["allowspeculation"])


def run(function: Function, context: PassContext) -> bool:
    if not loop_nest(function).loops:
        return False
    changed = simplify_loops(function)
    aliases = AliasAnalysis(function)
    may_speculate = "no-allowspeculation" not in context.parameters
    promoter = CellPromoter(aliases, may_speculate)
    hoister = Hoister(aliases, may_speculate, promoter.slots)
    known: dict[Loop, Accesses] = {}
    for loop in loop_nest(function).inner_first():
        accesses = Accesses(loop, known)
        known[loop] = accesses
        if loop.is_irreducible or loop.preheader is None or loop.latch is None:
            continue
        promoter.forget_slots(accesses)
        sunk = sink(loop)
        hoisted = hoister.hoist(loop, accesses)
        promoted = promoter.promote(loop, accesses, hoister.sure_accesses)
        for what, count in (
            ("instructions sunk", sunk),
            ("instructions hoisted", hoisted),
            ("cells promoted", promoted),
        ):
            if count:
                context.count(what, count)
                changed = True
    promoter.finish()
    return changed
