"""Writes the reference of rules, from their files and their verdicts."""

from __future__ import annotations

import itertools
import re
from collections import Counter

from qedopt.proof.verdict import BOUNDED, PROVED, Verdict
from qedopt.rewrite.syntax import Rule

# A comment with a blank line on either side.
_TITLE = re.compile(r"(?<=\n\n)# *(.+)\n\n")


def _kind(verdict: Verdict) -> str:
    if verdict.verdict == PROVED:
        return "proved over the reals" if "over" in verdict.extra else "proved at every listed type"
    return "proved at the small types, but not at all the others" if verdict.verdict == BOUNDED else verdict.verdict


def _section(rule: Rule) -> str:
    before = rule.file.source[: rule.start].decode(errors="replace").replace("\r\n", "\n")
    return str(["", *_TITLE.findall(before)][-1])


def reference(entries: list[tuple[Rule, Verdict]]) -> str:
    """As Markdown. Each entry has any one choice of a rule."""
    kinds = Counter(_kind(verdict) for _, verdict in entries)
    lines = ["# Rule reference", "", "Written by `qedopt prove --builtin --reference FILE` from the rule files."]
    lines += ["[rules.md](rules.md) explains the notation, and [proving.md](proving.md) the listed types.", ""]
    lines += ["| Rules | Verdict |", "|---|---|", *[f"| {count} | {kind} |" for kind, count in kinds.most_common()]]
    for path, in_file in itertools.groupby(entries, lambda entry: entry[0].file.path):
        lines += ["", f"## {path}"]
        for title, group in itertools.groupby(in_file, lambda entry: _section(entry[0])):
            texts = [rule.text + _remark(verdict) for rule, verdict in group]
            lines += [*(["", f"### {title}"] if title else []), "", "```", *texts, "```"]
    short = [verdict for _, verdict in entries if verdict.verdict != PROVED]
    if short:
        lines += ["", "## Not proved at every listed type", "", "| Rule | Proved at | Stopped by |", "|---|---|---|"]
        lines += [f"| `{each.name}` | {each.extra.get('types', '')} | {each.reason} |" for each in short]
    real = [f"`{verdict.name}`" for _, verdict in entries if verdict.verdict == PROVED and "over" in verdict.extra]
    if real:
        lines += ["", "## Proved over the reals", "", "These need fast-math flags, and may change rounding.", ""]
        lines.append(", ".join(real))
    return "\n".join(lines) + "\n"


def _remark(verdict: Verdict) -> str:
    return "" if verdict.verdict == PROVED and "over" not in verdict.extra else f"  # {_kind(verdict)}"
