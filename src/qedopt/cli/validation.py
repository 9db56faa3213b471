"""`--verify`: checks what each pass does to each function."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Callable
from contextlib import closing, suppress

from qedopt.cli.observers import tell
from qedopt.driver.runner import Observer, Runner
from qedopt.ir import opcodes as op
from qedopt.ir.function import Function
from qedopt.ir.values import Value
from qedopt.passes.pipeline import Step
from qedopt.proof.functions.check import Options, Pair, decide
from qedopt.proof.pool import Queue
from qedopt.proof.verdict import PROVED, REFUTED, UNKNOWN, Verdict, exit_status
from qedopt.reader.modules import ModuleReader

# Hears each verdict, with its function unless it is about the module.
Listener = Callable[[Function | None, Verdict], None]


class _RefutedError(Exception):
    pass


def run_validated(
    runner: Runner,
    reader: ModuleReader,
    whole_module: bool,
    timeout: float,
    listener: Listener | None = None,
    workers: int = 1,
) -> tuple[list[str], int]:
    """`runner.run_reader`, and the exit status. After a refutation there is no text."""
    # Whatever else follows the run must see each verdict in its place, and nothing after a refutation.
    is_watched = listener is not None or runner.observers or any(step.context.trace for step in runner.steps)
    validator = _Validator(timeout, runner.loose_nsz, listener, 1 if is_watched else workers)
    runner.observers.append(validator)
    # The solvers must never see invalid IR.
    runner.verify_each = runner.verify
    pieces: list[str] = []
    with suppress(_RefutedError), closing(validator.queue):
        try:
            pieces = runner.run_reader(reader, whole_module)
        except Exception:
            # A refutation comes before whatever went wrong after it.
            validator.catch_up()
            raise
        validator.catch_up()
    counts = Counter(verdict.verdict for verdict in validator.verdicts)
    tell("qedopt: verify: " + (", ".join(f"{count} {kind}" for kind, count in counts.items()) or "nothing changed"))
    return [] if REFUTED in counts else pieces, exit_status(validator.verdicts)


class _Validator(Observer):
    def __init__(self, timeout: float, loose_nsz: bool, listener: Listener | None, workers: int) -> None:
        self._listener = listener
        self._timeout = timeout
        self._loose_nsz = loose_nsz
        self._workers = workers
        self._before: Function | None = None
        # For each verdict that is still to come, its function, and the text to show if it is a refutation.
        self._waiting: deque[tuple[Function, str]] = deque()
        self.queue: Queue[tuple[Pair, Options], Verdict] = Queue(
            lambda job: decide(*job),
            lambda job, reason, seconds: Verdict(job[0].name, UNKNOWN, reason, seconds=seconds),
            timeout,
        )
        self.verdicts: list[Verdict] = []

    def before(self, step: Step, function: Function) -> None:
        self._before = _snapshot(function)

    def after(self, step: Step, function: Function, changed: bool) -> None:
        before = self._before
        assert before is not None
        if changed:
            options = Options(self._timeout, loose_nsz=self._loose_nsz, ignores_bodies=not step.is_bottom_up)
            self.queue.add((Pair(f"{step.name} on @{function.name}", before, function), options))
            self._waiting.append((function, f"; before {step.name}:\n{before}\n; after {step.name}:\n{function}"))
        before.release_body()
        if changed:
            self.catch_up(self._workers - 1)

    def catch_up(self, most_running: int = 0) -> None:
        for verdict in self.queue.take(most_running):
            function, listing = self._waiting.popleft()
            self._note(function, verdict)
            if verdict.verdict == REFUTED:
                tell(listing)
                self.queue.close()
                raise _RefutedError

    def after_module_pass(self, step: Step, changed: bool) -> None:
        if changed:
            self.catch_up()
            self._note(None, Verdict(step.name, UNKNOWN, "a pass over the whole module is not checked"))

    def _note(self, function: Function | None, verdict: Verdict) -> None:
        if self._listener is not None:
            self._listener(function, verdict)
        self.verdicts.append(verdict)
        if verdict.verdict != PROVED:
            tell(f"qedopt: {verdict}")


def _snapshot(function: Function) -> Function:
    """A copy without debug records, which its module does not list."""
    copy = Function(function.module, function.name, function.value_type, function.type.address_space)
    copy.attributes, copy.convention, copy.personality = function.attributes, function.convention, function.personality
    blocks = {block: copy.add_block(block.name) for block in function.blocks}
    twins: dict[Value, Value] = dict(zip(function.arguments, copy.arguments, strict=True))
    twins.update(blocks.items())
    clones = {instruction: instruction.clone_with([]) for instruction in function.instructions}
    twins.update(clones.items())
    for original, twin in twins.items():
        twin.name = original.name
    for instruction, clone in clones.items():
        blocks[instruction.block].append(clone)
        clone.set_operands([twins.get(operand, operand) for operand in instruction.operands])
        if clone.opcode == op.PHI:
            clone.details = [blocks[block] for block in instruction.incoming]
    return copy
