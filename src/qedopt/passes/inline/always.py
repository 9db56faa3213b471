"""always-inline: inlines the calls that `alwaysinline` asks for, whatever they cost, and no others."""

from __future__ import annotations

from qedopt.ir.function import Function
from qedopt.ir.module import Module
from qedopt.passes.context import PassContext
from qedopt.passes.inline import driver


def run(function: Function, context: PassContext) -> bool:
    return driver.inliner_of(function.module, context).run(function, context, True)


def finish(module: Module, context: PassContext) -> None:
    driver.finish(module, context)
