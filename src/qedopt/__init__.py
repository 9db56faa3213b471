"""LLVM's middle end in Python, with proofs. docs/api.md lists what is public."""

from __future__ import annotations

import os
from collections.abc import Iterable

from qedopt.driver.loading import located, read_module
from qedopt.driver.runner import InternalError, Runner
from qedopt.ir.errors import InputError, InvalidIRError, RuleError, SourceError
from qedopt.ir.module import Module
from qedopt.ir.names import to_bytes
from qedopt.ir.verifier.modules import verify_module
from qedopt.passes.pipeline import parse_pipeline

__version__ = "0.1.0"
__all__ = ["InputError", "InternalError", "Module", "RuleError", "SourceError", "load", "optimize", "parse", "verify"]


def parse(text: str | bytes, name: str = "<string>") -> Module:
    """Read and verify textual IR. Raises SourceError, in which the text goes by `name`."""
    return read_module(to_bytes(text) if isinstance(text, str) else text, name)


def load(path: str | os.PathLike[str]) -> Module:
    """Read and verify a .ll file."""
    return read_module(_read(path), os.fspath(path))


def _read(path: str | os.PathLike[str]) -> bytes:
    with open(path, "rb") as file:
        return file.read()


def verify(module: Module) -> None:
    """Raise InputError if the module is not valid IR."""
    try:
        verify_module(module)
    except InvalidIRError as error:
        raise located(module, error) from None


def optimize(
    module: Module,
    pipeline: str = "default<O1>",
    *,
    nsz: str = "strict",
    rules: str | os.PathLike[str] | Iterable[str | os.PathLike[str]] = (),
) -> None:
    """Verify the module, and run a pipeline in opt's syntax over it, in place.

    `rules` is the path of a rule file, or several. Raises RuleError if a rule is refuted or they form a cycle.
    """
    if nsz not in ("strict", "loose"):
        raise ValueError(f"nsz must be 'strict' or 'loose', not {nsz!r}")
    runner = Runner(parse_pipeline(pipeline))
    runner.loose_nsz = nsz == "loose"
    verify(module)
    paths = [rules] if isinstance(rules, (str, os.PathLike)) else list(rules)
    if paths:
        from qedopt.driver.user_rules import add_rules

        add_rules(runner, [(_read(path), os.fspath(path)) for path in paths])
    runner.run_module(module)
