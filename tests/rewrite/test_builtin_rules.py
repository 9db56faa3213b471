"""Every built-in rule can fire. CI also proves them, and looks for cycles, with `qedopt prove --builtin --small`."""

from collections import Counter

import pytest

from qedopt.proof.rules.firing import why_silent
from qedopt.proof.rules.prover import by_name
from qedopt.rewrite.index import builtin_files, builtin_rules
from qedopt.rewrite.parser import parse_rules
from qedopt.rewrite.rule_set import builtin_rule_set


@pytest.mark.parametrize("file", builtin_files(), ids=lambda file: file.path)
def test_every_rule_fires(file):
    reasons = {choices[0].name: why_silent(choices, builtin_rule_set()) for choices in by_name(parse_rules(file))}
    assert {name: reason for name, reason in reasons.items() if reason} == {}


def test_names_are_unique():
    names = Counter(choices[0].name for choices in by_name(builtin_rules()))
    assert [name for name, count in names.items() if count > 1] == []
