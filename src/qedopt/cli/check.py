"""`qedopt check`: does one function refine another?"""

from __future__ import annotations

import argparse
import json
import os
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial

from qedopt.batch.inputs import find_inputs
from qedopt.batch.jobs import BUG, run_here
from qedopt.batch.running import Batch
from qedopt.cli import status
from qedopt.cli.colour import coloured
from qedopt.cli.files import read_input
from qedopt.cli.observers import tell
from qedopt.cli.parsing import CommandParser
from qedopt.ir.errors import InputError
from qedopt.proof.functions.check import Options
from qedopt.proof.verdict import PROVED, Verdict, exit_status

_USAGE = """qedopt check [options] FILE|FOLDER      does @tgt refine @src?
       qedopt check [options] BEFORE AFTER     two files, or two folders of them
       qedopt check [options] --with COMMAND FILE..."""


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
    add("--scheduler", metavar="ADDRESS", help="do the work on this Dask cluster")
    add("--restart", action="store_true", help="do not resume an interrupted run")
    add("-q", "--quiet", action="store_true", help="leave out the functions that are proved")
    add("--json", action="store_true", help="print one object a line")
    return parser


@contextmanager
def _progress(files: int) -> Iterator[Callable[[float, str], None]]:
    """Gives the call that advances the bar by a part of a file, and sets the text beside it."""
    if not sys.stderr.isatty():
        yield lambda share, text: None
        return
    from rich.console import Console
    from rich.progress import Progress

    # It is drawn only from here: a thread of its own would not be safe beside workers that fork.
    console = Console(stderr=True, soft_wrap=True)
    with Progress(console=console, transient=True, auto_refresh=False, redirect_stdout=sys.stdout.isatty()) as bar:
        task = bar.add_task("checking", total=files)
        yield lambda share, text: bar.update(task, advance=share, description=text, refresh=True)


def _tally(counts: Counter[str]) -> str:
    return ", ".join(f"{count} {kind}" for kind, count in counts.items())


def _summary(counts: Counter[str], undef_inputs: bool) -> str:
    lines = [_tally(counts)] if counts.total() > 1 else []
    if counts[PROVED] and not undef_inputs:
        lines.append("note: inputs were taken to be defined or poison; --undef-inputs lets them be undef too")
    return "\n".join(lines)


def _show(verdict: Verdict, options: argparse.Namespace) -> None:
    if verdict.verdict != PROVED or not options.quiet:
        print(json.dumps(verdict.to_json()) if options.json else coloured(str(verdict), sys.stdout), flush=True)


def _status(verdicts: Sequence[Verdict], has_bad_files: bool) -> int:
    bugs = sum(verdict.reason.startswith(BUG) for verdict in verdicts)
    if bugs:
        tell(f"qedopt: internal error in {bugs} of the functions. Set QEDOPT_TRACEBACK=1 to see where.")
    outcome = exit_status(verdicts)
    if outcome == status.REFUTED:
        return outcome
    return status.INTERNAL_ERROR if bugs else status.BAD_INPUT if has_bad_files else outcome


def main(arguments: list[str]) -> int:
    parser = _parser()
    options = parser.parse_intermixed_args(arguments)
    if not 0 < options.timeout < float("inf") or options.workers < 1:
        parser.error("--timeout and -j must be positive")
    if options.command is None:
        folders = sum(map(os.path.isdir, options.files))
        if len(options.files) > 2 or folders not in (0, len(options.files)):
            parser.error("give one or two files, or one or two folders, or else --with COMMAND")
    settings = Options(options.timeout, options.undef_inputs, options.nsz == "loose")
    decide_all = partial(run_here, options=settings, workers=options.workers)
    if options.scheduler is not None:
        from qedopt.batch.cluster import run_on_cluster

        decide_all = partial(run_on_cluster, options=settings, address=options.scheduler)
    inputs = find_inputs(options.files, options.command, read_input)
    batch = Batch(inputs, settings, options.match, resumes=not options.restart)
    verdicts = []
    counts: Counter[str] = Counter()
    has_bad_files = False
    with _progress(len(inputs)) as advance, closing(batch.run(decide_all)) as results:
        for result in results:
            assert result.verdict is not None
            if result.error:
                tell(result.error)
                has_bad_files = True
            verdicts.append(result.verdict)
            counts[result.verdict.verdict] += 1
            _show(result.verdict, options)
            advance(result.share, _tally(counts))
    if not verdicts:
        raise InputError("qedopt: error: there is no function to check")
    if batch.resumed:
        tell(f"qedopt: note: {batch.resumed} of the verdicts came from an interrupted run; --restart checks them again")
    summary = _summary(counts, options.undef_inputs)
    if summary and not options.json:
        print(summary)
    return _status(verdicts, has_bad_files)
