"""verify: check the function at this point of the pipeline."""

from __future__ import annotations

from qedopt.ir.function import Function
from qedopt.ir.verifier.functions import verify_function
from qedopt.passes.context import PassContext


def run(function: Function, context: PassContext) -> bool:
    verify_function(function)
    return False
