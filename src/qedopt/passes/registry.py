"""The passes by name. Each is imported when a pipeline first names it, which keeps start-up short."""

from __future__ import annotations

from typing import Final

# The module whose `run(function, context) -> bool` is the pass.
FUNCTION_PASSES: Final = {
    "simplifycfg": "qedopt.passes.simplifycfg.driver",
    "verify": "qedopt.passes.verify",
}

# What -O1, -O2, -O3 and `default<...>` run.
DEFAULT_PIPELINE: Final = "simplifycfg,sroa,instcombine,simplifycfg,adce,instcombine,simplifycfg"
