"""The passes by name. Each is imported when a pipeline first names it, which keeps start-up short."""

from __future__ import annotations

from typing import Final

# The module whose `run(function, context) -> bool` is the pass. Its `check_parameters`, if any, raises ValueError.
FUNCTION_PASSES: Final = {
    "adce": "qedopt.passes.adce",
    "dce": "qedopt.passes.dce",
    "instcombine": "qedopt.passes.instcombine.driver",
    "instsimplify": "qedopt.passes.instsimplify",
    "mem2reg": "qedopt.passes.mem2reg",
    "simplifycfg": "qedopt.passes.simplifycfg.driver",
    "sroa": "qedopt.passes.sroa.driver",
    "verify": "qedopt.passes.verify",
}

# What -O1, -O2, -O3 and `default<...>` run.
DEFAULT_PIPELINE: Final = "simplifycfg,sroa,instcombine,simplifycfg,adce,instcombine,simplifycfg"
