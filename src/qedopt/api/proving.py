"""Proofs about functions and rules. Importing this loads the solvers."""

from __future__ import annotations

import math
import os

from qedopt.api.modules import Path, read_file
from qedopt.api.pipelines import is_loose
from qedopt.driver.user_rules import cycles_of
from qedopt.ir.errors import RuleError
from qedopt.ir.function import Function
from qedopt.ir.names import to_bytes
from qedopt.ir.public import defined, expect
from qedopt.ir.verifier.functions import verify_function
from qedopt.proof.functions.check import Options, check_function
from qedopt.proof.rules import prover
from qedopt.proof.verdict import REFUTED, Verdict
from qedopt.rewrite.parser import parse_rules
from qedopt.rewrite.tokens import RuleFile


def check(
    source: Function, target: Function, *, timeout: float = 10.0, undef_inputs: bool = False, nsz: str = "strict"
) -> Verdict:
    """Does `target` refine `source`? They may be in different modules."""
    options = Options(_seconds(timeout), bool(undef_inputs), is_loose(nsz))
    for function in (defined(source), defined(target)):
        verify_function(function)
    return check_function(source, target, options)


def prove(rules: Path, *, timeout: float = 60.0, small: bool = False, nsz: str = "strict") -> list[Verdict]:
    """A verdict for each rule of a text, or of a .rules file. Raises RuleError if they form a cycle."""
    settings = prover.Settings(_seconds(timeout), bool(small), is_loose(nsz))
    is_path = isinstance(rules, os.PathLike) or (expect(rules, str).endswith(".rules") and "=>" not in rules)
    source, path = read_file(rules) if is_path else (to_bytes(expect(rules, str)), "<rules>")
    parsed = parse_rules(RuleFile(path, source))
    if not parsed:
        raise ValueError("there is no rule to prove")
    verdicts = list(prover.prove(parsed, settings))
    groups = zip(prover.by_name(parsed), verdicts, strict=True)
    cycles = cycles_of(
        [rule for choices, verdict in groups if verdict.verdict != REFUTED for rule in choices], settings
    )
    if cycles:
        raise RuleError("\n".join(map(str, cycles)))
    return verdicts


def _seconds(timeout: float) -> float:
    if not isinstance(timeout, (int, float)):
        raise TypeError(f"timeout must be a number, not {type(timeout).__name__}")
    if not 0 < timeout < math.inf:
        raise ValueError("timeout must be positive and finite")
    return float(timeout)
