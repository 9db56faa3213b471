"""The passes by name. Each is imported when a pipeline first names it, which keeps start-up short."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Final

from qedopt.passes.context import PassContext

# The module whose `run(function, context) -> bool` is the pass. Its `check_parameters`, if any, raises ValueError.
FUNCTION_PASSES: Final = {
    "adce": "qedopt.passes.adce",
    "always-inline": "qedopt.passes.inline.always",
    "dce": "qedopt.passes.dce",
    "dse": "qedopt.passes.dse.driver",
    "early-cse": "qedopt.passes.redundancy.early_cse",
    "function-attrs": "qedopt.passes.function_attrs",
    "gvn": "qedopt.passes.redundancy.gvn",
    "indvars": "qedopt.passes.loops.indvars.driver",
    "inline": "qedopt.passes.inline.driver",
    "instcombine": "qedopt.passes.instcombine.driver",
    "instsimplify": "qedopt.passes.instsimplify",
    "lcssa": "qedopt.passes.loops.lcssa",
    "licm": "qedopt.passes.loops.licm.driver",
    "loop-deletion": "qedopt.passes.loops.deletion",
    "loop-idiom": "qedopt.passes.loops.idioms",
    "loop-rotate": "qedopt.passes.loops.rotation",
    "loop-simplify": "qedopt.passes.loops.simplify",
    "loop-unroll-full": "qedopt.passes.loops.unrolling",
    "lower-expect": "qedopt.passes.lower_expect",
    "mem2reg": "qedopt.passes.mem2reg",
    "memcpyopt": "qedopt.passes.memcpyopt.driver",
    "print<loops>": "qedopt.passes.loops.print_loops",
    "print<scalar-evolution>": "qedopt.passes.loops.print_evolution",
    "reassociate": "qedopt.passes.reassociate",
    "sccp": "qedopt.passes.sccp.driver",
    "simplifycfg": "qedopt.passes.simplifycfg.driver",
    "sroa": "qedopt.passes.sroa.driver",
    "verify": "qedopt.passes.verify",
}
# The same with `run(module, context)`.
MODULE_PASSES: Final = {"globaldce": "qedopt.passes.globaldce"}
PASSES: Final = FUNCTION_PASSES | MODULE_PASSES
# The function passes of `qedopt.register_pass`.
USER_PASSES: Final[dict[str, Callable[[Any, PassContext], bool]]] = {}
# These look into other functions. With one of them, the passes between two module passes take callees first.
BOTTOM_UP_PASSES: Final = ["always-inline", "function-attrs", "inline"]
# Their loop nests, expressions or searches refer to themselves, so only the collector frees them.
LEAVE_CYCLES: Final = [name for name in PASSES if "loop" in name] + ["gvn", "indvars", "lcssa", "licm"]
# These change only what callers see, which gives no other pass a reason to look at the body again.
LEAVE_THE_BODY: Final = ["function-attrs"]
# These do nothing to a function with no cycle, so they are imported only when one has.
NEED_A_LOOP: Final = ["indvars", "licm", "loop-deletion", "loop-idiom", "loop-rotate", "loop-unroll-full"]
RUN_ON_OPTNONE: Final = ["always-inline", "print<loops>", "print<scalar-evolution>"]

# Every function is first made small, so that less is held in memory and the inliner sees true costs.
_CFG: Final = "simplifycfg<switch-range-to-icmp>"
_EARLY: Final = f"lower-expect,simplifycfg,sroa,early-cse,instcombine,{_CFG}"
_INLINING: Final = f"cgscc(inline,sroa,early-cse<memssa>,{_CFG},memcpyopt,instcombine,{_CFG},function-attrs)"
# The costly passes see only the functions that are left after that.
_LOOPS: Final = "reassociate,loop-rotate,licm,loop-idiom,indvars,loop-deletion,loop-unroll-full"
_MEMORY: Final = "sroa,gvn,memcpyopt,sccp,instcombine,dse,adce"
_LAST: Final = "simplifycfg<switch-range-to-icmp;no-keep-loops;hoist-common-insts;sink-common-insts>,instcombine"
# What -O1, -O2, -O3 and `default<...>` run.
DEFAULT_PIPELINE: Final = f"{_EARLY},globaldce,{_INLINING},globaldce,{_LOOPS},{_MEMORY},{_LAST},globaldce"
