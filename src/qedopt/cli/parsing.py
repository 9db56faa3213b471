"""The parser of every command, whose --help fits a terminal of 80 by 24."""

from __future__ import annotations

import argparse
import functools
from typing import Any

_WIDTH = 80

# qedopt speaks only English, and the search for a translation of argparse's words costs a short run 2 ms.
vars(argparse)["_"] = str


class CommandParser(argparse.ArgumentParser):
    """Its help has no headings, and lists each option once. The usage and the epilog are printed as written."""

    def __init__(self, prog: str, usage: str, description: str, epilog: str, **options: Any) -> None:
        # With a width, argparse does not import shutil to ask the terminal, which is a tenth of a short run.
        formatter = functools.partial(argparse.HelpFormatter, width=_WIDTH)
        super().__init__(prog, usage, description, epilog, formatter_class=formatter, add_help=False, **options)
        self.add_argument("--help", "-help", "-h", action="help", help=argparse.SUPPRESS)

    def format_help(self) -> str:
        import textwrap

        rows = {
            _spelling(action): action.help % vars(action)
            for action in self._actions
            if action.help and action.help != argparse.SUPPRESS
        }
        indent = " " * (max(map(len, rows)) + 4)
        lines = [f"usage: {self.usage}", textwrap.fill(self.description or "", _WIDTH), ""]
        for spelling, text in rows.items():
            head = f"  {spelling}".ljust(len(indent))
            lines.append(textwrap.fill(text, _WIDTH, initial_indent=head, subsequent_indent=indent))
        return "\n".join([*lines, "", self.epilog or "", ""])


def _spelling(action: argparse.Action) -> str:
    value = action.metavar or "|".join(action.choices or [])
    return " ".join([*action.option_strings[:1], str(value)]).strip()
