"""Do time and memory grow with the input, and no faster?

    python bench/scaling.py [SHAPE...] [--scale 1.0] [--passes 'default<O1>']

Each shape is run at 300,000 instructions or 60,000 blocks, whichever comes first, and at a tenth of that, with 4 GiB
of address space. The exit status is 1 if ten times the input costs more than 15 times the CPU time.
"""

from __future__ import annotations

import argparse
import gc
import inspect
import resource
import signal
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import large_inputs

import qedopt
from qedopt.driver.runner import Runner
from qedopt.passes.pipeline import parse_pipeline
from qedopt.proof import pool

sys.path.append(str(Path(__file__).resolve().parent.parent / "tests" / "passes" / "graphs"))
import large_graphs

INSTRUCTIONS, BLOCKS = 300_000, 60_000
MOST_GROWTH = 15
RUNS_OF_A_TENTH = 4
# Below this, caches and the clock decide the ratio more than the algorithm does.
LEAST_SECONDS = 0.02

Shape = Callable[[int], str]
SHAPES: dict[str, Shape] = {
    name: shape
    for module in (large_inputs, large_graphs)
    for name, shape in inspect.getmembers(module, inspect.isfunction)
    if list(inspect.signature(shape).parameters) == ["count"]
}


class Cost(NamedTuple):
    seconds: float
    megabytes: int
    slowest_pass: str


def largest_count(shape: Shape) -> int:
    sample = 100
    functions = qedopt.parse(shape(sample)).functions
    # A case of a switch weighs as much as a block.
    cases = max(len(instruction.successors()) for function in functions for instruction in function.instructions)
    blocks = max(cases, *(len(function.blocks) for function in functions))
    instructions = sum(len(function.instructions) for function in functions)
    return sample * min(INSTRUCTIONS // instructions, BLOCKS // blocks)


def measure(shape: Shape, count: int, passes: str, limit: float) -> Cost | None:
    """From text to text, in a process of its own. None if that runs out of time or memory, or crashes."""

    def work(count: int) -> Cost | None:
        source = shape(count).encode()
        gc.disable()
        resource.setrlimit(resource.RLIMIT_AS, (4 << 30, 4 << 30))
        # The first run loads the rules that the shape needs.
        Runner(parse_pipeline(passes)).run_text(shape(10).encode(), "small")
        runner = Runner(parse_pipeline(passes))
        signal.setitimer(signal.ITIMER_PROF, limit)
        start = time.process_time()
        runner.run_text(source, "large")
        seconds = max(time.process_time() - start, 0.001)
        slowest = max(runner.steps, key=lambda step: step.seconds).name if runner.steps else ""
        return Cost(seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10, slowest)

    (cost,) = pool.run_jobs(work, [count], lambda *_: None, 3600)
    return cost


def compare(shape: Shape, count: int, options: argparse.Namespace) -> tuple[Cost | None, Cost | None]:
    """The cost of a tenth and of the whole. A short run is noisy, so the first is a mean of runs around the second."""

    def tenths() -> list[Cost | None]:
        return [measure(shape, count // 10, options.passes, 60 * options.scale) for _ in range(RUNS_OF_A_TENTH // 2)]

    before = tenths()
    if before[0] is None:
        return None, None
    whole = measure(shape, count, options.passes, 3 * MOST_GROWTH * max(before[0].seconds, LEAST_SECONDS))
    seconds = statistics.mean(cost.seconds for cost in before + tenths() if cost is not None)
    return before[0]._replace(seconds=seconds), whole


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("shapes", nargs="*", metavar="SHAPE", help=", ".join(SHAPES))
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies both sizes")
    parser.add_argument("--passes", default="default<O1>")
    options = parser.parse_args()
    for name in set(options.shapes) - set(SHAPES):
        parser.error(f"there is no shape '{name}'")
    qedopt.optimize(qedopt.parse(large_inputs.chain_of_hashes(10)), options.passes)
    print(f"{'shape':30}{'parts':>8}{'tenth, s':>10}{'whole, s':>10}{'ratio':>7}{'MB':>6}  slowest pass")
    failures = 0
    for name in options.shapes or SHAPES:
        count = max(100, int(largest_count(SHAPES[name]) * options.scale))
        small, large = compare(SHAPES[name], count, options)
        allowed = MOST_GROWTH * max(small.seconds, LEAST_SECONDS) if small else 0
        line = f"{name:30}{count:8}" + (f"{small.seconds:10.3f}" if small else "")
        if small and large:
            line += (
                f"{large.seconds:10.3f}{large.seconds / small.seconds:7.1f}{large.megabytes:6}  {large.slowest_pass}"
            )
        if large is None or large.seconds > allowed:
            failures += 1
            line += "  TOO SLOW" if large else f"  DID NOT FINISH  {small.slowest_pass if small else ''}"
        print(line, flush=True)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
