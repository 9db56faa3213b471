"""Finds the rules that never fire: another always comes first, or their conditions ask what no analysis can tell."""

from __future__ import annotations

import itertools
from collections import Counter
from typing import Final

from qedopt.proof.rules.witnesses import Witness, witnesses
from qedopt.rewrite.bindings import Bindings
from qedopt.rewrite.matcher import matches
from qedopt.rewrite.rule_set import RuleSet
from qedopt.rewrite.syntax import Rule
from qedopt.rewrite.tree import forms_of

_TRIES: Final = 600


def why_silent(choices: list[Rule], rules: RuleSet) -> str:
    """Empty if, for some input, one of the choices of a rule is the first of `rules` to apply."""
    own = (choices[0].file.source, choices[0].start)
    rivals: Counter[str] = Counter()
    rounds = itertools.zip_longest(*[zip(itertools.repeat(rule), witnesses(rule)) for rule in choices])
    for rule, witness in itertools.islice(filter(None, itertools.chain.from_iterable(rounds)), _TRIES):
        bindings = Bindings()
        bindings.start(witness.root)
        first = rules.find(witness.root, False, bindings) or rules.find(witness.root, True, bindings)
        if first is not None and (first.file.source, first.start) == own:
            return ""
        if first is not None and _applies(rule, witness):
            rivals[f"{first.name} ({first.place})"] += 1
    if not rivals:
        return "no input was found that it matches"
    return "it comes after " + " and ".join(name for name, _ in rivals.most_common(3))


def _applies(rule: Rule, witness: Witness) -> bool:
    bindings = Bindings()
    bindings.start(witness.root)
    return any(matches(rule, form.swaps, bindings) for form in forms_of(rule))
