"""Lets a user's rule fire only at the types for which it is proved."""

from __future__ import annotations

import warnings

from qedopt.ir import types
from qedopt.proof.rules.encoding import owned_operations
from qedopt.proof.rules.prover import Attempt, Settings, complete
from qedopt.proof.rules.typings import Typing, label
from qedopt.rewrite.bindings import Bindings
from qedopt.rewrite.syntax import Rule


class UnprovedRuleWarning(UserWarning):
    """A user's rule is left out, altogether or at some types."""


class Gate:
    """For one choice of a rule that has been through `prove`. A type that is not listed is proved when it turns up."""

    def __init__(self, rule: Rule, settings: Settings) -> None:
        self._rule = rule
        self._settings = settings
        (attempt,) = next(complete([[Attempt(rule, settings)]], settings))
        record = attempt.record
        self._holds_everywhere = bool(record.proved) and not attempt.typings.keys() & set(record.proved)
        self._known = {name: name in record.proved for name in attempt.typings}
        if record.needs_one_use:
            for node in owned_operations(rule, True)[1:]:
                node.one_use = True

    def admits(self, bindings: Bindings) -> bool:
        typing: Typing = {}
        for type in self._rule.types:
            lane = type.fixed or bindings.values[type.slot].type.scalar
            if not (lane.is_integer or lane.is_pointer or lane.format is not None):
                return False
            typing[type] = types.PTR if lane.is_pointer else lane
        name = label(self._rule, typing)
        if name not in self._known and not self._holds_everywhere:
            self._known[name] = self._prove(name, typing)
        return self._holds_everywhere or self._known[name]

    def _prove(self, name: str, typing: Typing) -> bool:
        (attempt,) = next(complete([[Attempt(self._rule, self._settings, typing)]], self._settings))
        record = attempt.record
        if name in record.proved and not record.needs_one_use:
            return True
        reason = record.reason or "it needs oneuse"
        warnings.warn(UnprovedRuleWarning(f"{self._rule.name} is not used at {name}: {reason}"), stacklevel=1)
        return False
