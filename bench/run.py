"""Optimize real programs with qedopt and with opt-22, check the results, and print what each took.

The table goes to standard output, in Markdown. The exit status is 1 if a check fails, and 2 if the benchmark
could not be set up. See docs/benchmarks.md.
"""

from __future__ import annotations

import argparse
import difflib
import re
import resource
import shlex
import shutil
import statistics
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from programs import DEFAULT_WORK, PROGRAMS, BenchError, Program, Workspace, count_instructions, progress, run

DEFAULT_PIPELINES = ("sroa,instcombine", "sroa,instcombine,simplifycfg")
# The rows that stand beside opt-22's, each with its options.
MODES = {"qedopt": (), "qedopt --whole-module": ("--whole-module",)}
HEADINGS = ("Program", "Optimizer", "CPU (s)", "Ratio", "Peak (MiB)", "Ratio", "Instructions", "Ratio", "Check")


@dataclass
class Trial:
    """One optimizer on one program with one pipeline: a row of the table."""

    optimizer: str
    command: list[str]
    output: Path
    seconds: list[float] = field(default_factory=list)
    mebibytes: list[float] = field(default_factory=list)
    instructions: int = 0
    failure: str | None = None

    def figures(self) -> tuple[float, float, int]:
        return statistics.median(self.seconds), max(self.mebibytes), self.instructions

    def ratios(self, reference: Trial) -> list[float]:
        return [ours / theirs for ours, theirs in zip(self.figures(), reference.figures(), strict=True)]

    def fail(self, failure: str, detail: object) -> None:
        self.failure = failure
        progress(f"error: {self.output.name}: {failure}: {detail}")


def measure(command: list[str]) -> tuple[float, float]:
    """Run the command. Return its CPU time in seconds and its peak resident memory in MiB."""
    with tempfile.NamedTemporaryFile("r") as report:
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        # Linux starts a child's ru_maxrss at that of its parent, so the parent has to be small: GNU time is.
        run("time", "--format=%M", f"--output={report.name}", *command)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
        return seconds, int(report.read()) / 1024


def plan(workspace: Workspace, program: Program, pipeline: str, tool: list[str]) -> list[Trial]:
    """The trials of one program, opt-22's first."""
    ir = workspace.ir(program)
    directory = workspace.root / "optimized" / re.sub(r"\W+", "-", pipeline).strip("-")[:200]
    directory.mkdir(parents=True, exist_ok=True)
    # A bare instcombine makes opt-22 run it again, and abort if that changes anything.
    for_opt = re.sub(r"(?<![\w-])instcombine(?![\w<-])", "instcombine<no-verify-fixpoint>", pipeline)
    commands = {"opt-22": ["opt-22", f"-passes={for_opt}"]}
    for optimizer, options in MODES.items():
        commands[optimizer] = [*tool, *options, f"-passes={pipeline}"]
    trials = []
    for optimizer, command in commands.items():
        output = directory / f"{program.name}.{optimizer.replace(' --', '.')}.ll"
        trials.append(Trial(optimizer, [*command, "-S", str(ir), "-o", str(output)], output))
    return trials


def time_trials(trials: list[Trial], runs: int) -> None:
    # The optimizers take turns, so that a change in the machine's load falls on all of them.
    for _ in range(runs):
        for trial in trials:
            if trial.failure is not None:
                continue
            # A file from an earlier run must not pass for this run's.
            trial.output.unlink(missing_ok=True)
            try:
                seconds, mebibytes = measure(trial.command)
            except BenchError as error:
                trial.fail("optimizer failed", error)
            else:
                trial.seconds.append(seconds)
                trial.mebibytes.append(mebibytes)


def check(workspace: Workspace, program: Program, trial: Trial, expected: str) -> None:
    """Record a failure unless the trial's output verifies, and the program built from it prints what it should."""
    try:
        trial.instructions = count_instructions(trial.output)
    except BenchError as error:
        trial.fail("invalid IR", error)
        return
    try:
        printed = workspace.output(program, trial.output)
    except BenchError as error:
        trial.fail("does not run", error)
        return
    if printed != expected:
        lines = difflib.unified_diff(expected.split("\n"), printed.split("\n"), "unoptimized", "optimized", lineterm="")
        trial.fail("wrong answers", "\n" + "\n".join(lines)[:2000])


def benchmark(workspace: Workspace, program: Program, pipeline: str, tool: list[str], runs: int) -> list[Trial]:
    expected = workspace.output(program, workspace.ir(program))
    trials = plan(workspace, program, pipeline, tool)
    progress(f"{program.name}: timing {pipeline}")
    time_trials(trials, runs)
    reference, *ours = trials
    if reference.failure is not None:
        raise BenchError(f"opt-22 cannot run {pipeline} on {program.name}")
    reference.instructions = count_instructions(reference.output)
    for trial in ours:
        if trial.failure is None:
            check(workspace, program, trial, expected)
    return trials


def row(program: str, optimizer: str, figures: list[str], ratios: list[float], verdict: str) -> list[str]:
    cells = [program, optimizer]
    for index in range(3):
        cells += [figures[index] if figures else "", f"{ratios[index]:.3f}" if ratios else ""]
    return [*cells, verdict]


def trial_row(program: str, trial: Trial, reference: Trial) -> list[str]:
    if trial.failure is not None:
        return row(program, trial.optimizer, [], [], f"**{trial.failure}**")
    seconds, mebibytes, instructions = trial.figures()
    figures = [f"{seconds:.3f}", f"{mebibytes:.1f}", f"{instructions:,}"]
    if trial is reference:
        return row(program, trial.optimizer, figures, [], "")
    return row(program, trial.optimizer, figures, trial.ratios(reference), "same answers")


def table(results: dict[str, list[Trial]]) -> str:
    rows = [list(HEADINGS), ["---", "---", *["--:"] * 6, "---"]]
    for program, trials in results.items():
        rows += [trial_row(program, trial, trials[0]) for trial in trials]
    for index, optimizer in enumerate(MODES, start=1):
        # A mean that left the failures out would flatter.
        if all(trials[index].failure is None for trials in results.values()):
            ratios = [trials[index].ratios(trials[0]) for trials in results.values()]
            means = [statistics.geometric_mean(column) for column in zip(*ratios, strict=True)]
            rows.append(row("Geometric mean", optimizer, [], means, ""))
    return "\n".join(f"| {' | '.join(cells)} |" for cells in rows)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--passes",
        action="append",
        metavar="PIPELINE",
        help=f"a pipeline to measure; may be repeated (default: {' and '.join(DEFAULT_PIPELINES)})",
    )
    names = [program.name for program in PROGRAMS]
    parser.add_argument("--only", action="append", choices=names, help="a program to measure; may be repeated")
    parser.add_argument("--runs", type=int, default=5, metavar="N", help="timed runs of each optimizer (default: 5)")
    parser.add_argument("--tool", type=shlex.split, default="qedopt", metavar="COMMAND", help="how to run qedopt")
    parser.add_argument("--work", type=Path, default=DEFAULT_WORK, metavar="DIR", help="where all that is made goes")
    arguments = parser.parse_args()
    if arguments.runs < 1:
        parser.error("--runs must be at least 1")
    if not arguments.tool or shutil.which(arguments.tool[0]) is None:
        parser.error(f"cannot find `{shlex.join(arguments.tool)}`: install qedopt, or name it with --tool")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    programs = [program for program in PROGRAMS if arguments.only is None or program.name in arguments.only]
    failed = False
    try:
        workspace = Workspace(arguments.work)
        for pipeline in arguments.passes or DEFAULT_PIPELINES:
            results = {
                program.name: benchmark(workspace, program, pipeline, arguments.tool, arguments.runs)
                for program in programs
            }
            print(f"### `-passes={pipeline}`\n\n{table(results)}\n", flush=True)
            failed |= any(trial.failure is not None for trials in results.values() for trial in trials)
    except (BenchError, OSError) as error:
        progress(f"error: {error}")
        return 2
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
