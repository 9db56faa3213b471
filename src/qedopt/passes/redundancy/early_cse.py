"""early-cse: reuses dominating expressions, loads and calls. With `<memssa>`, it looks past unrelated writes."""

from __future__ import annotations

from qedopt.ir.function import Function
from qedopt.passes.context import PassContext
from qedopt.passes.redundancy.numbering import Numbering


def check_parameters(parameters: list[str]) -> None:
    for parameter in parameters:
        if parameter != "memssa" and parameter != "no-memssa":
            raise ValueError(f"early-cse has no parameter '{parameter}'; it takes 'memssa'")


def run(function: Function, context: PassContext) -> bool:
    return Numbering(function, context, "memssa" in context.parameters, False).run()
