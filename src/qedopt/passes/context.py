"""What a pass is given beside its function. A pass is `def run(function, context) -> bool`, true if it changed it."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Final, final

if TYPE_CHECKING:
    from qedopt.rewrite.rule_set import RuleSet

# The widest copy, in bits, that instcombine makes a load and a store.
WIDEST_INTEGER_COPY: Final = 64


@final
class PassContext:
    """One for each place in a pipeline; it lasts for all the functions."""

    def __init__(self, parameters: list[str]) -> None:
        # The words of `pass<a;b>`.
        self.parameters = parameters
        self.statistics: dict[str, int] = {}
        # Cleared where nobody will read the statistics.
        self.is_counting = True
        # The built-in rules with the user's, or None for the built-in ones alone.
        self.rules: RuleSet | None = None
        # Receives a description of each rewrite, under --trace.
        self.trace: Callable[[str], None] | None = None
        # Set in the default pipeline: code that has not changed since the pass last saw it is not worth a second look.
        self.skips_unchanged = False
        # Cleared in the default pipeline: as one integer, such a copy would spread poison between its parts.
        self.makes_small_copies = True
        # What a pass keeps from one function to the next, until its `finish(module, context)`.
        self.state: object = None

    def may_copy(self, bits: int) -> bool:
        """May loads and stores of this many bits in all become a memcpy?"""
        return self.makes_small_copies or bits > WIDEST_INTEGER_COPY

    def count(self, what: str, amount: int = 1) -> None:
        """Add to a line of -stats."""
        if self.is_counting:
            self.statistics[what] = self.statistics.get(what, 0) + amount
