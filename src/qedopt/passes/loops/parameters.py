"""The on and off switches of the loop passes, as in `licm<no-allowspeculation>`."""

from __future__ import annotations


def check_switches(name: str, parameters: list[str], switches: list[str]) -> None:
    for parameter in parameters:
        if parameter.removeprefix("no-") not in switches:
            raise ValueError(
                f"{name} has no parameter '{parameter}'; it takes {', '.join(switches)}, or those with 'no-'"
            )
