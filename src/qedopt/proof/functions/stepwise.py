"""The first way to a proof: in step, with a small query for each difference and an induction for each loop."""

from __future__ import annotations

from typing import Final

from qedopt.proof.functions.execution import Execution
from qedopt.proof.functions.facts import Facts
from qedopt.proof.functions.following import Follower, NoProofError
from qedopt.proof.functions.loops import FollowingLoops, Lessons, Loops
from qedopt.proof.functions.side import Side, World
from qedopt.proof.smt import terms as t

_MOST_RUNS: Final = 8


def prove_in_step(world: World, is_thorough: bool, hoists: bool = False) -> None:
    """Returns only if the target refines the source. A thorough proof guesses more, and adopts no poison.

    One that hoists undoes the sinking of an operation through the phis of a loop.
    """
    source, loops, facts = _run_source(world, is_thorough)
    lessons: Lessons = {}
    for _ in range(_MOST_RUNS):
        target = Side(world, False)
        target.early = {header: world.target.sunk_into(header) for header in world.target.loops if hoists}
        # What was proved in an earlier run may have rested on a wrong guess.
        facts = _facts_of(source) if lessons else facts
        follower = target.trace = Follower(source, facts, is_thorough)
        follower.target = target
        following = FollowingLoops(target, lessons, loops, follower)
        try:
            Execution(target, following).run()
        except NoProofError:
            # A wrong guess about a loop that has been run may be the cause.
            if following.learn() or not following.check_links():
                continue
            raise
        if following.learn() or not following.check_links():
            continue
        for guard, fact in target.assumptions:
            facts.add(guard, fact)
        for hazard in target.hazards:
            if not facts.prove(hazard.guard, t.not_(hazard.condition)):
                raise NoProofError(hazard.what if hazard.is_doubtful else f"in the target, perhaps {hazard.what}")
        return
    raise NoProofError("no invariant was found for a loop")


def _run_source(world: World, is_thorough: bool) -> tuple[Side, Loops, Facts]:
    lessons: Lessons = {}
    while True:
        source = Side(world, True)
        loops = Loops(source, lessons, is_thorough)
        Execution(source, loops).run()
        if not loops.learn():
            facts = _facts_of(source)
            if loops.check_invariants(facts):
                return source, loops, facts


def _facts_of(source: Side) -> Facts:
    """If the source's behaviour is undefined, there is nothing to prove."""
    facts = Facts(source.world.paths, source.world.deadline)
    for hazard in source.hazards:
        facts.add(hazard.guard, t.not_(hazard.condition))
    for guard, fact in source.assumptions:
        facts.add(guard, fact)
    return facts
