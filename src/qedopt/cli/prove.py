"""`qedopt prove`: proves rewrite rules."""

from __future__ import annotations

import argparse
import json
import os
import sys
from collections import Counter

from qedopt.cli import status
from qedopt.cli.colour import coloured
from qedopt.cli.files import read_input, write_output
from qedopt.cli.parsing import CommandParser
from qedopt.driver.user_rules import cycles_of, with_builtin
from qedopt.proof.rules.firing import why_silent
from qedopt.proof.rules.prover import DEFAULT_TIMEOUT, Settings, by_name, prove
from qedopt.proof.rules.reference import reference
from qedopt.proof.verdict import PROVED, REFUTED, Verdict, exit_status
from qedopt.rewrite.index import builtin_rules
from qedopt.rewrite.parser import parse_rules
from qedopt.rewrite.syntax import Rule
from qedopt.rewrite.tokens import RuleFile


def _parser() -> argparse.ArgumentParser:
    parser = CommandParser(
        prog="qedopt prove",
        usage="qedopt prove [options] [FILE.rules...] [-e RULE]... [--builtin]",
        description="Prove rewrite rules for every flag, poison and undef, and look for cycles.",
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
    add("--no-cycles", action="store_true", help="do not look for cycles")
    add("--fires", action="store_true", help="report the rules that never fire")
    add("--reference", metavar="FILE.md", help="write the rules and their verdicts as a page")
    add("-q", "--quiet", action="store_true", help="leave out the rules that are proved")
    add("--json", action="store_true", help="print one object a line")
    return parser


def _rules(options: argparse.Namespace) -> list[Rule]:
    files = [RuleFile(name, source) for source, name in map(read_input, options.files)]
    rules = (builtin_rules() if options.builtin else []) + [rule for file in files for rule in parse_rules(file)]
    for number, text in enumerate(options.texts, 1):
        for rule in parse_rules(RuleFile("<rule>", os.fsencode(text))):
            rule.name += str(number) if rule.name == "rule" and len(options.texts) > 1 else ""
            rules.append(rule)
    return rules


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
    advise = not (options.quiet or options.builtin or options.reference)
    settings = Settings(options.timeout, options.small, options.nsz == "loose", options.workers, advise)
    for verdict in prove(rules, settings):
        verdicts.append(verdict)
        if verdict.verdict != PROVED or not options.quiet:
            print(json.dumps(verdict.to_json()) if options.json else coloured(_text(verdict), sys.stdout), flush=True)
    groups = by_name(rules)
    standing = [choices for choices, verdict in zip(groups, verdicts, strict=True) if verdict.verdict != REFUTED]
    counts = Counter(verdict.verdict for verdict in verdicts)
    silent = _report_silent(standing, options.json) if options.fires else 0
    cycles = [] if options.no_cycles else cycles_of([rule for choices in standing for rule in choices], settings)
    for cycle in cycles:
        print(json.dumps({"cycle": cycle.names, "input": cycle.input}) if options.json else cycle)
    if options.reference:
        write_output(
            options.reference, [reference([(choices[0], v) for choices, v in zip(groups, verdicts, strict=True)])]
        )
    if not options.json and (len(verdicts) > 1 or options.quiet):
        counts.update({"never firing": silent, "cycle" if len(cycles) == 1 else "cycles": len(cycles)})
        print(", ".join(f"{count} {kind}" for kind, count in counts.items() if count))
    return status.REFUTED if cycles else exit_status(verdicts) or (status.UNDECIDED if silent else status.DONE)


def _report_silent(groups: list[list[Rule]], as_json: bool) -> int:
    rule_set = with_builtin([rule for choices in groups for rule in choices])
    reasons = [(choices[0].name, reason) for choices in groups if (reason := why_silent(choices, rule_set))]
    for name, reason in reasons:
        print(json.dumps({"never_fires": name, "reason": reason}) if as_json else f"{name}: never fires: {reason}")
    return len(reasons)
