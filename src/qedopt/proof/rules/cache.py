"""What is known of each rule, kept in the user's cache folder."""

from __future__ import annotations

import contextlib
import hashlib
import json
import os
from dataclasses import asdict, dataclass, field
from functools import cache
from pathlib import Path
from typing import Final

from qedopt.proof.rules.spelling import meaning_key
from qedopt.rewrite.syntax import Rule

# The code that says what a rule means. A change to any of it proves everything again.
_SEMANTICS: Final = (
    "proof/semantics/floats proof/semantics/integers proof/semantics/lanes proof/semantics/operations "
    "proof/smt/terms proof/smt/floats proof/rules/contracts proof/rules/expressions proof/rules/encoding "
    "proof/rules/reals domains/predicates"
)


@dataclass
class Record:
    """About one choice of one rule. Typings stand by their labels."""

    proved: list[str] = field(default_factory=list)
    # Whether its condition was seen to hold for some input.
    applies: bool = False
    # Whether it holds only where the matched instructions have no other uses, and the input that shows so.
    needs_one_use: str = ""
    # The typing at which the proof stopped, why, and the time that it had.
    stopped_at: str = ""
    reason: str = ""
    timeout: float = 0.0
    counterexample: str = ""
    # Flags that the result could have as well, or None before they have been sought.
    advice: list[str] | None = None
    seconds: float = 0.0


@cache
def _folder() -> Path:
    digest = hashlib.sha256()
    for module in _SEMANTICS.split():
        digest.update((Path(__file__).parents[2] / f"{module}.py").read_bytes())
    return Path("qedopt", "proofs", digest.hexdigest()[:16])


def _path(rule: Rule, loose_nsz: bool) -> Path:
    home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    key = meaning_key(rule) + (" loose" if loose_nsz and rule.uses_floats else "")
    return home / _folder() / f"{hashlib.sha256(key.encode()).hexdigest()[:32]}.json"


def load(rule: Rule, loose_nsz: bool) -> Record:
    with contextlib.suppress(OSError, ValueError, TypeError):
        return Record(**json.loads(_path(rule, loose_nsz).read_bytes()) | {"seconds": 0.0})
    return Record()


def store(rule: Rule, loose_nsz: bool, record: Record) -> None:
    """Without a folder that can be written, rules are just proved again."""
    path = _path(rule, loose_nsz)
    scratch = path.with_suffix(f".{os.getpid()}")
    with contextlib.suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        scratch.write_text(json.dumps(asdict(record)))
        scratch.replace(path)
