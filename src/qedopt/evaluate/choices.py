"""The choices that the semantics leaves open, and the oracle that makes them."""

from __future__ import annotations

from collections.abc import Callable
from typing import Final, final

# Given the kind of a choice and the number of options, an oracle returns any int; it is taken modulo that number.
# Option 0 is always the one that the constant folder takes.
Oracle = Callable[[str, int], int]

UNDEF: Final = "undef"
FREEZE: Final = "freeze"
NAN: Final = "nan"
ZERO_SIGN: Final = "nsz"
DENORMAL: Final = "denormal"
ROUNDING: Final = "rounding"
UNSPECIFIED: Final = "unspecified"


@final
class Choices:
    """Asks the oracle, and remembers what kept a computation from having one right answer."""

    def __init__(self, oracle: Oracle | None = None) -> None:
        self.oracle = oracle
        self.asked = False
        # A library function or a fast-math flag would excuse a slightly different result.
        self.approximate = False

    def choose(self, kind: str, count: int) -> int:
        self.asked = True
        oracle = self.oracle
        return 0 if oracle is None else oracle(kind, count) % count

    def either(self, kind: str, usual: int, other: int) -> int:
        """One of two results. It is no choice if they are the same."""
        return other if usual != other and self.choose(kind, 2) else usual
