"""opt's pipeline syntax: `function(sroa,instcombine<no-verify-fixpoint>),verify`."""

from __future__ import annotations

import importlib
from collections.abc import Callable
from typing import Any, Final, NoReturn, final

from qedopt.ir.cfg import has_cycle
from qedopt.ir.errors import SourceError
from qedopt.ir.function import Function
from qedopt.ir.module import Module
from qedopt.passes.context import PassContext
from qedopt.passes.registry import (
    BOTTOM_UP_PASSES,
    DEFAULT_PIPELINE,
    LEAVE_THE_BODY,
    MODULE_PASSES,
    NEED_A_LOOP,
    PASSES,
    RUN_ON_OPTNONE,
    USER_PASSES,
)

# A flat list may mix the kinds of pass, so these only group.
_ADAPTORS: Final = ["module", "cgscc", "devirt", "function", "loop", "loop-mssa"]
_LEVELS: Final = ["O0", "O1", "O2", "O3", "Os", "Oz"]
_MAX_NESTING: Final = 100


@final
class _LoopPass:
    def __init__(self, module_name: str) -> None:
        self._module_name = module_name
        self._source: Any = None

    def run(self, function: Function, context: PassContext) -> bool:
        if not has_cycle(function):
            return False
        if self._source is None:
            self._source = importlib.import_module(self._module_name)
        return bool(self._source.run(function, context))


@final
class Step:
    def __init__(self, name: str, parameters: list[str]) -> None:
        self.name = name
        self.spelling = f"{name}<{';'.join(parameters)}>" if parameters else name
        self.context = PassContext(parameters)
        source: Any = None
        if name in NEED_A_LOOP:
            source = _LoopPass(PASSES[name])
        elif name in PASSES:
            source = importlib.import_module(PASSES[name])
        self.is_module_pass = name in MODULE_PASSES
        self.is_bottom_up = name in BOTTOM_UP_PASSES
        self.changes_body = name not in LEAVE_THE_BODY
        self.runs_on_optnone = name in RUN_ON_OPTNONE
        # It takes a function or a module, according to its kind.
        self.run: Callable[[Any, PassContext], bool] = USER_PASSES[name] if source is None else source.run
        self.finish: Callable[[Module, PassContext], None] | None = getattr(source, "finish", None)
        self.seconds = 0.0


def parse_pipeline(text: str) -> list[Step]:
    """The passes in the order that they run. Raises SourceError."""
    parser = _PipelineParser(text)
    steps = parser.sequence(0) if text.strip() else []
    if parser.peek():
        parser.fail(f"unexpected '{parser.peek()}'", parser.position)
    return steps


def is_free_name(name: str) -> bool:
    """Could a pipeline spell it, and mean nothing built in by it?"""
    is_word = name.replace("-", "").replace("_", "").isalnum()
    return is_word and name not in PASSES and name not in _ADAPTORS and name != "default"


@final
class _PipelineParser:
    def __init__(self, text: str) -> None:
        self.text = text
        self.position = 0

    def fail(self, message: str, position: int) -> NoReturn:
        raise SourceError(message, "<passes>", 1, position + 1, self.text)

    def peek(self) -> str:
        while self.text[self.position : self.position + 1].isspace():
            self.position += 1
        return self.text[self.position : self.position + 1]

    def take(self, mark: str) -> bool:
        if self.peek() != mark:
            return False
        self.position += 1
        return True

    def sequence(self, depth: int) -> list[Step]:
        steps = self.element(depth)
        while self.take(","):
            steps += self.element(depth)
        return steps

    def element(self, depth: int) -> list[Step]:
        self.peek()
        start = self.position
        while self.text[self.position : self.position + 1] not in "<>(),":
            self.position += 1
        name = self.text[start : self.position].strip()
        parameters = self.parameters()
        if name in _ADAPTORS:
            if depth > _MAX_NESTING:
                self.fail(f"nested more than {_MAX_NESTING} levels deep", start)
            if not self.take("("):
                self.fail(f"expected '(' after '{name}'", self.position)
            steps = [] if self.peek() == ")" else self.sequence(depth + 1)
            if not self.take(")"):
                self.fail("expected ',' or ')'", self.position)
            return steps
        if name == "default":
            if len(parameters) != 1 or parameters[0] not in _LEVELS:
                self.fail("expected a level, as in 'default<O1>'", start)
            steps = parse_pipeline("always-inline" if parameters[0] == "O0" else DEFAULT_PIPELINE)
            for step in steps:
                step.context.skips_unchanged = not step.is_bottom_up
                step.context.makes_small_copies = False
            return steps
        # A printer or an analysis is known by its whole spelling.
        spelled = f"{name}<{';'.join(parameters)}>" if parameters else name
        if spelled in PASSES or spelled in USER_PASSES:
            return [Step(spelled, [])]
        if name not in PASSES:
            self.fail(_unknown_pass(spelled) if name else "expected the name of a pass", start)
        check = getattr(importlib.import_module(PASSES[name]), "check_parameters", None) if parameters else None
        if check is not None:
            try:
                check(parameters)
            except ValueError as error:
                self.fail(str(error), start)
        return [Step(name, parameters)]

    def parameters(self) -> list[str]:
        if not self.take("<"):
            return []
        start = self.position
        close = self.text.find(">", start)
        if close < 0:
            self.fail("this '<' is never closed", start - 1)
        self.position = close + 1
        return [parameter.strip() for parameter in self.text[start:close].split(";") if parameter.strip()]


def _unknown_pass(name: str) -> str:
    import difflib

    closest = difflib.get_close_matches(name, [*PASSES, *USER_PASSES], 3, 0.0)
    return f"unknown pass '{name}'; the closest are {', '.join(closest)}"
