"""The errors that bad input causes."""

from __future__ import annotations

from typing import Final

from qedopt.ir.names import to_text

_CONTEXT: Final = 100


def _printable(text: str) -> str:
    return "".join([c if c == "\t" or c.isprintable() else "?" for c in text])


class InputError(Exception):
    """Input or usage that qedopt refuses. Printing it gives the whole message."""


class SourceError(InputError):
    """An error at a place in a file. It prints as `FILE:LINE:COLUMN: error: ...`, the line, and a caret."""

    def __init__(self, message: str, path: str, line: int, column: int, text: str) -> None:
        super().__init__(message, path, line, column, text)
        self.message = message
        self.path = path
        self.line = line
        self.column = column
        self.text = text

    def __str__(self) -> str:
        start = max(0, self.column - 1 - _CONTEXT)
        shown = _printable(self.text[start : self.column + _CONTEXT])
        indent = "".join([c if c == "\t" else " " for c in shown[: self.column - 1 - start]])
        return f"{self.path}:{self.line}:{self.column}: error: {_printable(self.message)}\n{shown}\n{indent}^"


class RuleError(Exception):
    """A user's rules are refused: one is refuted, or they form a cycle. The message has the input that shows it."""


def error_at(path: str, source: bytes, offset: int, message: str) -> SourceError:
    """The error for a byte offset into `source`."""
    offset = max(0, min(offset, len(source)))
    start = source.rfind(b"\n", 0, offset) + 1
    end = source.find(b"\n", offset)
    line = source[start : end if end >= 0 else len(source)].rstrip(b"\r")
    column = len(to_text(source[start:offset])) + 1
    return SourceError(message, path, source.count(b"\n", 0, offset) + 1, column, to_text(line))


class InvalidIRError(InputError):
    """IR that breaks a rule of the language. `position` is a byte offset into its source, or -1 if it has none."""

    def __init__(self, message: str, position: int) -> None:
        super().__init__(message, position)
        self.message = message
        self.position = position

    def __str__(self) -> str:
        return self.message
