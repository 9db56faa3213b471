"""How a rule reports a fault. It need not know where it is: the walk that called it adds the position."""

from __future__ import annotations

from qedopt.ir.errors import InvalidIRError


def fault(message: str) -> InvalidIRError:
    return InvalidIRError(message, -1)


def require(condition: bool, message: str) -> None:
    if not condition:
        raise fault(message)


def located(error: InvalidIRError, position: int) -> InvalidIRError:
    """The error at `position`, unless it already has a place."""
    return error if error.position >= 0 else InvalidIRError(error.message, position)
