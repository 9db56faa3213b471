"""Running passes, the user's own among them."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TypeVar

from qedopt.api.modules import Path, read_file, verify
from qedopt.driver.runner import Runner
from qedopt.ir.errors import InputError, InvalidIRError
from qedopt.ir.function import Function
from qedopt.ir.module import Module
from qedopt.ir.public import expect, named
from qedopt.ir.verifier.functions import verify_function
from qedopt.passes.context import PassContext
from qedopt.passes.pipeline import is_free_name, parse_pipeline
from qedopt.passes.registry import USER_PASSES

Pass = TypeVar("Pass", bound=Callable[[Function], object])


class PassError(InputError):
    """A pass that the user registered left invalid IR."""


def is_loose(nsz: str) -> bool:
    return named(nsz, {"strict": False, "loose": True}, "a reading of nsz")


def optimize(
    module: Module,
    pipeline: str = "default<O1>",
    *,
    nsz: str = "strict",
    rules: Path | Iterable[Path] = (),
    trace: Callable[[str], object] | None = None,
) -> None:
    """Verify the module, and run a pipeline in opt's syntax over it, in place.

    `rules` is the path of a rule file, or several. Raises RuleError if a rule is refuted or they form a cycle.
    `trace` is given a description of each rewrite, once the pipeline has ended.
    """
    runner = Runner(parse_pipeline(expect(pipeline, str)))
    runner.loose_nsz = is_loose(nsz)
    if trace is not None and not callable(trace):
        raise TypeError(f"trace must be a function such as print, not {type(trace).__name__}")
    verify(module)
    paths = rules if isinstance(rules, Iterable) and not isinstance(rules, (str, bytes)) else [rules]
    files = [read_file(path) for path in paths]
    if files:
        from qedopt.driver.user_rules import add_rules

        add_rules(runner, files)
    # The user's code must not run in the middle of a rewrite.
    rewrites: list[str] = []
    for step in runner.steps:
        step.context.trace = None if trace is None else rewrites.append
    for function in module.functions:
        _unsettle(function)
    runner.run_module(module)
    if trace is not None:
        for rewrite in rewrites:
            trace(rewrite)


def _unsettle(function: Function) -> None:
    """Forget where instcombine found nothing to do. That was before the caller's edits, rules and reading of nsz."""
    for instruction in function.instructions:
        instruction.is_settled = False


def register_pass(name: str) -> Callable[[Pass], Pass]:
    """A decorator that lets pipelines name a Python function. It is called with each function that has a body."""
    if not is_free_name(expect(name, str)):
        raise ValueError(f"{name!r} is a built-in name, or is not made of letters, digits, '-' and '_'")

    def register(user_pass: Pass) -> Pass:
        if not callable(user_pass):
            raise TypeError(f"a pass must be a function, not {type(user_pass).__name__}")

        def run(function: Function, context: PassContext) -> bool:
            try:
                user_pass(function)
            except Exception as error:
                error.add_note(f"in the pass '{name}', on @{function.name}")
                raise
            try:
                verify_function(function)
            except InvalidIRError as error:
                raise PassError(f"the pass '{name}' left @{function.name} invalid: {error}") from None
            _unsettle(function)
            return True

        USER_PASSES[name] = run
        return user_pass

    return register
