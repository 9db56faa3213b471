"""Makes a failing module smaller, and finds the step of a pipeline that breaks a program."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable
from contextlib import suppress

import qedopt
from qedopt.driver.runner import Observer, Runner
from qedopt.ir import cfg, constants, types
from qedopt.ir import opcodes as op
from qedopt.ir.function import Function
from qedopt.ir.instruction import Instruction
from qedopt.ir.module import Module
from qedopt.passes.pipeline import Step, parse_pipeline


def drop_body(function: Function) -> None:
    function.release_body()
    function.is_declaration = True
    function.linkage, function.comdat, function.personality, function.attachments = "", None, None, None


def drop_unused(module: Module) -> None:
    qedopt.optimize(module, "globaldce")


def _remove(instruction: Instruction) -> None:
    if instruction.opcode in (op.BR, op.SWITCH):
        cfg.replace_with_jump(instruction.block, instruction.successors()[-1])
    elif not op.is_terminator(instruction.opcode):
        if instruction.type is not types.VOID:
            instruction.replace_all_uses_with(constants.zero(instruction.type))
        instruction.erase()


def _without(text: str, start: int, count: int) -> str:
    """With these of its instructions gone. Raises InputError if that is not valid."""
    module = qedopt.parse(text)
    bodies = [(function, function.instructions) for function in module.functions if not function.is_declaration]
    doomed = [instruction for _, body in bodies for instruction in body][start : start + count]
    for instruction in doomed:
        if instruction.is_attached:
            _remove(instruction)
    for function, body in bodies:
        if set(body) <= set(doomed):
            drop_body(function)
        else:
            cfg.delete_unreachable_blocks(function)
    drop_unused(module)
    return str(module)


def _size(text: str) -> int:
    return sum(len(function.instructions) for function in qedopt.parse(text).functions)


def shrink(text: str, still_fails: Callable[[str], bool], attempts: int) -> str:
    """Remove runs of instructions, shorter and shorter, as long as the fault stays."""
    count = size = _size(text)
    while count > 1:
        count = (count + 1) // 2
        for start in reversed(range(0, size, count)):
            with suppress(qedopt.InputError):
                smaller = _without(text, start, count)
                if attempts > 0 and len(smaller) < len(text):
                    attempts -= 1
                    text = smaller if still_fails(smaller) else text
        size = _size(text)
    return text


class _StoppedError(Exception):
    pass


class _Counter(Observer):
    """Names each step that changes something, and stops the pipeline after `limit` of them."""

    def __init__(self, limit: int) -> None:
        self.limit = limit
        self.changes: list[str] = []

    def after(self, step: Step, function: Function, changed: bool) -> None:
        self._note(f"{step.spelling} on @{function.name}", changed)

    def after_module_pass(self, step: Step, changed: bool) -> None:
        self._note(step.spelling, changed)

    def _note(self, name: str, changed: bool) -> None:
        if changed:
            self.changes.append(name)
            if len(self.changes) == self.limit:
                raise _StoppedError


def _partly_optimized(text: str, pipeline: str, limit: int) -> tuple[str, list[str]]:
    module, runner, counter = qedopt.parse(text), Runner(parse_pipeline(pipeline)), _Counter(limit)
    runner.observers.append(counter)
    with suppress(_StoppedError):
        if limit:
            runner.run_module(module)
    return str(module), counter.changes


def first_bad_step(text: str, pipeline: str, is_wrong: Callable[[str], bool]) -> tuple[str, str]:
    """Its name, and the module just before it."""
    _, changes = _partly_optimized(text, pipeline, -1)
    limits = range(1, len(changes))
    good = bisect_left(limits, True, key=lambda limit: is_wrong(_partly_optimized(text, pipeline, limit)[0]))
    return changes[good], _partly_optimized(text, pipeline, good)[0]
