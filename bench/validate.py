"""How many real functions does `qedopt check` prove, before and after opt-22's instcombine?

    python bench/validate.py [--count 150] [--timeout 5] [--passes instcombine] [--prepare sroa] [--list]

It samples, evenly from all programs, the functions that the passes make smaller.
"""

from __future__ import annotations

import argparse
import random
import statistics
import tempfile
from collections import Counter
from pathlib import Path

from programs import DEFAULT_WORK, PROGRAMS, Workspace, progress, run

from qedopt.driver.loading import read_module
from qedopt.ir.function import Function
from qedopt.proof.functions.check import Options, Pair, check_pairs, module_pairs
from qedopt.proof.functions.shape import Shape
from qedopt.proof.verdict import PROVED, REFUTED


def _size(function: Function) -> int:
    return len(function.instructions)


def _optimized(ir: Path, passes: str, output: Path) -> Path:
    run("opt-22", "-S", "-passes=" + passes.replace("instcombine", "instcombine<no-verify-fixpoint>"), ir, "-o", output)
    return output


def sample(options: argparse.Namespace) -> list[Pair]:
    workspace = Workspace(options.work)
    pools = []
    for program in PROGRAMS:
        progress(f"{program.name}: optimizing and reading")
        with tempfile.TemporaryDirectory() as scratch:
            before = workspace.ir(program)
            if options.prepare:
                before = _optimized(before, options.prepare, Path(scratch, "before.ll"))
            after = _optimized(before, options.passes, Path(scratch, "after.ll"))
            pairs = module_pairs(*(read_module(path.read_bytes(), str(path), verify=False) for path in (before, after)))
        pool = [
            pair._replace(name=f"{program.name}:{pair.name}")
            for pair in pairs
            if _size(pair.target) < _size(pair.source)
        ]
        random.Random(options.seed).shuffle(pool)
        pools.append(pool)
    turns = (pool[index] for index in range(options.count) for pool in pools if index < len(pool))
    return list(turns)[: options.count]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--work", type=Path, default=DEFAULT_WORK, help="where the programs are kept")
    parser.add_argument("--count", type=int, default=150)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--timeout", type=float, default=5.0)
    parser.add_argument("--passes", default="instcombine", help="the passes to validate")
    parser.add_argument("--prepare", default="", help="passes to run first")
    parser.add_argument("--list", action="store_true", help="print each function that is not proved")
    parser.add_argument("-j", dest="workers", type=int, default=1)
    options = parser.parse_args()
    pairs = sample(options)
    verdicts = []
    for pair, verdict in zip(
        pairs, check_pairs(pairs, Options(options.timeout, ignores_bodies=True), options.workers), strict=True
    ):
        verdicts.append(verdict)
        if verdict.verdict == REFUTED or (options.list and verdict.verdict != PROVED):
            print(f"{verdict} ({_size(pair.source)} instructions)", flush=True)
    proved = [verdict.verdict == PROVED for verdict in verdicts]
    print(", ".join(f"{count} {kind}" for kind, count in Counter(v.verdict for v in verdicts).most_common()))
    groups = {program.name: [pair.name.startswith(program.name + ":") for pair in pairs] for program in PROGRAMS}
    groups |= {"with loops": [bool(Shape(pair.source).loops) for pair in pairs], "all": [True] * len(pairs)}
    for name, members in groups.items():
        print(f"{name:12}{sum(map(bool.__and__, members, proved)):4} of {sum(members):3} proved")
    wall = statistics.median(verdict.seconds for verdict in verdicts)
    cpu = statistics.median(verdict.extra.get("cpu_seconds", verdict.seconds) for verdict in verdicts)
    print(f"median: {wall:.3f} s, {cpu:.3f} s of CPU")


if __name__ == "__main__":
    main()
