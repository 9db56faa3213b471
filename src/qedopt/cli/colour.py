"""Colour for traces, explanations and verdicts: only on a terminal, and never under NO_COLOR."""

from __future__ import annotations

import os
import re
from typing import TextIO

_RED, _GREEN, _YELLOW = 31, 32, 33
_PATTERNS = {
    _RED: r"^ +- .*|(?<=: )refuted\b",
    _GREEN: r"^ +[+=] .*|(?<=: )proved\b",
    _YELLOW: r"^ +but .*|^It would, but .*|(?<=: )(?:bounded|unknown)\b",
}


def coloured(text: str, stream: TextIO) -> str:
    if os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb" or not stream.isatty():
        return text
    for colour, pattern in _PATTERNS.items():
        text = re.sub(pattern, f"\x1b[{colour}m\\g<0>\x1b[0m", text, flags=re.MULTILINE)
    return text
