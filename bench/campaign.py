"""Look for crashes, hangs and miscompiles with random programs. A seed always gives the same program.

    python bench/campaign.py [--csmith 20] [--stress 100] [--mutants 1000] [--seed 0] [-j N]

csmith   C programs, which must print the same checksum after the pipeline as before
stress   llvm-stress modules, whose result LLVM must accept
mutants  functions of tests/transforms with a few random changes, whose result the validator must not refute

Each failing input is made smaller, and written to the --out folder. The exit status is then 1.
"""

from __future__ import annotations

import argparse
import re
import resource
import signal
import subprocess
import sys
import tempfile
import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from random import Random
from typing import NamedTuple

import effect_mutations
import mutations
import respellings
import shrinking
from programs import CLANG_IR, DEFAULT_WORK, BenchError, run

import qedopt
from qedopt.driver.runner import Runner
from qedopt.passes.pipeline import parse_pipeline
from qedopt.passes.registry import PASSES
from qedopt.passes.worklist import RewriteCycleWarning
from qedopt.proof import pool
from qedopt.proof.functions.check import Options, decide, module_pairs
from qedopt.proof.verdict import PROVED, REFUTED, UNKNOWN, Verdict

TESTS = Path(__file__).resolve().parent.parent / "tests" / "transforms"
CLEAN, SKIPPED, FAULT = "clean", "skipped", "fault"
WRONG_CHECKSUM = "the program prints another checksum"
# Of CPU time, so that a busy machine does not look like a hang.
OPTIMIZER_SECONDS = 30
PROGRAM_SECONDS = 1


class Case(NamedTuple):
    text: str
    pipeline: str


class Kind(NamedTuple):
    make: Callable[[int, argparse.Namespace], Case]
    # Given the input and the optimized text.
    judge: Callable[[str, str, argparse.Namespace], Verdict]
    # The wall time after which a worker is given up.
    patience: float


def make_csmith(seed: int, options: argparse.Namespace) -> Case:
    random = Random(seed)
    shape = ["--max-funcs", str(random.randint(1, 5)), "--max-block-depth", str(random.randint(3, 5))]
    features = [f"--no-{feature}" for feature in ("volatiles", "pointers", "global-variables") if random.random() < 0.3]
    with tempfile.TemporaryDirectory() as scratch:
        run("csmith", "--seed", str(seed), "--no-argc", *shape, *features, "-o", "random.c", cwd=Path(scratch))
        debug = ["-g", "-fdebug-compilation-dir=."] if seed % 4 == 0 else []
        made = run("clang-22", *CLANG_IR, *debug, "-I/usr/include/csmith", "random.c", "-o", "-", cwd=Path(scratch))
    return Case(made.stdout, options.passes)


def _printed(text: str, seconds: int) -> str | None:
    """What the program prints, or None if it fails or does not end in time."""

    def limit() -> None:
        resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))

    done = subprocess.run(["lli-22", "-O0"], input=text, capture_output=True, text=True, preexec_fn=limit)
    return done.stdout if done.returncode == 0 else None


def judge_checksum(before: str, after: str, options: argparse.Namespace) -> Verdict:
    expected = _printed(before, PROGRAM_SECONDS)
    if expected is None:
        return Verdict("", SKIPPED, "the unoptimized program does not end in time")
    return (
        Verdict("", CLEAN) if _printed(after, 5 * PROGRAM_SECONDS) == expected else Verdict("", FAULT, WRONG_CHECKSUM)
    )


def make_stress(seed: int, options: argparse.Namespace) -> Case:
    size = Random(seed).choice([30, 100, 300])
    return Case(run("llvm-stress-22", f"--seed={seed}", f"--size={size}").stdout, options.passes)


def judge_validity(before: str, after: str, options: argparse.Namespace) -> Verdict:
    done = subprocess.run(["llvm-as-22", "-disable-output"], input=after, capture_output=True, text=True)
    return Verdict("", FAULT, "LLVM refuses the result", done.stderr) if done.returncode else Verdict("", CLEAN)


@cache
def _test_functions(folder: Path) -> list[tuple[Path, str]]:
    paths = sorted(folder.rglob("*.ll"))
    pattern = re.compile(r"^define [^@]*@(?!\d)([\w.]+)\(", re.MULTILINE)
    return [(path, name) for path in paths for name in pattern.findall(path.read_text("latin-1"))]


def _alone(path: Path, name: str) -> str:
    module = qedopt.load(path)
    for function in module.functions:
        if function.name == name:
            function.linkage = ""
        elif not function.is_declaration:
            shrinking.drop_body(function)
    shrinking.drop_unused(module)
    module.source_filename = path.name
    return str(module)


def _respelled(text: str, name: str, change: Callable[[str, Random], str], random: Random) -> str:
    """A new spelling may be invalid, or reach into the function's name. The old one then stays."""
    with suppress(qedopt.InputError, KeyError):
        return str(qedopt.parse(change(text, random)).function(name).module)
    return text


def make_mutant(seed: int, options: argparse.Namespace) -> Case:
    """It goes through the pipeline, or through the pass that its folder is named after."""
    random = Random(seed)
    while True:
        path, name = random.choice(_test_functions(options.tests))
        with suppress(qedopt.InputError):
            text = _alone(path, name)
            if random.random() < 0.4:
                text = _respelled(text, name, respellings.respell, random)
            module = qedopt.parse(text)
            changes = mutations.MUTATIONS + random.choice([(), effect_mutations.MUTATIONS])
            for _ in range(random.randint(1, max(4, min(12, text.count("\n  ") // 2)))):
                random.choice(changes)(random.choice(module.function(name).instructions), random)
                qedopt.verify(module)
            text = str(qedopt.parse(str(module)))
            for _ in range(random.choice([0, 0, 3, 10])):
                text = _respelled(text, name, respellings.annotate, random)
            is_alone = path.parent.name in PASSES and random.random() < 0.6
            return Case(text, path.parent.name if is_alone else options.passes)


def judge_refinement(before: str, after: str, options: argparse.Namespace) -> Verdict:
    pool.provisional(Verdict("", UNKNOWN))
    pairs = module_pairs(qedopt.parse(before), qedopt.parse(after))
    verdicts = [decide(pair, Options(options.timeout)) for pair in pairs]
    return min(verdicts, key=lambda v: (v.verdict != REFUTED, v.verdict == PROVED), default=Verdict("", CLEAN))


KINDS = {
    "csmith": Kind(make_csmith, judge_checksum, 300),
    "stress": Kind(make_stress, judge_validity, 300),
    "mutants": Kind(make_mutant, judge_refinement, 10),
}


def try_case(kind: Kind, case: Case, options: argparse.Namespace) -> Verdict:
    """In a worker, which a hang ends."""
    runner = Runner(parse_pipeline(case.pipeline))
    runner.verify_each = True
    signal.setitimer(signal.ITIMER_PROF, OPTIMIZER_SECONDS)
    try:
        after = "".join(runner.run_text(case.text.encode(), "input"))
        signal.setitimer(signal.ITIMER_PROF, 0)
        return kind.judge(case.text, after, options)
    except Exception as error:
        return Verdict("", FAULT, f"{type(error).__name__}: {error}")
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


def _in_workers(kind: Kind, work: Callable[[int], Verdict], seeds: range, workers: int) -> Iterator[Verdict]:
    return pool.run_jobs(work, seeds, lambda *_: Verdict("", FAULT, "a crash or a hang"), kind.patience, workers)


def _symptom(verdict: Verdict) -> str:
    """What stays the same while the input shrinks."""
    return verdict.verdict + re.sub(r"[@%][\w.]+|\d+", "", verdict.reason)[:60]


def keep_failure(name: str, seed: int, verdict: Verdict, options: argparse.Namespace) -> None:
    kind = KINDS[name]
    text, pipeline = kind.make(seed, options)
    note = ""
    if verdict.reason == WRONG_CHECKSUM:
        # Removing code from a program would make its behaviour undefined, so the pipeline is what shrinks.
        expected = _printed(text, 5 * PROGRAM_SECONDS)
        step, text = shrinking.first_bad_step(text, pipeline, lambda t: _printed(t, 5 * PROGRAM_SECONDS) != expected)
        pipeline, note = step.partition(" on ")[0], f"; The first wrong step is {step}.\n"
    else:

        def still_fails(smaller: str) -> bool:
            (found,) = _in_workers(kind, lambda _: try_case(kind, Case(smaller, pipeline), options), range(1), 1)
            return _symptom(found) == _symptom(verdict)

        text = shrinking.shrink(text, still_fails, options.shrink)
    options.out.mkdir(parents=True, exist_ok=True)
    path = options.out / f"{name}-{seed}.ll"
    path.write_text(f"; RUN: qedopt -S --verify -passes='{pipeline}' %s\n{note}{text}")
    print(f"{path}: {verdict.reason}\n{note}", end="", flush=True)


def run_kind(name: str, options: argparse.Namespace) -> int:
    """The number of failures."""
    kind = KINDS[name]
    seeds = range(options.seed, options.seed + getattr(options, name))
    verdicts = _in_workers(kind, lambda seed: try_case(kind, kind.make(seed, options), options), seeds, options.workers)
    counts: Counter[str] = Counter()
    for seed, verdict in zip(seeds, verdicts, strict=True):
        counts[verdict.verdict] += 1
        if verdict.verdict in (FAULT, REFUTED):
            keep_failure(name, seed, verdict, options)
    if seeds:
        print(
            f"{name}, seeds {seeds[0]} to {seeds[-1]}: " + ", ".join(f"{n} {what}" for what, n in counts.most_common())
        )
    return counts[FAULT] + counts[REFUTED]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name, count in (("csmith", 20), ("stress", 100), ("mutants", 1000)):
        parser.add_argument(f"--{name}", type=int, default=count, metavar="COUNT")
    parser.add_argument("--seed", type=int, default=0, help="the first seed")
    parser.add_argument("--passes", default="default<O1>")
    parser.add_argument("--tests", type=Path, default=TESTS, help="the folder of the functions to mutate")
    parser.add_argument("--timeout", type=float, default=0.5, help="seconds for each proof")
    parser.add_argument("--shrink", type=int, default=200, metavar="ATTEMPTS")
    parser.add_argument("--out", type=Path, default=DEFAULT_WORK / "failures")
    parser.add_argument("-j", dest="workers", type=int, default=1)
    options = parser.parse_args()
    warnings.simplefilter("error", RewriteCycleWarning)
    try:
        parse_pipeline(options.passes)
        if options.mutants and not _test_functions(options.tests):
            parser.error(f"there is no function in {options.tests}")
        return 1 if sum(run_kind(name, options) for name in KINDS) else 0
    except (BenchError, pool.WorkerError, qedopt.InputError) as error:
        print(error, file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())
