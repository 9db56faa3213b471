"""The verdicts of batches that have not finished, kept in the user's cache folder."""

from __future__ import annotations

import json
import sqlite3
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from typing import Final

from qedopt.proof.cache_folder import cache_folder
from qedopt.proof.verdict import Verdict

_KEPT_SECONDS: Final = 30 * 24 * 3600


class Journal:
    """Several runs may share it. If it cannot be used, the batch goes on without it."""

    def __init__(self) -> None:
        self._path = cache_folder() / "batches.sqlite"
        self._database: sqlite3.Connection | None = None
        self._keys: list[str] = []
        with self._or_go_without():
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._database = sqlite3.connect(self._path, timeout=30, isolation_level=None)
            # It need outlast only the process, so nothing waits for the disk.
            self._database.execute("PRAGMA synchronous = OFF")
            self._database.execute(
                "CREATE TABLE IF NOT EXISTS verdicts (key TEXT PRIMARY KEY, verdict TEXT, time REAL)"
            )

    @contextmanager
    def _or_go_without(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error) as error:
            self.close()
            warnings.warn(f"this run cannot be resumed: {self._path}: {error}", stacklevel=1)

    def find(self, key: str) -> Verdict | None:
        if self._database is not None:
            with self._or_go_without():
                for (text,) in self._database.execute("SELECT verdict FROM verdicts WHERE key = ?", [key]).fetchall():
                    self._keys.append(key)
                    return Verdict(**json.loads(text))
        return None

    def store(self, key: str, verdict: Verdict) -> None:
        self._keys.append(key)
        if self._database is not None:
            with self._or_go_without():
                row = (key, json.dumps(asdict(verdict)), time.time())
                self._database.execute("INSERT OR REPLACE INTO verdicts VALUES (?, ?, ?)", row)

    def forget(self) -> None:
        """Drop the verdicts of this run, and those of runs that were given up long ago."""
        if self._database is not None:
            with self._or_go_without(), self._database:
                self._database.execute("BEGIN IMMEDIATE")
                self._database.executemany("DELETE FROM verdicts WHERE key = ?", [[key] for key in self._keys])
                self._database.execute("DELETE FROM verdicts WHERE time < ?", [time.time() - _KEPT_SECONDS])

    def close(self) -> None:
        if self._database is not None:
            self._database.close()
            self._database = None
