"""The forms of `qedopt check`. Each gives loaders, so that a file is read only when its turn comes."""

from __future__ import annotations

import os
import shlex
import shutil
import subprocess
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from qedopt.driver.loading import read_module
from qedopt.ir.errors import InputError
from qedopt.ir.module import Module
from qedopt.proof.functions.check import Pair, module_pairs, named_pairs
from qedopt.proof.verdict import UNKNOWN, Verdict

_MAY_BE_DELETED = ("internal", "private", "linkonce", "linkonce_odr", "available_externally")


class Input(NamedTuple):
    # What tells its functions from those of the other files. Empty if there are no others.
    label: str
    # Gives one module of @src and @tgt pairs, or the modules before and after. The latter is None if it is missing.
    load: Callable[[], list[Module | None]]


def find_inputs(paths: list[str], command: str | None, read: Callable[[str], tuple[bytes, str]]) -> list[Input]:
    def load(path: str) -> Module:
        return read_module(*read(path))

    def load_found(path: str) -> Module:
        # A folder that could not be listed is tried again here, for the sake of the error.
        if os.path.isdir(path):
            os.listdir(path)
        if os.path.exists(path) and not os.path.isfile(path):
            raise InputError(f"{path}: error: not a regular file")
        return load(path)

    def from_folders(name: str) -> list[Module | None]:
        before, *after = (os.path.join(folder, name) for folder in paths)
        return [load_found(before), *(load_found(path) if os.path.lexists(path) else None for path in after)]

    def with_command(words: list[str], loader: Callable[[str], Module], path: str) -> list[Module | None]:
        module = loader(path)
        return [module, _optimized(words, module)]

    if command is not None:
        words = _words(command)
        inputs = []
        for path in paths:
            if os.path.isdir(path):
                found = [os.path.join(path, name) for name in _names_in(path)]
                inputs += [Input(name, partial(with_command, words, load_found, name)) for name in found]
            else:
                inputs.append(Input(path if len(paths) > 1 else "", partial(with_command, words, load, path)))
        return inputs
    if os.path.isdir(paths[0]):
        return [Input(name, partial(from_folders, name)) for name in _names_in(paths[0])]
    return [Input("", lambda: [load(path) for path in paths])]


def _names_in(folder: str) -> list[str]:
    """Its .ll files at any depth, and the folders in it that cannot be listed."""
    found: list[str] = []
    for parent, _, names in os.walk(folder, onerror=lambda error: found.append(error.filename)):
        found.extend(os.path.join(parent, name) for name in names if name.endswith(".ll"))
    return [str(path.relative_to(folder)) for path in sorted(map(Path, found))]


def _words(command: str) -> list[str]:
    try:
        words = shlex.split(command)
    except ValueError as error:
        raise InputError(f"qedopt: error: cannot read the command `{command}`: {error}") from None
    if not words:
        raise InputError("qedopt: error: --with needs a command")
    if shutil.which(words[0]) is None:
        raise InputError(f"{words[0]}: error: there is no such command")
    return words


def _optimized(words: list[str], module: Module) -> Module:
    result = subprocess.run(words, input=module.source, capture_output=True, check=False)
    if result.returncode != 0:
        details = result.stderr.decode(errors="replace").strip()[:2000]
        failure = f"`{shlex.join(words)}` ended with status {result.returncode}"
        raise InputError(f"{module.name}: error: {failure}\n{details}".strip())
    return read_module(result.stdout, f"<output for {module.name}>")


def pairs_in(modules: list[Module | None]) -> tuple[list[Pair], list[Verdict]]:
    """The pairs to check, and a verdict for each function that should have a partner and has none."""
    before, after = modules[0], modules[-1]
    assert before is not None
    if after is before:
        pairs = named_pairs(before)
        if not pairs:
            raise InputError(f"{before.name}: error: there is no pair of functions such as @src and @tgt")
    else:
        pairs = [] if after is None else module_pairs(before, after)
    paired = {pair.source for pair in pairs}
    alone = [function for function in before.functions if not function.is_declaration and function not in paired]
    if after is before:
        names = [function.name for function in alone if function.name.startswith("src")]
        return pairs, [Verdict(name, UNKNOWN, f"there is no @tgt{name[3:]}") for name in names]
    names = [function.name for function in alone if after is None or function.linkage not in _MAY_BE_DELETED]
    return pairs, [Verdict(name, UNKNOWN, "the new code does not define it") for name in names]
