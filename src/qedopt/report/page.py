"""Joins a recorded run and the files in static/ into one page that needs nothing else."""

from __future__ import annotations

import base64
import hashlib
import json
import zlib
from collections import Counter
from collections.abc import Iterable
from importlib import resources
from string import Template
from typing import Any, Final

from qedopt import __version__
from qedopt.proof.verdict import BOUNDED, PROVED, REFUTED, UNKNOWN
from qedopt.report.recording import Change, History, Recorder
from qedopt.rewrite.index import builtin_files
from qedopt.rewrite.parser import parse_rules
from qedopt.rewrite.tokens import RuleFile

_SCRIPTS: Final = ["elements.js", "diff.js", "graph.js", "views.js", "main.js"]
_WORST_FIRST: Final = [REFUTED, UNKNOWN, BOUNDED, PROVED]


def page_text(recorder: Recorder, path: str, user_rules: Iterable[tuple[bytes, str]], is_verified: bool) -> str:
    """`user_rules` are the contents and paths of the files given to --rules."""
    files = [*builtin_files(), *(RuleFile(name, source) for source, name in user_rules)]
    data = _Summary(recorder).to_json(files, is_verified) | {"input": path, "version": __version__}
    style = _static("page.css")
    script = "\n".join(['"use strict";', *map(_static, _SCRIPTS)])
    return Template(_static("page.html")).substitute(
        style=style,
        script=script,
        # The browser is told to run these two and nothing else, and to fetch nothing.
        style_hash=_hash(style),
        script_hash=_hash(script),
        # Without a `<`, no name can end the element that holds the data.
        data=_compact(data).replace("<", "\\u003c"),
    )


def _static(name: str) -> str:
    return (resources.files("qedopt.report") / "static" / name).read_text(encoding="utf-8")


def _hash(text: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()


def _compact(data: object) -> str:
    return json.dumps(data, separators=(",", ":"))


class _Summary:
    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder
        self._histories = list(recorder.histories.values())
        changes = [change for history in self._histories for change in history.changes]
        self._fired = Counter((name, place) for change in changes for name, place, _ in change.rewrites if name)
        self._rule_numbers = {rule: number for number, rule in enumerate(self._fired)}
        self._changes = changes + recorder.module_changes

    def to_json(self, files: list[RuleFile], is_verified: bool) -> dict[str, Any]:
        verdicts = Counter(change.verdict.verdict for change in self._changes if change.verdict is not None)
        statistics: Counter[tuple[str, str]] = Counter()
        for change in self._changes:
            statistics.update({(change.step, what): count for what, count in _other_work(change).items()})
        return {
            "pipeline": [step.spelling for step in self._recorder.steps],
            "functions": [self._function(history) for history in self._histories],
            "rules": self._rules(files),
            "statistics": [[*key, count] for key, count in sorted(statistics.items())],
            "verdictCounts": verdicts if is_verified else None,
            "doubts": self._doubts(),
            "attributeGroups": self._recorder.lister.attribute_groups(),
        }

    def _rules(self, files: list[RuleFile]) -> list[dict[str, Any]]:
        paths = {place.rpartition(":")[0] for _, place in self._fired}
        texts = {rule.place: rule.text for file in files if file.path in paths for rule in parse_rules(file)}
        return [
            {"name": name, "place": place, "count": count, "text": texts.get(place, "").strip()}
            for (name, place), count in self._fired.items()
        ]

    def _doubts(self) -> list[dict[str, Any]]:
        """The verdicts short of `proved`, each with the change that it is about."""
        owners = [*enumerate(history.changes for history in self._histories), (None, self._recorder.module_changes)]
        doubts = [
            change.verdict.to_json() | {"function": function, "change": index, "step": change.step}
            for function, changes in owners
            for index, change in enumerate(changes)
            if change.verdict is not None and change.verdict.verdict != PROVED
        ]
        return sorted(doubts, key=lambda doubt: _WORST_FIRST.index(doubt["verdict"]))

    def _function(self, history: History) -> dict[str, Any]:
        """What the list needs is plain. The rest is compressed, and unpacked when the function is shown."""
        changes = [self._change(change) for change in history.changes]
        details = _compact(
            {"lines": list(history.tables.lines), "original": history.original.to_json(), "changes": changes}
        )
        verdicts = {change.verdict.verdict for change in history.changes if change.verdict is not None}
        # `proved` would claim too much for a function that also changed while no pass ran on it.
        is_checked = verdicts != {PROVED} or all(change.verdict is not None for change in history.changes)
        return {
            "name": history.name,
            "sizes": [history.original.size, history.latest.size],
            "isChanged": history.original.lines != history.latest.lines,
            "verdict": min(verdicts, key=_WORST_FIRST.index, default=None) if is_checked else None,
            "rules": sorted({rule for change in changes for rule, _ in change["rewrites"] if rule is not None}),
            "packed": base64.b64encode(zlib.compress(details.encode())).decode(),
        }

    def _change(self, change: Change) -> dict[str, Any]:
        return {
            "step": change.step,
            "result": change.result.to_json(),
            "rewrites": [[self._rule_numbers.get((name, place)), code] for name, place, code in change.rewrites],
            "statistics": _other_work(change),
            "verdict": change.verdict and change.verdict.to_json(),
        }


def _other_work(change: Change) -> dict[str, int]:
    """The lines of -stats that are not rules."""
    rules = {rewrite.name for rewrite in change.rewrites}
    return {what: count for what, count in change.statistics.items() if what not in rules}
