"""`qedopt [INPUT] -passes=...`: the stand-in for opt."""

from __future__ import annotations

import argparse
import sys

from qedopt import __version__
from qedopt.cli import status
from qedopt.cli.files import read_input, write_output
from qedopt.cli.main import COMMANDS
from qedopt.cli.observers import PrintAfter, print_statistics, print_times, tell, tell_rewrite
from qedopt.cli.parsing import CommandParser
from qedopt.driver import runner as runner_module
from qedopt.driver.loading import open_module
from qedopt.driver.runner import Runner
from qedopt.passes.pipeline import parse_pipeline
from qedopt.passes.registry import PASSES

_SWITCHES = {
    "--verify": "prove what each pass does; stop at a refutation",
    "--trace": "print each rewrite, with the rule that made it",
    "-print-changed": "print each function after each pass that changes it",
    "-stats": "count what the passes did",
    "-time-passes": "time the passes",
}
# The help only names these.
_PLAIN_SWITCHES = ["-S", "-disable-output", "-disable-verify", "-verify-each", "-print-after-all", "-whole-module"]
_EPILOG = f"""\
also: {" ".join(_PLAIN_SWITCHES[:-1])}
      {_PLAIN_SWITCHES[-1]} --version; -print-passes lists the passes
commands, each with its own --help: {", ".join(COMMANDS)}
example: qedopt -S -passes=sroa,instcombine,simplifycfg in.ll -o out.ll"""
# Options of opt begin so. argparse would read each as -o and the name of a file.
_NOT_OUTPUTS = ("-opaque-", "-openmp-", "-opt-", "-optimize-")
# Keeps the module alive to the end of the process, which frees it faster.
_RUNNERS: list[Runner] = []


def _parser() -> argparse.ArgumentParser:
    parser = CommandParser(
        prog="qedopt",
        usage="qedopt [INPUT] [-o OUTPUT] [-passes=PIPELINE | -O0 ... -O3] [options]",
        description="Optimize LLVM IR. Every option takes one dash or two.",
        epilog=_EPILOG,
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("input", nargs="?", default="-", metavar="INPUT", help="a .ll or .bc file (default: standard input)")
    add(
        "-o",
        "--o",
        dest="output",
        default="-",
        metavar="OUTPUT",
        help="text, or bitcode for .bc (default: standard output)",
    )
    choice = parser.add_mutually_exclusive_group().add_argument
    choice("-passes", "--passes", "-p", default="", metavar="PIPELINE", help="the passes to run, in opt's syntax")
    for level in ("O0", "O1", "O2", "O3", "Os", "Oz"):
        text = "the default pipeline; -O2 and -O3 are the same" if level == "O1" else argparse.SUPPRESS
        choice(f"-{level}", f"--{level}", dest="passes", action="store_const", const=f"default<{level}>", help=text)
    add(
        "--nsz", "-nsz", choices=["strict", "loose"], default="strict", metavar="MODE", help="strict (default) or loose"
    )
    add("--rules", "-rules", action="append", default=[], metavar="FILE", help="add these rules, once they are proved")
    add("--report", "-report", metavar="FILE.html", help="write a page with diffs, graphs, rules and verdicts")
    add(
        "--timeout",
        "-timeout",
        type=float,
        default=10.0,
        metavar="SECONDS",
        help="for each proof of --verify (default: 10)",
    )
    add("-j", dest="workers", type=int, default=1, metavar="N", help="proofs of --verify to run at once (default: 1)")
    for name in [*_SWITCHES, *_PLAIN_SWITCHES, "-print-passes"]:
        add(name, name[1:] if name.startswith("--") else f"-{name}", action="store_true", help=_SWITCHES.get(name))
    build = "uncompiled" if runner_module.__file__.endswith(".py") else "compiled"
    add("--version", "-version", action="version", version=f"qedopt {__version__} ({build})", help=argparse.SUPPRESS)
    return parser


def main(arguments: list[str]) -> int:
    parser = _parser()
    options = parser.parse_args(arguments)
    joined = "-o" + options.output
    if joined in arguments and joined.startswith(_NOT_OUTPUTS):
        parser.error(f"unrecognized arguments: {joined}")
    if not 0 < options.timeout < float("inf"):
        parser.error("--timeout must be positive")
    if options.workers < 1:
        parser.error("-j must be positive")
    if options.report is not None and not options.report.lower().endswith((".html", ".htm")):
        parser.error("--report needs the name of the page to write, which ends in .html")
    if options.input == "-" and not arguments and sys.stdin.isatty():
        parser.print_help()
        return status.BAD_INPUT
    if options.print_passes:
        print("\n".join(sorted(PASSES)))
        return status.DONE
    runner = Runner(parse_pipeline(options.passes))
    _RUNNERS.append(runner)
    runner.verify = not options.disable_verify
    runner.verify_each = options.verify_each
    runner.loose_nsz = options.nsz == "loose"
    if options.print_after_all or options.print_changed:
        runner.observers.append(PrintAfter(only_changed=not options.print_after_all))
    for step in runner.steps:
        step.context.trace = tell_rewrite if options.trace else None
        step.context.is_counting = options.stats or options.report is not None
    # Only the reader holds the text, so that it can free it.
    reader = open_module(*read_input(options.input))
    is_proved = True
    rules = [read_input(name) for name in options.rules]
    if rules:
        from qedopt.driver.user_rules import add_rules

        is_proved = add_rules(runner, rules)
    recorder = None
    if options.report:
        from qedopt.report.recording import Recorder

        recorder = Recorder(runner)
    whole_module = options.whole_module or recorder is not None
    outcome = status.DONE
    if options.verify:
        from qedopt.cli.validation import run_validated

        listener = None if recorder is None else recorder.note_verdict
        pieces, outcome = run_validated(runner, reader, whole_module, options.timeout, listener, options.workers)
    else:
        pieces = runner.run_reader(reader, whole_module)
    if recorder is not None:
        from qedopt.report.page import page_text

        recorder.finish()
        write_output(options.report, [page_text(recorder, reader.module.name, rules, options.verify)])
    if outcome == status.REFUTED:
        return outcome
    if runner.skipped and not runner.optimized:
        tell("qedopt: note: every function is optnone; compile with -O2 -Xclang -disable-llvm-passes, not -O0")
    if not options.disable_output:
        write_output(options.output, pieces)
    if options.stats:
        print_statistics(runner.steps)
    if options.time_passes:
        print_times(runner.steps)
    return outcome if is_proved else status.UNDECIDED
