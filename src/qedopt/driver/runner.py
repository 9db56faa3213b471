"""Runs a pipeline: over a module in memory, or from text to text a function at a time."""

from __future__ import annotations

import gc
from time import perf_counter
from typing import Final, final

from mypy_extensions import mypyc_attr

from qedopt.analysis.references import callees_first
from qedopt.driver.loading import open_module, read_whole
from qedopt.ir import types
from qedopt.ir.errors import InputError, InvalidIRError, error_at
from qedopt.ir.function import Function
from qedopt.ir.module import Module
from qedopt.ir.printer import ModulePrinter, module_pieces
from qedopt.ir.verifier.functions import verify_function
from qedopt.ir.verifier.modules import verify_globals
from qedopt.passes.pipeline import Step
from qedopt.passes.registry import LEAVE_CYCLES, USER_PASSES
from qedopt.reader.modules import ModuleReader

_BATCH_BYTES: Final = 16_000
_NEW_OBJECTS: Final = 5000


class InternalError(Exception):
    """A bug in qedopt: a pass failed, or left invalid IR."""


@mypyc_attr(allow_interpreted_subclasses=True)
class Observer:
    """Sees each function before and after each pass."""

    def start(self, module: Module) -> None:
        """Called only where the whole module is in memory."""

    def before(self, step: Step, function: Function) -> None:
        pass

    def after(self, step: Step, function: Function, changed: bool) -> None:
        pass

    def before_module_pass(self, step: Step) -> None:
        pass

    def after_module_pass(self, step: Step, changed: bool) -> None:
        pass


@final
class _History:
    """What the pipeline has done to one function so far."""

    def __init__(self) -> None:
        self.version = 0
        # The version that each pass left behind when it last ran.
        self.seen_by: dict[str, int] = {}
        self.unverified: list[str] = []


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
        # Kept, so that a process which is about to end need not take them apart.
        self.leftovers: list[object] = []
        self._histories: dict[Function, _History] = {}

    def run_module(self, module: Module) -> None:
        module.loose_nsz = self.loose_nsz
        for observer in self.observers:
            observer.start(module)
        self._run_stages(module, _stages(self.steps))

    def run_text(self, source: bytes, path: str, whole_module: bool = False) -> list[str]:
        return self.run_reader(open_module(source, path), whole_module)

    def run_reader(self, reader: ModuleReader, whole_module: bool) -> list[str]:
        """The printed result, in pieces. Only a few bodies are in memory at a time, if the passes allow that."""
        stages = _stages(self.steps)
        if whole_module or (stages and _needs_module(stages[0])):
            module = read_whole(reader, self.verify)
            self.leftovers = [module]
            self.run_module(module)
            return module_pieces(module)
        try:
            return self._stream(reader, stages)
        except InvalidIRError as error:
            raise error_at(reader.module.name, reader.module.source, error.position, error.message) from None

    def _stream(self, reader: ModuleReader, stages: list[list[Step]]) -> list[str]:
        """Each body goes through the first stage as soon as it is read, which makes it smaller to keep."""
        module = reader.module
        module.loose_nsz = self.loose_nsz
        reader.read_top_level()
        linked = reader.read_linked_bodies()
        if self.verify:
            verify_globals(module)
        printer = ModulePrinter(module) if len(stages) <= 1 else None
        self.leftovers = [reader, printer]
        # Reading a body or running a pass may add declarations behind these, and reorder them.
        written = module.functions[: reader.parser.intrinsics.written_count]
        done = 0
        while done < len(written):
            batch = _batch(written, done)
            done += len(batch)
            for function in batch:
                reader.read_body(function)
            for function in batch if self.verify else []:
                verify_function(function)
            self._run_functions(batch, stages[0] if stages else [])
            if printer is not None:
                for function in batch:
                    self._verify_changes(function)
                for function in batch:
                    printer.add_function(function)
                    if function not in linked:
                        function.release_body()
        for declaration in module.functions[done:]:
            if self.verify:
                verify_function(declaration)
            if printer is not None:
                printer.add_function(declaration)
        if printer is None:
            reader.release()
            self._run_stages(module, stages[1:])
            printer = ModulePrinter(module)
            self.leftovers.append(printer)
            for function in module.functions:
                printer.add_function(function)
                if function not in linked:
                    function.release_body()
        return printer.finish()

    def _run_stages(self, module: Module, stages: list[list[Step]]) -> None:
        for stage in stages:
            if stage[0].is_module_pass:
                for observer in self.observers:
                    observer.before_module_pass(stage[0])
                changed = _run_step(stage[0], module)
                for observer in self.observers:
                    observer.after_module_pass(stage[0], changed)
                continue
            self._run_functions(callees_first(module) if _needs_module(stage) else module.functions, stage)
            for step in stage:
                if step.finish is not None:
                    step.finish(module, step.context)
        for function in module.functions:
            self._verify_changes(function)
        self._histories.clear()

    def _run_functions(self, functions: list[Function], steps: list[Step]) -> None:
        """Where the collector is off, it is run here, on only what the passes have made."""
        collects = not gc.isenabled() and any(step.name in LEAVE_CYCLES for step in steps)
        if collects and not gc.get_freeze_count():
            # This makes every object old without walking it.
            gc.freeze()
            gc.unfreeze()
        for function in functions:
            self._run_function(function, steps)
            if collects and (gc.get_count()[0] > _NEW_OBJECTS or function is functions[-1]):
                gc.collect(0)

    def _run_function(self, function: Function, steps: list[Step]) -> None:
        if function.is_declaration or not steps:
            return
        is_optnone = function.has_attribute("optnone")
        self.skipped += 1 if is_optnone else 0
        self.optimized += 0 if is_optnone else 1
        history = self._histories.get(function)
        if history is None:
            history = self._histories[function] = _History()
        for step in steps:
            # Asked at each step, since inlining may bring such a type in.
            if (is_optnone or _has_oversized_type(function)) and not step.runs_on_optnone:
                continue
            if step.context.skips_unchanged and history.seen_by.get(step.spelling, -1) == history.version:
                continue
            for observer in self.observers:
                observer.before(step, function)
            changed = _run_step(step, function)
            if changed:
                history.version += step.changes_body
                history.unverified.append(step.name)
            history.seen_by[step.spelling] = history.version
            if changed and self.verify_each:
                _verify_result(function, [history.unverified.pop()])
            for observer in self.observers:
                observer.after(step, function, changed)

    def _verify_changes(self, function: Function) -> None:
        history = self._histories.pop(function, None)
        if history is not None and history.unverified and self.verify:
            _verify_result(function, history.unverified)


def _has_oversized_type(function: Function) -> bool:
    if types.OVERSIZED:
        for instruction in function.instructions:
            if instruction.type in types.OVERSIZED:
                return True
            for operand in instruction.inputs:
                if operand.type in types.OVERSIZED:
                    return True
    return False


def _batch(functions: list[Function], start: int) -> list[Function]:
    """Small functions go through each phase together, while its code is in the processor's cache."""
    end = start + 1
    limit = functions[start].position + _BATCH_BYTES
    while end < len(functions) and functions[end].position < limit:
        end += 1
    return functions[start:end]


def _stages(steps: list[Step]) -> list[list[Step]]:
    """Each is one module pass, or the function passes between two."""
    stages: list[list[Step]] = []
    for step in steps:
        if not stages or step.is_module_pass or stages[-1][0].is_module_pass:
            stages.append([])
        stages[-1].append(step)
    return stages


def _needs_module(stage: list[Step]) -> bool:
    return any(step.is_module_pass or step.is_bottom_up for step in stage)


def _run_step(step: Step, subject: Function | Module) -> bool:
    start = perf_counter()
    try:
        changed = step.run(subject, step.context)
    except Exception as error:
        if isinstance(error, (OSError, InputError)) or step.name in USER_PASSES:
            raise
        where = f"@{subject.name}" if isinstance(subject, Function) else "the module"
        raise InternalError(f"pass '{step.name}' on {where}: {error!r}") from error
    step.seconds += perf_counter() - start
    return changed


def _verify_result(function: Function, passes: list[str]) -> None:
    try:
        verify_function(function)
    except InvalidIRError as error:
        raise InternalError(f"pass '{','.join(passes)}' left @{function.name} invalid: {error}") from error
