"""Runs a pipeline: over a module in memory, or from text to text a function at a time."""

from __future__ import annotations

import time
from typing import final

from mypy_extensions import mypyc_attr

from qedopt.driver.loading import read_module
from qedopt.ir.errors import InvalidIRError, error_at
from qedopt.ir.function import Function
from qedopt.ir.module import Module
from qedopt.ir.printer import ModulePrinter, module_pieces
from qedopt.ir.verifier.functions import verify_function
from qedopt.ir.verifier.modules import verify_globals
from qedopt.passes.pipeline import Step
from qedopt.reader.modules import ModuleReader


class InternalError(Exception):
    """A bug in qedopt: a pass failed, or left invalid IR."""


@mypyc_attr(allow_interpreted_subclasses=True)
class Observer:
    """Sees each function before and after each pass."""

    def before(self, step: Step, function: Function) -> None:
        pass

    def after(self, step: Step, function: Function, changed: bool) -> None:
        pass


@final
class Runner:
    def __init__(self, steps: list[Step]) -> None:
        self.steps = steps
        self.observers: list[Observer] = []
        # Run the verifier on the input, and on each function that the pipeline changed.
        self.verify = True
        self.verify_each = False
        self.loose_nsz = False
        self.optimized = 0
        self.skipped = 0

    def run_function(self, function: Function) -> None:
        if function.is_declaration or not self.steps:
            return
        if function.has_attribute("optnone"):
            self.skipped += 1
            return
        self.optimized += 1
        unverified: list[str] = []
        for step in self.steps:
            for observer in self.observers:
                observer.before(step, function)
            changed = _run_step(step, function)
            if changed:
                unverified.append(step.name)
            if changed and self.verify_each:
                _verify_result(function, [unverified.pop()])
            for observer in self.observers:
                observer.after(step, function, changed)
        if unverified and self.verify:
            _verify_result(function, unverified)

    def run_module(self, module: Module) -> None:
        module.loose_nsz = self.loose_nsz
        for function in module.functions:
            self.run_function(function)

    def run_text(self, source: bytes, path: str, whole_module: bool = False) -> list[str]:
        """The printed result, in pieces. Unless `whole_module`, only one body is in memory at a time."""
        reader = ModuleReader(source, path)
        if whole_module or not reader.can_stream:
            module = read_module(source, path, self.verify)
            self.run_module(module)
            return module_pieces(module)
        try:
            return self._stream(reader)
        except InvalidIRError as error:
            raise error_at(path, reader.module.source, error.position, error.message) from None

    def _stream(self, reader: ModuleReader) -> list[str]:
        module = reader.module
        module.loose_nsz = self.loose_nsz
        reader.read_top_level()
        if self.verify:
            verify_globals(module)
        printer = ModulePrinter(module)
        # The list grows while it is walked, as declarations are added.
        for function in module.functions:
            reader.read_body(function)
            if self.verify and not function.is_declaration:
                verify_function(function)
            self.run_function(function)
            printer.add_function(function)
            function.release_body()
        return printer.finish()


def _run_step(step: Step, function: Function) -> bool:
    start = time.perf_counter()
    try:
        changed = step.run(function, step.context)
    except Exception as error:
        if isinstance(error, OSError) or (step.name == "verify" and isinstance(error, InvalidIRError)):
            raise
        raise InternalError(f"pass '{step.name}' on @{function.name}: {error!r}") from error
    step.seconds += time.perf_counter() - start
    return changed


def _verify_result(function: Function, passes: list[str]) -> None:
    try:
        verify_function(function)
    except InvalidIRError as error:
        raise InternalError(f"pass '{','.join(passes)}' left @{function.name} invalid: {error}") from error
