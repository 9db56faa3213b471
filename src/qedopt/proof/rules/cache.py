"""What is known of each rule, kept in the user's cache folder."""

from __future__ import annotations

import contextlib
import json
import os
from dataclasses import asdict, dataclass, field
from pathlib import Path

from qedopt.proof.cache_folder import cache_folder
from qedopt.proof.rules import fingerprint, reals
from qedopt.proof.rules.spelling import meaning_key
from qedopt.proof.rules.typings import nodes_of
from qedopt.rewrite import syntax
from qedopt.rewrite.syntax import Rule


@dataclass
class Record:
    """About one choice of one rule. Typings stand by their labels."""

    proved: list[str] = field(default_factory=list)
    # Whether its condition was seen to hold for some input.
    applies: bool = False
    # Whether it holds only where the matched instructions have no other uses, and the input that shows so.
    needs_one_use: str = ""
    # The typing at which the proof stopped, why, the timeout that it had in full, and a digest of the search's code.
    stopped_at: str = ""
    reason: str = ""
    timeout: float = 0.0
    search: str = ""
    counterexample: str = ""
    # Flags that the result could have as well, or None before they have been sought.
    advice: list[str] | None = None
    # The CPU time of the last try at each typing.
    efforts: dict[str, float] = field(default_factory=dict)
    # The wall time of this run.
    seconds: float = 0.0


def _path_of(texts: list[str]) -> Path:
    key = fingerprint.digest(texts)
    return Path(cache_folder(), "proofs", key[:2], f"{key[2:]}.json")


def _path(rule: Rule, scope: str) -> Path:
    words = [str(node.operation) for node in nodes_of(rule) if node.kind == syntax.FUNCTION]
    code = map(fingerprint.reachable_from, ["refute" if reals.is_over_reals(rule) else "Encoding", *words])
    return _path_of([meaning_key(rule), scope, *code])


def load(rule: Rule, scope: str) -> Record:
    """`scope` is whatever else the record depends on."""
    with contextlib.suppress(OSError, ValueError, TypeError):
        return Record(**json.loads(_path(rule, scope).read_bytes()) | {"seconds": 0.0})
    return Record()


def store(rule: Rule, scope: str, record: Record) -> None:
    _write(_path(rule, scope), asdict(record))


def is_free_of_cycles(searched: list[str]) -> bool:
    """Has a search found none? The texts say what was searched."""
    return os.path.exists(_path_of(searched))


def note_free_of_cycles(searched: list[str]) -> None:
    _write(_path_of(searched), {"cycles": []})


def _write(path: Path, content: object) -> None:
    """Without a folder that can be written, the work is just done again."""
    scratch = path.with_suffix(f".{os.getpid()}")
    with contextlib.suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        scratch.write_text(json.dumps(content))
        scratch.replace(path)
