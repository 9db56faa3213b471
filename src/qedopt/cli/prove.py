"""`qedopt prove`: proves rewrite rules."""

from __future__ import annotations

import argparse
import json
import os
from collections import Counter

from qedopt.cli.files import read_input
from qedopt.proof.rules.prover import DEFAULT_TIMEOUT, Settings, prove
from qedopt.proof.verdict import PROVED, Verdict, exit_status
from qedopt.rewrite.index import builtin_rules
from qedopt.rewrite.parser import parse_rules
from qedopt.rewrite.syntax import Rule
from qedopt.rewrite.tokens import RuleFile


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="qedopt prove",
        description="Prove rewrite rules, for every flag, poison and undef.",
        epilog="example: qedopt prove -e 'add (sub x, y), y => x'",
    )
    add = parser.add_argument
    add("files", nargs="*", metavar="FILE.rules")
    add("-e", dest="texts", action="append", default=[], metavar="RULE", help="a rule; may be repeated")
    add("--builtin", action="store_true", help="the built-in rules")
    add("--match", default="", metavar="TEXT", help="only the rules whose names contain this")
    add("--small", action="store_true", help="only at i1 to i8 and half")
    add("--nsz", choices=["strict", "loose"], default="strict", help="how to read nsz (default: strict)")
    timeout = "for one rule (default: %(default)g)"
    add("--timeout", type=float, default=DEFAULT_TIMEOUT, metavar="SECONDS", help=timeout)
    add("-j", dest="workers", type=int, default=os.cpu_count() or 1, metavar="N", help="worker processes")
    add("-q", "--quiet", action="store_true", help="leave out the rules that are proved")
    add("--json", action="store_true", help="print one object a line")
    return parser


def _rules(options: argparse.Namespace) -> list[Rule]:
    files = [RuleFile(name, source) for source, name in map(read_input, options.files)]
    files += [RuleFile("<rule>", os.fsencode(text)) for text in options.texts]
    return (builtin_rules() if options.builtin else []) + [rule for file in files for rule in parse_rules(file)]


def _text(verdict: Verdict) -> str:
    scope = ""
    if "over" in verdict.extra and verdict.verdict == PROVED:
        scope = " over the reals"
    elif "types" in verdict.extra:
        scope = f" at {verdict.extra['types']}" if verdict.verdict == PROVED else f" to {verdict.extra['types']}"
    details = "\n".join([verdict.counterexample] if verdict.counterexample else verdict.extra.get("advice", []))
    return str(Verdict(verdict.name, verdict.verdict + scope, verdict.reason, details))


def main(arguments: list[str]) -> int:
    parser = _parser()
    options = parser.parse_intermixed_args(arguments)
    if not 0 < options.timeout < float("inf") or options.workers < 1:
        parser.error("--timeout and -j must be positive")
    rules = [rule for rule in _rules(options) if options.match in rule.name]
    if not rules:
        parser.error("no rules to prove: give FILE.rules, -e RULE or --builtin")
    verdicts = []
    advise = not options.quiet and not options.builtin
    settings = Settings(options.timeout, options.small, options.nsz == "loose", options.workers, advise)
    for verdict in prove(rules, settings):
        verdicts.append(verdict)
        if verdict.verdict != PROVED or not options.quiet:
            print(json.dumps(verdict.to_json()) if options.json else _text(verdict), flush=True)
    if not options.json and (len(verdicts) > 1 or options.quiet):
        print(", ".join(f"{count} {kind}" for kind, count in Counter(v.verdict for v in verdicts).items()))
    return exit_status(verdicts)
