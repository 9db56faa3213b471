"""Looks for rewrites that never end, by running the optimizer on inputs made from the rules.

Every cycle has a rule that does not shrink the code, so those get the most inputs. A new rule also gets the inputs of
the rules that it composes with, since theirs may be the more particular pattern. A cycle that is reported is real.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator
from typing import Final, NamedTuple

from qedopt.ir.function import Function
from qedopt.proof import pool
from qedopt.proof.rules.encoding import owned_operations
from qedopt.proof.rules.witnesses import witnesses
from qedopt.rewrite import operations, syntax
from qedopt.rewrite.syntax import Node, Rule

# Inputs for each choice of a rule: if it shrinks the code, if it does not, and if it is the user's.
_FEW: Final = 3
_MORE: Final = 12
_MOST: Final = 100
_MOST_NEIGHBOURS: Final = 150
_SECONDS_EACH: Final = 120.0


class Cycle(NamedTuple):
    # Of rules, and of folds that are written as code.
    names: list[str]
    # A module, as text.
    input: str

    def __str__(self) -> str:
        lines = [f"cycle: {' -> '.join([*self.names, self.names[0]])}", "this input goes round it:"]
        return "\n  ".join(lines + [f"  {line}" for line in self.input.splitlines()])


def shrinks(rule: Rule) -> bool:
    """Does it always leave fewer instructions? Only `oneuse` ones are sure to go with the root."""
    return len(_new_operations(rule)) < len(owned_operations(rule, False))


def find_cycles(
    builtin: list[Rule],
    own: list[Rule],
    others: Callable[[], list[Rule]],
    optimize: Callable[[Function], list[str]],
    workers: int,
) -> list[Cycle]:
    """Those that some `builtin` rules or the user's `own` lead to. `others` gives the rules that they run with.

    `optimize` gives the names of the rewrites that did not end, if any.
    """

    def search(job: tuple[Rule, int]) -> Cycle | None:
        rule, count = job
        for index, witness in enumerate(itertools.islice(witnesses(rule, True), count)):
            names = optimize(witness.function)
            if names:
                untouched = next(itertools.islice(witnesses(rule, True), index, None))
                lines = str(untouched.function.module).splitlines()
                wanted = [
                    line for line in lines if line and not line.startswith((";", "source_filename", "attributes"))
                ]
                return Cycle(names, "\n".join(line.split(" #")[0] for line in wanted))
        return None

    def failed(job: tuple[Rule, int], reason: str, seconds: float) -> Cycle | None:
        raise pool.WorkerError(job, f"the search for cycles failed at {job[0].name}: {reason}")

    jobs = [(rule, _MOST) for rule in own if rule.creates_instructions]
    jobs += [(rule, _FEW if shrinks(rule) else _MORE) for rule in builtin if rule.creates_instructions]
    found = _distinct(pool.run_jobs(search, jobs, failed, _SECONDS_EACH, workers))
    if found:
        return found
    jobs = []
    candidates = others() if any(rule.creates_instructions for rule in own) else []
    for rule in own:
        neighbours = [other for other in candidates if _feeds(rule, other) or _feeds(other, rule)]
        jobs += [(other, _FEW) for other in sorted(neighbours, key=shrinks)[:_MOST_NEIGHBOURS]]
    return _distinct(pool.run_jobs(search, list(dict.fromkeys(jobs)), failed, _SECONDS_EACH, workers))


def _distinct(outcomes: Iterator[Cycle | None]) -> list[Cycle]:
    found: list[Cycle] = []
    for cycle in outcomes:
        if cycle is not None and not any(set(earlier.names) <= set(cycle.names) for earlier in found):
            found.append(cycle)
    return found


def _new_operations(rule: Rule) -> list[Node]:
    return [node for node in rule.result.walk() if node.kind == syntax.OPERATION and not node.is_constant()]


def _feeds(first: Rule, second: Rule) -> bool:
    """Might `second` match something that `first` makes, and make something itself?"""
    return second.creates_instructions and any(_overlaps(node, second.pattern) for node in _new_operations(first))


def _overlaps(made: Node, wanted: Node) -> bool:
    if syntax.VALUE in (made.kind, wanted.kind):
        return True
    if made.is_constant() or wanted.is_constant():
        are_numbers = made.kind == wanted.kind == syntax.INTEGER
        return made.number == wanted.number if are_numbers else made.is_constant() == wanted.is_constant()
    if made.operation != wanted.operation:
        return False
    children = list(made.children)
    orders = [children, children[1::-1] + children[2:]][: 1 + operations.commutes(made.operation)]
    return any(all(map(_overlaps, order, wanted.children)) for order in orders)
