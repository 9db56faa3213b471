"""The parameters of `simplifycfg<...>`."""

from __future__ import annotations

from typing import Final, final

_DEFAULTS: Final = {
    "forward-switch-cond": False,
    "hoist-common-insts": False,
    "keep-loops": True,
    "simplify-cond-branch": True,
    "sink-common-insts": False,
    "speculate-blocks": True,
    "speculate-unpredictables": False,
    "switch-range-to-icmp": False,
    # These three ask for a target's cost model. They are accepted, and change nothing.
    "hoist-loads-stores-with-cond-faulting": False,
    "switch-to-arithmetic": False,
    "switch-to-lookup": False,
}
_BONUS: Final = "bonus-inst-threshold="


@final
class Options:
    """Raises ValueError for a parameter that opt would refuse."""

    def __init__(self, parameters: list[str]) -> None:
        chosen = _DEFAULTS.copy()
        bonus = 1
        for parameter in parameters:
            number = parameter.removeprefix(_BONUS)
            if parameter.startswith(_BONUS) and number.removeprefix("-").isdecimal():
                bonus = int(number)
            elif parameter.removeprefix("no-") in chosen:
                chosen[parameter.removeprefix("no-")] = not parameter.startswith("no-")
            else:
                raise ValueError(f"simplifycfg has no parameter '{parameter}'")
        # How many instructions beside its condition may run early, so that two branches become one.
        self.bonus_instructions = bonus
        self.forward_switch_condition = chosen["forward-switch-cond"]
        self.hoist_common = chosen["hoist-common-insts"]
        self.keep_loops = chosen["keep-loops"]
        self.simplify_branches = chosen["simplify-cond-branch"]
        self.sink_common = chosen["sink-common-insts"]
        self.speculate = chosen["speculate-blocks"]
        self.speculate_unpredictable = chosen["speculate-unpredictables"]
        self.switch_range_to_compare = chosen["switch-range-to-icmp"]
