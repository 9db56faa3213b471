"""opt's pipeline syntax: `function(sroa,instcombine<no-verify-fixpoint>),verify`."""

from __future__ import annotations

import importlib
from collections.abc import Callable
from typing import Final, NoReturn, final

from qedopt.ir.errors import SourceError
from qedopt.ir.function import Function
from qedopt.passes.context import PassContext
from qedopt.passes.registry import DEFAULT_PIPELINE, FUNCTION_PASSES

# A flat list may mix the kinds of pass, so these only group.
_ADAPTORS: Final = ["module", "cgscc", "function", "loop", "loop-mssa"]
_LEVELS: Final = ["O0", "O1", "O2", "O3", "Os", "Oz"]
_MAX_NESTING: Final = 100


@final
class Step:
    def __init__(self, name: str, parameters: list[str]) -> None:
        self.name = name
        self.context = PassContext(parameters)
        self.run: Callable[[Function, PassContext], bool] = importlib.import_module(FUNCTION_PASSES[name]).run
        self.seconds = 0.0


def parse_pipeline(text: str) -> list[Step]:
    """The passes in the order that they run. Raises SourceError."""
    parser = _PipelineParser(text)
    steps = parser.sequence(0) if text.strip() else []
    if parser.peek():
        parser.fail(f"unexpected '{parser.peek()}'", parser.position)
    return steps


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
            return parse_pipeline("" if parameters[0] == "O0" else DEFAULT_PIPELINE)
        # A printer or an analysis is known by its whole spelling.
        spelled = f"{name}<{';'.join(parameters)}>" if parameters else name
        if spelled in FUNCTION_PASSES:
            return [Step(spelled, [])]
        if name not in FUNCTION_PASSES:
            self.fail(_unknown_pass(spelled) if name else "expected the name of a pass", start)
        check = getattr(importlib.import_module(FUNCTION_PASSES[name]), "check_parameters", None)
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

    closest = difflib.get_close_matches(name, list(FUNCTION_PASSES), 3, 0.0)
    return f"unknown pass '{name}'; the closest are {', '.join(closest)}"
