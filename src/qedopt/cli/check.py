"""`qedopt check`: does one function refine another?"""

from __future__ import annotations

import argparse
import json
import os
import shlex
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from qedopt.cli.colour import coloured
from qedopt.cli.files import read_input
from qedopt.cli.parsing import CommandParser
from qedopt.driver.loading import read_module
from qedopt.ir.errors import InputError
from qedopt.ir.module import Module
from qedopt.proof.functions.check import Options, Pair, check_pairs, module_pairs, named_pairs
from qedopt.proof.verdict import PROVED, UNKNOWN, Verdict, exit_status

_USAGE = """qedopt check [options] FILE             does @tgt refine @src?
       qedopt check [options] BEFORE AFTER     two files, or two folders of them
       qedopt check [options] --with COMMAND FILE..."""
# Fewer functions than this need no progress bar.
_MANY = 8


def _parser() -> argparse.ArgumentParser:
    parser = CommandParser(
        prog="qedopt check",
        usage=_USAGE,
        description="Prove that the new code refines the old, or find an input on which it does not.",
        epilog="example: qedopt check --with 'opt -S -passes=instcombine' in.ll",
    )
    add = parser.add_argument
    add("files", nargs="+", metavar="FILE")
    add("--with", dest="command", metavar="COMMAND", help="an optimizer, which reads standard input and prints IR")
    add("--match", default="", metavar="TEXT", help="only the functions whose names contain this")
    add("--undef-inputs", action="store_true", help="let arguments and memory be undef too")
    add("--nsz", choices=["strict", "loose"], default="strict", help="how to read nsz (default: strict)")
    add(
        "--timeout",
        type=float,
        default=Options.timeout,
        metavar="SECONDS",
        help="for one function (default: %(default)g)",
    )
    add("-j", dest="workers", type=int, default=os.cpu_count() or 1, metavar="N", help="worker processes")
    add("-q", "--quiet", action="store_true", help="leave out the functions that are proved")
    add("--json", action="store_true", help="print one object a line")
    return parser


def _load(path: str | Path) -> Module:
    return read_module(*read_input(str(path)))


def _optimized(command: str, module: Module) -> Module:
    try:
        words = shlex.split(command)
    except ValueError as error:
        raise InputError(f"qedopt: error: cannot read the command `{command}`: {error}") from None
    if not words:
        raise InputError("qedopt: error: --with needs a command")
    result = subprocess.run(words, input=module.source, capture_output=True, check=False)
    if result.returncode != 0:
        details = result.stderr.decode(errors="replace").strip()[:2000]
        raise InputError(f"{module.name}: error: `{command}` ended with status {result.returncode}\n{details}".strip())
    return read_module(result.stdout, f"<output for {module.name}>")


def _module_pairs(options: argparse.Namespace) -> Iterator[tuple[str, Module, Module | None]]:
    """Each with the prefix that tells its functions from those of the other files."""
    files = options.files
    if options.command is not None:
        for path in files:
            module = _load(path)
            yield f"{path}:" if len(files) > 1 else "", module, _optimized(options.command, module)
    elif os.path.isdir(files[0]):
        before, after = map(Path, files)
        for path in sorted(before.rglob("*.ll")):
            name = path.relative_to(before)
            yield f"{name}:", _load(path), _load(after / name) if (after / name).exists() else None
    else:
        yield "", _load(files[0]), _load(files[1])


def _work(options: argparse.Namespace) -> tuple[list[Pair], list[Verdict]]:
    """The pairs to check, and a verdict for each function that should have a partner and has none."""
    if options.command is None and len(options.files) == 1:
        module = _load(options.files[0])
        pairs = named_pairs(module)
        if not pairs:
            raise InputError(f"{module.name}: error: there is no pair of functions such as @src and @tgt")
        paired = {pair.source for pair in pairs}
        alone = [
            f.name for f in module.functions if f.name.startswith("src") and not f.is_declaration and f not in paired
        ]
        return pairs, [Verdict(name, UNKNOWN, f"there is no @tgt{name[3:]}") for name in alone]
    pairs, missing = [], []
    for prefix, before, after in _module_pairs(options):
        found = [] if after is None else module_pairs(before, after)
        pairs += [pair._replace(name=prefix + pair.name) for pair in found]
        paired = {pair.source for pair in found}
        for function in before.functions:
            if not (function.is_declaration or function in paired or (after is not None and _may_go(function.linkage))):
                missing.append(Verdict(prefix + function.name, UNKNOWN, "the new code does not define it"))
    return pairs, missing


def _may_go(linkage: str) -> bool:
    return linkage in ("internal", "private", "linkonce", "linkonce_odr", "available_externally")


def _with_progress(verdicts: Iterator[Verdict], total: int) -> Iterator[Verdict]:
    if total < _MANY or not sys.stderr.isatty():
        yield from verdicts
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    # It is drawn only from here: a thread of its own would not be safe beside workers that fork.
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    console = Console(stderr=True)
    with Progress(
        *columns, console=console, transient=True, auto_refresh=False, redirect_stdout=sys.stdout.isatty()
    ) as bar:
        task = bar.add_task("checking", total=total)
        bar.refresh()
        for verdict in verdicts:
            yield verdict
            bar.update(task, advance=1, refresh=True)


def _summary(verdicts: Sequence[Verdict], undef_inputs: bool) -> str:
    counts = Counter(verdict.verdict for verdict in verdicts)
    lines = [", ".join(f"{count} {kind}" for kind, count in counts.items())] if len(verdicts) > 1 else []
    if counts[PROVED] and not undef_inputs:
        lines.append("note: inputs were taken to be defined or poison; --undef-inputs lets them be undef too")
    return "\n".join(lines)


def main(arguments: list[str]) -> int:
    parser = _parser()
    options = parser.parse_intermixed_args(arguments)
    if not 0 < options.timeout < float("inf") or options.workers < 1:
        parser.error("--timeout and -j must be positive")
    if options.command is None:
        folders = sum(map(os.path.isdir, options.files))
        if len(options.files) > 2 or folders == 1:
            parser.error("give one file, two files or two folders, or else --with COMMAND")
    pairs, missing = _work(options)
    pairs = [pair for pair in pairs if options.match in pair.name]
    missing = [verdict for verdict in missing if options.match in verdict.name]
    if not pairs and not missing:
        raise InputError("qedopt: error: there is no function to check")
    settings = Options(options.timeout, options.undef_inputs, options.nsz == "loose")
    verdicts = []
    for batch in (missing, _with_progress(check_pairs(pairs, settings, options.workers), len(pairs))):
        for verdict in batch:
            verdicts.append(verdict)
            if verdict.verdict != PROVED or not options.quiet:
                print(json.dumps(verdict.to_json()) if options.json else coloured(str(verdict), sys.stdout), flush=True)
    summary = _summary(verdicts, options.undef_inputs)
    if summary and not options.json:
        print(summary)
    return exit_status(verdicts)
