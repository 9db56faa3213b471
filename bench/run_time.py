"""How fast the programs run after `qedopt -O1`, beside those from `opt-22 -O1`. Both are built with `llc-22 -O2`.

The table goes to standard output, in Markdown. The exit status is 1 if a program gives other answers.
See docs/benchmarks.md.
"""

from __future__ import annotations

import argparse
import hashlib
import shlex
import statistics
import sys
from pathlib import Path

from programs import DEFAULT_WORK, PROGRAMS, Program, Workspace, count_instructions, progress, run
from run import measure


def executable(workspace: Workspace, program: Program, tool: list[str]) -> tuple[Path, int]:
    """The optimized program, and its number of IR instructions. Code is generated once for each distinct IR."""
    folder = workspace.root / "run-time"
    folder.mkdir(exist_ok=True)
    optimized = folder / f"{program.name}.{Path(tool[0]).name}.ll"
    run(*tool, "-O1", "-S", workspace.ir(program), "-o", optimized)
    built = folder / f"{program.name}-{hashlib.sha256(optimized.read_bytes()).hexdigest()[:16]}"
    if not built.exists():
        progress(f"{program.name}: building {optimized.name}")
        workspace.build(program, optimized, built, "-O2")
    return built, count_instructions(optimized)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=[program.name for program in PROGRAMS])
    parser.add_argument("--runs", type=int, default=9, metavar="N", help="runs of each program (default: 9)")
    parser.add_argument("--tool", type=shlex.split, default="qedopt", metavar="COMMAND", help="how to run qedopt")
    parser.add_argument("--work", type=Path, default=DEFAULT_WORK, metavar="DIR", help="where all that is made goes")
    options = parser.parse_args()
    workspace = Workspace(options.work)
    print("| Program | opt-22 (s) | qedopt (s) | Ratio | opt-22's instructions | qedopt's |")
    print("| --- | --: | --: | --: | --: | --: |")
    ratios = []
    for program in PROGRAMS:
        if options.only and program.name not in options.only:
            continue
        theirs, their_size = executable(workspace, program, ["opt-22"])
        ours, our_size = executable(workspace, program, options.tool)
        if run(ours).stdout != workspace.output(program, workspace.ir(program)):
            progress(f"error: {program.name} gives other answers after qedopt -O1")
            return 1
        turns = [(measure([str(theirs)])[0], measure([str(ours)])[0]) for _ in range(options.runs)]
        reference, seconds = map(statistics.median, zip(*turns, strict=True))
        ratios.append(seconds / reference)
        print(
            f"| {program.name} | {reference:.3f} | {seconds:.3f} | {ratios[-1]:.3f} | {their_size:,} | {our_size:,} |"
        )
    print(f"| Geometric mean | | | {statistics.geometric_mean(ratios):.3f} | | |")
    return 0


if __name__ == "__main__":
    sys.exit(main())
