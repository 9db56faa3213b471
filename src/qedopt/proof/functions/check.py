"""Does the target refine the source? The calls that everything else uses.

verdict = check_function(source, target)
for verdict in check_modules(before, after, Options(timeout=5)): ...
"""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from typing import Final, NamedTuple

from qedopt.ir.function import Function
from qedopt.ir.module import Module
from qedopt.proof import pool
from qedopt.proof.functions import promises, unmodelled
from qedopt.proof.functions.counterexamples import Story, shrink
from qedopt.proof.functions.following import NoProofError
from qedopt.proof.functions.pairing import pair_allocas
from qedopt.proof.functions.shape import Shape
from qedopt.proof.functions.side import Options, OutOfTimeError, Side, World
from qedopt.proof.functions.stepwise import prove_in_step
from qedopt.proof.functions.whole import Comparison
from qedopt.proof.semantics.lanes import UnsupportedError
from qedopt.proof.smt.answers import Deadline
from qedopt.proof.verdict import BOUNDED, PROVED, REFUTED, UNKNOWN, Verdict

__all__ = ["Options", "Pair", "check_function", "check_modules", "check_pairs", "module_pairs", "named_pairs"]

_TIMEOUT: Final = "timeout"
_LARGEST_BOUND: Final = 1 << 14


class Pair(NamedTuple):
    name: str
    source: Function
    target: Function


def named_pairs(module: Module) -> list[Pair]:
    """@src with @tgt, @src2 with @tgt2, and so on."""
    found = [(function, module.symbols.get("tgt" + function.name[3:])) for function in module.functions]
    return [
        Pair(source.name, source, target)
        for source, target in found
        if source.name.startswith("src")
        and isinstance(target, Function)
        and not (source.is_declaration or target.is_declaration)
    ]


def module_pairs(before: Module, after: Module) -> list[Pair]:
    """The functions that both modules define under one name. Those without a name pair in order."""
    unnamed = iter([function for function in after.functions if not function.name])
    pairs = []
    for index, source in enumerate(before.functions):
        target = after.symbols.get(source.name) if source.name else next(unnamed, None)
        if isinstance(target, Function) and not (source.is_declaration or target.is_declaration):
            pairs.append(Pair(source.name or f"function {index + 1}", source, target))
    return pairs


def check_function(source: Function, target: Function, options: Options | None = None) -> Verdict:
    (verdict,) = check_pairs([Pair(source.name, source, target)], options)
    return verdict


def check_modules(before: Module, after: Module, options: Options | None = None, workers: int = 1) -> list[Verdict]:
    return list(check_pairs(module_pairs(before, after), options, workers))


def check_pairs(pairs: Sequence[Pair], options: Options | None = None, workers: int = 1) -> Iterator[Verdict]:
    """In order, each in a worker process that is stopped if it overruns the timeout."""
    settings = options or Options()

    def failed(pair: Pair, reason: str, seconds: float) -> Verdict:
        return Verdict(pair.name, UNKNOWN, reason, seconds=seconds)

    return pool.run_jobs(lambda pair: decide(pair, settings), pairs, failed, settings.timeout, workers)


def decide(pair: Pair, options: Options) -> Verdict:
    """In this process, where nothing stops a solver that overruns."""
    check = _Check(pair, options)
    try:
        return check.run()
    except UnsupportedError as error:
        return check.verdict(UNKNOWN, str(error))
    except OutOfTimeError:
        return check.verdict(*check.so_far)


class _Check:
    def __init__(self, pair: Pair, options: Options) -> None:
        self._pair = pair
        self._options = options
        self._start = time.monotonic(), time.process_time()
        self._deadline = Deadline(options.timeout)
        self._source, self._target = Shape(pair.source), Shape(pair.target)
        self._partners = pair_allocas(self._source, self._target)
        self.so_far = (UNKNOWN, _TIMEOUT)

    def verdict(self, kind: str, reason: str = "", counterexample: str = "") -> Verdict:
        seconds = time.monotonic() - self._start[0]
        extra = {"cpu_seconds": round(time.process_time() - self._start[1], 3)}
        return Verdict(self._pair.name, kind, reason, counterexample, seconds, extra)

    def _world(self, is_exact: bool, deadline: Deadline) -> World:
        return World(self._source, self._target, self._partners, self._options, deadline, is_exact)

    def _unchecked(self) -> str:
        """What the target promises beyond the source, and no run shows."""
        world = self._world(False, self._deadline)
        source, target = Side(world, True), Side(world, False)
        if unmodelled.widens_scope(source, target):
            return "the target lacks a declaration of an alias scope"
        if unmodelled.parallel_groups(target) - unmodelled.parallel_groups(source):
            return "the target says of a loop that it is parallel"
        return promises.unchecked_addition(self._source, self._target)

    def _proved(self) -> Verdict:
        gap = self._unchecked()
        if gap:
            return self.verdict(UNKNOWN, gap)
        if self._source.is_scalable or self._target.is_scalable:
            return self.verdict(BOUNDED, "scalable vectors were checked only where vscale is 1")
        return self.verdict(PROVED)

    def _settle_for(self, kind: str, reason: str) -> None:
        self.so_far = (kind, reason)
        pool.provisional(self.verdict(kind, reason))

    def run(self) -> Verdict:
        source, target = self._pair.source, self._pair.target
        if source.value_type.text != target.value_type.text:
            return self.verdict(UNKNOWN, "the two functions have different signatures")
        ours, theirs = self._source.passed_structs(), self._target.passed_structs()
        if any(theirs.get(name, body) != body for name, body in ours.items()):
            return self.verdict(UNKNOWN, "the two modules define a type differently")
        if not promises.have_same_layout(source.module, target.module):
            return self.verdict(UNKNOWN, "the two modules have different data layouts")
        source.number_values()
        target.number_values()
        has_loops = bool(self._source.loops or self._target.loops)
        limit = self._deadline.share(0.75 if has_loops or len(self._source.blocks) > 8 else 0.5)
        obstacle = ""
        attempts = [(False, False)]
        if any(self._target.sunk_into(header) for header in self._target.loops):
            attempts.append((False, True))
        if len(self._source.blocks) > 1:
            attempts.append((True, False))
        for is_thorough, hoists in attempts:
            try:
                prove_in_step(self._world(False, limit), is_thorough, hoists)
            except (NoProofError, UnsupportedError) as error:
                obstacle = obstacle or str(error)
            except OutOfTimeError:
                break
            else:
                return self._proved()
        if obstacle:
            self._settle_for(UNKNOWN, f"{_TIMEOUT}; no proof was found that rules this out: {obstacle}")
        return self._unroll(has_loops)

    def _unroll(self, has_loops: bool) -> Verdict:
        bound = int(has_loops)
        while bound <= _LARGEST_BOUND:
            comparison = Comparison(self._world(True, self._deadline), bound)
            answer = comparison.find_fault(self._deadline)
            if answer.is_sat:
                return self._refute(comparison, comparison.doubt_about(answer))
            if answer.is_unknown:
                break
            if comparison.proof_gap():
                self._settle_for(UNKNOWN, comparison.proof_gap())
                if not has_loops:
                    break
            elif not has_loops or comparison.is_complete(self._deadline.share(0.3)):
                return self._proved()
            elif self._unchecked():
                self._settle_for(UNKNOWN, self._unchecked())
            else:
                self._settle_for(BOUNDED, f"holds for runs of up to {bound + 1} iterations, all loops together")
            bound = 2 * bound + 1
        return self.verdict(*self.so_far)

    def _refute(self, comparison: Comparison, doubt: str) -> Verdict:
        self._settle_for(UNKNOWN, doubt)
        if self._source.is_scalable and self._pair.source.has_attribute("vscale_range"):
            return self.verdict(UNKNOWN, "scalable vectors were checked only where vscale is 1")
        answer = comparison.find_certain_fault(self._deadline)
        if not answer.is_sat:
            return self.verdict(UNKNOWN, doubt)
        story = Story(comparison, answer.model)
        pool.provisional(self.verdict(REFUTED, story.fault.what, story.text()))
        story = Story(comparison, shrink(comparison, answer, self._deadline).model)
        return self.verdict(REFUTED, story.fault.what, story.text())
